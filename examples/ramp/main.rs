//! A 3D level: `cargo ramp`. It bakes a navmesh from its own meshes and makes the map from that. Monsters chase the player
//! round a pit and up a ramp. WASD moves.

mod navmesh;
#[path = "../stage/screenshot.rs"]
mod screenshot;
#[path = "../arena/walking.rs"]
mod walking;

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::RenderPlugin,
};
use bevy_monster_ai::{MonsterAiSet, MonsterAiStep, Terrain, prelude::*};
use clap::Parser;

const TABLES: &str = r#"(monsters: [
    (id: 1, name: "orc", view_range: 40, track_range: 80, move_speed: 3, attrs: {"ap": 1}),
    (id: 2, name: "goblin", like: "orc", radius: 0.3, move_speed: 4),
])"#;
const TERRACE: f32 = 3.0;
/// From a body's feet to its middle, in its radii.
const WAIST: f32 = 2.0;

/// Be chased round a pit and up a ramp.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    shot: screenshot::Shot,
}

/// Where a monster has lately stood, for drawing its track.
#[derive(Component, Default)]
struct Track(Vec<Vec3>);

fn main() -> Result<AppExit> {
    let ai = MonsterAiPlugin::new(Tables::parse(TABLES)?)
        .configure(|settings| (settings.plane, settings.solid) = (Plane::Xz, true));
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() }), ai))
        .insert_resource(ClearColor(Color::srgb(0.05, 0.06, 0.09)))
        .add_systems(Startup, (build_level, spawn_units))
        .add_systems(Update, (walk, draw_tracks))
        .add_systems(MonsterAiStep, lay_tracks.after(MonsterAiSet::Death))
        .add_observer(give_a_body);
    Args::parse().shot.or_after(7.0).install(&mut app, |world| world.step_monster_ai());
    Ok(app.run())
}

/// A yard with a pit and a pillar, and a terrace with a ramp along the far side.
fn level() -> Vec<(Mesh, Color)> {
    let block = |from: Vec3, to: Vec3| Cuboid::from_corners(from, to).mesh().build().translated_by(from.midpoint(to));
    let yard = [(-14.0, -8.0, 5.0, -2.0), (-14.0, 4.0, 5.0, 8.0), (-14.0, -2.0, -9.0, 4.0), (-2.0, -2.0, 5.0, 4.0)];
    let yard = yard
        .map(|(x, z, far_x, far_z)| (block(vec3(x, -2.5, z), vec3(far_x, 0.0, far_z)), Color::srgb(0.3, 0.42, 0.25)));
    let wedge = Extrusion::new(Triangle2d::new(vec2(-3.0, 0.0), vec2(5.0, 0.0), vec2(5.0, TERRACE)), 3.0);
    let stonework = [
        block(vec3(5.0, -2.5, -8.0), vec3(14.0, TERRACE, 8.0)),
        wedge.mesh().build().translated_by(vec3(0.0, 0.0, -6.5)),
        block(vec3(8.0, TERRACE, -2.5), vec3(9.0, TERRACE + 2.0, -1.5)),
    ];
    yard.into_iter().chain(stonework.map(|mesh| (mesh, Color::srgb(0.55, 0.5, 0.45)))).collect()
}

fn build_level(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) -> Result {
    let mut solids = Vec::new();
    for (mesh, color) in level() {
        solids.extend(navmesh::triangles_of(&mesh)?);
        commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(color))));
    }
    commands.insert_resource(Terrain::new(0.25).walkable(navmesh::bake(&solids)?).solids(solids).build(Plane::Xz)?);

    let eye = Transform::from_xyz(-9.0, 17.0, 21.0).looking_at(vec3(0.0, 0.0, 0.5), Vec3::Y);
    commands.spawn((Camera3d::default(), Tonemapping::None, DebandDither::Disabled, eye));
    let sun = DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(-2.0, 6.0, 3.5).looking_at(Vec3::ZERO, Vec3::Y)));
    Ok(())
}

fn spawn_units(
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    // At the very edge, where the first orc could strike if reach did not count height.
    let at = Transform::from_xyz(5.8, TERRACE, 5.0);
    let body = body(0.4, Color::WHITE, &mut meshes, &mut materials);
    commands.spawn((Player::new().attr("hp_max", 1e9), at, Visibility::default(), children![body]));
    let places =
        [(4.4, 5.0), (1.0, 7.0), (-5.0, 5.0), (-8.0, 6.5), (-11.0, 3.0), (-12.0, 0.0), (-13.0, 6.0), (-13.0, 2.0)];
    for (name, (x, z)) in ["orc", "orc", "goblin"].into_iter().cycle().zip(places) {
        commands.spawn((Monster::new(name), Transform::from_xyz(x, 0.0, z), Visibility::default(), Track::default()));
    }
}

/// A unit's `Transform` is at its feet, so its body is a child.
fn body(
    radius: f32,
    color: Color,
    meshes: &mut Assets<Mesh>,
    materials: &mut Assets<StandardMaterial>,
) -> impl Bundle + use<> {
    let mesh = meshes.add(Capsule3d::new(radius, 2.0 * (WAIST - 1.0) * radius));
    (Mesh3d(mesh), MeshMaterial3d(materials.add(color)), Transform::from_xyz(0.0, WAIST * radius, 0.0))
}

fn give_a_body(
    spawned: On<Spawned>,
    player: Single<Entity, With<Player>>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
    mut commands: Commands,
) {
    let color = if spawned.unit.name() == "orc" { Color::srgb(0.8, 0.2, 0.15) } else { Color::srgb(0.9, 0.6, 0.1) };
    commands.entity(spawned.entity).with_child(body(spawned.unit.radius(), color, &mut meshes, &mut materials));
    commands.trigger(Order::set_target(spawned.entity, *player));
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    map: Res<Map>,
    mut player: Single<&mut Transform, With<Player>>,
) {
    if let Some(way) = walking::way(&keys) {
        let to = walking::slide(&map, player.translation.xz(), way * vec2(1.0, -1.0), 5.0 * time.delta_secs(), 0.4);
        player.translation = vec3(to.x, map.height_at(to).unwrap_or_default(), to.y);
    }
}

fn lay_tracks(mut monsters: Query<(&mut Track, &BattleMove)>, map: Res<Map>) {
    for (mut track, movement) in &mut monsters {
        let lift = |point: Vec2| vec3(point.x, map.height_at(point).unwrap_or_default() + 0.05, point.y);
        track.0.extend([movement.position()].iter().chain(movement.leg()).copied().map(lift));
        let old = track.0.len().saturating_sub(60);
        track.0.drain(..old);
    }
}

fn draw_tracks(tracks: Query<&Track>, mut gizmos: Gizmos) {
    tracks.iter().for_each(|track| gizmos.linestrip(track.0.iter().copied(), Color::srgba(1.0, 0.9, 0.5, 0.6)));
}
