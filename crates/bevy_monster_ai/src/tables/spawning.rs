//! Spawn points, waves and packs. Positions are in table units, times in milliseconds.

use std::sync::Arc;

use glam::Vec2;

use super::names::{Level, Rank};

/// What to spawn, and where: the part that spawn points and waves share.
#[derive(Clone, Debug)]
pub(crate) struct SpawnDef {
    pub monster: u32,
    pub outfit: Outfit,
    pub count: u32,
    pub at: Vec2,
    /// Each unit appears at a random place within this distance of `at`.
    pub area: f32,
}

/// What sets a spawn apart from others of its entry.
#[derive(Clone, Debug)]
pub(crate) struct Outfit {
    pub level: Level,
    pub rank: Rank,
    /// Names of effects that it starts with.
    pub effects: Vec<Arc<str>>,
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
    pub spawn: SpawnDef,
    /// Least and most time from a death to its replacement. With none, the dead are not replaced.
    pub respawn: Option<(u32, u32)>,
    /// How long a respawned unit cannot be targeted or hurt.
    pub grace: u32,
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
    /// Since the zone began or was reset. With none, only the game starts it.
    pub start: Option<u32>,
    /// How many times it comes once started; at least 1.
    pub times: u32,
    /// Between those times; not 0 if there are several.
    pub every: u32,
    pub spawns: Vec<SpawnDef>,
}
