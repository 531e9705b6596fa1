//! A monster's rule lists: those written, and one made for the skills that it only lists.

use std::sync::Arc;

use super::{entries::MAX_LIST, rules};
use crate::{
    input::{Fields, Node},
    rules::{
        Condition, Target,
        actions::use_skill::Use,
        conditions::{
            ally_health_below::AllyHealthBelow, always::Always, effect_missing::EffectMissing,
            health_below::HealthBelow, not::Not, target_in_range::TargetInRange,
        },
        targets::{current, found, myself},
    },
    tables::{
        attribute::Attr,
        monster::MonsterDef,
        rule::{During, Rule, RuleList},
        set::TableSet,
        skill::{EffectDef, Side, SkillDef, SkillEffect},
    },
};

const MAX_LISTS: usize = 16;
/// The health under which a listed heal is cast.
const HURT: f64 = 0.7;
const WHEN: [(&str, During); 3] = [("Combat", During::Combat), ("Peace", During::Peace), ("Always", During::Always)];

pub(super) fn read(monster: &Fields, def: &MonsterDef, set: &TableSet) -> Vec<RuleList> {
    let mut lists = written(monster, set);
    let mut rules: Vec<Arc<Rule>> = Vec::new();
    for skill in monster.list_up_to("skills", MAX_LIST).into_iter().filter_map(|node| set.read_skill(node)) {
        let all = lists.iter().flat_map(|list| &list.rules).chain(&rules);
        if all.filter_map(|rule| rule.skill()).all(|used| used.name != skill.name) {
            let rule = |(when, target)| Arc::new(Rule::plain(vec![when], target, vec![Box::new(Use(skill.clone()))]));
            rules.extend(occasions(&skill).into_iter().map(rule));
        }
    }
    if !rules.is_empty() {
        lists.push(RuleList { every: 0, during: During::Combat, rules });
    }
    warn_of_useless_skills(monster, def, &lists, set);
    lists
}

/// Warns of each skill that the monster cannot pay for, or stops too far from its target to use.
fn warn_of_useless_skills(monster: &Fields, def: &MonsterDef, lists: &[RuleList], set: &TableSet) {
    let (mp_max, node) =
        (Attr::MpMax as usize, monster.get("skills").or(monster.get("rules")).unwrap_or(monster.node()));
    let raises_mana = |effect: &Arc<EffectDef>| effect.bonuses.iter().any(|bonus| bonus.attr == mp_max);
    let mana_may_grow =
        || set.attributes[mp_max].scales && def.attrs[mp_max] > 0.0 || set.effects.values().any(raises_mana);
    for rule in lists.iter().flat_map(|list| &list.rules) {
        let Some(skill) = rule.skill() else { continue };
        let (name, mana, reach) = (&skill.name, def.attrs[mp_max], skill.range.max(2.0 * def.radius));
        if skill.mana > mana && !mana_may_grow() {
            node.warn(format_args!(
                "it can never use {name:?}: that costs {} mana, and its `mp_max` is {mana}",
                skill.mana
            ));
        }
        let closes_to = MonsterDef::stand_off(def.attack_range, 1.0);
        if rule.target.name == current::WORD.name && def.move_speed > 0.0 && reach < closes_to {
            node.warn(format_args!(
                "it uses {name:?} only on a target that comes to it: that has a `range` of {}, and it stops at its \
                `attack_range` of {}",
                skill.range, def.attack_range
            ));
        }
    }
}

fn written(monster: &Fields, set: &TableSet) -> Vec<RuleList> {
    let mut named_phases = Vec::new();
    let mut lists = Vec::new();
    for node in monster.list_up_to("rules", MAX_LISTS) {
        let Some(fields) = node.fields(&["every", "during", "list"]) else { continue };
        let nodes = fields.require("list").map(|node| node.items_up_to(MAX_LIST)).unwrap_or_default();
        let (rules, phases): (Vec<_>, Vec<_>) = nodes.into_iter().filter_map(|node| rules::read(node, set)).unzip();
        named_phases.extend(phases.into_iter().flatten());
        let during = fields.or("during", During::Combat, |node| node.choice("time to run", &WHEN));
        lists.push(RuleList {
            every: fields.or("every", 0, Node::millis),
            during,
            rules: rules.into_iter().map(Arc::new).collect(),
        });
    }
    let actions = lists.iter().flat_map(|list| &list.rules).flat_map(|rule| &rule.actions);
    let reached = actions.filter_map(|action| action.phase()).fold(1_u32 << 1, |reached, phase| reached | 1 << phase);
    for (phase, node) in named_phases.into_iter().filter(|(phase, _)| reached & 1 << phase == 0) {
        node.warn(format_args!("no rule of this monster sets phase {phase}"));
    }
    lists
}

/// When, and on whom, a skill is worth using.
fn occasions(skill: &SkillDef) -> Vec<(Box<dyn Condition>, &'static Target)> {
    if skill.is_for_an_enemy() {
        return vec![(Box::new(Always), &current::WORD)];
    }
    if let Some(area) = skill.area.filter(|area| area.on == Side::Enemies) {
        return vec![(Box::new(TargetInRange(area.radius)), &myself::WORD)];
    }
    if skill.heals() {
        return vec![(Box::new(AllyHealthBelow(HURT)), &found::WORD), (Box::new(HealthBelow(HURT)), &myself::WORD)];
    }
    let need = skill.effects.iter().find_map(|effect| -> Option<Box<dyn Condition>> {
        match effect {
            SkillEffect::Summon { .. } => Some(Box::new(Always)),
            SkillEffect::Apply(effect) => Some(Box::new(EffectMissing(effect.name.clone()))),
            SkillEffect::Remove(effect) => Some(Box::new(Not(Box::new(EffectMissing(effect.name.clone()))))),
            SkillEffect::Damage(..) | SkillEffect::Heal(_) | SkillEffect::Taunt(_) => None,
        }
    });
    vec![(need.unwrap_or_else(|| Box::new(Always)), &myself::WORD)]
}
