//! The parts of one tile: its open nodes, grouped by which are connected within it.

use glam::IVec2;

use super::lines::{TILE, TileBits};
use super::{Lattice, regions::Region, sets::Sets};

/// The directions of the sides of a tile.
pub(super) const SIDES: [IVec2; 4] = [IVec2::NEG_X, IVec2::X, IVec2::NEG_Y, IVec2::Y];

#[derive(Clone, Default)]
pub(super) struct Part {
    pub(super) region: Region,
    /// Its nodes along each of `SIDES`.
    pub(super) edges: [u64; 4],
}

#[derive(Clone, Default)]
pub(super) struct Parts {
    pub(super) all: Vec<Part>,
    /// For each row, how many runs of open nodes the rows below it have. It is empty if there is only one part.
    runs_below: Vec<u16>,
    /// The part of each run, likewise.
    part_of_run: Vec<u16>,
}

impl Parts {
    pub(super) fn new(lattice: &Lattice, tile: IVec2) -> Parts {
        let rows = lattice.tile_rows(tile);
        let (mut runs_below, mut count) = (Vec::with_capacity(rows.len()), 0);
        for row in rows {
            runs_below.push(count);
            count += run_starts(row).count_ones() as u16;
        }
        let mut touching = Sets::new(count.into());
        for y in 1..rows.len() {
            let run = |y: usize, x| usize::from(runs_below[y]) + run_at(rows[y], x);
            ones(run_starts(rows[y] & rows[y - 1])).for_each(|x| touching.join(run(y, x), run(y - 1, x)));
        }
        let mut parts = Parts { all: Vec::new(), runs_below, part_of_run: Vec::with_capacity(count.into()) };
        for run in 0..count.into() {
            let part = parts.part_of_run.get(touching.first(run)).copied().unwrap_or_else(|| {
                parts.all.push(Part::default());
                parts.all.len() as u16 - 1
            });
            parts.part_of_run.push(part);
        }
        parts.find_edges(&rows);
        parts.all.shrink_to_fit();
        if parts.all.len() > 1 { parts } else { Parts { all: parts.all, ..Parts::default() } }
    }

    fn find_edges(&mut self, rows: &TileBits) {
        let last = TILE - 1;
        for along in 0..TILE {
            for (side, (x, y)) in [(0, along), (last, along), (along, 0), (along, last)].into_iter().enumerate() {
                if rows[y as usize] >> x & 1 != 0 {
                    let part = self.part_in_row(rows[y as usize], x, y);
                    self.all[part].edges[side] |= 1 << along;
                }
            }
        }
    }

    /// The part of an open node in this tile.
    #[inline]
    pub(super) fn part_at(&self, lattice: &Lattice, node: IVec2) -> usize {
        if self.all.len() == 1 {
            return 0;
        }
        self.part_in_row(lattice.tile_line(node, IVec2::X), node.x % TILE, node.y % TILE)
    }

    #[inline]
    fn part_in_row(&self, row: u64, x: i32, y: i32) -> usize {
        if self.all.len() == 1 {
            return 0;
        }
        self.part_of_run[usize::from(self.runs_below[y as usize]) + run_at(row, x)].into()
    }
}

/// The lowest bit of each run of set bits.
#[inline]
pub(super) fn run_starts(bits: u64) -> u64 {
    bits & !(bits << 1)
}

/// Which run of a row holds a set bit.
#[inline]
fn run_at(row: u64, x: i32) -> usize {
    (run_starts(row) << (TILE - 1 - x)).count_ones() as usize - 1
}

/// The places of the set bits, lowest first.
#[inline]
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = i32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as i32)?;
        bits &= bits - 1;
        Some(lowest)
    })
}
