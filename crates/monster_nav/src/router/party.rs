//! One search, shared by the trips that have its goal.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::sync::Arc;

use glam::Vec2;

use super::charts::Chart;
use crate::grid::Grid;
use crate::lattice::Lattice;
use crate::queue::{Queue, Request, Ticket};
use crate::route::Route;
use crate::search::{Aim, Goal, Outcome, Search};
use crate::trip::Trip;

/// A search heads for this many walkers one by one. For more, aiming it again would cost more than it saves.
const FEW: usize = 8;

/// The requests that share the search under way.
pub(super) struct Party {
    pub(super) members: VecDeque<Ticket>,
    /// How many members there were at first.
    pub(super) size: usize,
    /// The goal and the map are kept as they were at first, so that the search ends however they change.
    pub(super) trip: Trip,
    pub(super) lattice: Arc<Lattice>,
    /// The map has changed since then.
    pub(super) outdated: bool,
    pub(super) leeway: f64,
    pub(super) started: bool,
    pub(super) crowd: Option<Aim>,
}

pub(super) enum Verdict {
    Answer(Option<Route>),
    /// The shared search cannot tell, but one for this very trip can.
    Unsuited,
    Wait,
}

impl Party {
    pub(super) fn aim_at_crowd(&mut self, queue: &Queue) {
        let starts = self.members.iter().filter_map(|ticket| queue.requests.get(ticket));
        let aims = starts.map(|request| Aim::at(self.lattice.node_at(request.trip.from)));
        self.crowd = aims.reduce(Aim::union).filter(|_| self.members.len() > FEW);
    }

    /// Works for one member, and says how many nodes that took.
    pub(super) fn serve(
        &mut self,
        grid: &Grid,
        current: &Chart,
        search: &mut Search,
        request: &Request,
        budget: u32,
    ) -> (Verdict, u32) {
        let trip = &request.trip;
        let entry = match current.glance(grid, trip) {
            ControlFlow::Break(answer) => return (Verdict::Answer(answer), 0),
            ControlFlow::Continue(entry) => entry,
        };
        let goal = Goal::new(&self.lattice, &self.trip, self.leeway);
        if !std::mem::replace(&mut self.started, true) {
            search.start(&goal);
        }
        let (before, patience) = (search.spent(), self.patience(trip));
        let limit = patience.min(before + u64::from(budget));
        let points = match search.reach(grid, &goal, entry, self.crowd.unwrap_or(Aim::at(entry)), limit) {
            Outcome::OutOfBudget if limit < patience => return (Verdict::Wait, budget),
            Outcome::OutOfBudget | Outcome::NoRoute => None,
            Outcome::Found(way) => self.adapt(grid, trip, search.trace(grid, &goal, trip.from, entry, way)),
        };
        let conclusive = request.particular || self.trip == Trip { from: self.trip.from, ..*trip };
        let verdict =
            if points.is_some() || conclusive { Verdict::Answer(points.map(Route::new)) } else { Verdict::Unsuited };
        (verdict, (search.spent() - before) as u32)
    }

    /// How large the search may grow before a member is better off with one that its leash bounds.
    fn patience(&self, trip: &Trip) -> u64 {
        trip.leash.filter(|_| self.trip.leash.is_none()).map_or(u64::MAX, |leash| {
            let side = 2.0 * self.lattice.frame.cells(leash.range) + 2.0;
            (side * side * self.size.min(FEW) as f64) as u64
        })
    }

    /// Makes a way to the party's goal serve one member's trip as it is now, if the leash allows.
    fn adapt(&self, grid: &Grid, trip: &Trip, mut points: Vec<Vec2>) -> Option<Vec<Vec2>> {
        if (trip.to, trip.range) != (self.trip.to, self.trip.range) {
            let last = *points.last().unwrap_or(&trip.from);
            points.extend(trip.end_from(grid, last).filter(|&end| end != last));
        }
        let unchecked = trip.leash.filter(|_| trip.leash != self.trip.leash);
        unchecked.is_none_or(|leash| leash.allows(&grid.frame, trip.from, &points)).then_some(points)
    }
}
