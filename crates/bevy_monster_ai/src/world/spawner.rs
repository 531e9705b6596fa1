//! How far the spawn points and the waves have come.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, BinaryHeap},
    sync::Arc,
};

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::hash::FixedHasher;
use indexmap::IndexMap;

use super::SiteId;
use crate::base::Millis;

/// On a monster of a pack. Packs of one name in different sites have nothing to do with each other.
#[derive(Component, Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Pack {
    pub site: SiteId,
    pub name: Arc<str>,
}

/// Of one site, by name. No result depends on their order.
#[derive(Clone, Default)]
pub(crate) struct SpawnPoints {
    seats: SeatsByName,
    /// When each point, given by its place in `seats`, next needs looking at. With `None` they all do, and have yet to be put
    /// in the order in which they run.
    calendar: Option<BTreeSet<(Millis, usize)>>,
}

type SeatsByName = IndexMap<Arc<str>, Seats, FixedHasher>;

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
    pub(crate) fn of(seats: SeatsByName) -> Self {
        Self { seats, calendar: None }
    }

    pub(crate) fn all(&self) -> &SeatsByName {
        &self.seats
    }

    /// After this, the next step looks at every point.
    pub(crate) fn all_mut(&mut self) -> &mut SeatsByName {
        self.look_at_all();
        &mut self.seats
    }

    pub(crate) fn look_at_all(&mut self) {
        self.calendar = None;
    }

    /// After this, the next step looks at that point.
    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut Seats> {
        let place = self.seats.get_index_of(name)?;
        self.look_at(place, 0);
        Some(&mut self.seats[place])
    }

    pub(crate) fn look_at(&mut self, place: usize, time: Millis) {
        self.calendar.iter_mut().for_each(|calendar| _ = calendar.insert((time, place)));
    }

    /// Takes the places of the points that need looking at, in the order in which they run. `names` gives all in that order.
    pub(crate) fn take_due<'a>(&mut self, now: Millis, names: impl Iterator<Item = &'a Arc<str>>) -> Vec<usize> {
        let Some(calendar) = &mut self.calendar else {
            let mut old = std::mem::take(&mut self.seats);
            for name in names {
                self.seats.entry(name.clone()).or_insert_with(|| old.swap_remove(name).unwrap_or_default());
            }
            let due = Vec::from_iter(0..self.seats.len());
            self.seats.extend(old);
            self.calendar = Some(BTreeSet::new());
            return due;
        };
        let mut due = Vec::new();
        while calendar.first().is_some_and(|&(time, _)| time <= now) {
            due.extend(calendar.pop_first().map(|(_, place)| place));
        }
        due.sort_unstable();
        due.dedup();
        due
    }

    /// A point that [`Self::take_due`] has given.
    pub(crate) fn in_place(&mut self, place: usize) -> Option<(&Arc<str>, &mut Seats)> {
        self.seats.get_index_mut(place)
    }

    pub(crate) fn vacate(&mut self, point: &str, monster: Entity, now: Millis) {
        if let Some(seats) = self.get_mut(point)
            && seats.live.remove(&monster)
        {
            seats.vacated.push(now);
        }
    }

    /// Gives a revived unit a seat back, unless all have been filled.
    pub(crate) fn reclaim(&mut self, point: &str, monster: Entity) -> bool {
        let Some(seats) = self.get_mut(point) else { return true };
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
