//! The `monster-sim` command. It is public only so that the binary can reach it.

mod common;
mod output;
mod problem;
mod run;
mod summary;

use std::process::ExitCode;

use clap::Parser;

/// Runs, checks and sweeps bevy_monster_ai scenarios with no window
#[derive(Parser)]
#[command(name = "monster-sim", version, after_help = "Exit status: 0 fine, 1 an expectation failed, 2 bad input.")]
enum Command {
    /// Play a scenario, tell the fight and test its expectations
    Run(run::Run),
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let result = match Command::parse() {
        Command::Run(run) => run.execute(),
    };
    result.unwrap_or_else(|problem| {
        problem.show();
        ExitCode::from(2)
    })
}
