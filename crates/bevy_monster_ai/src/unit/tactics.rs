//! What a unit is in the middle of: attacks, casts and retreat.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{attrs::MonAttrs, ledger::Barred};
use crate::{
    base::{Millis, Moment, Reason, UnitId, UnitRef},
    rules::{Activation, Stimulus},
    tables::{Faction, Footprint, MonsterDef, SkillDef},
};

/// A unit's cast and the cooldowns of its skills. They run with the clock, so read them in each frame rather than waiting
/// for a change.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub struct Attacks {
    pub(crate) ready_at: Moment,
    /// Whom it attacked last in this fight.
    pub(crate) last_victim: Option<UnitId>,
    /// When it last attacked, if there is a last victim.
    pub(crate) struck_at: Moment,
    pub(crate) tactics: Option<Box<Tactics>>,
}

/// Boxed, since a plain fighter needs none of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Tactics {
    pub stance: Stance,
    pub casting: Casting,
    pub allegiance: Allegiance,
    pub grudges: Grudges,
    /// Its summons that go their own way. Some may have died or gone.
    pub free_summons: Vec<Entity>,
    /// The talents that an action or a broken shield has taken from it, until it resets.
    pub lost_talents: Vec<Arc<str>>,
}

/// How it fights just now. All of this ends with the fight.
#[derive(Clone, Debug, Default)]
pub(crate) struct Stance {
    pub wind_up: Option<WindUp>,
    pub retreat: Option<Retreat>,
    /// In world units.
    pub keep_distance: f32,
    pub keeps_distance_since: Moment,
}

/// The skills and actions that it has begun, and their cooldowns.
#[derive(Clone, Debug, Default)]
pub(crate) struct Casting {
    /// A living unit has at most one. A corpse has one for each of its death rules.
    pub casts: Vec<Cast>,
    /// Whether a `Despawn` waits for them.
    pub leaves_after_cast: bool,
    pub skills_ready_at: Vec<(Arc<str>, Moment)>,
    /// The `After`s that wait, oldest first.
    pub delayed: Vec<Delayed>,
}

/// How actions have changed whom it fights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Allegiance {
    /// What `SetAggressive` has made it.
    pub is_aggressive: Option<bool>,
    /// The side that it was on before a `SetFaction`.
    pub own_faction: Option<Faction>,
    /// Oldest first. It is on the side of the last.
    pub side_changes: Vec<SideChange>,
}

/// The enemies of its earlier fights.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grudges {
    /// Those that it gave up on. The sight of them does not start another fight.
    pub shunned: Vec<(UnitId, Barred)>,
    /// Of a corpse, its enemies and their threat, for what its death rules summon.
    pub last_enemies: Vec<(UnitRef, f64)>,
}

/// A `SetFaction` that still holds.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct SideChange {
    pub faction: Faction,
    /// The bearer and the name of the effect that it lasts as long as. With none it lasts until the unit resets.
    pub held_by: Option<(UnitRef, Arc<str>)>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct WindUp {
    pub victim: UnitRef,
    pub lands_at: Moment,
    /// More than one if the cooldown is shorter than a step.
    pub attacks: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Cast {
    pub skill: Arc<SkillDef>,
    pub target: UnitRef,
    pub began_at: Moment,
    pub lands_at: Moment,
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

    pub(crate) fn new(skill: Arc<SkillDef>, target: UnitRef) -> Self {
        Self {
            skill,
            target,
            began_at: Moment::START,
            lands_at: Moment::START,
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
    pub due_at: Moment,
    pub checksum: u32,
    /// Finds it if its numbers have been tuned.
    pub description: Arc<str>,
    /// Whether it ends with the fight.
    pub is_of_a_fight: bool,
    pub activation: Activation,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Retreat {
    pub until: Moment,
    /// The ally that it runs to.
    pub refuge: Option<UnitRef>,
}

impl Attacks {
    pub(crate) fn tactics_mut(&mut self) -> &mut Tactics {
        self.tactics.get_or_insert_default()
    }

    pub(crate) fn retreat(&self) -> Option<Retreat> {
        self.tactics.as_ref()?.stance.retreat
    }

    /// Its retreat, unless a root or a stun puts that off.
    pub(crate) fn running_retreat(&self, attrs: &MonAttrs) -> Option<Retreat> {
        self.retreat().filter(|_| !attrs.is_immobile())
    }

    /// A stun, fear, confusion or a retreat stops the timers that end a fight.
    pub(crate) fn pauses_timers(&self, attrs: &MonAttrs) -> bool {
        attrs.is_helpless() || self.running_retreat(attrs).is_some()
    }

    pub(crate) fn casts(&self) -> &[Cast] {
        self.tactics.as_ref().map_or(&[], |tactics| &tactics.casting.casts)
    }

    pub(crate) fn is_casting(&self) -> bool {
        !self.casts().is_empty()
    }

    pub(crate) fn leaves_after_cast(&self) -> bool {
        self.tactics.as_ref().is_some_and(|tactics| tactics.casting.leaves_after_cast)
    }

    pub(crate) fn delayed(&self) -> &[Delayed] {
        self.tactics.as_ref().map_or(&[], |tactics| &tactics.casting.delayed)
    }

    pub(crate) fn side_changes(&self) -> &[SideChange] {
        self.tactics.as_ref().map_or(&[], |tactics| &tactics.allegiance.side_changes)
    }

    /// Whether it keeps its distance, and would go on doing so from an enemy that has hurt it.
    pub(crate) fn stands_off(&self, now: Moment) -> bool {
        /// How long it does so with no skill that comes to anything.
        const PATIENCE: Millis = 10_000;
        let stance = self.tactics.as_ref().map(|tactics| &tactics.stance);
        stance.is_some_and(|it| it.keep_distance > 0.0 && now <= it.keeps_distance_since.max(self.struck_at) + PATIENCE)
    }

    /// Whether an effect holds it on another side.
    pub(crate) fn is_turned(&self) -> bool {
        self.side_changes().iter().any(|change| change.held_by.is_some())
    }

    pub(crate) fn is_aggressive(&self, def: &MonsterDef) -> bool {
        self.tactics.as_ref().and_then(|tactics| tactics.allegiance.is_aggressive).unwrap_or(def.aggressive)
    }

    /// When a skill's cooldown ends.
    pub(crate) fn ready_at_of(&self, skill: &SkillDef) -> Moment {
        let cooldowns = self.tactics.as_ref().map_or(&[][..], |tactics| &tactics.casting.skills_ready_at);
        let is_its = |(name, _): &&(Arc<str>, _)| Arc::ptr_eq(name, &skill.name) || *name == skill.name;
        cooldowns.iter().find(is_its).map_or(Moment::START, |&(_, ready_at)| ready_at)
    }

    /// Whether a skill's cooldown or its cost keeps the unit from using it now.
    pub(crate) fn lack(&self, attrs: &MonAttrs, skill: &SkillDef, now: Moment) -> Option<Reason> {
        if self.ready_at_of(skill) > now {
            Some(Reason::NotReady)
        } else if attrs.mp < skill.mana {
            Some(Reason::NoMana)
        } else {
            None
        }
    }

    /// A wind-up that lands in this step leaves the unit free for what comes next.
    pub(crate) fn is_busy(&self, now: Moment) -> bool {
        let winds_up = |tactics: &Tactics| tactics.stance.wind_up.is_some_and(|wind_up| wind_up.lands_at > now);
        self.tactics.as_ref().is_some_and(|tactics| !tactics.casting.casts.is_empty() || winds_up(tactics))
    }

    /// Forgets all that lasts for one fight. `shunned` are added to those that still exist.
    pub(crate) fn end_fight(&mut self, shunned: Vec<(UnitId, Barred)>, exists: impl Fn(UnitId) -> bool) {
        let old = std::mem::take(self).tactics;
        let Some(mut old) = old.or_else(|| (!shunned.is_empty()).then(Box::default)) else { return };
        old.grudges.shunned.retain(|&(id, _)| exists(id) && shunned.iter().all(|new| new.0 != id));
        old.grudges.shunned.extend(shunned);
        old.casting.delayed.retain(|delayed| !delayed.is_of_a_fight);
        (old.stance, old.grudges.last_enemies) = Default::default();
        self.tactics = (!old.has_nothing_lasting()).then_some(old);
    }
}

impl Tactics {
    /// Whether it holds nothing that outlasts a fight.
    fn has_nothing_lasting(&self) -> bool {
        let Self { casting, allegiance, grudges, free_summons, lost_talents, stance: _ } = self;
        let is_in_the_middle = !casting.casts.is_empty() || casting.leaves_after_cast || !casting.delayed.is_empty();
        let remembers = !grudges.shunned.is_empty() || !casting.skills_ready_at.is_empty() || !free_summons.is_empty();
        let is_changed =
            allegiance.is_aggressive.is_some() || allegiance.own_faction.is_some() || !lost_talents.is_empty();
        !(is_in_the_middle || remembers || is_changed)
    }
}
