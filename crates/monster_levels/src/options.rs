//! The fields of `File(path: "keep.ldtk", level: "Top", walls: [...])`.

use monster_ron::{Diagnostic, Fields, LoadError, Node, near_miss};

/// Each list is tried on every kind of tile and on every object.
const MOST_SELECTORS: usize = 64;
const MOST_ALIASES: usize = 1000;

#[derive(Default)]
pub(crate) struct Options {
    pub(super) world: Option<Named>,
    pub(super) level: Option<Named>,
    /// `None` for the usual ones.
    pub(super) walls: Option<Vec<Selector>>,
    pub(super) water: Vec<Selector>,
    pub(super) smoke: Vec<Selector>,
    pub(super) monsters: Vec<Alias>,
    /// The properties that are the game's own, whatever they are called.
    pub(super) ignore: Vec<String>,
}

/// A name, with the place to report it at if the level has no such thing.
#[derive(Clone, Debug)]
pub struct Named {
    /// As the options have it.
    pub name: String,
    /// An error there, with no message yet.
    pub place: Diagnostic,
}

/// Picks tiles and objects.
pub(super) enum Selector {
    /// With its values, by their numbers or their names, unless it takes all.
    Layer(Named, Option<Vec<Named>>),
    Property(Named, Option<String>),
    Shapes,
    Objects(Named),
}

/// An entry of `monsters`.
#[derive(Debug)]
pub struct Alias {
    /// The name or the type of the objects that it is for.
    pub object: String,
    /// A spawn's `monster`, as the file has it.
    pub monster: Named,
}

impl Options {
    pub(crate) const FIELDS: [&str; 8] = ["path", "world", "level", "walls", "water", "smoke", "monsters", "ignore"];

    pub(crate) fn read(fields: &Fields) -> Self {
        let list = |node: Node| Vec::from_iter(node.items_up_to(MOST_SELECTORS).into_iter().filter_map(selector));
        let alias = |(key, value): (Node, Node)| {
            let monster = Named { name: value.source().into(), place: value.blank_error() };
            Some(Alias { object: key.text()?.into(), monster })
        };
        let aliases = fields.get("monsters").map(Node::pairs).unwrap_or_default();
        if let Some((extra, _)) = aliases.get(MOST_ALIASES) {
            extra.error(format_args!("there are more keys than the limit of {}", MOST_ALIASES));
        }
        Self {
            world: fields.get("world").and_then(named),
            level: fields.get("level").and_then(named),
            walls: fields.get("walls").map(list),
            water: fields.get("water").map(list).unwrap_or_default(),
            smoke: fields.get("smoke").map(list).unwrap_or_default(),
            monsters: aliases.into_iter().take(MOST_ALIASES).filter_map(alias).collect(),
            ignore: fields.list_up_to("ignore", MOST_SELECTORS).into_iter().filter_map(text).collect(),
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        let Self { world, level, walls, water, smoke, monsters, ignore } = self;
        world.is_none()
            && level.is_none()
            && walls.is_none()
            && water.is_empty()
            && smoke.is_empty()
            && monsters.is_empty()
            && ignore.is_empty()
    }

    /// Whether a layer is one of the usual walls.
    pub(super) fn is_usual(layer: &str) -> bool {
        ["collision", "collisions", "wall", "walls"].iter().any(|usual| layer.trim().eq_ignore_ascii_case(usual))
    }
}

/// Text, a number or a flag, as text.
fn text(node: Node) -> Option<String> {
    match &*node.written() {
        flag @ ("true" | "false") => Some(flag.into()),
        _ if node.is_number() => node.number(f64::MIN..=f64::MAX).map(|number| number.to_string()),
        _ => node.text().map(Into::into),
    }
}

fn named(node: Node) -> Option<Named> {
    Some(Named { name: text(node)?, place: node.blank_error() })
}

fn selector(node: Node) -> Option<Selector> {
    let word = node.variant("way to pick cells", &["Layer", "Property", "Shapes", "Objects"])?;
    Some(match (word, &node.arguments()?[..]) {
        ("Layer", &[name]) => Selector::Layer(named(name)?, None),
        ("Layer", &[name, values]) => {
            Selector::Layer(named(name)?, Some(values.items_up_to(256).into_iter().filter_map(named).collect()))
        }
        ("Property", &[name]) => Selector::Property(named(name)?, None),
        ("Property", &[name, value]) => Selector::Property(named(name)?, Some(text(value)?)),
        ("Shapes", []) => Selector::Shapes,
        ("Objects", &[name]) => Selector::Objects(named(name)?),
        _ => {
            let forms = "write `Layer(name)`, `Layer(name, values)`, `Property(name)`, `Property(name, value)`, `Shapes` or \
                `Objects(layer or type)`";
            node.error_with(format_args!("`{word}` does not take that many values"), forms);
            return None;
        }
    })
}

impl Named {
    /// The error that the level has no such thing, with those that it has.
    pub(super) fn unknown<'a>(&self, what: &str, known: impl Iterator<Item = &'a str> + Clone) -> LoadError {
        let slip = near_miss(&self.name, known.clone()).map(|name| format!("did you mean {name:?}? "));
        let advice = format!("{}the file has {}", slip.unwrap_or_default(), super::listed(known));
        let fault = Diagnostic::error("", format!("unknown {what} {:?}", self.name)).suggesting(Some(advice));
        LoadError::new(fault).at(&self.place)
    }
}
