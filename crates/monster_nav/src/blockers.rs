//! Which cells block one way of moving, as bits, so that a short line in the open is cleared without visiting its cells.

use glam::IVec2;

use crate::grid::Cell;
use crate::lattice::TILE;
use crate::moves::Moves;

/// The side of a patch, whose cells are the bits of one word, row by row.
const PATCH: i32 = 8;
/// A box with a longer side is not worth looking through: following the line itself is quicker.
const LONGEST: i32 = 32;

#[derive(Clone, Debug)]
pub(crate) struct Blockers {
    size: IVec2,
    patches_across: i32,
    patches: Vec<u64>,
    /// How many bits are set.
    blocked: i32,
}

impl Blockers {
    /// `cells` are row by row.
    pub(crate) fn new(size: IVec2, cells: &[Cell], moves: Moves) -> Self {
        let count = (size + PATCH - 1) / PATCH;
        let mut patches = vec![0_u64; count.element_product() as usize];
        for (y, row) in (0..).zip(cells.chunks(size.x as usize)) {
            for (patch, cells) in patches[(y / PATCH * count.x) as usize..].iter_mut().zip(row.chunks(PATCH as usize)) {
                let bits = cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(moves.is_blocked_by(cell)));
                *patch |= bits << (y % PATCH * PATCH);
            }
        }
        let blocked = patches.iter().map(|patch| patch.count_ones() as i32).sum();
        Self { size, patches_across: count.x, patches, blocked }
    }

    /// The cell must be on the map.
    pub(crate) fn set(&mut self, cell: IVec2, blocks: bool) {
        let patch = &mut self.patches[(cell.y / PATCH * self.patches_across + cell.x / PATCH) as usize];
        let bit = 1 << (cell.y % PATCH * PATCH + cell.x % PATCH);
        self.blocked += i32::from(blocks) - i32::from(*patch & bit != 0);
        *patch = if blocks { *patch | bit } else { *patch & !bit };
    }

    pub(crate) fn size(&self) -> IVec2 {
        self.size
    }

    /// Whether every cell blocks.
    pub(crate) fn are_everywhere(&self) -> bool {
        self.blocked == self.size.element_product()
    }

    /// One bit for each free cell of row `y` in a column of tiles. Cells off the map are not free.
    pub(crate) fn free_row(&self, tile_x: i32, y: i32) -> u64 {
        if y >= self.size.y {
            return 0;
        }
        let row = &self.patches[(y / PATCH * self.patches_across) as usize..][..self.patches_across as usize];
        let mut bytes = [0; 8];
        for (byte, patch) in bytes.iter_mut().zip(&row[(tile_x * TILE / PATCH) as usize..]) {
            *byte = (patch >> (y % PATCH * PATCH)) as u8;
        }
        !u64::from_le_bytes(bytes) & u64::MAX >> (TILE - (self.size.x - tile_x * TILE).min(TILE))
    }

    /// Becomes a copy of the blockers of a map of the same size. Returns the tiles in which they differed.
    pub(crate) fn catch_up(&mut self, now: &Blockers) -> Vec<IVec2> {
        let (across, mut tiles) = (self.patches_across as usize, Vec::new());
        let rows = (0..).zip(self.patches.chunks_mut(across).zip(now.patches.chunks(across)));
        for (y, (was, is)) in rows.filter(|(_, (was, is))| was != is) {
            let changed = (0..).zip(was.iter().zip(is)).filter(|(_, (was, is))| was != is);
            tiles.extend(changed.map(|(x, _)| IVec2::new(x, y) * PATCH / TILE));
            was.copy_from_slice(is);
        }
        self.blocked = now.blocked;
        tiles.sort_unstable_by_key(IVec2::to_array);
        tiles.dedup();
        tiles
    }

    /// Whether the cells from `low` to `high` are on the map and none blocks. It is also false for a large box.
    #[inline]
    pub(crate) fn surely_none(&self, low: IVec2, high: IVec2) -> bool {
        if low.min_element() < 0 || high.cmpge(self.size).any() || (high - low).max_element() > LONGEST {
            return false;
        }
        // How many of a patch's rows or columns lie before and after the box.
        let margins =
            |patch: i32, low: i32, high: i32| ((low - patch * PATCH).max(0), ((patch + 1) * PATCH - 1 - high).max(0));
        for y in low.y / PATCH..high.y / PATCH + 1 {
            let (below, above) = margins(y, low.y, high.y);
            let rows = (u64::MAX << (below * PATCH)) & (u64::MAX >> (above * PATCH));
            for x in low.x / PATCH..high.x / PATCH + 1 {
                let (left, right) = margins(x, low.x, high.x);
                let columns = u64::from_ne_bytes([(u8::MAX << left) & (u8::MAX >> right); 8]);
                if self.patches[(y * self.patches_across + x) as usize] & rows & columns != 0 {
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
        let mut blockers = Blockers::new(size, &[Cell::Free; 19 * 11], Moves::Walk);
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
