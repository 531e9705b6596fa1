//! `monster-sim sweep`.

use std::{path::PathBuf, process::ExitCode};

use rayon::prelude::*;

use super::{
    common::{Threads, load, progress_bar},
    output::{Output, Outputs},
    problem::Problem,
    sweep_args::{self, Levels, Shard},
};
use crate::{
    report::{csv, html, terminal},
    sweep::{
        bout::Side,
        grid::{Grid, Knob},
        stats::Stats,
    },
};

const MOST_SETUPS: u64 = 100_000;
const MOST_FIGHTS: u64 = 10_000_000;

#[derive(clap::Args)]
pub(super) struct Sweep {
    /// The scenario file
    scenario: PathBuf,
    /// The levels to try, such as 1..10 (with both ends), 1,5,9 or 10..50:5 [default: those in the file]
    #[arg(long, value_name = "LIST", value_parser = sweep_args::levels)]
    levels: Option<Levels>,
    /// The ranks to try, such as normal,elite,boss [default: those in the file]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    ranks: Vec<String>,
    /// The labels or monsters that take those levels and ranks [default: every enemy of the heroes]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    units: Vec<String>,
    /// Values to try for a monster's attribute, such as wolf.ap=4,6,8 or wolf.dodge=0..0.5:0.1; can be repeated
    #[arg(long, value_name = "MONSTER.ATTRIBUTE=LIST", value_parser = sweep_args::knob)]
    vary: Vec<Knob>,
    /// How many fights to play of each setup, from the scenario's seed upwards
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..=MOST_FIGHTS))]
    seeds: u64,
    #[command(flatten)]
    threads: Threads,
    /// Play only part i of n, counted from 1; the parts' CSV files concatenate to the whole
    #[arg(long, value_name = "i/n", default_value = "1/1", value_parser = Shard::parse)]
    shard: Shard,
    /// Write one row for each setup; `-` is standard output
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write one row for each setup, unit and skill
    #[arg(long, value_name = "FILE")]
    damage_csv: Option<PathBuf>,
    /// Begin the CSV files with a byte order mark, which Excel needs to read names that are not ASCII
    #[arg(long)]
    bom: bool,
    /// Write a page of charts that needs no other file
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

impl Sweep {
    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let grid = self.grid()?;
        let mut outputs = Outputs::new(grid.scenario.tables.files());
        let (mut rows, mut damage) = (outputs.open(self.csv.as_deref())?, outputs.open(self.damage_csv.as_deref())?);
        let (mut page, mut stdout) = (outputs.open(self.html.as_deref())?, outputs.stdout());

        let all = self.play(&grid)?;
        if self.bom && self.shard.is_first() {
            rows.iter_mut().chain(&mut damage).try_for_each(|out| out.write("\u{FEFF}"))?;
        }
        if let Some(out) = &mut rows {
            out.write(csv::setups(&grid, &all, self.shard.is_first())?)?;
        }
        if let Some(out) = &mut damage {
            out.write(csv::damage(&grid, &all, self.shard.is_first())?)?;
        }
        if let Some(out) = &mut page {
            out.write(html::page(&self.scenario.file_name().unwrap_or_default().to_string_lossy(), &grid, &all)?)?;
        }
        if let Some(out) = &mut stdout {
            out.write(terminal::tables(&grid, &all))?;
        }
        Output::finish([rows, damage, page, stdout])?;
        Ok(ExitCode::SUCCESS)
    }

    fn grid(&self) -> Result<Grid, Problem> {
        let scenario = load(&self.scenario)?;
        if let Some(side) = Side::BOTH.into_iter().find(|side| side.last_cue(&scenario).is_none()) {
            let needs = "a sweep needs players or units of the faction \"heroes\", and units hostile to them";
            return Err(format!("the scenario has no {}; {needs}", side.name()).into());
        }
        let grid = Grid {
            knobs: sweep_args::check_knobs(self.vary.clone(), &scenario.tables)?,
            ranks: sweep_args::ranks(&self.ranks, &scenario.tables)?,
            levels: self.levels.clone().unwrap_or_default().0,
            units: sweep_args::units(&self.units, &scenario)?,
            scenario,
        };
        if !grid.units.is_empty() && grid.levels.is_empty() && grid.ranks.is_empty() {
            return Err("--units says who takes --levels and --ranks, and neither is given".to_owned().into());
        }
        if grid.len() > MOST_SETUPS {
            return Err(format!("that is {} setups; the limit is {MOST_SETUPS}", grid.len()).into());
        }
        Ok(grid)
    }

    fn play(&self, grid: &Grid) -> Result<Vec<Stats>, Problem> {
        let share = self.shard.share(grid.len());
        let fights = share.len() as u64 * self.seeds;
        if fights > MOST_FIGHTS {
            return Err(format!("that is {fights} fights; the limit is {MOST_FIGHTS} for each --shard").into());
        }
        let (pool, progress) = (self.threads.pool()?, progress_bar(fights, "fights"));
        let play = |index| {
            let setup = grid.setup(index);
            Ok(Stats::gather(&grid.vary(&setup)?, setup, self.seeds, || progress.inc(1))?)
        };
        let all = pool.install(|| share.into_par_iter().map(play).collect());
        progress.finish_and_clear();
        all
    }
}
