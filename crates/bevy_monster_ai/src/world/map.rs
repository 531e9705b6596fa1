//! The map of a site.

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
use monster_levels::{Level, MapObject, Objects, YAxis};
use monster_nav::{Cell, Grid, GridError};
use monster_ron::{Diagnostic, Document, Files, LoadError, Node, Source};

use super::drawn_spawns::{self, DrawnPoints};
use crate::{base::Plane, tables::Tables};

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

impl Map {
    /// A map whose cells come from a closure.
    pub fn from_fn(width: u32, height: u32, cell: impl FnMut(IVec2) -> Cell) -> Result<Self, GridError> {
        Grid::from_fn(width, height, cell).map(Self::from)
    }

    /// A map from rows of text, top row first.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<str>>, plane: Plane) -> Result<Self, LoadError> {
        Level::from_rows(rows, y_axis(plane)).map(Self::of_level)
    }

    /// Reads plain rows, the Moving AI benchmark format, or a Tiled or LDtk level that names no other file. Space round a row, and round the map, is ignored.
    pub fn parse(text: &str, plane: Plane) -> Result<Self, LoadError> {
        Level::parse(text, y_axis(plane)).map(Self::of_level)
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
        Level::read(node, y_axis(plane)).map(Self::of_level)
    }

    /// The same cells, `cell_size` world units wide, with the corner of cell (0, 0) at `origin`.
    pub fn placed(self, origin: Vec2, cell_size: f32) -> Result<Self, GridError> {
        Ok(Self { objects: self.objects, ..self.grid.placed(origin, cell_size)?.into() })
    }

    /// Its rows as [`parse`](Self::parse) reads them, each ending in a line feed.
    pub fn to_text(&self, plane: Plane) -> String {
        monster_levels::write_rows(self, y_axis(plane))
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
        self.objects.as_ref().map_or(Ok(Default::default()), |objects| drawn_spawns::read(objects, self, tables, scale))
    }

    pub(crate) fn from_source(source: &Source, files: &Files, plane: Plane) -> Result<Self, LoadError> {
        Level::from_source(source, files, y_axis(plane)).map(Self::of_level)
    }

    fn of_level(Level { grid, objects }: Level) -> Self {
        Self { objects: objects.map(Arc::new), ..grid.into() }
    }
}

fn y_axis(plane: Plane) -> YAxis {
    if plane == Plane::Xy { YAxis::Up } else { YAxis::Down }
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
