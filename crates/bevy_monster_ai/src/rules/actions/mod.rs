//! Actions: what a rule's `do` can do.

use std::{fmt::Debug, sync::Arc};

use super::{Outlook, Word, find, words};
use crate::{
    input::Node,
    ops::{Edit, Skills},
    scratch::Batch,
    tables::{SkillDef, TableSet},
    unit::Who,
};

words! {
    Word<dyn Action>:
    use_skill,
    flee,
    flee_for_help,
    keep_distance,
    call_for_help,
    set_phase,
    emit,
    despawn,
    custom,
}

pub(crate) trait Action: Debug + Send + Sync {
    /// A few words, from which a rule with no `name` gets one.
    fn describe(&self) -> String;

    /// Carries it out, once every monster's rules have been judged.
    fn run(&self, act: &mut Act);

    /// Tells the monster's later rules of this step what it will change.
    fn foresee(&self, _: &mut Outlook) {}

    /// Whether it needs the monster's legs, so that its rule waits for the end of a root.
    fn moves(&self) -> bool {
        false
    }

    /// Whether it comes after its rule's other actions, wherever it is written.
    fn comes_last(&self) -> bool {
        false
    }

    /// The skill that it uses.
    fn skill(&self) -> Option<&Arc<SkillDef>> {
        None
    }

    /// The phase that it sets.
    fn phase(&self) -> Option<u8> {
        None
    }

    /// The name that it emits.
    fn emits(&self) -> Option<&str> {
        None
    }
}

/// One rule being carried out.
pub(crate) struct Act<'a, 'w, 's> {
    pub skills: &'a mut Skills<'w, 's>,
    /// What lands at the end of the step.
    pub batch: &'a mut Batch,
    pub who: Who,
    /// The rule's target.
    pub target: Who,
    /// The monster's own target or, for a death rule, its killer.
    pub enemy: Option<Who>,
    /// Whether the rule has a `Use`.
    pub uses_a_skill: bool,
}

impl Act<'_, '_, '_> {
    /// Changes the monster whose rule it is.
    fn edit(&mut self, change: impl FnOnce(&mut Edit)) {
        self.skills.units.with(self.who, change);
    }

    /// A distance of the tables in world units.
    fn scaled(&self, distance: f32) -> f32 {
        distance * self.skills.units.scene().scale
    }

    fn view_range(&self) -> f32 {
        self.skills.units.get(self.who).map_or(0.0, |me| me.unit.view_range())
    }
}

pub(crate) fn read(node: Node, set: &TableSet) -> Option<Box<dyn Action>> {
    (find(node, "action", ALL, |word| word.name)?.read)(node, set)
}
