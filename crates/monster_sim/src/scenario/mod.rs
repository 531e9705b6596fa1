//! A scenario, and reading one from a file.

pub(crate) mod arrivals;
mod base;
pub(crate) mod expect;
pub(crate) mod labels;
pub(crate) mod limits;
pub(crate) mod orders;
pub(crate) mod plan;
mod reader;
pub(crate) mod script;
mod settings;
pub(crate) mod sites;
pub(crate) mod units;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use bevy_monster_ai::{
    Map, MonsterAiSettings, Tables,
    input::{Document, Fields, LoadError, Node},
    simulator,
};

use self::{
    expect::Expectation,
    plan::Plan,
    reader::Reader,
    units::{PlayerSpawn, Spawn},
};

const FIELDS: [&str; 11] =
    ["based_on", "kit", "duration", "seed", "map", "sites", "settings", "spawns", "players", "script", "expect"];

/// A fight to play: tables, a map, units, a script and expectations, checked together. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) tables: Tables,
    /// The same, without its `kit`.
    shared_tables: Tables,
    pub(crate) settings: MonsterAiSettings,
    pub(crate) plan: Arc<Plan>,
    /// The file that has its tables, if it was read from disk.
    pub(crate) source: Option<PathBuf>,
    /// Whether that file has no field of a scenario.
    pub(crate) is_only_tables: bool,
}

/// What a file may hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Accept {
    Scenario,
    TablesToo,
}

impl Scenario {
    /// Reads a scenario file, with the tables and the map that it names.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::open(path.as_ref(), Accept::Scenario)
    }

    /// Reads the text of a scenario that names no other file.
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        Self::read(&Document::parse("<scenario>", text)?, None, Accept::Scenario, &|node| base::load(node, None))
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

    /// Reads a file that holds either a scenario or only tables.
    pub(crate) fn load_any(path: &Path) -> Result<Self, LoadError> {
        Self::open(path, Accept::TablesToo)
    }

    /// The scenario that these fields make, if it is based on this one.
    pub(crate) fn with_fields(&self, fields: &str) -> Result<Self, String> {
        let document = Document::parse("<scenario>", &format!("(based_on: \"\", {fields})"));
        let base = |_: Node| Some(Self { tables: self.shared_tables.clone(), ..self.clone() });
        let scenario = document.and_then(|document| Self::read(&document, None, Accept::Scenario, &base));
        scenario.map_err(|error| error.to_string())
    }

    fn open(path: &Path, accept: Accept) -> Result<Self, LoadError> {
        Self::read(&Document::load(path)?, Some(path), accept, &|node| base::load(node, Some(path)))
    }

    /// `find_base` gives the scenario that `based_on` names.
    fn read(
        document: &Document,
        path: Option<&Path>,
        accept: Accept,
        find_base: &dyn Fn(Node) -> Option<Self>,
    ) -> Result<Self, LoadError> {
        let (tables, (base, fight)) = Tables::read(document, &FIELDS, |tables, root| {
            if accept == Accept::TablesToo && FIELDS.iter().all(|field| root.get(field).is_none()) {
                return Some((None, None));
            }
            let Some(node) = root.get("based_on") else {
                base::refuse_kit(root)?;
                return Some((None, Some(read_fight(tables, root, None)?)));
            };
            base::refuse_own_tables(root)?;
            let mut base = find_base(node)?;
            if let Some(kit) = root.get("kit") {
                base.tables = simulator::with_kit(&base.tables, kit)?;
            }
            let fight = read_fight(&simulator::based_on(tables, &base.tables), root, Some(&base))?;
            Some((Some(base), Some(fight)))
        })?;
        let (shared_tables, tables, source) = match base {
            Some(base) => (base.shared_tables, simulator::based_on(&tables, &base.tables), base.source),
            None => (tables.clone(), tables, path.map(Into::into)),
        };
        let (is_only_tables, (settings, plan)) = (fight.is_none(), fight.unwrap_or_default());
        let tables = plan.map.iter().try_fold(tables, |tables, map| simulator::with_objects_of(tables, map))?;
        Ok(Self { tables, shared_tables, settings, plan: Arc::new(plan), source, is_only_tables })
    }
}

fn read_fight(tables: &Tables, root: &Fields, base: Option<&Scenario>) -> Option<(MonsterAiSettings, Plan)> {
    let inherited = base.map(|base| base.settings.clone()).unwrap_or_default();
    let mut settings =
        root.get("settings").and_then(|node| settings::read(node, inherited.clone())).unwrap_or(inherited);
    settings.seed = root.or("seed", 0, |node| node.integer(0..=u64::MAX));
    let duration = root.require("duration").and_then(Node::seconds);
    let own_map = root.get("map").and_then(|node| simulator::read_map(node, tables, settings.plane));
    let map = own_map.or_else(|| Some(Map::clone(base?.plan.map.as_ref()?).without_objects())).map(Arc::new);
    let tables = &map.iter().try_fold(tables.clone(), |tables, map| simulator::with_objects_of(tables, map)).ok()?;
    let sites = sites::read(root, tables, settings.plane);
    let mut reader = Reader::new(tables, map.as_deref(), &sites, settings.step, duration);

    let spawns: Vec<_> = root.list("spawns").into_iter().filter_map(|node| Spawn::read(node, &mut reader)).collect();
    if let Some(node) = root.get("spawns") {
        simulator::check_packs(node, tables, spawns.iter().map(|spawn| &spawn.choice));
    }
    let players: Vec<_> =
        root.list("players").into_iter().filter_map(|node| PlayerSpawn::read(node, &mut reader)).collect();
    let script = script::read(root.list("script"), &mut reader);
    let listed = root.get("expect").map(|node| node.items_up_to(limits::EXPECTATIONS)).unwrap_or_default();
    let expectations = listed.into_iter().filter_map(|node| Expectation::read(node, &reader)).collect();

    let (last_step, labels) = (reader.last_step?, Arc::new(reader.labels));
    let end = settings.step * last_step as u32;
    let plan = Plan { duration: duration?, last_step, end, map, sites, labels, spawns, players, script, expectations };
    let units = arrivals::arrivals(tables, &plan).iter().map(|group| group.units).fold(0, u64::saturating_add);
    limits::check(root.get("duration")?, last_step + 1, units);
    Some((settings, plan))
}
