//! A fight with no window and no frame loop, on Bevy's sub-crates alone: `cargo run --example headless`.

use std::error::Error;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{MonsterAiClock, TargetChanged, prelude::*};
use bevy_transform::components::Transform;

fn main() -> Result<(), Box<dyn Error>> {
    let tables = Tables::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron"))?;
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables).configure(|settings| settings.seed = 7));
    app.add_observer(|event: On<TargetChanged>, units: Query<&Unit>, clock: Res<MonsterAiClock>| {
        if let Some([unit, target]) = event.target.and_then(|target| units.get_many([event.entity, target]).ok()) {
            tell(&clock, unit, &format!("turns on {} {} ({})", target.name(), target.id(), event.reason));
        }
    });
    app.add_observer(|died: On<Died>, units: Query<&Unit>, clock: Res<MonsterAiClock>| {
        if let Ok(unit) = units.get(died.entity) {
            tell(&clock, unit, "dies");
        }
    });

    let world = app.world_mut();
    let knight = world.spawn((Monster::new("knight").level(2), Transform::default())).id();
    for y in [-1.0, 0.0, 1.0] {
        world.spawn((Monster::new("wolf"), Transform::from_xyz(10.0, y, 0.0)));
    }

    // A minute of game time, as fast as the machine can run it.
    let mut lowest = f64::INFINITY;
    for _ in 0..120 {
        world.step_monster_ai();
        lowest = lowest.min(world.get::<MonAttrs>(knight).map_or(0.0, MonAttrs::hp));
    }
    println!("the knight's health fell as low as {lowest:.0}");
    Ok(())
}

fn tell(clock: &MonsterAiClock, unit: &Unit, news: &str) {
    println!("{:5.1} s  {} {} {news}", clock.time().as_secs_f32(), unit.name(), unit.id());
}
