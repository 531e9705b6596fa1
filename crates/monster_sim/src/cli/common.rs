//! What `run`, `sweep` and `probe` share.

use std::{num::NonZero, path::Path, thread};

use indicatif::{ProgressBar, ProgressStyle};
use rayon::{ThreadPool, ThreadPoolBuilder};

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

    pub(super) fn pool(&self) -> Result<ThreadPool, String> {
        let pool = ThreadPoolBuilder::new().num_threads(self.count()).build();
        pool.map_err(|error| format!("cannot start the threads: {error}"))
    }
}

/// It shows on standard error, if that is a terminal.
pub(super) fn progress_bar(length: u64, what: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{wide_bar}} {{pos}}/{{len}} {what}, {{eta}} left"));
    ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// Reads a scenario, and shows its warnings.
pub(super) fn load(path: &Path) -> Result<Scenario, Problem> {
    let scenario = Scenario::load(path)?;
    scenario.tables.warnings().iter().for_each(show);
    Ok(scenario)
}
