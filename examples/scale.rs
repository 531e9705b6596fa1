//! Times the step in large zones: `cargo run --release --example scale -- [CASE...]`.
//!
//! Monsters stand one to 25 square units, see 8, reach 1.5 and walk 2 a step. Players walk 0.25 a step and cannot die.

use std::{
    alloc::System,
    error::Error,
    path::PathBuf,
    time::{Duration, Instant},
};

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{
    Motion, Stop,
    build::Value,
    net::{MonsterServerPlugin, Viewer},
    prelude::*,
};
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_time::TimeUpdateStrategy;
use bevy_transform::components::Transform;
use cap::Cap;
use clap::{Parser, ValueEnum};
use fastrand::Rng;
use glam::Vec2;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

const TABLES: &str = r#"(monsters: [
    (id: 1, name: "plain", move_speed: 4, attack_cooldown: 0.5, track_range: 1000),
    (id: 3, name: "keen", like: "plain", view_range: 1000),
    (id: 2, name: "social", move_speed: 4, attack_cooldown: 0.5, ai: [100, 110], attrs: {"hp_max": 1e12}),
])"#;
const WARM_UP_STEPS: usize = 20;
const STEPS: usize = WARM_UP_STEPS + 60;

#[derive(Parser)]
struct Args {
    /// By default, all.
    cases: Vec<Case>,
    /// A map file for the case `walls`, which is skipped without one.
    #[arg(long)]
    map: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Case {
    /// One player, so that nearly all are idle, and a frame between steps.
    Idle,
    /// Bytes on the heap. Bevy's tables grow by doubling: 16,000 monsters nearly fill them, and 10,000 do not.
    Memory,
    /// A million monsters and 10,000 players, and a frame between steps.
    Million,
    /// One player to four monsters, so that nearly all fight, on one thread and on two.
    Threads,
    /// Ten times the units, spread out.
    Spread,
    /// Ten times the units on one map.
    Walls,
    /// Ten times the units in one pile, half of them hit in every step.
    Pile,
    /// What `solid` adds to a step: for monsters that stand alone, that chase in the open, and that chase in dense crowds.
    Solid,
    /// 500 idle sites with ten monsters each, beside one site that has them all.
    Sites,
    /// What it adds to a step to make the updates of 100 clients, and how large those are.
    Clients,
}

struct Zone {
    app: App,
    rng: Rng,
    monsters: Vec<Entity>,
    /// With their headings.
    players: Vec<(Entity, Vec2)>,
    side: f32,
    /// Whether the players hit the monsters.
    hitting: bool,
    /// How far a player walks in a step.
    stride: f32,
}

impl Zone {
    fn new(entry: u32, monsters: usize, players: usize, side: f32, map: Option<&Map>) -> Self {
        let (mut app, mut rng) = (App::new(), Rng::with_seed(1));
        let tables = Tables::parse(TABLES).expect("the tables are valid");
        app.add_plugins(MonsterAiPlugin::new(tables).configure(|settings| settings.parallel = false));
        if let Some(map) = map {
            app.insert_resource(map.clone());
        }
        let mut place = || loop {
            let at = Vec2::new(rng.f32(), rng.f32()) * side;
            if map.is_none_or(|map| map.get(map.cell_at(at)) == Cell::Free) {
                break Transform::from_translation(at.extend(0.0));
            }
        };
        let world = app.world_mut();
        let monsters = (0..monsters).map(|_| world.spawn((Monster::new(entry), place())).id()).collect();
        let players =
            (0..players).map(|_| (world.spawn((Player::new().attr("hp_max", 1e15), place())).id(), Vec2::ZERO));
        Self { players: players.collect(), app, rng, monsters, side, hitting: false, stride: 0.25 }
    }

    fn open(monsters: usize, players: usize) -> Self {
        Self::new(1, monsters, players, (monsters as f32 * 25.0).sqrt(), None)
    }

    fn on_two_threads(mut self) -> Self {
        self.app.world_mut().resource_mut::<MonsterAiSettings>().parallel = true;
        self
    }

    fn solid(mut self) -> Self {
        self.app.world_mut().resource_mut::<MonsterAiSettings>().solid = true;
        self
    }

    /// How many monsters walk, or would but for other bodies.
    fn movers(&self) -> usize {
        let moves = |movement: &BattleMove| matches!(movement.motion(), Motion::Moving | Motion::Stopped(Stop::Crowd));
        self.monsters.iter().filter(|&&monster| self.app.world().get(monster).is_some_and(moves)).count()
    }

    fn walk_players(&mut self) {
        let world = self.app.world_mut();
        for (player, heading) in &mut self.players {
            let Some(at) = world.get::<Transform>(*player).map(|at| at.translation.truncate() + *heading * self.stride)
            else {
                continue;
            };
            let inside = at.min_element() > 0.0 && at.max_element() < self.side;
            let free = inside && world.get_resource::<Map>().is_none_or(|map| map.fits(at, 0.4));
            if let Some(mut transform) = world.get_mut::<Transform>(*player).filter(|_| free) {
                transform.translation = at.extend(0.0);
            }
            if !free || *heading == Vec2::ZERO || self.rng.u32(..40) == 0 {
                *heading = Vec2::from_angle(self.rng.f32() * std::f32::consts::TAU);
            }
        }
    }

    /// In milliseconds. The game's hits are timed with the step.
    fn step(&mut self) -> f64 {
        self.walk_players();
        let start = Instant::now();
        for (index, &monster) in self.monsters.iter().enumerate().step_by(2).take_while(|_| self.hitting) {
            self.app.world_mut().trigger(Hit::new(monster, 1.0).by(self.players[index / 2 % self.players.len()].0));
            self.app.world_mut().flush();
        }
        self.app.step_monster_ai();
        start.elapsed().as_secs_f64() * 1e3
    }

    fn report(&mut self, name: &str) -> f64 {
        let times = (0..STEPS).map(|_| self.step()).collect();
        self.print(name, times)
    }

    /// Prints a row for the times of all steps, and returns their median.
    fn print(&self, name: &str, mut times: Vec<f64>) -> f64 {
        let (first, timed) = (times[0], &mut times[WARM_UP_STEPS..]);
        timed.sort_by(f64::total_cmp);
        let (median, worst) = (timed[timed.len() / 2], timed[timed.len() - 1]);
        let (count, world) = (self.monsters.len(), self.app.world());
        let fights = |monster: &&Entity| world.get::<CombatState>(**monster).is_some_and(CombatState::is_in_combat);
        let (each, fighting) = (median * 1e6 / count as f64, 100 * self.monsters.iter().filter(fights).count() / count);
        println!(
            "{name:22}{count:9}{:9}{fighting:9}%{median:11.3}{worst:10.3}{first:10.1}{each:12.1}",
            self.players.len()
        );
        median
    }

    /// The median cost of a frame that holds no step.
    fn frame(&mut self) -> f64 {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(16)));
        let frame = |_| {
            let start = Instant::now();
            self.app.update();
            start.elapsed().as_secs_f64() * 1e3
        };
        let mut times: Vec<_> = (0..21).map(frame).collect();
        times.sort_by(f64::total_cmp);
        times[10]
    }

    /// What the units add to the heap of an app that has none, for each monster.
    fn bytes(self) -> usize {
        let Self { app, monsters, .. } = self;
        let held = |app: App| {
            let with = HEAP.allocated();
            drop(app);
            with - HEAP.allocated()
        };
        let mut empty = Self::open(0, 0);
        empty.step();
        (held(app) - held(empty.app)) / monsters.len()
    }

    /// Every monster's position, in order.
    fn positions(&self) -> Vec<Option<Vec2>> {
        self.monsters.iter().map(|&monster| self.app.world().get(monster).map(BattleMove::position)).collect()
    }
}

fn ten_times(name: &str, small: usize, zone: impl Fn(usize) -> Zone) {
    let mut ratios = [(); 3].map(|()| {
        let [small, large] = [small, 10 * small].map(|count| zone(count).report(name));
        large / small
    });
    ratios.sort_by(f64::total_cmp);
    println!("  ten times the units cost {ratios:.1?} times the time");
}

/// The two zones take turns, so that a busy spell of the machine favours neither.
fn two_threads(count: usize) -> Result<(), &'static str> {
    let (mut one, mut two) = (Zone::open(count, count / 4), Zone::open(count, count / 4).on_two_threads());
    let (alone, together) = (0..STEPS).map(|_| (one.step(), two.step())).unzip();
    let gain = one.print("fighting, one thread", alone) / two.print("fighting, two threads", together);
    if one.positions() != two.positions() {
        return Err("two threads gave another fight");
    }
    println!("  two threads are {gain:.2} times as fast, with the same result");
    Ok(())
}

/// The two zones take turns, as in [`two_threads`].
fn solid_bodies(name: &str, zone: impl Fn() -> Zone) {
    let (mut plain, mut solid, mut movers) = (zone(), zone().solid(), Vec::new());
    let step = |_| {
        movers.push(solid.movers());
        (plain.step(), solid.step())
    };
    let (without, with) = (0..STEPS).map(step).unzip();
    let more = solid.print(&format!("{name}, solid"), with) - plain.print(name, without);
    match movers[WARM_UP_STEPS..].iter().sum::<usize>() / (STEPS - WARM_UP_STEPS) {
        0 => println!("  solid bodies add {:.1} ns for each monster", more * 1e6 / solid.monsters.len() as f64),
        movers => println!("  solid bodies add {:.0} ns for each of {movers} that move", more * 1e6 / movers as f64),
    }
}

/// Each monster has a spawn point, and each site a map. The zones take turns, as in [`two_threads`].
fn idle_sites() {
    const MONSTERS: usize = 5000;
    let zone = |sites: usize| {
        let mut zone = Zone::open(0, 0);
        let side = (25.0 * (MONSTERS / sites) as f32).sqrt();
        let map = Map::from_fn(side as u32 + 1, side as u32 + 1, |_| Cell::Free).expect("the size is valid");
        for number in 0..sites {
            let mut point =
                |_| Value::new().set("monster", 1).set("at", Vec2::new(zone.rng.f32(), zone.rng.f32()) * side);
            let site = (0..MONSTERS / sites).map(&mut point).fold(Site::new(&number.to_string()), Site::spawn_point);
            zone.app.world_mut().spawn((site, SiteMap(map.clone())));
        }
        zone.app.step_monster_ai();
        let world = zone.app.world_mut();
        zone.monsters = world.query_filtered::<Entity, With<Monster>>().iter(world).collect();
        zone
    };
    let (mut one, mut many) = (zone(1), zone(500));
    let (in_one, in_many) = (0..STEPS).map(|_| (one.step(), many.step())).unzip();
    let more = many.print("500 sites", in_many) - one.print("one site", in_one);
    println!("  an idle site adds {:.0} ns", more * 1e6 / 499.0);
}

/// Every monster patrols, in a zone of 10,000 with 100 players who each see 30 units.
fn clients() {
    let zone = || {
        let mut zone = Zone::new(1, 0, 100, 500.0, None);
        for _ in 0..10_000 {
            let at = Vec2::new(zone.rng.f32(), zone.rng.f32()) * zone.side;
            let monster = Monster::new(1).patrol([at, at + Vec2::new(20.0, 5.0)]);
            zone.monsters.push(zone.app.world_mut().spawn((monster, Transform::from_translation(at.extend(0.0)))).id());
        }
        zone
    };
    let (mut alone, mut served) = (zone(), zone());
    served.app.add_plugins(MonsterServerPlugin::new());
    for &(player, _) in &served.players {
        served.app.world_mut().entity_mut(player).insert(Viewer::new(player, 30.0));
    }
    let (mut bytes, mut seen, mut viewers) = (0, 0, served.app.world_mut().query::<&mut Viewer>());
    let mut both = |step| {
        let times = (alone.step(), served.step());
        for mut viewer in viewers.iter_mut(served.app.world_mut()) {
            let sent: usize = viewer.take_updates().iter().map(|update| update.to_bytes().len()).sum();
            if step >= WARM_UP_STEPS {
                (bytes, seen) = (bytes + sent, seen + viewer.units().count());
            }
        }
        times
    };
    let (without, with) = (0..STEPS).map(&mut both).unzip();
    let more = served.print("100 clients", with) - alone.print("no clients", without);
    let each = seen / (100 * (STEPS - WARM_UP_STEPS));
    println!(
        "  the updates add {more:.2} ms; a client sees {each} units, at {:.1} bytes each",
        bytes as f64 / seen as f64
    );
}

fn main() -> Result<(), Box<dyn Error>> {
    let Args { cases, map } = Args::parse();
    let map = map.map(|path| Map::load(path, Plane::Xy)).transpose()?;
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(2).build());
    println!(
        "{:22}{:>9}{:>9}{:>10}{:>11}{:>10}{:>10}{:>12}",
        "", "monsters", "players", "fighting", "median ms", "worst ms", "first ms", "ns/monster"
    );
    for case in if cases.is_empty() { Case::value_variants() } else { &cases } {
        match (case, &map) {
            (Case::Idle, _) => {
                for count in [10_000, 1_000_000] {
                    let mut zone = Zone::open(count, 1);
                    zone.report("idle");
                    println!(
                        "  a frame between steps takes {:.2} ns for each monster",
                        zone.frame() * 1e6 / count as f64
                    );
                }
            }
            (Case::Memory, _) => {
                for count in [10_000, 16_000] {
                    let mut zone = Zone::open(count, count / 100);
                    zone.report("memory");
                    println!("  the units hold {} bytes a monster", zone.bytes());
                }
            }
            (Case::Million, _) => {
                let mut zone = Zone::open(1_000_000, 10_000);
                zone.report("million, one thread");
                println!("  the units hold {} bytes a monster", zone.bytes());
                let mut zone = Zone::open(1_000_000, 10_000).on_two_threads();
                zone.report("million, two threads");
                println!("  a frame between steps takes {:.2} ms", zone.frame());
            }
            (Case::Threads, _) => {
                two_threads(100_000)?;
                two_threads(1_000_000)?;
            }
            (Case::Spread, _) => {
                for small in [1000, 10_000, 100_000] {
                    ten_times("spread out", small, |count| Zone::open(count, count / 100));
                }
            }
            (Case::Walls, None) => println!("walls: skipped, as it needs --map"),
            (Case::Walls, Some(map)) => {
                let side = map.size().max_element() as f32;
                ten_times("walls", 1000, |count| Zone::new(1, count, count / 100, side, Some(map)));
                ten_times("walls, same players", 1000, |count| Zone::new(1, count, 100, side, Some(map)));
            }
            (Case::Solid, _) => {
                solid_bodies("alone", || Zone::open(10_000, 0));
                solid_bodies("chase", || Zone { stride: 1.5, ..Zone::open(10_000, 1000) });
                solid_bodies("horde", || Zone { stride: 1.0, ..Zone::new(3, 2000, 4, 100.0, None) });
            }
            (Case::Clients, _) => clients(),
            (Case::Sites, _) => idle_sites(),
            (Case::Pile, _) => {
                ten_times("pile", 1000, |count| Zone { hitting: true, ..Zone::new(2, count, count / 100, 6.0, None) })
            }
        }
    }
    Ok(())
}
