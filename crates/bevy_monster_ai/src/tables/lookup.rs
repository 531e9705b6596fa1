//! What a tool needs to know of the tables: the names in them, and how to read references to those from a file.

use std::{collections::BTreeSet, ops::RangeInclusive, path::PathBuf, sync::Arc, time::Duration};

use monster_ron::{Diagnostic, LoadError, Node, same_name};

use super::{
    area::AreaShape,
    attribute::AttrDef,
    effect::EffectDef,
    names::{Faction, Level, MonsterRef, Rank},
    set::{TableSet, Tables},
    skill::SkillDef,
    spawning::SpawnDef,
};

/// One of the tables in a set, or another list of names in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Section {
    /// `attributes`, the built-in ones included.
    Attributes,
    /// `ranks`, the built-in ones included.
    Ranks,
    /// `factions`, the built-in ones included.
    Factions,
    /// `monsters`.
    Monsters,
    /// `skills`.
    Skills,
    /// `effects`, with `"burn"`.
    Effects,
    /// `spawn_points`.
    SpawnPoints,
    /// `waves`.
    Waves,
    /// The rules of all monsters and effects.
    Rules,
    /// What any action can `Emit`.
    Emits,
    /// `elements`.
    Elements,
}

/// What a game needs to know of a skill to aim it and to show it. Distances are in table units.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SkillFacts {
    /// How far off its target can be.
    pub range: f32,
    /// The time between two uses.
    pub cooldown: Duration,
    /// Before `cast_speed` changes it.
    pub cast_time: Duration,
    /// What it costs.
    pub mana: f64,
    /// The shape of its area, if it has one.
    pub area: Option<AreaShape>,
}

impl Section {
    /// What messages call one entry.
    pub(super) fn noun(self) -> &'static str {
        match self {
            Self::Attributes => "attribute",
            Self::Ranks => "rank",
            Self::Factions => "faction",
            Self::Monsters => "monster",
            Self::Skills => "skill",
            Self::Effects => "effect",
            Self::SpawnPoints => "spawn point",
            Self::Waves => "wave",
            Self::Rules => "rule",
            Self::Emits => "emitted event",
            Self::Elements => "element",
        }
    }
}

impl Tables {
    /// What loaded but has no effect, such as a slot that can never fire.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    /// Every file that was read, includes and a scenario's map among them.
    pub fn files(&self) -> &[PathBuf] {
        &self.0.files
    }

    /// The name of every entry in a section, in an order that depends only on the files.
    pub fn names(&self, section: Section) -> impl Iterator<Item = &str> {
        self.0.names(section)
    }

    /// A monster's id and name, given either.
    pub fn identify(&self, monster: impl Into<MonsterRef>) -> Option<(u32, &str)> {
        self.0.monster(&monster.into()).map(|def| (def.id, def.name.as_str()))
    }

    /// The faction of a monster's entry.
    pub fn faction(&self, monster: impl Into<MonsterRef>) -> Option<&Faction> {
        self.0.monster(&monster.into()).map(|def| &def.faction)
    }

    /// A skill's numbers.
    pub fn skill(&self, name: &str) -> Option<SkillFacts> {
        let &SkillDef { range, cooldown, cast_time, mana, area, .. } = &**self.0.skills.get(name)?;
        let [cooldown, cast_time] = [cooldown, cast_time].map(|time| Duration::from_millis(time.into()));
        Some(SkillFacts { range, cooldown, cast_time, mana, area: area.map(|area| area.shape) })
    }

    /// A monster's `extra`, read into a type of the game's. `None` if it has none; an error if the tables lack the monster.
    ///
    /// ```
    /// #[derive(serde::Deserialize)]
    /// struct Loot {
    ///     gold: u32,
    ///     item: Option<String>,
    /// }
    ///
    /// let tables = bevy_monster_ai::Tables::parse(r#"(monsters: (id: 1, name: "wolf", extra: (gold: 3, item: "pelt")))"#)?;
    /// assert_eq!(tables.extra::<Loot>("wolf")?.map(|loot| loot.gold), Some(3));
    /// # Ok::<(), bevy_monster_ai::input::LoadError>(())
    /// ```
    pub fn extra<T: serde::de::DeserializeOwned>(
        &self,
        monster: impl Into<MonsterRef>,
    ) -> Result<Option<T>, LoadError> {
        let monster = monster.into();
        let unknown = || LoadError::new(Diagnostic::error("", format!("the tables have no monster `{monster}`")));
        self.0.monster(&monster).ok_or_else(unknown)?.extra()
    }

    /// Whether every monster's `extra` can be read as a `T`, so that a slip shows now and not at that monster's death.
    pub fn check_extra<T: serde::de::DeserializeOwned>(&self) -> Result<(), LoadError> {
        self.names(Section::Monsters).try_for_each(|name| self.extra::<T>(name).map(drop))
    }

    /// A copy in which `change` has been given the monster id, level and rank of every spawn point and of every spawn of a
    /// wave, once for each of its choices. A rank that the tables lack is a [`Fault`](crate::Fault) when it spawns.
    pub fn with_spawns(&self, mut change: impl FnMut(u32, &mut Level, &mut Rank)) -> Self {
        let mut set = TableSet::clone(&self.0);
        let points = set.spawns.points.iter_mut().map(|point| &mut point.spawn);
        for SpawnDef { monster, outfit, .. } in
            points.chain(set.spawns.waves.iter_mut().flat_map(|wave| &mut wave.spawns))
        {
            let [mut lowest, mut highest] = [outfit.levels.0, outfit.levels.1];
            for &id in monster.all() {
                outfit.rank.all_mut().for_each(|rank| change(id, &mut lowest, rank));
                if outfit.levels.0 == outfit.levels.1 {
                    highest = lowest;
                } else {
                    change(id, &mut highest, &mut outfit.rank.first().clone());
                }
            }
            outfit.levels = (lowest.min(highest), lowest.max(highest));
        }
        Self(Arc::new(set))
    }

    /// Whether two factions fight. One that the tables lack fights nobody.
    pub fn are_hostile(&self, one: &Faction, other: &Faction) -> bool {
        let pair = self.0.faction(one).zip(self.0.faction(other));
        pair.is_some_and(|(one, other)| self.0.factions[one].hostile >> other & 1 == 1)
    }

    /// The least and most that an attribute can be.
    pub fn attribute_bounds(&self, name: &str) -> Option<RangeInclusive<f64>> {
        self.0.attribute(name).map(|index| self.0.attributes[index].bounds())
    }

    /// Reads a monster's id or name, and gives its id.
    pub fn read_monster(&self, node: Node) -> Option<u32> {
        self.0.read_monster(node)
    }

    /// Reads the name of an entry in a section, and gives it as the tables spell it.
    pub fn read_name(&self, section: Section, node: Node) -> Option<&str> {
        self.0.read_position(section, node).and_then(|index| self.0.names(section).nth(index))
    }

    /// Reads attribute values such as `{"hp_max": 40}`, each within its bounds. Those at fault are left out.
    pub fn read_attributes(&self, node: Node) -> Vec<(&str, f64)> {
        let values = self.0.read_attributes(node).into_iter();
        values.map(|(index, value)| (self.0.attributes[index].name.as_str(), value)).collect()
    }
}

impl Level {
    /// The highest level that a file can state.
    pub const MAX_IN_FILES: u32 = 1_000_000;

    /// Reads a level, from 1 to [`Self::MAX_IN_FILES`].
    pub(super) fn read(node: Node) -> Option<Self> {
        let level = Self::new(node.integer(0..=Self::MAX_IN_FILES)?);
        if level.is_none() {
            node.error_with("level 0 would leave it with no health", "levels count from 1");
        }
        level
    }
}

impl AttrDef {
    pub(super) fn bounds(&self) -> RangeInclusive<f64> {
        self.min..=self.max
    }

    /// Reads a number in this attribute's unit.
    pub(super) fn read(&self, node: Node, range: RangeInclusive<f64>) -> Option<f64> {
        if self.ratio { node.ratio(range) } else { node.number(range) }
    }
}

impl TableSet {
    pub(crate) fn names(&self, section: Section) -> Box<dyn Iterator<Item = &str> + '_> {
        let rules = || self.rule_books().flat_map(|book| book.rules());
        match section {
            Section::Attributes => Box::new(self.attributes.iter().map(|def| def.name.as_str())),
            Section::Ranks => Box::new(self.ranks.iter().map(|def| def.rank.name())),
            Section::Factions => Box::new(self.factions.iter().map(|def| def.faction.name())),
            Section::Monsters => Box::new(self.monster_ids.keys().map(String::as_str)),
            Section::Skills => Box::new(self.skills.keys().map(|name| &**name)),
            Section::Effects => Box::new(self.effects.keys().map(|name| &**name)),
            Section::SpawnPoints => Box::new(self.spawns.points.iter().map(|def| &*def.name)),
            Section::Waves => Box::new(self.spawns.waves.iter().map(|def| &*def.name)),
            Section::Rules => Box::new(BTreeSet::from_iter(rules().map(|rule| &*rule.name)).into_iter()),
            Section::Elements => Box::new(self.elements.iter().map(|name| &**name)),
            Section::Emits => {
                let emitted = self.actions().filter_map(|action| action.emits());
                Box::new(BTreeSet::from_iter(emitted).into_iter())
            }
        }
    }

    fn resolve<T>(&self, section: Section, node: Node, find: impl Fn(&str) -> Option<T>) -> Option<T> {
        let name = node.name()?;
        // Another file may write it in another of Unicode's forms.
        let found = find(&name).or_else(|| find(self.names(section).find(|known| same_name(known, &name))?));
        if found.is_none() {
            node.unknown(section.noun(), self.names(section));
        }
        found
    }

    /// Where the named entry comes among [`Self::names`].
    pub(super) fn read_position(&self, section: Section, node: Node) -> Option<usize> {
        let any_case = section == Section::Ranks;
        self.resolve(section, node, |name| {
            self.names(section).position(|known| known == name || any_case && known.eq_ignore_ascii_case(name))
        })
    }

    pub(super) fn read_rank(&self, node: Node) -> Option<Rank> {
        self.read_position(Section::Ranks, node).map(|index| self.ranks[index].rank.clone())
    }

    pub(crate) fn read_faction(&self, node: Node) -> Option<Faction> {
        self.read_position(Section::Factions, node).map(|index| self.factions[index].faction.clone())
    }

    pub(crate) fn read_element(&self, node: Node) -> Option<Arc<str>> {
        if self.elements.is_empty() {
            let name = node.name()?;
            node.error_with(format_args!("unknown element {name:?}"), format_args!("add `elements: [{name:?}]`"));
            return None;
        }
        self.read_position(Section::Elements, node).map(|index| self.elements[index].clone())
    }

    pub(crate) fn read_skill(&self, node: Node) -> Option<Arc<SkillDef>> {
        self.resolve(Section::Skills, node, |name| self.skills.get(name).cloned())
    }

    pub(crate) fn read_effect(&self, node: Node) -> Option<Arc<EffectDef>> {
        self.resolve(Section::Effects, node, |name| self.effects.get(name).cloned())
    }

    pub(crate) fn read_monster(&self, node: Node) -> Option<u32> {
        if !node.unwrapped().is_number() {
            return self.resolve(Section::Monsters, node, |name| self.monster_ids.get(name).copied());
        }
        let id = node.integer(0..=u32::MAX)?;
        if !self.monsters.contains_key(&id) {
            node.error(format_args!("unknown monster id {id}"));
            return None;
        }
        Some(id)
    }

    pub(super) fn read_attributes(&self, node: Node) -> Vec<(usize, f64)> {
        let read = |(key, value)| {
            let index = self.read_position(Section::Attributes, key)?;
            let def = &self.attributes[index];
            Some((index, def.read(value, def.bounds())?))
        };
        node.pairs().into_iter().filter(|(_, value)| !value.is_none()).filter_map(read).collect()
    }
}
