//! Holding a fight to its scenario's expectations.

use std::{
    collections::{BTreeMap, VecDeque},
    error::Error,
    fmt,
};

use super::{Fight, event::Event, view::View};
use crate::{
    Scenario,
    scenario::expect::{Bound, Census, Claim, Expectation, Fact, Mode, Pattern, Quantity},
    stage::cast::Member,
    text::{counted, point, round},
};

/// How many of a unit's latest decisions a failure shows.
const RECENT: usize = 6;

/// The expectations that a fight did not meet, or the limit that it passed. Both `Display` and `Debug` give, for each,
/// its line, what was expected, what happened, and the unit's latest decisions with their reasons.
#[derive(Clone, PartialEq, Eq)]
pub struct Failure(String);

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Error for Failure {}

impl Scenario {
    /// Plays it to the end with no window, and gives how many expectations it has, all of which held.
    pub fn verify(&self) -> Result<usize, Failure> {
        let (mut fight, mut judge) = (Fight::new(self).with_blows(), Judge::new(self));
        while fight.advance().map_err(Failure)? {
            judge.watch(&fight);
        }
        judge.verdict()
    }
}

pub(crate) struct Judge<'a> {
    cases: Vec<Case<'a>>,
    /// For each unit that an expectation is about.
    recent: BTreeMap<&'a str, VecDeque<Event>>,
}

struct Case<'a> {
    expectation: &'a Expectation,
    /// The time of the first of its steps that was played.
    opened: Option<f64>,
    /// How many events have matched, and the first.
    matches: (usize, Option<Event>),
    outcome: Option<Result<(), String>>,
}

/// How a claim fares in one step.
struct Finding {
    holds: bool,
    expected: String,
    actual: String,
}

fn subject(claim: &Claim) -> Option<&str> {
    match claim {
        Claim::Unit(label, _) => Some(label),
        Claim::Living(census, _) => census.master.as_deref(),
        Claim::Events(pattern, _) => pattern.unit.as_deref(),
    }
}

impl<'a> Judge<'a> {
    pub(crate) fn new(scenario: &'a Scenario) -> Self {
        let expectations = &scenario.plan.expectations;
        let case = |expectation| Case { expectation, opened: None, matches: (0, None), outcome: None };
        let subjects = expectations.iter().filter_map(|expectation| subject(&expectation.claim));
        Self {
            cases: expectations.iter().map(case).collect(),
            recent: subjects.map(|unit| (unit, [].into())).collect(),
        }
    }

    /// For a fight that is resumed after `step`: leaves out the expectations that need the steps before, and says how
    /// many those are. One that must hold in every step of a span, or in none, is still held to the rest of it.
    pub(crate) fn begin_after(&mut self, step: u64) -> usize {
        let all = self.cases.len();
        self.cases.retain(|Case { expectation: Expectation { steps, mode, claim, .. }, .. }| {
            let counts_events = matches!(claim, Claim::Events(..));
            let holds_step_by_step = *mode != Mode::Sometime && !counts_events;
            let only_forbids =
                matches!(claim, Claim::Events(_, bound) if *mode == Mode::Never && *bound == Bound::AtLeast(1.0));
            *steps.start() > step || *steps.end() > step && (holds_step_by_step || only_forbids)
        });
        all - self.cases.len()
    }

    pub(crate) fn watch(&mut self, fight: &Fight) {
        for event in fight.events.iter().filter(|event| event.is_decision() && event.is_in_trace()) {
            if let Some(recent) = event.unit.as_ref().and_then(|unit| self.recent.get_mut(&*unit.label)) {
                recent.push_front(event.clone());
                recent.truncate(RECENT);
            }
        }
        for case in &mut self.cases {
            if case.outcome.is_none() && case.expectation.steps.contains(&fight.step) {
                case.outcome = case.hear(fight).map(|outcome| {
                    outcome.map_err(|mut report| {
                        let unit = subject(&case.expectation.claim);
                        if let Some((unit, recent)) = unit.and_then(|unit| self.recent.get_key_value(unit)) {
                            report += &format!("\n  {unit}'s latest decisions:");
                            report.extend(recent.iter().rev().map(|event| format!("\n  {}", event.sentence())));
                            report += if recent.is_empty() { " none" } else { "" };
                        }
                        report
                    })
                });
            }
        }
    }

    pub(crate) fn verdict(self) -> Result<usize, Failure> {
        let total = self.cases.len();
        let failed: Vec<_> = self.cases.into_iter().filter_map(|case| case.outcome?.err()).collect();
        if failed.is_empty() {
            return Ok(total);
        }
        Err(Failure(format!("{}\n\n{} of {} failed", failed.join("\n\n"), failed.len(), counted(total, "expectation"))))
    }
}

impl Case<'_> {
    /// Its outcome, once that is certain.
    fn hear(&mut self, fight: &Fight) -> Option<Result<(), String>> {
        let Expectation { place, steps, mode, claim } = self.expectation;
        let (now, last) = (fight.seconds(), fight.step == *steps.end());
        let opened = *self.opened.get_or_insert(now);
        let Finding { holds, expected, actual } = match claim {
            Claim::Unit(label, facts) => of_unit(fight, label, facts),
            Claim::Living(census, bound) => {
                let count = fight.units().filter(|unit| census.counts(unit)).count();
                let expected = format!("{bound} living {census}");
                Finding { holds: bound.admits(count as f64), expected, actual: count.to_string() }
            }
            Claim::Events(pattern, bound) => {
                let (count, first) = &mut self.matches;
                for event in fight.events.iter().filter(|event| pattern.matches(event)) {
                    *count += 1;
                    first.get_or_insert_with(|| event.clone());
                }
                if !last {
                    return None;
                }
                let first = first.iter().map(|event| format!("; the first: {}", event.sentence().trim_start()));
                let actual = counted(*count, "such event") + &first.collect::<String>();
                Finding { holds: bound.admits(*count as f64), expected: format!("{bound} of {pattern}"), actual }
            }
        };
        let met = match mode {
            Mode::Throughout if !holds => false,
            Mode::Never if holds => false,
            Mode::Sometime if holds => true,
            _ if last => *mode != Mode::Sometime,
            _ => return None,
        };
        let when = match mode {
            Mode::Sometime => format!(", at some time from {opened} s to {now} s"),
            _ if steps.start() == steps.end() => String::new(),
            _ => format!(", from {opened} s on"),
        };
        let never = if *mode == Mode::Never { "never " } else { "" };
        let report = || {
            format!("{place}: expectation failed at {now} s\n  expected: {never}{expected}{when}\n  actual:   {actual}")
        };
        Some(if met { Ok(()) } else { Err(report()) })
    }
}

fn of_unit(fight: &Fight, label: &str, facts: &[Fact]) -> Finding {
    let member = fight.cast().named(label);
    let view = member.and_then(|member| fight.view(member));
    let expected = format!("{label} with {}", facts.iter().map(Fact::to_string).collect::<Vec<_>>().join(", "));
    let Some(view) = view else {
        let holds = facts.iter().all(|fact| matches!(fact, Fact::Exists(false)));
        let actual = format!("{label} has {}", if member.is_some() { "been despawned" } else { "not spawned" });
        return Finding { holds, expected, actual };
    };
    let (holds, actual): (Vec<_>, Vec<_>) = facts.iter().map(|fact| fact.test(&view)).unzip();
    Finding { holds: !holds.contains(&false), expected, actual: format!("{label} with {}", actual.join(", ")) }
}

impl Fact {
    /// Whether it is true of a unit, and what is.
    fn test(&self, unit: &View) -> (bool, String) {
        let actual = match self {
            Self::Exists(_) => Self::Exists(true),
            Self::Target(_) => Self::Target(unit.target().map(|target| target.label.clone())),
            Self::State(_) => Self::State(unit.combat.state()),
            Self::Combat(_) => Self::Combat(unit.combat.is_in_combat()),
            Self::Awareness(_) => Self::Awareness(unit.combat.awareness()),
            Self::Slot(_) => Self::Slot(unit.slot().map(|slot| slot as u8)),
            Self::Effect(name, _) => Self::Effect(name.clone(), unit.attrs.has_effect(name)),
            &Self::Status(status, _) => Self::Status(status, unit.attrs.has_status(status)),
            Self::Casting(_) => Self::Casting(unit.casting().map(Into::into)),
            Self::Monster(_) => Self::Monster(unit.unit.name().into()),
            Self::Faction(_) => Self::Faction(unit.member.faction.clone()),
            Self::Site(_) => Self::Site(unit.site().map(Into::into)),
            Self::Near(place, within) => {
                return (unit.position().distance(*place) <= *within, format!("place {}", point(unit.position())));
            }
            Self::Number(quantity, bound) => {
                let value = match quantity {
                    Quantity::Hp => unit.attrs.hp(),
                    Quantity::HpFraction => unit.attrs.hp_fraction(),
                    Quantity::Mp => unit.attrs.mp(),
                    Quantity::X => unit.position().x.into(),
                    Quantity::Y => unit.position().y.into(),
                    Quantity::Phase => unit.combat.phase().into(),
                    Quantity::Shield => unit.attrs.effects_in_full().fold(0.0, |sum, effect| sum + effect.shield),
                    Quantity::Attribute(name) => unit.attrs.get(name).unwrap_or(0.0),
                };
                return (bound.admits(value), format!("{quantity} {}", round(value, 6)));
            }
        };
        (actual == *self, actual.to_string())
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exists(exists) => write!(f, "exists {exists}"),
            Self::Target(Some(target)) => write!(f, "target {target}"),
            Self::Target(None) => write!(f, "no target"),
            Self::State(state) => write!(f, "state {state}"),
            Self::Combat(combat) => write!(f, "combat {combat}"),
            Self::Awareness(awareness) => write!(f, "awareness {awareness}"),
            Self::Slot(Some(slot)) => write!(f, "slot {slot}"),
            Self::Slot(None) => write!(f, "no slot"),
            Self::Near(place, within) => write!(f, "place within {within} of {}", point(*place)),
            Self::Effect(name, held) => write!(f, "{}effect {name}", if *held { "" } else { "no " }),
            Self::Status(status, held) => write!(f, "{}status {status:?}", if *held { "" } else { "no " }),
            Self::Casting(Some(skill)) => write!(f, "a cast of {skill}"),
            Self::Casting(None) => write!(f, "no cast"),
            Self::Monster(name) => write!(f, "the entry {name}"),
            Self::Faction(faction) => write!(f, "faction {}", faction.name()),
            Self::Site(Some(name)) => write!(f, "a place in the site {name}"),
            Self::Site(None) => f.write_str("a site that has been unloaded"),
            Self::Number(quantity, bound) => write!(f, "{quantity} {bound}"),
        }
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Hp => "hp",
            Self::HpFraction => "hp_fraction",
            Self::Mp => "mp",
            Self::X => "x",
            Self::Y => "y",
            Self::Phase => "phase",
            Self::Shield => "shield",
            Self::Attribute(name) => name,
        })
    }
}

/// Whether nothing is wanted, or this is.
fn fits(wanted: Option<&str>, found: Option<&str>) -> bool {
    wanted.is_none() || wanted == found
}

fn label(member: Option<&Member>) -> Option<&str> {
    member.map(|member| &*member.label)
}

/// ` (a: x, b: y)`, of the fields that are given.
fn filters(f: &mut fmt::Formatter, fields: &[(&str, Option<&str>)]) -> fmt::Result {
    let given: Vec<_> = fields.iter().filter_map(|(name, value)| Some(format!("{name}: {}", (*value)?))).collect();
    if given.is_empty() { Ok(()) } else { write!(f, " ({})", given.join(", ")) }
}

impl Census {
    fn counts(&self, unit: &View) -> bool {
        unit.combat.is_alive()
            && fits(self.site.as_deref(), unit.site())
            && fits(self.monster.as_deref(), Some(&unit.member.kind.name))
            && self.faction.as_ref().is_none_or(|faction| *faction == unit.member.faction)
            && fits(self.master.as_deref(), label(unit.master()))
    }
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("units")?;
        let faction = self.faction.as_ref().map(|faction| faction.name());
        filters(
            f,
            &[
                ("monster", self.monster.as_deref()),
                ("faction", faction),
                ("summons of", self.master.as_deref()),
                ("site", self.site.as_deref()),
            ],
        )
    }
}

impl Pattern {
    fn matches(&self, event: &Event) -> bool {
        let (kind, other, name) = event.what.facets();
        kind == self.event
            && fits(self.unit.as_deref(), label(event.unit.as_ref()))
            && fits(self.monster.as_deref(), event.unit.as_ref().map(|member| &*member.kind.name))
            && fits(self.other.as_deref(), label(other.as_ref()))
            && fits(self.name.as_deref(), name.map(|name| &*name.0))
            && self.reason.as_ref().is_none_or(|reason| *reason == event.why.reason.to_string())
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "the event {}", self.event)?;
        filters(
            f,
            &[
                ("unit", self.unit.as_deref()),
                ("monster", self.monster.as_deref()),
                ("other", self.other.as_deref()),
                ("name", self.name.as_deref()),
                ("reason", self.reason.as_deref()),
            ],
        )
    }
}
