//! One rule: its conditions, its actions and its target.

use monster_ron::{Fields, Node};

use super::entries::{MAX_LIST, shared_name, time_span};
use crate::{
    rules::{Action, Actions, Bearing, Condition, Finds, Note, On, Place, Scope, Target, conditions, targets},
    tables::{rule::Rule, set::TableSet},
};

pub(super) const FIELDS: [&str; 10] =
    ["name", "on", "when", "chance", "cooldown", "after", "once", "phase", "target", "do"];
const LAST_PHASE: u8 = 31;
const EVERY_PHASE: u32 = !1;

impl Rule {
    /// A rule with every other field at its default.
    pub(super) fn plain(when: Vec<Box<dyn Condition>>, target: Box<dyn Target>, actions: Actions) -> Self {
        Self {
            name: actions.describe().into(),
            checksum: 0,
            on: None,
            when,
            chance: 1.0,
            cooldown: (0, 0),
            after: None,
            once: false,
            phases: EVERY_PHASE,
            target,
            splits: false,
            actions,
        }
    }

    /// Whether nothing can keep it from firing on its occasion.
    pub(super) fn always_applies(&self) -> bool {
        let may_wait =
            |action: &dyn Action| action.skill().is_some() || action.nature().moves || action.summons().is_some();
        let is_limited = self.once || self.after.is_some() || self.cooldown != (0, 0) || self.phases != EVERY_PHASE;
        self.when.is_empty()
            && self.chance == 1.0
            && self.target.is_itself()
            && !is_limited
            && !self.actions.iter().any(may_wait)
    }
}

/// Also gives each phase that the rule names, with where.
pub(super) fn read<'a>(node: Node<'a>, place: Place, set: &TableSet) -> Option<(Rule, Vec<(u8, Node<'a>)>)> {
    let fields = node.fields(&FIELDS)?;
    let written = fields.list_up_to("when", MAX_LIST);
    let when: Vec<_> = written.iter().filter_map(|&node| conditions::read(node, set)).collect();
    let actions = fields.require("do").map(|node| Actions::read(node, place, set)).unwrap_or_default();
    let mut rule = Rule::plain(when, Box::new(targets::myself::Myself), actions);
    rule.on = fields.get("on").and_then(|node| On::read(node, place));
    choose_target(&mut rule, &fields, set);
    // What could not be read may have been just what the rest needs.
    if rule.when.len() == written.len() && rule.on.is_some() == fields.get("on").is_some() {
        check(&rule, &fields);
    }

    let phases = fields.list_up_to("phase", MAX_LIST).into_iter();
    let phases: Vec<_> = phases.filter_map(|node| Some((phase(node)?, node))).collect();
    let rule = Rule {
        name: fields.or("name", rule.name, shared_name),
        checksum: node.checksum(),
        chance: fields.or("chance", rule.chance, |node| node.ratio(0.0..=1.0).map(|chance| chance as f32)),
        cooldown: fields.or("cooldown", rule.cooldown, time_span),
        after: fields.get("after").and_then(time_span),
        once: fields.or("once", rule.once, Node::boolean),
        phases: phases.iter().map(|(phase, _)| 1 << phase).reduce(|a, b| a | b).unwrap_or(rule.phases),
        ..rule
    };
    Some((rule, phases))
}

pub(crate) fn phase(node: Node) -> Option<u8> {
    node.integer(1..=LAST_PHASE)
}

fn finds(rule: &Rule) -> Finds {
    rule.when.iter().map(|condition| condition.finds()).max().unwrap_or(Finds::Nobody)
}

fn choose_target(rule: &mut Rule, fields: &Fields, set: &TableSet) {
    if let Some(node) = fields.get("target") {
        if let Some(target) = targets::read(node, set) {
            rule.actions.warn_of_a_misfit(&*target, node);
            rule.target = target;
        }
        return;
    }
    let keeps_a_default = finds(rule) == Finds::TheTarget || rule.skill().is_some();
    let is_on_an_enemy = if finds(rule) == Finds::TheTarget {
        rule.target = Box::new(targets::found::Found);
        false
    } else {
        rule.skill().map_or(rule.actions.harm(), |skill| skill.is_for_an_enemy())
    };
    if is_on_an_enemy {
        (rule.target, rule.splits) = (Box::new(targets::current::Current), !keeps_a_default);
    }

    let misplaced = if is_on_an_enemy { Bearing::Helps } else { Bearing::Harms };
    let stray = rule.actions.iter().find(|action| action.skill().is_none() && action.nature().bearing == misplaced);
    if let Some((action, node)) = stray.zip(fields.get("do")).filter(|_| keeps_a_default) {
        let (whom, instead) = if is_on_an_enemy { ("the enemy", "Self") } else { ("its own side", "Current") };
        let action = action.describe();
        node.warn(format_args!("`{action}` falls on {whom}, as this rule's target; put it in `To({instead}, …)`"));
    }
}

/// Reports the parts of a rule that need something that it lacks.
fn check(rule: &Rule, fields: &Fields) {
    let at = |name| fields.get(name).unwrap_or(fields.node());
    let trigger = rule.on.as_ref().map(|on| on.trigger);
    if finds(rule) == Finds::Nobody && !trigger.is_some_and(|trigger| trigger.finds) {
        let advice = "add `AllyHealthBelow` or `Damaged` to `when`, or give it a trigger such as `on: Hurt`";
        let message = "no condition of this rule finds a unit";
        if rule.target.needs_found() {
            at("target").error_with(message, advice);
        } else if rule.actions.all().any(|action| action.target().is_some_and(Target::needs_found)) {
            at("do").error_with(message, advice);
        } else if rule.conditions().any(|condition| condition.target().is_some_and(Target::needs_found)) {
            at("when").error_with(message, advice);
        }
    }
    if !trigger.is_some_and(|trigger| trigger.has_a_hit) {
        let advice = "give the rule `on: Hurt`, `AllyHurt`, `Attack`, `Kill` or `Death`";
        if rule.conditions().any(|condition| condition.needs_a_hit()) {
            at("when").error_with("`HitBy` asks about the hit that triggered the rule, and none does", advice);
        }
        if rule.actions.any_is_noted(Note::UsesTheHit) {
            at("do").error_with("`hit` is a share of the damage that triggered the rule, and none does", advice);
        }
    }
    if let Some((node, trigger)) = fields.get("after").zip(trigger).filter(|(_, trigger)| !trigger.can_wait_for_after) {
        let name = trigger.name;
        node.warn(format_args!("`after` counts from the start of a fight, so it keeps `{name}` from ever firing; to act later, write `After(2, …)` in `do`"));
    }
    let on_a_corpse = trigger.is_some_and(|trigger| trigger.is_only_for_the_dead());
    let helps_itself = |action: &dyn Action| {
        action.nature().bearing == Bearing::Helps
            && action.nature().scope == Scope::Each
            && (rule.splits || rule.target.is_itself())
    };
    let is_in_vain = |action: &&dyn Action| action.is_noted(Note::NeedsALivingActor) || helps_itself(*action);
    if let Some(action) = rule.actions.iter().filter(|_| on_a_corpse).find(is_in_vain) {
        at("do").warn(format_args!("`{}` does nothing for the dead", action.describe()));
    }
}
