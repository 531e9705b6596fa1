//! How long routes take to come while thousands of long patrols wait for theirs.
//!
//! ```sh
//! cargo run --release --example patrols -- MAPS/maze512-8-0.map
//! ```

use std::{error::Error, path::PathBuf};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{BattleMove, Cell, Motion, prelude::*};
use bevy_transform::components::Transform;
use clap::Parser;
use fastrand::Rng;
use glam::{IVec2, Vec2};
use monster_nav::{Router, Trip};

/// How many monsters are shot, one in each step.
const SHOTS: usize = 100;
const RADIUS: f32 = 0.4;

#[derive(Parser)]
struct Options {
    map: PathBuf,
    #[arg(long, default_value_t = 5000)]
    patrols: usize,
}

fn main() -> Result<(), Box<dyn Error>> {
    let options = Options::parse();
    let (map, mut rng) = (Map::load(&options.map, Plane::Xy)?, Rng::with_seed(1));
    let mut app = App::new();
    let tables = r#"(monsters: [(id: 1, name: "wolf", aggressive: false, alert_range: 0, move_speed: 0.5)])"#;
    app.add_plugins(MonsterAiPlugin::new(Tables::parse(tables)?)).insert_resource(map.clone());
    let mut waiting = Vec::new();
    for _ in 0..options.patrols {
        let (from, to) = (free_place(&map, &mut rng), free_place(&map, &mut rng));
        waiting.push(spawn(&mut app, Monster::new("wolf").patrol([to]), from));
    }

    let (mut router, mut steps, mut late) = (Router::default(), 0, 0);
    while !waiting.is_empty() || steps < SHOTS {
        let shot = (steps < SHOTS).then(|| {
            let (lair, perch) = round_a_corner(&map, &mut router, &mut rng);
            let (wolf, player) = (spawn(&mut app, Monster::new("wolf"), lair), spawn(&mut app, Player::new(), perch));
            app.world_mut().trigger(Hit::new(wolf, 1.0).by(player));
            wolf
        });
        app.step_monster_ai();
        steps += 1;
        late += usize::from(shot.is_some_and(|wolf| !knows_its_way(&app, wolf)));
        waiting.retain(|&patrol| !knows_its_way(&app, patrol));
        if steps == SHOTS {
            println!(
                "{late} of {SHOTS} monsters had no route in the step of the shot; {} patrols still wait",
                waiting.len()
            );
        }
    }
    println!("all {} patrols had a route, or needed none, after {steps} steps", options.patrols);
    if late == 0 { Ok(()) } else { Err("a monster in combat had to wait".into()) }
}

fn spawn(app: &mut App, unit: impl Bundle, at: Vec2) -> Entity {
    let entity = app.world_mut().spawn((unit, Transform::from_translation(at.extend(0.0)))).id();
    app.world_mut().flush();
    entity
}

fn knows_its_way(app: &App, unit: Entity) -> bool {
    let movement = app.world().get::<BattleMove>(unit);
    movement.is_some_and(|movement| movement.route().next().is_some() || movement.motion() == Motion::Idle)
}

fn free_place(map: &Map, rng: &mut Rng) -> Vec2 {
    loop {
        let cell = IVec2::new(rng.i32(0..map.size().x as i32), rng.i32(0..map.size().y as i32));
        if map.get(cell) == Cell::Free {
            return map.center(cell);
        }
    }
}

/// Two places that are near each other, with a way between them inside the leash that is far from straight.
fn round_a_corner(map: &Map, router: &mut Router, rng: &mut Rng) -> (Vec2, Vec2) {
    loop {
        let from = free_place(map, rng);
        let to = from + IVec2::new(rng.i32(-8..=8), rng.i32(-8..=8)).as_vec2();
        let Some(route) = router.route(map, &Trip::new(from, to, RADIUS).leashed(from, 14.0)) else { continue };
        let (_, length) = route.points().fold((from, 0.0), |(at, length), next| (next, length + at.distance(next)));
        if length > 4.0 + 1.5 * from.distance(to) {
            return (from, to);
        }
    }
}
