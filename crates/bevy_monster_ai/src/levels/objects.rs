//! What a map keeps of an editor's objects, and the spawn points that they make.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use bevy_platform::collections::HashMap;
use glam::{DVec2, IVec2, Vec2};
use monster_nav::Grid;

use super::{
    Read,
    drawing::{Drawing, Object, Properties, Value},
    options::Alias,
    shape::Outline,
};
use crate::{
    input::{Diagnostic, Document, Node, near_miss},
    settings::Plane,
    tables::{Choice, PointSource, Section, SpawnPointDef, Spread, Tables},
};

/// Spawn points, and the warnings about the objects.
pub(crate) type DrawnPoints = (Vec<SpawnPointDef>, Vec<Diagnostic>);

/// How many words of objects that are no spawn points are compared with the monsters' names.
const MOST_COMPARED: usize = 200;

#[derive(Debug)]
pub(crate) struct Objects {
    file: PathBuf,
    level: String,
    /// The map's height, if y runs the other way than in the editor.
    flipped: Option<f64>,
    aliases: Vec<Alias>,
    all: Vec<Kept>,
}

/// Places are in cells, as the editor has them.
#[derive(Debug)]
struct Kept {
    id: String,
    name: String,
    kind: String,
    properties: Properties,
    at: DVec2,
    /// Of the box that holds it.
    size: DVec2,
    form: Form,
}

#[derive(Debug)]
enum Form {
    Point,
    /// Its sides, and how many degrees it is turned clockwise.
    Area {
        size: DVec2,
        degrees: f64,
        is_round: bool,
    },
    Line(Vec<DVec2>),
}

/// An object that a level editor has drawn on a [`Map`](crate::Map), or an entity of LDtk.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MapObject<'a> {
    /// Its type or class in Tiled, or its identifier in LDtk. It may be empty.
    pub kind: &'a str,
    /// Its name in Tiled, or its field `name` in LDtk. It may be empty.
    pub name: &'a str,
    /// Where a monster would stand, in world units: its middle, or the start of its line.
    pub at: Vec2,
    /// Of the box that holds it, in world units.
    pub size: Vec2,
    properties: &'a Properties,
}

impl MapObject<'_> {
    /// A property or a field, as text.
    pub fn property(&self, name: &str) -> Option<String> {
        self.properties.get(name).filter(|value| !matches!(value, Value::Other(_))).map(Value::to_string)
    }
}

impl Kept {
    fn of(Object { id, name, kind, properties, shape, foot, .. }: Object) -> Self {
        let ((low, high), axes) = (shape.bounds(), shape.place.matrix2);
        let middle = (low + high) / 2.0;
        let area = |size: DVec2, is_round| Form::Area {
            size: size * DVec2::new(axes.x_axis.length(), axes.y_axis.length()),
            degrees: (axes.x_axis.to_angle().to_degrees() * 1000.0).round() / 1000.0,
            is_round,
        };
        let (at, form) = match (foot, shape.outline) {
            (Some(foot), _) => (foot, Form::Point),
            (None, Outline::Point) => (middle, Form::Point),
            (None, Outline::Rectangle(size)) => (middle, area(size, false)),
            (None, Outline::Ellipse(size)) => (middle, area(size, true)),
            (None, Outline::Polygon(points) | Outline::Line(points)) => {
                let points: Vec<_> = points.into_iter().map(|point| shape.place.transform_point2(point)).collect();
                (points.first().copied().unwrap_or(shape.place.translation), Form::Line(points))
            }
        };
        Self { id, name, kind, properties, at, size: (high - low).max(DVec2::ZERO), form }
    }

    /// What may name its monster, the most particular first.
    fn words(&self) -> [String; 3] {
        [self.name.clone(), self.properties.get("type").map(Value::to_string).unwrap_or_default(), self.kind.clone()]
    }
}

/// Editors capitalise names, and allow no spaces in some.
fn plain(name: &str) -> String {
    name.chars().filter(|letter| !" _-".contains(*letter)).flat_map(char::to_lowercase).collect()
}

fn one_letter_off<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    near_miss(word, known).filter(|meant| word.len() > 3 && strsim::osa_distance(&plain(word), &plain(meant)) == 1)
}

impl Objects {
    pub(super) fn new(drawing: Drawing, aliases: Vec<Alias>, plane: Plane, file: &Path) -> Self {
        let all = drawing.layers.into_iter().flat_map(|layer| layer.objects).map(Kept::of).collect();
        let flipped = (plane == Plane::Xy).then_some(drawing.size.y.into());
        Self { file: file.into(), level: drawing.name, flipped, aliases, all }
    }

    fn in_world(&self, grid: &Grid, at: DVec2) -> Vec2 {
        grid.origin() + self.flipped.map_or(at, |height| at.with_y(height - at.y)).as_vec2() * grid.cell_size()
    }

    pub(crate) fn on<'a>(&'a self, grid: &'a Grid) -> impl Iterator<Item = MapObject<'a>> {
        self.all.iter().map(|Kept { kind, name, at, size, properties, .. }| MapObject {
            kind,
            name,
            at: self.in_world(grid, *at),
            size: size.as_vec2() * grid.cell_size(),
            properties,
        })
    }

    /// Each is written as a table would have it and then read, so it gets the same checks. `scale` is the world units in a
    /// table unit.
    pub(crate) fn spawn_points(&self, grid: &Grid, tables: &Tables, scale: f32) -> Read<DrawnPoints> {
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
        let lines = self.all.iter().filter_map(|object| {
            if let Form::Line(points) = &object.form { Some((&*object.id, &**points)) } else { None }
        });
        let effects = Lookup::of(tables.0.effects.keys().map(|name| (&**name, format!("{name:?}"))));
        let writer = Writer { objects: self, grid, scale, lines: lines.collect(), names: &lookups[1], effects };

        let (mut text, mut other_words, mut properties) =
            (String::from("(spawn_points: ["), BTreeSet::new(), BTreeSet::new());
        for object in &self.all {
            let words = object.words();
            if let Some(monster) = lookups.iter().find_map(|lookup| words.iter().find_map(|word| lookup.get(word))) {
                text += &writer.spawn_point(object, monster);
                properties.extend(object.properties.keys());
            } else {
                other_words.extend(words);
            }
        }
        let read = |roots: Vec<Node>| {
            let nodes = roots.first()?.fields(&["spawn_points"])?.list("spawn_points");
            Some(SpawnPointDef::read_all(nodes, PointSource::Map, &tables.0))
        };
        let name = self.file.to_string_lossy();
        let points = Document::parse(&name, &(text + "])")).and_then(|document| document.read(read));
        let file = path_clean::clean(&*name);
        let (points, mut warnings) = points.map_err(|error| error.without_lines_in(&file))?;
        warnings.iter_mut().for_each(|warning| warning.drop_line_in(&file));
        warnings.extend(other_words.iter().take(MOST_COMPARED).filter_map(|word| self.warn_of_a_slip(word, tables)));
        warnings.extend(properties.iter().take(MOST_COMPARED).filter_map(|name| self.warn_of_a_property(name)));
        let is_outside = |cell: IVec2| cell.min_element() < 0 || cell.as_uvec2().cmpge(grid.size()).any();
        let strays = points.iter().filter(|point| is_outside(grid.cell_at(point.spawn.at * scale)));
        warnings.extend(strays.take(MOST_COMPARED).map(|point| {
            Diagnostic::warning(&self.file, format!("the spawn point {:?} lies outside the map", point.name))
        }));
        Ok((points, warnings))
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
    objects: &'a Objects,
    grid: &'a Grid,
    scale: f32,
    /// By the id of the object.
    lines: HashMap<&'a str, &'a [DVec2]>,
    names: &'a Lookup<'a>,
    effects: Lookup<'a>,
}

impl Writer<'_> {
    fn spawn_point(&self, object: &Kept, monster: &str) -> String {
        let (known, cell) = (SpawnPointDef::fields(), f64::from(self.grid.cell_size() / self.scale));
        let mut fields = Vec::new();
        for (name, value) in object.properties.iter().filter(|(_, value)| !value.to_string().trim().is_empty()) {
            let field = known.iter().find(|field| plain(field) == plain(name));
            fields.extend(field.map(|&field| (field, self.value(field, value, object))));
        }
        let has_a_pastime = fields.iter().any(|(field, _)| ["wander", "march"].contains(field));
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
        let name = format!("{:?}", format!("{}#{}", self.objects.level, object.id));
        for (field, value) in
            [("name", name), ("monster", monster.into()), ("at", self.point(object.at))].into_iter().chain(drawn)
        {
            if fields.iter().all(|(set, _)| *set != field) {
                fields.push((field, value));
            }
        }
        format!("({}),", String::from_iter(fields.iter().map(|(field, value)| format!("{field}: {value}\n,"))))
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
    fn value(&self, field: &str, value: &Value, object: &Kept) -> String {
        let middle =
            |value: &Value| if let &Value::Point { cx, cy } = value { Some(DVec2::new(cx, cy) + 0.5) } else { None };
        let items = if let Value::List(items) = value { items } else { std::slice::from_ref(value) };
        let text = value.to_string();
        let (text, is_a_value) = (text.trim(), ron::value::RawValue::from_ron(text.trim()).is_ok());
        let is_written_out = is_a_value && text.ends_with([')', ']', '"']);
        match (field, items.iter().map(middle).collect::<Option<Vec<_>>>().as_deref()) {
            ("patrol", Some(points)) => self.points([object.at].into_iter().chain(points.iter().copied())),
            ("patrol", None) if self.lines.contains_key(text) => self.points(self.lines[text].iter().copied()),
            ("at", Some(&[point])) => self.point(point),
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
