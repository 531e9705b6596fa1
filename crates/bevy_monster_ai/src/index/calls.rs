//! The alerts and calls of one step.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{Agenda, Cells, Duty, Roster, RosterEntry, Waker, sample};
use crate::{
    base::{UnitId, UnitRef},
    world::SiteId,
};

/// An alert or a call, which allies within its range may hear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shout {
    pub who: UnitRef,
    pub site: SiteId,
    pub faction: u8,
    pub position: Vec2,
    pub range: f32,
}

/// The shouts of one step, by place. Listeners come to it, so a shout costs the same in any crowd.
#[derive(Resource, Debug)]
pub(crate) struct CallIndex {
    cells: Cells<Shout>,
    longest: f32,
}

/// Only allies in the same site hear each other.
fn layer(site: SiteId, faction: u8) -> u32 {
    u32::from(site) << 6 | u32::from(faction)
}

impl Default for CallIndex {
    fn default() -> Self {
        Self { cells: Cells::new(1.0), longest: 0.0 }
    }
}

impl CallIndex {
    /// Takes these shouts in place of the last, and wakes for `Duty::Listen` each unit that they may carry to, if it `listens`.
    pub(crate) fn fill(
        &mut self,
        mut shouts: Vec<Shout>,
        roster: &Roster,
        agenda: &mut Agenda,
        listens: impl Fn(UnitId, &Agenda) -> bool,
    ) {
        if shouts.is_empty() && self.cells.is_empty() {
            return;
        }
        shouts.sort_by_key(|shout| shout.who.id);
        let longest = shouts.iter().fold(0.0, |longest, shout| shout.range.max(longest));
        let mean = shouts.iter().map(|shout| shout.range).sum::<f32>() / shouts.len() as f32;
        // Cells as wide as a usual shout keep a listener to nine of them, and a rare long one to a bounded number.
        self.cells.reset(mean.max(longest / 4.0).max(1e-6));
        self.longest = longest;
        let (cells, mut waker) = (&mut self.cells, Waker::new(roster));
        for shout @ Shout { who, site, faction, position, range } in shouts {
            let mut has_an_ally = false;
            let is_in_a_crowd = waker.near(
                site,
                faction,
                position,
                range,
                #[inline(always)]
                |ally, _| {
                    if !ally.id.is(who.id) {
                        has_an_ally = true;
                        if listens(ally.id, agenda) {
                            agenda.wake(ally.id, [Duty::Listen]);
                        }
                    }
                },
            );
            if is_in_a_crowd {
                agenda.wake(who.id, [Duty::Listen]);
            }
            if has_an_ally || is_in_a_crowd {
                let cell = cells.open(cells.key(layer(site, faction), position));
                cells[cell].push(shout);
            }
        }
    }

    /// Visits a bounded number of the shouts of its allies that carry to a unit, with their squared distances.
    pub(crate) fn heard<'a>(
        &'a self,
        listener: &RosterEntry,
        salt: u64,
        mut visit: impl FnMut(&'a Shout, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let position = listener.position();
        self.cells.around(layer(listener.site, listener.faction), position, self.longest, |_, shouts| {
            for part in sample(shouts, salt) {
                for shout in part {
                    let distance = shout.position.distance_squared(position);
                    if distance <= shout.range * shout.range {
                        visit(shout, distance)?;
                    }
                }
            }
            ControlFlow::Continue(())
        })
    }
}
