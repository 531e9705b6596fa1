//! LDtk projects, from version 0.8 on.

use std::rc::Rc;

use glam::{DAffine2, DVec2, IVec2};
use hashbrown::HashMap;
use monster_ron::{Files, Source};
use serde::Deserialize;

use crate::{
    Read, advised,
    drawing::{Drawing, Layer, Object, Properties, Tile, Tiles, Value, find},
    fault,
    figure::{Figure, Outline},
    json, listed,
    options::{Options, Selector},
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Project {
    defs: Definitions,
    levels: Vec<Level>,
    worlds: Vec<World>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct World {
    identifier: String,
    levels: Vec<Level>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Definitions {
    layers: Vec<Definition>,
    entities: Vec<Definition>,
    tilesets: Vec<Definition>,
}

/// Of a layer, an entity, a field or a tileset.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Definition {
    uid: i64,
    identifier: String,
    int_grid_values: Vec<GridValue>,
    field_defs: Vec<Definition>,
    enum_tags: Vec<Tag>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct GridValue {
    value: u32,
    identifier: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tag {
    enum_value_id: String,
    tile_ids: Vec<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Level {
    identifier: String,
    iid: String,
    px_wid: f64,
    px_hei: f64,
    external_rel_path: Option<String>,
    layer_instances: Option<Vec<LayerInstance>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LayerInstance {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__type")]
    kind: String,
    #[serde(rename = "__cWid")]
    columns: u32,
    #[serde(rename = "__cHei")]
    rows: u32,
    #[serde(rename = "__gridSize")]
    grid_size: f64,
    #[serde(rename = "__pxTotalOffsetX")]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY")]
    offset_y: f64,
    #[serde(rename = "__tilesetDefUid")]
    tileset: Option<i64>,
    layer_def_uid: i64,
    int_grid_csv: Vec<u32>,
    grid_tiles: Vec<PlacedTile>,
    auto_layer_tiles: Vec<PlacedTile>,
    entity_instances: Vec<Entity>,
}

#[derive(Deserialize)]
struct PlacedTile {
    px: [f64; 2],
    t: u32,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entity {
    #[serde(rename = "__identifier")]
    kind: String,
    #[serde(rename = "__grid")]
    cell: [f64; 2],
    #[serde(rename = "__pivot")]
    pivot: [f64; 2],
    iid: Option<String>,
    px: [f64; 2],
    width: f64,
    height: f64,
    field_instances: Vec<Field>,
}

#[derive(Deserialize)]
struct Field {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__value", default)]
    value: Value,
}

pub(super) fn read_project(source: &Source, files: &Files, options: &Options) -> Read<Drawing> {
    let Project { defs, levels, mut worlds } = json(source)?;
    worlds.extend((!levels.is_empty()).then(|| World { identifier: "World".into(), levels }));
    let mut level = choose(worlds, options, source)?;
    if let (None, Some(path)) = (&level.layer_instances, &level.external_rel_path) {
        level = json(&files.open(&source.path, "level", &files.locate(&source.path, path))?)?;
    }
    let instances = level.layer_instances.unwrap_or_default();
    let tags = defs.tilesets.iter().map(|tileset| (tileset.uid, Rc::new(tags_by_tile(tileset)))).collect();
    let cell = cell_size(&instances, options, &tags);
    if let Some(layer) = instances.iter().find(|layer| layer.grid_size < 1.0) {
        return Err(fault(source, format!("layer {:?} has a grid of {} pixels", layer.name, layer.grid_size)));
    }
    let layers = instances.into_iter().flat_map(|layer| read_layer(layer, cell, &defs, &tags)).collect();
    let fields = defs.entities.iter().flat_map(|entity| &entity.field_defs).map(|field| &field.identifier);
    let tags = defs.tilesets.iter().flat_map(|tileset| &tileset.enum_tags).map(|tag| &tag.enum_value_id);
    Ok(Drawing {
        name: level.identifier,
        size: (DVec2::new(level.px_wid, level.px_hei) / cell).ceil().as_ivec2(),
        origin: DVec2::ZERO,
        layers,
        types: defs.entities.iter().map(|entity| entity.identifier.clone()).collect(),
        properties: fields.chain(tags).cloned().collect(),
    })
}

/// The level that the options name, or else the first.
fn choose(mut worlds: Vec<World>, options: &Options, source: &Source) -> Read<Level> {
    if let Some(wanted) = &options.world {
        let Some(place) = worlds.iter().position(|world| world.identifier.eq_ignore_ascii_case(&wanted.name)) else {
            return Err(wanted.unknown("world", worlds.iter().map(|world| &*world.identifier)));
        };
        worlds = vec![worlds.swap_remove(place)];
    }
    if let Some(wanted) = &options.level {
        let is_it = |world: &str, level: &Level| {
            let names = [&level.identifier, &level.iid, &format!("{world}/{}", level.identifier)];
            names.iter().any(|name| name.eq_ignore_ascii_case(&wanted.name))
        };
        let homes: Vec<_> =
            worlds.iter().filter(|it| it.levels.iter().any(|level| is_it(&it.identifier, level))).collect();
        if homes.is_empty() {
            return Err(
                wanted.unknown("level", worlds.iter().flat_map(|world| &world.levels).map(|it| &*it.identifier))
            );
        } else if homes.len() > 1 {
            let advice = format!("add a `world`: {}", listed(homes.iter().map(|world| &*world.identifier)));
            return Err(
                advised(source, format!("several worlds have a level {:?}", wanted.name), advice).at(&wanted.place)
            );
        }
        worlds.iter_mut().for_each(|world| world.levels.retain(|level| is_it(&world.identifier, level)));
    }
    worlds.into_iter().flat_map(|world| world.levels).next().ok_or_else(|| fault(source, "there is no level"))
}

/// In pixels. Layers may have grids of their own, and the finest of those that give any wall, water or smoke counts.
fn cell_size(layers: &[LayerInstance], options: &Options, tags: &HashMap<i64, Rc<Tags>>) -> f64 {
    let gives_anything = |layer: &&LayerInstance| {
        let has_tag = |name: &str| {
            let (tags, mut tiles) =
                (layer.tileset.and_then(|uid| tags.get(&uid)), layer.grid_tiles.iter().chain(&layer.auto_layer_tiles));
            tags.is_some_and(|tags| tiles.any(|tile| tags.get(&tile.t).is_some_and(|own| find(own, name).is_some())))
        };
        let picks = |selector: &Selector| match selector {
            Selector::Layer(wanted, _) => wanted.name.eq_ignore_ascii_case(&layer.name),
            Selector::Property(wanted, _) => has_tag(&wanted.name),
            Selector::Shapes | Selector::Objects(_) => false,
        };
        options.walls.is_none() && (Options::is_usual(&layer.name) || has_tag("collides"))
            || options.walls.iter().flatten().chain(&options.water).chain(&options.smoke).any(picks)
    };
    let finest = layers.iter().filter(gives_anything).min_by(|one, other| one.grid_size.total_cmp(&other.grid_size));
    let layer = finest.or(layers.iter().find(|layer| layer.kind == "IntGrid")).or(layers.first());
    layer.map_or(16.0, |layer| layer.grid_size)
}

/// A tile has each of its tags as a property.
type Tags = HashMap<u32, Properties>;

fn tags_by_tile(tileset: &Definition) -> Tags {
    let mut tags = Tags::new();
    for Tag { enum_value_id, tile_ids } in &tileset.enum_tags {
        tile_ids
            .iter()
            .for_each(|&id| _ = tags.entry(id).or_default().insert(enum_value_id.clone(), Value::Flag(true)));
    }
    tags
}

/// The tiles that an IntGrid layer draws by its rules become a second layer. That has no name, so only their tags can pick them.
fn read_layer(layer: LayerInstance, cell: f64, defs: &Definitions, tags: &HashMap<i64, Rc<Tags>>) -> Vec<Layer> {
    let (offset, tile_size) = (DVec2::new(layer.offset_x, layer.offset_y) / cell, layer.grid_size / cell);
    let values =
        defs.layers.iter().find(|def| def.uid == layer.layer_def_uid).into_iter().flat_map(|def| &def.int_grid_values);
    let id = |index| format!("{}-{index}", layer.layer_def_uid);
    let entities = layer.entity_instances.into_iter().enumerate();
    let named = Layer {
        names: vec![layer.name.as_str().into()],
        offset,
        tile_size,
        value_names: values.filter_map(|value| Some((value.identifier.clone()?, value.value))).collect(),
        objects: entities.map(|(index, entity)| read_entity(entity, id(index), cell, offset, tile_size)).collect(),
        ..Layer::default()
    };
    let drawn = Box::new(DrawnTiles {
        tiles: layer.grid_tiles.into_iter().chain(layer.auto_layer_tiles).collect(),
        grid_size: layer.grid_size,
        tags: layer.tileset.and_then(|uid| tags.get(&uid).cloned()).unwrap_or_default(),
    });
    if layer.kind != "IntGrid" {
        return vec![Layer { tiles: Some(drawn), ..named }];
    }
    let grid = Box::new(IntGrid { columns: layer.columns, rows: layer.rows, values: layer.int_grid_csv });
    vec![Layer { tiles: Some(grid), ..named }, Layer { offset, tile_size, tiles: Some(drawn), ..Layer::default() }]
}

/// `spare_id` is for files older than LDtk 1.0, whose entities have none.
fn read_entity(entity: Entity, spare_id: String, cell: f64, offset: DVec2, tile_size: f64) -> Object {
    /// Points are in the layer's grid.
    fn in_cells(value: Value, place: &impl Fn(DVec2) -> DVec2) -> Value {
        match value {
            Value::List(values) => Value::List(
                values.into_iter().filter(|value| !value.is_nothing()).map(|value| in_cells(value, place)).collect(),
            ),
            Value::Point { cx, cy } => {
                let corner = place(DVec2::new(cx, cy)) - 0.5;
                Value::Point { cx: corner.x, cy: corner.y }
            }
            other => other,
        }
    }
    let middle_of = |tile: DVec2| offset + (tile + 0.5) * tile_size;
    let size = DVec2::new(entity.width, entity.height) / cell;
    let corner = offset + DVec2::from(entity.px) / cell - size * DVec2::from(entity.pivot);
    let mut properties: Properties =
        entity.field_instances.into_iter().map(|field| (field.name, in_cells(field.value, &middle_of))).collect();
    // Here `name` is what it is in Tiled, and no spawn's field: many may share it.
    let name = find(&properties, "name").map(Value::to_string).unwrap_or_default();
    properties.retain(|field, _| !field.eq_ignore_ascii_case("name"));
    let patrols = find(&properties, "patrol").is_some_and(|value| !value.to_string().is_empty());
    Object {
        id: entity.iid.unwrap_or(spare_id),
        name,
        kind: entity.kind,
        properties,
        shape: Figure { outline: Outline::Rectangle(size), place: DAffine2::from_translation(corner) },
        // Up to two cells a side is the size of a picture.
        foot: (size.max_element() <= 2.0 || patrols).then(|| middle_of(entity.cell.into())),
        tile_shapes: Vec::new(),
    }
}

struct IntGrid {
    columns: u32,
    rows: u32,
    values: Vec<u32>,
}

impl Tiles for IntGrid {
    fn each(&self, visit: &mut dyn FnMut(IVec2, u32)) -> Result<(), String> {
        let Self { columns, rows, values } = self;
        if values.len() as u64 != u64::from(*columns) * u64::from(*rows) {
            return Err(format!("it has {} values for {columns} by {rows} cells", values.len()));
        }
        for (index, &value) in (0..).zip(values).filter(|&(_, &value)| value != 0) {
            visit(IVec2::new((index % columns) as i32, (index / columns) as i32), value);
        }
        Ok(())
    }

    fn tile(&self, number: u32) -> Tile {
        Tile { value: Some(number), ..Tile::default() }
    }

    fn may_be_marked(&self) -> bool {
        false
    }
}

struct DrawnTiles {
    tiles: Vec<PlacedTile>,
    grid_size: f64,
    tags: Rc<Tags>,
}

impl Tiles for DrawnTiles {
    fn each(&self, visit: &mut dyn FnMut(IVec2, u32)) -> Result<(), String> {
        self.tiles.iter().for_each(|tile| visit((DVec2::from(tile.px) / self.grid_size).round().as_ivec2(), tile.t));
        Ok(())
    }

    fn tile(&self, number: u32) -> Tile {
        Tile { value: Some(number), properties: self.tags.get(&number).cloned().unwrap_or_default(), ..Tile::default() }
    }

    fn may_be_marked(&self) -> bool {
        !self.tags.is_empty()
    }
}
