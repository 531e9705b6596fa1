//! The skill table.

use std::sync::Arc;

use super::{
    effects::{AMOUNT_FIELDS, amount_of, area, flat_amount},
    entries::{Unique, items},
};
use crate::{
    input::{Fields, MAX_ENTRIES, Node},
    tables::{
        attribute::AttrDef,
        set::TableSet,
        skill::{DamageKind, Side, SkillDef, SkillEffect},
    },
};

const FIELDS: [&str; 7] = ["name", "range", "cooldown", "mana", "cast_time", "area", "effects"];
const MAX_EFFECTS: usize = 16;
const MAX_CAP: u32 = 1000;

pub(super) fn read(files: &[Fields], set: &mut TableSet) {
    let mut names = Unique::new("skill");
    for fields in items(files, "skills", MAX_ENTRIES).into_iter().filter_map(|node| node.entry("skill", &FIELDS)) {
        let written = fields.require("effects").map(|node| node.items_up_to(MAX_EFFECTS)).unwrap_or_default();
        let (mut effects, stated_caps): (Vec<_>, Vec<_>) =
            written.into_iter().filter_map(|node| effect(node, set)).unzip();
        add_up_caps(&mut effects, &stated_caps);
        let harms = effects.iter().any(SkillEffect::harms);
        let name = fields.require("name").and_then(|node| names.read(node));
        let skill = SkillDef {
            name: name.clone().unwrap_or_default(),
            range: fields.or("range", 1.5, Node::distance),
            cooldown: fields.or("cooldown", 1000, Node::millis),
            mana: fields.or("mana", 0.0, |node| node.number(0.0..=AttrDef::LIMIT)),
            cast_time: fields.or("cast_time", 0, Node::millis),
            area: fields.get("area").and_then(|node| area(&node.fields(&["radius", "on"])?, harms)),
            effects,
        };
        set.skills.extend(name.map(|name| (name, Arc::new(skill))));
    }
}

/// A cap counts all of a master's summons, so one that is not stated leaves room for all that the skill summons.
fn add_up_caps(effects: &mut [SkillEffect], stated: &[bool]) {
    let cap = |effect: &SkillEffect| if let SkillEffect::Summon { cap, .. } = effect { *cap } else { 0 };
    let total = effects.iter().map(cap).sum();
    for (effect, stated) in effects.iter_mut().zip(stated) {
        if let (SkillEffect::Summon { cap, .. }, false) = (effect, stated) {
            *cap = total;
        }
    }
}

/// With whether it states a cap.
fn effect(node: Node, set: &TableSet) -> Option<(SkillEffect, bool)> {
    let only = || node.args().map(|[only]| only);
    let effect = match node.variant("skill effect", &["Damage", "Heal", "Summon", "Apply", "Remove", "Taunt"])? {
        "Damage" if node.is_struct() => damage(&node.fields(&[&AMOUNT_FIELDS[..], &["kind"]].concat())?),
        "Damage" => SkillEffect::Damage(flat_amount(only()?)?, DamageKind::Physical),
        "Heal" if node.is_struct() => SkillEffect::Heal(amount_of(&node.fields(&AMOUNT_FIELDS)?)),
        "Heal" => SkillEffect::Heal(flat_amount(only()?)?),
        "Summon" => {
            let fields = node.fields(&["monster", "count", "cap"])?;
            return Some((summon(&fields, set)?, fields.get("cap").is_some()));
        }
        "Apply" => SkillEffect::Apply(set.read_effect(only()?)?),
        "Remove" => SkillEffect::Remove(set.read_effect(only()?)?),
        _ => SkillEffect::Taunt(only()?.millis()?),
    };
    Some((effect, false))
}

fn damage(fields: &Fields) -> SkillEffect {
    let kinds = [("Physical", DamageKind::Physical), ("Magic", DamageKind::Magic), ("Pure", DamageKind::Pure)];
    let amount = amount_of(fields);
    let usual = if amount.map > 0.0 { DamageKind::Magic } else { DamageKind::Physical };
    SkillEffect::Damage(amount, fields.or("kind", usual, |node| node.choice("kind of damage", &kinds)))
}

fn summon(fields: &Fields, set: &TableSet) -> Option<SkillEffect> {
    let count = fields.or("count", 1, |node| node.integer(1..=MAX_CAP));
    let cap = fields.or("cap", count, |node| node.integer(count..=MAX_CAP));
    Some(SkillEffect::Summon { monster: set.read_monster(fields.require("monster")?)?, count, cap })
}

impl SkillEffect {
    fn harms(&self) -> bool {
        match self {
            Self::Damage(..) | Self::Taunt(_) => true,
            Self::Apply(effect) => effect.harms(),
            Self::Remove(effect) => !effect.harms(),
            Self::Heal(_) | Self::Summon { .. } => false,
        }
    }
}

impl SkillDef {
    /// Whether it is cast at an enemy. An area with no range is centred on its caster instead.
    pub(super) fn aims_at_enemy(&self) -> bool {
        match self.area {
            Some(area) => area.on == Side::Enemies && self.range > 0.0,
            None => self.effects.iter().any(SkillEffect::harms),
        }
    }

    /// As [`Self::aims_at_enemy`]. One with no effects is the game's to carry out, and most of those are attacks.
    pub(super) fn is_for_an_enemy(&self) -> bool {
        self.aims_at_enemy() || self.effects.is_empty() && self.range > 0.0
    }

    /// How far off an enemy can be for the skill to land on it; 0 if it is not for enemies.
    pub(crate) fn reach(&self) -> f32 {
        if self.is_for_an_enemy() {
            return self.range;
        }
        self.area.filter(|area| area.on == Side::Enemies).map_or(0.0, |area| area.radius)
    }
}
