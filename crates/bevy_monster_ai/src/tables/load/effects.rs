//! The effect table.

use std::{collections::BTreeSet, sync::Arc};

use super::entries::{MAX_LIST, Unique, items, period};
use crate::{
    input::{Fields, MAX_ENTRIES, Node},
    tables::{
        attribute::{Attr, AttrDef},
        lookup::Section,
        set::TableSet,
        skill::{Amount, Area, Bonus, EffectDef, Side, Stacking, Status, Statuses},
    },
};

const FIELDS: [&str; 10] =
    ["name", "duration", "period", "damage", "heal", "bonuses", "slow", "statuses", "stacking", "aura"];
pub(super) const AMOUNT_FIELDS: [&str; 4] = ["flat", "ap", "map", "hp_max"];
const MAX_FACTOR: f64 = 1e6;
const MAX_STACKS: u16 = 1000;
const SECOND: u32 = 1000;

pub(super) fn read(files: &[Fields], set: &mut TableSet) {
    let damage = Some(Amount { ap: 0.1, map: 0.1, ..Default::default() });
    let name = EffectDef::BURN.into();
    let burn = EffectDef { name, duration: Some(3 * SECOND), period: SECOND, damage, ..Default::default() };
    set.effects.insert(burn.name.clone(), Arc::new(burn));

    let mut names = Unique::new("effect");
    let mut auras = Vec::new();
    for fields in items(files, "effects", MAX_ENTRIES).into_iter().filter_map(|node| node.entry("effect", &FIELDS)) {
        let name = fields.require("name").and_then(|node| names.read(node));
        let effect = effect(&fields, name.clone().unwrap_or_default(), set);
        let Some(name) = name else { continue };
        auras.extend(fields.get("aura").map(|node| (name.clone(), node)));
        set.effects.insert(name, Arc::new(effect));
    }

    let bearers = auras.iter().map(|(name, _)| name.clone()).collect();
    for (name, node) in auras {
        let aura = aura(node, &bearers, set);
        // Nothing else refers to a bearer yet, since no aura may hold one.
        if let Some(effect) = set.effects.get_mut(&name).and_then(Arc::get_mut) {
            effect.aura = aura;
        }
    }
}

fn effect(fields: &Fields, name: Arc<str>, set: &TableSet) -> EffectDef {
    let mut bonuses: Vec<_> = fields.get("bonuses").map(|node| bonuses(node, set)).unwrap_or_default();
    if let Some(slow) = fields.get("slow").and_then(|node| node.ratio(0.0..=1.0)) {
        bonuses.push(Bonus { attr: Attr::Speed as usize, add: -slow, share: 0.0 });
    }
    let slows = bonuses.iter().any(|bonus| bonus.attr == Attr::Speed as usize && bonus.add < 0.0);
    let statuses = fields.list_up_to("statuses", MAX_LIST).into_iter().filter_map(|node| status(node, slows));
    let effect = EffectDef {
        name,
        duration: fields.get("duration").and_then(Node::millis),
        period: fields.or("period", SECOND, period),
        damage: fields.get("damage").and_then(amount),
        heal: fields.get("heal").and_then(amount),
        bonuses,
        statuses: statuses.chain(slows.then_some(Status::Slow)).fold(Statuses::default(), Statuses::with),
        stacking: fields.or("stacking", Stacking::default(), stacking),
        aura: None,
    };
    if let Some(node) = fields.get("duration")
        && (effect.damage.is_some() || effect.heal.is_some())
        && effect.duration.is_some_and(|duration| duration < effect.period)
    {
        node.warn("it ends before its first tick, which comes one `period` after it is applied");
    }
    effect
}

fn status(node: Node, slows: bool) -> Option<Status> {
    let all = [("Stun", Status::Stun), ("Root", Status::Root), ("Slow", Status::Slow), ("Silence", Status::Silence)];
    let status = node.choice("status", &all)?;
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
    let fields = node.fields(&["radius", "on", "effect"])?;
    let held = fields.require("effect").and_then(|node| {
        let held = set.read_effect(node)?;
        if bearers.contains(&held.name) {
            node.error(format_args!("{:?} has an aura itself, so it would spread without bound", held.name));
            return None;
        }
        Some(held)
    });
    area(&fields, held.as_ref().is_some_and(|held| held.harms())).zip(held)
}

/// With no `on`, what harms lands on enemies and the rest on allies.
pub(super) fn area(fields: &Fields, harms: bool) -> Option<Area> {
    let side = |node: Node| node.choice("side", &[("Allies", Side::Allies), ("Enemies", Side::Enemies)]);
    let on = fields.or("on", if harms { Side::Enemies } else { Side::Allies }, side);
    Some(Area { radius: fields.require("radius")?.distance()?, on })
}

/// `20` or `(flat: 20, ap: 0.5)`.
fn amount(node: Node) -> Option<Amount> {
    if node.is_struct() { node.fields(&AMOUNT_FIELDS).map(|fields| amount_of(&fields)) } else { flat_amount(node) }
}

pub(super) fn flat_amount(node: Node) -> Option<Amount> {
    node.number(0.0..=AttrDef::LIMIT).map(|flat| Amount { flat, ..Default::default() })
}

pub(super) fn amount_of(fields: &Fields) -> Amount {
    if AMOUNT_FIELDS.iter().all(|name| fields.get(name).is_none()) {
        fields.node().error_with("it does not say how much", "give `flat`, `ap`, `map` or `hp_max`");
    }
    let factor = |name| fields.or(name, 0.0, |node| node.number(0.0..=MAX_FACTOR));
    let hp_max = fields.or("hp_max", 0.0, |node| node.ratio(0.0..=1.0));
    Amount { ap: factor("ap"), map: factor("map"), hp_max, ..fields.or("flat", Amount::default(), flat_amount) }
}

impl EffectDef {
    pub(super) fn harms(&self) -> bool {
        let weakens = self.bonuses.iter().any(|bonus| bonus.add < 0.0 || bonus.share < 0.0);
        self.damage.is_some() || self.statuses != Statuses::default() || weakens
    }
}
