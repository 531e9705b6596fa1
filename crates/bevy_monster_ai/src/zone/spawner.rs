//! How far the spawn points and the waves have come.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::hash::FixedHasher;
use indexmap::IndexMap;

use super::clock::Millis;

/// Of one site, by name. No result depends on their order.
#[derive(Clone, Default)]
pub(crate) struct SpawnPoints(pub IndexMap<Arc<str>, Seats, FixedHasher>);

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
    /// For going through all of a site's points from the first. It keeps them in that order, so that few need looking up.
    pub(crate) fn next_in_turn(&mut self, place: usize, name: &Arc<str>) -> &mut Seats {
        if self.0.get_index(place).is_none_or(|(found, _)| !Arc::ptr_eq(found, name) && found != name) {
            let entry = self.0.entry(name.clone());
            let old_place = entry.index();
            entry.or_default();
            // Only a name that comes twice can be in an earlier place.
            if old_place < place {
                return &mut self.0[old_place];
            }
            self.0.swap_indices(old_place, place);
        }
        &mut self.0[place]
    }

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
    /// How many of its layout's timed waves are known to be among those. It is 0 whenever the layout is new.
    pub checked: usize,
}

#[derive(Clone)]
pub(crate) struct RunningWave {
    pub name: Arc<str>,
    pub next_at: Millis,
    pub done: u32,
}
