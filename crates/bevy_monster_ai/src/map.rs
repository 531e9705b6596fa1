//! The map, and the text that it is read from.

use std::{
    ops::{Deref, DerefMut},
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
};

use bevy_ecs::prelude::*;
use glam::{IVec2, Vec2};
use monster_nav::{Cell, Grid, GridError};

use crate::{
    input::{Diagnostic, Document, Files, LoadError, Node, Source, Store},
    levels::{self, DrawnPoints, MapObject, Objects, Options},
    settings::Plane,
    site::SiteFile,
    tables::Tables,
};

/// The cells that block walking and sight. Without this resource the world is open; with it, all that lies outside it
/// is blocked. Change a cell while the game runs with [`Grid::set`].
///
/// A text map, or a level from Tiled or LDtk, lies as it looks from above: on [`Plane::Xy`] its last row has the lowest y, and on [`Plane::Xz`] its
/// first row has the lowest z. Its cells are 1 wide and start at the origin until it is [`placed`](Self::placed).
///
/// | Characters | Cell |
/// |---|---|
/// | `.` `G` `S` | free |
/// | `#` `@` `O` `T` | wall: blocks walking and sight |
/// | `W` `~` | water: blocks walking, but not [flying or swimming](crate::Moves) |
/// | `%` | smoke: blocks sight |
/// | `_` | pit: blocks walking and swimming |
#[derive(Resource, Clone, Debug)]
pub struct Map {
    grid: Grid,
    id: MapId,
    /// If it comes from a level editor.
    objects: Option<Arc<Objects>>,
}

/// Tells a map from any other that has been made. Changing its cells, or cloning it, keeps its id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MapId(u64);

/// What is wrong with a map, at a slice of one of its rows.
struct BadRow<'a> {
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
        let text: String = rows.flat_map(|row| [row.as_ref().to_owned(), "\n".into()]).collect();
        Self::from_text(&Source::decode("<map>".as_ref(), text.as_bytes())?, plane)
    }

    /// Reads plain rows, the Moving AI benchmark format, or a Tiled or LDtk level that names no other file. Space round a row, and round the map, is ignored.
    pub fn parse(text: &str, plane: Plane) -> Result<Self, LoadError> {
        let no_files = Store::Memory(Default::default());
        Self::from_source(&Source::decode("<map>".as_ref(), text.as_bytes())?, &Files::new(&no_files), plane)
    }

    /// Reads a file in any format of [`parse`](Self::parse), with its tilesets. It may also be a RON file that has only a
    /// `map`, such as `(map: File(path: "keep.ldtk", level: "Top"))`.
    pub fn load(path: impl AsRef<Path>, plane: Plane) -> Result<Self, LoadError> {
        SiteFile::read(Store::Disk, path.as_ref(), plane).0?.into_map(path.as_ref())
    }

    /// Reads a Tiled or LDtk file with the other fields of `File`, such as `level: "Top", walls: [Layer("Rock")]`.
    pub fn load_with(path: impl AsRef<Path>, fields: &str, plane: Plane) -> Result<Self, LoadError> {
        const NAME: &str = "<options>";
        let text = format!("(map: File(path: {:?}, {fields}\n))", path.as_ref().to_string_lossy());
        let read = |roots: Vec<Node>| Self::read(roots.first()?.fields(&["map"])?.require("map")?, plane);
        let map = Document::beside_disk(NAME, &text).and_then(|document| document.read(read));
        map.map(|(map, _)| map).map_err(|error| error.without_lines_in(NAME.as_ref()))
    }

    /// Reads `Rows(["..#", "..."])`, `File("cave.map")` or `File(path: "keep.tmx", walls: [Layer("Rock")])` from a
    /// document. The path is relative to the file that holds it.
    pub fn read(node: Node, plane: Plane) -> Option<Self> {
        let variant = node.variant("kind of map", &["Rows", "File"])?;
        if variant == "File" && node.is_struct() {
            let fields = node.fields(&Options::FIELDS)?;
            let (path, options) = (fields.require("path"), Options::read(&fields));
            return path?.open(|source, files| Self::from_file(source, files, options, plane));
        }
        let [inner] = node.args()?;
        if variant == "File" {
            return inner.open(|source, files| Self::from_source(source, files, plane));
        }
        let nodes = inner.items();
        let texts = nodes.iter().map(|row| row.text()).collect::<Option<Vec<_>>>()?;
        let rows: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
        let report =
            |fault: BadRow| nodes.get(fault.row).unwrap_or(&inner).error_in(fault.part, fault.message, fault.advice);
        Self::build(&rows, plane).map_err(report).ok()
    }

    /// The same cells, `cell_size` world units wide, with the corner of cell (0, 0) at `origin`.
    pub fn placed(self, origin: Vec2, cell_size: f32) -> Result<Self, GridError> {
        Ok(Self { objects: self.objects, ..self.grid.placed(origin, cell_size)?.into() })
    }

    /// Its rows as [`parse`](Self::parse) reads them, each ending in a line feed.
    pub fn to_text(&self, plane: Plane) -> String {
        let size = self.size().as_ivec2();
        let letter = |at| Self::letter(self.get(at));
        let rows = (0..size.y).map(|row| if plane == Plane::Xy { size.y - 1 - row } else { row });
        rows.flat_map(|y| (0..size.x).map(move |x| letter(IVec2::new(x, y))).chain(['\n'])).collect()
    }

    /// The character that [`to_text`](Self::to_text) writes for a cell.
    #[doc(hidden)]
    pub fn letter(cell: Cell) -> char {
        match cell {
            Cell::Free => '.',
            Cell::Water => '~',
            Cell::Smoke => '%',
            Cell::Pit => '_',
            _ => '#',
        }
    }

    /// The objects that a level editor has drawn on it, in the order of the file: stairs and starting places, and spawn
    /// points too.
    pub fn objects(&self) -> impl Iterator<Item = MapObject<'_>> {
        self.objects.iter().flat_map(|objects| objects.on(&self.grid))
    }

    /// Where the level editor's (0, 0) lies, in world units. Use it to line up a picture of the level.
    pub fn editor_origin(&self) -> Option<Vec2> {
        self.objects.as_ref().map(|objects| objects.origin(&self.grid))
    }

    /// The same cells with no objects, and so no spawn points of its own.
    pub fn without_objects(self) -> Self {
        self.grid.into()
    }

    pub(crate) fn id(&self) -> MapId {
        self.id
    }

    /// With cells one table unit wide.
    pub(crate) fn scaled(self, scale: f32, file: impl AsRef<Path>) -> Result<Self, LoadError> {
        let misfit = |why| Diagnostic::error(file.as_ref(), format!("the map does not fit the scale setting: {why}"));
        self.placed(Vec2::ZERO, scale).map_err(|why| LoadError::new(misfit(why)))
    }

    /// Those that its objects make. `scale` is the world units in a table unit.
    pub(crate) fn spawn_points(&self, tables: &Tables, scale: f32) -> Result<DrawnPoints, LoadError> {
        self.objects.as_ref().map_or(Ok(Default::default()), |objects| objects.spawn_points(&self.grid, tables, scale))
    }

    /// Whether its spawn points can be read with these tables. If not, that is recorded in the node's document.
    #[doc(hidden)]
    pub fn is_fit_for(&self, tables: &Tables, node: Node) -> bool {
        self.spawn_points(tables, self.cell_size()).map_err(|error| node.absorb(error)).is_ok()
    }

    pub(crate) fn from_source(source: &Source, files: &Files, plane: Plane) -> Result<Self, LoadError> {
        Self::from_file(source, files, Options::default(), plane)
    }

    fn from_file(source: &Source, files: &Files, options: Options, plane: Plane) -> Result<Self, LoadError> {
        if levels::is_a_level(source) {
            let (grid, objects) = levels::read(source, files, options, plane)?;
            Ok(Self { objects: Some(Arc::new(objects)), ..grid.into() })
        } else if options.is_empty() {
            Self::from_text(source, plane)
        } else {
            let message = "it is neither a Tiled nor an LDtk file, so `File` takes only its path";
            Err(LoadError::new(Diagnostic::error(&source.path, message)))
        }
    }

    fn from_text(source: &Source, plane: Plane) -> Result<Self, LoadError> {
        let lines: Vec<_> = source.text.trim().lines().map(str::trim).take(Grid::MAX_SIDE as usize + 5).collect();
        let rows = if lines.first().is_some_and(|line| line.starts_with("type ")) {
            moving_ai_rows(source, &lines).map_err(LoadError::new)?
        } else {
            &lines
        };
        let placed = |fault: BadRow| {
            let part = if rows.is_empty() { &source.text[..0] } else { fault.part };
            LoadError::new(source.error(part, fault.message).suggesting(fault.advice))
        };
        Self::build(rows, plane).map_err(placed)
    }

    fn build<'a>(rows: &[&'a str], plane: Plane) -> Result<Self, BadRow<'a>> {
        let fault = |row, part, message| BadRow { row, part, message, advice: None };
        let (first, limit) = (rows.first().copied().unwrap_or_default(), Grid::MAX_SIDE as usize);
        for (index, &row) in rows.iter().enumerate() {
            if let Some(part) = row.matches(|c| cell(c).is_none()).next() {
                let advice = Some("write `.` for free, `#` for wall, `~` for water or `%` for smoke".into());
                return Err(BadRow { advice, ..fault(index, part, format!("unknown map character {part:?}")) });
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
        '_' => Some(Cell::Pit),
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
        Self { grid, id: MapId(MADE.fetch_add(1, Ordering::Relaxed)), objects: None }
    }
}

impl Deref for Map {
    type Target = Grid;

    fn deref(&self) -> &Grid {
        &self.grid
    }
}

impl DerefMut for Map {
    fn deref_mut(&mut self) -> &mut Grid {
        &mut self.grid
    }
}
