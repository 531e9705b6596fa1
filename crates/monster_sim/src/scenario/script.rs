//! The `script` of a scenario.

use std::{sync::Arc, time::Duration};

use bevy_ecs::entity::Entity;
use bevy_monster_ai::{
    Cell, DamageKind, Order, Section, Site, Tables,
    build::Value,
    input::{Fields, Node},
};
use glam::{IVec2, Vec2};

use super::{
    labels::{Bearer, Label},
    orders::{self, ScriptOrder, Shared},
    reader::Reader,
    sites::SiteIndex,
    units::Spawn,
};

pub(super) const LARGEST_AMOUNT: f64 = 1e15;

/// The actions that are no orders of the plugin, or are written otherwise than the order is declared, with their fields. Those of
/// `Spawn` are a spawn's.
const ACTIONS: &[(&str, &[&str])] = &[
    ("Hit", &["by", "target", "damage", "kind", "element"]),
    ("Walk", &["unit", "to", "speed"]),
    ("Teleport", &["unit", "to", "site"]),
    ("Despawn", &["unit"]),
    ("Heal", &["by", "target", "amount"]),
    ("SetHealth", &["unit", "fraction"]),
    ("Taunt", &["by", "target", "duration"]),
    ("Cast", &["unit", "skill", "target", "at", "toward"]),
    ("AddEffect", &["by", "unit", "effect", "lasting"]),
    ("SetAttribute", &["unit", "name", "value"]),
    ("StartWave", &["wave", "site"]),
    ("Noise", &["at", "radius", "by", "site"]),
    ("ResetZone", &[]),
    ("SetCell", &["cell", "to", "site"]),
    ("LoadSite", &["site"]),
    ("UnloadSite", &["site"]),
    ("ResetSite", &["site"]),
    ("PauseSite", &["site"]),
    ("ResumeSite", &["site"]),
    ("AddSpawnPoint", &["site", "point"]),
    ("RemoveSpawnPoint", &["site", "name"]),
    ("Spawn", &[]),
];

#[derive(Clone, Debug)]
pub(crate) struct Cue {
    pub time: Duration,
    pub action: Action,
}

#[derive(Clone, Debug)]
pub(crate) enum Action {
    Unit { unit: Label, by: Option<Label>, deed: UnitAction },
    Spawn(Box<Spawn>),
    Site(SiteIndex, SiteAction),
    Noise { site: SiteIndex, at: Vec2, radius: f32, by: Option<Label> },
    ResetZone,
}

/// What happens to one site.
#[derive(Clone, Debug)]
pub(crate) enum SiteAction {
    Load,
    Unload,
    Reset,
    Pause,
    Resume,
    StartWave(Arc<str>),
    SetCell(IVec2, Cell),
    /// With tables that have only that point.
    AddSpawnPoint(Value, Tables),
    RemoveSpawnPoint(Arc<str>),
}

/// What happens to one unit.
#[derive(Clone, Debug)]
pub(crate) enum UnitAction {
    Hit(DamageKind, f64, Option<Arc<str>>),
    Walk { to: Vec2, speed: f32 },
    Teleport(Vec2, Option<SiteIndex>),
    Despawn,
    Order(ScriptOrder),
}

pub(super) fn read(nodes: Vec<Node>, reader: &mut Reader) -> Vec<Cue> {
    let names = Vec::from_iter(ACTIONS.iter().map(|&(name, _)| name).chain(orders::declared().map(|order| order.name)));
    let mut lines = Vec::new();
    for fields in nodes.into_iter().filter_map(|node| node.entry("script line", &["time", "action"])) {
        let time = fields.require("time").and_then(|node| reader.moment(node)).map(|(time, _)| time);
        let Some(node) = fields.require("action") else { continue };
        let Some(name) = node.variant("action", &names) else { continue };
        // These are read first, so that any line can use their labels and names.
        let early = match name {
            "Spawn" => Some(Spawn::read(node, reader).map(|spawn| Action::Spawn(Box::new(spawn)))),
            "AddSpawnPoint" => Some(add_spawn_point(node, reader)),
            _ => None,
        };
        lines.push((time, name, node, early));
    }
    let cues = lines.into_iter().filter_map(|(time, name, node, early)| {
        let action = early.unwrap_or_else(|| action(name, node, reader))?;
        Some(Cue { time: time?, action })
    });
    let mut cues: Vec<_> = cues.collect();
    cues.sort_by_key(|cue| cue.time);
    cues
}

fn action(name: &str, node: Node, reader: &Reader) -> Option<Action> {
    if name == "ResetZone" {
        return node.args().map(|[]| Action::ResetZone);
    }
    let own = ACTIONS.iter().find(|action| action.0 == name).map(|action| action.1);
    let known = own.or_else(|| Some(orders::find(name)?.fields))?;
    let fields = node.fields(known)?;
    match name {
        "Noise" => {
            let by = fields.get("by").and_then(|node| reader.unit(node));
            let (at, radius) = (fields.require("at").and_then(Node::point), fields.require("radius"));
            Some(Action::Noise { site: reader.site_in(&fields), radius: radius?.distance()?, at: at?, by })
        }
        _ if own.is_some() && known.contains(&"site") && name != "Teleport" => {
            let site = reader.site_in(&fields);
            site_action(name, site, &fields, reader).map(|action| Action::Site(site, action))
        }
        _ => {
            let subject = fields.require(if known.contains(&"unit") { "unit" } else { "target" });
            let unit = subject.and_then(|node| reader.unit(node).filter(|label| suits(name, label, node, reader)));
            let by = fields.get("by").filter(|_| name != "Taunt").and_then(|node| reader.unit(node));
            let deed = deed(name, &fields, reader)?;
            Some(Action::Unit { unit: unit?, by, deed })
        }
    }
}

/// Only players walk by script, and only monsters take orders to move or to fight.
fn suits(action: &str, label: &str, node: Node, reader: &Reader) -> bool {
    match (action, reader.labels.bearer(label) == Some(Bearer::Player)) {
        ("Walk", false) => node.error_with(format_args!("{label:?} is not a player"), "use `MoveTo` for a monster"),
        ("MoveTo", true) => node.error_with(format_args!("{label:?} is a player"), "use `Walk` for a player"),
        ("SetHome" | "Taunt" | "CancelMove", true) => {
            node.error(format_args!("{label:?} is a player, which has no AI"))
        }
        ("SetLevel" | "SetRank", true) => node.error_with(format_args!("{label:?} is a player"), "use `SetAttribute`"),
        _ => return true,
    }
    false
}

fn deed(name: &str, fields: &Fields, reader: &Reader) -> Option<UnitAction> {
    let amount = |field| fields.require(field)?.number(0.0..=LARGEST_AMOUNT);
    let named = |section, field| reader.name(section, fields.require(field)?);
    let to = || reader.place(fields.require("to")?);
    Some(match name {
        "Hit" => {
            let kinds = [("Pure", DamageKind::Pure), ("Physical", DamageKind::Physical), ("Magic", DamageKind::Magic)];
            let element = fields.get("element").and_then(|node| reader.name(Section::Elements, node));
            UnitAction::Hit(
                fields.or("kind", DamageKind::Pure, |node| node.choice("kind", &kinds)),
                amount("damage")?,
                element,
            )
        }
        "Walk" => {
            let (to, speed) = to().zip(fields.require("speed").and_then(Node::distance))?;
            UnitAction::Walk { to, speed }
        }
        "Teleport" => match fields.get("site").and_then(|node| reader.site(node)) {
            Some(site) => UnitAction::Teleport(reader.place_in(site, fields.require("to")?)?, Some(site)),
            None => UnitAction::Teleport(to()?, None),
        },
        "Despawn" => UnitAction::Despawn,
        "Heal" => {
            let amount = amount("amount")?;
            order(move |unit| Order::heal(unit, amount))
        }
        "SetHealth" => {
            let fraction = fields.require("fraction")?.ratio(0.0..=1.0)?;
            order(move |unit| Order::report_health(unit, fraction, 1.0))
        }
        "Taunt" => {
            let by = fields.require("by").and_then(|node| reader.unit(node));
            let (by, duration) = by.zip(fields.require("duration").and_then(Node::seconds))?;
            UnitAction::Order(ScriptOrder::new(move |unit, find| Ok(Order::taunt(unit, find(&by)?, duration))))
        }
        "Cast" => cast(fields, reader)?,
        "SetAttribute" => {
            let name = named(Section::Attributes, "name")?;
            let value = fields.require("value")?.number(reader.tables.attribute_bounds(&name)?)?;
            order(move |unit| Order::set_attribute(unit, &name, value))
        }
        "AddEffect" => {
            let add =
                if fields.or("lasting", false, Node::boolean) { Order::add_lasting_effect } else { Order::add_effect };
            let effect = named(Section::Effects, "effect")?;
            order(move |unit| add(unit, &effect))
        }
        _ => UnitAction::Order(orders::find(name)?.read(fields, reader)?),
    })
}

/// The action that gives a unit an order which names no other unit.
pub(crate) fn order(make: impl Fn(Entity) -> Order + Shared) -> UnitAction {
    UnitAction::Order(ScriptOrder::new(move |unit, _| Ok(make(unit))))
}

fn cast(fields: &Fields, reader: &Reader) -> Option<UnitAction> {
    let skill = fields.require("skill").and_then(|node| reader.name(Section::Skills, node));
    let aims = ["target", "at", "toward"].map(|name| fields.get(name));
    aims.iter().flatten().skip(1).for_each(|extra| extra.error("give only one of `target`, `at` and `toward`"));
    match aims {
        [_, Some(at), _] => {
            skill.zip(reader.place(at)).map(|(skill, at)| order(move |unit| Order::cast_at(unit, &skill, at)))
        }
        [.., Some(node)] => {
            let way = node.point()?;
            if way == Vec2::ZERO {
                node.error("(0, 0) is no direction");
            }
            skill.map(|skill| order(move |unit| Order::cast_toward(unit, &skill, way)))
        }
        _ => skill.zip(reader.unit(fields.require("target")?)).map(|(skill, target)| {
            UnitAction::Order(ScriptOrder::new(move |unit, find| Ok(Order::cast(unit, &skill, find(&target)?))))
        }),
    }
}

fn site_action(name: &str, site: SiteIndex, fields: &Fields, reader: &Reader) -> Option<SiteAction> {
    let tables = reader.tables_of(site);
    Some(match name {
        "LoadSite" | "UnloadSite" if site.is_none() => {
            fields.node().error_with("the main site is always there", "give the `site` of one of `sites`");
            return None;
        }
        "LoadSite" => SiteAction::Load,
        "UnloadSite" => SiteAction::Unload,
        "ResetSite" => SiteAction::Reset,
        "PauseSite" => SiteAction::Pause,
        "ResumeSite" => SiteAction::Resume,
        "StartWave" => SiteAction::StartWave(tables.read_name(Section::Waves, fields.require("wave")?)?.into()),
        "SetCell" => set_cell(site, fields, reader)?,
        _ => {
            let (node, added) = (fields.require("name")?, reader.added_points.iter().map(|name| &**name));
            let (name, known) = (node.name()?, Vec::from_iter(tables.names(Section::SpawnPoints).chain(added)));
            if !known.contains(&&*name) {
                node.unknown("spawn point", known);
            }
            SiteAction::RemoveSpawnPoint(name.into())
        }
    })
}

fn add_spawn_point(node: Node, reader: &mut Reader) -> Option<Action> {
    let fields = node.fields(&["site", "point"])?;
    let (site, node) = (reader.site_in(&fields), fields.require("point")?);
    let pairs = Vec::from_iter(node.pairs().into_iter().filter_map(|(field, value)| Some((field.text()?, value))));
    if !pairs.iter().any(|(field, _)| field == "name") {
        node.error("a spawn point that is added needs a `name`");
    }
    let tables = reader.tables.of_site(&Site::new("").spawn_point(Value::from(node))).inspect_err(|error| {
        for fault in error.diagnostics() {
            let message = fault.field().map(|field| format!("field `{field}`: ")).unwrap_or_default() + fault.message();
            fault.suggestion().map_or_else(|| node.error(&message), |advice| node.error_with(&message, advice));
        }
    });
    let tables = tables.ok()?;
    reader.added_points.extend(tables.names(Section::SpawnPoints).map(Arc::from));
    // Field by field, so that a sweep can replace some.
    let point = pairs.into_iter().fold(Value::new(), |point, (field, value)| point.set(&field, value));
    Some(Action::Site(site, SiteAction::AddSpawnPoint(point, tables)))
}

fn set_cell(site: SiteIndex, fields: &Fields, reader: &Reader) -> Option<SiteAction> {
    let cells = [
        ("Free", Cell::Free),
        ("Wall", Cell::Wall),
        ("Water", Cell::Water),
        ("Smoke", Cell::Smoke),
        ("Pit", Cell::Pit),
    ];
    let to = fields.require("to").and_then(|node| node.choice("cell", &cells));
    let node = fields.require("cell")?;
    let point = node.point()?;
    let Some(map) = reader.map(site) else {
        node.error(if site.is_some() { "the site has no map" } else { "the scenario has no map" });
        return None;
    };
    let (cell, size) = (map.cell_at(point), map.size());
    if point.min_element() < 0.0 || point.x >= size.x as f32 || point.y >= size.y as f32 {
        node.error(format_args!("the map's cells are (0, 0) to ({}, {})", size.x - 1, size.y - 1));
    }
    Some(SiteAction::SetCell(cell, to?))
}
