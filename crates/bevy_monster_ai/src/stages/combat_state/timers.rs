//! The timers that end a fight, or a walk home.

use crate::{
    index::{Actor, Scene},
    reason::Reason,
    unit::{Attacks, BattleMove, CombatState, CombatTimers, MonAttrs, Pursuit},
    zone::{Millis, millis},
};

/// Why a monster that is going home is done, if it is.
pub(super) fn going_home(
    scene: &Scene,
    me: &Actor,
    movement: &BattleMove,
    timers: &mut CombatTimers,
) -> Option<Reason> {
    let patience = scene.settings.give_up_after.unwrap_or(scene.settings.combat_timeout);
    // Physics, or a game that steers for itself, never lands a body exactly.
    let slack = if movement.pursuit == Pursuit::None { me.kind.radius } else { 0.0 };
    if me.position.distance(scene.fit(movement.home, me.kind.radius)) <= slack.max(scene.hair) {
        Some(Reason::ArrivedHome)
    } else if count_cut_off(timers, movement.pursuit, scene.clock.length) >= millis(patience).max(1) {
        Some(Reason::NoWayHome)
    } else {
        None
    }
}

fn count_cut_off(timers: &mut CombatTimers, pursuit: Pursuit, step: Millis) -> Millis {
    match pursuit {
        Pursuit::Reachable => timers.cut_off = 0,
        Pursuit::Unreachable => timers.cut_off = timers.cut_off.saturating_add(step as u32),
        Pursuit::Waiting | Pursuit::None => {}
    }
    timers.cut_off.into()
}

/// Runs a fighter's two timers over the last step, and says why it leaves combat, if it does.
pub(super) fn fighting(
    scene: &Scene,
    me: &Actor,
    combat: &CombatState,
    timers: &mut CombatTimers,
    attacks: &Attacks,
    movement: &BattleMove,
    attrs: &MonAttrs,
) -> Option<Reason> {
    let (now, step) = (scene.clock.now, scene.clock.length);
    let struck_at = attacks.last_victim.map(|_| attacks.struck_at);
    let struck = struck_at.is_some_and(|at| at + step >= now);
    timers.active_at = timers.active_at.max(movement.pursued_at).max(struck_at.unwrap_or(0));
    if struck {
        (timers.switches, timers.struck_target) = (0, true);
    }
    let has_enemies = || combat.target.is_some() || combat.ledger.enemies().next().is_some();
    // The game may hold a monster for a cut scene, or fight for it with a brain of its own.
    let is_manual = !me.seen.driven && me.kind.def.is_some();
    if attacks.pauses_timers(attrs) || is_manual && has_enemies() {
        timers.active_at = now.min(timers.active_at + step);
        return None;
    }
    let at_stake = timers.cut_off > 0 || movement.pursuit == Pursuit::Unreachable;
    let pursuit = if at_stake && !struck && has_enemies() { movement.pursuit } else { Pursuit::Reachable };
    let cut_off = count_cut_off(timers, pursuit, step);
    let gives_up = cut_off > 0 && scene.settings.give_up_after.is_some_and(|after| cut_off >= millis(after));
    let timed_out = now.saturating_sub(timers.active_at) >= scene.clock.combat_timeout;
    (gives_up || timed_out).then_some(if cut_off > 0 { Reason::Leashed } else { Reason::TimedOut })
}
