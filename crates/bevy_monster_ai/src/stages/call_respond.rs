//! Call/respond: at the end of a cycle every call is posted, and then every call is answered.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;

use crate::{
    events::Called,
    index::{Actor, Scene},
    ops::Senses,
    scratch::{CallIndex, Change, Pass, Shout},
    tables::{Slot, Status},
    unit::{Activity, AiSlots, BattleMove, CallBuffer, CombatState, LifeState, MonAttrs, Unit, Who},
};

#[derive(Resource, Default)]
pub(crate) struct Calls {
    board: CallIndex,
    /// The units whose slots fired in the latest step.
    fired: Vec<Who>,
}

fn runs_slots(combat: &CombatState, attrs: &MonAttrs) -> bool {
    combat.in_combat && combat.state == LifeState::Normal && !attrs.has_status(Status::Stun)
}

fn matches(wanted: u8, class: u8) -> bool {
    wanted == 0 || wanted == class
}

pub(crate) fn post_calls(
    senses: Senses,
    mut calls: ResMut<Calls>,
    mut pass: ResMut<Pass>,
    mut units: Query<(&Activity, &Unit, &CombatState, &MonAttrs, &mut AiSlots, &mut CallBuffer)>,
) {
    let scene = senses.scene();
    for who in calls.fired.drain(..) {
        if let Ok((.., mut slots, mut buffer)) = units.get_mut(who.entity) {
            slots.fired = None;
            buffer.set_if_neq(CallBuffer::default());
        }
    }
    if scene.clock.cycle_ends {
        pass.run(&scene, &mut units, Activity::thinks, |(_, unit, combat, attrs, mut slots, mut buffer), out| {
            if !combat.damaged || !runs_slots(combat, attrs) {
                return;
            }
            let call = |(index, slot)| if let Slot::Call(class) = slot { Some((index, class)) } else { None };
            let Some((index, class)) = (0..).zip(slots.iter()).find_map(call) else { return };
            let target = combat.target.or_else(|| combat.ledger.top_attacker(|_| true));
            slots.fired = Some(index);
            let target = target.map(|target| target.entity);
            *buffer = CallBuffer { class: Some(class), target };
            out.report(unit.who, Called { entity: unit.who.entity, target, class, slot: Some(index) });
            out.marked.push(unit.who);
        });
    }
    calls.board.post(pass.out.marked.iter().filter_map(|&who| {
        let (seen, range) = (scene.roster.get(who.id)?, units.get(who.entity).ok()?.1.kind.view);
        Some(Shout { who, faction: seen.faction, position: seen.position(), range })
    }));
    calls.fired.append(&mut pass.out.marked);
}

pub(crate) fn answer_calls(
    senses: Senses,
    mut calls: ResMut<Calls>,
    mut pass: ResMut<Pass>,
    mut units: Query<(&Activity, &Unit, &CombatState, &MonAttrs, &BattleMove, &mut AiSlots)>,
    callers: Query<(&Unit, &CallBuffer)>,
) {
    if calls.board.shouts().is_empty() {
        return;
    }
    let scene = senses.scene();
    pass.run(&scene, &mut units, Activity::thinks, |(_, unit, combat, attrs, movement, mut slots), out| {
        if combat.damaged || !runs_slots(combat, attrs) {
            return;
        }
        let Some(me) = scene.actor(unit, movement) else { return };
        let bound = combat.must_strike_first() || combat.held_until > scene.clock.now;
        let answer = (0..).zip(slots.iter()).find_map(|(index, slot)| {
            let Slot::Answer(wanted) = slot else { return None };
            let found = nearest_caller(&scene, &calls.board, &me, |caller| {
                let (caller, call) = callers.get(caller).ok()?;
                let meant = matches(wanted, caller.class()) && matches(call.class?, unit.class());
                let target = callers.get(call.target.filter(|_| meant)?).ok()?.0.who;
                (!bound || combat.target == Some(target)).then_some(target)
            });
            found.map(|(caller, target)| (index, caller, target))
        });
        if let Some((slot, caller, target)) = answer {
            slots.fired = Some(slot);
            out.changes.push((unit.who, Change::Answer { caller: caller.entity, slot, target }));
            out.marked.push(unit.who);
        }
    });
    calls.fired.append(&mut pass.out.marked);
}

/// The nearest caller in sight whose call is for this unit, and the enemy that `call_of` says it carries.
fn nearest_caller(
    scene: &Scene,
    board: &CallIndex,
    me: &Actor,
    call_of: impl Fn(Entity) -> Option<Who>,
) -> Option<(Who, Who)> {
    let mut best: Option<(f32, Who, Who)> = None;
    let _ = board.heard(me.seen.faction, me.position, scene.salt(me.seen), |call, far| {
        if far <= me.kind.view * me.kind.view
            && best.is_none_or(|(nearest, caller, _)| (far, call.who) < (nearest, caller))
            && let Some(target) = call_of(call.who.entity)
            && scene.roster.enemy(me.seen.faction, target.id).is_some_and(|enemy| me.leash_allows(enemy))
            && scene.sees(me.position, call.position)
        {
            best = Some((far, call.who, target));
        }
        ControlFlow::Continue(())
    });
    best.map(|(_, caller, target)| (caller, target))
}
