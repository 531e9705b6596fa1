//! Triggers: what a rule's `on` can wait for. Each listens to the reports that the rest of the plugin makes.

mod hearing;

use bevy_ecs::prelude::*;
pub(crate) use hearing::raise_triggers;

use super::prelude::*;
use super::{Place, find, words};
use crate::{
    events::{EventKind, Wound},
    tables::RuleBook,
    unit::{HitFacts, Occurrence},
};

words! {
    Trigger:
    spawn,
    aggro,
    hurt,
    attack,
    kill,
    death,
    give_up,
    arrive,
    ally_hurt,
    ally_death,
    summon_death,
    signal,
    begin,
    end,
}

#[derive(Debug)]
pub(crate) struct Trigger {
    pub name: &'static str,
    /// What a report says of it, if anything.
    hears: fn(&Report) -> Option<Cause>,
    /// The event that it hears. With `None` it hears the reports that are no events.
    pub event: Option<EventKind>,
    audience: Audience,
    timing: Timing,
    pub heeds: TriggerMask,
    /// Whether it has another unit, for `Found`.
    pub finds: bool,
    /// Whether a hit sets it off, for `HitBy` and the term `hit`.
    pub has_a_hit: bool,
    /// Whether the damage of its rules triggers no `Hurt`.
    pub answers: bool,
    /// Whether it can come well into a fight.
    pub can_wait_for_after: bool,
}

impl Trigger {
    /// What a trigger is unless it says otherwise.
    const USUAL: Self = Self {
        name: "",
        hears: |_| None,
        event: None,
        audience: Audience::Itself,
        timing: Timing::Life,
        heeds: TriggerMask::NOTHING,
        finds: true,
        has_a_hit: false,
        answers: false,
        can_wait_for_after: true,
    };

    /// Whether it is judged on a unit that is, or is not, alive.
    pub(super) fn suits(&self, is_alive: bool) -> bool {
        self.timing == Timing::Always || self.is_only_for_the_dead() != is_alive
    }

    /// Whether it matters to a book of rules.
    pub(crate) fn concerns(&self, book: &RuleBook) -> bool {
        let starts_or_stops =
            matches!((self.audience, &book.author), (Audience::NewEffect | Audience::EndedEffect, Author::Effect(_)));
        starts_or_stops
            || book.rules().any(|rule| {
                rule.on.as_ref().is_some_and(|on| on.trigger.name == self.name || self.timing == Timing::Birth)
            })
            || self.timing == Timing::Birth && matches!(book.author, Author::Effect(_))
    }

    pub(crate) fn is_only_for_the_dead(&self) -> bool {
        self.timing == Timing::Death
    }

    /// Whether it is the last that its rules hear of.
    pub(crate) fn is_last(&self) -> bool {
        self.suits(false)
    }

    pub(super) fn is_an_ending(&self) -> bool {
        self.audience == Audience::EndedEffect
    }
}

/// Whose rules a trigger is for, given the unit that it happened to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Audience {
    Itself,
    /// The rules of the effect that the cause names, as it begins or ends.
    NewEffect,
    EndedEffect,
    Master,
    /// Those that have it in view.
    Allies,
    /// Its group, and the allies that it has in view.
    GroupAndAllies,
}

/// When in a unit's life a trigger comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Timing {
    /// What still waits from an earlier life is dropped.
    Birth,
    Life,
    Death,
    Always,
}

/// The reports that come too often to be made unless a rule waits for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct TriggerMask {
    /// Of the hits that the unit takes.
    pub wounds: bool,
    /// Of the attacks that it lands.
    pub strikes: bool,
    /// Of what happens to its allies.
    pub allies: bool,
}

impl TriggerMask {
    const NOTHING: Self = Self { wounds: false, strikes: false, allies: false };
    const ALLIES: Self = Self { allies: true, ..Self::NOTHING };

    pub(crate) fn and(self, other: Self) -> Self {
        Self {
            wounds: self.wounds | other.wounds,
            strikes: self.strikes | other.strikes,
            allies: self.allies | other.allies,
        }
    }
}

impl std::iter::Sum for TriggerMask {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::NOTHING, Self::and)
    }
}

struct Cause {
    /// Whom it happened to.
    unit: Entity,
    /// The unit for `Found`.
    other: Option<Entity>,
    hit_facts: Option<HitFacts>,
    /// Of a signal or an effect.
    name: Option<Arc<str>>,
}

impl Cause {
    fn of(unit: Entity, other: Option<Entity>) -> Self {
        Self { unit, other, hit_facts: None, name: None }
    }

    /// As its victim has it.
    fn taken(wound: &Wound) -> Self {
        Self { hit_facts: wound.hit_facts.clone(), ..Self::of(wound.victim, wound.by) }
    }

    /// As whoever dealt it has it.
    fn dealt(wound: &Wound) -> Option<Self> {
        let by = wound.by.filter(|&by| by != wound.victim)?;
        Some(Self { hit_facts: wound.hit_facts.clone(), ..Self::of(by, Some(wound.victim)) })
    }
}

/// A rule's `on`.
#[derive(Debug)]
pub(crate) struct On {
    pub trigger: &'static Trigger,
    pub signal: Option<Arc<str>>,
}

impl On {
    pub(crate) fn read(node: Node, place: Place) -> Option<Self> {
        let trigger = find(node, "trigger", ALL, |trigger| trigger.name)?;
        if matches!(trigger.audience, Audience::NewEffect | Audience::EndedEffect) && place != Place::Effect {
            let message = format!("only an effect's rules can wait for `{}`", trigger.name);
            node.error_with(message, "a monster's have `Spawn`, `Aggro` and `Death`");
        }
        let is_a_signal = trigger.audience == Audience::GroupAndAllies;
        let signal = if is_a_signal { Some(shared_name(only(node)?)?) } else { bare(node).map(|()| None)? };
        Some(Self { trigger, signal })
    }

    pub(crate) fn is_for(&self, occurrence: &Occurrence) -> bool {
        self.trigger.name == occurrence.trigger.name && self.signal == occurrence.signal
    }
}

pub(crate) fn named(name: &str) -> Option<&'static Trigger> {
    ALL.iter().copied().find(|trigger| trigger.name == name)
}
