//! Which cells block something, as bits, so that a short line in the open is cleared without visiting its cells.

use glam::IVec2;

use crate::grid::Cell;
use crate::lattice::TILE;

/// How far apart the strips of the map begin. Each is twice as wide, so any span up to this long lies within one.
pub(crate) const STRIP: i32 = TILE / 2;

#[derive(Clone, Debug)]
pub(crate) struct Blockers {
    size: IVec2,
    /// Strip by strip, a word for each row.
    words: Vec<u64>,
    /// How many cells block.
    blocked: i32,
}

impl Blockers {
    /// `cells` are row by row.
    pub(crate) fn new(size: IVec2, cells: &[Cell], blocks: impl Fn(Cell) -> bool) -> Self {
        let height = size.y as usize;
        let (mut words, mut blocked) = (vec![0; (size.x as usize).div_ceil(STRIP as usize) * height], 0);
        for (y, row) in cells.chunks(size.x as usize).enumerate() {
            let mut next = 0;
            for (strip, cells) in row.chunks(STRIP as usize).enumerate().rev() {
                let bits = cells.iter().rev().fold(0, |bits, &cell| bits << 1 | u64::from(blocks(cell)));
                words[strip * height + y] = std::mem::replace(&mut next, bits) << STRIP | bits;
                blocked += bits.count_ones() as i32;
            }
        }
        Self { size, words, blocked }
    }

    /// The place of the word in whose first half a cell lies.
    #[inline]
    fn place(&self, x: i32, y: i32) -> usize {
        (x as u32 / STRIP as u32 * self.size.y as u32 + y as u32) as usize
    }

    /// The cell must be on the map.
    pub(crate) fn set(&mut self, cell: IVec2, blocks: bool) {
        let (place, bit) = (self.place(cell.x, cell.y), 1 << (cell.x % STRIP));
        if (self.words[place] & bit != 0) != blocks {
            self.blocked += if blocks { 1 } else { -1 };
            self.words[place] ^= bit;
            if cell.x >= STRIP {
                self.words[place - self.size.y as usize] ^= bit << STRIP;
            }
        }
    }

    pub(crate) fn size(&self) -> IVec2 {
        self.size
    }

    /// Whether every cell blocks.
    pub(crate) fn are_everywhere(&self) -> bool {
        self.blocked == self.size.element_product()
    }

    /// One bit for each free cell of row `y`, from `x`, the first column of a strip. Cells off the map are not free.
    #[inline]
    pub(crate) fn free_from(&self, x: i32, y: i32) -> u64 {
        if !(0..self.size.y).contains(&y) || x >= self.size.x {
            return 0;
        }
        !self.words[self.place(x, y)] & u64::MAX >> (TILE - (self.size.x - x).min(TILE))
    }

    /// Becomes a copy of the blockers of a map of the same size. Returns the tiles in which they differed.
    pub(crate) fn catch_up(&mut self, now: &Blockers) -> Vec<IVec2> {
        let (height, mut tiles) = (self.size.y as usize, Vec::new());
        // Every other strip is a column of tiles, and the ones between repeat halves of those.
        for (x, first) in (0..).zip((0..self.words.len()).step_by(2 * height)) {
            let [was, is] = [&self.words, &now.words].map(|words| &words[first..first + height]);
            if was != is {
                let pairs = (0..).zip(was.chunks(TILE as usize).zip(is.chunks(TILE as usize)));
                tiles.extend(pairs.filter(|(_, (was, is))| was != is).map(|(y, _)| IVec2::new(x, y)));
                let touched = first.saturating_sub(height)..self.words.len().min(first + 2 * height);
                self.words[touched.clone()].copy_from_slice(&now.words[touched]);
            }
        }
        self.blocked = now.blocked;
        tiles
    }

    /// The rows of a box of cells on the map, and the bits of its columns in them. `None` for a large box.
    #[inline]
    pub(crate) fn window(&self, low: IVec2, high: IVec2) -> Option<(&[u64], u64)> {
        let span = high - low;
        if (span.x | span.y) >= STRIP {
            return None;
        }
        let (first, columns) = (self.place(low.x, low.y), ((2 << span.x) - 1) << (low.x & (STRIP - 1)));
        Some((self.words.get(first..first + span.y as u32 as usize + 1)?, columns))
    }

    /// Whether `matters` says so of any cell of a row, from `first` to `last`, that blocks. They must be on the map.
    #[inline]
    pub(crate) fn any_in_row(&self, y: i32, mut first: i32, last: i32, mut matters: impl FnMut(IVec2) -> bool) -> bool {
        while first <= last {
            let mut bits =
                self.words[self.place(first, y)] >> (first & (STRIP - 1)) & ((2 << (last - first).min(STRIP - 1)) - 1);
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
        let size = IVec2::new(40, 7);
        let mut blockers = Blockers::new(size, &[Cell::Free; 40 * 7], Cell::blocks_walking);
        for blocker in [IVec2::ZERO, IVec2::new(31, 3), IVec2::new(32, 4), size - 1] {
            blockers.set(blocker, true);
            for (low, high) in
                block(IVec2::ZERO, size - 1).flat_map(|low| block(low, size - 1).map(move |high| (low, high)))
            {
                assert_eq!(
                    blockers.window(low, high).is_some_and(|(rows, columns)| rows.iter().all(|row| row & columns == 0)),
                    blocker != blocker.clamp(low, high) && high.x - low.x < STRIP
                );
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
