//! Waking the units that something has come near: an enemy, an alert or a call.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashSet;
use glam::Vec2;

use super::{
    Agenda, Duty, Roster, RosterEntry, bits,
    cells::{CellId, SAMPLE},
    roster::Spot,
};
use crate::world::SiteId;

/// Finds the units of one faction that are near each of many points. A crowded cell is taken whole and only once, so many
/// points beside one crowd cost no more than one.
pub(crate) struct Waker<'a> {
    roster: &'a Roster,
    crowds: HashSet<(u8, CellId)>,
}

impl<'a> Waker<'a> {
    pub(crate) fn new(roster: &'a Roster) -> Self {
        Self { roster, crowds: HashSet::new() }
    }

    /// Visits the units within `range` with their squared distances, and those of a crowd with 0. Says whether it has met one.
    #[inline]
    pub(crate) fn near(
        &mut self,
        site: SiteId,
        faction: u8,
        at: Vec2,
        range: f32,
        mut visit: impl FnMut(&Spot, f32),
    ) -> bool {
        let mut has_met_a_crowd = false;
        let _ = self.roster.cells(faction).around(site.into(), at, range, |cell, spots| {
            if spots.len() <= SAMPLE {
                for spot in spots {
                    let distance_squared = spot.at.distance_squared(at);
                    if distance_squared <= range * range {
                        visit(spot, distance_squared);
                    }
                }
            } else {
                has_met_a_crowd = true;
                if self.crowds.insert((faction, cell)) {
                    spots.iter().for_each(|spot| visit(spot, 0.0));
                }
            }
            ControlFlow::Continue(())
        });
        has_met_a_crowd
    }
}

/// A monster that has seen no enemy in range but its target looks again only when another may have come into it. For each
/// two hostile factions this finds such pairs from the smaller side: all of one faction, those of both that have moved, or
/// those that watch.
pub(crate) fn wake_on_sight(roster: ResMut<Roster>, agenda: ResMut<Agenda>) {
    let roster = roster.into_inner();
    let agenda = agenda.into_inner();
    let (mut waker, mut most) = (Waker::new(roster), 0);
    for one in bits(roster.factions()) {
        let is_hostile =
            |other: &u8| *other >= one && (roster.are_hostile(one, *other) || roster.are_hostile(*other, one));
        for other in bits(roster.factions()).filter(is_hostile) {
            let [few, many] = if roster.side(one).len <= roster.side(other).len { [one, other] } else { [other, one] };
            most = most.max(roster.side(few).len);
            let moved = roster.moved(roster.side(few).len);
            if agenda
                .wake_few_watchers(Duty::Targets, moved.as_ref().map_or(roster.side(few).len, ExactSizeIterator::len))
            {
                continue;
            }
            let mut look = |me: &RosterEntry, at_faction| {
                let (has_moved, watches) = (roster.has_moved(me.who.id), agenda.watches(me.who.id, Duty::Targets));
                let range = roster.side(at_faction).longest_view.max(if watches { me.view } else { 0.0 });
                let mut sees = false;
                let has_met_a_crowd = waker.near(
                    me.site,
                    at_faction,
                    me.position(),
                    range,
                    #[inline(always)]
                    |spot, distance_squared| {
                        // In a crowd, which only one of its enemies looks into, anyone may have a new enemy in range.
                        let is_a_crowd = distance_squared == 0.0;
                        if !(has_moved || is_a_crowd || roster.has_moved(spot.id)) {
                            return;
                        }
                        let is_seen_by = |viewer: &RosterEntry, seen| {
                            distance_squared <= viewer.view * viewer.view
                                && (is_a_crowd || !roster.fights(viewer, seen))
                        };
                        sees = sees || watches && is_seen_by(me, roster.at(spot));
                        if agenda.watches(spot.id, Duty::Targets) && is_seen_by(roster.at(spot), me) {
                            agenda.wake_watcher(spot.id.row(), [Duty::Targets]);
                        }
                    },
                );
                if sees || has_met_a_crowd {
                    agenda.wake_watcher(me.who.id.row(), [Duty::Targets]);
                }
            };
            if let Some(moved) = moved {
                let moved = moved.filter(|me| me.is_present() && [few, many].contains(&me.faction));
                moved.for_each(|me| look(me, few + many - me.faction));
            } else {
                roster.cells(few).items().for_each(|spot| look(roster.at(spot), many));
            }
        }
    }
    roster.forget_moves(most);
}
