//! Attribute values, and the effects that alter them.

use std::sync::Arc;

use crate::{
    base::{Millis, UnitRef},
    rules::TriggerMask,
    tables::{Attr, AttrDef, EffectDef, Status, Statuses},
};

/// Attribute values, and the effects behind them. Units of a kind share one, except those that have an
/// effect or whose health the game reports.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stats {
    pub(super) defs: Arc<[AttrDef]>,
    /// Base plus bonuses, within bounds.
    pub(super) values: Vec<f64>,
    pub(super) effects: Vec<ActiveEffect>,
    /// The kind's stats, if this is not it.
    pub(super) base: Option<Arc<Self>>,
    /// Whether the unit's `hp_max` is the game's figure rather than the attribute's.
    pub(super) reported_max: bool,
    pub(super) statuses: Statuses,
    /// What every fighter needs in every step, read off the values once.
    pub(super) power: [f64; 2],
    pub(super) pace: f32,
    pub(super) lucky: bool,
    /// Its `attack_speed`.
    pub(super) haste: f64,
    /// Whether anything but its defence changes the damage that it takes.
    pub(super) warded: bool,
    pub(super) regenerates: bool,
    /// What the rules of its effects wait for.
    pub(super) heeds: TriggerMask,
}

impl Stats {
    /// From values after level and rank.
    pub(crate) fn new(defs: Arc<[AttrDef]>, values: Vec<f64>) -> Arc<Self> {
        let mut stats = Self { defs, values, ..Self::default() };
        stats.sum_up();
        Arc::new(stats)
    }

    /// From values that `known` gives by name. Any other attribute has its default.
    pub(crate) fn by_name(defs: Arc<[AttrDef]>, known: impl Fn(&str) -> Option<f64>) -> Arc<Self> {
        let values = defs.iter().map(|def| known(&def.name).map_or(def.default, |value| def.bound(value))).collect();
        Self::new(defs, values)
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.defs.iter().zip(&self.values).map(|(def, &value)| (def.name.as_str(), value))
    }

    pub(crate) fn get(&self, name: &str) -> Option<f64> {
        self.values.get(self.defs.iter().position(|def| def.name == name)?).copied()
    }

    pub(super) fn value(&self, attr: Attr) -> f64 {
        self.values.get(attr as usize).copied().unwrap_or(0.0)
    }

    /// The value of a built-in attribute whose name a table may have taken for its own. It then counts as 0.
    pub(super) fn added(&self, index: usize) -> f64 {
        self.values.get(index).filter(|_| self.defs[index].acts).copied().unwrap_or(0.0)
    }

    fn sum_up(&mut self) {
        self.statuses = self.effects.iter().fold(Statuses::default(), |all, effect| all.union(effect.statuses()));
        self.power = [Attr::Ap, Attr::Map].map(|attr| self.value(attr));
        let rooted = self.statuses.has(Status::Stun) || self.statuses.has(Status::Root);
        self.pace = if rooted { 0.0 } else { 1.0 + self.value(Attr::Speed) as f32 };
        self.lucky = [Attr::Critical, Attr::Lifesteal, Attr::BurnChance].into_iter().any(|attr| self.value(attr) > 0.0)
            || self.added(Attr::Accuracy as usize) < 0.0;
        self.haste = self.added(Attr::AttackSpeed as usize);
        self.regenerates = self.added(Attr::HpRegen as usize) > 0.0;
        self.heeds = self.effects.iter().map(|effect| effect.def.heeds).sum();
        let softens = |index| self.added(index) != 0.0;
        self.warded = self.statuses.has(Status::Invulnerable)
            || self.effects.iter().any(|effect| effect.def.absorb.is_some() || effect.def.health_floor > 0.0)
            || softens(Attr::DamageTaken as usize)
            || (Attr::FIRST_RESIST..self.values.len()).any(softens);
    }

    /// A unit's own: those of its kind, with the bonuses of its effects.
    pub(super) fn with_effects(base: Arc<Self>, effects: Vec<ActiveEffect>, reported_max: bool) -> Arc<Self> {
        let (defs, values) = (base.defs.clone(), base.values.clone());
        let mut own = Self { defs, values, effects, reported_max, base: None, ..*base };
        own.add_bonuses(base);
        Arc::new(own)
    }

    fn add_bonuses(&mut self, base: Arc<Self>) {
        for effect in &self.effects {
            for bonus in effect.def.bonuses.iter().filter(|bonus| !(bonus.slows() && effect.refused.has(Status::Slow)))
            {
                if let (Some(value), Some(base)) = (self.values.get_mut(bonus.attr), base.values.get(bonus.attr)) {
                    *value += f64::from(effect.stacks) * (bonus.add + bonus.share * base);
                }
            }
        }
        for bonus in self.effects.iter().flat_map(|effect| &effect.def.bonuses) {
            if let Some((value, def)) = self.values.get_mut(bonus.attr).zip(base.defs.get(bonus.attr)) {
                *value = def.bound(*value);
            }
        }
        self.base = Some(base);
        self.sum_up();
    }
}

#[derive(Clone, Debug)]
pub(crate) struct ActiveEffect {
    pub def: Arc<EffectDef>,
    pub source: Option<UnitRef>,
    /// The source's `ap` and `map` when it applied the effect.
    pub power: [f64; 2],
    /// Whether its source has died or gone since. It stays so if the source is revived.
    pub is_orphaned: bool,
    pub stacks: u16,
    pub span: Span,
    pub since_tick: Millis,
    /// Those of its statuses that its bearer was immune to when it was applied.
    pub refused: Statuses,
    /// How much damage its shield has taken.
    pub absorbed: f64,
}

/// How long an effect has left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Span {
    Timed(Millis),
    UntilReset,
    Talent,
    /// It lasts for as long as an aura or a field holds it.
    Aura,
    /// It ends with this step, unless something renews it first.
    Over,
}

impl ActiveEffect {
    /// An effect that a unit with these attributes is born with.
    pub(crate) fn inborn(def: &Arc<EffectDef>, span: Span, base: &Stats) -> Self {
        Self::new(def, span, base.power)
    }

    /// One stack, from no source.
    pub(crate) fn new(def: &Arc<EffectDef>, span: Span, power: [f64; 2]) -> Self {
        Self {
            def: def.clone(),
            source: None,
            is_orphaned: false,
            power,
            stacks: 1,
            span,
            since_tick: 0,
            refused: Statuses::NONE,
            absorbed: 0.0,
        }
    }

    /// Who must still be there for its ticks to count as attacks or as healing.
    pub(crate) fn living_source(&self) -> Option<UnitRef> {
        self.source.filter(|_| !self.is_orphaned && self.def.ticks())
    }

    /// Whose reset may end it, if it has no duration.
    pub(crate) fn endless_source(&self, bearer: UnitRef) -> Option<UnitRef> {
        self.source.filter(|&source| self.span == Span::UntilReset && source != bearer)
    }

    pub(crate) fn statuses(&self) -> Statuses {
        self.def.statuses.without(self.refused)
    }

    /// How much damage it absorbs in all.
    pub(crate) fn whole_shield(&self, hp_max: f64) -> f64 {
        self.def.absorb.map_or(0.0, |size| f64::from(self.stacks) * size.usual(self.power, hp_max))
    }

    /// How much more it can absorb.
    pub(crate) fn shield(&self, hp_max: f64) -> f64 {
        (self.whole_shield(hp_max) - self.absorbed).max(0.0)
    }
}

impl Span {
    pub(crate) fn of(def: &EffectDef) -> Self {
        def.duration.map_or(Self::UntilReset, |duration| Self::Timed(duration.into()))
    }
}
