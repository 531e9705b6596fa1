//! Monsters that `avian2d` moves, in a game that keeps its own health and flies its own arrows: `cargo physics`.
//!
//! The plugin decides and the game acts. `DesiredVelocity` hands over the legs, `GameHealth` the health and `GameHits`
//! the attacks. The arrow keys move, and Space shoots at the nearest monster. The log tells who strikes from where.

use avian2d::{interpolation::TransformEasingSystems, prelude::*};
use bevy::prelude::*;
use bevy_monster_ai::{MonsterAiFrame, prelude::*};

/// Pixels for each cell of the map, and each unit of distance in the tables.
const SCALE: f32 = 40.0;
const ARROW_SPEED: f32 = 14.0 * SCALE;
const ROWS: [&str; 13] = [
    "########################",
    "#......................#",
    "#......................#",
    "#......................#",
    "#.........###..........#",
    "#...........#..........#",
    "#...........#..........#",
    "#...........#..........#",
    "#.........###..........#",
    "#......................#",
    "#......................#",
    "#......................#",
    "########################",
];

#[derive(Component)]
struct Health {
    now: f64,
    full: f64,
}

#[derive(Component)]
struct Hero;

#[derive(Component)]
struct Arrow {
    shooter: Entity,
    power: f64,
}

fn main() -> AppExit {
    let ai = MonsterAiPlugin::from_assets("tables/index.ron").configure(|settings| settings.scale = SCALE);
    App::new()
        .add_plugins((DefaultPlugins, PhysicsPlugins::default().with_length_unit(SCALE), ai))
        .insert_resource(Gravity::ZERO)
        // The AI reads the bodies where they are drawn, once avian has eased them there.
        .configure_sets(RunFixedMainLoop, MonsterAiFrame.after(TransformEasingSystems::UpdateEasingTick))
        .add_systems(Startup, setup)
        .add_systems(Update, (play, follow_the_ai))
        .add_observer(attack)
        .add_observer(lose_health)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut paints: ResMut<Assets<ColorMaterial>>,
) -> Result {
    commands.spawn(Camera2d);

    // The AI plans on the map, and bodies bump into the colliders: both come from the same rows.
    let map = Map::from_rows(ROWS, Plane::Xy)?;
    let size = map.size().as_ivec2();
    let map = map.placed(size.as_vec2() * SCALE / -2.0, SCALE)?;
    for cell in (0..size.y).flat_map(|y| (0..size.x).map(move |x| ivec2(x, y))) {
        if map.get(cell) == Cell::Wall {
            commands.spawn((
                RigidBody::Static,
                Collider::rectangle(SCALE, SCALE),
                Sprite::from_color(Color::srgb(0.35, 0.38, 0.48), Vec2::splat(SCALE)),
                Transform::from_translation(map.center(cell).extend(0.0)),
            ));
        }
    }

    let mut body = |cell, color: Color, full| {
        let radius = 0.4 * SCALE;
        (
            (RigidBody::Dynamic, Collider::circle(radius), LockedAxes::ROTATION_LOCKED, Friction::ZERO),
            TransformInterpolation,
            (Mesh2d(meshes.add(Circle::new(radius))), MeshMaterial2d(paints.add(ColorMaterial { color, ..default() }))),
            (Health { now: full, full }, Transform::from_translation(map.center(cell).extend(0.0))),
        )
    };
    // A faction is all that it takes to be fought.
    let hero = commands.spawn((Hero, Faction::HEROES, body(ivec2(16, 6), Color::WHITE, 500.0))).id();
    for (name, y, hue) in [("wolf", 5, 30.0), ("wolf", 7, 30.0), ("goblin", 6, 100.0), ("goblin archer", 6, 160.0)] {
        let x = if name == "goblin archer" { 8 } else { 10 };
        let monster = (Monster::new(name), DesiredVelocity::default(), GameHealth, GameHits);
        let monster = commands.spawn((monster, body(ivec2(x, y), Color::hsl(hue, 0.7, 0.55), 60.0))).id();
        // The wall hides the hero, so they have to be told.
        commands.trigger(Order::set_target(monster, hero));
    }
    commands.insert_resource(map);
    Ok(())
}

fn follow_the_ai(mut monsters: Query<(&DesiredVelocity, &mut LinearVelocity)>) {
    for (desired, mut velocity) in &mut monsters {
        velocity.0 = desired.get();
    }
}

fn play(
    keys: Res<ButtonInput<KeyCode>>,
    hero: Single<(Entity, &Transform, &mut LinearVelocity), With<Hero>>,
    monsters: Query<&Transform, With<Monster>>,
    mut commands: Commands,
) {
    let (hero, at, mut velocity) = hero.into_inner();
    let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
    let way = vec2(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp));
    velocity.0 = way.normalize_or_zero() * 5.0 * SCALE;

    let offsets = monsters.iter().map(|monster| (monster.translation - at.translation).truncate());
    let nearest = offsets.min_by(|one, other| one.length().total_cmp(&other.length()));
    if let Some(aim) = nearest.filter(|_| keys.just_pressed(KeyCode::Space)) {
        shoot(&mut commands, Arrow { shooter: hero, power: 25.0 }, *at, aim);
    }
}

/// With `GameHits` an attack deals nothing until the game reports its hit.
fn attack(attacked: On<Attacked>, units: Query<(&Unit, &Transform)>, mut commands: Commands) {
    let Ok([(unit, from), (_, to)]) = units.get_many([attacked.entity, attacked.target]) else { return };
    info!("{} {} attacks from {:.1}", unit.name(), unit.id(), from.translation.truncate() / SCALE);
    if unit.attack_range() > 2.0 * SCALE {
        let arrow = Arrow { shooter: attacked.entity, power: attacked.power };
        shoot(&mut commands, arrow, *from, (to.translation - from.translation).truncate());
    } else {
        commands.trigger(Hit::with_power(attacked.target, attacked.kind, attacked.power).by(attacked.entity));
    }
}

fn shoot(commands: &mut Commands, arrow: Arrow, from: Transform, aim: Vec2) {
    let size = vec2(0.5, 0.1) * SCALE;
    let flight = (RigidBody::Kinematic, LinearVelocity(aim.normalize_or(Vec2::X) * ARROW_SPEED));
    let sensor = (Collider::rectangle(size.x, size.y), Sensor, CollisionEventsEnabled);
    let look = Sprite::from_color(Color::srgb(1.0, 0.9, 0.5), size);
    commands
        .spawn((arrow, flight, sensor, look, from.with_rotation(Quat::from_rotation_z(aim.to_angle()))))
        .observe(land);
}

/// An arrow passes its shooter's allies, and stops at an enemy or a wall.
fn land(touch: On<CollisionStart>, arrows: Query<&Arrow>, sides: Query<&Faction>, mut commands: Commands) {
    let (Ok(arrow), struck) = (arrows.get(touch.collider1), touch.collider2) else { return };
    let is_ally = sides.get_many([arrow.shooter, struck]).is_ok_and(|[own, theirs]| own == theirs);
    if !is_ally && !arrows.contains(struck) {
        commands.trigger(Hit::with_power(struck, DamageKind::Physical, arrow.power).by(arrow.shooter));
        commands.entity(touch.collider1).try_despawn();
    }
}

/// `Damaged` brings the damage after defence, dodge and critical. The AI hears the new health, which its rules need.
fn lose_health(
    damaged: On<Damaged>,
    mut bodies: Query<(&mut Health, &MeshMaterial2d<ColorMaterial>)>,
    mut paints: ResMut<Assets<ColorMaterial>>,
    mut commands: Commands,
) {
    let Ok((mut health, paint)) = bodies.get_mut(damaged.entity) else { return };
    health.now = (health.now - damaged.amount).max(0.0);
    commands.trigger(Order::report_health(damaged.entity, health.now, health.full));
    if health.now == 0.0 {
        commands.entity(damaged.entity).try_despawn();
    } else if let Some(mut paint) = paints.get_mut(paint) {
        paint.color.set_alpha(0.2 + 0.8 * (health.now / health.full) as f32);
    }
}
