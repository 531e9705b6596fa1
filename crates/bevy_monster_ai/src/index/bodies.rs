//! Where solid bodies are about to stand, in cells that suit their sizes. It is empty unless the setting `solid` is on.

use std::ops::{ControlFlow, Deref};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    Roster,
    tiles::{Slot, Tiles},
};
use crate::{unit::UnitId, zone::SiteId};

/// The largest radius in the first class of sizes, in table units. Each further class takes radii twice as large.
const SMALL: f32 = 0.5;
/// The side of a cell, in the largest radii of its class.
const CELL: f32 = 6.0;
/// Enough for any radius that a number can hold.
const CLASSES: usize = 256;
/// A cell with more bodies than this is a heap, which is not worth looking into. Bodies of radius 0.12 or more that keep
/// apart never make one.
const HEAP: usize = 192;

/// The room that a unit takes up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Disc {
    pub id: UnitId,
    pub at: Vec2,
    pub radius: f32,
}

/// The bodies that a search has found.
#[derive(Default)]
pub(crate) struct Found {
    /// It never shrinks, so that a search can write past `len` without filling it first.
    room: Vec<Disc>,
    len: usize,
}

impl Deref for Found {
    type Target = [Disc];

    fn deref(&self) -> &[Disc] {
        &self.room[..self.len]
    }
}

impl Found {
    /// Copying all and keeping some is several times as fast as a branch that cannot be foreseen.
    #[inline]
    fn add_near(&mut self, cell: &[Disc], centre: Vec2, range: f32) {
        if self.room.len() < self.len + cell.len() {
            self.room.resize(self.len + cell.len(), cell[0]);
        }
        let room = &mut self.room[..];
        self.len = cell.iter().fold(self.len, |len, disc| {
            room[len] = *disc;
            len + usize::from(disc.at.distance_squared(centre) < (range + disc.radius) * (range + disc.radius))
        });
    }
}

/// Where a body is kept.
#[derive(Clone, Copy)]
struct Address {
    class: u32,
    slot: Slot,
    list: u32,
    index: u32,
}

struct Class {
    /// Of the bodies that it has had.
    widest: f32,
    len: usize,
    /// Each holds the number of one list.
    cells: Tiles,
}

#[derive(Resource)]
pub(crate) struct Bodies {
    small: f32,
    classes: Vec<Class>,
    /// The bodies of each cell, in no stated order.
    lists: Vec<Vec<Disc>>,
    spare_lists: Vec<u32>,
    /// By roster row.
    addresses: Vec<Option<Address>>,
}

impl Bodies {
    /// `scale` is the world units in a table unit.
    pub(crate) fn new(scale: f32) -> Self {
        let (classes, lists, spare_lists, addresses) = Default::default();
        Self { small: SMALL * scale, classes, lists, spare_lists, addresses }
    }

    pub(crate) fn get(&self, id: UnitId) -> Option<&Disc> {
        self.in_row(id.row()).filter(|disc| disc.id == id)
    }

    /// Whether it has just this body, in this site.
    pub(crate) fn has(&self, site: SiteId, disc: Disc) -> bool {
        self.get(disc.id) == Some(&disc) && self.addresses[disc.id.row()].is_some_and(|it| it.slot.site() == site)
    }

    fn in_row(&self, row: usize) -> Option<&Disc> {
        self.addresses.get(row)?.map(|Address { list, index, .. }| &self.lists[list as usize][index as usize])
    }

    /// Adds a body, or moves it.
    pub(crate) fn put(&mut self, site: SiteId, disc: Disc) {
        let (row, number) = (disc.id.row(), self.class_of(disc.radius));
        if self.addresses.len() <= row {
            self.addresses.resize(row + 1, None);
        }
        let class = &mut self.classes[number];
        class.widest = class.widest.max(disc.radius);
        let slot = class.cells.slot(site, disc.at);
        if let Some(old) = self.addresses[row].filter(|old| (old.class as usize, old.slot) == (number, slot)) {
            return self.lists[old.list as usize][old.index as usize] = disc;
        }
        self.remove(row);
        let class = &mut self.classes[number];
        let list = class.cells.get_or_insert(slot, || {
            self.spare_lists.pop().unwrap_or_else(|| {
                self.lists.push(Vec::new());
                self.lists.len() as u32 - 1
            })
        });
        class.len += 1;
        let discs = &mut self.lists[list as usize];
        self.addresses[row] = Some(Address { class: number as u32, slot, list, index: discs.len() as u32 });
        discs.push(disc);
    }

    fn class_of(&mut self, radius: f32) -> usize {
        let (mut number, mut largest) = (0, self.small);
        loop {
            if self.classes.len() == number {
                self.classes.push(Class { widest: 0.0, len: 0, cells: Tiles::new(CELL * largest) });
            }
            if radius <= largest || number + 1 == CLASSES {
                return number;
            }
            (number, largest) = (number + 1, 2.0 * largest);
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        let Some(address) = self.addresses.get_mut(row).and_then(Option::take) else { return };
        let (class, discs) = (&mut self.classes[address.class as usize], &mut self.lists[address.list as usize]);
        class.len -= 1;
        discs.swap_remove(address.index as usize);
        if let Some(moved) = discs.get(address.index as usize) {
            self.addresses[moved.id.row()] = Some(address);
        } else if discs.is_empty() {
            class.cells.remove(address.slot);
            self.spare_lists.push(address.list);
        }
    }

    /// Removes the bodies of units that have been despawned or disabled, which no pass visits.
    pub(crate) fn forget_the_gone(&mut self, roster: &Roster) {
        if self.classes.iter().map(|class| class.len).sum::<usize>() != roster.present_count() {
            for row in 0..self.addresses.len() {
                if self.in_row(row).is_some_and(|disc| roster.present(disc.id).is_none()) {
                    self.remove(row);
                }
            }
        }
    }

    /// Visits the cells that may hold a body which reaches into a circle, in no stated order, and says whether it was stopped.
    #[inline]
    pub(crate) fn cells<'a>(
        &'a self,
        site: SiteId,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a [Disc]) -> ControlFlow<()>,
    ) -> bool {
        self.classes.iter().filter(|class| class.len > 0).any(|class| {
            let visit = |list| visit(&self.lists[list as usize]);
            class.cells.around(site, centre, range + class.widest, visit).is_break()
        })
    }

    pub(crate) fn is_a_heap(cell: &[Disc]) -> bool {
        cell.len() > HEAP
    }

    pub(crate) fn lies_in_a_heap(&self, id: UnitId) -> bool {
        let address = self.addresses.get(id.row()).copied().flatten();
        address.is_some_and(|address| Self::is_a_heap(&self.lists[address.list as usize]))
    }

    /// Lists the bodies that reach into a circle, in no stated order. It leaves out any heap, and then returns false.
    #[inline]
    pub(crate) fn near(&self, site: SiteId, centre: Vec2, range: f32, found: &mut Found) -> bool {
        let mut is_whole = true;
        found.len = 0;
        self.cells(site, centre, range, |cell| {
            if Self::is_a_heap(cell) {
                is_whole = false;
            } else {
                found.add_near(cell, centre, range);
            }
            ControlFlow::Continue(())
        });
        is_whole
    }
}
