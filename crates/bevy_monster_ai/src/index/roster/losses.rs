//! Who must take note when a unit moves, dies, goes or changes sides.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use super::{Marks, Roster};
use crate::{
    base::{UnitId, UnitRef},
    index::{Agenda, Duty, GroupIndex},
    unit::{Attacks, CombatState, MonAttrs},
};

/// Roster rows. They may name a unit twice, or one that has no more to do with it.
type Rows = Vec<u32>;

#[derive(Debug, Default)]
pub(super) struct Losses {
    /// By unit, those that have it as an enemy, aim at it or bear an effect of its.
    dependents: HashMap<UnitId, Rows>,
    /// Those whose dependents, summons and master have yet to be woken.
    stirred: Vec<(UnitRef, Stir)>,
    /// The dependents, not yet woken, of those that have become absent.
    lost_to: Rows,
    to_review: Rows,
    /// Whether anything has been lost since the last review.
    is_news: bool,
}

/// Drops the repeats whenever the list would have to grow, so that it stays within twice the number of units.
#[inline(always)]
fn add(rows: &mut Rows, row: u32) {
    if rows.last() == Some(&row) {
        return;
    }
    if rows.len() == rows.capacity() && rows.len() >= 64 {
        rows.sort_unstable();
        rows.dedup();
        rows.reserve(rows.len());
    }
    rows.push(row);
}

/// What a unit has done that others may have to act on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stir {
    #[default]
    Nothing,
    Moved,
    /// It has moved after standing still.
    SetOff,
    /// It has come, gone, hidden, changed sides or the like.
    Changed,
}

impl Losses {
    #[inline]
    pub(super) fn stir(&mut self, who: UnitRef, marks: &mut Marks, stir: Stir) {
        if marks.stir < stir {
            marks.stir = stir;
            self.stirred.push((who, stir));
        }
    }
}

/// The duties that a move of a unit's target or master concerns.
const FOLLOWING: [Duty; 2] = [Duty::Timers, Duty::Steer];

/// A fighter or a summon rests until its target or its master moves or changes. Each stage in which it could act on that
/// begins with this.
pub(crate) fn wake_followers(roster: ResMut<Roster>, groups: Res<GroupIndex>, agenda: ResMut<Agenda>) {
    let (Roster { losses, marks, targets, .. }, agenda) = (roster.into_inner(), agenda.into_inner());
    // A mass spawn must not hold its room for ever.
    losses.stirred.shrink_to(1024);
    // When nearly all are on the move, it is less work to wake the few that watch.
    let are_awake = FOLLOWING.into_iter().all(|duty| agenda.wake_few_watchers(duty, losses.stirred.len() / 4));
    for (who, stir) in losses.stirred.drain(..) {
        let marks = &mut marks[who.id.row()];
        marks.stir = Stir::Nothing;
        if stir == Stir::Moved && are_awake {
            continue;
        }
        let dependents = losses.dependents.get(&who.id).map_or(&[][..], Rows::as_slice);
        let mut is_followed = !dependents.is_empty();
        let wake = |agenda: &mut Agenda, row| match stir {
            Stir::Changed => agenda.wake_row(row, Duty::CHASE),
            Stir::SetOff => agenda.wake_watcher(row, Duty::CHASE),
            _ => agenda.wake_watcher(row, FOLLOWING),
        };
        for row in dependents.iter().map(|&row| row as usize) {
            if stir == Stir::Changed || targets[row].is_some_and(|target| target.is(who.id)) {
                wake(agenda, row);
            }
        }
        for summon in groups.summons_of(who.id) {
            is_followed = true;
            wake(agenda, summon.id.row());
            if stir == Stir::Changed {
                agenda.wake(summon.id, [Duty::Leaving]);
            }
        }
        if stir == Stir::Changed {
            agenda.wake(who.id, [Duty::Room]);
            groups.master_of(who).into_iter().for_each(|master| agenda.wake(master.id, [Duty::Rules]));
        }
        marks.is_followed |= is_followed;
    }
    losses.lost_to.drain(..).for_each(|row| agenda.wake_row(row as usize, Duty::CHASE));
}

impl Roster {
    /// Has a unit's moves wake those that watch it.
    pub(crate) fn note_follower(&mut self, of: UnitId) {
        self.marks.get_mut(of.row()).into_iter().for_each(|marks| marks.is_followed = true);
    }

    /// Has a unit reviewed when something becomes of another.
    pub(crate) fn depend(&mut self, id: UnitId, on: UnitId) {
        if self.present(on).is_some() {
            add(self.losses.dependents.entry(on).or_insert_with(|| Rows::with_capacity(16)), id.row() as u32);
            self.note_follower(on);
        }
        if !self.get(on).is_some_and(|other| other.is_open()) {
            self.review(id);
        }
    }

    /// For a unit that may have missed some reviews.
    pub(crate) fn depend_on_all(&mut self, id: UnitId, combat: &CombatState, attrs: &MonAttrs, attacks: &Attacks) {
        let enemies = combat.ledger.enemies().map(|line| line.who).chain(combat.target);
        let aimed_at = attacks.casts().iter().map(|cast| cast.target);
        for other in enemies.chain(aimed_at).chain(attrs.active().iter().filter_map(|effect| effect.living_source())) {
            self.depend(id, other.id);
        }
        self.review(id);
    }

    pub(crate) fn review(&mut self, id: UnitId) {
        self.review_later(id);
        self.losses.is_news = true;
    }

    /// Has a unit reviewed after the next loss, whichever that is.
    pub(crate) fn review_later(&mut self, id: UnitId) {
        add(&mut self.losses.to_review, id.row() as u32);
    }

    /// Has those that depend on a unit reviewed. One that is absent then has none.
    pub(crate) fn lose(&mut self, id: UnitId) {
        let is_present = self.present(id).is_some();
        let Losses { dependents, to_review, lost_to, is_news, .. } = &mut self.losses;
        for &row in dependents.get(&id).into_iter().flatten() {
            add(to_review, row);
        }
        if !is_present {
            dependents.remove(&id).into_iter().flatten().for_each(|row| add(lost_to, row));
        }
        *is_news = true;
    }

    /// The units to review, in id order.
    pub(crate) fn take_reviews(&mut self) -> Vec<UnitRef> {
        if !std::mem::take(&mut self.losses.is_news) {
            return Vec::new();
        }
        let listed = self.losses.to_review.drain(..).map(|row| &self.rows[row as usize]);
        let mut due = Vec::from_iter(listed.filter(|seen| seen.is_present()).map(|seen| seen.who));
        if self.losses.to_review.capacity() > 1024 {
            self.losses.to_review = Rows::new();
        }
        due.sort_unstable_by_key(|who| who.id.order());
        due.dedup_by_key(|who| who.id);
        due
    }
}
