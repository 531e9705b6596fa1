//! What the plugin tells the game, and where that waits until the state that it describes is whole.

mod declared;
mod hits;
pub(crate) mod list;
mod outbox;

use bevy_ecs::prelude::*;

pub(crate) use declared::{in_one_list, with_events};
pub(crate) use list::*;
pub(crate) use outbox::{EventKind, Outbox, Report, Wound};

/// Runs one of the plugin's systems at once, outside the schedule. A failure becomes a [`Fault`].
pub(crate) fn run<I: SystemInput + 'static, M>(
    world: &mut World,
    system: impl IntoSystem<I, (), M> + 'static,
    input: I::Inner<'_>,
) {
    if let Err(error) = world.run_system_cached_with(system, input) {
        world.get_resource_or_init::<Outbox>().fault(None, format!("the monster AI could not run: {error}"));
    }
}
