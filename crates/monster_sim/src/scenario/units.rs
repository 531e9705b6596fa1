//! The `spawns` and `players` of a scenario.

use bevy_monster_ai::{Faction, Monster, Player, input::Node};
use glam::Vec2;

use super::{
    labels::{Bearer, Label},
    limits,
    reader::Reader,
};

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
    const FIELDS: [&str; 14] = [
        "label", "monster", "at", "level", "rank", "faction", "effects", "pack", "wander", "patrol", "march", "count",
        "area", "facing",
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
        let monster = Monster::read(entry.unwrap_or_default(), &fields, reader.tables, |node| reader.place(node));
        Some(Self { label, entry: entry?, monster, faction, count, at: at?, area })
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
