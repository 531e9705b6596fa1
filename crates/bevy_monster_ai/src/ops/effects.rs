//! Putting effects on units, running them, and taking them off.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::units::{Edit, Units};
use crate::{
    events::EffectChanged,
    formula::Luck,
    index::{Duty, Pass, Wake},
    reason::Reason,
    scratch::{Batch, PendingDamage, PendingHeal},
    tables::{Amount, Attr, EffectDef, Stacking, Status},
    unit::{ActiveEffect, CombatState, MonAttrs, Span, Who},
    zone::{Millis, MonsterAiClock},
};

impl Units<'_, '_> {
    /// Applies an effect for its duration, as its stacking says.
    pub(crate) fn add_effect(&mut self, who: Who, def: &Arc<EffectDef>, source: Option<Who>) {
        let effect = self.new_effect(def, source, who, Span::of(def));
        self.with(who, |unit| {
            unit.put_effect(effect, |old| match (old, def.stacking) {
                (None, _) => Some(1),
                (Some(old), _) if old.span == Span::Over => Some(1),
                (Some(_), Stacking::Ignore) => None,
                (Some(old), Stacking::Refresh) => Some(old.stacks),
                (Some(old), Stacking::Stack(most)) => Some(old.stacks.saturating_add(1).min(most)),
            })
        });
    }

    /// One stack, with the power of its source or, if it has none, of its bearer.
    pub(super) fn new_effect(
        &self,
        def: &Arc<EffectDef>,
        source: Option<Who>,
        bearer: Who,
        span: Span,
    ) -> ActiveEffect {
        let power = self.get(source.unwrap_or(bearer)).map_or([0.0; 2], |item| item.attrs.power());
        let is_orphaned = source.is_some_and(|source| self.roster.present(source.id).is_none());
        ActiveEffect { def: def.clone(), source, is_orphaned, power, stacks: 1, span, since_tick: 0 }
    }
}

impl Edit<'_> {
    /// `stacks` is given the effect that is there already, and returns `None` to leave that alone.
    pub(super) fn put_effect(
        &mut self,
        effect: ActiveEffect,
        stacks: impl FnOnce(Option<&ActiveEffect>) -> Option<u16>,
    ) {
        let Some(seen) = self.roster.present(self.who.id) else { return };
        let by = effect.source.and_then(|source| self.roster.get(source.id));
        if !seen.is_open() && by.is_some_and(|by| self.roster.are_hostile(by.faction, seen.faction)) {
            return;
        }
        let index = self.attrs.active().iter().position(|old| old.def.name == effect.def.name);
        let old = index.map(|index| &self.attrs.active()[index]);
        let Some(stacks) = stacks(old).filter(|_| old.is_none_or(|old| old.span != Span::Talent)) else { return };
        let only_renewed = old.is_some_and(|old| old.stacks == stacks);
        let effect = ActiveEffect { stacks, since_tick: old.map_or(0, |old| old.since_tick), ..effect };
        if let Some(index) = index.filter(|_| only_renewed) {
            self.attrs.bypass_change_detection().active_mut()[index] = effect;
            return;
        }

        let (name, statuses, by) = (effect.def.name.clone(), effect.def.statuses, effect.source.map(|who| who.entity));
        self.attrs.change_effects(|effects| match index {
            Some(index) => effects[index] = effect,
            None => effects.push(effect),
        });
        self.roster.set_guard(self.who.id, self.attrs.guard());
        self.outbox.push(EffectChanged { entity: self.who.entity, effect: name, stacks: stacks.into(), by });
        if statuses.has(Status::Stun) || statuses.has(Status::Root) {
            self.halt();
        }
        if statuses.has(Status::Stun) {
            self.interrupt(Reason::Stunned);
        } else if statuses.has(Status::Silence) {
            self.interrupt_cast(Reason::Silenced);
        }
    }

    pub(crate) fn remove_effect(&mut self, def: &EffectDef) {
        self.strip_effects(|active| active.def.name == def.name);
    }

    pub(super) fn strip_effects(&mut self, ends: impl Fn(&ActiveEffect) -> bool) {
        if self.attrs.active().iter().any(&ends) {
            self.attrs.change_effects(|effects| {
                for ended in effects.extract_if(.., |effect| ends(effect)) {
                    let (effect, by) = (ended.def.name.clone(), ended.source.map(|source| source.entity));
                    self.outbox.push(EffectChanged { entity: self.who.entity, effect, stacks: 0, by });
                }
            });
            self.roster.set_guard(self.who.id, self.attrs.guard());
        }
    }
}

/// What an effect does to its bearer in one step.
struct Tick {
    source: Option<Who>,
    is_orphaned: bool,
    cause: Arc<str>,
    damage: Option<f64>,
    heal: Option<f64>,
}

/// Runs one step of every unit's mana and effects, and adds their ticks to the step's batch.
pub(crate) fn tick_effects(
    clock: Res<MonsterAiClock>,
    mut batch: ResMut<Batch>,
    mut units: Pass<(&mut MonAttrs, &CombatState)>,
) {
    let ticks = units.run(Duty::Effects, |unit, (mut attrs, combat), ticks: &mut Vec<(Who, Tick)>| {
        if !combat.is_alive() {
            return Wake::Never;
        }
        let wake = regain_mana(&mut attrs, clock.length);
        if !attrs.active().iter().any(needs_steps) {
            return wake;
        }
        let hp_max = attrs.hp_max;
        let effects = attrs.bypass_change_detection().active_mut().iter_mut();
        ticks.extend(effects.filter_map(|effect| Some((unit.who, tick(effect, hp_max, clock.length)?))));
        Wake::NextStep
    });
    for (bearer, Tick { source, is_orphaned, cause, damage, heal }) in ticks {
        if let Some(amount) = damage {
            let mut hit = PendingDamage::new(source, bearer.id, (amount, Luck::NONE));
            hit.is_orphaned = is_orphaned;
            batch.deal(hit, &cause);
        }
        if let Some(amount) = heal {
            batch.heals.push(PendingHeal { source, patient: bearer, amount, cause: Some(cause), is_orphaned });
        }
    }
}

fn regain_mana(attrs: &mut Mut<MonAttrs>, step: Millis) -> Wake {
    let regains = attrs.mp < attrs.mp_max() && attrs.value(Attr::MpRegen) > 0.0;
    if regains {
        attrs.mp = attrs.mp_max().min(attrs.mp + attrs.value(Attr::MpRegen) * step as f64 / 1000.0);
    }
    Wake::next_step_if(regains)
}

fn needs_steps(effect: &ActiveEffect) -> bool {
    !matches!(effect.span, Span::Talent | Span::UntilReset) || effect.def.ticks() || effect.def.aura.is_some()
}

fn tick(effect: &mut ActiveEffect, hp_max: f64, step: Millis) -> Option<Tick> {
    let (lasted, span) = match effect.span {
        Span::Timed(left) if left > step => (step, Span::Timed(left - step)),
        Span::Timed(left) => (left, Span::Over),
        Span::Aura => (step, Span::Over),
        lasting @ (Span::UntilReset | Span::Talent | Span::Over) => (step, lasting),
    };
    effect.span = span;
    if !effect.def.ticks() {
        return None;
    }
    let (period, waited) = (Millis::from(effect.def.period.max(1)), effect.since_tick + lasted);
    effect.since_tick = waited % period;
    let times = (waited / period) as f64 * f64::from(effect.stacks);
    let size = |amount: Amount| times * amount.of(effect.power, hp_max);
    let (source, def) = (effect.source, &effect.def);
    (times > 0.0).then(|| Tick {
        source,
        is_orphaned: effect.is_orphaned,
        cause: def.name.clone(),
        damage: def.damage.map(size),
        heal: def.heal.map(size),
    })
}
