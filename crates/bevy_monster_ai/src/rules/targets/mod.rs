//! Targets: whom a rule's `target` can pick.

use super::{Case, bare, find, words};
use crate::{index::Seen, input::Node};

words! {
    Target:
    current,
    myself,
    found,
    random_enemy,
    nearest_enemy,
}

#[derive(Debug)]
pub(crate) struct Target {
    pub name: &'static str,
    /// Whether it is one of several in sight, so that only those in range of the rule's skill should count.
    pub is_searched_for: bool,
    pub pick: for<'a> fn(&Case<'a>) -> Option<&'a Seen>,
}

pub(crate) fn read(node: Node) -> Option<&'static Target> {
    find(node, "target", ALL, |target| target.name).filter(|_| bare(node).is_some())
}
