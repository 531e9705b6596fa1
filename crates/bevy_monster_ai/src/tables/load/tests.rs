//! Defaults that only the compiled tables show.

use crate::tables::{
    Side, Status, Tables,
    monster::{PowerRule, TargetRule},
};

const SKILLS: &str = r#"
    effects: [(name: chill, slow: 0.3), (name: ward, bonuses: {def: 5})],
    skills: [
        (name: bolt, effects: Damage(map: 1)),
        (name: frost, range: 5, area: (radius: 2), effects: Apply(chill)),
        (name: nova, range: 0, area: (radius: 3), effects: Damage(ap: 1)),
        (name: mend, effects: Heal(5)),
        (name: ward, area: (radius: 2), effects: Apply(ward)),
    ]"#;

fn with_monster(fields: &str) -> Tables {
    Tables::parse(&format!("(monsters: (id: 1, name: m, {fields}), {SKILLS})")).unwrap()
}

#[test]
fn a_profession_presets_only_what_is_not_written() {
    let tables = with_monster(r#"profession: Mage, attack_type: "threat", view_range: 11"#);
    let mage = &tables.0.monsters[&1];
    assert_eq!((mage.attack.whom, mage.attack.how), (TargetRule::Threat, PowerRule::WeakestDefence));
    assert_eq!((mage.attack.range, mage.senses.alert_range), (6.0, 11.0));
    let tables = with_monster("profession: Mage, attack_type: 10");
    assert_eq!(
        (tables.0.monsters[&1].attack.whom, tables.0.monsters[&1].attack.how),
        (TargetRule::InTurn, PowerRule::Strongest)
    );
}

#[test]
fn listing_a_skill_is_enough_to_use_it() {
    let tables = with_monster("skills: [bolt, frost, nova, mend, ward], rules: (list: (chance: 0.5, do: Use(bolt)))");
    let lists = tables.0.monsters[&1].rules.lists.iter();
    let lists: Vec<Vec<_>> =
        lists.map(|list| list.rules.iter().map(|rule| (&*rule.name, format!("{:?}", rule.target))).collect()).collect();
    let generated = [
        ("use frost", "Current"),
        ("use nova", "Myself"),
        ("use mend", "Found"),
        ("use mend", "Myself"),
        ("use ward", "Myself"),
    ];
    let owned = |(name, target): (&'static str, &str)| (name, target.to_owned());
    assert_eq!(lists, [vec![owned(("use bolt", "Current"))], generated.map(owned).into()]);
}

#[test]
fn what_a_skill_does_decides_its_side_and_its_kind() {
    let set = with_monster("").0;
    assert_eq!(["frost", "ward"].map(|name| set.skills[name].area.unwrap().on), [Side::Enemies, Side::Allies]);
    let kinds = [("bolt", "Magic"), ("nova", "Physical")];
    assert!(kinds.iter().all(|(name, kind)| format!("{:?}", set.skills[*name].effects).contains(kind)));
    assert!(set.effects["chill"].statuses.has(Status::Slow));
}

#[test]
fn heroes_and_monsters_fight_unless_either_has_a_row() {
    let hostility = |rows| {
        let tables = Tables::parse(&format!("(factions: {{{rows}}})")).unwrap();
        tables.0.factions.iter().map(|def| def.hostile).collect::<Vec<_>>()
    };
    assert_eq!(hostility("orcs: [heroes]"), [0b010, 0b101, 0b010]);
    assert_eq!(hostility("orcs: [], heroes: [orcs]"), [0b000, 0b100, 0b010]);
}

#[test]
fn a_spawn_point_respawns_unless_told_never_to() {
    let points = ["", "respawn: (20, 40)", "respawn: never", "respawn: None", "name: \"m 2\""];
    let points = points.map(|fields| format!("(monster: m, at: (0, 0), {fields})")).join(",");
    let tables = Tables::parse(&format!("(monsters: (id: 1, name: m), spawn_points: [{points}])")).unwrap();
    let points: Vec<_> = tables.0.spawns.points.iter().map(|point| (&*point.name, point.respawn)).collect();
    let usual = Some((30_000, 30_000));
    assert_eq!(points, [("m 1", usual), ("m 3", Some((20_000, 40_000))), ("m 4", None), ("m 5", None), ("m 2", usual)]);
}
