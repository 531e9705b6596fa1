//! A level as any editor has it. Places are in cells from the top left corner, with y downwards.

use std::{collections::BTreeMap, fmt, rc::Rc};

use glam::{DVec2, IVec2};
use serde::{Deserialize, de::IgnoredAny};

use crate::figure::Figure;

pub(super) struct Drawing {
    /// What its spawn points are named after.
    pub name: String,
    pub size: IVec2,
    /// Where the editor has its (0, 0).
    pub origin: DVec2,
    pub layers: Vec<Layer>,
    /// The types and the properties that its tilesets or its project declare, whether or not this level uses them.
    pub types: Vec<String>,
    pub properties: Vec<String>,
}

#[derive(Default)]
pub(super) struct Layer {
    /// Those of the groups that it is in, and last its own.
    pub names: Vec<Rc<str>>,
    pub properties: Properties,
    /// Where its tile (0, 0) begins.
    pub offset: DVec2,
    /// How many cells one of its tiles is wide.
    pub tile_size: f64,
    pub tiles: Option<Box<dyn Tiles>>,
    /// What the editor calls its values.
    pub value_names: Vec<(String, u32)>,
    pub objects: Vec<Object>,
}

/// A layer's tiles, which are unpacked only if they are needed.
pub(super) trait Tiles {
    /// Visits each place that has a tile, with a number that stands for that tile and the way that it is turned.
    fn each(&self, visit: &mut dyn FnMut(IVec2, u32)) -> Result<(), String>;

    fn tile(&self, number: u32) -> Tile;

    /// Whether any tile that it could have has a type, a property or a shape.
    fn may_be_marked(&self) -> bool;
}

#[derive(Default)]
pub(super) struct Tile {
    /// What `Layer(name, values)` goes by.
    pub value: Option<u32>,
    /// Its type or class in Tiled.
    pub kind: String,
    pub properties: Properties,
    /// From the corner of its cell.
    pub shapes: Vec<Figure>,
}

pub(super) struct Object {
    /// No other object of the level has it.
    pub id: String,
    pub name: String,
    pub kind: String,
    pub properties: Properties,
    pub shape: Figure,
    /// Where a monster stands, if its shape is a picture and no area.
    pub foot: Option<DVec2>,
    /// Those of its tile, if it shows one.
    pub tile_shapes: Vec<Figure>,
}

/// The properties of an object, a tile or a layer, by name.
pub type Properties = BTreeMap<String, Value>;

/// Finds a property. Editors capitalise names, so any case will do.
pub fn find<'a>(properties: &'a Properties, name: &str) -> Option<&'a Value> {
    let in_any_case = || properties.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    properties.get(name).or_else(in_any_case)
}

/// The value of a property. `Display` gives it as text.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
pub enum Value {
    /// True or false.
    Flag(bool),
    /// Whole or not.
    Number(f64),
    /// Tiled's XML keeps numbers and flags as text too.
    Text(String),
    /// Several values.
    List(Vec<Value>),
    /// A cell, as LDtk writes one.
    Point {
        /// Its column.
        cx: f64,
        /// Its row, from the top.
        cy: f64,
    },
    /// To another entity, as LDtk writes one.
    Reference {
        /// That entity's.
        #[serde(rename = "entityIid")]
        id: String,
    },
    /// Of a class, or of an item of one of Tiled's lists.
    Members(Properties),
    /// A value of an enum that Tiled has saved as its number.
    #[serde(skip)]
    Numbered(String),
    /// Nothing, or what we have no use for.
    Other(IgnoredAny),
}

impl Default for Value {
    fn default() -> Self {
        Self::Other(IgnoredAny)
    }
}

impl Value {
    /// Whether a tile or an object counts as having the property.
    pub(super) fn is_set(&self) -> bool {
        !self.is_nothing() && !self.is("false") && !self.is("0")
    }

    pub(super) fn is_nothing(&self) -> bool {
        matches!(self, Self::Other(_) | Self::Members(_))
    }

    /// Editors keep many numbers and flags as text.
    pub(super) fn is(&self, wanted: &str) -> bool {
        if let Self::List(values) = self {
            return values.iter().any(|value| value.is(wanted));
        }
        let own = self.to_string();
        let numbers = own.trim().parse::<f64>().ok().zip(wanted.parse::<f64>().ok());
        own.eq_ignore_ascii_case(wanted) || numbers.is_some_and(|(own, wanted)| own == wanted)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) | Self::Reference { id: text } | Self::Numbered(text) => text.fmt(f),
            Self::List(values) => Vec::from_iter(values.iter().map(Self::to_string)).join(", ").fmt(f),
            Self::Point { cx, cy } => write!(f, "({cx}, {cy})"),
            Self::Members(all) => {
                Vec::from_iter(all.iter().map(|(name, value)| format!("{name}: {value}"))).join(", ").fmt(f)
            }
            Self::Other(_) => Ok(()),
        }
    }
}
