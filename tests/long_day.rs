//! A zone server runs for days. This file has one test, since it counts the whole process's heap.

use std::alloc::System;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::prelude::*;
use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const ZONE: &str = r#"(
    skills: [(name: "raise", cooldown: 8, effects: Summon(monster: "imp", cap: 2))],
    monsters: [
        (id: 1, name: "wolf", ai: [100, 110], attrs: {"burn_chance": 0.2}),
        (id: 2, name: "shaman", skills: ["raise"]),
        (id: 3, name: "imp", attrs: {"hp_max": 20}),
        (id: 4, name: "hero", faction: "heroes", attrs: {"hp_max": 500, "ap": 30}),
        (id: 5, name: "immortal", faction: "heroes", attrs: {"hp_max": 1e15, "ap": 10}),
    ],
    spawn_points: [
        (monster: "wolf", count: 4, at: (2.5, 2.5), area: 2, respawn: (2, 9), pack: "den"),
        (monster: "shaman", at: (9.5, 2.5), respawn: 10),
        (monster: "hero", at: (6.5, 1.5), wander: 3, respawn: 10),
        (monster: "immortal", at: (6.5, 3.5), wander: 3),
    ],
)"#;
const MAP: [&str; 5] = ["............", "....#.......", "....#...#...", "........#...", "............"];

#[derive(Resource, Default)]
struct Deaths(usize);

#[test]
#[ignore = "172,800 steps; CI runs it in release"]
fn a_day_of_fighting_and_respawning_ends_with_flat_memory_and_entity_count() {
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(Tables::parse(ZONE).unwrap()));
    app.insert_resource(Map::from_rows(MAP, Plane::Xy).unwrap()).init_resource::<Deaths>();
    app.add_observer(|_: On<Died>, mut deaths: ResMut<Deaths>| deaths.0 += 1);

    // The most of each in an hour.
    let hour = |_| {
        let step = |(bytes, entities): (usize, u32), _| {
            app.step_monster_ai();
            (bytes.max(HEAP.allocated()), entities.max(app.world().entities().count_spawned()))
        };
        (0..7200).fold((0, 0), step)
    };
    let hours: Vec<_> = (0..24).map(hour).collect();
    let (early, late, deaths) = (hours[2], hours[23], app.world().resource::<Deaths>().0);
    println!("{deaths} deaths; (bytes, entities) in the third hour {early:?}, in the last {late:?}");
    assert!(deaths > 10_000);
    assert!(late.0 <= early.0 + early.0 / 50 && late.1 <= early.1 + 3, "{hours:?}");
}
