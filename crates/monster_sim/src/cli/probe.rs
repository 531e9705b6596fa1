//! `monster-sim probe`.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::ExitCode,
};

use bevy_monster_ai::{Section, Tables, input::suggest};
use rayon::prelude::*;

use super::{
    common::{Threads, load_with, progress_bar},
    output::{Output, Outputs},
    problem::{Problem, advised},
};
use crate::{
    Scenario,
    probe::{
        FreeKill, Verdict, probe,
        subject::{Subject, subjects},
    },
    replay::Replay,
    text::{counted, point},
};

#[derive(clap::Args)]
pub(super) struct Probe {
    /// A scenario, for its tables, map, settings and spawns; or a table file, for open ground
    scenario: PathBuf,
    /// The monsters to probe, by name or id [default: all]
    #[arg(long, value_name = "LIST", value_delimiter = ',')]
    monsters: Vec<String>,
    /// How many variations of each trick to try on each monster at each place
    #[arg(long, value_name = "N", default_value_t = 40, value_parser = clap::value_parser!(u32).range(1..=100_000))]
    tries: u32,
    /// At how many of the places where it spawns to probe each monster
    #[arg(long, value_name = "N", default_value_t = 8, value_parser = clap::value_parser!(u16).range(1..))]
    places: u16,
    /// Use this seed instead of the scenario's
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    threads: Threads,
    /// The folder for the scenarios of the kills that are found
    #[arg(long, value_name = "DIR", default_value = "free-kills")]
    out: PathBuf,
    /// Beside each scenario, also write a page that replays the kill
    #[arg(long)]
    html: bool,
}

impl Probe {
    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let mut scenario = load_with(&self.scenario, Scenario::load_any)?;
        scenario.settings.seed = self.seed.unwrap_or(scenario.settings.seed);
        if self.out.exists() && !self.out.is_dir() {
            return Err(format!("cannot write into {}: it is not a folder", self.out.display()).into());
        }
        let subjects = subjects(&scenario, &self.entries(&scenario.tables)?, self.places.into());

        let progress = progress_bar(subjects.len() as u64, "monsters");
        let judge = |subject| probe(&scenario, subject, self.tries).inspect(|_| progress.inc(1));
        let verdicts: Result<Vec<_>, _> = self.threads.pool()?.install(|| subjects.par_iter().map(judge).collect());
        progress.finish_and_clear();
        self.report(&scenario, subjects.iter().zip(verdicts?))
    }

    /// The ids of the monsters to probe.
    fn entries(&self, tables: &Tables) -> Result<Vec<u32>, Problem> {
        let mut names: Vec<_> = self.monsters.iter().map(|name| name.trim()).collect();
        if names.is_empty() {
            names.extend(tables.names(Section::Monsters));
        }
        let find = |name: &str| {
            let found = tables.identify(name).or_else(|| tables.identify(name.parse::<u32>().ok()?));
            let advice = || suggest(name, tables.names(Section::Monsters));
            found.map(|(id, _)| id).ok_or_else(|| advised(format!("unknown monster {name:?}"), advice()))
        };
        let ids: BTreeSet<_> = names.into_iter().map(find).collect::<Result<_, _>>()?;
        if ids.is_empty() {
            Err("the tables have no monster to probe".to_owned().into())
        } else {
            Ok(Vec::from_iter(ids))
        }
    }

    fn report<'a>(
        &self,
        scenario: &Scenario,
        verdicts: impl Iterator<Item = (&'a Subject, Verdict)>,
    ) -> Result<ExitCode, Problem> {
        let (mut outputs, mut stdout) = (Outputs::new(scenario.tables.files()), Output::stdout());
        let (mut probed, mut exempt, mut stems, mut all_fights) =
            (BTreeSet::new(), BTreeSet::new(), BTreeSet::new(), 0);
        for (subject, verdict) in verdicts {
            let kills = match verdict {
                Verdict::Exempt(reason) => {
                    exempt.insert((&subject.name, reason, subject.entry));
                    continue;
                }
                Verdict::Probed { fights, kills } => {
                    all_fights += fights;
                    kills
                }
            };
            probed.insert(subject.entry);
            for kill in kills {
                let (path, story) = (self.out.join(file_name(subject, &kill, &mut stems)), story(subject, &kill));
                let mut write = |path: &Path, text: String, stdout: &mut Output| {
                    let mut file = outputs.open(Some(path))?;
                    file.iter_mut().try_for_each(|file| file.write(&text))?;
                    Output::finish([file])?;
                    stdout.write(format!("  {}\n", path.display()))
                };
                stdout.write(format!("free kill: {story}\n"))?;
                write(&path, self.scenario_text(scenario, &story, &kill)?, &mut stdout)?;
                if self.html {
                    let page = Replay::of(&format!("a free kill: {story}"), &scenario.with_fields(&kill.fields)?)?;
                    write(&path.with_extension("html"), page, &mut stdout)?;
                }
            }
        }
        for (name, reason, entry) in exempt {
            let extent = if probed.contains(&entry) { " at some of its places" } else { "" };
            stdout.write(format!("not probed{extent}: {name} {reason}\n"))?;
        }
        let found = if stems.is_empty() { "no free kill".into() } else { counted(stems.len(), "free kill") };
        let (monsters, fights) = (counted(probed.len(), "monster"), counted(all_fights as usize, "fight"));
        stdout.write(format!("{monsters} probed in {fights}: {found}\n"))?;
        Output::finish([Some(stdout)])?;
        Ok(if stems.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }

    fn scenario_text(&self, scenario: &Scenario, story: &str, kill: &FreeKill) -> Result<String, String> {
        let source = scenario.source.as_deref().unwrap_or(&self.scenario);
        let from_out = |source: &Path| {
            fs::create_dir_all(&self.out)?;
            let (source, out) = (source.canonicalize()?, self.out.canonicalize()?);
            Ok(pathdiff::diff_paths(&source, out).unwrap_or(source))
        };
        let base = from_out(source)
            .map_err(|error: std::io::Error| format!("cannot write into {}: {error}", self.out.display()))?;
        Ok(format!(
            "// A free kill: {}.\n// Its expectations hold for as long as the trick works.\nScenario(\n    based_on: {:?},\n{})\n",
            story.escape_debug(),
            base.to_string_lossy(),
            kill.fields
        ))
    }
}

fn story(subject: &Subject, kill: &FreeKill) -> String {
    let (_, trick) = kill.trick.words();
    format!("{} at {}, by {trick}; the player is unharmed after {} s", subject.name, point(subject.at), kill.seconds)
}

/// A name that any file system takes, and that is not among the `taken`.
fn file_name(subject: &Subject, kill: &FreeKill, taken: &mut BTreeSet<String>) -> String {
    let letters = subject.name.to_lowercase().replace(|letter: char| !letter.is_alphanumeric(), "_");
    let stem = format!("{}_{}", String::from_iter(letters.chars().take(40)), kill.trick.words().0);
    let mut names = [stem.clone()].into_iter().chain((2..).map(|number| format!("{stem}_{number}")));
    format!("{}.ron", names.find(|name| taken.insert(name.clone())).unwrap_or(stem))
}
