//! What a unit is in the middle of: attacks, casts and flight.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{attrs::MonAttrs, ledger::Barred};
use crate::{
    base::{Millis, Reason, UnitId, Who},
    rules::{Activation, Stimulus},
    tables::{Faction, Footprint, MonsterDef, SkillDef},
};

/// A unit's cast and the cooldowns of its skills. They run with the clock, so read them in each frame rather than waiting
/// for a change.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub struct Attacks {
    pub(crate) ready_at: Millis,
    /// Whom it attacked last in this fight.
    pub(crate) last_victim: Option<UnitId>,
    /// When it last attacked, if there is a last victim.
    pub(crate) struck_at: Millis,
    pub(crate) tactics: Option<Box<Tactics>>,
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
    /// The `After`s that wait, oldest first.
    pub delayed: Vec<Delayed>,
    /// Its summons that go their own way. Some may have died or gone.
    pub free_summons: Vec<Entity>,
    /// What `SetAggressive` has made it.
    pub is_aggressive: Option<bool>,
    /// The side that it was on before a `SetFaction`.
    pub own_faction: Option<Faction>,
    /// Oldest first. It is on the side of the last.
    pub side_changes: Vec<SideChange>,
    /// The talents that an action or a broken shield has taken from it, until it resets.
    pub lost_talents: Vec<Arc<str>>,
}

/// A `SetFaction` that still holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SideChange {
    pub faction: Faction,
    /// The bearer and the name of the effect that it lasts as long as. With none it lasts until the unit resets.
    pub held_by: Option<(Who, Arc<str>)>,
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
    pub began_at: Millis,
    pub lands_at: Millis,
    /// The game judges the range of a cast that it orders.
    pub ordered: bool,
    /// If that was fixed when it began.
    pub aim: Option<Aim>,
    /// What was announced of its area.
    pub footprint: Option<Footprint>,
    pub stimulus: Stimulus,
}

impl Cast {
    /// Whether it has an area that moves with its target, and so cannot be dodged.
    pub(crate) fn follows_target(&self) -> bool {
        self.footprint.is_some() && self.aim.is_none()
    }

    pub(crate) fn new(skill: Arc<SkillDef>, target: Who) -> Self {
        Self {
            skill,
            target,
            began_at: 0,
            lands_at: 0,
            ordered: false,
            aim: None,
            footprint: None,
            stimulus: Stimulus::default(),
        }
    }
}

/// Where something is aimed, in world units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Aim {
    /// Where the actor stood.
    pub from: Vec2,
    pub point: Vec2,
    /// Towards the point, of length 1.
    pub direction: Vec2,
    /// Where a dash ends: at the end of a line, or else at the point.
    pub end: Vec2,
}

/// An `After` that waits. It is found again among the actions of the activation's author.
#[derive(Clone, Debug)]
pub(crate) struct Delayed {
    pub due_at: Millis,
    pub checksum: u32,
    /// Finds it if its numbers have been tuned.
    pub description: Arc<str>,
    /// Whether it ends with the fight.
    pub is_of_a_fight: bool,
    pub activation: Activation,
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
        self.flight().filter(|_| !attrs.is_immobile())
    }

    /// A stun, fear, confusion or a flight stops the timers that end a fight.
    pub(crate) fn pauses_timers(&self, attrs: &MonAttrs) -> bool {
        attrs.is_helpless() || self.running_flight(attrs).is_some()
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

    pub(crate) fn delayed(&self) -> &[Delayed] {
        self.tactics.as_ref().map_or(&[], |tactics| &tactics.delayed)
    }

    pub(crate) fn side_changes(&self) -> &[SideChange] {
        self.tactics.as_ref().map_or(&[], |tactics| &tactics.side_changes)
    }

    /// Whether an effect holds it on another side.
    pub(crate) fn is_turned(&self) -> bool {
        self.side_changes().iter().any(|change| change.held_by.is_some())
    }

    pub(crate) fn is_aggressive(&self, def: &MonsterDef) -> bool {
        self.tactics.as_ref().and_then(|tactics| tactics.is_aggressive).unwrap_or(def.aggressive)
    }

    /// When a skill's cooldown ends.
    pub(crate) fn ready_at_of(&self, skill: &SkillDef) -> Millis {
        let cooldowns = self.tactics.as_ref().map_or(&[][..], |tactics| &tactics.skills_ready_at);
        let is_its = |(name, _): &&(Arc<str>, _)| Arc::ptr_eq(name, &skill.name) || *name == skill.name;
        cooldowns.iter().find(is_its).map_or(0, |&(_, ready_at)| ready_at)
    }

    /// Whether a skill's cooldown or its cost keeps the unit from using it now.
    pub(crate) fn lack(&self, attrs: &MonAttrs, skill: &SkillDef, now: Millis) -> Option<Reason> {
        if self.ready_at_of(skill) > now {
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
        old.delayed.retain(|delayed| !delayed.is_of_a_fight);
        (old.wind_up, old.flight, old.last_enemies, old.keep_distance, old.keeps_distance_since) = Default::default();
        self.tactics = (!old.has_nothing_lasting()).then_some(old);
    }
}

impl Tactics {
    /// Whether it holds nothing that outlasts a fight.
    fn has_nothing_lasting(&self) -> bool {
        let is_in_the_middle = !self.casts.is_empty() || self.leaves_after_cast || !self.delayed.is_empty();
        let remembers = !self.shunned.is_empty() || !self.skills_ready_at.is_empty() || !self.free_summons.is_empty();
        let is_changed = self.is_aggressive.is_some() || self.own_faction.is_some() || !self.lost_talents.is_empty();
        !(is_in_the_middle || remembers || is_changed)
    }
}
