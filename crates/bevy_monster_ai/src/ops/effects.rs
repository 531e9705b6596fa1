//! Putting effects on units, running them, and taking them off.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    Batch, PendingDamage, PendingHeal,
    health::REGEN,
    units::{Edit, Units},
};
use crate::{
    base::{Millis, Purpose, Reason, UnitRef},
    events::{EffectChanged, Refused},
    index::{Duty, Pass, Scene, Senses, Wake},
    tables::{Amount, Attr, DamageKind, EffectDef, Immunities, Stacking, Status, Statuses},
    unit::{ActiveEffect, CombatState, Kind, Luck, MonAttrs, Span},
};

impl Units<'_, '_> {
    /// Applies an effect for its duration, as its stacking says.
    pub(crate) fn add_effect(&mut self, who: UnitRef, def: &Arc<EffectDef>, source: Option<UnitRef>) {
        self.add_effect_for(who, def, source, Span::of(def));
    }

    /// As [`Self::add_effect`], for another time.
    pub(crate) fn add_effect_for(&mut self, who: UnitRef, def: &Arc<EffectDef>, source: Option<UnitRef>, span: Span) {
        let mut effect = self.new_effect(def, source, who, span);
        self.with(who, |unit| {
            // A talent of its entry has no source, whoever adds it again. A restore would drop that.
            if span == Span::Talent && unit.unit.kind.has_talent(&def.name) {
                effect = ActiveEffect::inborn(def, span, &unit.unit.kind.base);
            }

            unit.put_effect(effect, |old| match (old, def.stacking) {
                (None, _) => Some(1),
                (Some(old), _) if old.span == Span::Over || span == Span::Talent && old.span != span => Some(1),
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
        source: Option<UnitRef>,
        bearer: UnitRef,
        span: Span,
    ) -> ActiveEffect {
        let power = self.get(source.unwrap_or(bearer)).map_or([0.0; 2], |item| item.attrs.power());
        let is_orphaned = source.is_some_and(|source| self.scene_of(bearer).roster.present(source.id).is_none());
        ActiveEffect { source, is_orphaned, ..ActiveEffect::new(def, span, power) }
    }
}

/// All that a unit is immune to.
pub(super) fn immunities<'a>(kind: &'a Kind, attrs: &'a MonAttrs) -> impl Iterator<Item = &'a Immunities> {
    kind.immunities().into_iter().chain(attrs.active().iter().map(|effect| &effect.def.immune))
}

/// An effect that a monster is spawned with, unless its entry is immune to it. One with no duration is a talent.
pub(super) fn given_at_birth(def: &Arc<EffectDef>, kind: &Kind) -> Option<ActiveEffect> {
    let span = if def.duration.is_some() { Span::of(def) } else { Span::Talent };
    let refused = Immunities::refuse(kind.immunities().into_iter(), def)?;
    Some(ActiveEffect { refused, ..ActiveEffect::inborn(def, span, &kind.base) })
}

impl Edit<'_> {
    /// Pushes it towards a place, unless it is immune to that.
    pub(crate) fn push(&mut self, goal: Vec2, by: Entity) {
        if !self.roster.get(self.who.id).is_some_and(|seen| seen.is_open()) {
            return;
        }
        if immunities(&self.unit.kind, &self.attrs).any(|immune| immune.push) {
            return self.outbox.push(Refused { entity: self.who.entity, by: Some(by), effect: None });
        }
        self.legs().rush(goal, Reason::Pushed(by));
    }

    /// `stacks` is given the effect that is there already, and returns `None` to leave that alone.
    pub(super) fn put_effect(
        &mut self,
        effect: ActiveEffect,
        stacks: impl FnOnce(Option<&ActiveEffect>) -> Option<u16>,
    ) {
        // A talent can also be given to the dead and the disabled.
        let is_a_talent = effect.span == Span::Talent;
        let Some(seen) = self.roster.get(self.who.id).filter(|seen| seen.is_present() || is_a_talent) else { return };
        let by = effect.source.and_then(|source| self.roster.get(source.id));
        if !seen.is_open() && !is_a_talent && by.is_some_and(|by| self.roster.are_hostile(by.faction, seen.faction)) {
            // A field that its caster laid before it changed sides tries again.
            if effect.span == Span::Aura {
                self.wake([Duty::Holds]);
            }
            return;
        }
        let Some(refused) = Immunities::refuse(immunities(&self.unit.kind, &self.attrs), &effect.def) else {
            let (by, name) = (effect.source.map(|source| source.entity), Some(effect.def.name.clone()));
            if effect.span != Span::Aura {
                self.outbox.push(Refused { entity: self.who.entity, by, effect: name });
            }
            return;
        };
        let index = self.attrs.active().iter().position(|old| old.def.name == effect.def.name);
        let old = index.map(|index| &self.attrs.active()[index]);
        let Some(stacks) = stacks(old).filter(|_| is_a_talent || old.is_none_or(|old| old.span != Span::Talent)) else {
            return;
        };
        let only_renewed = old.is_some_and(|old| old.stacks == stacks && old.refused == refused);
        let effect = ActiveEffect { stacks, refused, since_tick: old.map_or(0, |old| old.since_tick), ..effect };
        let added_shield = effect.shield(self.attrs.hp_max) - old.map_or(0.0, |old| old.shield(self.attrs.hp_max));
        self.draw_threat_to(effect.source.filter(|_| !effect.is_orphaned), added_shield);
        // It may take the place of what an aura holds, or make the unit immune to that.
        if effect.span != Span::Aura || !effect.def.immune.is_empty() {
            self.wake([Duty::Holds]);
        }
        if let Some(source) = effect.living_source() {
            self.depend_on(source);
        }
        if effect.endless_source(self.who).is_some() {
            self.roster.review_later(self.who.id);
        }
        if let Some(index) = index.filter(|_| only_renewed) {
            self.attrs.bypass_change_detection().active_mut()[index] = effect;
            return self.wake_for_effects();
        }

        let (name, statuses, by) = (effect.def.name.clone(), effect.statuses(), effect.source.map(|who| who.entity));
        self.attrs.change_effects(|effects| match index {
            Some(index) => effects[index] = effect,
            None => {
                effects.reserve_exact(1);
                effects.push(effect);
            }
        });
        self.roster.show_attrs(self.who.id, &self.unit.kind, &self.attrs);
        self.wake_for_effects();
        self.outbox.push(EffectChanged { entity: self.who.entity, effect: name, stacks: stacks.into(), by });
        if statuses.has(Status::Root) || statuses.shared_with(Statuses::HELPLESS) != Statuses::NONE {
            self.legs().halt();
        }
        if let Some(reason) = statuses.bar_to_skills() {
            self.interrupt_cast(reason);
        }
        if let Some(reason) = statuses.bar_to_attacks() {
            self.interrupt_attack(reason);
        }
    }

    /// Wakes it if it has anything to regain, to tick or to spread.
    pub(super) fn wake_for_effects(&mut self) {
        let attrs = &*self.attrs;
        let runs = attrs.can_regenerate() || attrs.mp < attrs.mp_max() || attrs.active().iter().any(needs_steps);
        if attrs.active().iter().any(|effect| effect.def.aura.is_some()) {
            self.wake([Duty::Auras]);
        }
        if runs {
            self.wake([Duty::Effects]);
        }
    }

    /// Ends effects in the course of a fight. Any talent among them comes back at the next reset.
    pub(crate) fn lose_effects(&mut self, ends: impl Fn(&ActiveEffect) -> bool) {
        for talent in self.attrs.active().iter().filter(|effect| effect.span == Span::Talent && ends(effect)) {
            let lost = &mut self.attacks.tactics_mut().lost_talents;
            lost.extend((!lost.contains(&talent.def.name)).then(|| talent.def.name.clone()));
        }
        self.strip_effects(ends);
    }

    pub(super) fn drop_broken_shields(&mut self) {
        let hp_max = self.attrs.hp_max;
        self.lose_effects(|effect| effect.def.absorb.is_some() && effect.shield(hp_max) <= 0.0);
    }

    /// Mends the shields of its talents, and gives it back those that it has lost.
    pub(super) fn regain_talents(&mut self) {
        if self.attrs.active().iter().any(|effect| effect.absorbed > 0.0) {
            self.attrs.active_mut().iter_mut().filter(|it| it.span == Span::Talent).for_each(|it| it.absorbed = 0.0);
        }
        let lost = self.attacks.tactics.as_mut().map(|tactics| std::mem::take(&mut tactics.lost_talents));
        for def in lost.iter().flatten().filter_map(|name| self.site.kinds.tables.0.effects.get(name)) {
            self.put_effect(ActiveEffect::inborn(def, Span::Talent, &self.unit.kind.base), |_| Some(1));
        }
    }

    /// Ends the effects that last for one fight. Their rules do not hear of it.
    pub(super) fn shed_effects(&mut self) {
        self.strip_effects(|effect| !matches!(effect.span, Span::Talent | Span::Aura));
        let memory = self.optional.get_mut(self.who.entity).ok().and_then(|parts| parts.memory);
        if let Some(mut memory) = memory.filter(|memory| !memory.effects.is_empty()) {
            memory.effects.retain(|effect| self.attrs.has_effect(effect.name()));
        }
    }

    /// Ends an effect for good, even a talent.
    pub(crate) fn remove_effect(&mut self, def: &EffectDef) {
        self.attacks.tactics.iter_mut().for_each(|tactics| tactics.lost_talents.retain(|name| *name != def.name));
        self.strip_effects(|active| active.def.name == def.name);
    }

    pub(super) fn strip_effects(&mut self, ends: impl Fn(&ActiveEffect) -> bool) {
        if self.attrs.active().iter().any(&ends) {
            self.attrs.change_effects(|effects| {
                for ended in effects.extract_if(.., |effect| ends(effect)) {
                    // An aura has had its chance to renew one that is over.
                    if ended.span != Span::Over || !ended.def.immune.is_empty() {
                        self.agenda.wake(self.who.id, [Duty::Holds]);
                    }
                    if ended.def.aura.is_some() {
                        self.agenda.wake(self.who.id, [Duty::Auras]);
                    }
                    let (effect, by) = (ended.def.name.clone(), ended.source.map(|source| source.entity));
                    self.outbox.push(EffectChanged { entity: self.who.entity, effect, stacks: 0, by });
                }
            });
            self.roster.show_attrs(self.who.id, &self.unit.kind, &self.attrs);
            self.wake_for_effects();
            self.follow_ended_effects();
        }
    }
}

/// Runs one step of every unit's mana, regeneration and effects, and adds their ticks to the step's batch.
pub(crate) fn tick_effects(senses: Senses, batch: ResMut<Batch>, mut units: Pass<(&mut MonAttrs, &CombatState)>) {
    let (step, batch) = (senses.clock.length, batch.into_inner());
    units.each(Duty::Effects, |unit, (mut attrs, combat), agenda| {
        if !combat.is_alive() {
            return Wake::Never;
        }
        let wake = regain_mana(&mut attrs, step).or(Wake::next_step_if(attrs.regenerates()));
        if attrs.regenerates() {
            let amount = MonAttrs::added(&attrs, Attr::HpRegen) * step as f64 / 1000.0;
            batch.heals.push(PendingHeal::new(None, unit.who, amount, Some(REGEN.clone())));
        }
        if !attrs.active().iter().any(needs_steps) {
            return wake;
        }
        let hp_max = attrs.hp_max;
        for effect in attrs.bypass_change_detection().active_mut() {
            let times = pass_time(effect, step);
            if times > 0.0 {
                tick(effect, (unit.who, hp_max), times, &senses.scene(unit.site), batch);
            }
            if effect.span == Span::Over {
                agenda.wake(unit.who.id, [Duty::Holds]);
            }
        }
        Wake::NextStep
    });
}

fn regain_mana(attrs: &mut Mut<MonAttrs>, step: Millis) -> Wake {
    let regains = attrs.mp < attrs.mp_max() && attrs.value(Attr::MpRegen) > 0.0;
    if regains {
        attrs.mp = attrs.mp_max().min(attrs.mp + attrs.value(Attr::MpRegen) * step as f64 / 1000.0);
    }
    Wake::next_step_if(regains)
}

fn needs_steps(effect: &ActiveEffect) -> bool {
    matches!(effect.span, Span::Timed(_) | Span::Over) || effect.def.ticks()
}

/// Runs an effect's clocks for a step. Gives how often it has ticked, once for each stack.
fn pass_time(effect: &mut ActiveEffect, step: Millis) -> f64 {
    let (lasted, span) = match effect.span {
        Span::Timed(left) if left > step => (step, Span::Timed(left - step)),
        Span::Timed(left) => (left, Span::Over),
        lasting => (step, lasting),
    };
    effect.span = span;
    if !effect.def.ticks() {
        return 0.0;
    }
    let (period, waited) = (Millis::from(effect.def.period.max(1)), effect.since_tick + lasted);
    effect.since_tick = waited % period;
    (waited / period) as f64 * f64::from(effect.stacks)
}

/// Adds an effect's damage and healing of its bearer, so many times over, to a batch.
fn tick(effect: &ActiveEffect, (bearer, hp_max): (UnitRef, f64), times: f64, scene: &Scene, batch: &mut Batch) {
    let &ActiveEffect { ref def, source, is_orphaned, power, .. } = effect;
    let size = |amount: Amount| {
        times * amount.roll(power, hp_max, 0.0, || scene.dice(bearer.id, Purpose::Tick).fork_name(&def.name))
    };
    if let Some(amount) = def.damage.map(size) {
        let mut hit = PendingDamage::new(source, bearer.id, DamageKind::Pure, (amount, Luck::NONE));
        (hit.is_orphaned, hit.is_a_tick) = (is_orphaned, true);
        hit.element = def.element.as_ref().and_then(|name| scene.tables.element(name));
        batch.deal(hit, Some(&def.name));
    }
    if let Some(amount) = def.heal.map(size) {
        batch.heals.push(PendingHeal { source, patient: bearer, amount, cause: Some(def.name.clone()), is_orphaned });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Order, game::trial::Trial};

    #[test]
    fn an_effect_ticks_for_each_stack_and_only_while_it_lasts() {
        let tables =
            crate::Tables::parse(r#"(effects: [(name: "poison", duration: 9, period: 0.2, damage: 1)])"#).unwrap();
        let mut poison =
            ActiveEffect { stacks: 2, ..ActiveEffect::new(&tables.0.effects["poison"], Span::Timed(700), [0.0; 2]) };
        assert_eq!([pass_time(&mut poison, 500), pass_time(&mut poison, 500)], [4.0, 2.0]);
        assert_eq!(poison.span, Span::Over);
    }

    #[test]
    fn stacks_stop_at_their_limit() {
        let mut trial = Trial::plain("");
        (0..5).for_each(|_| trial.order(Order::add_effect(trial.monster, "rage")));
        assert_eq!(trial.get::<MonAttrs>(trial.monster).active()[0].stacks, 3);
    }
}
