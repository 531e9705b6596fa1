//! The trips that wait for a route, and which of them can share a search.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec2;

use crate::grid::Frame;
use crate::trip::Trip;

/// A place in the queue. Lower is earlier.
pub(crate) type Ticket = u64;

pub(crate) struct Request {
    pub(crate) who: u64,
    pub(crate) trip: Trip,
    /// A shared search did not suit it, so it needs one with its own radius and leash.
    pub(crate) particular: bool,
    /// It has left one outdated search. It sees the next one through, so that it cannot starve.
    pub(crate) restarted: bool,
    /// The goal for which a short search was not enough.
    pub(crate) tried_for: Option<Vec2>,
}

/// Trips whose keys agree on the first `SHARED` words have the same goal, range, height, footprint and way of moving.
type Key = [u32; 10];
const SHARED: usize = 6;

fn key(frame: &Frame, trip: &Trip) -> Key {
    let [x, y, leash] = trip.leash.map_or([0.0, 0.0, -1.0], |leash| [leash.home.x, leash.home.y, leash.range]);
    let (footprint, moves) = (frame.footprint(trip.radius) as f32, f32::from(trip.moves as u8));
    [trip.to.x, trip.to.y, trip.range, trip.height.unwrap_or(f32::NAN), footprint, moves, trip.radius, x, y, leash]
        .map(f32::to_bits)
}

#[derive(Default)]
pub(crate) struct Queue {
    pub(crate) requests: BTreeMap<Ticket, Request>,
    tickets: BTreeMap<u64, Ticket>,
    issued: Ticket,
    /// Sorted, and built when needed: waiting units change their trips far more often than searches begin.
    by_key: Vec<(Key, Ticket)>,
    sorted_for: Option<Frame>,
}

impl Queue {
    pub(crate) fn put(&mut self, who: u64, trip: Trip) -> &mut Request {
        self.issued += 1;
        self.sorted_for = None;
        let ticket = *self.tickets.entry(who).or_insert(self.issued);
        let new = Request { who, trip, particular: false, restarted: false, tried_for: None };
        let request = self.requests.entry(ticket).or_insert(new);
        request.trip = trip;
        request
    }

    #[cfg(feature = "serde")]
    pub(crate) fn ticket(&self, who: u64) -> Option<Ticket> {
        self.tickets.get(&who).copied()
    }

    pub(crate) fn remove(&mut self, who: u64) {
        if let Some(ticket) = self.tickets.remove(&who) {
            self.requests.remove(&ticket);
        }
    }

    /// The earliest request and all that can share its search, the nearest first, with a trip that stands for them all.
    pub(crate) fn next_party(&mut self, frame: &Frame) -> Option<(VecDeque<Ticket>, Trip)> {
        let (_, first) = self.requests.first_key_value()?;
        if self.sorted_for.replace(*frame) != Some(*frame) {
            self.by_key.clear();
            self.by_key.extend(self.requests.iter().map(|(&ticket, request)| (key(frame, &request.trip), ticket)));
            self.by_key.sort_unstable();
        }
        let whole = key(frame, &first.trip);
        let wanted = if first.particular { &whole } else { &whole[..SHARED] };
        let start = self.by_key.partition_point(|(key, _)| &key[..wanted.len()] < wanted);
        let (mut members, mut common) = (Vec::new(), first.trip);
        for (_, ticket) in self.by_key[start..].iter().take_while(|(key, _)| key.starts_with(wanted)) {
            if let Some(request) = self.requests.get(ticket).filter(|request| first.particular || !request.particular) {
                members.push((request.trip.span(), *ticket));
                common.radius = common.radius.max(request.trip.radius);
                common.leash = common.leash.filter(|&leash| request.trip.leash == Some(leash));
            }
        }
        members.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
        Some((members.into_iter().map(|(_, ticket)| ticket).collect(), common))
    }
}
