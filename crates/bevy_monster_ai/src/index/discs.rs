//! Lists of bodies that are kept four abreast, so that a search tests four at once.

use std::{hint::select_unpredictable, ops::ControlFlow};

use glam::{Vec2, Vec4};

use super::bits;
use crate::base::UnitId;

/// The room that a unit takes up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Disc {
    pub id: UnitId,
    pub at: Vec2,
    pub radius: f32,
}

impl Disc {
    /// It fills an empty lane, and is near nothing.
    const NOBODY: Self = Self { id: UnitId::STRANGER, at: Vec2::INFINITY, radius: 0.0 };
}

/// Up to four bodies, one in each lane.
#[derive(Clone, Copy)]
pub(crate) struct FourDiscs {
    pub x: [f32; 4],
    pub y: [f32; 4],
    pub radius: [f32; 4],
    pub ids: [UnitId; 4],
}

impl FourDiscs {
    const EMPTY: Self = {
        let Disc { id, at, radius } = Disc::NOBODY;
        Self { x: [at.x; 4], y: [at.y; 4], radius: [radius; 4], ids: [id; 4] }
    };

    /// `place` is a lane, or a place in its list.
    #[inline(always)]
    pub(super) fn get(&self, place: usize) -> Disc {
        let lane = place % 4;
        Disc { id: self.ids[lane], at: Vec2::new(self.x[lane], self.y[lane]), radius: self.radius[lane] }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, place: usize, Disc { id, at, radius }: Disc) {
        let lane = place % 4;
        (self.ids[lane], self.x[lane], self.y[lane], self.radius[lane]) = (id, at.x, at.y, radius);
    }

    fn len(&self) -> usize {
        self.ids.iter().filter(|id| !id.is(Disc::NOBODY.id)).count()
    }

    /// A bit for each lane whose body reaches into a circle.
    #[inline(always)]
    fn reaching(&self, centre: Vec2, range: f32) -> u64 {
        let (x, y) = (Vec4::from(self.x) - centre.x, Vec4::from(self.y) - centre.y);
        let reach = Vec4::from(self.radius) + range;
        (x * x + y * y).cmplt(reach * reach).bitmask().into()
    }
}

/// Adds a body to a list that has no gaps, and gives its place.
#[inline(always)]
pub(crate) fn push(list: &mut Vec<FourDiscs>, disc: Disc) -> usize {
    let place = list.last().map_or(0, |last| 4 * (list.len() - 1) + last.len());
    // Most cells never need a second.
    if list.capacity() == 0 {
        list.reserve_exact(1);
    }
    list.resize(place / 4 + 1, FourDiscs::EMPTY);
    list[place / 4].set(place, disc);
    place
}

/// Takes the last body off such a list.
#[inline]
pub(super) fn pop(list: &mut Vec<FourDiscs>) -> Option<Disc> {
    let last = list.last_mut()?;
    let lane = last.len() - 1;
    let disc = last.get(lane);
    last.set(lane, Disc::NOBODY);
    list.pop_if(|_| lane == 0);
    Some(disc)
}

/// Every body, with its place.
pub(crate) fn all(list: &[FourDiscs]) -> impl Iterator<Item = (usize, Disc)> {
    let lanes = (0..4 * list.len()).map(|place| (place, list[place / 4].get(place)));
    lanes.filter(|(_, disc)| !disc.id.is(Disc::NOBODY.id))
}

/// Visits the bodies that reach into a circle.
#[inline(always)]
pub(crate) fn near(
    list: &[FourDiscs],
    centre: Vec2,
    range: f32,
    mut visit: impl FnMut(Disc) -> ControlFlow<()>,
) -> ControlFlow<()> {
    for four in list {
        for lane in bits(four.reaching(centre, range)) {
            visit(four.get(lane.into()))?;
        }
    }
    ControlFlow::Continue(())
}

/// Copies the bodies that reach into a circle from several lists to one. It notes them as bits and copies four at a time, since a
/// branch for each could not be foreseen, and would take longer than all the rest.
pub(super) struct Sieve<'a> {
    circle: (Vec2, f32),
    /// The last stays empty. It is where the lowest bit of no bits leads.
    fours: [&'a FourDiscs; 17],
    count: usize,
    lanes: u64,
}

impl<'a> Sieve<'a> {
    #[inline(always)]
    pub(super) fn new(circle: (Vec2, f32)) -> Self {
        Self { circle, fours: [&FourDiscs::EMPTY; 17], count: 0, lanes: 0 }
    }

    /// Says whether it is full, and must be emptied.
    #[inline(always)]
    pub(super) fn add(&mut self, four: &'a FourDiscs) -> bool {
        let (lanes, place) = (four.reaching(self.circle.0, self.circle.1), self.count % 16);
        (self.fours[place], self.lanes) = (four, self.lanes | lanes << (4 * place));
        self.count += usize::from(lanes != 0);
        self.count == 16
    }

    /// The two that are `left_out` leave gaps.
    #[inline]
    pub(super) fn empty_into(&mut self, list: &mut Vec<FourDiscs>, left_out: [UnitId; 2]) {
        let mut lanes = std::mem::take(&mut self.lanes);
        self.count = 0;
        while lanes != 0 {
            let mut four = FourDiscs::EMPTY;
            for lane in 0..4 {
                let place = lanes.trailing_zeros() as usize;
                let (from, id) = (self.fours[place / 4], self.fours[place / 4].ids[place % 4]);
                let is_left_out = id.is(left_out[0]) | id.is(left_out[1]);
                four.set(lane, select_unpredictable(is_left_out, &FourDiscs::EMPTY, from).get(place));
                lanes &= lanes.wrapping_sub(1);
            }
            list.push(four);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_the_bodies_that_reach_into_its_circle_and_none_that_has_left() {
        let mut list = Vec::new();
        for serial in 0..7 {
            let disc = Disc { id: UnitId::new(serial + 1, 0), at: Vec2::X * serial as f32, radius: 0.6 };
            assert_eq!(push(&mut list, disc), serial as usize);
        }
        pop(&mut list);
        let mut found = Vec::new();
        let _ = near(&list, Vec2::X * 4.5, 1.0, |disc| {
            found.push(disc.at.x);
            ControlFlow::Continue(())
        });
        assert_eq!(found, [3.0, 4.0, 5.0]);

        let (mut sieve, mut sifted) = (Sieve::new((Vec2::X * 4.5, 1.0)), Vec::new());
        list.iter().for_each(|four| assert!(!sieve.add(four)));
        sieve.empty_into(&mut sifted, [list[1].ids[0]; 2]);
        assert_eq!(Vec::from_iter(all(&sifted).map(|(_, disc)| disc.at.x)), [3.0, 5.0]);
    }
}
