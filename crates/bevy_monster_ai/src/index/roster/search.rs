//! Finding the units near a point.

use std::ops::ControlFlow;

use glam::Vec2;
use smallvec::SmallVec;

use super::super::cells::{Cell, Count, SAMPLE, bits};
use super::{Roster, Seen};
use crate::{scratch::prefetch, unit::Who};

impl Roster {
    /// Visits every unit of `factions` within `range`, with its squared distance, in no stated order.
    pub(crate) fn within<'a>(
        &'a self,
        factions: u64,
        centre: Vec2,
        range: f32,
        mut visit: impl FnMut(&'a Seen, f32) -> ControlFlow<()>,
    ) {
        let _ = self.cells.around(factions, centre, range, |cell| {
            self.in_range(cell.items.iter().copied(), centre, range).try_for_each(|(seen, far)| visit(seen, far))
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
        let _ = self.cells.around(factions, centre, range, |cell| {
            self.in_range(cell.sample(salt), centre, range).for_each(|(seen, far)| visit(seen, far));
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

    /// Whether an enemy may be near enough to keep this unit awake.
    pub(crate) fn is_watchful(&self, me: &Seen) -> bool {
        let near = |cell: &Cell| {
            let found = cell.items.len() > SAMPLE || self.in_range(cell.sample(0), me.position(), me.watch).count() > 0;
            if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        me.watch > 0.0 && self.cells.around(self.hostile_to(me.faction), me.position(), me.watch, near).is_break()
    }

    /// Lists the sleepers that can see this unit, as [`Self::sleepers`] does.
    #[inline]
    pub(crate) fn watchers_of(&self, unit: &Seen, crowds: bool, found: &mut Vec<Who>) -> bool {
        bits(self.hostile_to(unit.faction) & self.watching).all(|faction| {
            let range = self.watchers[usize::from(faction)].1;
            self.sleepers(faction, unit.position(), range, |seen| seen.watch, crowds, found)
        })
    }

    /// Lists the sleepers of `faction` that are within their own `reach` of a centre, which is at most `range`. With
    /// `crowds`, a crowded cell that has several is listed whole: once awake it is skipped, which bounds the cost of many
    /// such calls in a step. Without, the search ends at such a cell and returns false.
    #[inline(never)]
    pub(crate) fn sleepers(
        &self,
        faction: u8,
        centre: Vec2,
        range: f32,
        reach: impl Fn(&Seen) -> f32,
        crowds: bool,
        found: &mut Vec<Who>,
    ) -> bool {
        // Each loop's loads are independent, so that their cache misses overlap.
        let (mut rows, mut cells) = (SmallVec::<[u32; 64]>::new(), SmallVec::<[&Cell; 16]>::new());
        let _ = self.cells.strips_around(
            1 << faction,
            centre,
            range,
            #[inline(always)]
            |strip| {
                for (key, Count { rows: count, only }) in self.sleepers.along(strip) {
                    if count == 1 {
                        rows.push(only);
                    } else if let Some(cell) = self.cells.map.get(&key) {
                        cells.push(cell);
                    }
                }
                ControlFlow::Continue(())
            },
        );
        for Cell { items } in &cells {
            if items.len() <= SAMPLE {
                rows.extend_from_slice(items);
            } else if crowds {
                let all = items.iter().map(|&row| &self.rows[row as usize]);
                found.extend(all.filter(|seen| seen.asleep).map(|seen| seen.who));
            } else {
                return false;
            }
        }
        rows.iter().for_each(|&row| prefetch(&self.rows, row as usize));
        for seen in rows.iter().filter_map(|&row| self.rows.get(row as usize)) {
            let reached = seen.position().distance_squared(centre) <= reach(seen) * reach(seen);
            if reached & seen.asleep & (seen.faction == faction) {
                found.push(seen.who);
            }
        }
        true
    }
}
