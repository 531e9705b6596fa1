//! Serving one queue: in order, but letting short searches past when it is long.

use std::collections::BTreeSet;

use super::party::{Party, Verdict};
use super::{Charts, leeway, search_alone};
use crate::grid::Grid;
use crate::queue::Queue;
use crate::route::Route;
use crate::search::Search;

/// The most nodes that a search may take out of its turn: a room of 64 cells by 64.
const SHORT: u32 = 4096;
/// How many cells a goal may move before what is known of the search for it no longer holds.
const DRIFT: f32 = 4.0;

/// A queue, and the search for its earliest trips.
#[derive(Default)]
pub(super) struct Desk {
    pub(super) queue: Queue,
    pub(super) party: Option<Party>,
    pub(super) search: Search,
}

/// What both desks work with.
pub(super) struct Tools<'a> {
    pub(super) grid: &'a Grid,
    pub(super) charts: &'a mut Charts,
    /// For searches that are never resumed.
    pub(super) spare: &'a mut Search,
    pub(super) done: &'a mut dyn FnMut(u64, Option<Route>),
}

impl Desk {
    /// Spends up to `budget` nodes, at least three quarters of them in the order of the queue. Returns the nodes spent.
    pub(super) fn serve(&mut self, tools: &mut Tools, budget: u32) -> u32 {
        let mut spent = self.serve_in_order(tools, budget - budget / 4);
        spent += self.serve_short_trips(tools, budget / 4);
        spent + self.serve_in_order(tools, budget - spent)
    }

    pub(super) fn serve_in_order(&mut self, tools: &mut Tools, budget: u32) -> u32 {
        let mut spent = 0;
        while spent < budget {
            let Some(mut party) = self.party.take().or_else(|| self.next_party(tools)) else { break };
            let current = tools.charts.get(party.trip.body(tools.grid));
            party.aim_at_crowd(&self.queue);
            while spent < budget
                && let Some(request) = party.members.front().and_then(|ticket| self.queue.requests.get_mut(ticket))
            {
                let (verdict, nodes) = party.serve(tools.grid, current, &mut self.search, request, budget - spent);
                spent += nodes.max(1);
                match verdict {
                    Verdict::Wait => continue,
                    Verdict::Unsuited => request.particular = true,
                    Verdict::Answer(route) => {
                        let who = request.who;
                        self.queue.remove(who);
                        (tools.done)(who, route);
                    }
                }
                party.members.pop_front();
            }
            self.party = Some(party).filter(|party| !party.members.is_empty());
        }
        spent
    }

    /// Gives each waiting trip one short search of its own, those that look shortest first.
    fn serve_short_trips(&mut self, tools: &mut Tools, budget: u32) -> u32 {
        let (limit, drift) = (SHORT.min(budget), DRIFT * tools.grid.cell_size());
        let in_hand: BTreeSet<_> = self.party.iter().flat_map(|party| &party.members).collect();
        let untried = self.queue.requests.iter().filter(|(ticket, request)| {
            !in_hand.contains(ticket) && request.tried_for.is_none_or(|goal| goal.distance(request.trip.to) > drift)
        });
        let mut order: Vec<_> = untried.map(|(&ticket, request)| (request.trip.span(), ticket)).collect();
        order.sort_by(|one, other| one.0.total_cmp(&other.0));

        let mut spent = 0;
        for (_, ticket) in order {
            if limit == 0 || budget - spent < limit {
                break;
            }
            let Some(request) = self.queue.requests.get_mut(&ticket) else { continue };
            let chart = tools.charts.get(request.trip.body(tools.grid));
            let (answer, nodes) = search_alone(tools.grid, chart, tools.spare, &request.trip, limit.into());
            spent += nodes.max(1) as u32;
            request.tried_for = Some(request.trip.to);
            if let Some(route) = answer {
                let who = request.who;
                self.queue.remove(who);
                (tools.done)(who, route);
            }
        }
        spent
    }

    fn next_party(&mut self, Tools { grid, charts, .. }: &mut Tools) -> Option<Party> {
        let (members, trip) = self.queue.next_party(&grid.frame)?;
        let trips = members.iter().filter_map(|ticket| self.queue.requests.get(ticket)).map(|request| &request.trip);
        let leeway = trips.map(|trip| leeway(grid, trip)).fold(0.0, f64::max);
        let lattice = charts.get(trip.body(grid)).lattice.clone();
        Some(Party {
            size: members.len(),
            members,
            trip,
            leeway,
            lattice,
            outdated: false,
            started: false,
            crowd: None,
        })
    }

    /// Takes out of an unfinished search the members that it no longer serves. They keep their places in the queue.
    pub(super) fn review_party(&mut self, grid: &Grid) {
        let Some(mut party) = self.party.take().filter(|party| party.lattice.frame == grid.frame) else { return };
        party.members.retain(|ticket| {
            let Some(request) = self.queue.requests.get_mut(ticket) else { return false };
            let (old, new) = (&party.trip, &request.trip);
            let drift = (DRIFT * grid.cell_size()).max(new.span() / 4.0);
            let same_goal = old.to.distance(new.to) <= drift && old.range == new.range;
            let leaves = !(request.restarted || !party.outdated && same_goal);
            request.restarted |= leaves;
            !leaves && party.lattice.suits(new.body(grid))
        });
        self.party = Some(party).filter(|party| !party.members.is_empty());
    }
}
