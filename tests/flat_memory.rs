//! What a long-running game repeats must leave nothing behind. This file has one test, since it reads the process's heap.

use std::alloc::System;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::*;
use bevy_transform::components::Transform;
use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

#[test]
fn what_is_repeated_takes_no_more_memory_with_time() {
    reloads_heals_and_hits_with_a_stage_turned_off();
    loading_a_site_fighting_in_it_and_unloading_it();
}

fn loading_a_site_fighting_in_it_and_unloading_it() {
    let tables = r#"(
        effects: [(name: "mire", statuses: Root)],
        skills: [(name: "bog", range: 9, aim: Ground, effects: Field(effect: "mire", radius: 1, duration: 999))],
        monsters: [(id: 1, name: "m", skills: "bog", rules: [(list: [(do: Summon(monster: "imp", lifetime: 999))])]), (id: 2, name: "imp")],
    )"#;
    let site = r#"(
        map: Rows(["......", "..#...", "..#...", "......"]),
        packs: [(name: "den", respawn: Together)],
        spawn_points: [(monster: "m", count: 2, at: (4, 2), pack: "den")],
        waves: [(start: 0, times: 9, every: 1, monster: "imp", at: (5, 3))],
    )"#;
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(Tables::parse(tables).unwrap()).configure(|settings| settings.solid = true));
    let player = app.world_mut().spawn((Player::new().attr("hp_max", 1e9), Transform::from_xyz(4.5, 0.5, 0.0))).id();

    let mut heap_after = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            let world = app.world_mut();
            let site = world.spawn(Site::parse(&format!("copy {round}"), site, Plane::Xy).unwrap()).id();
            world.entity_mut(player).insert(InSite(site));
            (0..4).for_each(|_| world.step_monster_ai());
            assert!(world.get::<CombatState>(player).unwrap().is_in_combat());
            world.despawn(site);
            world.clear_trackers();
        }
        HEAP.allocated()
    };
    // Hash tables take a few hundred rounds to reach their size.
    let (early, late) = (heap_after(0..400), heap_after(400..1400));
    assert!(late < early + 4096, "{early} bytes became {late}");
}

fn reloads_heals_and_hits_with_a_stage_turned_off() {
    let tables = |round: u32| {
        let attrs = format!(r#"{{"hp_max": 1e9, "def": {round}, "mdef": {round}}}"#);
        Tables::parse(&format!(r#"(monsters: [(id: 1, name: "m", attrs: {attrs})])"#)).unwrap()
    };
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables(0)));
    app.configure_sets(MonsterAiStep, MonsterAiSet::CombatState.run_if(|| false));
    let monster = app.world_mut().spawn(Monster::new("m")).id();
    let [tank, healer] = [(); 2].map(|()| app.world_mut().spawn(Player::new().attr("hp_max", 1e9)).id());

    let mut heap_after = |rounds: std::ops::Range<u32>| {
        for round in rounds {
            app.insert_resource(tables(round));
            app.world_mut().trigger(Hit::new(monster, 1.0).by(tank));
            app.world_mut().trigger(Hit::new(tank, 1.0).by(monster));
            app.world_mut().trigger(Order::heal(tank, 1.0).by(healer));
            app.step_monster_ai();
            app.world_mut().clear_trackers();
        }
        HEAP.allocated()
    };
    let (early, late) = (heap_after(0..256), heap_after(256..2304));
    assert!(late < early + 4096, "{early} bytes became {late}");
}
