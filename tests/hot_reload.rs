//! Tables and maps through the asset server, with real files and the real watcher.

use std::{fs, thread, time::Duration};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{AssetMode, AssetPlugin};
use bevy_ecs::prelude::*;
use bevy_monster_ai::{input::LoadError, *};
use bevy_transform::components::Transform;
use glam::{IVec2, Vec2};
use monster_nav::Cell;
use tempfile::TempDir;

const INDEX: (&str, &str) = ("tables/index.ron", r#"(include: ["../beasts/wolf.ron"])"#);
const WOLF: &str = "beasts/wolf.ron";

fn wolf(hp_max: u32) -> String {
    format!("(monsters: [\n(id: 1, name: \"wolf\", attrs: {{\"hp_max\": {hp_max}}}),\n])")
}

#[derive(Resource, Default)]
struct Failures(Vec<LoadError>);

struct Game {
    app: App,
    folder: TempDir,
}

impl Game {
    /// A game that has these files, and neither plugin yet.
    fn bare(files: &[(&str, &str)]) -> Self {
        let mut app = App::new();
        app.add_plugins(TaskPoolPlugin::default()).init_resource::<Failures>();
        app.add_observer(|failed: On<LoadFailed>, mut all: ResMut<Failures>| all.0.push(failed.error.clone()));
        let game = Self { app, folder: tempfile::tempdir().unwrap() };
        for folder in ["tables", "beasts"] {
            fs::create_dir(game.folder.path().join(folder)).unwrap();
        }
        files.iter().for_each(|(path, text)| game.save(path, text));
        game
    }

    fn new(files: &[(&str, &str)]) -> Self {
        Self::bare(files).with_assets().with(MonsterAiPlugin::from_assets(INDEX.0))
    }

    fn with_assets(mut self) -> Self {
        let file_path = self.folder.path().canonicalize().unwrap().to_str().unwrap().into();
        self.app.add_plugins(AssetPlugin { file_path, watch_for_changes_override: Some(true), ..Default::default() });
        self
    }

    fn with(mut self, plugin: MonsterAiPlugin) -> Self {
        self.app.add_plugins(plugin);
        self
    }

    fn save(&self, path: &str, text: &str) {
        fs::write(self.folder.path().join(path), text).unwrap();
    }

    /// Runs frames, each with a step. The bound only ends a test that has already failed.
    #[track_caller]
    fn play_until(&mut self, done: impl Fn(&World) -> bool) {
        for _ in 0..6000 {
            self.app.update();
            self.app.world_mut().step_monster_ai();
            if done(self.app.world()) {
                return;
            }
            thread::sleep(Duration::from_millis(10));
        }
        panic!("it never happened; failures: {:?}", self.app.world().resource::<Failures>().0);
    }

    #[track_caller]
    fn next_failure(&mut self) -> String {
        self.play_until(|world| !world.resource::<Failures>().0.is_empty());
        self.app.world_mut().resource_mut::<Failures>().0.remove(0).to_string()
    }

    fn spawn_wolf(&mut self) -> Entity {
        let wolf = Monster::new("wolf").level(2).rank(Rank::Elite);
        self.app.world_mut().spawn((wolf, Transform::from_xyz(0.5, 0.5, 0.0))).id()
    }

    fn attrs(&self, unit: Entity) -> &MonAttrs {
        self.app.world().get(unit).unwrap()
    }
}

fn has_hp_max(unit: Entity, hp_max: f64) -> impl Fn(&World) -> bool {
    move |world| world.get::<MonAttrs>(unit).is_some_and(|attrs| attrs.hp_max() == hp_max)
}

#[test]
fn saving_an_included_file_changes_live_monsters_and_keeps_their_health_fraction() {
    let mut game = Game::new(&[INDEX, (WOLF, &wolf(10))]);
    let unit = game.spawn_wolf();
    game.play_until(has_hp_max(unit, 60.0));
    game.app.world_mut().trigger(Hit::new(unit, 15.0));

    game.save(WOLF, &wolf(100));
    game.play_until(has_hp_max(unit, 600.0));
    assert_eq!(game.attrs(unit).hp(), 450.0);
}

#[test]
fn a_broken_edit_keeps_the_old_tables_until_it_is_repaired() {
    let mut game = Game::new(&[INDEX, (WOLF, &wolf(10))]);
    let unit = game.spawn_wolf();
    game.play_until(has_hp_max(unit, 60.0));

    game.save(WOLF, &wolf(20).replace("attrs", "atrs"));
    let failure = game.next_failure().replace('\\', "/");
    assert!(failure.starts_with("beasts/wolf.ron:2:23: "), "{failure}");
    let newcomer = game.spawn_wolf();
    game.play_until(has_hp_max(newcomer, 60.0));

    game.save(WOLF, &wolf(20));
    game.play_until(has_hp_max(unit, 120.0));
}

#[test]
fn a_first_load_that_fails_is_repaired_file_by_file() {
    let mut game = Game::new(&[]);
    let unit = game.spawn_wolf();
    assert!(game.next_failure().contains("index.ron: error: cannot read"));
    game.save(INDEX.0, INDEX.1);
    assert!(game.next_failure().contains("wolf.ron"));
    game.save(WOLF, &wolf(10));
    game.play_until(has_hp_max(unit, 60.0));
}

#[test]
fn a_monster_spawned_before_the_tables_equals_one_spawned_long_after() {
    let mut game = Game::bare(&[INDEX, (WOLF, &wolf(10))]).with(MonsterAiPlugin::from_assets(INDEX.0)).with_assets();
    let early = game.spawn_wolf();
    game.play_until(has_hp_max(early, 60.0));
    (0..100).for_each(|_| game.play_until(|_| true));
    let late = game.spawn_wolf();
    game.play_until(has_hp_max(late, 60.0));

    let [early, late] = [early, late].map(|unit| (game.attrs(unit).hp(), game.attrs(unit).iter().collect::<Vec<_>>()));
    assert_eq!(early, late);
}

#[test]
fn the_map_arrives_before_the_tables_and_follows_its_file() {
    let mut game = Game::bare(&[INDEX, (WOLF, &wolf(10)), ("cave.map", "#..\n...")]).with_assets().with(
        MonsterAiPlugin::from_assets(INDEX.0).with_map_asset("cave.map").configure(|settings| {
            settings.plane = Plane::Xz;
            settings.scale = 16.0;
        }),
    );
    game.play_until(|world| world.contains_resource::<Tables>());
    let map = game.app.world().resource::<Map>();
    assert_eq!((map.get(IVec2::ZERO), map.center(IVec2::ZERO)), (Cell::Wall, Vec2::splat(8.0)));

    game.save("cave.map", "~..\n..");
    assert!(game.next_failure().starts_with("cave.map:2:1: error: the map is ragged"));
    assert_eq!(game.app.world().resource::<Map>().get(IVec2::ZERO), Cell::Wall);

    game.save("cave.map", "~..\n...");
    game.play_until(|world| world.resource::<Map>().get(IVec2::ZERO) == Cell::Water);
}

#[test]
fn a_missing_map_is_reported_and_does_not_hold_the_tables_back() {
    let plugin = MonsterAiPlugin::from_assets(INDEX.0).with_map_asset("cave.map");
    let mut game = Game::bare(&[INDEX, (WOLF, &wolf(10))]).with_assets().with(plugin);
    assert!(game.next_failure().starts_with("cave.map: error: cannot read"));
    game.play_until(|world| world.contains_resource::<Tables>());
}

#[test]
fn an_include_outside_the_asset_folder_is_reported() {
    let mut game = Game::new(&[(INDEX.0, r#"(include: "../../wolf.ron")"#)]);
    assert!(game.next_failure().contains("does not load from that path"));
}

#[test]
fn a_game_with_no_asset_server_is_told_so() {
    let mut game = Game::bare(&[]).with(MonsterAiPlugin::from_assets(INDEX.0));
    assert!(game.next_failure().contains("add `AssetPlugin`"));
}

#[test]
fn a_path_may_begin_with_a_dot() {
    let plugin = MonsterAiPlugin::from_assets("./tables/index.ron");
    let mut game = Game::bare(&[INDEX, (WOLF, &wolf(10))]).with_assets().with(plugin);
    let unit = game.spawn_wolf();
    game.play_until(has_hp_max(unit, 60.0));
    game.save(WOLF, &wolf(100));
    game.play_until(has_hp_max(unit, 600.0));
}

#[test]
fn tables_and_maps_load_through_the_asset_processor() {
    let (mut game, processed) =
        (Game::bare(&[INDEX, (WOLF, &wolf(10)), ("cave.map", "..\n..")]), TempDir::new().unwrap());
    let path = |folder: &TempDir| folder.path().canonicalize().unwrap().to_str().unwrap().to_owned();
    game.app.add_plugins(AssetPlugin {
        mode: AssetMode::Processed,
        use_asset_processor_override: Some(true),
        file_path: path(&game.folder),
        processed_file_path: path(&processed) + "/assets",
        ..Default::default()
    });
    // Or it is written beside the manifest.
    let log = bevy_asset::processor::FileTransactionLogFactory { file_path: processed.path().join("log") };
    let processor = game.app.world().resource::<bevy_asset::processor::AssetProcessor>();
    processor.data().set_log_factory(Box::new(log)).unwrap();
    let mut game = game.with(MonsterAiPlugin::from_assets(INDEX.0).with_map_asset("cave.map"));
    let unit = game.spawn_wolf();
    game.play_until(|world| has_hp_max(unit, 60.0)(world) && world.contains_resource::<Map>());
}

/// A row of three tiles, of which the first is a wall if the tileset says so, and one object.
fn level(object: &str) -> String {
    format!(
        r#"<map width="3" height="1" tilewidth="8" tileheight="8"><tileset firstgid="1" source="../beasts/rock.tsx"/>
        <layer name="ground" width="3" height="1"><data encoding="csv">1,0,2</data></layer>
        <objectgroup><object id="1" type="wolf" x="12" y="4">{object}</object></objectgroup></map>"#
    )
}

fn tileset(wall: u32) -> String {
    format!(
        r#"<tileset><tile id="{wall}"><properties><property name="collides" value="true"/></properties></tile></tileset>"#
    )
}

fn has_monsters(count: usize) -> impl Fn(&World) -> bool {
    move |world| world.iter_entities().filter(|entity| entity.contains::<Monster>()).count() == count
}

#[test]
fn a_tiled_map_brings_its_spawn_points_and_follows_its_file_and_its_tileset() {
    let files = [INDEX, (WOLF, &wolf(10)), ("tables/cave.tmx", &level(""))];
    let mut game =
        Game::bare(&files).with_assets().with(MonsterAiPlugin::from_assets(INDEX.0).with_map_asset("tables/cave.tmx"));
    assert!(game.next_failure().contains("cannot read the tileset"));

    game.save("beasts/rock.tsx", &tileset(0));
    game.play_until(has_monsters(1));
    game.save("beasts/rock.tsx", &tileset(1));
    game.play_until(|world| world.resource::<Map>().to_text(Plane::Xy) == "..#\n");
    game.save("tables/cave.tmx", &level(r#"<properties><property name="count" value="3"/></properties>"#));
    game.play_until(has_monsters(3));

    game.app.world_mut().resource_mut::<Failures>().0.clear();
    game.save("tables/cave.tmx", &level("<properties>"));
    while !game.next_failure().contains("not valid XML") {}
    game.play_until(has_monsters(3));
}

#[test]
fn a_site_loads_as_an_asset_and_those_in_it_wait_until_then() {
    let site = |count: u32| {
        format!(r#"(map: File("cave.tmx"), spawn_points: [(monster: "wolf", count: {count}, at: (2.5, 0.5))])"#)
    };
    let (level, tileset) = (level(""), tileset(0));
    let mut game = Game::new(&[INDEX, (WOLF, &wolf(10)), ("tables/cave.tmx", &level), ("beasts/rock.tsx", &tileset)]);
    let cave = game.app.world_mut().spawn(Site::from_asset("tables/cave.ron")).id();
    let stray = game.spawn_wolf();
    game.app.world_mut().entity_mut(stray).insert(InSite(cave));
    assert!(game.next_failure().contains("cave.ron"));
    assert!(!game.app.world().get::<Site>(cave).unwrap().is_loaded());

    game.save("tables/cave.ron", &site(1));
    game.play_until(has_monsters(3));
    assert_eq!(game.app.world().get::<Transform>(stray).unwrap().translation.x, 1.5, "it is put out of the wall");
    game.save("tables/cave.ron", &site(2));
    game.play_until(has_monsters(4));
    game.app.world_mut().despawn(cave);
    game.play_until(has_monsters(1));
}

#[test]
fn an_extra_that_the_game_cannot_read_is_a_mistake_in_the_tables() {
    #[derive(serde::Deserialize)]
    struct Loot {
        gold: u32,
    }
    let wolf = |extra| format!(r#"(monsters: [(id: 1, name: "wolf", extra: {extra})])"#);
    let gold = |world: &World| Some(world.get_resource::<Tables>()?.extra::<Loot>("wolf").unwrap()?.gold);
    let plugin = MonsterAiPlugin::from_assets(INDEX.0).with_extra::<Loot>();
    let mut game = Game::bare(&[INDEX, (WOLF, &wolf("(gold: 3)"))]).with_assets().with(plugin);
    game.play_until(|world| gold(world) == Some(3));

    game.save(WOLF, &wolf("(glod: 4)"));
    while !game.next_failure().contains(r#"the `extra` of monster "wolf""#) {}
    assert_eq!(gold(game.app.world()), Some(3));

    let given = MonsterAiPlugin::new(Tables::parse(&wolf("(glod: 4)")).unwrap());
    let mut game = Game::bare(&[]).with(given.with_extra::<Loot>());
    assert!(game.next_failure().contains("`gold`"));
    assert_eq!(gold(game.app.world()), None);
}

#[test]
fn a_level_that_a_meta_file_gives_to_another_loader_loads_and_reloads() {
    let meta = r#"(meta_format_version: "1.0", asset: Load(loader: "bevy_ecs_tiled::TiledMapLoader", settings: ()))"#;
    let (level, tiles) = (level(""), tileset(0));
    let files = [
        INDEX,
        (WOLF, &wolf(10)),
        ("tables/cave.tmx", &level),
        ("tables/cave.tmx.meta", meta),
        ("beasts/rock.tsx", &tiles),
    ];
    let mut game =
        Game::bare(&files).with_assets().with(MonsterAiPlugin::from_assets(INDEX.0).with_map_asset("tables/cave.tmx"));
    game.play_until(has_monsters(1));
    game.save("tables/cave.tmx", &self::level(r#"<properties><property name="count" value="3"/></properties>"#));
    game.play_until(has_monsters(3));
}

#[test]
fn the_tilesets_of_a_level_are_asked_for_together() {
    let tilesets = String::from_iter((1..4).map(|n| format!(r#"<tileset firstgid="{n}" source="{n}.tsx"/>"#)));
    let level = format!(r#"<map width="1" height="1" tilewidth="8" tileheight="8">{tilesets}</map>"#);
    let plugin = MonsterAiPlugin::from_assets(INDEX.0).with_map_asset("cave.tmx");
    let mut game = Game::bare(&[INDEX, (WOLF, &wolf(10)), ("cave.tmx", &level)]).with_assets().with(plugin);
    // The first is missing, and so no later one is ever read.
    assert!(game.next_failure().contains("1.tsx"));
    assert!(game.app.world().resource::<bevy_asset::AssetServer>().get_path_id("3.tsx").is_some());
}
