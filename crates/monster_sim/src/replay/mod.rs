//! A fight as one page that plays it back. The page holds a list of records, which `embedded/replay/fight.js` reads.

mod ground;
mod look;

use serde::Serialize;

use self::{ground::Grounds, look::Looks};
use crate::{
    Scenario,
    fight::{
        Fight,
        event::{Event, EventData, seconds},
        repeats::Repeats,
    },
};

/// A browser opens a page of this size in a few seconds, and draws this many units smoothly.
const MOST_BYTES: usize = 32 << 20;
const MOST_UNITS: usize = 5000;

const PAGE: &str = include_str!("../../embedded/replay/page.html");
const STYLE: &str = include_str!("../../embedded/replay/page.css");
const SCRIPT: &str = concat!(
    include_str!("../../embedded/replay/fight.js"),
    include_str!("../../embedded/replay/picture.js"),
    include_str!("../../embedded/replay/lists.js"),
    include_str!("../../embedded/replay/controls.js"),
    include_str!("../../embedded/replay/pointer.js"),
);

/// The items of a JSON list. Each is a list that begins with its kind.
#[derive(Default)]
struct Records {
    json: Vec<u8>,
}

impl Records {
    fn add(&mut self, record: impl Serialize) -> Result<(), String> {
        self.json.extend(if self.json.is_empty() { "" } else { ",\n" }.as_bytes());
        serde_json::to_writer(&mut self.json, &record).map_err(|error| error.to_string())?;
        if self.json.len() > MOST_BYTES { Err(format!("{} MiB", MOST_BYTES >> 20)) } else { Ok(()) }
    }
}

/// What has been seen of a fight so far.
pub(crate) struct Replay {
    name: String,
    step: f64,
    records: Records,
    looks: Looks,
    grounds: Grounds,
    repeats: Repeats,
}

impl Replay {
    /// The fight should [explain its skills](Fight::explain_skills).
    pub(crate) fn new(name: &str, scenario: &Scenario) -> Self {
        let (records, looks, grounds, repeats) = Default::default();
        Self { name: name.into(), step: seconds(scenario.settings.step), records, looks, grounds, repeats }
    }

    /// The page of a whole fight.
    pub(crate) fn of(name: &str, scenario: &Scenario) -> Result<String, String> {
        let (mut replay, mut fight) = (Self::new(name, scenario), Fight::new(scenario).with_blows());
        fight.explain_skills();
        while fight.advance()? {
            replay.watch(&fight)?;
        }
        Ok(replay.page())
    }

    /// Takes in the step that has just run.
    pub(crate) fn watch(&mut self, fight: &Fight) -> Result<(), String> {
        self.record(fight).map_err(|limit| {
            format!(
                "at {} s the fight passes the limit of {limit} for a page; give it fewer units or a shorter `duration`, replay only \
                 its end with --save-at and --resume, or watch it in the arena example",
                fight.seconds()
            )
        })
    }

    /// The error is the limit that has been passed.
    fn record(&mut self, fight: &Fight) -> Result<(), String> {
        if fight.units().nth(MOST_UNITS).is_some() {
            return Err(format!("{MOST_UNITS} units at once"));
        }
        self.records.add(("step", fight.seconds()))?;
        self.grounds.record(fight, &mut self.records)?;
        self.looks.record(fight, &mut self.records)?;
        for event in &fight.events {
            if is_drawn(event) {
                self.records.add(("event", event))?;
            }
            if let Some(unit) = event.unit.as_ref().filter(|_| event.is_decision() && !self.repeats.has(event)) {
                self.records.add(("decision", unit.index, event.predicate()))?;
            }
        }
        Ok(())
    }

    pub(crate) fn page(self) -> String {
        let head = serde_json::json!({"name": self.name, "step": self.step});
        let data = format!("{{\"head\":{head},\"records\":[\n{}]}}", String::from_utf8_lossy(&self.records.json));
        // With no `<` in it, no name can end the element that holds it.
        let data = data.replace('<', "\\u003c");
        PAGE.replacen("/* style */", STYLE, 1).replacen("/* script */", SCRIPT, 1).replacen("/* data */", &data, 1)
    }
}

fn is_drawn(event: &Event) -> bool {
    match &event.what {
        EventData::WindingUp { area, .. } => area.is_some(),
        EventData::Healed { amount, .. } => *amount >= 0.5,
        EventData::Called { .. } | EventData::Answered { .. } | EventData::SkillUsed { .. } => true,
        EventData::Damaged { .. } | EventData::Died { .. } | EventData::FieldChanged { .. } => true,
        _ => false,
    }
}
