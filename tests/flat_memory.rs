//! What a long-running game repeats must leave nothing behind. This file has one test, since it reads the process's heap.

use std::alloc::System;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::*;
use cap::Cap;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

#[test]
fn reloads_heals_and_hits_take_no_more_memory_with_time_even_with_a_stage_turned_off() {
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
