//! What the rules of a monster, and of the effects on a unit, remember.

use std::{
    ops::{Deref, DerefMut},
    sync::Arc,
};

use bevy_ecs::prelude::*;
use smallvec::{SmallVec, smallvec};

use crate::{
    base::{Moment, UnitRef},
    rules::Trigger,
    tables::{Author, DamageKind, RuleBook, RuleId},
};

/// On a monster that has rules, and on every unit if any effect has. It takes no room until it is first written to.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct RuleMemory(pub Option<Box<Memories>>);

impl Deref for RuleMemory {
    type Target = Memories;

    fn deref(&self) -> &Memories {
        static EMPTY: Memories = Memories { own: BookMemory::NOTHING, effects: Vec::new(), has_overflowed: false };
        self.0.as_deref().unwrap_or(&EMPTY)
    }
}

impl DerefMut for RuleMemory {
    fn deref_mut(&mut self) -> &mut Memories {
        self.0.get_or_insert_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Memories {
    pub own: BookMemory,
    /// Of each of its effects that has rules, oldest first.
    pub effects: Vec<EffectMemory>,
    /// Whether the game has been told, since its last fight ended, that it has had to drop a trigger.
    pub has_overflowed: bool,
}

/// The memory of one book of rules. A time that is missing from a list has passed.
#[derive(Clone, Debug, Default)]
pub(crate) struct BookMemory {
    /// By rule list.
    pub lists_ready_at: SmallVec<[Moment; 2]>,
    /// By rule, counted through all lists.
    pub rules_ready_at: SmallVec<[Moment; 2]>,
    /// The triggers that its rules have yet to judge, oldest first.
    pub waiting: Vec<Occurrence>,
}

#[derive(Clone, Debug)]
pub(crate) struct EffectMemory {
    pub book: Arc<RuleBook>,
    pub book_memory: BookMemory,
    /// It then stays only until what waits has been judged.
    pub has_ended: bool,
}

/// One occurrence of a trigger.
#[derive(Clone, Debug)]
pub(crate) struct Occurrence {
    pub trigger: &'static Trigger,
    /// The other unit in what happened, such as the killer.
    pub other: Option<UnitRef>,
    pub hit_facts: Option<HitFacts>,
    pub signal: Option<Arc<str>>,
}

/// A hit, as rules can ask about it.
#[derive(Clone, Debug)]
pub(crate) struct HitFacts {
    /// With what shields and floors took of it.
    pub amount: f64,
    pub kind: DamageKind,
    pub element: Option<Arc<str>>,
    pub cause: Option<Arc<str>>,
}

impl RuleMemory {
    /// How many occurrences wait, for all its rules together.
    pub(crate) fn waiting(&self) -> usize {
        self.own.waiting.len() + self.effects.iter().map(|effect| effect.book_memory.waiting.len()).sum::<usize>()
    }

    pub(crate) fn end_fight(&mut self) {
        let Some(Memories { own, effects, has_overflowed }) = self.0.as_deref_mut() else { return };
        *has_overflowed = false;
        for book_memory in effects.iter_mut().map(|effect| &mut effect.book_memory).chain([own]) {
            book_memory.lists_ready_at.clear();
            book_memory.rules_ready_at.clear();
        }
    }
}

impl EffectMemory {
    pub(crate) fn new(book: &Arc<RuleBook>) -> Self {
        Self { book: book.clone(), book_memory: BookMemory::NOTHING, has_ended: false }
    }

    pub(crate) fn name(&self) -> &str {
        let (Author::Effect(name) | Author::Monster(name) | Author::Skill(name)) = &self.book.author;
        name
    }

    /// Whether it is that of an effect of this name that has not ended.
    pub(crate) fn is_of(&self, effect: &str) -> bool {
        !self.has_ended && self.name() == effect
    }
}

impl BookMemory {
    pub(crate) const NOTHING: Self =
        Self { lists_ready_at: SmallVec::new_const(), rules_ready_at: SmallVec::new_const(), waiting: Vec::new() };
    /// How many occurrences wait that are like this one, counted no further than `most`.
    pub(crate) fn count_alike(&self, occurrence: &Occurrence, most: usize) -> usize {
        let alike = |old: &&Occurrence| old.trigger.name == occurrence.trigger.name && old.signal == occurrence.signal;
        self.waiting.iter().filter(alike).take(most).count()
    }

    /// Moves each rule's memory from its place among the `old` rules to its place among the `new`. A list keeps the
    /// clock of the list that its first surviving rule was in.
    pub(crate) fn follow(&mut self, old: &[RuleId], new: &[RuleId]) {
        if old == new || self.rules_ready_at.is_empty() {
            return;
        }
        let time = |times: &[Moment], index: usize| times.get(index).copied().unwrap_or_default();
        let sources = RuleId::trace(old, new);
        let mut lists = smallvec![Moment::START; new.last().map_or(0, |rule| usize::from(rule.list) + 1)];
        for (rule, source) in new.iter().zip(&sources).rev() {
            if let Some(source) = source {
                lists[usize::from(rule.list)] = time(&self.lists_ready_at, old[*source].list.into());
            }
        }
        let rules =
            sources.iter().map(|source| source.map_or(Moment::START, |source| time(&self.rules_ready_at, source)));
        (self.rules_ready_at, self.lists_ready_at) = (rules.collect(), lists);
    }
}
