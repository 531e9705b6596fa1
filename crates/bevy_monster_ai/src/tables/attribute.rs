//! Attributes, and how level and rank scale them.

use super::names::{Level, Rank};

/// The attributes that the plugin acts on, in the order in which they lead every attribute table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Attr {
    HpMax,
    MpMax,
    MpRegen,
    Ap,
    Map,
    Def,
    Mdef,
    Critical,
    CriticalDamage,
    Dodge,
    Lifesteal,
    BurnChance,
    Speed,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AttrDef {
    pub name: String,
    pub default: f64,
    pub min: f64,
    pub max: f64,
    /// Whether level and rank multiply it.
    pub scales: bool,
    /// Whether it is a fraction, in which 0.25 is 25%.
    pub ratio: bool,
}

impl AttrDef {
    /// No bound may exceed this, so that an `f64` health still tells one point from the next.
    pub(crate) const LIMIT: f64 = 1e15;

    /// One definition for each [`Attr`], in its order.
    pub(crate) fn built_in() -> Vec<Self> {
        [
            ("hp_max", 100.0, 1.0, Self::LIMIT, true),
            ("mp_max", 0.0, 0.0, Self::LIMIT, false),
            ("mp_regen", 0.0, 0.0, Self::LIMIT, false),
            ("ap", 10.0, 0.0, Self::LIMIT, true),
            ("map", 0.0, 0.0, Self::LIMIT, false),
            ("def", 0.0, 0.0, Self::LIMIT, true),
            ("mdef", 0.0, 0.0, Self::LIMIT, false),
            ("critical", 0.0, 0.0, 1.0, false),
            ("critical_damage", 0.5, 0.0, 100.0, false),
            ("dodge", 0.0, 0.0, 1.0, false),
            ("lifesteal", 0.0, 0.0, 1.0, false),
            ("burn_chance", 0.0, 0.0, 1.0, false),
            ("speed", 0.0, -1.0, 10.0, false),
        ]
        .map(|(name, default, min, max, scales)| Self {
            name: name.into(),
            default,
            min,
            max,
            scales,
            ratio: max < Self::LIMIT,
        })
        .into()
    }

    pub(crate) fn bound(&self, value: f64) -> f64 {
        value.max(self.min).min(self.max)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct RankDef {
    pub rank: Rank,
    /// One for each attribute.
    pub multipliers: Vec<f64>,
}

/// The value of an attribute that scales: `base × level × multiplier`, before the attribute's bounds.
///
/// ```
/// use bevy_monster_ai::{Level, scale_attribute};
///
/// assert_eq!(Level::new(3).map(|level| scale_attribute(40.0, level, 3.0)), Some(360.0));
/// assert_eq!(Level::new(0), None);
/// ```
pub fn scale_attribute(base: f64, level: Level, multiplier: f64) -> f64 {
    base * f64::from(level.get()) * multiplier
}
