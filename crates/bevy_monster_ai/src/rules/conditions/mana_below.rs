//! `ManaBelow(0.2)`: the unit has less than that share of its mana. One that has no mana at all does not.

use super::*;

pub(super) const WORD: Word<dyn Condition> =
    Word { name: "ManaBelow", read: |node, _| Some(Box::new(ManaBelow(only(node)?.ratio(0.0..=1.0)?))) };

#[derive(Debug)]
struct ManaBelow(f64);

impl Condition for ManaBelow {
    fn holds(&self, case: &mut Case) -> bool {
        case.attrs.mp < self.0 * case.attrs.mp_max()
    }
}

#[cfg(test)]
mod tests {
    use crate::{Emitted, Player, game::trial::Trial};

    #[test]
    fn it_holds_once_enough_is_spent() {
        let mut trial = Trial::of(r#"when: Of(Current, ManaBelow(0.5)), do: Emit("x")), (do: Mana(-10)"#);
        trial.app.world_mut().entity_mut(trial.player).insert(Player::new().attr("mp_max", 40.0));
        assert_eq!([(); 4].map(|()| trial.events::<Emitted>(1).len()), [0, 0, 0, 1]);
    }
}
