//! The stops that a search has gone on from. Each has a way to the goal, through earlier ones.

use glam::{I16Vec2, IVec2};

use crate::lattice::STEPS;

// The costs of steps. Their ratio is √2 to one part in 100,000, and the longest possible route still fits a `u32`.
pub(super) const STRAIGHT: u32 = 169;
pub(super) const DIAGONAL: u32 = 239;

/// The number of a [`Stop`] in its trail.
pub(super) type StopId = u32;

/// The origin of a node from which the trip ends, and the end of a list.
pub(super) const NONE: StopId = StopId::MAX;

/// A way to a node.
#[derive(Clone, Copy)]
pub(super) struct Stop {
    pub(super) node: I16Vec2,
    pub(super) cost: u32,
    /// The stop from which it came in a straight line.
    pub(super) origin: StopId,
    /// Which of `STEPS` led here, if it has an origin.
    pub(super) step: u32,
}

impl Stop {
    /// The way that goes on from this one, whose number is `id`, by `count` of one of `STEPS`.
    #[inline]
    pub(super) fn then(self, id: StopId, step: u32, count: i32) -> Stop {
        let node = (self.node.as_ivec2() + STEPS[step as usize % 8] * count).as_i16vec2();
        let cost = self.cost + count as u32 * if step.is_multiple_of(2) { STRAIGHT } else { DIAGONAL };
        Stop { node, cost, origin: id, step }
    }
}

#[derive(Default)]
pub(super) struct Trail {
    pub(super) stops: Vec<Stop>,
    /// For each row, and each column, its latest stop. A search for one walker never needs them.
    latest: [Vec<StopId>; 2],
    /// For each stop that `latest` knows of, the one before it in its row and the one in its column.
    earlier: Vec<[StopId; 2]>,
}

impl Trail {
    pub(super) fn clear(&mut self) {
        self.latest.iter_mut().for_each(Vec::clear);
        self.earlier.clear();
        self.stops.clear();
    }

    #[inline]
    pub(super) fn add(&mut self, stop: Stop) -> StopId {
        self.stops.push(stop);
        self.stops.len() as StopId - 1
    }

    /// A stop, and then each that its way goes through.
    pub(super) fn way_from(&self, id: StopId) -> impl Iterator<Item = &Stop> {
        std::iter::successors(self.stops.get(id as usize), |stop| self.stops.get(stop.origin as usize))
    }

    /// The stops in the row and the column of a node.
    pub(super) fn in_line_with(&mut self, node: IVec2) -> impl Iterator<Item = (StopId, Stop)> {
        for (id, stop) in self.stops.iter().enumerate().skip(self.earlier.len()) {
            self.earlier.push([0, 1].map(|axis| {
                let (latest, line) = (&mut self.latest[axis], stop.node[axis] as usize);
                latest.resize(latest.len().max(line + 1), NONE);
                std::mem::replace(&mut latest[line], id as StopId)
            }));
        }
        let Self { stops, latest, earlier } = &*self;
        let line = move |axis: usize| {
            let first = latest[axis].get(node[axis] as usize).copied();
            std::iter::successors(first, move |&id| Some(earlier.get(id as usize)?[axis]))
        };
        line(0).chain(line(1)).filter_map(|id| Some((id, *stops.get(id as usize)?)))
    }
}
