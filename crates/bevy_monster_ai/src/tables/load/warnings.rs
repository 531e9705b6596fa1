//! Warnings that need several entries to be seen together.

use std::{collections::BTreeSet, sync::Arc};

use monster_ron::{Fields, Node};

use crate::{
    rules::{Action, Note},
    tables::{
        attribute::Attr,
        effect::EffectDef,
        monster::{MonsterDef, TargetRule},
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
        let Some((book, effect)) = set.effect_rules.get(name).zip(set.effects.get(name)) else { continue };
        warn_of_silence(book, fields);
        warn_of_missing_hits(fields.get("rules").unwrap_or(fields.node()), book);
        let helps = !effect.bonuses.is_empty() || effect.heal.is_some() || effect.absorb.is_some();
        if !effect.harms && !helps && fields.get("harmful").is_none() && damages_its_bearer(book) {
            fields
                .node()
                .warn("it harms only by its rules, so it would be put on the caster's own side; add `harmful: true`");
        }
    }
    for (def, fields) in monsters.iter().filter_map(|(id, fields)| Some((set.monsters.get(id)?, fields))) {
        let node = fields.get("skills").or(fields.get("rules")).unwrap_or(fields.node());
        warn_of_silence(&def.rules, fields);
        warn_of_missing_hits(node, &def.rules);
        if !def.attack.is_made && def.rules.heeds.strikes {
            node.warn("a rule waits for an `Attack`, which a monster with `attack: Never` does not make");
        }
        warn_of_useless_skills(node, def, set);
        if def.attack.whom != TargetRule::Threat && def.actions().any(|action| action.is_noted(Note::ChangesThreat)) {
            node.warn(
                "`Threat` changes little for a monster that does not choose by it; add `attack_type: \"threat\"`",
            );
        }
    }
}

fn damages_its_bearer(book: &RuleBook) -> bool {
    let is_on_itself = |action: &dyn Action| {
        action.target().is_some_and(|to| to.is_itself()) || action.is_noted(Note::ChangesTheActor)
    };
    let inner = book.actions().filter(|action| is_on_itself(*action)).filter_map(Action::parts);
    let own = book.rules().filter(|rule| rule.target.is_itself()).map(|rule| &rule.actions);
    inner.chain(own).any(|actions| actions.iter().any(|action| action.is_noted(Note::Damages)))
}

fn warn_of_missing_hits(node: Node, book: &RuleBook) {
    let without_a_hit = book.rules().filter(|rule| !rule.on.as_ref().is_some_and(|on| on.trigger.has_a_hit));
    for skill in
        without_a_hit.filter_map(|rule| rule.skill()).filter(|skill| skill.effects.any_is_noted(Note::UsesTheHit))
    {
        node.warn(format_args!(
            "the `hit` of {:?} comes to 0, since no hit triggers the rule that uses it",
            skill.name
        ));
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
        let (name, mana, reach) = (&skill.name, def.attrs[mp_max], skill.range.max(2.0 * def.body.radius));
        if skill.mana > mana && !mana_may_grow() {
            node.warn(format_args!(
                "it can never use {name:?}: that costs {} mana, and its `mp_max` is {mana}",
                skill.mana
            ));
        }
        let closes_to = MonsterDef::stand_off(def.attack.range, 1.0);
        if rule.target.is_current() && def.body.move_speed > 0.0 && reach < closes_to {
            node.warn(format_args!(
                "it uses {name:?} only on a target that comes to it: that has a `range` of {}, and it stops at its \
                `attack_range` of {}",
                skill.range, def.attack.range
            ));
        }
    }
}
