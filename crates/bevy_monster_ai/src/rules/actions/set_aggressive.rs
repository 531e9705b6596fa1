//! `SetAggressive(true)`: whether the target attacks on sight, until it resets.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "SetAggressive", read: |node, _| Some(Box::new(SetAggressive(only(node)?.boolean()?))) };

#[derive(Debug)]
struct SetAggressive(bool);

impl Action for SetAggressive {
    fn describe(&self) -> String {
        if self.0 { "turn aggressive" } else { "turn peaceful" }.into()
    }

    fn run(&self, act: &mut Act) {
        act.edit_target(|target| target.tactics().allegiance.is_aggressive = Some(self.0));
    }

    fn nature(&self) -> Nature {
        Nature { scope: Scope::Each, ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, game::trial::Trial};

    #[test]
    fn a_peaceful_monster_then_attacks_on_sight() {
        let mut trial = Trial::with("aggressive: false,", "on: Spawn, do: After(1, SetAggressive(true))");
        let targets = [(); 4].map(|()| {
            trial.run(1);
            trial.get::<CombatState>(trial.monster).target()
        });
        assert_eq!(targets, [None, None, None, Some(trial.player)]);
    }
}
