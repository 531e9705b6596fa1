//! A small top-down game, and a viewer for scenarios: `cargo arena [SCENARIO]`.
//!
//! The monsters are in `assets/zones/arena.ron` and the rooms in `assets/maps/keep.map`. Saving either changes the
//! running game.

mod door;
mod guard_room;
mod hero;
mod party;
mod quick_save;
#[path = "../stage/mod.rs"]
mod stage;
mod walking;

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_monster_ai::{MonsterAiClock, MonsterAiStep, prelude::*};
use clap::Parser;
use monster_sim::Scenario;

use stage::{Notice, Shot, Stage};

/// Fight through a keep, or watch a scenario of the simulator.
#[derive(Parser)]
struct Args {
    /// A scenario to watch instead of playing
    scenario: Option<PathBuf>,
    #[command(flatten)]
    shot: Shot,
}

fn main() -> AppExit {
    let Args { scenario, shot } = Args::parse();
    match scenario {
        Some(path) => watch(&path, shot),
        None => play(shot),
    }
}

fn play(shot: Shot) -> AppExit {
    let keys = &[
        ("WASD", "move"),
        ("Space", "hit"),
        ("Q", "spin"),
        ("F", "wave"),
        ("T", "stone"),
        ("E", "door"),
        ("F5 F9", "save, load"),
    ];
    App::new()
        .add_plugins(Stage { title: "The lich king's keep".into(), keys, shot: shot.or_after(46.0) })
        .add_plugins(
            MonsterAiPlugin::from_assets("zones/arena.ron")
                .with_map_asset("maps/keep.map")
                .configure(|settings| settings.solid = true),
        )
        .add_plugins((party::plugin, hero::plugin, door::plugin, guard_room::plugin, quick_save::plugin))
        .run()
}

fn watch(path: &Path, mut shot: Shot) -> AppExit {
    let scenario = match Scenario::load(path) {
        Ok(scenario) => scenario,
        Err(error) => {
            eprintln!("{error}");
            return AppExit::from_code(2);
        }
    };
    let end = scenario.duration();
    shot.end = Some(end);
    let title = path.file_name().unwrap_or_default().display().to_string();
    let mut app = App::new();
    app.add_plugins(Stage { title, keys: &[], shot: shot.or_after(4.0) });
    scenario.install(&mut app);

    let pause_at_the_end =
        move |clock: Res<MonsterAiClock>, mut time: ResMut<Time<Virtual>>, mut notice: ResMut<Notice>| {
            if clock.time() >= end && notice.0.is_empty() {
                notice.0 = format!("The scenario ends at {} s. P plays on.", end.as_secs_f32());
                time.pause();
            }
        };
    app.add_systems(MonsterAiStep, pause_at_the_end).run()
}
