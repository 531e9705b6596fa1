//! Which cells block something, as bits, so that a short line in the open is cleared without visiting its cells.

use glam::IVec2;

use crate::grid::Cell;
use crate::lattice::TILE;

/// A box with a longer side is not worth looking through: following the line itself is quicker.
const LONGEST: i32 = 32;
/// How many cells of a row one read is sure to give.
const STRIP: i32 = 56;

#[derive(Clone, Debug)]
pub(crate) struct Blockers {
    size: IVec2,
    /// The bytes of a row, which are those of whole tiles.
    stride: usize,
    /// Row by row, with a word to spare at the end.
    bytes: Vec<u8>,
    /// How many bits are set.
    blocked: i32,
}

impl Blockers {
    /// `cells` are row by row.
    pub(crate) fn new(size: IVec2, cells: &[Cell], blocks: impl Fn(Cell) -> bool) -> Self {
        let stride = (size.x as usize).next_multiple_of(TILE as usize) / 8;
        let mut bytes = vec![0_u8; stride * size.y as usize + 8];
        for (bytes, row) in bytes.chunks_mut(stride).zip(cells.chunks(size.x as usize)) {
            for (byte, cells) in bytes.iter_mut().zip(row.chunks(8)) {
                *byte = cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u8::from(blocks(cell)));
            }
        }
        let blocked = bytes.iter().map(|byte| byte.count_ones() as i32).sum();
        Self { size, stride, bytes, blocked }
    }

    /// The cell must be on the map.
    pub(crate) fn set(&mut self, cell: IVec2, blocks: bool) {
        let (byte, bit) = (&mut self.bytes[cell.y as usize * self.stride + cell.x as usize / 8], 1 << (cell.x % 8));
        self.blocked += i32::from(blocks) - i32::from(*byte & bit != 0);
        *byte = if blocks { *byte | bit } else { *byte & !bit };
    }

    pub(crate) fn size(&self) -> IVec2 {
        self.size
    }

    /// Whether every cell blocks.
    pub(crate) fn are_everywhere(&self) -> bool {
        self.blocked == self.size.element_product()
    }

    #[inline]
    fn word(&self, first_byte: usize) -> u64 {
        self.bytes.get(first_byte..first_byte + 8).and_then(|word| word.try_into().ok()).map_or(0, u64::from_le_bytes)
    }

    /// One bit for each free cell of row `y` in a column of tiles. Cells off the map are not free.
    pub(crate) fn free_row(&self, tile_x: i32, y: i32) -> u64 {
        if y >= self.size.y {
            return 0;
        }
        let on_the_map = u64::MAX >> (TILE - (self.size.x - tile_x * TILE).min(TILE));
        !self.word(y as usize * self.stride + tile_x as usize * 8) & on_the_map
    }

    /// Becomes a copy of the blockers of a map of the same size. Returns the tiles in which they differed.
    pub(crate) fn catch_up(&mut self, now: &Blockers) -> Vec<IVec2> {
        let mut tiles = Vec::new();
        let rows = (0..).zip(self.bytes.chunks_mut(self.stride).zip(now.bytes.chunks(self.stride)));
        for (y, (was, is)) in rows.filter(|(_, (was, is))| was != is) {
            let changed = (0..).zip(was.chunks(8).zip(is.chunks(8))).filter(|(_, (was, is))| was != is);
            tiles.extend(changed.map(|(x, _)| IVec2::new(x, y / TILE)));
            was.copy_from_slice(is);
        }
        self.blocked = now.blocked;
        tiles.sort_unstable_by_key(IVec2::to_array);
        tiles.dedup();
        tiles
    }

    /// Whether none of the cells from `low` to `high`, which must be on the map, blocks. It is also false for a large box.
    #[inline]
    pub(crate) fn surely_none(&self, low: IVec2, high: IVec2) -> bool {
        let span = high - low;
        if (span.x | span.y) >= LONGEST {
            return false;
        }
        let first = low.y as usize * self.stride + low.x as usize / 8;
        let rows = (0..span.y as usize + 1).fold(0, |all, row| all | self.word(first + row * self.stride));
        rows >> (low.x & 7) << (63 - span.x) == 0
    }

    /// Whether `matters` says so of any cell of a row, from `first` to `last`, that blocks. They must be on the map.
    #[inline]
    pub(crate) fn any_in_row(&self, y: i32, mut first: i32, last: i32, matters: impl Fn(IVec2) -> bool) -> bool {
        while first <= last {
            let word = self.word(y as usize * self.stride + first as usize / 8) >> (first & 7);
            let mut bits = word & u64::MAX >> (63 - (last - first).min(STRIP - 1));
            while bits != 0 {
                if matters(IVec2::new(first + bits.trailing_zeros() as i32, y)) {
                    return true;
                }
                bits &= bits - 1;
            }
            first += STRIP;
        }
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::block;

    #[test]
    fn a_box_is_clear_unless_it_holds_the_blocker() {
        let size = IVec2::new(19, 11);
        let mut blockers = Blockers::new(size, &[Cell::Free; 19 * 11], Cell::blocks_walking);
        for blocker in [IVec2::ZERO, IVec2::new(7, 8), IVec2::new(8, 7), size - 1] {
            blockers.set(blocker, true);
            for (low, high) in
                block(IVec2::ZERO, size - 1).flat_map(|low| block(low, size - 1).map(move |high| (low, high)))
            {
                assert_eq!(blockers.surely_none(low, high), blocker != blocker.clamp(low, high));
            }
            blockers.set(blocker, false);
        }
    }

    #[test]
    fn a_long_row_shows_just_the_blockers_in_its_span() {
        for x in 0..150 {
            let mut blockers = Blockers::new(IVec2::new(150, 2), &[Cell::Free; 300], Cell::blocks_walking);
            blockers.set(IVec2::new(x, 1), true);
            assert_eq!(blockers.any_in_row(1, 3, 140, |cell| cell.x == x), (3..=140).contains(&x));
            assert!(!blockers.any_in_row(0, 0, 149, |_| true));
        }
    }
}
