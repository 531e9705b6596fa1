//! The spatial index: square cells, apart for each site and faction.

use std::ops::ControlFlow;

use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2};
use smallvec::SmallVec;

use crate::zone::SiteId;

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

/// A site, a faction and a cell's two coordinates, packed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    const BITS: u32 = 21;
    const FACTION_BITS: u32 = 6;
    const HALF: i32 = 1 << (Self::BITS - 1);

    pub(super) fn new(site: SiteId, faction: u8, cell: IVec2) -> Self {
        let (x, y) = ((cell.x + Self::HALF) as u64, (cell.y + Self::HALF) as u64);
        Self((u64::from(site.0) << Self::FACTION_BITS | u64::from(faction)) << (2 * Self::BITS) | y << Self::BITS | x)
    }

    pub(crate) fn site(self) -> SiteId {
        self.split().0
    }

    pub(super) fn split(self) -> (SiteId, u8, IVec2) {
        let part = |shift: u32| (self.0 >> shift & ((1 << Self::BITS) - 1)) as i32 - Self::HALF;
        let top = self.0 >> (2 * Self::BITS);
        (
            SiteId((top >> Self::FACTION_BITS) as u16),
            top as u8 & ((1 << Self::FACTION_BITS) - 1),
            IVec2::new(part(0), part(Self::BITS)),
        )
    }
}

/// The cell of a point that is measured in cells.
#[inline]
pub(super) fn cell_at(point: Vec2) -> IVec2 {
    // `floor` is a library call on baseline x86-64. Adding this leaves a number's rounded value in the lowest bits.
    const ROUNDER: f32 = (3 << 22) as f32;
    const ZERO: i32 = ROUNDER.to_bits() as i32;
    // Further out, cells merge.
    const EDGE: i32 = 1_000_000;
    let floor = |value: f32| ((value - 0.5 + ROUNDER).to_bits() as i32).clamp(ZERO - EDGE, ZERO + EDGE) - ZERO;
    IVec2::new(floor(point.x), floor(point.y))
}

/// All of a cell's items or, in a crowd, a window of them that `salt` moves, so that each is seen in time.
pub(crate) fn sample(items: &[u32], salt: u64) -> impl Iterator<Item = u32> {
    let len = items.len();
    let start = if len > SAMPLE { (salt.wrapping_mul(SAMPLE as u64) % len as u64) as usize } else { 0 };
    (start..start + len.min(SAMPLE)).map(move |index| items[if index < len { index } else { index - len }])
}

/// Numbers, by the cell that each is in. A cell keeps its numbers in the order that the caller gives.
#[derive(Debug)]
pub(crate) struct Cells {
    per_unit: f32,
    map: HashMap<Key, SmallVec<[u32; 4]>>,
    tally: Tally,
}

impl Cells {
    pub(crate) fn new(size: f32) -> Self {
        Self { per_unit: size.recip(), map: HashMap::default(), tally: Tally::new(0) }
    }

    /// `comes_before` says whether another item of the cell comes before this one. Returns how many the cell then has.
    pub(crate) fn insert(&mut self, key: Key, item: u32, comes_before: impl Fn(u32) -> bool) -> usize {
        let items = self.map.entry(key).or_default();
        items.insert(items.partition_point(|&other| comes_before(other)), item);
        let count = items.len();
        if count == 1 {
            self.tally.add(key);
        }
        if self.tally.is_outgrown(self.map.len()) {
            self.tally = Tally::new(self.map.len());
            self.map.keys().for_each(|&key| self.tally.add(key));
        }
        count
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    /// Removes the item that was inserted with this `comes_before`. Returns how many the cell then has.
    pub(crate) fn remove(&mut self, key: Key, comes_before: impl Fn(u32) -> bool) -> usize {
        let Some(items) = self.map.get_mut(&key) else { return 0 };
        let index = items.partition_point(|&other| comes_before(other));
        if index < items.len() {
            items.remove(index);
        }
        let count = items.len();
        if count == 0 {
            self.map.remove(&key);
            self.tally.subtract(key);
        }
        count
    }

    #[inline]
    fn cell(&self, point: Vec2) -> IVec2 {
        cell_at(point * self.per_unit)
    }

    pub(crate) fn key(&self, site: SiteId, faction: u8, point: Vec2) -> Key {
        Key::new(site, faction, self.cell(point))
    }

    /// Visits the occupied cells of `factions` that a circle may touch, in no stated order.
    #[inline]
    pub(crate) fn around<'a>(
        &'a self,
        site: SiteId,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(Key, &'a [u32]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (low, high) = (self.cell(centre - range), self.cell(centre + range));
        let span = high - low + 1;
        if i64::from(span.x) * i64::from(span.y) > 16 + self.map.len() as i64 {
            let inside = |key: &Key| {
                let (its_site, faction, at) = key.split();
                its_site == site && factions >> faction & 1 == 1 && at.cmpge(low).all() && at.cmple(high).all()
            };
            return self.map.iter().filter(|(key, _)| inside(key)).try_for_each(|(&key, items)| visit(key, items));
        }
        for faction in bits(factions) {
            for y in low.y..high.y + 1 {
                let mut x = low.x;
                while x <= high.x {
                    let first = Key::new(site, faction, IVec2::new(x, y));
                    let mut occupied = self.tally.eight_from(first) & u64::MAX >> (8 * (x + 7 - high.x).max(0));
                    while occupied != 0 {
                        let place = occupied.trailing_zeros() / 8;
                        occupied &= !(0xff << (8 * place));
                        let key = Key(first.0 + u64::from(place));
                        if let Some(items) = self.map.get(&key) {
                            visit(key, items)?;
                        }
                    }
                    x += 8;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// Counts of the occupied cells in a flat array, which rules out most empty cells far faster than the map does. The
/// array is a grid that wraps round, so cells far apart may share a count.
#[derive(Debug)]
struct Tally {
    /// A power of two of them. One that reaches the largest value stays there.
    counts: Vec<u8>,
    /// How far apart the counts of two neighbours along y are.
    stride: u64,
}

impl Tally {
    const COUNTS_PER_CELL: usize = 16;

    fn new(cells: usize) -> Self {
        let len = (cells * Self::COUNTS_PER_CELL).max(1024).next_power_of_two();
        Self { counts: vec![0; len], stride: len.isqrt() as u64 | 1 }
    }

    fn is_outgrown(&self, cells: usize) -> bool {
        cells * Self::COUNTS_PER_CELL > self.counts.len()
    }

    #[inline]
    fn index(&self, key: Key) -> usize {
        let (side, y) = (key.0 >> (2 * Key::BITS), key.0 >> Key::BITS);
        key.0.wrapping_add(y.wrapping_mul(self.stride)).wrapping_add(side * 0x9e37_79b9) as usize
            & (self.counts.len() - 1)
    }

    /// The counts of a cell and of the next seven along x, from the lowest byte up.
    #[inline(always)]
    fn eight_from(&self, key: Key) -> u64 {
        let first = self.index(key);
        // Past the end they may as well all be occupied.
        self.counts[first..].first_chunk().map_or(u64::MAX, |&counts| u64::from_le_bytes(counts))
    }

    fn add(&mut self, key: Key) {
        let index = self.index(key);
        self.counts[index] = self.counts[index].saturating_add(1);
    }

    fn subtract(&mut self, key: Key) {
        let index = self.index(key);
        if self.counts[index] < u8::MAX {
            self.counts[index] -= 1;
        }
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
            cells.insert(cells.key(SiteId(7), 1, point), 0, |_| true);
            let found = |site, factions| {
                cells.around(SiteId(site), factions, centre, 8.0, |_, _| ControlFlow::Break(())).is_break()
            };
            assert_eq!([found(7, 0b10), found(7, 0b01), found(6, 0b10)], [true, false, false], "{point} from {centre}");
        }
    }
}
