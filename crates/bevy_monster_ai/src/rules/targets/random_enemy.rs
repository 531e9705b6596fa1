//! `RandomEnemy`: any enemy in sight.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "RandomEnemy", read: |node, _| plain(node, RandomEnemy) };

#[derive(Debug)]
struct RandomEnemy;

impl Target for RandomEnemy {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(case.random(case.enemies(), |_| true))
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn in_time_it_is_each_of_them() {
        let mut trial = Trial::of(r#"target: RandomEnemy, do: Emit("x")"#);
        let other = trial.spawn(Player::new(), 5.0, 3.0);
        let picked = trial.fires(20);
        assert!(picked.contains(&trial.player) && picked.contains(&other));
    }
}
