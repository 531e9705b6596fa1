//! How far the step that is running has come.

use bevy_ecs::{change_detection::Tick, prelude::*};

#[derive(Resource, Default)]
pub(crate) struct StepProgress {
    pub part: StepPart,
    /// Whether the combat-state stage has read the zone's news in this step. A game may have turned it off.
    pub news_was_read: bool,
    /// Whether the steer stage has yet to run in this step or, between steps, did not run in the last.
    pub has_skipped_steering: bool,
    pub began: Tick,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum StepPart {
    /// No step is running.
    #[default]
    None,
    /// Up to the end of the spawn stage. Nobody has decided anything yet, so events may fire.
    Opening,
    /// The other stages. Events wait.
    Deciding,
    /// The state is whole, but the clock still tells of this step, and the leavers have yet to go.
    Events,
}
