//! `--save-at`, `--save` and `--resume`.

use crate::workshop::{Workshop, fixture, json_lines, says, wolf_and_hunter};

/// The lines of the steps after `time`.
fn after(time: f64, lines: &str) -> Vec<serde_json::Value> {
    json_lines(lines).into_iter().filter(|line| line["t"].as_f64().unwrap() > time).collect()
}

fn siege() -> Workshop {
    Workshop::with(&std::fs::read_to_string(fixture("siege.ron")).unwrap())
}

#[test]
fn a_resumed_run_has_the_lines_of_the_whole_one_from_there_on() {
    let shop = siege();
    shop.prints("run s.ron --seed 9 --states whole.states --trace whole.trace");
    for time in [0.0, 3.0, 5.5, 12.0, 30.0] {
        shop.prints(&format!("run s.ron --seed 9 --save-at {time} --save fight.save"));
        shop.prints("run s.ron --resume fight.save --states rest.states --trace rest.trace");
        assert_eq!(json_lines(&shop.read("rest.states")), after(time, &shop.read("whole.states")), "from {time} s");
        assert_eq!(json_lines(&shop.read("rest.trace")), after(time, &shop.read("whole.trace")), "from {time} s");
    }
}

#[test]
fn a_save_of_format_1_still_goes_on_as_its_fight_did() {
    let shop = siege();
    shop.write("old.save", std::fs::read(fixture("siege.save")).unwrap());
    let (whole, rest) = (shop.prints("run s.ron --states -"), shop.prints("run s.ron --resume old.save --states -"));
    assert_eq!(json_lines(&rest), after(6.0, &whole));
}

#[test]
fn a_resumed_run_can_be_saved_again_explained_and_given_other_rolls() {
    let shop = siege();
    shop.prints("run s.ron --save-at 1.2 --save first.save");
    shop.prints("run s.ron --resume first.save --save-at 9 --save second.save");
    let (whole, rest) = (shop.prints("run s.ron --trace -"), shop.prints("run s.ron --resume second.save --trace -"));
    assert_eq!(json_lines(&rest), after(9.0, &whole));
    assert_ne!(shop.prints("run s.ron --resume second.save --seed 1 --trace -"), rest);
    says(&shop.prints("run s.ron --resume second.save --explain wolf#2"), &["wolf#2"]);
    says(&shop.prints("run s.ron --resume second.save"), &["After 30 s", "wolf#1"]);
}

#[test]
fn a_talent_that_the_tables_have_gained_since_the_save_is_in_the_trace() {
    let scenario = r#"(duration: 2, effects: [(name: "tough", bonuses: {"hp_max": 1})],
        monsters: [(id: 1, name: "wolf", TALENTS)], spawns: [(monster: "wolf", at: (0, 0))])"#;
    let shop = Workshop::with(&scenario.replace("TALENTS", ""));
    shop.prints("run s.ron --save-at 1 --save s.save");
    shop.write("s.ron", scenario.replace("TALENTS", r#"talents: ["tough"]"#));
    says(&shop.prints("run s.ron --resume s.save --trace -"), &["effect_changed", "tough"]);
}

#[test]
fn only_the_expectations_that_the_remaining_steps_can_settle_are_tested() {
    let expect = r#"expect: [(sometime: All, event: Spawned), (time: 1, unit: "wolf", hp: 100), (throughout: All, unit: "hunter", hp: AtLeast(HP))]"#;
    let shop = Workshop::with(&wolf_and_hunter(&expect.replace("HP", "0")));
    shop.prints("run s.ron --save-at 2 --save s.save");
    let (out, errors) = shop.exits(0, "run s.ron --resume s.save");
    says(&(out + &errors), &["1 expectation held", "leaving out 2 expectations"]);
    shop.write("s.ron", wolf_and_hunter(&expect.replace("HP", "99")));
    says(&shop.exits(1, "run s.ron --resume s.save").1, &["failed at 2.5 s"]);
}

#[test]
fn bad_saves_and_times_are_refused_with_their_cause() {
    let shop = Workshop::with(&wolf_and_hunter(""));
    shop.prints("run s.ron --save-at 3 --save s.save");
    let mut bytes = std::fs::read(shop.path("s.save")).unwrap();
    shop.write("cut.save", &bytes[..bytes.len() - 1]);
    *bytes.last_mut().unwrap() ^= 1;
    shop.write("damaged.save", bytes);
    shop.write("short.ron", wolf_and_hunter("").replace("duration: 4", "duration: 2"));
    shop.write("quick.ron", wolf_and_hunter("settings: (step: 0.25)"));
    for (arguments, phrase) in [
        ("s.ron --resume cut.save", "cut short"),
        ("s.ron --resume damaged.save", "checksum"),
        ("s.ron --resume s.ron", "not a save"),
        ("s.ron --resume .", "not a file"),
        ("short.ron --resume s.save", "after the scenario's end"),
        ("quick.ron --resume s.save", "another length of step"),
        ("s.ron --save-at 4.1 --save late.save", "after the scenario's last step"),
        ("s.ron --resume s.save --save-at 3 --save again.save", "must be after 3 s"),
        ("s.ron --resume s.save --trace s.save", "one of the input files"),
        ("s.ron --save-at 1 --save s.ron", "one of the input files"),
        ("s.ron --save-at nan --save x", "expected a time"),
        ("s.ron --save x", "--save-at"),
    ] {
        shop.refuses(&format!("run {arguments}"), &[phrase]);
    }
    assert_eq!(shop.listing(), ["cut.save", "damaged.save", "quick.ron", "s.ron", "s.save", "short.ron"]);
}
