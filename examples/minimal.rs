//! A whole game: `cargo minimal`. The arrow keys move, and Space strikes every monster nearby.

use bevy::prelude::*;
use bevy_monster_ai::prelude::*;

/// Pixels for each unit of distance in the tables.
const SCALE: f32 = 32.0;

fn main() -> AppExit {
    let ai = MonsterAiPlugin::from_assets("tables/index.ron").configure(|settings| settings.scale = SCALE);
    App::new()
        .add_plugins((DefaultPlugins, ai))
        .add_systems(Startup, setup)
        .add_systems(Update, (play, show_health))
        .add_observer(|spawned: On<Spawned>, mut commands: Commands| {
            let size = Vec2::splat(2.0 * spawned.unit.radius());
            commands.entity(spawned.entity).insert(Sprite::from_color(Color::srgb(0.9, 0.3, 0.3), size));
        })
        .add_observer(|died: On<Died>, players: Query<&Player>, mut commands: Commands| {
            if players.contains(died.entity) {
                commands.spawn(Text::new("You died."));
            }
        })
        .run()
}

fn setup(mut commands: Commands) {
    commands.spawn(Camera2d);
    commands.spawn((Player::new().attr("hp_max", 300.0), Sprite::from_color(Color::WHITE, Vec2::splat(26.0))));
    for (name, x, y) in [("wolf", 300.0, 60.0), ("wolf", 340.0, -40.0), ("necromancer", -400.0, 0.0)] {
        commands.spawn((Monster::new(name).wander(2.0 * SCALE), Transform::from_xyz(x, y, 0.0)));
    }
}

fn play(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    player: Single<(Entity, &mut Transform, &CombatState), With<Player>>,
    monsters: Query<(Entity, &Transform), (With<Monster>, Without<Player>)>,
    mut commands: Commands,
) {
    let (player, mut at, state) = player.into_inner();
    if state.is_alive() {
        let axis = |less, more| f32::from(keys.pressed(more)) - f32::from(keys.pressed(less));
        let way = vec3(axis(KeyCode::ArrowLeft, KeyCode::ArrowRight), axis(KeyCode::ArrowDown, KeyCode::ArrowUp), 0.0);
        at.translation += way.normalize_or_zero() * 5.0 * SCALE * time.delta_secs();
        let near = monsters.iter().filter(|(_, other)| other.translation.distance(at.translation) < 2.0 * SCALE);
        if keys.just_pressed(KeyCode::Space) {
            near.for_each(|(monster, _)| commands.trigger(Hit::new(monster, 25.0).by(player)));
        }
    }
}

fn show_health(mut units: Query<(&MonAttrs, &mut Sprite)>) {
    for (attrs, mut sprite) in &mut units {
        sprite.color.set_alpha(0.1 + 0.9 * attrs.hp_fraction() as f32);
    }
}
