//! Combat-state: alerts, packs, and the timers that end a fight.

use std::{ops::ControlFlow, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use crate::{
    index::{Actor, Scene},
    ops::{Senses, Zone},
    reason::Reason,
    scratch::{CallIndex, Change, Out, Pass},
    tables::Whom,
    unit::{Activity, Attacks, Barred, BattleMove, CombatState, LifeState, MonAttrs, Pack, Pursuit, Unit, UnitId, Who},
    zone::{Millis, millis},
};

/// What has happened to others since the last step that a unit may react to.
#[derive(Resource, Default)]
pub(crate) struct News {
    alarms: CallIndex,
    /// In the order of the healed.
    heal_threat: Vec<(UnitId, Who, f64)>,
    /// Whether any unit may have stopped being someone's enemy.
    losses: bool,
}

pub(crate) fn spread_news(mut news: ResMut<News>, mut zone: Zone) {
    news.alarms.post(zone.pending.alarms.drain(..));
    for alarm in news.alarms.shouts() {
        zone.rouse(|roster, found| {
            _ = roster.sleepers(alarm.faction, alarm.position, alarm.range, |_| alarm.range, true, found)
        });
    }
    news.losses = std::mem::take(&mut zone.roster.losses);
    news.heal_threat.clear();
    news.heal_threat.append(&mut zone.pending.heal_threat);
    news.heal_threat.sort_by_key(|&(healed, healer, _)| (healed, healer));
}

type Fighter<'a> = (&'a Activity, &'a Unit, Mut<'a, CombatState>, &'a Attacks, &'a BattleMove, &'a MonAttrs);

pub(crate) fn run_timers(
    senses: Senses,
    news: Res<News>,
    mut pass: ResMut<Pass>,
    mut units: Query<(&Activity, &Unit, &mut CombatState, &Attacks, &BattleMove, &MonAttrs)>,
) {
    let scene = senses.scene();
    let quiet = !news.losses && news.alarms.shouts().is_empty() && news.heal_threat.is_empty();
    let wanted = |activity: Activity| activity.is(Activity::AWAKE) & !(activity.is(Activity::STEADY) & quiet);
    pass.run(
        &scene,
        &mut units,
        wanted,
        #[inline(always)]
        |unit, out| decide(&scene, &news, unit, out),
    );
}

#[inline(always)]
fn decide(scene: &Scene, news: &News, (activity, unit, mut tracked, attacks, movement, attrs): Fighter, out: &mut Out) {
    let (combat, who, clock) = (tracked.bypass_change_detection(), unit.who, scene.clock);
    combat.alarmed = false;
    let Some(me) = scene.actor(unit, movement) else { return };
    let mut change = |change| out.changes.push((who, change));
    match combat.state {
        LifeState::Normal => {}
        LifeState::Reborn if combat.since < clock.step() && combat.held_until <= clock.now => {
            change(Change::Recover(Reason::GraceEnded));
        }
        LifeState::Back => {
            let patience = scene.settings.give_up_after.unwrap_or(scene.settings.combat_timeout);
            // Physics, or a game that steers for itself, never lands a body exactly.
            let slack = if movement.pursuit == Pursuit::None { me.kind.radius } else { 0.0 };
            if me.position.distance(scene.fit(movement.home, me.kind.radius)) <= slack.max(scene.hair()) {
                change(Change::Recover(Reason::ArrivedHome));
            } else if count_cut_off(combat, movement.pursuit, clock.length) >= millis(patience).max(1) {
                change(Change::Recover(Reason::NoWayHome));
            }
            return;
        }
        LifeState::Reborn | LifeState::Dead => return,
    }

    if !combat.in_combat {
        if let Some(ally) = alerted_by(scene, news, &me, true).filter(|_| activity.is(Activity::DRIVEN)) {
            change(Change::Alert(ally));
        }
        return;
    }
    if news.losses && scene.roster.drop_lost_enemies(me.seen, &mut tracked) {
        change(Change::Target(None, Reason::TargetGone));
    }
    let combat = tracked.bypass_change_detection();
    if activity.is(Activity::DRIVEN) && combat.active_at < clock.now && alerted_by(scene, news, &me, false).is_some() {
        combat.active_at = clock.now;
    }
    if !news.heal_threat.is_empty() && unit.def().is_some_and(|def| def.whom == Whom::Threat) {
        let target = combat.target.filter(|target| combat.ledger.get(target.id).is_none());
        for enemy in combat.ledger.enemies().map(|line| line.who).chain(target) {
            let from = news.heal_threat.partition_point(|heal| heal.0 < enemy.id);
            for &(_, healer, threat) in news.heal_threat[from..].iter().take_while(|heal| heal.0 == enemy.id) {
                if scene.roster.enemy(me.seen.faction, healer.id).is_some() {
                    change(Change::Threat(healer, threat));
                }
            }
        }
    }

    let struck_at = attacks.last_victim.map(|_| attacks.struck_at);
    let struck = struck_at.is_some_and(|at| at + clock.length >= clock.now);
    combat.active_at = combat.active_at.max(movement.pursued_at).max(struck_at.unwrap_or(0));
    let paused = attacks.pauses_timers(attrs);
    note_barred(scene, &mut tracked, movement.pursuit);
    if let Some(reason) = tick(scene, tracked.bypass_change_detection(), movement.pursuit, struck, paused) {
        change(Change::Leave(reason));
    }
}

/// An ally whose alert it hears: the nearest, or any if that does not matter.
fn alerted_by(scene: &Scene, news: &News, me: &Actor, nearest: bool) -> Option<Entity> {
    let mut best: Option<(f32, Who)> = None;
    let _ = news.alarms.heard(me.seen.faction, me.position, scene.salt(me.seen), |alarm, far| {
        if alarm.who != me.seen.who
            && best.is_none_or(|best| (far, alarm.who) < best)
            && scene.sees(me.position, alarm.position)
        {
            best = Some((far, alarm.who));
        }
        if best.is_some() && !nearest { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    best.map(|(_, ally)| ally.entity)
}

/// Remembers a failed chase, so that target-select does not send it back there.
#[inline(always)]
fn note_barred(scene: &Scene, combat: &mut Mut<CombatState>, pursuit: Pursuit) {
    let Some(target) = combat.target else { return };
    match (pursuit, scene.roster.present(target.id)) {
        (Pursuit::Unreachable, Some(seen)) if seen.is_open() => {
            if combat.ledger.get(target.id).is_none() {
                combat.set_changed();
            }
            combat.bypass_change_detection().bar(
                target,
                Barred { at: seen.position(), time: scene.clock.now, map_version: scene.routes.map_version },
            );
        }
        (Pursuit::Reachable, _) if combat.barred(target.id).is_some() => {
            combat.bypass_change_detection().ledger.entry(target).barred = None;
        }
        _ => {}
    }
}

fn count_cut_off(combat: &mut CombatState, pursuit: Pursuit, step: Millis) -> Millis {
    match pursuit {
        Pursuit::Reachable => combat.cut_off = 0,
        Pursuit::Unreachable => combat.cut_off = combat.cut_off.saturating_add(step as u32),
        Pursuit::Waiting | Pursuit::None => {}
    }
    combat.cut_off.into()
}

/// Runs both timers over the last step, and says why the unit leaves combat, if it does.
#[inline(always)]
fn tick(scene: &Scene, combat: &mut CombatState, pursuit: Pursuit, struck: bool, paused: bool) -> Option<Reason> {
    let (settings, now, step) = (scene.settings, scene.clock.now, scene.clock.length);
    if struck {
        (combat.switches, combat.struck_target) = (0, true);
    }
    if paused {
        combat.active_at = now.min(combat.active_at + step);
        return None;
    }
    let has_enemies = || combat.target.is_some() || combat.ledger.enemies().next().is_some();
    let at_stake = combat.cut_off > 0 || pursuit == Pursuit::Unreachable;
    let pursuit = if at_stake && !struck && has_enemies() { pursuit } else { Pursuit::Reachable };
    let cut_off = count_cut_off(combat, pursuit, step);
    let gives_up = cut_off > 0 && settings.give_up_after.is_some_and(|after| cut_off >= millis(after));
    let timed_out = now.saturating_sub(combat.active_at) >= scene.clock.combat_timeout;
    (gives_up || timed_out).then_some(if cut_off > 0 { Reason::Leashed } else { Reason::TimedOut })
}

/// What the fighting members of a pack have in common.
struct PackFight {
    active_at: Millis,
    cut_off: u32,
    /// The first member that has a target, and that target.
    lead: Option<(Who, Who)>,
}

/// A pack leaves combat as one, shares its timers, and brings its idle members into a fight.
pub(crate) fn link_packs(members: Query<(&Unit, &Pack)>, mut zone: Zone) {
    let broken = std::mem::take(&mut zone.pending.broken_packs);
    let mut fights: HashMap<&Arc<str>, PackFight> = HashMap::default();
    for (unit, pack) in
        members.iter().filter(|(unit, _)| zone.roster.get(unit.who.id).is_some_and(|seen| !seen.is_asleep()))
    {
        let Some(item) = zone.units.get(unit.who.entity).ok().filter(|item| item.combat.in_combat) else { continue };
        let fight = fights.entry(&pack.0).or_insert(PackFight { active_at: 0, cut_off: u32::MAX, lead: None });
        fight.active_at = fight.active_at.max(item.combat.active_at).max(item.movement.pursued_at);
        if let Some(target) = item.combat.target {
            fight.cut_off = fight.cut_off.min(item.combat.cut_off);
            fight.lead = Some(fight.lead.map_or((unit.who, target), |lead| lead.min((unit.who, target))));
        }
    }
    if fights.is_empty() {
        return;
    }
    let mut linked: Vec<_> =
        members.iter().filter_map(|(unit, pack)| Some((unit.who, &pack.0, fights.get(&pack.0)?))).collect();
    linked.sort_by_key(|&(who, ..)| who);
    for (who, pack, fight) in linked {
        if broken.contains(pack) {
            zone.leave_combat(who, Reason::Pack);
        } else if let Some((_, target)) = fight.lead {
            if zone
                .units
                .get(who.entity)
                .is_ok_and(|item| item.activity.is(Activity::DRIVEN) && item.combat.target.is_none())
            {
                zone.set_target(who, Some(target), Reason::Pack);
            }
            if let Some(mut item) = zone.units.get_mut(who.entity).ok().filter(|item| item.combat.in_combat) {
                let combat = item.combat.bypass_change_detection();
                (combat.active_at, combat.cut_off) = (combat.active_at.max(fight.active_at), fight.cut_off);
            }
        }
    }
}
