//! The lists, ranges and names that `monster-sim sweep` takes.

use std::ops::Range;

use bevy_monster_ai::{Level, Rank, Section, Tables, input::suggest};

use super::problem::{Problem, advised};
use crate::{Scenario, scenario::arrivals::arrivals, sweep::grid::Knob, text::round};

/// Of one option.
const MOST_VALUES: usize = 10_000;

/// Numbers and inclusive ranges between commas: `1,2,5`, `1..10`, `0.5..2:0.25`.
fn numbers(text: &str) -> Result<Vec<f64>, String> {
    let number = |word: &str| {
        let finite = word.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        finite.ok_or_else(|| format!("{word:?} is not a number; write a list such as 1,2,5 or a range such as 1..10"))
    };
    let mut all = Vec::new();
    for item in text.split([',', '，']) {
        let (span, stride) = item.split_once(':').map_or((item, None), |(span, stride)| (span, Some(stride)));
        let (first, last) = span.split_once("..=").or(span.split_once("..")).unwrap_or((item, item));
        if span.contains("...") {
            return Err(format!("{item:?} has too many dots; write a range such as 1..10"));
        }
        let (first, last, step) = (number(first)?, number(last)?, stride.map_or(Ok(1.0), number)?);
        if first > last || step <= 0.0 {
            return Err(format!("the range {item} does not go upwards"));
        }
        if stride.is_none() && first != last && (first.fract() != 0.0 || last.fract() != 0.0) {
            return Err(format!("the range {item} needs a step, such as {item}:0.1"));
        }
        let steps = ((last - first) / step + 1e-9).floor();
        if all.len() as f64 + steps >= MOST_VALUES as f64 {
            return Err(format!("that is more than the limit of {MOST_VALUES} values"));
        }
        all.push(first);
        // Rounded so that three steps of 0.1 are 0.3.
        for index in 1..=steps as u32 {
            all.push(number(&round(first + f64::from(index) * step, 9))?);
        }
    }
    distinct(all)
}

fn distinct<T: PartialEq + std::fmt::Display>(all: Vec<T>) -> Result<Vec<T>, String> {
    match all.iter().enumerate().find(|&(index, value)| all[..index].contains(value)) {
        Some((_, value)) => Err(format!("{value} is given twice")),
        None => Ok(all),
    }
}

#[derive(Clone, Default)]
pub(super) struct Levels(pub Vec<Level>);

pub(super) fn levels(text: &str) -> Result<Levels, String> {
    let level = |number: f64| {
        let whole = (number.fract() == 0.0 && number <= Level::MAX_IN_FILES.into()).then_some(number as u32);
        whole.and_then(Level::new).ok_or_else(|| format!("a level is a whole number from 1 to {}", Level::MAX_IN_FILES))
    };
    let mut levels = numbers(text)?.into_iter().map(level).collect::<Result<Vec<_>, _>>()?;
    levels.sort();
    Ok(Levels(levels))
}

pub(super) fn knob(text: &str) -> Result<Knob, String> {
    let parts = text.rsplit_once('=').and_then(|(name, values)| Some((name.rsplit_once('.')?, values)));
    let ((monster, attribute), values) = parts.ok_or("write monster.attribute=values, such as wolf.ap=4,6,8")?;
    Ok(Knob { monster: monster.trim().into(), attribute: attribute.trim().into(), values: numbers(values)? })
}

/// A monster's name, given that or its id.
fn monster_name<'a>(tables: &'a Tables, word: &str) -> Option<&'a str> {
    tables.identify(word).or_else(|| tables.identify(word.parse::<u32>().ok()?)).map(|(_, name)| name)
}

/// The knobs with their monsters named, once the tables have taken their least and greatest values.
pub(super) fn check_knobs(mut knobs: Vec<Knob>, tables: &Tables) -> Result<Vec<Knob>, Problem> {
    for knob in &mut knobs {
        knob.monster = monster_name(tables, &knob.monster).unwrap_or(&knob.monster).into();
        for value in [f64::min, f64::max].into_iter().filter_map(|pick| knob.values.iter().copied().reduce(pick)) {
            tables.with_value(&*knob.monster, &knob.attribute, value)?;
        }
    }
    distinct(knobs.iter().map(Knob::title).collect())?;
    Ok(knobs)
}

pub(super) fn ranks(words: &[String], tables: &Tables) -> Result<Vec<Rank>, Problem> {
    let rank = |word: &String| {
        let name = tables.names(Section::Ranks).find(|name| name.eq_ignore_ascii_case(word.trim()));
        let unknown = || advised(format!("unknown rank {word:?}"), suggest(word, tables.names(Section::Ranks)));
        name.map(Rank::named).ok_or_else(unknown)
    };
    Ok(distinct(words.iter().map(rank).collect::<Result<_, _>>()?)?)
}

/// Each must be the label or the monster of something that the scenario spawns.
pub(super) fn units(words: &[String], scenario: &Scenario) -> Result<Vec<String>, Problem> {
    let tables = &scenario.tables;
    let mut known = Vec::new();
    for group in arrivals(tables, &scenario.plan) {
        for (_, name) in group.monsters.iter().filter_map(|&id| tables.identify(id)) {
            known.extend(group.label.into_iter().chain([name]));
        }
    }
    known.sort_unstable();
    known.dedup();
    let unit = |word: &String| {
        let word = word.trim();
        let found = [word].into_iter().chain(monster_name(tables, word)).find(|name| known.contains(name));
        let advice = || suggest(word, known.iter().copied());
        found.map(Into::into).ok_or_else(|| advised(format!("the scenario spawns no monster {word:?}"), advice()))
    };
    words.iter().map(unit).collect()
}

/// One of several equal runs of setups, counted from 1.
#[derive(Clone, Copy)]
pub(super) struct Shard {
    number: u32,
    of: u32,
}

impl Shard {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        let parts =
            text.split_once('/').and_then(|(number, of)| number.trim().parse().ok().zip(of.trim().parse().ok()));
        let shard = parts.filter(|&(number, of)| (1..=of).contains(&number)).map(|(number, of)| Self { number, of });
        shard.ok_or_else(|| "write i/n with i from 1 to n, such as 2/4".into())
    }

    pub(super) fn is_first(self) -> bool {
        self.number == 1
    }

    pub(super) fn share(self, setups: u64) -> Range<usize> {
        let edge = |number: u32| (setups * u64::from(number)).div_ceil(self.of.into()) as usize;
        edge(self.number - 1)..edge(self.number)
    }
}
