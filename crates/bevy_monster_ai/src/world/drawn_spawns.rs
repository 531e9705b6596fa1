//! The spawn points that a level's objects make.

use std::{borrow::Cow, collections::BTreeSet, ops::Deref};

use bevy_platform::collections::{HashMap, HashSet};
use glam::{DVec2, IVec2};
use monster_levels::{Alias, Form, Objects, PlacedObject, Properties, Value, find};
use monster_nav::Grid;
use monster_ron::{Diagnostic, Document, LoadError, Node, near_miss};
use unicode_normalization::UnicodeNormalization;

use crate::tables::{Choice, PointSource, Section, SpawnPointDef, Spread, Tables};

/// Spawn points, and the warnings about the objects.
pub(crate) type DrawnPoints = (Vec<SpawnPointDef>, Vec<Diagnostic>);

type Read<T> = Result<T, LoadError>;

/// How many words of objects that are no spawn points are compared with the monsters' names, and how many warnings there
/// are of each kind.
const MOST_COMPARED: usize = 200;
const NUMBERED: &str = "it is an enum that is saved as a number; in Tiled, have that enum saved as text";
/// More than a patrol can have, so that a longer one is still refused.
const MOST_PLACES: usize = 2000;
const PASTIMES: [&str; 3] = ["wander", "patrol", "march"];

/// Editors capitalise names, and allow no spaces in some.
fn plain(name: &str) -> String {
    name.nfc().filter(|letter| !" _-".contains(*letter)).flat_map(char::to_lowercase).collect()
}

fn one_letter_off<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    near_miss(word, known).filter(|meant| word.len() > 3 && strsim::osa_distance(&plain(word), &plain(meant)) == 1)
}

fn entry<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    format!("({}),", String::from_iter(fields.map(|(field, value)| format!("{field}: {value}\n,"))))
}

/// Each spawn point is written as a table would have it and then read, so it gets the same checks. `scale` is the world units in a
/// table unit.
pub(super) fn read(objects: &Objects, grid: &Grid, tables: &Tables, scale: f32) -> Read<DrawnPoints> {
    DrawnObjects(objects).spawn_points(grid, tables, scale)
}

/// A level's objects, taken as spawn points.
#[derive(Clone, Copy)]
struct DrawnObjects<'a>(&'a Objects);

impl Deref for DrawnObjects<'_> {
    type Target = Objects;

    fn deref(&self) -> &Objects {
        self.0
    }
}

impl DrawnObjects<'_> {
    fn spawn_points(self, grid: &Grid, tables: &Tables, scale: f32) -> Read<DrawnPoints> {
        for Alias { monster, .. } in &self.aliases {
            let read = |roots: Vec<Node>| {
                Choice::read(roots.first()?.fields(&["it"])?.require("it")?, |it| tables.read_monster(it))
            };
            let document = Document::parse("", &format!("(it: {}\n)", monster.name));
            document.and_then(|document| document.read(read)).map_err(|error| error.at(&monster.place))?;
        }
        let by_alias = self.aliases.iter().map(|alias| (alias.object.as_str(), alias.monster.name.clone()));
        let by_name = tables.0.monster_ids.iter().map(|(name, id)| (name.as_str(), id.to_string()));
        let lookups = [Lookup::of(by_alias), Lookup::of(by_name)];
        let effects = Lookup::of(tables.0.effects.keys().map(|name| (&**name, format!("{name:?}"))));
        let by_id = self.all.iter().map(|object| (&*object.id, object)).collect();
        let (verdicts, taken_names, warnings) = Default::default();
        let (names, room) = (&lookups[1], Tables::MAX_UNITS.saturating_sub(self.all.len() as u32));
        let mut writer =
            Writer { objects: self, grid, tables, scale, by_id, names, effects, verdicts, taken_names, room, warnings };

        let (mut text, mut other_words, mut properties) = (String::new(), BTreeSet::new(), BTreeSet::new());
        for object in &self.all {
            let kind = self.property(object, "type");
            let words = [object.name.clone(), kind.map(Value::to_string).unwrap_or_default(), object.kind.clone()];
            if let Some(monster) = lookups.iter().find_map(|lookup| words.iter().find_map(|word| lookup.get(word))) {
                text += &writer.spawn_point(object, monster)?;
                properties.extend(self.properties(object).into_iter().map(|(name, _)| name));
                continue;
            }
            if self.property(object, "monster").is_some() {
                writer.warn(object, "monster", "the object is no spawn point; give it a monster's name as its type");
            } else if let Some(Value::Numbered(_)) = kind {
                writer.warn(object, "type", NUMBERED);
            } else if matches!(kind, Some(Value::List(all)) if all.iter().any(|it| names.get(&it.to_string()).is_some()))
            {
                writer.warn(object, "type", "it lists several; give a choice as `monster`, as in OneOf([wolf, ogre])");
            }
            other_words.extend(words);
        }
        let (points, mut warnings) = self.read(&text, tables)?;
        warnings.extend(writer.warnings.into_iter().chain(self.warn_of_the_unused(!points.is_empty())));
        warnings.extend(other_words.iter().take(MOST_COMPARED).filter_map(|word| self.warn_of_a_slip(word, tables)));
        warnings.extend(properties.iter().take(MOST_COMPARED).filter_map(|name| self.warn_of_a_property(name)));
        let is_outside = |cell: IVec2| cell.min_element() < 0 || cell.as_uvec2().cmpge(grid.size()).any();
        let strays = points.iter().filter(|point| is_outside(grid.cell_at(point.spawn.at * scale)));
        warnings.extend(strays.take(MOST_COMPARED).map(|point| {
            Diagnostic::warning(&self.file, format!("the spawn point {:?} lies outside the map", point.name))
        }));
        Ok((points, warnings))
    }

    fn is_ignored(&self, name: &str) -> bool {
        self.ignore.iter().any(|ignored| plain(ignored) == plain(name))
    }

    fn is_ours(&self, name: &str, value: &Value) -> bool {
        !self.is_ignored(name) && !value.to_string().trim().is_empty()
    }

    /// Those that have a value and that the game has not claimed, and then the members of those.
    fn properties<'a>(&self, object: &'a PlacedObject) -> Vec<(&'a String, &'a Value)> {
        let ours = |all: &'a Properties| all.iter().filter(|(name, value)| self.is_ours(name, value));
        let (mut found, mut next) = (Vec::from_iter(ours(&object.properties)), 0);
        while let Some(&(_, value)) = found.get(next) {
            if let Value::Members(members) = value {
                found.extend(ours(members));
            }
            next += 1;
        }
        found
    }

    fn property<'a>(&self, object: &'a PlacedObject, name: &str) -> Option<&'a Value> {
        find(&object.properties, name).filter(|value| self.is_ours(name, value))
    }

    /// Reads spawn points that are written as a table has them.
    fn read(&self, points: &str, tables: &Tables) -> Read<DrawnPoints> {
        let read = |roots: Vec<Node>| {
            let nodes = roots.first()?.fields(&["spawn_points"])?.list("spawn_points");
            Some(SpawnPointDef::read_all(nodes, PointSource::Map, &tables.0))
        };
        let name = self.file.to_string_lossy();
        let points = Document::parse(&name, &format!("(spawn_points: [{points}])")).and_then(|it| it.read(read));
        let file = path_clean::clean(&*name);
        let (points, mut warnings) = points.map_err(|error| error.without_lines_in(&file))?;
        warnings.iter_mut().for_each(|warning| warning.drop_line_in(&file));
        Ok((points, warnings))
    }

    fn warn_of_the_unused(&self, has_spawn_points: bool) -> impl Iterator<Item = Diagnostic> {
        let strays = self
            .strays
            .iter()
            .map(|id| format!("the object \"{}#{id}\" lies outside the map, and so covers nothing", self.level));
        let is_a_field = move |name: &&String| {
            has_spawn_points
                && !self.is_ignored(name)
                && SpawnPointDef::fields().iter().any(|field| plain(field) == plain(name))
        };
        let of_layers = self.layer_properties.iter().filter(is_a_field);
        let of_layers =
            of_layers.map(|name| format!("the property {name:?} of a layer is not passed on to its spawn points"));
        strays.take(MOST_COMPARED).chain(of_layers).map(|message| Diagnostic::warning(&self.file, message))
    }

    /// Most objects are not meant to be monsters, so only a word that is one letter off a monster's name is suspect.
    fn warn_of_a_slip(&self, word: &str, tables: &Tables) -> Option<Diagnostic> {
        let keys = self.aliases.iter().map(|alias| alias.object.as_str());
        let meant = one_letter_off(word, keys.chain(tables.names(Section::Monsters)))?;
        let message =
            format!("the object {word:?} is no spawn point, because no monster and no key of `monsters` has that name");
        Some(Diagnostic::warning(&self.file, message).suggesting(Some(format!("did you mean {meant:?}?"))))
    }

    /// A spawn point may have properties of the game's own, so the same holds for those.
    fn warn_of_a_property(&self, name: &str) -> Option<Diagnostic> {
        let meant = one_letter_off(name, SpawnPointDef::fields().iter().copied())?;
        let message = format!("the property {name:?} is ignored, because a spawn point has no such field");
        Some(Diagnostic::warning(&self.file, message).suggesting(Some(format!("did you mean {meant:?}?"))))
    }
}

/// Monsters as a spawn has them, by an object's word for them.
struct Lookup<'a> {
    exact: HashMap<&'a str, String>,
    plain: HashMap<String, &'a str>,
}

impl<'a> Lookup<'a> {
    fn of(entries: impl Iterator<Item = (&'a str, String)> + Clone) -> Self {
        Self { plain: entries.clone().map(|(word, _)| (plain(word), word)).collect(), exact: entries.collect() }
    }

    fn get(&self, word: &str) -> Option<&String> {
        self.exact.get(word).or_else(|| self.exact.get(self.plain.get(&plain(word))?)).filter(|_| !word.is_empty())
    }
}

struct Writer<'a> {
    objects: DrawnObjects<'a>,
    grid: &'a Grid,
    scale: f32,
    tables: &'a Tables,
    by_id: HashMap<&'a str, &'a PlacedObject>,
    names: &'a Lookup<'a>,
    effects: Lookup<'a>,
    /// For each field and value that has been tried, why a spawn point cannot have it.
    verdicts: HashMap<(&'static str, String), Option<String>>,
    taken_names: HashSet<String>,
    /// How many more units the counts may add up to, with one kept for each object.
    room: u32,
    warnings: Vec<Diagnostic>,
}

impl Writer<'_> {
    fn name_of(&self, object: &PlacedObject) -> String {
        format!("{:?}", format!("{}#{}", self.objects.level, object.id))
    }

    fn warn(&mut self, object: &PlacedObject, property: &str, why: &str) {
        if self.warnings.len() < MOST_COMPARED {
            let message = format!("the property {property:?} of {} is left to the game: {why}", self.name_of(object));
            let advice = format!("if that is meant, add `ignore: [{property:?}]` to the map's `File(..)`");
            self.warnings.push(Diagnostic::warning(&self.objects.file, message).suggesting(Some(advice)));
        }
    }

    /// Why a spawn point cannot have this value in a field, if it cannot.
    fn fault_of(&mut self, field: &'static str, value: &str, monster: &str) -> Option<String> {
        let verdict = self.verdicts.entry((field, value.into())).or_insert_with(|| {
            let others = [("monster", monster), ("at", "(0, 0)")].into_iter().filter(|&(other, _)| other != field);
            let error = self.objects.read(&entry(others.chain([(field, value)])), self.tables).err()?;
            let fault = error.diagnostics().first()?;
            Some(Vec::from_iter([fault.message()].into_iter().chain(fault.suggestion())).join("; "))
        });
        verdict.clone()
    }

    fn takes_room(&mut self, count: &str) -> bool {
        let left = self.room.checked_sub(count.parse::<f64>().unwrap_or(0.0) as u32);
        left.map(|left| self.room = left).is_some()
    }

    /// The fields that its properties set. A value that cannot be ours is the game's.
    fn own_fields(&mut self, object: &PlacedObject, monster: &str) -> Read<Vec<(&'static str, String)>> {
        let (objects, mut fields) = (self.objects, Vec::<(&str, String)>::new());
        for (name, value) in objects.properties(object) {
            let Some(&field) = SpawnPointDef::fields().iter().find(|field| plain(field) == plain(name)) else {
                continue;
            };
            let is_a_rival = |other: &&str| *other == field || PASTIMES.contains(other) && PASTIMES.contains(&field);
            let text = self.value(field, value, object);
            let fault = match (value, fields.iter().map(|&(other, _)| other).find(is_a_rival)) {
                (Value::Numbered(_), _) if field == "monster" => {
                    let message =
                        format!("the property {name:?} of {} names no monster: {NUMBERED}", self.name_of(object));
                    return Err(LoadError::new(Diagnostic::error(&objects.file, message)));
                }
                (Value::Numbered(_), _) => Some(NUMBERED.into()),
                (Value::Point { .. }, _) if !["at", "patrol"].contains(&field) => Some("it is a place".into()),
                (_, Some(rival)) => Some(format!("another property has set its `{rival}`")),
                _ if field == "name" && !self.taken_names.insert(text.clone()) => {
                    Some(format!("another spawn point is named {text}"))
                }
                _ if field == "count" && !self.takes_room(&text) => {
                    Some("the level has no room for so many units".into())
                }
                _ => self.fault_of(field, &text, monster),
            };
            match fault {
                Some(why) => self.warn(object, name, &why),
                None => fields.push((field, text)),
            }
        }
        Ok(fields)
    }

    fn spawn_point(&mut self, object: &PlacedObject, monster: &str) -> Read<String> {
        let (mut fields, cell) = (self.own_fields(object, monster)?, f64::from(self.grid.cell_size() / self.scale));
        // That is how an editor leaves a number unset.
        fields.retain(|(field, value)| (*field, &**value) != ("wander", "0") || !matches!(object.form, Form::Line(_)));
        let has_a_pastime = fields.iter().any(|(field, _)| PASTIMES.contains(field));
        // Half a cell is left free along the edges, so a monster that is drawn one tile large stands in the middle.
        let drawn = match &object.form {
            Form::Point => None,
            &Form::Area { size, degrees, is_round } => {
                let size = ((size - 1.0).max(DVec2::ZERO) * cell).as_vec2();
                let degrees = if self.objects.flipped.is_some() { -degrees } else { degrees } as f32;
                let area = if is_round { Spread::Ellipse(size, degrees) } else { Spread::Rectangle(size, degrees) };
                Some(("area", area.to_string()))
            }
            Form::Line(points) => (!has_a_pastime).then(|| ("patrol", self.points(points.iter().copied()))),
        };
        let name = self.name_of(object);
        for (field, value) in
            [("name", name), ("monster", monster.into()), ("at", self.point(object.at))].into_iter().chain(drawn)
        {
            if fields.iter().all(|(set, _)| *set != field) {
                fields.push((field, value));
            }
        }
        Ok(entry(fields.iter().map(|(field, value)| (*field, &**value))))
    }

    /// The places that a value stands for: a point, or the line or the place of the object that it refers to.
    fn places(&self, value: &Value) -> Option<Cow<'_, [DVec2]>> {
        if let &Value::Point { cx, cy } = value {
            return Some(vec![DVec2::new(cx, cy) + 0.5].into());
        }
        let other = self.by_id.get(value.to_string().trim())?;
        Some(if let Form::Line(points) = &other.form { points.into() } else { vec![other.at].into() })
    }

    fn point(&self, at: DVec2) -> String {
        (self.objects.in_world(self.grid, at) / self.scale).to_string()
    }

    fn points(&self, points: impl Iterator<Item = DVec2>) -> String {
        format!("[{}]", String::from_iter(points.map(|point| self.point(point) + ",")))
    }

    /// Names or choices, with commas between them.
    fn effects(&self, text: &str) -> String {
        let list = format!("[{text}\n]");
        if text.contains('(') && ron::value::RawValue::from_ron(&list).is_ok() {
            return list;
        }
        let name = |word: &str| self.effects.get(word).cloned().unwrap_or_else(|| format!("{word:?}"));
        format!("[{}]", Vec::from_iter(text.split(',').map(str::trim).map(name)).join(", "))
    }

    /// A property as the value of a field. Text that is no single value of RON is quoted, so it cannot reach further.
    fn value(&self, field: &str, value: &Value, object: &PlacedObject) -> String {
        let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
        let text = value.to_string();
        let (text, is_a_value) = (text.trim(), ron::value::RawValue::from_ron(text.trim()).is_ok());
        let is_written_out = is_a_value && text.ends_with([')', ']', '"']);
        let is_a_place = ["patrol", "at"].contains(&field);
        let places =
            is_a_place.then(|| items.iter().map(|item| self.places(item)).collect::<Option<Vec<_>>>()).flatten();
        match (field, places.as_deref()) {
            ("patrol", Some([line])) if line.len() > 1 => self.points(line.iter().copied()),
            ("patrol", Some(all)) => {
                self.points([object.at].into_iter().chain(all.iter().flat_map(|it| &**it).copied().take(MOST_PLACES)))
            }
            ("at", Some([place])) if place.len() == 1 => self.point(place[0]),
            ("name" | "pack", _) => format!("{text:?}"),
            ("effects", _) if !is_written_out => self.effects(text),
            ("monster", _) if self.names.get(text).is_some() => self.names.get(text).cloned().unwrap_or_default(),
            ("monster" | "rank", _) if !is_written_out && text.parse::<u32>().is_err() => format!("{text:?}"),
            _ if items.len() > 1 && items.iter().all(|item| matches!(item, Value::Number(_))) => format!("[{text}]"),
            _ if is_a_value => text.into(),
            _ => format!("{text:?}"),
        }
    }
}
