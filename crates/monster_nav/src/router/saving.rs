//! The work that a router has in hand, as plain data.
//!
//! A search that is under way is saved as the few choices that steered it, and is run again to the same point. That is
//! far smaller than its marks and its open list, and no data can describe a search that could not have happened.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Party, Router};
use crate::grid::Grid;
use crate::lattice::Lattice;
use crate::search::{Goal, History};
use crate::trip::Trip;

/// A [`Router`]'s queue and unfinished search, from [`Router::save`].
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SavedRouter {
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
    range: f32,
    leash: Option<([f32; 2], f32)>,
}

impl From<Trip> for SavedTrip {
    fn from(Trip { from, to, radius, range, leash }: Trip) -> Self {
        Self {
            from: from.into(),
            to: to.into(),
            radius,
            range,
            leash: leash.map(|leash| (leash.home.into(), leash.range)),
        }
    }
}

impl From<SavedTrip> for Trip {
    fn from(SavedTrip { from, to, radius, range, leash }: SavedTrip) -> Self {
        let trip = Trip::new(from.into(), to.into(), radius).within(range);
        leash.map_or(trip, |(home, range)| trip.leashed(home.into(), range))
    }
}

impl Router {
    /// The waiting trips and, given the grid, the unfinished search.
    pub fn save(&self, grid: Option<&Grid>) -> SavedRouter {
        let Self { lattices: _, queue, party, queued_search: _, direct_search: _ } = self;
        let requests = queue.requests.values().map(|&crate::queue::Request { who, trip, particular, restarted }| {
            SavedRequest { who, trip: trip.into(), particular, restarted }
        });
        let party = party.as_ref().zip(grid).filter(|(party, grid)| party.lattice.frame == grid.frame);
        SavedRouter { requests: requests.collect(), party: party.map(|(party, grid)| self.save_party(party, grid)) }
    }

    fn save_party(&self, party: &Party, grid: &Grid) -> SavedParty {
        let Party { members, size, trip, lattice, leeway, started, crowd: _ } = party;
        let changed_nodes = lattice.changed_nodes(grid);
        SavedParty {
            members: members.iter().filter_map(|ticket| Some(self.queue.requests.get(ticket)?.who)).collect(),
            size: *size as u32,
            trip: (*trip).into(),
            leeway: *leeway,
            changed_nodes: (!self.is_current(lattice) || !changed_nodes.is_empty()).then_some(changed_nodes),
            search: started.then(|| self.queued_search.history()),
        }
    }

    /// A router that gives the same answers, in the same calls, as the one that was saved. Pass the grid if it is as it
    /// was then. Without it the trips keep their places, and the unfinished search starts again.
    pub fn restore(saved: SavedRouter, grid: Option<&Grid>) -> Router {
        let mut router = Router::default();
        for SavedRequest { who, trip, particular, restarted } in saved.requests {
            let request = router.queue.put(who, trip.into());
            (request.particular, request.restarted) = (particular, restarted);
        }
        router.party = saved.party.zip(grid).map(|(party, grid)| router.restore_party(party, grid));
        router
    }

    fn restore_party(&mut self, saved: SavedParty, grid: &Grid) -> Party {
        let SavedParty { members, size, trip, leeway, changed_nodes, search } = saved;
        let trip = Trip::from(trip);
        let lattice = match changed_nodes {
            Some(nodes) => Arc::new(Lattice::before(grid, grid.frame.footprint(trip.radius), &nodes)),
            None => self.lattice(grid, trip.radius),
        };
        if let Some(history) = &search {
            self.queued_search.replay(&Goal { lattice: &lattice, trip: &trip, leeway }, history);
        }
        let members = members.into_iter().filter_map(|who| self.queue.ticket(who)).collect();
        Party { members, size: size as usize, trip, lattice, leeway, started: search.is_some(), crowd: None }
    }
}
