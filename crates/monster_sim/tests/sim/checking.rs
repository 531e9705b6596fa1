use crate::workshop::{Workshop, says, wolf_and_hunter};

#[test]
fn tables_maps_and_scenarios_are_told_apart() {
    let shop = Workshop::with(&wolf_and_hunter(""));
    shop.write("t.ron", r#"(monsters: [(id: 1, name: "rat")])"#);
    shop.write("deep/cave.map", "..#\n...");
    shop.write("cave.txt", "..\n..");
    says(&shop.prints("check ."), &["s.ron: scenario", "t.ron: tables", "cave.map: map, 3 x 2"]);
    says(&shop.prints("check cave.txt"), &["map, 2 x 2"]);
    shop.refuses("check nowhere.ron", &["cannot read", "nowhere.ron"]);
}

#[test]
fn a_part_is_checked_with_the_set_that_includes_it() {
    let shop = Workshop::new();
    shop.write("set/index.ron", r#"(include: ["monsters.ron", "skills.ron"])"#);
    shop.write("set/monsters.ron", r#"(monsters: [(id: 1, name: "rat", skills: ["bite"])])"#);
    shop.write("set/skills.ron", r#"(skills: [(name: "bite", effects: Damage(1))])"#);
    assert_eq!(shop.prints("check set").lines().count(), 1);
    says(&shop.prints("check set/monsters.ron"), &["index.ron: tables"]);

    shop.write("set/skills.ron", "(skills: [");
    says(&shop.exits(2, "check set").1, &["skills.ron:", "1 error, 0 warnings"]);
}

#[test]
fn a_diagnostic_shows_the_place_the_line_and_the_near_miss() {
    let shop = Workshop::with("(\n  monsters: [(id: 1, name: \"狼\", veiw_range: 3)],\n)");
    let phrases =
        ["--> s.ron:2:33", "veiw_range: 3)],", "^^^^^^^^^^", "monster \"狼\"", "did you mean \"view_range\"?"];
    shop.refuses("check s.ron", &phrases);

    shop.write("s.ron", format!("(monsters: [(id: 1, name: \"rat\",{} veiw_range: 3)])", " ".repeat(1000)));
    shop.refuses("check s.ron", &["s.ron:1:1034"]);
}

#[test]
fn a_warning_does_not_fail_the_check() {
    let shop = Workshop::with(r#"(monsters: [(id: 1, name: "rat", ai: [100, 100])])"#);
    says(&shop.exits(0, "check s.ron").1, &["warning:", "s.ron:1:"]);
}

#[test]
fn a_spawn_whose_pack_is_a_slip_for_an_entry_gets_a_warning() {
    let warnings = |packs: [&str; 2]| {
        let spawns = packs.map(|pack| format!(r#"(monster: "rat", at: (0, 0), pack: "{pack}")"#)).join(",");
        let scenario =
            format!(r#"(duration: 1, monsters: [(id: 1, name: "rat")], packs: [(name: "gate")], spawns: [{spawns}])"#);
        Workshop::with(&scenario).exits(0, "check s.ron").1
    };
    says(&warnings(["gaet", "yard"]), &["warning:", r#"did you mean "gate"?"#]);
    assert!(!warnings(["gate", "gate2"]).contains("warning:"));
}

#[test]
fn each_mistake_in_a_scenario_exits_2_and_names_its_cause() {
    let script = |action: &str| format!("script: [(time: 1, action: {action})]");
    for (more, cause) in [
        ("sede: 1".into(), "did you mean \"seed\"?"),
        ("seed: 1，".into(), "full-width"),
        ("duration: 5".into(), "duplicate field"),
        (r#"map: Rows(["...", ".."])"#.into(), "ragged"),
        (r#"map: File("lost.map")"#.into(), "cannot read"),
        ("settings: (step: 0)".into(), "too small"),
        (r#"script: [(time: 9, action: Kill(unit: "wolf"))]"#.into(), "after the last step"),
        (script(r#"Hti(target: "wolf", damage: 1)"#), "did you mean \"Hit\"?"),
        (script(r#"Hit(target: "wolf", damage: NaN)"#), "finite"),
        (script(r#"Hit(target: "wolf", damage: -1)"#), "negative"),
        (script(r#"Hit(by: "huntr", target: "wolf", damage: 1)"#), "did you mean \"hunter\"?"),
        (script(r#"Walk(unit: "wolf", to: (1, 1), speed: 1)"#), "use `MoveTo`"),
        (script(r#"StartWave(wave: "horde")"#), "unknown wave"),
        (script("SetCell(cell: (1, 1), to: Wall)"), "no map"),
        (script("Spawn(monster: 2, at: (0, 0))"), "unknown monster id 2"),
        (script("Spawn(monster: 1, at: (0, 0), level: 0)"), "level 0"),
        (script(r#"Spawn(label: "hunter", monster: 1, at: (0, 0))"#), "duplicate label"),
        (script(r#"Spawn(label: "a#1", monster: 1, at: (0, 0))"#), "cannot hold `#`"),
    ] {
        let shop = Workshop::with(&wolf_and_hunter(&more));
        shop.refuses("check s.ron", &["s.ron:6:", cause]);
        shop.refuses("run s.ron", &["s.ron:6:", cause]);
    }
}

#[test]
fn a_scenario_past_a_limit_is_refused_before_it_runs() {
    let expectations = "(time: 0, count: 0),".repeat(2001);
    for (fields, cause) in [
        ("duration: 600000", "1200000 steps; the limit is 1000000"),
        ("duration: 1, spawns: [(monster: 1, at: (0, 0), count: 500001)]", "the limit is 500000"),
        ("duration: 1, spawn_points: [(monster: 1, at: (0, 0), count: 4000000)]", "spawns 4000000 units"),
        (
            "duration: 99, waves: [(start: 0, times: 9999, every: 1, monster: 1, at: (0, 0), count: 9000)]",
            "900000 units",
        ),
        ("duration: 9000, spawns: [(monster: 1, at: (0, 0), count: 90000)]", "1000000000 unit-steps"),
        (&format!("duration: 1, expect: [{expectations}]"), "the limit is 2000"),
    ] {
        Workshop::with(&format!(r#"(monsters: [(id: 1, name: "ant")], {fields})"#)).refuses("run s.ron", &[cause]);
    }
}

#[test]
fn a_scenario_plays_the_same_however_it_is_saved() {
    let clean = wolf_and_hunter("seed: 2,").replace("hunter", "猎人");
    let shop = Workshop::with(&clean);
    let expected = shop.prints("run s.ron --states -");
    let utf16 = |order: fn(u16) -> [u8; 2]| format!("\u{FEFF}{clean}").encode_utf16().flat_map(order).collect();
    let edits = [("\n", " // 注释\r\n"), ("Scenario(", "\u{FEFF}("), ("(1, 0)", "[1.0, 0.0,]"), ("2,", "Some(2.0),")];
    let edited = edits.map(|(from, to)| clean.replace(from, to).into_bytes());
    for bytes in edited.into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        shop.write("副本 (1)/场 景.ron", bytes);
        assert_eq!(shop.prints("run 副本~(1)/场~景.ron --states -"), expected);
    }
    shop.write("gbk.ron", b"(duration: 1) // \xC0\xC7");
    shop.refuses("run gbk.ron", &["save the file as UTF-8"]);
}
