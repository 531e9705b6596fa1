//! A snapshot inside a game's own save file: `cargo run --example save_game`.

use std::error::Error;

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{Snapshot, prelude::*};
use bevy_transform::components::Transform;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct SaveFile {
    gold: u32,
    /// Which of the saved units is the player.
    player: UnitId,
    monsters: Snapshot,
}

#[derive(Component)]
struct Gold(u32);

fn new_game() -> Result<App, Box<dyn Error>> {
    let tables = Tables::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron"))?;
    let mut app = App::new();
    // One observer attaches visuals, after a spawn and after a load.
    app.add_plugins(MonsterAiPlugin::new(tables)).add_observer(|spawned: On<Spawned>| {
        println!(
            "  {} {} {}",
            spawned.unit.name(),
            spawned.unit.id(),
            if spawned.restored { "is back" } else { "spawns" }
        );
    });
    Ok(app)
}

/// Plays five seconds, and returns the player's health and gold.
fn play(world: &mut World, player: Entity) -> Option<(f64, u32)> {
    (0..10).for_each(|_| world.step_monster_ai());
    Some((world.get::<MonAttrs>(player)?.hp(), world.get::<Gold>(player)?.0))
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("A fight begins, and is saved after five seconds.");
    let mut first = new_game()?;
    let world = first.world_mut();
    let player = world.spawn((Player::new().attr("hp_max", 900.0), Gold(25))).id();
    world.spawn((Monster::new("necromancer"), Transform::from_xyz(6.0, 0.0, 0.0)));
    let (_, gold) = play(world, player).ok_or("the player has gone")?;
    let id = world.get::<Unit>(player).ok_or("the player is no unit")?.id();
    let text = serde_json::to_string(&SaveFile { gold, player: id, monsters: Snapshot::take(world)? })?;
    let played_on = play(world, player);

    println!("Another app loads those {} bytes of JSON.", text.len());
    let mut second = new_game()?;
    let (world, file) = (second.world_mut(), serde_json::from_str::<SaveFile>(&text)?);
    // The game makes the entities that it cares about, and the plugin makes the rest.
    let player = world.spawn(Gold(file.gold)).id();
    file.monsters.restore(world, [(file.player, player)])?;
    let resumed = play(world, player);

    println!("Five seconds on, the player's health and gold are {played_on:?} in one and {resumed:?} in the other.");
    if played_on == resumed { Ok(()) } else { Err("the two fights differ".into()) }
}
