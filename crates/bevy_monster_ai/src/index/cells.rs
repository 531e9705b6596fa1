//! The spatial index: square cells, each with a list of what is in it. It holds units, solid bodies, calls and viewers.
//!
//! The cells are kept in tiles of 8 by 8, so one look-up finds most of the cells of a search.

use std::ops::{ControlFlow, Index, IndexMut};

use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2, Vec4};
use smallvec::SmallVec;

/// How many of a cell's items a bounded search looks at.
pub(crate) const SAMPLE: usize = 32;

/// How many cells keep their room through a reset.
const KEPT: usize = 128;

/// The places of the bits that are set.
#[inline]
pub(crate) fn bits(mut mask: u64) -> impl Iterator<Item = u8> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as u8);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// All of a cell's items or, in a crowd, a window of them that `salt` moves, so that each is seen in time.
#[inline]
pub(crate) fn sample<T>(items: &[T], salt: u64) -> [&[T]; 2] {
    if items.len() <= SAMPLE {
        return [items, &[]];
    }
    let (before, after) = items.split_at((salt.wrapping_mul(SAMPLE as u64) % items.len() as u64) as usize);
    [&after[..after.len().min(SAMPLE)], &before[..SAMPLE.saturating_sub(after.len())]]
}

/// A cell of a layer, such as a site. No search reaches from one layer into another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(u64);

impl Key {
    /// The lower half of a key has this many bits for its column, and the upper half for its row. The rest of both are its layer's.
    const LINE: u32 = 21;
    const LAST_LINE: u32 = (1 << Self::LINE) - 1;
    const LINES: u64 = Self::halves(Self::LAST_LINE, Self::LAST_LINE);

    #[inline]
    const fn halves(lower: u32, upper: u32) -> u64 {
        (upper as u64) << 32 | lower as u64
    }

    #[inline]
    fn new(layer: u32, x: i32, y: i32) -> Self {
        Self(
            Self::halves(layer << Self::LINE, layer >> (32 - Self::LINE) << Self::LINE)
                | Self::halves(x as u32, y as u32),
        )
    }

    /// The key of another cell of its layer.
    #[inline]
    fn at(self, x: i32, y: i32) -> Self {
        Self(self.0 & !Self::LINES | Self::halves(x as u32, y as u32))
    }

    /// Itself and the eight round it.
    pub(crate) fn with_neighbours(self) -> impl Iterator<Item = Self> {
        (0..9).map(move |index| self.at(self.cell().x + index % 3 - 1, self.cell().y + index / 3 - 1))
    }

    fn cell(self) -> IVec2 {
        IVec2::new(self.0 as i32, (self.0 >> 32) as i32) & Self::LAST_LINE as i32
    }

    /// The key of the lowest cell of its tile, and its place in that tile, row by row.
    fn in_tile(self) -> (Self, usize) {
        (Self(self.0 & !Self::halves(7, 7)), (8 * (self.cell().y & 7) + (self.cell().x & 7)) as usize)
    }
}

#[derive(Debug)]
struct Tile {
    /// A bit for each place that has a cell.
    occupied: u64,
    cells: [CellId; 64],
}

/// A cell that has something in it. Once it is closed, another may get its number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CellId(u32);

#[derive(Debug)]
pub(crate) struct Cells<T> {
    per_unit: f32,
    tiles: HashMap<Key, Tile>,
    cells: Vec<(Key, Vec<T>)>,
    closed: Vec<CellId>,
}

impl<T> Index<CellId> for Cells<T> {
    type Output = Vec<T>;

    #[inline]
    fn index(&self, cell: CellId) -> &Vec<T> {
        &self.cells[cell.0 as usize].1
    }
}

impl<T> IndexMut<CellId> for Cells<T> {
    #[inline]
    fn index_mut(&mut self, cell: CellId) -> &mut Vec<T> {
        &mut self.cells[cell.0 as usize].1
    }
}

impl<T> Cells<T> {
    /// `size` is the side of a cell.
    pub(crate) fn new(size: f32) -> Self {
        Self { per_unit: size.recip(), tiles: HashMap::default(), cells: Vec::new(), closed: Vec::new() }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.tiles.is_empty()
    }

    /// The numbers, from 0 up, of the rows or columns that hold four coordinates.
    #[inline]
    fn lines(&self, coordinates: Vec4) -> [i32; 4] {
        // `floor` is a library call on baseline x86-64. Adding this leaves a number's rounded value in the lowest bits.
        const ROUNDER: f32 = ((3 << 22) + (1 << 20)) as f32;
        // Further out, cells merge.
        const EDGE: Vec4 = Vec4::splat(1e6);
        let rounded = (coordinates * self.per_unit - 0.5).min(EDGE).max(-EDGE) + ROUNDER;
        rounded.to_array().map(|value| (value.to_bits() & Key::LAST_LINE) as i32)
    }

    #[inline]
    pub(crate) fn key(&self, layer: u32, point: Vec2) -> Key {
        let [x, y, ..] = self.lines(Vec4::from((point, point)));
        Key::new(layer, x, y)
    }

    #[inline]
    pub(crate) fn key_of(&self, cell: CellId) -> Key {
        self.cells[cell.0 as usize].0
    }

    /// What is in a cell, if a point of its layer lies in it.
    #[inline]
    pub(crate) fn holding(&mut self, cell: CellId, point: Vec2) -> Option<&mut Vec<T>> {
        let wanted = self.key(0, point).0;
        self.cells
            .get_mut(cell.0 as usize)
            .filter(|(key, _)| (key.0 ^ wanted) & Key::LINES == 0)
            .map(|(_, items)| items)
    }

    /// What is in the cell of a point.
    pub(crate) fn at(&self, layer: u32, point: Vec2) -> &[T] {
        self.find(self.key(layer, point)).map_or(&[], |cell| &self[cell])
    }

    #[inline(always)]
    fn find(&self, key: Key) -> Option<CellId> {
        let (tile, place) = key.in_tile();
        self.tiles.get(&tile).filter(|tile| tile.occupied & 1 << place != 0).map(|tile| tile.cells[place])
    }

    /// The cell with a key, to put something in.
    #[inline]
    pub(crate) fn open(&mut self, key: Key) -> CellId {
        self.find(key).unwrap_or_else(|| self.add(key))
    }

    #[inline(never)]
    fn add(&mut self, key: Key) -> CellId {
        let (tile, place) = key.in_tile();
        let tile = self.tiles.entry(tile).or_insert_with(|| Tile { occupied: 0, cells: [CellId(0); 64] });
        let cell = self.closed.pop().unwrap_or_else(|| {
            self.cells.push((key, Vec::new()));
            CellId(self.cells.len() as u32 - 1)
        });
        (tile.occupied, tile.cells[place], self.cells[cell.0 as usize].0) = (tile.occupied | 1 << place, cell, key);
        cell
    }

    /// Call it after taking something out of a cell.
    #[inline(always)]
    pub(crate) fn close_if_empty(&mut self, cell: CellId) {
        if self[cell].is_empty() {
            self.close(cell);
        }
    }

    #[inline(never)]
    fn close(&mut self, cell: CellId) {
        let (key, place) = self.key_of(cell).in_tile();
        if let Some(tile) = self.tiles.get_mut(&key) {
            tile.occupied &= !(1 << place);
            if tile.occupied == 0 {
                self.tiles.remove(&key);
            }
            // A crowd on the move must not leave its room in every cell that it has passed.
            self[cell].shrink_to(8);
            self.closed.push(cell);
        }
    }

    /// Empties it and gives its cells another side. It keeps some of its room.
    pub(crate) fn reset(&mut self, size: f32) {
        self.per_unit = size.recip();
        self.tiles.clear();
        self.tiles.shrink_to(KEPT);
        self.cells.truncate(KEPT);
        for (_, items) in &mut self.cells {
            items.clear();
            items.shrink_to(8);
        }
        self.closed.clear();
        self.closed.extend((0..self.cells.len() as u32).map(CellId));
    }

    /// Everything in all layers, in no stated order.
    pub(crate) fn items(&self) -> impl Iterator<Item = &T> {
        self.cells.iter().flat_map(|(_, items)| items)
    }

    /// Visits the cells of a layer that a circle may touch, in no stated order.
    #[inline(always)]
    pub(crate) fn around<'a>(
        &'a self,
        layer: u32,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(CellId, &'a [T]) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let mut found = SmallVec::new();
        self.find_round(layer, centre, range, &mut found);
        for &(tile, places) in &found {
            for cell in bits(places).map(|place| tile.cells[usize::from(place & 63)]) {
                visit(cell, &self[cell])?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Finds the tiles, each with a bit for those of its cells that the circle may touch. It is a function of its own, which
    /// leaves the processor's registers to the loops over what it finds.
    #[inline(never)]
    fn find_round<'a>(&'a self, layer: u32, centre: Vec2, range: f32, found: &mut SmallVec<[(&'a Tile, u64); 4]>) {
        let [left, bottom, right, top] = self.lines(Vec4::from((centre - range, centre + range)));
        // The places of the tile that begins at a line, from one line to another.
        let between = |lines: &[u64; 9], first: i32, from: i32, to: i32| {
            let before = if first <= from { lines[from as usize % 8] } else { 0 };
            before ^ if first + 8 > to { lines[to as usize % 8 + 1] } else { u64::MAX }
        };
        let mut look_in = |tile: &'a Tile, x: i32, y: i32| {
            let places = tile.occupied & between(&COLUMNS, x, left, right) & between(&ROWS, y, bottom, top);
            if places != 0 {
                found.push((tile, places));
            }
        };
        // A search that is far wider than the index goes through the tiles that there are.
        if right - left > 32
            && i64::from((right - left) >> 3) * i64::from((top - bottom) >> 3) > self.tiles.len() as i64
        {
            std::hint::cold_path();
            for (IVec2 { x, y }, tile) in self
                .tiles
                .iter()
                .filter(|(key, _)| key.at(0, 0) == Key::new(layer, 0, 0))
                .map(|(key, tile)| (key.cell(), tile))
            {
                if (left & !7..=right).contains(&x) && (bottom & !7..=top).contains(&y) {
                    look_in(tile, x, y);
                }
            }
            return;
        }
        let (mut x, mut y) = (left & !7, bottom & !7);
        while y <= top {
            if let Some(tile) = self.tiles.get(&Key::new(layer, x, y)) {
                look_in(tile, x, y);
            }
            (x, y) = if x + 8 > right { (left & !7, y + 8) } else { (x + 8, y) };
        }
    }
}

/// The places of a tile's first so many columns, and rows.
const COLUMNS: [u64; 9] = first_lines(0x0101_0101_0101_0101, 1);
const ROWS: [u64; 9] = first_lines(0xff, 8);

const fn first_lines(first: u64, shift: usize) -> [u64; 9] {
    let (mut lines, mut count) = ([0; 9], 0);
    while count < 8 {
        lines[count + 1] = lines[count] | first << (count * shift);
        count += 1;
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(cells: &Cells<Vec2>, layer: u32, centre: Vec2, range: f32) -> Vec<Vec2> {
        let mut found = Vec::new();
        let _ = cells.around(layer, centre, range, |_, items| {
            found.extend(items);
            ControlFlow::Continue(())
        });
        found
    }

    #[test]
    fn a_search_visits_the_cell_of_every_point_in_range_however_far_out() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let scale = 10.0_f32.powi(rng.i32(0..13));
            let mut number = |scale: f32| ((rng.f32() - 0.5) * scale).round();
            let centre = Vec2::new(number(scale), number(scale));
            let point = centre + Vec2::new(number(16.0), number(16.0));
            let mut cells = Cells::new(4.0);
            let cell = cells.open(cells.key(7, point));
            cells[cell].push(point);
            assert_eq!([found(&cells, 7, centre, 8.0), found(&cells, 6, centre, 8.0)], [vec![point], vec![]]);
        }
    }

    #[test]
    fn a_search_finds_just_the_open_cells_in_its_square() {
        let (mut rng, mut cells) = (fastrand::Rng::with_seed(1), Cells::new(1.0));
        let mut points =
            Vec::from_iter((-20..20).flat_map(|x| (-20..20).map(move |y| IVec2::new(x, y).as_vec2() + 0.5)));
        for (layer, &point) in points.iter().flat_map(|point| [(0, point), (1, point)]) {
            let cell = cells.open(cells.key(layer, point));
            cells[cell].push(point);
        }
        for point in points.extract_if(.., |_| rng.bool()) {
            let cell = cells.open(cells.key(0, point));
            cells[cell].clear();
            cells.close_if_empty(cell);
        }
        for range in [0.0, 1.0, 3.0, 9.0, 1e9].repeat(40) {
            let centre = points[rng.usize(..points.len())];
            let mut found = found(&cells, 0, centre, range);
            found.sort_by_key(|point| point.floor().as_ivec2().to_array());
            assert_eq!(
                found,
                Vec::from_iter(points.iter().copied().filter(|&it| (it - centre).abs().max_element() <= range))
            );
        }
    }
}
