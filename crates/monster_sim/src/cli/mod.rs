//! The `monster-sim` command. It is public only so that the binary can reach it.

mod account;
mod check;
mod common;
mod contents;
mod init;
mod map;
mod output;
mod probe;
mod problem;
mod run;
mod summary;
mod sweep;
mod sweep_args;

use std::process::ExitCode;

use clap::Parser;

/// Runs, checks, sweeps and probes bevy_monster_ai scenarios with no window
#[derive(Parser)]
#[command(
    name = "monster-sim",
    version,
    after_help = "Exit status: 0 fine, 1 an expectation failed or a free kill was found, 2 bad input."
)]
enum Command {
    /// Play a scenario, tell the fight and test its expectations
    Run(run::Run),
    /// Find the faults in tables, maps and scenarios
    Check(check::Check),
    /// Print the walls of a map as they were understood, and list its spawn points
    Map(map::ShowMap),
    /// Play a scenario at many levels, ranks and seeds, and report who wins
    Sweep(sweep::Sweep),
    /// Look for ways in which a player can kill a monster unharmed
    Probe(probe::Probe),
    /// Write a small commented set of tables and a scenario to start from
    Init(init::Init),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(run) => run.execute(),
        Command::Check(check) => check.execute(),
        Command::Map(map) => map.execute(),
        Command::Sweep(sweep) => sweep.execute(),
        Command::Probe(probe) => probe.execute(),
        Command::Init(init) => init.execute(),
    };
    result.unwrap_or_else(|problem| {
        problem.show();
        problem::BAD_INPUT.into()
    })
}
