//! What the benchmarks in a dungeon share: rooms joined by doorways, and the bestiary.

use std::{error::Error, fs};

use bevy_monster_ai::prelude::*;

/// The side of a room, in cells.
pub(crate) const ROOM: u32 = 16;
pub(crate) const HEROES: [&str; 5] = ["knight", "cleric", "ranger", "wizard", "rogue"];

pub(crate) fn is_wall(x: u32, y: u32) -> bool {
    let is_door = |at: u32| (6..10).contains(&(at % ROOM));
    (x.is_multiple_of(ROOM) || y.is_multiple_of(ROOM)) && !is_door(x) && !is_door(y)
}

pub(crate) fn map(side: u32) -> Result<Map, Box<dyn Error>> {
    Ok(Map::from_fn(side, side, |at| if is_wall(at.x as u32, at.y as u32) { Cell::Wall } else { Cell::Free })?)
}

/// `spawn_points` is the text of a list, without its brackets.
pub(crate) fn bestiary_with(spawn_points: &str) -> Result<Tables, Box<dyn Error>> {
    let (bestiary, folder) = (concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron"), tempfile::tempdir()?);
    let path = folder.path().join("zone.ron");
    fs::write(&path, format!("(include: [{bestiary:?}], spawn_points: [{spawn_points}])"))?;
    Ok(Tables::load(path)?)
}
