//! Files load as people save them.

use std::{fs, path::Path};

use bevy_monster_ai::{
    Section, Tables,
    input::{Document, LoadError},
};
use serde::Serialize;

const CLEAN: &str = r#"(
    ranks: {Elite: {"hp_max": 3, "ap": 1, "def": 1}},
    monsters: [(id: 1, name: "狼", profession: Remote, attrs: {"hp_max": 40}, view_range: 5, ai: [100])],
    spawn_points: [(monster: "狼", rank: Elite, at: (1, 2))],
)"#;

/// All that was compiled, without the list of files.
fn compiled(tables: &Tables) -> String {
    format!("{tables:?}").split(" files: ").next().unwrap().into()
}

fn load_bytes(bytes: &[u8]) -> Result<Tables, LoadError> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("怪物 table.ron");
    fs::write(&path, bytes).unwrap();
    Tables::load(path)
}

fn message(result: Result<Tables, LoadError>) -> String {
    result.map(|_| ()).unwrap_err().to_string()
}

#[test]
fn every_way_of_writing_a_value_gives_the_same_tables() {
    let clean = compiled(&Tables::parse(CLEAN).unwrap());
    for (from, to) in [
        ("(\n    ranks", "#![enable(implicit_some)]\n// note\n#![enable(unwrap_newtypes)]\nTables (ranks"),
        ("(id: 1", "Monster(id: 1.0"),
        ("(id: 1", "/* a /* nested */ ) */ ( // ,\n id /* : */ : /* 2 */ 1 // 3\n"),
        ("view_range: 5", "view_range: Some( /* five */ 5.0, )"),
        ("view_range: 5", "view_range: 5e0, prefab: None"),
        ("(1, 2)", "[1.0, 2,]"),
        ("(1, 2)", "Some(Vec2(1, 2))"),
        ("(1, 2)", "(x: 1, y: 2)"),
        ("Remote", "\"remote\""),
        ("Remote", "REMOTE // far\n"),
        ("rank: Elite", "rank: \"elite\""),
        ("{Elite:", "{/* key */ \"ELITE\" /* : */ :"),
        ("{\"hp_max\": 40}", "(hp_max: 40)"),
        ("{\"hp_max\": 40}", "{hp_max: 4_0}"),
        ("name: \"狼\"", "name: 狼"),
        ("name: \"狼\"", "name: \"\\u{72fc}\""),
        ("name: \"狼\"", "name: r#\"狼\"#"),
        ("[100]", "100"),
        ("[100]", "\"Call Any\""),
        ("[(monster: \"狼\", rank: Elite, at: (1, 2))]", "(monster: 1, rank: Elite, at: (1, 2))"),
        ("[(monster: \"狼\", rank: Elite, at: (1, 2))]", "[{\"monster\": 1, \"rank\": Elite, \"at\": [1, 2]}]"),
        ("],\n)", "]) // no line feed follows"),
    ] {
        assert!(CLEAN.contains(from), "{from}");
        let tables = Tables::parse(&CLEAN.replacen(from, to, 1)).unwrap_or_else(|error| panic!("{to}: {error}"));
        assert_eq!(compiled(&tables), clean, "{to}");
    }
}

#[test]
fn every_unicode_encoding_gives_the_same_tables() {
    let clean = compiled(&Tables::parse(CLEAN).unwrap());
    for mark in ["", "\u{FEFF}"] {
        let text = format!("{mark}// 注释\n{CLEAN}").replace('\n', "\r\n");
        let utf16 = |order: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(order).collect::<Vec<_>>();
        for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
            assert_eq!(compiled(&load_bytes(&bytes).unwrap()), clean);
        }
    }
}

#[test]
fn another_encoding_is_told_to_be_saved_as_utf8() {
    let gbk = b"(\nmonsters: [(id: 1, name: \"\xC0\xC7\")])";
    let error = message(load_bytes(gbk));
    assert!(error.contains("table.ron:2:27: ") && error.ends_with("save the file as UTF-8"), "{error}");
    let utf32 = b"\xFF\xFE\0\0(\0\0\0)\0\0\0";
    assert!(message(load_bytes(utf32)).ends_with("save the file as UTF-8"));
}

#[test]
fn a_slip_of_syntax_names_its_place_and_its_cure() {
    for (from, to, place, cure) in [
        ("id: 1,", "id: 1，", "3:22", "write the ASCII `,`"),
        ("id: 1", "id： 1", "3:19", "write the ASCII `:`"),
        ("name: \"狼\"", "name: “狼”", "3:30", "write the ASCII `\"`"),
        ("name: \"狼\"", "name: \"狼”", "3:32", "write the ASCII `\"`"),
        ("id: 1, ", "id: 1,\u{3000}", "3:23", "write a plain space"),
        ("id: 1,", "id: 1", "3:23", "missing comma"),
        ("view_range: 5", "view_range: 5%", "3:91", "0.25 for 25%"),
        ("],\n)", "],\n\n", "4:60", "not closed"),
    ] {
        let error = message(Tables::parse(&CLEAN.replacen(from, to, 1)));
        assert!(error.starts_with(&format!("<tables>:{place}: ")) && error.contains(cure), "{to}: {error}");
    }
    assert!(message(Tables::parse("// nothing")).contains("the file is empty"));
}

#[test]
fn a_diagnostic_holds_all_that_is_needed_to_draw_it() {
    let error =
        Tables::parse(&CLEAN.replace("view_range: 5", "veiw_range: 5").replace("40", "-4 /* hp */")).unwrap_err();
    let [value, field] = error.diagnostics() else { panic!("{error}") };
    let underlined = [value, field].map(|fault| fault.excerpt().map(|(line, span)| &line[span]));
    assert_eq!(underlined, [Some("-4"), Some("veiw_range")]);
    assert_eq!((field.file(), field.line(), field.column()), (Path::new("<tables>"), Some(3), Some(87)));
    assert_eq!((field.entry(), field.field()), (Some("monster \"狼\""), Some("veiw_range")));
    assert_eq!(field.suggestion(), Some("did you mean \"view_range\"?"));
    assert_eq!(format!("{error:?}"), error.to_string());
}

#[test]
fn includes_are_relative_and_each_is_read_once() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    fs::create_dir(folder.path().join("野 兽")).unwrap();
    write("index.ron", r#"(include: ["野 兽\\wolf.ron", "./rat.ron", "index.ron"])"#);
    write("野 兽/wolf.ron", r#"(include: ["../rat.ron", "../index.ron"], monsters: (id: 1, name: wolf))"#);
    write("rat.ron", "(monsters: (id: 2, name: rat))");

    let tables = Tables::load(folder.path().join("index.ron")).unwrap();
    assert_eq!(tables.names(Section::Monsters).collect::<Vec<_>>(), ["rat", "wolf"]);
    assert_eq!(tables.files(), ["rat.ron", "野 兽/wolf.ron", "index.ron"].map(|name| folder.path().join(name)));

    write("rat.ron", "(monsters: (id: 1, name: rat))");
    let error = message(Tables::load(folder.path().join("index.ron")));
    assert!(error.contains("wolf.ron:1:") && error.ends_with("rat.ron:1"), "{error}");

    fs::remove_file(folder.path().join("rat.ron")).unwrap();
    let error = message(Tables::load(folder.path().join("index.ron")));
    assert!(error.contains("wolf.ron:1:12: ") && error.contains("cannot read"), "{error}");
}

#[test]
fn a_newer_format_is_refused_as_such() {
    let error = Tables::parse("(format: 2, dragons: [])").unwrap_err();
    assert!(matches!(error.diagnostics(), [only] if only.message().contains("format 2")), "{error}");
}

#[test]
fn a_tool_reads_its_own_sections_beside_the_tables() {
    let read = |text| {
        let files = [("scene.ron", text), ("wolf.ron", "(monsters: (id: 7, name: wolf))")];
        Tables::read(&Document::embedded("scene.ron", &files)?, &["hunt"], |tables, root| {
            let hunt = root.require("hunt")?.fields(&["monster", "rank", "after", "attrs"])?;
            let monster = hunt.require("monster").and_then(|node| tables.read_monster(node));
            let rank = hunt.require("rank").and_then(|node| tables.read_name(Section::Ranks, node));
            let after = hunt.require("after").and_then(|node| node.seconds());
            let attrs = tables.read_attributes(hunt.require("attrs")?);
            Some(format!("{} {} {:?} {attrs:?}", monster?, rank?, after?))
        })
    };
    let (_, hunt) =
        read(r#"(include: "wolf.ron", hunt: (monster: wolf, rank: boss, after: 1.5, attrs: (ap: 2)))"#).unwrap();
    assert_eq!(hunt, "7 Boss 1.5s [(\"ap\", 2.0)]");

    let error = read("(waves: 3, hunt: (monster: wolf, rank: bos, after: -1, attrs: (dodge: 25)))").unwrap_err();
    let fields: Vec<_> = error.diagnostics().iter().map(|fault| fault.field().unwrap()).collect();
    assert_eq!(fields, ["waves", "monster", "rank", "after", "attrs"]);
}

#[test]
fn what_the_serializer_writes_for_a_games_own_structs_loads() {
    #[derive(Clone, Copy, Serialize)]
    struct MonsterId(u32);
    #[derive(Serialize)]
    struct Named(&'static str);
    #[derive(Serialize)]
    struct Seconds(f32);
    #[derive(Serialize)]
    struct Levels(u32, u32);
    #[derive(Serialize)]
    struct Vec2(f32, f32);
    #[derive(Serialize)]
    struct Entry {
        id: MonsterId,
        name: Named,
        wind_up: Seconds,
        extra: ron::Value,
    }
    #[derive(Serialize)]
    struct Point {
        monster: MonsterId,
        level: Levels,
        at: Vec2,
        area: Vec2,
        respawn: Seconds,
        wander: Option<f32>,
        patrol: Vec<Vec2>,
    }
    #[derive(Serialize)]
    struct File {
        monsters: Vec<Entry>,
        spawn_points: Vec<Point>,
    }
    let (id, level, at, area) = (MonsterId(1), Levels(3, 5), Vec2(1.0, 2.0), Vec2(3.0, 2.0));
    let file = File {
        monsters: vec![Entry { id, name: Named("wolf"), wind_up: Seconds(0.5), extra: ron::Value::Bytes(vec![1]) }],
        spawn_points: vec![Point {
            monster: id,
            level,
            at,
            area,
            respawn: Seconds(9.0),
            wander: Some(2.0),
            patrol: vec![],
        }],
    };
    for names in [false, true] {
        let text = ron::ser::to_string_pretty(&file, ron::ser::PrettyConfig::new().struct_names(names)).unwrap();
        let tables = Tables::parse(&text).unwrap();
        let written = bevy_monster_ai::simulator::write_origin(&tables.origins().next().unwrap());
        assert!(
            ["level: (3, 5)", "area: (3, 2)", "respawn: 9", "wander: 2"].iter().all(|it| written.contains(it)),
            "{written}"
        );
        assert_eq!(tables.extra::<ron::Value>("wolf").unwrap(), Some(ron::Value::Bytes(vec![1])));
    }
    assert!(message(Tables::parse("(monsters: (id: 1, name: a, wind_up: Millis(500)))")).contains("expected a number"));
}

#[test]
fn a_comma_in_a_number_and_a_hash_for_a_comment_are_named() {
    for (from, to, cause) in [
        ("view_range: 5", "view_range: 3,5", "`3,5` has a comma"),
        ("\"hp_max\": 40", "\"hp_max\": 1,200", "`1,200` has a comma"),
        ("\"hp_max\": 40", "\"hp_max\": 1,200,000.5, \"ap\": 1", "`1,200,000.5` has a comma"),
        ("(\n", "# wolves\n(\n", "`#` does not begin a comment"),
        ("    monsters", "    # wolves\n    monsters", "`#` does not begin a comment"),
    ] {
        let error = message(Tables::parse(&CLEAN.replacen(from, to, 1)));
        assert!(error.contains(cause), "{to}: {error}");
    }
}

#[test]
fn the_two_forms_of_an_accent_are_one_name() {
    for (one, other) in [("caf\u{e9}", "cafe\u{301}"), ("cafe\u{301}", "caf\u{e9}")] {
        let first = format!(r#"(id: 1, name: "{one}")"#);
        let text = format!(
            r#"(monsters: [{first}, (id: 2, name: b, like: "{other}")], spawn_points: (monster: "{other}", at: (0, 0)))"#
        );
        assert_eq!(Tables::parse(&text).unwrap().identify(other), Some((1, one)));
        assert!(
            message(Tables::parse(&format!(r#"(monsters: [{first}, (id: 2, name: "{other}")])"#)))
                .contains("duplicate")
        );
    }
}
