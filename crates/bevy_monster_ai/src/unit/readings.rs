//! What a game reads of casts, cooldowns and effects, to show them.

use std::time::Duration;

use bevy_ecs::entity::Entity;

use super::{attrs::MonAttrs, stats::Span, tactics::Attacks};
use crate::{
    base::{Moment, MonsterAiClock},
    tables::Footprint,
};

/// A skill that is being cast.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CastProgress<'a> {
    /// The skill's name.
    pub skill: &'a str,
    /// Whom it is aimed at: the caster, if the game has aimed it at a point.
    pub target: Entity,
    /// From 0 to 1. It rises from frame to frame, and not only at each step.
    pub fraction: f32,
    /// Until it lands.
    pub time_left: Duration,
    /// Where its area was when the cast began, if it has one.
    pub footprint: Option<Footprint>,
    /// Whether that area moves with the target, so that it should be drawn there.
    pub follows_target: bool,
}

/// An effect that a unit has.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EffectOnUnit<'a> {
    /// Its name.
    pub name: &'a str,
    /// From 1.
    pub stacks: u32,
    /// As of the latest step. `None` for one that does not end by time, such as a talent or one that an aura holds.
    pub time_left: Option<Duration>,
    /// The whole of that time, as the tables have it.
    pub duration: Option<Duration>,
    /// Who applied it. That entity may have been despawned since.
    pub source: Option<Entity>,
    /// How much more damage it can absorb.
    pub shield: f64,
}

impl Attacks {
    /// The skill that the unit is casting.
    pub fn cast(&self, clock: &MonsterAiClock) -> Option<CastProgress<'_>> {
        let cast = self.casts().first()?;
        let lands_at = clock.first_step_from(cast.lands_at);
        let left = lands_at.since(clock.shown());
        Some(CastProgress {
            skill: &cast.skill.name,
            target: cast.target.entity,
            fraction: (1.0 - left as f32 / lands_at.since(cast.began_at).max(1) as f32).max(0.0),
            time_left: Duration::from_millis(left),
            footprint: cast.footprint,
            follows_target: cast.follows_target(),
        })
    }

    /// Each skill that is not ready, with how long it will be until it can be used. Any other is ready. Cooldowns
    /// count in whole steps, so one that the game has started can be up to a step shorter than the tables say.
    pub fn cooldowns(&self, clock: &MonsterAiClock) -> impl Iterator<Item = (&str, Duration)> {
        let waiting =
            self.tactics.iter().flat_map(|tactics| &tactics.casting.skills_ready_at).filter(|(_, at)| *at > clock.now);
        // What the game orders between steps counts as done at the next one.
        let left = |at: Moment| clock.first_step_from(at).since(clock.time_of_orders()).max(1);
        waiting.map(move |(skill, at)| (&**skill, Duration::from_millis(left(*at))))
    }

    /// How long it will be until the unit can use a skill; zero if it is ready.
    pub fn cooldown(&self, skill: &str, clock: &MonsterAiClock) -> Duration {
        self.cooldowns(clock).find(|(name, _)| *name == skill).map_or(Duration::ZERO, |(_, left)| left)
    }
}

impl MonAttrs {
    /// Each effect on it, talents included, oldest first.
    pub fn effects_in_full(&self) -> impl Iterator<Item = EffectOnUnit<'_>> {
        self.active().iter().map(|effect| EffectOnUnit {
            name: &effect.def.name,
            stacks: effect.stacks.into(),
            time_left: if let Span::Timed(left) = effect.span { Some(Duration::from_millis(left)) } else { None },
            duration: effect.def.duration.map(|time| Duration::from_millis(time.into())),
            source: effect.source.map(|source| source.entity),
            shield: effect.shield(self.hp_max),
        })
    }
}
