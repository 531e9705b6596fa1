//! The files of 0.1.1, which every later release must load whole.

use std::{collections::BTreeSet, fs, path::Path};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{Monster, MonsterAiApp, MonsterAiWorld, RuleInput, Section, Tables, Unit};
use bevy_transform::components::Transform;
use monster_sim::Scenario;
use serde::Deserialize;
use walkdir::WalkDir;

use crate::workshop::{Workshop, fixture, says};

const SCENARIOS: [&str; 8] = ["actions", "areas", "based", "battle", "entries", "habits", "rules", "sites"];

/// With a copy of the files.
fn release() -> Workshop {
    let shop = Workshop::new();
    for file in fs::read_dir(fixture("0.1.1")).unwrap().map(Result::unwrap) {
        shop.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    shop
}

#[test]
fn the_files_load_with_no_warning() {
    let (out, errors) = release().exits(0, "check .");
    assert_eq!(errors, "");
    SCENARIOS.iter().for_each(|name| says(&out, &[&format!("{name}.ron: scenario")]));
}

#[test]
fn the_scenarios_meet_their_expectations_whatever_the_rolls() {
    let shop = release();
    for name in SCENARIOS {
        for seed in 0..3 {
            let (_, errors) = shop.exits(0, &format!("run {name}.ron --seed {seed}"));
            assert!(!errors.contains("warning"), "{name}.ron:\n{errors}");
        }
    }
}

#[test]
fn the_later_scenarios_hold() {
    assert_eq!(Scenario::load(fixture("0.2.0/kit.ron")).unwrap().verify().unwrap(), 1);
    assert_eq!(Scenario::load(fixture("0.2.0/orders.ron")).unwrap().verify().unwrap(), 3);
}

#[test]
fn every_later_scenario_expects_something_and_holds() {
    for file in fs::read_dir(fixture("0.2.0")).unwrap().map(Result::unwrap) {
        assert!(Scenario::load(file.path()).unwrap().verify().unwrap() > 0, "{file:?} expects nothing");
    }
}

#[test]
fn the_save_resumes_and_meets_every_expectation_of_its_fight() {
    let (out, errors) = release().exits(0, "run battle.ron --resume battle.save");
    says(&out, &["46 expectations held"]);
    assert!(!errors.contains("warning"), "{errors}");
}

#[test]
fn the_levels_keep_their_cells_and_their_drawn_areas() {
    let shop = release();
    let (cave, spawns) = shop.exits(0, "map sites.ron");
    assert_eq!(cave, format!("###~.%....##\n{}", "............\n".repeat(5)));
    says(&spawns, &["area: (2, 0)", "area: Ellipse(2, 2)"]);
    assert_eq!(shop.prints("map sites.ron --site crypt"), "#~%..#\n......\n");
    says(&shop.prints("map sites.ron --site chasm"), &["..._...\n"]);
}

#[test]
fn a_game_still_gets_titles_extras_and_the_names_in_custom_words() {
    #[derive(Debug, Deserialize, PartialEq)]
    struct Reward {
        loot: Vec<String>,
        xp: u32,
    }
    #[derive(Resource, Default)]
    struct Opened(Vec<String>);

    let mut app = App::new();
    Scenario::load(fixture("0.1.1/entries.ron")).unwrap().install(&mut app);
    app.init_resource::<Opened>()
        .add_monster_condition("near", |In(input): In<RuleInput>| {
            *input.args == [1.0] && *input.names == ["gate".into()]
        })
        .add_monster_action("open", |In(input): In<RuleInput>, mut opened: ResMut<Opened>| {
            opened.0.push(format!("{:?} {:?}", input.args, input.names));
        });
    let [_, quicker] = ["porter", "quicker"]
        .map(|name| app.world_mut().spawn((Monster::new(name), Transform::from_xyz(-100.0, 0.0, 0.0))).id());
    app.step_monster_ai();

    assert_eq!(app.world().resource::<Opened>().0, [r#"[3.0] ["door"]"#]);
    let unit = app.world().get::<Unit>(quicker).unwrap();
    assert_eq!(unit.title(), "The Quick One");
    assert_eq!(unit.extra().unwrap(), Some(Reward { loot: vec!["pelt".into()], xp: 12 }));
}

/// The RON fixtures of every release, less their comments.
fn all_fixtures() -> String {
    let folders = ["tests/formats", "../bevy_monster_ai/tests/formats"];
    let files = folders.into_iter().flat_map(|folder| WalkDir::new(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)));
    let paths = files.map(|file| file.unwrap().into_path()).filter(|path| path.extension() == Some("ron".as_ref()));
    let text = String::from_iter(paths.map(|path| fs::read_to_string(path).unwrap()));
    text.lines().map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n")
}

/// It goes by spelling alone, so a new field passes if another section has one of that name.
#[track_caller]
fn assert_all_have_a_fixture(words: &[String]) {
    let unquoted = all_fixtures().split('"').step_by(2).collect::<Vec<_>>().join(" ");
    let used: BTreeSet<_> = unquoted.split(|letter: char| !letter.is_alphanumeric() && letter != '_').collect();
    // The trace's `site_changed` is written `SiteChanged`.
    let in_camel_case =
        |word: &str| String::from_iter(word.split('_').map(|part| part[..1].to_uppercase() + &part[1..]));
    let is_used = |word: &str| used.contains(word) || used.contains(&*in_camel_case(word));
    let missing = BTreeSet::from_iter(words.iter().filter(|word| !is_used(word)));
    assert!(missing.is_empty(), "no fixture has {missing:?}; use them in a scenario in tests/formats/v1/0.2.0");
}

/// The words that the reader offers in place of the `?` among these fields of a scenario.
fn offered(fields: &str) -> Vec<String> {
    let shop = Workshop::with(&format!("(duration: 1, {})", fields.replace('?', "qqqqqqqq")));
    let error = Scenario::load(shop.path("s.ron")).unwrap_err();
    let mut faults = error.diagnostics().iter().filter(|fault| fault.message().contains("qqqqqqqq"));
    let list = faults.find_map(|fault| fault.suggestion()?.strip_prefix("expected one of: "));
    list.unwrap_or_else(|| panic!("no words are offered for {fields}:\n{error}")).split(", ").map(Into::into).collect()
}

#[test]
fn every_field_and_word_that_a_reader_offers_has_a_fixture() {
    let of_a_scenario = [
        "?: 1",
        "settings: (?: 1)",
        r#"attributes: {"luck": (?: 1)}"#,
        "skills: (?: 1)",
        "effects: (?: 1)",
        "spawn_points: (?: 1)",
        "waves: (?: 1)",
        "packs: (?: 1)",
        "packs: (name: a, respawn: ?)",
        "spawns: (?: 1)",
        "players: (?: 1)",
        "sites: (?: 1)",
        "map: ?",
        r#"map: File(path: "a.tmx", ?: 1)"#,
        r#"map: File(path: "a.tmx", walls: ?)"#,
        "skills: (name: a, effects: [], area: (?: 1))",
        "skills: (name: a, effects: [], aim: ?)",
        "effects: (name: a, statuses: ?)",
        "effects: (name: a, stacking: ?)",
        "effects: (name: a, aura: (?: 1))",
        "monsters: (id: 1, name: a, leash: (?: 1))",
        "monsters: (id: 1, name: a, moves: ?)",
        "monsters: (id: 1, name: a, profession: ?)",
        "expect: (time: 0, event: ?)",
        "monsters: (id: 1, name: a, rules: (?: 1))",
        "script: (time: 0, action: SetCell(cell: (0, 0), to: ?))",
    ];
    let of_a_rule = [
        "do: Dash, ?: 1",
        "do: Dash, on: ?",
        "do: Dash, when: ?",
        "do: Dash, target: ?",
        "do: Damage(?: 1)",
        "do: Summon(?: 1)",
        "do: Field(?: 1)",
        "do: Blink(?)",
        "do: Push(1, ?)",
    ];
    let of_a_rule = of_a_rule.map(|rule| format!("monsters: (id: 1, name: a, rules: (list: [({rule})]))"));
    let places = of_a_scenario.into_iter().chain(of_a_rule.iter().map(String::as_str));
    assert_all_have_a_fixture(&Vec::from_iter(places.flat_map(offered)));
}

/// The words in the first column of the tables under a heading of the manual.
fn documented(page: &str, heading: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs").join(page)).unwrap();
    let section = text.lines().skip_while(|&line| line != heading).skip(1).take_while(|line| !line.starts_with('#'));
    let cells = section.filter_map(|line| line.strip_prefix('|')?.split('|').next());
    let codes = cells.flat_map(|cell| cell.split('`').skip(1).step_by(2));
    let words = Vec::from_iter(codes.map(|code| code.split(['(', ':']).next().unwrap().to_owned()));
    assert!(!words.is_empty(), "{page} has no table under {heading:?}");
    words
}

/// A diagnostic offers no more than 30 words, so the longer lists come from the manual.
#[test]
fn every_action_and_every_field_of_a_monster_or_an_expectation_has_a_fixture() {
    let lists = [
        ("tables.md", "## Monsters"),
        ("rules.md", "## Actions"),
        ("simulator.md", "### Script"),
        ("simulator.md", "### Sites"),
        ("simulator.md", "### Expectations"),
    ];
    let words = lists.into_iter().flat_map(|(page, heading)| documented(page, heading));
    assert_all_have_a_fixture(&Vec::from_iter(words));
}

#[test]
fn every_built_in_attribute_has_a_fixture() {
    let (tables, fixtures) = (Tables::parse("()").unwrap(), all_fixtures());
    let missing =
        Vec::from_iter(tables.names(Section::Attributes).filter(|name| !fixtures.contains(&format!("{name:?}:"))));
    assert!(missing.is_empty(), "no fixture has {missing:?}");
}
