//! What a walker asks for: where it is, where it may end, and where it must stay.

use glam::{DVec2, Vec2};

use crate::body::Body;
use crate::grid::{Frame, Grid};
use crate::moves::Moves;

/// A journey for a [`Router`](crate::Router) to plan. A trip with a position that is not finite has no route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trip {
    pub(crate) from: Vec2,
    pub(crate) to: Vec2,
    pub(crate) radius: f32,
    pub(crate) moves: Moves,
    pub(crate) range: f32,
    pub(crate) height: Option<f32>,
    pub(crate) leash: Option<Leash>,
}

impl Trip {
    /// A trip that ends exactly on `to`. It has no route if a body of this radius does not fit there.
    pub fn new(from: Vec2, to: Vec2, radius: f32) -> Trip {
        Trip { from, to, radius: radius.max(0.0), moves: Moves::Walk, range: 0.0, height: None, leash: None }
    }

    /// Ends instead at the nearest place, by walking, that is within `range` of `to` and [sees](Grid::sees) it.
    ///
    /// `to` itself may be in water, in the face of a wall or in a gap too narrow for the body. However long the range,
    /// a search looks at places up to 256 cells from `to`.
    #[must_use]
    pub fn within(self, range: f32) -> Trip {
        Trip { range: range.max(0.0), ..self }
    }

    /// On a map with heights, it must also end on ground that is [`within`](Self::within) its range of this height.
    #[must_use]
    pub fn at_height(self, height: f32) -> Trip {
        Trip { height: Some(height), ..self }
    }

    /// Keeps every point of the route within `range` of `home`.
    ///
    /// A walker that starts outside the circle walks back in and then stays in. On the way it may stray further out
    /// by four cells, or by as much as it is outside already.
    #[must_use]
    pub fn leashed(self, home: Vec2, range: f32) -> Trip {
        Trip { leash: Some(Leash { home, range: range.max(0.0) }), ..self }
    }

    /// For a body that flies or swims. Without this it walks.
    #[must_use]
    pub fn moving(self, moves: Moves) -> Trip {
        Trip { moves, ..self }
    }

    #[inline]
    pub(crate) fn body<'a>(&self, grid: &'a Grid) -> Body<'a> {
        grid.body(self.radius, self.moves)
    }

    /// Its length as the crow flies.
    pub(crate) fn span(&self) -> f32 {
        self.from.distance(self.to)
    }

    /// False if the numbers alone rule out a route.
    pub(crate) fn is_possible(&self, frame: &Frame) -> bool {
        let in_reach = |leash: Leash| {
            leash.home.is_finite() && leash.excess(self.to) <= f64::from(self.range) + frame.slack * frame.cell_size
        };
        self.from.is_finite() && self.to.is_finite() && self.leash.is_none_or(in_reach)
    }

    /// Where the trip ends for a walker that goes straight there from `at`, if it can.
    pub(crate) fn end_from(&self, grid: &Grid, at: Vec2) -> Option<Vec2> {
        let frame = &grid.frame;
        let allowed = |end| {
            self.leash.is_none_or(|leash| leash.holds(end))
                && self.height.is_none_or(|height| grid.is_level_with(end, height, self.range))
        };
        let offset = at.as_dvec2() - self.to.as_dvec2();
        let distance = offset.length();
        // Stopping a little inside the range keeps the end in range however the caller rounds the distance.
        let range = (f64::from(self.range) - 2.0 * frame.slack * frame.cell_size).max(0.0);
        if distance <= range {
            return (allowed(at) && grid.sees(at, self.to)).then_some(at);
        }
        let in_range = |direction: DVec2| (self.to.as_dvec2() + direction * range).as_vec2();
        // A goal just beyond a shore or a wall may be in range only from the point squarely opposite. Such a point is
        // left to the node nearest to it, or the last leg would be a detour that the search has not counted.
        let squarely = [DVec2::X, DVec2::Y].into_iter().map(|axis| in_range(axis.copysign(offset)));
        let squarely = squarely.filter(|&end| range > 0.0 && frame.cells((end - at).abs().max_element()) <= 0.5);
        std::iter::once(in_range(offset / distance))
            .chain(squarely)
            .find(|&end| allowed(end) && self.body(grid).can_walk(at, end) && grid.sees(end, self.to))
    }
}

/// The circle that a route must stay in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Leash {
    pub(crate) home: Vec2,
    pub(crate) range: f32,
}

impl Leash {
    /// How far outside the circle a point is; negative inside.
    pub(crate) fn excess(&self, point: Vec2) -> f64 {
        point.as_dvec2().distance(self.home.as_dvec2()) - f64::from(self.range)
    }

    pub(crate) fn holds(&self, point: Vec2) -> bool {
        self.excess(point) <= 0.0
    }

    /// How far outside the circle a walker that starts at `from` may go before it is back in.
    pub(crate) fn leeway(&self, frame: &Frame, from: Vec2) -> f64 {
        let excess = self.excess(from);
        if excess > frame.slack * frame.cell_size { excess + excess.max(4.0 * frame.cell_size) } else { 0.0 }
    }

    pub(crate) fn allows(&self, frame: &Frame, from: Vec2, points: &[Vec2]) -> bool {
        let leeway = self.leeway(frame, from);
        let mut after_return = points.iter().skip_while(|&&point| !self.holds(point) && self.excess(point) <= leeway);
        points.last().is_none_or(|&end| self.holds(end)) && after_return.all(|&point| self.holds(point))
    }
}
