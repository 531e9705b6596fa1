//! Maps from Tiled and LDtk.

use std::io::Write;

use base64::{Engine, engine::general_purpose::STANDARD};
use bevy_monster_ai::{
    Map, Plane, Tables,
    simulator::{with_objects_of, write_origin},
};

/// Loads the first of these files, with more fields of `File`.
fn load(files: &[(&str, &str)], fields: &str) -> Result<Map, String> {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    Map::load_with(folder.path().join(files[0].0), fields, Plane::Xy).map_err(|error| error.to_string())
}

#[track_caller]
fn rows(text: &str, fields: &str) -> String {
    load(&[("level.txt", text)], fields).unwrap().to_text(Plane::Xy).trim().replace('\n', " ")
}

#[track_caller]
fn assert_refused(text: &str, fields: &str, phrase: &str) {
    let error = load(&[("level.txt", text)], fields).map(|_| ()).unwrap_err();
    assert!(error.contains(phrase), "{error}");
}

/// A line for each spawn point.
fn spawns(map: &Map) -> Result<Vec<String>, String> {
    let tables = r#"(effects: [(name: "quick")], monsters: [(id: 1, name: "wolf"), (id: 2, name: "fire imp")])"#;
    let tables = with_objects_of(Tables::parse(tables).unwrap(), map).map_err(|error| error.to_string())?;
    let line = |it: bevy_monster_ai::Origin| {
        format!("{} at {}, {}", it.monster, it.at, write_origin(&it).replace(", respawn: 30", ""))
    };
    Ok(tables.origins().map(line).collect())
}

/// Four tiles by three, of ten pixels.
fn tmx(inside: &str) -> String {
    format!(
        r#"<?xml version="1.0"?><map orientation="orthogonal" width="4" height="3" tilewidth="10" tileheight="10">{inside}</map>"#
    )
}

fn layer(name: &str, data: &str) -> String {
    format!(r#"<layer name="{name}" width="4" height="3">{data}</layer>"#)
}

fn csv(name: &str, numbers: &str) -> String {
    layer(name, &format!(r#"<data encoding="csv">{numbers}</data>"#))
}

fn tmj(layers: &str, tilesets: &str) -> String {
    format!(
        r#"{{"width": 4, "height": 3, "tilewidth": 10, "tileheight": 10, "layers": [{layers}], "tilesets": [{tilesets}]}}"#
    )
}

fn packed(bytes: &[u8], compression: &str) -> String {
    let (mut out, level) = (Vec::new(), flate2::Compression::fast());
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut out, level).write_all(bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut out, level).write_all(bytes).unwrap(),
        "zstd" => ruzstd::encoding::compress(bytes, &mut out, ruzstd::encoding::CompressionLevel::Fastest),
        _ => out = bytes.into(),
    }
    STANDARD.encode(out)
}

#[test]
fn a_tile_layer_reads_the_same_in_every_encoding() {
    // The last is tile 2, flipped.
    let numbers = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0xa000_0002_u32];
    let listed = numbers.map(|number| number.to_string());
    let tags = String::from_iter(listed.iter().map(|gid| format!(r#"<tile gid="{gid}"/>"#)));
    let as_json = |data: String| tmj(&format!(r#"{{"name": "Walls", "width": 4, "height": 3, {data}}}"#), "");
    let mut files = vec![
        tmx(&csv("Walls", &listed.join(",\n"))),
        tmx(&layer("COLLISION", &format!("<data>{tags}</data>"))),
        as_json(format!(r#""data": {numbers:?}"#)),
    ];
    for compression in ["", "zlib", "gzip", "zstd"] {
        let data = packed(numbers.map(u32::to_le_bytes).as_flattened(), compression);
        files.push(tmx(&layer(
            "wall",
            &format!("<data encoding=\"base64\" compression=\"{compression}\">\n {data}\n</data>"),
        )));
        files.push(as_json(format!(r#""encoding": "base64", "compression": "{compression}", "data": "{data}""#)));
    }
    files.iter().for_each(|file| assert_eq!(rows(file, ""), "#... .#.. ...#", "{file}"));
    assert_eq!(rows(&files[0], r#"water: Layer("walls", [2])"#), "#... .#.. ...~");
    assert_eq!(Map::parse(&files[0], Plane::Xz).unwrap().to_text(Plane::Xz), "#...\n.#..\n...#\n");
}

#[test]
fn an_infinite_map_is_as_large_as_its_chunks_and_layers_lie_at_their_offsets() {
    let chunk = |x, y, data| format!(r#"{{"x": {x}, "y": {y}, "width": 2, "height": 1, "data": {data}}}"#);
    let walls = format!(r#"{{"name": "inner", "chunks": [{}, {}]}}"#, chunk(-2, -1, "[1, 0]"), chunk(0, 0, "[1, 0]"));
    let group = |offset| format!(r#"{{"name": "Walls", "offsetx": {offset}, "layers": [{walls}]}}"#);
    assert_eq!(rows(&tmj(&group(0), ""), ""), "#... ..#.");
    assert_eq!(rows(&tmj(&group(10), ""), ""), ".#.. ...#");
}

#[test]
fn tiles_are_picked_by_their_properties_in_old_files_and_new() {
    let ground = r#"{"name": "ground", "width": 4, "height": 3, "data": [5, 6, 7, 8, 0, 0, 0, 0, 0, 0, 0, 0]}"#;
    let new = r#"{"firstgid": 5, "tiles": [
        {"id": 0, "properties": [{"name": "collides", "type": "bool", "value": true}]},
        {"id": 1, "properties": [{"name": "collides", "type": "bool", "value": false}]},
        {"id": 2, "properties": [{"name": "depth", "type": "string", "value": "2.0"}]}]}"#;
    let old = r#"{"firstgid": 5, "tileproperties": {"0": {"collides": true}, "1": {"collides": "false"}, "2": {"depth": 2}}}"#;
    for tileset in [new, old] {
        assert_eq!(rows(&tmj(ground, tileset), r#"water: [Property("depth", 2)]"#), "#.~. .... ....");
    }
}

#[test]
fn a_small_tile_with_a_shape_fills_its_cell_and_a_large_one_what_its_shapes_hold_however_it_is_flipped() {
    let tileset = r#"<tileset firstgid="1" tilewidth="10" tileheight="10">
        <tile id="0"><objectgroup><object width="10" height="1"/></objectgroup></tile>
        <tile id="1"><image width="30" height="20"/><objectgroup><object width="10" height="10"/></objectgroup></tile>
        <tile id="2"><objectgroup><object x="5" y="5"><point/></object></objectgroup></tile></tileset>"#;
    let with = |flags: u32| {
        rows(&tmx(&format!("{tileset}{}", csv("trees", &format!("0,0,0,1, 0,0,0,3, {},0,0,0", 2 | flags << 29)))), "")
    };
    assert_eq!(
        [with(0), with(0b100), with(0b010), with(0b101)],
        ["...# #... ....", "...# ..#. ....", "...# .... #...", ".#.# .... ...."]
    );
}

#[test]
fn a_drawn_shape_covers_the_cells_whose_centres_it_holds() {
    for (object, cells) in [
        (r#"<object x="4" y="6" width="20" height="10"/>"#, ".... ##.. ...."),
        (r#"<object x="30" y="0" width="30" height="10" rotation="90"/>"#, "..#. ..#. ..#."),
        (r#"<object x="1" y="1" width="28" height="28"><ellipse/></object>"#, ".#.. ###. .#.."),
        (r#"<object x="0" y="30"><polygon points="0,0 32,0 0,-32"/></object>"#, "#... ##.. ###."),
        (r#"<object gid="1" x="20" y="30" width="20" height="10"/>"#, ".... .... ..##"),
        (r#"<object x="0" y="0"><polyline points="0,0 40,0 40,30"/></object>"#, "#### ...# ...#"),
    ] {
        let level = tmx(&format!(r#"<tileset firstgid="1"/><objectgroup name="Collisions">{object}</objectgroup>"#));
        assert_eq!(rows(&level, ""), cells, "{object}");
    }
}

#[test]
fn objects_that_name_a_monster_are_spawn_points() {
    let objects = r#"<objectgroup name="Walls"/><objectgroup>
        <object id="1" type="wolf" x="10" y="0" width="10" height="10"/>
        <object id="2" name="Fire_imp" x="0" y="10" width="40" height="10"><properties>
            <property name="count" value="3"/><property name="Level" value="(2, 4)"/><property name="rank" value="elite"/>
            <property name="effects" value="quick"/><property name="pack" value="a &quot;b&quot;"/><property name="gold" value="9"/>
        </properties></object>
        <object id="3" class="Mob" x="5" y="5"><polyline points="0,0 30,0"/></object>
        <object id="4" template="parts/wolf.tx" x="20" y="30"><properties><property name="patrol" type="object" value="3"/></properties></object>
        <object id="5" type="chest" x="5" y="25"><point/></object></objectgroup>"#;
    let template = r#"<template><tileset firstgid="1" source="../beasts.tsj"/><object gid="1"/></template>"#;
    let tileset = r#"{"tilewidth": 10, "tileheight": 10, "tiles": [{"id": 0, "type": "wolf", "properties": [{"name": "level", "value": 7}]}]}"#;
    let files = [("cave.tmx", &*tmx(objects)), ("parts/wolf.tx", template), ("beasts.tsj", tileset)];
    let map = load(&files, r#"monsters: {"Mob": "wolf"}"#).unwrap();
    let lines = [
        r#"1 at [1.5, 2.5], count: 1, level: 1, rank: "Normal""#,
        r#"2 at [2, 1.5], count: 3, area: (3, 0), level: (2, 4), rank: "Elite", effects: ["quick"], pack: "a \"b\"""#,
        r#"1 at [0.5, 2.5], count: 1, level: 1, rank: "Normal", patrol: [(0.5, 2.5), (3.5, 2.5)]"#,
        r#"1 at [2.5, 0.5], count: 1, level: 7, rank: "Normal", patrol: [(0.5, 2.5), (3.5, 2.5)]"#,
    ];
    assert_eq!(spawns(&map).unwrap(), lines);
    let chest = map
        .clone()
        .placed([100.0, 0.0].into(), 32.0)
        .unwrap()
        .objects()
        .last()
        .map(|it| (it.kind.to_owned(), it.at.to_array()));
    assert_eq!(chest, Some(("chest".into(), [116.0, 16.0])));
    assert!(
        spawns(&load(&files, r#"monsters: {"Other": "wlof"}"#).unwrap())
            .unwrap_err()
            .contains(r#"did you mean "wolf""#)
    );
}

#[test]
fn a_turned_shape_is_a_turned_area_and_effects_are_written_as_editors_write_them() {
    let objects = r#"<objectgroup name="Walls"/><objectgroup>
        <object id="1" type="wolf" x="20" y="0" width="30" height="20" rotation="90"><properties>
            <property name="effects" value="OneOf([quick, None]), quick"/></properties></object>
        <object id="2" type="wolf" x="0" y="0" width="40" height="20"><ellipse/><properties>
            <property name="effects" value="Quick"/><property name="respawn" value="Never"/></properties></object></objectgroup>"#;
    let lines = [
        r#"1 at [1, 1.5], count: 1, area: (2, 1, -90), level: 1, rank: "Normal", effects: [OneOf({"quick": 1, None: 1}), "quick"]"#,
        r#"1 at [2, 2], count: 1, area: Ellipse(3, 1), level: 1, rank: "Normal", effects: ["quick"], respawn: Never"#,
    ];
    assert_eq!(spawns(&load(&[("cave.tmx", &tmx(objects))], "").unwrap()).unwrap(), lines);
}

#[test]
fn an_object_that_is_one_letter_off_a_monster_gets_a_warning() {
    let objects = [(1, "Wolff"), (2, "wolf"), (3, "door"), (4, "wall")]
        .map(|(id, kind)| format!(r#"<object id="{id}" type="{kind}" x="5" y="5"/>"#));
    let level = tmx(&format!("<objectgroup>{}</objectgroup>", objects.concat()));
    let map = load(&[("level.tmx", &level)], "walls: []").unwrap();
    let tables = Tables::parse(r#"(monsters: [(id: 1, name: "wolf"), (id: 2, name: "boar")])"#).unwrap();
    let tables = with_objects_of(tables, &map).unwrap();
    assert_eq!(Vec::from_iter(tables.warnings().iter().map(|it| it.suggestion())), [Some(r#"did you mean "wolf"?"#)]);
}

#[test]
fn a_property_that_is_one_letter_off_a_field_gets_a_warning() {
    let properties =
        ["respwan", "Count", "music"].map(|name| format!(r#"<property name="{name}" value="1"/>"#)).concat();
    let object = format!(r#"<object id="1" type="wolf" x="5" y="5"><properties>{properties}</properties></object>"#);
    let map = load(&[("level.tmx", &tmx(&format!("<objectgroup>{object}</objectgroup>")))], "walls: []").unwrap();
    let tables = with_objects_of(Tables::parse(r#"(monsters: [(id: 1, name: "wolf")])"#).unwrap(), &map).unwrap();
    assert_eq!(
        Vec::from_iter(tables.warnings().iter().map(|it| it.suggestion())),
        [Some(r#"did you mean "respawn"?"#)]
    );
}

#[test]
fn a_property_cannot_reach_beyond_its_field() {
    let object = r#"<object id="9" type="wolf"><properties><property name="count" value="1), (monster: 1, at: (0, 0)"/></properties></object>"#;
    let map = load(&[("cave.tmx", &tmx(&format!(r#"<objectgroup name="Walls">{object}</objectgroup>"#)))], "").unwrap();
    assert_eq!(spawns(&map).unwrap(), [r#"1 at [0, 3], count: 1, level: 1, rank: "Normal""#]);
}

fn ldtk_level(name: &str, values: &str) -> String {
    format!(
        r#"{{"identifier": "{name}", "pxWid": 32, "pxHei": 16, "layerInstances": [
            {{"__identifier": "Things", "__type": "Entities", "__gridSize": 4, "entityInstances": [
                {{"__identifier": "Enemy", "iid": "a", "__grid": [1, 3], "__pivot": [0.5, 1], "px": [6, 16], "width": 8, "height": 8,
                  "fieldInstances": [{{"__identifier": "type", "__value": "Wolf"}}, {{"__identifier": "rank", "__value": null}},
                                     {{"__identifier": "patrol", "__value": [{{"cx": 7, "cy": 3}}]}}]}}]}},
            {{"__identifier": "Collisions", "__type": "IntGrid", "__gridSize": 8, "__cWid": 4, "__cHei": 2, "layerDefUid": 1,
              "intGridCsv": [{values}, 0, 0, 0, 0]}}]}}"#
    )
}

fn ldtk_worlds() -> String {
    let (top, hall, deep) =
        (ldtk_level("Top", "1, 2, 3, 0"), ldtk_level("Hall", "0, 0, 0, 1"), ldtk_level("Top", "0, 1, 1, 0"));
    format!(
        r#"{{"jsonVersion": "1.5.3", "levels": [], "defs": {{"layers": [{{"uid": 1, "intGridValues": [{{"value": 2, "identifier": "lake"}}]}}]}},
            "worlds": [{{"identifier": "Keep", "levels": [{top}, {hall}]}},
                       {{"identifier": "Mine", "levels": [{deep}, {{"identifier": "Far", "layerInstances": null, "externalRelPath": "mine/far.ldtkl"}}]}}]}}"#
    )
}

#[test]
fn an_ldtk_level_is_found_in_any_world_and_in_a_file_of_its_own() {
    let project = ldtk_worlds();
    assert_eq!(rows(&project, ""), "###. ....");
    assert_eq!(rows(&project, r#"walls: [Layer("Collisions", [1, 3])]"#), "#.#. ....");
    assert_eq!(rows(&project, r#"water: Layer("Collisions", "lake")"#), "#~#. ....");
    assert_eq!(rows(&project, r#"level: "Hall""#), "...# ....");
    assert_eq!(rows(&project, r#"world: "Mine", level: "Top""#), ".##. ....");
    let far = load(&[("keep.ldtk", &project), ("mine/far.ldtkl", &ldtk_level("Far", "1, 0, 0, 0"))], r#"level: "Far""#)
        .unwrap();
    assert_eq!(far.to_text(Plane::Xy), "#...\n....\n");
    assert_eq!(
        spawns(&far).unwrap(),
        [r#"1 at [0.75, 0.25], count: 1, level: 1, rank: "Normal", patrol: [(0.75, 0.25), (3.75, 0.25)]"#]
    );

    assert_refused(&project, r#"level: "Top""#, r#"add a `world`: "Keep", "Mine""#);
    assert_refused(&project, r#"level: "Hal""#, r#"did you mean "Hall""#);
    assert_refused(&project, r#"level: "Far""#, "cannot read the level");
}

#[test]
fn what_cannot_be_read_is_refused_with_its_cause() {
    let plain = tmx(&csv("Rock", "1,0,0,0,0,0,0,0,0,0,0,0"));
    let bomb = format!(r#"<data encoding="base64" compression="zlib">{}</data>"#, packed(&vec![0; 1 << 22], "zlib"));
    let huge = r#"<layer name="a" width="4096" height="4096"><data encoding="csv">0</data></layer>"#.repeat(5);
    let slow = format!(r#"<object><polygon points="{}"/></object>"#, "0,0 40960,0 0,40960 ".repeat(9));
    let slow = tmx(&format!(r#"<objectgroup name="Walls">{slow}</objectgroup>"#))
        .replace(r#"width="4" height="3""#, r#"width="4096" height="4096""#);
    for (text, fields, phrase) in [
        (plain.clone(), "", r#"the layers are "Rock""#),
        (plain.clone(), r#"walls: Layer("Rokc")"#, r#"did you mean "Rock""#),
        (plain.clone(), r#"walls: Property("solid")"#, r#"unknown property "solid""#),
        (plain.clone(), r#"walls: Objects("door")"#, r#"unknown layer or type "door""#),
        (plain.clone(), r#"level: "Top""#, "has no levels"),
        (plain.replace("orthogonal", "hexagonal"), "", "hexagonal maps are not supported"),
        (plain.replace("orthogonal", "isometric"), "", "isometric maps are not supported"),
        (plain.replacen(r#"width="4""#, r#"width="5000""#, 1), "", "the limit is 1 to 4096"),
        (plain.replace("</map>", ""), "", "cut short"),
        (tmx(r#"<tileset firstgid="1" source="gone.tsx"/>"#), "", "cannot read the tileset"),
        (tmx(&csv("Walls", "1,0")), "", "it has 2 tiles"),
        (tmx(&layer("Walls", &bomb)), "", "unpacks to more than"),
        (
            tmx(&layer("Walls", r#"<data encoding="base64" compression="lzma">AAAA</data>"#)),
            "",
            r#""lzma" is not supported"#,
        ),
        (tmx(&huge), "", "its layers unpack to"),
        (slow, "", "tests of a cell"),
        (tmx(&("<group>".repeat(9999) + &"</group>".repeat(9999))), "", "groups lie deeper"),
        (tmj(&(r#"{"layers": ["#.repeat(9999) + &"]}".repeat(9999)), ""), "", "recursion limit"),
        (r#"{"name": "my game"}"#.into(), "", "neither a Tiled map nor an LDtk project"),
        ("..#".into(), r#"walls: Shapes"#, "takes only its path"),
    ] {
        assert_refused(&text, fields, phrase);
    }
}

#[test]
fn no_change_to_a_level_makes_the_reader_panic() {
    let objects = r#"<tileset firstgid="1" tilewidth="20" tileheight="10"><tile id="0"><objectgroup><object width="9" height="9"/></objectgroup></tile></tileset>
        <objectgroup name="Walls" offsetx="1"><object id="1" gid="1" type="wolf" x="1" y="2" rotation="3"/>
        <object id="2" type="wolf" x="1"><polygon points="0,0 1,2 30,1"/></object></objectgroup>"#;
    let chunks =
        r#"{"name": "Walls", "offsety": 1, "chunks": [{"x": -2, "y": 1, "width": 2, "height": 1, "data": [1, 1]}]}"#;
    let samples = [tmx(&(csv("a", "1,0,0,0,0,0,0,0,0,0,0,1") + objects)), tmj(chunks, ""), ldtk_worlds()];
    let numbers = [
        "0",
        "-1",
        "2147483647",
        "-2147483648",
        "4294967295",
        "1e308",
        "-1e308",
        "1e-300",
        "NaN",
        "inf",
        "\"",
        "<",
        "é",
    ];
    let (mut rng, mut loaded) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..3000 {
        let mut text = rng.choice(&samples).unwrap().clone();
        for _ in 0..rng.u8(1..4) {
            let at =
                rng.choice(Vec::from_iter(text.match_indices(|c: char| c.is_ascii_digit()).map(|(at, _)| at))).unwrap();
            text.replace_range(at..=at, rng.choice(numbers).unwrap());
        }
        loaded += usize::from(Map::parse(&text, Plane::Xy).is_ok_and(|map| spawns(&map).is_ok()));
    }
    assert!((300..2900).contains(&loaded), "{loaded}");
}
