//! A monster's rule lists: those written, and one made for the skills that it only lists.

use super::{entries::MAX_LIST, rules};
use crate::{
    input::{Fields, Node},
    tables::{
        rule::{Action, Condition, During, Rule, RuleList, RuleTarget},
        set::TableSet,
        skill::{Side, SkillDef, SkillEffect},
    },
};

const MAX_LISTS: usize = 16;
/// The health under which a listed heal is cast.
const HURT: f64 = 0.7;
const WHEN: [(&str, During); 3] = [("Combat", During::Combat), ("Peace", During::Peace), ("Always", During::Always)];

pub(super) fn read(monster: &Fields, set: &TableSet) -> Vec<RuleList> {
    let mut lists = written(monster, set);
    let mut rules: Vec<Rule> = Vec::new();
    for skill in monster.list_up_to("skills", MAX_LIST).into_iter().filter_map(|node| set.read_skill(node)) {
        let all = lists.iter().flat_map(|list| &list.rules).chain(&rules);
        if all.flat_map(Rule::skills).all(|used| used.name != skill.name) {
            let rule = |(when, target)| Rule::plain(vec![when], target, vec![Action::Use(skill.clone())]);
            rules.extend(occasions(&skill).into_iter().map(rule));
        }
    }
    if !rules.is_empty() {
        lists.push(RuleList { every: 0, during: During::Combat, rules });
    }
    lists
}

fn written(monster: &Fields, set: &TableSet) -> Vec<RuleList> {
    let mut named_phases = Vec::new();
    let mut lists = Vec::new();
    for node in monster.list_up_to("rules", MAX_LISTS) {
        let Some(fields) = node.fields(&["every", "during", "list"]) else { continue };
        let nodes = fields.require("list").map(|node| node.items_up_to(MAX_LIST)).unwrap_or_default();
        let (rules, phases): (_, Vec<_>) = nodes.into_iter().filter_map(|node| rules::read(node, set)).unzip();
        named_phases.extend(phases.into_iter().flatten());
        let during = fields.or("during", During::Combat, |node| node.choice("time to run", &WHEN));
        lists.push(RuleList { every: fields.or("every", 0, Node::millis), during, rules });
    }
    let actions = lists.iter().flat_map(|list| &list.rules).flat_map(|rule| &rule.actions);
    let reached = actions.fold(1_u32 << 1, |reached, action| match action {
        Action::SetPhase(phase) => reached | 1 << phase,
        _ => reached,
    });
    for (phase, node) in named_phases.into_iter().filter(|(phase, _)| reached & 1 << phase == 0) {
        node.warn(format_args!("no rule of this monster sets phase {phase}"));
    }
    lists
}

/// When, and on whom, a skill is worth using.
fn occasions(skill: &SkillDef) -> Vec<(Condition, RuleTarget)> {
    if skill.aims_at_enemy() {
        return vec![(Condition::Always, RuleTarget::Current)];
    }
    if let Some(area) = skill.area.filter(|area| area.on == Side::Enemies) {
        return vec![(Condition::TargetInRange(area.radius), RuleTarget::Myself)];
    }
    let heals = |effect: &SkillEffect| match effect {
        SkillEffect::Apply(effect) => effect.heal.is_some(),
        other => matches!(other, SkillEffect::Heal(_)),
    };
    if skill.effects.iter().any(heals) {
        return vec![
            (Condition::AllyHealthBelow(HURT), RuleTarget::Found),
            (Condition::HealthBelow(HURT), RuleTarget::Myself),
        ];
    }
    let need = skill.effects.iter().find_map(|effect| match effect {
        SkillEffect::Summon { .. } => Some(Condition::Always),
        SkillEffect::Apply(effect) => Some(Condition::EffectMissing(effect.clone())),
        SkillEffect::Remove(effect) => Some(Condition::Not(Box::new(Condition::EffectMissing(effect.clone())))),
        _ => None,
    });
    vec![(need.unwrap_or(Condition::Always), RuleTarget::Myself)]
}
