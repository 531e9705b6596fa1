//! `Threat(0.5)`: multiplies the threat that the action's target has with the actor.

use super::*;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Threat", read: |node, _| Some(Box::new(Threat(only(node)?.number(0.0..=1000.0)?))) };

#[derive(Debug)]
struct Threat(f64);

impl Action for Threat {
    fn describe(&self) -> String {
        "change threat".into()
    }

    fn run(&self, act: &mut Act) {
        let target = act.target;
        act.edit(|me| me.multiply_threat(target, self.0));
    }

    fn nature(&self) -> Nature {
        Nature {
            bearing: Bearing::Harms,
            scope: Scope::Each,
            notes: &[Note::ChangesThreat, Note::NeedsALivingActor, Note::NeedsAnother],
            ..USUAL
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{CombatState, game::trial::Trial};

    #[test]
    fn it_leaves_the_damage_in_the_ledger_alone() {
        let mut trial = Trial::with("attack_type: threat,", "once: true, do: Threat(0.25)");
        trial.hit(trial.monster, 40.0);
        trial.run(1);
        let line = trial.get::<CombatState>(trial.monster).ledger().next().unwrap();
        assert_eq!((line.threat(), line.total_damage()), (10.0, 40.0));
    }
}
