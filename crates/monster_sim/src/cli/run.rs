//! `monster-sim run`.

use std::{path::PathBuf, process::ExitCode};

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::{
    common::{Threads, load},
    output::{Output, Outputs},
    problem::{Problem, advised, complain},
    summary::summary,
};
use crate::{
    Scenario,
    fight::{
        Fight,
        event::{Event, What},
        judge::Judge,
        tally::Tally,
    },
    text::counted,
};

const MOST_TOLD: usize = 100;
const MOST_TOLD_IN_A_STEP: usize = 12;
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
        let mut account =
            outputs.stdout().map(|out| Account { out, unit: self.explain.as_deref(), told: 0, untold: 0 });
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

/// The fight, or one unit's part in it, in sentences.
struct Account<'a> {
    out: Output,
    unit: Option<&'a str>,
    told: usize,
    untold: usize,
}

/// Leaves out what another sentence or the summary already tells.
fn is_news(event: &Event) -> bool {
    match event.what {
        What::Spawned { .. } => event.t > 0.0,
        What::CombatChanged { combat } => !combat || event.why.reason.to_string() != "saw",
        What::TargetChanged { ref target } => target.is_some() && event.why.ally.is_none(),
        What::RuleFired { .. } | What::EffectChanged { .. } | What::Halted {} | What::Despawned {} => false,
        What::Fault {} => false,
        _ => true,
    }
}

impl Account<'_> {
    fn tell(&mut self, events: &[Event]) -> Result<(), String> {
        let room = if self.unit.is_some() { usize::MAX } else { MOST_TOLD.min(self.told + MOST_TOLD_IN_A_STEP) };
        for event in events.iter().filter(|event| event.is_decision()) {
            if !self.unit.map_or_else(|| is_news(event), |unit| event.is_of(unit)) {
                continue;
            }
            if self.told < room {
                self.told += 1;
                self.out.write(event.sentence() + "\n")?;
            } else {
                self.untold += 1;
            }
        }
        Ok(())
    }

    fn close(mut self, fight: &Fight, tally: &Tally, held: usize) -> Result<Output, String> {
        if self.untold > 0 {
            let more = counted(self.untold, "more event");
            self.out.write(format!("          ... and {more}: --explain UNIT follows one unit, --trace has all.\n"))?;
        }
        match self.unit {
            Some(unit) if fight.cast().named(unit).is_none() && self.out.is_open() => {
                return Err(format!("no unit {unit:?} appears in the fight"));
            }
            Some(unit) if self.told == 0 => self.out.write(format!("{unit} decides nothing.\n"))?,
            Some(_) => {}
            None => self.out.write(format!("{}{}", if self.told > 0 { "\n" } else { "" }, summary(fight, tally)))?,
        }
        if held > 0 {
            self.out.write(format!("\n{} held.\n", counted(held, "expectation")))?;
        }
        Ok(self.out)
    }
}
