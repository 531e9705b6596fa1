//! What a tool needs to know of spawn points and waves.

use std::time::Duration;

use glam::Vec2;

use super::{
    set::Tables,
    spawning::{SpawnDef, SpawnPointDef},
};

/// A spawn point, or one spawn of a wave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Origin<'a> {
    /// The name of the spawn point or wave.
    pub name: &'a str,
    /// The id of the monster that it makes, or of the first of its choices.
    pub monster: u32,
    /// How many it keeps alive, or brings each time.
    pub count: u32,
    /// When it first does so; `None` for a wave that only the game starts.
    pub start: Option<Duration>,
    /// How many times a wave comes; 1 for a spawn point.
    pub times: u32,
    /// The time between those.
    pub every: Duration,
    /// Whether it replaces its dead.
    pub respawns: bool,
    /// The centre of the area in which they appear, in table units.
    pub at: Vec2,
    /// The radius of that area, or of the disc that holds it.
    pub area: f32,
    pub(crate) spawn: &'a SpawnDef,
    #[cfg_attr(not(feature = "simulator"), expect(dead_code))]
    pub(crate) point: Option<&'a SpawnPointDef>,
}

impl Origin<'_> {
    /// The id of every monster that it can make.
    pub fn monsters(&self) -> impl Iterator<Item = u32> {
        self.spawn.monster.all().copied()
    }
}

impl Tables {
    /// What the spawn points and waves bring: one item for each spawn point, and for each spawn of a wave.
    pub fn origins(&self) -> impl Iterator<Item = Origin<'_>> {
        let time = |millis: u32| Duration::from_millis(millis.into());
        let points = self.0.spawns.points.iter().map(|point| Origin {
            name: &point.name,
            monster: *point.spawn.monster.first(),
            count: point.spawn.count,
            start: Some(Duration::ZERO),
            times: 1,
            every: Duration::ZERO,
            respawns: point.respawn.is_some(),
            at: point.spawn.at,
            area: point.spawn.area.radius(),
            spawn: &point.spawn,
            point: Some(point),
        });
        let spawns = self.0.spawns.waves.iter().flat_map(|wave| wave.spawns.iter().map(move |spawn| (wave, spawn)));
        points.chain(spawns.map(move |(wave, spawn)| Origin {
            name: &wave.name,
            monster: *spawn.monster.first(),
            count: spawn.count,
            start: wave.start.map(time),
            times: wave.times,
            every: time(wave.every),
            respawns: false,
            at: spawn.at,
            area: spawn.area.radius(),
            spawn,
            point: None,
        }))
    }
}
