//! Which units have moved, come or changed since monsters last looked round.

use super::{Marks, Roster, RosterEntry};
use crate::base::{UnitId, UnitRef};

#[derive(Debug)]
pub(super) struct Moved {
    /// The number of the next time that monsters look round. It is never 0.
    look: u32,
    /// Their rows. The list stops at `most`.
    rows: Vec<u32>,
    most: usize,
}

impl Default for Moved {
    fn default() -> Self {
        Self { look: 1, rows: Vec::new(), most: 0 }
    }
}

impl Moved {
    #[inline(always)]
    pub(super) fn note(&mut self, who: UnitRef, marks: &mut Marks) {
        if self.rows.len() < self.most && marks.moved_before != self.look {
            self.rows.push(who.id.row() as u32);
        }
        marks.moved_before = self.look;
    }
}

impl Roster {
    /// `None` if they are `too_many`.
    pub(in crate::index) fn moved(&self, too_many: usize) -> Option<impl ExactSizeIterator<Item = &RosterEntry>> {
        let Moved { rows, most, .. } = &self.moved;
        (rows.len() < too_many.min(*most)).then(|| rows.iter().map(|&row| &self.rows[row as usize]))
    }

    /// From now on so many will be too many.
    pub(in crate::index) fn forget_moves(&mut self, too_many: usize) {
        let Moved { look, rows, most } = &mut self.moved;
        rows.clear();
        (*look, *most) = (look.wrapping_add(1).max(1), too_many);
    }

    #[inline]
    pub(in crate::index) fn has_moved(&self, id: UnitId) -> bool {
        self.marks[id.row()].moved_before == self.moved.look
    }
}
