//! Damage, healing and death.

use smallvec::SmallVec;

use crate::{
    events::{Died, Healed},
    index::Scene,
    ops::{UnitMutItem, Victim, Zone},
    reason::Reason,
    scratch::{Batch, Out, PendingDamage, PendingHeal},
    tables::{Attr, EffectDef, Trigger},
    unit::{LifeState, Span, Who},
    zone::millis,
};

/// The threat that one point of healing makes among the enemies of the healed.
const HEAL_THREAT: f64 = 0.5;

impl Zone<'_, '_> {
    /// Lands a batch on this thread, and empties it.
    pub(crate) fn settle(&mut self, batch: &mut Batch, out: &mut Out) {
        batch.group();
        let mut victims: SmallVec<[_; 4]> = batch.victims(&self.roster).map(|seen| seen.who).collect();
        victims.sort();
        for who in victims {
            self.wake(who);
            let Self { roster, map, routes, settings, clock, kinds, units, .. } = self;
            let scene = Scene::new(roster, map.as_deref(), routes, settings, clock, kinds);
            if let Ok(UnitMutItem { unit, attrs, combat, game_health, .. }) = units.get_mut(who.entity) {
                Victim { unit, attrs, combat, game_health }.take(&scene, batch, true, out);
            }
        }
        self.finish_batch(batch, out);
    }

    /// Does the rest once the victims have taken their blows, given the output of that. All damage and healing is summed
    /// before any death is decided, so the order within the batch favours nobody.
    pub(crate) fn finish_batch(&mut self, batch: &mut Batch, out: &mut Out) {
        let Out { changes, spoils, marked: falling, .. } = out;
        changes.drain(..).for_each(|(who, change)| self.apply(who, change));
        let mut burning = Vec::new();
        spoils.sort_by_key(|&(source, victim, ..)| (source, victim));
        for (source, victim, dealt, luck) in spoils.drain(..) {
            if luck.burns {
                burning.push((victim, source));
            }
            if let Some(item) = self.units.get(source.entity).ok().filter(|_| luck.steals) {
                let (amount, cause) = (dealt * item.attrs.value(Attr::Lifesteal), Some("lifesteal".into()));
                batch.heals.push(PendingHeal { source: Some(source), patient: source, amount, cause });
            }
        }
        for mend in batch.heals.drain(..) {
            self.heal(mend);
        }

        falling.sort();

        falling.retain(|who| self.units.get(who.entity).is_ok_and(|item| item.attrs.hp <= 0.0));
        for (who, killer) in falling.iter().zip(killers(falling, &batch.blows)) {
            self.die(*who, killer);
        }
        falling.clear();
        batch.clear_blows();

        if !burning.is_empty()
            && let Some(burn) = self.kinds.tables.0.effects.get(EffectDef::BURN).cloned()
        {
            burning.into_iter().for_each(|(victim, source)| self.add_effect(victim, &burn, Some(source)));
        }
        batch.effects.drain(..).for_each(|deed| self.apply_effect(&deed));
    }

    fn heal(&mut self, PendingHeal { source, patient, mut amount, cause }: PendingHeal) {
        let (Some(_), Ok(mut item)) = (self.roster.present(patient.id), self.units.get_mut(patient.entity)) else {
            return;
        };
        if !item.game_keeps_health() {
            let (hp, hp_max) = (item.attrs.hp, item.attrs.hp_max);
            amount = amount.min(hp_max - hp);
            if amount > 0.0 {
                item.attrs.hp = if amount == hp_max - hp { hp_max } else { hp + amount };
            }
        }
        if amount > 0.0 {
            self.outbox.push(Healed { entity: patient.entity, by: source.map(|source| source.entity), amount, cause });
            if let Some(healer) = source.filter(|healer| healer.id != patient.id) {
                self.pending.heal_threat.push((patient.id, healer, amount * HEAL_THREAT));
            }
        }
    }

    /// Full health and mana, and every skill ready.
    pub(crate) fn restore(&mut self, who: Who) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        if item.attrs.mp != item.attrs.mp_max() {
            item.attrs.mp = item.attrs.mp_max();
        }
        if let Some(tactics) = &mut item.attacks.tactics {
            tactics.skills_ready_at.clear();
        }
        let amount = item.attrs.hp_max - item.attrs.hp;
        self.heal(PendingHeal { source: None, patient: who, amount, cause: Some("reset".into()) });
    }

    pub(crate) fn die(&mut self, who: Who, killer: Option<Who>) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        if !item.combat.is_alive() {
            return;
        }
        item.attrs.hp = 0.0;
        item.movement.trail.iter_mut().for_each(|trail| trail.errand = None);
        let killer = killer.or_else(|| item.combat.ledger.latest_top().filter(|_| item.game_keeps_health()));
        let attackers = item.combat.ledger().filter(|line| line.total > 0.0).cloned().collect();
        let (unit, position) =
            (item.unit.clone(), item.movement.drawn_at(self.transforms.get(who.entity).ok(), self.settings.plane));
        self.pending.summons.remove(&who.id);
        self.halt(who);
        self.set_state(who, LifeState::Dead, Reason::Killed);
        self.end_fight(who, Reason::Killed);
        self.strip_effects(who, |effect| effect.span != Span::Talent);
        self.outbox.push(Died {
            entity: who.entity,
            unit,
            position,
            killer: killer.map(|killer| killer.entity),
            attackers,
        });

        let (Ok(mut item), Ok(optional)) = (self.units.get_mut(who.entity), self.optional.get_mut(who.entity)) else {
            return;
        };
        if item.unit.def().is_none() {
            return;
        }
        if item.unit.kind.has_rules() {
            item.combat.raise(Trigger::Death);
            item.attacks.tactics_mut().killer = killer;
        }
        // At least until the next step, in which its death rules run.
        item.combat.held_until = self.clock.now + millis(self.settings.corpse_time).max(1);
        self.pending.corpses.insert((item.combat.held_until, who));
        if let Some(mut seat) = optional.seat.filter(|seat| seat.of_point) {
            seat.vacated = true;
            if let Some(point) = self.pending.points.get_mut(&seat.origin) {
                point.vacate(self.clock.now);
            }
        }
    }

    /// Brings a dead unit back where its `Transform` is, with full health.
    pub(crate) fn revive(&mut self, who: Who, reason: Reason) -> Result<(), &'static str> {
        let (Ok(mut item), Ok(optional)) = (self.units.get_mut(who.entity), self.optional.get_mut(who.entity)) else {
            return Ok(());
        };
        if item.combat.is_alive() {
            return Ok(());
        }
        if let Some(mut seat) = optional.seat.filter(|seat| seat.of_point) {
            if self.pending.points.get_mut(&seat.origin).is_some_and(|point| !point.reclaim()) {
                return Err("the unit cannot be revived: its spawn point has replaced it");
            }
            seat.vacated = false;
        }
        let amount = item.attrs.hp_max;
        (item.attrs.hp, item.attrs.mp) = (amount, item.attrs.mp_max());
        (item.combat.held_until, item.combat.later_phase, item.combat.triggers) = (0, 0, 0);
        item.combat.raise(Trigger::Spawn);
        let at = item.movement.drawn_at(self.transforms.get(who.entity).ok(), self.settings.plane);
        self.drop_lost_targets();
        self.put(who, at);
        self.set_state(who, LifeState::Normal, reason);
        let cause = if reason == Reason::ZoneReset { "reset" } else { "revive" };
        self.outbox.push(Healed { entity: who.entity, by: None, amount, cause: Some(cause.into()) });
        self.pending.ticking.insert(who);
        Ok(())
    }
}

/// For each of the `dead`, which is sorted, whoever dealt it the most in `blows`; the lowest id among equals.
fn killers(dead: &[Who], blows: &[PendingDamage]) -> Vec<Option<Who>> {
    if dead.is_empty() {
        return Vec::new();
    }
    let fatal = |blow: &PendingDamage| {
        Some((dead.binary_search_by_key(&blow.victim, |who| who.id).ok()?, blow.source?, blow.amount))
    };
    let mut dealt: Vec<_> = blows.iter().filter_map(fatal).collect();
    dealt.sort_by_key(|&(victim, source, _)| (victim, source));
    let mut best = vec![(None, 0.0); dead.len()];
    for run in dealt.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        let (victim, source, total) = (run[0].0, run[0].1, run.iter().map(|blow| blow.2).sum::<f64>());
        if total > best[victim].1 {
            best[victim] = (Some(source), total);
        }
    }
    best.into_iter().map(|(killer, _)| killer).collect()
}
