//! What a search looks for, and which moves from a node can be part of a shortest way there.

use glam::{DVec2, IVec2};

use super::trail::{NONE, Stop};
use crate::lattice::{Lattice, Run, STEPS};
use crate::trip::Trip;

/// How many cells inside a leash its rim begins. Further in, the leash rules out no step.
const RIM: f64 = 2.0;

/// The bits for the straight ones of `STEPS`.
const STRAIGHTS: u8 = 0b0101_0101;

/// It stays the same from `Search::start` on.
pub(crate) struct Goal<'a> {
    pub(super) lattice: &'a Lattice,
    /// Its `from` plays no part.
    pub(super) trip: &'a Trip,
    /// How far outside the leash a walker may be on its way back in.
    leeway: f64,
    /// The middle and the radius, in nodes, of what lies within the leash's rim.
    inside: Option<(DVec2, f64)>,
}

impl<'a> Goal<'a> {
    pub(crate) fn new(lattice: &'a Lattice, trip: &'a Trip, leeway: f64) -> Self {
        let inside =
            trip.leash.map(|leash| (lattice.in_nodes(leash.home), (lattice.frame.cells(leash.range) - RIM).max(0.0)));
        Goal { lattice, trip, leeway, inside }
    }

    /// Whether a node is on the rim of the leash or beyond it.
    #[inline]
    pub(super) fn is_hemmed_in(&self, node: IVec2) -> bool {
        self.inside.is_some_and(|(middle, radius)| node.as_dvec2().distance_squared(middle) >= radius * radius)
    }

    /// One bit for each of `STEPS` that is worth taking from a stop.
    #[inline]
    pub(super) fn onward(&self, stop: &Stop, hemmed_in: bool) -> u8 {
        let (node, step) = (stop.node.as_ivec2(), stop.step);
        let open = self.lattice.open_round(node);
        let exits = open & (STRAIGHTS | open.rotate_left(1) & open.rotate_right(1));
        // Bit 0 is straight on. A sharper turn than these is always longer than a way that skips this node.
        let turns: u8 = if stop.origin == NONE {
            u8::MAX
        } else if !step.is_multiple_of(2) {
            0b1000_0011
        } else if hemmed_in {
            0b1100_0111
        } else {
            // Turning off a straight is no better than turning a node earlier, unless a wall was in the way there.
            let walls = !open.rotate_right(step);
            1 | ((walls >> 3 & 1) * 0b0000_0110) | ((walls >> 5 & 1) * 0b1100_0000)
        };
        let steps = exits & turns.rotate_left(step);
        if hemmed_in { steps & self.leashed_steps(node) } else { steps }
    }

    /// The steps that the leash allows. The search runs backwards, so it may leave the circle but never re-enter it.
    fn leashed_steps(&self, node: IVec2) -> u8 {
        let excess = |node| self.trip.leash.map_or(0.0, |leash| leash.excess(self.lattice.position(node)));
        let here = excess(node);
        STEPS.iter().rev().fold(0, |bits, &step| {
            let there = excess(node + step);
            bits << 1 | u8::from(there <= self.leeway && (here <= 0.0 || there > 0.0))
        })
    }

    /// Whether a walker may go straight from its node to one in its row or column.
    pub(super) fn allows_straight(&self, from: IVec2, to: IVec2) -> bool {
        let in_leash = |node| self.trip.leash.is_none_or(|leash| leash.holds(self.lattice.position(node)));
        from == to || in_leash(from) && in_leash(to) && self.lattice.is_open_between(from, to)
    }

    /// Goes straight on from a node that is not hemmed in, up to a corner, a wall or the rim of the leash.
    #[inline(always)]
    pub(super) fn run(&self, node: IVec2, direction: IVec2) -> Run {
        let run = self.lattice.run(node, direction);
        let Some((middle, radius)) = self.inside.filter(|_| self.is_hemmed_in(node + direction * run.steps)) else {
            return run;
        };
        let (offset, direction) = (middle - node.as_dvec2(), direction.as_dvec2());
        let aside = offset.perp_dot(direction);
        let to_rim = offset.dot(direction) + (radius * radius - aside * aside).sqrt();
        Run { steps: (to_rim as i32).saturating_add(1).clamp(1, run.steps), goes_on: true }
    }
}
