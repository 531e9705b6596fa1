//! The roster as it looks from inside one site, and finding the units near a point.

use std::ops::ControlFlow;

use bevy_platform::collections::HashMap;
use glam::Vec2;

use super::{
    Roster, RosterEntry, Spot,
    tree::{CROWDED, CellTree, Nearest},
};
use crate::{
    base::UnitId,
    index::cells::{CellId, SAMPLE, bits, sample},
    world::SiteId,
};

/// How many of a crowd can be refused, nearest first, before a search makes do with a sample of the rest.
const MOST_REFUSED: usize = 128;

/// It finds no unit of another site.
#[derive(Clone, Copy)]
pub(crate) struct SiteRoster<'a> {
    /// For what all sites share, such as who is hostile to whom.
    pub zone: &'a Roster,
    pub site: SiteId,
}

/// What [`SiteRoster::thin_out`] has left of the crowds that it has met.
#[derive(Default)]
pub(crate) struct ShrinkingCrowds(HashMap<(u8, CellId), CellTree>);

impl Roster {
    #[inline]
    pub(crate) fn in_site(&self, site: SiteId) -> SiteRoster<'_> {
        SiteRoster { zone: self, site }
    }

    #[inline]
    pub(crate) fn at(&self, spot: &Spot) -> &RosterEntry {
        &self.rows[spot.id.row()]
    }

    /// A crowded cell's tree, once it is worth having.
    fn tree(&self, faction: u8, cell: CellId, spots: &[Spot]) -> Option<&CellTree> {
        self.side(faction).trees.get(&cell)?.get(spots)
    }
}

impl<'a> SiteRoster<'a> {
    #[inline]
    pub(crate) fn get(self, id: UnitId) -> Option<&'a RosterEntry> {
        self.zone.get(id).filter(|seen| seen.site == self.site)
    }

    #[inline]
    pub(crate) fn present(self, id: UnitId) -> Option<&'a RosterEntry> {
        self.get(id).filter(|seen| seen.is_present())
    }

    /// The unit, if `faction` may attack it.
    #[inline]
    pub(crate) fn enemy(self, faction: u8, id: UnitId) -> Option<&'a RosterEntry> {
        self.get(id).filter(|seen| seen.is_open() && self.zone.are_hostile(faction, seen.faction))
    }

    /// Visits the cells of `factions` that a circle may touch.
    #[inline(always)]
    fn cells(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(u8, CellId, &'a [Spot]) -> ControlFlow<()>,
    ) {
        let _ = bits(factions & self.zone.factions).try_for_each(|faction| {
            self.zone.cells(faction).around(self.site.into(), centre, range, |cell, spots| visit(faction, cell, spots))
        });
    }

    /// No less than the radius of any body that is near a point: no further off than twice its radius and `gap` together.
    pub(crate) fn widest_near(self, point: Vec2, gap: f32) -> f32 {
        let Self { zone, site } = self;
        let mut widest = zone.widest(site, zone.largest_usual);
        if !zone.large.is_empty() {
            let _ = zone.large.around(site.into(), point, 2.0 * (gap + zone.widest(site, f32::MAX)), |_, ids| {
                // Rather than look through a crowd of large bodies, it takes the largest to be there.
                if ids.len() >= CROWDED {
                    widest = zone.widest(site, f32::MAX);
                    return ControlFlow::Break(());
                }
                let near = ids.iter().map(|id| &zone.rows[id.row()]);
                let near = near.filter(|seen| seen.position().distance(point) <= 2.0 * (gap + seen.radius));
                widest = near.fold(widest, |widest, seen| widest.max(seen.radius));
                ControlFlow::Continue(())
            });
        }
        widest
    }

    /// Visits every unit of `factions` within `range`, with its squared distance, in no stated order.
    pub(crate) fn within(self, factions: u64, centre: Vec2, range: f32, mut visit: impl FnMut(&'a RosterEntry, f32)) {
        self.closing_in(factions, centre, range, |seen, distance_squared| {
            visit(seen, distance_squared);
            f32::INFINITY
        });
    }

    /// As [`Self::within`], until `is_it` finds one. Says whether it has.
    pub(crate) fn any_within(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut is_it: impl FnMut(&'a RosterEntry, f32) -> bool,
    ) -> bool {
        let mut is_found = false;
        self.closing_in(factions, centre, range, |seen, distance_squared| {
            is_found = is_found || is_it(seen, distance_squared);
            if is_found { -1.0 } else { f32::INFINITY }
        });
        is_found
    }

    /// As [`Self::within`], but each visit gives a squared distance beyond which no more units are wanted.
    pub(crate) fn closing_in(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a RosterEntry, f32) -> f32,
    ) {
        let (zone, mut limit) = (self.zone, range * range);
        self.cells(factions, centre, range, |faction, cell, spots| {
            match (spots.len() >= CROWDED).then(|| zone.tree(faction, cell, spots)).flatten() {
                Some(tree) => tree
                    .search(centre, &mut limit, &mut |spot, distance_squared| visit(zone.at(spot), distance_squared)),
                None => {
                    for spot in spots {
                        let distance_squared = spot.at.distance_squared(centre);
                        if distance_squared <= limit {
                            limit = limit.min(visit(zone.at(spot), distance_squared));
                        } else if limit < 0.0 {
                            break;
                        }
                    }
                }
            }
            if limit < 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }

    /// The nearest accepted unit of `factions` within `range`, and the lowest id among equals.
    #[inline]
    pub(crate) fn nearest(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        salt: u64,
        mut accept: impl FnMut(&'a RosterEntry) -> bool,
    ) -> Option<&'a RosterEntry> {
        let (zone, mut best) = (self.zone, (range * range, UnitId::STRANGER));
        self.cells(factions, centre, range, |faction, cell, spots| {
            if spots.len() > SAMPLE {
                self.nearest_of_a_crowd(zone.tree(faction, cell, spots), spots, centre, salt, &mut best, &mut accept);
                return ControlFlow::Continue(());
            }
            for spot in spots {
                let distance_squared = spot.at.distance_squared(centre);
                if distance_squared <= best.0 && (distance_squared, spot.id) < best && accept(zone.at(spot)) {
                    best = (distance_squared, spot.id);
                }
            }
            ControlFlow::Continue(())
        });
        zone.get(best.1)
    }

    #[inline(never)]
    fn nearest_of_a_crowd(
        self,
        tree: Option<&CellTree>,
        spots: &[Spot],
        centre: Vec2,
        salt: u64,
        best: &mut (f32, UnitId),
        accept: &mut dyn FnMut(&'a RosterEntry) -> bool,
    ) {
        // The very nearest will mostly do.
        for (tried, count) in [(0, 1), (1, MOST_REFUSED)] {
            let mut nearest = Nearest::new(centre, count, *best);
            match tree {
                Some(tree) => tree.find(&mut nearest),
                None => nearest.consider(spots),
            }
            let nearest = nearest.in_order();
            if let Some(&found) = nearest.iter().skip(tried).find(|(_, id)| accept(&self.zone.rows[id.row()])) {
                *best = found;
                return;
            }
            if nearest.len() < count {
                return;
            }
        }
        for spot in sample(spots, salt).into_iter().flatten() {
            let nearness = (spot.at.distance_squared(centre), spot.id);
            if nearness < *best && accept(self.zone.at(spot)) {
                *best = nearness;
            }
        }
    }

    /// As [`Self::within`], for one of many searches. Those that follow may leave out a unit of which `is_done` says so.
    #[inline]
    pub(crate) fn thin_out(
        self,
        trees: &mut ShrinkingCrowds,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut is_done: impl FnMut(&Spot) -> bool,
    ) {
        self.cells(factions, centre, range, |faction, cell, spots| {
            if spots.len() >= 4 * CROWDED {
                trees.0.entry((faction, cell)).or_insert_with(|| CellTree::new(spots)).thin_out(
                    centre,
                    range,
                    &mut is_done,
                );
            } else {
                for spot in spots {
                    if spot.at.distance_squared(centre) <= range * range {
                        is_done(spot);
                    }
                }
            }
            ControlFlow::Continue(())
        });
    }

    /// As [`Self::within`], but looks at a bounded sample of each crowded cell.
    #[inline]
    pub(crate) fn sample(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        salt: u64,
        mut visit: impl FnMut(&'a RosterEntry, f32),
    ) {
        self.cells(factions, centre, range, |_, _, spots| {
            let [mut part, mut rest] = sample(spots, salt);
            while !part.is_empty() {
                for spot in part {
                    let distance_squared = spot.at.distance_squared(centre);
                    if distance_squared <= range * range {
                        visit(self.zone.at(spot), distance_squared);
                    }
                }
                part = std::mem::take(&mut rest);
            }
            ControlFlow::Continue(())
        });
    }

    /// Whether a unit of `factions` other than `but` may be within `range`. It does not look into a crowd.
    pub(crate) fn may_have_any(self, factions: u64, centre: Vec2, range: f32, but: UnitId) -> bool {
        let is_near = |spot: &Spot| spot.at.distance_squared(centre) <= range * range && !spot.id.is(but);
        let mut is_found = false;
        self.cells(factions, centre, range, |_, _, spots| {
            is_found = spots.len() > SAMPLE || spots.iter().any(is_near);
            if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        is_found
    }
}
