//! Conditions: what a rule's `when` can ask.

use std::{
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
};

use super::{find, prelude::*, words};
use crate::unit::MonAttrs;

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
    mana_below,
    fight_time,
    has,
    stacks,
    casting,
    enemies_within,
    behind,
    hit_by,
    not,
    any,
    of,
    custom,
}

pub(crate) trait Condition: Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    fn holds(&self, case: &mut Case) -> bool;

    /// Whether it cannot hold of a unit until that has lost health. The rule then rests until the unit is hurt.
    fn waits_for_harm(&self, _: &MonAttrs) -> bool {
        false
    }

    /// Whether it sets [`Case::found`].
    fn finds(&self) -> Finds {
        Finds::Nobody
    }

    /// Whether it reads [`Case::target`], and so must be asked after that has been picked.
    fn is_about_target(&self) -> bool {
        false
    }

    /// The conditions that are written inside it.
    fn parts(&self) -> &[Box<dyn Condition>] {
        &[]
    }

    /// The unit that it asks those about.
    fn target(&self) -> Option<&dyn Target> {
        None
    }

    /// Whether it reads [`Case::blow`].
    fn needs_a_hit(&self) -> bool {
        false
    }

    /// The game's own condition that it needs the answer to.
    fn custom(&self) -> Option<&Custom> {
        None
    }
}

impl dyn Condition {
    /// Itself, and all the conditions inside it.
    pub(crate) fn with_parts(&self) -> Vec<&Self> {
        [self].into_iter().chain(self.parts().iter().flat_map(|part| part.with_parts())).collect()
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

/// Reads a condition that is asked of another unit than the rule's own.
pub(super) fn read_about_others(node: Node, set: &TableSet) -> Option<Box<dyn Condition>> {
    let condition = read(node, set)?;
    if condition.with_parts().iter().any(|part| part.custom().is_some()) {
        let message = "the game's own conditions are asked only about the unit whose rule it is";
        node.error_with(message, "have it look at `RuleInput::target`");
    }
    Some(condition)
}
