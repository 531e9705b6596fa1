//! Walking a route that was found.

use glam::Vec2;

use crate::body::Body;
use crate::grid::Grid;
use crate::moves::Moves;

/// How many points ahead a short cut is looked for at once.
const LOOK_AHEAD: usize = 6;
/// The longest short cut, in cells. It bounds the cost of checking the line again at every call.
const LONGEST_CUT: f64 = 32.0;
/// How many points back a displaced walker looks, beyond those of its last leg.
const LOOK_BACK: usize = 12;

/// The way to a goal, and how far along it the walker is. The default route is finished.
#[derive(Clone, Debug, Default)]
pub struct Route {
    points: Vec<Vec2>,
    next: usize,
    /// What `next` was before the last leg, which the walker may not have completed.
    previous: usize,
}

impl Route {
    pub(crate) fn new(points: Vec<Vec2>) -> Route {
        Route { points, next: 0, previous: 0 }
    }

    /// For saving: all its points, how many of them lie behind the walker, and how many did before its last leg.
    pub fn to_parts(&self) -> (&[Vec2], usize, usize) {
        let Self { points, next, previous } = self;
        (points, *next, *previous)
    }

    /// Undoes [`to_parts`](Self::to_parts).
    pub fn from_parts(points: Vec<Vec2>, passed: usize, passed_before: usize) -> Route {
        Route { next: passed.min(points.len()), previous: passed_before, points }
    }

    /// Starts afresh along these points, in the room that it has.
    pub fn replace(&mut self, points: &[Vec2]) {
        points.clone_into(&mut self.points);
        (self.next, self.previous) = (0, 0);
    }

    /// The points still to be walked through, ending with the goal. The start is not among them.
    #[inline]
    pub fn points(&self) -> impl ExactSizeIterator<Item = Vec2> + '_ {
        self.points[self.next..].iter().copied()
    }

    /// Whether the last leg reached the end.
    pub fn is_finished(&self) -> bool {
        self.next == self.points.len()
    }

    /// [`follow_as`](Self::follow_as), for a body that walks.
    pub fn follow(&mut self, grid: &Grid, from: Vec2, radius: f32, length: f32, visit: impl FnMut(Vec2)) -> bool {
        self.follow_as(grid.body(radius, Moves::Walk), from, length, visit)
    }

    /// Walks up to `length` from `from`, calling `visit` for each corner passed and for the point where it stops.
    ///
    /// It takes straight short cuts, and checks every piece against the grid as it is now. `from` need not be where
    /// the last call ended: a walker that was pushed aside or held back rejoins the route, even a finished one.
    ///
    /// Returns false if the route can no longer be followed, or the body does not fit at `from`. Points visited up to
    /// then are safe to walk.
    pub fn follow_as(&mut self, body: Body, from: Vec2, length: f32, mut visit: impl FnMut(Vec2)) -> bool {
        if self.is_finished() && self.points.last().is_none_or(|&end| end == from) {
            return true;
        }
        let Some(next) = self.rejoin(body, from) else { return false };
        (self.next, self.previous) = (next, next);
        let (mut at, mut left) = (from, f64::from(length));
        while left > 0.0 {
            self.cut_ahead(body, at);
            let target = self.points[self.next];
            let line = target.as_dvec2() - at.as_dvec2();
            let distance = line.length();
            let arrives = distance <= left;
            let stop = if arrives { target } else { (at.as_dvec2() + line * (left / distance)).as_vec2() };
            if !body.can_walk(at, stop) {
                return false;
            }
            if stop != at {
                visit(stop);
            }
            self.next += usize::from(arrives);
            if self.is_finished() {
                break;
            }
            (at, left) = (stop, left - distance);
        }
        true
    }

    /// Takes all its short cuts now, and checks the whole way, so that [`advance`](Self::advance) need check nothing.
    ///
    /// Returns false, and stays as it was, if it can no longer be followed from `from`.
    pub fn straighten(&mut self, body: Body, from: Vec2) -> bool {
        let mut corners = Vec::new();
        let is_free = self.clone().follow_as(body, from, f32::INFINITY, |corner| corners.push(corner));
        if is_free {
            *self = Route::new(corners);
        }
        is_free
    }

    /// As [`follow_as`](Self::follow_as), for a walker that has kept to a [straightened](Self::straighten) route on a map
    /// that has not changed. Returns the corners that it passes, and where it stops if that is not on the last of them.
    #[inline]
    pub fn advance(&mut self, mut from: Vec2, mut length: f32) -> (&[Vec2], Option<Vec2>) {
        self.previous = self.next;
        let mut stop = None;
        while let Some(&corner) = self.points.get(self.next).filter(|_| length > 0.0) {
            let distance = from.distance(corner);
            if distance > length {
                stop = Some(from + (corner - from) * (length / distance));
                break;
            }
            (self.next, from, length) = (self.next + 1, corner, length - distance);
        }
        (&self.points[self.previous..self.next], stop)
    }

    /// The point to head for from `at`.
    fn rejoin(&self, body: Body, at: Vec2) -> Option<usize> {
        let next = self.next.min(self.points.len() - 1);
        let in_reach = |&index: &usize| body.can_walk(at, self.points[index]);
        // Going back is pointless if it is the route itself that has been blocked.
        let leads_on = |&index: &usize| body.can_walk(self.points[index], self.points[index + 1]);
        let behind = (self.previous.saturating_sub(LOOK_BACK)..next).rev().take_while(leads_on);
        (next..self.points.len()).take(LOOK_AHEAD).chain(behind).find(in_reach)
    }

    fn cut_ahead(&mut self, body: Body, at: Vec2) {
        let in_reach =
            |&&point: &&Vec2| body.grid.frame.cells(at.distance(point)) <= LONGEST_CUT && body.can_plan(at, point);
        self.next += self.points[self.next + 1..].iter().take(LOOK_AHEAD).take_while(in_reach).count();
    }
}
