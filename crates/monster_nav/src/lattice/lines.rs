//! The rows, or the columns, of a lattice as bits, so that a straight walk is checked a word at a time.

use glam::IVec2;

/// The side of a tile of nodes: each of its lines is one word.
pub(crate) const TILE: i32 = 64;

/// How many tiles cover a map, along each axis.
pub(crate) fn tiles_over(size: IVec2) -> IVec2 {
    (size + TILE - 1) / TILE
}

/// How many places a word is sure to show from a given one on, when it is read from that one's byte.
const WINDOW: i32 = 57;

/// The lines of one tile. Bit 0 is the lowest place along a line.
pub(crate) type TileBits = [u64; TILE as usize];

/// A set bit is an open node. Closed ones surround them: a word before and after each line, and a line on each side.
#[derive(Clone)]
pub(crate) struct Lines {
    /// Little-endian, so that a word can be read from any byte.
    words: Vec<[u8; 8]>,
    stride: usize,
}

/// Where a straight walk stops.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Run {
    pub(crate) steps: i32,
    /// It has just passed a corner, and so may turn. If not, a wall is next.
    pub(crate) goes_on: bool,
}

impl Lines {
    /// All closed. Both sizes are in tiles.
    pub(crate) fn new(along: i32, across: i32) -> Lines {
        let stride = along as usize + 1;
        Lines { words: vec![[0; 8]; stride * (across * TILE + 2) as usize + 2], stride }
    }

    /// The number of the bit for a place, which may be one line or one word outside.
    #[inline]
    fn bit(&self, line: i32, place: i32) -> usize {
        (line + 1) as usize * self.stride * 64 + (place + 64) as usize
    }

    #[inline]
    pub(crate) fn is_open(&self, line: i32, place: i32) -> bool {
        self.word(line, place) >> (place & 63) & 1 != 0
    }

    /// Whether the places from `low` to `high` are all open.
    pub(crate) fn are_open(&self, line: i32, low: i32, high: i32) -> bool {
        let is_open_from = |place| self.above(line, place)[1].trailing_ones() as i32 > (high - place).min(WINDOW - 1);
        (low..=high).step_by(WINDOW as usize).all(is_open_from)
    }

    /// The line of the tile that holds a place.
    #[inline]
    pub(crate) fn word(&self, line: i32, place: i32) -> u64 {
        u64::from_le_bytes(self.words[self.bit(line, place) / 64])
    }

    pub(crate) fn set_word(&mut self, line: i32, place: i32, word: u64) {
        let index = self.bit(line, place) / 64;
        self.words[index] = word.to_le_bytes();
    }

    #[cfg(any(test, feature = "serde"))]
    pub(crate) fn flip(&mut self, line: i32, place: i32) {
        self.set_word(line, place, self.word(line, place) ^ 1 << (place % 64));
    }

    /// The words that start at a byte of the line before, and at the same byte of the next two lines.
    #[inline(always)]
    fn three_words(&self, byte: usize) -> [u64; 3] {
        let bytes = &self.words.as_flattened()[byte..];
        let word =
            |line: usize| bytes[line * self.stride * 8..].first_chunk().map_or(0, |&word| u64::from_le_bytes(word));
        [word(0), word(1), word(2)]
    }

    /// A window on a line and the two beside it, with `place` as the lowest bit.
    #[inline(always)]
    pub(crate) fn above(&self, line: i32, place: i32) -> [u64; 3] {
        let bit = self.bit(line - 1, place);
        self.three_words(bit / 8).map(|word| word >> (bit % 8))
    }

    /// The same with `place` as the highest bit.
    #[inline(always)]
    fn below(&self, line: i32, place: i32) -> [u64; 3] {
        let bit = self.bit(line - 1, place);
        self.three_words(bit / 8 - 7).map(|word| word << (7 - bit % 8))
    }

    /// Walks from an open place towards higher ones, to the first corner or wall.
    #[inline(always)]
    pub(crate) fn run_up(&self, line: i32, place: i32) -> Run {
        let mut steps = 0;
        loop {
            let [before, own, after] = self.above(line, place + steps);
            let corners = (before & !before << 1) | (after & !after << 1);
            if let Some(run) = stop(steps, corners.trailing_zeros(), own.trailing_ones()) {
                return run;
            }
            steps += WINDOW - 1;
        }
    }

    /// The same towards lower places.
    #[inline(always)]
    pub(crate) fn run_down(&self, line: i32, place: i32) -> Run {
        let mut steps = 0;
        loop {
            let [before, own, after] = self.below(line, place - steps);
            let corners = (before & !before >> 1) | (after & !after >> 1);
            if let Some(run) = stop(steps, corners.leading_zeros(), own.leading_ones()) {
                return run;
            }
            steps += WINDOW - 1;
        }
    }
}

/// `corner` and `wall` count from the start of a window.
#[inline]
fn stop(walked: i32, corner: u32, wall: u32) -> Option<Run> {
    let goes_on = corner < wall;
    (corner.min(wall) < WINDOW as u32)
        .then_some(Run { steps: walked + corner.min(wall) as i32 - i32::from(!goes_on), goes_on })
}

/// A tile's columns, given its rows. It swaps the two off-diagonal quarters of ever smaller squares.
pub(crate) fn transposed(mut tile: TileBits) -> TileBits {
    let mut low_halves = u64::MAX;
    for half in [32, 16, 8, 4, 2, 1] {
        low_halves ^= low_halves << half;
        for square in tile.chunks_exact_mut(2 * half) {
            let (lower, upper) = square.split_at_mut(half);
            for (lower, upper) in lower.iter_mut().zip(upper) {
                let differ = (*lower >> half ^ *upper) & low_halves;
                *upper ^= differ;
                *lower ^= differ << half;
            }
        }
    }
    tile
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_swaps_rows_and_columns() {
        let mut rng = fastrand::Rng::with_seed(1);
        let rows: TileBits = std::array::from_fn(|_| rng.u64(..));
        let columns = transposed(rows);
        assert!((0..64).all(|x| (0..64).all(|y| rows[y] >> x & 1 == columns[x] >> y & 1)));
    }

    #[test]
    fn a_run_stops_just_past_a_block_beside_it_and_just_before_one_ahead() {
        for block in 1..191 {
            for (line, goes_on) in [(0, true), (1, false), (2, true)] {
                let mut lines = Lines::new(3, 1);
                (0..9).for_each(|word| lines.set_word(word / 3, word % 3 * 64, u64::MAX));
                lines.flip(line, block);
                let past = if goes_on { 1 } else { -1 };
                assert_eq!(lines.run_up(1, 0), Run { steps: block + past, goes_on });
                assert_eq!(lines.run_down(1, 191), Run { steps: 191 - block + past, goes_on });
            }
        }
    }
}
