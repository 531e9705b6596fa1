//! Targets: whom a rule's `target`, a `To` or an `Of` can pick.

use std::{
    fmt::Debug,
    panic::{RefUnwindSafe, UnwindSafe},
};

use smallvec::SmallVec;

use super::prelude::*;
use super::{find, words};

words! {
    Word<dyn Target>:
    current,
    myself,
    found,
    random_enemy,
    nearest_enemy,
    farthest_enemy,
    weakest_enemy,
    other_enemy,
    enemy,
    ally,
    master,
    summons,
}

/// In id order.
pub(crate) type Picked<'a> = SmallVec<[&'a RosterEntry; 1]>;

pub(crate) trait Target: Debug + Send + Sync + UnwindSafe + RefUnwindSafe + 'static {
    fn pick<'a>(&self, case: &Case<'a>) -> Picked<'a>;

    /// Whether it is one of several in sight, so that only those in range of the rule's skill should count.
    fn is_searched_for(&self) -> bool {
        true
    }

    fn is_current(&self) -> bool {
        false
    }

    fn is_itself(&self) -> bool {
        false
    }

    /// Whether it is the unit's master or its summons.
    fn is_of_its_group(&self) -> bool {
        false
    }

    /// Whether it reads [`Case::found`].
    fn needs_found(&self) -> bool {
        false
    }
}

pub(crate) fn read(node: Node, set: &TableSet) -> Option<Box<dyn Target>> {
    (find(node, "target", ALL, |word| word.name)?.read)(node, set)
}

/// Reads a target that has no arguments.
fn plain(node: Node, target: impl Target + 'static) -> Option<Box<dyn Target>> {
    bare(node).map(|()| Box::new(target) as _)
}
