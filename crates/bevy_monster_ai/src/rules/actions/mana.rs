//! `Mana(-20)`: changes the target's mana.

use super::*;
use crate::tables::AttrDef;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Mana", read: |node, _| Some(Box::new(Mana(only(node)?.number(-AttrDef::LIMIT..=AttrDef::LIMIT)?))) };

#[derive(Debug)]
struct Mana(f64);

impl Action for Mana {
    fn describe(&self) -> String {
        if self.0 < 0.0 { "drain mana" } else { "give mana" }.into()
    }

    fn run(&self, act: &mut Act) {
        act.edit_target(|target| target.change_mana(self.0));
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::harms_if(self.0 < 0.0), scope: Scope::Each, lands_late: true, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{MonAttrs, Player, game::trial::Trial};

    #[test]
    fn it_stops_at_none() {
        let mut trial = Trial::of("do: Mana(-20)");
        trial.app.world_mut().entity_mut(trial.player).insert(Player::new().attr("mp_max", 30.0));
        for left in [10.0, 0.0] {
            trial.run(1);
            assert_eq!(trial.get::<MonAttrs>(trial.player).mp(), left);
        }
    }
}
