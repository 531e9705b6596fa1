//! What every unit can know of every other, in one dense table with a spatial index.

mod census;
mod losses;
mod moved;
mod placing;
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
use glam::Vec2;
pub(crate) use losses::wake_followers;
pub(crate) use search::{ShrinkingCrowds, SiteRoster};
pub(crate) use seen::{Presence, RosterEntry};

use self::{
    census::Census,
    losses::{Losses, Stir},
    moved::Moved,
    tree::{CROWDED, LazyTree},
};
use super::cells::{CellId, Cells};
use crate::{
    base::{UnitId, UnitRef},
    tables::{Status, Tables},
    unit::{Defences, Kind, MonAttrs, Unit},
    world::SiteId,
};

/// A faction's bit in every mask; one more than the tables allow stands for an unknown faction.
pub(super) const FACTIONS: usize = 33;

/// A unit in the spatial index.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Spot {
    pub at: Vec2,
    pub id: UnitId,
}

/// How the game has a unit take part.
pub(super) struct Standing {
    pub faction: u8,
    pub is_turned: bool,
    pub manual: bool,
    pub disabled: bool,
}

/// The units of one faction that are present.
#[derive(Debug)]
pub(super) struct FactionIndex {
    /// A crowded cell has its units in id order, so that a sample of them does not depend on how they came there.
    cells: Cells<Spot>,
    pub len: usize,
    /// The furthest that any of them has seen.
    pub longest_view: f32,
    /// How many of its units, present or not, heed their allies.
    heeders: u32,
    /// For each crowded cell.
    trees: HashMap<CellId, LazyTree>,
}

impl FactionIndex {
    fn new(cell_size: f32) -> Self {
        Self { cells: Cells::new(cell_size), len: 0, longest_view: 0.0, heeders: 0, trees: HashMap::new() }
    }

    /// Call it when a unit of a cell has come, moved or gone.
    #[inline]
    fn drop_tree(&mut self, cell: CellId) {
        if self.cells[cell].len() + 1 >= CROWDED {
            self.renew_tree(cell);
        }
    }

    #[cold]
    fn renew_tree(&mut self, cell: CellId) {
        if self.cells[cell].len() >= CROWDED {
            self.trees.insert(cell, LazyTree::default());
        } else {
            self.trees.remove(&cell);
        }
    }
}

/// What a unit has lately done that others may not have noticed.
#[derive(Clone, Copy, Debug, Default)]
struct Marks {
    /// The latest of the roster's looks before which it moved, came or changed.
    moved_before: u32,
    /// Whether it may have dependents or summons.
    is_followed: bool,
    stir: Stir,
    /// False only if its health is full.
    may_be_hurt: bool,
    /// Where in its cell it was last found.
    place: u8,
}

/// The zone's units, by id.
#[derive(Resource, Debug)]
pub struct Roster {
    rows: Vec<RosterEntry>,
    /// By row, a copy of the unit's defences, which spares each attack a look-up of its victim's components.
    guards: Vec<Defences>,
    /// By row, a copy of the unit's target.
    targets: Vec<Option<UnitId>>,
    /// By the row of a marcher, that of the unit that last held it up in a lane. That one is looked at first, which changes no result.
    blockers: Vec<AtomicU32>,
    /// By row.
    marks: Vec<Marks>,
    moved: Moved,
    /// The lowest is used first, which keeps the rows in use together.
    free: BinaryHeap<Reverse<u32>>,
    /// In order, for finding the row of an id that comes without one. Some may have gone.
    ids: Vec<UnitId>,
    /// By faction.
    sides: Box<[FactionIndex; FACTIONS]>,
    /// The units whose radius is above `largest_usual` once more, so that they widen only the searches near them.
    large: Cells<UnitId>,
    largest_usual: f32,
    hostile: [u64; FACTIONS],
    /// By site.
    censuses: Vec<Census>,
    /// The sites whose routers may not know all their bodies yet.
    pub(crate) with_new_bodies: BTreeSet<SiteId>,
    /// A bit for each faction that any unit has been on.
    factions: u64,
    losses: Losses,
}

impl Default for Roster {
    fn default() -> Self {
        Self {
            rows: Vec::new(),
            guards: Vec::new(),
            targets: Vec::new(),
            blockers: Vec::new(),
            moved: Moved::default(),
            marks: Vec::new(),
            free: BinaryHeap::new(),
            ids: Vec::new(),
            sides: Box::new(std::array::from_fn(|_| FactionIndex::new(1.0))),
            large: Cells::new(1.0),
            largest_usual: 0.0,
            hostile: [0; FACTIONS],
            censuses: Vec::new(),
            with_new_bodies: BTreeSet::new(),
            factions: 0,
            losses: Losses::default(),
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
    pub(crate) fn units(&self) -> impl Iterator<Item = UnitRef> {
        self.ids.iter().filter_map(|&id| Some(self.get(id)?.who))
    }

    /// As [`Self::get`], for an id that may come without its row.
    pub(crate) fn find(&self, id: UnitId) -> Option<&RosterEntry> {
        self.get(self.ids[self.ids.binary_search(&id).ok()?])
    }

    /// A roster in which these units have the rows that their ids carry, and are absent.
    pub(crate) fn of(units: impl Iterator<Item = UnitRef>) -> Self {
        let mut roster = Self::default();
        for who in units {
            let vacant = || RosterEntry::absent(UnitRef { id: UnitId::VACANT, ..who });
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
        self.sides
            .iter_mut()
            .for_each(|side| *side = FactionIndex { heeders: side.heeders, ..FactionIndex::new(cell_size) });
        self.forget_moves(0);
        self.marks.fill(Marks::default());
        (self.losses, self.large, self.largest_usual) = (Losses::default(), Cells::new(cell_size), usual_radius);
        self.rows.iter_mut().for_each(|seen| seen.presence = Presence::Absent);
    }

    /// Gives a unit a row, in which it is absent. Serials must rise. `None` if the zone is full.
    pub(crate) fn admit(&mut self, serial: u64, entity: Entity) -> Option<UnitRef> {
        let reused = self.free.pop().map(|Reverse(row)| row);
        let row = reused.or(Some(self.rows.len() as u32).filter(|&len| len < Tables::MAX_UNITS))?;
        let who = UnitRef { id: UnitId::new(serial, row), entity };
        match self.rows.get_mut(row as usize) {
            Some(old) => *old = RosterEntry::absent(who),
            None => self.rows.push(RosterEntry::absent(who)),
        }
        if self.ids.len() >= 2 * self.rows.len() {
            self.ids.retain(|id| self.rows[id.row()].who.id == *id);
        }
        self.ids.push(who.id);
        self.fit_side_tables();
        (self.marks[row as usize], self.targets[row as usize]) = Default::default();
        self.count(row as usize, 1);
        Some(who)
    }

    fn fit_side_tables(&mut self) {
        self.guards.resize(self.rows.len(), Defences::default());
        self.targets.resize(self.rows.len(), None);
        self.marks.resize(self.rows.len(), Marks::default());
    }

    /// It may be any unit of the same site and faction.
    pub(crate) fn last_blocker(&self, me: &RosterEntry) -> Option<&RosterEntry> {
        let row = self.blockers.get(me.who.id.row())?.load(Relaxed);
        self.present_in_row(row as usize).filter(|other| (other.site, other.faction) == (me.site, me.faction))
    }

    pub(crate) fn note_blocker(&self, me: &RosterEntry, blocker: &RosterEntry) {
        self.blockers.get(me.who.id.row()).inspect(|row| row.store(blocker.who.id.row() as u32, Relaxed));
    }

    pub(crate) fn release(&mut self, who: UnitRef) {
        if self.get(who.id).is_some_and(|seen| seen.who == who) {
            self.set_presence(who.id, Presence::Absent);
            self.count(who.id.row(), -1);
            self.set_heeding(who.id.row(), false);
            self.rows[who.id.row()].who.id = UnitId::VACANT;
            self.free.push(Reverse(who.id.row() as u32));
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: UnitId) -> Option<&RosterEntry> {
        let seen = self.rows.get(id.row())?;
        seen.who.id.is(id).then_some(seen)
    }

    #[inline]
    pub(crate) fn present(&self, id: UnitId) -> Option<&RosterEntry> {
        self.get(id).filter(|seen| seen.is_present())
    }

    /// A unit that has gone counts as in the main site.
    #[inline]
    pub(crate) fn site_of(&self, id: UnitId) -> SiteId {
        self.get(id).map_or(SiteId::MAIN, |seen| seen.site)
    }

    #[inline(always)]
    pub(crate) fn present_in_row(&self, row: usize) -> Option<&RosterEntry> {
        let seen = self.rows.get(row)?;
        seen.is_present().then_some(seen)
    }

    /// Every unit's row is lower.
    pub(crate) fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Whether the AI decides for the unit.
    #[inline]
    pub(crate) fn is_driven(&self, id: UnitId) -> bool {
        self.get(id).is_some_and(|seen| seen.driven)
    }

    #[inline]
    pub(crate) fn hostile_to(&self, faction: u8) -> u64 {
        self.hostile[usize::from(faction)]
    }

    /// All the factions that units may be on.
    pub(crate) fn factions(&self) -> u64 {
        self.factions
    }

    #[inline]
    pub(crate) fn are_hostile(&self, one: u8, other: u8) -> bool {
        self.hostile_to(one) >> other & 1 == 1
    }

    #[inline]
    pub(super) fn side(&self, faction: u8) -> &FactionIndex {
        &self.sides[usize::from(faction)]
    }

    #[inline]
    pub(super) fn cells(&self, faction: u8) -> &Cells<Spot> {
        &self.side(faction).cells
    }

    /// Whether any of some factions has a cell so full that a search may look at only a sample of it.
    pub(crate) fn has_crowds(&self, factions: u64) -> bool {
        super::bits(factions & self.factions).any(|faction| !self.side(faction).trees.is_empty())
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

    pub(super) fn describe(&mut self, unit: &Unit, attrs: &MonAttrs, standing: Standing) {
        let (id, kind, Standing { faction, is_turned, manual, disabled }) = (unit.who.id, &*unit.kind, standing);
        self.set_site(id, unit.site);
        let Some(seen) = self.get(id) else { return };
        if seen.is_present() {
            self.lose(id);
        }
        self.factions |= 1 << faction;
        self.count(id.row(), -1);
        self.set_heeding(id.row(), false);
        self.relink(id, |seen| {
            (seen.radius, seen.moves, seen.faction, seen.is_turned) = (kind.radius, kind.moves, faction, is_turned);
            (seen.driven, seen.disabled) = (kind.def.is_some() && !manual, disabled);
            (seen.view, seen.stops_at) = (kind.view, if kind.speed > 0.0 { kind.range } else { f32::INFINITY });
        });
        self.count(id.row(), 1);
        self.show_attrs(id, kind, attrs);
    }

    #[inline]
    pub(crate) fn guard(&self, seen: &RosterEntry) -> &Defences {
        &self.guards[seen.who.id.row()]
    }

    #[inline]
    pub(crate) fn has_a_target(&self, id: UnitId) -> bool {
        self.targets.get(id.row()).is_some_and(Option::is_some)
    }

    /// Whether one unit has another as its target.
    #[inline]
    pub(crate) fn fights(&self, seen: &RosterEntry, other: &RosterEntry) -> bool {
        self.targets[seen.who.id.row()].is_some_and(|target| target.is(other.who.id))
    }

    pub(crate) fn show_target(&mut self, id: UnitId, target: Option<UnitRef>) {
        if self.get(id).is_some() {
            self.targets[id.row()] = target.map(|target| target.id);
        }
    }

    /// Call it whenever a unit may have lost health.
    #[inline]
    pub(crate) fn show_health(&mut self, id: UnitId, attrs: &MonAttrs) {
        self.marks.get_mut(id.row()).into_iter().for_each(|marks| marks.may_be_hurt = attrs.hp < attrs.hp_max);
    }

    #[inline]
    pub(super) fn may_be_hurt(&self, seen: &RosterEntry) -> bool {
        self.marks[seen.who.id.row()].may_be_hurt
    }

    /// Takes in what a unit's effects may have changed.
    pub(crate) fn show_attrs(&mut self, id: UnitId, kind: &Kind, attrs: &MonAttrs) {
        if self.get(id).is_some() {
            self.guards[id.row()] = attrs.guard();
            self.show_health(id, attrs);
            let (seen, shown) =
                (&self.rows[id.row()], (attrs.has_status(Status::Hidden), attrs.has_status(Status::Invulnerable)));
            if (seen.hidden, seen.is_invulnerable) != shown {
                self.relink(id, |seen| (seen.hidden, seen.is_invulnerable) = shown);
            }
            self.set_heeding(id.row(), kind.heeds.allies || attrs.heeds().allies);
        }
    }

    fn set_heeding(&mut self, row: usize, heeds: bool) {
        let seen = &mut self.rows[row];
        let count = &mut self.sides[usize::from(seen.faction)].heeders;
        *count = *count + u32::from(heeds) - u32::from(std::mem::replace(&mut seen.heeds_allies, heeds));
    }

    /// Whether any unit of a faction waits for what happens to its allies.
    pub(crate) fn is_heeded(&self, faction: u8) -> bool {
        self.side(faction).heeders > 0
    }

    pub(crate) fn set_driven(&mut self, id: UnitId, driven: bool) {
        if self.get(id).is_some() {
            self.rows[id.row()].driven = driven;
        }
    }

    pub(crate) fn set_presence(&mut self, id: UnitId, presence: Presence) {
        let Some(old) = self.get(id).map(|seen| seen.presence).filter(|&old| old != presence) else { return };
        self.relink(id, |seen| seen.presence = presence);
        if old != Presence::Absent && presence != Presence::Open {
            self.lose(id);
        }
    }
}
