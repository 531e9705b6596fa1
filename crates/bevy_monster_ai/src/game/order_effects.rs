//! What each order does.

use std::sync::Arc;

use bevy_ecs::entity::Entity;
use glam::Vec2;

use super::orders::OrderKind;
use crate::{
    base::{Moment, Reason, UnitRef, millis},
    events::Interrupted,
    ops::{Batch, PendingHeal, Skills, Units},
    tables::{EffectDef, SkillDef},
    unit::{Cast, Span},
};

/// `source` is the order's `by`. An error becomes a [`Fault`](crate::Fault).
pub(super) fn apply_order(
    skills: &mut Skills,
    who: UnitRef,
    source: Option<UnitRef>,
    kind: OrderKind,
    batch: &mut Batch,
) -> Result<(), String> {
    use OrderKind::*;

    let units = &mut skills.units;
    let (Some(tables), now) = (units.tables().cloned(), units.clock().now) else { return Ok(()) };
    let find_effect = |name| tables.0.effects.get(&name).ok_or_else(|| format!("the tables have no effect `{name}`"));
    match kind {
        Heal { amount: size } => batch.heals.push(PendingHeal::new(source, who, amount("a heal", size)?, None)),
        Kill {} => units.with_life(who, |life| life.kill(source)),
        Revive {} => units.revive(who, Reason::Revived)?,
        ReportHealth { hp, hp_max } if hp.is_nan() || !hp_max.is_normal() || hp_max < 0.0 => {
            return Err(format!("health cannot be {hp} of {hp_max}; it is ignored"));
        }
        ReportHealth { hp, hp_max } => units.with_life(who, |life| life.report_health(hp, hp_max, source)),
        Taunt { taunter, duration } => {
            if let Some(taunter) = units.who(taunter) {
                units.with(who, |unit| {
                    unit.taunt(taunter, now + millis(duration));
                    unit.take_offence(taunter);
                });
            }
        }
        Cast { skill, target } => cast(skills, who, skill, CastAim::Unit(target), batch)?,
        CastAt { point, .. } if !point.is_finite() => {
            return Err(format!("a skill cannot be aimed at {point}; the order is ignored"));
        }
        CastAt { skill, point } => cast(skills, who, skill, CastAim::Point(point), batch)?,
        CastToward { direction, .. } if direction.try_normalize().is_none() => {
            return Err(format!("{direction} is no direction to cast in; the order is ignored"));
        }
        CastToward { skill, direction } => cast(skills, who, skill, CastAim::Direction(direction), batch)?,
        LandAttack { target } => {
            if let Some(victim) = units.who(target) {
                skills.land_ordered_attack(who, victim, batch);
            }
        }
        AddEffect { effect } => add_effect(units, who, find_effect(effect)?, source, None),
        AddLastingEffect { effect } => add_effect(units, who, find_effect(effect)?, source, Some(Span::Talent)),
        RemoveEffect { effect } => {
            let effect = find_effect(effect)?;
            let is_a_loss = !effect.harms && units.get(who).is_some_and(|unit| unit.attrs.has_effect(&effect.name));
            units.with(who, |unit| {
                if is_a_loss && let Some(source) = source {
                    unit.take_harm(source);
                }
                unit.remove_effect(effect);
            });
        }
        SetLevel { level } => units.set_level(who, level)?,
        SetRank { rank } => units.set_rank(who, rank)?,
        SetAttribute { name, value } => units.set_attribute(who, name, value)?,
        SetTarget { target } => {
            if let Some(enemy) = units.who(target) {
                units.with(who, |unit| unit.fix_target(enemy, Moment::NEVER, Reason::Ordered));
            }
        }
        ClearTarget {} => units.with(who, |unit| unit.set_target(None, Reason::Ordered)),
        SetHome { to } | MoveTo { to } if !to.is_finite() => {
            return Err(format!("a unit cannot be sent to {to}; the order is ignored"));
        }
        SetHome { to } => units.with_legs(who, |legs| legs.set_home(to)),
        MoveTo { to } => units.with_legs(who, |legs| legs.move_to(to)),
        CancelMove {} => units.with_legs(who, |legs| legs.cancel_move()),
    }
    Ok(())
}

pub(super) fn amount(what: &str, amount: f64) -> Result<f64, String> {
    if (0.0..f64::INFINITY).contains(&amount) {
        Ok(amount)
    } else {
        Err(format!("{what} cannot be {amount}; it is ignored"))
    }
}

/// With no `span` it lasts for its duration.
fn add_effect(units: &mut Units, who: UnitRef, effect: &Arc<EffectDef>, source: Option<UnitRef>, span: Option<Span>) {
    if let Some(source) = source.filter(|_| effect.harms) {
        units.with(who, |unit| unit.take_harm(source));
    }
    units.add_effect_for(who, effect, source, span.unwrap_or(Span::of(effect)));
}

#[derive(Clone, Copy)]
enum CastAim {
    Unit(Entity),
    Point(Vec2),
    Direction(Vec2),
}

fn cast(skills: &mut Skills, who: UnitRef, name: Arc<str>, aim: CastAim, batch: &mut Batch) -> Result<(), String> {
    let skill = skills.units.tables().and_then(|tables| tables.0.skills.get(&name));
    match ordered_cast(&skills.units, who, skill.ok_or_else(|| format!("the tables have no skill `{name}`"))?, aim) {
        Ok((cast, point)) => skills.begin_skill(who, cast, point, false, batch),
        Err(reason) => skills.units.outbox().push(Interrupted { entity: who.entity, skill: Some(name), reason }),
    }
    Ok(())
}

/// The cast that the game has ordered and the point that it is aimed at, or why it cannot begin.
fn ordered_cast(
    units: &Units,
    who: UnitRef,
    skill: &Arc<SkillDef>,
    aim: CastAim,
) -> Result<(Cast, Option<Vec2>), Reason> {
    let scene = units.scene_of(who);
    let is_present = |who: &UnitRef| scene.roster.present(who.id).is_some();
    let caster = units.get(who).filter(|_| is_present(&who)).ok_or(Reason::Killed)?;
    if caster.attacks.is_casting() {
        return Err(Reason::NotReady);
    }
    if let Some(fault) =
        caster.attrs.bar_to_skills().or_else(|| caster.attacks.lack(caster.attrs, skill, scene.clock.now))
    {
        return Err(fault);
    }
    if caster.attrs.is_immobile() && skill.effects.iter().any(|action| action.nature().moves) {
        return Err(Reason::Rooted);
    }
    let (target, point) = match aim {
        CastAim::Unit(target) => (units.who(target).filter(is_present).ok_or(Reason::TargetGone)?, None),
        CastAim::Point(_) if skill.range == 0.0 => (who, units.drawn_at(who)),
        CastAim::Point(point) => (who, Some(point)),
        CastAim::Direction(way) => {
            (who, units.drawn_at(who).map(|from| from + way.normalize() * skill.range * scene.scale))
        }
    };
    Ok((Cast { ordered: true, ..Cast::new(skill.clone(), target) }, point))
}
