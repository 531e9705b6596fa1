//! Where solid bodies are about to stand, in cells that suit their sizes. It is empty unless the setting `solid` is on.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    Roster,
    cells::{Cells, Key, SAMPLE, sample},
};
use crate::unit::UnitId;

/// The largest radius in the first class of sizes, in table units. Each further class takes radii twice as large.
const SMALL: f32 = 0.5;
/// The side of a cell, in the largest radii of its class. Bodies that keep apart then never crowd a cell.
const CELL: f32 = 4.0;
/// Enough for any radius that a number can hold.
const CLASSES: usize = 256;

/// The room that a unit takes up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Disc {
    pub id: UnitId,
    pub at: Vec2,
    pub radius: f32,
}

#[derive(Clone, Copy)]
struct Entry {
    disc: Disc,
    /// `None` if the row has no body.
    cell: Option<(u8, Key)>,
}

struct Class {
    /// Of the bodies that it has had.
    widest: f32,
    len: usize,
    /// Each has its rows in id order.
    cells: Cells,
}

#[derive(Resource)]
pub(crate) struct Bodies {
    small: f32,
    /// By roster row.
    entries: Vec<Entry>,
    classes: Vec<Class>,
}

impl Bodies {
    /// `scale` is the world units in a table unit.
    pub(crate) fn new(scale: f32) -> Self {
        Self { small: SMALL * scale, entries: Vec::new(), classes: Vec::new() }
    }

    pub(crate) fn get(&self, id: UnitId) -> Option<&Disc> {
        self.entries.get(id.row()).filter(|entry| entry.cell.is_some() && entry.disc.id == id).map(|entry| &entry.disc)
    }

    /// Adds a body, or moves it.
    pub(crate) fn put(&mut self, disc: Disc) {
        let (row, number) = (disc.id.row(), self.class_of(disc.radius));
        if self.entries.len() <= row {
            self.entries.resize(row + 1, Entry { disc, cell: None });
        }
        let class = &mut self.classes[number];
        class.widest = class.widest.max(disc.radius);
        let key = class.cells.key(0, disc.at);
        let cell = Some((number as u8, key));
        if self.entries[row].cell != cell || self.entries[row].disc.id != disc.id {
            self.remove(row);
            let class = &mut self.classes[number];
            class.cells.insert(key, row as u32, |other| self.entries[other as usize].disc.id < disc.id);
            class.len += 1;
        }
        self.entries[row] = Entry { disc, cell };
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
        let Some(Entry { disc, cell }) = self.entries.get_mut(row) else { return };
        let (id, Some((number, key))) = (disc.id, cell.take()) else { return };
        let class = &mut self.classes[usize::from(number)];
        class.cells.remove(key, |other| self.entries[other as usize].disc.id < id);
        class.len -= 1;
    }

    /// Removes the bodies of units that have been despawned or disabled, which no pass visits.
    pub(crate) fn forget_the_gone(&mut self, roster: &Roster) {
        if self.classes.iter().map(|class| class.len).sum::<usize>() != roster.present_count() {
            for row in 0..self.entries.len() {
                if roster.present(self.entries[row].disc.id).is_none() {
                    self.remove(row);
                }
            }
        }
    }

    /// Visits the cells that may hold a body which reaches into a circle, in no stated order.
    #[inline]
    fn cells<'a>(&'a self, centre: Vec2, range: f32, mut visit: impl FnMut(&'a [u32]) -> ControlFlow<()>) -> bool {
        let mut classes = self.classes.iter().filter(|class| class.len > 0);
        classes.any(|class| class.cells.around(1, centre, range + class.widest, |_, rows| visit(rows)).is_break())
    }

    fn disc(&self, row: u32) -> &Disc {
        &self.entries[row as usize].disc
    }

    /// Visits the bodies that reach into a circle, in no stated order. Of a cell in which bodies lie in a heap it takes a
    /// sample, and then returns false.
    #[inline]
    pub(crate) fn near(&self, centre: Vec2, range: f32, mut visit: impl FnMut(&Disc)) -> bool {
        let mut is_whole = true;
        self.cells(centre, range, |rows| {
            is_whole &= rows.len() <= SAMPLE;
            for disc in sample(rows, 0).map(|row| self.disc(row)) {
                if disc.at.distance_squared(centre) < (range + disc.radius) * (range + disc.radius) {
                    visit(disc);
                }
            }
            ControlFlow::Continue(())
        });
        is_whole
    }

    /// Whether any body near a circle passes a test. It looks at all, and so is slow beside a heap.
    pub(crate) fn any(&self, centre: Vec2, range: f32, test: impl Fn(&Disc) -> bool) -> bool {
        self.cells(centre, range, |rows| {
            if rows.iter().any(|&row| test(self.disc(row))) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }

    /// Visits the heaps near a circle. `is_new` is asked of one body in each, to skip a heap that has been visited.
    pub(crate) fn heaps(
        &self,
        centre: Vec2,
        range: f32,
        mut is_new: impl FnMut(UnitId) -> bool,
        mut visit: impl FnMut(&Disc),
    ) {
        self.cells(centre, range, |rows| {
            if rows.len() > SAMPLE && is_new(self.disc(rows[0]).id) {
                rows.iter().for_each(|&row| visit(self.disc(row)));
            }
            ControlFlow::Continue(())
        });
    }
}
