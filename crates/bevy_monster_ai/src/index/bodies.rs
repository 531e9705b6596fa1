//! Where solid bodies are about to stand, in cells that suit their sizes. It is empty unless the setting `solid` is on.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    cells::{CellId, Cells},
    discs::{self, Disc, FourDiscs, Sieve},
};
use crate::{base::UnitId, world::SiteId};

/// The largest radius in the first class of sizes, in table units. Each further class takes radii twice as large.
const SMALL: f32 = 1.0;
/// The side of a cell, in the largest radii of its class.
const CELL: f32 = 3.0;
/// Enough for any radius that a number can hold.
const CLASSES: usize = 256;
/// A cell with more bodies than this is a heap, which is not worth looking into. Bodies of radius 0.12 or more that keep
/// apart never make one.
const HEAP: usize = 192;

/// Where a body is kept.
#[derive(Clone, Copy)]
struct Address {
    class: u32,
    cell: CellId,
    place: u32,
}

struct Class {
    /// Of the bodies that it has had.
    widest: f32,
    cells: Cells<FourDiscs>,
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

    pub(crate) fn get(&self, id: UnitId) -> Option<Disc> {
        let address = (*self.addresses.get(id.row())?)?;
        let place = address.place as usize;
        Some(self.cell_at(address)[place / 4].get(place)).filter(|disc| disc.id == id)
    }

    fn cell_at(&self, address: Address) -> &[FourDiscs] {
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
            return class.cells[old.cell][old.place as usize / 4].set(old.place as usize, disc);
        }
        self.remove(row);
        let cells = &mut self.classes[number].cells;
        let cell = cells.open(key);
        let place = discs::push(&mut cells[cell], disc) as u32;
        self.addresses[row] = Some(Address { class: number as u32, cell, place });
    }

    fn class_of(&mut self, radius: f32) -> usize {
        let (mut number, mut largest) = (0, self.small);
        loop {
            if self.classes.len() == number {
                self.classes.push(Class { widest: 0.0, cells: Cells::new(CELL * largest) });
            }
            if radius <= largest || number + 1 == CLASSES {
                return number;
            }
            (number, largest) = (number + 1, 2.0 * largest);
        }
    }

    pub(crate) fn remove(&mut self, row: usize) {
        let Some(address) = self.addresses.get_mut(row).and_then(Option::take) else { return };
        let (cells, place) = (&mut self.classes[address.class as usize].cells, address.place as usize);
        if let Some(last) = discs::pop(&mut cells[address.cell]).filter(|last| last.id.row() != row) {
            cells[address.cell][place / 4].set(place, last);
            self.addresses[last.id.row()] = Some(address);
        }
        cells.close_if_empty(address.cell);
    }

    /// Visits the cells that may hold a body which reaches into a circle, in no stated order, and says whether it was stopped.
    #[inline(always)]
    pub(crate) fn cells<'a>(
        &'a self,
        site: SiteId,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a [FourDiscs]) -> ControlFlow<()>,
    ) -> bool {
        for Class { widest, cells } in self.classes.iter().filter(|class| !class.cells.is_empty()) {
            if cells
                .around(
                    site.into(),
                    centre,
                    range + widest,
                    #[inline(always)]
                    |_, cell| visit(cell),
                )
                .is_break()
            {
                return true;
            }
        }
        false
    }

    pub(crate) fn is_a_heap(cell: &[FourDiscs]) -> bool {
        cell.len() > HEAP / 4
    }

    pub(crate) fn lies_in_a_heap(&self, id: UnitId) -> bool {
        let address = self.addresses.get(id.row()).copied().flatten();
        address.is_some_and(|address| Self::is_a_heap(self.cell_at(address)))
    }

    /// Lists the bodies that reach into a circle, but for two, in no stated order. It leaves out any heap, and then returns false.
    #[inline]
    pub(crate) fn near(&self, site: SiteId, circle: (Vec2, f32), but: [UnitId; 2], found: &mut Vec<FourDiscs>) -> bool {
        let (mut sieve, mut is_whole) = (Sieve::new(circle), true);
        found.clear();
        self.cells(
            site,
            circle.0,
            circle.1,
            #[inline(always)]
            |cell| {
                is_whole &= !Self::is_a_heap(cell);
                for four in if Self::is_a_heap(cell) { &[] } else { cell } {
                    if sieve.add(four) {
                        sieve.empty_into(found, but);
                    }
                }
                ControlFlow::Continue(())
            },
        );
        sieve.empty_into(found, but);
        is_whole
    }
}
