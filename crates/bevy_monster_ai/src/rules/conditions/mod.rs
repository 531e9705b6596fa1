//! Conditions: what a rule's `when` can ask.

use std::fmt::Debug;

use super::{Case, Custom, Word, find, words};
use crate::{input::Node, tables::TableSet};

words! {
    Word<dyn Condition>:
    always,
    health_below,
    ally_health_below,
    summons_at_most,
    target_in_range,
    cannot_retaliate,
    damaged,
    effect_missing,
    not,
    custom,
}

pub(crate) trait Condition: Debug + Send + Sync {
    fn holds(&self, case: &mut Case) -> bool;

    /// Whether it sets [`Case::found`].
    fn finds(&self) -> Finds {
        Finds::Nobody
    }

    /// Whether it reads [`Case::target`], and so must be asked after that has been picked.
    fn is_about_target(&self) -> bool {
        false
    }

    /// The game's own condition that it needs the answer to.
    fn custom(&self) -> Option<&Custom> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Finds {
    Nobody,
    /// A unit for `target: Found`.
    Somebody,
    /// A unit that is also the rule's target by default.
    TheTarget,
}

pub(crate) fn read(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    (find(node, "condition", ALL, |word| word.name)?.read)(node, set)
}
