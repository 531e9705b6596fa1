//! The attribute and rank tables.

use std::sync::Arc;

use monster_ron::{Fields, Node};

use super::entries::{Unique, items, pairs};
use crate::tables::{
    attribute::{Attr, AttrDef, RankDef},
    lookup::Section,
    names::Rank,
    set::TableSet,
};

const MAX_ATTRIBUTES: usize = 200;
const MAX_ELEMENTS: usize = 64;
const MAX_RANKS: usize = 64;
const MAX_MULTIPLIER: f64 = 1e6;

pub(super) fn read_elements(files: &[Fields]) -> Vec<Arc<str>> {
    let mut names = Unique::new("element");
    items(files, "elements", MAX_ELEMENTS).into_iter().filter_map(|node| names.read(node)).collect()
}

pub(super) fn read(files: &[Fields], elements: &[Arc<str>]) -> Vec<AttrDef> {
    let mut all = AttrDef::built_in(elements);
    let mut names = Unique::new("attribute");
    for (key, value) in pairs(files, "attributes", MAX_ATTRIBUTES) {
        let Some(name) = names.read(key) else { continue };
        let fields = value.keyed("attribute", key).fields(&["kind", "default", "min", "max", "scales", "built_in"]);
        let Some(fields) = fields else { continue };
        let is_built_in = fields.get("built_in").and_then(Node::boolean);
        match all.iter().position(|def| def.name == *name) {
            Some(index) if index >= Attr::FIRST_ADDED && is_built_in != Some(true) => {
                if is_built_in.is_none() {
                    key.warn(format_args!(
                        "{name:?} is also a built-in attribute. This row makes it the table's own, which the plugin \
                        does not act on; add `built_in: true` to adjust the built-in one, or `built_in: false` to keep yours"
                    ));
                }
                all[index] = define(&name, &fields);
            }
            Some(_) if is_built_in == Some(false) => key.error(format_args!("{name:?} is always built in")),
            Some(index) => adjust(&mut all[index], &fields),
            None if is_built_in == Some(true) => {
                key.unknown("built-in attribute", all.iter().filter(|def| def.acts).map(|def| def.name.as_str()));
            }
            None => all.push(define(&name, &fields)),
        }
    }
    all
}

fn is_ratio(node: Node) -> Option<bool> {
    node.choice("kind", &[("Value", false), ("Ratio", true)])
}

fn define(name: &str, fields: &Fields) -> AttrDef {
    let ratio = fields.or("kind", false, is_ratio);
    let max = if ratio { 1.0 } else { AttrDef::LIMIT };
    let mut def = AttrDef { name: name.into(), default: 0.0, min: 0.0, max, scales: false, ratio, acts: false };
    fill(&mut def, fields, -AttrDef::LIMIT, AttrDef::LIMIT);
    def
}

/// The plugin relies on a built-in attribute's bounds, so a table can only narrow them.
fn adjust(def: &mut AttrDef, fields: &Fields) {
    if let Some(kind) = fields.get("kind")
        && is_ratio(kind) == Some(!def.ratio)
    {
        kind.error("the kind of a built-in attribute cannot change");
    }
    fill(def, fields, def.min, def.max);
}

fn fill(def: &mut AttrDef, fields: &Fields, least: f64, most: f64) {
    let min = fields.or("min", def.min, |node| def.read(node, least..=most));
    let max = fields.or("max", def.max, |node| def.read(node, least..=most));
    if min <= max {
        (def.min, def.max) = (min, max);
    } else {
        fields.get("min").unwrap_or(fields.node()).error(format_args!("min {min} is above max {max}"));
    }
    def.default = fields.or("default", def.bound(def.default), |node| def.read(node, def.bounds()));
    def.scales = fields.or("scales", def.scales, Node::boolean);
}

pub(super) fn read_ranks(files: &[Fields], set: &TableSet) -> Vec<RankDef> {
    let plain = |rank| RankDef { rank, multipliers: vec![1.0; set.attributes.len()] };
    let built_in = [(Rank::Normal, [1.0; 3]), (Rank::Elite, [3.0, 1.5, 1.5]), (Rank::Boss, [10.0, 2.5, 2.0])];
    let mut ranks = Vec::from(built_in.map(|(rank, multipliers)| {
        let mut row = plain(rank);
        for (attr, by) in [Attr::HpMax, Attr::Ap, Attr::Def].into_iter().zip(multipliers) {
            row.multipliers[attr as usize] = by;
        }
        row
    }));
    let mut names = Unique::new("rank");
    for (key, value) in pairs(files, "ranks", MAX_RANKS) {
        let Some(name) = key.name().filter(|name| names.claim(name.to_ascii_lowercase(), key).is_some()) else {
            continue;
        };
        let (mut row, mut written) = (plain(Rank::named(&name)), Vec::new());
        for (attr, by) in value.keyed("rank", key).pairs() {
            let Some(index) = set.read_position(Section::Attributes, attr) else { continue };
            let AttrDef { name, scales, .. } = &set.attributes[index];
            if !scales {
                let advice = format!("add `attributes: {{{name:?}: (scales: true)}}`");
                attr.error_with(format_args!("{name:?} does not scale, so a multiplier would do nothing"), advice);
            }
            written.push(index);
            row.multipliers[index] = by.number(0.0..=MAX_MULTIPLIER).unwrap_or(1.0);
        }
        match ranks.iter_mut().find(|known| known.rank == row.rank) {
            Some(known) => {
                warn_of_dropped_multipliers(key, known, &written, set);
                *known = row;
            }
            None => ranks.push(row),
        }
    }
    ranks
}

fn warn_of_dropped_multipliers(key: Node, built_in: &RankDef, written: &[usize], set: &TableSet) {
    let dropped =
        built_in.multipliers.iter().enumerate().filter(|&(index, &by)| by != 1.0 && !written.contains(&index));
    let dropped = Vec::from_iter(dropped.map(|(index, by)| format!("{:?}: {by}", set.attributes[index].name)));
    if !dropped.is_empty() {
        let dropped = dropped.join(", ");
        key.warn(format_args!(
            "this row replaces the built-in one, and drops its {dropped}; add that, or write 1 if it is meant"
        ));
    }
}
