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
use crate::base::Moment;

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
    spawn_slots: SpawnSlotsByName,
    /// When each point, given by its place in `spawn_slots`, next needs looking at. With `None` they all do, and have yet to be put
    /// in the order in which they run.
    calendar: Option<BTreeSet<(Moment, usize)>>,
}

type SpawnSlotsByName = IndexMap<Arc<str>, SpawnSlots, FixedHasher>;

/// By name, the spawn points that the game has added to a site, each as a file would have it, and with `None` those that
/// it has removed.
#[derive(Clone, Default)]
pub(crate) struct PointChanges(pub BTreeMap<Arc<str>, Option<Arc<str>>>);

/// The spawn slots of one spawn point.
#[derive(Clone, Default)]
pub(crate) struct SpawnSlots {
    pub live: EntityHashSet,
    /// The `SpawnSlot::roll` of each monster that is away until an enemy comes near.
    pub dormant: Vec<u32>,
    /// When each spawn slot was left whose delay has not been rolled yet.
    pub vacated: Vec<Moment>,
    /// When each of the other empty spawn slots is filled.
    pub due: BinaryHeap<Reverse<Moment>>,
}

impl SpawnSlots {
    /// How many of them have a monster, here or away.
    pub(crate) fn taken(&self) -> usize {
        self.live.len() + self.dormant.len()
    }
}

impl SpawnPoints {
    pub(crate) fn of(spawn_slots: SpawnSlotsByName) -> Self {
        Self { spawn_slots, calendar: None }
    }

    pub(crate) fn all(&self) -> &SpawnSlotsByName {
        &self.spawn_slots
    }

    /// After this, the next step looks at every point.
    pub(crate) fn all_mut(&mut self) -> &mut SpawnSlotsByName {
        self.look_at_all();
        &mut self.spawn_slots
    }

    pub(crate) fn look_at_all(&mut self) {
        self.calendar = None;
    }

    /// After this, the next step looks at that point.
    pub(crate) fn get_mut(&mut self, name: &str) -> Option<&mut SpawnSlots> {
        let place = self.spawn_slots.get_index_of(name)?;
        self.look_at(place, Moment::START);
        Some(&mut self.spawn_slots[place])
    }

    pub(crate) fn look_at(&mut self, place: usize, time: Moment) {
        self.calendar.iter_mut().for_each(|calendar| _ = calendar.insert((time, place)));
    }

    /// Takes the places of the points that need looking at, in the order in which they run. `names` gives all in that order.
    pub(crate) fn take_due<'a>(&mut self, now: Moment, names: impl Iterator<Item = &'a Arc<str>>) -> Vec<usize> {
        let Some(calendar) = &mut self.calendar else {
            let mut old = std::mem::take(&mut self.spawn_slots);
            for name in names {
                self.spawn_slots.entry(name.clone()).or_insert_with(|| old.swap_remove(name).unwrap_or_default());
            }
            let due = Vec::from_iter(0..self.spawn_slots.len());
            self.spawn_slots.extend(old);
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
    pub(crate) fn in_place(&mut self, place: usize) -> Option<(&Arc<str>, &mut SpawnSlots)> {
        self.spawn_slots.get_index_mut(place)
    }

    pub(crate) fn vacate(&mut self, point: &str, monster: Entity, now: Moment) {
        if let Some(spawn_slots) = self.get_mut(point)
            && spawn_slots.live.remove(&monster)
        {
            spawn_slots.vacated.push(now);
        }
    }

    /// Gives a revived unit a spawn slot back, unless all have been filled.
    pub(crate) fn reclaim(&mut self, point: &str, monster: Entity) -> bool {
        let Some(spawn_slots) = self.get_mut(point) else { return true };
        let free = spawn_slots.vacated.pop().is_some() || spawn_slots.due.pop().is_some();
        spawn_slots.live.extend(free.then_some(monster));
        free
    }
}

/// Of one site.
#[derive(Clone, Default)]
pub(crate) struct Waves {
    /// When the site began or was last reset.
    pub began: Moment,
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
    pub next_at: Moment,
    pub done: u32,
}
