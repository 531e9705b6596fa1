//! From files to a checked set. Each section is read after those that it refers to. An entry at fault is kept with
//! defaults where it can be, so that one mistake is not reported again at every reference to it.

mod amount;
mod areas;
mod attributes;
mod choices;
mod effects;
mod entries;
mod factions;
mod immunities;
mod like;
mod monsters;
mod packs;
mod rules;
mod skills;
mod spawns;
mod summons;
mod tactics;
#[cfg(test)]
mod tests;
mod warnings;

use std::{path::Path, sync::Arc};

pub(crate) use self::{
    amount::read_amount,
    areas::{AREA_FIELDS, area},
    entries::{shared_name, time_span},
    rules::phase,
};
use monster_ron::{Document, Fields, LoadError};

use super::{
    names::MonsterRef,
    set::{TableSet, Tables},
    spawning::Spawns,
};

impl Tables {
    /// The names of the sections that a table file can have.
    pub const SECTIONS: &[&str] = &[
        "attributes",
        "ranks",
        "factions",
        "monsters",
        "skills",
        "effects",
        "spawn_points",
        "waves",
        "packs",
        "elements",
    ];

    /// Reads a table file from disk, with all that it includes.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::from_document(&Document::load(path)?)
    }

    /// Reads the text of a table file that includes no other. For several embedded files, see [`Document::embedded`].
    ///
    /// ```
    /// use bevy_monster_ai::{Level, Rank, Tables};
    ///
    /// let tables = Tables::parse(r#"(monsters: [(id: 1, name: "wolf", attrs: {"hp_max": 40})])"#)?;
    /// assert_eq!(tables.attribute("wolf", "hp_max", Level::FIRST, &Rank::Elite), Some(120.0));
    /// # Ok::<(), bevy_monster_ai::input::LoadError>(())
    /// ```
    pub fn parse(text: &str) -> Result<Self, LoadError> {
        Self::from_document(&Document::parse("<tables>", text)?)
    }

    /// Reads a document that holds nothing but tables.
    pub fn from_document(document: &Document) -> Result<Self, LoadError> {
        Self::read(document, &[], |_, _| Some(())).map(|(tables, ())| tables)
    }

    /// Reads a document whose first file may also have the top-level fields `extra`, which `read` reads.
    ///
    /// `read` runs even if the tables are at fault, on as much of them as could be read, so that all faults are
    /// reported together. An error that it records fails the load; it should give `None` only after recording one.
    /// Its warnings join [`Tables::warnings`].
    pub fn read<T>(
        document: &Document,
        extra: &[&str],
        read: impl FnOnce(&Self, &Fields) -> Option<T>,
    ) -> Result<(Self, T), LoadError> {
        let (outcome, opened) = document.read_with_files(|roots| {
            let known = |index| {
                [&Document::HEADER[..], Self::SECTIONS, if index + 1 == roots.len() { extra } else { &[] }].concat()
            };
            let files: Vec<_> =
                roots.iter().enumerate().filter_map(|(index, root)| root.fields(&known(index))).collect();
            let tables = Self(Arc::new(compile(&files, extra)));
            let value = read(&tables, files.last()?)?;
            Some((tables, value))
        });
        let ((mut tables, value), warnings) = outcome?;
        let set = Arc::make_mut(&mut tables.0);
        (set.warnings, set.files) = (warnings, document.paths().chain(opened).collect());
        Ok((tables, value))
    }

    /// A copy that also has the `effects` and `skills` of `node`, which must have new names.
    #[cfg(feature = "simulator")]
    pub(crate) fn with_kit(&self, node: monster_ron::Node) -> Option<Self> {
        let (kit, mut set) = ([node.fields(&["effects", "skills"])?], TableSet::clone(&self.0));
        let effects = effects::read(&kit, &mut set);
        skills::read(&kit, &mut set);
        tactics::read_all(&effects, &[], &mut set);
        let is_replaced = |(name, old): (&Arc<str>, _)| (!Arc::ptr_eq(old, &set.effects[name])).then(|| name.clone());
        let effects = self.0.effects.iter().filter_map(is_replaced);
        let skills = self.0.skills.iter().filter(|(name, old)| !Arc::ptr_eq(old, &set.skills[*name]));
        for name in effects.chain(skills.map(|(name, _)| name.clone())) {
            node.error_with(format_args!("the tables already have a {name:?}"), "give the kit's another name");
        }
        Some(Self(Arc::new(set)))
    }

    /// A copy in which one number of one monster differs. `name` is an attribute, whose level 1 value changes, or one
    /// of `move_speed`, `radius`, `view_range`, `alert_range`, `attack_range`, `track_range`, `attack_cooldown` and
    /// `wind_up`. The value has the unit and the limits that it has in a file, and no other value changes with it.
    pub fn with_value(&self, monster: impl Into<MonsterRef>, name: &str, value: f64) -> Result<Self, LoadError> {
        let monster = match monster.into() {
            MonsterRef::Id(id) => id.to_string(),
            MonsterRef::Name(name) => format!("{name:?}"),
        };
        let mut set = TableSet::clone(&self.0);
        // Going through the reader gives arguments the checks and the suggestions that files get.
        let text = format!("(monster: {monster}, name: {name:?}, value: {value:?})");
        let document = Document::parse("", &text).map_err(LoadError::unplaced)?;
        document
            .read(|roots| roots.into_iter().try_for_each(|root| monsters::change(root, &mut set)))
            .map_err(LoadError::unplaced)?;
        Ok(Self(Arc::new(set)))
    }
}

/// The built-in attributes, ranks, factions and `"burn"`, and no monsters.
impl Default for Tables {
    fn default() -> Self {
        Self(Arc::new(compile(&[], &[])))
    }
}

/// `extra` are the sections of the last file that are the game's own.
fn compile(files: &[Fields], extra: &[&str]) -> TableSet {
    // A game may have used a name for a section of its own before the tables had one of that name.
    let ours = |section| &files[..files.len().saturating_sub(extra.contains(&section).into())];
    let elements = attributes::read_elements(ours("elements"));
    let mut set = TableSet { attributes: attributes::read(files, &elements).into(), elements, ..Default::default() };
    set.ranks = attributes::read_ranks(files, &set);
    factions::read(files, &mut set);
    let effects = effects::read(files, &mut set);
    let entries = monsters::read(files, &mut set);
    skills::read(files, &mut set);
    tactics::read_all(&effects, &entries, &mut set);
    warnings::check(&effects, &entries, &set);
    summons::check(&entries, &set);
    set.spawns = Spawns::read(files, ours("packs"), &set);
    set
}
