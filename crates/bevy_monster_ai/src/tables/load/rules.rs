//! One rule: its conditions, its actions and its target.

use super::entries::{MAX_LIST, shared_name, time_span};
use crate::{
    input::{Fields, Node},
    rules::{Action, Condition, Finds, Target, actions, conditions, targets, triggers},
    tables::{rule::Rule, set::TableSet},
};

const FIELDS: [&str; 9] = ["name", "on", "when", "chance", "cooldown", "once", "phase", "target", "do"];
const LAST_PHASE: u8 = 31;
const EVERY_PHASE: u32 = !1;

impl Rule {
    /// A rule with every other field at its default.
    pub(super) fn plain(when: Vec<Box<dyn Condition>>, target: &'static Target, actions: Vec<Box<dyn Action>>) -> Self {
        let name = actions.iter().map(|action| action.describe()).collect::<Vec<_>>().join(", ").into();
        let (checksum, phases) = (0, EVERY_PHASE);
        Self { name, checksum, on: None, when, chance: 1.0, cooldown: (0, 0), once: false, phases, target, actions }
    }
}

/// Also gives each phase that the rule names, with where.
pub(super) fn read<'a>(node: Node<'a>, set: &TableSet) -> Option<(Rule, Vec<(u8, Node<'a>)>)> {
    let fields = node.fields(&FIELDS)?;
    let written = fields.list_up_to("when", MAX_LIST);
    let when: Vec<_> = written.iter().filter_map(|&node| conditions::read(node, set)).collect();
    let finds = when.iter().map(|condition| condition.finds()).max().unwrap_or(Finds::Nobody);
    let may_find = finds != Finds::Nobody || when.len() < written.len();

    let mut rule = Rule::plain(when, &targets::myself::WORD, read_actions(&fields, set));
    rule.actions.sort_by_key(|action| action.comes_last());
    if finds == Finds::TheTarget {
        rule.target = &targets::found::WORD;
    } else if rule.skill().is_some_and(|skill| skill.aims_at_enemy()) {
        rule.target = &targets::current::WORD;
    }
    if let Some(node) = fields.get("target") {
        rule.target = targets::read(node).unwrap_or(&targets::myself::WORD);
        if rule.target.name == targets::found::WORD.name && !may_find {
            node.error_with("no condition of this rule finds a unit", "add `AllyHealthBelow` or `Damaged` to `when`");
        }
    }
    let phases = fields.list_up_to("phase", MAX_LIST).into_iter();
    let phases: Vec<_> = phases.filter_map(|node| Some((phase(node)?, node))).collect();
    let rule = Rule {
        name: fields.or("name", rule.name, shared_name),
        checksum: node.checksum(),
        on: fields.get("on").and_then(triggers::read),
        chance: fields.or("chance", rule.chance, |node| node.ratio(0.0..=1.0).map(|chance| chance as f32)),
        cooldown: fields.or("cooldown", rule.cooldown, time_span),
        once: fields.or("once", rule.once, Node::boolean),
        phases: phases.iter().map(|(phase, _)| 1 << phase).reduce(|a, b| a | b).unwrap_or(rule.phases),
        ..rule
    };
    Some((rule, phases))
}

pub(crate) fn phase(node: Node) -> Option<u8> {
    node.integer(1..=LAST_PHASE)
}

fn read_actions(fields: &Fields, set: &TableSet) -> Vec<Box<dyn Action>> {
    let mut all: Vec<Box<dyn Action>> = Vec::new();
    for node in fields.require("do").map(|node| node.items_up_to(MAX_LIST)).unwrap_or_default() {
        let Some(action) = actions::read(node, set) else { continue };
        if action.skill().is_some() && all.iter().any(|earlier| earlier.skill().is_some()) {
            node.error_with("a unit casts one skill at a time, so a rule has one `Use`", "give this a rule of its own");
        } else {
            all.push(action);
        }
    }
    all
}
