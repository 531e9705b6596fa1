//! The tables in use, and the kinds made from them.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

use crate::{
    index::Roster,
    tables::{Condition, Custom, During, Faction, Level, MonsterDef, Rank, Tables},
    unit::{Kind, Monster, Player, Stats},
};

/// The body radius of a unit that has no table entry, in table units.
const PLAYER_RADIUS: f32 = 0.4;

#[derive(Resource, Default)]
pub(crate) struct KindCache {
    pub tables: Tables,
    pub scale: f32,
    /// False until the game's tables have loaded.
    pub ready: bool,
    kinds: HashMap<(u32, Level, Rank), Arc<Kind>>,
    /// Players tend to come alike, and can then share a kind.
    last_player: Option<(Option<Player>, Arc<Kind>)>,
    unknown_factions: HashSet<Faction>,
}

impl KindCache {
    pub(crate) fn new(tables: Tables, scale: f32) -> Self {
        Self { tables, scale, ready: true, ..Self::default() }
    }

    pub(crate) fn monster(&mut self, monster: &Monster) -> Result<Arc<Kind>, String> {
        let (tables, entry) = (&self.tables.0, &monster.entry);
        let def = tables.monster(entry).ok_or_else(|| format!("the tables have no monster `{entry}`"))?;
        let level = Level::new(monster.level).ok_or_else(|| format!("`{entry}` has level 0; levels start at 1"))?;
        let rank = monster.wanted_rank();
        let rank = tables.rank(&rank).ok_or_else(|| format!("the tables have no rank `{rank}`"))?;
        let kind = self.kinds.entry((def.id, level, rank.rank.clone())).or_insert_with(|| {
            let lists = || def.rules.iter();
            Arc::new(Kind {
                def: Some(def.clone()),
                level: Some(level),
                rank: rank.rank.clone(),
                base: Stats::new(tables.attributes.clone(), tables.scaled(def, level, rank)),
                speed: def.move_speed * self.scale,
                radius: def.radius * self.scale,
                view: def.view_range * self.scale,
                alert: def.alert_range * self.scale,
                range: def.attack_range * self.scale,
                track: def.track_range * self.scale,
                watch: if def.aggressive { def.view_range * self.scale } else { 0.0 },
                restless: lists().any(|list| list.during != During::Combat),
                customs: custom_conditions(def),
                bare: false,
            })
        });
        Ok(kind.clone())
    }

    /// The kind of a player or, with `None`, of a bare faction. What has to be ignored is added to `faults`.
    pub(crate) fn player(&mut self, player: Option<&Player>, faults: &mut Vec<String>) -> Arc<Kind> {
        if let Some((_, kind)) = self.last_player.as_ref().filter(|(last, _)| last.as_ref() == player) {
            return kind.clone();
        }
        let defs = self.tables.0.attributes.clone();
        let mut values: Vec<f64> = defs.iter().map(|def| def.default).collect();
        for (name, value) in player.iter().flat_map(|player| &player.attrs) {
            match self.tables.0.attribute(name) {
                Some(index) if value.is_finite() => values[index] = defs[index].bound(*value),
                Some(_) => faults.push(format!("a player's `{name}` cannot be {value}")),
                None => faults.push(format!("the tables have no attribute `{name}`")),
            }
        }
        let mut radius = PLAYER_RADIUS * self.scale;
        match player.and_then(|player| player.radius) {
            Some(own) if own.is_finite() && own >= 0.0 => radius = own,
            Some(own) => faults.push(format!("a player's radius cannot be {own}")),
            None => {}
        }
        let kind = Kind { base: Stats::new(defs, values), radius, bare: player.is_none(), ..Kind::default() };
        self.last_player.insert((player.cloned(), Arc::new(kind))).1.clone()
    }

    /// An unknown faction is neutral, and a fault the first time.
    pub(crate) fn faction(&mut self, faction: &Faction, faults: &mut Vec<String>) -> u8 {
        let index = self.tables.0.faction(faction);
        if index.is_none() && self.unknown_factions.insert(faction.clone()) {
            faults.push(format!("the tables have no faction `{}`; its units fight nobody", faction.name()));
        }
        index.map_or(Roster::NEUTRAL, |index| index as u8)
    }
}

fn custom_conditions(def: &MonsterDef) -> Vec<Custom> {
    let mut customs = Vec::new();
    for mut condition in def.rules.iter().flat_map(|list| &list.rules).flat_map(|rule| &rule.when) {
        while let Condition::Not(inner) = condition {
            condition = inner;
        }
        if let Condition::Custom(custom) = condition
            && !customs.contains(custom)
        {
            customs.push(custom.clone());
        }
    }
    customs
}
