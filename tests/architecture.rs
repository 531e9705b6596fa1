//! The rules of the plugin's layout that the compiler cannot check.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn source(part: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/bevy_monster_ai/src").join(part)
}

/// Each file under a path, with its text.
fn files(path: PathBuf) -> Vec<(PathBuf, String)> {
    match fs::read_dir(&path) {
        Ok(entries) => entries.flat_map(|entry| files(entry.unwrap().path())).collect(),
        Err(_) => vec![(path.clone(), fs::read_to_string(path).unwrap())],
    }
}

/// A module uses only those before it.
const LAYERS: [&str; 13] = [
    "base",
    "tables",
    "world",
    "unit",
    "events",
    "index",
    "ops",
    "rules",
    "stages",
    "game",
    "save",
    "net",
    "simulator",
];
/// A word's file holds both its reading and its meaning, so these use `rules` although they come before it.
const MAY_USE_RULES: [&str; 4] = ["tables", "unit", "index", "ops"];

/// The first name of every path that begins with `crate::`, but for those in comments and tests.
fn used_modules(text: &str) -> Vec<String> {
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
    let code = String::from_iter(code.filter(|line| !line.trim_start().starts_with("//") && !line.contains("#[doc")));
    let first_name =
        |path: &str| String::from_iter(path.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_'));
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        names.push(first_name(path));
        let mut depth = 0;
        for (at, mark) in path.char_indices() {
            depth += i32::from(mark == '{') - i32::from(mark == '}');
            match (depth, mark) {
                (0, _) => break,
                (1, '{' | ',') => names.push(first_name(&path[at + 1..])),
                _ => {}
            }
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_go_one_way() {
    assert_eq!(
        used_modules("use crate::{base::{A, B}, ops};\n// crate::net\ncrate::save::f();"),
        ["base", "ops", "save"]
    );
    for (place, layer) in LAYERS.into_iter().enumerate() {
        let is_for_tests = |path: &Path| path.ends_with("trial.rs") || path.ends_with("tests.rs");
        for (path, text) in files(source(layer)).into_iter().filter(|(path, _)| !is_for_tests(path)) {
            for used in used_modules(&text) {
                let is_allowed =
                    LAYERS[..=place].contains(&&*used) || used == "rules" && MAY_USE_RULES.contains(&layer);
                assert!(is_allowed, "{} uses `crate::{used}`, which is no earlier module", path.display());
            }
        }
    }
    assert_eq!(fs::read_dir(source("")).unwrap().count(), LAYERS.len() + 1, "every module but `lib.rs` is a layer");
}

#[test]
fn the_readers_and_the_routes_need_no_bevy() {
    for name in ["monster_nav", "monster_ron", "monster_levels"] {
        let manifest = fs::read_to_string(source(&format!("../../{name}/Cargo.toml"))).unwrap();
        assert!(!manifest.lines().any(|line| line.starts_with("bevy")), "{name} depends on Bevy");
    }
}

/// A file that no module names is not compiled, and nothing says so.
#[test]
fn every_word_is_in_the_list_of_its_folder() {
    for folder in ["actions", "conditions", "targets", "triggers"] {
        let list = fs::read_to_string(source(&format!("rules/{folder}/mod.rs"))).unwrap();
        for (path, text) in files(source(&format!("rules/{folder}"))) {
            let line = format!("    {},", path.file_stem().unwrap().display());
            let is_listed = list.lines().any(|listed| listed == line);
            assert_eq!(
                text.contains("pub(super) const WORD"),
                is_listed,
                "{} and its `words!` disagree",
                path.display()
            );
        }
    }
}

#[test]
fn only_ops_can_write_health_life_targets_and_effects() {
    for (path, text) in files(source("")).into_iter().filter(|(path, _)| !path.starts_with(source("ops"))) {
        for component in ["MonAttrs", "CombatState"] {
            let writes = ["mut ", "Mut<", "Mut<'a, ", "get_mut::<"].map(|access| format!("{access}{component}"));
            assert!(!writes.iter().any(|write| text.contains(write)), "{} can write {component}", path.display());
        }
    }
}

#[test]
fn the_architecture_page_names_every_module() {
    for entry in fs::read_dir(source("")).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let name = name.strip_suffix(".rs").map_or(format!("`{name}/`"), |stem| format!("`{stem}`"));
        assert!(name == "`lib`" || include_str!("../docs/architecture.md").contains(&name), "{name} is missing");
    }
}

/// A game may hold these across `catch_unwind`, and one field of the wrong type deep inside would take that away.
const _: () = {
    const fn is_unwind_safe<T: std::panic::UnwindSafe + std::panic::RefUnwindSafe>() {}
    is_unwind_safe::<(bevy_monster_ai::MonsterAiPlugin, bevy_monster_ai::Died, monster_sim::Scenario)>();
};
