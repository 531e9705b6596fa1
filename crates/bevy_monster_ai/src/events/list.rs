//! What the plugin tells the game. Each is an observer event, so none expires unread.

use std::{sync::Arc, time::Duration};

use bevy_ecs::prelude::*;
use glam::Vec2;
use monster_ron::LoadError;

use crate::{
    base::Reason,
    tables::{DamageKind, Footprint},
    unit::{Awareness, LedgerEntry, LifeState, Monster, Outcome, Seat, Stop, Unit},
    world::GroundField,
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
    /// Its master, if it is a summon, even a free one.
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
    pub(crate) fn of(unit: &Unit, position: Vec2, monster: Option<&Monster>, seat: Option<&Seat>) -> Self {
        let (summoner, origin) = (
            monster.and_then(Monster::extras).and_then(|extras| extras.summoner),
            seat.map(|seat| seat.origin.clone()),
        );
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

/// A monster's [`Awareness`] changed: time for a question mark or an exclamation mark over its head.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct AwarenessChanged {
    /// The monster.
    pub entity: Entity,
    /// What it is now.
    pub awareness: Awareness,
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

/// A monster announced an attack, or a unit began a cast. [`Attacked`], [`SkillUsed`] or [`Interrupted`] follows, unless
/// the game first despawns or disables the unit.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct WindingUp {
    /// The unit.
    pub entity: Entity,
    /// Whom it aims at: the caster, if the game has aimed it at a point.
    pub target: Entity,
    /// The skill; `None` for a plain attack.
    pub skill: Option<Arc<str>>,
    /// The wind-up or cast time, at the unit's speed. It lands at the first step after that.
    pub duration: Duration,
    /// The radius of the skill's area in world units, if that is a disc.
    pub area: Option<f32>,
    /// The time of the step in which it lands, by [`MonsterAiClock::time`](crate::MonsterAiClock::time).
    pub lands_at: Duration,
    /// The shape and the place of the skill's area, if it has one.
    pub footprint: Option<Footprint>,
    /// Whether that area moves with the target. Otherwise it lands where it is shown, and can be dodged.
    pub follows_target: bool,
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
    /// Whom it was aimed at: the caster, if the game aimed it at a point or if the target has gone.
    pub target: Entity,
    /// The radius of its area in world units, if that is a disc.
    pub area: Option<f32>,
    /// The shape and the place of its area, if it has one.
    pub footprint: Option<Footprint>,
    /// Those on whom it landed, in id order, or for a chain in the order of its jumps.
    pub victims: Vec<Entity>,
}

/// A unit was hit. If the game keeps its health, this is the game's cue to lower it.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Damaged {
    /// The victim.
    pub entity: Entity,
    /// The attacker.
    pub by: Option<Entity>,
    /// The final damage, after any shield, which may exceed the health that was left.
    pub amount: f64,
    /// How the hit went.
    pub outcome: Outcome,
    /// The skill, effect or rule that dealt it.
    pub cause: Option<Arc<str>>,
    /// Which defence it met.
    pub kind: DamageKind,
    /// Its element.
    pub element: Option<Arc<str>>,
    /// How much more it would have dealt but for shields and a health floor.
    pub absorbed: f64,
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
    /// The skill, effect or rule that healed, the element of a hit that did, `"lifesteal"`, `"regen"`, `"revive"`, or
    /// `"reset"` on arriving home and when the zone is reset.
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

/// A rule of a monster, or of an effect on a unit, fired.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct RuleFired {
    /// The monster, or the effect's bearer.
    pub entity: Entity,
    /// The effect whose rule it is, if it is not the monster's own.
    pub effect: Option<Arc<str>>,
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

/// A unit was put somewhere without walking there: pushed, by a dash or a blink, or to its master's side. It takes no
/// time, so animate it from `from` to `to`.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Displaced {
    /// The unit.
    pub entity: Entity,
    /// Where it stood.
    pub from: Vec2,
    /// Where it stands now, or should.
    pub to: Vec2,
    /// Why.
    pub reason: Reason,
    /// Whether the plugin has left the move to the game, which moves this unit: a player, or a monster that is
    /// [`Manual`](crate::Manual) or has a [`DesiredVelocity`](crate::DesiredVelocity).
    pub is_for_the_game: bool,
}

/// A unit was immune to an effect, a push or a taunt, which therefore did not happen. An aura or a field is refused in silence.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Refused {
    /// The unit.
    pub entity: Entity,
    /// Who tried.
    pub by: Option<Entity>,
    /// The effect's name; `None` for a push or a taunt.
    pub effect: Option<Arc<str>>,
}

/// A monster took another entry by `Become`, or another level or rank by an [`Order`](crate::Order). It is the same unit.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct Transformed {
    /// The monster.
    pub entity: Entity,
    /// What it was.
    pub old: Unit,
    /// What it is now: time to change its visuals.
    pub unit: Unit,
}

/// A field was laid, or has ended. After a restore, read [`GroundFields`](crate::GroundFields) for those that there are.
#[derive(EntityEvent, Clone, Debug)]
#[non_exhaustive]
pub struct FieldChanged {
    /// Who laid it. That entity may have been despawned since.
    pub entity: Entity,
    /// The field.
    pub field: GroundField,
    /// False once it has ended.
    pub is_there: bool,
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

/// Tables, a map or a site did not load while the game ran. Whatever loaded before stays in use, and saving the repaired
/// file loads it again. It is also logged as an error.
#[derive(Event, Clone, Debug)]
#[non_exhaustive]
pub struct LoadFailed {
    /// Names the file and line of each fault.
    pub error: LoadError,
    /// The [`Site`](crate::Site) that it concerns, unless that is the main one.
    pub site: Option<Entity>,
}

impl LoadFailed {
    pub(crate) fn report(commands: &mut Commands, error: LoadError, site: Option<Entity>) {
        log::error!("{error}");
        commands.trigger(Self { error, site });
    }
}
