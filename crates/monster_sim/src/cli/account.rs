//! A fight, or one unit's part in it, in sentences.

use std::collections::BTreeSet;

use super::{output::Output, summary::summary};
use crate::{
    fight::{
        Fight,
        event::{Event, EventData},
        repeats::Repeats,
        tally::Tally,
    },
    text::counted,
};

const MOST_TOLD: usize = 80;
const MOST_TOLD_IN_A_STEP: usize = 12;
/// Room for deaths and signals once the rest is used up, so that a long fight still has its turns and its end.
const RESERVE: usize = 40;
/// How many of the events that are left out are counted.
const MOST_COUNTED: usize = 1000;

pub(super) struct Account<'a> {
    pub out: Output,
    /// The one unit to tell everything about.
    unit: Option<&'a str>,
    /// The calls, targets and skills told so far, which come round again and again.
    routine: BTreeSet<(Option<usize>, String)>,
    repeats: Repeats,
    told: usize,
    untold: usize,
}

impl<'a> Account<'a> {
    pub(super) fn new(out: Output, unit: Option<&'a str>) -> Self {
        Self { out, unit, routine: BTreeSet::new(), repeats: Repeats::default(), told: 0, untold: 0 }
    }

    /// Leaves out what another sentence or the summary tells.
    fn is_news(&mut self, event: &Event) -> bool {
        let unit = event.unit.as_ref();
        match &event.what {
            EventData::Spawned { .. } => event.t > 0.0,
            EventData::CombatChanged { .. } => {
                unit.is_some_and(|member| member.kind.grade.is_some()) && !event.why.is_choice()
            }
            EventData::TargetChanged { target } if target.is_none() || event.why.ally.is_some() => false,
            EventData::TargetChanged { .. }
            | EventData::Called { .. }
            | EventData::Answered { .. }
            | EventData::SkillUsed { .. }
            | EventData::Refused { .. } => {
                self.told >= MOST_TOLD || self.routine.insert((unit.map(|member| member.index), event.predicate()))
            }
            EventData::RuleFired { .. }
            | EventData::EffectChanged { .. }
            | EventData::Halted {}
            | EventData::Despawned {} => false,
            EventData::Fault {} | EventData::SkillWithheld { .. } | EventData::FieldChanged { until: None, .. } => {
                false
            }
            _ => true,
        }
    }

    pub(super) fn tell(&mut self, events: &[Event]) -> Result<(), String> {
        let room = MOST_TOLD.min(self.told + MOST_TOLD_IN_A_STEP);
        for event in events.iter().filter(|event| event.is_decision()) {
            let room = match (self.unit, &event.what) {
                (Some(unit), _) if event.is_of(unit) && !self.repeats.has(event) => usize::MAX,
                (Some(_), _) => continue,
                _ if !self.is_news(event) => continue,
                (_, EventData::Died { .. } | EventData::Emitted { .. }) => room + RESERVE,
                _ => room,
            };
            if self.told < room {
                self.told += 1;
                self.out.write(event.sentence() + "\n")?;
            } else {
                self.untold += 1;
            }
        }
        Ok(())
    }

    /// Whether it needs to hear of nothing more but deaths and signals.
    pub(super) fn is_full(&self) -> bool {
        self.told >= MOST_TOLD && self.untold > MOST_COUNTED
    }

    /// `held` is how many expectations to report as met.
    pub(super) fn close(mut self, fight: &Fight, tally: &Tally, held: usize) -> Result<Output, String> {
        if self.untold > 0 {
            let over = if self.untold > MOST_COUNTED { "over " } else { "" };
            let more = counted(self.untold.min(MOST_COUNTED), "more event");
            self.out.write(format!(
                "          ... and {over}{more}: --explain UNIT follows one unit, --trace has all.\n"
            ))?;
        }
        match self.unit {
            Some(unit) if fight.cast().named(unit).is_none() && self.out.is_open() => {
                return Err(format!("no unit {unit:?} appears in the fight"));
            }
            Some(unit) if self.told == 0 => self.out.write(format!("{unit} decides nothing.\n"))?,
            Some(_) => {}
            None => self.out.write(format!("{}{}", if self.told > 0 { "\n" } else { "" }, summary(fight, tally)))?,
        }
        if held > 0 {
            self.out.write(format!("\n{} held.\n", counted(held, "expectation")))?;
        }
        Ok(self.out)
    }
}
