//! Telling the game what has happened.

use bevy_ecs::prelude::*;

use crate::{
    rules,
    scratch::{Outbox, Report, run},
};

/// Whether events are being delivered. Those of an order that an observer gives then join the queue, so that all
/// arrive in order and nothing recurses.
#[derive(Resource, Default)]
pub(crate) struct Delivering(bool);

/// Has the triggers of rules hear of all that has happened so far.
pub(crate) fn tell_triggers(world: &mut World) {
    if world.resource::<Outbox>().has_unheard() {
        run(world, rules::raise_triggers, ());
    }
}

/// Fires the events that wait, in order.
pub(crate) fn deliver(world: &mut World) {
    if std::mem::replace(&mut world.resource_mut::<Delivering>().0, true) {
        return;
    }
    loop {
        tell_triggers(world);
        let Some(report) = world.resource_mut::<Outbox>().pop() else { break };
        if let Report::Fault(fault) = &report {
            log::warn!("{}", fault.message);
        }
        report.trigger(world);
        world.flush();
    }
    world.resource_mut::<Delivering>().0 = false;
}
