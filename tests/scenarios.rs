//! The shipped scenarios, those in the folders here and those in the simulator's reference meet their own expectations.

use std::{fs, path::Path};

use bevy_app::App;
use bevy_monster_ai::{MonsterAiSettings, MonsterAiWorld, Snapshot};
use monster_sim::Scenario;

#[track_caller]
fn holds(name: &str, scenario: Scenario) {
    assert_eq!(scenario.tables().warnings(), [], "{name}");
    let held = scenario.verify().unwrap_or_else(|failure| panic!("{name}:\n{failure}"));
    assert!(held > 0, "{name} expects nothing");
}

/// With their paths.
fn shipped() -> Vec<(String, Scenario)> {
    let folders = ["assets/scenarios", "tests/corrected_rules", "tests/fair_fights"]
        .map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
    let paths = folders.iter().flat_map(|folder| fs::read_dir(folder).unwrap()).map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension().is_some_and(|extension| extension == "ron")).collect();
    assert!(!paths.is_empty());
    paths.iter().map(|path| (path.display().to_string(), Scenario::load(path).unwrap())).collect()
}

#[test]
fn every_shipped_scenario_holds() {
    shipped().into_iter().for_each(|(path, scenario)| holds(&path, scenario));
}

#[test]
fn every_shipped_scenario_has_the_same_states_with_skipping_off() {
    for (path, scenario) in shipped() {
        let mut apps = [true, false].map(|skipping| {
            let mut app = App::new();
            scenario.install(&mut app);
            app.world_mut().resource_mut::<MonsterAiSettings>().skipping = skipping;
            app
        });
        for step in 0..=scenario.duration().as_millis() / 500 {
            let [skipping, thorough] = apps.each_mut().map(|app| {
                app.step_monster_ai();
                Snapshot::take(app.world_mut()).unwrap()
            });
            assert_eq!(skipping, thorough, "{path} at step {step}");
        }
    }
}

#[test]
fn every_sample_in_the_reference_holds() {
    let pages = [include_str!("../docs/simulator.md"), include_str!("../docs/senses.md")];
    let blocks = pages.into_iter().flat_map(|page| page.split("```ron").skip(1));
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
