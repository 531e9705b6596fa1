//! The map's part of a save: only the cells that the game has changed, so that a patched map keeps its patches.

use glam::IVec2;
use monster_nav::{Cell, Grid};

use super::codec::{Loaded, Reader, Save, Writer, structs};

pub(super) struct SavedMap {
    /// Of the whole map with its doors, to tell whether it is still the same.
    checksum: u32,
    doors: Vec<Door>,
}

struct Door {
    x: u16,
    y: u16,
    /// What the cell was when the map was made, and what it is now, as places in [`CELLS`].
    was: u8,
    is: u8,
}

structs! {
    SavedMap { checksum, doors }
    Door { x, y, was, is }
}

const CELLS: [Cell; 5] = [Cell::Free, Cell::Wall, Cell::Water, Cell::Smoke, Cell::Pit];

fn code(cell: Cell) -> u8 {
    CELLS.iter().position(|&known| known == cell).map_or(u8::MAX, |code| code as u8)
}

fn checksum(map: &Grid) -> u32 {
    let (mut sum, size, origin) = (crc32fast::Hasher::new(), map.size(), map.origin());
    for word in [size.x, size.y, origin.x.to_bits(), origin.y.to_bits(), map.cell_size().to_bits()] {
        sum.update(&word.to_le_bytes());
    }
    for y in 0..size.y as i32 {
        sum.update(&Vec::from_iter((0..size.x as i32).map(|x| code(map.get(IVec2::new(x, y))))));
    }
    sum.finalize()
}

impl SavedMap {
    pub(super) fn of(map: &Grid) -> Self {
        let door = |(cell, was): (IVec2, Cell)| Door {
            x: cell.x as u16,
            y: cell.y as u16,
            was: code(was),
            is: code(map.get(cell)),
        };
        Self { checksum: checksum(map), doors: map.edits().map(door).collect() }
    }

    /// Sets the doors as they were, and says whether the whole map is then as it was. A door is left out if a patch has
    /// put something else in its cell.
    pub(super) fn restore(&self, map: &mut Grid) -> bool {
        map.undo_edits();
        for door in &self.doors {
            let cell = IVec2::new(door.x.into(), door.y.into());
            if let Some(&to) = CELLS.get(usize::from(door.is)).filter(|_| code(map.get(cell)) == door.was) {
                map.set(cell, to);
            }
        }
        checksum(map) == self.checksum
    }
}
