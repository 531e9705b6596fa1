//! Skills. Distances are in table units, times in milliseconds.

use std::sync::Arc;

use super::area::{Area, Side};
use crate::rules::Actions;

#[derive(Debug, Default)]
pub(crate) struct SkillDef {
    pub name: Arc<str>,
    pub range: f32,
    pub cooldown: u32,
    pub mana: f64,
    pub cast_time: u32,
    /// With none, the effects land on the target alone.
    pub area: Option<Area>,
    /// Whether it lands where its target stood when the cast began.
    pub aims_at_ground: bool,
    pub effects: Actions,
}

impl SkillDef {
    /// Whether it heals, at once or over time.
    pub(crate) fn heals(&self) -> bool {
        !self.effects.healing().is_empty()
    }

    /// Whether its place is fixed when the cast begins, so that it lands whatever the target does.
    pub(crate) fn fixes_its_aim(&self) -> bool {
        self.aims_at_ground || self.area.is_some_and(|area| area.shape.is_directed())
    }

    /// Whether it is cast at an enemy. An area with no range is centred on its caster instead.
    pub(crate) fn aims_at_enemy(&self) -> bool {
        match self.area {
            Some(area) => area.on == Side::Enemies && self.range > 0.0,
            None => self.effects.harm() && !(self.range == 0.0 && self.effects.need_no_victim()),
        }
    }

    /// As [`Self::aims_at_enemy`]. One with no effects is the game's to carry out, and most of those are attacks.
    pub(crate) fn is_for_an_enemy(&self) -> bool {
        self.aims_at_enemy() || self.effects.is_empty() && self.range > 0.0
    }

    /// How far off an enemy can be for the skill to land on it; 0 if it is not for enemies.
    pub(crate) fn reach(&self) -> f32 {
        if self.is_for_an_enemy() {
            return self.range;
        }
        self.area.filter(|area| area.on == Side::Enemies).map_or(0.0, |area| area.shape.reach())
    }
}

/// Which defence an attack meets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum DamageKind {
    /// Meets `def`.
    Physical,
    /// Meets `mdef`.
    Magic,
    /// It does not go through the formula, so it meets no defence and cannot be dodged.
    Pure,
}

impl DamageKind {
    pub(crate) const WORDS: [(&str, Self); 3] =
        [("Physical", Self::Physical), ("Magic", Self::Magic), ("Pure", Self::Pure)];
}
