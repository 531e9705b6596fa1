//! The tables in use, and the kinds made from them.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

use crate::{
    index::Roster,
    rules::{Trigger, triggers},
    tables::{Faction, Level, MonsterDef, MonsterRef, Rank, RuleBook, Tables},
    unit::{Kind, Player, Stats},
};

/// The body radius of a unit that has no table entry, in table units.
const PLAYER_RADIUS: f32 = 0.4;

#[derive(Resource, Default)]
pub(crate) struct KindCache {
    pub tables: Tables,
    pub scale: f32,
    /// False until the game's tables have loaded.
    pub ready: bool,
    /// Whether any rule of a kind or an effect has a condition of the game's.
    pub has_custom_conditions: bool,
    /// Those that any such rule waits for, and those that start and stop such rules.
    pub triggers: Vec<&'static Trigger>,
    kinds: HashMap<(u32, Level, Rank), Arc<Kind>>,
    /// The kinds whose entry or rank these tables lack, each with the older kind that it stands in for.
    orphans: HashMap<(String, Level, Rank), (Arc<Kind>, Arc<Kind>)>,
    /// Players tend to come alike, and can then share a kind.
    last_player: Option<(Option<Player>, Arc<Kind>)>,
    unknown_factions: HashSet<Faction>,
}

impl KindCache {
    pub(crate) fn new(tables: Tables, scale: f32) -> Self {
        let mut kinds = Self { tables: tables.clone(), scale, ready: true, ..Self::default() };
        tables.0.monsters.values().for_each(|def| kinds.note_rules(&def.rules));
        tables.0.effect_rules.values().for_each(|book| kinds.note_rules(book));
        kinds
    }

    fn note_rules(&mut self, book: &RuleBook) {
        self.has_custom_conditions |= !book.customs.is_empty();
        let is_known = |trigger: &Trigger| self.triggers.iter().any(|known| known.name == trigger.name);
        self.triggers =
            triggers::ALL.iter().copied().filter(|trigger| is_known(trigger) || trigger.concerns(book)).collect();
    }

    /// A distance too small to matter.
    pub(crate) fn tolerance(&self) -> f32 {
        1e-3 * self.scale
    }

    /// The side of an index cell: about as far as the usual monster sees.
    pub(super) fn cell_size(&self) -> f32 {
        let mut views: Vec<f32> = self.tables.0.monsters.values().map(|def| def.senses.view_range).collect();
        views.sort_by(f32::total_cmp);
        views.get(views.len() / 2).map_or(8.0, |usual| usual.max(2.0)) * self.scale
    }

    pub(crate) fn monster(&mut self, entry: &MonsterRef, level: u32, rank: &Rank) -> Result<Arc<Kind>, String> {
        let tables = &self.tables.0;
        let def = tables.monster(entry).ok_or_else(|| format!("the tables have no monster `{entry}`"))?;
        let level = Level::new(level).ok_or_else(|| format!("`{entry}` has level 0; levels start at 1"))?;
        let rank = tables.rank(rank).ok_or_else(|| format!("the tables have no rank `{rank}`"))?;
        let kind = self.kinds.entry((def.id, level, rank.rank.clone())).or_insert_with(|| {
            let base = Stats::new(tables.attributes.clone(), tables.scaled(def, level, rank));
            Arc::new(Kind::of_monster(def.clone(), level, rank.rank.clone(), base, self.scale))
        });
        Ok(kind.clone())
    }

    /// A kind of its own for a monster whose base attributes the game has set.
    pub(crate) fn with_attrs(&self, kind: Arc<Kind>, attrs: &[(Arc<str>, f64)]) -> Arc<Kind> {
        if attrs.is_empty() {
            return kind;
        }
        let own = |name: &str| attrs.iter().find(|(known, _)| **known == *name).map(|&(_, value)| value);
        let base = Stats::by_name(self.tables.0.attributes.clone(), |name| own(name).or_else(|| kind.base.get(name)));
        Arc::new(Kind { base, ..Kind::clone(&kind) })
    }

    /// Whether a unit of a kind has rules, or could come to have an effect that has.
    pub(crate) fn needs_rule_memory(&self, kind: &Kind) -> bool {
        !self.tables.0.effect_rules.is_empty() || kind.def.as_ref().is_some_and(|def| !def.rules.lists.is_empty())
    }

    /// The kind of a monster whose entry or rank the tables have lost. It keeps its numbers and its rules, and those
    /// of its talents that are still there.
    pub(crate) fn orphan(&mut self, old: &Arc<Kind>) -> Arc<Kind> {
        let (Some(def), Some(level)) = (&old.def, old.level) else { return old.clone() };
        let key = (def.name.clone(), level, old.rank.clone());
        if let Some((_, kind)) = self.orphans.get(&key).filter(|(older, _)| Arc::ptr_eq(older, old)) {
            return kind.clone();
        }
        self.note_rules(&def.rules);
        let tables = &self.tables.0;
        let talents = def.talents.iter().filter_map(|talent| tables.effects.get(&talent.name).cloned()).collect();
        let def = MonsterDef { talents, ..MonsterDef::clone(def) };
        let base = Stats::by_name(tables.attributes.clone(), |name| old.base.get(name));
        let kind = Arc::new(Kind::of_monster(Arc::new(def), level, old.rank.clone(), base, self.scale));
        self.orphans.insert(key, (old.clone(), kind.clone()));
        kind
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
