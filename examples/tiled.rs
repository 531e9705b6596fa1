//! One level, drawn by `bevy_ecs_tiled` and played by the plugin: `cargo tiled`. The plugin's walls are outlined on the tiles.

#[path = "stage/screenshot.rs"]
mod screenshot;

use bevy::{prelude::*, render::RenderPlugin};
use bevy_ecs_tiled::prelude::{TiledMap, TiledMapAsset, TiledPlugin, TilemapAnchor};
use bevy_monster_ai::prelude::*;
use clap::Parser;

/// An infinite map, which lies above the editor's origin.
const LEVEL: &str = "levels/roof.tmx";
/// The level's pixels for each tile, and so for each unit of distance in the tables.
const TILE: f32 = 16.0;

/// Watch a fight on a level that `bevy_ecs_tiled` draws.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    shot: screenshot::Shot,
}

fn main() -> AppExit {
    let ai = MonsterAiPlugin::from_assets("tables/index.ron").with_map_asset(LEVEL).configure(|it| it.scale = TILE);
    let bevy = DefaultPlugins.set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() });
    let mut app = App::new();
    app.add_plugins((bevy.set(ImagePlugin::default_nearest()), TiledPlugin::default(), ai))
        .add_systems(Startup, setup)
        .add_systems(Update, (line_up, outline).run_if(resource_exists::<Map>));
    Args::parse().shot.or_after(1.0).install(&mut app, |world| world.step_monster_ai());
    app.run()
}

fn setup(assets: Res<AssetServer>, mut commands: Commands) {
    commands
        .spawn((Camera2d, Transform::from_xyz(16.0 * TILE, 8.0 * TILE, 0.0).with_scale(Vec3::new(0.45, 0.45, 1.0))));
    commands.spawn((TiledMap(assets.load(LEVEL)), TilemapAnchor::BottomLeft));
    commands.spawn((Player::new().attr("hp_max", 1e6), Transform::from_xyz(14.5 * TILE, 8.5 * TILE, 0.0)));
}

/// Puts the editor's origin in the same place for both.
fn line_up(
    map: Res<Map>,
    levels: Res<Assets<TiledMapAsset>>,
    drawn: Single<(&TiledMap, &TilemapAnchor, &mut Transform)>,
) {
    let (level, anchor, mut transform) = drawn.into_inner();
    if let Some((level, origin)) = levels.get(&level.0).zip(map.editor_origin()) {
        transform.translation = (origin - level.world_space_from_tiled_position(anchor, Vec2::ZERO)).extend(0.0);
    }
}

fn outline(map: Res<Map>, units: Query<(&Transform, &Unit, Has<Player>)>, mut gizmos: Gizmos) {
    for (cell, _) in map.cells().filter(|&(_, what)| what == Cell::Wall) {
        gizmos.rect_2d(map.center(cell), Vec2::splat(map.cell_size() - 2.0), Color::srgb(1.0, 0.85, 0.3));
    }
    for (transform, unit, is_a_player) in &units {
        let colour = if is_a_player { Color::srgb(0.4, 0.7, 1.0) } else { Color::srgb(1.0, 0.4, 0.35) };
        gizmos.circle_2d(transform.translation.truncate(), unit.radius(), colour);
    }
}
