//! What every unit can know of every other, in one dense table with a spatial index.

mod search;

use std::{
    cmp::Reverse,
    collections::BinaryHeap,
    sync::atomic::{AtomicI8, AtomicU32, Ordering::Relaxed},
};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use glam::Vec2;

use super::cells::{Cells, Key, Tally};
use crate::{
    scratch::prefetch,
    tables::Tables,
    unit::{CombatState, Guard, Kind, UnitId, Who},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    /// Not in the index: dead, disabled or not placed yet.
    Absent,
    /// It cannot be targeted or hurt.
    Shielded,
    Open,
}

/// A unit as others see it.
#[derive(Debug)]
#[repr(align(64))]
pub(crate) struct Seen {
    pub who: Who,
    /// Position and drift. They are atomic so that each unit can write its own from the parallel sense pass.
    motion: [AtomicU32; 4],
    /// Its direction while it holds a place in a lane's queue, or 0.
    lane: AtomicI8,
    key: Key,
    pub radius: f32,
    /// Its attack range, or infinity if it cannot close in on anyone.
    pub stops_at: f32,
    watch: f32,
    guard: u32,
    pub faction: u8,
    pub presence: Presence,

    asleep: bool,
}

impl Seen {
    fn load(&self, at: usize) -> Vec2 {
        Vec2::from([at, at + 1].map(|at| f32::from_bits(self.motion[at].load(Relaxed))))
    }

    pub(crate) fn position(&self) -> Vec2 {
        self.load(0)
    }

    /// How far it moved between the last two steps.
    pub(crate) fn drift(&self) -> Vec2 {
        self.load(2)
    }

    pub(crate) fn is_still(&self) -> bool {
        self.drift() == Vec2::ZERO
    }

    pub(crate) fn lane(&self) -> i8 {
        self.lane.load(Relaxed)
    }

    /// Call [`Roster::reindex`] afterwards if it may have left its cell.
    pub(crate) fn publish(&self, position: Vec2, drift: Vec2, lane: i8) {
        for (slot, value) in self.motion.iter().zip([position.x, position.y, drift.x, drift.y]) {
            slot.store(value.to_bits(), Relaxed);
        }
        self.lane.store(lane, Relaxed);
    }

    pub(crate) fn is_present(&self) -> bool {
        self.presence != Presence::Absent
    }

    pub(crate) fn is_asleep(&self) -> bool {
        self.asleep
    }

    pub(crate) fn is_open(&self) -> bool {
        self.presence == Presence::Open
    }
}

/// A faction's bit in every mask; one more than the tables allow stands for an unknown faction.
const FACTIONS: usize = 33;

/// The zone's units, by id.
#[derive(Resource, Debug)]
pub struct Roster {
    rows: Vec<Seen>,
    /// The lowest is used first, so that the order of despawns does not show.
    free: BinaryHeap<Reverse<u32>>,
    serial: u64,
    cells: Cells,
    sleepers: Tally,
    hostile: [u64; FACTIONS],
    /// By faction: how many aggressive units sleep, and the furthest that one of them ever saw.
    watchers: [(u32, f32); FACTIONS],
    /// The factions that have such sleepers.
    watching: u64,
    awake: usize,

    /// Whether a unit has fallen, become shielded or changed sides since this was last cleared.
    pub(crate) losses: bool,
    /// Each set of defences that any unit has had, and where it is in that list.
    guards: (Vec<Guard>, HashMap<[u64; 3], u32>),
    pub(crate) widest: f32,
    /// Rises whenever a unit in the zone takes another size.
    pub(crate) body_version: u32,
}

impl Default for Roster {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            free: BinaryHeap::new(),
            serial: 0,
            cells: Cells::default(),
            sleepers: Tally::new(0),
            hostile: [0; FACTIONS],
            watchers: [(0, 0.0); FACTIONS],
            watching: 0,
            awake: 0,

            losses: false,
            guards: (vec![Guard::default()], HashMap::default()),
            widest: 0.0,
            body_version: 0,
        }
    }
}

impl Roster {
    /// Hostile to nobody.
    pub(crate) const NEUTRAL: u8 = FACTIONS as u8 - 1;

    /// The entity of a unit, dead or alive; `None` once it has been despawned.
    pub fn entity(&self, id: UnitId) -> Option<Entity> {
        self.get(id).map(|seen| seen.who.entity)
    }

    /// Takes the hostilities and the cell size that suit new tables.
    pub(crate) fn configure(&mut self, tables: &Tables, scale: f32) {
        self.hostile = std::array::from_fn(|index| tables.0.factions.get(index).map_or(0, |def| def.hostile.into()));
        let mut views: Vec<f32> = tables.0.monsters.values().map(|def| def.view_range).collect();
        views.sort_by(f32::total_cmp);
        let usual = views.get(views.len() / 2).map_or(8.0, |usual| usual.max(2.0));
        self.cells = Cells::new(usual * scale);
        self.sleepers = Tally::new(self.rows.len());
        for row in 0..self.rows.len() {
            if self.rows[row].is_present() {
                self.link(row);
            }
        }
    }

    /// Gives the entity an id and a row, absent and awake. `None` if the zone is full.
    pub(crate) fn admit(&mut self, entity: Entity) -> Option<Who> {
        let reused = self.free.pop().map(|Reverse(row)| row);
        let row = reused.or(Some(self.rows.len() as u32).filter(|&len| len < Tables::MAX_UNITS))?;
        self.serial += 1;
        let who = Who { id: UnitId::new(self.serial, row), entity };
        let seen = Seen {
            who,
            motion: Default::default(),
            lane: AtomicI8::new(0),
            key: Key::default(),
            radius: 0.0,
            stops_at: f32::INFINITY,
            watch: 0.0,
            guard: 0,
            faction: Self::NEUTRAL,
            presence: Presence::Absent,
            asleep: false,
        };
        match self.rows.get_mut(row as usize) {
            Some(old) => *old = seen,
            None => self.rows.push(seen),
        }

        if self.sleepers.is_outgrown(self.rows.len()) {
            self.sleepers = Tally::new(self.rows.len());
            self.rows
                .iter()
                .filter(|seen| seen.asleep && seen.is_present())
                .for_each(|seen| self.sleepers.count(seen.key, seen.who.id.row(), true));
        }
        self.awake += 1;
        Some(who)
    }

    pub(crate) fn release(&mut self, who: Who) {
        // A clone of a unit carries the original's id until it is rebuilt.
        if self.get(who.id).is_some_and(|seen| seen.who == who) {
            self.set_asleep(who.id, false);
            self.set_presence(who.id, Presence::Absent);
            self.rows[who.id.row()].who.id = UnitId::new(0, 0);
            self.free.push(Reverse(who.id.row() as u32));
            self.awake -= 1;
        }
    }

    pub(crate) fn get(&self, id: UnitId) -> Option<&Seen> {
        self.rows.get(id.row()).filter(|seen| seen.who.id == id)
    }

    pub(crate) fn present(&self, id: UnitId) -> Option<&Seen> {
        self.get(id).filter(|seen| seen.is_present())
    }

    pub(crate) fn present_in_row(&self, row: usize) -> Option<&Seen> {
        self.rows.get(row).filter(|seen| seen.is_present())
    }

    /// The unit, if `faction` may attack it.
    pub(crate) fn enemy(&self, faction: u8, id: UnitId) -> Option<&Seen> {
        self.get(id).filter(|seen| seen.is_open() && self.are_hostile(faction, seen.faction))
    }

    pub(crate) fn hostile_to(&self, faction: u8) -> u64 {
        self.hostile[usize::from(faction)]
    }

    pub(crate) fn are_hostile(&self, one: u8, other: u8) -> bool {
        self.hostile_to(one) >> other & 1 == 1
    }

    /// How many units it has.
    pub(crate) fn len(&self) -> usize {
        self.rows.len() - self.free.len()
    }

    /// Whether its units are too many for the processor's caches.
    pub(crate) fn is_large(&self) -> bool {
        self.rows.len() > 32_768
    }

    /// Prefetches the rows of a unit and of its target.
    #[inline(always)]
    pub(crate) fn prefetch(&self, id: UnitId, target: Option<Who>) {
        prefetch(&self.rows, id.row());
        prefetch(&self.rows, target.map_or(id, |target| target.id).row());
    }

    /// How many more units the zone can hold.
    pub(crate) fn room(&self) -> usize {
        Tables::MAX_UNITS as usize - self.len()
    }

    #[cfg(feature = "parallel")]
    pub(crate) fn awake(&self) -> usize {
        self.awake
    }

    pub(crate) fn describe(&mut self, id: UnitId, kind: &Kind, faction: u8) {
        self.widest = self.widest.max(kind.radius);
        self.losses |= self.present(id).is_some();
        let resized = self.present(id).is_some_and(|seen| seen.radius != kind.radius);
        self.body_version = self.body_version.wrapping_add(resized.into());
        self.set_asleep(id, false);
        self.relink(id, |seen| {
            (seen.radius, seen.watch, seen.faction) = (kind.radius, kind.watch, faction);
            seen.stops_at = if kind.speed > 0.0 { kind.range } else { f32::INFINITY };
        });
    }

    /// A copy of the unit's defences, which spares each attack a look-up of its victim's components.
    pub(crate) fn guard(&self, seen: &Seen) -> &Guard {
        &self.guards.0[seen.guard as usize]
    }

    pub(crate) fn set_guard(&mut self, id: UnitId, guard: Guard) {
        if self.get(id).is_some() {
            let (list, places) = &mut self.guards;
            let key = [guard.def, guard.mdef, guard.dodge].map(f64::to_bits);
            self.rows[id.row()].guard = *places.entry(key).or_insert_with(|| {
                list.push(guard);
                list.len() as u32 - 1
            });
        }
    }

    pub(crate) fn set_presence(&mut self, id: UnitId, presence: Presence) {
        self.losses |= presence != Presence::Open && self.present(id).is_some();
        self.relink(id, |seen| seen.presence = presence);
    }

    /// Strikes dead and vanished units off a unit's enemies, and says whether its target is one of them.
    pub(crate) fn drop_lost_enemies(&self, me: &Seen, combat: &mut Mut<CombatState>) -> bool {
        let lost = |who: Who| self.enemy(me.faction, who.id).is_none();
        if combat.ledger.enemies().any(|line| lost(line.who)) {
            for line in combat.ledger.entries.iter_mut().filter(|line| line.enemy && lost(line.who)) {
                (line.enemy, line.cycle, line.threat, line.barred) = (false, 0.0, 0.0, None);
            }
        }
        combat.target.is_some_and(lost)
    }

    pub(crate) fn set_asleep(&mut self, id: UnitId, asleep: bool) {
        let Some(seen) = self.rows.get_mut(id.row()).filter(|seen| seen.who.id == id && seen.asleep != asleep) else {
            return;
        };
        seen.asleep = asleep;
        let more = if asleep { 1 } else { -1 };
        self.awake = self.awake.saturating_add_signed(-more as isize);
        if seen.is_present() {
            self.sleepers.count(seen.key, id.row(), asleep);
        }
        if seen.watch > 0.0 {
            let (count, range) = &mut self.watchers[usize::from(seen.faction)];
            (*count, *range) = (count.saturating_add_signed(more), range.max(seen.watch));
            self.watching = self.watching & !(1 << seen.faction) | u64::from(*count > 0) << seen.faction;
        }
    }

    #[inline]
    pub(crate) fn is_outside_its_cell(&self, seen: &Seen, position: Vec2) -> bool {
        self.cells.key(seen.faction, position) != seen.key
    }

    /// Reads what [`Self::reindex`] will. In a loop of nothing else, the cache misses of many units overlap.
    pub(crate) fn preview_reindex(&self, id: UnitId) {
        if let Some(seen) = self.rows.get(id.row()) {
            let keys = [seen.key, self.cells.key(seen.faction, seen.position())];
            std::hint::black_box(keys.map(|key| self.cells.map.contains_key(&key)));
        }
    }

    pub(crate) fn reindex(&mut self, id: UnitId) {
        if self.present(id).is_some_and(|seen| self.is_outside_its_cell(seen, seen.position())) {
            self.relink(id, |_| {});
        }
    }

    fn relink(&mut self, id: UnitId, change: impl FnOnce(&mut Seen)) {
        let Some(seen) = self.get(id) else { return };
        let (key, asleep) = (seen.key, seen.asleep);
        if seen.is_present()
            && let Some(cell) = self.cells.map.get_mut(&key)
            && let Ok(index) = cell.items.binary_search(&(id.row() as u32))
        {
            cell.items.remove(index);
            if asleep {
                self.sleepers.count(key, id.row(), false);
            }
            if cell.items.is_empty() {
                self.cells.map.remove(&key);
            }
        }
        change(&mut self.rows[id.row()]);
        if self.rows[id.row()].is_present() {
            self.link(id.row());
        }
    }

    fn link(&mut self, row: usize) {
        let seen = &mut self.rows[row];
        seen.key = self.cells.key(seen.faction, seen.position());
        if seen.asleep {
            self.sleepers.count(seen.key, row, true);
        }
        let items = &mut self.cells.map.entry(seen.key).or_default().items;
        items.insert(items.partition_point(|&other| other < row as u32), row as u32);
    }
}
