//! Rule lists. Times are in milliseconds. The words that rules are made of are in `crate::rules`.

use std::sync::Arc;

use super::skill::SkillDef;
use crate::rules::{Action, Actions, Condition, Custom, On, Target, TriggerMask};

/// Where an action is written, by the name of that entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Author {
    Monster(Arc<str>),
    Skill(Arc<str>),
    Effect(Arc<str>),
}

/// All the rules of a monster or of an effect.
#[derive(Clone, Debug)]
pub(crate) struct RuleBook {
    pub author: Author,
    pub lists: Vec<RuleList>,
    /// One for each rule, counted through all lists.
    pub ids: Vec<RuleId>,
    /// The game's own conditions that its rules ask about, each once.
    pub customs: Vec<Custom>,
    pub heeds: TriggerMask,
    /// Whether any of its rules uses a skill that heals.
    pub heals: bool,
}

impl RuleBook {
    pub(crate) fn new(author: Author, lists: Vec<RuleList>) -> Self {
        let rules = || lists.iter().flat_map(|list| &list.rules);
        let mut customs = Vec::new();
        for custom in rules().flat_map(|rule| rule.conditions()).filter_map(|condition| condition.custom()) {
            if !customs.contains(custom) {
                customs.push(custom.clone());
            }
        }
        let heeds = rules().filter_map(|rule| rule.on.as_ref()).map(|on| on.trigger.heeds).sum();
        let heals = rules().filter_map(|rule| rule.skill()).any(|skill| skill.heals());
        Self { author, ids: RuleId::of_all(&lists), lists, customs, heeds, heals }
    }

    /// The rules of all its lists.
    pub(crate) fn rules(&self) -> impl Iterator<Item = &Arc<Rule>> {
        self.lists.iter().flat_map(|list| &list.rules)
    }

    /// The actions of all its rules, with those inside them.
    pub(crate) fn actions(&self) -> impl Iterator<Item = &dyn Action> {
        self.rules().flat_map(|rule| rule.actions.all())
    }
}

/// When it runs, the first of its rules that applies fires.
#[derive(Clone, Debug)]
pub(crate) struct RuleList {
    /// The period of the rules that have no trigger; 0 is every step.
    pub every: u32,
    /// When the rules that have no trigger run.
    pub during: During,
    pub rules: Vec<Arc<Rule>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum During {
    /// In combat for a monster. A player, whose fights the tables know nothing of, is not held to that.
    Unstated,
    Combat,
    Peace,
    Always,
}

impl During {
    pub(crate) fn includes(self, in_combat: bool, is_a_monster: bool) -> bool {
        match self {
            Self::Unstated => in_combat || !is_a_monster,
            Self::Combat => in_combat,
            Self::Peace => !in_combat,
            Self::Always => true,
        }
    }
}

/// A rule applies only if it has a target and the skill that it uses is ready, paid for and in range.
#[derive(Debug)]
pub(crate) struct Rule {
    /// As written, or made from the rule's actions, for reports.
    pub name: Arc<str>,
    /// A checksum of how it is written, which tells it from other rules of its name.
    pub checksum: u32,
    pub on: Option<On>,
    /// All must hold.
    pub when: Vec<Box<dyn Condition>>,
    pub chance: f32,
    /// Least and most.
    pub cooldown: (u32, u32),
    /// The least and most time from the start of the fight before it may fire.
    pub after: Option<(u32, u32)>,
    /// Once a fight.
    pub once: bool,
    /// Bit n is set if it runs in phase n, from 1 to 31. A fight starts in phase 1.
    pub phases: u32,
    pub target: Box<dyn Target>,
    /// Whether only its harmful actions fall on that target, and the rest on the monster itself.
    pub splits: bool,
    /// At most one is a `Use`, not counting those inside others.
    pub actions: Actions,
}

impl Rule {
    /// The skill that must be ready for it to apply.
    pub(crate) fn skill(&self) -> Option<&Arc<SkillDef>> {
        self.actions.skill()
    }

    pub(crate) fn runs_in(&self, phase: u8) -> bool {
        self.phases.checked_shr(phase.into()).is_some_and(|phases| phases & 1 == 1)
    }

    /// Its conditions, with those inside them.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = &dyn Condition> {
        self.when.iter().flat_map(|condition| condition.with_parts())
    }
}

/// What finds a rule again in changed tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleId {
    pub name: Arc<str>,
    pub checksum: u32,
    /// Which of the monster's lists it is in.
    pub list: u8,
}

impl RuleId {
    pub(crate) fn of_all(lists: &[RuleList]) -> Vec<Self> {
        let rules = (0..).zip(lists).flat_map(|(list, rules)| rules.rules.iter().map(move |rule| (list, rule)));
        rules.map(|(list, rule)| Self { name: rule.name.clone(), checksum: rule.checksum, list }).collect()
    }

    /// For each new rule, which old one it is. Rules that are written alike pair up first, and then, in order, the
    /// rest that share a name: those have been tuned.
    pub(crate) fn trace(old: &[Self], new: &[Self]) -> Vec<Option<usize>> {
        let (mut sources, mut taken) = (vec![None; new.len()], vec![false; old.len()]);
        for exactly in [true, false] {
            for (rule, source) in new.iter().zip(&mut sources).filter(|(_, source)| source.is_none()) {
                let is_it = |other: &Self| other.name == rule.name && (!exactly || other.checksum == rule.checksum);
                *source = (0..old.len()).find(|&index| !taken[index] && is_it(&old[index]));
                if let Some(index) = *source {
                    taken[index] = true;
                }
            }
        }
        sources
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ids(rules: &[(&str, u32)]) -> Vec<RuleId> {
        rules.iter().map(|&(name, checksum)| RuleId { name: name.into(), checksum, list: 0 }).collect()
    }

    #[test]
    fn a_rule_is_found_again_when_it_is_moved_or_tuned_or_gains_a_namesake() {
        let old = ids(&[("roar", 1), ("flee", 2)]);
        let new = ids(&[("flee", 9), ("roar", 7), ("roar", 1), ("bite", 2)]);
        assert_eq!(RuleId::trace(&old, &new), [Some(1), None, Some(0), None]);
    }
}
