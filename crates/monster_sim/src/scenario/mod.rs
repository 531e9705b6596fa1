//! A scenario, and reading one from a file.

pub(crate) mod arrivals;
pub(crate) mod expect;
pub(crate) mod labels;
pub(crate) mod limits;
pub(crate) mod plan;
mod reader;
pub(crate) mod script;
mod settings;
pub(crate) mod units;

use std::{path::Path, sync::Arc, time::Duration};

use bevy_monster_ai::{
    Map, MonsterAiSettings, Tables,
    input::{Document, Fields, LoadError, Node},
};

use self::{
    expect::Expectation,
    plan::Plan,
    reader::Reader,
    units::{PlayerSpawn, Spawn},
};

const FIELDS: [&str; 8] = ["duration", "seed", "map", "settings", "spawns", "players", "script", "expect"];

/// A fight to play: tables, a map, units, a script and expectations, checked together. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) tables: Tables,
    pub(crate) settings: MonsterAiSettings,
    pub(crate) plan: Arc<Plan>,
}

impl Scenario {
    /// Reads a scenario file, with the tables and the map that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::from_document(&Document::load(path)?)
    }

    /// Reads the text of a scenario that names no other file.
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        Self::from_document(&Document::parse("<scenario>", text)?)
    }

    /// The built-in demo: three heroes raid a goblin camp.
    pub fn demo() -> Self {
        Self::parse(include_str!("../../embedded/demo.ron")).expect("the demo is a valid scenario")
    }

    /// The same scenario with other random rolls.
    pub fn with_seed(mut self, seed: u64) -> Self {
        self.settings.seed = seed;
        self
    }

    /// How long it is meant to run. Its last step is at or before this time.
    pub fn duration(&self) -> Duration {
        self.plan.duration
    }

    /// Its tables, which also list the files that were read and the warnings about them.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    fn from_document(document: &Document) -> Result<Self, LoadError> {
        let (tables, (settings, plan)) = Tables::read(document, &FIELDS, read)?;
        Ok(Self { tables, settings, plan: Arc::new(plan) })
    }

    /// Reads a file that holds either a scenario or only tables, and says whether it is a scenario.
    pub(crate) fn check(path: &Path) -> Result<(Tables, bool), LoadError> {
        Tables::read(&Document::load(path)?, &FIELDS, |tables, root| {
            let is_scenario = FIELDS.iter().any(|field| root.get(field).is_some());
            if is_scenario { read(tables, root).map(|_| true) } else { Some(false) }
        })
    }
}

fn read(tables: &Tables, root: &Fields) -> Option<(MonsterAiSettings, Plan)> {
    let mut settings = root.get("settings").and_then(settings::read).unwrap_or_default();
    settings.seed = root.or("seed", 0, |node| node.integer(0..=u64::MAX));
    let duration = root.require("duration").and_then(Node::seconds);
    let map = root.get("map").and_then(|node| Map::read(node, settings.plane));
    let mut reader = Reader::new(tables, map.as_ref(), settings.step, duration);

    let spawns: Vec<_> = root.list("spawns").into_iter().filter_map(|node| Spawn::read(node, &mut reader)).collect();
    let players: Vec<_> =
        root.list("players").into_iter().filter_map(|node| PlayerSpawn::read(node, &mut reader)).collect();
    let script = script::read(root.list("script"), &mut reader);
    let listed = root.get("expect").map(|node| node.items_up_to(limits::EXPECTATIONS)).unwrap_or_default();
    let expectations = listed.into_iter().filter_map(|node| Expectation::read(node, &reader)).collect();

    let (last_step, labels) = (reader.last_step?, Arc::new(reader.labels));
    let (end, map) = (settings.step * last_step as u32, map.map(Arc::new));
    let plan = Plan { duration: duration?, last_step, end, map, labels, spawns, players, script, expectations };
    let units = arrivals::arrivals(tables, &plan).iter().map(|group| group.units).fold(0, u64::saturating_add);
    limits::check(root.get("duration")?, last_step + 1, units);
    Some((settings, plan))
}
