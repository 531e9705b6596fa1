//! Tiled's maps, with their tilesets and templates, in XML and in JSON.

mod format;
mod tiles;
mod tilesets;
mod xml;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    rc::Rc,
};

use glam::{DAffine2, DMat2, DVec2, IVec2};
use hashbrown::HashMap;
use monster_nav::Grid;
use monster_ron::{Files, Source};
use serde::de::DeserializeOwned;

use self::{
    format::{Chunk, Point},
    tiles::LayerTiles,
    tilesets::{Tileset, Tilesets},
};
use crate::{
    Read, advised,
    drawing::{Drawing, Layer, Object, Properties},
    fault,
    figure::{Figure, Outline},
    is_xml, json,
};

/// In all layers together: four of the largest map.
const MOST_TILES: u64 = 1 << 26;
/// The bytes of all objects and layers, with what they copy from templates, tiles and groups.
const MOST_COPIED: usize = 1 << 26;

/// How many files are asked for before the first is read.
const MOST_AT_ONCE: usize = 1000;

struct Reader<'a> {
    source: &'a Source,
    files: &'a Files<'a>,
    /// In pixels.
    cell: DVec2,
    own_tilesets: Rc<Tilesets>,
    tilesets: HashMap<PathBuf, Rc<Tileset>>,
    templates: HashMap<PathBuf, Rc<(format::Object, Tilesets)>>,
    objects: u32,
    copied: usize,
}

fn parse<T: DeserializeOwned>(source: &Source, tag: &str, read: impl FnOnce(xml::Element) -> Read<T>) -> Read<T> {
    if is_xml(source) { xml::read(source, tag, read) } else { json(source) }
}

pub(super) fn read(source: &Source, files: &Files) -> Read<Drawing> {
    let map = parse(source, "map", |map| map.map())?;
    if let Some(other) = map.orientation.as_deref().filter(|&it| it != "orthogonal") {
        return Err(advised(source, format!("{other} maps are not supported"), "only orthogonal ones are"));
    }
    let cell = DVec2::new(map.tilewidth, map.tileheight);
    if !(cell.is_finite() && cell.min_element() > 0.0) {
        return Err(fault(source, format!("its tiles cannot be {} by {} pixels", cell.x, cell.y)));
    }
    let (corner, size) = extent(&map, source)?;
    files.note(named_files(&map).map(|relative| files.locate(&source.path, relative)));
    let (own_tilesets, tilesets, templates) = Default::default();
    let mut reader = Reader { source, files, cell, own_tilesets, tilesets, templates, objects: 0, copied: 0 };
    reader.own_tilesets = Rc::new(reader.read_tilesets(map.tilesets, &source.path)?);
    let may_be_marked = reader.own_tilesets.0.iter().any(|(_, tileset)| tileset.has_marks());

    let mut layers = Vec::new();
    let top = Layer { offset: -corner.as_dvec2(), ..Layer::default() };
    map.layers.into_iter().try_for_each(|layer| reader.read_layer(layer, &top, may_be_marked, &mut layers))?;
    let (shift, size) = if map.infinite { hold_objects(&mut layers, size) } else { (DVec2::ZERO, size) };
    let mut tilesets: Vec<_> = reader.own_tilesets.0.iter().map(|(_, tileset)| tileset).collect();
    tilesets.sort_by_key(|tileset| Rc::as_ptr(tileset));
    tilesets.dedup_by_key(|tileset| Rc::as_ptr(tileset));
    let tiles = tilesets.iter().flat_map(|tileset| tileset.tiles.values());
    let sorted = |mut names: Vec<String>| {
        names.sort();
        names
    };
    Ok(Drawing {
        name: source.path.file_stem().unwrap_or_default().to_string_lossy().into(),
        size,
        origin: top.offset + shift,
        layers,
        types: sorted(tiles.clone().map(|tile| tile.kind.clone()).collect()),
        properties: sorted(tiles.flat_map(|tile| tile.properties.keys().cloned()).collect()),
    })
}

/// Those that are built into Tiled have no file, and only automapping uses them.
fn is_built_in(tileset: &str) -> bool {
    tileset.starts_with(":/") || tileset.starts_with("qrc:")
}

/// Its tilesets and templates. The asset server is asked for them all at once.
fn named_files(map: &format::Map) -> impl Iterator<Item = &str> {
    let mut files = BTreeSet::from_iter(map.tilesets.iter().filter_map(|tileset| tileset.source.as_deref()));
    let mut layers = Vec::from_iter(&map.layers);
    while let Some(layer) = layers.pop() {
        layers.extend(&layer.layers);
        files.extend(layer.objects.iter().filter_map(|object| object.template.as_deref()));
    }
    files.into_iter().filter(|path| !is_built_in(path)).take(MOST_AT_ONCE)
}

/// Grows an infinite map to hold its objects, unless a stray one would take it past the limit. Gives how far that has shifted
/// everything, and the new size.
fn hold_objects(layers: &mut [Layer], size: IVec2) -> (DVec2, IVec2) {
    let bounds = layers.iter().flat_map(|layer| &layer.objects).map(|object| object.shape.bounds());
    let (low, high) = bounds.fold((DVec2::ZERO, size.as_dvec2()), |all, one| (all.0.min(one.0), all.1.max(one.1)));
    let (shift, high) = (-low.floor(), high.ceil());
    if (high + shift).max_element() > Grid::MAX_SIDE.into() {
        return (DVec2::ZERO, size);
    }
    for layer in layers {
        layer.offset += shift;
        for Object { shape, foot, tile_shapes, .. } in &mut layer.objects {
            tile_shapes.iter_mut().chain([shape]).for_each(|shape| shape.place.translation += shift);
            foot.iter_mut().for_each(|foot| *foot += shift);
        }
    }
    (shift, (high + shift).as_ivec2())
}

/// The top left tile and the size. An infinite map is as large as its chunks, whatever its header says.
fn extent(map: &format::Map, source: &Source) -> Read<(IVec2, IVec2)> {
    let (mut layers, mut tiles) = (Vec::from_iter(&map.layers), 0_u64);
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    while let Some(layer) = layers.pop() {
        layers.extend(&layer.layers);
        let own = layer.data.iter().map(|_| (layer.width, layer.height));
        let sizes = own.chain(layer.chunks.iter().map(|chunk| (chunk.width, chunk.height)));
        tiles = sizes.fold(tiles, |sum, (width, height)| sum.saturating_add(u64::from(width) * u64::from(height)));
        for &Chunk { x, y, width, height, .. } in &layer.chunks {
            let corner = DVec2::new(x.into(), y.into());
            (low, high) = (low.min(corner), high.max(corner + DVec2::new(width.into(), height.into())));
        }
    }
    if tiles > MOST_TILES {
        return Err(fault(source, format!("its layers unpack to {tiles} tiles; the limit is {MOST_TILES}")));
    }
    if !low.is_finite() {
        return Ok((IVec2::ZERO, IVec2::new(map.width, map.height)));
    }
    Ok((low.as_ivec2(), (high - low).as_ivec2()))
}

/// In the pixels of its layer, or of its tile.
fn shape_of(object: &format::Object) -> Figure {
    let size = DVec2::new(object.width.unwrap_or(0.0), object.height.unwrap_or(0.0));
    let points = |points: &[Point]| points.iter().map(|point| DVec2::new(point.x, point.y)).collect();
    let outline = match (&object.polygon, &object.polyline) {
        (Some(polygon), _) => Outline::Polygon(points(polygon)),
        (None, Some(line)) => Outline::Line(points(line)),
        // A label is only a note.
        _ if object.point || object.text.is_some() => Outline::Point,
        _ if object.capsule => Outline::Capsule(size),
        _ if object.ellipse => Outline::Ellipse(size),
        _ => Outline::Rectangle(size),
    };
    // Rounding makes right angles exact, and drops the last bit, which differs between platforms.
    let turn = (DVec2::from_angle(object.rotation.unwrap_or(0.0).to_radians()) * 1e12).round() / 1e12;
    Figure {
        outline,
        place: DAffine2::from_mat2_translation(DMat2::from_cols(turn, turn.perp()), [object.x, object.y].into()),
    }
}

impl Reader<'_> {
    /// `from` is the file that lists them.
    fn read_tilesets(&mut self, listed: impl IntoIterator<Item = format::Tileset>, from: &Path) -> Read<Tilesets> {
        let mut all = Vec::new();
        for entry in listed {
            let (first, Some(relative)) = (entry.firstgid, &entry.source) else {
                all.push((entry.firstgid, Rc::new(Tileset::new(entry))));
                continue;
            };
            if is_built_in(relative) {
                continue;
            }
            let path = self.files.locate(from, relative);
            if !self.tilesets.contains_key(&path) {
                let file = parse(&self.files.open(from, "tileset", &path)?, "tileset", |tileset| tileset.tileset())?;
                self.tilesets.insert(path.clone(), Rc::new(Tileset::new(file)));
            }
            all.push((first, self.tilesets[&path].clone()));
        }
        all.sort_by_key(|&(first, _)| first);
        Ok(Tilesets(all))
    }

    fn template(&mut self, relative: &str) -> Read<Rc<(format::Object, Tilesets)>> {
        let path = self.files.locate(&self.source.path, relative);
        if !self.templates.contains_key(&path) {
            let file = parse(&self.files.open(&self.source.path, "template", &path)?, "template", |it| it.template())?;
            let tilesets = self.read_tilesets(file.tileset, &path)?;
            self.templates.insert(path.clone(), Rc::new((file.object, tilesets)));
        }
        Ok(self.templates[&path].clone())
    }

    /// Keeps a small file from unfolding without end.
    fn note_copy(&mut self, properties: &Properties, shapes: &[Figure]) -> Read<()> {
        let points = |shape: &Figure| match &shape.outline {
            Outline::Polygon(points) | Outline::Line(points) => 80 + 16 * points.len(),
            _ => 80,
        };
        self.copied += properties.iter().map(|(name, value)| 64 + name.len() + value.to_string().len()).sum::<usize>();
        self.copied += shapes.iter().map(points).sum::<usize>();
        if self.copied > MOST_COPIED {
            return Err(fault(
                self.source,
                format!("its objects unfold to more than the limit of {} MiB", MOST_COPIED >> 20),
            ));
        }
        Ok(())
    }

    fn read_layer(
        &mut self,
        file: format::Layer,
        group: &Layer,
        may_be_marked: bool,
        all: &mut Vec<Layer>,
    ) -> Read<()> {
        let format::Layer { name, offsetx, offsety, width, height, encoding, compression, data, mut chunks, .. } = file;
        let mut layer = Layer {
            names: group.names.iter().cloned().chain([name.into()]).collect(),
            properties: group.properties.clone().into_iter().chain(file.properties).collect(),
            offset: group.offset + DVec2::new(offsetx, offsety) / self.cell,
            tile_size: 1.0,
            ..Layer::default()
        };
        self.note_copy(&layer.properties, &[])?;
        chunks.extend(data.map(|data| Chunk { x: 0, y: 0, width, height, data }));
        let (tilesets, cell) = (self.own_tilesets.clone(), self.cell);
        layer.tiles = Some(Box::new(LayerTiles { chunks, encoding, compression, tilesets, may_be_marked, cell }));
        let to_cells = DAffine2::from_translation(layer.offset) * DAffine2::from_scale(self.cell.recip());
        layer.objects =
            file.objects.into_iter().map(|object| self.read_object(object, to_cells)).collect::<Read<_>>()?;
        file.layers.into_iter().try_for_each(|inner| self.read_layer(inner, &layer, may_be_marked, all))?;
        all.push(layer);
        Ok(())
    }

    fn read_object(&mut self, own: format::Object, to_cells: DAffine2) -> Read<Object> {
        let template = own.template.as_deref().map(|path| self.template(path)).transpose()?;
        let own_tilesets = self.own_tilesets.clone();
        let tile = match (own.gid, &template) {
            (Some(gid), _) => own_tilesets.find(gid),
            (None, Some(template)) => template.0.gid.and_then(|gid| template.1.find(gid)),
            (None, None) => None,
        };
        let mut object = match &template {
            Some(template) => own.over(template.0.clone()),
            None => own,
        };
        self.objects += 1;
        let (mut shape, mut foot, mut tile_shapes) = (shape_of(&object).moved(to_cells), None, Vec::new());
        let mut kind = object.kind.or(object.class).unwrap_or_default();
        if let Some(turned) = tile {
            let size = object
                .width
                .zip(object.height)
                .map(DVec2::from)
                .filter(|&size| size != DVec2::ZERO)
                .unwrap_or(turned.size);
            let corner = turned.tileset.offset * size / turned.size.max(DVec2::ONE) - turned.tileset.handle * size;
            shape =
                Figure { outline: Outline::Rectangle(size), place: shape.place * DAffine2::from_translation(corner) };
            (foot, tile_shapes) = (Some(shape.place.transform_point2(size / 2.0)), turned.shapes(size, shape.place));
            if let Some(tile) = turned.tile {
                object.properties = tile.properties.clone().into_iter().chain(object.properties).collect();
                kind = if kind.is_empty() { tile.kind.clone() } else { kind };
            }
        }
        self.note_copy(&object.properties, &tile_shapes)?;
        self.note_copy(&Properties::new(), std::slice::from_ref(&shape))?;
        self.copied += kind.len() + object.name.as_ref().map_or(0, String::len);
        let id = object.id.filter(|&id| id > 0).map_or_else(|| format!("-{}", self.objects), |id| id.to_string());
        Ok(Object {
            id,
            name: object.name.unwrap_or_default(),
            kind,
            properties: object.properties,
            shape,
            foot,
            tile_shapes,
        })
    }
}

impl format::Object {
    /// With what it leaves out taken from its template.
    fn over(self, template: Self) -> Self {
        let has_an_outline =
            self.point || self.ellipse || self.capsule || self.polygon.is_some() || self.polyline.is_some();
        let outline = if has_an_outline { &self } else { &template };
        Self {
            point: outline.point,
            ellipse: outline.ellipse,
            capsule: outline.capsule,
            text: self.text.or(template.text),
            polygon: outline.polygon.clone(),
            polyline: outline.polyline.clone(),
            name: self.name.or(template.name),
            kind: self.kind.or(self.class).or(template.kind),
            class: template.class,
            width: self.width.or(template.width),
            height: self.height.or(template.height),
            rotation: self.rotation.or(template.rotation),
            properties: template.properties.into_iter().chain(self.properties).collect(),
            ..self
        }
    }
}
