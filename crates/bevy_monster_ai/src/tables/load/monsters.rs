//! The monster table, but for attacks, skills and rules, which can refer back to it.

use std::sync::Arc;

use monster_nav::Moves;
use monster_ron::{Fields, MAX_ENTRIES, Node, same_word};

use super::{
    entries::{MAX_LIST, Unique, items, or_never, period},
    immunities,
    like::{self, Entry},
};
use crate::tables::{
    lookup::Section,
    monster::{AttackDef, BodyDef, LooksDef, MonsterDef, OwnLeash, PowerRule, Profession, SensesDef, Slot, TargetRule},
    names::Faction,
    rule::{Author, RuleBook},
    set::TableSet,
};

type Setter = fn(&mut MonsterDef, Node) -> Option<()>;

/// The plain numbers of an entry, which a sweep can also vary.
const NUMBERS: &[(&str, Setter)] = &[
    ("move_speed", |def, node| node.distance().map(|value| def.body.move_speed = value)),
    ("radius", |def, node| {
        node.number(0.0..=MonsterDef::MAX_RADIUS.into()).map(|value| def.body.radius = value as f32)
    }),
    ("view_range", |def, node| node.distance().map(|value| def.senses.view_range = value)),
    ("view_angle", |def, node| node.number(0.0..=360.0).map(|value| def.senses.view_angle = value as f32)),
    ("detect_range", |def, node| node.distance().map(|value| def.senses.detect_range = value)),
    ("search_time", |def, node| node.millis().map(|value| def.senses.search_time = value)),
    ("alert_range", |def, node| node.distance().map(|value| def.senses.alert_range = value)),
    ("attack_range", |def, node| node.distance().map(|value| def.attack.range = value)),
    ("track_range", |def, node| node.distance().map(|value| def.track_range = value)),
    ("attack_cooldown", |def, node| period(node).map(|value| def.attack.cooldown = value)),
    ("wind_up", |def, node| node.millis().map(|value| def.attack.wind_up = value)),
];

#[rustfmt::skip]
const OTHER_FIELDS: &[&str] = &[
    "id", "name", "faction", "profession", "class", "aggressive", "attrs", "attack_type", "ai", "steer_only", "talents",
    "skills", "rules", "prefab", "scale", "collision_group", "leash", "overtakes", "catch_up", "like", "attack", "tags",
    "immune", "title", "extra", "moves", "pet",
];

const PROFESSIONS: [(&str, Profession); 5] = [
    ("Warrior", Profession::Warrior),
    ("Remote", Profession::Remote),
    ("Mage", Profession::Mage),
    ("Support", Profession::Support),
    ("Assassin", Profession::Assassin),
];

const MOVES: [(&str, Moves); 3] = [("Walk", Moves::Walk), ("Fly", Moves::Fly), ("Swim", Moves::Swim)];

/// Gives the fields of each entry that it added, by id.
pub(super) fn read<'a>(files: &[Fields<'a>], set: &mut TableSet) -> Vec<(u32, Fields<'a>)> {
    let known = Vec::from_iter(OTHER_FIELDS.iter().copied().chain(NUMBERS.iter().map(|&(name, _)| name)));
    let (mut ids, mut names) = (Unique::new("monster id"), Unique::new("monster name"));
    let mut entries = Vec::new();
    let written = items(files, "monsters", MAX_ENTRIES).into_iter().filter_map(|node| node.entry("monster", &known));
    for entry in like::resolve("monster", &written.collect::<Vec<_>>()) {
        let fields = &entry.fields;
        let id = fields
            .require("id")
            .and_then(|node| node.integer(0..=u32::MAX).filter(|&id| ids.claim(id, node).is_some()));
        let name = fields.require("name").and_then(|node| names.read(node));
        let def = monster(&entry, id.unwrap_or_default(), name.as_deref().unwrap_or_default(), set);
        Arc::make_mut(&mut set.monster_tags).extend(def.tags.iter().cloned());
        if name.is_some() {
            Arc::make_mut(&mut set.monster_ids).insert(def.name.clone(), def.id);
        }
        if let Some(id) = id {
            Arc::make_mut(&mut set.monsters).insert(id, Arc::new(def));
            entries.push((id, entry.fields));
        }
    }
    entries
}

fn monster(entry: &Entry, id: u32, name: &str, set: &TableSet) -> MonsterDef {
    let fields = &entry.fields;
    let profession = fields.or("profession", Profession::default(), |node| node.choice("profession", &PROFESSIONS));
    let (range, whom, how) = match profession {
        Profession::Warrior => (1.5, TargetRule::MostDamage, PowerRule::Strongest),
        Profession::Remote => (7.0, TargetRule::Nearest, PowerRule::Strongest),
        Profession::Mage => (6.0, TargetRule::MostDamage, PowerRule::WeakestDefence),
        Profession::Support => (5.0, TargetRule::InTurn, PowerRule::Strongest),
        Profession::Assassin => (1.5, TargetRule::LowestHealth, PowerRule::Strongest),
    };
    let (chosen_whom, chosen_how) = attack_type(fields);
    let (whom, how) = (chosen_whom.unwrap_or(whom), chosen_how.unwrap_or(how));
    let mut def = MonsterDef {
        id,
        name: name.into(),
        extra: fields.get("extra").map(|node| node.source().into()),
        tags: immunities::tags(fields),
        immune: immunities::read(fields, set),
        faction: fields.or("faction", Faction::MONSTERS, |node| set.read_faction(node)),
        profession,
        class: fields.or("class", 0, |node| node.integer(0..=u8::MAX)),
        aggressive: fields.or("aggressive", true, Node::boolean),
        attrs: set.attributes.iter().map(|attr| attr.default).collect(),
        body: BodyDef {
            radius: 0.4,
            moves: fields.or("moves", Moves::Walk, |node| node.choice("way of moving", &MOVES)),
            move_speed: 3.0,
            steer_only: fields.or("steer_only", false, Node::boolean),
            overtakes: fields.or("overtakes", false, Node::boolean),
        },
        senses: SensesDef {
            view_range: MonsterDef::USUAL_VIEW,
            view_angle: 360.0,
            detect_range: 0.0,
            search_time: 0,
            alert_range: 0.0,
        },
        attack: AttackDef { is_made: true, range, cooldown: 1000, wind_up: 0, actions: None, whom, how },
        track_range: 15.0,
        leash: fields.get("leash").and_then(leash).unwrap_or_default(),
        catch_up: fields.or("catch_up", None, |node| or_never(node, "distance", Node::distance)),
        pet: fields.or("pet", false, Node::boolean),
        slots: slots(fields),
        talents: fields.list_up_to("talents", MAX_LIST).into_iter().filter_map(|node| set.read_effect(node)).collect(),
        rules: RuleBook::new(Author::Monster(name.into()), Vec::new()),
        looks: LooksDef {
            title: fields.get("title").and_then(Node::text).map(Into::into),
            prefab: fields.get("prefab").and_then(Node::text).map(Into::into),
            scale: fields.or("scale", 1.0, Node::distance),
            collision_group: fields.or("collision_group", 0, |node| node.integer(0..=u32::MAX)),
        },
    };
    for (index, value) in entry.layers("attrs").flat_map(|node| set.read_attributes(node)) {
        def.attrs[index] = value;
    }
    for (name, apply) in NUMBERS {
        fields.get(name).and_then(|node| apply(&mut def, node));
    }
    if fields.get("alert_range").is_none() {
        def.senses.alert_range = def.senses.view_range;
    }
    def
}

fn leash(node: Node) -> Option<OwnLeash> {
    let fields = node.fields(&["give_up_after", "heal", "immune", "go_home"])?;
    let [heal, immune, go_home] = ["heal", "immune", "go_home"].map(|name| fields.get(name).and_then(Node::boolean));
    let give_up_after = fields.get_even_none("give_up_after").and_then(|node| or_never(node, "time", Node::millis));
    Some(OwnLeash { give_up_after, heal, immune, go_home })
}

/// Applies `(monster: .., name: .., value: ..)` to an entry.
pub(super) fn change(node: Node, set: &mut TableSet) -> Option<()> {
    let fields = node.fields(&["monster", "name", "value"])?;
    let (key, value) = (fields.require("name")?, fields.require("value")?);
    let (id, name) = (set.read_monster(fields.require("monster")?)?, key.text()?);
    if let Some((_, apply)) = NUMBERS.iter().find(|(known, _)| *known == name) {
        return apply(Arc::make_mut(Arc::make_mut(&mut set.monsters).get_mut(&id)?), value);
    }
    let Some(index) = set.attribute(&name) else {
        key.unknown("attribute or field", set.names(Section::Attributes).chain(NUMBERS.iter().map(|&(name, _)| name)));
        return None;
    };
    let attr = &set.attributes[index];
    Arc::make_mut(Arc::make_mut(&mut set.monsters).get_mut(&id)?).attrs[index] = attr.read(value, attr.bounds())?;
    Some(())
}

fn attack_type(fields: &Fields) -> (Option<TargetRule>, Option<PowerRule>) {
    const WORDS: [(&str, (Option<TargetRule>, Option<PowerRule>)); 8] = [
        ("most damage", (Some(TargetRule::MostDamage), None)),
        ("in turn", (Some(TargetRule::InTurn), None)),
        ("nearest", (Some(TargetRule::Nearest), None)),
        ("lowest health", (Some(TargetRule::LowestHealth), None)),
        ("threat", (Some(TargetRule::Threat), None)),
        ("strongest", (None, Some(PowerRule::Strongest))),
        ("weakest defence", (None, Some(PowerRule::WeakestDefence))),
        ("weakest defense", (None, Some(PowerRule::WeakestDefence))),
    ];
    let mut chosen = (None, None);
    for node in fields.list_up_to("attack_type", 2) {
        let part = if node.is_number() { attack_code(node) } else { node.choice("attack type", &WORDS) };
        let Some((whom, how)) = part else { continue };
        if chosen.0.and(whom).is_some() || chosen.1.and(how).is_some() {
            node.error("give at most one way to choose the target, and one to choose the attack");
        }
        chosen = (chosen.0.or(whom), chosen.1.or(how));
    }
    chosen
}

fn attack_code(node: Node) -> Option<(Option<TargetRule>, Option<PowerRule>)> {
    let code = node.integer(0..=u16::MAX)?;
    let whom = [TargetRule::MostDamage, TargetRule::InTurn].get(usize::from(code / 10)).copied();
    let how = [PowerRule::Strongest, PowerRule::WeakestDefence].get(usize::from(code % 10)).copied();
    if whom.and(how).is_none() {
        node.error_with(format_args!("unknown attack type {code}"), "the codes are 0, 1, 10 and 11");
        return None;
    }
    Some((whom, how))
}

fn slots(fields: &Fields) -> Vec<Slot> {
    let mut slots: Vec<Slot> = Vec::new();
    for node in fields.list_up_to("ai", Slot::MAX) {
        let Some(slot) = slot(node) else { continue };
        let shadows = |earlier: &Slot| match (*earlier, slot) {
            (Slot::Call(_), Slot::Call(_)) => true,
            (Slot::Answer(earlier), Slot::Answer(class)) => earlier == 0 || earlier == class,
            _ => false,
        };
        if let Some(earlier) = slots.iter().position(shadows) {
            node.warn(format_args!("this slot can never fire: whenever it applies, slot {earlier} fires first"));
        }
        slots.push(slot);
    }
    slots
}

fn slot(node: Node) -> Option<Slot> {
    let found = if node.is_number() {
        match node.integer(i64::MIN..=i64::MAX)? {
            code @ 100..=109 => Some(Slot::Call(code as u8 - 100)),
            code @ 110..=119 => Some(Slot::Answer(code as u8 - 110)),
            _ => None,
        }
    } else {
        let text = node.text()?;
        let number = text.trim_matches(|letter: char| !letter.is_ascii_digit());
        let class = number.parse().unwrap_or(0);
        let is_it = |&(verb, _): &(&str, Slot)| {
            same_word(&text, &format!("{verb} {class}")) || same_word(&text, &format!("{verb} any"))
        };
        [("call", Slot::Call(class)), ("answer", Slot::Answer(class))].into_iter().find(is_it).map(|(_, slot)| slot)
    };
    if found.is_none() {
        let advice = "write 100 to 109 or \"call any\", \"call 2\"; or 110 to 119 or \"answer any\", \"answer 2\"";
        node.error_with(format_args!("unknown slot code {}", node.written()), advice);
    }
    found
}
