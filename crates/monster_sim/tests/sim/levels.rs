use crate::workshop::{Workshop, json_lines, says};

const TABLES: &str =
    r#"(monsters: [(id: 1, name: "wolf", attrs: {"hp_max": 20}), (id: 2, name: "knight", faction: "heroes")])"#;
const CAVE: &str = r#"<map width="3" height="2" tilewidth="8" tileheight="8">
    <layer name="Rock" width="3" height="2"><data encoding="csv">1,0,0,0,0,0</data></layer>
    <objectgroup><object id="4" type="wolf" x="20" y="12"/><object id="5" type="chest" x="4" y="12"/></objectgroup></map>"#;
const CAVE_MAP: &str = r#"map: File(path: "cave.tmx", walls: Layer("Rock"))"#;

fn with_scenario(fields: &str) -> Workshop {
    let shop = Workshop::with(&format!(r#"(include: "t.ron", duration: 20, {fields})"#));
    shop.write("t.ron", TABLES);
    shop.write("cave.tmx", CAVE);
    shop.write("cave.ron", format!("({CAVE_MAP})"));
    shop
}

#[test]
fn map_prints_the_rows_and_lists_the_spawn_points_apart() {
    let shop = with_scenario(&format!(r#"{CAVE_MAP}, sites: [(name: "deep", file: "cave.ron")]"#));
    for arguments in [
        "s.ron",
        "s.ron --site deep",
        "cave.ron --tables t.ron",
        r#"cave.tmx --with walls:Layer("Rock") --tables t.ron"#,
    ] {
        let (rows, spawns) = shop.exits(0, &format!("map {arguments}"));
        assert_eq!(rows, "#..\n...\n");
        says(&spawns, &["wolf at (2.5, 0.5)", "cave#4", "1 spawn point"]);
    }
    says(&shop.exits(0, "map cave.ron").1, &["1 chest, 1 wolf"]);
    shop.refuses("map cave.tmx", &["no walls", "\"Rock\""]);
    shop.refuses("map t.ron", &["has no map"]);
}

#[test]
fn check_takes_a_level_with_the_options_that_its_users_give_it() {
    let shop = with_scenario(CAVE_MAP);
    says(&shop.prints("check ."), &["s.ron: scenario"]);
    says(&shop.prints("check cave.ron --tables t.ron"), &["site, 3 x 2 cells, 1 spawn point"]);
    shop.write("cave.ron", r#"(map: File(path: "cave.tmx", walls: [], monsters: {"chest": "wlof"}))"#);
    shop.refuses("check cave.ron --tables t.ron", &["cave.ron:1:", "did you mean \"wolf\""]);
}

#[test]
fn the_trace_and_the_states_say_which_site_a_unit_is_in() {
    let shop = with_scenario(
        r#"sites: [(name: "deep", file: "cave.ron")], players: [(label: "p", at: (0.5, 0.5))],
        script: [(time: 1, action: Teleport(unit: "p", to: (1.5, 0.5), site: "deep"))]"#,
    );
    shop.prints("run s.ron --trace trace.jsonl --states states.jsonl");
    let (trace, states) = (json_lines(&shop.read("trace.jsonl")), json_lines(&shop.read("states.jsonl")));
    assert_eq!((&trace[0]["event"], &trace[0]["site"]), (&"spawned".into(), &"deep".into()));
    assert_eq!((&trace[1]["event"], &trace[1]["site"]), (&"site_changed".into(), &"deep".into()));
    let sites =
        Vec::from_iter(states.iter().filter(|state| state["unit"] == "p").take(3).map(|state| state["site"].as_str()));
    assert_eq!(sites, [None, None, Some("deep")]);
    says(&shop.prints("run s.ron --explain p"), &["moves to the site deep"]);
}

#[test]
fn leaving_an_unloaded_site_is_a_move_in_a_resumed_run_too() {
    for to in ["main", "a"] {
        let shop = with_scenario(&format!(
            r#"sites: [(name: "a")], players: [(label: "p", at: (0, 0), site: "a")],
            script: [(time: 0.5, action: UnloadSite(site: "a")), (time: 1, action: LoadSite(site: "a")),
                (time: 2, action: Teleport(unit: "p", to: (0, 0), site: "{to}"))],
            expect: [(time: 2, event: "site_changed", unit: "p")]"#
        ));
        shop.prints("run s.ron --save-at 1.5 --save s.save");
        shop.prints("run s.ron --resume s.save");
    }
}

#[test]
fn a_fault_in_a_property_names_its_object() {
    let shop = with_scenario(CAVE_MAP);
    let property = r#"y="12"><properties><property name="level" value="3-5"/></properties></object>"#;
    shop.write("cave.tmx", CAVE.replacen(r#"y="12"/>"#, property, 1));
    let (out, errors) = shop.exits(0, "check s.ron");
    says(&(out + &errors), &["cave#4", "\"level\"", "3-5"]);
}

#[test]
fn a_sweep_reaches_the_monsters_of_a_level_and_of_a_site() {
    for fields in [CAVE_MAP, r#"sites: [(name: "deep", file: "cave.ron")]"#] {
        let site = if fields == CAVE_MAP { "main" } else { "deep" };
        let shop =
            with_scenario(&format!(r#"{fields}, spawns: [(monster: "knight", at: (1.5, 0.5), site: "{site}")]"#));
        let table = shop.prints("sweep s.ron --levels 1,9 --seeds 1");
        says(&table, &["100%", " 0%"]);
    }
}

#[test]
fn a_scenarios_own_spawns_have_choices_too() {
    let shop = with_scenario(
        r#"spawns: [(monster: OneOf(["wolf", "knight"]), level: (1, 3), count: 40, at: (0, 0), area: (90, 2))],
        expect: [(time: 0, monster: "wolf", count: (10, 30))]"#,
    );
    shop.prints("run s.ron");
}

#[test]
fn mistakes_with_sites_are_found_before_the_run() {
    for (fields, phrase) in [
        (r#"sites: [(name: "a"), (name: "a")]"#, "already a site"),
        (r#"sites: [(name: "a", file: "gone.ron")]"#, "cannot read"),
        (r#"sites: [(name: "a", spawn_points: [(monster: "wlof", at: (0, 0))])]"#, "unknown monster"),
        (r#"sites: [(name: "deep")], players: [(label: "p", at: (0, 0), site: "deap")]"#, "did you mean \"deep\""),
        (r#"sites: [(name: "a")], script: [(time: 1, action: StartWave(wave: "raid", site: "a"))]"#, "unknown wave"),
        (r#"script: [(time: 1, action: UnloadSite(site: "main"))]"#, "always there"),
        (r#"script: [(time: 1, action: AddSpawnPoint(point: (monster: "wolf", at: (0, 0))))]"#, "needs a `name`"),
        (r#"script: [(time: 1, action: RemoveSpawnPoint(name: "den"))]"#, "unknown spawn point"),
    ] {
        with_scenario(fields).refuses("check s.ron", &[phrase]);
    }
}
