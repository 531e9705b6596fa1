//! Hits that the game reports, and attacks that are more than plain damage.

use super::{Batch, PendingDamage, skills::Skills};
use crate::{
    base::{Purpose, UnitRef},
    events::{Report, Wound},
    rules::{Activation, Stimulus},
    tables::{DamageKind, PowerRule},
    unit::{Defences, MonAttrs, Outcome},
};

/// The kind of attack that `attacker` uses on `victim`, and its power. Physical wins every tie.
pub(crate) fn choose_kind(how: PowerRule, attacker: &MonAttrs, victim: &Defences) -> (DamageKind, f64) {
    let [ap, map] = attacker.power();
    let magic = match how {
        PowerRule::WeakestDefence if ap > 0.0 && map > 0.0 && victim.mdef != victim.def => victim.mdef < victim.def,
        PowerRule::WeakestDefence | PowerRule::Strongest => map > ap,
    };
    if magic { (DamageKind::Magic, map) } else { (DamageKind::Physical, ap) }
}

impl Skills<'_, '_> {
    /// Adds a hit that the game reports to `batch`.
    pub(crate) fn roll_hit(
        &self,
        source: Option<UnitRef>,
        victim: UnitRef,
        (kind, power): (DamageKind, f64),
        element: Option<u8>,
        batch: &mut Batch,
    ) {
        let Some(defender) = self.units.get(victim).map(|item| item.attrs) else { return };
        let attacker = source.and_then(|source| self.units.get(source));
        let dice = || self.units.scene_of(victim).dice(victim.id, Purpose::ReportedHit).fork(self.units.pending.orders);
        let (attrs, defender) = (attacker.as_ref().map(|item| item.attrs), (&defender.guard(), || Some(defender)));
        let mut hit =
            PendingDamage::new(source, victim.id, kind, self.formula.roll(attrs, defender, kind, power, dice));
        hit.element = element;
        hit.is_heeded = attacker.is_some_and(|item| item.unit.kind.heeds.and(item.attrs.heeds()).strikes);
        batch.damage.push(hit);
    }

    pub(crate) fn land_ordered_attack(&mut self, who: UnitRef, victim: UnitRef, batch: &mut Batch) {
        let Some((me, other)) = self.units.get(who).zip(self.units.get(victim)) else { return };
        if me.unit.def().is_some_and(|def| def.attack.actions.is_some()) {
            // Far from the salts of the attacks that the step itself makes.
            return self.perform_attack(who, victim, !self.units.pending.orders, batch);
        }
        let how = me.unit.def().map_or(PowerRule::Strongest, |def| def.attack.how);
        self.roll_hit(Some(who), victim, choose_kind(how, me.attrs, &other.attrs.guard()), None, batch);
    }

    /// Runs the actions of a monster's `attack`. Its first damage to the victim stands for the attack: if that is dodged,
    /// nothing else of it lands. `salt` sets its rolls apart from those of the monster's other attacks in this step.
    pub(crate) fn perform_attack(&mut self, who: UnitRef, victim: UnitRef, salt: u64, batch: &mut Batch) {
        let Some(me) = self.units.get(who) else { return };
        let (def, is_heeded) = (me.unit.kind.def.clone(), me.unit.kind.heeds.and(me.attrs.heeds()).strikes);
        let Some((def, actions)) = def.as_ref().and_then(|def| Some((def, def.attack.actions.as_ref()?))) else {
            return;
        };
        let (hits, heals, effects) = (batch.damage.len(), batch.heals.len(), batch.effects.len());
        let (enemy, stimulus) = (Some(victim), Stimulus { found: Some(victim), ..Stimulus::default() });
        self.perform(
            actions,
            Activation { enemy, stimulus, salt, ..Activation::new(who, def.rules.author.clone(), victim) },
            batch,
        );

        match batch.damage[hits..].iter_mut().find(|hit| hit.victim == victim.id) {
            Some(&mut hit) if hit.luck.outcome == Outcome::Dodged => {
                batch.damage.truncate(hits);
                batch.damage.push(hit);
                batch.heals.truncate(heals);
                batch.effects.truncate(effects);
            }
            Some(hit) => hit.is_heeded = is_heeded,
            None if is_heeded => {
                self.units.outbox().push(Report::Struck(Wound {
                    victim: victim.entity,
                    by: Some(who.entity),
                    hit_facts: None,
                }));
            }
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Order, game::trial::Trial};

    #[test]
    fn the_kind_of_attack_follows_the_stronger_power_or_the_weaker_defence() {
        let mut trial = Trial::plain("");
        trial.order(Order::set_attribute(trial.monster, "ap", 9.0));
        trial.order(Order::set_attribute(trial.monster, "map", 4.0));
        let (attrs, armoured) = (trial.get(trial.monster), Defences { def: 50.0, mdef: 0.0, dodge: 0.0 });
        assert_eq!(choose_kind(PowerRule::Strongest, attrs, &armoured), (DamageKind::Physical, 9.0));
        assert_eq!(choose_kind(PowerRule::WeakestDefence, attrs, &armoured), (DamageKind::Magic, 4.0));
        assert_eq!(choose_kind(PowerRule::WeakestDefence, attrs, &Defences::default()), (DamageKind::Physical, 9.0));
    }
}
