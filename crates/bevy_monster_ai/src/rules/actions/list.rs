//! A list of actions, and reading one.

use std::sync::Arc;

use super::{ALL, Action, Bearing, Scope};
use crate::{
    input::Node,
    rules::{Healing, find},
    tables::TableSet,
};

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    list: Vec<Arc<dyn Action>>,
    room: u32,
    healing: Vec<Healing>,
}

/// Where a list of actions is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Place {
    /// In a monster's rule.
    Monster,
    /// In an effect's rule.
    Effect,
    Skill,
    Attack,
}

impl Actions {
    pub(crate) const LONGEST: usize = 64;
    const LONGEST_OF_A_SKILL: usize = 16;

    pub(crate) fn new(mut list: Vec<Arc<dyn Action>>) -> Self {
        list.sort_by_key(|action| action.comes_last());
        let mut actions = Self { list, ..Self::default() };
        actions.room = actions.all().filter_map(Action::summons).map(|summon| summon.room_needed()).sum();
        for action in &actions.list {
            let inner = action.parts().filter(|_| action.scope() == Scope::Nested);
            actions
                .healing
                .extend(action.healing().into_iter().chain(inner.into_iter().flat_map(|it| it.healing.clone())));
        }
        actions
    }

    pub(crate) fn read(node: Node, place: Place, set: &TableSet) -> Self {
        let limit = if place == Place::Skill { Self::LONGEST_OF_A_SKILL } else { Self::LONGEST };
        let mut list: Vec<Arc<dyn Action>> = Vec::new();
        for (node, action) in read_each(node, limit, set) {
            let is_in_a_rule = matches!(place, Place::Monster | Place::Effect);
            if is_in_a_rule && action.skill().is_some() && list.iter().any(|earlier| earlier.skill().is_some()) {
                node.error_with(
                    "a unit casts one skill at a time, so a rule has one `Use`",
                    "give this a rule of its own",
                );
            } else {
                list.push(action);
            }
        }
        let actions = Self::new(list);
        if place == Place::Attack && actions.all().any(Action::needs_a_hit) {
            let message = "`hit` is a share of the damage that triggered a rule, and an attack has no trigger";
            node.error_with(message, "move this action to a rule with `on: Attack`");
        }
        actions
    }

    /// The action or the list that is written inside another action.
    pub(super) fn read_inner(node: Node, set: &TableSet) -> Self {
        if node.items().is_empty() {
            node.error("the list is empty, so this does nothing");
        }
        Self::new(read_each(node, Self::LONGEST, set).map(|(_, action)| action).collect())
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &dyn Action> {
        self.list.iter().map(|action| &**action)
    }

    pub(crate) fn shared(&self) -> &[Arc<dyn Action>] {
        &self.list
    }

    /// Each action, followed by those inside it.
    pub(crate) fn all(&self) -> impl Iterator<Item = &dyn Action> {
        let mut lists = vec![self.list.iter()];
        std::iter::from_fn(move || {
            loop {
                let Some(action) = lists.last_mut()?.next() else {
                    lists.pop();
                    continue;
                };
                lists.extend(action.parts().map(|parts| parts.list.iter()));
                return Some(&**action);
            }
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn describe(&self) -> String {
        self.iter().map(Action::describe).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn harm(&self) -> bool {
        self.iter().any(|action| action.bearing() == Bearing::Harms)
    }

    pub(crate) fn only_harm(&self) -> bool {
        self.iter().all(|action| match action.parts().filter(|_| action.scope() == Scope::Nested) {
            Some(parts) => parts.only_harm(),
            None => action.bearing() == Bearing::Harms,
        })
    }

    /// Whether all of them run even if nobody is caught.
    pub(crate) fn need_no_victim(&self) -> bool {
        self.iter().all(|action| match action.scope() {
            Scope::Each => false,
            Scope::Once => true,
            Scope::Nested => action.parts().is_none_or(Self::need_no_victim),
        })
    }

    /// A cap counts all of a master's summons, so one that is not stated leaves room for all that the list summons.
    pub(crate) fn room(&self) -> u32 {
        self.room
    }

    /// What they do for the health of their victims.
    pub(crate) fn healing(&self) -> &[Healing] {
        &self.healing
    }
}

fn read_each<'a>(node: Node<'a>, limit: usize, set: &TableSet) -> impl Iterator<Item = (Node<'a>, Arc<dyn Action>)> {
    let read = |node| Some((node, (find(node, "action", ALL, |word| word.name)?.read)(node, set)?.into()));
    node.items_up_to(limit).into_iter().filter_map(read)
}
