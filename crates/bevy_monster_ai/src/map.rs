//! The map, and the text that it is read from.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    sync::atomic::{AtomicU64, Ordering},
};

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use monster_nav::{Cell, Grid, GridError};

use crate::{
    input::{Diagnostic, LoadError, Node, Source, Store},
    settings::Plane,
};

/// The cells that block walking and sight. Without this resource the world is open; with it, all that lies outside it
/// is blocked. Change a cell while the game runs with [`Grid::set`].
///
/// A text map lies as it looks from above: on [`Plane::Xy`] its last row has the lowest y, and on [`Plane::Xz`] its
/// first row has the lowest z. Its cells are 1 wide and start at the origin until it is [`placed`](Self::placed).
///
/// | Characters | Cell |
/// |---|---|
/// | `.` `G` `S` | free |
/// | `#` `@` `O` `T` | wall: blocks walking and sight |
/// | `W` `~` | water: blocks walking, but not [flying or swimming](crate::Moves) |
/// | `%` | smoke: blocks sight |
#[derive(Resource, Clone, Debug)]
pub struct Map(Grid, MapId);

/// Tells a map from any other that has been made. Changing its cells, or cloning it, keeps its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MapId(u64);

/// What is wrong with a map, at a slice of one of its rows.
struct Fault<'a> {
    row: usize,
    part: &'a str,
    message: String,
    advice: Option<String>,
}

impl Map {
    /// A map whose cells come from a closure.
    pub fn from_fn(width: u32, height: u32, cell: impl FnMut(IVec2) -> Cell) -> Result<Self, GridError> {
        Grid::from_fn(width, height, cell).map(Self::from)
    }

    /// A map from rows of text, top row first.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<str>>, plane: Plane) -> Result<Self, LoadError> {
        // One row past the limit is enough to be refused.
        let rows = rows.into_iter().take(Grid::MAX_SIDE as usize + 1);
        Self::parse(&rows.flat_map(|row| [row.as_ref().to_owned(), "\n".into()]).collect::<String>(), plane)
    }

    /// Reads plain rows, or the Moving AI benchmark format. Space round a row, and round the map, is ignored.
    pub fn parse(text: &str, plane: Plane) -> Result<Self, LoadError> {
        Self::from_source(&Source::decode("<map>".as_ref(), text.as_bytes())?, plane)
    }

    /// Reads a file in either format of [`parse`](Self::parse).
    pub fn load(path: impl AsRef<Path>, plane: Plane) -> Result<Self, LoadError> {
        Self::from_source(&Store::Disk.open(path.as_ref())?, plane)
    }

    /// Reads `Rows(["..#", "..."])` or `File("cave.map")` from a document. The path is relative to the file that
    /// holds it.
    pub fn read(node: Node, plane: Plane) -> Option<Self> {
        let variant = node.variant("kind of map", &["Rows", "File"])?;
        let [inner] = node.args()?;
        if variant == "File" {
            return inner.open(|source| Self::from_source(source, plane));
        }
        let nodes = inner.items();
        let texts = nodes.iter().map(|row| row.text()).collect::<Option<Vec<_>>>()?;
        let rows: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        let report =
            |fault: Fault| nodes.get(fault.row).unwrap_or(&inner).error_in(fault.part, fault.message, fault.advice);
        Self::build(&rows, plane).map_err(report).ok()
    }

    /// The same cells, `cell_size` world units wide, with the corner of cell (0, 0) at `origin`.
    pub fn placed(self, origin: Vec2, cell_size: f32) -> Result<Self, GridError> {
        self.0.placed(origin, cell_size).map(Self::from)
    }

    pub(crate) fn id(&self) -> MapId {
        self.1
    }

    pub(crate) fn from_source(source: &Source, plane: Plane) -> Result<Self, LoadError> {
        let lines: Vec<_> = source.text.trim().lines().map(str::trim).take(Grid::MAX_SIDE as usize + 5).collect();
        let rows = if lines.first().is_some_and(|line| line.starts_with("type ")) {
            moving_ai_rows(source, &lines).map_err(LoadError::new)?
        } else {
            &lines
        };
        let placed = |fault: Fault| {
            let part = if rows.is_empty() { &source.text[..0] } else { fault.part };
            LoadError::new(source.error(part, fault.message).suggesting(fault.advice))
        };
        Self::build(rows, plane).map_err(placed)
    }

    fn build<'a>(rows: &[&'a str], plane: Plane) -> Result<Self, Fault<'a>> {
        let fault = |row, part, message| Fault { row, part, message, advice: None };
        let (first, limit) = (rows.first().copied().unwrap_or_default(), Grid::MAX_SIDE as usize);
        for (index, &row) in rows.iter().enumerate() {
            if let Some(part) = row.matches(|c| cell(c).is_none()).next() {
                let advice = Some("write `.` for free, `#` for wall, `~` for water or `%` for smoke".into());
                return Err(Fault { advice, ..fault(index, part, format!("unknown map character {part:?}")) });
            }
            if index == limit || row.len() > limit {
                return Err(fault(index, row, format!("the map is larger than the limit of {limit} cells a side")));
            }
            if row.len() != first.len() {
                let (number, cells, width) = (index + 1, row.len(), first.len());
                let message = format!("the map is ragged: row {number} has {cells} cells, and row 1 has {width}");
                return Err(fault(index, row, message));
            }
        }
        let at = |at: IVec2| {
            let row = if plane == Plane::Xy { rows.len() - 1 - at.y as usize } else { at.y as usize };
            cell(rows[row].as_bytes()[at.x as usize].into()).unwrap_or(Cell::Wall)
        };
        Self::from_fn(first.len() as u32, rows.len() as u32, at).map_err(|_| fault(0, first, "the map is empty".into()))
    }
}

fn cell(c: char) -> Option<Cell> {
    match c {
        '.' | 'G' | 'S' => Some(Cell::Free),
        '#' | '@' | 'O' | 'T' => Some(Cell::Wall),
        'W' | '~' => Some(Cell::Water),
        '%' => Some(Cell::Smoke),
        _ => None,
    }
}

/// The rows after the lines `type octile`, `height H`, `width W` and `map`, which they must agree with.
fn moving_ai_rows<'a>(source: &Source, lines: &'a [&'a str]) -> Result<&'a [&'a str], Diagnostic> {
    let [_, first, second, "map", rows @ ..] = lines else {
        return Err(source.error(lines[0], "expected the lines `type`, `height`, `width` and `map`, then the rows"));
    };
    for (side, found) in [("height", rows.len()), ("width", rows.first().map_or(0, |row| row.chars().count()))] {
        let stated = [first, second].into_iter().find_map(|line| Some((line, line.strip_prefix(side)?.trim())));
        let Some((line, stated)) = stated else {
            return Err(source.error(first, format!("the header has no `{side}`")));
        };
        let message = match stated.parse::<u64>() {
            Ok(stated) if stated > Grid::MAX_SIDE.into() => {
                format!("the map is larger than the limit of {} cells a side", Grid::MAX_SIDE)
            }
            Ok(stated) if stated == found as u64 => continue,
            Ok(stated) => format!("the header gives a {side} of {stated}, but the rows have a {side} of {found}"),
            Err(_) => format!("expected a whole number after `{side}`"),
        };
        return Err(source.error(line, message));
    }
    Ok(rows)
}

impl From<Grid> for Map {
    fn from(grid: Grid) -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self(grid, MapId(MADE.fetch_add(1, Ordering::Relaxed)))
    }
}

impl Deref for Map {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.0
    }
}

impl DerefMut for Map {
    fn deref_mut(&mut self) -> &mut Grid {
        &mut self.0
    }
}
