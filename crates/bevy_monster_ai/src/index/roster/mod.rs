//! What every unit can know of every other, in one dense table with a spatial index.

mod census;
mod search;
mod seen;
mod tree;

use std::{
    cmp::Reverse,
    collections::{BTreeSet, BinaryHeap},
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
pub(crate) use search::{SiteRoster, Thinned};
pub(crate) use seen::{Presence, Seen};

use self::{
    census::Census,
    tree::{CROWDED, LazyTree},
};
use super::cells::{Cells, Key};
use crate::{
    tables::{Status, Tables},
    unit::{BattleMove, Guard, Kind, MonAttrs, UnitId, Who},
    zone::SiteId,
};

/// A faction's bit in every mask; one more than the tables allow stands for an unknown faction.
pub(super) const FACTIONS: usize = 33;

/// The zone's units, by id.
#[derive(Resource, Debug)]
pub struct Roster {
    rows: Vec<Seen>,
    /// By row, a copy of the unit's defences, which spares each attack a look-up of its victim's components.
    guards: Vec<Guard>,
    /// By row, the row of the unit that last held it up in a lane. That one is looked at first, which changes no result.
    blockers: Vec<AtomicU32>,
    /// The lowest is used first, which keeps the rows in use together.
    free: BinaryHeap<Reverse<u32>>,
    /// In order, for finding the row of an id that comes without one. Some may have gone.
    ids: Vec<UnitId>,
    /// Each cell has its rows in id order, so that a sample of a crowd does not depend on which rows units have.
    cells: Cells,
    /// For each crowded cell.
    trees: HashMap<Key, LazyTree>,
    /// The rows of the units whose radius is above `largest_usual` once more, so that they widen only the searches near them.
    large: Cells,
    largest_usual: f32,
    hostile: [u64; FACTIONS],
    /// By faction, how many units heed their allies.
    heeders: [u32; FACTIONS],
    /// By site.
    censuses: Vec<Census>,
    /// The sites whose routers may not know all their bodies yet.
    pub(crate) with_new_bodies: BTreeSet<SiteId>,
    /// A bit for each faction that any unit has been on.
    factions: u64,
    present_count: usize,
    /// Whether a unit may have fallen, become shielded or changed sides since its enemies last dropped such units.
    pub(crate) losses: bool,
}

impl Default for Roster {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            guards: Vec::new(),
            blockers: Vec::new(),
            free: BinaryHeap::new(),
            ids: Vec::new(),
            cells: Cells::new(1.0),
            trees: HashMap::new(),
            large: Cells::new(1.0),
            largest_usual: 0.0,
            hostile: [0; FACTIONS],
            heeders: [0; FACTIONS],
            censuses: Vec::new(),
            with_new_bodies: BTreeSet::new(),
            factions: 0,
            present_count: 0,
            losses: false,
        }
    }
}

impl Roster {
    /// Hostile to nobody.
    pub(crate) const NEUTRAL: u8 = FACTIONS as u8 - 1;

    /// The entity of a unit, dead or alive; `None` once it has been despawned.
    pub fn entity(&self, id: UnitId) -> Option<Entity> {
        self.find(id).map(|seen| seen.who.entity)
    }

    /// Every unit, in id order.
    pub(crate) fn units(&self) -> impl Iterator<Item = Who> {
        self.ids.iter().filter_map(|&id| Some(self.get(id)?.who))
    }

    /// As [`Self::get`], for an id that may come without its row.
    pub(crate) fn find(&self, id: UnitId) -> Option<&Seen> {
        self.get(self.ids[self.ids.binary_search(&id).ok()?])
    }

    /// A roster in which these units have the rows that their ids carry, and are absent.
    pub(crate) fn of(units: impl Iterator<Item = Who>) -> Self {
        let mut roster = Self::default();
        for who in units {
            let vacant = || Seen::absent(Who { id: UnitId::VACANT, ..who });
            roster.rows.resize_with(roster.rows.len().max(who.id.row() + 1), vacant);
            roster.rows[who.id.row()].who = who;
            roster.count(who.id.row(), 1);
            roster.ids.push(who.id);
        }
        roster.ids.sort();
        roster.fit_side_tables();
        let rows = (0..).zip(&roster.rows);
        roster.free = rows.filter(|(_, seen)| seen.who.id == UnitId::VACANT).map(|(row, _)| Reverse(row)).collect();
        roster
    }

    /// Takes the hostilities of new tables, and leaves every unit absent.
    pub(super) fn reset(&mut self, tables: &Tables, cell_size: f32, usual_radius: f32) {
        self.hostile = std::array::from_fn(|index| tables.0.factions.get(index).map_or(0, |def| def.hostile.into()));
        (self.cells, self.present_count, self.losses) = (Cells::new(cell_size), 0, true);
        (self.trees, self.large, self.largest_usual) = (HashMap::new(), Cells::new(cell_size), usual_radius);
        self.rows.iter_mut().for_each(|seen| seen.presence = Presence::Absent);
    }

    /// Gives a unit a row, in which it is absent. Serials must rise. `None` if the zone is full.
    pub(crate) fn admit(&mut self, serial: u64, entity: Entity) -> Option<Who> {
        let reused = self.free.pop().map(|Reverse(row)| row);
        let row = reused.or(Some(self.rows.len() as u32).filter(|&len| len < Tables::MAX_UNITS))?;
        let who = Who { id: UnitId::new(serial, row), entity };
        match self.rows.get_mut(row as usize) {
            Some(old) => *old = Seen::absent(who),
            None => self.rows.push(Seen::absent(who)),
        }
        if self.ids.len() >= 2 * self.rows.len() {
            self.ids.retain(|id| self.rows[id.row()].who.id == *id);
        }
        self.ids.push(who.id);
        self.fit_side_tables();
        self.count(row as usize, 1);
        Some(who)
    }

    fn fit_side_tables(&mut self) {
        self.guards.resize(self.rows.len(), Guard::default());
        self.blockers.resize_with(self.rows.len(), AtomicU32::default);
    }

    /// It may be any unit of the same site and faction.
    pub(crate) fn last_blocker(&self, me: &Seen) -> Option<&Seen> {
        let row = self.blockers[me.who.id.row()].load(Relaxed);
        self.present_in_row(row as usize).filter(|other| (other.site, other.faction) == (me.site, me.faction))
    }

    pub(crate) fn note_blocker(&self, me: &Seen, blocker: &Seen) {
        self.blockers[me.who.id.row()].store(blocker.who.id.row() as u32, Relaxed);
    }

    pub(crate) fn release(&mut self, who: Who) {
        if self.get(who.id).is_some_and(|seen| seen.who == who) {
            self.set_presence(who.id, Presence::Absent);
            self.count(who.id.row(), -1);
            self.set_heeding(who.id.row(), false);
            self.rows[who.id.row()].who.id = UnitId::VACANT;
            self.free.push(Reverse(who.id.row() as u32));
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: UnitId) -> Option<&Seen> {
        self.rows.get(id.row()).filter(|seen| seen.who.id == id)
    }

    #[inline]
    pub(crate) fn present(&self, id: UnitId) -> Option<&Seen> {
        self.get(id).filter(|seen| seen.is_present())
    }

    /// A unit that has gone counts as in the main site.
    pub(crate) fn site_of(&self, id: UnitId) -> SiteId {
        self.get(id).map_or(SiteId::MAIN, |seen| seen.site)
    }

    pub(crate) fn present_in_row(&self, row: usize) -> Option<&Seen> {
        self.rows.get(row).filter(|seen| seen.is_present())
    }

    /// Every unit's row is lower.
    pub(crate) fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn present_count(&self) -> usize {
        self.present_count
    }

    /// Whether the AI decides for the unit.
    pub(crate) fn is_driven(&self, id: UnitId) -> bool {
        self.get(id).is_some_and(|seen| seen.driven)
    }

    pub(crate) fn hostile_to(&self, faction: u8) -> u64 {
        self.hostile[usize::from(faction)]
    }

    /// All the factions that units may be on.
    pub(crate) fn factions(&self) -> u64 {
        self.factions
    }

    pub(crate) fn are_hostile(&self, one: u8, other: u8) -> bool {
        self.hostile_to(one) >> other & 1 == 1
    }

    pub(super) fn cells(&self) -> &Cells {
        &self.cells
    }

    /// How many more units the zone can hold.
    pub(crate) fn room(&self) -> usize {
        Tables::MAX_UNITS as usize - (self.rows.len() - self.free.len())
    }

    /// It is absent there.
    pub(crate) fn set_site(&mut self, id: UnitId, site: SiteId) {
        if self.get(id).is_some_and(|seen| seen.site != site) {
            self.set_presence(id, Presence::Absent);
            self.count(id.row(), -1);
            self.rows[id.row()].site = site;
            self.count(id.row(), 1);
        }
    }

    pub(super) fn describe(&mut self, id: UnitId, kind: &Kind, attrs: &MonAttrs, faction: u8, is_turned: bool) {
        let Some(seen) = self.get(id) else { return };
        self.losses |= seen.is_present();
        self.factions |= 1 << faction;
        self.count(id.row(), -1);
        self.set_heeding(id.row(), false);
        self.relink(id, |seen| {
            (seen.radius, seen.moves, seen.faction, seen.is_turned) = (kind.radius, kind.moves, faction, is_turned);
            seen.stops_at = if kind.speed > 0.0 { kind.range } else { f32::INFINITY };
        });
        self.count(id.row(), 1);
        self.show_attrs(id, kind, attrs);
    }

    pub(crate) fn guard(&self, seen: &Seen) -> &Guard {
        &self.guards[seen.who.id.row()]
    }

    /// Takes in what a unit's effects may have changed.
    pub(crate) fn show_attrs(&mut self, id: UnitId, kind: &Kind, attrs: &MonAttrs) {
        if self.get(id).is_some() {
            self.guards[id.row()] = attrs.guard();
            self.rows[id.row()].hidden = attrs.has_status(Status::Hidden);
            self.rows[id.row()].is_invulnerable = attrs.has_status(Status::Invulnerable);
            self.set_heeding(id.row(), kind.heeds.allies || attrs.heeds().allies);
        }
    }

    fn set_heeding(&mut self, row: usize, heeds: bool) {
        let seen = &mut self.rows[row];
        let count = &mut self.heeders[usize::from(seen.faction)];
        *count = *count + u32::from(heeds) - u32::from(std::mem::replace(&mut seen.heeds_allies, heeds));
    }

    /// Whether any unit of a faction waits for what happens to its allies.
    pub(crate) fn is_heeded(&self, faction: u8) -> bool {
        self.heeders[usize::from(faction)] > 0
    }

    pub(crate) fn set_driven(&mut self, id: UnitId, driven: bool) {
        if self.get(id).is_some() {
            self.rows[id.row()].driven = driven;
        }
    }

    pub(super) fn set_disabled(&mut self, id: UnitId, disabled: bool) {
        if self.get(id).is_some() {
            self.rows[id.row()].disabled = disabled;
        }
    }

    pub(crate) fn set_presence(&mut self, id: UnitId, presence: Presence) {
        self.losses |= presence != Presence::Open && self.present(id).is_some();
        self.relink(id, |seen| seen.presence = presence);
    }

    /// Shows others where a unit now is.
    pub(crate) fn publish(&mut self, id: UnitId, movement: &BattleMove) {
        if let Some(seen) = self.get(id) {
            seen.publish(movement);
            self.relink(id, |_| {});
        }
    }

    /// Call it once units have published their places by themselves.
    pub(crate) fn forget_trees(&mut self) {
        self.trees.values_mut().for_each(|tree| *tree = LazyTree::default());
    }

    #[inline]
    pub(crate) fn is_outside_its_cell(&self, seen: &Seen) -> bool {
        self.cells.key(seen.site, seen.faction, seen.position()) != seen.key
    }

    pub(crate) fn reindex(&mut self, id: UnitId) {
        if self.present(id).is_some_and(|seen| self.is_outside_its_cell(seen)) {
            self.relink(id, |_| {});
        }
    }

    /// Takes a unit out of its cell, changes it, and puts it in the cell that it then belongs in.
    fn relink(&mut self, id: UnitId, change: impl FnOnce(&mut Seen)) {
        let Some(seen) = self.get(id) else { return };
        let (row, old_key, was_present, old_radius) = (id.row(), seen.key, seen.is_present(), seen.radius);
        let seen = &mut self.rows[row];
        change(seen);
        self.present_count = self.present_count + usize::from(seen.is_present()) - usize::from(was_present);
        seen.key = self.cells.key(seen.site, seen.faction, seen.position());

        let comes_before = |other: u32| self.rows[other as usize].who.id < id;
        if was_present {
            if self.cells.remove(old_key, comes_before) >= CROWDED {
                self.trees.insert(old_key, LazyTree::default());
            } else if !self.trees.is_empty() {
                self.trees.remove(&old_key);
            }
            if old_radius > self.largest_usual {
                self.large.remove(old_key, comes_before);
            }
        }
        let seen @ &Seen { key, radius, .. } = &self.rows[row];
        if seen.is_present() {
            if self.cells.insert(key, row as u32, comes_before) >= CROWDED {
                self.trees.insert(key, LazyTree::default());
            }
            if radius > self.largest_usual {
                self.large.insert(key, row as u32, comes_before);
            }
        }
    }
}
