//! What the plugin tells the game. Each is an observer event, so none expires unread.

use std::{sync::Arc, time::Duration};

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::{
    reason::Reason,
    tables::DamageKind,
    unit::{LedgerEntry, LifeState, Seat, Stop, Summon, Unit},
};

/// A [`Monster`](crate::Monster) has been built and placed: time to attach its visuals.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Spawned {
    /// The monster.
    pub entity: Entity,
    /// Its id, name, level, rank, radius and prefab.
    pub unit: Unit,
    /// Where it stands.
    pub position: Vec2,
    /// Its master, if it is a summon.
    pub summoner: Option<Entity>,
    /// The name of the spawn point, wave or death rule's skill that made it.
    pub origin: Option<Arc<str>>,
    /// Whether it replaces one that died.
    pub respawned: bool,
    /// Whether it comes from a [`Snapshot`](crate::Snapshot). It may then be hurt, a corpse, or a player for which the
    /// game named no entity. Attach its visuals, but play no entrance and roll no loot.
    pub restored: bool,
}

impl Spawned {
    pub(crate) fn of(unit: &Unit, position: Vec2, summon: Option<&Summon>, seat: Option<&Seat>) -> Self {
        let (summoner, origin) = (summon.map(Summon::master), seat.map(|seat| seat.origin.clone()));
        Self {
            entity: unit.who.entity,
            unit: unit.clone(),
            position,
            summoner,
            origin,
            respawned: false,
            restored: false,
        }
    }
}

/// A unit died. It fires once for each life.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Died {
    /// The unit.
    pub entity: Entity,
    /// Its id, name, level and rank.
    pub unit: Unit,
    /// Where it fell.
    pub position: Vec2,
    /// Whoever dealt it the most in the fatal step, or the fatal hit. If the game keeps its health and names nobody,
    /// that is the latest step or hit that hurt it.
    pub killer: Option<Entity>,
    /// Everyone who damaged it in this fight and by how much, in id order.
    pub attackers: Vec<LedgerEntry>,
}

/// A unit's [`LifeState`] changed.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct StateChanged {
    /// The unit.
    pub entity: Entity,
    /// Its new state.
    pub state: LifeState,
    /// Why.
    pub reason: Reason,
}

/// A unit entered or left combat.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct CombatChanged {
    /// The unit.
    pub entity: Entity,
    /// Whether it is now in combat.
    pub in_combat: bool,
    /// Why.
    pub reason: Reason,
}

/// A unit took, changed or dropped its target.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct TargetChanged {
    /// The unit.
    pub entity: Entity,
    /// Its new target.
    pub target: Option<Entity>,
    /// Why.
    pub reason: Reason,
}

/// A monster called its allies, by a slot or a rule.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Called {
    /// The caller.
    pub entity: Entity,
    /// The enemy that it wants help against.
    pub target: Option<Entity>,
    /// The assist class that it calls; 0 is any.
    pub class: u8,
    /// The slot that fired, counted from 0; `None` for a rule.
    pub slot: Option<u8>,
}

/// A monster answered a call.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Answered {
    /// The one who answered.
    pub entity: Entity,
    /// The caller.
    pub caller: Entity,
    /// The enemy that it now fights.
    pub target: Entity,
    /// The slot that fired, counted from 0; `None` if a rule called.
    pub slot: Option<u8>,
}

/// A monster announced an attack, or a unit began a cast. [`Attacked`], [`SkillUsed`] or [`Interrupted`] follows.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct WindingUp {
    /// The unit.
    pub entity: Entity,
    /// Whom it aims at.
    pub target: Entity,
    /// The skill; `None` for a plain attack.
    pub skill: Option<Arc<str>>,
    /// The table's wind-up or cast time. It lands at the first step after that.
    pub duration: Duration,
    /// The radius of the skill's area round the target in world units, if it has one.
    pub area: Option<f32>,
}

/// A wind-up or a cast came to nothing, or a cast that the game ordered could not begin.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Interrupted {
    /// The unit.
    pub entity: Entity,
    /// The skill; `None` for a plain attack.
    pub skill: Option<Arc<str>>,
    /// Why.
    pub reason: Reason,
}

/// A rule would have used a skill, but for something other than its cooldown. It fires in every step in which that is
/// so, and only if it is observed: it is for finding out why a monster never uses a skill.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct SkillWithheld {
    /// The monster.
    pub entity: Entity,
    /// The skill's name.
    pub skill: Arc<str>,
    /// Why.
    pub reason: Reason,
}

/// A monster made a plain attack.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Attacked {
    /// The attacker.
    pub entity: Entity,
    /// The victim.
    pub target: Entity,
    /// Physical or magic.
    pub kind: DamageKind,
    /// Its `ap` or `map`, before the formula.
    pub power: f64,
}

/// A unit's skill took effect.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct SkillUsed {
    /// The caster.
    pub entity: Entity,
    /// The skill's name.
    pub skill: Arc<str>,
    /// Its target, or the centre of its area.
    pub target: Entity,
    /// The radius of its area in world units, if it has one.
    pub area: Option<f32>,
}

/// A unit was hit. If the game keeps its health, this is the game's cue to lower it.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Damaged {
    /// The victim.
    pub entity: Entity,
    /// The attacker.
    pub by: Option<Entity>,
    /// The final damage, which may exceed the health that was left.
    pub amount: f64,
    /// How the hit went.
    pub outcome: Outcome,
    /// The skill or effect that dealt it.
    pub cause: Option<Arc<str>>,
}

/// How a hit went.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Outcome {
    /// An ordinary hit.
    Normal,
    /// It dealt `critical_damage` more.
    Critical,
    /// It dealt nothing, but counts as an attack.
    Dodged,
    /// The victim is going home or has just respawned. The hit leaves nothing behind.
    Immune,
}

/// A unit was healed. If the game keeps its health, this is the game's cue to raise it.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Healed {
    /// The unit.
    pub entity: Entity,
    /// The healer.
    pub by: Option<Entity>,
    /// The health gained or, if the game keeps it, offered.
    pub amount: f64,
    /// The skill or effect that healed, `"lifesteal"`, `"revive"`, or `"reset"` on arriving home and when the zone is
    /// reset.
    pub cause: Option<Arc<str>>,
}

/// A unit gained or lost an effect, or a stack of one.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct EffectChanged {
    /// The unit.
    pub entity: Entity,
    /// The effect's name.
    pub effect: Arc<str>,
    /// How many stacks it now has; 0 when the effect has ended.
    pub stacks: u32,
    /// Who applied it.
    pub by: Option<Entity>,
}

/// One of a monster's rules fired.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct RuleFired {
    /// The monster.
    pub entity: Entity,
    /// The rule's name.
    pub rule: Arc<str>,
    /// The rule's target.
    pub target: Entity,
    /// The monster's phase once the rule has run.
    pub phase: u8,
}

/// A rule's `Emit` action fired.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Emitted {
    /// The monster.
    pub entity: Entity,
    /// The name that the table gives.
    pub name: Arc<str>,
    /// The rule's target.
    pub target: Entity,
}

/// A monster reached the end of its lane, or the place that it was ordered to.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Arrived {
    /// The monster.
    pub entity: Entity,
    /// Where it stands.
    pub position: Vec2,
}

/// A monster's way is barred: by an ally or a block in its lane, by walls, by its leash or by the game's physics.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Halted {
    /// The monster.
    pub entity: Entity,
    /// What stops it.
    pub stop: Stop,
}

/// A unit was put somewhere without walking there, as a summon is that catches up with its master.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Displaced {
    /// The unit.
    pub entity: Entity,
    /// Where it stood.
    pub from: Vec2,
    /// Where it stands now.
    pub to: Vec2,
    /// Why.
    pub reason: Reason,
}

/// The game gave the plugin something that it had to ignore, such as an unknown monster or a NaN. It is also logged
/// as a warning.
#[derive(Event, Clone, Debug)]
#[non_exhaustive]
pub struct Fault {
    /// The entity concerned, if there is one.
    pub entity: Option<Entity>,
    /// What was wrong, for a person to read.
    pub message: String,
}
