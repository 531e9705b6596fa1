//! `OtherEnemy`: any enemy in sight but the current target.

use super::*;

pub(super) const WORD: Word<dyn Target> = Word { name: "OtherEnemy", read: |node, _| plain(node, OtherEnemy) };

#[derive(Debug)]
struct OtherEnemy;

impl Target for OtherEnemy {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a> {
        Picked::from_iter(
            case.random(case.enemies(), |enemy| case.current.is_none_or(|current| current.who != enemy.who)),
        )
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn with_one_enemy_there_is_none() {
        let mut trial = Trial::of(r#"target: OtherEnemy, do: Emit("x")"#);
        assert_eq!(trial.fires(2), []);
        let other = trial.spawn(Player::new(), 3.0, 6.0);
        assert_eq!(trial.fires(3), [other; 3]);
    }
}
