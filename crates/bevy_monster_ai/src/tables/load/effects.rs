//! The effect table.

use std::{collections::BTreeSet, sync::Arc};

use monster_ron::{Fields, MAX_ENTRIES, Node};

use super::{
    amount::read_amount,
    areas::{AREA_FIELDS, area},
    entries::{MAX_LIST, Unique, items, period},
    immunities,
    like::{self, Entry},
    tactics,
};
use crate::tables::{
    amount::Amount,
    area::Area,
    attribute::Attr,
    effect::{Bonus, EffectDef, Stacking},
    lookup::Section,
    set::TableSet,
    status::{Status, Statuses},
};

#[rustfmt::skip]
const FIELDS: [&str; 17] = [
    "name", "like", "duration", "period", "damage", "heal", "bonuses", "slow", "statuses", "stacking", "aura", "tags",
    "immune", "absorb", "health_floor", "harmful", "rules",
];
const MAX_STACKS: u16 = 1000;
const SECOND: u32 = 1000;

/// Reads all but their rules, which can refer to any table. Gives the fields of each effect that it added, by name.
pub(super) fn read<'a>(files: &[Fields<'a>], set: &mut TableSet) -> Vec<(Arc<str>, Fields<'a>)> {
    let damage = Some(Amount { ap: 0.1.into(), map: 0.1.into(), ..Default::default() });
    let (name, duration) = (EffectDef::BURN.into(), Some(3 * SECOND));
    let burn = EffectDef { name, duration, period: SECOND, damage, harms: true, ..Default::default() };
    Arc::make_mut(&mut set.effects).entry(burn.name.clone()).or_insert(Arc::new(burn));

    let written = items(files, "effects", MAX_ENTRIES).into_iter().filter_map(|node| node.entry("effect", &FIELDS));
    let (mut names, mut added) = (Unique::new("effect"), Vec::new());
    for entry in like::resolve("effect", &written.collect::<Vec<_>>()) {
        let name = entry.fields.require("name").and_then(|node| names.read(node));
        let effect = effect(&entry, name.clone().unwrap_or_default(), set);
        let Some(name) = name else { continue };
        effect
            .tags
            .iter()
            .for_each(|tag| *Arc::make_mut(&mut set.effect_tags).entry(tag.clone()).or_default() |= !effect.harms);
        Arc::make_mut(&mut set.effects).insert(name.clone(), Arc::new(effect));
        added.push((name, entry.fields));
    }

    for (name, fields) in &added {
        let immune = immunities::read(fields, set);
        edit(set, name, |effect| effect.immune = immune);
    }
    let auras = || added.iter().filter_map(|(name, fields)| Some((name, fields.get("aura")?)));
    let bearers = auras().map(|(name, _)| name.clone()).collect();
    for (name, node) in auras() {
        let aura = aura(node, &bearers, set);
        edit(set, name, |effect| effect.aura = aura);
    }
    added
}

/// Only an aura refers to an effect so far, and none may hold one that has an aura itself.
fn edit(set: &mut TableSet, name: &str, change: impl FnOnce(&mut EffectDef)) {
    Arc::make_mut(&mut set.effects).get_mut(name).and_then(Arc::get_mut).map(change);
}

fn effect(entry: &Entry, name: Arc<str>, set: &TableSet) -> EffectDef {
    let fields = &entry.fields;
    let mut bonuses: Vec<Bonus> = Vec::new();
    for bonus in entry.layers("bonuses").flat_map(|node| self::bonuses(node, set)) {
        bonuses.retain(|older| older.attr != bonus.attr);
        bonuses.push(bonus);
    }
    if let Some(slow) = fields.get("slow").and_then(|node| node.ratio(0.0..=1.0)) {
        bonuses.push(Bonus { attr: Attr::Speed as usize, add: -slow, share: 0.0 });
    }
    let slows = bonuses.iter().any(Bonus::slows);
    let statuses = fields.list_up_to("statuses", MAX_LIST).into_iter().filter_map(|node| status(node, slows));
    let statuses = statuses.chain(slows.then_some(Status::Slow)).fold(Statuses::NONE, Statuses::with);
    let (damage, of_damage) = fields.get("damage").and_then(|node| own_amount(node, &["element"])).unzip();
    let harms = damage.is_some()
        || statuses.without(Statuses::HELPFUL) != Statuses::NONE
        || bonuses.iter().any(|bonus| weakens(bonus, set));
    let effect = EffectDef {
        name,
        duration: fields.get("duration").and_then(Node::millis),
        period: fields.or("period", SECOND, period),
        damage,
        element: of_damage.flatten().and_then(|damage| set.read_element(damage.get("element")?)),
        heal: fields.get("heal").and_then(|node| Some(own_amount(node, &[])?.0)),
        bonuses,
        statuses,
        stacking: fields.or("stacking", Stacking::default(), stacking),
        aura: None,
        tags: immunities::tags(fields),
        immune: Default::default(),
        absorb: fields.get("absorb").and_then(shield),
        health_floor: fields.or("health_floor", 0.0, |node| node.ratio(0.0..=1.0)),
        harms: fields.or("harmful", harms, Node::boolean),
        heeds: tactics::heeds(fields),
    };
    if let Some(node) = fields.get("duration")
        && effect.ticks()
        && effect.duration.is_some_and(|duration| duration < effect.period)
    {
        node.warn("it ends before its first tick, which comes one `period` after it is applied");
    }
    effect
}

fn weakens(bonus: &Bonus, set: &TableSet) -> bool {
    if bonus.attr == Attr::DamageTaken as usize && set.attributes[bonus.attr].acts {
        return bonus.add > 0.0;
    }
    bonus.add < 0.0 || bonus.share < 0.0
}

fn own_amount<'a>(node: Node<'a>, others: &[&'a str]) -> Option<(Amount, Option<Fields<'a>>)> {
    let (amount, fields) = read_amount(node, others)?;
    if let Some(hit) = fields.as_ref().and_then(|fields| fields.get("hit")) {
        hit.error("`hit` is a share of the damage that triggered a rule, so only a rule's or a skill's amount has it");
    }
    Some((amount, fields))
}

fn shield(node: Node) -> Option<Amount> {
    let (amount, _) = own_amount(node, &[])?;
    if amount.is_random() {
        node.error_with("a shield has one size", "write a number in place of the range");
    } else if amount == Amount::default() {
        node.error("a shield of 0 would absorb nothing");
    }
    Some(amount)
}

fn status(node: Node, slows: bool) -> Option<Status> {
    let status = Status::read(node)?;
    if status == Status::Slow && !slows {
        node.error_with("`Slow` does not say by how much", "write `slow: 0.3` for 30% slower");
    }
    Some(status)
}

fn stacking(node: Node) -> Option<Stacking> {
    match node.variant("stacking", &["Refresh", "Stack", "Ignore"])? {
        "Refresh" => node.args().map(|[]| Stacking::Refresh),
        "Stack" => node.args().and_then(|[most]| most.integer(1..=MAX_STACKS)).map(Stacking::Stack),
        _ => node.args().map(|[]| Stacking::Ignore),
    }
}

fn bonuses(node: Node, set: &TableSet) -> Vec<Bonus> {
    let bonus = |(key, value): (Node, Node)| {
        let attr = set.read_position(Section::Attributes, key)?;
        let def = &set.attributes[attr];
        let add = |node| def.read(node, def.min - def.max..=def.max - def.min);
        if !value.is_struct() {
            return Some(Bonus { attr, add: add(value)?, share: 0.0 });
        }
        let fields = value.fields(&["add", "share"])?;
        if let Some(share) = fields.get("share").filter(|_| attr == Attr::Speed as usize) {
            share.error_with("`speed` is already a share of `move_speed`", "write \"speed\": 0.2 for 20% faster");
        }
        let share = fields.or("share", 0.0, |node| node.ratio(-1.0..=10.0));
        Some(Bonus { attr, add: fields.or("add", 0.0, add), share })
    };
    node.pairs().into_iter().filter_map(bonus).collect()
}

fn aura(node: Node, bearers: &BTreeSet<Arc<str>>, set: &TableSet) -> Option<(Area, Arc<EffectDef>)> {
    let fields = node.fields(&[&AREA_FIELDS[..], &["effect"]].concat())?;
    let held = fields.require("effect").and_then(|node| {
        let held = set.read_held_effect(node)?;
        if bearers.contains(&held.name) {
            node.error(format_args!("{:?} has an aura itself, so it would spread without bound", held.name));
            return None;
        }
        Some(held)
    });
    area(&fields, held.as_ref().is_some_and(|held| held.harms), true).zip(held)
}

impl TableSet {
    /// Reads the name of an effect that an aura or a field holds.
    pub(crate) fn read_held_effect(&self, node: Node) -> Option<Arc<EffectDef>> {
        let held = self.read_effect(node)?;
        if held.absorb.is_some() {
            node.warn(format_args!("the shield of {:?} would come back whole in each step after it broke", held.name));
        }
        Some(held)
    }
}
