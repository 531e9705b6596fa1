//! Where a round body can stand and walk.
//!
//! Positions are rounded to `f32`, so a walker that stops part-way is slightly off the line that was checked. Three
//! nested tolerances absorb that: lines that we choose are held to the tightest, lines that we are asked about to a
//! looser one, and standing still to the loosest. Wherever a body may stand it may also arrive and leave, as long as
//! it goes no deeper on the way.

use glam::{DVec2, IVec2, Vec2};

use crate::blockers::Blockers;
use crate::grid::{Grid, block, cell_of};
use crate::moves::Moves;

// How far a body may overlap a blocked cell, in multiples of the frame's slack.
const PLANNING: f64 = 0.5;
const WALKING: f64 = 1.0;
const STANDING: f64 = 4.0;

/// In cells: more than the rounding error of the `f64` geometry.
const HAIR: f64 = 1e-9;

/// A round body on a map, from [`Grid::body`].
#[derive(Clone, Copy, Debug)]
pub struct Body<'a> {
    pub(crate) grid: &'a Grid,
    pub(crate) radius: f32,
    pub(crate) moves: Moves,
}

impl Grid {
    /// A body on this map, to ask where it can stand and go. A negative or NaN radius counts as 0.
    #[inline]
    pub fn body(&self, radius: f32, moves: Moves) -> Body<'_> {
        Body { grid: self, radius, moves }
    }

    /// [`Body::fits`], for a body that walks.
    pub fn fits(&self, at: Vec2, radius: f32) -> bool {
        self.body(radius, Moves::Walk).fits(at)
    }

    /// [`Body::can_walk`], for a body that walks.
    pub fn can_walk(&self, from: Vec2, to: Vec2, radius: f32) -> bool {
        self.body(radius, Moves::Walk).can_walk(from, to)
    }

    /// [`Body::walk_until_blocked`], for a body that walks.
    pub fn walk_until_blocked(&self, from: Vec2, to: Vec2, radius: f32) -> Vec2 {
        self.body(radius, Moves::Walk).walk_until_blocked(from, to)
    }

    /// [`Body::nearest_fit`], for a body that walks.
    pub fn nearest_fit(&self, at: Vec2, radius: f32) -> Option<Vec2> {
        self.body(radius, Moves::Walk).nearest_fit(at)
    }
}

impl<'a> Body<'a> {
    /// A place to spawn at in an area: one in a straight line from the centre if there is room, or else on any free ground.
    /// `roll` gives a random point of the area.
    pub fn place_in_area(self, centre: Vec2, mut roll: impl FnMut() -> Vec2) -> Vec2 {
        let near_tries = if self.fits(centre) { 32 } else { 0 };
        let in_line = (0..near_tries).map(|_| roll()).find(|&place| self.can_walk(centre, place));
        in_line.or_else(|| (0..256).map(|_| roll()).find(|&place| self.fits(place))).unwrap_or(centre)
    }

    /// The map that it is on.
    pub fn grid(self) -> &'a Grid {
        self.grid
    }

    /// Whether it stands clear of every cell that blocks it. Touching is allowed.
    pub fn fits(self, at: Vec2) -> bool {
        self.is_in_a_clearing(at, at) || self.room(at).is_some()
    }

    /// Whether it stays clear of every cell that blocks it, all the way along a straight line.
    ///
    /// No corner is cut, even with radius 0, and a radius of half a cell passes a one-cell gap. Any point of an
    /// accepted line [`fits`](Self::fits) and can be walked on from. The cost is that of the cells crossed up to the
    /// first block.
    #[inline]
    pub fn can_walk(self, from: Vec2, to: Vec2) -> bool {
        self.is_in_a_clearing(from, to) || self.passes_blockers(from, to)
    }

    #[inline(always)]
    pub(crate) fn is_in_a_clearing(self, from: Vec2, to: Vec2) -> bool {
        self.moves != Moves::Swim && self.grid.clearing(from).holds_line(from, to, self.radius)
    }

    #[inline(never)]
    fn passes_blockers(self, from: Vec2, to: Vec2) -> bool {
        // A line that fails often ends in a wall, which a glance leaves open.
        self.glance(from, to)
            .unwrap_or_else(|| !self.is_blocked_at(self.grid.cell_at(to)) && self.sweeps_clear(from, to))
    }

    #[inline(never)]
    pub(crate) fn sweeps_clear(self, from: Vec2, to: Vec2) -> bool {
        let reach = |room: f64| (self.radius_in_cells() - WALKING * self.grid.frame.slack).min(room - HAIR);
        self.room(to).is_some_and(|room| self.sweep(from, to, reach(room)))
    }

    /// Like [`can_walk`](Self::can_walk), with enough to spare that the rest of the line passes from any point on it.
    pub(crate) fn can_plan(self, from: Vec2, to: Vec2) -> bool {
        self.glance(from, to)
            .unwrap_or_else(|| self.sweep(from, to, self.radius_in_cells() - PLANNING * self.grid.frame.slack))
    }

    /// The furthest point that it reaches on the way to `to`. That is `from` if it does not fit there.
    pub fn walk_until_blocked(self, from: Vec2, to: Vec2) -> Vec2 {
        if self.can_walk(from, to) {
            return to;
        }
        let start = self.grid.frame.local(from);
        let line = (self.grid.frame.local(to) - start).clamp_length_max(self.grid.frame.size.element_sum().into());
        let (mut reached, mut share, mut stride) = (from, 0.0, 0.5);
        while line.is_finite() && stride * line.abs().max_element() > self.grid.frame.slack / 4.0 {
            let point = self.grid.frame.world(start + line * (share + stride));
            if self.can_plan(from, point) {
                (reached, share) = (point, share + stride);
            }
            stride /= 2.0;
        }
        reached
    }

    /// Where a short stride ends that slides along any wall that it meets: for moving a player in each frame.
    pub fn slide(self, from: Vec2, stride: Vec2) -> Vec2 {
        if self.can_walk(from, from + stride) {
            return from + stride;
        }
        let across = self.walk_until_blocked(from, from + stride.with_y(0.0));
        self.walk_until_blocked(across, across + stride.with_x(0.0))
    }

    /// Where to put it if it may be in a wall or off the map.
    ///
    /// That is `at` if it fits, a point just clear if it only grazes a wall, and otherwise the middle of the nearest
    /// free cell (for a wide body, the nearest free square of cells). `None` if there is no room or `at` is not finite.
    pub fn nearest_fit(self, at: Vec2) -> Option<Vec2> {
        if self.fits(at) {
            return Some(at);
        }
        let footprint = self.grid.frame.footprint(self.radius);
        // A swimmer on a dry map would look at every cell in vain.
        if !at.is_finite() || footprint > self.grid.frame.size.min_element() || self.blockers().are_everywhere() {
            return None;
        }
        let at = self.grid.frame.local(at);
        let place = self.nudge(at, self.radius_in_cells()).or_else(|| self.nearest_square(at, footprint));
        place.map(|place| self.grid.frame.world(place))
    }

    fn nudge(self, mut at: DVec2, radius: f64) -> Option<DVec2> {
        // A corner of the room takes two pushes, and a doorpost beside it another.
        for _ in 0..4 {
            if !self.holds(at, 0.0) {
                return None;
            }
            let Some(away) = self.away_from_block(at, radius - self.grid.frame.slack / 8.0) else { return Some(at) };
            at += away.try_normalize()? * radius - away;
        }
        None
    }

    fn nearest_square(self, at: DVec2, side: i32) -> Option<DVec2> {
        let last = self.grid.frame.size - side;
        let half = f64::from(side) / 2.0;
        let wanted = (at - half).clamp(DVec2::ZERO, last.as_dvec2());
        let middle = cell_of(wanted + 0.5);
        let (mut best, mut best_distance) = (None, f64::INFINITY);
        // The cell that spoilt one square usually spoils the next, which saves scanning a wide one.
        let mut spoiler = IVec2::NEG_ONE;
        for ring in 0..=last.max_element() {
            if f64::from(ring) - 0.5 > best_distance {
                break;
            }
            let edges = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter();
            for low in edges.flat_map(|out| (-ring..=ring).map(move |i| middle + out * ring + out.perp() * i)) {
                let high = low + side - 1;
                let distance = low.as_dvec2().distance(wanted);
                if low != low.clamp(IVec2::ZERO, last)
                    || distance >= best_distance
                    || spoiler == spoiler.clamp(low, high)
                {
                    continue;
                }
                match self.blocks(low, high).next() {
                    Some(cell) => spoiler = cell,
                    None => (best, best_distance) = (Some(low.as_dvec2() + half), distance),
                }
            }
        }
        best
    }

    #[inline]
    pub(crate) fn blockers(self) -> &'a Blockers {
        &self.grid.blockers[self.moves as usize]
    }

    #[inline]
    fn is_blocked_at(self, cell: IVec2) -> bool {
        self.moves.is_blocked_by(self.grid.get(cell))
    }

    fn blocks(self, low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
        block(low, high).filter(move |&cell| self.is_blocked_at(cell))
    }

    /// Whether a point is at least `margin` inside the edge of the map. False for NaN.
    fn holds(self, at: DVec2, margin: f64) -> bool {
        at.cmpge(DVec2::splat(margin)).all() && at.cmple(self.grid.frame.size.as_dvec2() - margin).all()
    }

    #[inline(always)]
    fn glance(self, from: Vec2, to: Vec2) -> Option<bool> {
        self.grid.frame.glance(self.blockers(), from, to, self.radius)
    }

    fn radius_in_cells(self) -> f64 {
        self.grid.frame.radius(self.radius)
    }

    /// The offset to `at` from the nearest blocked point, if one is closer than `reach`.
    fn away_from_block(self, at: DVec2, reach: f64) -> Option<DVec2> {
        let (mut nearest, mut limit) = (None, reach * reach);
        self.blocks(cell_of(at - reach), cell_of(at + reach)).for_each(|cell| {
            let away = away_from(cell, at);
            if away.length_squared() < limit {
                (nearest, limit) = (Some(away), away.length_squared());
            }
        });
        nearest
    }

    /// The distance in cells to the nearest block, up to its radius, if the body fits.
    fn room(self, at: Vec2) -> Option<f64> {
        let radius = self.radius_in_cells();
        let near =
            self.grid.frame.box_round(at, at, self.radius).and_then(|(low, high)| self.blockers().window(low, high));
        if near.is_some_and(|(rows, columns)| rows.iter().all(|row| row & columns == 0)) {
            return Some(radius);
        }
        let (at, least) = (self.grid.frame.local(at), radius - STANDING * self.grid.frame.slack);
        if !self.holds(at, least) {
            return None;
        }
        let size = self.grid.frame.size.as_dvec2();
        let (low, high) =
            ((at - radius).as_ivec2().max(IVec2::ZERO), (at + radius).as_ivec2().min(self.grid.frame.size - 1));
        let mut nearest = at.min(size - at).min_element().min(radius).powi(2);
        let is_too_near = (low.y..high.y + 1).any(|y| {
            self.blockers().any_in_row(y, low.x, high.x, |cell| {
                nearest = nearest.min(away_from(cell, at).length_squared());
                nearest.sqrt() < least
            })
        });
        (!is_too_near).then(|| nearest.sqrt())
    }

    /// Whether the body fits at `from`, and the line keeps `reach` from every block or as far as `from` does.
    fn sweep(self, from: Vec2, to: Vec2, reach: f64) -> bool {
        let Some(room) = self.room(from) else { return false };
        let (from, to, reach) = (self.grid.frame.local(from), self.grid.frame.local(to), reach.min(room - HAIR));
        if !self.holds(to, reach) {
            return false;
        }
        let line = to - from;
        if line == DVec2::ZERO {
            return true;
        }
        // The bounds are inside the map, so truncating them is flooring them.
        let edge = self.grid.frame.size.as_dvec2() - 0.5;
        let (low, high) = ((from.min(to) - reach).max(DVec2::ZERO), (from.max(to) + reach).min(edge));
        // A line that is all but level is as long in each of its rows as it is in all.
        let slope = if line.y.abs() > HAIR { line.x / line.y } else { 0.0 };
        let spread = if line.y.abs() > HAIR { slope.abs() * (0.5 + reach) + reach + HAIR } else { f64::INFINITY };
        let (bottom, top, blockers) = (low.y as i32, high.y as i32, self.blockers());
        (0..top - bottom + 1).all(|row| {
            let y = if line.y > 0.0 { bottom + row } else { top - row };
            let middle = from.x + (f64::from(y) + 0.5 - from.y) * slope;
            let (left, right) = (middle - spread, middle + spread);
            let (first, last) = (if left > low.x { left } else { low.x }, if right < high.x { right } else { high.x });
            !blockers.any_in_row(y, first as i32, last as i32, |cell| gap_squared(cell, from, line) < reach * reach)
        })
    }
}

fn away_from(cell: IVec2, point: DVec2) -> DVec2 {
    point - point.clamp(cell.as_dvec2(), cell.as_dvec2() + 1.0)
}

/// The squared distance between a cell and a segment.
fn gap_squared(cell: IVec2, from: DVec2, line: DVec2) -> f64 {
    // The endless line comes closest to the cell on the diagonal that lies across it. Distance to a square is convex
    // along a line, so the closest point of the segment is the one nearest to that.
    let (middle, normal) = (cell.as_dvec2() + 0.5, line.perp());
    let diagonal = normal.signum() * 0.5;
    let closest = middle + diagonal * (normal.dot(from - middle) / normal.dot(diagonal)).clamp(-1.0, 1.0);
    let share = ((closest - from).dot(line) / line.length_squared()).clamp(0.0, 1.0);
    away_from(cell, from + line * share).length_squared()
}
