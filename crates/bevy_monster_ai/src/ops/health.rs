//! Healing, and landing a whole batch.

use std::sync::{Arc, LazyLock};

use bevy_ecs::system::ResMut;
use smallvec::SmallVec;

use super::{
    Batch, PendingDamage, PendingHeal,
    damage::{Aftermath, LuckyHit},
    skills::Skills,
    units::Edit,
};
use crate::{
    base::UnitRef,
    events::{EventKind, Healed},
    index::Duty,
    tables::{Attr, EffectDef},
    world::HealThreat,
};

/// The threat that one point of healing makes among the enemies of the healed.
const HEAL_THREAT: f64 = 0.5;

/// The causes of heals that no skill or effect brings.
static LIFESTEAL: LazyLock<Arc<str>> = LazyLock::new(|| "lifesteal".into());
pub(super) static REGEN: LazyLock<Arc<str>> = LazyLock::new(|| "regen".into());
pub(super) static RESET: LazyLock<Arc<str>> = LazyLock::new(|| "reset".into());

impl Edit<'_> {
    pub(super) fn heal(&mut self, heal: PendingHeal) {
        self.gain_health(PendingHeal { amount: heal.amount * (1.0 + self.attrs.added(Attr::HealingTaken)), ..heal });
    }

    pub(crate) fn change_mana(&mut self, by: f64) {
        if self.roster.present(self.who.id).is_some_and(|seen| seen.is_open() || by > 0.0) {
            self.attrs.mp = (self.attrs.mp + by).min(self.attrs.mp_max()).max(0.0);
            self.wake([Duty::Effects]);
        }
    }

    fn gain_health(&mut self, PendingHeal { source, mut amount, cause, is_orphaned, .. }: PendingHeal) {
        if self.roster.present(self.who.id).is_none() {
            return;
        }
        if !self.game_keeps_health {
            let (hp, hp_max) = (self.attrs.hp, self.attrs.hp_max);
            amount = amount.min(hp_max - hp);
            if amount > 0.0 {
                self.attrs.hp = if amount == hp_max - hp { hp_max } else { hp + amount };
                self.roster.show_health(self.who.id, &self.attrs);
            }
        }
        if amount > 0.0 {
            self.outbox.push(Healed { entity: self.who.entity, by: source.map(|source| source.entity), amount, cause });
            self.draw_threat_to(source.filter(|_| !is_orphaned), amount);
        }
    }

    /// Has its enemies resent whoever has healed or shielded it by this much.
    pub(super) fn draw_threat_to(&mut self, helper: Option<UnitRef>, amount: f64) {
        if let Some(healer) = helper.filter(|helper| helper.id != self.who.id && amount > 0.0) {
            self.pending.heal_threat.push(HealThreat { healed: self.who.id, healer, threat: amount * HEAL_THREAT });
        }
    }

    /// Full health and mana, every skill ready, and every talent whole.
    pub(super) fn restore(&mut self) {
        self.regain_talents();
        if self.attrs.mp != self.attrs.mp_max() {
            self.attrs.mp = self.attrs.mp_max();
        }
        if let Some(tactics) = &mut self.attacks.tactics {
            tactics.casting.skills_ready_at.clear();
        }
        let amount = self.attrs.hp_max - self.attrs.hp;
        self.gain_health(PendingHeal::new(None, self.who, amount, Some(RESET.clone())));
    }

    /// Restores it at the end of a fight, unless its leash says otherwise.
    pub(crate) fn heal_at_home(&mut self) {
        if self.unit.kind.heals_at_home(self.site.settings) {
            self.restore();
        }
    }

    /// Restores a monster that has been left in peace.
    pub(crate) fn recuperate(&mut self) {
        self.timers.active_at = self.site.clock.now;
        self.restore();
    }
}

impl Skills<'_, '_> {
    /// Lands a batch, with an event for each hit if it `announces` them, and empties it. All damage and healing is summed before
    /// any death is decided, so the order within the batch favours nobody.
    pub(crate) fn land_batch(&mut self, batch: &mut Batch, announces: bool) {
        let (units, mut aftermath) = (&mut self.units, Aftermath::default());
        for victim in batch.group(&units.roster) {
            units.quietly(victim, |unit| unit.take_hits(batch, announces, &mut aftermath));
        }
        let Aftermath { mut lucky, heals, out_of_health: mut falling, .. } = aftermath;
        batch.heals.extend(heals);
        // The victims are in order already.
        lucky.sort_by_key(|hit| hit.source.id);
        for &LuckyHit { source, dealt, .. } in lucky.iter().filter(|hit| hit.luck.steals) {
            if let Some(item) = units.get(source) {
                let (amount, cause) = (dealt * item.attrs.value(Attr::Lifesteal), Some(LIFESTEAL.clone()));
                batch.heals.push(PendingHeal::new(Some(source), source, amount, cause));
            }
        }
        for heal in batch.heals.drain(..) {
            units.quietly(heal.patient, |unit| unit.heal(heal));
        }
        falling.retain(|&who| units.get(who).is_some_and(|item| item.attrs.hp <= 0.0));
        for who in falling {
            let killer = killer(batch.damage_to(who.id));
            let by_the_killer = batch.damage_to(who.id).filter(|hit| hit.source == killer && hit.amount.is_finite());
            let hit_facts = by_the_killer
                .max_by(|one, other| one.amount.total_cmp(&other.amount))
                .map(|hit| batch.hit_facts(hit, hit.amount, &units.kinds.tables.0));
            units.with_life(who, |life| life.die(killer, hit_facts));
        }

        for LuckyHit { source, victim, .. } in lucky.into_iter().filter(|hit| hit.luck.burns) {
            if let Some(burn) = units.kinds.tables.0.effects.get(EffectDef::BURN).cloned() {
                units.add_effect(victim, &burn, Some(source));
            }
        }
        for effect in std::mem::take(&mut batch.effects) {
            self.land(effect, batch);
        }
        batch.clear();
    }
}

/// Lands the step's batch, and decides the deaths.
pub(crate) fn land_batch(mut batch: ResMut<Batch>, mut skills: Skills) {
    let announces = skills.units.outbox().observed.has(EventKind::Damaged);
    skills.land_batch(&mut batch, announces);
}

/// Whoever dealt the most; the lowest id among equals.
fn killer<'a>(hits: impl Iterator<Item = &'a PendingDamage>) -> Option<UnitRef> {
    let mut dealt: SmallVec<[_; 8]> = hits.filter_map(|hit| Some((hit.source?, hit.amount))).collect();
    dealt.sort_by_key(|&(source, _)| source);
    let mut best = (None, 0.0);
    for run in dealt.chunk_by(|one, other| one.0 == other.0) {
        let total = run.iter().map(|hit| hit.1).sum::<f64>();
        if total > best.1 {
            best = (Some(run[0].0), total);
        }
    }
    best.0
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Order, base::UnitId, game::trial::Trial, tables::DamageKind, unit::Luck};

    #[test]
    fn the_killer_dealt_the_most_in_all_and_the_lower_id_wins_a_tie() {
        let [one, two] =
            [1, 2].map(|serial| UnitRef { id: UnitId::new(serial, 0), entity: bevy_ecs::entity::Entity::PLACEHOLDER });
        let hit = |by, amount| PendingDamage::new(Some(by), UnitId::new(3, 0), DamageKind::Pure, (amount, Luck::NONE));
        assert_eq!(killer([hit(two, 4.0), hit(one, 7.0), hit(two, 4.0)].iter()), Some(two));
        assert_eq!(killer([hit(two, 7.0), hit(one, 7.0)].iter()), Some(one));
    }

    #[test]
    fn a_heal_stops_at_full_health() {
        let mut trial = Trial::plain("");
        trial.hit(trial.monster, 30.0);
        trial.order(Order::heal(trial.monster, 500.0));
        assert_eq!(trial.hp(trial.monster), 100.0);
    }
}
