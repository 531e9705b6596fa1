//! A unit's attributes, health, mana and effects.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::id::Who;
use crate::{
    clock::Millis,
    tables::{Attr, AttrDef, DamageKind, EffectDef, Status, Statuses},
};

/// Attribute values after level and rank, shared by every unit of a kind.
#[derive(Debug, Default)]
pub(crate) struct Base {
    pub defs: Arc<[AttrDef]>,
    pub values: Vec<f64>,
}

/// A unit's attributes: base values, current health and mana, bonuses and negative statuses, kept apart.
/// Change them with a [`Hit`](crate::Hit) or an [`Order`](crate::Order).
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct MonAttrs {
    pub(crate) hp: f64,
    pub(crate) hp_max: f64,
    pub(crate) mp: f64,
    statuses: Statuses,
    /// Whether `hp_max` is the game's figure rather than the attribute's.
    pub(crate) reported_max: bool,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    base: Arc<Base>,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    modified: Option<Box<Modified>>,
}

#[derive(Clone, Debug, Default)]
struct Modified {
    effects: Vec<ActiveEffect>,
    /// Base plus bonuses, within bounds.
    values: Vec<f64>,
}

#[derive(Clone, Debug)]
pub(crate) struct ActiveEffect {
    pub def: Arc<EffectDef>,
    pub source: Option<Who>,
    /// The source's `ap` and `map` when it applied the effect.
    pub power: [f64; 2],
    pub stacks: u16,
    pub span: Span,
    pub since_tick: Millis,
}

/// What an attack meets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Guard {
    pub def: f64,
    pub mdef: f64,
    pub dodge: f64,
}

impl Guard {
    pub(crate) fn against(self, kind: DamageKind) -> f64 {
        if kind == DamageKind::Magic { self.mdef } else { self.def }
    }
}

/// How long an effect has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    Timed(Millis),
    UntilReset,
    Talent,
    /// By an aura, which renews it every step.
    Held,
    /// It ends with this step, unless something renews it first.
    Over,
}

impl ActiveEffect {
    /// An effect that a unit with these attributes is born with.
    pub(crate) fn inborn(def: &Arc<EffectDef>, span: Span, base: &Base) -> Self {
        let power = [Attr::Ap, Attr::Map].map(|attr| base.values.get(attr as usize).copied().unwrap_or(0.0));
        Self { def: def.clone(), source: None, power, stacks: 1, span, since_tick: 0 }
    }
}

impl Span {
    pub(crate) fn of(def: &EffectDef) -> Self {
        def.duration.map_or(Self::UntilReset, |duration| Self::Timed(duration.into()))
    }
}

impl MonAttrs {
    pub(crate) fn new(base: Arc<Base>) -> Self {
        let statuses = Statuses::default();
        let mut attrs = Self { hp: 0.0, hp_max: 0.0, mp: 0.0, statuses, reported_max: false, base, modified: None };
        attrs.hp_max = attrs.value(Attr::HpMax);
        attrs.hp = attrs.hp_max;
        attrs.mp = attrs.mp_max();
        attrs
    }

    /// Current health, from 0 to [`Self::hp_max`].
    pub fn hp(&self) -> f64 {
        self.hp
    }

    /// Full health, with bonuses.
    pub fn hp_max(&self) -> f64 {
        self.hp_max
    }

    /// Health as a fraction of full health.
    pub fn hp_fraction(&self) -> f64 {
        self.hp / self.hp_max
    }

    /// Current mana.
    pub fn mp(&self) -> f64 {
        self.mp
    }

    /// Full mana, with bonuses.
    pub fn mp_max(&self) -> f64 {
        self.value(Attr::MpMax)
    }

    /// An attribute with its bonuses, within its bounds; `None` if the tables have none of this name.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.values().get(self.index(name)?).copied()
    }

    /// An attribute after level and rank, without bonuses.
    pub fn base(&self, name: &str) -> Option<f64> {
        self.base.values.get(self.index(name)?).copied()
    }

    /// What effects add to an attribute.
    pub fn bonus(&self, name: &str) -> Option<f64> {
        Some(self.get(name)? - self.base(name)?)
    }

    /// Every attribute's name and value with bonuses, in table order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.base.defs.iter().zip(self.values()).map(|(def, &value)| (def.name.as_str(), value))
    }

    /// Whether an effect puts this status on it.
    pub fn has_status(&self, status: Status) -> bool {
        self.statuses.has(status)
    }

    /// The name and stack count of each effect on it, talents included, oldest first.
    pub fn effects(&self) -> impl Iterator<Item = (&str, u32)> {
        self.active().iter().map(|effect| (&*effect.def.name, effect.stacks.into()))
    }

    /// The name and radius, in table units, of each effect on it that is an aura.
    pub fn auras(&self) -> impl Iterator<Item = (&str, f32)> {
        self.active().iter().filter_map(|effect| Some((&*effect.def.name, effect.def.aura.as_ref()?.0.radius)))
    }

    /// Whether it has the effect of this name.
    pub fn has_effect(&self, name: &str) -> bool {
        self.effects().any(|(effect, _)| effect == name)
    }

    fn index(&self, name: &str) -> Option<usize> {
        self.base.defs.iter().position(|def| def.name == name)
    }

    fn values(&self) -> &[f64] {
        self.modified.as_ref().map_or(&self.base.values, |modified| &modified.values)
    }

    pub(crate) fn value(&self, attr: Attr) -> f64 {
        self.values().get(attr as usize).copied().unwrap_or(0.0)
    }

    pub(crate) fn power(&self) -> [f64; 2] {
        [self.value(Attr::Ap), self.value(Attr::Map)]
    }

    pub(crate) fn guard(&self) -> Guard {
        Guard { def: self.value(Attr::Def), mdef: self.value(Attr::Mdef), dodge: self.value(Attr::Dodge) }
    }

    pub(crate) fn active(&self) -> &[ActiveEffect] {
        self.modified.as_ref().map_or(&[], |modified| &modified.effects)
    }

    /// For timers only: anything that alters a bonus goes through [`Self::change_effects`].
    pub(crate) fn active_mut(&mut self) -> &mut [ActiveEffect] {
        self.modified.as_mut().map_or(&mut [], |modified| &mut modified.effects)
    }

    pub(crate) fn change_effects(&mut self, change: impl FnOnce(&mut Vec<ActiveEffect>)) {
        self.rebase(self.base.clone(), change);
    }

    /// Takes new base values and effects, keeping the fractions of health and mana.
    pub(crate) fn rebase(&mut self, base: Arc<Base>, change: impl FnOnce(&mut Vec<ActiveEffect>)) {
        let old_mp_max = self.mp_max();
        let mut modified = self.modified.take().unwrap_or_default();
        change(&mut modified.effects);

        modified.values.clone_from(&base.values);
        self.statuses = Statuses::default();
        for effect in &modified.effects {
            self.statuses = self.statuses.union(effect.def.statuses);
            for bonus in &effect.def.bonuses {
                if let (Some(value), Some(base)) = (modified.values.get_mut(bonus.attr), base.values.get(bonus.attr)) {
                    *value += f64::from(effect.stacks) * (bonus.add + bonus.share * base);
                }
            }
        }
        for (value, def) in modified.values.iter_mut().zip(base.defs.iter()) {
            *value = def.bound(*value);
        }
        self.base = base;
        self.modified = (!modified.effects.is_empty()).then_some(modified);

        self.mp = keep_fraction(self.mp, old_mp_max, self.mp_max());
        if !self.reported_max {
            let hp_max = self.value(Attr::HpMax);
            self.hp = keep_fraction(self.hp, self.hp_max, hp_max);
            self.hp_max = hp_max;
        }
    }
}

fn keep_fraction(value: f64, old_max: f64, new_max: f64) -> f64 {
    if old_max == new_max {
        value
    } else if value >= old_max {
        new_max
    } else {
        value / old_max * new_max
    }
}
