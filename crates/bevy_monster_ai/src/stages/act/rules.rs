//! Rule lists: which rule fires, and what it then does.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::{
    conditions::{Verdict, judge},
    custom::{Registry, run_action},
};
use crate::{
    dice::Purpose,
    events::{Emitted, RuleFired},
    index::Seen,
    ops::Zone,
    reason::Reason,
    tables::{Action, During, MonsterDef, Rule, Status, Trigger},
    unit::{Activity, Cast, CombatState, Flight, HasRules, LifeState, Unit, Who},
    zone::Millis,
};

/// How near a fleeing monster comes to its refuge before it calls, in table units between their bodies.
const REFUGE_GAP: f32 = 1.0;

pub(crate) fn finish_casts(mut zone: Zone) {
    let mut casting = std::mem::take(&mut zone.pending.casting);
    let mut batch = std::mem::take(&mut zone.pending.batch);
    casting.retain(|&who| {
        let scene = zone.scene();
        let Some(item) = zone.units.get(who.entity).ok().filter(|item| item.unit.who == who) else { return false };
        let Some(cast) = item.attacks.tactics.as_ref().and_then(|tactics| tactics.cast.clone()) else { return false };
        let me = scene.actor(item.unit, item.movement);
        let target = scene.roster.present(cast.target.id).filter(|seen| cast.target == who || seen.is_open());
        let fault = match me.zip(target) {
            None => Some(Reason::TargetGone),
            Some(_) if cast.lands_at > scene.clock.now => return true,
            Some((me, target)) if cast.ordered || scene.in_range(&me, target, cast.skill.range * scene.scale) => None,
            Some(_) => Some(Reason::OutOfReach),
        };
        match (fault, zone.units.get_mut(who.entity)) {
            (None, Ok(mut item)) => {
                item.attacks.tactics_mut().cast = None;
                zone.land_skill(who, &cast.skill, cast.target, &mut batch);
            }
            _ => zone.interrupt_cast(who, fault.unwrap_or(Reason::TargetGone)),
        }
        false
    });
    (zone.pending.casting, zone.pending.batch) = (casting, batch);
}

pub(crate) fn run_rules(
    mut params: ParamSet<(Query<(&Activity, &Unit, &CombatState), With<HasRules>>, Zone)>,
    registry: Res<Registry>,
    mut due: Local<Vec<(Who, Arc<MonsterDef>)>>,
) {
    params.p0().iter().for_each(|(activity, unit, combat)| {
        if activity.thinks() && (combat.in_combat || combat.triggers != 0 || unit.kind.restless) {
            due.extend(unit.kind.def.clone().map(|def| (unit.who, def)));
        }
    });
    due.sort_by_key(|(who, _)| *who);
    let mut zone = params.p1();
    for (who, def) in due.drain(..) {
        end_flight(&mut zone, who);
        run_lists(&mut zone, &registry, who, &def);
    }
}

fn run_lists(zone: &mut Zone, registry: &Registry, who: Who, def: &MonsterDef) {
    let Ok(mut item) = zone.units.get_mut(who.entity) else { return };
    let (state, in_combat) = (item.combat.state, item.combat.in_combat);
    if state == LifeState::Reborn || item.attrs.has_status(Status::Stun) && state != LifeState::Dead {
        return;
    }
    let raised = std::mem::take(&mut item.combat.bypass_change_detection().triggers);
    let tactics = item.attacks.tactics_mut();
    tactics.lists_ready_at.resize(def.rules.len(), 0);
    tactics.rules_ready_at.resize(def.rules.iter().map(|list| list.rules.len()).sum(), 0);
    // A cast would make a trigger's skill wait, and with it the trigger's other rules.
    let raised = if tactics.cast.is_some() {
        item.combat.bypass_change_detection().triggers = raised;
        0
    } else {
        raised
    };

    let mut first = 0;
    for (index, list) in def.rules.iter().enumerate() {
        let rules = || (first..).zip(&list.rules);
        for trigger in [Trigger::Spawn, Trigger::Aggro, Trigger::GiveUp, Trigger::Death] {
            if CombatState::raised(raised, trigger) && (state != LifeState::Dead || trigger == Trigger::Death) {
                fire_first(zone, registry, who, rules().filter(|(_, rule)| rule.on == Some(trigger)));
            }
        }
        let wanted = list.during == During::Always || in_combat == (list.during == During::Combat);
        let tactics = zone.units.get(who.entity).ok().and_then(|item| item.attacks.tactics.as_ref());
        let mut next = tactics.map_or(0, |tactics| tactics.lists_ready_at[index]);
        if wanted
            && state == LifeState::Normal
            && zone.clock.take(&mut next, Millis::from(list.every).max(zone.clock.length))
            && fire_first(zone, registry, who, rules().filter(|(_, rule)| rule.on.is_none()))
            && let Ok(mut item) = zone.units.get_mut(who.entity)
        {
            item.attacks.tactics_mut().lists_ready_at[index] = next;
        }
        first += list.rules.len();
    }
}

/// Fires the first rule that applies. Returns false if that rule has to wait for a cast to end: the list then keeps its
/// turn, or two lists with one period would starve each other.
fn fire_first<'a>(
    zone: &mut Zone,
    registry: &Registry,
    who: Who,
    rules: impl Iterator<Item = (usize, &'a Rule)>,
) -> bool {
    for (index, rule) in rules {
        match judge(zone, registry, who, index, rule) {
            Verdict::No => {}
            Verdict::Later => return false,
            Verdict::Fire(target) => {
                fire(zone, who, index, rule, target);
                break;
            }
        }
    }
    true
}

fn fire(zone: &mut Zone, who: Who, index: usize, rule: &Rule, target: Who) {
    let cooldown = zone.scene().dice(who.id, Purpose::Cooldown).fork(index as u64).between(rule.cooldown);
    let (now, scale, entity) = (zone.clock.now, zone.kinds.scale, who.entity);
    let Ok(mut item) = zone.units.get_mut(entity) else { return };
    item.attacks.tactics_mut().rules_ready_at[index] = if rule.once { Millis::MAX } else { now + cooldown };
    for action in &rule.actions {
        if let Action::SetPhase(phase) = action {
            item.combat.later_phase = phase.saturating_sub(1);
        }
    }
    zone.outbox.push(RuleFired { entity, rule: rule.name.clone(), target: target.entity, phase: item.combat.phase() });
    // The dead and the homeward bound cannot stop to cast, and two triggered skills must not displace each other.
    let at_once = item.combat.state != LifeState::Normal || item.attacks.is_casting();
    let (view, enemy) = (item.unit.kind.view, item.combat.target.or(item.attacks.tactics_mut().killer));

    for action in &rule.actions {
        match action {
            Action::Use(skill) => {
                let cast = Cast { skill: skill.clone(), target, lands_at: now, ordered: false };
                let mut batch = std::mem::take(&mut zone.pending.batch);
                zone.begin_skill(who, cast, at_once, &mut batch);
                zone.pending.batch = batch;
            }
            &Action::Flee { time, for_help } => {
                let flight =
                    Flight { until: now + Millis::from(time), refuge: for_help.then(|| refuge(zone, who)).flatten() };
                // A flight pauses the timers, so one with nobody to flee from could keep it in combat for ever.
                let place = |who: Who| zone.roster.present(who.id).map(Seen::position);
                let threatened =
                    enemy.and_then(place).zip(place(who)).is_some_and(|(enemy, me)| enemy.distance(me) <= view);
                if let Some(mut item) = zone.units.get_mut(entity).ok().filter(|_| threatened) {
                    item.attacks.tactics_mut().flight = Some(flight);
                }
            }
            Action::KeepDistance(distance) => {
                if let Ok(mut item) = zone.units.get_mut(entity) {
                    item.attacks.tactics_mut().keep_distance = distance * scale;
                }
            }
            Action::CallForHelp(range) => {
                if let Some(enemy) = enemy {
                    zone.call_for_help(who, enemy, range.map_or(view, |range| range * scale));
                }
            }
            Action::SetPhase(_) => {}
            Action::Emit(name) => zone.outbox.push(Emitted { entity, name: name.clone(), target: target.entity }),
            Action::Despawn => zone.pending.leaving.push(who),
            Action::Custom(custom) => {
                let custom = custom.clone();
                zone.commands.queue(move |world: &mut World| run_action(world, entity, target.entity, &custom));
            }
        }
    }
}

/// The nearest living ally that has no target, within twice its view and inside its leash.
fn refuge(zone: &Zone, who: Who) -> Option<Who> {
    let (scene, item) = (zone.scene(), zone.units.get(who.entity).ok()?);
    let me = scene.actor(item.unit, item.movement)?;
    let idle = |ally: &Seen| {
        zone.units.get(ally.who.entity).is_ok_and(|ally| {
            ally.activity.is(Activity::DRIVEN) && ally.combat.target.is_none() && ally.combat.state == LifeState::Normal
        })
    };
    let accept = |ally: &Seen| idle(ally) && scene.can_reach(&me, ally, None);
    scene
        .best_in_sight(&me, 1 << me.seen.faction, 2.0 * me.kind.view, |_, far| Some(far), accept)
        .map(|(_, ally)| ally.who)
}

fn end_flight(zone: &mut Zone, who: Who) {
    let scene = zone.scene();
    let Ok(item) = zone.units.get(who.entity) else { return };
    let (Some(flight), Some(me)) = (item.attacks.flight(), scene.actor(item.unit, item.movement)) else { return };
    let refuge = flight.refuge.and_then(|ally| scene.roster.present(ally.id));
    let arrived = refuge.is_some_and(|ally| scene.in_range(&me, ally, me.touch(ally) + REFUGE_GAP * scene.scale));
    if !arrived && flight.until > scene.clock.now {
        return;
    }
    let range = refuge.map(|ally| me.kind.view.max(me.touch(ally) + 2.0 * REFUGE_GAP * scene.scale));
    if let Some((enemy, range)) = item.combat.target.zip(range) {
        zone.call_for_help(who, enemy, range);
    }
    if let Ok(mut item) = zone.units.get_mut(who.entity) {
        item.attacks.tactics_mut().flight = None;
        item.movement.bypass_change_detection().forget_chase();
    }
}
