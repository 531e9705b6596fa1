//! Times saving and restoring 10,000 of the bestiary's monsters in mid-fight: `cargo run --release --example save_speed`.

mod rooms;

use std::{error::Error, time::Instant};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{Snapshot, prelude::*};
use fastrand::Rng;
use rooms::{HEROES, ROOM};

const MONSTERS: [&str; 10] =
    ["wolf", "goblin", "goblin archer", "skeleton", "guard", "fire imp", "ogre", "necromancer", "priest", "aura ghost"];
const ROOMS_A_SIDE: u32 = 32;
const GROUPS: u32 = 2000;
const ROUNDS: usize = 9;

/// Groups of five wandering monsters, each with a hero close by.
fn tables() -> Result<Tables, Box<dyn Error>> {
    let mut rng = Rng::with_seed(1);
    let points = (0..GROUPS).map(|group| {
        let [x, y] = [(); 2].map(|()| rng.u32(..ROOMS_A_SIDE) * ROOM + rng.u32(4..12));
        let (monster, hero) = (MONSTERS[rng.usize(..MONSTERS.len())], HEROES[rng.usize(..HEROES.len())]);
        format!(
            r#"(monster: "{monster}", count: 5, level: 4, at: ({x}, {y}), area: 2, wander: 4, pack: "pack {group}"),
            (monster: "{hero}", level: 8, at: ({x}, {y}), area: 4),"#
        )
    });
    rooms::bestiary_with(&points.collect::<String>())
}

fn zone(tables: &Tables) -> Result<App, Box<dyn Error>> {
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables.clone())).insert_resource(rooms::map(ROOM * ROOMS_A_SIDE)?);
    Ok(app)
}

/// In milliseconds. `work` is given what `prepare` makes, which is not timed.
fn median<T>(
    mut prepare: impl FnMut() -> Result<T, Box<dyn Error>>,
    mut work: impl FnMut(&mut T) -> Result<(), Box<dyn Error>>,
) -> Result<f64, Box<dyn Error>> {
    let mut times = Vec::new();
    for _ in 0..ROUNDS {
        let (mut input, start) = (prepare()?, Instant::now());
        work(&mut input)?;
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times[ROUNDS / 2])
}

fn main() -> Result<(), Box<dyn Error>> {
    let tables = tables()?;
    let mut app = zone(&tables)?;
    let world = app.world_mut();
    (0..6).for_each(|_| world.step_monster_ai());
    let states: Vec<_> = world.query::<&CombatState>().iter(world).map(CombatState::is_in_combat).collect();
    let (units, fighting) = (states.len(), states.iter().filter(|&&fights| fights).count());

    let bytes = Snapshot::take(world)?.to_bytes();
    let save = median(|| Ok(()), |()| Ok(Snapshot::take(world).map(|snapshot| drop(snapshot.to_bytes()))?))?;
    let restore = |world: &mut World| Ok(_ = Snapshot::from_bytes(&bytes)?.restore(world, [])?);
    let same = median(
        || Ok(()),
        |()| {
            // Each frame of a game does this. Without it Bevy's record of removed components grows from round to round.
            world.clear_trackers();
            restore(world)
        },
    )?;
    let fresh = median(|| zone(&tables), |app| restore(app.world_mut()))?;

    println!("{units} units, {}% of them fighting: {} bytes each", 100 * fighting / units, bytes.len() / units);
    for (what, time) in
        [("saving", save), ("restoring into a fresh app", fresh), ("restoring over the running fight", same)]
    {
        println!("{what:34}{time:6.1} ms, or {:.1} for 10,000 units", time * 1e4 / units as f64);
    }
    Ok(())
}
