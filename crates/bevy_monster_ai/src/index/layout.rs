//! What a site spawns, from all the places that say so.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    map::MapId,
    tables::{Spawns, Tables, Written},
};

/// The spawn points, waves and packs of a site's file, with the spawn points of its map and the game's changes.
#[derive(Default)]
pub(crate) struct Layout {
    pub spawns: Spawns,
    /// The spawn points of the file or the map that the game has replaced or removed.
    pub hidden: BTreeSet<Arc<str>>,
    /// What finds them again when the files change. After a restore it is the save's, until the files have been read.
    pub written: Written,
    /// What they were read with; `None` until they have been.
    pub tables: Option<Tables>,
    pub map: Option<MapId>,
}
