//! What a map keeps of an editor's objects.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use glam::{DVec2, Vec2};
use monster_nav::Grid;

use super::{
    drawing::{Drawing, Object, Properties, Value, find},
    options::{Alias, Options},
    shape::Outline,
};
use crate::settings::Plane;

#[derive(Debug)]
pub(crate) struct Objects {
    pub(super) file: PathBuf,
    pub(super) level: String,
    /// The map's height, if y runs the other way than in the editor.
    pub(super) flipped: Option<f64>,
    origin: DVec2,
    pub(super) aliases: Vec<Alias>,
    /// The names of the properties that are the game's own.
    pub(super) ignore: Vec<String>,
    /// The ids of the walls, water and smoke that lie outside the map.
    pub(super) strays: Vec<String>,
    /// The names of the properties of the layers that have objects.
    pub(super) layer_properties: BTreeSet<String>,
    pub(super) all: Vec<Kept>,
}

/// Places are in cells, as the editor has them.
#[derive(Debug)]
pub(super) struct Kept {
    pub(super) id: String,
    pub(super) name: String,
    pub(super) kind: String,
    pub(super) properties: Properties,
    pub(super) at: DVec2,
    /// Of the box that holds it.
    size: DVec2,
    pub(super) form: Form,
}

#[derive(Debug)]
pub(super) enum Form {
    Point,
    /// Its sides, and how many degrees it is turned clockwise.
    Area {
        size: DVec2,
        degrees: f64,
        is_round: bool,
    },
    Line(Vec<DVec2>),
}

/// An object that a level editor has drawn on a [`Map`](crate::Map), or an entity of LDtk.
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

impl Kept {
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
    pub(super) fn new(drawing: Drawing, options: Options, strays: Vec<String>, plane: Plane, file: &Path) -> Self {
        let with_objects = drawing.layers.iter().filter(|layer| !layer.objects.is_empty());
        let layer_properties = with_objects.flat_map(|layer| layer.properties.keys().cloned()).collect();
        let all = drawing.layers.into_iter().flat_map(|layer| layer.objects).map(Kept::of).collect();
        let flipped = (plane == Plane::Xy).then_some(drawing.size.y.into());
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

    pub(super) fn in_world(&self, grid: &Grid, at: DVec2) -> Vec2 {
        grid.origin() + self.flipped.map_or(at, |height| at.with_y(height - at.y)).as_vec2() * grid.cell_size()
    }

    pub(crate) fn origin(&self, grid: &Grid) -> Vec2 {
        self.in_world(grid, self.origin)
    }

    pub(crate) fn on<'a>(&'a self, grid: &'a Grid) -> impl Iterator<Item = MapObject<'a>> {
        self.all.iter().map(|Kept { kind, name, at, size, properties, .. }| MapObject {
            kind,
            name,
            at: self.in_world(grid, *at),
            size: size.as_vec2() * grid.cell_size(),
            properties,
        })
    }
}
