//! The map's part of a save: only the cells that the game has changed, so that a patched map keeps its patches.

use glam::IVec2;
use monster_nav::{Cell, Grid};

pub(super) struct Doors {
    /// Of the whole map with its doors, to tell whether it is still the same.
    pub checksum: u32,
    pub doors: Vec<Door>,
}

pub(super) struct Door {
    pub x: u16,
    pub y: u16,
    /// What the cell was when the map was made.
    pub was: Cell,
    pub is: Cell,
}

/// Saves hold it, so the numbers of the cells must stay as they are.
fn checksum(map: &Grid) -> u32 {
    let (mut sum, size, origin) = (crc32fast::Hasher::new(), map.size(), map.origin());
    for word in [size.x, size.y, origin.x.to_bits(), origin.y.to_bits(), map.cell_size().to_bits()] {
        sum.update(&word.to_le_bytes());
    }
    for y in 0..size.y as i32 {
        sum.update(&Vec::from_iter((0..size.x as i32).map(|x| map.get(IVec2::new(x, y)) as u8)));
    }
    sum.finalize()
}

impl Doors {
    pub(super) fn of(map: &Grid) -> Self {
        let door = |(cell, was): (IVec2, Cell)| Door { x: cell.x as u16, y: cell.y as u16, was, is: map.get(cell) };
        Self { checksum: checksum(map), doors: map.edits().map(door).collect() }
    }

    /// Sets the doors as they were, and says whether the whole map is then as it was. A door is left out if a patch has
    /// put something else in its cell.
    pub(super) fn restore(&self, map: &mut Grid) -> bool {
        map.undo_edits();
        for door in &self.doors {
            let cell = IVec2::new(door.x.into(), door.y.into());
            if map.get(cell) == door.was {
                map.set(cell, door.is);
            }
        }
        checksum(map) == self.checksum
    }
}
