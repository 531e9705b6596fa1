//! Answering trips: at once where a glance will do, otherwise by searches that are shared and budgeted.

#[cfg(feature = "serde")]
pub(crate) mod saving;

use std::collections::VecDeque;
use std::fmt;
use std::ops::ControlFlow;
use std::sync::Arc;

use glam::{IVec2, Vec2};

use crate::grid::Grid;
use crate::lattice::Lattice;
use crate::queue::{Queue, Request, Ticket};
use crate::route::Route;
use crate::search::{Aim, Goal, Outcome, Search};
use crate::trip::Trip;

/// A search heads for this many walkers one by one. For more, aiming it again would cost more than it saves.
const FEW: usize = 8;

/// Finds routes on one [`Grid`].
///
/// A route is no longer than the shortest way from cell to cell with eight neighbours and no cut corners. A body wider
/// than a cell needs a free square of whole cells: radius 0.9 passes a two-cell gap, but not a one-cell gap.
#[derive(Default)]
pub struct Router {
    lattices: Vec<Arc<Lattice>>,
    queue: Queue,
    party: Option<Party>,
    queued_search: Search,
    /// Apart from the other, so that `route` does not undo what `run` has begun.
    direct_search: Search,
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Router").field("waiting", &self.queue.requests.len()).finish_non_exhaustive()
    }
}

impl Router {
    /// Call this after editing or replacing the grid. Waiting trips keep their places.
    pub fn map_changed(&mut self) {
        self.lattices.clear();
    }

    /// Labels the connected regions for bodies of this radius, for [`may_reach`](Self::may_reach).
    ///
    /// It reads the whole map once for each body width after each change, and is otherwise next to free.
    pub fn prepare(&mut self, grid: &Grid, radius: f32) {
        if self.prepared(grid, radius).is_none() {
            self.lattice(grid, radius);
        }
    }

    /// False if the trip certainly has no route, judged without a search and ignoring the leash.
    ///
    /// It is always true for a radius that has not been [prepared](Self::prepare) since the map last changed.
    pub fn may_reach(&self, grid: &Grid, trip: &Trip) -> bool {
        let Some(lattice) = self.prepared(grid, trip.radius) else { return true };
        lattice.joins(trip) || {
            let trip = Trip { leash: None, ..*trip };
            // A body in a wall is about to be moved, and there is no telling to which side.
            !matches!(glance(grid, lattice, &trip), ControlFlow::Break(None)) || !grid.fits(trip.from, trip.radius)
        }
    }

    /// Queues a trip for [`run`](Self::run). Asking again updates the trip and keeps the place in the queue.
    pub fn request(&mut self, who: u64, trip: Trip) {
        self.queue.put(who, trip);
    }

    /// Withdraws a request, if there is one.
    pub fn cancel(&mut self, who: u64) {
        self.queue.remove(who);
    }

    /// Works on the queue, first come first served, for about `budget` nodes. Returns the nodes spent.
    ///
    /// `done` hears each answer once; `None` means that there is no route. Trips with the same goal, range and body
    /// width share one search, and a search that runs out of budget resumes in the next call.
    ///
    /// A trip's search starts again only once for a changed map or a goal that moved far. So while things keep
    /// changing, a route that took several calls may lead to where the goal was, or up to a door that has closed since.
    pub fn run(&mut self, grid: &Grid, budget: u32, mut done: impl FnMut(u64, Option<Route>)) -> u32 {
        let mut spent = 0;
        self.review_party(grid);
        while spent < budget {
            let Some(mut party) = self.party.take().or_else(|| self.next_party(grid)) else { break };
            let current = self.lattice(grid, party.trip.radius);
            party.aim_at_crowd(&self.queue);
            while spent < budget
                && let Some(request) = party.members.front().and_then(|ticket| self.queue.requests.get_mut(ticket))
            {
                let (verdict, nodes) = party.serve(grid, &current, &mut self.queued_search, request, budget - spent);
                spent += nodes.max(1);
                match verdict {
                    Verdict::Wait => continue,
                    Verdict::Unsuited => request.particular = true,
                    Verdict::Answer(route) => {
                        let who = request.who;
                        self.queue.remove(who);
                        done(who, route);
                    }
                }
                party.members.pop_front();
            }
            self.party = Some(party).filter(|party| !party.members.is_empty());
        }
        spent
    }

    /// Finds one route now, however long it takes. The queue is not disturbed.
    pub fn route(&mut self, grid: &Grid, trip: &Trip) -> Option<Route> {
        let lattice = self.lattice(grid, trip.radius);
        let entry = match glance(grid, &lattice, trip) {
            ControlFlow::Break(answer) => return answer,
            ControlFlow::Continue(entry) => entry,
        };
        let goal = Goal { lattice: &lattice, trip, leeway: leeway(grid, trip) };
        self.direct_search.start(&goal);
        let outcome = self.direct_search.reach(grid, &goal, entry, Aim::at(entry), u64::MAX);
        matches!(outcome, Outcome::Found).then(|| Route::new(self.direct_search.trace(grid, &goal, trip.from, entry)))
    }

    fn prepared(&self, grid: &Grid, radius: f32) -> Option<&Arc<Lattice>> {
        let footprint = grid.frame.footprint(radius);
        self.lattices.iter().find(|lattice| lattice.footprint == footprint && lattice.frame == grid.frame)
    }

    fn lattice(&mut self, grid: &Grid, radius: f32) -> Arc<Lattice> {
        self.prepared(grid, radius).cloned().unwrap_or_else(|| {
            let lattice = Arc::new(Lattice::new(grid, grid.frame.footprint(radius)));
            self.lattices.retain(|lattice| lattice.frame == grid.frame);
            self.lattices.push(lattice.clone());
            lattice
        })
    }

    /// Whether a lattice was made since the map last changed.
    fn is_current(&self, lattice: &Arc<Lattice>) -> bool {
        self.lattices.iter().any(|current| Arc::ptr_eq(current, lattice))
    }

    fn next_party(&mut self, grid: &Grid) -> Option<Party> {
        let (members, trip) = self.queue.next_party(&grid.frame)?;
        let trips = members.iter().filter_map(|ticket| self.queue.requests.get(ticket)).map(|request| &request.trip);
        let leeway = trips.map(|trip| leeway(grid, trip)).fold(0.0, f64::max);
        let lattice = self.lattice(grid, trip.radius);
        Some(Party { size: members.len(), members, trip, leeway, lattice, started: false, crowd: None })
    }

    /// Takes out of an unfinished search the members that it no longer serves. They keep their places in the queue.
    fn review_party(&mut self, grid: &Grid) {
        let Some(mut party) = self.party.take().filter(|party| party.lattice.frame == grid.frame) else { return };
        let same_map = self.is_current(&party.lattice);
        party.members.retain(|ticket| {
            let Some(request) = self.queue.requests.get_mut(ticket) else { return false };
            let (old, new) = (&party.trip, &request.trip);
            let drift = (4.0 * grid.cell_size()).max(new.from.distance(new.to) / 4.0);
            let same_goal = old.to.distance(new.to) <= drift && old.range == new.range;
            let leaves = !(request.restarted || same_map && same_goal);
            request.restarted |= leaves;
            !leaves && grid.frame.footprint(new.radius) == party.lattice.footprint
        });
        self.party = Some(party);
    }
}

fn leeway(grid: &Grid, trip: &Trip) -> f64 {
    trip.leash.map_or(0.0, |leash| leash.leeway(&grid.frame, trip.from))
}

/// Answers a trip that needs no search, or else gives the node that a search must reach.
fn glance(grid: &Grid, lattice: &Lattice, trip: &Trip) -> ControlFlow<Option<Route>, IVec2> {
    if !trip.is_possible(&grid.frame) {
        return ControlFlow::Break(None);
    }
    if let Some(end) = trip.end_from(grid, trip.from) {
        return ControlFlow::Break(Some(if end == trip.from { Route::default() } else { Route::new(vec![end]) }));
    }
    let entry = lattice.entry(grid, trip);
    let entry = entry.filter(|&entry| lattice.joins(trip) || lattice.ends_in_region(grid, trip, entry));
    entry.map_or(ControlFlow::Break(None), ControlFlow::Continue)
}

/// The requests that share the search under way.
struct Party {
    members: VecDeque<Ticket>,
    /// How many members there were at first.
    size: usize,
    /// The goal and the map are kept as they were at first, so that the search ends however they change.
    trip: Trip,
    lattice: Arc<Lattice>,
    leeway: f64,
    started: bool,
    crowd: Option<Aim>,
}

enum Verdict {
    Answer(Option<Route>),
    /// The shared search cannot tell, but one for this very trip can.
    Unsuited,
    Wait,
}

impl Party {
    fn aim_at_crowd(&mut self, queue: &Queue) {
        let starts = self.members.iter().filter_map(|ticket| queue.requests.get(ticket));
        let aims = starts.map(|request| Aim::at(self.lattice.node_at(request.trip.from)));
        self.crowd = aims.reduce(Aim::union).filter(|_| self.members.len() > FEW);
    }

    /// Works for one member, and says how many nodes that took.
    fn serve(
        &mut self,
        grid: &Grid,
        current: &Lattice,
        search: &mut Search,
        request: &Request,
        budget: u32,
    ) -> (Verdict, u32) {
        let trip = &request.trip;
        let entry = match glance(grid, current, trip) {
            ControlFlow::Break(answer) => return (Verdict::Answer(answer), 0),
            ControlFlow::Continue(entry) => entry,
        };
        let goal = Goal { lattice: &self.lattice, trip: &self.trip, leeway: self.leeway };
        if !std::mem::replace(&mut self.started, true) {
            search.start(&goal);
        }
        let (before, patience) = (search.spent(), self.patience(trip));
        let limit = patience.min(before + u64::from(budget));
        let points = match search.reach(grid, &goal, entry, self.crowd.unwrap_or(Aim::at(entry)), limit) {
            Outcome::OutOfBudget if limit < patience => return (Verdict::Wait, budget),
            Outcome::OutOfBudget | Outcome::NoRoute => None,
            Outcome::Found => self.adapt(grid, trip, search.trace(grid, &goal, trip.from, entry)),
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
