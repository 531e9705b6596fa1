//! The skill table.

use std::sync::Arc;

use monster_ron::{Fields, MAX_ENTRIES, Node};

use super::{
    areas::{AREA_FIELDS, area},
    entries::{Unique, items},
    like,
};
use crate::{
    rules::{Actions, Place},
    tables::{attribute::AttrDef, set::TableSet, skill::SkillDef},
};

const FIELDS: [&str; 9] = ["name", "like", "range", "cooldown", "mana", "cast_time", "area", "aim", "effects"];
const AIMS: [(&str, bool); 2] = [("Target", false), ("Ground", true)];

pub(super) fn read(files: &[Fields], set: &mut TableSet) {
    let written = items(files, "skills", MAX_ENTRIES).into_iter().filter_map(|node| node.entry("skill", &FIELDS));
    let entries = like::resolve("skill", &written.collect::<Vec<_>>());
    let mut names = Unique::new("skill");
    let names: Vec<_> = entries.iter().map(|entry| names.read(entry.fields.require("name")?)).collect();
    // One skill's `Use` finds another by name when it runs, so here the names are enough.
    let stand_in = |name: &Arc<str>| (name.clone(), Arc::new(SkillDef { name: name.clone(), ..Default::default() }));
    Arc::make_mut(&mut set.skills).extend(names.iter().flatten().map(stand_in));
    let skills = entries.iter().zip(names).filter_map(|(entry, name)| {
        let skill = skill(&entry.fields, name.clone().unwrap_or_default(), set);
        Some((name?, Arc::new(skill)))
    });
    let skills = Vec::from_iter(skills);
    Arc::make_mut(&mut set.skills).extend(skills);
}

fn skill(fields: &Fields, name: Arc<str>, set: &TableSet) -> SkillDef {
    let effects = fields.require("effects").map(|node| Actions::read(node, Place::Skill, set)).unwrap_or_default();
    let area = fields.get("area").and_then(|node| area(&node.fields(&AREA_FIELDS)?, effects.harm(), false));
    let directed = area.map(|area| area.shape).filter(|shape| shape.is_directed());
    let range = fields.get("range").and_then(Node::distance);
    let skill = SkillDef {
        name,
        // A cone or a line needs somebody to point at.
        range: directed.map_or(range.unwrap_or(1.5), |shape| range.filter(|&far| far > 0.0).unwrap_or(shape.reach())),
        cooldown: fields.or("cooldown", 1000, Node::millis),
        mana: fields.or("mana", 0.0, |node| node.number(0.0..=AttrDef::LIMIT)),
        cast_time: fields.or("cast_time", 0, Node::millis),
        area,
        aims_at_ground: fields.or("aim", false, |node| node.choice("aim", &AIMS)),
        effects,
    };
    if let Some(node) = fields.get("aim").filter(|_| skill.aims_at_ground && fields.get("area").is_none())
        && !skill.effects.need_no_victim()
    {
        node.error_with("a skill that lands on the ground has no victim without an area", "add `area: (radius: 1)`");
    }
    if let Some((node, shape)) = fields.get("range").zip(directed).filter(|(_, shape)| skill.range > shape.reach()) {
        node.warn(format_args!("it is used from this far off, but its area carries only {}", shape.reach()));
    }
    skill
}
