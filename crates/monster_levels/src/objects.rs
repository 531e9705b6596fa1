//! What a map keeps of an editor's objects.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use glam::{DVec2, Vec2};
use monster_nav::Grid;

use crate::{
    YAxis,
    drawing::{Drawing, Object, Properties, Value, find},
    figure::Outline,
    options::{Alias, Options},
};

/// The objects of a level, and what its options say about them.
#[derive(Debug)]
pub struct Objects {
    /// The editor's file.
    pub file: PathBuf,
    /// The level's name.
    pub level: String,
    /// The map's height, if y runs the other way than in the editor.
    pub flipped: Option<f64>,
    origin: DVec2,
    /// The entries of the option `monsters`.
    pub aliases: Vec<Alias>,
    /// The names of the properties that are the game's own.
    pub ignore: Vec<String>,
    /// The ids of the walls, water and smoke that lie outside the map.
    pub strays: Vec<String>,
    /// The names of the properties of the layers that have objects.
    pub layer_properties: BTreeSet<String>,
    /// In the order of the file.
    pub all: Vec<PlacedObject>,
}

/// An object whose places are in cells, as the editor has them. [`Objects::in_world`] converts them.
#[derive(Debug)]
pub struct PlacedObject {
    /// No other object of the level has it.
    pub id: String,
    /// It may be empty.
    pub name: String,
    /// Its type or class. It may be empty.
    pub kind: String,
    /// With those of its template and its tile.
    pub properties: Properties,
    /// Its middle, or the start of its line.
    pub at: DVec2,
    /// Of the box that holds it.
    size: DVec2,
    /// What it covers.
    pub form: Form,
}

/// What an object covers.
#[derive(Debug)]
pub enum Form {
    /// Only its place.
    Point,
    /// A rectangle or an ellipse.
    Area {
        /// Its sides.
        size: DVec2,
        /// How far it is turned clockwise.
        degrees: f64,
        /// Whether it is an ellipse.
        is_round: bool,
    },
    /// The corners of a line or a polygon.
    Line(Vec<DVec2>),
}

/// An object that a level editor has drawn on a map, or an entity of LDtk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapObject<'a> {
    /// Its type or class in Tiled, or its identifier in LDtk. It may be empty.
    pub kind: &'a str,
    /// Its name in Tiled, or its field `name` in LDtk. It may be empty.
    pub name: &'a str,
    /// Where a monster would stand, in world units: its middle, or the start of its line.
    pub at: Vec2,
    /// Of the box that holds it, in world units.
    pub size: Vec2,
    properties: &'a Properties,
}

impl MapObject<'_> {
    /// A property or a field, as text. Its name may be in any case.
    pub fn property(&self, name: &str) -> Option<String> {
        find(self.properties, name).filter(|value| !value.is_nothing()).map(Value::to_string)
    }
}

impl PlacedObject {
    fn of(Object { id, name, kind, properties, shape, foot, .. }: Object) -> Self {
        let ((low, high), axes) = (shape.bounds(), shape.place.matrix2);
        let middle = (low + high) / 2.0;
        let area = |size: DVec2, is_round| Form::Area {
            size: size * DVec2::new(axes.x_axis.length(), axes.y_axis.length()),
            degrees: (axes.x_axis.to_angle().to_degrees() * 1000.0).round() / 1000.0,
            is_round,
        };
        let (at, form) = match (foot, shape.outline) {
            (Some(foot), _) => (foot, Form::Point),
            (None, Outline::Point) => (middle, Form::Point),
            (None, Outline::Rectangle(size)) => (middle, area(size, false)),
            (None, Outline::Ellipse(size) | Outline::Capsule(size)) => (middle, area(size, true)),
            (None, Outline::Polygon(points) | Outline::Line(points)) => {
                let points: Vec<_> = points.into_iter().map(|point| shape.place.transform_point2(point)).collect();
                (points.first().copied().unwrap_or(shape.place.translation), Form::Line(points))
            }
        };
        Self { id, name, kind, properties, at, size: (high - low).max(DVec2::ZERO), form }
    }
}

impl Objects {
    pub(super) fn new(drawing: Drawing, options: Options, strays: Vec<String>, y_axis: YAxis, file: &Path) -> Self {
        let with_objects = drawing.layers.iter().filter(|layer| !layer.objects.is_empty());
        let layer_properties = with_objects.flat_map(|layer| layer.properties.keys().cloned()).collect();
        let all = drawing.layers.into_iter().flat_map(|layer| layer.objects).map(PlacedObject::of).collect();
        let flipped = (y_axis == YAxis::Up).then_some(drawing.size.y.into());
        Self {
            file: file.into(),
            level: drawing.name,
            flipped,
            origin: drawing.origin,
            aliases: options.monsters,
            ignore: options.ignore,
            strays,
            layer_properties,
            all,
        }
    }

    /// Where a place of the editor lies on a grid, in world units.
    pub fn in_world(&self, grid: &Grid, at: DVec2) -> Vec2 {
        grid.origin() + self.flipped.map_or(at, |height| at.with_y(height - at.y)).as_vec2() * grid.cell_size()
    }

    /// Where the editor's (0, 0) lies on a grid, in world units.
    pub fn origin(&self, grid: &Grid) -> Vec2 {
        self.in_world(grid, self.origin)
    }

    /// Each object as it lies on a grid.
    pub fn on<'a>(&'a self, grid: &'a Grid) -> impl Iterator<Item = MapObject<'a>> {
        self.all.iter().map(|PlacedObject { kind, name, at, size, properties, .. }| MapObject {
            kind,
            name,
            at: self.in_world(grid, *at),
            size: size.as_vec2() * grid.cell_size(),
            properties,
        })
    }
}
