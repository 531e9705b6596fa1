//! What `run` and `sweep` share.

use std::{num::NonZero, path::Path, thread};

use super::problem::{Problem, show};
use crate::Scenario;

#[derive(clap::Args)]
pub(super) struct Threads {
    /// How many threads to use; the results are the same with any number [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    pub(super) fn count(&self) -> usize {
        self.threads.map_or_else(|| thread::available_parallelism().map_or(1, NonZero::get), usize::from)
    }
}

/// Reads a scenario, and shows its warnings.
pub(super) fn load(path: &Path) -> Result<Scenario, Problem> {
    let scenario = Scenario::load(path)?;
    scenario.tables.warnings().iter().for_each(show);
    Ok(scenario)
}
