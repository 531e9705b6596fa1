//! Works out where a square of cells is free, for a block of tiles at a time.

use glam::IVec2;

use super::lines::{TILE, TileBits, tiles_over};
use crate::blockers::Blockers;

/// For each node of some tiles, whether the square with that low cell is free.
pub(super) struct Fitting {
    low: IVec2,
    stride: usize,
    words: Vec<u64>,
}

impl Fitting {
    /// For the tiles from `low` to `high`. The time grows with their area and the logarithm of `footprint`.
    pub(super) fn new(blockers: &Blockers, footprint: i32, low: IVec2, high: IVec2) -> Fitting {
        let end = (high + 1 + overhang(footprint)).min(tiles_over(blockers.size()));
        let rows =
            (low.y * TILE..end.y * TILE).flat_map(|y| (low.x..end.x).map(move |x| blockers.free_from(x * TILE, y)));
        let mut fitting = Fitting { low, stride: (end.x - low.x) as usize, words: rows.collect() };
        // A larger square is free if the smaller ones in its four corners are.
        let mut side = 1;
        while side < footprint {
            let growth = side.min(footprint - side);
            fitting.grow(growth as usize);
            side += growth;
        }
        fitting
    }

    /// Keeps the bits that have another `by` places to the right, then those that have another `by` rows up.
    fn grow(&mut self, by: usize) {
        let word = |words: &[u64], index: usize| words.get(index).copied().unwrap_or(0);
        for row in self.words.chunks_exact_mut(self.stride) {
            for index in 0..row.len() {
                let pair = u128::from(word(row, index + by / 64 + 1)) << 64 | u128::from(word(row, index + by / 64));
                row[index] &= (pair >> (by % 64)) as u64;
            }
        }
        for index in 0..self.words.len() {
            self.words[index] &= word(&self.words, index + by * self.stride);
        }
    }

    pub(super) fn rows(&self, tile: IVec2) -> TileBits {
        let offset = (tile - self.low).as_uvec2();
        std::array::from_fn(|row| {
            self.words[(offset.y as usize * TILE as usize + row) * self.stride + offset.x as usize]
        })
    }
}

/// How many further tiles the squares of one tile's nodes reach into, along each axis.
pub(super) fn overhang(footprint: i32) -> i32 {
    (footprint - 1 + TILE - 1) / TILE
}
