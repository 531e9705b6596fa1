//! Finding the units near a point.

use std::ops::ControlFlow;

use glam::Vec2;

use super::{Roster, Seen};
use crate::index::cells::sample;

impl Roster {
    /// Visits every unit of `factions` within `range`, with its squared distance, in no stated order.
    pub(crate) fn within<'a>(
        &'a self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Seen, f32) -> ControlFlow<()>,
    ) {
        let _ = self.cells.around(factions, centre, range, |_, rows| {
            self.in_range(rows.iter().copied(), centre, range).try_for_each(|(seen, far)| visit(seen, far))
        });
    }

    /// As [`Self::within`], but looks at a bounded sample of each crowded cell.
    pub(crate) fn sample<'a>(
        &'a self,
        factions: u64,
        centre: Vec2,
        range: f32,
        salt: u64,
        mut visit: impl FnMut(&'a Seen, f32),
    ) {
        let _ = self.cells.around(factions, centre, range, |_, rows| {
            self.in_range(sample(rows, salt), centre, range).for_each(|(seen, far)| visit(seen, far));
            ControlFlow::Continue(())
        });
    }

    fn in_range(
        &self,
        rows: impl Iterator<Item = u32>,
        centre: Vec2,
        range: f32,
    ) -> impl Iterator<Item = (&Seen, f32)> {
        rows.map(move |row| &self.rows[row as usize])
            .map(move |seen| (seen, seen.position().distance_squared(centre)))
            .filter(move |&(_, far)| far <= range * range)
    }
}
