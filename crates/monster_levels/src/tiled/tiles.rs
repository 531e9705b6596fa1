//! Unpacking a tile layer.

use std::{io::Read, rc::Rc};

use base64::{Engine, engine::general_purpose::STANDARD};
use glam::{DAffine2, DVec2, IVec2};

use super::{
    format::{Chunk, Data},
    tilesets::{GID, Tilesets},
};
use crate::{
    drawing::{Tile, Tiles},
    figure::{Figure, Outline},
};

pub(super) struct LayerTiles {
    pub chunks: Vec<Chunk>,
    pub encoding: Option<String>,
    pub compression: Option<String>,
    pub tilesets: Rc<Tilesets>,
    pub may_be_marked: bool,
    /// In pixels.
    pub cell: DVec2,
}

impl LayerTiles {
    /// It stops one tile after `count`, however much more the data would unpack to.
    fn unpack(&self, text: &str, count: usize) -> Result<Vec<u32>, String> {
        if self.encoding.as_deref() == Some("csv") {
            let fields = text.split(|c: char| c == ',' || c.is_whitespace()).filter(|field| !field.is_empty());
            let parse = |field: &str| {
                field.parse().map_err(|_| format!("{:?} is no tile", &field[..field.floor_char_boundary(20)]))
            };
            return fields.take(count + 1).map(parse).collect();
        } else if let Some(other) = self.encoding.as_deref().filter(|&encoding| encoding != "base64") {
            return Err(format!("the encoding {other:?} is not supported"));
        }
        let packed =
            STANDARD.decode(String::from_iter(text.split_whitespace())).map_err(|_| "it is not valid base64")?;
        const DAMAGED: &str = "its packed data is damaged or cut short";
        let reader: Box<dyn Read> = match self.compression.as_deref().unwrap_or_default() {
            "" => Box::new(&packed[..]),
            "gzip" => Box::new(flate2::read::GzDecoder::new(&packed[..])),
            "zlib" => Box::new(flate2::read::ZlibDecoder::new(&packed[..])),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|_| DAMAGED)?),
            other => return Err(format!("the compression {other:?} is not supported")),
        };
        let mut bytes = Vec::new();
        reader.take(4 * (count as u64 + 1)).read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
        Ok(bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect())
    }
}

impl Tiles for LayerTiles {
    fn each(&self, visit: &mut dyn FnMut(IVec2, u32)) -> Result<(), String> {
        for &Chunk { x, y, width, height, ref data } in &self.chunks {
            let count = width as usize * height as usize;
            let numbers = match data {
                Data::Numbers(numbers) => numbers,
                Data::Text(text) => &self.unpack(text, count)?,
            };
            if numbers.len() > count {
                return Err(format!("it unpacks to more than the {width} by {height} tiles that it should have"));
            } else if numbers.len() < count {
                return Err(format!("it has {} tiles, and should have {width} by {height}", numbers.len()));
            }
            for (index, &number) in (0..).zip(numbers).filter(|&(_, number)| number & GID != 0) {
                visit(
                    IVec2::new(x, y).saturating_add(IVec2::new((index % width) as i32, (index / width) as i32)),
                    number,
                );
            }
        }
        Ok(())
    }

    fn tile(&self, number: u32) -> Tile {
        let mut tile = Tile { value: Some(number & GID), ..Tile::default() };
        if let Some(turned) = self.tilesets.find(number) {
            let size = if turned.tileset.fits_the_grid { self.cell } else { turned.size };
            // A large tile stands on the lower left corner of its cell.
            let corner = turned.tileset.offset + DVec2::Y * (self.cell.y - size.y);
            tile.shapes =
                turned.shapes(size, DAffine2::from_scale(self.cell.recip()) * DAffine2::from_translation(corner));
            // Its shapes may be as thin as a fence, and must not be lost between the centres of cells.
            if size.cmple(self.cell).all() && tile.shapes.iter().any(|shape| !matches!(shape.outline, Outline::Point)) {
                tile.shapes = vec![Figure { outline: Outline::Rectangle(DVec2::ONE), place: DAffine2::IDENTITY }];
            }
            tile.kind = turned.tile.map(|tile| tile.kind.clone()).unwrap_or_default();
            tile.properties = turned.tile.map(|tile| tile.properties.clone()).unwrap_or_default();
        }
        tile
    }

    fn may_be_marked(&self) -> bool {
        self.may_be_marked
    }
}
