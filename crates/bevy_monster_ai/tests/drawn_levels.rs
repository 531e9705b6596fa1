//! What the author of a level has drawn or written is used, or a message says why not. The files are in `drawn/`.

use std::{fs, path::Path};

use bevy_monster_ai::{
    Map, Plane, Tables,
    simulator::{with_objects_of, write_origin},
};

struct Understood {
    /// With spaces between them.
    rows: String,
    spawns: String,
    warnings: String,
}

/// Reads a file after these replacements in its text, with more fields of `File`.
fn read_changed(name: &str, changes: &[(&str, &str)], fields: &str) -> Result<Understood, String> {
    let (files, folder) = (Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/drawn"), tempfile::tempdir().unwrap());
    let text = changes.iter().fold(fs::read_to_string(files.join(name)).unwrap(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    fs::write(folder.path().join(name), text).unwrap();
    let map = Map::load_with(folder.path().join(name), fields, Plane::Xy).map_err(|error| error.to_string())?;
    let tables = Tables::load(files.join("tables.ron")).unwrap();
    let tables = with_objects_of(tables, &map).map_err(|error| error.to_string())?;
    Ok(Understood {
        rows: map.to_text(Plane::Xy).trim().replace('\n', " "),
        spawns: tables.origins().map(|it| format!("{} at {}, {}", it.monster, it.at, write_origin(&it))).collect(),
        warnings: tables.warnings().iter().map(|warning| format!("{warning}\n")).collect(),
    })
}

fn read(name: &str, fields: &str) -> Understood {
    read_changed(name, &[], fields).unwrap()
}

#[track_caller]
fn says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no {phrase:?} in {text}"));
}

const TOP_ROW: &str = "###### ...... ...... ......";

#[test]
fn the_names_of_fields_match_in_any_case() {
    for name in ["\"Type\"", "\"Name\"", "\"TYPE\""] {
        says(&read_changed("field-Type.ldtk", &[("\"Type\"", name)], "").unwrap().spawns, &["1 at [1.5, 1.5]"]);
    }
    let spawner = read_changed("field-Type.ldtk", &[("\"Type\"", "\"Monster\"")], "").unwrap();
    says(&spawner.warnings, &["L#e1", "no spawn point"]);
}

#[test]
fn tags_and_classes_of_tiles_pick_walls() {
    assert_eq!(read("intgrid-tags.ldtk", r#"walls: [Property("solid")]"#).rows, TOP_ROW);
    assert_eq!(read("tile-class.tmx", r#"walls: [Objects("wall")]"#).rows, TOP_ROW);
    assert_eq!(read("grid-by-tag.ldtk", r#"walls: [Property("Solid")]"#).rows, ["....#......."; 8].join(" "));
}

#[test]
fn lines_and_thin_shapes_block_the_cells_that_they_pass_through() {
    assert_eq!(read("thin-walls.tmx", "").rows, [".##.#."; 4].join(" "));
    let slanted = [(r#"x="30" y="0" width="4" height="64""#, r#"x="8" y="0" width="2" height="80" rotation="-30""#)];
    let rows = read_changed("thin-walls.tmx", &slanted, "").unwrap().rows;
    assert_eq!(rows, "##..#. .#..#. .##.#. ..#.#.");
    let arm = [(
        r#"width="4" height="64"/>"#,
        r#"><polygon points="-30,0 -14,0 -14,2 34,2 34,6 -14,6 -14,64 -30,64"/></object>"#,
    )];
    assert_eq!(read_changed("thin-walls.tmx", &arm, "").unwrap().rows, "#####. #...#. #...#. #...#.");
    let above_the_map = [(r#"x="30" y="0" width="4" height="64""#, r#"x="0" y="-16" width="96" height="18""#)];
    assert_eq!(read_changed("thin-walls.tmx", &above_the_map, "").unwrap().rows, ["....#."; 4].join(" "));
}

#[test]
fn a_capsule_is_round_and_a_label_is_no_wall() {
    assert_eq!(read("capsule.tmx", "").rows.matches('#').count(), 52);
    assert_eq!(read("text-label.tmx", "").rows, TOP_ROW);
}

#[test]
fn an_infinite_map_holds_its_objects() {
    let level = read("infinite-objects.tmx", "");
    assert_eq!((&*level.rows, &*level.warnings), ("###....... .......... .......... ..........", ""));
    says(&level.spawns, &["1 at [1.5, 1.5]"]);
}

#[test]
fn a_patrol_follows_references_and_skips_nulls() {
    for name in ["patrol-ref.ldtk", "patrol-null.ldtk"] {
        says(&read(name, "").spawns, &["patrol: [(1.5, 1.5), (4.5, 1.5)]"]);
    }
    let dangling = read_changed("patrol-ref.ldtk", &[(r#""entityIid": "e2""#, r#""entityIid": "gone""#)], "").unwrap();
    says(&dangling.warnings, &["L#e1", "patrol", "gone"]);
}

#[test]
fn a_value_that_cannot_be_ours_is_the_games() {
    let level = read("own-fields.ldtk", "");
    says(&level.spawns, &["1 at [1.5, 1.5]"]);
    says(&level.warnings, &["L#e1", "\"Respawn\"", "\"Facing\"", "\"Wander\"", "ignore"]);
    let told = read("own-fields.ldtk", "ignore: [respawn, Facing, Wander]");
    assert_eq!((told.spawns, &*told.warnings), (level.spawns, ""));
}

#[test]
fn lists_classes_and_enums_of_tiled_are_understood() {
    says(&read("list-one.tmj", "").spawns, &[r#"effects: ["quick"]"#]);
    let two = [(r#""value": "quick""#, r#""value": "quick"}, {"type": "string", "value": "tough""#)];
    says(&read_changed("list-one.tmj", &two, "").unwrap().spawns, &[r#"effects: ["quick", "tough"]"#]);
    says(&read("class-prop.tmx", "").spawns, &["count: 3"]);
    says(&read("class-prop.tmx", "ignore: spawn").spawns, &["count: 1"]);
    says(&read_changed("int-enum.tmx", &[], "").err().unwrap(), &["int-enum#1", "saved as text"]);
}

#[test]
fn files_that_are_no_levels_are_refused_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    for (name, text, cause) in [
        ("all.world", r#"{"maps": [{"fileName": "a.tmx"}], "type": "world"}"#, "Tiled world"),
        ("data.json", r#"{"identifier": "L", "uniqueIdentifer": "l", "layers": ["a.png"]}"#, "simplified export"),
        ("first.tmj", "// mine\n{\"layers\": []}", "has a comment"),
        ("inside.tmj", "{/* mine */ \"layers\": []}", "has a comment"),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        says(&Map::load(&path, Plane::Xy).unwrap_err().to_string(), &[cause]);
        says(&bevy_monster_ai::Site::load(&path, Plane::Xy).unwrap_err().to_string(), &[cause]);
    }
}

#[test]
fn an_infinite_map_says_where_the_editor_has_its_origin() {
    for (name, origin) in [("infinite-objects.tmx", [4.0, 4.0]), ("infinite-above.tmx", [0.0, 0.0])] {
        let map = Map::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/drawn").join(name), Plane::Xy).unwrap();
        assert_eq!(map.editor_origin(), Some(origin.into()));
    }
}

#[test]
fn a_wall_outside_the_map_and_a_field_on_a_layer_are_named() {
    says(
        &read_changed("thin-walls.tmx", &[(r#"x="30""#, r#"x="300""#)], "").unwrap().warnings,
        &["thin-walls#1", "outside"],
    );
    let pack = [(r#"name="Mobs">"#, r#"name="Mobs"><properties><property name="pack" value="den"/></properties>"#)];
    says(&read_changed("class-prop.tmx", &pack, "").unwrap().warnings, &["\"pack\" of a layer"]);
}

#[test]
fn counts_that_add_up_to_too_many_are_the_games() {
    let second = r#"<object id="2" type="wolf"><properties><property name="count" value="3000000"/></properties></object></objectgroup>"#;
    let changes = [(r#"value="3""#, r#"value="3000000""#), ("</objectgroup>", second)];
    says(&read_changed("class-prop.tmx", &changes, "").unwrap().warnings, &["class-prop#2", "no room"]);
}
