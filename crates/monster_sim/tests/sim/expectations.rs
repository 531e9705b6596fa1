use monster_sim::Scenario;

use crate::workshop::{Workshop, says, wolf_and_hunter};

fn expecting(line: &str) -> String {
    wolf_and_hunter(&format!("expect: [{line}]"))
}

#[test]
fn a_failed_expectation_shows_its_line_both_sides_and_the_reasons() {
    let shop = Workshop::with(&expecting(r#"(time: 1, unit: "wolf", target: None)"#));
    let (_, errors) = shop.exits(1, "run s.ron --trace trace.jsonl");
    says(&errors, &["s.ron:6", "expected: wolf with no target", "actual:   wolf with target hunter", "it saw hunter"]);
    says(&shop.read("trace.jsonl"), &[r#""t":4.0"#]);
}

#[test]
fn every_kind_of_expectation_can_fail() {
    let facts = [
        "exists: false",
        r#"target: "wolf""#,
        "state: Back",
        "combat: false",
        "slot: 0",
        "hp: 99",
        "hp: Below(100)",
        "hp: Above(100)",
        "hp: AtLeast(101)",
        "hp: AtMost(99)",
        "hp: (1, 99)",
        "hp_fraction: 0.5",
        "mp: 1",
        r#"attrs: {"ap": 11}"#,
        "at: (5, 5), within: 1",
        "x: 9",
        "y: 9",
        r#"effect: "burn""#,
        "phase: 2",
        "hp: 100, combat: false",
    ];
    let others = [
        r#"(throughout: All, unit: "hunter", hp: Above(70))"#,
        r#"(sometime: (1, 4), unit: "hunter", hp: 100)"#,
        r#"(never: All, unit: "hunter", hp: Below(70))"#,
        r#"(time: 1, unit: "wolf#1", combat: false)"#,
        r#"(time: 1, monster: "wolf", count: 2)"#,
        r#"(time: 1, faction: "heroes", count: 2)"#,
        r#"(time: 1, summons_of: "wolf", count: AtLeast(1))"#,
        "(sometime: All, event: Died)",
        "(never: All, event: Attacked)",
        "(time: 0.5, event: Attacked)",
        "(sometime: All, event: Attacked, count: 4)",
        r#"(sometime: All, event: Attacked, unit: "hunter")"#,
        r#"(sometime: All, event: Attacked, other: "wolf")"#,
        r#"(sometime: All, event: Damaged, monster: "wolf")"#,
        r#"(sometime: All, event: Damaged, name: "burn")"#,
        "(sometime: All, event: TargetChanged, reason: Taunted)",
    ];
    let facts = facts.map(|fact| format!(r#"(time: 1, unit: "wolf", {fact})"#));
    for line in facts.iter().map(String::as_str).chain(others) {
        let failure = Scenario::parse(&expecting(line)).unwrap().verify().expect_err(line);
        says(&failure.to_string(), &["1 of 1 expectation failed"]);
    }
}

#[test]
fn an_expectation_that_could_test_nothing_is_refused_where_it_stands() {
    for (line, phrase) in [
        (
            r#"(time: 1, unit: "wlof", hp: 1)"#,
            r#"6:30: error: field `unit`: unknown unit "wlof"; did you mean "wolf"?"#,
        ),
        (r#"(time: 1, unit: "wolf#0", hp: 1)"#, "unknown unit"),
        (r#"(time: 5, unit: "wolf", hp: 1)"#, "after the last step"),
        (r#"(never: (1.1, 1.4), unit: "wolf", hp: 1)"#, "no step falls"),
        (r#"(unit: "wolf", hp: 1)"#, "does not say when"),
        (r#"(time: 1, never: All, unit: "wolf", hp: 1)"#, "only one of"),
        (r#"(time: 1, unit: "wolf")"#, "expects nothing"),
        (r#"(time: 1, unit: "wolf", effect: [])"#, "expects nothing"),
        (r#"(time: 1, unit: "wolf", attrs: {})"#, "expects nothing"),
        (r#"(time: 1, unit: "wolf", within: 2)"#, "missing field `at`"),
        (r#"(time: 1, unit: "wolf", hp: 1, count: 1)"#, "no such field"),
        (r#"(time: 1, unit: "wolf", hp: (9, 1))"#, "least and then the most"),
        ("(never: All, event: Dide)", r#"did you mean "died"?"#),
        (r#"(never: All, event: SkillUsed, name: "bite")"#, "unknown skill"),
        (r#"(never: All, event: RuleFired, name: "rage")"#, "unknown rule"),
        (r#"(never: All, event: Emitted, name: "roar")"#, "unknown emitted event"),
        (r#"(never: All, event: Arrived, other: "wolf")"#, "cannot be told by"),
        ("(throughout: All, event: Died)", "does not last"),
    ] {
        says(&Scenario::parse(&expecting(line)).expect_err(line).to_string(), &[phrase]);
    }
}
