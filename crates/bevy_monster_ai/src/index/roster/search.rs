//! The roster as it looks from inside one site, and finding the units near a point.

use std::ops::ControlFlow;

use bevy_platform::collections::HashMap;
use glam::Vec2;

use super::{
    Roster, Seen,
    tree::{CROWDED, CellTree},
};
use crate::{
    index::cells::{Key, sample},
    unit::UnitId,
    zone::SiteId,
};

/// It finds no unit of another site.
#[derive(Clone, Copy)]
pub(crate) struct SiteRoster<'a> {
    /// For what all sites share, such as who is hostile to whom.
    pub zone: &'a Roster,
    pub site: SiteId,
}

/// What [`SiteRoster::thin_out`] has left of the crowds that it has met.
#[derive(Default)]
pub(crate) struct Thinned(HashMap<Key, CellTree>);

impl Roster {
    #[inline]
    pub(crate) fn in_site(&self, site: SiteId) -> SiteRoster<'_> {
        SiteRoster { zone: self, site }
    }
}

impl<'a> SiteRoster<'a> {
    #[inline]
    pub(crate) fn get(self, id: UnitId) -> Option<&'a Seen> {
        self.zone.get(id).filter(|seen| seen.site == self.site)
    }

    #[inline]
    pub(crate) fn present(self, id: UnitId) -> Option<&'a Seen> {
        self.get(id).filter(|seen| seen.is_present())
    }

    /// The unit, if `faction` may attack it.
    #[inline]
    pub(crate) fn enemy(self, faction: u8, id: UnitId) -> Option<&'a Seen> {
        self.get(id).filter(|seen| seen.is_open() && self.zone.are_hostile(faction, seen.faction))
    }

    /// No less than the radius of any body that is near a point: no further off than twice its radius and `gap` together.
    pub(crate) fn widest_near(self, point: Vec2, gap: f32) -> f32 {
        let Self { zone, site } = self;
        let mut widest = zone.widest(site, zone.largest_usual);
        if !zone.large.is_empty() {
            let _ =
                zone.large.around(site, zone.factions, point, 2.0 * (gap + zone.widest(site, f32::MAX)), |_, rows| {
                    // Rather than look through a crowd of large bodies, it takes the largest to be there.
                    if rows.len() >= CROWDED {
                        widest = zone.widest(site, f32::MAX);
                        return ControlFlow::Break(());
                    }
                    let near = rows.iter().map(|&row| &zone.rows[row as usize]);
                    let near = near.filter(|seen| seen.position().distance(point) <= 2.0 * (gap + seen.radius));
                    widest = near.fold(widest, |widest, seen| widest.max(seen.radius));
                    ControlFlow::Continue(())
                });
        }
        widest
    }

    /// Visits every unit of `factions` within `range`, with its squared distance, in no stated order.
    pub(crate) fn within(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Seen, f32) -> ControlFlow<()>,
    ) {
        self.closing_in(factions, centre, range, |seen, distance_squared| {
            if visit(seen, distance_squared).is_break() { -1.0 } else { f32::INFINITY }
        });
    }

    /// As [`Self::within`], but each visit gives a squared distance beyond which no more units are wanted.
    pub(crate) fn closing_in(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Seen, f32) -> f32,
    ) {
        let (zone, mut limit) = (self.zone, range * range);
        let _ = zone.cells.around(self.site, factions, centre, range, |key, rows| {
            let tree = if rows.len() >= CROWDED { zone.trees.get(&key) } else { None };
            if let Some(tree) = tree.and_then(|tree| tree.get(|| self.tree_of(rows))) {
                tree.search(centre, &mut limit, &mut |row, distance_squared| {
                    visit(&zone.rows[row as usize], distance_squared)
                });
            } else {
                for seen in rows.iter().map(|&row| &zone.rows[row as usize]) {
                    let distance_squared = seen.position().distance_squared(centre);
                    if distance_squared <= limit {
                        limit = limit.min(visit(seen, distance_squared));
                    } else if limit < 0.0 {
                        break;
                    }
                }
            }
            if limit < 0.0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
    }

    /// As [`Self::within`], for one of many searches. Those that follow may leave out a unit of which `is_done` says so.
    pub(crate) fn thin_out(
        self,
        trees: &mut Thinned,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut is_done: impl FnMut(&'a Seen) -> bool,
    ) {
        let _ = self.zone.cells.around(self.site, factions, centre, range, |key, rows| {
            if rows.len() >= CROWDED {
                let tree = trees.0.entry(key).or_insert_with(|| self.tree_of(rows));
                tree.thin_out(centre, range, &mut |row| is_done(&self.zone.rows[row as usize]));
            } else {
                self.in_range(rows.iter().copied(), centre, range).for_each(|(seen, _)| _ = is_done(seen));
            }
            ControlFlow::Continue(())
        });
    }

    fn tree_of(self, rows: &[u32]) -> CellTree {
        CellTree::new(rows.iter().map(|&row| (self.zone.rows[row as usize].position(), row)).collect())
    }

    /// As [`Self::within`], but looks at a bounded sample of each crowded cell.
    pub(crate) fn sample(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        salt: u64,
        mut visit: impl FnMut(&'a Seen, f32),
    ) {
        let _ = self.zone.cells.around(self.site, factions, centre, range, |_, rows| {
            self.in_range(sample(rows, salt), centre, range)
                .for_each(|(seen, distance_squared)| visit(seen, distance_squared));
            ControlFlow::Continue(())
        });
    }

    fn in_range(
        self,
        rows: impl Iterator<Item = u32>,
        centre: Vec2,
        range: f32,
    ) -> impl Iterator<Item = (&'a Seen, f32)> {
        rows.map(move |row| &self.zone.rows[row as usize])
            .map(move |seen| (seen, seen.position().distance_squared(centre)))
            .filter(move |&(_, distance_squared)| distance_squared <= range * range)
    }
}
