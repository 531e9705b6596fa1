//! A crowded cell of the index, halved again and again, so that a search looks only at the part that it reaches.

use std::{
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use glam::Vec2;

/// A cell with this many units is a crowd.
pub(super) const CROWDED: usize = 48;
/// A part with no more members than this is not halved.
const SMALLEST: usize = 12;
/// Making a tree costs about as much as this many searches without one.
const WORTH_A_TREE: u32 = 24;

/// A crowd's tree, which is made once it has been searched often enough. Replace it whenever a member moves, comes or goes.
#[derive(Debug, Default)]
pub(super) struct LazyTree {
    searches: AtomicU32,
    tree: OnceLock<CellTree>,
}

impl LazyTree {
    pub(super) fn get(&self, make: impl FnOnce() -> CellTree) -> Option<&CellTree> {
        let is_worth_it = || self.searches.fetch_add(1, Relaxed) >= WORTH_A_TREE;
        self.tree.get().or_else(|| is_worth_it().then(|| self.tree.get_or_init(make)))
    }
}

#[derive(Debug)]
pub(crate) struct CellTree {
    /// Each with its roster row. One that has been taken out is at NaN.
    members: Vec<(Vec2, u32)>,
    /// By part, the box round its members. The halves of part `n` are `2n` and `2n + 1`.
    boxes: Vec<Bounds>,
}

#[derive(Clone, Copy, Debug)]
struct Bounds(Vec2, Vec2);

impl Bounds {
    const EMPTY: Self = Self(Vec2::INFINITY, Vec2::NEG_INFINITY);

    fn of(members: &[(Vec2, u32)]) -> Self {
        members.iter().filter(|(at, _)| !at.is_nan()).fold(Self::EMPTY, |all, &(at, _)| all.join(Self(at, at)))
    }

    fn join(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn distance_squared(self, point: Vec2) -> f32 {
        (self.0 - point).max(point - self.1).max(Vec2::ZERO).length_squared()
    }
}

/// A part's number and its members.
#[derive(Clone)]
struct Branch(usize, Range<usize>);

impl Branch {
    fn halves(&self) -> Option<[Self; 2]> {
        let (Range { start, end }, middle) = (self.1.clone(), self.1.start + self.1.len() / 2);
        (self.1.len() > SMALLEST).then_some([Self(2 * self.0, start..middle), Self(2 * self.0 + 1, middle..end)])
    }
}

impl CellTree {
    pub(super) fn new(members: Vec<(Vec2, u32)>) -> Self {
        let boxes = vec![Bounds::EMPTY; 2 * members.len().div_ceil(SMALLEST).next_power_of_two()];
        let mut tree = Self { members, boxes };
        tree.split(tree.whole());
        tree
    }

    fn whole(&self) -> Branch {
        Branch(1, 0..self.members.len())
    }

    fn split(&mut self, part: Branch) {
        let members = &mut self.members[part.1.clone()];
        let bounds @ Bounds(low, high) = Bounds::of(members);
        self.boxes[part.0] = bounds;
        if let Some(halves) = part.halves() {
            let axis = (high - low).max_position();
            members.select_nth_unstable_by(members.len() / 2, |one, other| one.0[axis].total_cmp(&other.0[axis]));
            for half in halves {
                self.split(half);
            }
        }
    }

    /// Visits the members whose squared distance is within `limit`, the nearer parts first. Each visit gives a new limit.
    pub(super) fn search(&self, centre: Vec2, limit: &mut f32, visit: &mut impl FnMut(u32, f32) -> f32) {
        self.search_part(self.whole(), centre, limit, visit);
    }

    fn search_part(&self, part: Branch, centre: Vec2, limit: &mut f32, visit: &mut impl FnMut(u32, f32) -> f32) {
        let Some(halves) = part.halves() else {
            for &(at, row) in &self.members[part.1] {
                if at.distance_squared(centre) <= *limit {
                    *limit = limit.min(visit(row, at.distance_squared(centre)));
                }
            }
            return;
        };
        let [one, other] = halves.map(|half| (self.boxes[half.0].distance_squared(centre), half));
        for (distance_squared, half) in if one.0 <= other.0 { [one, other] } else { [other, one] } {
            if distance_squared <= *limit {
                self.search_part(half, centre, limit, visit);
            }
        }
    }

    /// Visits the members within `range`, and takes out those of which `is_done` says so.
    pub(super) fn thin_out(&mut self, centre: Vec2, range: f32, is_done: &mut impl FnMut(u32) -> bool) {
        self.thin_part(self.whole(), centre, (range * range).min(f32::MAX), is_done);
    }

    fn thin_part(&mut self, part: Branch, centre: Vec2, limit: f32, is_done: &mut impl FnMut(u32) -> bool) -> Bounds {
        if self.boxes[part.0].distance_squared(centre) <= limit {
            self.boxes[part.0] = if let Some(halves) = part.halves() {
                let [one, other] = halves.map(|half| self.thin_part(half, centre, limit, is_done));
                one.join(other)
            } else {
                for (at, row) in &mut self.members[part.1.clone()] {
                    if at.distance_squared(centre) <= limit && is_done(*row) {
                        *at = Vec2::NAN;
                    }
                }
                Bounds::of(&self.members[part.1])
            };
        }
        self.boxes[part.0]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_just_the_members_in_range_that_have_not_been_taken_out() {
        let mut rng = fastrand::Rng::with_seed(1);
        for count in (0..300).step_by(7) {
            let mut point = || Vec2::new(rng.u8(..20).into(), rng.u8(..20).into());
            let mut left = Vec::from_iter((0..count).map(|row| (point(), row)));
            let mut tree = CellTree::new(left.clone());
            for _ in 0..20 {
                let (centre, mut found) = (point(), Vec::new());
                let is_near = |at: Vec2| at.distance_squared(centre) <= 25.0;
                tree.search(centre, &mut 25.0, &mut |row, _| {
                    found.push(row);
                    f32::INFINITY
                });
                found.sort();
                assert_eq!(found, Vec::from_iter(left.iter().filter(|it| is_near(it.0)).map(|it| it.1)));
                tree.thin_out(centre, 5.0, &mut |row| row % 3 != 0);
                left.retain(|&(at, row)| !is_near(at) || row % 3 == 0);
            }
        }
    }
}
