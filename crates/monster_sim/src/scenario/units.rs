//! The `spawns` and `players` of a scenario.

use bevy_monster_ai::{Faction, Level, Monster, Player, Rank, input::Node, simulator::MonsterChoice};
use glam::Vec2;

use super::{
    labels::{Bearer, Label},
    limits,
    reader::Reader,
    sites::SiteIndex,
};

const LARGEST_RADIUS: f64 = 1000.0;

#[derive(Clone, Debug)]
pub(crate) struct Spawn {
    pub label: Option<Label>,
    pub choice: MonsterChoice,
    /// What a sweep has put in place of the file's.
    pub level: Option<Level>,
    pub rank: Option<Rank>,
    pub site: SiteIndex,
    pub faction: Option<Faction>,
    pub count: u32,
    pub at: Vec2,
    pub area: Area,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Area {
    Disc(f32),
    Rectangle(Vec2),
}

impl Spawn {
    const FIELDS: [&str; 15] = [
        "label", "monster", "at", "level", "rank", "faction", "effects", "pack", "wander", "patrol", "march", "count",
        "area", "facing", "site",
    ];

    pub(super) fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let fields = node.entry("spawn", &Self::FIELDS)?;
        let count = fields.or("count", 1, |node| node.integer(1..=limits::UNITS as u32));
        let bearer = if count == 1 { Bearer::Monster } else { Bearer::Group(count) };
        let label = fields.get("label").and_then(|node| reader.labels.declare(node, bearer));
        let site = reader.site_in(&fields);
        let at = fields.require("at").and_then(|node| reader.place_in(site, node));
        let faction = fields.get("faction").and_then(|node| reader.faction(node));
        let area = fields.or("area", Area::Disc(0.0), |node| match node.items()[..] {
            [width, height] => width.distance().zip(height.distance()).map(|size| Area::Rectangle(size.into())),
            _ => node.distance().map(Area::Disc),
        });
        let choice = MonsterChoice::read(&fields, reader.tables, |node| reader.place_in(site, node))?;
        Some(Self { label, choice, level: None, rank: None, site, faction, count, at: at?, area })
    }

    /// The id of its monster, or of the first of its choices.
    pub(crate) fn entry(&self) -> u32 {
        self.choice.monsters().next().unwrap_or_default()
    }

    /// One of its monsters, with its id.
    pub(crate) fn roll(&self, seed: u64) -> (u32, Monster) {
        let (entry, monster) = self.choice.roll(seed);
        let monster = self.level.iter().fold(monster, |monster, level| monster.level(level.get()));
        (entry, self.rank.iter().cloned().fold(monster, Monster::rank))
    }
}

#[derive(Clone, Debug)]
pub(crate) struct PlayerSpawn {
    pub label: Label,
    pub player: Player,
    pub faction: Faction,
    pub site: SiteIndex,
    pub at: Vec2,
}

impl PlayerSpawn {
    pub(super) fn read(node: Node, reader: &mut Reader) -> Option<Self> {
        let fields = node.entry("player", &["label", "at", "attrs", "faction", "radius", "site"])?;
        let label = fields.require("label").and_then(|node| reader.labels.declare(node, Bearer::Player));
        let site = reader.site_in(&fields);
        let at = fields.require("at").and_then(|node| reader.place_in(site, node));
        let faction = fields.or("faction", Faction::HEROES, |node| reader.faction(node));
        let attrs = fields.get("attrs").into_iter().flat_map(|node| reader.tables.read_attributes(node));
        let mut player = attrs.fold(Player::new(), |player, (name, value)| player.attr(name, value));
        if let Some(radius) = fields.get("radius").and_then(|node| node.number(0.0..=LARGEST_RADIUS)) {
            player = player.radius(radius as f32);
        }
        Some(Self { label: label?, player, faction, site, at: at? })
    }
}
