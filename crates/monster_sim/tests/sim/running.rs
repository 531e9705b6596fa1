use crate::workshop::{Workshop, fixture, json_lines, says, wolf_and_hunter};

#[test]
fn the_demo_tells_a_fight_and_sums_it_up() {
    says(&Workshop::new().prints("run"), &["calls any ally", "answers", "chief is killed by", "dealt", "knight"]);
}

#[test]
fn states_are_one_line_for_each_unit_after_each_step() {
    let states = Workshop::with(&wolf_and_hunter("")).prints("run s.ron --states -");
    assert_eq!(
        states.lines().next().unwrap(),
        r#"{"t":0.0,"unit":"wolf","pos":[0.1,0.0],"leg":[],"hp":100.0,"state":"normal","combat":true,"target":"hunter","slot":null}"#
    );
    let order: Vec<_> = json_lines(&states).iter().map(|line| format!("{} {}", line["t"], line["unit"])).collect();
    let steps = (0..=8).map(|step| f64::from(step) / 2.0);
    assert_eq!(order, Vec::from_iter(steps.flat_map(|t| ["wolf", "hunter"].map(|unit| format!("{t:?} {unit:?}")))));
}

#[test]
fn every_event_in_the_trace_has_a_label_and_a_reason() {
    let shop = Workshop::new();
    let output = shop.command("run --trace -").arg(fixture("scenario.ron")).output().unwrap();
    let trace = String::from_utf8(output.stdout).unwrap();
    for event in json_lines(&trace) {
        assert!(event["t"].is_f64() && event["unit"].is_string() && event["reason"].is_string(), "{event}");
    }
    says(&trace, &[r#"{"t":2.5,"event":"target_changed","unit":"a","target":"q","reason":"taunted"}"#]);
}

#[test]
fn the_seed_alone_decides_the_rolls() {
    let shop = Workshop::with(&wolf_and_hunter("seed: 3"));
    let trace = |options: &str| shop.prints(&format!("run s.ron --trace - {options}"));
    assert_eq!(trace("--threads 1"), trace("--seed 3"));
    assert!((4..8).any(|seed| trace(&format!("--seed {seed}")) != trace("--seed 3")));
}

#[test]
fn a_crowd_large_enough_for_threads_fights_the_same_on_any_number() {
    let shop = Workshop::with(
        r#"(duration: 1.5, monsters: [(id: 1, name: "ant", attrs: {"critical": 0.5})], spawns: [
            (monster: 1, count: 1200, at: (0, 0), area: 50),
            (monster: 1, count: 1200, at: (0, 0), area: 50, faction: "heroes"),
        ])"#,
    );
    let account = shop.prints("run s.ron --threads 1 --states one");
    assert!(account.lines().count() < 130, "{account}");
    assert_eq!(shop.prints("run s.ron --threads 3 --states three"), account);
    assert!(shop.read("one") == shop.read("three"));
}

#[test]
fn explain_tells_one_units_decisions() {
    let shop = Workshop::with(&wolf_and_hunter(r#"script: [(time: 1, action: Despawn(unit: "hunter"))]"#));
    let story = shop.prints("run s.ron --explain wolf");
    says(
        &story,
        &["0.0 s  wolf targets hunter, because it saw hunter.", "drops its target, because its target is gone"],
    );
    assert!(story.lines().all(|line| line.contains(" s  wolf ")), "{story}");
    shop.refuses("run s.ron --explain wlof", &[r#"did you mean "wolf"?"#]);
    shop.refuses("run s.ron --explain wolf#9", &["no unit \"wolf#9\" appears"]);
}

#[test]
fn a_script_line_for_a_unit_that_is_not_there_is_skipped_with_a_warning() {
    let shop = Workshop::with(&wolf_and_hunter(r#"script: [(time: 1, action: Kill(unit: "wolf#1"))]"#));
    says(&shop.exits(0, "run s.ron").1, &["warning: at 1 s", "no unit \"wolf#1\""]);
}

#[test]
fn init_writes_files_that_pass_check_run_and_sweep_and_replaces_none() {
    let shop = Workshop::new();
    shop.prints("init 我的~lab");
    assert_eq!(shop.exits(0, "check 我的~lab").1, "");
    says(&shop.prints("run 我的~lab/scenario.ron"), &["4 expectations held"]);
    says(&shop.prints("sweep 我的~lab/scenario.ron --seeds 2"), &["100%"]);
    shop.write("我的 lab/cave.map", "mine");
    shop.refuses("init 我的~lab", &["already exists"]);
    assert_eq!(shop.read("我的 lab/cave.map"), "mine");
}

#[test]
fn explain_says_why_a_skill_was_not_used() {
    let shop = Workshop::with(
        r#"(
            duration: 4,
            skills: [(name: "bolt", mana: 5, effects: Damage(5)), (name: "kick", effects: Damage(5))],
            monsters: [(id: 1, name: "mage", profession: Mage, skills: ["bolt", "kick"])],
            spawns: [(label: "mage", monster: "mage", at: (0, 0))],
            players: [(label: "hunter", at: (5, 0))],
        )"#,
    );
    let account = shop.prints("run s.ron --explain mage");
    says(&account, &["does not use bolt", "mana", "does not use kick", "out of reach"]);
    assert_eq!(account.matches("does not use").count(), 2, "{account}");
    says(&shop.exits(0, "check s.ron").1, &["it can never use \"bolt\""]);
}
