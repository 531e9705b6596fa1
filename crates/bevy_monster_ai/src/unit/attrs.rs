//! A unit's attributes, health, mana and effects.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::stats::{ActiveEffect, Span, Stats};
use crate::{
    base::{Reason, UnitRef},
    rules::TriggerMask,
    tables::{AreaShape, Attr, DamageKind, Status, Statuses},
};

/// A unit's attributes: base values, current health and mana, bonuses and statuses, kept apart.
/// Change them with a [`Hit`](crate::Hit) or an [`Order`](crate::Order).
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct MonAttrs {
    pub(crate) hp: f64,
    pub(crate) hp_max: f64,
    pub(crate) mp: f64,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    stats: Arc<Stats>,
}

/// All of a unit's [`MonAttrs`] that does not follow from its kind.
pub(crate) struct Vitals {
    pub hp: f64,
    pub hp_max: f64,
    pub mp: f64,
    pub mp_max: f64,
    pub reported_max: bool,
    pub effects: Vec<ActiveEffect>,
}

/// What an attack meets.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Defences {
    pub def: f64,
    pub mdef: f64,
    pub dodge: f64,
}

impl Defences {
    pub(crate) fn against(self, kind: DamageKind) -> f64 {
        if kind == DamageKind::Magic { self.mdef } else { self.def }
    }
}

impl MonAttrs {
    pub(crate) fn new(stats: Arc<Stats>) -> Self {
        let hp_max = stats.value(Attr::HpMax);
        Self { hp: hp_max, hp_max, mp: stats.value(Attr::MpMax), stats }
    }

    pub(crate) fn vitals(&self) -> Vitals {
        let &Self { hp, hp_max, mp, ref stats } = self;
        let Stats {
            effects,
            reported_max,
            defs: _,
            values: _,
            base: _,
            statuses: _,
            power: _,
            pace: _,
            lucky: _,
            haste: _,
            warded: _,
            regenerates: _,
            heeds: _,
        } = &**stats;
        Vitals { hp, hp_max, mp, mp_max: self.mp_max(), reported_max: *reported_max, effects: effects.clone() }
    }

    /// Undoes [`Self::vitals`]. If the maximums now come out otherwise, health and mana keep their fractions.
    pub(crate) fn with_vitals(base: Arc<Stats>, vitals: Vitals) -> Self {
        let Vitals { hp, hp_max, mp, mp_max, reported_max, effects } = vitals;
        let mut attrs = Self::new(base);
        attrs.change_effects(|own| *own = effects);
        attrs.mp = keep_fraction(mp, mp_max, attrs.mp_max());
        if reported_max {
            attrs.report_health(hp, hp_max);
        } else {
            attrs.hp = keep_fraction(hp, hp_max, attrs.hp_max);
        }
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
        self.stats.get(name)
    }

    /// An attribute after level and rank, without bonuses.
    pub fn base(&self, name: &str) -> Option<f64> {
        self.base_stats().get(name)
    }

    /// What effects add to an attribute.
    pub fn bonus(&self, name: &str) -> Option<f64> {
        Some(self.get(name)? - self.base(name)?)
    }

    /// Every attribute's name and value with bonuses, in table order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.stats.iter()
    }

    /// Whether an effect puts this status on it.
    pub fn has_status(&self, status: Status) -> bool {
        self.stats.statuses.has(status)
    }

    /// The name and the shape, in table units, of each effect on it that is an aura. A cone or a line points the way that the unit faces.
    pub fn aura_shapes(&self) -> impl Iterator<Item = (&str, AreaShape)> {
        self.active().iter().filter_map(|effect| Some((&*effect.def.name, effect.def.aura.as_ref()?.0.shape)))
    }

    /// Whether it has the effect of this name.
    pub fn has_effect(&self, name: &str) -> bool {
        self.active().iter().any(|effect| *effect.def.name == *name)
    }

    fn base_stats(&self) -> &Arc<Stats> {
        self.stats.base.as_ref().unwrap_or(&self.stats)
    }

    pub(crate) fn value(&self, attr: Attr) -> f64 {
        self.stats.value(attr)
    }

    /// One of the attributes from [`Attr::FIRST_ADDED`] on.
    pub(crate) fn added(&self, attr: Attr) -> f64 {
        self.stats.added(attr as usize)
    }

    pub(crate) fn resistance(&self, element: u8) -> f64 {
        self.stats.added(Attr::FIRST_RESIST + usize::from(element))
    }

    /// A cooldown or a wind-up of its plain attack, at its `attack_speed`.
    #[inline]
    pub(crate) fn attack_time(&self, time: u32) -> u64 {
        hastened(time, self.stats.haste)
    }

    pub(crate) fn cast_time(&self, time: u32) -> u64 {
        hastened(time, self.added(Attr::CastSpeed))
    }

    /// Whether a stun, fear or confusion keeps it from deciding anything.
    pub(crate) fn is_helpless(&self) -> bool {
        self.stats.statuses.shared_with(Statuses::HELPLESS) != Statuses::NONE
    }

    /// Why a status keeps it from using skills, if one does.
    pub(crate) fn bar_to_skills(&self) -> Option<Reason> {
        self.stats.statuses.bar_to_skills()
    }

    /// Whether anything but its defence changes the damage that it takes.
    pub(crate) fn is_warded(&self) -> bool {
        self.stats.warded
    }

    pub(crate) fn can_regenerate(&self) -> bool {
        self.stats.regenerates
    }

    pub(crate) fn regenerates(&self) -> bool {
        self.can_regenerate() && self.hp < self.hp_max
    }

    /// What the rules of its effects wait for.
    pub(crate) fn heeds(&self) -> TriggerMask {
        self.stats.heeds
    }

    /// The share of its health that damage cannot go below.
    pub(crate) fn health_floor(&self) -> f64 {
        self.active().iter().map(|effect| effect.def.health_floor).fold(0.0, f64::max)
    }

    /// Whether it is down to a floor that is no higher than `share`.
    pub(crate) fn is_at_a_floor(&self, share: f64) -> bool {
        let floor = if self.is_warded() { self.health_floor() } else { 0.0 };
        floor > 0.0 && floor <= share && self.hp <= floor * self.hp_max
    }

    /// Its `ap` and `map`.
    pub(crate) fn power(&self) -> [f64; 2] {
        self.stats.power
    }

    /// Its speed against its entry's; 0 or less if it cannot move.
    pub(crate) fn pace(&self) -> f32 {
        self.stats.pace
    }

    /// Whether a root, a stun or a slow keeps it from moving at all.
    pub(crate) fn is_immobile(&self) -> bool {
        self.pace() <= 0.0
    }

    /// Whether it cannot move, and has itself to blame: it has rooted itself, or was born so.
    pub(crate) fn is_rooted_by(&self, itself: UnitRef) -> bool {
        let is_its_own =
            |effect: &&ActiveEffect| effect.source.map_or(effect.span == Span::Talent, |source| source == itself);
        let holds =
            |effect: &ActiveEffect| [Status::Root, Status::Slow].into_iter().any(|it| effect.statuses().has(it));
        self.is_immobile() && self.active().iter().filter(is_its_own).any(holds)
    }

    /// Whether its attacks can be critical, steal, burn, or miss by their own fault.
    pub(crate) fn needs_a_roll(&self) -> bool {
        self.stats.lucky
    }

    pub(crate) fn guard(&self) -> Defences {
        Defences { def: self.value(Attr::Def), mdef: self.value(Attr::Mdef), dodge: self.value(Attr::Dodge) }
    }

    pub(crate) fn active(&self) -> &[ActiveEffect] {
        &self.stats.effects
    }

    /// For timers and shields only: anything that alters a bonus goes through [`Self::change_effects`].
    #[inline]
    pub(crate) fn active_mut(&mut self) -> &mut [ActiveEffect] {
        if self.active().is_empty() { &mut [] } else { &mut Arc::make_mut(&mut self.stats).effects }
    }

    pub(crate) fn change_effects(&mut self, change: impl FnOnce(&mut Vec<ActiveEffect>)) {
        self.rebase(self.base_stats().clone(), change);
    }

    /// Takes the game's figures, after which no bonus changes `hp_max`.
    pub(crate) fn report_health(&mut self, hp: f64, hp_max: f64) {
        (self.hp, self.hp_max) = (hp, hp_max);
        if !self.stats.reported_max {
            let base = Some(self.base_stats().clone());
            let own = Arc::make_mut(&mut self.stats);
            (own.reported_max, own.base) = (true, base);
        }
    }

    /// Takes new base values and effects, keeping the fractions of health and mana.
    pub(crate) fn rebase(&mut self, base: Arc<Stats>, change: impl FnOnce(&mut Vec<ActiveEffect>)) {
        let old_mp_max = self.mp_max();
        // Only a unit's own stats hold effects, so the shared ones are not copied just to find none.
        let mut effects = if self.active().is_empty() {
            Vec::new()
        } else {
            std::mem::take(&mut Arc::make_mut(&mut self.stats).effects)
        };
        change(&mut effects);
        if effects.is_empty() && !self.stats.reported_max {
            self.stats = base;
        } else {
            self.stats = Stats::with_effects(base, effects, self.stats.reported_max);
        }

        self.mp = keep_fraction(self.mp, old_mp_max, self.mp_max());
        if !self.stats.reported_max {
            let hp_max = self.value(Attr::HpMax);
            self.hp = keep_fraction(self.hp, self.hp_max, hp_max);
            self.hp_max = hp_max;
        }
    }
}

/// In milliseconds. A time that was not 0 does not become 0.
#[inline]
fn hastened(time: u32, speed: f64) -> u64 {
    if speed == 0.0 { time.into() } else { (f64::from(time) / (1.0 + speed)).round().max(time.min(1).into()) as u64 }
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
