//! What one unit's legs are for in this step.

use bevy_ecs::{prelude::*, query::QueryItem};
use glam::Vec2;

use super::{
    places::Places,
    walker::{Progress, Walker, slack},
};
use crate::{
    events::Halted,
    tables::{Attr, Idle, Status, Whom},
    unit::{
        Attacks, BattleMove, CombatState, DesiredVelocity, LifeState, MonAttrs, Motion, Pulse, Pursuit, Stop, Summon,
        Unit,
    },
    zone::{Ask, Out, Scene},
};

pub(super) type Mover = (
    &'static mut Pulse,
    &'static Unit,
    &'static mut BattleMove,
    &'static CombatState,
    &'static MonAttrs,
    &'static Attacks,
    Option<&'static Summon>,
    Has<DesiredVelocity>,
);
type MoverItem<'w, 's> = QueryItem<'w, 's, Mover>;

/// Whether no step can change this unit, which is at peace, until something wakes it: a hit, an order, an alert, an
/// enemy in view, a move by the game or a change of the map.
pub(super) fn rests(scene: &Scene, (pulse, unit, movement, combat, _, _, summon, physics): &MoverItem) -> bool {
    if combat.ledger.cycle_damage > 0.0 {
        return false;
    }
    let Some(seen) = scene.roster.get(unit.who.id) else { return false };
    let rules_wait = pulse.is(Pulse::DRIVEN) && combat.triggers != 0 && unit.kind.has_rules();
    let settled = movement.motion == Motion::Idle && (seen.drift() == Vec2::ZERO || !seen.is_present());
    let busy = || {
        summon.is_some()
            || unit.kind.restless
            || movement.position.distance(movement.home) > slack(scene, unit.kind.radius, *physics)
            || movement.errand().is_some()
            || *movement.idle() != Idle::Stand
            || movement.lane().is_some_and(|lane| lane.moving)
            || scene.roster.is_watchful(seen)
    };
    match combat.state {
        LifeState::Dead => !rules_wait,
        LifeState::Normal => !rules_wait && settled && !(pulse.is(Pulse::DRIVEN) && busy()),
        LifeState::Back | LifeState::Reborn => false,
    }
}

#[inline(always)]
pub(super) fn plan(
    scene: &Scene,
    places: &Places,
    fighters: &Query<&CombatState>,
    mover: MoverItem,
    may_claim: bool,
    out: &mut Out,
) {
    let (mut pulse, unit, mut movement, combat, attrs, attacks, summon, physics) = mover;
    let (who, before) = (unit.who, (movement.motion, movement.heading, movement.home, movement.leg.is_empty()));
    let moves = movement.bypass_change_detection();
    moves.leg.clear();

    // Those with no fixed post carry their home along.
    let master = summon.and_then(|summon| scene.roster.present(summon.master.id));
    let patrols = matches!(moves.idle(), Idle::Patrol(_)) && !combat.in_combat && combat.state != LifeState::Back;
    if let Some(master) = master {
        moves.home = master.position();
    } else if patrols || !pulse.is(Pulse::DRIVEN) || moves.lane().is_some() {
        moves.home = moves.position;
    }

    let was_asking = moves.trail.as_mut().and_then(|trail| trail.asked.take()).is_some();
    let mut progress = Progress::IDLE;
    let target = combat.target.and_then(|target| scene.roster.present(target.id));
    if let Some(me) = scene.actor(unit, moves).filter(|_| pulse.is(Pulse::DRIVEN) && combat.state != LifeState::Reborn)
    {
        let pace = 1.0 + attrs.value(Attr::Speed) as f32;
        let rooted = pace <= 0.0 || attrs.has_status(Status::Stun) || attrs.has_status(Status::Root);
        let hold = if rooted { Some(Stop::Immobile) } else { attacks.is_busy(scene.clock.now).then_some(Stop::Busy) };
        let speed = if rooted { me.kind.speed } else { me.kind.speed * pace };
        let steer_only = unit.def().is_some_and(|def| def.steer_only);
        let mut walker = Walker::new(scene, me, moves, speed * scene.clock.seconds(), steer_only, physics, out);
        progress = if let Some(errand) = walker.movement.errand() {
            walker.run_errand(errand)
        } else if combat.state == LifeState::Back {
            walker.go_home(combat.since < scene.clock.step())
        } else if let Some(flight) = attacks.flight() {
            walker.flee(flight, target)
        } else if me.marches {
            walker.march(target)
        } else if let Some(target) = target {
            let keep = attacks.tactics.as_ref().map_or(0.0, |tactics| tactics.keep_distance);
            let fights = |entity| fighters.get(entity).ok().and_then(|combat| combat.target);
            walker.chase(target, keep, places, may_claim, fights)
        } else if let Some(master) = master {
            walker.follow(master)
        } else if combat.in_combat {
            Progress::IDLE
        } else {
            walker.pass_time()
        };
        progress = walker.finish(progress, target, hold);
    }

    let asking = moves.trail.as_ref().is_some_and(|trail| trail.asked.is_some());
    if was_asking && !asking {
        out.asks.push((who, Ask::NoRoute));
    }
    moves.pursuit = progress.pursuit;
    if progress.deferred {
        return;
    }
    moves.motion = match progress.stop {
        Some(stop) if moves.leg.is_empty() || stop == Stop::Held => Motion::Stopped(stop),
        _ if moves.leg.is_empty() => Motion::Idle,
        _ => Motion::Moving,
    };
    let faces =
        moves.leg.first().copied().or(target.filter(|_| pulse.is(Pulse::DRIVEN)).map(|target| target.position()));
    if let Some(heading) = faces.map(|point| point - moves.position).filter(|&heading| heading != Vec2::ZERO) {
        moves.heading = heading;
    }
    if let Motion::Stopped(stop @ (Stop::Ally | Stop::Block | Stop::Stuck | Stop::Unreachable | Stop::Held)) =
        moves.motion
        && moves.motion != before.0
    {
        out.report(who, Halted { entity: who.entity, stop });
    }
    let holds = scene.settings.pursuit_holds_combat && !attacks.pauses_timers(attrs);
    if holds && matches!(moves.pursuit, Pursuit::Reachable | Pursuit::Waiting) {
        moves.pursued_at = scene.clock.now;
    }
    let pulse = pulse.bypass_change_detection();
    pulse.set(Pulse::WALKING, pulse.is(Pulse::WALKING) || !moves.leg.is_empty());
    let steady = moves.pursuit == Pursuit::Reachable
        && holds
        && summon.is_none()
        && unit.def().is_some_and(|def| matches!(def.whom, Whom::MostDamage | Whom::Threat))
        && combat.has_one_plain_enemy();
    pulse.set(Pulse::STEADY, steady);
    if !moves.leg.is_empty() || before != (moves.motion, moves.heading, moves.home, true) {
        movement.set_changed();
    }
}
