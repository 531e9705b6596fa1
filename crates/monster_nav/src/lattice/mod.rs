//! The places where a body of one width and way of moving can stand.

mod fitting;
mod lines;
mod parts;
mod regions;
mod sets;

use glam::{DVec2, IVec2, Vec2};

use self::fitting::{Fitting, overhang};
use self::lines::{Lines, TileBits, tiles_over, transposed};
pub(crate) use self::lines::{Run, TILE};
pub(crate) use self::parts::ones;
pub(crate) use self::regions::Regions;
use crate::body::Body;
use crate::grid::{Frame, Grid, block, cell_of};
use crate::moves::Moves;
use crate::trip::Trip;

/// The eight steps, in turning order. The odd ones are diagonal.
pub(crate) const STEPS: [IVec2; 8] = [
    IVec2::new(1, 0),
    IVec2::new(1, 1),
    IVec2::new(0, 1),
    IVec2::new(-1, 1),
    IVec2::new(-1, 0),
    IVec2::new(-1, -1),
    IVec2::new(0, -1),
    IVec2::new(1, -1),
];

/// How far, in cells, either end of a route may be from its node. It spans a diagonal step.
const OFF_LATTICE: f64 = 1.5;

/// The furthest from its goal, in cells, that a search looks for a place to end.
const LONGEST_RANGE: f64 = 256.0;

/// A node is a square of `footprint` cells a side, named by its low cell; the body stands in its middle. It is open if
/// all its cells are free.
#[derive(Clone)]
pub(crate) struct Lattice {
    pub(crate) frame: Frame,
    pub(crate) footprint: i32,
    pub(crate) moves: Moves,
    rows: Lines,
    columns: Lines,
}

impl Lattice {
    pub(crate) fn new(body: Body) -> Lattice {
        Lattice::of_squares(body.grid, body.grid.frame.footprint(body.radius), body.moves)
    }

    fn of_squares(grid: &Grid, footprint: i32, moves: Moves) -> Lattice {
        let tiles = tiles_over(grid.frame.size);
        let (rows, columns) = (Lines::new(tiles.x, tiles.y), Lines::new(tiles.y, tiles.x));
        let mut lattice = Lattice { frame: grid.frame, footprint, moves, rows, columns };
        lattice.refresh(grid, IVec2::ZERO, tiles - 1);
        lattice
    }

    /// Whether it is the lattice of a body, on a map of that size and place.
    #[inline]
    pub(crate) fn suits(&self, body: Body) -> bool {
        self.moves == body.moves && self.frame == body.grid.frame && self.footprint == self.frame.footprint(body.radius)
    }

    /// Follows a change to the cells of some tiles. Returns the tiles whose nodes it changed.
    pub(crate) fn follow(&mut self, grid: &Grid, changed: &[IVec2]) -> Vec<IVec2> {
        let (overhang, tiles) = (overhang(self.footprint), tiles_over(grid.frame.size));
        if changed.len() * (2 * overhang + 1).pow(2) as usize >= tiles.element_product() as usize {
            return self.refresh(grid, IVec2::ZERO, tiles - 1);
        }
        changed.iter().flat_map(|&tile| self.refresh(grid, (tile - overhang).max(IVec2::ZERO), tile)).collect()
    }

    /// Reads the tiles from `low` to `high` off the grid. Returns those that it changed.
    fn refresh(&mut self, grid: &Grid, low: IVec2, high: IVec2) -> Vec<IVec2> {
        let fitting = Fitting::new(&grid.blockers[self.moves as usize], self.footprint, low, high);
        let changed: Vec<_> = block(low, high).filter(|&tile| fitting.rows(tile) != self.tile_rows(tile)).collect();
        for &tile in &changed {
            let (corner, rows) = (tile * TILE, fitting.rows(tile));
            for (offset, (row, column)) in (0..).zip(rows.into_iter().zip(transposed(rows))) {
                self.rows.set_word(corner.y + offset, corner.x, row);
                self.columns.set_word(corner.x + offset, corner.y, column);
            }
        }
        changed
    }

    /// The nodes at which it differs from the lattice of the grid as that is now.
    #[cfg(feature = "serde")]
    pub(crate) fn changed_nodes(&self, grid: &Grid) -> Vec<[u16; 2]> {
        let now = Lattice::of_squares(grid, self.footprint, self.moves);
        let lines = block(IVec2::ZERO, IVec2::new(tiles_over(grid.frame.size).x, self.frame.size.y) - 1)
            .map(|at| (at.x * TILE, at.y));
        let changed = |(x, y)| {
            ones(self.rows.word(y, x) ^ now.rows.word(y, x)).map(move |offset| [(x + offset) as u16, y as u16])
        };
        lines.flat_map(changed).collect()
    }

    /// Undoes [`Self::changed_nodes`].
    #[cfg(feature = "serde")]
    pub(crate) fn before(body: Body, changed: &[[u16; 2]]) -> Lattice {
        let mut lattice = Lattice::new(body);
        let nodes = changed.iter().map(|node| IVec2::from(node.map(i32::from)));
        for IVec2 { x, y } in nodes.filter(|node| node.cmplt(body.grid.frame.size).all()) {
            lattice.rows.flip(y, x);
            lattice.columns.flip(x, y);
        }
        lattice
    }

    fn tile_rows(&self, tile: IVec2) -> TileBits {
        std::array::from_fn(|row| self.rows.word(tile.y * TILE + row as i32, tile.x * TILE))
    }

    /// The row or the column of a tile that holds a node. The node may be just off the map.
    #[inline]
    fn tile_line(&self, node: IVec2, along: IVec2) -> u64 {
        if along.y == 0 { self.rows.word(node.y, node.x) } else { self.columns.word(node.x, node.y) }
    }

    #[inline]
    pub(crate) fn is_open(&self, node: IVec2) -> bool {
        self.rows.is_open(node.y, node.x)
    }

    /// Whether two nodes of one row or column are open, and all between them.
    pub(crate) fn is_open_between(&self, one: IVec2, other: IVec2) -> bool {
        let (low, high) = (one.min(other), one.max(other));
        if low.y == high.y {
            self.rows.are_open(low.y, low.x, high.x)
        } else {
            self.columns.are_open(low.x, low.y, high.y)
        }
    }

    /// One bit for each of `STEPS` that leads from a node to an open one.
    #[inline]
    pub(crate) fn open_round(&self, node: IVec2) -> u8 {
        let [below, level, above] = self.rows.above(node.y, node.x - 1).map(|bits| bits as u8 & 0b111);
        level >> 2 | above.reverse_bits() >> 4 | (level & 1) << 4 | below << 5
    }

    /// Goes straight on from an open node, to the first corner or wall.
    #[inline(always)]
    pub(crate) fn run(&self, node: IVec2, direction: IVec2) -> Run {
        let (lines, line, place) =
            if direction.y == 0 { (&self.rows, node.y, node.x) } else { (&self.columns, node.x, node.y) };
        if direction.element_sum() > 0 { lines.run_up(line, place) } else { lines.run_down(line, place) }
    }

    /// A point, measured so that each node's position is its own name.
    pub(crate) fn in_nodes(&self, point: Vec2) -> DVec2 {
        self.frame.local(point) - f64::from(self.footprint) / 2.0
    }

    #[inline]
    pub(crate) fn position(&self, node: IVec2) -> Vec2 {
        self.frame.world(node.as_dvec2() + f64::from(self.footprint) / 2.0)
    }

    /// The node nearest to a point, among those on the map.
    #[inline]
    pub(crate) fn node_at(&self, point: Vec2) -> IVec2 {
        (self.frame.local(point) - f64::from(self.footprint - 1) / 2.0)
            .as_ivec2()
            .clamp(IVec2::ZERO, self.frame.size - 1)
    }

    /// The open nodes within `reach` cells of a point, each with its distance in cells.
    fn nodes_near(&self, point: Vec2, reach: f64) -> impl Iterator<Item = (IVec2, f64)> {
        let middle = self.in_nodes(point);
        let low = cell_of(middle - reach).saturating_add(IVec2::ONE).max(IVec2::ZERO);
        block(low, cell_of(middle + reach).min(self.frame.size - 1))
            .filter(|&node| self.is_open(node))
            .map(move |node| (node, node.as_dvec2().distance(middle)))
            .filter(move |&(_, distance)| distance <= reach)
    }

    /// The node at which a trip steps onto the lattice.
    pub(crate) fn entry(&self, grid: &Grid, trip: &Trip) -> Option<IVec2> {
        let leash = trip.leash.filter(|leash| leash.leeway(&self.frame, trip.from) == 0.0);
        let allowed = |node| leash.is_none_or(|leash| leash.holds(self.position(node)));
        // A body no wider than a cell can always walk to the middle of the one it is in.
        let own = self.node_at(trip.from);
        if self.footprint == 1 && own == grid.cell_at(trip.from) && self.is_open(own) && allowed(own) {
            return Some(own);
        }
        self.nodes_near(trip.from, OFF_LATTICE)
            .filter(|&(node, _)| allowed(node) && trip.body(grid).can_walk(trip.from, self.position(node)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(node, _)| node)
    }

    /// The nodes from which a trip might end, each with the cells left to walk. `Trip::end_from` has the last word.
    pub(crate) fn last_nodes(&self, trip: &Trip) -> impl Iterator<Item = (IVec2, f64)> {
        let range = self.frame.cells(trip.range);
        let nodes = self.nodes_near(trip.to, range.min(LONGEST_RANGE) + OFF_LATTICE);
        nodes.map(move |(node, distance)| (node, (distance - range).max(0.0)))
    }
}
