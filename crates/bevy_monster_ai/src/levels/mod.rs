//! Maps from level editors. Each editor's file is read into a [`Drawing`], which is then painted into cells.
//!
//! | File | Job |
//! |---|---|
//! | `tiled/`, `ldtk` | From an editor's files to a drawing. |
//! | `drawing`, `shape` | What the editors have in common. |
//! | `options`, `paint` | Which of it is wall, water and smoke. |
//! | `objects`, `spawn_points` | What is kept of the objects, and the spawn points that they make. |

mod drawing;
mod ldtk;
mod objects;
mod options;
mod paint;
mod shape;
mod spawn_points;
mod tiled;

use monster_nav::Grid;
use serde::{
    Deserialize,
    de::{DeserializeOwned, IgnoredAny},
};

use self::drawing::Drawing;
pub use self::objects::MapObject;
pub(crate) use self::{objects::Objects, options::Options, spawn_points::DrawnPoints};
use crate::{
    input::{Diagnostic, Files, LoadError, Source},
    settings::Plane,
};

type Read<T> = Result<T, LoadError>;

/// Whether it is XML or JSON, which no map of rows can begin as, or is named as an editor's JSON is.
pub(crate) fn is_a_level(source: &Source) -> bool {
    let is_named = |wanted: &&str| source.path.extension().is_some_and(|own| own.eq_ignore_ascii_case(wanted));
    source.text.trim_start().starts_with(['<', '{'])
        || ["json", "tmj", "ldtk"].iter().any(is_named) && source.text.contains('{')
}

pub(crate) fn read(source: &Source, files: &Files, options: Options, plane: Plane) -> Read<(Grid, Objects)> {
    files.begin_a_map();
    let drawing = read_drawing(source, files, &options)?;
    let (grid, strays) = paint::paint(&drawing, &options, plane, source)?;
    Ok((grid, Objects::new(drawing, options, strays, plane, &source.path)))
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
