//! Two armies, three lanes and no map: `cargo lane`. The waves are in `assets/zones/lane.ron`.

mod stage;

use bevy::prelude::*;
use bevy_monster_ai::{Arrived, prelude::*};
use clap::Parser;

use stage::{Canvas, Layer, Notice, Shot, Stage, Viewpoint, palette};

const LANES: [f32; 3] = [-6.0, 0.0, 6.0];
const LANE_WIDTH: f32 = 3.4;
/// The x at which a march ends, on either side.
const GOAL: f32 = 15.0;

/// A lane battle between two armies that the AI plays.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    shot: Shot,
}

/// How many of each side have marched the whole way.
#[derive(Resource, Default)]
struct Score {
    heroes: u32,
    monsters: u32,
}

fn main() -> AppExit {
    let field = Rect::new(-GOAL, LANES[0] - LANE_WIDTH, GOAL, LANES[2] + LANE_WIDTH);
    App::new()
        .add_plugins(Stage { title: "Lane battle".into(), keys: &[], shot: Args::parse().shot.or_after(5.0) })
        .add_plugins(MonsterAiPlugin::from_assets("zones/lane.ron"))
        .insert_resource(Viewpoint { frame: Some(field), ..default() })
        .init_resource::<Score>()
        .add_systems(Update, (draw_lanes.in_set(Layer::Ground), show_score))
        .add_observer(break_through)
        .run()
}

fn break_through(arrived: On<Arrived>, mut score: ResMut<Score>, mut commands: Commands) {
    *if arrived.position.x > 0.0 { &mut score.heroes } else { &mut score.monsters } += 1;
    commands.entity(arrived.entity).try_despawn();
}

fn show_score(score: Res<Score>, mut notice: ResMut<Notice>) {
    notice.0 = format!("Broke through: heroes {}, monsters {}", score.heroes, score.monsters);
}

fn draw_lanes(mut canvas: ResMut<Canvas>) {
    for y in LANES {
        canvas.line(vec2(-GOAL, y), vec2(GOAL, y), LANE_WIDTH + 0.3, palette::WALL_FACE);
        canvas.line(vec2(-GOAL, y), vec2(GOAL, y), LANE_WIDTH, palette::FLOOR[1]);
        for x in (-GOAL as i32..GOAL as i32).step_by(2).map(|x| x as f32) {
            canvas.line(vec2(x + 0.6, y), vec2(x + 1.4, y), 0.06, palette::WALL_FACE);
        }
        for (x, color) in [(-GOAL, palette::HERO), (GOAL, palette::HARM)] {
            canvas.rect(Rect::from_center_size(vec2(x, y), vec2(0.3, LANE_WIDTH + 0.3)), color);
            canvas.line(vec2(x, y), vec2(0.9 * x, y), LANE_WIDTH, color.with_alpha(0.05));
        }
    }
}
