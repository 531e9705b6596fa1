//! `NearestEnemy`: the nearest enemy in sight.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "NearestEnemy", read: |node, _| plain(node, NearestEnemy) };

#[derive(Debug)]
struct NearestEnemy;

impl Target for NearestEnemy {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.nearest(case.enemies()))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn it_need_not_be_the_current_target() {
        let mut trial = Trial::of(r#"target: NearestEnemy, do: Emit("x")"#);
        let nearer = trial.spawn(Player::new(), -2.0, 0.0);
        trial.hit(trial.monster, 1.0);
        assert_eq!(trial.fires(1), [nearer]);
    }
}
