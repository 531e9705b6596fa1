//! What we read of Tiled's files, as its JSON has it. `xml` fills the same types.

use std::{collections::BTreeMap, fmt};

use serde::{
    Deserialize, Deserializer,
    de::{IgnoredAny, SeqAccess, Visitor},
};

use crate::drawing::{Properties, Value};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Map {
    pub orientation: Option<String>,
    pub infinite: bool,
    pub width: i32,
    pub height: i32,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub tilesets: Vec<Tileset>,
    pub layers: Vec<Layer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tileset {
    pub firstgid: u32,
    /// The file that has all the rest.
    pub source: Option<String>,
    pub tilewidth: f64,
    pub tileheight: f64,
    pub tileoffset: Point,
    pub objectalignment: Option<String>,
    pub tilerendersize: Option<String>,
    #[serde(deserialize_with = "tiles")]
    pub tiles: Vec<Tile>,
    /// Before Tiled 1.2, by the tile's id.
    pub tileproperties: BTreeMap<String, Properties>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Tile {
    pub id: u32,
    #[serde(rename = "type", alias = "class")]
    pub kind: String,
    /// Of a tile that has an image of its own, or a part of one.
    pub imagewidth: Option<f64>,
    pub imageheight: Option<f64>,
    pub width: Option<f64>,
    pub height: Option<f64>,
    #[serde(deserialize_with = "properties")]
    pub properties: Properties,
    pub objectgroup: Layer,
}

/// Of tiles, of objects, or of more layers.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Layer {
    pub name: String,
    pub offsetx: f64,
    pub offsety: f64,
    #[serde(deserialize_with = "properties")]
    pub properties: Properties,
    pub width: u32,
    pub height: u32,
    pub encoding: Option<String>,
    pub compression: Option<String>,
    pub data: Option<Data>,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
    pub layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub(super) struct Chunk {
    pub x: i32,
    pub y: i32,
    pub width: u32,
    pub height: u32,
    pub data: Data,
}

pub(super) enum Data {
    Numbers(Vec<u32>),
    /// CSV or base64.
    Text(String),
}

/// What it leaves out comes from its template.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub(super) struct Object {
    pub id: Option<u32>,
    pub template: Option<String>,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    /// What Tiled 1.9 calls the type.
    pub class: Option<String>,
    pub gid: Option<u32>,
    pub x: f64,
    pub y: f64,
    pub width: Option<f64>,
    pub height: Option<f64>,
    pub rotation: Option<f64>,
    pub point: bool,
    pub ellipse: bool,
    pub capsule: bool,
    /// Of a label.
    pub text: Option<IgnoredAny>,
    pub polygon: Option<Vec<Point>>,
    pub polyline: Option<Vec<Point>>,
    #[serde(deserialize_with = "properties")]
    pub properties: Properties,
}

#[derive(Deserialize)]
pub(super) struct Template {
    pub tileset: Option<Tileset>,
    pub object: Object,
}

#[derive(Clone, Copy, Default, Deserialize)]
pub(super) struct Point {
    pub x: f64,
    pub y: f64,
}

/// Tiled 1.2 turned some maps into lists.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a list of properties or tiles")]
enum ListOrMap<L, M> {
    List(Vec<L>),
    Map(BTreeMap<String, M>),
}

fn properties<'a, D: Deserializer<'a>>(from: D) -> Result<Properties, D::Error> {
    #[derive(Deserialize)]
    struct Property {
        name: String,
        #[serde(rename = "type", default)]
        kind: String,
        propertytype: Option<String>,
        #[serde(default)]
        value: Value,
    }
    Ok(match ListOrMap::<Property, Value>::deserialize(from)? {
        ListOrMap::List(list) => {
            list.into_iter().map(|it| (it.name, property(&it.kind, it.propertytype.is_some(), it.value))).collect()
        }
        ListOrMap::Map(map) => map,
    })
}

/// What a value of this type means. A custom type is an enum or a class.
pub(super) fn property(kind: &str, is_custom: bool, value: Value) -> Value {
    let item = |item| match item {
        Value::Members(mut parts) => {
            let kind = parts.get("type").map(Value::to_string).unwrap_or_default();
            property(&kind, parts.contains_key("propertytype"), parts.remove("value").unwrap_or_default())
        }
        plain => plain,
    };
    match value {
        Value::List(items) => Value::List(items.into_iter().map(item).filter(|item| !item.is_nothing()).collect()),
        // That is how Tiled writes a reference to no object.
        _ if kind == "object" && value.is("0") => Value::default(),
        _ if kind == "int" && is_custom => Value::Numbered(value.to_string()),
        _ => value,
    }
}

fn tiles<'a, D: Deserializer<'a>>(from: D) -> Result<Vec<Tile>, D::Error> {
    Ok(match ListOrMap::<Tile, Tile>::deserialize(from)? {
        ListOrMap::List(list) => list,
        ListOrMap::Map(map) => {
            map.into_iter().filter_map(|(id, tile)| Some(Tile { id: id.parse().ok()?, ..tile })).collect()
        }
    })
}

/// By hand, since an untagged enum would first copy every number into 32 bytes.
impl<'a> Deserialize<'a> for Data {
    fn deserialize<D: Deserializer<'a>>(from: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'a> Visitor<'a> for Either {
            type Value = Data;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list of tiles, or base64")
            }

            fn visit_str<E>(self, text: &str) -> Result<Data, E> {
                Ok(Data::Text(text.into()))
            }

            fn visit_seq<A: SeqAccess<'a>>(self, mut items: A) -> Result<Data, A::Error> {
                std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Data::Numbers)
            }
        }
        from.deserialize_any(Either)
    }
}
