//! What a tile's number stands for.

use std::rc::Rc;

use glam::{DAffine2, DMat2, DVec2};
use hashbrown::HashMap;

use super::{format, shape_of};
use crate::{drawing::Properties, figure::Figure};

const FLIPPED_ACROSS: u32 = 1 << 31;
const FLIPPED_DOWN: u32 = 1 << 30;
const TRANSPOSED: u32 = 1 << 29;
/// The bits of a number that are no flags.
pub(super) const GID: u32 = (1 << 28) - 1;

pub(super) struct Tileset {
    tile_size: DVec2,
    pub offset: DVec2,
    /// Where in its picture a tile object is held, from (0, 0) at the top left to (1, 1).
    pub handle: DVec2,
    /// Whether its tiles are drawn as large as the map's, whatever their own size.
    pub fits_the_grid: bool,
    pub tiles: HashMap<u32, Tile>,
}

#[derive(Default)]
pub(super) struct Tile {
    pub kind: String,
    size: Option<DVec2>,
    pub properties: Properties,
    /// In the pixels of its picture.
    shapes: Vec<Figure>,
}

impl Tileset {
    pub(super) fn new(file: format::Tileset) -> Self {
        let read = |tile: format::Tile| {
            let size = tile.width.or(tile.imagewidth).zip(tile.height.or(tile.imageheight)).map(DVec2::from);
            let shapes = tile.objectgroup.objects.iter().map(shape_of).collect();
            (tile.id, Tile { kind: tile.kind, size, properties: tile.properties, shapes })
        };
        let mut tiles: HashMap<_, _> = file.tiles.into_iter().map(read).collect();
        for (id, properties) in file.tileproperties {
            if let Ok(id) = id.parse() {
                tiles.entry(id).or_default().properties = properties.clone();
            }
        }
        let alignment = file.objectalignment.filter(|it| it != "unspecified").unwrap_or("bottomleft".into());
        let share = |low, high| {
            if alignment.contains(low) {
                0.0
            } else if alignment.contains(high) {
                1.0
            } else {
                0.5
            }
        };
        Self {
            tile_size: DVec2::new(file.tilewidth, file.tileheight),
            offset: DVec2::new(file.tileoffset.x, file.tileoffset.y),
            handle: DVec2::new(share("left", "right"), share("top", "bottom")),
            fits_the_grid: file.tilerendersize.as_deref() == Some("grid"),
            tiles,
        }
    }

    pub(super) fn has_marks(&self) -> bool {
        self.tiles.values().any(|tile| !tile.kind.is_empty() || !tile.properties.is_empty() || !tile.shapes.is_empty())
    }
}

/// Each with the number of its first tile, in rising order.
#[derive(Default)]
pub(super) struct Tilesets(pub Vec<(u32, Rc<Tileset>)>);

/// A tile, turned as the flags of its number say.
pub(super) struct Turned<'a> {
    pub tileset: &'a Tileset,
    pub tile: Option<&'a Tile>,
    /// Of its picture, in pixels.
    pub size: DVec2,
    flags: u32,
}

impl Tilesets {
    pub(super) fn find(&self, number: u32) -> Option<Turned<'_>> {
        let (first, tileset) = self.0[..self.0.partition_point(|&(first, _)| first <= number & GID)].last()?;
        let tile = tileset.tiles.get(&((number & GID) - first));
        let size = tile.and_then(|tile| tile.size).unwrap_or(tileset.tile_size);
        let size = if number & TRANSPOSED == 0 { size } else { DVec2::new(size.y, size.x) };
        Some(Turned { tileset, tile, size, flags: number })
    }
}

impl Turned<'_> {
    /// Its shapes, if it is drawn in a box of this size that `place` moves from the origin.
    pub(super) fn shapes(&self, size: DVec2, place: DAffine2) -> Vec<Figure> {
        let is = |flag| self.flags & flag != 0;
        let transpose = if is(TRANSPOSED) { DMat2::from_cols(DVec2::Y, DVec2::X) } else { DMat2::IDENTITY };
        let flips = DVec2::new(is(FLIPPED_ACROSS).into(), is(FLIPPED_DOWN).into());
        let flip = DMat2::from_diagonal((1.0 - 2.0 * flips) * size / self.size);
        let place = place * DAffine2::from_mat2_translation(flip * transpose, flips * size);
        self.tile.into_iter().flat_map(|tile| &tile.shapes).map(|shape| shape.moved(place)).collect()
    }
}
