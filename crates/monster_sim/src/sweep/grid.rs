//! The variations of a scenario that a sweep plays.

use std::sync::Arc;

use bevy_monster_ai::{Level, Rank, input::LoadError, simulator};

use super::bout::Side;
use crate::{
    Scenario,
    scenario::{
        script::{Action, SiteAction},
        units::Spawn,
    },
};

/// One number of one monster, and the values to try for it.
#[derive(Clone, Debug)]
pub(crate) struct Knob {
    pub monster: String,
    pub attribute: String,
    pub values: Vec<f64>,
}

impl Knob {
    pub(crate) fn title(&self) -> String {
        format!("{}.{}", self.monster, self.attribute)
    }
}

/// Every combination of knobs, ranks and levels, in that order. With no ranks or levels, the file's stand.
pub(crate) struct Grid {
    pub scenario: Scenario,
    pub knobs: Vec<Knob>,
    pub ranks: Vec<Rank>,
    pub levels: Vec<Level>,
    /// The labels and monster names that take the level and rank. With none, the heroes' enemies do.
    pub units: Vec<String>,
}

/// One combination.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub values: Vec<f64>,
    pub rank: Option<Rank>,
    pub level: Option<Level>,
}

impl Grid {
    pub(crate) fn len(&self) -> u64 {
        let sides = self.knobs.iter().map(|knob| knob.values.len()).chain([self.ranks.len(), self.levels.len()]);
        sides.fold(1, |all, side| all.saturating_mul(side.max(1) as u64))
    }

    pub(crate) fn setup(&self, mut index: usize) -> Setup {
        let mut digit = |base: usize| {
            let rest = index / base.max(1);
            std::mem::replace(&mut index, rest) % base.max(1)
        };
        let level = self.levels.get(digit(self.levels.len())).copied();
        let rank = self.ranks.get(digit(self.ranks.len())).cloned();
        let mut values: Vec<_> = self.knobs.iter().rev().map(|knob| knob.values[digit(knob.values.len())]).collect();
        values.reverse();
        Setup { values, rank, level }
    }

    /// The names of the columns that tell one setup from another.
    pub(crate) fn axes(&self) -> Vec<String> {
        self.knobs.iter().map(Knob::title).chain(["rank".into(), "level".into()]).collect()
    }

    /// In words, whom the level and rank are for.
    pub(crate) fn subjects(&self) -> String {
        if self.units.is_empty() { "every enemy of the heroes".into() } else { self.units.join(", ") }
    }

    /// Whether the level and rank are for a spawn with this label, monster and side.
    fn takes(&self, label: Option<&str>, monster: u32, side: Option<Side>) -> bool {
        let name = self.scenario.tables.identify(monster).map(|(_, name)| name);
        let named = self.units.iter().any(|unit| label == Some(unit) || name == Some(unit));
        named || self.units.is_empty() && side == Some(Side::Enemies)
    }

    fn takes_spawn(&self, spawn: &Spawn) -> bool {
        let side = Side::of_spawn(&self.scenario.tables, spawn);
        spawn.choice.monsters().any(|monster| self.takes(spawn.label.as_deref(), monster, side))
    }

    fn takes_origin(&self, monster: u32) -> bool {
        self.takes(None, monster, Side::of_monster(&self.scenario.tables, monster))
    }

    /// The scenario as if its files had been edited to say this.
    pub(crate) fn vary(&self, setup: &Setup) -> Result<Scenario, LoadError> {
        let mut scenario = self.scenario.clone();
        for (knob, &value) in self.knobs.iter().zip(&setup.values) {
            scenario.tables = scenario.tables.with_value(&*knob.monster, &knob.attribute, value)?;
        }
        let change = |monster, level: &mut Level, rank: &mut Rank| {
            if self.takes_origin(monster) {
                (*level, *rank) = (setup.level.unwrap_or(*level), setup.rank.as_ref().unwrap_or(rank).clone());
            }
        };
        scenario.tables = scenario.tables.with_spawns(change);
        let plan = Arc::make_mut(&mut scenario.plan);
        for planned in &mut plan.sites {
            simulator::change_spawns(&mut planned.site, &scenario.tables, change)?;
        }
        let mut spawns = Vec::from_iter(&mut plan.spawns);
        for cue in &mut plan.script {
            match &mut cue.action {
                Action::Spawn(spawn) => spawns.push(spawn),
                Action::Site(_, SiteAction::AddSpawnPoint(point, tables))
                    if tables.origins().any(|origin| origin.monsters().any(|monster| self.takes_origin(monster))) =>
                {
                    let levelled =
                        setup.level.iter().fold(point.clone(), |point, level| point.set("level", level.get()));
                    *point = setup.rank.iter().fold(levelled, |point, rank| point.set("rank", rank.name()));
                }
                _ => {}
            }
        }
        for spawn in spawns.into_iter().filter(|spawn| self.takes_spawn(spawn)) {
            (spawn.level, spawn.rank) = (setup.level, setup.rank.clone());
        }
        Ok(scenario)
    }
}

impl Setup {
    /// Its place on each of [`Grid::axes`]; empty where the file's value stands.
    pub(crate) fn keys(&self) -> Vec<String> {
        let rank = self.rank.as_ref().map(Rank::to_string).unwrap_or_default();
        let level = self.level.map(|level| level.to_string()).unwrap_or_default();
        self.values.iter().map(f64::to_string).chain([rank, level]).collect()
    }
}
