//! Which nodes of a lattice are connected, kept up as the map changes.
//!
//! Each tile is cut into parts, which are connected within it. A region is all the parts that touch across the sides of
//! tiles. No corner is cut, so diagonal steps join nothing that straight ones do not.

use std::collections::BTreeMap;

use glam::IVec2;

use super::lines::{TILE, tiles_over};
use super::parts::{Parts, SIDES, ones, run_starts};
use super::{Lattice, sets::Sets};
use crate::grid::block;

/// A number that no other region has had.
pub(crate) type Region = u64;

pub(crate) struct Regions {
    size: IVec2,
    tiles: Vec<Parts>,
    /// Every region so far has a lower number.
    unused: Region,
}

#[derive(Clone, Copy)]
struct PartId {
    tile: IVec2,
    part: usize,
}

/// A part that a flood has reached.
struct Visit {
    id: PartId,
    flood: usize,
    /// The region that it had before.
    was: Region,
}

impl Regions {
    pub(crate) fn new(lattice: &Lattice) -> Regions {
        let size = tiles_over(lattice.frame.size);
        let mut regions = Regions { size, tiles: vec![Parts::default(); size.element_product() as usize], unused: 1 };
        regions.repair(lattice, &block(IVec2::ZERO, size - 1).collect::<Vec<_>>());
        regions
    }

    /// The region of a node on the map, if it is open.
    #[inline(always)]
    pub(crate) fn of(&self, lattice: &Lattice, node: IVec2) -> Option<Region> {
        lattice.is_open(node).then(|| {
            let parts = &self.tiles[self.index(node >> TILE.ilog2())];
            parts.all[parts.part_at(lattice, node)].region
        })
    }

    /// Follows a change to some tiles of the lattice.
    ///
    /// A flood spreads from each part in or beside them, all at the same pace, and floods that meet become one. They stop
    /// as soon as what lies beyond can keep its regions. So a door that can be walked round costs as much as the way
    /// round, and one that seals or joins regions as much as the smaller of them.
    pub(crate) fn repair(&mut self, lattice: &Lattice, changed: &[IVec2]) {
        for &tile in changed {
            let index = self.index(tile);
            self.tiles[index] = Parts::new(lattice, tile);
        }
        let mut visits = self.start_floods(changed);
        let (mut floods, mut front) = (Sets::new(visits.len()), 0);
        let count = visits.len();
        let kept = loop {
            let end = visits.len();
            for index in front..end {
                self.spread(lattice, index, &mut visits, &mut floods);
            }
            front = end;
            if let Some(kept) = regions_to_keep(&visits[front..], &mut floods) {
                break kept;
            }
        };
        for visit in &visits {
            let flood = floods.first(visit.flood);
            *self.region_mut(visit.id) = kept.get(&flood).copied().unwrap_or(self.unused + flood as Region);
        }
        self.unused += count as Region;
    }

    fn start_floods(&mut self, changed: &[IVec2]) -> Vec<Visit> {
        let mut visits = Vec::new();
        for tile in changed.iter().flat_map(|&tile| SIDES.map(|side| tile + side).into_iter().chain([tile])) {
            let parts = if self.holds(tile) { self.tiles[self.index(tile)].all.len() } else { 0 };
            for part in 0..parts {
                self.visit(PartId { tile, part }, visits.len(), &mut visits);
            }
        }
        visits
    }

    /// Returns the flood that has the part now. Until the floods end, a part's region is `unused` plus that flood.
    fn visit(&mut self, id: PartId, flood: usize, visits: &mut Vec<Visit>) -> usize {
        let unused = self.unused;
        let region = self.region_mut(id);
        if *region < unused {
            visits.push(Visit { id, flood, was: std::mem::replace(region, unused + flood as Region) });
        }
        (*region - unused) as usize
    }

    /// Carries a flood on from one visit to the parts that it touches.
    fn spread(&mut self, lattice: &Lattice, index: usize, visits: &mut Vec<Visit>, floods: &mut Sets) {
        let Visit { id, flood, .. } = visits[index];
        let edges = self.tiles[self.index(id.tile)].all[id.part].edges;
        for (side, edge) in SIDES.into_iter().zip(edges).filter(|&(_, edge)| edge != 0) {
            // The low end of the line of nodes just across this side.
            let across = id.tile * TILE + side.max(IVec2::ZERO) * (TILE - 1) + side;
            let along = side.perp().abs();
            for crossing in ones(run_starts(edge & lattice.tile_line(across, along))) {
                let other = self.part_at(lattice, across + along * crossing);
                floods.join(flood, self.visit(other, flood, visits));
            }
        }
    }

    #[inline]
    fn part_at(&self, lattice: &Lattice, node: IVec2) -> PartId {
        let tile = node / TILE;
        PartId { tile, part: self.tiles[self.index(tile)].part_at(lattice, node) }
    }

    fn region_mut(&mut self, id: PartId) -> &mut Region {
        let index = self.index(id.tile);
        &mut self.tiles[index].all[id.part].region
    }

    fn holds(&self, tile: IVec2) -> bool {
        tile.as_uvec2().cmplt(self.size.as_uvec2()).all()
    }

    #[inline]
    fn index(&self, tile: IVec2) -> usize {
        (tile.y * self.size.x + tile.x) as usize
    }
}

/// The old region that each flood is running into, if that is one region for each flood and one flood for each region.
fn regions_to_keep(front: &[Visit], floods: &mut Sets) -> Option<BTreeMap<usize, Region>> {
    let (mut kept, mut keepers) = (BTreeMap::new(), BTreeMap::new());
    let agree = front.iter().all(|visit| {
        let flood = floods.first(visit.flood);
        *kept.entry(flood).or_insert(visit.was) == visit.was && *keepers.entry(visit.was).or_insert(flood) == flood
    });
    agree.then_some(kept)
}
