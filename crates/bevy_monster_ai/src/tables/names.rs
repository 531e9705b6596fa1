//! How a game names things in the tables.

use std::{borrow::Cow, fmt, num::NonZeroU32, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

/// A monster entry, by id or by name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum MonsterRef {
    /// The entry's `id`.
    Id(u32),
    /// The entry's `name`.
    Name(Arc<str>),
}

impl From<u32> for MonsterRef {
    fn from(id: u32) -> Self {
        Self::Id(id)
    }
}

impl From<&str> for MonsterRef {
    fn from(name: &str) -> Self {
        Self::Name(name.into())
    }
}

impl From<String> for MonsterRef {
    fn from(name: String) -> Self {
        Self::Name(name.into())
    }
}

impl fmt::Display for MonsterRef {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Id(id) => id.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

/// A unit's level, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Level(NonZeroU32);

impl Level {
    /// The lowest level, and the default.
    pub const FIRST: Self = Self(NonZeroU32::MIN);

    /// `None` for level 0.
    pub fn new(level: u32) -> Option<Self> {
        NonZeroU32::new(level).map(Self)
    }

    /// The level as a number.
    pub fn get(self) -> u32 {
        self.0.get()
    }
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A row of the rank table: the multipliers that a spawn gets on top of its level.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Rank {
    /// The default.
    #[default]
    Normal,
    /// Stronger than normal.
    Elite,
    /// Stronger than elite.
    Boss,
    /// A rank that the table adds. Make one with [`Rank::named`].
    #[non_exhaustive]
    Other(String),
}

impl Rank {
    /// The rank with this name. Ranks are matched without regard to ASCII case.
    pub fn named(name: &str) -> Self {
        [Self::Normal, Self::Elite, Self::Boss]
            .into_iter()
            .find(|rank| rank.name().eq_ignore_ascii_case(name))
            .unwrap_or_else(|| Self::Other(name.to_owned()))
    }

    /// The name that tables use.
    pub fn name(&self) -> &str {
        match self {
            Self::Normal => "Normal",
            Self::Elite => "Elite",
            Self::Boss => "Boss",
            Self::Other(name) => name,
        }
    }
}

impl fmt::Display for Rank {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.name().fmt(f)
    }
}

/// The side that a unit is on. The faction table says who is hostile to whom; a unit's allies are its own faction.
///
/// This component alone makes an entity something to fight: the game moves it and keeps its health, and hears of
/// hits on it through [`Damaged`](crate::Damaged). A [`Monster`](crate::Monster) gets its entry's faction unless it
/// is spawned with one. Insert another to change sides; remove it to take the entity out of the fight.
#[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(immutable)]
#[require(Transform)]
pub struct Faction(Cow<'static, str>);

impl Faction {
    /// `"monsters"`: the default faction of a table entry.
    pub const MONSTERS: Self = Self(Cow::Borrowed("monsters"));
    /// `"heroes"`: hostile to the monsters unless the table says otherwise.
    pub const HEROES: Self = Self(Cow::Borrowed("heroes"));

    /// The faction with this name in the faction table.
    pub fn named(name: &str) -> Self {
        [Self::MONSTERS, Self::HEROES]
            .into_iter()
            .find(|faction| faction.name() == name)
            .unwrap_or_else(|| Self(name.to_owned().into()))
    }

    /// The name that tables use.
    pub fn name(&self) -> &str {
        &self.0
    }
}
