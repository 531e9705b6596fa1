//! The healing that is on its way to each unit, which a healer counts before it adds its own.

use bevy_platform::collections::HashMap;

use super::Judge;
use crate::{
    tables::{EffectDef, SkillDef, SkillEffect},
    unit::{UnitId, Who},
};

#[derive(Default)]
pub(crate) struct IncomingHeals(HashMap<UnitId, f64>);

impl IncomingHeals {
    pub(crate) fn to(&self, patient: UnitId) -> f64 {
        self.0.get(&patient).copied().unwrap_or(0.0)
    }

    pub(crate) fn extend(&mut self, heals: Vec<(UnitId, f64)>) {
        for (patient, amount) in heals {
            *self.0.entry(patient).or_default() += amount;
        }
    }
}

impl Judge<'_> {
    /// Whom a skill would heal, and by how much in all, if it landed now.
    pub(crate) fn heals_of(&self, caster: Who, skill: &SkillDef, target: Who) -> Vec<(UnitId, f64)> {
        let attrs = |who: Who| self.others.get(who.entity).ok().map(|(attrs, _)| attrs);
        let Some(power) = attrs(caster).filter(|_| skill.heals()).map(|attrs| attrs.power()) else { return Vec::new() };
        let total = |hp_max| -> f64 {
            let each = skill.effects.iter().map(|effect| match effect {
                SkillEffect::Heal(amount) => amount.of(power, hp_max),
                SkillEffect::Apply(effect) => over_time(effect, power, hp_max),
                SkillEffect::Damage(..)
                | SkillEffect::Summon { .. }
                | SkillEffect::Remove(_)
                | SkillEffect::Taunt(_) => 0.0,
            });
            each.sum()
        };
        let touched = self.scene.touched_by(caster, skill, target).into_iter();
        touched.filter_map(|patient| Some((patient.id, total(attrs(patient)?.hp_max)))).collect()
    }
}

/// All that a fresh stack of an effect heals. One that never ends heals any wound in time.
fn over_time(effect: &EffectDef, power: [f64; 2], hp_max: f64) -> f64 {
    let tick = effect.heal.map_or(0.0, |amount| amount.of(power, hp_max));
    match effect.duration {
        Some(duration) => tick * f64::from(duration / effect.period.max(1)),
        None if tick > 0.0 => hp_max,
        None => 0.0,
    }
}
