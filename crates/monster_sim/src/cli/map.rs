//! `monster-sim map`.

use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use bevy_monster_ai::{Map, Plane, Section, Tables, input::suggest, simulator};

use super::{
    contents::Contents,
    output::Output,
    problem::{Problem, advised, complain},
};
use crate::text::{counted, point};

#[derive(clap::Args)]
pub(super) struct ShowMap {
    /// A Tiled, LDtk or text map, a site's file, or a scenario
    file: PathBuf,
    /// The tables that say which objects of a map are monsters
    #[arg(long, value_name = "FILE")]
    tables: Option<PathBuf>,
    /// Of an LDtk project, the level [default: the first]
    #[arg(long, value_name = "NAME")]
    level: Option<String>,
    /// More fields of `File`, such as 'walls: [Layer("Rock")], monsters: {"Mob": "wolf"}'
    #[arg(long, value_name = "FIELDS")]
    with: Option<String>,
    /// Of a scenario, one of its `sites`
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

impl ShowMap {
    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let (map, tables, plane) = self.read()?;
        let map = map.ok_or_else(|| format!("{} has no map", self.file.display()))?;
        let mut out = Output::stdout();
        out.write(map.to_text(plane))?;
        Output::finish([Some(out)])?;
        tables.iter().flat_map(Tables::warnings).for_each(|warning| complain(&warning.to_string()));
        complain(&tables.map_or_else(|| list_objects(&map), |tables| list_spawns(&tables)));
        Ok(ExitCode::SUCCESS)
    }

    /// The map, and tables that have its spawn points.
    fn read(&self) -> Result<(Option<Map>, Option<Tables>, Plane), Problem> {
        let tables = self.tables.as_deref().map(Contents::tables).transpose()?;
        if self.level.is_some() || self.with.is_some() {
            let level = self.level.iter().map(|level| format!("level: {level:?}, "));
            let map = Map::load_with(&self.file, &String::from_iter(level.chain(self.with.clone())), Plane::Xy)?;
            let tables = tables
                .map(|tables| simulator::with_objects_of(simulator::based_on(&Tables::default(), &tables), &map))
                .transpose()?;
            return Ok((Some(map), tables, Plane::Xy));
        }
        match (Contents::of(&self.file, tables.as_ref())?, &self.site) {
            (Contents::Scenario(scenario), Some(name)) => {
                let sites = &scenario.plan.sites;
                let advice = || suggest(name, sites.iter().map(|it| it.site.name()));
                let found = sites.iter().find(|it| it.site.name() == name);
                let found = found.ok_or_else(|| advised(format!("the scenario has no site {name:?}"), advice()))?;
                Ok((found.site.map().cloned(), Some(found.tables.clone()), scenario.settings.plane))
            }
            (Contents::Scenario(scenario), None) => {
                Ok((scenario.plan.map.as_deref().cloned(), Some(scenario.tables), scenario.settings.plane))
            }
            (Contents::Site(..), Some(_)) => Err(String::from("`--site` is for a scenario").into()),
            (Contents::Site(site, tables), None) => Ok((site.map().cloned(), tables, Plane::Xy)),
        }
    }
}

fn list_spawns(tables: &Tables) -> String {
    let points: Vec<_> = tables.origins().take(tables.names(Section::SpawnPoints).count()).collect();
    let lines = points.iter().map(|origin| {
        let names = origin.monsters().filter_map(|id| tables.identify(id)).map(|(_, name)| name);
        format!(
            "{} at {}: name: {:?}, {}\n",
            Vec::from_iter(names).join(" or "),
            point(origin.at),
            origin.name,
            simulator::write_origin(origin)
        )
    });
    String::from_iter(lines) + &counted(points.len(), "spawn point")
}

/// With no tables, any object that has a type or a name may be a monster.
fn list_objects(map: &Map) -> String {
    let (mut lines, mut counts) = (String::new(), BTreeMap::<_, usize>::new());
    for object in map.objects().filter(|object| !object.kind.is_empty() || !object.name.is_empty()) {
        let word = if object.kind.is_empty() { object.name } else { object.kind };
        let name = if object.name.is_empty() || object.name == word {
            String::new()
        } else {
            format!(": name: {:?}", object.name)
        };
        lines += &format!("{} at {}{name}\n", word.escape_debug(), point(object.at));
        *counts.entry(word).or_default() += 1;
    }
    if counts.is_empty() {
        return counted(0, "spawn point");
    }
    let counts =
        Vec::from_iter(counts.iter().map(|(word, count)| format!("{count} {}", word.escape_debug()))).join(", ");
    format!("{lines}objects: {counts}\nThose that name a monster are spawn points; `--tables FILE` lists just those.")
}
