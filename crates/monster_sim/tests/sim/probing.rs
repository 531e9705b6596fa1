//! `probe`, and the scenarios that are `based_on` another file.

use fastrand::Rng;

use crate::workshop::{Workshop, says};

const STUBBORN: &str = r#"(monsters: [
    (id: 1, name: "wolf"),
    (id: 2, name: "Stubborn \"Mule\"/..", attrs: {"hp_max": 5000}, leash: (give_up_after: Never)),
])"#;

#[test]
fn it_finds_the_kill_on_a_monster_that_never_gives_up_and_writes_a_scenario_that_shows_it() {
    let shop = Workshop::with(STUBBORN);
    let (out, _) = shop.exits(1, "probe s.ron --tries 4");
    says(&out, &["free kill: Stubborn", "standing where it cannot reach", "2 monsters probed"]);
    assert!(!out.contains("wolf"), "{out}");

    let kill = "free-kills/stubborn__mule_____perch.ron";
    says(&shop.prints(&format!("run {kill}")), &["prey is killed by player"]);
    // It reads the designer's own tables, so it shows when they have been mended.
    shop.write("s.ron", STUBBORN.replace("Never", "3"));
    shop.exits(1, &format!("run {kill}"));
    says(&shop.prints(&format!("probe {kill} --tries 4")), &["no free kill"]);
}

#[test]
fn it_finds_the_kill_on_a_monster_that_softens_hits_and_heals() {
    let troll = r#"(monsters: [(id: 1, name: "troll", attrs: {"hp_max": 5000, "hp_regen": 300, "damage_taken": -0.5},
        leash: (give_up_after: Never))])"#;
    says(&Workshop::with(troll).exits(1, "probe s.ron --tries 4").0, &["free kill: troll"]);
}

#[test]
fn it_finds_a_perch_on_the_map_where_a_spawn_point_stands() {
    let shop = Workshop::with(
        r#"(duration: 1, settings: (leash: false, give_up_after: Never),
        map: Rows(["........~..", "........~..", "........~.."]),
        monsters: [(id: 1, name: "wolf")],
        spawn_points: [(monster: "wolf", count: 2, at: (2.5, 1.5), level: 3, rank: Elite, pack: "den", wander: 1)])"#,
    );
    says(&shop.exits(1, "probe s.ron --tries 4 --out found/here --html").0, &["wolf at (2.5, 1.5)", "wolf_perch.html"]);
    says(&shop.read("found/here/wolf_perch.html"), &["a free kill: wolf", "is killed by player", "8.1~10.1~"]);
    says(&shop.read("found/here/wolf_perch.ron"), &[r#"level: 3, rank: "Elite", pack: "den", wander: 1"#, "count: 1"]);
    shop.prints("run found/here/wolf_perch.ron");
}

#[test]
fn its_findings_depend_on_the_seed_and_not_on_the_threads() {
    let shop = Workshop::with(STUBBORN);
    let found = |options: &str| {
        let (out, _) = shop.exits(1, &format!("probe s.ron --tries 4 {options}"));
        (out, shop.read("free-kills/stubborn__mule_____perch.ron"))
    };
    assert_eq!(found("--threads 1"), found("--threads 3"));
    assert_ne!(found("--seed 1").1, found("--seed 2").1);
}

#[test]
fn fair_wins_are_not_reported() {
    let shop = Workshop::with(
        r#"(duration: 1, settings: (give_up_after: Never),
        monsters: [
            (id: 1, name: "totem", move_speed: 0), (id: 2, name: "sheep", attrs: {"ap": 0}), (id: 3, name: "creep"),
            (id: 4, name: "patient", leash: (give_up_after: 90)),
        ],
        spawns: [(monster: "creep", at: (0, 0), march: 90)])"#,
    );
    let out = shop.prints("probe s.ron --tries 3");
    says(&out, &["totem cannot move", "sheep does no harm", "creep marches", "1 monster probed", "no free kill"]);
    assert_eq!(shop.listing(), ["s.ron"]);
}

fn has_no_free_kill(fields: &str, tries: u32) {
    let shop = Workshop::with(&format!("(duration: 1, {fields})"));
    says(&shop.prints(&format!("probe s.ron --tries {tries}")), &["no free kill"]);
}

fn pair_has_no_free_kill(orc: &str, mate: &str) {
    let monsters = format!(r#"monsters: [(id: 1, name: "orc", {orc}), (id: 2, name: "mate", {mate})]"#);
    let spawns = r#"spawns: [(monster: "orc", at: (0, 0), pack: "den"), (monster: "mate", at: (1, 0), pack: "den")]"#;
    has_no_free_kill(&format!("{monsters}, {spawns}"), 20);
}

#[test]
fn a_harmless_member_does_not_keep_its_pack_from_giving_up() {
    pair_has_no_free_kill("track_range: 3", "profession: Support, attack: Never");
    pair_has_no_free_kill("search_time: 3, track_range: 3, view_range: 2", "track_range: 3, attack: Never");
}

#[test]
fn a_member_that_never_uses_its_one_way_to_do_harm_does_not_keep_its_pack_from_giving_up() {
    for rule in ["on: Death", "when: HealthBelow(0.3)"] {
        pair_has_no_free_kill("track_range: 3", &format!("attack: Never, rules: [(list: [({rule}, do: Damage(5))])]"));
    }
}

#[test]
fn the_stairs_do_not_renew_the_search_of_a_member_of_a_pack() {
    pair_has_no_free_kill("search_time: 3, track_range: 3", "search_time: 8, track_range: 1, view_range: 2");
}

#[test]
fn a_member_that_goes_to_look_has_taken_notice_of_a_pull() {
    pair_has_no_free_kill("search_time: 3, track_range: 8", "search_time: 3, track_range: 3, view_range: 2");
}

#[test]
fn a_searcher_cannot_be_led_round_a_pillar_for_ever() {
    let yard = r#"map: Rows(["......", "......", "..##..", "..##..", "......", "......"]),
        spawns: [(monster: "orc", at: (0.5, 0.5))]"#;
    for orc in ["search_time: 1", "search_time: 12", "search_time: 1, rules: [(list: [(do: KeepDistance(4))])]"] {
        has_no_free_kill(&format!(r#"{yard}, monsters: [(id: 1, name: "orc", move_speed: 2, {orc})]"#), 40);
    }
}

#[test]
fn bad_arguments_are_refused() {
    let shop = Workshop::with(STUBBORN);
    shop.write("empty.ron", "()");
    shop.refuses("probe s.ron --monsters wlof", &["unknown monster", "wolf"]);
    shop.refuses("probe s.ron --out s.ron", &["not a folder"]);
    shop.refuses("probe keep.tmx", &["keep.tmx is a map", "give a scenario"]);
    shop.refuses("probe empty.ron", &["no monster"]);
    shop.refuses("probe missing.ron", &["missing.ron"]);
}

#[test]
fn a_scenario_that_is_based_on_a_file_has_its_tables_and_none_of_its_units() {
    let shop = Workshop::new();
    shop.write("zone/all.ron", r#"(monsters: [(id: 1, name: "wolf")], spawn_points: [(monster: 1, at: (0, 0))])"#);
    let scenario = |base: &str, more: &str| format!(r#"(based_on: "{base}", duration: 1, {more})"#);
    shop.write("s.ron", scenario("zone/all.ron", "spawns: [(monster: 1, at: (0, 0))], expect: [(time: 1, count: 1)]"));
    shop.prints("run s.ron");
    shop.refuses("run s.ron --trace s.ron", &["input"]);
    shop.refuses("run s.ron --trace zone/all.ron", &["input"]);
    for (text, phrase) in [
        (scenario("t.ron", ""), "another scenario is based on this one"),
        (scenario("nowhere.ron", ""), "nowhere.ron"),
        (scenario("zone/all.ron", r#"monsters: [(id: 2, name: "bear")]"#), "no tables of its own"),
        (scenario("zone/all.ron", r#"kit: (effects: [(name: "burn")])"#), "already have a \"burn\""),
        ("(duration: 1, kit: (effects: []))".into(), "only a scenario with `based_on`"),
    ] {
        shop.write("t.ron", text);
        shop.refuses("check t.ron", &[phrase]);
    }
}

#[test]
fn the_bestiary_has_no_free_kill_on_open_ground_or_in_the_keep() {
    let assets = concat!(env!("CARGO_MANIFEST_DIR"), "/../../assets");
    let (zone, map) = (format!("{assets}/zones/arena.ron"), format!("{assets}/maps/keep.map"));
    let shop = Workshop::with(&format!("(duration: 1, include: {zone:?}, map: File({map:?}))"));
    shop.write("open.ron", format!("(include: {:?})", format!("{assets}/tables/index.ron")));
    for file in ["s.ron", "open.ron"] {
        says(&shop.prints(&format!("probe {file} --tries 1 --places 1")), &["no free kill"]);
    }
}

/// Pillars and ponds, and four monsters with random numbers, some in a pack and some on patrol.
fn random_world(rng: &mut Rng) -> String {
    let mut rows = vec![vec!['.'; 40]; 40];
    for _ in 0..rng.usize(5..40) {
        let (x, y, cell) = (rng.usize(..36), rng.usize(..36), rng.choice(['#', '#', '~', '%']).unwrap());
        let (width, height) = (rng.usize(1..5), rng.usize(1..5));
        rows[y..y + height].iter_mut().for_each(|row| row[x..x + width].fill(cell));
    }
    let rows: Vec<String> = rows.into_iter().map(String::from_iter).collect();
    let (mut monsters, mut spawns) = (String::new(), String::new());
    for id in 0..4 {
        let mut pick = |choices: &[&'static str]| *rng.choice(choices).unwrap();
        monsters += &format!(
            r#"(id: {id}, name: "m{id}", move_speed: {}, radius: {}, attack_range: {}, attack_cooldown: {}, track_range: {}, {} {}),"#,
            pick(&["2", "3", "4.5", "8"]),
            pick(&["0.3", "0.4", "0.9"]),
            pick(&["0", "1.5", "1.5", "6"]),
            pick(&["0.3", "1", "2.5"]),
            pick(&["5", "15", "30"]),
            pick(&["", "", "moves: Fly,", "search_time: 3,", "search_time: 8, view_angle: 90,"]),
            pick(&[
                "",
                "wind_up: 1",
                "aggressive: false",
                "steer_only: true",
                "attack: Never",
                r#"attack_type: "threat""#
            ]),
        );
        let habit = pick(&["", r#"pack: "p""#, "wander: 3", "patrol: [(9, 9), (30, 30)]"]);
        spawns += &format!("(monster: {id}, at: ({}, {}), {habit}),", rng.u8(8..32), rng.u8(8..32));
    }
    let settings = format!("settings: (solid: {})", rng.bool());
    format!(
        "(duration: 1, {settings}, seed: {}, map: Rows({rows:?}), monsters: [{monsters}], spawns: [{spawns}])",
        rng.u8(..)
    )
}

#[test]
fn no_trick_works_in_random_worlds() {
    for seed in 0..std::env::var("PROBED_WORLDS").map_or(3, |count| count.parse().unwrap()) {
        let world = random_world(&mut Rng::with_seed(seed));
        println!("{world}");
        says(&Workshop::with(&world).prints("probe s.ron --tries 3"), &["no free kill"]);
    }
}

#[test]
fn it_knows_where_a_flier_and_a_swimmer_can_go() {
    let moat = ["......~~~~......"; 6];
    for (moves, x, is_free) in [("Walk", 2, true), ("Fly", 2, false), ("Swim", 7, true)] {
        let shop = Workshop::with(&format!(
            r#"(duration: 1, map: Rows({moat:?}), spawns: [(monster: 1, at: ({x}, 3))],
            monsters: [(id: 1, name: "m", moves: {moves}, track_range: 99, leash: (give_up_after: Never))])"#
        ));
        // One that never gives up can always be shot from hiding.
        let verdict = shop.exits(1, "probe s.ron").0;
        assert_eq!(verdict.contains("by standing where it cannot reach"), is_free, "{verdict}");
    }
}

#[test]
fn it_finds_a_kill_by_the_stairs_from_hiding_and_by_a_field_on_tables_that_allow_one() {
    for (trick, fields) in [
        ("stairs", "leash: (give_up_after: Never)"),
        ("hide", "leash: (give_up_after: Never)"),
        ("field", "track_range: 1, leash: (heal: false)"),
    ] {
        let shop = Workshop::with(&format!(r#"(monsters: [(id: 1, name: "m", {fields})])"#));
        shop.exits(1, "probe s.ron --tries 8");
        let kill = format!("free-kills/m_{trick}.ron");
        says(&shop.prints(&format!("run {kill}")), &["prey is killed by player"]);
        shop.write("s.ron", r#"(monsters: [(id: 1, name: "m")])"#);
        shop.exits(1, &format!("run {kill}"));
        says(&shop.prints(&format!("probe {kill} --tries 4")), &["no free kill"]);
    }
}
