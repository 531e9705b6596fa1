//! What each unit did over a fight.

use std::sync::Arc;

use bevy_monster_ai::Reason;

use super::event::{Cause, Event, What};
use crate::stage::cast::Member;

#[derive(Clone, Debug, Default)]
pub(crate) struct Score {
    /// By skill or effect, in order; `None` is plain attacks and scripted hits.
    pub dealt: Vec<(Option<Arc<str>>, f64)>,
    pub taken: f64,
    pub healing: f64,
    pub kills: u64,
    pub deaths: u64,
}

impl Score {
    pub(crate) fn damage(&self) -> f64 {
        self.dealt.iter().fold(0.0, |sum, (_, amount)| sum + amount)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Tally {
    /// By a member's index.
    pub scores: Vec<Score>,
    /// Of spawns, calls, answers and deaths, by their names in the trace, with respawns apart as `"respawned"`.
    counts: Vec<(&'static str, usize)>,
}

impl Tally {
    /// Gives a score of nothing to each of so many units that has none.
    pub(super) fn enrol(&mut self, units: usize) {
        self.scores.resize_with(units.max(self.scores.len()), Score::default);
    }

    pub(super) fn add(&mut self, event: &Event) {
        if let What::Spawned { .. } | What::Called { .. } | What::Answered { .. } | What::Died { .. } = event.what {
            self.count_one(event.event);
        }
        match &event.what {
            What::Died { killer, .. } => {
                let index = |unit: &Option<Member>| unit.as_ref().map(|member| member.index);
                self.score(index(&event.unit), |score| score.deaths += 1);
                self.score(index(killer), |score| score.kills += 1);
            }
            What::Spawned { .. } if matches!(event.why.reason, Cause::Reason(Reason::Respawned)) => {
                self.count_one("respawned");
            }
            _ => {}
        }
    }

    /// Units are given by their members' indices.
    pub(super) fn add_damage(
        &mut self,
        victim: Option<usize>,
        by: Option<usize>,
        cause: &Option<Arc<str>>,
        amount: f64,
    ) {
        self.score(victim, |score| score.taken += amount);
        self.score(by, |score| match score.dealt.iter_mut().find(|(known, _)| known == cause) {
            Some((_, sum)) => *sum += amount,
            None => {
                let place = score.dealt.partition_point(|(known, _)| known < cause);
                score.dealt.insert(place, (cause.clone(), amount));
            }
        });
    }

    pub(super) fn add_healing(&mut self, by: Option<usize>, amount: f64) {
        self.score(by, |score| score.healing += amount);
    }

    fn score(&mut self, unit: Option<usize>, change: impl FnOnce(&mut Score)) {
        if let Some(index) = unit {
            self.enrol(index + 1);
            change(&mut self.scores[index]);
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
