//! `monster-sim run`.

use std::{path::PathBuf, process::ExitCode};

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::{
    account::Account,
    common::{Threads, load},
    output::{Output, Outputs},
    problem::{Problem, advised, complain},
};
use crate::{
    Scenario,
    fight::{Fight, event::What, judge::Judge, tally::Tally},
};

const MOST_FAULTS: usize = 20;

#[derive(clap::Args)]
pub(super) struct Run {
    /// The scenario file [default: a built-in demo]
    scenario: Option<PathBuf>,
    /// Use this seed instead of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// Write one JSON line for each unit after each step; `-` is standard output
    #[arg(long, value_name = "FILE")]
    states: Option<PathBuf>,
    /// Write one JSON line for each event; `-` is standard output
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// Tell this unit's decisions, instead of the whole fight
    #[arg(long, value_name = "UNIT")]
    explain: Option<String>,
}

impl Run {
    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let mut scenario = self.scenario.as_deref().map_or_else(|| Ok(Scenario::demo()), load)?;
        if let Some(seed) = self.seed {
            scenario = scenario.with_seed(seed);
        }
        let (labels, tables) = (&scenario.plan.labels, &scenario.tables);
        if let Some(unit) = self.explain.as_ref().filter(|unit| !labels.admits(unit, tables)) {
            return Err(advised(format!("unknown unit {unit:?}"), labels.advice(unit, tables)));
        }
        let mut outputs = Outputs::new(if self.scenario.is_some() { tables.files() } else { &[] });
        let (mut states, mut trace) = (outputs.open(self.states.as_deref())?, outputs.open(self.trace.as_deref())?);
        let mut account = outputs.stdout().map(|out| Account::new(out, self.explain.as_deref()));
        if account.is_none() && self.explain.is_some() {
            return Err("--explain needs standard output, and another output goes there".to_owned().into());
        }
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(self.threads.count()).build());

        let (mut fight, mut judge, mut tally) = (Fight::new(&scenario), Judge::new(&scenario), Tally::default());
        let mut faults = 0;
        while fight.advance()? {
            judge.watch(&fight);
            tally.watch(&fight);
            for fault in fight.events.iter().filter(|event| matches!(event.what, What::Fault {})) {
                faults += 1;
                if faults <= MOST_FAULTS {
                    complain(&format!("warning: at {} s, {}", fault.t, fault.why.reason));
                }
            }
            if let Some(out) = &mut states {
                fight.units().try_for_each(|unit| out.json_line(&unit.state(fight.seconds())))?;
            }
            if let Some(out) = &mut trace {
                fight.events.iter().try_for_each(|event| out.json_line(event))?;
            }
            if let Some(account) = &mut account {
                account.tell(&fight.events)?;
            }
            let mut outputs = states.iter().chain(&trace).chain(account.as_ref().map(|account| &account.out));
            if !outputs.any(Output::is_open) && scenario.plan.expectations.is_empty() {
                break;
            }
        }

        let verdict = judge.verdict();
        let account = account.map(|account| account.close(&fight, &tally, verdict.as_ref().map_or(0, |&held| held)));
        Output::finish([states, trace, account.transpose()?])?;
        Ok(verdict.map_or_else(
            |failure| {
                complain(&failure.to_string());
                ExitCode::FAILURE
            },
            |_| ExitCode::SUCCESS,
        ))
    }
}
