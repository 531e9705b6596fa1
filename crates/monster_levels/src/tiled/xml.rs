//! Tiled's `.tmx`, `.tsx` and `.tx` files.

use std::str::FromStr;

use monster_ron::{LoadError, Source};
use roxmltree::{Document, Node, ParsingOptions};
use serde::de::IgnoredAny;

use super::format::{Chunk, Data, Layer, Map, Object, Point, Template, Tile, Tileset, property};
use crate::{
    Read,
    drawing::{Properties, Value},
};

/// How deep groups may lie in groups, and classes in classes.
const DEEPEST: usize = 64;

#[derive(Clone, Copy)]
pub(super) struct Element<'a> {
    node: Node<'a, 'a>,
    source: &'a Source,
}

/// Reads a file whose outermost element has this tag.
pub(super) fn read<T>(source: &Source, tag: &str, read: impl FnOnce(Element) -> Read<T>) -> Read<T> {
    // Old maps name a DTD.
    let options = ParsingOptions { allow_dtd: !source.text.contains("<!ENTITY"), ..ParsingOptions::default() };
    let document = Document::parse_with_options(&source.text, options).map_err(|error| {
        if matches!(error, roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::UnclosedRootNode) {
            let end = source.text.trim_end().len();
            return LoadError::new(source.error(&source.text[end..end], "the file is cut short"));
        }
        let line = source.text.lines().nth(error.pos().row as usize - 1).unwrap_or(&source.text[..0]);
        let at = line.char_indices().nth(error.pos().col as usize - 1).map_or(0, |(at, _)| at);
        LoadError::new(source.error(&line[at..at], format!("it is not valid XML: {error}")))
    })?;
    let root = Element { node: document.root_element(), source };
    if root.node.has_tag_name(tag) {
        read(root)
    } else {
        Err(root.fault(format!("expected a Tiled <{tag}>, found <{}>", root.node.tag_name().name())))
    }
}

impl<'a> Element<'a> {
    fn fault(self, message: String) -> LoadError {
        let start = self.node.range().start;
        LoadError::new(self.source.error(&self.source.text[start..start], message))
    }

    fn all(self, tags: &[&str]) -> impl Iterator<Item = Self> {
        let children = self.node.children().filter(|child| tags.contains(&child.tag_name().name()));
        children.map(move |node| Self { node, ..self })
    }

    fn child(self, tag: &str) -> Option<Self> {
        self.all(&[tag]).next()
    }

    fn text(self, name: &str) -> Option<String> {
        self.node.attribute(name).map(Into::into)
    }

    fn number<T: FromStr>(self, name: &str) -> Read<Option<T>> {
        let parse = |text: &str| text.trim().parse().map_err(|_| self.fault(format!("`{name}` cannot be {text:?}")));
        self.node.attribute(name).map(parse).transpose()
    }

    fn or_zero<T: FromStr + Default>(self, name: &str) -> Read<T> {
        self.number(name).map(Option::unwrap_or_default)
    }

    pub(super) fn map(self) -> Read<Map> {
        Ok(Map {
            orientation: self.text("orientation"),
            infinite: self.node.attribute("infinite") == Some("1"),
            width: self.or_zero("width")?,
            height: self.or_zero("height")?,
            tilewidth: self.or_zero("tilewidth")?,
            tileheight: self.or_zero("tileheight")?,
            tilesets: self.all(&["tileset"]).map(Self::tileset).collect::<Read<_>>()?,
            layers: self.layers(0)?,
        })
    }

    pub(super) fn tileset(self) -> Read<Tileset> {
        let offset = self.child("tileoffset");
        let offset = |name| offset.map_or(Ok(0.0), |offset| offset.or_zero(name));
        Ok(Tileset {
            firstgid: self.or_zero("firstgid")?,
            source: self.text("source"),
            tilewidth: self.or_zero("tilewidth")?,
            tileheight: self.or_zero("tileheight")?,
            tileoffset: Point { x: offset("x")?, y: offset("y")? },
            objectalignment: self.text("objectalignment"),
            tilerendersize: self.text("tilerendersize"),
            tiles: self.all(&["tile"]).map(Self::tile).collect::<Read<_>>()?,
            tileproperties: Default::default(),
        })
    }

    pub(super) fn template(self) -> Read<Template> {
        let object = self.child("object").ok_or_else(|| self.fault("the template has no object".into()))?;
        Ok(Template { tileset: self.child("tileset").map(Self::tileset).transpose()?, object: object.object()? })
    }

    fn tile(self) -> Read<Tile> {
        let image = |name| self.child("image").map_or(Ok(None), |image| image.number(name));
        Ok(Tile {
            id: self.or_zero("id")?,
            kind: self.text("type").or(self.text("class")).unwrap_or_default(),
            imagewidth: image("width")?,
            imageheight: image("height")?,
            width: self.number("width")?,
            height: self.number("height")?,
            properties: self.properties(),
            objectgroup: self.child("objectgroup").map(|group| group.layer(0)).transpose()?.unwrap_or_default(),
        })
    }

    fn layers(self, depth: usize) -> Read<Vec<Layer>> {
        if depth > DEEPEST {
            return Err(self.fault(format!("groups lie deeper in each other than the limit of {DEEPEST}")));
        }
        self.all(&["layer", "objectgroup", "imagelayer", "group"]).map(|layer| layer.layer(depth)).collect()
    }

    fn layer(self, depth: usize) -> Read<Layer> {
        let data = self.child("data");
        let chunks =
            data.into_iter().flat_map(|data| data.all(&["chunk"])).map(Self::chunk).collect::<Read<Vec<_>>>()?;
        Ok(Layer {
            name: self.text("name").unwrap_or_default(),
            offsetx: self.or_zero("offsetx")?,
            offsety: self.or_zero("offsety")?,
            properties: self.properties(),
            width: self.or_zero("width")?,
            height: self.or_zero("height")?,
            encoding: data.and_then(|data| data.text("encoding")),
            compression: data.and_then(|data| data.text("compression")),
            data: data.filter(|_| chunks.is_empty()).map(Self::data).transpose()?.flatten(),
            chunks,
            objects: self.all(&["object"]).map(Self::object).collect::<Read<_>>()?,
            layers: self.layers(depth + 1)?,
        })
    }

    fn chunk(self) -> Read<Chunk> {
        let (x, y, width, height) =
            (self.or_zero("x")?, self.or_zero("y")?, self.or_zero("width")?, self.or_zero("height")?);
        Ok(Chunk { x, y, width, height, data: self.data()?.unwrap_or(Data::Numbers(Vec::new())) })
    }

    /// `None` for an empty layer of an infinite map.
    fn data(self) -> Read<Option<Data>> {
        if self.child("tile").is_some() {
            return self
                .all(&["tile"])
                .map(|tile| tile.or_zero("gid"))
                .collect::<Read<_>>()
                .map(|gids| Some(Data::Numbers(gids)));
        }
        Ok(self.node.text().map(str::trim).filter(|text| !text.is_empty()).map(|text| Data::Text(text.into())))
    }

    fn object(self) -> Read<Object> {
        Ok(Object {
            id: self.number("id")?,
            template: self.text("template"),
            name: self.text("name"),
            kind: self.text("type"),
            class: self.text("class"),
            gid: self.number("gid")?,
            x: self.or_zero("x")?,
            y: self.or_zero("y")?,
            width: self.number("width")?,
            height: self.number("height")?,
            rotation: self.number("rotation")?,
            point: self.child("point").is_some(),
            ellipse: self.child("ellipse").is_some(),
            capsule: self.child("capsule").is_some(),
            text: self.child("text").map(|_| IgnoredAny),
            polygon: self.child("polygon").map(Self::points).transpose()?,
            polyline: self.child("polyline").map(Self::points).transpose()?,
            properties: self.properties(),
        })
    }

    fn points(self) -> Read<Vec<Point>> {
        let point =
            |pair: &str| pair.split_once(',').and_then(|(x, y)| Some(Point { x: x.parse().ok()?, y: y.parse().ok()? }));
        let pairs = self.node.attribute("points").unwrap_or_default().split_whitespace();
        pairs.map(|pair| point(pair).ok_or_else(|| self.fault(format!("{pair:?} is no point")))).collect()
    }

    fn properties(self) -> Properties {
        self.members(0)
    }

    fn members(self, depth: usize) -> Properties {
        let all = self.child("properties").into_iter().flat_map(|all| all.all(&["property"]));
        all.filter_map(|it| Some((it.text("name")?, it.value(depth)))).collect()
    }

    /// Of a property, or of an item of a list.
    fn value(self, depth: usize) -> Value {
        let value = match self.node.attribute("value") {
            Some(text) => Value::Text(text.into()),
            None if depth > DEEPEST => Value::default(),
            None if self.child("item").is_some() => {
                Value::List(self.all(&["item"]).map(|it| it.value(depth + 1)).collect())
            }
            None if self.child("properties").is_some() => Value::Members(self.members(depth + 1)),
            None => Value::Text(self.node.text().unwrap_or_default().into()),
        };
        property(self.node.attribute("type").unwrap_or_default(), self.node.has_attribute("propertytype"), value)
    }
}
