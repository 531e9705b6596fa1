//! `monster-sim run`.

use std::{
    ffi::OsStr,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
    time::Duration,
};

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use super::{
    account::Account,
    common::{Threads, load},
    output::{Output, Outputs},
    problem::{Problem, advised, complain},
};
use crate::{
    Scenario,
    fight::{Fight, event::EventData, judge::Judge},
    replay::Replay,
    text::counted,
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
    /// Write one page that replays the fight in a browser; `-` is standard output
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Tell this unit's decisions, instead of the whole fight
    #[arg(long, value_name = "UNIT")]
    explain: Option<String>,
    /// With --save: after the first step at or after this time, in seconds
    #[arg(long, value_name = "TIME", requires = "save", value_parser = seconds)]
    save_at: Option<Duration>,
    /// Also write the state of the fight at --save-at to this file
    #[arg(long, value_name = "FILE", requires = "save_at")]
    save: Option<PathBuf>,
    /// Play only the steps after the one that this file was saved at
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

/// Rounded to the millisecond, as times in files are.
fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| (0.0..=1e12).contains(seconds));
    seconds
        .map(|seconds| Duration::from_millis((seconds * 1000.0).round() as u64))
        .ok_or("expected a time in seconds, from 0".into())
}

fn resume(scenario: &Scenario, path: &Path) -> Result<Fight, String> {
    // A device or a pipe may never end.
    let read = |metadata: fs::Metadata| {
        if metadata.is_file() { fs::read(path) } else { Err(std::io::Error::other("it is not a file")) }
    };
    let bytes = fs::metadata(path).and_then(read).map_err(|error| error.to_string());
    bytes
        .and_then(|bytes| Fight::resume(scenario, &bytes))
        .map_err(|why| format!("cannot resume from {}: {why}", path.display()))
}

impl Run {
    /// The fight at its start or where it was saved, and the judge of the steps that are left.
    fn begin<'a>(&self, scenario: &'a Scenario) -> Result<(Fight, Judge<'a>), String> {
        let (mut judge, end) = (Judge::new(scenario), scenario.plan.end);
        if self.save_at.is_some_and(|time| time > end) {
            return Err(format!("--save-at is after the scenario's last step, which is at {} s", end.as_secs_f64()));
        }
        let Some(path) = &self.resume else { return Ok((Fight::new(scenario), judge)) };
        let mut fight = resume(scenario, path)?;
        if self.save_at.is_some_and(|time| time <= fight.time) {
            return Err(format!("--save-at must be after {} s, where the fight is resumed", fight.seconds()));
        }
        self.seed.into_iter().for_each(|seed| fight.reseed(seed));
        if let left_out @ 1.. = judge.begin_after(fight.step) {
            let left_out = counted(left_out, "expectation");
            complain(&format!("note: leaving out {left_out} about the steps up to {} s", fight.seconds()));
        }
        Ok((fight, judge))
    }

    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let mut scenario = self.scenario.as_deref().map_or_else(|| Ok(Scenario::demo()), load)?;
        if let Some(seed) = self.seed {
            scenario = scenario.with_seed(seed);
        }
        let (labels, tables) = (&scenario.plan.labels, &scenario.tables);
        if let Some(unit) = self.explain.as_ref().filter(|unit| !labels.admits(unit, tables)) {
            return Err(advised(format!("unknown unit {unit:?}"), labels.advice(unit, tables)));
        }
        let files = if self.scenario.is_some() { tables.files() } else { &[] };
        let inputs = [files, self.resume.as_slice()].concat();
        let mut outputs = Outputs::new(&inputs);
        let (mut save, mut save_at) = (outputs.open(self.save.as_deref())?, self.save_at);
        let (mut states, mut trace) = (outputs.open(self.states.as_deref())?, outputs.open(self.trace.as_deref())?);
        let mut page = outputs.open(self.html.as_deref())?;
        let name = self.scenario.as_deref().and_then(Path::file_stem).map_or("the demo".into(), OsStr::to_string_lossy);
        let mut replay = page.is_some().then(|| Replay::new(&name, &scenario));
        let mut account = outputs.stdout().map(|out| Account::new(out, self.explain.as_deref()));
        if account.is_none() && self.explain.is_some() {
            return Err("--explain needs standard output, and another output goes there".to_owned().into());
        }
        ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(self.threads.count()).build());

        let (mut fight, mut judge) = self.begin(&scenario)?;
        if self.explain.is_some() || replay.is_some() {
            fight.explain_skills();
        }
        let needs_every_event = trace.is_some() || replay.is_some() || !scenario.plan.expectations.is_empty();
        if needs_every_event {
            fight = fight.with_blows();
        }
        let (mut faults, mut narrates) = (0, true);
        while fight.advance()? {
            judge.watch(&fight);
            for fault in fight.events.iter().filter(|event| matches!(event.what, EventData::Fault {})) {
                faults += 1;
                if faults <= MOST_FAULTS {
                    complain(&format!("warning: at {} s, {}", fault.t, fault.why.reason));
                }
            }
            if let Some(out) = &mut states {
                fight.units().try_for_each(|unit| out.json_line(&unit.state(fight.seconds())))?;
            }
            if let Some(out) = &mut trace {
                fight.events.iter().filter(|event| event.is_in_trace()).try_for_each(|event| out.json_line(event))?;
            }
            replay.iter_mut().try_for_each(|replay| replay.watch(&fight))?;
            if let Some(account) = &mut account {
                account.tell(&fight.events)?;
            }
            if narrates && !needs_every_event && account.as_ref().is_none_or(Account::is_full) {
                fight.stop_narrating();
                narrates = false;
            }
            if let Some(out) = &mut save
                && save_at.take_if(|time| *time <= fight.time).is_some()
            {
                out.write(fight.save()?)?;
            }
            let mut outputs =
                states.iter().chain(&trace).chain(&page).chain(account.as_ref().map(|account| &account.out));
            if !outputs.any(Output::is_open) && scenario.plan.expectations.is_empty() && save_at.is_none() {
                break;
            }
        }

        let verdict = judge.verdict();
        let account =
            account.map(|account| account.close(&fight, fight.tally(), verdict.as_ref().map_or(0, |&held| held)));
        page.iter_mut().zip(replay).try_for_each(|(out, replay)| out.write(replay.page()))?;
        Output::finish([states, trace, page, save, account.transpose()?])?;
        // The process is about to end, and taking a large zone apart first would only delay that.
        std::mem::forget(fight);
        Ok(verdict.map_or_else(
            |failure| {
                complain(&failure.to_string());
                ExitCode::FAILURE
            },
            |_| ExitCode::SUCCESS,
        ))
    }
}
