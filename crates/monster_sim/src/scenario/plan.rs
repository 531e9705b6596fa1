//! All of a scenario that is neither tables nor settings.

use std::{sync::Arc, time::Duration};

use bevy_monster_ai::Map;

use super::{
    expect::Expectation,
    labels::Labels,
    script::Cue,
    sites::PlannedSite,
    units::{PlayerSpawn, Spawn},
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Plan {
    pub duration: Duration,
    pub last_step: u64,
    /// The time of the last step.
    pub end: Duration,
    pub map: Option<Arc<Map>>,
    pub sites: Vec<PlannedSite>,
    pub labels: Arc<Labels>,
    pub spawns: Vec<Spawn>,
    pub players: Vec<PlayerSpawn>,
    /// By time, and then in the order of the file.
    pub script: Vec<Cue>,
    pub expectations: Arc<[Expectation]>,
}
