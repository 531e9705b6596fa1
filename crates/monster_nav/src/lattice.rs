//! The places where a body of one width can stand, and which of them are connected.

use glam::{IVec2, Vec2};

use crate::grid::{Frame, Grid, cell_of};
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

/// The region of nodes where the body does not fit.
const BLOCKED: u32 = 0;

/// A node is a square of `footprint` cells a side, named by its low cell; the body stands in its middle.
pub(crate) struct Lattice {
    pub(crate) frame: Frame,
    pub(crate) footprint: i32,
    /// The arrays have a border of blocked nodes, so that every node has eight neighbours.
    stride: usize,
    regions: Vec<u32>,
    /// For each node, one bit for each of `STEPS` that can be taken.
    pub(crate) exits: Vec<u8>,
}

impl Lattice {
    pub(crate) fn new(grid: &Grid, footprint: i32) -> Lattice {
        let stride = grid.frame.size.x as usize + 2;
        Lattice::of_nodes(grid.frame, footprint, &open_nodes(grid, footprint, stride))
    }

    fn of_nodes(frame: Frame, footprint: i32, open: &[bool]) -> Lattice {
        let stride = frame.size.x as usize + 2;
        Lattice { frame, footprint, stride, regions: label(open, stride), exits: exits(open, stride) }
    }

    /// The nodes at which it differs from the lattice of the grid as that is now.
    #[cfg(feature = "serde")]
    pub(crate) fn changed_nodes(&self, grid: &Grid) -> Vec<[u16; 2]> {
        let now = open_nodes(grid, self.footprint, self.stride);
        let changed = (0..now.len()).filter(|&index| now[index] != (self.regions[index] != BLOCKED));
        changed.map(|index| [(index % self.stride - 1) as u16, (index / self.stride - 1) as u16]).collect()
    }

    /// Undoes [`Self::changed_nodes`].
    #[cfg(feature = "serde")]
    pub(crate) fn before(grid: &Grid, footprint: i32, changed: &[[u16; 2]]) -> Lattice {
        let (size, stride) = (grid.frame.size, grid.frame.size.x as usize + 2);
        let mut open = open_nodes(grid, footprint, stride);
        for &[x, y] in changed.iter().filter(|&&[x, y]| i32::from(x) < size.x && i32::from(y) < size.y) {
            open[(usize::from(y) + 1) * stride + usize::from(x) + 1] ^= true;
        }
        Lattice::of_nodes(grid.frame, footprint, &open)
    }

    #[inline]
    pub(crate) fn index(&self, node: IVec2) -> usize {
        (node.y + 1) as usize * self.stride + (node.x + 1) as usize
    }

    #[inline]
    pub(crate) fn position(&self, node: IVec2) -> Vec2 {
        self.frame.world(node.as_dvec2() + f64::from(self.footprint) / 2.0)
    }

    /// The node nearest to a point, among those on the map.
    #[inline]
    pub(crate) fn node_at(&self, point: Vec2) -> IVec2 {
        cell_of(self.frame.local(point) - f64::from(self.footprint - 1) / 2.0).clamp(IVec2::ZERO, self.frame.size - 1)
    }

    #[inline]
    fn region(&self, node: IVec2) -> u32 {
        self.regions[self.index(node)]
    }

    /// The open nodes within `reach` cells of a point, each with its distance in cells.
    fn nodes_near(&self, point: Vec2, reach: f64) -> impl Iterator<Item = (IVec2, f64)> {
        let middle = self.frame.local(point) - f64::from(self.footprint) / 2.0;
        let low = cell_of(middle - reach).saturating_add(IVec2::ONE).max(IVec2::ZERO);
        let end = cell_of(middle + reach).min(self.frame.size - 1) + 1;
        (low.y..end.y)
            .flat_map(move |y| (low.x..end.x).map(move |x| IVec2::new(x, y)))
            .filter(|&node| self.region(node) != BLOCKED)
            .map(move |node| (node, node.as_dvec2().distance(middle)))
            .filter(move |&(_, distance)| distance <= reach)
    }

    /// The node at which a trip steps onto the lattice.
    pub(crate) fn entry(&self, grid: &Grid, trip: &Trip) -> Option<IVec2> {
        let leash = trip.leash.filter(|leash| leash.leeway(&self.frame, trip.from) == 0.0);
        let allowed = |node| leash.is_none_or(|leash| leash.holds(self.position(node)));
        // A body no wider than a cell can always walk to the middle of the one it is in.
        let own = self.node_at(trip.from);
        if self.footprint == 1 && own == grid.cell_at(trip.from) && self.region(own) != BLOCKED && allowed(own) {
            return Some(own);
        }
        self.nodes_near(trip.from, OFF_LATTICE)
            .filter(|&(node, _)| allowed(node) && grid.can_walk(trip.from, self.position(node), trip.radius))
            .min_by(|a, b| a.1.total_cmp(&b.1))
            .map(|(node, _)| node)
    }

    /// The nodes from which a trip might end, each with the cells left to walk. `Trip::end_from` has the last word.
    pub(crate) fn last_nodes(&self, trip: &Trip) -> impl Iterator<Item = (IVec2, f64)> {
        let range = self.frame.cells(trip.range);
        let nodes = self.nodes_near(trip.to, range.min(LONGEST_RANGE) + OFF_LATTICE);
        nodes.map(move |(node, distance)| (node, (distance - range).max(0.0)))
    }

    /// Whether both ends of a trip are plainly in one region.
    #[inline]
    pub(crate) fn joins(&self, trip: &Trip) -> bool {
        let region = self.region(self.node_at(trip.from));
        region != BLOCKED && region == self.region(self.node_at(trip.to))
    }

    /// Whether the region of `entry` has a node from which the trip ends.
    pub(crate) fn ends_in_region(&self, grid: &Grid, trip: &Trip, entry: IVec2) -> bool {
        let region = self.region(entry);
        self.last_nodes(trip)
            .any(|(node, _)| self.region(node) == region && trip.end_from(grid, self.position(node)).is_some())
    }
}

fn open_nodes(grid: &Grid, footprint: i32, stride: usize) -> Vec<bool> {
    let mut open = vec![false; stride * (grid.frame.size.y as usize + 2)];
    // For each column, how many rows from this one up are free for the body's whole width.
    let mut heights = vec![0; stride - 2];
    for (y, row) in grid.cells.chunks(stride - 2).enumerate().rev() {
        let mut width = 0;
        for ((cell, height), open) in row.iter().zip(&mut heights).zip(&mut open[(y + 1) * stride + 1..]).rev() {
            width = if cell.blocks_walking() { 0 } else { width + 1 };
            *height = if width >= footprint { *height + 1 } else { 0 };
            *open = *height >= footprint;
        }
    }
    open
}

fn exits(open: &[bool], stride: usize) -> Vec<u8> {
    let mut exits = vec![0; open.len()];
    let squares = open.windows(3).zip(open[stride..].windows(3)).zip(open[2 * stride..].windows(3));
    for (exits, ((below, level), above)) in exits[stride + 1..].iter_mut().zip(squares) {
        let (east, north, west, south) = (level[2], above[1], level[0], below[1]);
        let steps = [
            east,
            east & north & above[2],
            north,
            north & west & above[0],
            west,
            west & south & below[0],
            south,
            south & east & below[2],
        ];
        *exits = steps.iter().rev().fold(0, |bits, &open| bits << 1 | u8::from(open));
    }
    exits
}

/// Numbers the connected regions. No corner is cut, so diagonal steps join nothing that straight ones do not.
fn label(open: &[bool], stride: usize) -> Vec<u32> {
    let mut regions = vec![BLOCKED; open.len()];
    // Each run of open nodes in a row gets a label, which points at a lower one once they are known to touch.
    let mut merged = vec![BLOCKED];
    let mut run = BLOCKED;
    for index in stride..open.len() {
        if !open[index] {
            continue;
        }
        let starts = !open[index - 1];
        if starts {
            run = merged.len() as u32;
            merged.push(run);
        }
        regions[index] = run;
        if open[index - stride] && (starts || !open[index - stride - 1]) {
            let (a, b) = (root(&mut merged, run), root(&mut merged, regions[index - stride]));
            merged[a.max(b) as usize] = a.min(b);
        }
    }
    for label in 0..merged.len() {
        merged[label] = merged[merged[label] as usize];
    }
    for region in &mut regions {
        *region = merged[*region as usize];
    }
    regions
}

fn root(merged: &mut [u32], mut label: u32) -> u32 {
    while merged[label as usize] != label {
        merged[label as usize] = merged[merged[label as usize] as usize];
        label = merged[label as usize];
    }
    label
}
