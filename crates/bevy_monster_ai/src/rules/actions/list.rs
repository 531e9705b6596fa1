//! A list of actions, and reading one.

use super::ALL;
use super::*;
use crate::rules::find;

#[derive(Clone, Debug, Default)]
pub(crate) struct Actions {
    list: Vec<Arc<dyn Action>>,
    healing: Vec<Healing>,
    /// Of the first `Use` among them.
    skill: Option<Arc<SkillDef>>,
    harm: bool,
    harm_anyone: bool,
    move_the_actor: bool,
    summon: bool,
    only_summon: bool,
    only_close_in: bool,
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
        list.sort_by_key(|action| action.nature().comes_last);
        let skill = list.iter().find_map(|action| action.skill()).cloned();
        let harm = list.iter().any(|action| action.nature().bearing == Bearing::Harms);
        let move_the_actor = list.iter().any(|action| action.nature().moves);
        let only_summon = !list.is_empty() && list.iter().all(|action| action.summons().is_some());
        let mut actions = Self { list, skill, harm, move_the_actor, only_summon, ..Self::default() };
        let is_a_means =
            |action: &dyn Action| action.is_noted(Note::MovesTheActor) || action.is_noted(Note::UsesASkill);
        let harms = |action: &dyn Action| action.parts().is_none() && action.nature().bearing == Bearing::Harms;
        actions.only_close_in = actions.any_is_noted(Note::MovesTheActor)
            && !actions.all().any(|action| harms(action) && !is_a_means(action));
        let summons = Vec::from_iter(actions.all().filter_map(Action::summons));
        summons.iter().for_each(|summon| summon.share_room_with(summons.iter().copied()));
        let of_skills = || actions.all().filter_map(Action::skill).map(|skill| &skill.effects);
        (actions.harm_anyone, actions.summon) = (
            actions.all().any(harms) || of_skills().any(Self::harm_anyone),
            !summons.is_empty() || of_skills().any(Self::summon),
        );
        for action in &actions.list {
            let inner = action.parts().filter(|_| action.nature().scope == Scope::Nested);
            actions
                .healing
                .extend(action.healing().into_iter().chain(inner.into_iter().flat_map(|it| it.healing.clone())));
        }
        actions
    }

    pub(crate) fn skill(&self) -> Option<&Arc<SkillDef>> {
        self.skill.as_ref()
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
        if place == Place::Attack && actions.any_is_noted(Note::UsesTheHit) {
            let message = "`hit` is a share of the damage that triggered a rule, and an attack has no trigger";
            node.error_with(message, "move this action to a rule with `on: Attack`");
        }
        if place != Place::Effect && actions.any_is_noted(Note::NeedsAnEffect) {
            node.error_with("a bare `Remove` ends the effect whose rule it is, and this is none", "name the effect");
        }
        let heals_at_once = actions.healing.iter().any(|healing| matches!(healing, Healing::AtOnce(_)));
        if matches!(place, Place::Skill | Place::Attack)
            && heals_at_once
            && actions.iter().any(|it| it.is_noted(Note::Damages))
        {
            node.warn("`Heal` falls on the same unit as `Damage`; to heal the actor, write `To(Self, Heal(…))`");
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

    /// Whether any of them, or of those inside them, has a note.
    pub(crate) fn any_is_noted(&self, note: Note) -> bool {
        self.all().any(|action| action.is_noted(note))
    }

    /// Warns of the first that cannot do to a target what it seems to.
    pub(crate) fn warn_of_a_misfit(&self, target: &dyn Target, node: Node) {
        let noted = |note| self.iter().find(|action| action.is_noted(note)).map(Action::describe);
        if let Some(action) = noted(Note::NeedsAnother).filter(|_| target.is_itself()) {
            node.warn(format_args!("`{action}` does nothing to the actor itself"));
        }
        let only_ignore = self.iter().all(|action| action.is_noted(Note::IgnoresItsTarget));
        if let Some(action) = noted(Note::IgnoresItsTarget).filter(|_| target.is_of_its_group() && only_ignore) {
            node.warn(format_args!(
                "`{action}` is done by the actor, whatever its target; to have others do it, write `As(Summons, …)`"
            ));
        }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub(crate) fn describe(&self) -> String {
        self.iter().map(Action::describe).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn harm(&self) -> bool {
        self.harm
    }

    /// As [`Self::harm`], with those that a `To` or a skill turns on another target.
    pub(crate) fn harm_anyone(&self) -> bool {
        self.harm_anyone
    }

    /// Whether any of them needs the actor's legs.
    pub(crate) fn move_the_actor(&self) -> bool {
        self.move_the_actor
    }

    /// Whether any of them summons, at whatever depth.
    pub(crate) fn summon(&self) -> bool {
        self.summon
    }

    pub(crate) fn only_summon(&self) -> bool {
        self.only_summon
    }

    /// Whether they move the actor, and do no harm of their own.
    pub(crate) fn only_close_in(&self) -> bool {
        self.only_close_in
    }

    pub(crate) fn only_harm(&self) -> bool {
        self.iter().all(|action| match action.parts().filter(|_| action.nature().scope == Scope::Nested) {
            Some(parts) => parts.only_harm(),
            None => action.nature().bearing == Bearing::Harms,
        })
    }

    /// Whether all of them run even if nobody is caught.
    pub(crate) fn need_no_victim(&self) -> bool {
        self.iter().all(|action| match action.nature().scope {
            Scope::Each => false,
            Scope::Once => true,
            Scope::Nested => action.parts().is_none_or(Self::need_no_victim),
        })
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
