//! Lists of bodies that are kept four abreast, so that a search tests four at once.

use std::ops::ControlFlow;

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

/// One to four bodies, one in each lane. In a list, all but the last are full.
#[derive(Clone, Copy)]
pub(crate) struct FourDiscs {
    pub x: [f32; 4],
    pub y: [f32; 4],
    pub radius: [f32; 4],
    pub ids: [UnitId; 4],
    len: usize,
}

impl FourDiscs {
    const EMPTY: Self = {
        let Disc { id, at, radius } = Disc::NOBODY;
        Self { x: [at.x; 4], y: [at.y; 4], radius: [radius; 4], ids: [id; 4], len: 0 }
    };

    /// `place` is a place in its list.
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
}

/// Adds a body to a list, and gives its place.
#[inline(always)]
pub(crate) fn push(list: &mut Vec<FourDiscs>, disc: Disc) -> usize {
    let count = list.len();
    if let Some(last) = list.last_mut().filter(|last| last.len < 4) {
        last.set(last.len, disc);
        last.len += 1;
        return 4 * count + last.len - 5;
    }
    // Most cells never need a second.
    if list.capacity() == 0 {
        list.reserve_exact(1);
    }
    list.push_mut(FourDiscs { len: 1, ..FourDiscs::EMPTY }).set(0, disc);
    4 * count
}

#[inline]
pub(super) fn pop(list: &mut Vec<FourDiscs>) -> Option<Disc> {
    let last = list.last_mut()?;
    last.len -= 1;
    let disc = last.get(last.len);
    last.set(last.len, Disc::NOBODY);
    list.pop_if(|last| last.len == 0);
    Some(disc)
}

pub(crate) fn all(list: &[FourDiscs]) -> impl Iterator<Item = Disc> {
    list.iter().flat_map(|four| (0..four.len).map(|lane| four.get(lane)))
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
        let (x, y) = (Vec4::from(four.x) - centre.x, Vec4::from(four.y) - centre.y);
        let reach = Vec4::from(four.radius) + range;
        for lane in bits((x * x + y * y).cmplt(reach * reach).bitmask().into()) {
            visit(four.get(lane.into()))?;
        }
    }
    ControlFlow::Continue(())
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
    }
}
