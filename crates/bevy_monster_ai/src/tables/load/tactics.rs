//! What monsters and effects do: a monster's attack, the rule lists that are written, and one that is made for the
//! skills that a monster only lists.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use monster_ron::{Fields, Node, same_word};

use super::{entries::MAX_LIST, rules};
use crate::{
    rules::{
        Actions, Condition, On, Place, Target, TriggerMask,
        actions::{Note, use_skill::Use},
        conditions::{
            ally_health_below::AllyHealthBelow, always::Always, health_below::HealthBelow,
            target_in_range::TargetInRange,
        },
        targets::{current::Current, found::Found, myself::Myself},
    },
    tables::{
        area::Side,
        effect::EffectDef,
        monster::MonsterDef,
        rule::{Author, During, Rule, RuleBook, RuleList},
        set::TableSet,
        skill::SkillDef,
    },
};

const MAX_LISTS: usize = 16;
/// The health under which a listed heal is cast.
const HURT: f64 = 0.7;
const WHEN: [(&str, During); 3] = [("Combat", During::Combat), ("Peace", During::Peace), ("Always", During::Always)];

const LIST_FIELDS: [&str; 3] = ["every", "during", "list"];

pub(super) fn read_all(effects: &[(Arc<str>, Fields)], monsters: &[(u32, Fields)], set: &mut TableSet) {
    for (name, fields) in effects {
        let (lists, _) = written(fields, Place::Effect, set);
        if !lists.is_empty() {
            Arc::make_mut(&mut set.effect_rules)
                .insert(name.clone(), Arc::new(RuleBook::new(Author::Effect(name.clone()), lists)));
        }
    }
    // A skill or an effect may set the phase of any monster.
    let shared_phases = set.actions().filter_map(|action| action.phase()).fold(1_u32 << 1, with_phase);
    for (id, fields) in monsters {
        let never = |node: &Node| node.is_text() && node.text().is_some_and(|word| same_word(&word, "Never"));
        let attack =
            fields.get("attack").filter(|node| !never(node)).map(|node| Actions::read(node, Place::Attack, set));
        let (mut lists, named_phases) = written(fields, Place::Monster, set);
        lists.extend(listed_skills(fields, &lists, attack.as_ref(), set));
        let Some(monster) = Arc::make_mut(&mut set.monsters).get_mut(id).map(Arc::make_mut) else { continue };
        monster.attack.is_made = attack.is_some() || fields.get("attack").is_none();
        if !monster.attack.is_made && fields.get("attack_range").is_none() {
            monster.attack.range =
                range_of_skills(&lists, monster.body.move_speed > 0.0).unwrap_or(monster.attack.range);
        }
        (monster.attack.actions, monster.rules) = (attack, RuleBook::new(monster.rules.author.clone(), lists));

        let reached = monster.actions().filter_map(|action| action.phase()).fold(shared_phases, with_phase);
        for (phase, node) in named_phases.into_iter().filter(|(phase, _)| reached & 1 << phase == 0) {
            node.warn(format_args!("no rule of this monster sets phase {phase}"));
        }
    }
    set.furthest_heed = furthest_heeds(set);
    set.ended_by_damage = effects_with(set, |effect, rule| {
        let when_hurt = rule.on.as_ref().is_some_and(|on| on.trigger.name == "Hurt");
        when_hurt && rule.actions.all().any(|action| action.ends(effect))
    });
    set.charms = effects_with(set, |_, rule| rule.actions.all().any(|action| action.is_noted(Note::ChangesSides)));
}

/// The names of the effects that have such a rule.
fn effects_with(set: &TableSet, is_such: impl Fn(&EffectDef, &Rule) -> bool) -> Arc<BTreeSet<Arc<str>>> {
    let has_one = |(name, book): &(&Arc<str>, &Arc<RuleBook>)| {
        set.effects.get(*name).is_some_and(|effect| book.rules().any(|rule| is_such(effect, rule)))
    };
    Arc::new(set.effect_rules.iter().filter(has_one).map(|(name, _)| name.clone()).collect())
}

fn furthest_heeds(set: &TableSet) -> BTreeMap<&'static str, f32> {
    // Any unit can come to have an effect.
    let anyones_view = set.monsters.values().map(|def| def.senses.view_range).fold(MonsterDef::USUAL_VIEW, f32::max);
    let of_effects = set.effect_rules.values().map(|book| (&**book, anyones_view));
    let mut furthest = BTreeMap::new();
    for (book, view) in set.monsters.values().map(|def| (&def.rules, def.senses.view_range)).chain(of_effects) {
        for on in book.rules().filter_map(|rule| rule.on.as_ref()) {
            let so_far = furthest.entry(on.trigger.name).or_insert(view);
            *so_far = view.max(*so_far);
        }
    }
    furthest
}

/// The range at which a monster with no attack fights: one from which all its skills carry or, if it cannot come nearer,
/// any of them.
fn range_of_skills(lists: &[RuleList], walks: bool) -> Option<f32> {
    let skills = lists.iter().flat_map(|list| &list.rules).filter_map(|rule| rule.skill());
    skills.map(|skill| skill.reach()).filter(|&reach| reach > 0.0).reduce(if walks { f32::min } else { f32::max })
}

fn with_phase(phases: u32, phase: u8) -> u32 {
    phases | 1 << phase
}

fn lists<'a>(entry: &Fields<'a>) -> impl Iterator<Item = (Fields<'a>, Vec<Node<'a>>)> {
    let lists = entry.list_up_to("rules", MAX_LISTS).into_iter().filter_map(|node| node.fields(&LIST_FIELDS));
    lists.map(|list| {
        let rules = list.require("list").map(|node| node.items_up_to(MAX_LIST)).unwrap_or_default();
        (list, rules)
    })
}

/// What an effect's rules wait for, which the effect has to know before they can be read.
pub(super) fn heeds(effect: &Fields) -> TriggerMask {
    let triggers = lists(effect).flat_map(|(_, rules)| rules).filter_map(|rule| rule.fields(&rules::FIELDS)?.get("on"));
    triggers.filter_map(|node| On::read(node, Place::Effect)).map(|on| on.trigger.heeds).sum()
}

/// Also gives each phase that a rule names, with where.
fn written<'a>(entry: &Fields<'a>, place: Place, set: &TableSet) -> (Vec<RuleList>, Vec<(u8, Node<'a>)>) {
    let mut named_phases = Vec::new();
    let read = |(fields, nodes): (Fields<'a>, Vec<Node<'a>>)| {
        let (rules, phases): (Vec<Rule>, Vec<_>) =
            nodes.iter().filter_map(|&node| rules::read(node, place, set)).unzip();
        named_phases.extend(phases.into_iter().flatten());
        if rules.len() == nodes.len() {
            warn_of_shadows(&rules, &nodes);
        }
        let during = fields.or("during", During::Unstated, |node| node.choice("time to run", &WHEN));
        if let Some(node) = fields.get("during").filter(|_| during == During::Peace)
            && rules.iter().any(|rule| rule.after.is_some() && rule.on.is_none())
        {
            node.warn("`after` counts from the start of a fight, so a rule that has it never fires in peace");
        }
        RuleList {
            every: fields.or("every", 0, Node::millis),
            during,
            rules: rules.into_iter().map(Arc::new).collect(),
        }
    };
    (lists(entry).map(read).collect(), named_phases)
}

/// Warns of each rule that comes after one for the same occasion which always applies.
fn warn_of_shadows(rules: &[Rule], nodes: &[Node]) {
    let occasion = |rule: &Rule| rule.on.as_ref().map(|on| (on.trigger.name, on.signal.clone()));
    for (place, (rule, node)) in rules.iter().zip(nodes).enumerate() {
        if let Some(earlier) = rules[..place].iter().find(|it| it.always_applies() && occasion(it) == occasion(rule)) {
            node.warn(format_args!(
                "this rule can never fire: {:?} comes first and always applies; put it in another list",
                earlier.name
            ));
        }
    }
}

/// A list for the monster's `skills` that nothing else of it uses.
fn listed_skills(monster: &Fields, lists: &[RuleList], attack: Option<&Actions>, set: &TableSet) -> Option<RuleList> {
    let mut rules: Vec<Arc<Rule>> = Vec::new();
    for skill in monster.list_up_to("skills", MAX_LIST).into_iter().filter_map(|node| set.read_skill(node)) {
        let actions = lists.iter().flat_map(|list| &list.rules).chain(&rules).map(|rule| &rule.actions).chain(attack);
        if actions.flat_map(Actions::all).filter_map(|action| action.skill()).all(|used| used.name != skill.name) {
            let rule =
                |(when, target)| Rule::plain(vec![when], target, Actions::new(vec![Arc::new(Use(skill.clone()))]));
            rules.extend(occasions(&skill).into_iter().map(rule).map(Arc::new));
        }
    }
    (!rules.is_empty()).then_some(RuleList { every: 0, during: During::Combat, rules })
}

/// When, and on whom, a skill is worth using.
fn occasions(skill: &SkillDef) -> Vec<(Box<dyn Condition>, Box<dyn Target>)> {
    if skill.is_for_an_enemy() {
        return vec![(Box::new(Always), Box::new(Current))];
    }
    if let Some(area) = skill.area.filter(|area| area.on == Side::Enemies) {
        return vec![(Box::new(TargetInRange(area.shape.reach())), Box::new(Myself))];
    }
    if skill.heals() {
        return vec![
            (Box::new(AllyHealthBelow(HURT)), Box::new(Found)),
            (Box::new(HealthBelow(HURT)), Box::new(Myself)),
        ];
    }
    let need = skill.effects.iter().find_map(|action| action.need());
    vec![(need.unwrap_or_else(|| Box::new(Always)), Box::new(Myself))]
}
