//! From a drawing to cells.

use glam::{DAffine2, IVec2};
use hashbrown::HashMap;
use monster_nav::{Cell, Grid};
use monster_ron::Source;

use crate::{
    Read, YAxis, advised,
    drawing::{Drawing, Layer, Properties, Tile, Value, find},
    fault,
    figure::{Figure, Outline},
    listed,
    options::{Options, Selector},
};

/// How many tests of a cell against a shape, or against one side of a polygon, a level may take.
const MOST_WORK: u64 = 1 << 27;
/// How far from its own cell a tile's shapes count.
const FURTHEST: IVec2 = IVec2::splat(64);

/// A tile or an object, as a selector sees it.
struct Item<'a> {
    layer: &'a Layer,
    value: Option<u32>,
    properties: &'a Properties,
    kind: &'a str,
    is_an_object: bool,
}

struct Canvas<'a> {
    size: IVec2,
    cells: Vec<Cell>,
    options: &'a Options,
    work: u64,
    source: &'a Source,
    /// The ids of the objects that are picked, and lie outside the map.
    strays: Vec<String>,
}

/// With the ids of the objects that are picked, and lie outside the map.
pub(super) fn paint(drawing: &Drawing, options: &Options, y_axis: YAxis, source: &Source) -> Read<(Grid, Vec<String>)> {
    let size = drawing.size;
    if size.min_element() < 1 || size.max_element() > Grid::MAX_SIDE as i32 {
        let limit = Grid::MAX_SIDE;
        return Err(fault(
            source,
            format!("the map is {} by {} cells; the limit is 1 to {limit} a side", size.x, size.y),
        ));
    }
    let mut selectors = options.walls.iter().flatten().chain(&options.water).chain(&options.smoke);
    selectors.try_for_each(|selector| selector.check(drawing))?;

    let mut canvas = Canvas {
        size,
        cells: vec![Cell::Free; size.element_product() as usize],
        options,
        work: 0,
        source,
        strays: Vec::new(),
    };
    for layer in &drawing.layers {
        canvas.paint_tiles(layer)?;
        canvas.paint_objects(layer)?;
    }
    if options.walls.is_none() && !drawing.names().any(Options::is_usual) && !canvas.cells.contains(&Cell::Wall) {
        let message =
            "no walls were found: no layer is named collision(s) or wall(s), and no tile has a shape or `collides`";
        let advice =
            format!("say which they are, as in `walls: [Layer(name)]`; the layers are {}", listed(drawing.names()));
        return Err(advised(source, message, advice));
    }
    let row = |y| if y_axis == YAxis::Up { size.y - 1 - y } else { y };
    let grid = Grid::from_fn(size.x as u32, size.y as u32, |at| canvas.cells[(row(at.y) * size.x + at.x) as usize]);
    Ok((grid.map_err(|why| fault(source, why.to_string()))?, canvas.strays))
}

impl Drawing {
    /// Of its layers and their groups.
    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.layers.iter().flat_map(|layer| &layer.names).map(|name| &**name)
    }
}

impl Layer {
    fn is_named(&self, wanted: &str) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(wanted))
    }

    fn value_named(&self, wanted: &str) -> Option<u32> {
        let named = self.value_names.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted));
        wanted.parse().ok().or(named.map(|&(_, value)| value))
    }
}

impl Selector {
    /// A name that the file lacks is a slip.
    fn check(&self, drawing: &Drawing) -> Read<()> {
        let objects = drawing.layers.iter().flat_map(|layer| &layer.objects);
        match self {
            Self::Layer(layer, values) => {
                let Some(found) = drawing.layers.iter().find(|it| it.is_named(&layer.name)) else {
                    return Err(layer.unknown("layer", drawing.names()));
                };
                let unknown = values.iter().flatten().find(|value| found.value_named(&value.name).is_none());
                unknown.map_or(Ok(()), |value| {
                    Err(value.unknown("value", found.value_names.iter().map(|(name, _)| &**name)))
                })
            }
            Self::Property(property, _) => {
                let own =
                    objects.map(|object| &object.properties).chain(drawing.layers.iter().map(|it| &it.properties));
                let known = drawing.properties.iter().chain(own.flat_map(Properties::keys)).map(String::as_str);
                let is_known = known.clone().any(|name| name.eq_ignore_ascii_case(&property.name));
                if is_known { Ok(()) } else { Err(property.unknown("property", known)) }
            }
            Self::Objects(wanted) => {
                let types = drawing.types.iter().chain(objects.map(|object| &object.kind)).map(String::as_str);
                let known = drawing.names().chain(types).filter(|name| !name.is_empty());
                let is_known = known.clone().any(|name| name.eq_ignore_ascii_case(&wanted.name));
                if is_known { Ok(()) } else { Err(wanted.unknown("layer or type", known)) }
            }
            Self::Shapes => Ok(()),
        }
    }

    fn picks(&self, item: &Item) -> bool {
        match self {
            Self::Layer(layer, None) => item.layer.is_named(&layer.name),
            Self::Layer(layer, Some(values)) => {
                item.layer.is_named(&layer.name)
                    && values.iter().any(|it| item.layer.value_named(&it.name) == item.value)
            }
            Self::Property(name, None) => item.property(&name.name).is_some_and(Value::is_set),
            Self::Property(name, Some(wanted)) => item.property(&name.name).is_some_and(|value| value.is(wanted)),
            Self::Objects(wanted) => {
                item.kind.eq_ignore_ascii_case(&wanted.name) || item.is_an_object && item.layer.is_named(&wanted.name)
            }
            Self::Shapes => false,
        }
    }
}

impl Item<'_> {
    fn property(&self, name: &str) -> Option<&Value> {
        find(self.properties, name).or_else(|| find(&self.layer.properties, name))
    }
}

impl Canvas<'_> {
    /// What a tile or an object is as a whole.
    fn fill_of(&self, item: &Item) -> Option<Cell> {
        let is_a_usual_wall = || {
            item.layer.names.iter().any(|name| Options::is_usual(name))
                || item.property("collides").is_some_and(Value::is_set)
        };
        self.fill_picked(|selector| selector.picks(item), is_a_usual_wall)
    }

    /// What the shapes of tiles are.
    fn fill_of_shapes(&self) -> Option<Cell> {
        self.fill_picked(|selector| matches!(selector, Selector::Shapes), || true)
    }

    /// Water and smoke come first, since they are mostly picked out of the walls.
    fn fill_picked(&self, picks: impl Fn(&Selector) -> bool, is_a_usual_wall: impl Fn() -> bool) -> Option<Cell> {
        let Options { walls, water, smoke, .. } = self.options;
        let is_picked = |selectors: &[Selector]| selectors.iter().any(&picks);
        if is_picked(water) {
            Some(Cell::Water)
        } else if is_picked(smoke) {
            Some(Cell::Smoke)
        } else {
            walls.as_deref().map_or_else(is_a_usual_wall, is_picked).then_some(Cell::Wall)
        }
    }

    /// Where they overlap, a wall covers water, and water covers smoke.
    fn put(&mut self, at: IVec2, fill: Cell) {
        if at.cmpge(IVec2::ZERO).all() && at.cmplt(self.size).all() {
            let cell = &mut self.cells[(at.y * self.size.x + at.x) as usize];
            if *cell != Cell::Wall && (*cell, fill) != (Cell::Water, Cell::Smoke) {
                *cell = fill;
            }
        }
    }

    fn spend(&mut self, work: u64) -> Read<()> {
        self.work = self.work.saturating_add(work);
        if self.work <= MOST_WORK {
            return Ok(());
        }
        let message = format!("its shapes take more than the limit of {MOST_WORK} tests of a cell to paint");
        Err(advised(self.source, message, "draw fewer large shapes, or polygons with fewer points"))
    }

    fn fill(&mut self, shape: &Figure, fill: Cell) -> Read<()> {
        self.spend(shape.work(IVec2::ZERO, self.size))?;
        shape.cells(IVec2::ZERO, self.size, |at| self.put(at, fill));
        Ok(())
    }

    fn paint_objects(&mut self, layer: &Layer) -> Read<()> {
        for object in &layer.objects {
            let item =
                Item { layer, value: None, properties: &object.properties, kind: &object.kind, is_an_object: true };
            let (low, high) = object.shape.bounds();
            match (self.fill_of(&item), self.fill_of_shapes()) {
                // One that only touches the map is a border round it.
                (Some(_), _) if high.min_element() < -1.0 || (low - self.size.as_dvec2()).max_element() > 1.0 => {
                    self.strays.push(object.id.clone());
                }
                (Some(fill), _) => self.fill(&object.shape, fill)?,
                (None, Some(fill)) => object.tile_shapes.iter().try_for_each(|shape| self.fill(shape, fill))?,
                (None, None) => {}
            }
        }
        Ok(())
    }

    fn paint_tiles(&mut self, layer: &Layer) -> Read<()> {
        let Some(tiles) = &layer.tiles else { return Ok(()) };
        let is_named = |selector: &Selector| matches!(selector, Selector::Layer(it, _) if layer.is_named(&it.name));
        let Options { walls, water, smoke, .. } = self.options;
        let matters = tiles.may_be_marked()
            || walls.iter().flatten().chain(water).chain(smoke).any(is_named)
            || self
                .fill_of(&Item { layer, value: None, properties: &Properties::new(), kind: "", is_an_object: false })
                .is_some();
        if !matters {
            return Ok(());
        }
        let (mut stamps, mut outcome) = (HashMap::<u32, Stamp>::new(), Ok(()));
        let mut paint = |at: IVec2, number: u32| -> Read<()> {
            if !stamps.contains_key(&number) {
                stamps.insert(number, self.stamp(layer, tiles.tile(number))?);
            }
            let Some((fill, offsets)) = &stamps[&number] else { return Ok(()) };
            if layer.tile_size != 1.0 {
                let corner = layer.offset + at.as_dvec2() * layer.tile_size;
                return self.fill(&square(DAffine2::from_translation(corner), layer.tile_size), *fill);
            }
            self.spend(offsets.len().saturating_sub(1) as u64)?;
            let at = at.saturating_add(layer.offset.floor().as_ivec2());
            offsets.iter().for_each(|&offset| self.put(at.saturating_add(offset), *fill));
            Ok(())
        };
        let unpacked = tiles.each(&mut |at, number| {
            if outcome.is_ok() {
                outcome = paint(at, number);
            }
        });
        let name = layer.names.last().cloned().unwrap_or_default();
        outcome.and(unpacked.map_err(|why| fault(self.source, format!("layer {name:?} cannot be read: {why}"))))
    }

    fn stamp(&mut self, layer: &Layer, Tile { value, kind, properties, shapes }: Tile) -> Read<Stamp> {
        // As much as looking at this many cells.
        self.spend(256)?;
        let (fill, shapes) =
            match self.fill_of(&Item { layer, value, properties: &properties, kind: &kind, is_an_object: false }) {
                Some(fill) => (Some(fill), vec![square(DAffine2::IDENTITY, 1.0)]),
                None => (self.fill_of_shapes().filter(|_| !shapes.is_empty()), shapes),
            };
        let Some(fill) = fill else { return Ok(None) };
        let mut offsets = Vec::new();
        for shape in shapes.iter().map(|shape| shape.moved(DAffine2::from_translation(layer.offset.fract_gl()))) {
            self.spend(shape.work(-FURTHEST, FURTHEST))?;
            shape.cells(-FURTHEST, FURTHEST, |offset| offsets.push(offset));
        }
        Ok(Some((fill, offsets)))
    }
}

/// What one kind of tile fills which cells with, counted from its own.
type Stamp = Option<(Cell, Vec<IVec2>)>;

fn square(place: DAffine2, side: f64) -> Figure {
    Figure { outline: Outline::Rectangle([side; 2].into()), place }
}
