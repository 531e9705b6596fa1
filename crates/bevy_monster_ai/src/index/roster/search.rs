//! The roster as it looks from inside one site, and finding the units near a point.

use std::ops::ControlFlow;

use glam::Vec2;

use super::{Roster, Seen};
use crate::{index::cells::sample, unit::UnitId, zone::SiteId};

/// It finds no unit of another site.
#[derive(Clone, Copy)]
pub(crate) struct SiteRoster<'a> {
    /// For what all sites share, such as who is hostile to whom.
    pub zone: &'a Roster,
    pub site: SiteId,
}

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

    /// The largest radius of any unit.
    pub(crate) fn widest(self) -> f32 {
        self.zone.widest(self.site)
    }

    /// Visits every unit of `factions` within `range`, with its squared distance, in no stated order.
    pub(crate) fn within(
        self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Seen, f32) -> ControlFlow<()>,
    ) {
        let _ = self.zone.cells.around(self.site, factions, centre, range, |_, rows| {
            self.in_range(rows.iter().copied(), centre, range).try_for_each(|(seen, far)| visit(seen, far))
        });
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
            self.in_range(sample(rows, salt), centre, range).for_each(|(seen, far)| visit(seen, far));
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
            .filter(move |&(_, far)| far <= range * range)
    }
}
