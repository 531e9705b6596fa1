//! `Heal(20)`, `Heal(map: 2)`.

use super::*;
use crate::ops::PendingHeal;

pub(super) const WORD: Word<dyn Action> =
    Word { name: "Heal", read: |node, _| Some(Box::new(Heal(read_amount(node, &[])?.0))) };

#[derive(Debug)]
struct Heal(Amount);

impl Action for Heal {
    fn describe(&self) -> String {
        "heal".into()
    }

    fn run(&self, act: &mut Act) {
        let units = &act.skills.units;
        let (Some(me), Some(patient)) = (units.get(act.who), units.get(act.target)) else { return };
        let amount =
            self.0.roll(me.attrs.power(), patient.attrs.hp_max, act.activation.stimulus.hit, || act.dice(act.target));
        act.batch.heals.push(PendingHeal::new(Some(act.who), act.target, amount, act.activation.cause.clone()));
    }

    fn healing(&self) -> Option<Healing> {
        Some(Healing::AtOnce(self.0))
    }

    fn nature(&self) -> Nature {
        Nature {
            bearing: Bearing::Helps,
            scope: Scope::Each,
            notes: if self.0.hit.most > 0.0 { &[Note::UsesTheHit] } else { &[] },
            ..USUAL
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn beside_a_harmful_action_it_falls_on_the_monster() {
        let mut trial = Trial::of("once: true, do: [Damage(5), Heal(3)]");
        trial.hit(trial.monster, 10.0);
        trial.run(1);
        assert_eq!([trial.monster, trial.player].map(|unit| trial.hp(unit)), [93.0, 95.0]);
    }
}
