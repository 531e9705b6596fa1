//! Call/respond: at the end of a cycle every call is posted, and then every call is answered.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;

use crate::{
    base::{Reason, UnitRef},
    events::{Answered, Called, Outbox},
    index::{Actor, CallIndex, Duty, Pass, Scene, Senses, Shout, Wake},
    ops::Units,
    tables::{Slot, Status},
    unit::{AiSlots, BattleMove, CallBuffer, CombatState, CombatTimers, LifeState, MonAttrs, Unit},
};

pub(crate) struct Answer {
    caller: Entity,
    slot: u8,
    target: UnitRef,
}

fn runs_slots(combat: &CombatState, attrs: &MonAttrs) -> bool {
    combat.in_combat && combat.state == LifeState::Normal && !attrs.has_status(Status::Stun)
}

fn matches(wanted: u8, class: u8) -> bool {
    wanted == 0 || wanted == class
}

/// The index of the first slot that calls, and the class that it calls.
fn first_call(slots: &AiSlots) -> Option<(u8, u8)> {
    (0..).zip(slots.iter()).find_map(|(index, slot)| match slot {
        Slot::Call(class) => Some((index, class)),
        Slot::Answer(_) => None,
    })
}

/// Also clears the calls and answers of the last step.
pub(crate) fn make_calls(
    senses: Senses,
    mut outbox: ResMut<Outbox>,
    mut index: ResMut<CallIndex>,
    mut units: Pass<(&CombatState, &MonAttrs, &mut AiSlots, &mut CallBuffer)>,
) {
    units.each(Duty::Slots, |_, (_, _, mut slots, mut buffer), _| {
        if slots.fired.is_some() {
            slots.fired = None;
            buffer.set_if_neq(CallBuffer::default());
        }
        Wake::Never
    });
    let mut calls = Vec::new();
    if senses.clock.cycle_ends {
        units.each(Duty::Ledger, |unit, (combat, attrs, mut slots, mut buffer), agenda| {
            if combat.damaged
                && runs_slots(combat, attrs)
                && let Some(seen) = senses.roster.get(unit.who.id).filter(|seen| seen.driven)
                && let Some((index, class)) = first_call(&slots)
            {
                let target = combat.target.or_else(|| combat.ledger.top_attacker(|_| true)).map(|target| target.entity);
                (slots.fired, *buffer) = (Some(index), CallBuffer { class: Some(class), target });
                agenda.wake(unit.who.id, [Duty::Slots]);
                outbox.push(Called { entity: unit.who.entity, target, class, slot: Some(index) });
                let (faction, position) = (seen.faction, seen.position());
                calls.push(Shout { who: unit.who, site: unit.site, faction, position, range: unit.kind.view });
            }
            Wake::NextStep
        });
    }
    index.fill(calls, &senses.roster, &mut units.agenda, |_, _| true);
}

pub(crate) fn answer_calls(
    calls: Res<CallIndex>,
    senses: Senses,
    mut units: Pass<(&CombatState, &CombatTimers, &MonAttrs, &BattleMove, &mut AiSlots)>,
    callers: Query<(&Unit, &CallBuffer)>,
) -> Vec<(UnitRef, Answer)> {
    let answers = units.run(
        &senses,
        Duty::Listen,
        |scene, unit, (combat, timers, attrs, movement, mut slots), answers: &mut Vec<_>| {
            if combat.damaged || !runs_slots(combat, attrs) {
                return Wake::Never;
            }
            let Some(me) = scene.actor(unit, movement).filter(|me| me.seen.driven) else { return Wake::Never };
            let bound = combat.is_target_fixed(timers, scene.clock.now);
            let answer = (0..).zip(slots.iter()).find_map(|(index, slot)| {
                let Slot::Answer(wanted) = slot else { return None };
                let found = nearest_caller(scene, &calls, &me, |caller| {
                    let (caller, call) = callers.get(caller).ok()?;
                    let meant = matches(wanted, caller.class()) && matches(call.class?, unit.class());
                    let target = callers.get(call.target.filter(|_| meant)?).ok()?.0.who;
                    (!bound || combat.target == Some(target)).then_some(target)
                });
                found.map(|(caller, target)| Answer { caller: caller.entity, slot: index, target })
            });
            if let Some(answer) = answer {
                slots.fired = Some(answer.slot);
                answers.push((unit.who, answer));
            }
            Wake::Never
        },
    );
    answers.iter().for_each(|(who, _)| units.agenda.wake(who.id, [Duty::Slots]));
    answers
}

pub(crate) fn apply_answers(In(answers): In<Vec<(UnitRef, Answer)>>, mut units: Units) {
    for (who, Answer { caller, slot, target }) in answers {
        units.outbox().push(Answered { entity: who.entity, caller, target: target.entity, slot: Some(slot) });
        units.quietly(who, |unit| unit.set_target(Some(target), Reason::Answered(caller, slot)));
    }
}

/// The nearest caller in sight whose call is for this unit, and the enemy that `call_of` says it carries.
fn nearest_caller(
    scene: &Scene,
    calls: &CallIndex,
    me: &Actor,
    call_of: impl Fn(Entity) -> Option<UnitRef>,
) -> Option<(UnitRef, UnitRef)> {
    let mut best: Option<(f32, UnitRef, UnitRef)> = None;
    let _ = calls.heard(me.seen, scene.salt(me.seen), |call, distance_squared| {
        if distance_squared <= me.kind.view * me.kind.view
            && best.is_none_or(|(nearest, caller, _)| (distance_squared, call.who) < (nearest, caller))
            && let Some(target) = call_of(call.who.entity)
            && scene.roster.enemy(me.seen.faction, target.id).is_some_and(|enemy| me.leash_allows(enemy))
            && scene.sees(me.position, call.position)
        {
            best = Some((distance_squared, call.who, target));
        }
        ControlFlow::Continue(())
    });
    best.map(|(_, caller, target)| (caller, target))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_slot_that_calls_is_used() {
        let mut slots = AiSlots::default();
        slots.fill(&[Slot::Answer(0), Slot::Call(2), Slot::Call(3)]);
        assert_eq!(first_call(&slots), Some((1, 2)));
    }

    #[test]
    fn class_0_matches_every_class() {
        assert_eq!([matches(0, 5), matches(5, 5), matches(4, 5)], [true, true, false]);
    }
}
