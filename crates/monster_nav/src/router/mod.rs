//! Answering trips: at once where a glance will do, otherwise by searches that are shared and budgeted.

mod charts;
mod desk;
mod party;
#[cfg(feature = "serde")]
pub(crate) mod saving;

use std::fmt;
use std::ops::ControlFlow;

use self::charts::{Chart, Charts};
use self::desk::{Desk, Tools};
use crate::body::Body;
use crate::grid::Grid;
use crate::moves::Moves;
use crate::route::Route;
use crate::search::{Aim, Goal, Outcome, Search};
use crate::trip::Trip;

/// Urgent trips leave one part in this many of a budget to the others, so that those are served in the end.
const RESERVE: u32 = 8;

/// Finds routes on one [`Grid`].
///
/// A route is no longer than the shortest way from cell to cell with eight neighbours and no cut corners. A body wider
/// than a cell needs a free square of whole cells: radius 0.9 passes a two-cell gap, but not a one-cell gap.
#[derive(Default)]
pub struct Router {
    charts: Charts,
    urgent: Desk,
    ordinary: Desk,
    /// For searches that are never resumed, so that they do not undo what a desk has begun.
    spare: Search,
}

impl fmt::Debug for Router {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let waiting = self.urgent.queue.requests.len() + self.ordinary.queue.requests.len();
        f.debug_struct("Router").field("waiting", &waiting).finish_non_exhaustive()
    }
}

impl Router {
    /// Call this after editing or replacing the grid. Waiting trips keep their places.
    pub fn map_changed(&mut self) {
        self.charts.map_changed();
        for party in [&mut self.urgent.party, &mut self.ordinary.party].into_iter().flatten() {
            party.outdated = true;
        }
    }

    /// [`prepare_for`](Self::prepare_for) a body that walks.
    pub fn prepare(&mut self, grid: &Grid, radius: f32) {
        self.prepare_for(grid.body(radius, Moves::Walk));
    }

    /// Labels the connected regions for bodies like this one, for [`may_reach`](Self::may_reach).
    ///
    /// It reads the whole map once for each body width. After a change it reads only the part that changed, provided
    /// that the width was used since the change before.
    pub fn prepare_for(&mut self, body: Body) {
        self.charts.get(body);
    }

    /// False if the trip certainly has no route, judged without a search and ignoring the leash.
    ///
    /// It is always true for a body that has not been [prepared for](Self::prepare_for) since the map last changed.
    pub fn may_reach(&self, grid: &Grid, trip: &Trip) -> bool {
        if trip.body(grid).is_in_a_clearing(trip.from, trip.to) {
            return true;
        }
        let Some(chart) = self.charts.prepared(trip.body(grid)) else { return true };
        chart.joins(trip) || {
            let trip = Trip { leash: None, ..*trip };
            // A body in a wall is about to be moved, and there is no telling to which side.
            !matches!(chart.glance(grid, &trip), ControlFlow::Break(None)) || !trip.body(grid).fits(trip.from)
        }
    }

    /// Queues a trip for [`run`](Self::run). Asking again updates the trip and keeps the place in the queue.
    pub fn request(&mut self, who: u64, trip: Trip) {
        self.urgent.queue.remove(who);
        self.ordinary.queue.put(who, trip);
    }

    /// As [`request`](Self::request), for a trip that is served before the others: that of a unit in combat, say.
    pub fn request_urgently(&mut self, who: u64, trip: Trip) {
        self.ordinary.queue.remove(who);
        self.urgent.queue.put(who, trip);
    }

    /// Withdraws a request, if there is one.
    pub fn cancel(&mut self, who: u64) {
        self.urgent.queue.remove(who);
        self.ordinary.queue.remove(who);
    }

    /// Works on the waiting trips for at most `budget` nodes. Returns the nodes spent.
    ///
    /// Urgent trips come first, and leave the others an eighth of the budget. Of each kind, trips are served in the order
    /// in which they came, but those that need only a short search go past a queue that the budget does not clear.
    ///
    /// `done` hears each answer once; `None` means that there is no route. Trips with the same goal, range, body width
    /// and way of moving share one search, and a search that runs out of budget resumes in the next call.
    ///
    /// A trip's search starts again only once for a changed map or a goal that moved far. So while things keep
    /// changing, a route that took several calls may lead to where the goal was, or up to a door that has closed since.
    pub fn run(&mut self, grid: &Grid, budget: u32, mut done: impl FnMut(u64, Option<Route>)) -> u32 {
        let Self { charts, urgent, ordinary, spare } = self;
        urgent.review_party(grid);
        ordinary.review_party(grid);
        let reserve = if ordinary.queue.requests.is_empty() { 0 } else { budget.div_ceil(RESERVE).min(budget / 2) };
        let mut tools = Tools { grid, charts, spare, done: &mut done };
        let mut spent = urgent.serve(&mut tools, budget - reserve);
        spent += ordinary.serve(&mut tools, budget - spent);
        spent + urgent.serve_in_order(&mut tools, budget - spent)
    }

    /// Finds one route now, however long it takes. The queue is not disturbed.
    pub fn route(&mut self, grid: &Grid, trip: &Trip) -> Option<Route> {
        search_alone(grid, self.charts.get(trip.body(grid)), &mut self.spare, trip, u64::MAX).0.flatten()
    }
}

/// The answer for one trip, unless it takes more than `limit` nodes, and how many it took.
fn search_alone(
    grid: &Grid,
    chart: &Chart,
    search: &mut Search,
    trip: &Trip,
    limit: u64,
) -> (Option<Option<Route>>, u64) {
    let entry = match chart.glance(grid, trip) {
        ControlFlow::Break(answer) => return (Some(answer), 0),
        ControlFlow::Continue(entry) => entry,
    };
    let goal = Goal::new(&chart.lattice, trip, leeway(grid, trip));
    search.start(&goal);
    let answer = match search.reach(grid, &goal, entry, Aim::at(entry), limit) {
        Outcome::Found(way) => Some(Some(Route::new(search.trace(grid, &goal, trip.from, entry, way)))),
        Outcome::NoRoute => Some(None),
        Outcome::OutOfBudget => None,
    };
    (answer, search.spent())
}

fn leeway(grid: &Grid, trip: &Trip) -> f64 {
    trip.leash.map_or(0.0, |leash| leash.leeway(&grid.frame, trip.from))
}
