//! What one stage hands to a later one. None of it outlasts the step, or the order, that made it.
//!
//! Within a stage, one system's output is the next one's input, and its type is declared beside them.

mod batch;
mod call_index;
mod formations;
mod hits;
mod outbox;
mod progress;

use bevy_ecs::prelude::*;

pub(crate) use batch::{Batch, PendingDamage, PendingEffect, PendingHeal};
pub(crate) use call_index::{CallIndex, Shout};
pub(crate) use formations::{Formations, Post};
pub(crate) use hits::Hits;
pub(crate) use outbox::{EventKind, Outbox, Report, Wound};
pub(crate) use progress::{StepPart, StepProgress};

/// Runs one of the plugin's systems at once, outside the schedule.
pub(crate) fn run<I: SystemInput + 'static, M>(
    world: &mut World,
    system: impl IntoSystem<I, (), M> + 'static,
    input: I::Inner<'_>,
) {
    if let Err(error) = world.run_system_cached_with(system, input) {
        world.get_resource_or_init::<Outbox>().fault(None, format!("the monster AI could not run: {error}"));
    }
}
