//! Which cells block walking, as bits, so that a short line in the open is cleared without visiting its cells.

use glam::IVec2;

/// The side of a tile, whose cells are the bits of one word, row by row.
const TILE: i32 = 8;
/// A box with a longer side is not worth looking through: following the line itself is quicker.
const LONGEST: i32 = 32;

#[derive(Clone, Debug)]
pub(crate) struct Blockers {
    size: IVec2,
    tiles_across: i32,
    tiles: Vec<u64>,
}

impl Blockers {
    /// `blocks` has an answer for each cell, row by row.
    pub(crate) fn new(size: IVec2, blocks: impl Iterator<Item = bool>) -> Self {
        let count = (size + TILE - 1) / TILE;
        let mut all = Self { size, tiles_across: count.x, tiles: vec![0; count.element_product() as usize] };
        for (index, _) in (0..).zip(blocks).filter(|&(_, blocks)| blocks) {
            all.set(IVec2::new(index % size.x, index / size.x), true);
        }
        all
    }

    /// The cell must be on the map.
    pub(crate) fn set(&mut self, cell: IVec2, blocks: bool) {
        let tile = &mut self.tiles[(cell.y / TILE * self.tiles_across + cell.x / TILE) as usize];
        let bit = 1 << (cell.y % TILE * TILE + cell.x % TILE);
        *tile = if blocks { *tile | bit } else { *tile & !bit };
    }

    /// Whether the cells from `low` to `high` are on the map and none blocks. It is also false for a large box.
    #[inline]
    pub(crate) fn surely_none(&self, low: IVec2, high: IVec2) -> bool {
        if low.min_element() < 0 || high.cmpge(self.size).any() || (high - low).max_element() > LONGEST {
            return false;
        }
        // How many of a tile's rows or columns lie before and after the box.
        let margins =
            |tile: i32, low: i32, high: i32| ((low - tile * TILE).max(0), ((tile + 1) * TILE - 1 - high).max(0));
        for y in low.y / TILE..high.y / TILE + 1 {
            let (below, above) = margins(y, low.y, high.y);
            let rows = (u64::MAX << (below * TILE)) & (u64::MAX >> (above * TILE));
            for x in low.x / TILE..high.x / TILE + 1 {
                let (left, right) = margins(x, low.x, high.x);
                let columns = u64::from_ne_bytes([(u8::MAX << left) & (u8::MAX >> right); 8]);
                if self.tiles[(y * self.tiles_across + x) as usize] & rows & columns != 0 {
                    return false;
                }
            }
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_is_clear_unless_it_holds_the_blocker_or_leaves_the_map() {
        let size = IVec2::new(19, 11);
        let cells = || (-1..=size.y).flat_map(|y| (-1..=size.x).map(move |x| IVec2::new(x, y)));
        let mut blockers = Blockers::new(size, std::iter::empty());
        for blocker in [IVec2::ZERO, IVec2::new(7, 8), IVec2::new(8, 7), size - 1] {
            blockers.set(blocker, true);
            for (low, high) in cells().flat_map(|low| cells().map(move |high| (low, high))) {
                if low.cmple(high).all() {
                    let on_map = low.min_element() >= 0 && high.cmplt(size).all();
                    assert_eq!(blockers.surely_none(low, high), on_map && blocker != blocker.clamp(low, high));
                }
            }
            blockers.set(blocker, false);
        }
    }
}
