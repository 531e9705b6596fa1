//! Reads the Moving AI benchmark formats.

use std::error::Error;
use std::fs;
use std::path::Path;

use glam::{IVec2, ivec2};
use monster_nav::{Cell, Grid};

#[derive(Clone, Copy)]
pub struct Task {
    pub from: IVec2,
    pub to: IVec2,
    /// The shortest length with eight neighbours and no cut corners.
    pub best: f32,
}

/// Reads a `.map` file and the `.map.scen` file beside it. The first row of the map is y = 0.
pub fn read(path: &Path) -> Result<(Grid, Vec<Task>), Box<dyn Error>> {
    let text = fs::read_to_string(path)?;
    let rows: Vec<_> = text.lines().skip(4).map(str::as_bytes).filter(|row| !row.is_empty()).collect();
    let width = rows.first().map_or(0, |row| row.len());
    let grid = Grid::from_fn(width as u32, rows.len() as u32, |at| match rows[at.y as usize].get(at.x as usize) {
        Some(b'.' | b'G' | b'S') => Cell::Free,
        _ => Cell::Wall,
    })?;
    let text = fs::read_to_string(path.with_extension("map.scen")).map_err(|error| format!("its .scen: {error}"))?;
    let mut tasks = Vec::new();
    for line in text.lines().skip(1).filter(|line| !line.trim().is_empty()) {
        let [.., from_x, from_y, to_x, to_y, best] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return Err(format!("too few fields in the route `{line}`").into());
        };
        let (from, to) = (ivec2(from_x.parse()?, from_y.parse()?), ivec2(to_x.parse()?, to_y.parse()?));
        if grid.get(from).blocks_walking() || grid.get(to).blocks_walking() {
            return Err(format!("the route `{line}` has an end in a wall").into());
        }
        if from != to {
            tasks.push(Task { from, to, best: best.parse()? });
        }
    }
    Ok((grid, tasks))
}
