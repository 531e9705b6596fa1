//! The `spawns` and `players` of a scenario.

use bevy_monster_ai::{
    Faction, Level, Monster, Player, Rank, Section,
    input::{Fields, Node},
};
use glam::Vec2;

use super::{
    labels::{Bearer, Label},
    limits,
    reader::Reader,
};

const MOST_EFFECTS: usize = 64;
const MOST_WAYPOINTS: usize = 1000;
const LARGEST_RADIUS: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Spawn {
    pub label: Option<Label>,
    pub entry: u32,
    pub monster: Monster,
    pub faction: Option<Faction>,
    pub count: u32,
    pub at: Vec2,
    pub area: f32,
}

impl Spawn {
    const FIELDS: [&str; 13] = [
        "label", "monster", "at", "level", "rank", "faction", "effects", "pack", "wander", "patrol", "march", "count",
        "area",
    ];

    pub(super) fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let fields = node.entry("spawn", &Self::FIELDS)?;
        let count = fields.or("count", 1, |node| node.integer(1..=limits::UNITS as u32));
        let bearer = if count == 1 { Bearer::Monster } else { Bearer::Group(count) };
        let label = fields.get("label").and_then(|node| reader.labels.declare(node, bearer));
        let entry = fields.require("monster").and_then(|node| reader.tables.read_monster(node));
        let at = fields.require("at").and_then(|node| reader.place(node));
        let faction = fields.get("faction").and_then(|node| reader.faction(node));
        let area = fields.or("area", 0.0, Node::distance);
        let monster = dress(Monster::new(entry.unwrap_or_default()), &fields, reader);
        Some(Self { label, entry: entry?, monster, faction, count, at: at?, area })
    }
}

fn dress(monster: Monster, fields: &Fields, reader: &Reader) -> Monster {
    let rank = fields.or("rank", Rank::Normal, |node| reader.tables.read_name(Section::Ranks, node).map(Rank::named));
    let mut monster = monster.level(fields.or("level", Level::FIRST, Level::read).get()).rank(rank);
    let effects = fields.get("effects").into_iter().flat_map(|node| node.items_up_to(MOST_EFFECTS));
    for effect in effects.filter_map(|node| reader.tables.read_name(Section::Effects, node)) {
        monster = monster.effect(effect);
    }
    if let Some(pack) = fields.get("pack").and_then(Node::name) {
        monster = monster.pack(&pack);
    }

    let ways = ["wander", "patrol", "march"].map(|name| fields.get(name));
    for extra in ways.iter().flatten().skip(1) {
        extra.error("give only one of `wander`, `patrol` and `march`");
    }
    let [wander, patrol, march] = ways;
    if let Some(radius) = wander.and_then(Node::distance) {
        monster.wander(radius)
    } else if let Some(route) = patrol {
        let points = route.items_up_to(MOST_WAYPOINTS);
        let one_point = points.first().is_none_or(|first| first.is_number());
        monster.patrol(if one_point { vec![route] } else { points }.into_iter().filter_map(|node| reader.place(node)))
    } else if let Some(x) = march.and_then(Node::coordinate) {
        monster.march(x)
    } else {
        monster
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PlayerSpawn {
    pub label: Label,
    pub player: Player,
    pub faction: Faction,
    pub at: Vec2,
}

impl PlayerSpawn {
    pub(super) fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let fields = node.entry("player", &["label", "at", "attrs", "faction", "radius"])?;
        let label = fields.require("label").and_then(|node| reader.labels.declare(node, Bearer::Player));
        let at = fields.require("at").and_then(|node| reader.place(node));
        let faction = fields.or("faction", Faction::HEROES, |node| reader.faction(node));
        let attrs = fields.get("attrs").into_iter().flat_map(|node| reader.tables.read_attributes(node));
        let mut player = attrs.fold(Player::new(), |player, (name, value)| player.attr(name, value));
        if let Some(radius) = fields.get("radius").and_then(|node| node.number(0.0..=LARGEST_RADIUS)) {
            player = player.radius(radius as f32);
        }
        Some(Self { label: label?, player, faction, at: at? })
    }
}
