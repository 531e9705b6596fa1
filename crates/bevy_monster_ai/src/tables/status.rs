//! Statuses, and what a unit can be immune to.

use std::sync::Arc;

use monster_ron::{Node, same_word};

use super::effect::EffectDef;
use crate::base::Reason;

/// A status that an effect puts on a unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Status {
    /// Cannot move, attack, cast, call or answer.
    Stun,
    /// Cannot move.
    Root,
    /// Has an effect that lowers its `speed`.
    Slow,
    /// Cannot use skills.
    Silence,
    /// Runs from the effect's source, and cannot attack or cast.
    Fear,
    /// Walks at random, and cannot attack or cast.
    Confuse,
    /// Cannot make plain attacks.
    Disarm,
    /// Takes no damage. It can still be targeted, and effects still land on it.
    Invulnerable,
    /// Other factions cannot see it or keep it as a target, beyond their `detect_range`. Areas still hit it.
    Hidden,
}

impl Status {
    pub(crate) const WORDS: [(&str, Self); 9] = [
        ("Stun", Self::Stun),
        ("Root", Self::Root),
        ("Slow", Self::Slow),
        ("Silence", Self::Silence),
        ("Fear", Self::Fear),
        ("Confuse", Self::Confuse),
        ("Disarm", Self::Disarm),
        ("Invulnerable", Self::Invulnerable),
        ("Hidden", Self::Hidden),
    ];

    pub(crate) fn read(node: Node) -> Option<Self> {
        node.choice("status", &Self::WORDS)
    }

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::WORDS.into_iter().find(|(word, _)| same_word(word, name)).map(|(_, status)| status)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) struct Statuses(pub u64);

impl Statuses {
    pub(crate) const NONE: Self = Self(0);
    /// Those under which a unit decides nothing.
    pub(crate) const HELPLESS: Self = Self::NONE.with(Status::Stun).with(Status::Fear).with(Status::Confuse);
    pub(crate) const HELPFUL: Self = Self::NONE.with(Status::Invulnerable).with(Status::Hidden);

    pub(crate) fn has(self, status: Status) -> bool {
        self.0 & (1 << status as u8) != 0
    }

    pub(crate) const fn with(self, status: Status) -> Self {
        Self(self.0 | 1 << status as u8)
    }

    /// Why they keep a unit from using skills, if they do.
    pub(crate) fn bar_to_skills(self) -> Option<Reason> {
        self.helplessness().or(self.has(Status::Silence).then_some(Reason::Silenced))
    }

    /// Why they keep a unit from making plain attacks, if they do.
    pub(crate) fn bar_to_attacks(self) -> Option<Reason> {
        self.helplessness().or(self.has(Status::Disarm).then_some(Reason::Disarmed))
    }

    fn helplessness(self) -> Option<Reason> {
        let all =
            [(Status::Stun, Reason::Stunned), (Status::Fear, Reason::Afraid), (Status::Confuse, Reason::Confused)];
        all.into_iter().find(|&(status, _)| self.has(status)).map(|(_, reason)| reason)
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(crate) fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(crate) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

/// What an entry or an effect lists as `immune`.
#[derive(Clone, Debug, Default)]
pub(crate) struct Immunities {
    pub statuses: Statuses,
    /// Of effects and tags.
    pub names: Vec<Arc<str>>,
    pub push: bool,
    pub taunt: bool,
}

impl Immunities {
    /// The statuses of an effect that these refuse, or `None` if they refuse all of it: by its name, by a tag, or because
    /// nothing of it would be left.
    #[inline]
    pub(crate) fn refuse<'a>(all: impl Iterator<Item = &'a Self>, effect: &EffectDef) -> Option<Statuses> {
        let mut refused = Statuses::NONE;
        for immunities in all {
            if immunities.names.iter().any(|name| effect.is_called(name)) {
                return None;
            }
            refused = refused.union(immunities.statuses.shared_with(effect.statuses));
        }
        (refused == Statuses::NONE || effect.does_more_than(refused)).then_some(refused)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.statuses == Statuses::NONE && self.names.is_empty() && !self.push && !self.taunt
    }
}
