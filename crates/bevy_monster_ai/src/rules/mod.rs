//! The vocabulary of rules, and how the rules of monsters and effects are judged.
//!
//! Each trigger, condition, target and action is one file, with its reading, its meaning and its test, and one line in
//! its folder's list. Nothing else knows the words apart. A rule is judged in every step in which it is ready, so a new
//! word need not know how units are skipped.

pub(crate) mod actions;
mod activation;
mod case;
pub(crate) mod conditions;
mod healing;
mod judge;
mod others;
mod prelude;
mod registry;
pub(crate) mod targets;
pub(crate) mod triggers;

pub(crate) use actions::{
    Action, Actions, Bearing, Note, Place, Scope,
    summon::{MOST_GENERATIONS, Summoning},
};
pub(crate) use activation::{Act, Activation, Stimulus};
pub(crate) use case::Case;
pub(crate) use conditions::{Condition, Finds};
pub(crate) use healing::{Healing, IncomingHeals};
pub(crate) use judge::{Fired, Judge, Outlook, Subject, Verdict};
pub(crate) use others::{Details, Onlookers, Others, SummonCount};
pub(crate) use registry::{Custom, CustomAnswers, Registry, ask_custom_conditions};
pub use registry::{MonsterAiApp, RuleInput};
pub(crate) use targets::Target;
pub(crate) use triggers::{On, Trigger, TriggerMask, raise_triggers};

use crate::tables::TableSet;

/// How a condition, a target or an action is read: its name in tables, and what to make of the whole value.
pub(crate) struct Word<T: ?Sized> {
    name: &'static str,
    read: fn(Node, &TableSet) -> Option<Box<T>>,
}

/// Declares each word's module, and lists the `WORD` that it defines in `ALL`.
macro_rules! words {
    ($kind:ty: $($word:ident),* $(,)?) => {
        $(pub(crate) mod $word;)*

        pub(crate) const ALL: &[&$kind] = &[$(&$word::WORD),*];
    };
}
use monster_ron::Node;
use words;

/// The word that a value names. `what` is the kind of word, for messages.
fn find<W>(node: Node, what: &str, all: &[&'static W], name: fn(&W) -> &'static str) -> Option<&'static W> {
    let found = node.variant(what, &all.iter().map(|word| name(word)).collect::<Vec<_>>())?;
    all.iter().copied().find(|word| name(word) == found)
}

/// The one argument of a word.
pub(crate) fn only(node: Node) -> Option<Node> {
    node.args().map(|[only]| only)
}

/// Checks that a word has no arguments.
pub(crate) fn bare(node: Node) -> Option<()> {
    node.args().map(|[]| ())
}
