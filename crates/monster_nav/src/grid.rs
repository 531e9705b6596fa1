//! The map: its cells, and where they lie in the world.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, IVec2, UVec2, Vec2, Vec4};

use crate::blockers::Blockers;
use crate::clearings::Clearings;
use crate::heights::Heights;
use crate::moves::Moves;

/// What fills one square of a [`Grid`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cell {
    /// Blocks nothing.
    #[default]
    Free,
    /// Blocks walking and sight.
    Wall,
    /// Blocks walking only. Fliers cross it, and swimmers keep to it.
    Water,
    /// Blocks sight only.
    Smoke,
    /// Blocks walking and swimming: a hole, or the edge of a ledge. Fliers cross it.
    Pit,
}

impl Cell {
    /// Whether bodies that walk must keep out of this cell.
    #[inline]
    pub const fn blocks_walking(self) -> bool {
        matches!(self, Cell::Wall | Cell::Water | Cell::Pit)
    }

    /// Whether this cell hides what is behind it.
    #[inline]
    pub const fn blocks_sight(self) -> bool {
        matches!(self, Cell::Wall | Cell::Smoke)
    }
}

/// Why a [`Grid`] was refused.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum GridError {
    /// A side of this size is 0 or above [`Grid::MAX_SIDE`].
    Size(UVec2),
    /// This cell size is not a positive, finite number.
    CellSize(f32),
    /// This origin is not finite, or puts the map so far out that an `f32` cannot place a body within a cell.
    Origin(Vec2),
}

impl fmt::Display for GridError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Size(size) => {
                write!(f, "a map has 1 to {} cells a side, not {} by {}", Grid::MAX_SIDE, size.x, size.y)
            }
            Self::CellSize(size) => write!(f, "the cell size must be a positive, finite number, not {size}"),
            Self::Origin(origin) => {
                write!(f, "the origin {origin} must keep the whole map within {FARTHEST} cells of (0, 0)")
            }
        }
    }
}

impl std::error::Error for GridError {}

/// In cells. Beyond it the rounding of positions is a noticeable part of a cell.
const FARTHEST: f64 = 131_072.0;
/// Adding this leaves a number's rounded value in its lowest bits, which is quicker than a cast.
pub(crate) const ROUNDER: f32 = (3 << 22) as f32;
/// From the middle of a box towards its low corner, and towards its high one.
const OUTWARDS: Vec4 = Vec4::new(-1.0, -1.0, 1.0, 1.0);

/// Converts between world units and cells. Geometry is done in cells and in `f64`, so that the only rounding that
/// matters is that of the `f32` positions going in and out.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Frame {
    pub(crate) size: IVec2,
    origin: DVec2,
    pub(crate) cell_size: f64,
    /// In cells: a few times the rounding error of a position anywhere on the map.
    pub(crate) slack: f64,
    /// The origin, twice over.
    origins: Vec4,
    /// From twice the corners of a box to the middles of the cells that hold them, with the margin.
    box_scale: Vec4,
    box_offset: Vec4,
    cells_per_unit: f32,
    /// In cells: more than the rounding error of that.
    pub(crate) margin: f32,
}

impl Frame {
    fn new(size: IVec2, origin: Vec2, cell_size: f32) -> Result<Frame, GridError> {
        if !(cell_size.is_normal() && cell_size > 0.0 && (size.as_vec2() * cell_size).is_finite()) {
            return Err(GridError::CellSize(cell_size));
        }
        let corner = origin + size.as_vec2() * cell_size;
        let farthest = f64::from(origin.abs().max(corner.abs()).max_element()) / f64::from(cell_size);
        if !corner.is_finite() || farthest > FARTHEST {
            return Err(GridError::Origin(origin));
        }
        let slack = (2.0 * f64::from(f32::EPSILON) * farthest).max(1e-5);
        let (origins, cells_per_unit, margin) = (Vec4::from((origin, origin)), cell_size.recip(), 16.0 * slack as f32);
        Ok(Frame {
            size,
            origin: origin.as_dvec2(),
            cell_size: cell_size.into(),
            slack,
            origins,
            box_scale: Vec4::splat(0.5 * cells_per_unit),
            box_offset: margin * OUTWARDS - origins * cells_per_unit - 0.5,
            cells_per_unit,
            margin,
        })
    }

    /// The lowest and the highest cell of a box that holds, with room for any rounding, all that is within `radius` of a
    /// line. `None` if that leaves the map.
    #[inline]
    pub(crate) fn box_round(&self, from: Vec2, to: Vec2, radius: f32) -> Option<(IVec2, IVec2)> {
        let (ends, other_ends) = (Vec4::from((from, to)), Vec4::from((to, from)));
        let twice = ends + other_ends + ((ends - other_ends).abs() + 2.0 * radius.abs()) * OUTWARDS;
        let corners = twice * self.box_scale + self.box_offset + ROUNDER;
        let [left, bottom, right, top] = corners.to_array().map(|it| it.to_bits().wrapping_sub(ROUNDER.to_bits()));
        let size = self.size.as_uvec2();
        let is_on_the_map = left <= right && right < size.x && bottom <= top && top < size.y;
        is_on_the_map.then(|| (IVec2::new(left as i32, bottom as i32), IVec2::new(right as i32, top as i32)))
    }

    /// Two points in cells, to within [`Self::margin`].
    #[inline]
    pub(crate) fn in_cells(&self, from: Vec2, to: Vec2) -> Vec4 {
        (Vec4::from((from, to)) - self.origins) * self.cells_per_unit
    }

    /// A radius in cells, with room for any rounding.
    #[inline]
    pub(crate) fn margin(&self, radius: f32) -> f32 {
        radius.abs() * self.cells_per_unit + self.margin
    }

    #[inline]
    pub(crate) fn local(&self, point: Vec2) -> DVec2 {
        (point.as_dvec2() - self.origin) / self.cell_size
    }

    #[inline]
    pub(crate) fn world(&self, local: DVec2) -> Vec2 {
        (local * self.cell_size + self.origin).as_vec2()
    }

    #[inline]
    pub(crate) fn cells(&self, length: f32) -> f64 {
        f64::from(length) / self.cell_size
    }

    /// A body's radius in cells. A point is given a sliver of width, which keeps it from slipping through corners.
    #[inline]
    pub(crate) fn radius(&self, radius: f32) -> f64 {
        self.cells(radius).max(8.0 * self.slack)
    }

    /// The side, in cells, of the smallest square of whole cells that holds a body.
    #[inline]
    pub(crate) fn footprint(&self, radius: f32) -> i32 {
        let width = 2.0 * self.radius(radius) - self.slack / 4.0;
        width.min(Grid::MAX_SIDE.into()) as i32 + 1
    }
}

/// The cell that holds a point given in cells. `floor` is a library call on baseline x86-64, and this is not.
#[inline]
pub(crate) fn cell_of(local: DVec2) -> IVec2 {
    IVec2::new(floor(local.x), floor(local.y))
}

/// Every pair from `low` to `high`, row by row.
#[inline]
pub(crate) fn block(low: IVec2, high: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..high.y + 1).flat_map(move |y| (low.x..high.x + 1).map(move |x| IVec2::new(x, y)))
}

#[inline]
pub(crate) fn floor(value: f64) -> i32 {
    let whole = value as i32;
    whole.saturating_sub((f64::from(whole) > value).into())
}

/// A map of square cells. Everything outside it is [`Cell::Wall`].
///
/// Cell (0, 0) has its low corner at the origin, and cells count up along +x and +y.
#[derive(Clone, Debug)]
pub struct Grid {
    pub(crate) frame: Frame,
    pub(crate) cells: Vec<Cell>,
    /// The cells that it was made with, once any has been set.
    original: Option<Vec<Cell>>,
    pub(crate) heights: Option<Arc<Heights>>,
    /// For each of `Moves::ALL`.
    pub(crate) blockers: [Blockers; 3],
    /// The cells that block sight.
    pub(crate) opaque: Blockers,
    pub(crate) clearings: Clearings,
}

/// Two grids are equal if they have the same cells in the same place, however they came by them.
impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.frame == other.frame && self.cells == other.cells && self.heights == other.heights
    }
}

impl Grid {
    /// The most cells along either side.
    pub const MAX_SIDE: u32 = 4096;

    /// Fills a grid by calling `cell` for each cell, row by row from y = 0. The origin is (0, 0) and the cell size 1.
    pub fn from_fn(width: u32, height: u32, cell: impl FnMut(IVec2) -> Cell) -> Result<Grid, GridError> {
        let size = UVec2::new(width, height);
        if size.min_element() == 0 || size.max_element() > Self::MAX_SIDE {
            return Err(GridError::Size(size));
        }
        let size = size.as_ivec2();
        let cells = block(IVec2::ZERO, size - 1).map(cell).collect();
        Ok(Grid::new(Frame::new(size, Vec2::ZERO, 1.0)?, cells, None))
    }

    pub(crate) fn new(frame: Frame, cells: Vec<Cell>, heights: Option<Arc<Heights>>) -> Grid {
        let blockers = Moves::ALL.map(|moves| Blockers::new(frame.size, &cells, |cell| moves.is_blocked_by(cell)));
        let opaque = Blockers::new(frame.size, &cells, Cell::blocks_sight);
        Grid { frame, cells, original: None, heights, blockers, opaque, clearings: Clearings::new(&frame) }
    }

    /// Puts the low corner at `origin` and makes each cell `cell_size` world units wide.
    pub fn placed(self, origin: Vec2, cell_size: f32) -> Result<Grid, GridError> {
        let frame = Frame::new(self.frame.size, origin, cell_size)?;
        Ok(Grid { frame, clearings: Clearings::new(&frame), ..self })
    }

    /// Width and height, in cells.
    pub fn size(&self) -> UVec2 {
        self.frame.size.as_uvec2()
    }

    /// The low corner of cell (0, 0).
    pub fn origin(&self) -> Vec2 {
        self.frame.origin.as_vec2()
    }

    /// The side of a cell, in world units.
    pub fn cell_size(&self) -> f32 {
        self.frame.cell_size as f32
    }

    /// What fills a cell.
    #[inline]
    pub fn get(&self, cell: IVec2) -> Cell {
        self.index(cell).map_or(Cell::Wall, |index| self.cells[index])
    }

    /// Changes a cell. Outside the map it does nothing and returns false.
    pub fn set(&mut self, cell: IVec2, to: Cell) -> bool {
        let Some(index) = self.index(cell) else { return false };
        self.original.get_or_insert_with(|| self.cells.clone());
        if std::mem::replace(&mut self.cells[index], to) != to {
            self.clearings.forget_round(cell);
        }
        self.opaque.set(cell, to.blocks_sight());
        for (blockers, moves) in self.blockers.iter_mut().zip(Moves::ALL) {
            blockers.set(cell, moves.is_blocked_by(to));
        }
        true
    }

    /// Each cell that [`set`](Self::set) has left different from how the grid was made, with what it was then.
    pub fn edits(&self) -> impl Iterator<Item = (IVec2, Cell)> {
        let width = self.frame.size.x;
        let cells = (0..).zip(self.original.iter().flatten().zip(&self.cells));
        cells
            .filter(|(_, (was, is))| was != is)
            .map(move |(index, (&was, _))| (IVec2::new(index % width, index / width), was))
    }

    /// Makes every cell what it was when the grid was made.
    pub fn undo_edits(&mut self) {
        if let Some(original) = self.original.take() {
            *self = Grid::new(self.frame, original, self.heights.take());
        }
    }

    /// The cell that holds a point, which may be outside the map. A NaN point is outside.
    #[inline]
    pub fn cell_at(&self, point: Vec2) -> IVec2 {
        if point.is_nan() { IVec2::MIN } else { cell_of(self.frame.local(point)) }
    }

    /// Every cell with what it is, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (IVec2, Cell)> {
        let size = self.size().as_ivec2();
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| IVec2::new(x, y))).map(|cell| (cell, self.get(cell)))
    }

    /// The middle of a cell.
    #[inline]
    pub fn center(&self, cell: IVec2) -> Vec2 {
        self.frame.world(cell.as_dvec2() + 0.5)
    }

    #[inline]
    fn index(&self, cell: IVec2) -> Option<usize> {
        let size = self.frame.size;
        cell.as_uvec2().cmplt(size.as_uvec2()).all().then(|| (cell.y * size.x + cell.x) as usize)
    }
}
