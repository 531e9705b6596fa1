//! The replay page as a file. `tests/page` drives it in a browser.

use serde_json::Value;

use crate::workshop::{Workshop, wolf_and_hunter};

fn records(page: &str) -> Vec<Value> {
    let (_, data) = page.split_once(r#"type="application/json">"#).unwrap();
    let mut data: Value = serde_json::from_str(data.split_once("</script>").unwrap().0).unwrap();
    serde_json::from_value(data["records"].take()).unwrap()
}

#[test]
fn a_page_changes_no_other_output_and_has_what_explain_tells() {
    let shop = Workshop::new();
    assert_eq!(shop.prints("run --trace a.jsonl --html a.html"), shop.prints("run --trace b.jsonl"));
    assert_eq!(shop.read("a.jsonl"), shop.read("b.jsonl"));

    let records = records(&shop.read("a.html"));
    let label = records.iter().find(|record| record[0] == "look").unwrap()[2]["label"].as_str().unwrap();
    let decisions = records.iter().filter(|record| record[0] == "decision" && record[1] == 0);
    let told = shop.prints(&format!("run --explain {}", label.replace(' ', "~")));
    let told = Vec::from_iter(told.lines().filter(|line| line.contains(" s  ")));
    assert_eq!(decisions.clone().count(), told.len());
    assert!(!told.is_empty() && decisions.zip(told).all(|(record, line)| line.contains(record[2].as_str().unwrap())));
}

#[test]
fn a_unit_that_stands_is_recorded_once() {
    let shop = Workshop::with(r#"(duration: 60, monsters: [(id: 1, name: "m")], spawns: [(monster: 1, at: (0, 0))])"#);
    let records = records(&shop.prints("run s.ron --html -"));
    assert_eq!(records.iter().filter(|record| record[0] == "look").count(), 1);
}

#[test]
fn a_resumed_fight_begins_with_every_unit() {
    let shop = Workshop::with(&wolf_and_hunter(""));
    shop.prints("run s.ron --save-at 2 --save s.save");
    let records = records(&shop.prints("run s.ron --resume s.save --html -"));
    assert_eq!(records[0], serde_json::json!(["step", 2.5]));
    assert_eq!([2, 3].map(|index| records[index][2]["label"].as_str()), [Some("wolf"), Some("hunter")]);
}

#[test]
fn a_fight_too_large_for_a_page_is_refused_with_advice_and_the_old_page_stays() {
    let shop = Workshop::with(
        r#"(duration: 9, monsters: [(id: 1, name: "m")], spawns: [(monster: 1, count: 5001, at: (0, 0))])"#,
    );
    shop.write("a.html", "old");
    shop.refuses("run s.ron --html a.html", &["at 0 s", "5000 units", "fewer units"]);
    assert_eq!(shop.read("a.html"), "old");
}
