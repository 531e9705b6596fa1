//! The shipped scenarios, and those in the simulator's reference, meet their own expectations.

use std::{fs, path::Path};

use monster_sim::Scenario;

#[track_caller]
fn holds(name: &str, scenario: Scenario) {
    assert_eq!(scenario.tables().warnings(), [], "{name}");
    let held = scenario.verify().unwrap_or_else(|failure| panic!("{name}:\n{failure}"));
    assert!(held > 0, "{name} expects nothing");
}

#[test]
fn every_shipped_scenario_holds() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/scenarios");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ron")).collect();
    assert!(!paths.is_empty());
    for path in paths {
        holds(&path.display().to_string(), Scenario::load(&path).unwrap());
    }
}

#[test]
fn every_sample_in_the_reference_holds() {
    let blocks = include_str!("../docs/simulator.md").split("```ron").skip(1);
    let samples: Vec<_> = blocks.filter_map(|block| block.split("```").next()).collect();
    assert!(!samples.is_empty());
    for sample in samples {
        holds(sample, Scenario::parse(sample).unwrap());
    }
}

#[test]
fn call_and_respond_holds_with_its_spawns_and_hits_in_any_order() {
    let text = include_str!("../assets/scenarios/call_and_respond.ron");
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..12 {
        let mut lines: Vec<_> = text.lines().collect();
        let listed = |line: &str| line.contains("(label:") || line.contains("action:");
        lines.chunk_by_mut(|one, other| listed(one) && listed(other)).for_each(|list| rng.shuffle(list));
        let shuffled = lines.join("\n");
        holds(&shuffled, Scenario::parse(&shuffled).unwrap());
    }
}
