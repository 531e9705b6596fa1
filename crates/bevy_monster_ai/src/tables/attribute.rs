//! Attributes, and how level and rank scale them.

use std::sync::Arc;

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
    AttackSpeed,
    CastSpeed,
    DamageTaken,
    HealingTaken,
    Accuracy,
    HpRegen,
}

impl Attr {
    /// A table may have had an attribute of its own by the name of any built-in one from this place on.
    pub(crate) const FIRST_ADDED: usize = Self::AttackSpeed as usize;
    /// The place of the resistance to the first element. Those to the others follow it.
    pub(crate) const FIRST_RESIST: usize = Self::HpRegen as usize + 1;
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
    /// Whether it is built in, so that the plugin acts on it.
    pub acts: bool,
}

impl AttrDef {
    /// No bound may exceed this, so that an `f64` health still tells one point from the next.
    pub(crate) const LIMIT: f64 = 1e15;

    /// One definition for each [`Attr`], in its order, and then one for each element.
    pub(crate) fn built_in(elements: &[Arc<str>]) -> Vec<Self> {
        let define = |(name, default, min, max, scales): (&str, f64, f64, f64, bool)| Self {
            name: name.into(),
            default,
            min,
            max,
            scales,
            ratio: max < Self::LIMIT,
            acts: true,
        };
        let resists = elements.iter().map(|element| define((&format!("{element}_resist"), 0.0, -10.0, 10.0, false)));
        let fixed = [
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
            ("attack_speed", 0.0, -0.9, 10.0, false),
            ("cast_speed", 0.0, -0.9, 10.0, false),
            ("damage_taken", 0.0, -1.0, 100.0, false),
            ("healing_taken", 0.0, -1.0, 100.0, false),
            ("accuracy", 0.0, -1.0, 1.0, false),
            ("hp_regen", 0.0, 0.0, Self::LIMIT, false),
        ];
        fixed.into_iter().map(define).chain(resists).collect()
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
