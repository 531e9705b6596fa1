//! The timers that end a fight, or a walk home.

use glam::Vec2;

use crate::{
    index::{Actor, Scene, Seen},
    reason::Reason,
    unit::{Attacks, BattleMove, CombatState, CombatTimers, MonAttrs, Pursuit, Who},
    zone::{Millis, MonsterAiClock, NEVER},
};

/// How long a monster may run after a slower enemy without gaining on it, before that one counts as out of reach.
const IN_VAIN: u32 = 10_000;
/// The least that counts as a gain, in table units.
const GAIN: f32 = 1.0;

/// Why a monster that is going home is done, if it is.
pub(super) fn going_home(
    scene: &Scene,
    me: &Actor,
    movement: &BattleMove,
    timers: &mut CombatTimers,
) -> Option<Reason> {
    // Physics, or a game that steers for itself, never lands a body exactly.
    let slack = if movement.pursuit == Pursuit::None { me.kind.radius } else { 0.0 };
    if me.position.distance(scene.fit(movement.home, me.kind)) <= slack.max(scene.hair) {
        return Some(Reason::ArrivedHome);
    }
    count_cut_off(timers, movement.pursuit == Pursuit::Reachable, movement.pursuit, scene.clock.length);
    let patience = match me.kind.give_up_after(scene.settings) {
        NEVER => scene.clock.combat_timeout,
        patience => patience,
    };
    (Millis::from(timers.cut_off) >= patience.max(1)).then_some(Reason::NoWayHome)
}

fn count_cut_off(timers: &mut CombatTimers, is_cleared: bool, pursuit: Pursuit, step: Millis) {
    if is_cleared {
        timers.cut_off = 0;
    } else if pursuit == Pursuit::Unreachable {
        timers.cut_off = timers.cut_off.saturating_add(step as u32);
    }
}

/// Notes what a fighter knows of where its enemies are. False if it has lost its target from sight.
pub(super) fn keeps_track(scene: &Scene, me: &Actor, combat: &CombatState, timers: &mut CombatTimers) -> bool {
    let find = |enemy: Who| scene.roster.get(enemy.id).filter(|seen| scene.knows_of(me, seen));
    timers.is_blind = combat.target.is_none()
        && combat.search.is_none()
        && combat.has_enemies()
        && combat.ledger.enemies().all(|line| find(line.who).is_none());
    let Some(target) = combat.target else { return true };
    find(target).inspect(|seen| timers.last_seen = seen.position()).is_some()
}

/// Runs a fighter's two timers over the last step. Returns false if they are paused.
pub(super) fn fighting(
    scene: &Scene,
    me: &Actor,
    combat: &CombatState,
    timers: &mut CombatTimers,
    attacks: &Attacks,
    movement: &BattleMove,
    attrs: &MonAttrs,
) -> bool {
    let (now, step) = (scene.clock.now, scene.clock.length);
    let struck_at = attacks.last_victim.map(|_| attacks.struck_at);
    let struck = struck_at.is_some_and(|at| at + step >= now);
    timers.active_at = timers.active_at.max(movement.pursued_at).max(struck_at.unwrap_or(0));
    if combat.search.is_some() {
        timers.active_at = now;
    }
    if struck {
        (timers.switches, timers.struck_target) = (0, true);
    }
    // The game may hold a monster for a cut scene, or fight for it with a brain of its own.
    let is_manual = !me.seen.driven && me.kind.def.is_some();
    if attacks.pauses_timers(attrs) || is_manual && combat.has_enemies() {
        timers.active_at = now.min(timers.active_at + step);
        return false;
    }
    let target = combat.target.and_then(|target| scene.roster.present(target.id));
    if struck || target.is_some_and(|target| scene.can_strike(me, target)) {
        (timers.cut_off, timers.closest) = (0, None);
        return true;
    }
    // An enemy that strikes from hiding is as far out of reach as one across a moat.
    let mut pursuit =
        if timers.is_blind && me.seen.driven && !me.marches { Pursuit::Unreachable } else { movement.pursuit };
    if let Some(target) = target.filter(|target| combat.ledger.is_hurt_by(target.who.id)) {
        let keeps_distance = attacks.tactics.as_ref().is_some_and(|tactics| tactics.keep_distance > 0.0);
        let is_outrun = target.drift().length() >= me.kind.speed * attrs.pace() * scene.clock.seconds();
        if keeps_distance || is_outrun {
            timers.closest = None;
        } else if runs_in_vain(scene, me, target, attacks, movement, timers) && (combat.damaged || timers.cut_off > 0) {
            pursuit = Pursuit::Unreachable;
        }
    }
    // An enemy that can merely be reached does not clear the clock, or a step over the leash's edge now and then would.
    count_cut_off(timers, !combat.has_enemies(), pursuit, step);
    true
}

/// A route always exists to a player who circles a pond by a shorter way than the monster's, or who keeps changing which
/// way round is the nearer. Such a chase shows only in that it gains nothing, as does one that the monster spends
/// casting at itself.
fn runs_in_vain(
    scene: &Scene,
    me: &Actor,
    target: &Seen,
    attacks: &Attacks,
    movement: &BattleMove,
    timers: &mut CombatTimers,
) -> bool {
    let has_asked = movement.trail.as_ref().is_some_and(|trail| trail.asked.is_some());
    let waits = movement.was_blocked || movement.is_stuck() || has_asked && movement.pursuit == Pursuit::Waiting;
    let chases = !waits && movement.errand().is_none() && movement.lane().is_none();
    if !chases || movement.drift == Vec2::ZERO && attacks.casts().iter().all(|cast| cast.target != me.seen.who) {
        return false;
    }
    let way = movement.way_to(target.position());
    let (closest, time) = match timers.closest {
        Some((closest, time)) if way > closest - GAIN * scene.scale => {
            (closest, time.saturating_add(scene.clock.length as u32))
        }
        _ => (way, 0),
    };
    timers.closest = Some((closest, time));
    time > IN_VAIN
}

/// Why a monster or a group with these timers leaves combat, if it does.
pub(super) fn reason_to_leave(
    clock: &MonsterAiClock,
    active_at: Millis,
    cut_off: u32,
    patience: Millis,
) -> Option<Reason> {
    let gives_up = cut_off > 0 && Millis::from(cut_off) >= patience;
    let timed_out = clock.now.saturating_sub(active_at) >= clock.combat_timeout;
    (gives_up || timed_out).then_some(if cut_off > 0 { Reason::Leashed } else { Reason::TimedOut })
}
