//! What a router knows of the map for each body width, and how that follows changes.

use std::ops::ControlFlow;
use std::sync::Arc;

use glam::IVec2;

use crate::blockers::Blockers;
use crate::body::Body;
use crate::grid::{Frame, Grid};
use crate::lattice::{Lattice, Regions};
use crate::moves::Moves;
use crate::route::Route;
use crate::trip::Trip;

/// The map as it is for bodies of one width and way of moving.
pub(super) struct Chart {
    /// An unfinished search keeps the one that it began on.
    pub(super) lattice: Arc<Lattice>,
    regions: Regions,
    /// It has been asked for since the map last changed.
    in_use: bool,
}

impl Chart {
    /// Whether both ends of a trip are plainly in one region.
    #[inline]
    pub(super) fn joins(&self, trip: &Trip) -> bool {
        let Self { lattice, regions, .. } = self;
        let from = regions.of(lattice, lattice.node_at(trip.from));
        from.is_some() && from == regions.of(lattice, lattice.node_at(trip.to))
    }

    /// Answers a trip that needs no search, or else gives the node that a search must reach.
    pub(super) fn glance(&self, grid: &Grid, trip: &Trip) -> ControlFlow<Option<Route>, IVec2> {
        if !trip.is_possible(&grid.frame) {
            return ControlFlow::Break(None);
        }
        if let Some(end) = trip.end_from(grid, trip.from) {
            return ControlFlow::Break(Some(if end == trip.from { Route::default() } else { Route::new(vec![end]) }));
        }
        let entry = self.lattice.entry(grid, trip);
        let entry = entry.filter(|&entry| self.joins(trip) || self.ends_in_region(grid, trip, entry));
        entry.map_or(ControlFlow::Break(None), ControlFlow::Continue)
    }

    /// Whether the region of `entry` has a node from which the trip ends.
    fn ends_in_region(&self, grid: &Grid, trip: &Trip, entry: IVec2) -> bool {
        let Self { lattice, regions, .. } = self;
        let region = regions.of(lattice, entry);
        lattice.last_nodes(trip).any(|(node, _)| {
            regions.of(lattice, node) == region && trip.end_from(grid, lattice.position(node)).is_some()
        })
    }
}

#[derive(Default)]
pub(super) struct Charts {
    all: Vec<Chart>,
    /// The map that they show.
    shown: Option<(Frame, [Blockers; 3])>,
    /// The map has changed since then.
    outdated: bool,
}

impl Charts {
    pub(super) fn map_changed(&mut self) {
        self.outdated = true;
    }

    /// The chart for a body, if it has been asked for since the map last changed.
    #[inline]
    pub(super) fn prepared(&self, body: Body) -> Option<&Chart> {
        self.position(body).map(|index| &self.all[index]).filter(|chart| chart.in_use && !self.outdated)
    }

    pub(super) fn get(&mut self, body: Body) -> &Chart {
        if std::mem::take(&mut self.outdated) {
            // A width that nobody has asked for between two changes is not worth keeping up.
            self.all.retain_mut(|chart| std::mem::take(&mut chart.in_use));
            self.follow(body.grid);
        }
        let index = self.position(body).unwrap_or_else(|| {
            self.follow(body.grid);
            let lattice = Lattice::new(body);
            self.all.push(Chart { regions: Regions::new(&lattice), lattice: Arc::new(lattice), in_use: true });
            self.all.len() - 1
        });
        self.all[index].in_use = true;
        &self.all[index]
    }

    #[inline]
    fn position(&self, body: Body) -> Option<usize> {
        self.all.iter().position(|chart| chart.lattice.suits(body))
    }

    /// Makes every chart show this grid. Those of a grid with another size or place are dropped.
    fn follow(&mut self, grid: &Grid) {
        let Some((_, shown)) = self.shown.as_mut().filter(|(frame, _)| *frame == grid.frame) else {
            self.all.clear();
            self.shown = Some((grid.frame, grid.blockers.clone()));
            return;
        };
        let changed = Moves::ALL.map(|moves| shown[moves as usize].catch_up(&grid.blockers[moves as usize]));
        for Chart { lattice, regions, .. } in &mut self.all {
            let changed = &changed[lattice.moves as usize];
            if changed.is_empty() {
                continue;
            }
            let tiles = Arc::make_mut(lattice).follow(grid, changed);
            regions.repair(lattice, &tiles);
        }
    }
}
