//! Telling the game what has happened.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use bevy_ecs::prelude::*;

use crate::{
    events::{Fault, Outbox, Report},
    ops::tell_triggers,
    stages::{StepPart, StepProgress},
};

/// How many events may lead to more events, through the game's observers, before the chain is taken to be endless: this
/// many, and a few for each event that was waiting at first.
const LONGEST_CHAIN: usize = 50_000;
const LINKS_PER_EVENT: usize = 8;

#[derive(Resource, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Delivery {
    #[default]
    Idle,
    /// The events of an order that an observer gives join the queue, so that all arrive in order and nothing recurses.
    Running,
    /// Orders are ignored until the events that wait have fired.
    EndingAChain,
}

/// Fires the events that wait, in order, unless a step is half done.
pub(crate) fn deliver(world: &mut World) {
    if *world.resource::<Delivery>() != Delivery::Idle || world.resource::<StepProgress>().part == StepPart::Deciding {
        return;
    }
    *world.resource_mut() = Delivery::Running;
    finally(world, fire_all, |world| *world.resource_mut() = Delivery::Idle);
}

/// Runs `tidy` after `work`, even if one of the game's observers panics in it. The game's error handler may carry on.
pub(crate) fn finally(world: &mut World, work: impl FnOnce(&mut World), tidy: impl FnOnce(&mut World)) {
    let outcome = catch_unwind(AssertUnwindSafe(|| work(world)));
    tidy(world);
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
}

fn fire_all(world: &mut World) {
    let mut before = world.resource::<Outbox>().len() + 1;
    let (limit, mut links) = (LONGEST_CHAIN + LINKS_PER_EVENT * (before - 1), 0);
    loop {
        let mut outbox = world.resource_mut::<Outbox>().into_inner();
        if outbox.has_unheard() {
            outbox = heard_outbox(world);
        }
        let waiting = outbox.len();
        links += usize::from(waiting >= std::mem::replace(&mut before, waiting));
        if links == limit {
            return end_chain(world, links);
        }
        if let Some(hit) = &mut outbox.pop_hit() {
            world.trigger_ref(hit);
            world.flush();
        } else {
            let Some(report) = outbox.pop() else { return };
            fire(world, report);
        }
    }
}

/// What the last events lead to by any way but an order waits for the next frame or step.
fn end_chain(world: &mut World, links: usize) {
    *world.resource_mut() = Delivery::EndingAChain;
    let message = format!(
        "observers have answered events with orders {links} times over, so the chain is cut here; \
         look for two that answer each other, such as thorns against thorns"
    );
    let mut outbox = world.resource_mut::<Outbox>();
    outbox.push(Fault { entity: None, message });
    for _ in 0..outbox.len() {
        heard_outbox(world).pop().into_iter().for_each(|report| fire(world, report));
    }
    tell_triggers(world);
}

/// The outbox, once the triggers of rules have heard of all that is in it.
fn heard_outbox(world: &mut World) -> &mut Outbox {
    tell_triggers(world);
    world.resource_mut::<Outbox>().into_inner()
}

#[inline(always)]
fn fire(world: &mut World, report: Report) {
    if let Report::Fault(fault) = &report {
        log::warn!("{}", fault.message);
    }
    report.trigger(world);
    world.flush();
}
