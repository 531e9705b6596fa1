//! Taking a snapshot.

use bevy_ecs::prelude::*;

use super::{
    SaveError, Snapshot,
    convert::{Saver, save_unit, save_zone},
    format::Writer,
    snapshot::FORMAT,
};
use crate::{
    game::step::take_in_changes,
    index::Roster,
    ops::tell_triggers,
    stages::{StepPart, StepProgress},
};

impl Snapshot {
    /// Saves the zone as it is, in any frame. The run goes on as if this had not been called.
    ///
    /// From a system or an observer, queue a command that calls it. That fails only before the tables have loaded, and
    /// in a system that runs among the stages of [`MonsterAiStep`](crate::MonsterAiStep).
    pub fn take(world: &mut World) -> Result<Self, SaveError> {
        let part = make_whole(world)?;
        tell_triggers(world);
        let (mut saver, mut writer, mut ids) = (Saver::new(world), Writer::default(), Vec::new());
        for who in Vec::from_iter(world.resource::<Roster>().units()).into_iter().rev() {
            if let Some(unit) = save_unit(who.entity, &mut saver) {
                writer.prepend(&unit);
                ids.push(who.id.get());
            }
        }
        ids.reverse();
        writer.prepend(&save_zone(ids, part == StepPart::Events, saver)?);
        Ok(Self { format: FORMAT, zone: writer.finish(), attachment: Vec::new() })
    }
}

/// Applies the commands and the tables that wait, and says which part of a step is running.
pub(super) fn make_whole(world: &mut World) -> Result<StepPart, SaveError> {
    match world.get_resource::<StepProgress>().ok_or(SaveError::NoTables)?.part {
        StepPart::Opening | StepPart::Deciding => Err(SaveError::InsideStep),
        part @ (StepPart::None | StepPart::Events) => {
            if take_in_changes(world) {
                Ok(part)
            } else {
                Err(SaveError::NoTables)
            }
        }
    }
}
