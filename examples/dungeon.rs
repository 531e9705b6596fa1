//! Times the step in a zone like a real game's: `cargo run --release --example dungeon -- [MONSTERS]`.
//!
//! The bestiary's monsters stand, wander and patrol in rooms, in groups of five, and respawn. One hero to a hundred of them roams and
//! fights. Attacks, hits and deaths are observed, as a game would.

mod rooms;

use std::{
    error::Error,
    time::{Duration, Instant},
};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::prelude::*;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_time::TimeUpdateStrategy;
use clap::Parser;
use fastrand::Rng;
use rooms::{HEROES, ROOM, is_wall};

const MONSTERS: [&str; 12] = [
    "rat",
    "wolf",
    "goblin",
    "goblin archer",
    "skeleton",
    "guard",
    "fire imp",
    "shade",
    "ogre",
    "necromancer",
    "priest",
    "aura ghost",
];
const CELLS_A_MONSTER: u32 = 25;
const STEPS: usize = 140;
/// The zones take turns, so that a busy spell of the machine favours none, and each step keeps its best time.
const ROUNDS: usize = 5;

#[derive(Parser)]
struct Args {
    #[arg(default_value_t = 10_000, value_parser = 100..=200_000)]
    monsters: i64,
}

#[derive(Resource, Clone, Copy, Default, PartialEq)]
struct Counts {
    attacks: usize,
    hits: usize,
    deaths: usize,
}

/// A free cell within `spread` of another.
fn place(rng: &mut Rng, side: u32, near: [u32; 2], spread: u32) -> [u32; 2] {
    loop {
        let [x, y] = near.map(|middle| rng.u32(middle.saturating_sub(spread)..side.min(middle + spread)));
        if !is_wall(x, y) {
            return [x, y];
        }
    }
}

fn tables(monsters: u32, side: u32) -> Result<Tables, Box<dyn Error>> {
    let (mut rng, mut points) = (Rng::with_seed(1), String::new());
    let middle = |[x, y]: [u32; 2]| format!("({x}.5, {y}.5)");
    for group in 0..monsters / 5 {
        let (cell, monster) = (place(&mut rng, side, [0; 2], side), MONSTERS[rng.usize(..MONSTERS.len())]);
        let (at, idle) = (middle(cell), rng.u8(..100));
        points += &format!(r#"(monster: "{monster}", count: 5, at: {at}, area: 2, respawn: 20,"#);
        points += &match idle {
            0..50 => "wander: 4,".into(),
            50..65 => format!("patrol: [{at}, {}],", middle(place(&mut rng, side, cell, ROOM))),
            _ => String::new(),
        };
        points += &if rng.u8(..100) < 30 { format!(r#"pack: "{group}"),"#) } else { "),".into() };
    }
    for _ in 0..monsters / 100 {
        let (at, hero) = (middle(place(&mut rng, side, [0; 2], side)), HEROES[rng.usize(..HEROES.len())]);
        points += &format!(r#"(monster: "{hero}", at: {at}, level: 8, respawn: 10, wander: 15),"#);
    }
    rooms::bestiary_with(&points)
}

fn game(tables: &Tables, map: &Map, solid: bool, parallel: bool) -> App {
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables.clone()).configure(|it| (it.solid, it.parallel) = (solid, parallel)))
        .insert_resource(map.clone())
        .init_resource::<Counts>()
        .add_observer(|_: On<Attacked>, mut counts: ResMut<Counts>| counts.attacks += 1)
        .add_observer(|_: On<Damaged>, mut counts: ResMut<Counts>| counts.hits += 1)
        .add_observer(|_: On<Died>, mut counts: ResMut<Counts>| counts.deaths += 1);
    app
}

/// Lowers each of `times` to the milliseconds that its turn of `advance` takes.
fn play(mut app: App, times: &mut [f64], advance: impl Fn(&mut App)) -> Counts {
    for time in times {
        let start = Instant::now();
        advance(&mut app);
        *time = time.min(start.elapsed().as_secs_f64() * 1e3);
    }
    *app.world().resource()
}

fn main() -> Result<(), Box<dyn Error>> {
    let monsters = Args::parse().monsters as u32;
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(2).build());
    let side = (monsters * CELLS_A_MONSTER).isqrt() / ROOM * ROOM;
    let (map, tables) = (rooms::map(side)?, tables(monsters, side)?);

    println!("solid threads  median ms  worst ms  first ms  attacks  deaths");
    for solid in [false, true] {
        let (mut times, mut counts) = ([[f64::INFINITY; STEPS]; 2], [Counts::default(); 2]);
        for _ in 0..ROUNDS {
            counts =
                [0, 1].map(|more| play(game(&tables, &map, solid, more > 0), &mut times[more], App::step_monster_ai));
        }
        if counts[0] != counts[1] {
            return Err("two threads gave another fight".into());
        }
        for (threads, [first, rest @ ..]) in (1..).zip(&mut times) {
            rest.sort_by(f64::total_cmp);
            let (median, worst, Counts { attacks, deaths, .. }) =
                (rest[rest.len() / 2], rest[rest.len() - 1], counts[0]);
            println!("{solid:5}{threads:8}{median:11.2}{worst:10.2}{first:10.1}{attacks:9}{deaths:8}");
        }
    }

    let mut seconds = [f64::INFINITY; STEPS / 2];
    for _ in 0..ROUNDS {
        let mut app = game(&tables, &map, false, false);
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60));
        play(app, &mut seconds, |app| (0..60).for_each(|_| app.update()));
    }
    seconds.sort_by(f64::total_cmp);
    println!("A second of 60 frames, with its two steps, takes {:.1} ms on one thread.", seconds[seconds.len() / 2]);
    Ok(())
}
