//! One rule: its conditions, its actions and its target.

use super::entries::{MAX_LIST, shared_name, time_span};
use crate::{
    input::{Fields, Node},
    tables::{
        rule::{Action, Condition, Custom, Rule, RuleTarget, Trigger},
        set::TableSet,
        skill::SkillDef,
    },
};

const FIELDS: [&str; 9] = ["name", "on", "when", "chance", "cooldown", "once", "phase", "target", "do"];
const LAST_PHASE: u8 = 31;
const EVERY_PHASE: u32 = !1;

const TRIGGERS: [(&str, Trigger); 4] =
    [("Spawn", Trigger::Spawn), ("Aggro", Trigger::Aggro), ("Death", Trigger::Death), ("GiveUp", Trigger::GiveUp)];
const TARGETS: [(&str, RuleTarget); 5] = [
    ("Current", RuleTarget::Current),
    ("Self", RuleTarget::Myself),
    ("Found", RuleTarget::Found),
    ("RandomEnemy", RuleTarget::RandomEnemy),
    ("NearestEnemy", RuleTarget::NearestEnemy),
];
#[rustfmt::skip]
const CONDITIONS: [&str; 10] = [
    "Always", "HealthBelow", "AllyHealthBelow", "SummonsAtMost", "TargetInRange", "CannotRetaliate", "Damaged",
    "EffectMissing", "Not", "Custom",
];
const ACTIONS: [&str; 9] =
    ["Use", "Flee", "FleeForHelp", "KeepDistance", "CallForHelp", "SetPhase", "Emit", "Despawn", "Custom"];

impl Rule {
    /// A rule with every other field at its default.
    pub(super) fn plain(when: Vec<Condition>, target: RuleTarget, actions: Vec<Action>) -> Self {
        let name = actions.iter().map(describe).collect::<Vec<_>>().join(", ").into();
        Self { name, on: None, when, chance: 1.0, cooldown: (0, 0), once: false, phases: EVERY_PHASE, target, actions }
    }

    pub(super) fn skills(&self) -> impl Iterator<Item = &SkillDef> {
        self.actions.iter().filter_map(|action| if let Action::Use(skill) = action { Some(&**skill) } else { None })
    }
}

fn describe(action: &Action) -> String {
    match action {
        Action::Use(skill) => format!("use {}", skill.name),
        Action::Flee { for_help, .. } => if *for_help { "flee for help" } else { "flee" }.into(),
        Action::KeepDistance(_) => "keep distance".into(),
        Action::CallForHelp(_) => "call for help".into(),
        Action::SetPhase(phase) => format!("set phase {phase}"),
        Action::Emit(name) => format!("emit {name}"),
        Action::Despawn => "despawn".into(),
        Action::Custom(custom) => custom.name.to_string(),
    }
}

/// Also gives each phase that the rule names, with where.
pub(super) fn read<'a>(node: Node<'a>, set: &TableSet) -> Option<(Rule, Vec<(u8, Node<'a>)>)> {
    let fields = node.fields(&FIELDS)?;
    let written = fields.list_up_to("when", MAX_LIST);
    let when: Vec<_> = written.iter().filter_map(|&node| condition(node, set)).collect();
    let may_find = when.len() < written.len()
        || when.iter().any(|condition| matches!(condition, Condition::AllyHealthBelow(_) | Condition::Damaged));

    let mut rule = Rule::plain(when, RuleTarget::Myself, actions(&fields, set));
    if rule.when.iter().any(|condition| matches!(condition, Condition::AllyHealthBelow(_))) {
        rule.target = RuleTarget::Found;
    } else if rule.skills().any(SkillDef::aims_at_enemy) {
        rule.target = RuleTarget::Current;
    }
    if let Some(node) = fields.get("target") {
        rule.target = node.choice("target", &TARGETS).unwrap_or(RuleTarget::Myself);
        if rule.target == RuleTarget::Found && !may_find {
            node.error_with("no condition of this rule finds a unit", "add `AllyHealthBelow` or `Damaged` to `when`");
        }
    }
    let phases = fields.list_up_to("phase", MAX_LIST).into_iter();
    let phases: Vec<_> = phases.filter_map(|node| Some((phase(node)?, node))).collect();
    let rule = Rule {
        name: fields.or("name", rule.name, shared_name),
        on: fields.get("on").and_then(|node| node.choice("trigger", &TRIGGERS)),
        chance: fields.or("chance", rule.chance, |node| node.ratio(0.0..=1.0).map(|chance| chance as f32)),
        cooldown: fields.or("cooldown", rule.cooldown, time_span),
        once: fields.or("once", rule.once, Node::boolean),
        phases: phases.iter().map(|(phase, _)| 1 << phase).reduce(|a, b| a | b).unwrap_or(rule.phases),
        ..rule
    };
    Some((rule, phases))
}

fn phase(node: Node) -> Option<u8> {
    node.integer(1..=LAST_PHASE)
}

fn condition(node: Node, set: &TableSet) -> Option<Condition> {
    let only = || node.args().map(|[only]| only);
    Some(match node.variant("condition", &CONDITIONS)? {
        "Always" => node.args().map(|[]| Condition::Always)?,
        "HealthBelow" => Condition::HealthBelow(only()?.ratio(0.0..=1.0)?),
        "AllyHealthBelow" => Condition::AllyHealthBelow(only()?.ratio(0.0..=1.0)?),
        "SummonsAtMost" => Condition::SummonsAtMost(only()?.integer(0..=u32::MAX)?),
        "TargetInRange" => Condition::TargetInRange(only()?.distance()?),
        "CannotRetaliate" => node.args().map(|[]| Condition::CannotRetaliate)?,
        "Damaged" => node.args().map(|[]| Condition::Damaged)?,
        "EffectMissing" => Condition::EffectMissing(set.read_effect(only()?)?),
        "Not" => Condition::Not(Box::new(condition(only()?, set)?)),
        _ => Condition::Custom(custom(node)?),
    })
}

fn actions(fields: &Fields, set: &TableSet) -> Vec<Action> {
    let mut actions = Vec::new();
    let is_use = |action: &Action| matches!(action, Action::Use(_));
    for node in fields.require("do").map(|node| node.items_up_to(MAX_LIST)).unwrap_or_default() {
        let Some(action) = action(node, set) else { continue };
        if is_use(&action) && actions.iter().any(is_use) {
            node.error_with("a unit casts one skill at a time, so a rule has one `Use`", "give this a rule of its own");
        } else {
            actions.push(action);
        }
    }
    actions
}

fn action(node: Node, set: &TableSet) -> Option<Action> {
    let only = || node.args().map(|[only]| only);
    Some(match node.variant("action", &ACTIONS)? {
        "Use" => Action::Use(set.read_skill(only()?)?),
        "Flee" => Action::Flee { time: only()?.millis()?, for_help: false },
        "FleeForHelp" => Action::Flee { time: only()?.millis()?, for_help: true },
        "KeepDistance" => Action::KeepDistance(only()?.distance()?),
        "CallForHelp" if node.arguments()?.iter().all(|range| range.is_none()) => Action::CallForHelp(None),
        "CallForHelp" => Action::CallForHelp(Some(only()?.distance()?)),
        "SetPhase" => Action::SetPhase(phase(only()?)?),
        "Emit" => Action::Emit(shared_name(only()?)?),
        "Despawn" => node.args().map(|[]| Action::Despawn)?,
        _ => Action::Custom(custom(node)?),
    })
}

fn custom(node: Node) -> Option<Custom> {
    let arguments = node.arguments()?;
    let Some((&name, numbers)) = arguments.split_first() else {
        node.error_with("it does not name what the game registered", "write Custom(\"name\")");
        return None;
    };
    let args = numbers.iter().filter_map(|number| number.number(f64::MIN..=f64::MAX)).collect();
    Some(Custom { name: shared_name(name)?, args })
}
