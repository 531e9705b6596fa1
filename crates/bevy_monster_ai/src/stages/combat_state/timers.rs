//! The timers that end a fight, or a walk home.

use glam::Vec2;

use super::{Fighters, harm::is_defenceless};
use crate::{
    base::{FOR_EVER, Millis, Moment, MonsterAiClock, Reason, UnitRef},
    index::{Actor, RosterEntry, Scene, Wake},
    unit::{Attacks, BattleMove, CombatState, CombatTimers, MonAttrs, Pursuit},
};

/// How long a monster may run after a slower enemy without gaining on it, before that one counts as out of reach.
pub(super) const IN_VAIN: u32 = 10_000;
/// The least that counts as a gain, in table units.
const GAIN: f32 = 1.0;
/// The longest that a monster goes home, or waits for a place, a route or an enemy that has been turned.
pub(super) const LONGEST_WAIT: u32 = 60_000;
/// How long a hurt monster must be left in peace to be whole again.
const RECUPERATION: Millis = 60_000;

/// Counts one more step of waiting, and says whether that is past the deadline.
fn waits_too_long(timers: &mut CombatTimers, clock: &MonsterAiClock) -> bool {
    timers.waited = timers.waited.saturating_add(clock.length as u32);
    timers.waited >= LONGEST_WAIT
}

/// When a monster at peace is restored, if it is hurt.
pub(super) fn recuperates_at(scene: &Scene, me: &Actor, attrs: &MonAttrs, timers: &CombatTimers) -> Option<Moment> {
    let needs_it = attrs.hp < attrs.hp_max && me.seen.driven && me.kind.heals_at_home(scene.settings);
    (needs_it && !scene.is_turned(me.seen)).then_some(timers.active_at + RECUPERATION)
}

/// Why a monster that is going home is done, if it is.
pub(super) fn going_home(
    scene: &Scene,
    me: &Actor,
    movement: &BattleMove,
    timers: &mut CombatTimers,
) -> Option<Reason> {
    // Physics, or a game that steers for itself, never lands a body exactly.
    let slack = if movement.pursuit == Pursuit::None { me.kind.radius } else { 0.0 };
    if me.position.distance(scene.fit(movement.home, me.kind)) <= slack.max(scene.tolerance) {
        return Some(Reason::ArrivedHome);
    }
    count_cut_off(timers, movement.pursuit == Pursuit::Reachable, movement.pursuit, scene.clock.length);
    let patience = match me.kind.give_up_after(scene.settings) {
        FOR_EVER => scene.clock.combat_timeout,
        patience => patience,
    };
    (waits_too_long(timers, scene.clock) || Millis::from(timers.cut_off) >= patience.max(1))
        .then_some(Reason::NoWayHome)
}

fn count_cut_off(timers: &mut CombatTimers, is_cleared: bool, pursuit: Pursuit, step: Millis) {
    if is_cleared {
        timers.cut_off = 0;
    } else if pursuit == Pursuit::Unreachable {
        timers.cut_off = timers.cut_off.saturating_add(step as u32);
    }
}

/// Notes what a fighter knows of where its enemies are. False if it has lost its target from sight.
#[inline(always)]
pub(super) fn keeps_track(scene: &Scene, me: &Actor, combat: &CombatState, timers: &mut CombatTimers) -> bool {
    let find = |enemy: UnitRef| scene.roster.get(enemy.id).filter(|seen| scene.knows_of(me, seen));
    let lives = |unit: UnitRef| scene.roster.zone.present(unit.id).is_some();
    timers.is_blind = me.seen.driven
        && combat.target.is_none()
        && combat.search.as_ref().is_none_or(|search| search.is_over(me.kind, scene.clock.now))
        && (combat.has_enemies() || timers.is_unanswered && combat.ledger().any(|line| lives(line.who)))
        && combat.ledger.enemies().all(|line| find(line.who).is_none());
    let Some(target) = combat.target else { return true };
    let seen = find(target);
    if let Some(seen) = seen.filter(|_| me.kind.search_time > 0) {
        timers.last_seen = seen.position();
    }
    seen.is_some()
}

/// Runs a fighter's two timers over the last step. Returns false if they are paused.
#[inline(always)]
pub(super) fn fighting(
    scene: &Scene,
    me: &Actor,
    (combat, timers, movement): (&CombatState, &mut CombatTimers, &BattleMove),
    attacks: &Attacks,
    attrs: &MonAttrs,
    others: &Fighters,
) -> bool {
    let (now, step) = (scene.clock.now, scene.clock.length);
    let struck = attacks.last_victim.is_some() && attacks.struck_at + step >= now;
    if combat.search.is_some() {
        timers.active_at = now;
    }
    // The game may hold a monster for a cut scene, or fight for it with a brain of its own.
    let is_manual = !me.seen.driven && me.kind.def.is_some();
    let is_paused = if combat.has_enemies() {
        attacks.pauses_timers(attrs) || is_manual
    } else {
        combat.ledger().any(|line| line.is_set_aside) && !waits_too_long(timers, scene.clock)
    };
    if is_paused {
        timers.active_at = now.min(timers.last_active(attacks, movement, scene.clock) + step);
        return false;
    }

    let target = combat.target.and_then(|target| scene.roster.present(target.id));
    if struck || matches!(target, Some(target) if scene.can_strike(me, target)) || is_defenceless(me.kind, attrs) {
        (timers.cut_off, timers.closest, timers.waited, timers.is_unanswered) = (0, None, 0, false);
        return true;
    }
    let mut has_waited_in_vain = |target: &RosterEntry| {
        if waits_too_long(timers, scene.clock) && is_under_attack(target.who, others, now) {
            timers.waited = 0;
        }
        timers.waited >= LONGEST_WAIT
    };
    let is_kept_out = movement.waits() && target.is_some_and(&mut has_waited_in_vain);
    // An enemy that strikes from hiding, or from another site, is as far out of reach as one across a moat.
    let is_cut_off = timers.is_blind || is_kept_out || target.is_some() && attrs.is_rooted_by(me.seen.who);
    let mut pursuit = if is_cut_off && me.seen.driven && !me.marches { Pursuit::Unreachable } else { movement.pursuit };
    if let Some(target) = target.filter(|target| combat.ledger.is_hurt_by(target.who.id)) {
        let is_outrun = target.drift().length() >= me.kind.speed * attrs.pace() * scene.clock.seconds();
        if attacks.stands_off(now) || is_outrun {
            timers.closest = None;
        } else if runs_in_vain(scene, me, target, attacks, movement, timers) && (combat.damaged || timers.cut_off > 0) {
            pursuit = Pursuit::Unreachable;
        }
    } else if let Some((_, in_vain)) = timers.closest.as_mut().filter(|_| combat.search.is_some()) {
        // The chase goes on while its target is out of sight, or each corner of a pillar would begin it anew.
        *in_vain = in_vain.saturating_add(step as u32);
        if *in_vain > IN_VAIN && combat.damaged {
            pursuit = Pursuit::Unreachable;
        }
    }
    // An enemy that can merely be reached does not clear the clock, or a step over the leash's edge now and then would.
    count_cut_off(timers, !combat.has_enemies() && !timers.is_unanswered, pursuit, step);
    true
}

/// Whether nothing but its chase keeps a fighter in combat, and it has not been cut off. That is no news to its group.
#[inline(always)]
pub(super) fn goes_well(
    scene: &Scene,
    me: &Actor,
    (combat, timers, movement): (&CombatState, &CombatTimers, &BattleMove),
) -> bool {
    combat.target.is_some_and(|target| chase_holds_combat(scene, me, target, movement))
        && timers.cut_off == 0
        && timers.active_at <= scene.clock.previous
}

/// Whether a fighter is sure to keep its target, and its pursuit of that keeps it in combat.
#[inline(always)]
fn chase_holds_combat(scene: &Scene, me: &Actor, target: UnitRef, movement: &BattleMove) -> bool {
    let clock = scene.clock;
    movement.last_pursued(clock) == clock.previous
        && clock.combat_timeout > clock.length
        && scene.follows_surely(me, target, movement)
}

/// When a fighter's timers, which run, next need looking at if nothing happens to it.
#[inline(always)]
pub(super) fn next_change(
    scene: &Scene,
    me: &Actor,
    (combat, timers, movement): (&CombatState, &CombatTimers, &BattleMove),
    attrs: &MonAttrs,
) -> Wake {
    let clock = scene.clock;
    if timers.cut_off > 0 || timers.is_unanswered || timers.is_blind || combat.search.is_some() {
        return Wake::NextStep;
    }
    let Some(target) = combat.target else {
        // It has only been alerted, or has seen its last enemy fall.
        let only_waits = combat.ledger().all(|line| !line.enemy && !line.is_set_aside);
        let active_at = timers.active_at.max(movement.last_pursued(clock));
        return if only_waits { Wake::At(active_at + clock.combat_timeout) } else { Wake::NextStep };
    };
    let is_clear = timers.waited == 0 && timers.closest.is_none() && !attrs.is_immobile() && !movement.waits();
    if !(is_clear && chase_holds_combat(scene, me, target, movement)) {
        return Wake::NextStep;
    }
    // The chase of one that has hurt it is timed, as soon as that one is out of reach.
    match (combat.ledger.is_hurt_by(target.id), movement.is_settled) {
        (false, _) => Wake::Never,
        (true, true) => Wake::ON_A_MOVE,
        (true, false) => Wake::NextStep,
    }
}

/// Whether anyone has got at a unit in the time of a wait, so that those in the queue may hope for their turn.
fn is_under_attack(unit: UnitRef, others: &Fighters, now: Moment) -> bool {
    let has_struck = |(_, _, attacks): (_, _, &Attacks)| {
        attacks.last_victim == Some(unit.id) && attacks.struck_at + Millis::from(LONGEST_WAIT) > now
    };
    let mut attackers = others.get(unit.entity).into_iter().flat_map(|(_, combat, _)| combat.ledger());
    attackers.any(|line| others.get(line.who.entity).is_ok_and(has_struck))
}

/// A route always exists to a player who circles a pond by a shorter way than the monster's, or who keeps changing which
/// way round is the nearer. Such a chase shows only in that it gains nothing, as does one that the monster spends
/// casting at itself.
fn runs_in_vain(
    scene: &Scene,
    me: &Actor,
    target: &RosterEntry,
    attacks: &Attacks,
    movement: &BattleMove,
    timers: &mut CombatTimers,
) -> bool {
    let chases = !movement.waits() && movement.errand().is_none() && movement.lane().is_none();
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

/// How a fight stands, for a monster or for a group.
#[derive(Default)]
pub(super) struct FightClock {
    pub active_at: Moment,
    pub cut_off: u32,
    pub has_enemies: bool,
}

impl FightClock {
    /// Why it is over, if it is. `patience` is how long it may be cut off.
    pub(super) fn reason_to_leave(&self, clock: &MonsterAiClock, patience: Millis) -> Option<Reason> {
        let timed_out = clock.now.since(self.active_at) >= clock.combat_timeout;
        if self.cut_off > 0 && (self.has_enemies || !timed_out) {
            (timed_out || Millis::from(self.cut_off) >= patience).then_some(Reason::Leashed)
        } else {
            timed_out.then_some(Reason::TimedOut)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fight_times_out_unless_the_monster_is_cut_off_from_an_enemy() {
        let clock = MonsterAiClock { now: Moment(9000), combat_timeout: 5000, ..MonsterAiClock::default() };
        let leaves = |active_at, cut_off| {
            FightClock { active_at: Moment(active_at), cut_off, has_enemies: true }.reason_to_leave(&clock, 3000)
        };
        assert_eq!([leaves(8000, 0), leaves(8000, 2500)], [None, None]);
        assert_eq!(leaves(4000, 0), Some(Reason::TimedOut));
        assert_eq!([leaves(8000, 3000), leaves(4000, 500)], [Some(Reason::Leashed); 2]);
    }

    #[test]
    fn time_cut_off_adds_up_across_steps_in_which_the_target_can_be_reached() {
        let mut timers = CombatTimers::default();
        for pursuit in [Pursuit::Unreachable, Pursuit::Reachable, Pursuit::Unreachable] {
            count_cut_off(&mut timers, false, pursuit, 500);
        }
        assert_eq!(timers.cut_off, 1000);
    }
}
