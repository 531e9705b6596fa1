//! `Behind`: the unit stands behind its target. Asked of another unit, that one stands behind the rule's own.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "Behind", read: |node, _| bare(node).map(|()| Box::new(Behind) as _) };

#[derive(Debug)]
struct Behind;

impl Condition for Behind {
    fn holds(&self, case: &mut Case) -> bool {
        let Some(other) = case.asker.or(case.current) else { return false };
        let heading = case.others.details(other.who.entity).map(|other| other.movement.heading());
        heading.is_some_and(|heading| heading.dot(case.me.position - other.position()) < 0.0)
    }
}

#[cfg(test)]
mod tests {
    use crate::{Player, game::trial::Trial};

    #[test]
    fn a_player_faces_the_way_that_it_last_moved() {
        let mut trial = Trial::with("move_speed: 0,", r#"when: Behind, do: Emit("x")"#);
        for (x, fires) in [(5.0, 1), (4.0, 0), (4.0, 0), (6.0, 1)] {
            trial.put(trial.player, x, 0.0);
            assert_eq!(trial.fires(1).len(), fires, "{x}");
        }
    }

    #[test]
    fn an_enemy_can_be_picked_for_it() {
        let mut trial = Trial::with("move_speed: 0,", r#"target: Enemy(Behind), do: Emit("x")"#);
        let sneak = trial.spawn(Player::new(), -6.0, 1.0);
        assert_eq!(trial.fires(4), [sneak; 4]);
    }
}
