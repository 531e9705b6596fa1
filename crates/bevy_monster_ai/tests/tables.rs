//! What tables mean, and which are refused.

use bevy_monster_ai::{Level, Rank, Section, Tables, input::Severity};

fn level(level: u32) -> Level {
    Level::new(level).unwrap()
}

/// Tables with a wolf that has these fields, and these further sections.
fn wolf(fields: &str, sections: &str) -> String {
    format!("(monsters: [(id: 1, name: \"wolf\", {fields})], {sections})")
}

#[track_caller]
fn assert_refused(text: &str, cause: &str) {
    let error = Tables::parse(text).map(|_| ()).expect_err(text);
    let errors: Vec<_> = error.diagnostics().iter().filter(|fault| fault.severity() == Severity::Error).collect();
    assert!(matches!(errors[..], [only] if only.to_string().contains(cause)), "{text}\nwanted {cause}\n{error}");
}

#[test]
fn format_one_tables_still_load() {
    let tables = Tables::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/formats/v1/index.ron")).unwrap();
    assert!(matches!(tables.warnings(), [only] if only.to_string().contains(r#"drops its "ap": 1.5, "def": 1.5"#)));
    let names = |section| tables.names(section).collect::<Vec<_>>();
    assert_eq!(names(Section::SpawnPoints), ["camp", "imp 1", "imp 2"]);
    assert_eq!(names(Section::Waves), ["first", "last"]);
    assert_eq!(names(Section::Factions), ["monsters", "heroes", "bandits"]);
    assert_eq!(names(Section::Effects), ["bind", "burn", "curse", "dread", "ward"]);
    assert_eq!(tables.identify(2), Some((2, "warlock")));
    assert_eq!(tables.attribute_bounds("luck"), Some(0.1..=0.9));
    assert_eq!(tables.attribute("imp", "luck", level(3), &Rank::Boss), Some(0.25));
    assert_eq!(tables.attribute("imp", "gold", level(3), &Rank::named("champion")), Some(60.0));
    assert_eq!(tables.attribute("warlock", "map", level(3), &Rank::Elite), Some(54.0));
}

#[test]
fn a_written_rank_replaces_its_whole_row() {
    let at_level_two = |sections, rank| {
        let tables = Tables::parse(&wolf("attrs: (hp_max: 40, ap: 4, def: 2, mdef: 5)", sections)).unwrap();
        ["hp_max", "ap", "def", "mdef"].map(|name| tables.attribute(1, name, level(2), rank).unwrap())
    };
    assert_eq!(at_level_two("", &Rank::Elite), [240.0, 12.0, 6.0, 5.0]);
    assert_eq!(at_level_two("ranks: {Elite: {hp_max: 5}}", &Rank::Elite), [400.0, 8.0, 4.0, 5.0]);
    assert_eq!(at_level_two("ranks: {Elite: {hp_max: 5}}", &Rank::Boss), [800.0, 20.0, 8.0, 5.0]);
}

#[test]
fn the_default_tables_hold_only_what_is_built_in() {
    let tables = Tables::default();
    assert_eq!(tables.names(Section::Ranks).collect::<Vec<_>>(), ["Normal", "Elite", "Boss"]);
    assert_eq!(tables.names(Section::Effects).collect::<Vec<_>>(), ["burn"]);
    assert_eq!(tables.names(Section::Monsters).count(), 0);
}

#[test]
fn a_copy_can_differ_in_one_number() {
    let tables = Tables::parse(&wolf("", "")).unwrap();
    let ap = |tables: &Tables| tables.attribute(1, "ap", level(2), &Rank::Normal);
    assert_eq!((ap(&tables.with_value("wolf", "ap", 7.5).unwrap()), ap(&tables)), (Some(15.0), Some(20.0)));
    let slower = tables.with_value(1, "attack_cooldown", 2.5).unwrap();
    assert_eq!(format!("{slower:?}"), format!("{:?}", Tables::parse(&wolf("attack_cooldown: 2.5", "")).unwrap()));

    let refusal = |monster, name, value| tables.with_value(monster, name, value).unwrap_err().to_string();
    assert_eq!(refusal("wlof", "ap", 1.0), "error: unknown monster \"wlof\"; did you mean \"wolf\"?");
    assert!(refusal("wolf", "move_sped", 1.0).ends_with("did you mean \"move_speed\"?"));
    assert!(refusal("wolf", "ap", f64::NAN).contains("finite"));
    assert!(refusal("wolf", "attack_cooldown", 0.0).contains("at least 0.01"));
}

#[test]
fn each_mistake_in_a_monster_is_refused_with_its_cause() {
    for (fields, cause) in [
        ("view_range: -1", "monster \"wolf\", field `view_range`: -1 is negative"),
        ("view_range: NaN", "expected a finite number"),
        ("view_range: 1e999", "expected a finite number"),
        ("view_range: 1e7", "the limit is 1000000"),
        ("view_range: \"8\"", "expected a number, found \"8\""),
        ("view_range: 1, view_range: 2", "duplicate field `view_range`"),
        ("attrs: {\"ap\": 1, ap: 2}", "duplicate key `ap`"),
        ("attrs: {\"hp_mx\": 1}", "did you mean \"hp_max\"?"),
        ("attrs: {\"hp_max\": 0}", "at least 1"),
        ("attrs: {\"critical\": 25}", "write 0.25 for 25%"),
        ("attack_cooldown: 0", "without bound"),
        ("attack_type: 12", "the codes are 0, 1, 10 and 11"),
        ("attack_type: [\"nearest\", \"threat\"]", "at most one way"),
        ("attack_type: \"neerest\"", "did you mean \"nearest\"?"),
        ("ai: [120]", "unknown slot code 120"),
        ("ai: [\"call 256\"]", "unknown slot code \"call 256\""),
        ("ai: [100, 111, 112, 113, 114]", "the limit is 4"),
        ("class: 256", "the limit is 255"),
        ("class: 1.5", "expected a whole number"),
        ("aggressive: 1", "expected true or false"),
        ("faction: \"hero\"", "unknown faction"),
        ("profession: Mage(3)", "expected no values"),
        ("skills: [\"bite\"]", "unknown skill \"bite\""),
        ("talents: [\"brun\"]", "did you mean \"burn\"?"),
        ("rules: [(list: [(chance: 50, do: Despawn)])]", "write 0.5 for 50%"),
        ("rules: [(list: [(chance: -0.1, do: Despawn)])]", "negative"),
        ("rules: [(list: [(target: Found, when: Not(Damaged), do: Despawn)])]", "no condition of this rule finds"),
        ("rules: [(list: [(cooldown: (4, 2), do: Despawn)])]", "the least and then the most"),
        ("rules: [(list: [(cooldown: 2..4, do: Despawn)])]", "such as (1, 5)"),
        ("rules: [(list: [(when: HealthBelow, do: Despawn)])]", "expected one value"),
        ("rules: [(list: [(do: SetPhase(32))])]", "the limit is 31"),
        ("rules: [(list: [(once: true)])]", "missing field `do`"),
    ] {
        assert_refused(&wolf(fields, ""), cause);
    }
    let twice = "rules: [(list: [(do: [Use(bite), Use(bite)])])]";
    assert_refused(&wolf(twice, "skills: (name: bite, effects: Damage(1))"), "a rule has one `Use`");
    assert_refused("(monsters: [(id: 1, name: a), (id: 1, name: b)])", "duplicate monster id 1, first used at");
    assert_refused("(monsters: [(id: 1, name: a), (id: 2, name: a)])", "duplicate monster name \"a\"");
    assert_refused("(monsters: [(name: a)], spawn_points: (monster: a, at: (0, 0)))", "missing field `id`");
}

#[test]
fn each_mistake_in_another_section_is_refused_with_its_cause() {
    for (sections, cause) in [
        ("attributes: {luck: (kind: Ratio, default: 25)}", "write 0.25 for 25%"),
        ("attributes: {luck: (min: 2, max: 1)}", "min 2 is above max 1"),
        ("attributes: {dodge: (max: 1.5)}", "the limit is 1"),
        ("attributes: {ap: (kind: Ratio)}", "cannot change"),
        ("ranks: {Elite: {map: 2}}", "\"map\" does not scale"),
        ("ranks: {Elite: {}, \"elite\": {}}", "duplicate rank"),
        ("factions: {orcs: [elves]}", "unknown faction `elves`"),
        ("factions: {orcs: [orcs]}", "hostile to itself"),
        ("effects: (name: a, aura: (radius: 1, effect: a))", "has an aura itself"),
        ("effects: (name: a, damage: 1, period: 0)", "without bound"),
        ("effects: (name: a, statuses: Slow)", "write `slow: 0.3`"),
        ("effects: (name: a, bonuses: {speed: (share: 0.2)})", "already a share"),
        ("skills: (name: a, effects: Damage(kind: Magic))", "does not say how much"),
        ("skills: (name: a, effects: Summon(monster: 9))", "unknown monster id 9"),
        ("skills: (name: a, effects: Summon(monster: 1, count: 3, cap: 2))", "at least 3"),
        ("spawn_points: (monster: wolf, at: (0, 0), level: 0)", "levels count from 1"),
        ("spawn_points: (monster: wolf, at: (0, 0), rank: Elit)", "did you mean \"Elite\"?"),
        ("spawn_points: (monster: wolf, at: (0, 0, 0))", "expected a point"),
        ("spawn_points: (monster: wolf, at: (0, 0), patrol: [[]])", "expected a point"),
        ("spawn_points: (monster: wolf, at: (0, 0), wander: 1, march: 2)", "only one of"),
        ("spawn_points: [(monster: 1, at: (0, 0), count: 4e6), (monster: 1, at: (0, 0))]", "limit of 4000000 units"),
        ("waves: (name: a, monster: wolf, at: (0, 0), times: 2)", "missing field `every`"),
        ("waves: (name: a, level: 2, spawns: (monster: wolf, at: (0, 0)))", "move it into each"),
    ] {
        assert_refused(&wolf("", sections), cause);
    }
    let factions: String = (0..31).map(|n| format!("f{n}: [],")).collect();
    assert_refused(&format!("(factions: {{{factions}}})"), "than the limit of 32");
}

#[test]
fn summons_cannot_multiply_without_bound() {
    let buds = "skills: (name: howl, effects: Summon(monster: wolf, cap: 1000))";
    assert!(Tables::parse(&wolf("skills: howl", buds)).is_ok());
    let ring = |length: u32, cap: u32| {
        let rules = |n| format!("rules: (list: (do: Summon(monster: {}, cap: {cap})))", (n + 1) % length);
        format!(
            "(monsters: [{}])",
            String::from_iter((0..length).map(|n| format!("(id: {n}, name: m{n}, {}),", rules(n))))
        )
    };
    assert!(Tables::parse(&ring(2, 1000)).is_ok() && Tables::parse(&ring(5, 9)).is_ok());
    assert!(Tables::parse(&ring(3, 100)).unwrap_err().to_string().contains("can reach 10100 units"));
    assert!(Tables::parse(&ring(6, 1)).unwrap_err().to_string().contains("deeper than the limit of 4"));

    let chain = |depth: u32, cap: u32| {
        let monsters: String = (0..depth).map(|n| format!("(id: {n}, name: m{n}, skills: s{n}),")).collect();
        let skills: String =
            (0..depth).map(|n| format!("(name: s{n}, effects: Summon(monster: {}, cap: {cap})),", n + 1)).collect();
        format!("(monsters: [{monsters} (id: {depth}, name: last)], skills: [{skills}])")
    };
    assert!(Tables::parse(&chain(4, 9)).is_ok());
    assert_refused(&chain(4, 10), "can reach 11110 units");
    assert_refused(&chain(5, 1), "deeper than the limit of 4");
}

#[test]
fn what_can_never_happen_is_a_warning() {
    let warnings = |fields, sections| {
        let tables = Tables::parse(&wolf(fields, sections)).unwrap();
        tables.warnings().iter().map(|warning| warning.field().unwrap().to_owned()).collect::<Vec<_>>()
    };
    assert_eq!(warnings("", "ranks: {Boss: {hp_max: 12}}"), ["ranks"]);
    assert_eq!(warnings("", "factions: {heroes: [bandits], bandits: []}"), ["factions"]);
    assert_eq!(warnings("", "factions: {heroes: [], monsters: []}"), [""; 0]);
    assert_eq!(warnings("ai: [101, 102]", ""), ["ai"]);
    assert_eq!(warnings("ai: [111, 111, 110, 112]", ""), ["ai", "ai"]);
    assert_eq!(warnings("ai: [111, 100, 112, 110]", ""), [""; 0]);
    assert_eq!(warnings("rules: (list: [(phase: [1, 2, 3], do: SetPhase(2))])", ""), ["phase"]);
    assert_eq!(warnings("", "effects: (name: a, duration: 0.5, damage: 1)"), ["duration"]);
    assert_eq!(warnings("", "waves: (start: 1, every: 5, monster: 1, at: (0, 0))"), ["every"]);
}

#[track_caller]
fn assert_warned(text: &str, cause: &str) {
    let tables = Tables::parse(text).expect(text);
    let warnings = tables.warnings();
    assert!(matches!(warnings, [only] if only.to_string().contains(cause)), "{text}\nwanted {cause}\n{warnings:?}");
}

#[test]
fn a_skill_that_its_monster_cannot_use_gets_a_warning() {
    let bolt = |fields| format!(r#"skills: [(name: "bolt", effects: Damage(5), {fields})]"#);
    assert_warned(&wolf(r#"skills: "bolt""#, &bolt("mana: 5")), "it can never use \"bolt\"");
    assert_warned(&wolf(r#"skills: "bolt", attack_range: 7"#, &bolt("range: 2")), "only on a target that comes to it");
    let able = wolf(r#"skills: "bolt", attack_range: 7, attrs: {"mp_max": 5}"#, &bolt("mana: 5, range: 7"));
    assert_eq!(Tables::parse(&able).unwrap().warnings(), []);
}

#[test]
fn other_languages_words_for_nothing_get_a_warning() {
    assert_warned(&wolf("prefab: null", ""), "write `None` for nothing");
    assert_warned(&wolf("attrs: ..", ""), "`..` means nothing here");
    assert_eq!(Tables::parse(&wolf(r#"prefab: "null""#, "")).unwrap().warnings(), []);
}

#[test]
fn one_mistake_gives_one_error_with_its_true_cause() {
    for class in ["300", "-1", "1.5", "\"healer\"", "[1, 2]"] {
        assert_refused(&wolf(&format!(r#"class: {class}, ai: ["call 1", "answer 1"]"#), ""), "field `class`");
    }
    assert_refused(&wolf(r#"prefab: "\u72fc""#, ""), "number in braces");
}
