//! Rectangles of free cells. Most short lines lie within one, and are cleared by a look at its corners.

use std::sync::OnceLock;

use glam::{IVec2, Vec2, Vec4, Vec4Swizzles};

use crate::blockers::STRIP;
use crate::grid::{Frame, Grid, ROUNDER, block};
use crate::moves::Moves;

/// The side of the squares of cells that share a clearing.
const SQUARE: i32 = 8;
/// How many cells a clearing reaches each way from the one that it grows from.
const REACH: i32 = STRIP / 2;

/// A rectangle in which all points see each other, from [`Grid::clearing`]. It may be empty.
#[derive(Clone, Copy, Debug)]
pub struct Clearing(
    /// How far it reaches towards -x, -y, +x and +y, so that one comparison tests a point.
    Vec4,
);

impl Clearing {
    /// That of a world with no map.
    pub const EVERYWHERE: Self = Self(Vec4::INFINITY);
    /// One that holds nothing.
    pub const NOWHERE: Self = Self(Vec4::NEG_INFINITY);

    /// Whether a point is in it.
    #[inline]
    pub fn holds(self, point: Vec2) -> bool {
        Vec4::from((-point, point)).cmple(self.0).all()
    }

    /// Whether all that is within `radius` of a line is in it.
    #[inline(always)]
    pub(crate) fn holds_line(self, from: Vec2, to: Vec2, radius: f32) -> bool {
        let (ends, inner) = (Vec4::from((from, to)), self.0 - radius.abs());
        ((-ends).cmple(inner.xyxy()) & ends.cmple(inner.zwzw())).all()
    }
}

/// Square by square and row by row. Each is found when it is first needed.
#[derive(Clone, Debug)]
pub(crate) struct Clearings {
    squares: IVec2,
    /// From a point to the number of its square, before rounding.
    scale: Vec2,
    offset: Vec2,
    found: Box<[OnceLock<Clearing>]>,
}

impl Clearings {
    pub(crate) fn new(frame: &Frame) -> Self {
        let (squares, scale) = ((frame.size + SQUARE - 1) / SQUARE, (frame.cell_size as f32 * SQUARE as f32).recip());
        let found = vec![OnceLock::new(); squares.element_product() as usize].into();
        Self { squares, scale: Vec2::splat(scale), offset: -frame.world(Default::default()) * scale - 0.5, found }
    }

    /// Forgets those that a change of a cell may concern.
    pub(crate) fn forget_round(&mut self, cell: IVec2) {
        let [low, high] = [cell - REACH, cell + REACH].map(|cell| (cell / SQUARE).clamp(IVec2::ZERO, self.squares - 1));
        block(low, high).for_each(|square| _ = self.found[(square.y * self.squares.x + square.x) as usize].take());
    }
}

impl Grid {
    /// A rectangle of free cells near a point, which need not be in it. A map with heights has none.
    #[inline(always)]
    pub fn clearing(&self, near: Vec2) -> Clearing {
        let Clearings { squares, scale, offset, found } = &self.clearings;
        let [x, y] = (near * scale + offset + ROUNDER).to_array().map(|it| usize::from(it.to_bits() as u16));
        // For a point off the map this is any square, or none.
        let square = y * squares.x as u32 as usize + x;
        let Some(known) = found.get(square) else { return Clearing::NOWHERE };
        *known.get_or_init(|| self.find_clearing(square as i32))
    }

    /// The largest that grows from any of some cells of a square.
    fn find_clearing(&self, square: i32) -> Clearing {
        let corner = IVec2::new(square % self.clearings.squares.x, square / self.clearings.squares.x) * SQUARE;
        let seeds = [(4, 4), (1, 1), (6, 1), (1, 6), (6, 6)].map(|offset| corner + IVec2::from(offset));
        let in_the_square =
            |&(low, high): &(IVec2, IVec2)| (high.min(corner + SQUARE) - low.max(corner)).element_product();
        let mut best = None;
        for found in seeds.into_iter().filter(|_| self.heights.is_none()).filter_map(|seed| self.grow_clearing(seed)) {
            best = best.into_iter().chain([found]).max_by_key(in_the_square);
            if 4 * in_the_square(&found) >= 3 * SQUARE * SQUARE {
                break;
            }
        }
        let (frame, margin) = (&self.frame, f64::from(self.frame.margin));
        best.map_or(Clearing::NOWHERE, |(low, high)| {
            Clearing(Vec4::from((-frame.world(low.as_dvec2() + margin), frame.world(high.as_dvec2() - margin))))
        })
    }

    /// Moves each side of a free cell outwards in turn, until it meets a cell that is not free. Gives the corners in cells.
    fn grow_clearing(&self, seed: IVec2) -> Option<(IVec2, IVec2)> {
        let first = (seed.x - REACH).max(0) & !(STRIP - 1);
        let free_in = |y| self.blockers[Moves::Walk as usize].free_from(first, y) & self.opaque.free_from(first, y);
        // Bits for its columns, and for those that are free in all its rows.
        let (mut columns, mut free) = (1 << (seed.x - first), free_in(seed.y));
        // Its lowest row and its highest, each with the way in which it may still move.
        let mut sides = [(seed.y, -1), (seed.y, 1)];
        if columns & free == 0 {
            return None;
        }
        for _ in 0..REACH {
            columns |= (columns << 1 | columns >> 1) & free;
            for (side, way) in sides.iter_mut().filter(|(_, way)| *way != 0) {
                match free_in(*side + *way) {
                    row if columns & !row == 0 => (*side, free) = (*side + *way, free & row),
                    _ => *way = 0,
                }
            }
        }
        let (left, right) = (columns.trailing_zeros() as i32, (u64::BITS - columns.leading_zeros()) as i32);
        Some((IVec2::new(first + left, sides[0].0), IVec2::new(first + right, sides[1].0 + 1)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Cell;

    fn corners(Clearing(reach): Clearing) -> (Vec2, Vec2) {
        (-reach.xy(), reach.zw())
    }

    fn clearings_are_free(grid: &Grid) -> bool {
        block(IVec2::splat(-9), IVec2::new(80, 40)).all(|cell| {
            let (low, high) = corners(grid.clearing(grid.center(cell)));
            low.x > high.x || block(grid.cell_at(low), grid.cell_at(high)).all(|cell| grid.get(cell) == Cell::Free)
        })
    }

    #[test]
    fn a_clearing_has_only_free_cells_as_the_map_changes() {
        let (mut dice, kinds) = (fastrand::Rng::with_seed(1), [Cell::Wall, Cell::Water, Cell::Smoke, Cell::Pit]);
        let mut grid = Grid::from_fn(70, 33, |_| Cell::Free).unwrap().placed(Vec2::new(-30.0, 900.0), 0.7).unwrap();
        for _ in 0..12 {
            assert!(clearings_are_free(&grid));
            grid.set(IVec2::new(dice.i32(0..70), dice.i32(0..33)), kinds[dice.usize(..4)]);
        }
    }

    #[test]
    fn the_clearing_of_a_room_is_all_of_it() {
        let room =
            Grid::from_fn(40, 40, |cell| if cell.x % 13 == 0 || cell.y % 11 == 0 { Cell::Wall } else { Cell::Free });
        let (low, high) = corners(room.unwrap().clearing(Vec2::new(17.0, 19.0)));
        assert_eq!((low.round(), high.round()), (Vec2::new(14.0, 12.0), Vec2::new(26.0, 22.0)));
    }
}
