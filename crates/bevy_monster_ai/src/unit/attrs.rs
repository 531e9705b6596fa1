//! A unit's attributes, health, mana and effects.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::id::Who;
use crate::{
    clock::Millis,
    tables::{Attr, AttrDef, DamageKind, EffectDef, Status, Statuses},
};

/// Attribute values, and the effects behind them. All units of a kind share one, until an effect sets a unit apart.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    defs: Arc<[AttrDef]>,
    /// Base plus bonuses, within bounds.
    values: Vec<f64>,
    effects: Vec<ActiveEffect>,
    /// The kind's sheet, if this is not it.
    base: Option<Arc<Self>>,
    /// Whether the unit's `hp_max` is the game's figure rather than the attribute's.
    reported_max: bool,
    statuses: Statuses,
    /// What every fighter needs in every step, read off the values once.
    power: [f64; 2],
    pace: f32,
    lucky: bool,
}

impl Sheet {
    /// From values after level and rank.
    pub(crate) fn new(defs: Arc<[AttrDef]>, values: Vec<f64>) -> Arc<Self> {
        let mut sheet = Self { defs, values, ..Self::default() };
        sheet.sum_up();
        Arc::new(sheet)
    }

    fn value(&self, attr: Attr) -> f64 {
        self.values.get(attr as usize).copied().unwrap_or(0.0)
    }

    fn sum_up(&mut self) {
        self.statuses = self.effects.iter().fold(Statuses::default(), |all, effect| all.union(effect.def.statuses));
        self.power = [Attr::Ap, Attr::Map].map(|attr| self.value(attr));
        let rooted = self.statuses.has(Status::Stun) || self.statuses.has(Status::Root);
        self.pace = if rooted { 0.0 } else { 1.0 + self.value(Attr::Speed) as f32 };
        self.lucky = [Attr::Critical, Attr::Lifesteal, Attr::BurnChance].into_iter().any(|attr| self.value(attr) > 0.0);
    }

    fn add_bonuses(&mut self, base: Arc<Self>) {
        self.defs.clone_from(&base.defs);
        self.values.clone_from(&base.values);
        for effect in &self.effects {
            for bonus in &effect.def.bonuses {
                if let (Some(value), Some(base)) = (self.values.get_mut(bonus.attr), base.values.get(bonus.attr)) {
                    *value += f64::from(effect.stacks) * (bonus.add + bonus.share * base);
                }
            }
        }
        for (value, def) in self.values.iter_mut().zip(base.defs.iter()) {
            *value = def.bound(*value);
        }
        self.base = Some(base);
        self.sum_up();
    }
}

/// A unit's attributes: base values, current health and mana, bonuses and negative statuses, kept apart.
/// Change them with a [`Hit`](crate::Hit) or an [`Order`](crate::Order).
#[derive(Component, Clone, Debug)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct MonAttrs {
    pub(crate) hp: f64,
    pub(crate) hp_max: f64,
    pub(crate) mp: f64,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    sheet: Arc<Sheet>,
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
    pub(crate) fn inborn(def: &Arc<EffectDef>, span: Span, base: &Sheet) -> Self {
        Self { def: def.clone(), source: None, power: base.power, stacks: 1, span, since_tick: 0 }
    }
}

impl Span {
    pub(crate) fn of(def: &EffectDef) -> Self {
        def.duration.map_or(Self::UntilReset, |duration| Self::Timed(duration.into()))
    }
}

impl MonAttrs {
    pub(crate) fn new(sheet: Arc<Sheet>) -> Self {
        let hp_max = sheet.value(Attr::HpMax);
        Self { hp: hp_max, hp_max, mp: sheet.value(Attr::MpMax), sheet }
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
        self.sheet.values.get(self.index(name)?).copied()
    }

    /// An attribute after level and rank, without bonuses.
    pub fn base(&self, name: &str) -> Option<f64> {
        self.base_sheet().values.get(self.index(name)?).copied()
    }

    /// What effects add to an attribute.
    pub fn bonus(&self, name: &str) -> Option<f64> {
        Some(self.get(name)? - self.base(name)?)
    }

    /// Every attribute's name and value with bonuses, in table order.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.sheet.defs.iter().zip(&self.sheet.values).map(|(def, &value)| (def.name.as_str(), value))
    }

    /// Whether an effect puts this status on it.
    pub fn has_status(&self, status: Status) -> bool {
        self.sheet.statuses.has(status)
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
        self.sheet.defs.iter().position(|def| def.name == name)
    }

    fn base_sheet(&self) -> &Arc<Sheet> {
        self.sheet.base.as_ref().unwrap_or(&self.sheet)
    }

    pub(crate) fn value(&self, attr: Attr) -> f64 {
        self.sheet.value(attr)
    }

    /// Its `ap` and `map`.
    pub(crate) fn power(&self) -> [f64; 2] {
        self.sheet.power
    }

    /// Its speed against its entry's; 0 or less if it cannot move.
    pub(crate) fn pace(&self) -> f32 {
        self.sheet.pace
    }

    /// Whether its attacks can be critical, steal or burn.
    pub(crate) fn is_lucky(&self) -> bool {
        self.sheet.lucky
    }

    pub(crate) fn guard(&self) -> Guard {
        Guard { def: self.value(Attr::Def), mdef: self.value(Attr::Mdef), dodge: self.value(Attr::Dodge) }
    }

    pub(crate) fn active(&self) -> &[ActiveEffect] {
        &self.sheet.effects
    }

    /// For timers only: anything that alters a bonus goes through [`Self::change_effects`].
    pub(crate) fn active_mut(&mut self) -> &mut [ActiveEffect] {
        if self.active().is_empty() { &mut [] } else { &mut Arc::make_mut(&mut self.sheet).effects }
    }

    pub(crate) fn change_effects(&mut self, change: impl FnOnce(&mut Vec<ActiveEffect>)) {
        self.rebase(self.base_sheet().clone(), change);
    }

    /// Takes the game's figures, after which no bonus changes `hp_max`.
    pub(crate) fn report_health(&mut self, hp: f64, hp_max: f64) {
        (self.hp, self.hp_max) = (hp, hp_max);
        if !self.sheet.reported_max {
            let base = Some(self.base_sheet().clone());
            let own = Arc::make_mut(&mut self.sheet);
            (own.reported_max, own.base) = (true, base);
        }
    }

    /// Takes new base values and effects, keeping the fractions of health and mana.
    pub(crate) fn rebase(&mut self, base: Arc<Sheet>, change: impl FnOnce(&mut Vec<ActiveEffect>)) {
        let old_mp_max = self.mp_max();
        let own = Arc::make_mut(&mut self.sheet);
        change(&mut own.effects);
        if own.effects.is_empty() && !own.reported_max {
            self.sheet = base;
        } else {
            own.add_bonuses(base);
        }

        self.mp = keep_fraction(self.mp, old_mp_max, self.mp_max());
        if !self.sheet.reported_max {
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
