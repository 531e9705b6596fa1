//! What has to be done later: in this step, in the next, or when a timer runs out.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use crate::{
    scratch::{Batch, Out, Shout},
    unit::{UnitId, Who},
    zone::Millis,
};

#[derive(Resource, Default)]
pub(crate) struct Pending {
    /// Built but not yet in the index, and whether a fault in its position has been reported.
    pub unplaced: Vec<(Who, bool)>,
    /// Units that have changed sides or ranges, which may concern sleepers.
    pub described: Vec<Who>,
    /// All that lands at the end of this step.
    pub batch: Batch,
    /// Room for what one of the game's hits or orders lands.
    pub spare: (Batch, Out),
    /// Attacks that allies hear of in the next combat-state stage.
    pub alarms: Vec<Shout>,
    /// Who was healed, by whom, and for how much threat.
    pub heal_threat: Vec<(UnitId, Who, f64)>,
    /// Units with an effect that runs, or mana to regain. Keeping them here lets them sleep.
    pub ticking: BTreeSet<Who>,
    pub casting: BTreeSet<Who>,
    /// By the time at which each goes.
    pub corpses: BTreeSet<(Millis, Who)>,
    /// Units to despawn at the end of the step.
    pub leaving: Vec<Who>,
    /// Packs of which a member has just left combat.
    pub broken_packs: Vec<Arc<str>>,
    /// Living summons, by master.
    pub summons: HashMap<UnitId, u32>,
    pub points: BTreeMap<Arc<str>, Point>,
    /// Counts the game's hits and orders since the last step, so that each hit rolls afresh.
    pub reported: u64,
    /// Spare room for lists of units.
    pub scratch: Vec<Who>,
}

impl Pending {
    pub(crate) fn end_step(&mut self) {
        self.reported = 0;
        // Nothing is left unless the game has turned the death stage off.
        self.batch.clear();
    }
}

/// The seats of one spawn point.
#[derive(Default)]
pub(crate) struct Point {
    pub live: u32,
    /// When each seat was left whose delay has not been rolled yet.
    pub vacated: Vec<Millis>,
    pub due: BinaryHeap<Reverse<Millis>>,
}

impl Point {
    pub(crate) fn vacate(&mut self, now: Millis) {
        self.live = self.live.saturating_sub(1);
        self.vacated.push(now);
    }

    /// Gives a revived unit a seat back, unless all have been filled.
    pub(crate) fn reclaim(&mut self) -> bool {
        let free = self.vacated.pop().is_some() || self.due.pop().is_some();
        self.live += u32::from(free);
        free
    }
}
