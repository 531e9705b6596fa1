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
