//! `WeakestEnemy`: the enemy in sight that has the least health.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "WeakestEnemy", read: |node, _| plain(node, WeakestEnemy) };

#[derive(Debug)]
struct WeakestEnemy;

impl Target for WeakestEnemy {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.best(case.enemies(), |enemy, _| case.attrs_of(enemy).map(|attrs| attrs.hp)))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn it_goes_by_health_and_not_by_its_share() {
        let mut trial = Trial::of(r#"target: WeakestEnemy, do: Emit("x")"#);
        let frail = trial.spawn(Player::new().attr("hp_max", 30.0), 0.0, 7.0);
        trial.hit(trial.player, 60.0);
        assert_eq!(trial.fires(1), [frail]);
    }
}
