//! A crowded cell of the index, halved again and again, so that a search looks only at the part that it reaches.

use std::{
    collections::BinaryHeap,
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
};

use glam::Vec2;

use super::Spot;
use crate::base::UnitId;

/// A cell with this many units is a crowd.
pub(super) const CROWDED: usize = crate::index::cells::SAMPLE + 1;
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
    pub(super) fn get(&self, members: &[Spot]) -> Option<&CellTree> {
        let is_worth_it = || self.searches.fetch_add(1, Relaxed) >= WORTH_A_TREE;
        self.tree.get().or_else(|| is_worth_it().then(|| self.tree.get_or_init(|| CellTree::new(members))))
    }
}

#[derive(Debug)]
pub(crate) struct CellTree {
    /// One that has been taken out is at NaN.
    members: Vec<Spot>,
    /// By part, the box round its members. The halves of part `n` are `2n` and `2n + 1`.
    boxes: Vec<Bounds>,
    /// By part, the lowest id in it.
    firsts: Vec<UnitId>,
}

/// The few units that are nearest to a point, and among equals those with the lowest ids.
pub(super) struct Nearest {
    centre: Vec2,
    count: usize,
    /// A unit must come before this. Squared distances are kept as their bits, which order as they do.
    limit: (u32, UnitId),
    found: BinaryHeap<(u32, UnitId)>,
}

impl Nearest {
    pub(super) fn new(centre: Vec2, count: usize, (distance_squared, id): (f32, UnitId)) -> Self {
        Self { centre, count, limit: (distance_squared.to_bits(), id), found: BinaryHeap::new() }
    }

    pub(super) fn consider(&mut self, spots: &[Spot]) {
        for spot in spots {
            let nearness = (spot.at.distance_squared(self.centre).to_bits(), spot.id);
            if nearness < self.limit {
                if self.found.len() == self.count {
                    self.found.pop();
                }
                self.found.push(nearness);
                self.limit = *self.found.peek().filter(|_| self.found.len() == self.count).unwrap_or(&self.limit);
            }
        }
    }

    /// With their squared distances.
    pub(super) fn in_order(self) -> Vec<(f32, UnitId)> {
        self.found.into_sorted_vec().into_iter().map(|(bits, id)| (f32::from_bits(bits), id)).collect()
    }
}

#[derive(Clone, Copy, Debug)]
struct Bounds(Vec2, Vec2);

impl Bounds {
    const EMPTY: Self = Self(Vec2::INFINITY, Vec2::NEG_INFINITY);

    fn of(members: &[Spot]) -> Self {
        members.iter().filter(|spot| !spot.at.is_nan()).fold(Self::EMPTY, |all, spot| all.join(Self(spot.at, spot.at)))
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
    pub(super) fn new(members: &[Spot]) -> Self {
        let parts = 2 * members.len().div_ceil(SMALLEST).next_power_of_two();
        let mut tree =
            Self { members: members.into(), boxes: vec![Bounds::EMPTY; parts], firsts: vec![UnitId::STRANGER; parts] };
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
        self.firsts[part.0] = members.iter().map(|spot| spot.id).min().unwrap_or(UnitId::STRANGER);
        if let Some(halves) = part.halves() {
            let axis = (high - low).max_position();
            members.select_nth_unstable_by(members.len() / 2, |one, other| {
                one.at[axis].total_cmp(&other.at[axis]).then(one.id.cmp(&other.id))
            });
            for half in halves {
                self.split(half);
            }
        }
    }

    /// Visits the members whose squared distance is within `limit`, the nearer parts first. Each visit gives a new limit.
    pub(super) fn search(&self, centre: Vec2, limit: &mut f32, visit: &mut impl FnMut(&Spot, f32) -> f32) {
        self.search_part(self.whole(), centre, limit, visit);
    }

    fn search_part(&self, part: Branch, centre: Vec2, limit: &mut f32, visit: &mut impl FnMut(&Spot, f32) -> f32) {
        let Some(halves) = part.halves() else {
            for spot @ Spot { at, .. } in &self.members[part.1] {
                if at.distance_squared(centre) <= *limit {
                    *limit = limit.min(visit(spot, at.distance_squared(centre)));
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

    pub(super) fn find(&self, nearest: &mut Nearest) {
        self.find_in_part(self.whole(), nearest);
    }

    fn find_in_part(&self, part: Branch, nearest: &mut Nearest) {
        let Some(halves) = part.halves() else { return nearest.consider(&self.members[part.1]) };
        let at_best =
            |half: &Branch| (self.boxes[half.0].distance_squared(nearest.centre).to_bits(), self.firsts[half.0]);
        let [one, other] = halves.map(|half| (at_best(&half), half));
        for (nearness, half) in if one.0 <= other.0 { [one, other] } else { [other, one] } {
            if nearness < nearest.limit {
                self.find_in_part(half, nearest);
            }
        }
    }

    /// Visits the members within `range`, and takes out those of which `is_done` says so.
    pub(super) fn thin_out(&mut self, centre: Vec2, range: f32, is_done: &mut impl FnMut(&Spot) -> bool) {
        self.thin_part(self.whole(), centre, (range * range).min(f32::MAX), is_done);
    }

    fn thin_part(&mut self, part: Branch, centre: Vec2, limit: f32, is_done: &mut impl FnMut(&Spot) -> bool) -> Bounds {
        if self.boxes[part.0].distance_squared(centre) <= limit {
            self.boxes[part.0] = if let Some(halves) = part.halves() {
                let [one, other] = halves.map(|half| self.thin_part(half, centre, limit, is_done));
                one.join(other)
            } else {
                for spot in &mut self.members[part.1.clone()] {
                    if spot.at.distance_squared(centre) <= limit && is_done(spot) {
                        spot.at = Vec2::NAN;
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

    fn point(rng: &mut fastrand::Rng) -> Vec2 {
        Vec2::new(rng.u8(..20).into(), rng.u8(..20).into())
    }

    fn crowd(rng: &mut fastrand::Rng, count: u32) -> Vec<Spot> {
        (1..=count).map(|row| Spot { at: point(rng), id: UnitId::new(row.into(), row) }).collect()
    }

    #[test]
    fn a_search_finds_just_the_members_in_range_that_have_not_been_taken_out() {
        let rng = &mut fastrand::Rng::with_seed(1);
        for count in (0..300).step_by(7) {
            let mut left = crowd(rng, count);
            let mut tree = CellTree::new(&left);
            for _ in 0..20 {
                let (centre, mut found) = (point(rng), Vec::new());
                let is_near = |spot: &Spot| spot.at.distance_squared(centre) <= 25.0;
                tree.search(centre, &mut 25.0, &mut |spot, _| {
                    found.push(spot.id);
                    f32::INFINITY
                });
                found.sort();
                assert_eq!(found, Vec::from_iter(left.iter().filter(|spot| is_near(spot)).map(|spot| spot.id)));
                tree.thin_out(centre, 5.0, &mut |spot| spot.id.row() % 3 != 0);
                left.retain(|spot| !is_near(spot) || spot.id.row() % 3 == 0);
            }
        }
    }

    #[test]
    fn the_nearest_are_those_that_a_sort_puts_first() {
        let rng = &mut fastrand::Rng::with_seed(1);
        let members = crowd(rng, 1000);
        let tree = CellTree::new(&members);
        for count in [1, 5, 128].repeat(20) {
            let centre = point(rng);
            let mut sorted = Vec::from_iter(members.iter().map(|spot| (spot.at.distance_squared(centre), spot.id)));
            sorted.sort_by(|one, other| one.0.total_cmp(&other.0));
            let mut nearest = Nearest::new(centre, count, (f32::INFINITY, UnitId::STRANGER));
            tree.find(&mut nearest);
            assert_eq!(nearest.in_order(), sorted[..count]);
        }
    }
}
