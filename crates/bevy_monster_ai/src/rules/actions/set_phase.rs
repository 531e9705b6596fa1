//! `SetPhase(2)`.

use super::*;
use crate::tables;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "SetPhase", read: |node, _| Some(Box::new(SetPhase(tables::phase(only(node)?)?))) };

#[derive(Debug)]
struct SetPhase(u8);

impl Action for SetPhase {
    fn describe(&self) -> String {
        format!("set phase {}", self.0)
    }

    fn run(&self, act: &mut Act) {
        act.edit(|me| me.set_phase(self.0));
    }

    fn foresee(&self, outlook: &mut Outlook) {
        outlook.phase = self.0;
    }

    fn phase(&self) -> Option<u8> {
        Some(self.0)
    }

    fn nature(&self) -> Nature {
        Nature { notes: &[Note::IgnoresItsTarget], ..USUAL }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, game::trial::Trial};

    #[test]
    fn the_rules_of_the_old_phase_stop() {
        let mut trial = Trial::of("phase: 1, do: SetPhase(2)");
        assert_eq!(trial.fires(3).len(), 1);
        assert_eq!(trial.get::<CombatState>(trial.monster).phase(), 2);
    }
}
