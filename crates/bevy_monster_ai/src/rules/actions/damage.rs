//! `Damage(20)`, `Damage(ap: (1, 2), kind: Magic, element: "fire")`.

use super::*;
use crate::ops::PendingDamage;

pub(super) const WORD: Word<dyn Action> = Word { name: "Damage", read };

fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    let (amount, fields) = read_amount(node, &["kind", "element"])?;
    let field = |name| fields.as_ref()?.get(name);
    let usual = if amount.map.most > 0.0 { DamageKind::Magic } else { DamageKind::Physical };
    let kind = field("kind").and_then(|node| node.choice("kind of damage", &DamageKind::WORDS)).unwrap_or(usual);
    Some(Box::new(Damage { amount, kind, element: field("element").and_then(|node| set.read_element(node)) }))
}

#[derive(Debug)]
struct Damage {
    amount: Amount,
    kind: DamageKind,
    element: Option<Arc<str>>,
}

impl Action for Damage {
    fn describe(&self) -> String {
        "damage".into()
    }

    fn run(&self, act: &mut Act) {
        let (units, stimulus) = (&act.skills.units, act.activation.stimulus);
        let (Some(me), Some(victim)) = (units.get(act.who), units.get(act.target)) else { return };
        let dice = || act.dice(act.target);
        let power = self.amount.roll(me.attrs.power(), victim.attrs.hp_max, stimulus.hit, dice);
        let defender = (&victim.attrs.guard(), || Some(victim.attrs));
        let rolled = act.skills.formula.roll(Some(me.attrs), defender, self.kind, power, dice);
        let mut hit = PendingDamage::new(Some(act.who), act.target.id, self.kind, rolled);
        hit.element = self.element.as_ref().and_then(|name| units.tables()?.0.element(name));
        hit.is_an_answer = stimulus.is_an_answer;
        act.batch.deal(hit, act.activation.cause.as_ref());
    }

    fn nature(&self) -> Nature {
        Nature {
            bearing: Bearing::Harms,
            scope: Scope::Each,
            notes: if self.amount.hit.most > 0.0 { &[Note::Damages, Note::UsesTheHit] } else { &[Note::Damages] },
            ..USUAL
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Damaged, game::trial::Trial};

    #[test]
    fn a_range_is_rolled_afresh_each_time() {
        let mut trial = Trial::of("do: Damage(flat: (1, 3))");
        let amounts: Vec<_> =
            trial.events::<Damaged>(30).iter().filter(|hit| hit.cause.is_some()).map(|hit| hit.amount).collect();
        assert!(amounts.len() == 30 && amounts.iter().all(|amount| (1.0..=3.0).contains(amount)));
        assert!(amounts.iter().any(|&amount| amount < 1.5) && amounts.iter().any(|&amount| amount > 2.5));
    }
}
