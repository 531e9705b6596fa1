//! What a monster's rules remember.

use bevy_ecs::prelude::*;

use super::id::Who;
use crate::{tables::RuleId, zone::Millis};

/// On a monster that has rules. A time that is missing from a list is 0.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct RuleMemory {
    /// By rule list.
    pub lists_ready_at: Vec<Millis>,
    /// By rule, counted through all lists.
    pub rules_ready_at: Vec<Millis>,
    /// The triggers that its rules have yet to judge, oldest first.
    pub waiting: Vec<Occurrence>,
}

/// One occurrence of a trigger.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Occurrence {
    /// The trigger's name.
    pub trigger: &'static str,
    /// The other unit in what happened, such as the killer.
    pub by: Option<Who>,
    /// How much there was of it, such as the damage taken in the fight; otherwise 0.
    pub amount: f64,
}

impl RuleMemory {
    pub(crate) fn end_fight(&mut self) {
        self.lists_ready_at.clear();
        self.rules_ready_at.clear();
    }

    /// Moves each rule's memory from its place among the `old` rules to its place among the `new`. A list keeps the
    /// clock of the list that its first surviving rule was in.
    pub(crate) fn follow(&mut self, old: &[RuleId], new: &[RuleId]) {
        if old == new || self.rules_ready_at.is_empty() {
            return;
        }
        let time = |times: &[Millis], index: usize| times.get(index).copied().unwrap_or(0);
        let sources = RuleId::trace(old, new);
        let mut lists = vec![0; new.last().map_or(0, |rule| usize::from(rule.list) + 1)];
        for (rule, source) in new.iter().zip(&sources).rev() {
            if let Some(source) = source {
                lists[usize::from(rule.list)] = time(&self.lists_ready_at, old[*source].list.into());
            }
        }
        let rules = sources.iter().map(|source| source.map_or(0, |source| time(&self.rules_ready_at, source)));
        (self.rules_ready_at, self.lists_ready_at) = (rules.collect(), lists);
    }
}
