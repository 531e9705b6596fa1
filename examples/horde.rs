//! 2,000 solid monsters chase the player through a maze: `cargo horde`. It shows how long a step takes.

mod stage;
#[path = "arena/walking.rs"]
mod walking;

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use bevy::prelude::*;
use bevy_monster_ai::{MonsterAiSet, MonsterAiStep, Motion, prelude::*};
use clap::Parser;
use fastrand::Rng;
use monster_nav::{Route, Router, Trip};

use stage::{Canvas, Layer, Notice, Shot, Stage, palette};

const TABLES: &str = r#"(monsters: [
    (id: 1, name: "ghoul", class: 3, move_speed: 3, attrs: {"ap": 1}, track_range: 1000, leash: (give_up_after: Never)),
    (id: 2, name: "imp", like: "ghoul", class: 0, move_speed: 4, radius: 0.3),
    (id: 3, name: "brute", like: "ghoul", class: 2, move_speed: 2.5, radius: 0.8),
])"#;
/// The maze has this many rooms each way. A room and one wall are `PITCH` cells wide.
const ROOMS: IVec2 = ivec2(14, 10);
const PITCH: i32 = 6;
const SPEED: f32 = 5.0;
const RADIUS: f32 = 0.4;
/// Of how many steps the time is shown.
const STEPS_SHOWN: usize = 20;

/// Run from a horde of solid monsters.
#[derive(Parser)]
struct Args {
    /// How many there are
    #[arg(long, default_value_t = 2000)]
    monsters: usize,
    #[command(flatten)]
    shot: Shot,
}

/// Finds the player a way from room to room, until a person takes over.
#[derive(Resource)]
struct Autopilot {
    router: Router,
    route: Route,
    rng: Rng,
}

#[derive(Resource)]
struct Stopwatch {
    began: Instant,
    latest: VecDeque<Duration>,
}

fn main() -> Result<AppExit> {
    let (Args { monsters, shot }, mut rng) = (Args::parse(), Rng::with_seed(7));
    let mut app = App::new();
    app.add_plugins(Stage { title: "Horde".into(), keys: &[("WASD", "run")], shot: shot.or_after(20.0) })
        .add_plugins(MonsterAiPlugin::new(Tables::parse(TABLES)?).configure(|settings| settings.solid = true))
        .insert_resource(maze(&mut rng)?)
        .insert_resource(Autopilot { router: Router::default(), route: Route::default(), rng: rng.fork() })
        .insert_resource(Stopwatch { began: Instant::now(), latest: VecDeque::new() })
        .add_systems(MonsterAiStep, (start.before(MonsterAiSet::Sense), stop.after(MonsterAiSet::Death)))
        .add_systems(Update, (run, show_time, mark_the_player.in_set(Layer::Air)))
        .add_observer(|spawned: On<Spawned>, player: Single<Entity, With<Player>>, mut commands: Commands| {
            commands.trigger(Order::set_target(spawned.entity, *player));
        });

    let at = |point: Vec2| Transform::from_translation(point.extend(0.0));
    app.world_mut().spawn((Player::new().attr("hp_max", 1e9), at(middle_of(ROOMS / 2))));
    for index in 0..monsters {
        let name = if index % 50 == 0 { "brute" } else { ["ghoul", "ghoul", "imp"][index % 3] };
        app.world_mut().spawn((Monster::new(name), at(middle_of(any_room(&mut rng)))));
    }
    Ok(app.run())
}

fn any_room(rng: &mut Rng) -> IVec2 {
    ivec2(rng.i32(0..ROOMS.x), rng.i32(0..ROOMS.y))
}

fn middle_of(room: IVec2) -> Vec2 {
    (room * PITCH).as_vec2() + (PITCH + 1) as f32 / 2.0
}

/// A walk that opens a wall whenever it enters a room for the first time. A few more are opened, so that there are loops.
fn maze(rng: &mut Rng) -> Result<Map> {
    let size = (ROOMS * PITCH + 1).as_uvec2();
    let wall = |cell: IVec2| if cell.x % PITCH == 0 || cell.y % PITCH == 0 { Cell::Wall } else { Cell::Free };
    let mut map = Map::from_fn(size.x, size.y, wall)?;
    let (mut room, mut visited) = (IVec2::ZERO, vec![IVec2::ZERO]);
    while visited.len() < ROOMS.element_product() as usize {
        let way = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y][rng.usize(..4)];
        let next = (room + way).clamp(IVec2::ZERO, ROOMS - 1);
        let is_new = !visited.contains(&next);
        if is_new || next != room && rng.u8(..60) == 0 {
            for along in 1..PITCH {
                map.set(room.max(next) * PITCH + way.perp().abs() * along, Cell::Free);
            }
        }
        visited.extend(is_new.then_some(next));
        room = next;
    }
    Ok(map)
}

fn run(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    map: Res<Map>,
    autopilot: Option<ResMut<Autopilot>>,
    mut player: Single<&mut Transform, With<Player>>,
    mut commands: Commands,
) {
    let (from, length) = (player.translation.truncate(), SPEED * time.delta_secs());
    let mut to = from;
    if let Some(way) = walking::way(&keys) {
        commands.remove_resource::<Autopilot>();
        to = walking::slide(&map, from, way, length, RADIUS);
    } else if let Some(Autopilot { router, route, rng }) = autopilot.map(ResMut::into_inner) {
        if route.is_finished() {
            *route = router.route(&map, &Trip::new(from, middle_of(any_room(rng)), RADIUS)).unwrap_or_default();
        }
        route.follow(&map, from, RADIUS, length, |point| to = point);
    }
    player.translation = to.extend(0.0);
}

fn start(mut stopwatch: ResMut<Stopwatch>) {
    stopwatch.began = Instant::now();
}

fn stop(mut stopwatch: ResMut<Stopwatch>) {
    let time = stopwatch.began.elapsed();
    stopwatch.latest.push_front(time);
    stopwatch.latest.truncate(STEPS_SHOWN);
}

fn show_time(stopwatch: Res<Stopwatch>, monsters: Query<&BattleMove, With<Monster>>, mut notice: ResMut<Notice>) {
    let mut times: Vec<_> = stopwatch.latest.iter().map(|time| time.as_secs_f32() * 1e3).collect();
    times.sort_by(f32::total_cmp);
    let (Some(median), Some(worst)) = (times.get(times.len() / 2), times.last()) else { return };
    let moving = monsters.iter().filter(|movement| movement.motion() == Motion::Moving).count();
    let count = monsters.count();
    notice.0 = format!("{count} monsters, {moving} moving. A step takes {median:.1} ms, at worst {worst:.1}.");
}

fn mark_the_player(player: Single<&Transform, With<Player>>, mut canvas: ResMut<Canvas>) {
    canvas.ring(player.translation.truncate(), 1.6, 0.25, palette::HERO);
}
