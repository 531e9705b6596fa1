//! How far the spawn points and the waves have come.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::collections::HashMap;

use super::clock::Millis;

/// Of one site, by name.
#[derive(Clone, Default)]
pub(crate) struct SpawnPoints(pub HashMap<Arc<str>, Seats>);

/// By name, the spawn points that the game has added to a site, each as a file would have it, and with `None` those that
/// it has removed.
#[derive(Clone, Default)]
pub(crate) struct PointChanges(pub BTreeMap<Arc<str>, Option<Arc<str>>>);

/// The seats of one spawn point.
#[derive(Clone, Default)]
pub(crate) struct Seats {
    pub live: EntityHashSet,
    /// The `Seat::roll` of each monster that is away until an enemy comes near.
    pub dormant: Vec<u32>,
    /// When each seat was left whose delay has not been rolled yet.
    pub vacated: Vec<Millis>,
    /// When each of the other empty seats is filled.
    pub due: BinaryHeap<Reverse<Millis>>,
}

impl Seats {
    /// How many of them have a monster, here or away.
    pub(crate) fn taken(&self) -> usize {
        self.live.len() + self.dormant.len()
    }
}

impl SpawnPoints {
    pub(crate) fn vacate(&mut self, point: &str, monster: Entity, now: Millis) {
        if let Some(seats) = self.0.get_mut(point)
            && seats.live.remove(&monster)
        {
            seats.vacated.push(now);
        }
    }

    /// Gives a revived unit a seat back, unless all have been filled.
    pub(crate) fn reclaim(&mut self, point: &str, monster: Entity) -> bool {
        let Some(seats) = self.0.get_mut(point) else { return true };
        let free = seats.vacated.pop().is_some() || seats.due.pop().is_some();
        seats.live.extend(free.then_some(monster));
        free
    }
}

/// Of one site.
#[derive(Clone, Default)]
pub(crate) struct Waves {
    /// When the site began or was last reset.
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
