//! Why a skill is not used is told once, until the reason changes or the skill has been used.

use std::{collections::BTreeMap, sync::Arc};

use super::event::{Event, EventData};

/// By unit and skill, why it was last said not to use it.
#[derive(Default)]
pub(crate) struct Repeats(BTreeMap<(Option<usize>, Arc<str>), String>);

impl Repeats {
    /// Whether an event only says again what an earlier one has.
    pub(crate) fn has(&mut self, event: &Event) -> bool {
        let unit = event.unit.as_ref().map(|unit| unit.index);
        match &event.what {
            EventData::SkillWithheld { skill } => {
                self.0.insert((unit, skill.0.clone()), event.predicate()) == Some(event.predicate())
            }
            EventData::SkillUsed { skill, .. } => {
                self.0.remove(&(unit, skill.0.clone()));
                false
            }
            _ => false,
        }
    }
}
