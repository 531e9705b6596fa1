//! What `run`, `sweep` and `probe` share.

use std::{num::NonZero, path::Path, thread};

use bevy_monster_ai::input::LoadError;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{
    contents::{MAP_EXTENSIONS, has_extension},
    problem::{Problem, advised, show},
};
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
    load_with(path, |path| Scenario::load(path))
}

pub(super) fn load_with(path: &Path, read: impl Fn(&Path) -> Result<Scenario, LoadError>) -> Result<Scenario, Problem> {
    if MAP_EXTENSIONS.iter().any(|extension| has_extension(path, extension)) {
        let advice = format!("give a scenario that has `map: File(path: {:?})`", path.file_name().unwrap_or_default());
        return Err(advised(format!("{} is a map", path.display()), Some(advice)));
    }
    let scenario = read(path)?;
    scenario.tables.warnings().iter().for_each(show);
    Ok(scenario)
}
