//! The healing that is on its way to each unit, which a healer counts before it adds its own.

use std::sync::Arc;

use bevy_platform::collections::HashMap;

use super::{Judge, Others};
use crate::{
    base::{Millis, UnitId, UnitRef},
    ops::Batch,
    tables::{Amount, EffectDef, SkillDef, Stacking},
    unit::{ActiveEffect, Aim, MonAttrs, Span},
};

/// How much of an effect that never ends is counted. All of it would leave a unit that regenerates with no healer.
const ENDLESS: Millis = 10_000;

/// What an action does for its target's health.
#[derive(Clone, Debug)]
pub(crate) enum Healing {
    AtOnce(Amount),
    OverTime(Arc<EffectDef>),
}

/// By patient, the heals of skills that have been chosen and have not landed yet.
#[derive(Default)]
pub(crate) struct IncomingHeals(HashMap<UnitId, Incoming>);

#[derive(Default)]
struct Incoming {
    amount: f64,
    /// The names of the effects that bring some of it.
    effects: Vec<Arc<str>>,
}

pub(crate) struct Heal {
    patient: UnitId,
    amount: f64,
    /// If it comes over time.
    effect: Option<Arc<str>>,
}

impl IncomingHeals {
    pub(crate) fn extend(&mut self, heals: Vec<Heal>) {
        for Heal { patient, amount, effect } in heals {
            let incoming = self.0.entry(patient).or_default();
            incoming.amount += amount;
            incoming.effects.extend(effect.filter(|name| !incoming.effects.contains(name)));
        }
    }

    /// The health that a healer with `skill` counts a patient as having.
    pub(super) fn expected_health(&self, patient: UnitId, attrs: &MonAttrs, skill: &SkillDef) -> f64 {
        let nothing = Incoming::default();
        let incoming = self.0.get(&patient).unwrap_or(&nothing);
        let would_help = |part: &Healing| match part {
            Healing::AtOnce(_) => true,
            Healing::OverTime(effect) => has_room_for(effect, attrs, incoming),
        };
        if !skill.effects.healing().iter().any(would_help) {
            return attrs.hp_max;
        }
        attrs.hp + incoming.amount + attrs.active().iter().map(|effect| still_heals(effect, attrs.hp_max)).sum::<f64>()
    }
}

/// Whether applying an effect would do more than restart it.
fn has_room_for(effect: &EffectDef, attrs: &MonAttrs, incoming: &Incoming) -> bool {
    let running = attrs.active().iter().find(|active| active.def.name == effect.name && active.span != Span::Over);
    let stacks =
        u32::from(running.map_or(0, |active| active.stacks)) + u32::from(incoming.effects.contains(&effect.name));
    match effect.stacking {
        Stacking::Stack(most) => stacks < most.into(),
        Stacking::Refresh | Stacking::Ignore => stacks == 0,
    }
}

fn still_heals(effect: &ActiveEffect, hp_max: f64) -> f64 {
    let left = match effect.span {
        Span::Timed(left) => left + effect.since_tick,
        Span::UntilReset | Span::Talent | Span::Aura => ENDLESS,
        Span::Over => 0,
    };
    f64::from(effect.stacks) * over_time(&effect.def, left, effect.power, hp_max)
}

/// What one stack of an effect heals in a time.
fn over_time(effect: &EffectDef, time: Millis, power: [f64; 2], hp_max: f64) -> f64 {
    let ticks = time / Millis::from(effect.period.max(1));
    effect.heal.map_or(0.0, |amount| amount.usual(power, hp_max) * ticks as f64)
}

impl Judge<'_> {
    /// Whom a skill would heal, and by how much, if it landed now.
    pub(crate) fn heals_of(&self, caster: UnitRef, skill: &SkillDef, target: UnitRef, aim: Option<Aim>) -> Vec<Heal> {
        let touched = if skill.heals() { self.scene.touched_by(caster, skill, target, aim) } else { Vec::new() };
        let each = |patient| skill.effects.healing().iter().filter_map(move |part| self.heal_of(caster, part, patient));
        touched.into_iter().flat_map(each).collect()
    }

    /// Those of the casts that have just ended, in any site.
    pub(crate) fn heals_in(&self, batch: &Batch) -> Vec<Heal> {
        let at_once =
            batch.heals.iter().map(|heal| Heal { patient: heal.patient.id, amount: heal.amount, effect: None });
        let over_time =
            batch.effects.iter().filter_map(|due| self.heal_of(due.activation.who, &due.action.healing()?, due.target));
        at_once.chain(over_time).collect()
    }

    fn heal_of(&self, caster: UnitRef, part: &Healing, patient: UnitRef) -> Option<Heal> {
        let attrs = |who: UnitRef| self.others.vitals(who.entity).map(|(attrs, _)| attrs);
        let (power, hp_max) = (attrs(caster)?.power(), attrs(patient)?.hp_max);
        let (amount, effect) = match part {
            Healing::AtOnce(amount) => (amount.usual(power, hp_max), None),
            Healing::OverTime(effect) => {
                let time = effect.duration.map_or(ENDLESS, Millis::from);
                (over_time(effect, time, power, hp_max), Some(effect.name.clone()))
            }
        };
        Some(Heal { patient: patient.id, amount, effect })
    }
}
