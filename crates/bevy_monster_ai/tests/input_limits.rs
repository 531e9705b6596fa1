//! No file, however large or mangled, gets a panic or a hang.

use std::fs::File;

use bevy_monster_ai::{
    Map, Plane, Tables,
    input::{Document, LoadError, MAX_BYTES},
};

fn message<T>(result: Result<T, LoadError>) -> String {
    result.map(|_| ()).unwrap_err().to_string()
}

#[test]
fn a_huge_file_and_a_folder_are_refused_unread() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.ron");
    File::create(&path).unwrap().set_len(MAX_BYTES as u64 + 1).unwrap();
    assert!(message(Tables::load(&path)).contains("larger than the limit of 32 MiB"));
    assert!(message(Map::load(&path, Plane::Xy)).contains("larger than the limit of 32 MiB"));
    assert!(message(Tables::load(folder.path())).contains("it is a folder"));
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_without_waiting_for_a_writer() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("pipe.ron");
    assert!(std::process::Command::new("mkfifo").arg(&path).status().unwrap().success());
    assert!(message(Tables::load(&path)).contains("not a regular file"));
}

#[test]
fn deep_nesting_is_refused_on_a_small_stack() {
    let check = || {
        for opening in ["[", "(", "(a:", "{1:", "Some(", "Not("] {
            let error = message(Tables::parse(&format!("(monsters: {}", opening.repeat(100_000))));
            assert!(error.contains("nested deeper than the limit"), "{opening}: {error}");
        }
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(check).unwrap().join().unwrap();
}

#[test]
fn an_overlong_list_is_refused() {
    let error = message(Tables::parse(&format!("(spawn_points: [{}])", "true,".repeat(200_001))));
    assert!(error.contains("longer than the limit of 200000 items"), "{error}");
    let error = message(Tables::parse(&format!("(monsters: [{}])", "true,".repeat(50_001))));
    assert!(error.contains("longer than the limit of 50000 items"), "{error}");
}

#[test]
fn a_chain_of_includes_ends_at_the_limit() {
    let files: Vec<_> = (0..300).map(|n| (format!("{n}.ron"), format!("(include: \"{}.ron\")", n + 1))).collect();
    let files: Vec<_> = files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect();
    assert!(message(Document::embedded("0.ron", &files)).contains("than the limit of 256"));
}

#[test]
fn a_flood_of_faults_on_one_line_gives_a_short_report() {
    let error = Tables::parse(&format!("(monsters: [{}])", "(nmae: 1),".repeat(2000))).unwrap_err();
    assert_eq!(error.diagnostics().len(), 100);
    assert!(error.diagnostics().iter().all(|fault| fault.excerpt().unwrap().0.len() < 500));
}

/// Swaps a word for another, which mostly keeps the syntax, or cuts or repeats a stretch, which mostly does not.
fn mutate(text: &str, dice: &mut fastrand::Rng) -> String {
    #[rustfmt::skip]
    const WORDS: [&str; 26] = [
        "0", "-1", "1e308", "NaN", "-inf", "4294967296", "0.001", "31", "None", "Some(1)", "()", "[]", "{}", "\"\"",
        "1..2", "..", "'x'", "b\"x\"", "warlock", "dread", "Self", "狼", "，", "//", "/*", "r#a",
    ];
    let start = text.floor_char_boundary(dice.usize(..=text.len()));
    let end = text.floor_char_boundary(start + dice.usize(..20));
    let apart = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"._\"".contains(c);
    let word_start = text[..start].rfind(apart).map_or(0, |at| at + 1);
    let word_end = text[start..].find(apart).map_or(text.len(), |at| start + at);
    match dice.u8(..6) {
        0 => [&text[..start], &text[end..]].concat(),
        1 => [&text[..end], &text[start..]].concat(),
        _ => [&text[..word_start], WORDS[dice.usize(..WORDS.len())], &text[word_end..]].concat(),
    }
}

/// Whether it loaded. If not, every fault must be one that can be drawn.
fn loaded<T>(result: Result<T, LoadError>) -> bool {
    let Err(error) = result else { return true };
    assert!(!error.diagnostics().is_empty());
    for fault in error.diagnostics() {
        let (line, span) = fault.excerpt().unwrap_or_else(|| panic!("no place: {fault}"));
        assert!(line.get(span).is_some(), "{fault}");
    }
    false
}

#[test]
fn mutated_tables_load_or_are_refused_with_a_place() {
    let clean = [include_str!("formats/v1/index.ron"), include_str!("formats/v1/more/skills.ron")];
    let outcomes = (0..400).map(|seed| {
        let (mut dice, mut texts) = (fastrand::Rng::with_seed(seed), clean.map(String::from));
        let victim = &mut texts[dice.usize(..2)];
        *victim = mutate(victim, &mut dice);
        let document = Document::embedded("index.ron", &[("index.ron", &texts[0]), ("more/skills.ron", &texts[1])]);
        loaded(document.and_then(|document| Tables::from_document(&document)))
    });
    assert!((1..400).contains(&outcomes.filter(|&loaded| loaded).count()));
}

#[test]
fn mutated_maps_load_or_are_refused_with_a_place() {
    let outcomes = (0..2000).map(|seed| {
        let text = mutate(include_str!("formats/v1/moving_ai.map"), &mut fastrand::Rng::with_seed(seed));
        loaded(Map::parse(&text, Plane::Xy))
    });
    assert!((1..2000).contains(&outcomes.filter(|&loaded| loaded).count()));
}
