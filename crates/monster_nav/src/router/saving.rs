//! The work that a router has in hand, as plain data.
//!
//! A search that is under way is saved as the few choices that steered it, and is run again to the same point. That is
//! far smaller than its marks and its open list, and no data can describe a search that could not have happened.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Charts, Desk, Router, party::Party};
use crate::grid::Grid;
use crate::lattice::Lattice;
use crate::moves::Moves;
use crate::queue::Request;
use crate::search::{Goal, History};
use crate::trip::Trip;

/// A [`Router`]'s queues and unfinished searches, from [`Router::save`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedRouter {
    urgent: SavedDesk,
    ordinary: SavedDesk,
}

impl SavedRouter {
    /// Rises whenever the serde form changes. Store it beside that, and start with an empty router if it has changed.
    pub const LAYOUT: u32 = 1;
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct SavedDesk {
    /// In the order of the queue.
    requests: Vec<SavedRequest>,
    party: Option<SavedParty>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedRequest {
    who: u64,
    trip: SavedTrip,
    particular: bool,
    restarted: bool,
    tried_for: Option<[f32; 2]>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct SavedParty {
    members: Vec<u64>,
    size: u32,
    trip: SavedTrip,
    leeway: f64,
    /// If the map has changed since the search began, the nodes that were open then and are not now, or the reverse.
    changed_nodes: Option<Vec<[u16; 2]>>,
    search: Option<History>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
struct SavedTrip {
    from: [f32; 2],
    to: [f32; 2],
    radius: f32,
    moves: Moves,
    range: f32,
    height: Option<f32>,
    leash: Option<([f32; 2], f32)>,
}

impl From<Trip> for SavedTrip {
    fn from(Trip { from, to, radius, moves, range, height, leash }: Trip) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            radius,
            moves,
            range,
            height,
            leash: leash.map(|leash| (leash.home.into(), leash.range)),
        }
    }
}

impl From<SavedTrip> for Trip {
    fn from(SavedTrip { from, to, radius, moves, range, height, leash }: SavedTrip) -> Self {
        let trip = Trip { height, ..Trip::new(from.into(), to.into(), radius).moving(moves).within(range) };
        leash.map_or(trip, |(home, range)| trip.leashed(home.into(), range))
    }
}

impl Router {
    /// The waiting trips and, given the grid, the unfinished searches.
    pub fn save(&self, grid: Option<&Grid>) -> SavedRouter {
        let Self { charts: _, urgent, ordinary, spare: _ } = self;
        SavedRouter { urgent: urgent.save(grid), ordinary: ordinary.save(grid) }
    }

    /// A router that gives the same answers, in the same calls, as the one that was saved. Pass the grid if it is as it
    /// was then. Without it the trips keep their places, and the unfinished searches start again.
    pub fn restore(saved: SavedRouter, grid: Option<&Grid>) -> Router {
        let mut charts = Charts::default();
        let [urgent, ordinary] = [saved.urgent, saved.ordinary].map(|desk| Desk::restore(desk, grid, &mut charts));
        Router { charts, urgent, ordinary, ..Router::default() }
    }
}

impl Desk {
    fn save(&self, grid: Option<&Grid>) -> SavedDesk {
        let Self { queue, party, search: _ } = self;
        let requests = queue.requests.values().map(|&Request { who, trip, particular, restarted, tried_for }| {
            SavedRequest { who, trip: trip.into(), particular, restarted, tried_for: tried_for.map(Into::into) }
        });
        let party = party.as_ref().zip(grid).filter(|(party, grid)| party.lattice.frame == grid.frame);
        let party = party.map(|(party, grid)| self.save_party(party, grid));
        SavedDesk { requests: requests.collect(), party }
    }

    fn save_party(&self, party: &Party, grid: &Grid) -> SavedParty {
        let Party { members, size, trip, lattice, outdated, leeway, started, crowd: _ } = party;
        let changed_nodes = lattice.changed_nodes(grid);
        SavedParty {
            members: members.iter().filter_map(|ticket| Some(self.queue.requests.get(ticket)?.who)).collect(),
            size: *size as u32,
            trip: (*trip).into(),
            leeway: *leeway,
            changed_nodes: (*outdated || !changed_nodes.is_empty()).then_some(changed_nodes),
            search: started.then(|| self.search.history()),
        }
    }

    fn restore(saved: SavedDesk, grid: Option<&Grid>, charts: &mut Charts) -> Desk {
        let mut desk = Desk::default();
        for SavedRequest { who, trip, particular, restarted, tried_for } in saved.requests {
            let (trip, tried_for) = (trip.into(), tried_for.map(Into::into));
            *desk.queue.put(who, trip) = Request { who, trip, particular, restarted, tried_for };
        }
        desk.party = saved.party.zip(grid).map(|(party, grid)| desk.restore_party(party, grid, charts));
        desk
    }

    fn restore_party(&mut self, saved: SavedParty, grid: &Grid, charts: &mut Charts) -> Party {
        let SavedParty { members, size, trip, leeway, changed_nodes, search } = saved;
        let trip = Trip::from(trip);
        let outdated = changed_nodes.is_some();
        let lattice = match changed_nodes {
            Some(nodes) => Arc::new(Lattice::before(trip.body(grid), &nodes)),
            None => charts.get(trip.body(grid)).lattice.clone(),
        };
        if let Some(history) = &search {
            self.search.replay(&Goal::new(&lattice, &trip, leeway), history);
        }
        let members = members.into_iter().filter_map(|who| self.queue.ticket(who)).collect();
        Party { members, size: size as usize, trip, lattice, outdated, leeway, started: search.is_some(), crowd: None }
    }
}
