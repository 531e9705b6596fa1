//! How far the spawn points and the waves have come.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use super::clock::Millis;

/// By name.
#[derive(Resource, Clone, Default)]
pub(crate) struct SpawnPoints(pub HashMap<Arc<str>, Seats>);

/// The seats of one spawn point.
#[derive(Clone, Default)]
pub(crate) struct Seats {
    pub live: u32,
    /// When each seat was left whose delay has not been rolled yet.
    pub vacated: Vec<Millis>,
    /// When each of the other empty seats is filled.
    pub due: BinaryHeap<Reverse<Millis>>,
}

impl SpawnPoints {
    pub(crate) fn vacate(&mut self, point: &str, now: Millis) {
        if let Some(seats) = self.0.get_mut(point) {
            seats.live = seats.live.saturating_sub(1);
            seats.vacated.push(now);
        }
    }

    /// Gives a revived unit a seat back, unless all have been filled.
    pub(crate) fn reclaim(&mut self, point: &str) -> bool {
        let Some(seats) = self.0.get_mut(point) else { return true };
        let free = seats.vacated.pop().is_some() || seats.due.pop().is_some();
        seats.live += u32::from(free);
        free
    }
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Waves {
    /// When the zone began or was last reset.
    pub began: Millis,
    /// Waves that the game has started since the last step.
    pub requested: Vec<Arc<str>>,
    /// Waves whose start time has passed.
    pub timed: BTreeSet<Arc<str>>,
    pub running: Vec<RunningWave>,
}

#[derive(Clone)]
pub(crate) struct RunningWave {
    pub name: Arc<str>,
    pub next_at: Millis,
    pub done: u32,
}
