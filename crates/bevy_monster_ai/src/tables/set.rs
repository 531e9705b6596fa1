//! The tables as one checked set.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use bevy_ecs::prelude::*;
use monster_ron::LoadError;
use monster_ron::{Diagnostic, same_name};

use super::{
    attribute::{AttrDef, RankDef, scale_attribute},
    effect::EffectDef,
    monster::MonsterDef,
    names::{Faction, Level, MonsterRef, Rank},
    rule::RuleBook,
    skill::SkillDef,
    spawning::Spawns,
};
use crate::rules::Action;

/// Attributes, ranks, factions, monsters, skills, effects, spawn points, waves and packs, checked together.
///
/// Cloning is cheap. Insert a new value as a resource to swap the tables of a running zone: live units take the new
/// values and keep their health fraction, by the next frame or step. A maximum that the game has reported stands, as does
/// a cooldown or an effect's time that is already running. A monster whose entry has gone keeps its old values.
#[derive(Resource, Clone, Debug)]
pub struct Tables(pub(crate) Arc<TableSet>);

/// Every reference in it resolves. The large tables are shared, so a copy for each site costs little.
#[derive(Clone, Debug, Default)]
pub(crate) struct TableSet {
    pub attributes: Arc<[AttrDef]>,
    /// At most 64.
    pub elements: Vec<Arc<str>>,
    /// Always holds the three built-in ranks.
    pub ranks: Vec<RankDef>,
    /// At most 32, the first two being monsters and heroes.
    pub factions: Vec<FactionDef>,
    pub monsters: Arc<BTreeMap<u32, Arc<MonsterDef>>>,
    pub monster_ids: Arc<BTreeMap<String, u32>>,
    pub skills: Arc<BTreeMap<Arc<str>, Arc<SkillDef>>>,
    pub effects: Arc<BTreeMap<Arc<str>, Arc<EffectDef>>>,
    /// Of the effects that have any.
    pub effect_rules: Arc<BTreeMap<Arc<str>, Arc<RuleBook>>>,
    /// Each tag that an effect has, and whether a helpful one has it.
    pub effect_tags: Arc<BTreeMap<Arc<str>, bool>>,
    pub monster_tags: Arc<BTreeSet<Arc<str>>>,
    /// The effects that a rule of their own ends when their bearer is hurt, as a sleep does.
    pub ended_by_damage: Arc<BTreeSet<Arc<str>>>,
    /// The effects that have a rule which changes sides.
    pub charms: Arc<BTreeSet<Arc<str>>>,
    /// For each trigger that any rule waits for, the longest view of a unit that may have such a rule.
    pub furthest_heed: BTreeMap<&'static str, f32>,
    /// Those of the main site.
    pub spawns: Spawns,
    pub files: Vec<PathBuf>,
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub(crate) struct FactionDef {
    pub faction: Faction,
    /// Bit n is set if it fights faction n, which then fights it too. Its own bit is clear.
    pub hostile: u32,
}

impl Tables {
    /// The most units that one zone holds.
    pub const MAX_UNITS: u32 = 4_000_000;

    /// A monster's attribute at a level and rank, within the attribute's bounds. `None` if the tables lack the
    /// monster, the rank or the attribute.
    pub fn attribute(&self, monster: impl Into<MonsterRef>, name: &str, level: Level, rank: &Rank) -> Option<f64> {
        let values = self.0.scaled(self.0.monster(&monster.into())?, level, self.0.rank(rank)?);
        values.get(self.0.attribute(name)?).copied()
    }
}

/// What the game asks of tables before they are used.
pub(crate) type TablesCheck = fn(&Tables) -> Result<(), LoadError>;

impl TableSet {
    pub(crate) fn monster(&self, monster: &MonsterRef) -> Option<&Arc<MonsterDef>> {
        match monster {
            MonsterRef::Id(id) => self.monsters.get(id),
            MonsterRef::Name(name) => {
                let mut others = self.monster_ids.iter().take_while(|_| !name.is_ascii());
                let in_another_form = || others.find(|(known, _)| same_name(known, name)).map(|(_, id)| id);
                self.monsters.get(self.monster_ids.get(&**name).or_else(in_another_form)?)
            }
        }
    }

    pub(crate) fn rank(&self, rank: &Rank) -> Option<&RankDef> {
        self.ranks.iter().find(|def| def.rank == *rank || def.rank.name().eq_ignore_ascii_case(rank.name()))
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<usize> {
        self.attributes.iter().position(|def| def.name == name)
    }

    pub(crate) fn element(&self, name: &str) -> Option<u8> {
        self.elements.iter().position(|element| **element == *name).map(|index| index as u8)
    }

    /// The actions of every monster, skill and effect, with those inside them.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &dyn Action> {
        let of_skills = self.skills.values().flat_map(|skill| skill.effects.all());
        let of_effects = self.effect_rules.values().flat_map(|book| book.actions());
        self.monsters.values().flat_map(|def| def.actions()).chain(of_skills).chain(of_effects)
    }

    /// The rules of every monster and effect.
    pub(crate) fn rule_books(&self) -> impl Iterator<Item = &RuleBook> {
        self.monsters.values().map(|def| &def.rules).chain(self.effect_rules.values().map(|book| &**book))
    }

    pub(crate) fn faction(&self, faction: &Faction) -> Option<usize> {
        self.factions.iter().position(|def| def.faction == *faction)
    }

    /// Every attribute of a monster at a level and rank.
    pub(crate) fn scaled(&self, monster: &MonsterDef, level: Level, rank: &RankDef) -> Vec<f64> {
        let rows = self.attributes.iter().zip(&monster.attrs).zip(&rank.multipliers);
        rows.map(|((def, &base), &by)| def.bound(if def.scales { scale_attribute(base, level, by) } else { base }))
            .collect()
    }
}
