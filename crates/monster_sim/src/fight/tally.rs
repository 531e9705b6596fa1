//! What each unit did over a fight.

use std::{collections::BTreeMap, sync::Arc};

use bevy_monster_ai::Reason;

use super::event::{Cause, Event, What};
use crate::stage::cast::Member;

#[derive(Clone, Debug, Default)]
pub(crate) struct Score {
    /// By skill or effect; `None` is plain attacks and scripted hits.
    pub dealt: BTreeMap<Option<Arc<str>>, f64>,
    pub taken: f64,
    pub healing: f64,
    pub kills: u64,
    pub deaths: u64,
}

impl Score {
    pub(crate) fn damage(&self) -> f64 {
        self.dealt.values().fold(0.0, |sum, amount| sum + amount)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// By a member's index.
    pub scores: Vec<Score>,
    /// By an event's name in the trace, with respawns apart as `"respawned"`.
    counts: Vec<(&'static str, usize)>,
}

impl Tally {
    /// Gives a score of nothing to each of so many units that has none.
    pub(super) fn enrol(&mut self, units: usize) {
        self.scores.resize_with(units.max(self.scores.len()), Score::default);
    }

    pub(super) fn add(&mut self, event: &Event) {
        self.count_one(event.event);
        match &event.what {
            What::Damaged { by, amount, cause, .. } => {
                self.score(&event.unit, |score| score.taken += amount);
                let cause = cause.as_ref().map(|cause| cause.0.clone());
                self.score(by, |score| *score.dealt.entry(cause).or_default() += amount);
            }
            What::Healed { by, amount, .. } => self.score(by, |score| score.healing += amount),
            What::Died { killer, .. } => {
                self.score(&event.unit, |score| score.deaths += 1);
                self.score(killer, |score| score.kills += 1);
            }
            What::Spawned { .. } if matches!(event.why.reason, Cause::Reason(Reason::Respawned)) => {
                self.count_one("respawned");
            }
            _ => {}
        }
    }

    fn score(&mut self, unit: &Option<Member>, change: impl FnOnce(&mut Score)) {
        if let Some(unit) = unit {
            self.enrol(unit.index + 1);
            change(&mut self.scores[unit.index]);
        }
    }

    fn count_one(&mut self, event: &'static str) {
        match self.counts.iter_mut().find(|(name, _)| *name == event) {
            Some((_, count)) => *count += 1,
            None => self.counts.push((event, 1)),
        }
    }

    pub(crate) fn count(&self, event: &str) -> usize {
        self.counts.iter().find(|(name, _)| *name == event).map_or(0, |&(_, count)| count)
    }
}
