//! Spawn points, waves and packs. Positions are in table units, times in milliseconds.

use std::{collections::BTreeMap, fmt, sync::Arc};

use bevy_platform::collections::HashSet;
use glam::Vec2;

use super::{
    area::direction,
    names::{Level, Rank},
};
use crate::base::Dice;

/// All that one site spawns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spawns {
    pub points: Vec<SpawnPointDef>,
    pub waves: Vec<WaveDef>,
    pub packs: BTreeMap<Arc<str>, PackDef>,
}

impl Spawns {
    pub(crate) fn respawns_together(&self, pack: &str) -> bool {
        self.packs.get(pack).is_some_and(|def| def.respawns_together)
    }

    /// Adds those of the points whose names are new.
    pub(crate) fn add(&mut self, mut points: Vec<SpawnPointDef>) {
        if !points.is_empty() {
            let known: HashSet<_> = self.points.iter().map(|point| &point.name).collect();
            points.retain(|point| !known.contains(&point.name));
            drop(known);
            self.points.extend(points);
        }
    }
}

/// A value, or several to choose from by their weights.
#[derive(Clone, Debug)]
pub(crate) struct Choice<T> {
    pub first: (T, f64),
    pub others: Vec<(T, f64)>,
}

impl<T> Choice<T> {
    pub(crate) fn only(value: T) -> Self {
        Self { first: (value, 1.0), others: Vec::new() }
    }

    /// `None` if there is nothing to choose from. The weights are positive.
    pub(crate) fn among(weighted: impl IntoIterator<Item = (T, f64)>) -> Option<Self> {
        let mut weighted = weighted.into_iter();
        Some(Self { first: weighted.next()?, others: weighted.collect() })
    }

    pub(crate) fn first(&self) -> &T {
        &self.first.0
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = &T> {
        [&self.first].into_iter().chain(&self.others).map(|(value, _)| value)
    }

    pub(crate) fn all_mut(&mut self) -> impl Iterator<Item = &mut T> {
        [&mut self.first].into_iter().chain(&mut self.others).map(|(value, _)| value)
    }

    pub(crate) fn pick(&self, dice: &mut Dice) -> &T {
        let mut left = dice.fraction() * self.others.iter().fold(self.first.1, |sum, (_, weight)| sum + weight);
        let picked = self.others.iter().find(|(_, weight)| {
            left -= weight;
            left < 0.0
        });
        &picked.unwrap_or(&self.first).0
    }
}

/// What to spawn, and where: the part that spawn points and waves share.
#[derive(Clone, Debug)]
pub(crate) struct SpawnDef {
    pub monster: Choice<u32>,
    pub outfit: Outfit,
    pub count: u32,
    pub at: Vec2,
    pub area: Spread,
}

impl SpawnDef {
    /// The number that decides one monster's choices. With none to make it is 0, and takes no roll.
    pub(crate) fn roll(&self, dice: &mut Dice) -> u32 {
        let Outfit { levels, rank, effects, .. } = &self.outfit;
        let is_fixed = self.monster.others.is_empty()
            && levels.0 == levels.1
            && rank.others.is_empty()
            && effects.iter().all(|effect| effect.others.is_empty());
        if is_fixed { 0 } else { dice.between((0, u32::MAX)) as u32 }
    }
}

/// Where round its centre a spawn's units appear.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spread {
    /// Of this radius.
    Disc(f32),
    /// Of this width and height, and turned by so many degrees.
    Rectangle(Vec2, f32),
    Ellipse(Vec2, f32),
}

impl Spread {
    /// Of the disc that holds it.
    pub(crate) fn radius(self) -> f32 {
        match self {
            Self::Disc(radius) => radius,
            Self::Rectangle(size, _) => size.length() / 2.0,
            Self::Ellipse(size, _) => size.max_element() / 2.0,
        }
    }

    pub(crate) fn roll(self, dice: &mut Dice) -> Vec2 {
        match self {
            Self::Disc(radius) => dice.in_disc() * radius,
            Self::Rectangle(size, degrees) => {
                direction(degrees).rotate((Vec2::new(dice.fraction() as f32, dice.fraction() as f32) - 0.5) * size)
            }
            Self::Ellipse(size, degrees) => direction(degrees).rotate(dice.in_disc() * size / 2.0),
        }
    }
}

/// As a table would have it.
impl fmt::Display for Spread {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (word, Vec2 { x, y }, degrees) = match *self {
            Self::Disc(radius) => return radius.fmt(f),
            Self::Rectangle(size, degrees) => ("", size, degrees),
            Self::Ellipse(size, degrees) => ("Ellipse", size, degrees),
        };
        if degrees == 0.0 { write!(f, "{word}({x}, {y})") } else { write!(f, "{word}({x}, {y}, {degrees})") }
    }
}

/// What sets a spawn apart from others of its entry.
#[derive(Clone, Debug)]
pub(crate) struct Outfit {
    /// The lowest and the highest.
    pub levels: (Level, Level),
    pub rank: Choice<Rank>,
    /// Names of effects that it starts with. One of the choices may be none.
    pub effects: Vec<Choice<Option<Arc<str>>>>,
    pub idle: Idle,
    /// In degrees.
    pub facing: Option<f32>,
    pub pack: Option<Arc<str>>,
}

/// What a unit does out of combat.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) enum Idle {
    #[default]
    Stand,
    /// Within this distance of home.
    Wander(f32),
    /// Round these points, of which there is at least one.
    Patrol(Vec<Vec2>),
    /// Along its lane to this x.
    March(f32),
}

#[derive(Clone, Debug)]
pub(crate) struct SpawnPointDef {
    /// Unique among spawn points.
    pub name: Arc<str>,
    /// Whether its file gives that name.
    pub is_named: bool,
    pub spawn: SpawnDef,
    /// Least and most time from a death to its replacement. With none, the dead are not replaced.
    pub respawn: Option<(u32, u32)>,
    /// How long a respawned unit cannot be targeted or hurt.
    pub grace: u32,
    /// How near an enemy must be for it to have monsters.
    pub active_within: Option<f32>,
    /// A bit for each faction that any of its monsters fights.
    pub enemies: u32,
    pub source: PointSource,
}

/// Where a spawn point comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PointSource {
    /// The tables, or its site's file.
    File,
    /// An object of a level editor.
    Map,
    Game,
}

/// What a pack does besides fighting together, which needs no entry.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackDef {
    pub respawns_together: bool,
    pub keeps_formation: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct WaveDef {
    /// Unique among waves.
    pub name: Arc<str>,
    /// Whether its file gives that name.
    pub is_named: bool,
    /// Since its site began or was reset. With none, only the game starts it.
    pub start: Option<u32>,
    /// How many times it comes once started; at least 1.
    pub times: u32,
    /// Between those times; not 0 if there are several.
    pub every: u32,
    pub spawns: Vec<SpawnDef>,
}
