//! Timed effects. Distances are in table units, times in milliseconds.

use std::sync::Arc;

use super::{
    amount::Amount,
    area::Area,
    attribute::Attr,
    status::{Immunities, Statuses},
};
use crate::rules::TriggerMask;

/// A timed effect, a talent or an aura. A unit holds at most one of each name.
///
/// Its rules are in `TableSet::effect_rules`, since they can refer back to it.
#[derive(Debug, Default)]
pub(crate) struct EffectDef {
    pub name: Arc<str>,
    /// With none it lasts until the unit dies or resets. Talents and effects held by an aura ignore it.
    pub duration: Option<u32>,
    /// Between ticks of `damage` and `heal`; at least 10. The first tick comes one period after it is applied.
    pub period: u32,
    /// Pure damage for each tick and stack.
    pub damage: Option<Amount>,
    /// Of that damage.
    pub element: Option<Arc<str>>,
    pub heal: Option<Amount>,
    pub bonuses: Vec<Bonus>,
    pub statuses: Statuses,
    pub stacking: Stacking,
    /// The effect that this one holds on units in an area round its bearer. That effect has no aura itself.
    pub aura: Option<(Area, Arc<EffectDef>)>,
    pub tags: Vec<Arc<str>>,
    pub immune: Immunities,
    /// A shield for each stack. It is never a range.
    pub absorb: Option<Amount>,
    /// The share of its bearer's health that damage cannot go below; 0 for none.
    pub health_floor: f64,
    /// Whether it is meant for enemies.
    pub harms: bool,
    /// What its rules wait for.
    pub heeds: TriggerMask,
}

impl EffectDef {
    /// The effect that `burn_chance` applies. Every set of tables has one of this name.
    pub(crate) const BURN: &str = "burn";

    /// Whether it damages or heals its bearer.
    pub(crate) fn ticks(&self) -> bool {
        self.damage.is_some() || self.heal.is_some()
    }

    /// Whether its bearer may move, choose or attack otherwise once it begins or ends.
    pub(crate) fn sways_decisions(&self) -> bool {
        self.harms || self.statuses != Statuses::NONE || self.bonuses.iter().any(|it| it.attr == Attr::Speed as usize)
    }

    /// Whether a word is its name or one of its tags.
    pub(crate) fn is_called(&self, word: &str) -> bool {
        *self.name == *word || self.has_tag(word)
    }

    pub(crate) fn has_tag(&self, word: &str) -> bool {
        self.tags.iter().any(|tag| **tag == *word)
    }

    /// Whether anything is left of it without these statuses. Its rules are taken to serve them.
    pub(super) fn does_more_than(&self, statuses: Statuses) -> bool {
        let shields = self.absorb.is_some() || self.health_floor > 0.0 || !self.immune.is_empty();
        self.statuses != statuses
            || self.ticks()
            || self.bonuses.iter().any(|bonus| !bonus.slows())
            || self.aura.is_some()
            || shields
    }
}

/// For each stack: `add + share × the base value`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bonus {
    pub attr: usize,
    pub add: f64,
    pub share: f64,
}

impl Bonus {
    pub(crate) fn slows(&self) -> bool {
        self.attr == Attr::Speed as usize && self.add < 0.0
    }
}

/// What applying an effect does to a unit that already has it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stacking {
    /// Restarts its duration.
    #[default]
    Refresh,
    /// Adds a stack, up to this many, and restarts its duration.
    Stack(u16),
    /// Nothing.
    Ignore,
}
