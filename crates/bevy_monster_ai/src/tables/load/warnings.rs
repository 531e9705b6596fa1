//! Warnings that need several entries to be seen together.

use std::{collections::BTreeSet, sync::Arc};

use crate::{
    input::{Fields, Node},
    rules::Action,
    tables::{
        attribute::Attr,
        effect::EffectDef,
        monster::{MonsterDef, Whom},
        rule::RuleBook,
        set::TableSet,
    },
};

pub(super) fn check(effects: &[(Arc<str>, Fields)], monsters: &[(u32, Fields)], set: &TableSet) {
    let sent: BTreeSet<_> = set.actions().filter_map(Action::signal).collect();
    let warn_of_silence = |book: &RuleBook, fields: &Fields| {
        for signal in book.rules().filter_map(|rule| rule.on.as_ref()?.signal.as_deref()) {
            if let Some(node) = fields.get("rules").filter(|_| !sent.contains(signal)) {
                node.warn(format_args!("a rule waits for the signal {signal:?}, which no action sends"));
            }
        }
    };
    for (name, fields) in effects {
        set.effect_rules.get(name).into_iter().for_each(|book| warn_of_silence(book, fields));
    }
    for (def, fields) in monsters.iter().filter_map(|(id, fields)| Some((set.monsters.get(id)?, fields))) {
        let node = fields.get("skills").or(fields.get("rules")).unwrap_or(fields.node());
        warn_of_silence(&def.rules, fields);
        warn_of_useless_skills(node, def, set);
        if def.whom != Whom::Threat && def.actions().any(Action::changes_threat) {
            node.warn(
                "`Threat` changes little for a monster that does not choose by it; add `attack_type: \"threat\"`",
            );
        }
    }
}

/// Warns of each skill that the monster cannot pay for, or stops too far from its target to use.
fn warn_of_useless_skills(node: Node, def: &MonsterDef, set: &TableSet) {
    let mp_max = Attr::MpMax as usize;
    let raises_mana = |effect: &Arc<EffectDef>| effect.bonuses.iter().any(|bonus| bonus.attr == mp_max);
    let mana_may_grow =
        || set.attributes[mp_max].scales && def.attrs[mp_max] > 0.0 || set.effects.values().any(raises_mana);
    for rule in def.rules.rules() {
        let Some(skill) = rule.skill() else { continue };
        let (name, mana, reach) = (&skill.name, def.attrs[mp_max], skill.range.max(2.0 * def.radius));
        if skill.mana > mana && !mana_may_grow() {
            node.warn(format_args!(
                "it can never use {name:?}: that costs {} mana, and its `mp_max` is {mana}",
                skill.mana
            ));
        }
        let closes_to = MonsterDef::stand_off(def.attack_range, 1.0);
        if rule.target.is_current() && def.move_speed > 0.0 && reach < closes_to {
            node.warn(format_args!(
                "it uses {name:?} only on a target that comes to it: that has a `range` of {}, and it stops at its \
                `attack_range` of {}",
                skill.range, def.attack_range
            ));
        }
    }
}
