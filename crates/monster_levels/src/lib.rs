#![doc = include_str!("../README.md")]

// `tiled` and `ldtk` read an editor's file into a `Drawing`. `options` says which of that is wall, water and smoke, `paint`
// makes cells of it, and `objects` keeps the rest.
mod drawing;
mod figure;
mod ldtk;
mod objects;
mod options;
mod paint;
mod rows;
mod tiled;
mod triangles;

use monster_nav::Grid;
use monster_ron::{Diagnostic, Files, LoadError, Node, Source, Store};
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use self::{drawing::Drawing, options::Options};
pub use self::{
    drawing::{Properties, Value, find},
    objects::{Form, MapObject, Objects, PlacedObject},
    options::{Alias, Named},
    rows::{letter, write_rows},
    triangles::Triangles,
};

type Read<T> = Result<T, LoadError>;

/// Which way the grid's y runs in a picture of the level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum YAxis {
    /// The bottom row has the lowest y.
    Up,
    /// The top row has the lowest y, as in the editors.
    Down,
}

/// What a map file holds.
#[derive(Debug)]
pub struct Level {
    /// Its cells, which are 1 wide and start at the origin.
    pub grid: Grid,
    /// What a level editor has drawn besides. Rows of text have none.
    pub objects: Option<Objects>,
}

impl Level {
    /// Reads plain rows, the Moving AI benchmark format, or a Tiled or LDtk level that names no other file.
    pub fn parse(text: &str, y_axis: YAxis) -> Read<Self> {
        let no_files = Store::Memory(Default::default());
        Self::from_source(&Source::decode("<map>".as_ref(), text.as_bytes())?, &Files::new(&no_files), y_axis)
    }

    /// Reads rows of text, top row first.
    pub fn from_rows(rows: impl IntoIterator<Item = impl AsRef<str>>, y_axis: YAxis) -> Read<Self> {
        // One row past the limit is enough to be refused.
        let rows = rows.into_iter().take(Grid::MAX_SIDE as usize + 1);
        let text: String = rows.flat_map(|row| [row.as_ref().to_owned(), "\n".into()]).collect();
        rows::read_text(&Source::decode("<map>".as_ref(), text.as_bytes())?, y_axis).map(Self::of_cells)
    }

    /// Reads a file in any format of [`Self::parse`], with the `files` that it names.
    pub fn from_source(source: &Source, files: &Files, y_axis: YAxis) -> Read<Self> {
        Self::with_options(source, files, Options::default(), y_axis)
    }

    /// Reads `Rows(["..#", "..."])`, `File("cave.map")` or `File(path: "keep.tmx", walls: [Layer("Rock")])`.
    pub fn read(node: Node, y_axis: YAxis) -> Option<Self> {
        let variant = node.variant("kind of map", &["Rows", "File"])?;
        if variant == "File" && node.is_struct() {
            let fields = node.fields(&Options::FIELDS)?;
            let (path, options) = (fields.require("path"), Options::read(&fields));
            return path?.open(|source, files| Self::with_options(source, files, options, y_axis));
        }
        let [inner] = node.args()?;
        if variant == "File" {
            return inner.open(|source, files| Self::from_source(source, files, y_axis));
        }
        rows::read_list(inner, y_axis).map(Self::of_cells)
    }

    fn of_cells(grid: Grid) -> Self {
        Self { grid, objects: None }
    }

    fn with_options(source: &Source, files: &Files, options: Options, y_axis: YAxis) -> Read<Self> {
        if is_from_an_editor(source) {
            files.begin_a_map();
            let drawing = read_drawing(source, files, &options)?;
            let (grid, strays) = paint::paint(&drawing, &options, y_axis, source)?;
            Ok(Self { grid, objects: Some(Objects::new(drawing, options, strays, y_axis, &source.path)) })
        } else if options.is_empty() {
            rows::read_text(source, y_axis).map(Self::of_cells)
        } else {
            Err(fault(source, "it is neither a Tiled nor an LDtk file, so `File` takes only its path"))
        }
    }
}

/// Whether a file is XML or JSON, which no map of rows can begin as, or is named as an editor's JSON is.
pub fn is_from_an_editor(source: &Source) -> bool {
    let is_named = |wanted: &&str| source.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    source.text.trim_start().starts_with(['<', '{'])
        || ["json", "tmj", "ldtk"].iter().any(is_named) && source.text.contains('{')
}

fn read_drawing(source: &Source, files: &Files, options: &Options) -> Read<Drawing> {
    /// Either editor may name its file `.json`.
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Signs {
        json_version: Option<IgnoredAny>,
        layer_instances: Option<IgnoredAny>,
        layers: Option<IgnoredAny>,
        maps: Option<IgnoredAny>,
        patterns: Option<IgnoredAny>,
        /// So LDtk spells it.
        unique_identifer: Option<IgnoredAny>,
    }
    if !is_xml(source) {
        match json(source)? {
            Signs { json_version: Some(_), .. } => return ldtk::read_project(source, files, options),
            Signs { layer_instances: Some(_), .. } => {
                return Err(advised(
                    source,
                    "it is one level of an LDtk project",
                    "name the `.ldtk` file, and this `level`",
                ));
            }
            Signs { maps: Some(_), .. } | Signs { patterns: Some(_), .. } => {
                return Err(advised(source, "it is a Tiled world, which only lists maps", "make a site of each map"));
            }
            Signs { unique_identifer: Some(_), .. } => {
                let message = "it is from LDtk's simplified export, which leaves out the grids";
                return Err(advised(source, message, "name the `.ldtk` file, and this `level`"));
            }
            Signs { layers: None, .. } => return Err(fault(source, "it is neither a Tiled map nor an LDtk project")),
            Signs { .. } => {}
        }
    }
    if options.level.is_some() || options.world.is_some() {
        return Err(advised(source, "a Tiled map has no levels or worlds", "leave out `level` and `world`"));
    }
    tiled::read(source, files)
}

fn is_xml(source: &Source) -> bool {
    source.text.trim_start().starts_with('<')
}

fn json<T: DeserializeOwned>(source: &Source) -> Read<T> {
    jiter::serde::from_str(&source.text).map_err(|error| {
        let at = source.text.floor_char_boundary(error.index().unwrap_or(0));
        let message = match error {
            _ if source.text[at..].starts_with(['/', '#']) => "it has a comment, which JSON does not allow".into(),
            jiter::serde::Error::Syntax(error) => format!("it is not valid JSON: {}", error.error_type),
            jiter::serde::Error::Data { message, .. } => message,
            other => other.to_string(),
        };
        LoadError::new(source.error(&source.text[at..at], message))
    })
}

fn fault(source: &Source, message: impl Into<String>) -> LoadError {
    LoadError::new(Diagnostic::error(&source.path, message))
}

fn advised(source: &Source, message: impl Into<String>, advice: impl Into<String>) -> LoadError {
    LoadError::new(Diagnostic::error(&source.path, message).suggesting(Some(advice.into())))
}

/// The first few of some names, each once, for a message.
fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MOST: usize = 40;
    let mut shown = Vec::new();
    for name in names.into_iter().map(|name| format!("{:?}", &name[..name.floor_char_boundary(60)])) {
        if shown.len() == MOST {
            return shown.join(", ") + " and more";
        }
        shown.extend((!shown.contains(&name)).then_some(name));
    }
    if shown.is_empty() { "none".into() } else { shown.join(", ") }
}
