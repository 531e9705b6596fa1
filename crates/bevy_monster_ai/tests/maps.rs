//! Maps from text, from files and from a section of a document.

use bevy_monster_ai::{
    Map, Plane, Tables,
    input::{Document, LoadError},
};
use glam::{IVec2, UVec2, Vec2};
use monster_nav::Cell::{self, Free, Smoke, Wall, Water};

fn cells(map: &Map) -> Vec<Vec<Cell>> {
    let size = map.size().as_ivec2();
    (0..size.y).map(|y| (0..size.x).map(|x| map.get(IVec2::new(x, y))).collect()).collect()
}

fn in_document(files: &[(&str, &str)]) -> Result<(Tables, Map), LoadError> {
    Tables::read(&Document::embedded(files[0].0, files)?, &["map"], |_, root| Map::read(root.get("map")?, Plane::Xy))
}

#[test]
fn format_one_maps_still_load() {
    for name in ["plain.map", "moving_ai.map"] {
        let map = Map::load(format!("{}/tests/formats/v1/{name}", env!("CARGO_MANIFEST_DIR")), Plane::Xz).unwrap();
        assert_eq!(cells(&map), [[Wall; 4], [Free; 4], [Water, Water, Smoke, Free]], "{name}");
    }
}

#[test]
fn a_text_map_lies_as_it_looks_from_above() {
    let rows = ["#..", "..."];
    assert_eq!(Map::from_rows(rows, Plane::Xy).unwrap().get(IVec2::new(0, 1)), Wall);
    assert_eq!(Map::from_rows(rows, Plane::Xz).unwrap().get(IVec2::new(0, 0)), Wall);
}

#[test]
fn a_map_can_be_placed_and_changed() {
    let mut map = Map::from_fn(3, 2, |_| Free).unwrap().placed(Vec2::new(-10.0, 0.0), 2.0).unwrap();
    let door = map.cell_at(Vec2::new(-5.0, 3.0));
    map.set(door, Wall);
    assert_eq!(cells(&map), [[Free; 3], [Free, Free, Wall]]);
    assert!(map.placed(Vec2::ZERO, f32::NAN).is_err());
}

#[test]
fn line_endings_marks_and_margins_change_nothing() {
    let clean = cells(&Map::parse("#.\n.~", Plane::Xy).unwrap());
    for text in ["\u{FEFF}#.\r\n.~\r\n", "\n  #.  \n  .~\n\n", "type octile\r\nwidth 2\r\nheight 2\r\nmap\r\n#.\r\n.~"]
    {
        assert_eq!(cells(&Map::parse(text, Plane::Xy).unwrap()), clean, "{text:?}");
    }
}

#[test]
fn a_faulty_map_names_its_line_and_column() {
    let wide = ".".repeat(4097);
    let tall = ".\n".repeat(5000);
    for (text, expected) in [
        ("...\n..\n...", "<map>:2:1: error: the map is ragged: row 2 has 2 cells, and row 1 has 3"),
        ("...\n\n...", "<map>:2:1: error: the map is ragged"),
        ("...\n.墙.", "<map>:2:2: error: unknown map character \"墙\""),
        (" \n", "<map>:1:1: error: the map is empty"),
        ("type octile\nheight 3\nwidth 2\nmap\n..\n..", "<map>:2:1: error: the header gives a height of 3"),
        ("type octile\nheight 1\nwidth two\nmap\n..", "<map>:3:1: error: expected a whole number"),
        ("type octile\nheight 99999999999\nwidth 2\nmap\n..", "<map>:2:1: error: the map is larger than the limit"),
        ("type octile\n..", "<map>:1:1: error: expected the lines"),
        (&wide, "<map>:1:1: error: the map is larger than the limit of 4096"),
        (&tall, "<map>:4097:1: error: the map is larger than the limit of 4096"),
    ] {
        let error = Map::parse(text, Plane::Xy).unwrap_err().to_string();
        assert!(error.starts_with(expected), "{error}");
    }
    assert!(Map::from_rows(std::iter::repeat("."), Plane::Xy).is_err());
}

#[test]
fn rows_in_a_document_keep_their_places() {
    let (_, map) = in_document(&[("a.ron", r##"(map: Rows(["#.", ".."]))"##)]).unwrap();
    assert_eq!(cells(&map), [[Free, Free], [Wall, Free]]);
    let error = in_document(&[("a.ron", "(map: Rows([\n\"...\",\n\"..x\",\n]))")]).unwrap_err().to_string();
    assert!(error.starts_with("a.ron:3:4: error: field `map`: unknown map character \"x\""), "{error}");
}

#[test]
fn a_document_finds_its_map_file_beside_itself() {
    let scene = ("scenes/a.ron", r#"(map: File("../maps/cave.map"))"#);
    let (tables, map) = in_document(&[scene, ("maps/cave.map", "...\n...")]).unwrap();
    assert_eq!(map.size(), UVec2::new(3, 2));
    assert!(tables.files().contains(&"maps/cave.map".into()));

    let ragged = in_document(&[scene, ("maps/cave.map", "...\n..")]).unwrap_err();
    assert_eq!((ragged.diagnostics()[0].file(), ragged.diagnostics()[0].line()), ("maps/cave.map".as_ref(), Some(2)));
    let missing = in_document(&[scene]).unwrap_err();
    assert_eq!(missing.diagnostics()[0].file(), std::path::Path::new("scenes/a.ron"));
}
