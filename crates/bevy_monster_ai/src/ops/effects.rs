//! Putting effects on units and taking them off.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use crate::{
    events::EffectChanged,
    ops::Zone,
    reason::Reason,
    tables::{EffectDef, Stacking, Status},
    unit::{ActiveEffect, Span, Who},
};

impl Zone<'_, '_> {
    /// Applies an effect for its duration, as its stacking says.
    pub(crate) fn add_effect(&mut self, who: Who, def: &Arc<EffectDef>, source: Option<Who>) {
        self.put_effect(who, def, source, Span::of(def), |old| match (old, def.stacking) {
            (None, _) => Some(1),
            (Some(old), _) if old.span == Span::Over => Some(1),
            (Some(_), Stacking::Ignore) => None,
            (Some(old), Stacking::Refresh) => Some(old.stacks),
            (Some(old), Stacking::Stack(most)) => Some(old.stacks.saturating_add(1).min(most)),
        });
    }

    /// Holds an effect on a unit for one more step, for `owners` auras of which `source` is the first.
    pub(crate) fn hold_effect(&mut self, who: Who, def: &Arc<EffectDef>, source: Who, owners: usize) {
        let most = if let Stacking::Stack(most) = def.stacking { most } else { 1 };
        let stacks = u16::try_from(owners).unwrap_or(u16::MAX).min(most);
        self.put_effect(who, def, Some(source), Span::Held, |old| {
            old.is_none_or(|old| old.span == Span::Over).then_some(stacks)
        });
    }

    /// `stacks` is given the effect that is there already, and returns `None` to leave that alone.
    fn put_effect(
        &mut self,
        who: Who,
        def: &Arc<EffectDef>,
        source: Option<Who>,
        span: Span,
        stacks: impl FnOnce(Option<&ActiveEffect>) -> Option<u16>,
    ) {
        let Some(seen) = self.roster.present(who.id) else { return };
        let by = source.and_then(|source| self.roster.get(source.id));
        if !seen.is_open() && by.is_some_and(|by| self.roster.are_hostile(by.faction, seen.faction)) {
            return;
        }
        let power = self.units.get(source.unwrap_or(who).entity).map_or([0.0; 2], |item| item.attrs.power());
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        let index = item.attrs.active().iter().position(|effect| effect.def.name == def.name);
        let old = index.map(|index| &item.attrs.active()[index]);
        let Some(stacks) = stacks(old).filter(|_| old.is_none_or(|old| old.span != Span::Talent)) else { return };
        let unchanged = old.is_some_and(|old| old.stacks == stacks);
        let since_tick = old.map_or(0, |old| old.since_tick);
        let effect = ActiveEffect { def: def.clone(), source, power, stacks, span, since_tick };

        self.pending.ticking.insert(who);
        match index {
            Some(index) if unchanged => return item.attrs.bypass_change_detection().active_mut()[index] = effect,
            Some(index) => item.attrs.change_effects(|effects| effects[index] = effect),
            None => item.attrs.change_effects(|effects| effects.push(effect)),
        }
        self.roster.set_guard(who.id, item.attrs.guard());
        item.wake(&mut self.roster);
        let by = source.map(|source| source.entity);
        self.outbox.push(EffectChanged { entity: who.entity, effect: def.name.clone(), stacks: stacks.into(), by });
        if def.statuses.has(Status::Stun) || def.statuses.has(Status::Root) {
            self.halt(who);
        }
        if def.statuses.has(Status::Stun) {
            self.interrupt(who, Reason::Stunned);
        } else if def.statuses.has(Status::Silence) {
            self.interrupt_cast(who, Reason::Silenced);
        }
    }

    pub(crate) fn strip_effects(&mut self, who: Who, ends: impl Fn(&ActiveEffect) -> bool) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        if item.attrs.active().iter().any(&ends) {
            item.attrs.change_effects(|effects| {
                for ended in effects.extract_if(.., |effect| ends(effect)) {
                    let (effect, by) = (ended.def.name.clone(), ended.source.map(|source| source.entity));
                    self.outbox.push(EffectChanged { entity: who.entity, effect, stacks: 0, by });
                }
            });
            self.roster.set_guard(who.id, item.attrs.guard());
        }
    }
}
