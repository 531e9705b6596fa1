//! Square cells, kept in tiles of 8 by 8, for searches that are a few cells wide. One look-up finds most of a search's
//! cells, and a cell that fills or empties changes only a bit.

use std::ops::ControlFlow;

use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2};

use super::cells::{Key, bits, cell_at};
use crate::zone::SiteId;

/// A cell: its tile, and its place in that, row by row.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Slot {
    tile: Key,
    place: u8,
}

impl Slot {
    pub(super) fn site(self) -> SiteId {
        self.tile.site()
    }
}

struct Tile {
    /// A bit for each place that has a number.
    occupied: u64,
    numbers: [u32; 64],
}

/// Up to one number for each cell.
pub(super) struct Tiles {
    per_unit: f32,
    map: HashMap<Key, Tile>,
}

impl Tiles {
    /// `size` is the side of a cell.
    pub(super) fn new(size: f32) -> Self {
        Self { per_unit: size.recip(), map: HashMap::default() }
    }

    pub(super) fn slot(&self, site: SiteId, point: Vec2) -> Slot {
        let cell = cell_at(point * self.per_unit);
        Slot { tile: Key::new(site, 0, cell >> 3), place: (8 * (cell.y & 7) + (cell.x & 7)) as u8 }
    }

    pub(super) fn get_or_insert(&mut self, slot: Slot, new: impl FnOnce() -> u32) -> u32 {
        let tile = self.map.entry(slot.tile).or_insert_with(|| Tile { occupied: 0, numbers: [0; 64] });
        let number = &mut tile.numbers[usize::from(slot.place)];
        if tile.occupied & 1 << slot.place == 0 {
            tile.occupied |= 1 << slot.place;
            *number = new();
        }
        *number
    }

    pub(super) fn remove(&mut self, slot: Slot) {
        let Some(tile) = self.map.get_mut(&slot.tile) else { return };
        tile.occupied &= !(1 << slot.place);
        if tile.occupied == 0 {
            self.map.remove(&slot.tile);
        }
    }

    /// Visits the numbers of the cells that a circle may touch, in no stated order.
    #[inline]
    pub(super) fn around(
        &self,
        site: SiteId,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(u32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (low, high) = (cell_at((centre - range) * self.per_unit), cell_at((centre + range) * self.per_unit));
        let (first, last): (IVec2, IVec2) = (low >> 3, high >> 3);
        let mut look_into = |at: IVec2, tile: &Tile| {
            let places = tile.occupied & box_of_bits(low - 8 * at, high - 8 * at);
            bits(places).try_for_each(|place| visit(tile.numbers[usize::from(place)]))
        };
        let span = last - first + 1;
        if i64::from(span.x) * i64::from(span.y) > 16 + self.map.len() as i64 {
            return self.map.iter().try_for_each(|(key, tile)| match key.split() {
                (its_site, _, at) if its_site == site && at.clamp(first, last) == at => look_into(at, tile),
                _ => ControlFlow::Continue(()),
            });
        }
        for y in first.y..last.y + 1 {
            for x in first.x..last.x + 1 {
                if let Some(tile) = self.map.get(&Key::new(site, 0, IVec2::new(x, y))) {
                    look_into(IVec2::new(x, y), tile)?;
                }
            }
        }
        ControlFlow::Continue(())
    }
}

/// The places of a tile from one corner to another, either of which may lie outside it.
#[inline]
fn box_of_bits(low: IVec2, high: IVec2) -> u64 {
    const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;
    let (low, high) = (low.clamp(IVec2::ZERO, IVec2::splat(7)), high.clamp(IVec2::ZERO, IVec2::splat(7)));
    let columns = FIRST_COLUMN * u64::from(u8::MAX << low.x & u8::MAX >> (7 - high.x));
    columns & u64::MAX << (8 * low.y) & u64::MAX >> (8 * (7 - high.y))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_search_finds_just_the_cells_in_its_square() {
        let (mut rng, mut tiles) = (fastrand::Rng::with_seed(1), Tiles::new(1.0));
        let cells = Vec::from_iter((-20..20).flat_map(|x| (-20..20).map(move |y| IVec2::new(x, y))));
        let middle = |number: u32| cells[number as usize].as_vec2() + 0.5;
        for number in 0..cells.len() as u32 {
            tiles.get_or_insert(tiles.slot(SiteId::MAIN, middle(number)), || number);
            tiles.get_or_insert(tiles.slot(SiteId(1), middle(number)), || u32::MAX);
        }
        let (kept, removed): (Vec<_>, Vec<_>) = (0..cells.len() as u32).partition(|_| rng.bool());
        for number in removed {
            tiles.remove(tiles.slot(SiteId::MAIN, middle(number)));
        }

        for range in [0.0, 1.0, 3.0, 9.0, 1e9].repeat(40) {
            let (centre, mut found) = (middle(rng.u32(..cells.len() as u32)), Vec::new());
            let _ = tiles.around(SiteId::MAIN, centre, range, |number| {
                found.push(number);
                ControlFlow::Continue(())
            });
            found.sort_unstable();
            let is_inside = |number: &u32| (middle(*number) - centre).abs().max_element() <= range;
            assert_eq!(found, Vec::from_iter(kept.iter().copied().filter(is_inside)));
        }
    }
}
