//! What one unit's legs are for in this step.

use bevy_ecs::{prelude::*, query::QueryItem};

use super::walker::{Planner, Progress, Walker, slack};
use crate::{
    events::Halted,
    index::{Scene, Seen},
    scratch::{Ask, Out},
    tables::{Idle, Whom},
    unit::{
        Activity, Attacks, BattleMove, CombatState, DesiredVelocity, LifeState, MonAttrs, Motion, Pursuit, Stop,
        Summon, Unit, Who,
    },
};

pub(super) type Mover = (
    &'static mut Activity,
    &'static Unit,
    &'static mut BattleMove,
    &'static CombatState,
    &'static MonAttrs,
    &'static Attacks,
    Option<&'static Summon>,
    Has<DesiredVelocity>,
);

/// What a plan reads of a unit.
#[derive(Clone, Copy)]
struct Parts<'a> {
    unit: &'a Unit,
    combat: &'a CombatState,
    attrs: &'a MonAttrs,
    attacks: &'a Attacks,
    summon: Option<&'a Summon>,
    physics: bool,
}

/// Whether no step can change this unit, which is at peace, until something wakes it: a hit, an order, an alert, an
/// enemy in view, a move by the game or a change of the map.
#[inline(never)]
fn rests(
    scene: &Scene,
    activity: Activity,
    movement: &BattleMove,
    Parts { unit, combat, summon, physics, .. }: Parts,
) -> bool {
    if combat.ledger.cycle_damage > 0.0 {
        return false;
    }
    let Some(seen) = scene.roster.get(unit.who.id) else { return false };
    let rules_wait = activity.is(Activity::DRIVEN) && combat.triggers != 0 && unit.kind.has_rules();
    let still = movement.motion == Motion::Idle && (seen.is_still() || !seen.is_present());
    let busy = || {
        summon.is_some()
            || unit.kind.restless
            || movement.position.distance(movement.home) > slack(scene, unit.kind.radius, physics)
            || movement.errand().is_some()
            || *movement.idle() != Idle::Stand
            || movement.lane().is_some_and(|lane| lane.moving)
            || scene.roster.is_watchful(seen)
    };
    match combat.state {
        LifeState::Dead => !rules_wait,
        LifeState::Normal => !rules_wait && still && !(activity.is(Activity::DRIVEN) && busy()),
        LifeState::Back | LifeState::Reborn => false,
    }
}

impl Planner<'_> {
    #[inline(always)]
    pub(super) fn plan(&self, mover: QueryItem<Mover>, out: &mut Out) {
        let (mut activity, unit, mut movement, combat, attrs, attacks, summon, physics) = mover;
        let (activity, moves) = (activity.bypass_change_detection(), movement.bypass_change_detection());
        let parts = || Parts { unit, combat, attrs, attacks, summon, physics };
        let quick = if activity.is(Activity::STEADY) {
            self.carry_on(activity, moves, parts(), out)
        } else if combat.in_combat && !activity.is(Activity::DRIVEN) && moves.is_at_rest() && summon.is_none() {
            // A player in a fight.
            Some(std::mem::replace(&mut moves.home, moves.position) != moves.position)
        } else {
            None
        };
        if quick.unwrap_or_else(|| self.plan_afresh(activity, moves, parts(), out)) {
            movement.set_changed();
        }
    }

    /// What [`Self::plan_afresh`] would do for a steady unit that only has to keep up with its target, as most do in a
    /// large fight.
    #[inline(always)]
    fn carry_on(&self, activity: &mut Activity, moves: &mut BattleMove, parts: Parts, out: &mut Out) -> Option<bool> {
        let (scene, Parts { unit, combat, attrs, attacks, physics, .. }) = (&self.scene, parts);
        let plain = attacks.tactics.is_none() && moves.trail.is_none() && !moves.has_leg() && !physics;
        let target = scene.roster.present(combat.target?.id)?;
        if !plain || target.is_still() || !scene.settings.pursuit_holds_combat {
            return None;
        }
        let me = scene.actor(unit, moves)?;
        let length = me.kind.speed * attrs.pace() * scene.clock.seconds;
        let progress = Walker::new(scene, me, moves, length, false, out).keep_up(target)?;
        moves.pursued_at = scene.clock.now;
        activity.set(Activity::WALKING, activity.is(Activity::WALKING) | moves.has_leg());
        Some(show(unit.who, moves, progress.stop, Some(target), out))
    }

    /// Returns whether anything that a game can see has changed.
    #[inline(never)]
    fn plan_afresh(&self, activity: &mut Activity, moves: &mut BattleMove, parts: Parts, out: &mut Out) -> bool {
        let (scene, Parts { unit, combat, attrs, attacks, .. }) = (&self.scene, parts);
        let driven = activity.is(Activity::DRIVEN);
        let target = combat.target.filter(|_| driven).and_then(|target| scene.roster.present(target.id));
        if !combat.in_combat && self.first && rests(scene, *activity, moves, parts) {
            out.marked.push(unit.who);
        }

        let shown = |moves: &BattleMove| (moves.home, moves.route().count());
        let (mut changed, before) = (moves.has_leg(), shown(moves));
        moves.clear_leg();
        let was_asking = moves.trail.as_mut().and_then(|trail| trail.asked.take()).is_some();
        carry_home(scene, driven, moves, parts);
        let progress = if driven { self.walk(moves, parts, target, out) } else { Progress::IDLE };
        if was_asking && moves.trail.as_ref().is_none_or(|trail| trail.asked.is_none()) {
            out.asks.push((unit.who, Ask::NoRoute));
        }
        moves.pursuit = progress.pursuit;
        changed |= shown(moves) != before;
        if progress.deferred {
            return changed;
        }
        changed |= show(unit.who, moves, progress.stop, target, out);

        let holds = matches!(progress.pursuit, Pursuit::Reachable | Pursuit::Waiting)
            && scene.settings.pursuit_holds_combat
            && !attacks.pauses_timers(attrs);
        if holds {
            moves.pursued_at = scene.clock.now;
        }
        // Whatever could make a steady unit disloyal also wakes it.
        let steady =
            holds && progress.pursuit == Pursuit::Reachable && (activity.is(Activity::STEADY) || is_loyal(parts));
        activity.set(Activity::WALKING, activity.is(Activity::WALKING) | moves.has_leg());
        activity.set(Activity::STEADY, steady);
        activity.set(Activity::SETTLED, steady && progress.settled);
        changed
    }

    /// Plans the leg of a unit that the AI drives.
    #[inline(never)]
    fn walk(&self, moves: &mut BattleMove, parts: Parts, target: Option<&Seen>, out: &mut Out) -> Progress {
        let (scene, Parts { unit, combat, attrs, attacks, summon, physics }) = (&self.scene, parts);
        let Some(me) = scene.actor(unit, moves).filter(|_| combat.state != LifeState::Reborn) else {
            return Progress::IDLE;
        };
        let rooted = attrs.pace() <= 0.0;
        let speed = if rooted { me.kind.speed } else { me.kind.speed * attrs.pace() };
        let mut walker = Walker::new(scene, me, moves, speed * scene.clock.seconds, physics, out);
        let progress = if let Some(errand) = walker.movement.errand() {
            walker.run_errand(errand)
        } else if combat.state == LifeState::Back {
            walker.go_home(combat.since < scene.clock.step())
        } else if let Some(flight) = attacks.flight() {
            walker.flee(flight, target)
        } else if me.marches {
            walker.march(target)
        } else if let Some(target) = target {
            walker.chase(target, attacks.tactics.as_ref().map_or(0.0, |tactics| tactics.keep_distance), self)
        } else if let Some(master) = summon.and_then(|summon| scene.roster.present(summon.master.id)) {
            walker.follow(master)
        } else if combat.in_combat {
            Progress::IDLE
        } else {
            walker.pass_time()
        };
        let hold = if rooted { Some(Stop::Immobile) } else { attacks.is_busy(scene.clock.now).then_some(Stop::Busy) };
        walker.finish(progress, target, hold)
    }
}

/// Those with no fixed post carry their home along.
#[inline(always)]
fn carry_home(scene: &Scene, driven: bool, moves: &mut BattleMove, Parts { combat, summon, .. }: Parts) {
    let patrols = matches!(moves.idle(), Idle::Patrol(_)) && !combat.in_combat && combat.state != LifeState::Back;
    if let Some(master) = summon.and_then(|summon| scene.roster.present(summon.master.id)) {
        moves.home = master.position();
    } else if patrols || !driven || moves.lane().is_some() {
        moves.home = moves.position;
    }
}

/// Whether it keeps its target until something happens to it.
fn is_loyal(Parts { unit, combat, summon, .. }: Parts) -> bool {
    summon.is_none()
        && unit.def().is_some_and(|def| matches!(def.whom, Whom::MostDamage | Whom::Threat))
        && combat.has_one_plain_enemy()
}

/// Sets the motion and heading that go with a unit's new leg, and says whether anything that a game sees is new.
#[inline(always)]
fn show(who: Who, moves: &mut BattleMove, stop: Option<Stop>, target: Option<&Seen>, out: &mut Out) -> bool {
    if let Some(&first) = moves.leg().first() {
        moves.face(first);
        if stop != Some(Stop::Held) {
            moves.motion = Motion::Moving;
            return true;
        }
    }
    let motion = stop.map_or(Motion::Idle, Motion::Stopped);
    let new = std::mem::replace(&mut moves.motion, motion) != motion;
    if new && let Some(stop @ (Stop::Ally | Stop::Block | Stop::Stuck | Stop::Unreachable | Stop::Held)) = stop {
        out.report(who, Halted { entity: who.entity, stop });
    }
    (moves.has_leg() || target.is_some_and(|target| moves.face(target.position()))) | new
}
