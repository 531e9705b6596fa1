//! The `expect` list of a scenario.

use std::{fmt, ops::RangeInclusive, sync::Arc};

use bevy_monster_ai::{
    Awareness, Faction, LifeState, Reason, Section, Slot, Status,
    input::{Fields, Node},
    simulator,
};
use glam::Vec2;

use super::{labels::Label, reader::Reader, sites::name_of};

const TIMES: [&str; 4] = ["time", "throughout", "sometime", "never"];
const OF_UNIT: [&str; 25] = [
    "unit",
    "exists",
    "target",
    "state",
    "combat",
    "awareness",
    "slot",
    "hp",
    "hp_fraction",
    "mp",
    "attrs",
    "at",
    "within",
    "x",
    "y",
    "effect",
    "no_effect",
    "phase",
    "status",
    "no_status",
    "shield",
    "casting",
    "monster",
    "faction",
    "site",
];
const OF_COUNT: [&str; 5] = ["count", "monster", "faction", "summons_of", "site"];
const OF_EVENT: [&str; 7] = ["event", "unit", "monster", "other", "name", "reason", "count"];

const AWARENESS: [(&str, Awareness); 3] =
    [("Unaware", Awareness::Unaware), ("Searching", Awareness::Searching), ("Fighting", Awareness::Fighting)];

#[derive(Debug)]
pub(crate) struct Expectation {
    /// `file:line`.
    pub place: String,
    pub steps: RangeInclusive<u64>,
    pub mode: Mode,
    pub claim: Claim,
}

/// In how many of its steps a claim must hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Throughout,
    Sometime,
    Never,
}

#[derive(Debug)]
pub(crate) enum Claim {
    /// All of them hold in the same step.
    Unit(Label, Vec<Fact>),
    Living(Census, Bound),
    /// Counted over all of the steps.
    Events(Pattern, Bound),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Fact {
    Exists(bool),
    Target(Option<Label>),
    State(LifeState),
    Combat(bool),
    Awareness(Awareness),
    Slot(Option<u8>),
    Near(Vec2, f32),
    Effect(Arc<str>, bool),
    Status(Status, bool),
    Casting(Option<Arc<str>>),
    Monster(Arc<str>),
    Faction(Faction),
    /// `None` for one that has been unloaded.
    Site(Option<Arc<str>>),
    Number(Quantity, Bound),
}

#[derive(Debug, PartialEq)]
pub(crate) enum Quantity {
    Hp,
    HpFraction,
    Mp,
    X,
    Y,
    Phase,
    Shield,
    Attribute(Arc<str>),
}

/// Which living units to count. What is left out does not matter.
#[derive(Debug)]
pub(crate) struct Census {
    pub monster: Option<Arc<str>>,
    pub faction: Option<Faction>,
    pub master: Option<Label>,
    pub site: Option<Arc<str>>,
}

/// Which events to count. What is left out does not matter.
#[derive(Debug)]
pub(crate) struct Pattern {
    pub event: &'static str,
    pub unit: Option<Label>,
    pub monster: Option<Arc<str>>,
    pub other: Option<Label>,
    pub name: Option<Arc<str>>,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Bound {
    Between(f64, f64),
    AtLeast(f64),
    AtMost(f64),
    Above(f64),
    Below(f64),
}

impl Bound {
    pub(crate) fn admits(self, value: f64) -> bool {
        // Sums of decimal fractions are not exact.
        let reaches = |value: f64, least: f64| value >= least - (1e-6 + 1e-12 * least.abs());
        match self {
            Self::Between(least, most) => reaches(value, least) && reaches(most, value),
            Self::AtLeast(least) => reaches(value, least),
            Self::AtMost(most) => reaches(most, value),
            Self::Above(floor) => !reaches(floor, value),
            Self::Below(ceiling) => !reaches(value, ceiling),
        }
    }

    fn read(node: Node, number: fn(Node) -> Option<f64>) -> Option<Self> {
        let numbers = match node.items_up_to(2)[..] {
            [exact] if exact.is_number() => [number(exact); 2],
            [least, most] => [number(least), number(most)],
            _ => {
                let bound = match node.variant("number or bound", &["AtLeast", "AtMost", "Above", "Below"])? {
                    "AtLeast" => Self::AtLeast,
                    "AtMost" => Self::AtMost,
                    "Above" => Self::Above,
                    _ => Self::Below,
                };
                return node.args().and_then(|[inner]| number(inner)).map(bound);
            }
        };
        let (least, most) = numbers[0].zip(numbers[1])?;
        if least > most {
            node.error("expected the least and then the most");
        }
        Some(Self::Between(least, most))
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Between(least, most) if least == most => least.fmt(f),
            Self::Between(least, most) => write!(f, "{least} to {most}"),
            Self::AtLeast(least) => write!(f, "at least {least}"),
            Self::AtMost(most) => write!(f, "at most {most}"),
            Self::Above(floor) => write!(f, "above {floor}"),
            Self::Below(ceiling) => write!(f, "below {ceiling}"),
        }
    }
}

fn any_number(node: Node) -> Option<f64> {
    node.number(f64::MIN..=f64::MAX)
}

fn whole_number(node: Node) -> Option<f64> {
    node.integer(0..=u32::MAX).map(f64::from)
}

impl Expectation {
    pub(super) fn read(node: Node, reader: &Reader) -> Option<Self> {
        let mut known = [&TIMES[..], &OF_UNIT, &OF_COUNT, &OF_EVENT].concat();
        known.sort_unstable();
        known.dedup();
        let fields = node.fields(&known)?;
        let when = when(&fields, reader);
        let (kind, own, claim) = if let Some(event) = fields.get("event") {
            ("an event", &OF_EVENT[..], events(event, &fields, reader))
        } else if let Some(unit) = fields.get("unit") {
            let facts = facts(&fields, reader);
            ("a unit", &OF_UNIT[..], reader.unit(unit).map(|unit| Claim::Unit(unit, facts)))
        } else if let Some(count) = fields.get("count") {
            ("a count", &OF_COUNT[..], living(count, &fields, reader))
        } else {
            node.error_with("it expects nothing", "give a `unit`, an `event`, or a `count` of living units");
            return None;
        };
        let strays = known.iter().filter(|name| !TIMES.contains(name) && !own.contains(name));
        for stray in strays.filter_map(|name| fields.get_even_none(name)) {
            stray.error_with(format_args!("an expectation of {kind} has no such field"), "give it a line of its own");
        }
        let (steps, mode) = when?;
        Some(Self { place: node.place().to_string(), steps, mode, claim: claim? })
    }
}

fn when(fields: &Fields, reader: &Reader) -> Option<(RangeInclusive<u64>, Mode)> {
    let mut given = TIMES.into_iter().filter_map(|name| Some((name, fields.get(name)?)));
    let Some((name, node)) = given.next() else {
        fields.node().error_with("it does not say when", "give `time`, `throughout`, `sometime` or `never`");
        return None;
    };
    given.for_each(|(_, extra)| extra.error("give only one of `time`, `throughout`, `sometime` and `never`"));
    let mode = match name {
        "time" => return reader.moment(node).map(|(_, step)| (step..=step, Mode::Throughout)),
        "throughout" => Mode::Throughout,
        "sometime" => Mode::Sometime,
        _ => Mode::Never,
    };
    if node.is_text() {
        return node.choice("span of time", &[("All", (0..=reader.last_step?, mode))]);
    }
    let [from, to] = node.items()[..] else {
        node.error("expected a span of time, such as (2, 10), or `All`");
        return None;
    };
    let ((_, first), last) = reader.moment(from).zip(reader.deadline(to))?;
    if first > last {
        node.error("no step falls in this span of time");
    }
    Some((first..=last, mode))
}

fn facts(fields: &Fields, reader: &Reader) -> Vec<Fact> {
    fn or_none<T>(node: Node, read: impl FnOnce() -> Option<T>) -> Option<Option<T>> {
        if node.is_none() { Some(None) } else { read().map(Some) }
    }
    let target = fields.get_even_none("target").and_then(|node| or_none(node, || reader.unit(node)));
    let slot = fields.get_even_none("slot").and_then(|node| or_none(node, || node.integer(0..=Slot::MAX as u8 - 1)));
    let casting = fields.get_even_none("casting").and_then(|node| or_none(node, || reader.name(Section::Skills, node)));
    let states = [LifeState::Normal, LifeState::Back, LifeState::Dead, LifeState::Reborn];
    let states: Vec<_> = ["Normal", "Back", "Dead", "Reborn"].into_iter().zip(states).collect();
    let within = fields.or("within", 0.01, Node::distance);
    let at = if fields.get("within").is_some() { fields.require("at") } else { fields.get("at") };
    let simple = [
        fields.get("exists").and_then(Node::boolean).map(Fact::Exists),
        fields.get("state").and_then(|node| node.choice("state", &states)).map(Fact::State),
        fields.get("combat").and_then(Node::boolean).map(Fact::Combat),
        fields.get("awareness").and_then(|node| node.choice("awareness", &AWARENESS)).map(Fact::Awareness),
        target.map(Fact::Target),
        slot.map(Fact::Slot),
        casting.map(Fact::Casting),
        monster(fields, reader).map(Fact::Monster),
        fields.get("faction").and_then(|node| reader.faction(node)).map(Fact::Faction),
        fields.get_even_none("site").and_then(|node| or_none(node, || site(node, reader))).map(Fact::Site),
        at.and_then(Node::point).map(|at| Fact::Near(at, within)),
    ];
    let mut facts: Vec<_> = simple.into_iter().flatten().collect();
    for (field, held) in [("effect", true), ("no_effect", false)] {
        let names = fields.list(field).into_iter().filter_map(|node| reader.name(Section::Effects, node));
        facts.extend(names.map(|name| Fact::Effect(name, held)));
    }
    for (field, held) in [("status", true), ("no_status", false)] {
        facts.extend(
            fields.list(field).into_iter().filter_map(simulator::read_status).map(|status| Fact::Status(status, held)),
        );
    }
    let numbers: [(_, _, fn(Node) -> _); 7] = [
        ("shield", Quantity::Shield, any_number),
        ("hp", Quantity::Hp, any_number),
        ("hp_fraction", Quantity::HpFraction, |node| node.ratio(0.0..=1.0)),
        ("mp", Quantity::Mp, any_number),
        ("x", Quantity::X, |node| node.coordinate().map(f64::from)),
        ("y", Quantity::Y, |node| node.coordinate().map(f64::from)),
        ("phase", Quantity::Phase, whole_number),
    ];
    for (field, quantity, number) in numbers {
        facts.extend(fields.get(field).and_then(|node| Some(Fact::Number(quantity, Bound::read(node, number)?))));
    }
    for (key, value) in fields.get("attrs").into_iter().flat_map(Node::pairs) {
        let read = reader.name(Section::Attributes, key).zip(Bound::read(value, any_number));
        facts.extend(read.map(|(name, bound)| Fact::Number(Quantity::Attribute(name), bound)));
    }
    // A field at fault has been reported already.
    let stated = |&name: &&str| match fields.get(name) {
        Some(node) if name == "attrs" && node.is_struct() => !node.pairs().is_empty(),
        node => node.is_some_and(|node| !node.items().is_empty()),
    };
    if facts.is_empty() && !OF_UNIT[1..].iter().any(stated) {
        fields.node().error_with("it expects nothing of the unit", "add a field such as `target`, `state` or `hp`");
    }
    facts
}

fn monster(fields: &Fields, reader: &Reader) -> Option<Arc<str>> {
    let id = reader.tables.read_monster(fields.get("monster")?)?;
    reader.tables.identify(id).map(|(_, name)| name.into())
}

fn site(node: Node, reader: &Reader) -> Option<Arc<str>> {
    reader.site(node).map(|site| name_of(reader.sites, site))
}

fn living(count: Node, fields: &Fields, reader: &Reader) -> Option<Claim> {
    let census = Census {
        monster: monster(fields, reader),
        faction: fields.get("faction").and_then(|node| reader.faction(node)),
        site: fields.get("site").and_then(|node| site(node, reader)),
        master: fields.get("summons_of").and_then(|node| reader.unit(node)),
    };
    Some(Claim::Living(census, Bound::read(count, whole_number)?))
}

fn events(node: Node, fields: &Fields, reader: &Reader) -> Option<Claim> {
    if let Some(throughout) = fields.get("throughout") {
        throughout.error_with("an event does not last", "write `sometime` or `never`");
    }
    // That one is only for `--explain` and the replay page.
    let in_traces = crate::fight::EVENTS.iter().filter(|event| event.0 != "skill_withheld");
    let (event, told_by) = node.choice("event", &Vec::from_iter(in_traces.map(|&event| (event.0, event))))?;
    let [other, name, reason] = ["other", "name", "reason"].map(|field| {
        let node = fields.get(field)?;
        if !told_by.contains(&field) {
            node.error(format_args!("the event `{event}` cannot be told by its `{field}`"));
        }
        Some(node)
    });
    let reasons = [Reason::PHRASES, &["summoned", "laid", "ended"]].concat();
    let pattern = Pattern {
        event,
        unit: fields.get("unit").and_then(|node| reader.unit(node)),
        monster: monster(fields, reader),
        other: other.and_then(|node| reader.unit(node)),
        name: name.and_then(|node| event_name(event, node, reader)),
        reason: reason.and_then(|node| node.variant("reason", &reasons)).map(Into::into),
    };
    let count = fields.or("count", Bound::AtLeast(1.0), |node| Bound::read(node, whole_number));
    Some(Claim::Events(pattern, count))
}

fn event_name(event: &str, node: Node, reader: &Reader) -> Option<Arc<str>> {
    let (what, sections, more): (_, &[_], &[_]) = match event {
        "rule_fired" => return reader.name(Section::Rules, node),
        "emitted" => return reader.name(Section::Emits, node),
        "spawned" => (
            "spawn point, wave, or summoning skill, effect or rule",
            &[Section::SpawnPoints, Section::Waves, Section::Skills, Section::Effects, Section::Rules],
            &[],
        ),
        "damaged" => {
            ("skill or effect", &[Section::Skills, Section::Effects, Section::Rules], &["lifesteal", "revive", "reset"])
        }
        "healed" => (
            "skill or effect",
            &[Section::Skills, Section::Effects, Section::Rules, Section::Elements],
            &["lifesteal", "regen", "revive", "reset"],
        ),
        "faction_changed" => return reader.name(Section::Factions, node),
        "site_changed" => return site(node, reader),
        "transformed" => return reader.name(Section::Monsters, node),
        "effect_changed" | "refused" | "field_changed" => return reader.name(Section::Effects, node),
        _ => return reader.name(Section::Skills, node),
    };
    let in_sites = reader.sites.iter().flat_map(|site| site.tables.origins()).map(|origin| origin.name);
    let origins = in_sites.chain(reader.added_points.iter().map(|name| &**name)).filter(|_| event == "spawned");
    let origins = Vec::from_iter(origins);
    let known = || {
        sections.iter().flat_map(|&section| reader.tables.names(section)).chain(more.iter().chain(&origins).copied())
    };
    let name = node.name()?;
    if !known().any(|known| known == name) {
        node.unknown(what, known());
    }
    Some(name.into())
}
