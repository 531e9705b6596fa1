//! `Taunt(3)`: makes the target attack the actor for that long.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Taunt", read: |node, _| Some(Box::new(Taunt(only(node)?.millis()?))) };

#[derive(Debug)]
struct Taunt(u32);

impl Action for Taunt {
    fn describe(&self) -> String {
        "taunt".into()
    }

    fn run(&self, act: &mut Act) {
        let by = act.who;
        // It takes hold from the next step on.
        act.edit_target(|target| target.taunt(by, target.now() + 1 + Millis::from(self.0)));
    }

    fn nature(&self) -> Nature {
        Nature { bearing: Bearing::Harms, scope: Scope::Each, lands_late: true, notes: &[Note::NeedsAnother], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, game::trial::Trial};

    #[test]
    fn the_target_turns_on_the_actor() {
        let mut trial = Trial::of("do: Taunt(3)");
        trial.run(1);
        assert_eq!(trial.get::<CombatState>(trial.player).target(), Some(trial.monster));
    }
}
