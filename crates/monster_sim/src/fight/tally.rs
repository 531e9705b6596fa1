//! What each unit did over a fight.

use std::{collections::BTreeMap, sync::Arc};

use super::{Fight, event::What};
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

#[derive(Default)]
pub(crate) struct Tally {
    /// By a member's index.
    pub scores: Vec<Score>,
    /// By an event's name in the trace, with respawns apart as `"respawned"`.
    counts: BTreeMap<&'static str, usize>,
}

impl Tally {
    /// With a score of nothing for each unit that has appeared so far.
    pub(crate) fn new(fight: &Fight) -> Self {
        Self { scores: vec![Score::default(); fight.cast().members.len()], counts: BTreeMap::new() }
    }

    pub(crate) fn watch(&mut self, fight: &Fight) {
        self.scores.resize_with(fight.cast().members.len(), Score::default);
        for event in &fight.events {
            *self.counts.entry(event.event).or_default() += 1;
            match &event.what {
                What::Damaged { by, amount, cause, .. } => {
                    self.add(&event.unit, |score| score.taken += amount);
                    let cause = cause.as_ref().map(|cause| cause.0.clone());
                    self.add(by, |score| *score.dealt.entry(cause).or_default() += amount);
                }
                What::Healed { by, amount, .. } => self.add(by, |score| score.healing += amount),
                What::Died { killer, .. } => {
                    self.add(&event.unit, |score| score.deaths += 1);
                    self.add(killer, |score| score.kills += 1);
                }
                What::Spawned { .. } if event.why.reason.to_string() == "respawned" => {
                    *self.counts.entry("respawned").or_default() += 1;
                }
                _ => {}
            }
        }
    }

    fn add(&mut self, unit: &Option<Member>, change: impl FnOnce(&mut Score)) {
        if let Some(unit) = unit {
            change(&mut self.scores[unit.index]);
        }
    }

    pub(crate) fn count(&self, event: &str) -> usize {
        self.counts.get(event).copied().unwrap_or(0)
    }
}
