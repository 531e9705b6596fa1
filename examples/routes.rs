//! Chases along every route of a folder of Moving AI benchmark maps, through the plugin:
//! `cargo run --release --example routes -- FOLDER`.
//!
//! It exits 1 unless every chase arrives, none touches a blocked cell, and on each map they walk on average at most
//! 1.05 times the best length.

use std::{error::Error, fs, path::Path, path::PathBuf, process::ExitCode};

use bevy_app::App;
use bevy_monster_ai::prelude::*;
use bevy_transform::components::Transform;
use clap::Parser;
use glam::{IVec2, Vec2};

/// It must touch its target, so a chase covers nearly the whole route; what is left is added to its length.
const CHASER: &str =
    r#"(monsters: [(id: 1, name: "chaser", aggressive: false, move_speed: 4, attack_range: 0, track_range: 100000)])"#;
const LEG: f32 = 2.0;
const RADIUS: f32 = 0.4;
const LONGEST_MEAN: f32 = 1.05;

#[derive(Parser)]
struct Args {
    /// A folder of `NAME.map` and `NAME.map.scen` files.
    folder: PathBuf,
    /// Skip routes longer than this.
    #[arg(long, default_value_t = 200.0)]
    max_length: f32,
    /// Take only every nth route.
    #[arg(long, default_value = "1")]
    every: std::num::NonZeroUsize,
}

struct Listed {
    from: Vec2,
    to: Vec2,
    best: f32,
}

#[derive(Default)]
struct Tally {
    routes: usize,
    arrived: usize,
    touched: usize,
    ratios: Vec<f32>,
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Args::parse();
    let mut paths: Vec<_> = fs::read_dir(&args.folder)?.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "map"));
    paths.sort();
    if paths.is_empty() {
        return Err(format!("{} has no .map files", args.folder.display()).into());
    }

    println!("{:24}{:>8}{:>9}{:>14}{:>13}{:>8}", "map", "routes", "arrived", "touched wall", "walked/best", "worst");
    let mut passed = true;
    for path in paths {
        // Route files count rows from the top, as XZ does.
        let map = Map::load(&path, Plane::Xz)?;
        let mut app = App::new();
        app.add_plugins(MonsterAiPlugin::new(Tables::parse(CHASER)?).configure(|settings| settings.plane = Plane::Xz));
        app.insert_resource(map.clone());
        let mut tally = Tally::default();
        let routes = read_routes(&path.with_added_extension("scen"), &map)?;
        for route in routes.iter().filter(|route| route.best <= args.max_length).step_by(args.every.get()) {
            chase(&mut app, &map, route, &mut tally);
        }
        let Tally { routes, arrived, touched, ratios } = tally;
        let mean = ratios.iter().sum::<f32>() / ratios.len().max(1) as f32;
        let (name, worst) = (path.file_name().unwrap_or_default().display(), ratios.into_iter().fold(0.0, f32::max));
        println!("{:24}{routes:8}{arrived:9}{touched:14}{mean:13.3}{worst:8.3}", name.to_string());
        passed &= arrived == routes && touched == 0 && mean <= LONGEST_MEAN;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn read_routes(path: &Path, map: &Map) -> Result<Vec<Listed>, String> {
    let text = fs::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
    let parse = |line: &str| {
        let numbers: Vec<f32> = line.split_whitespace().rev().take(5).map_while(|field| field.parse().ok()).collect();
        let [best, to_y, to_x, y, x] = numbers[..] else {
            return Err(format!("{}: bad line `{line}`", path.display()));
        };
        let centre = |x: f32, y: f32| map.center(IVec2::new(x as i32, y as i32));
        Ok(Listed { from: centre(x, y), to: centre(to_x, to_y), best })
    };
    text.lines().skip(1).filter(|line| !line.trim().is_empty()).map(parse).collect()
}

fn chase(app: &mut App, map: &Map, route: &Listed, tally: &mut Tally) {
    let (world, at) = (app.world_mut(), |point| Transform::from_translation(Plane::Xz.lift(point, 0.0)));
    let monster = world.spawn((Monster::new("chaser"), at(route.from))).id();
    let player = world.spawn((Player::new(), at(route.to))).id();
    world.trigger(Hit::new(monster, 1.0).by(player));
    let (mut walked, mut touched) = (0.0, false);
    for _ in 0..20 + (3.0 * route.best / LEG) as usize {
        world.step_monster_ai();
        let (Some(movement), Some(attrs)) = (world.get::<BattleMove>(monster), world.get::<MonAttrs>(player)) else {
            break;
        };
        let mut from = movement.position();
        if attrs.hp() < attrs.hp_max() {
            tally.arrived += 1;
            tally.ratios.extend((route.best > 0.0).then(|| (walked + from.distance(route.to)) / route.best));
            break;
        }
        for &to in movement.leg() {
            let samples = 1 + (from.distance(to) * 20.0) as usize;
            touched |= (0..=samples).any(|sample| touches(map, from.lerp(to, sample as f32 / samples as f32)));
            walked += std::mem::replace(&mut from, to).distance(to);
        }
    }
    tally.routes += 1;
    tally.touched += usize::from(touched);
    world.despawn(monster);
    world.despawn(player);
}

/// Worked out here from the cells alone, so that the plugin is not its own judge.
fn touches(map: &Map, at: Vec2) -> bool {
    let near = (0..9).map(|index| map.cell_at(at) + IVec2::new(index % 3 - 1, index / 3 - 1));
    let gap = |cell| ((at - map.center(cell)).abs() - 0.5).max(Vec2::ZERO).length();
    near.filter(|&cell| map.get(cell).blocks_walking()).any(|cell| gap(cell) < RADIUS - 1e-3)
}
