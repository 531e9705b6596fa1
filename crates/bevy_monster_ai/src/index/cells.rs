//! The spatial index: square cells, apart for each faction.

use std::ops::ControlFlow;

use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

/// How many of a cell's items a bounded search looks at.
pub(crate) const SAMPLE: usize = 32;

/// The places of the bits that are set.
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as u8);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A faction and a cell's two coordinates, packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    const BITS: u32 = 28;
    const HALF: i32 = 1 << (Self::BITS - 1);

    fn new(faction: u8, cell: IVec2) -> Self {
        let (x, y) = ((cell.x + Self::HALF) as u64, (cell.y + Self::HALF) as u64);
        Self(u64::from(faction) << (2 * Self::BITS) | y << Self::BITS | x)
    }

    fn split(self) -> (u8, IVec2) {
        let part = |shift: u32| (self.0 >> shift & ((1 << Self::BITS) - 1)) as i32 - Self::HALF;
        ((self.0 >> (2 * Self::BITS)) as u8, IVec2::new(part(0), part(Self::BITS)))
    }
}

/// Cells side by side along x.
#[derive(Clone, Copy)]
pub(crate) struct Strip {
    first: Key,
    len: u64,
}

impl Strip {
    fn keys(self) -> impl Iterator<Item = Key> {
        (0..self.len).map(move |x| Key(self.first.0 + x))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Cell {
    /// Sorted, so that a sample is the same in every run.
    pub items: SmallVec<[u32; 4]>,
}

impl Cell {
    /// All items or, in a crowd, a window of them that `salt` moves, so that each is seen in time.
    pub(crate) fn sample(&self, salt: u64) -> impl Iterator<Item = u32> {
        let len = self.items.len();
        let start = if len > SAMPLE { (salt.wrapping_mul(SAMPLE as u64) % len as u64) as usize } else { 0 };
        let (wrapped, first) = self.items.split_at(start);
        first.iter().chain(wrapped).take(SAMPLE).copied()
    }
}

#[derive(Debug)]
pub(crate) struct Cells {
    per_unit: f32,
    pub map: HashMap<Key, Cell>,
}

impl Default for Cells {
    fn default() -> Self {
        Self::new(1.0)
    }
}

impl Cells {
    pub(crate) fn new(size: f32) -> Self {
        Self { per_unit: size.recip(), map: HashMap::default() }
    }

    /// Empties it for cells of a new size.
    pub(crate) fn reset(&mut self, size: f32) {
        self.per_unit = size.recip();
        self.map.clear();
    }

    #[inline]
    fn cell(&self, point: Vec2) -> IVec2 {
        // `floor` is a library call on baseline x86-64. Adding this leaves a number's rounded value in the lowest bits.
        const ROUNDER: f32 = (3 << 22) as f32;
        const ZERO: i32 = ROUNDER.to_bits() as i32;
        // Further out, cells merge.
        const EDGE: i32 = 4_000_000;
        let floor = |value: f32| ((value - 0.5 + ROUNDER).to_bits() as i32).clamp(ZERO - EDGE, ZERO + EDGE) - ZERO;
        IVec2::new(floor(point.x * self.per_unit), floor(point.y * self.per_unit))
    }

    pub(crate) fn key(&self, faction: u8, point: Vec2) -> Key {
        Key::new(faction, self.cell(point))
    }

    /// Visits the occupied cells of `factions` that a circle may touch, in no stated order.
    pub(crate) fn around<'a>(
        &'a self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Cell) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        self.strips_around(factions, centre, range, |strip| {
            strip.keys().filter_map(|key| self.map.get(&key)).try_for_each(&mut visit)
        })
    }

    /// Visits strips that cover those cells.
    #[inline(always)]
    pub(crate) fn strips_around(
        &self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(Strip) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (low, high) = (self.cell(centre - range), self.cell(centre + range));
        let span = high - low + 1;
        if i64::from(span.x) * i64::from(span.y) > 16 + self.map.len() as i64 {
            let inside = |key: &Key| {
                let (faction, at) = key.split();
                factions >> faction & 1 == 1 && at.cmpge(low).all() && at.cmple(high).all()
            };
            return self.map.keys().copied().filter(inside).try_for_each(|first| visit(Strip { first, len: 1 }));
        }
        for faction in bits(factions) {
            for y in low.y..high.y + 1 {
                visit(Strip { first: Key::new(faction, IVec2::new(low.x, y)), len: span.x.max(0) as u64 })?;
            }
        }
        ControlFlow::Continue(())
    }
}

/// Counts of rows by cell, in a flat array that is far cheaper to ask than the index. Cells far apart may share a count.
#[derive(Debug)]
pub(crate) struct Tally {
    /// A power of two of them.
    counts: Vec<Count>,
    /// How far apart the counts of two neighbours along y are.
    stride: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Count {
    pub rows: u32,
    /// The exclusive or of the rows, and so the row itself if there is only one.
    pub only: u32,
}

impl Tally {
    pub(crate) fn new(units: usize) -> Self {
        let len = (units / 2).max(256).next_power_of_two();
        Self { counts: vec![Count::default(); len], stride: len.isqrt() as u64 | 1 }
    }

    pub(crate) fn is_outgrown(&self, units: usize) -> bool {
        units / 2 > self.counts.len()
    }

    /// The array is a grid that wraps round, so the cells of a zone that fits it share nothing.
    #[inline]
    fn index(&self, key: Key) -> usize {
        let (faction, y) = (key.0 >> (2 * Key::BITS), key.0 >> Key::BITS);
        key.0.wrapping_add(y.wrapping_mul(self.stride)).wrapping_add(faction * 0x9e37_79b9) as usize
    }

    /// Counts a row in, or out again.
    pub(crate) fn count(&mut self, key: Key, row: usize, present: bool) {
        let index = self.index(key) & (self.counts.len() - 1);
        let Count { rows, only } = &mut self.counts[index];
        (*rows, *only) = (rows.saturating_add_signed(if present { 1 } else { -1 }), *only ^ row as u32);
    }

    /// The counts of a strip of cells that are not zero.
    #[inline(always)]
    pub(crate) fn along(&self, strip: Strip) -> impl Iterator<Item = (Key, Count)> {
        let (first, wrap) = (self.index(strip.first), self.counts.len() - 1);
        let counts = (0..).map(move |x| self.counts[first.wrapping_add(x) & wrap]);
        strip.keys().zip(counts).filter(|(_, count)| count.rows > 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_visits_the_cell_of_every_point_in_range_however_far_out() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let scale = 10.0_f32.powi(rng.i32(0..13));
            let mut number = |scale: f32| ((rng.f32() - 0.5) * scale).round();
            let centre = Vec2::new(number(scale), number(scale));
            let point = centre + Vec2::new(number(16.0), number(16.0));
            let mut cells = Cells::new(4.0);
            cells.map.insert(cells.key(1, point), Cell::default());
            let found = |factions| cells.around(factions, centre, 8.0, |_| ControlFlow::Break(())).is_break();
            assert_eq!((found(0b10), found(0b01)), (true, false), "{point} from {centre}");
        }
    }
}
