//! `FarthestEnemy`: the farthest enemy in sight.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "FarthestEnemy", read: |node, _| plain(node, FarthestEnemy) };

#[derive(Debug)]
struct FarthestEnemy;

impl Target for FarthestEnemy {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.best(case.enemies(), |_, distance_squared| Some(-distance_squared)))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn one_out_of_sight_does_not_count() {
        let mut trial = Trial::of(r#"target: FarthestEnemy, do: Emit("x")"#);
        let [far, _] = [7.0, 9.0].map(|y| trial.spawn(Player::new(), 0.0, y));
        assert_eq!(trial.fires(1), [far]);
    }
}
