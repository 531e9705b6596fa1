//! What a unit is in the middle of: attacks, casts and flight.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::{
    attrs::MonAttrs,
    id::{UnitId, Who},
    ledger::Barred,
};
use crate::{
    reason::Reason,
    tables::{SkillDef, Status},
    zone::Millis,
};

#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct Attacks {
    pub ready_at: Millis,
    /// Whom it attacked last in this fight.
    pub last_victim: Option<UnitId>,
    /// When it last attacked, if there is a last victim.
    pub struck_at: Millis,
    pub tactics: Option<Box<Tactics>>,
}

/// Boxed, since a plain fighter needs none of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tactics {
    pub wind_up: Option<WindUp>,
    /// A living unit has at most one. A corpse has one for each of its death rules.
    pub casts: Vec<Cast>,
    /// Whether a `Despawn` waits for them.
    pub leaves_after_cast: bool,
    pub skills_ready_at: Vec<(Arc<str>, Millis)>,
    pub flight: Option<Flight>,
    /// In world units.
    pub keep_distance: f32,
    pub keeps_distance_since: Millis,

    /// Enemies that it gave up on, which the sight of does not start another fight.
    pub shunned: Vec<(UnitId, Barred)>,
    /// Of a corpse, its enemies and their threat, for what its death rules summon.
    pub last_enemies: Vec<(Who, f64)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WindUp {
    pub victim: Who,
    pub lands_at: Millis,
    /// More than one if the cooldown is shorter than a step.
    pub attacks: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Cast {
    pub skill: Arc<SkillDef>,
    pub target: Who,
    pub lands_at: Millis,
    /// The game judges the range of a cast that it orders.
    pub ordered: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flight {
    pub until: Millis,
    /// The ally that it runs to.
    pub refuge: Option<Who>,
}

impl Attacks {
    pub(crate) fn tactics_mut(&mut self) -> &mut Tactics {
        self.tactics.get_or_insert_default()
    }

    pub(crate) fn flight(&self) -> Option<Flight> {
        self.tactics.as_ref()?.flight
    }

    /// Its flight, unless a root or a stun puts that off.
    pub(crate) fn running_flight(&self, attrs: &MonAttrs) -> Option<Flight> {
        self.flight().filter(|_| !attrs.is_held_fast())
    }

    /// A stun or a flight stops the timers that end a fight.
    pub(crate) fn pauses_timers(&self, attrs: &MonAttrs) -> bool {
        attrs.has_status(Status::Stun) || self.running_flight(attrs).is_some()
    }

    pub(crate) fn casts(&self) -> &[Cast] {
        self.tactics.as_ref().map_or(&[], |tactics| &tactics.casts)
    }

    pub(crate) fn is_casting(&self) -> bool {
        !self.casts().is_empty()
    }

    pub(crate) fn leaves_after_cast(&self) -> bool {
        self.tactics.as_ref().is_some_and(|tactics| tactics.leaves_after_cast)
    }

    /// Why it cannot use a skill now, whatever its target.
    pub(crate) fn skill_fault(&self, attrs: &MonAttrs, skill: &SkillDef, now: Millis) -> Option<Reason> {
        let mut cooldowns = self.tactics.iter().flat_map(|tactics| &tactics.skills_ready_at);
        if attrs.has_status(Status::Stun) {
            Some(Reason::Stunned)
        } else if attrs.has_status(Status::Silence) {
            Some(Reason::Silenced)
        } else if cooldowns.any(|(name, ready_at)| *ready_at > now && *name == skill.name) {
            Some(Reason::NotReady)
        } else if attrs.mp < skill.mana {
            Some(Reason::NoMana)
        } else {
            None
        }
    }

    /// A wind-up that lands in this step leaves the unit free for what comes next.
    pub(crate) fn is_busy(&self, now: Millis) -> bool {
        let winds_up = |tactics: &Tactics| tactics.wind_up.is_some_and(|wind_up| wind_up.lands_at > now);
        self.tactics.as_ref().is_some_and(|tactics| !tactics.casts.is_empty() || winds_up(tactics))
    }

    /// Forgets all that lasts for one fight. `shunned` are added to those that still exist.
    pub(crate) fn end_fight(&mut self, shunned: Vec<(UnitId, Barred)>, exists: impl Fn(UnitId) -> bool) {
        let mut old = std::mem::take(self).tactics.unwrap_or_default();
        old.shunned.retain(|&(id, _)| exists(id) && shunned.iter().all(|new| new.0 != id));
        old.shunned.extend(shunned);
        if !old.shunned.is_empty() || !old.skills_ready_at.is_empty() || !old.casts.is_empty() || old.leaves_after_cast
        {
            *old = Tactics {
                casts: old.casts,
                leaves_after_cast: old.leaves_after_cast,
                shunned: old.shunned,
                skills_ready_at: old.skills_ready_at,
                ..Tactics::default()
            };
            self.tactics = Some(old);
        }
    }
}
