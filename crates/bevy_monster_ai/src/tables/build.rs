//! Making tables in Rust, with no RON text.
//!
//! A [`Value`] is anything that a table file can say, by the same names, and it gets the same checks.
//!
//! ```
//! use bevy_monster_ai::{Level, Rank, build::{TablesBuilder, Value}, input::Document};
//!
//! let breath = Value::named("breath")
//!     .set("cast_time", 1.5)
//!     .set("area", Value::new().set("radius", 6).set("angle", 70))
//!     .set("effects", Value::word("Damage").set("flat", (60, 110)).set("element", "fire"));
//! let flee = Value::new().set("when", Value::word("HealthBelow").arg(0.2)).set("do", Value::word("Flee").arg(3));
//! let drake = Value::named("drake").set("id", 2).set("like", "wolf").attr("fire_resist", 1).set("skills", ["breath"]);
//!
//! // `Document::load` reads a file, with all that it includes.
//! let base = Document::parse("base.ron", r#"(monsters: [(id: 1, name: "wolf", attrs: {"hp_max": 40})])"#)?;
//! let tables = TablesBuilder::new().document(base).element("fire").skill(breath).monster(drake.rules([flee])).build()?;
//! assert_eq!(tables.attribute("drake", "hp_max", Level::FIRST, &Rank::Normal), Some(40.0));
//!
//! let error = TablesBuilder::new().monster(Value::named("imp").set("id", 3).set("skills", "spit")).build().unwrap_err();
//! assert!(error.to_string().contains(r#"monster "imp", field `skills`: unknown skill "spit""#));
//! # Ok::<(), bevy_monster_ai::input::LoadError>(())
//! ```

use std::{collections::BTreeMap, fmt, path::Path, sync::Arc, time::Duration};

use glam::Vec2;
use monster_ron::{Diagnostic, Document, LoadError, Node};

use super::Tables;

/// What diagnostics give as the file of a fault in a built value.
pub(crate) const NO_FILE: &str = "<builder>";

/// A number, a name, a list, an entry or a word of the vocabulary. Numbers, text, pairs, arrays and vectors convert into
/// one.
#[derive(Clone, Debug, Default)]
pub struct Value {
    /// A plain value as a file would have it, or the word before the brackets.
    head: String,
    args: Vec<Self>,
    fields: Vec<(String, Self)>,
    /// Why it cannot be written.
    fault: Option<String>,
}

impl Value {
    /// A struct or a map with no fields yet, such as an area or a rule.
    pub fn new() -> Self {
        Self::default()
    }

    /// An entry with this `name`.
    pub fn named(name: &str) -> Self {
        Self::new().set("name", name)
    }

    /// A word of the vocabulary, such as `"Damage"`, `"HealthBelow"` or `"Never"`.
    pub fn word(word: &str) -> Self {
        Self { fault: check_word(word).err(), ..Self::plain(word) }
    }

    /// A value of the game's own, for a monster's `extra`.
    pub fn of(value: &impl serde::Serialize) -> Self {
        ron::to_string(value).map_or_else(|error| Self { fault: Some(error.to_string()), ..Self::new() }, Self::plain)
    }

    fn plain(text: impl ToString) -> Self {
        Self { head: text.to_string(), ..Self::new() }
    }

    /// Adds a value in the brackets of a word, as the 3 of `Push(3)`.
    pub fn arg(mut self, value: impl Into<Self>) -> Self {
        self.args.push(value.into());
        self
    }

    /// Sets a field, in place of any earlier value.
    pub fn set(mut self, name: &str, value: impl Into<Self>) -> Self {
        *self.field(name) = value.into();
        self
    }

    /// Sets one of a monster's `attrs`.
    pub fn attr(self, name: &str, value: impl Into<Self>) -> Self {
        self.change("attrs", |attrs| attrs.set(name, value))
    }

    /// Sets one of an effect's `bonuses`.
    pub fn bonus(self, name: &str, value: impl Into<Self>) -> Self {
        self.change("bonuses", |bonuses| bonuses.set(name, value))
    }

    /// Adds a list of rules to a monster or an effect. For a list with `every` or `during`, [`set`](Self::set) its `rules`.
    pub fn rules(self, list: impl IntoIterator<Item = Self>) -> Self {
        self.change("rules", |lists| {
            let lists = if lists.fields.is_empty() { lists } else { Self::new().arg(lists) };
            lists.arg(Self::new().set("list", Vec::from_iter(list)))
        })
    }

    fn change(mut self, name: &str, change: impl FnOnce(Self) -> Self) -> Self {
        let field = self.field(name);
        *field = change(std::mem::take(field));
        self
    }

    fn field(&mut self, name: &str) -> &mut Self {
        let place = self.fields.iter().position(|(known, _)| known == name).unwrap_or_else(|| {
            self.fields.push((name.into(), Self::new()));
            self.fields.len() - 1
        });
        &mut self.fields[place].1
    }

    fn name(&self) -> Option<&String> {
        self.fields.iter().find(|(field, _)| field == "name").map(|(_, name)| &name.head)
    }

    /// It as a file would have it, or why it cannot be written.
    pub(crate) fn to_text(&self) -> Result<String, String> {
        let mut text = String::new();
        self.write(&mut text).map(|()| text)
    }

    /// Appends it as a file would have it.
    fn write(&self, text: &mut String) -> Result<(), String> {
        self.fault.clone().map_or(Ok(()), Err)?;
        let has_parts = !self.args.is_empty() || !self.fields.is_empty();
        if !self.args.is_empty() && !self.fields.is_empty() {
            return Err(format!("`{}(…)` has both plain values and named fields", self.head));
        } else if has_parts && !self.head.is_empty() && check_word(&self.head).is_err() {
            return Err(format!("`{}` is a whole value, to which nothing can be added", self.head));
        }
        *text += &self.head;
        if !self.head.is_empty() && !has_parts {
            return Ok(());
        }
        // A name can be any text, which only a map can have for a key.
        let is_a_map = self.head.is_empty() && self.fields.iter().any(|(name, _)| check_word(name).is_err());
        let is_a_list = self.head.is_empty() && self.fields.is_empty();
        let [open, close] = if is_a_map {
            ["{", "}"]
        } else if is_a_list {
            ["[", "]"]
        } else {
            ["(", ")"]
        };
        *text += open;
        for (name, value) in
            self.args.iter().map(|arg| (None, arg)).chain(self.fields.iter().map(|(name, value)| (Some(name), value)))
        {
            match name {
                Some(name) if is_a_map => *text += &format!("{name:?}: "),
                Some(name) => *text += &format!("{}: ", check_word(name)?),
                None => {}
            }
            value.write(text).map_err(|fault| match name.or(value.name()) {
                Some(name) => format!("in {name}: {fault}"),
                None => fault,
            })?;
            *text += ", ";
        }
        *text += close;
        Ok(())
    }
}

fn check_word(word: &str) -> Result<&str, String> {
    let is_a_word = word.starts_with(|first: char| first.is_ascii_alphabetic())
        && word.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    is_a_word.then_some(word).ok_or_else(|| format!("{word:?} is not one word"))
}

macro_rules! plain_values {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                Self::plain(fmt::from_fn(|f| fmt::Debug::fmt(&value, f)))
            }
        }
    )*};
}

plain_values!(bool, u8, u16, u32, u64, usize, i32, i64, f32, f64, &str, String, &String);

/// As the file has it.
impl From<Node<'_>> for Value {
    fn from(node: Node) -> Self {
        // It may end in a comment.
        Self::plain(format!("{}\n", node.source()))
    }
}

/// In seconds.
impl From<Duration> for Value {
    fn from(time: Duration) -> Self {
        time.as_secs_f64().into()
    }
}

impl From<Vec2> for Value {
    fn from(point: Vec2) -> Self {
        (point.x, point.y).into()
    }
}

/// A range or a point.
impl<A: Into<Self>, B: Into<Self>> From<(A, B)> for Value {
    fn from((first, second): (A, B)) -> Self {
        Self::new().arg(first).arg(second)
    }
}

impl<T: Into<Self>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().fold(Self::new(), Self::arg)
    }
}

impl<T: Into<Self>, const N: usize> From<[T; N]> for Value {
    fn from(items: [T; N]) -> Self {
        Vec::from(items).into()
    }
}

/// Gathers entries and files, and checks them together as one file and its includes are.
#[derive(Clone, Debug, Default)]
pub struct TablesBuilder {
    documents: Vec<Document>,
    sections: BTreeMap<&'static str, Value>,
}

impl TablesBuilder {
    /// With nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a table file and all that it includes. A file that two documents share is read once.
    pub fn document(mut self, document: Document) -> Self {
        self.documents.push(document);
        self
    }

    /// Adds all that another builder has. As between files, a name that both define is an error.
    pub fn merge(mut self, other: Self) -> Self {
        self.documents.extend(other.documents);
        for (name, Value { args, fields, .. }) in other.sections {
            let section = self.sections.entry(name).or_default();
            section.args.extend(args);
            section.fields.extend(fields);
        }
        self
    }

    fn entry(mut self, section: &'static str, entry: Value) -> Self {
        self.sections.entry(section).or_default().args.push(entry);
        self
    }

    fn row(mut self, section: &'static str, name: &str, row: Value) -> Self {
        self.sections.entry(section).or_default().fields.push((name.into(), row));
        self
    }

    /// Adds to `elements`.
    pub fn element(self, name: &str) -> Self {
        self.entry("elements", name.into())
    }

    /// Adds a row to `attributes`.
    pub fn attribute(self, name: &str, row: Value) -> Self {
        self.row("attributes", name, row)
    }

    /// Adds a row to `ranks`: a multiplier for each attribute that it sets.
    pub fn rank(self, name: &str, multipliers: Value) -> Self {
        self.row("ranks", name, multipliers)
    }

    /// Adds a row to `factions`, with the names of those that it is hostile to.
    pub fn faction(self, name: &str, enemies: &[&str]) -> Self {
        self.row("factions", name, enemies.to_vec().into())
    }

    /// Adds to `monsters`.
    pub fn monster(self, entry: Value) -> Self {
        self.entry("monsters", entry)
    }

    /// Adds to `skills`.
    pub fn skill(self, entry: Value) -> Self {
        self.entry("skills", entry)
    }

    /// Adds to `effects`.
    pub fn effect(self, entry: Value) -> Self {
        self.entry("effects", entry)
    }

    /// Adds to `spawn_points`.
    pub fn spawn_point(self, entry: Value) -> Self {
        self.entry("spawn_points", entry)
    }

    /// Adds to `waves`.
    pub fn wave(self, entry: Value) -> Self {
        self.entry("waves", entry)
    }

    /// Adds to `packs`.
    pub fn pack(self, entry: Value) -> Self {
        self.entry("packs", entry)
    }

    /// The documents, and after them the built entries as one more file.
    pub(crate) fn to_document(&self) -> Result<Document, LoadError> {
        let mut text = String::from("(");
        for (name, section) in &self.sections {
            text += &format!("\n{name}: ");
            section.write(&mut text).map_err(|fault| LoadError::new(Diagnostic::error(NO_FILE, fault)))?;
            text += ",";
        }
        Ok(Document::parse(NO_FILE, &(text + ")"))?.after(&self.documents))
    }

    /// Checks it all. A fault in a built value names its entry and its field, and has no line.
    pub fn build(&self) -> Result<Tables, LoadError> {
        let built = Path::new(NO_FILE);
        let read = |document| Tables::from_document(&document);
        let mut tables = self.to_document().and_then(read).map_err(|error| error.without_lines_in(built))?;
        let set = Arc::make_mut(&mut tables.0);
        set.warnings.iter_mut().for_each(|warning| warning.drop_line_in(built));
        set.files.retain(|file| file != built);
        Ok(tables)
    }
}
