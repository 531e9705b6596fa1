//! Keeping each unit in the cell that it stands in.

use std::sync::atomic::AtomicU32;

use glam::Vec2;

use super::{Presence, Roster, RosterEntry, Spot, losses::Stir, tree::CROWDED};
use crate::{
    base::{UnitId, UnitRef},
    index::cells::SAMPLE,
    unit::BattleMove,
};

impl Roster {
    /// Shows others where a unit now is.
    pub(crate) fn publish(&mut self, id: UnitId, movement: &BattleMove) {
        let Some(seen) = self.rows.get_mut(id.row()).filter(|seen| seen.who.id == id) else { return };
        let (who, lane) = (seen.who, movement.lane_in_queue());
        let has_risen = std::mem::replace(&mut seen.rise, movement.rise) != movement.rise;
        seen.lane = lane;
        if lane != 0 && self.blockers.len() <= id.row() {
            self.blockers.resize_with(id.row() + 1, AtomicU32::default);
        }
        if seen.is_present() && (seen.position != movement.sensed || has_risen) {
            self.walk_to(who, movement.sensed, movement.drift);
        } else {
            (seen.position, seen.drift) = (movement.sensed, movement.drift);
        }
    }

    pub(crate) fn stop(&mut self, who: UnitRef) {
        self.rows[who.id.row()].drift = Vec2::ZERO;
    }

    /// As [`Self::publish`], for a unit that is present, and has done no more than walk.
    #[inline(always)]
    pub(crate) fn walk_to(&mut self, who: UnitRef, at: Vec2, drift: Vec2) {
        let (seen, marks) = (&mut self.rows[who.id.row()], &mut self.marks[who.id.row()]);
        self.moved.note(who, marks);
        if marks.is_followed {
            self.losses.stir(who, marks, if seen.is_still() { Stir::SetOff } else { Stir::Moved });
        }
        (seen.position, seen.drift) = (at, drift);
        let (side, cell) = (&mut self.sides[usize::from(seen.faction)], seen.cell);
        if let Some(spots) = side.cells.holding(cell, at) {
            let is_a_crowd = spots.len() >= CROWDED;
            match spots.get_mut(usize::from(marks.place)).filter(|spot| spot.id.is(who.id)) {
                Some(spot) => spot.at = at,
                None => {
                    let place = place_among(spots, who.id);
                    (spots[place].at, marks.place) = (at, place as u8);
                }
            }
            if is_a_crowd {
                side.drop_tree(cell);
            }
        } else {
            self.change_cell(who.id);
        }
    }

    #[inline(never)]
    fn change_cell(&mut self, id: UnitId) {
        self.unlink(id);
        self.link(id);
    }

    /// Takes a unit out of its cell, changes it, and puts it in the cell that it then belongs in.
    pub(super) fn relink(&mut self, id: UnitId, change: impl FnOnce(&mut RosterEntry)) {
        let Some(&RosterEntry { who, presence, .. }) = self.get(id) else { return };
        if presence != Presence::Absent {
            self.unlink(id);
        }
        change(&mut self.rows[id.row()]);
        self.moved.note(who, &mut self.marks[id.row()]);
        self.losses.stir(who, &mut self.marks[id.row()], Stir::Changed);
        if self.rows[id.row()].is_present() {
            self.link(id);
        }
    }

    #[inline(always)]
    fn unlink(&mut self, id: UnitId) {
        let RosterEntry { faction, cell, radius, .. } = self.rows[id.row()];
        let side = &mut self.sides[usize::from(faction)];
        let spots = &mut side.cells[cell];
        let last_found = Some(usize::from(self.marks[id.row()].place));
        let place = last_found.filter(|&place| spots.get(place).is_some_and(|spot| spot.id.is(id)));
        let place = place.unwrap_or_else(|| place_among(spots, id));
        if spots.len() > SAMPLE {
            spots.remove(place);
        } else {
            spots.swap_remove(place);
        }
        side.drop_tree(cell);
        if radius > self.largest_usual {
            let cell = self.large.open(side.cells.key_of(cell));
            self.large[cell].retain(|&other| other != id);
            self.large.close_if_empty(cell);
        }
        side.cells.close_if_empty(cell);
        side.len -= 1;
    }

    #[inline(always)]
    fn link(&mut self, id: UnitId) {
        let seen = &mut self.rows[id.row()];
        let side = &mut self.sides[usize::from(seen.faction)];
        let key = side.cells.key(seen.site.into(), seen.position);
        seen.cell = side.cells.open(key);
        let spots = &mut side.cells[seen.cell];
        self.marks[id.row()].place = spots.len() as u8;
        spots.push(Spot { at: seen.position, id: seen.who.id });
        if spots.len() > SAMPLE {
            self.marks[id.row()].place = sort_in_the_last(spots) as u8;
        }
        side.drop_tree(seen.cell);
        if seen.radius > self.largest_usual {
            let cell = self.large.open(key);
            self.large[cell].push(seen.who.id);
        }
        (side.len, side.longest_view) = (side.len + 1, side.longest_view.max(seen.view));
    }
}

/// Where a unit is among those of its cell.
#[inline]
fn place_among(spots: &[Spot], id: UnitId) -> usize {
    if spots.len() > SAMPLE {
        return spots.partition_point(|spot| spot.id.is_before(id));
    }
    spots.iter().take_while(|spot| !spot.id.is(id)).count()
}

/// Puts a crowd that one has just joined in id order, and gives the place of that one.
#[cold]
fn sort_in_the_last(spots: &mut [Spot]) -> usize {
    let Some((last, others)) = spots.split_last_mut() else { return 0 };
    if others.len() == SAMPLE {
        others.sort_unstable_by_key(|spot| spot.id.order());
    }
    let place = others.partition_point(|spot| spot.id.is_before(last.id));
    spots[place..].rotate_right(1);
    place
}
