//! Why a snapshot could not be taken, read or restored.

use std::{error::Error, fmt};

use bevy_ecs::entity::Entity;

use super::{format::Damage, snapshot::FORMAT};
use crate::base::UnitId;

/// Why a [`Snapshot`](crate::Snapshot) could not be taken, read or restored. The zone is as it was.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SaveError {
    /// The bytes are not a save of this plugin.
    Foreign,
    /// The end of the save is missing.
    Cut,
    /// The save is not as it was written. The text says how that shows.
    Damaged(&'static str),
    /// The save is in this format, which only a later release reads.
    Newer(u32),
    /// The app has no `MonsterAiPlugin`, or its tables have not loaded yet.
    NoTables,
    /// A site had a [`Map`](crate::Map) when it was saved, and has none now.
    NoMap,
    /// The save has a [`Site`](crate::Site) of this name, and the zone has none that has loaded.
    NoSite(String),
    /// The stages of a step are running, so the zone is half-way between two states.
    InsideStep,
    /// The game named an entity for this unit, which the save does not have, or named two.
    UnknownUnit(UnitId),
    /// The game named this entity for a unit, but it does not exist, or is named for another too.
    BadEntity(Entity),
}

impl fmt::Display for SaveError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Foreign => f.write_str("it is not a save of bevy_monster_ai"),
            Self::Cut => f.write_str("the save is cut short"),
            Self::Damaged(how) => write!(f, "the save is damaged: {how}"),
            Self::Newer(format) => {
                write!(f, "the save is in the newer format {format}, and this release reads up to {FORMAT}")
            }
            Self::NoTables => f.write_str("the monster tables have not loaded yet"),
            Self::NoMap => f.write_str("the save was made on a map, and the zone has none"),
            Self::NoSite(name) => {
                write!(f, "the save has the site {name:?}, which must be spawned and have loaded first")
            }
            Self::InsideStep => f.write_str("a zone cannot be saved or restored among the stages of a step"),
            Self::UnknownUnit(id) => write!(f, "unit {id} is not in the save, or is given two entities"),
            Self::BadEntity(entity) => write!(f, "entity {entity} does not exist, or is given two units"),
        }
    }
}

impl Error for SaveError {}

impl Damage {
    pub(super) fn error(self) -> SaveError {
        SaveError::Damaged(self.0)
    }
}
