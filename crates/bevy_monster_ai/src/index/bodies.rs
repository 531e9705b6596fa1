//! Where solid bodies are about to stand, in cells that suit their sizes. It is empty unless the setting `solid` is on.

use std::ops::{ControlFlow, Deref};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    Roster,
    cells::{CellId, Cells},
};
use crate::{base::UnitId, world::SiteId};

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
    cell: CellId,
    index: u32,
}

struct Class {
    /// Of the bodies that it has had.
    widest: f32,
    len: usize,
    cells: Cells<Disc>,
}

#[derive(Resource)]
pub(crate) struct Bodies {
    small: f32,
    classes: Vec<Class>,
    /// By roster row.
    addresses: Vec<Option<Address>>,
}

impl Bodies {
    /// `scale` is the world units in a table unit.
    pub(crate) fn new(scale: f32) -> Self {
        Self { small: SMALL * scale, classes: Vec::new(), addresses: Vec::new() }
    }

    pub(crate) fn get(&self, id: UnitId) -> Option<&Disc> {
        self.in_row(id.row()).filter(|disc| disc.id == id)
    }

    /// Whether it has just this body, in this site.
    pub(crate) fn has(&self, site: SiteId, disc: Disc) -> bool {
        let is_in_the_site = |it: Address| self.classes[it.class as usize].cells.key_of(it.cell).layer == site.into();
        self.get(disc.id) == Some(&disc) && self.addresses[disc.id.row()].is_some_and(is_in_the_site)
    }

    fn in_row(&self, row: usize) -> Option<&Disc> {
        self.addresses.get(row)?.map(|address| &self.cell_at(address)[address.index as usize])
    }

    fn cell_at(&self, address: Address) -> &[Disc] {
        &self.classes[address.class as usize].cells[address.cell]
    }

    /// Adds a body, or moves it.
    pub(crate) fn put(&mut self, site: SiteId, disc: Disc) {
        let (row, number) = (disc.id.row(), self.class_of(disc.radius));
        if self.addresses.len() <= row {
            self.addresses.resize(row + 1, None);
        }
        let class = &mut self.classes[number];
        class.widest = class.widest.max(disc.radius);
        let key = class.cells.key(site.into(), disc.at);
        if let Some(old) =
            self.addresses[row].filter(|old| old.class as usize == number && class.cells.key_of(old.cell) == key)
        {
            return class.cells[old.cell][old.index as usize] = disc;
        }
        self.remove(row);
        let class = &mut self.classes[number];
        let cell = class.cells.open(key);
        self.addresses[row] = Some(Address { class: number as u32, cell, index: class.cells[cell].len() as u32 });
        class.cells[cell].push(disc);
        class.len += 1;
    }

    fn class_of(&mut self, radius: f32) -> usize {
        let (mut number, mut largest) = (0, self.small);
        loop {
            if self.classes.len() == number {
                self.classes.push(Class { widest: 0.0, len: 0, cells: Cells::new(CELL * largest) });
            }
            if radius <= largest || number + 1 == CLASSES {
                return number;
            }
            (number, largest) = (number + 1, 2.0 * largest);
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        let Some(address) = self.addresses.get_mut(row).and_then(Option::take) else { return };
        let class = &mut self.classes[address.class as usize];
        class.len -= 1;
        class.cells[address.cell].swap_remove(address.index as usize);
        if let Some(moved) = class.cells[address.cell].get(address.index as usize) {
            self.addresses[moved.id.row()] = Some(address);
        }
        class.cells.close_if_empty(address.cell);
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
            class.cells.around(site.into(), centre, range + class.widest, |_, discs| visit(discs)).is_break()
        })
    }

    pub(crate) fn is_a_heap(cell: &[Disc]) -> bool {
        cell.len() > HEAP
    }

    pub(crate) fn lies_in_a_heap(&self, id: UnitId) -> bool {
        let address = self.addresses.get(id.row()).copied().flatten();
        address.is_some_and(|address| Self::is_a_heap(self.cell_at(address)))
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
