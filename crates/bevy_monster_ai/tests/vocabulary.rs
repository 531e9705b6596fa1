//! `like`, the builder, and the combinations of words that make no sense.

use bevy_monster_ai::{
    Level, Rank, Section, Tables,
    build::{TablesBuilder, Value},
    input::Document,
};

/// What is said of a wolf with these fields, beside an effect `e` and a skill `s` that have these.
fn said(monster: &str, effect: &str, skill: &str) -> String {
    let skill = if skill.contains("effects:") { skill.into() } else { format!("effects: Damage(1), {skill}") };
    let text = format!(
        r#"(elements: "fire", effects: [(name: "e", {effect}), (name: "shield", absorb: 5)], skills: (name: "s", {skill}),
        monsters: (id: 1, name: "wolf", {monster}))"#
    );
    Tables::parse(&text).map_or_else(
        |error| error.to_string(),
        |tables| String::from_iter(tables.warnings().iter().map(|it| it.to_string())),
    )
}

#[track_caller]
fn assert_says(said: String, severity: &str, cause: &str) {
    assert!(said.lines().count() == 1 && said.contains(severity) && said.contains(cause), "wanted {cause}\n{said}");
}

#[test]
fn a_rule_that_makes_no_sense_is_told_why() {
    for (rule, severity, cause) in [
        ("do: Damage(hit: 0.5)", "error", "none does"),
        ("on: Aggro, when: HitBy(Magic), do: Dash", "error", "`HitBy` asks about the hit"),
        ("on: Hurt, when: HitBy(fyre), do: Dash", "error", "did you mean \"fire\""),
        ("do: To(Found, Dash)", "error", "finds a unit"),
        ("on: Spawn, when: Of(Found, Casting), do: Dash", "error", "finds a unit"),
        ("on: Begin, do: Dash", "error", "only an effect's rules"),
        ("on: Signal, do: Dash", "error", "one value in brackets"),
        ("when: Stacks(e, 2), do: Dash", "error", "never has more stacks than 1"),
        ("when: Has(nothing), do: Dash", "error", "unknown effect, tag or status"),
        ("when: Any([]), do: Dash", "error", "never holds"),
        ("target: Enemy(Custom(x)), do: Dash", "error", "only about the unit whose rule it is"),
        ("do: Damage(flat: (9, 3))", "error", "the least and then the most"),
        ("do: Damage(flat: 3, element: ice)", "error", "unknown element"),
        ("do: Dispel(magic)", "error", "unknown tag"),
        ("do: Chance(30, Dash)", "error", "write 0.3 for 30%"),
        ("do: After(1, [])", "error", "does nothing"),
        ("do: Field(effect: e, radius: 1)", "error", "missing field `duration`"),
        ("do: Field(effect: e, radius: 1, chain: 2, duration: 1)", "error", "only a skill's area"),
        ("do: Summon(monster: wolf, count: 3, cap_of_kind: 2)", "error", "at least 3"),
        ("do: Field(effect: shield, radius: 1, duration: 1)", "warning", "come back whole"),
        ("on: Signal(help), do: Dash", "warning", "no action sends"),
        ("on: Aggro, after: 3, do: Dash", "warning", "write `After(2, …)`"),
        ("on: Death, do: Become(wolf)", "warning", "does nothing for the dead"),
        ("do: Remove", "error", "name the effect"),
        ("do: As(Summons, As(Master, Dash))", "error", "inside another"),
        ("do: To(Summons, Despawn)", "warning", "`As(Summons, …)`"),
        ("do: To(Self, Push(2))", "warning", "does nothing to the actor itself"),
        ("on: Death, do: Heal(5)", "warning", "does nothing for the dead"),
        ("do: Emit(a)), (do: Emit(b)", "warning", "can never fire"),
        ("do: Threat(0)", "warning", "attack_type"),
        ("do: [Use(s), Heal(5)]", "warning", "`heal` falls on the enemy"),
    ] {
        assert_says(said(&format!("rules: (list: [({rule})])"), "", ""), severity, cause);
    }
}

#[test]
fn an_entry_that_makes_no_sense_is_told_why() {
    for (skill, severity, cause) in [
        ("area: (radius: 3, angle: 60, inner: 1)", "error", "one shape"),
        ("area: (radius: 3, length: 6, width: 1)", "error", "one shape"),
        ("area: (length: 6)", "error", "missing field `width`"),
        ("area: (radius: 3, inner: 3)", "error", "no room"),
        ("area: (radius: 3, angle: 0)", "error", "catch nobody"),
        ("area: (radius: 3, chain: 2, at_most: 2)", "error", "already says how many"),
        ("aim: Ground", "error", "no victim without an area"),
        ("area: (radius: 3, angle: 1.57)", "warning", "in degrees"),
        ("range: 9, area: (radius: 3, angle: 60)", "warning", "carries only 3"),
    ] {
        assert_says(said("", "", skill), severity, cause);
    }
    assert_says(said("", "damage: (hit: 1)", ""), "error", "triggered a rule");
    assert_says(said("", "absorb: (1, 2)", ""), "error", "one size");
    assert_says(said("", "rules: (list: (on: End, do: To(Self, Damage(9))))", ""), "warning", "harmful: true");
    assert_says(said("attack: [Damage(5), Heal(5)]", "", ""), "warning", "To(Self, Heal");
    assert_says(said("skills: s", "", "effects: Damage(hit: 1)"), "warning", "comes to 0");
    assert_says(said("immune: fire", "", ""), "error", "\"fire_resist\": 1");
    assert_says(said("immune: Stunn", "", ""), "error", "did you mean \"Stun\"");
    assert_says(said("attack: Heal(hit: 1)", "", ""), "error", "on: Attack");
    assert_eq!(said(r#"class: 255, ai: ["call 200", "answer 10"]"#, "", ""), "");
}

#[test]
fn like_merges_attributes_and_bonuses_and_replaces_the_rest_in_any_order() {
    let tables = Tables::parse(
        r#"(monsters: [
            (id: 3, name: "c", like: 2, faction: None),
            (id: 2, name: "b", like: "a", attrs: {"ap": 2}, extra: 7),
            (id: 1, name: "a", attrs: {"ap": 1, "def": 5}, faction: "heroes", extra: 6),
        ])"#,
    )
    .unwrap();
    let attr = |name| tables.attribute("c", name, Level::FIRST, &Rank::Normal).unwrap();
    assert_eq!((attr("ap"), attr("def"), tables.extra("c").unwrap()), (2.0, 5.0, Some(7)));
    assert_eq!(["b", "c"].map(|name| tables.faction(name).unwrap().name()), ["heroes", "monsters"]);
}

#[test]
fn like_cannot_go_round_or_on_for_ever() {
    let error = |text: &str| Tables::parse(text).unwrap_err().to_string();
    assert!(error("(skills: [(name: a, like: b, effects: []), (name: b, like: a)])").contains("a is like b is like a"));
    assert!(error("(effects: (name: a, like: a))").contains("circle"));
    assert!(error("(effects: [(name: abc), (name: b, like: abd)])").contains("did you mean \"abc\""));
    let line = String::from_iter((1..40).map(|n| format!("(name: e{n}, like: e{}),", n - 1)));
    assert!(error(&format!("(effects: [(name: e0), {line}])")).contains("deeper than the limit of 32"));
}

#[test]
fn an_old_attribute_or_section_by_a_new_name_stays_the_games() {
    let tables = Tables::parse(r#"(attributes: {"accuracy": (max: 200, default: 90)})"#).unwrap();
    assert_eq!((tables.attribute_bounds("accuracy"), tables.warnings().len()), (Some(0.0..=200.0), 1));
    assert_eq!(tables.names(Section::Attributes).filter(|name| *name == "accuracy").count(), 1);
    assert_eq!(Tables::parse(r#"(attributes: {"accuracy": (built_in: false)})"#).unwrap().warnings(), []);
    assert!(Tables::parse(r#"(attributes: {"luck": (built_in: true)})"#).is_err());

    let document = Document::parse("zone.ron", "(elements: (air: 1))").unwrap();
    let (tables, ()) = Tables::read(&document, &["elements"], |_, root| root.get("elements").map(|_| ())).unwrap();
    assert_eq!(tables.names(Section::Elements).count(), 0);
}

#[test]
fn builders_merge_and_any_text_stays_a_name() {
    let odd = "狼 \"one\"\\\n), (id: 9";
    let shared = Document::parse("shared.ron", r#"(effects: (name: "e"))"#).unwrap();
    let base = TablesBuilder::new()
        .document(shared.clone())
        .attribute(odd, Value::new())
        .rank("Tiny", Value::new().set("ap", 0.5));
    let beast =
        Value::named(odd).set("id", 1).set("talents", "e").attr(odd, 3).set("extra", Value::of(&(1, Some("x"))));
    let more = TablesBuilder::new()
        .document(shared)
        .faction("wild", &["heroes"])
        .monster(beast.set("attack", Value::word("Never")));
    let tables = base.merge(more).spawn_point(Value::new().set("monster", 1).set("at", (1, 2))).build().unwrap();
    let attr = |name| tables.attribute(odd, name, Level::FIRST, &Rank::named("tiny"));
    assert_eq!(
        (attr(odd), attr("ap"), tables.extra(1).unwrap()),
        (Some(3.0), Some(5.0), Some((1, Some("x".to_owned()))))
    );
    assert_eq!((tables.origins().count(), tables.files().len()), (1, 1));
}

#[test]
fn an_extra_of_any_length_is_kept_whole_wherever_it_stands() {
    let numbers = Vec::from_iter(0..2000);
    for fields in ["extra: X /* a */, scale: 2", "extra: Some(X) // b\n", "extra: X"] {
        let text =
            format!("(monsters: [(id: 1, name: a, {fields}), (id: 2, name: b)])").replace('X', &format!("{numbers:?}"));
        assert_eq!(Tables::parse(&text).unwrap().extra(1).unwrap(), Some(numbers.clone()));
    }
}

#[test]
fn a_built_extra_reads_back() {
    #[derive(serde::Serialize, serde::Deserialize, Debug, PartialEq)]
    #[serde(rename_all = "kebab-case")]
    enum Loot {
        WolfPelt,
        Purse { gold: u32 },
    }

    for (value, loot) in
        [(Value::of(&Loot::WolfPelt), Loot::WolfPelt), (Value::word("purse").set("gold", 3), Loot::Purse { gold: 3 })]
    {
        let tables =
            TablesBuilder::new().monster(Value::named("wolf").set("id", 1).set("extra", value)).build().unwrap();
        assert_eq!(tables.extra("wolf").unwrap(), Some(loot));
        assert!(tables.extra::<Loot>("wlof").is_err());
    }
}

#[test]
fn a_builder_gives_the_checks_of_a_file() {
    let wolf = || Value::named("wolf").set("id", 1);
    let error = |monster| TablesBuilder::new().monster(monster).build().unwrap_err();
    let in_a_file = Tables::parse(r#"(monsters: (id: 1, name: "wolf", view_rnage: 3))"#).unwrap_err();
    let built = error(wolf().set("view_rnage", 3));
    let [built, in_a_file] = [&built, &in_a_file].map(|error| &error.diagnostics()[0]);
    assert_eq!((built.suggestion(), built.field(), built.line()), (in_a_file.suggestion(), in_a_file.field(), None));
    assert!(error(wolf().attr("ap", f64::NAN)).to_string().contains("a finite number"));
    assert!(
        error(wolf().set("attack", Value::word("Dash), (")))
            .to_string()
            .contains(r#"in "wolf": in attack: "Dash), (" is not one word"#)
    );
    let slots = TablesBuilder::new().monster(wolf().set("ai", ["call any", "call 1"])).build().unwrap();
    assert_eq!(slots.warnings().len(), 1);
}
