//! What a site spawns, from all the places that say so.

use std::{collections::BTreeMap, sync::Arc};

use bevy_platform::collections::HashMap;

use crate::{
    tables::{SpawnPointDef, Spawns, Tables, WaveDef, Written},
    world::MapId,
};

/// The spawn points, waves and packs of a site's file, with the spawn points of its map and the game's changes.
#[derive(Default)]
pub(crate) struct Layout {
    /// Of the file and the map.
    pub spawns: Spawns,
    /// For each of those points, whether the game has replaced or removed it.
    is_hidden: Vec<bool>,
    /// The spawn points that the game has added.
    added: BTreeMap<Arc<str>, SpawnPointDef>,
    /// The places in `spawns` of the points, and of the waves.
    point_places: HashMap<Arc<str>, usize>,
    wave_places: HashMap<Arc<str>, usize>,
    /// The `start` and the place of each wave that has one, earliest first.
    pub timed_waves: Vec<(u32, usize)>,
    /// What finds them again when the files change. After a restore it is the save's, until the files have been read.
    pub written: Written,
    /// What they were read with; `None` until they have been.
    pub tables: Option<Tables>,
    pub map: Option<MapId>,
}

impl Layout {
    pub(crate) fn new(spawns: Spawns, written: Written, tables: Option<Tables>, map: Option<MapId>) -> Self {
        let waves = || spawns.waves.iter().zip(0..);
        let mut timed_waves = Vec::from_iter(waves().filter_map(|(wave, place)| Some((wave.start?, place))));
        timed_waves.sort_unstable();
        Self {
            is_hidden: vec![false; spawns.points.len()],
            added: BTreeMap::new(),
            point_places: spawns.points.iter().map(|point| point.name.clone()).zip(0..).collect(),
            wave_places: waves().map(|(wave, place)| (wave.name.clone(), place)).collect(),
            timed_waves,
            spawns,
            written,
            tables,
            map,
        }
    }

    /// The spawn points that run, in the order in which they do.
    pub(crate) fn points(&self) -> impl Iterator<Item = &SpawnPointDef> {
        let written = self.spawns.points.iter().zip(&self.is_hidden);
        written.filter_map(|(point, is_hidden)| (!is_hidden).then_some(point)).chain(self.added.values())
    }

    pub(crate) fn names(&self) -> impl Iterator<Item = &Arc<str>> {
        self.points().map(|point| &point.name)
    }

    /// The pack of a spawn point, if that respawns together.
    pub(crate) fn pack_that_respawns<'a>(&self, point: &'a SpawnPointDef) -> Option<&'a Arc<str>> {
        point.spawn.outfit.pack.as_ref().filter(|pack| self.spawns.respawns_together(pack))
    }

    pub(crate) fn point(&self, name: &str) -> Option<&SpawnPointDef> {
        let place = self.point_places.get(name).filter(|&&place| !self.is_hidden[place]);
        place.map(|&place| &self.spawns.points[place]).or_else(|| self.added.get(name))
    }

    pub(crate) fn wave(&self, name: &str) -> Option<&WaveDef> {
        self.wave_places.get(name).map(|&place| &self.spawns.waves[place])
    }

    /// Whether the file or the map has a spawn point of this name, even one that is hidden.
    pub(crate) fn is_written(&self, name: &str) -> bool {
        self.point_places.contains_key(name)
    }

    pub(crate) fn remove_point(&mut self, name: &str) {
        self.added.remove(name);
        if let Some(&place) = self.point_places.get(name) {
            self.is_hidden[place] = true;
        }
    }

    /// In place of any of its name.
    pub(crate) fn add_point(&mut self, point: SpawnPointDef) {
        self.remove_point(&point.name);
        self.added.insert(point.name.clone(), point);
    }
}
