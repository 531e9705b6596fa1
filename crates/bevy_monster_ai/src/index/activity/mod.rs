//! Skipping: which passes of a step need to visit which units.
//!
//! A pass visits the units that are due for its [`Duty`], and says of each when it next needs it. Until then it skips
//! the unit, unless one of these wakes it first:
//!
//! - a write through `ops`, which makes the unit due for everything;
//! - a move, by its own legs or by the game;
//! - an enemy that comes into its view, or an alert that may carry to it;
//! - a change of the map, the tables or the settings, which wakes all that it concerns.
//!
//! No pass that decides anything visits the units of a site that stands still, however they are woken.
//!
//! A needless visit changes nothing, so waking is always safe. With `MonsterAiSettings::skipping` off no unit ever
//! stops being due, and tests check that the run is the same.

mod fetch;
mod pass;
mod watchers;

use std::ops::ControlFlow;

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_platform::collections::HashSet;
use bevy_transform::components::Transform;
use glam::Vec2;
pub(crate) use pass::{Output, Pass};
pub(crate) use watchers::{Watchers, find_sightings, wake_watchers};

use super::roster::Roster;
use crate::{
    unit::BattleMove,
    zone::{Millis, MonsterAiClock, NEVER, SiteId},
};

/// A pass that can skip units.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Duty {
    Sense,
    Timers,
    Calls,
    /// Waking the watchers that can see the unit, and the unit if it has come to see an enemy.
    BeSeen,
    Targets,
    Casts,
    Flights,
    Rules,
    Attacks,
    Steer,
    /// Keeping solid bodies apart.
    Room,
    Ledger,
    Effects,
    /// Spreading those that it has.
    Auras,
    Damage,
    Corpse,
    LostEnemies,
}

/// When a pass next needs a unit that nothing wakes. The earlier of two is their `min`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Wake {
    NextStep,
    /// In the first step at or after this time.
    At(Millis),
    Never,
}

impl Wake {
    pub(crate) fn next_step_if(busy: bool) -> Self {
        if busy { Self::NextStep } else { Self::Never }
    }
}

/// The duties that a unit is due for, one bit each. It is tiny, since every pass reads it of every unit.
#[derive(Component, Clone, Copy, Debug)]
#[require(WakeAt)]
pub(crate) struct Activity(u32);

/// The earliest time that any pass has asked for. The unit is then due for all that have asked for a time.
#[derive(Component, Clone, Copy, Debug)]
pub(crate) struct WakeAt(Millis, Activity);

impl Default for WakeAt {
    fn default() -> Self {
        Self(NEVER, Activity(0))
    }
}

impl Activity {
    pub(crate) const AWAKE: Self = Self(!Self::STILL);
    /// The bit that says that its site stands still.
    const STILL: u32 = 1 << 31;

    pub(crate) fn wake(&mut self) {
        self.0 |= Self::AWAKE.0;
    }

    /// Wakes it, for when its site next runs.
    pub(crate) fn follow_site(&mut self, is_still: bool) {
        *self = if is_still { Self(u32::MAX) } else { Self::AWAKE };
    }

    #[inline]
    pub(crate) fn is_due(self, duty: Duty) -> bool {
        // The index of bodies has every unit that is present, even where nothing moves.
        let still = if matches!(duty, Duty::Room) { 0 } else { Self::STILL };
        self.0 & (still | 1 << duty as u32) == 1 << duty as u32
    }

    /// A pass's visit to one unit, for the rare pass that cannot be a [`Pass`]. `visit` says whether the duty needs the
    /// unit again.
    #[inline]
    pub(crate) fn visit(&mut self, duty: Duty, skipping: bool, visit: impl FnOnce() -> bool) {
        if self.is_due(duty) && !visit() && skipping {
            self.rest(duty);
        }
    }

    #[inline]
    fn wake_for(&mut self, duty: Duty) {
        self.0 |= 1 << duty as u32;
    }

    #[inline]
    fn rest(&mut self, duty: Duty) {
        self.0 &= !(1 << duty as u32);
    }
}

pub(crate) type Activities<'w, 's> = Query<'w, 's, &'static mut Activity, Allow<Disabled>>;

/// Wakes a site's units. The main site has no list of them, and it is quicker to wake everybody than to make one.
pub(crate) fn wake_site(site: SiteId, roster: &Roster, activities: &mut Activities) {
    if site == SiteId::MAIN {
        return activities.iter_mut().for_each(|mut activity| activity.bypass_change_detection().wake());
    }
    for who in roster.units_in(site) {
        if let Ok(mut activity) = activities.get_mut(who.entity) {
            activity.wake();
        }
    }
}

pub(crate) fn wake_on_time(clock: Res<MonsterAiClock>, mut units: Query<(&mut WakeAt, &mut Activity)>) {
    let now = clock.now;
    units.iter_mut().for_each(|(mut wake_at, mut activity)| {
        if wake_at.0 <= now {
            activity.0 |= std::mem::take(&mut *wake_at).1.0;
        }
    });
}

/// Wakes the units that have a new leg, or that the game has moved, for the duties that depend on where they are.
pub(crate) fn wake_the_moved(mut units: Query<&mut Activity, Or<(Changed<Transform>, Changed<BattleMove>)>>) {
    units.iter_mut().for_each(|mut activity| {
        for duty in [Duty::Sense, Duty::BeSeen, Duty::Steer, Duty::Room] {
            activity.bypass_change_detection().wake_for(duty);
        }
    });
}

/// Wakes, for one duty, the units that may lie in any of these circles: each a site, a faction, a centre and a radius. Every
/// index cell is woken once and whole, so many circles over one crowd cost no more than one.
pub(crate) fn wake_near(
    roster: &Roster,
    activities: &mut Activities,
    duty: Duty,
    circles: impl Iterator<Item = (SiteId, u8, Vec2, f32)>,
) {
    let mut woken = HashSet::new();
    for (site, faction, centre, radius) in circles {
        let _ = roster.cells().around(site, 1 << faction, centre, radius, |key, rows| {
            if woken.insert(key) {
                for seen in rows.iter().filter_map(|&row| roster.present_in_row(row as usize)) {
                    if let Ok(mut activity) = activities.get_mut(seen.who.entity) {
                        activity.wake_for(duty);
                    }
                }
            }
            ControlFlow::Continue(())
        });
    }
}
