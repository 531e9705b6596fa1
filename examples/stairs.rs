//! Two floors drawn in Tiled, each a site: `cargo stairs`. WASD moves, and Space strikes.
//!
//! Open `assets/levels/manor.tmx` or `cellar.tmx` in Tiled. Saving one changes the running game.

#[path = "stage/screenshot.rs"]
mod screenshot;
#[path = "arena/walking.rs"]
mod walking;

use bevy::{prelude::*, render::RenderPlugin};
use bevy_monster_ai::{LoadFailed, MapObject, prelude::*};
use clap::Parser;

/// Pixels for each tile, and so for each unit of distance in the tables.
const TILE: f32 = 36.0;
const FLOORS: [&str; 2] = ["manor", "cellar"];

/// Walk between two floors that are drawn in Tiled.
#[derive(Parser)]
struct Args {
    #[command(flatten)]
    shot: screenshot::Shot,
}

/// On the player while it has yet to step off the stairs that it came by.
#[derive(Component)]
struct JustArrived;

fn main() -> AppExit {
    let ai = MonsterAiPlugin::from_assets("tables/index.ron")
        .configure(|settings| (settings.scale, settings.solid) = (TILE, true));
    let mut app = App::new();
    app.add_plugins((DefaultPlugins.set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() }), ai))
        .insert_resource(ClearColor(Color::srgb(0.06, 0.06, 0.08)))
        .add_systems(Startup, setup)
        .add_systems(Update, (play, take_stairs, show_the_floor, show_health).chain())
        .add_observer(draw_floor)
        .add_observer(draw_monster)
        .add_observer(|failed: On<LoadFailed>, mut text: Single<&mut Text>| text.0 = failed.error.to_string());
    Args::parse().shot.or_after(2.0).install(&mut app, |world| world.step_monster_ai());
    app.run()
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Text::default(), TextFont::from_font_size(16.0), Node { margin: px(10).all(), ..default() }));
    for name in FLOORS {
        commands.spawn((
            Site::from_asset(&format!("levels/{name}.tmx")).named(name),
            Transform::default(),
            Visibility::Hidden,
        ));
    }
}

/// Runs when a floor has loaded, and again whenever its file is saved.
fn draw_floor(
    loaded: On<Insert<SiteMap>>,
    maps: Query<&SiteMap>,
    players: Query<&Player>,
    mut text: Single<&mut Text>,
    mut commands: Commands,
) -> Result {
    let (site, map) = (loaded.entity, maps.get(loaded.entity)?);
    text.0 = "WASD moves, Space strikes, and the gold square is the stairs. Save a level in Tiled to change it.".into();
    commands.entity(site).despawn_children();
    let mut square = |color, at: Vec2, side: f32, z| {
        commands.spawn((
            Sprite::from_color(color, Vec2::splat(side)),
            Transform::from_translation(at.extend(z)),
            ChildOf(site),
        ));
    };
    for cell in (0..map.size().y as i32).flat_map(|y| (0..map.size().x as i32).map(move |x| ivec2(x, y))) {
        match map.get(cell) {
            Cell::Wall => square(Color::srgb(0.42, 0.4, 0.45), map.center(cell), TILE, -2.0),
            _ => square(Color::srgb(0.17, 0.15, 0.14), map.center(cell), TILE - 1.0, -2.0),
        }
    }
    stairs_of(map).for_each(|stairs| square(Color::srgb(0.85, 0.65, 0.2), stairs.at, 0.9 * TILE, -1.0));

    // Monsters that are alive outlast a reload. A reset shows at once where the file now puts them.
    commands.trigger(SiteOrder::reset(site));
    if let Some(start) = map.objects().find(|object| object.kind == "start").filter(|_| players.is_empty()) {
        let look = (
            Sprite::from_color(Color::WHITE, Vec2::splat(0.7 * TILE)),
            Transform::from_translation(start.at.extend(1.0)),
        );
        commands.spawn((Player::new().attr("hp_max", 2000.0).attr("hp_regen", 20.0), InSite(site), look));
    }
    Ok(())
}

fn stairs_of(map: &Map) -> impl Iterator<Item = MapObject<'_>> {
    map.objects().filter(|object| object.kind == "stairs")
}

fn draw_monster(spawned: On<Spawned>, mut commands: Commands) {
    let color = Color::hsl(spawned.unit.entry().unwrap_or(0) as f32 * 67.0 % 360.0, 0.6, 0.55);
    let name = (
        Text2d::new(spawned.unit.name()),
        TextFont::from_font_size(11.0),
        Transform::from_xyz(0.0, spawned.unit.radius() + 6.0, 2.0),
    );
    let body = Sprite::from_color(color, Vec2::splat(1.7 * spawned.unit.radius()));
    commands.entity(spawned.entity).insert(body).with_child(name);
}

fn play(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    player: Single<(Entity, &Unit, &InSite, &CombatState, &mut Transform), With<Player>>,
    monsters: Query<(Entity, &InSite, &Transform), Without<Player>>,
    maps: Query<&SiteMap>,
    mut commands: Commands,
) -> Result {
    let (player, unit, site, state, mut at) = player.into_inner();
    if !state.is_alive() {
        commands.trigger(Order::revive(player));
    }
    if let Some(way) = walking::way(&keys) {
        let length = 5.0 * TILE * time.delta_secs();
        at.translation =
            walking::slide(maps.get(site.0)?, at.translation.truncate(), way, length, unit.radius()).extend(1.0);
    }
    if keys.just_pressed(KeyCode::Space) {
        let near = monsters.iter().filter(|it| it.1 == site && it.2.translation.distance(at.translation) < 2.0 * TILE);
        near.for_each(|(monster, ..)| commands.trigger(Hit::new(monster, 25.0).by(player)));
    }
    Ok(())
}

/// Stairs have a property `to`, which names a floor. The player arrives on the stairs of that floor that lead back.
fn take_stairs(
    player: Single<(Entity, &InSite, &mut Transform, Has<JustArrived>), With<Player>>,
    floors: Query<(Entity, &Site, &SiteMap)>,
    mut commands: Commands,
) -> Result {
    let (player, &InSite(here), mut at, has_just_arrived) = player.into_inner();
    let (_, floor, map) = floors.get(here)?;
    let Some(stairs) = stairs_of(map).find(|stairs| stairs.at.distance(at.translation.truncate()) < 0.6 * TILE) else {
        commands.entity(player).remove::<JustArrived>();
        return Ok(());
    };
    let leads_to = |stairs: &MapObject, floor: &Site| stairs.property("to").is_some_and(|to| to == floor.name());
    if let Some((there, _, map)) = floors.iter().find(|(_, other, _)| leads_to(&stairs, other) && !has_just_arrived)
        && let Some(landing) = stairs_of(map).find(|back| leads_to(back, floor))
    {
        at.translation = landing.at.extend(1.0);
        commands.entity(player).insert((InSite(there), JustArrived));
    }
    Ok(())
}

/// All floors lie at the same coordinates, so only the player's is shown.
fn show_the_floor(
    player: Single<&InSite, With<Player>>,
    mut all: Query<(Entity, Option<&InSite>, &mut Visibility), Or<(With<Site>, With<InSite>)>>,
    maps: Query<&SiteMap>,
    mut camera: Single<&mut Transform, With<Camera>>,
) -> Result {
    for (entity, in_site, mut visibility) in &mut all {
        let is_shown = in_site.map_or(entity, |site| site.0) == player.0;
        visibility.set_if_neq(if is_shown { Visibility::Inherited } else { Visibility::Hidden });
    }
    camera.translation = (maps.get(player.0)?.size().as_vec2() * TILE / 2.0).extend(0.0);
    Ok(())
}

fn show_health(mut units: Query<(&MonAttrs, &mut Sprite)>) {
    for (attrs, mut sprite) in &mut units {
        sprite.color.set_alpha(0.15 + 0.85 * attrs.hp_fraction() as f32);
    }
}
