//! Spawn points and waves.

use std::{collections::BTreeMap, sync::Arc};

use glam::Vec2;
use monster_ron::{Document, Fields, LoadError, MAX_ENTRIES, MAX_ITEMS, Node, near_miss};

use super::{
    entries::{MAX_LIST, Unique, items, or_never, period, shared_name, time_span},
    packs,
};
use crate::tables::{
    names::{Level, Rank},
    set::{TableSet, Tables},
    spawning::{Choice, Idle, Outfit, PointSource, SpawnDef, SpawnPointDef, Spawns, Spread, WaveDef},
};

const SPAWN_FIELDS: [&str; 12] =
    ["monster", "level", "rank", "count", "at", "area", "effects", "pack", "wander", "patrol", "march", "facing"];
const MAX_WAYPOINTS: usize = 1000;
const MAX_TIMES: u32 = 1_000_000;
const RESPAWN: u32 = 30_000;

impl Spawns {
    /// The sections of a table file that a site's file can have too.
    pub(crate) const SECTIONS: [&str; 3] = ["spawn_points", "waves", "packs"];

    /// Only some of the files may have `packs` as a section of ours.
    pub(crate) fn read(files: &[Fields], with_packs: &[Fields], set: &TableSet) -> Self {
        let points = SpawnPointDef::read_all(items(files, "spawn_points", MAX_ITEMS), PointSource::File, set);
        let mut spawns = Self { points, waves: read_waves(files, set), ..Self::default() };
        packs::read(with_packs, &mut spawns);
        spawns
    }
}

impl SpawnPointDef {
    pub(crate) fn fields() -> Vec<&'static str> {
        [&["name", "respawn", "grace", "active_within"], &SPAWN_FIELDS[..]].concat()
    }

    pub(crate) fn read_all<'a>(nodes: Vec<Node<'a>>, source: PointSource, set: &TableSet) -> Vec<Self> {
        let (known, mut names, mut units) = (Self::fields(), Unique::new("spawn point"), 0);
        let read = |node: Node<'a>| {
            let fields = node.entry("spawn point", &known)?;
            let name = if source == PointSource::Game { fields.require("name") } else { fields.get("name") };
            let name = name.and_then(|node| names.read(node)).unwrap_or_default();
            let respawn = fields.get_even_none("respawn").map_or(Some((RESPAWN, RESPAWN)), respawn);
            let (grace, active_within) =
                (fields.or("grace", 0, Node::millis), fields.get("active_within").and_then(Node::distance));
            let spawn = spawn(&fields, &mut units, set)?;
            let factions = spawn.monster.all().filter_map(|id| set.faction(&set.monsters.get(id)?.faction));
            let enemies = factions.fold(0, |enemies, faction| enemies | set.factions[faction].hostile);
            Some(Self {
                name,
                is_named: fields.get("name").is_some(),
                spawn,
                respawn,
                grace,
                active_within,
                enemies,
                source,
            })
        };
        let mut points: Vec<_> = nodes.into_iter().filter_map(read).collect();
        name_the_rest(points.iter_mut().map(|point| (&mut point.name, *point.spawn.monster.first())), &names, set);
        points
    }

    /// Reads one that the game has built.
    pub(crate) fn parse(text: &str, tables: &Tables) -> Result<Self, LoadError> {
        let read =
            |document: Document| document.read(|roots| Self::read_all(roots, PointSource::Game, &tables.0).pop());
        Document::parse("", text)
            .and_then(read)
            .map(|(point, _)| point)
            .map_err(|error| error.without_lines_in("".as_ref()))
    }
}

fn respawn(node: Node) -> Option<(u32, u32)> {
    or_never(node, "respawn time", time_span)?
}

fn read_waves(files: &[Fields], set: &TableSet) -> Vec<WaveDef> {
    let known = [&["name", "start", "times", "every", "spawns"], &SPAWN_FIELDS[..]].concat();
    let mut names = Unique::new("wave");
    let mut waves = Vec::new();
    for fields in items(files, "waves", MAX_ENTRIES).into_iter().filter_map(|node| node.entry("wave", &known)) {
        let times = fields.or("times", 1, |node| node.integer(1..=MAX_TIMES));
        let every = if times > 1 { fields.require("every") } else { fields.get("every") };
        if let Some(node) = every.filter(|_| fields.get("times").is_none()) {
            node.warn("the wave comes once, because it has no `times`");
        }
        if fields.get("name").or(fields.get("start")).is_none() {
            fields.node().warn("the wave has no `start`, and no `name` for the game to start it by");
        }
        waves.push(WaveDef {
            name: fields.get("name").and_then(|node| names.read(node)).unwrap_or_default(),
            is_named: fields.get("name").is_some(),
            start: fields.get("start").and_then(Node::millis),
            times,
            every: every.and_then(period).unwrap_or(0),
            spawns: wave_spawns(&fields, set),
        });
    }
    let led = waves.iter_mut().filter_map(|wave| Some((&mut wave.name, *wave.spawns.first()?.monster.first())));
    name_the_rest(led, &names, set);
    waves
}

/// A wave of one kind of monster has the fields of a spawn itself.
fn wave_spawns(wave: &Fields, set: &TableSet) -> Vec<SpawnDef> {
    let mut units = 0;
    let listed = wave.list("spawns");
    if listed.is_empty() {
        return spawn(wave, &mut units, set).into_iter().collect();
    }
    for stray in SPAWN_FIELDS.iter().filter_map(|name| wave.get(name)) {
        stray.error_with("a wave with `spawns` has no such field of its own", "move it into each of the spawns");
    }
    listed.into_iter().filter_map(|node| spawn(&node.fields(&SPAWN_FIELDS)?, &mut units, set)).collect()
}

/// Names each entry that has no name after its monster: "wolf 1", "wolf 2". Entries of other monsters can then come
/// and go without changing it.
fn name_the_rest<'a>(entries: impl Iterator<Item = (&'a mut Arc<str>, u32)>, taken: &Unique<Arc<str>>, set: &TableSet) {
    let mut counts = BTreeMap::<u32, u32>::new();
    for (name, monster) in entries.filter(|(name, _)| name.is_empty()) {
        let Some(def) = set.monsters.get(&monster) else { continue };
        let count = counts.entry(monster).or_default();
        while name.is_empty() || taken.has(name) {
            *count += 1;
            *name = format!("{} {count}", def.name).into();
        }
    }
}

/// Adds its count to `units`, the number that appear together with it.
fn spawn(fields: &Fields, units: &mut u64, set: &TableSet) -> Option<SpawnDef> {
    let monster = fields.require("monster").and_then(|node| Choice::read(node, |node| set.read_monster(node)));
    let at = fields.require("at").and_then(Node::point);
    let count = fields.or("count", 1, |node| node.integer(1..=Tables::MAX_UNITS));
    let limit = u64::from(Tables::MAX_UNITS);
    if *units <= limit && *units + u64::from(count) > limit {
        let node = fields.get("count").unwrap_or(fields.node());
        node.error(format_args!("together with those before it, that is more than the limit of {limit} units"));
    }
    *units += u64::from(count);
    let (area, outfit) =
        (fields.or("area", Spread::Disc(0.0), spread), Outfit::read(fields, set, &|node| node.point()));
    Some(SpawnDef { monster: monster?, outfit, count, at: at.unwrap_or_default(), area })
}

/// A radius, or a width, a height and perhaps an angle.
fn spread(node: Node) -> Option<Spread> {
    let is_round = node.is_call_of("Ellipse");
    if !is_round && near_miss(node.written().split('(').next()?, ["Ellipse"].into_iter()).is_some() {
        node.unknown("shape", ["Ellipse"]);
        return None;
    }
    let (width, height, degrees) = match node.tuple()[..] {
        [width, height] => (width, height, Some(0.0)),
        [width, height, degrees] => (width, height, degrees.number(-360.0..=360.0)),
        _ if is_round => return node.args::<2>().and(None),
        _ => return node.distance().map(Spread::Disc),
    };
    let (size, degrees) = (width.distance().zip(height.distance())?.into(), degrees? as f32);
    Some(if is_round { Spread::Ellipse(size, degrees) } else { Spread::Rectangle(size, degrees) })
}

/// One level, or the lowest and the highest.
fn levels(node: Node) -> Option<(Level, Level)> {
    let [lowest, highest] = node.tuple()[..] else { return Level::read(node).map(|level| (level, level)) };
    let (lowest, highest) = Level::read(lowest).zip(Level::read(highest))?;
    if lowest > highest {
        node.error_with("the range runs backwards", format_args!("write ({highest}, {lowest})"));
    }
    Some((lowest, highest))
}

type ReadPoint<'a> = &'a dyn Fn(Node) -> Option<Vec2>;

impl Outfit {
    pub(crate) fn read(fields: &Fields, set: &TableSet, point: ReadPoint) -> Self {
        let effect =
            |node: Node| if node.is_none() { Some(None) } else { Some(Some(set.read_effect(node)?.name.clone())) };
        let effects = fields.list_up_to("effects", MAX_LIST).into_iter();
        Self {
            levels: fields.or("level", (Level::FIRST, Level::FIRST), levels),
            rank: fields.or("rank", Choice::only(Rank::Normal), |node| Choice::read(node, |node| set.read_rank(node))),
            effects: effects.filter_map(|node| Choice::read(node, effect)).collect(),
            idle: idle(fields, point),
            facing: fields.get("facing").and_then(|node| node.number(-360.0..=360.0)).map(|angle| angle as f32),
            pack: fields.get("pack").and_then(shared_name),
        }
    }
}

fn idle(fields: &Fields, point: ReadPoint) -> Idle {
    let ways = ["wander", "patrol", "march"].map(|name| fields.get(name).filter(|node| !node.items().is_empty()));
    for extra in ways.iter().flatten().skip(1) {
        extra.error("give only one of `wander`, `patrol` and `march`");
    }
    let [wander, patrol, march] = ways;
    let wander = wander.and_then(Node::distance).map(Idle::Wander);
    wander
        .or(patrol.map(|node| route(node, point)))
        .or(march.and_then(Node::coordinate).map(Idle::March))
        .unwrap_or_default()
}

fn route(node: Node, point: ReadPoint) -> Idle {
    let points = match node.items_up_to(MAX_WAYPOINTS) {
        // Either one bare point, or a mistake that reading it as one explains.
        items if items.first().is_none_or(|first| first.is_number()) => vec![node],
        items => items,
    };
    Idle::Patrol(points.into_iter().filter_map(point).collect())
}
