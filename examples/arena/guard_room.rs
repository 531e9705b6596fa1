//! The guard room: a stone to draw the sentries off, and a vault to reach unseen.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_monster_ai::{Moves, prelude::*};

use crate::{
    hero::{Mouse, THROW, can_act},
    party::Hero,
    stage::{Canvas, Figure, Layer, Sparks, palette},
};

/// The room lies south of this.
const THRESHOLD: f32 = 12.0;
const CHEST: Vec2 = vec2(25.5, 7.0);
const LONGEST_THROW: f32 = 9.0;
/// How far a stone is heard, and how fast it flies.
const EARSHOT: f32 = 7.0;
const SPEED: f32 = 14.0;

#[derive(Component)]
struct Stone {
    at: Vec2,
    lands_at: Vec2,
}

pub(crate) fn plugin(app: &mut App) {
    let throw = throw.run_if(input_just_pressed(THROW).and_then(can_act));
    app.add_systems(Update, (throw, fly.in_set(Layer::Air), chest.in_set(Layer::Ground)));
}

pub(crate) fn holds(point: Vec2) -> bool {
    point.y < THRESHOLD
}

/// At the mouse, or straight ahead if that is not in the window. A wall stops it.
fn throw(mouse: Mouse, map: If<Res<Map>>, hero: Single<(&Transform, &Figure), With<Hero>>, mut commands: Commands) {
    let (at, facing) = (hero.0.translation.truncate(), hero.1.facing());
    let aim = at.move_towards(mouse.point().unwrap_or(at + facing * LONGEST_THROW), LONGEST_THROW);
    commands.spawn(Stone { at, lands_at: map.body(0.1, Moves::Fly).walk_until_blocked(at, aim) });
}

fn fly(
    time: Res<Time>,
    hero: Single<Entity, With<Hero>>,
    mut stones: Query<(Entity, &mut Stone)>,
    mut canvas: ResMut<Canvas>,
    mut commands: Commands,
) {
    for (entity, mut stone) in &mut stones {
        stone.at = stone.at.move_towards(stone.lands_at, SPEED * time.delta_secs());
        canvas.disc(stone.at, 0.12, palette::TEXT);
        if stone.at == stone.lands_at {
            commands.trigger(Noise::new(stone.at, EARSHOT).by(*hero));
            commands.entity(entity).despawn();
        }
    }
}

fn chest(
    hero: Single<&Transform, With<Hero>>,
    units: Query<(&Unit, &CombatState)>,
    mut canvas: ResMut<Canvas>,
    mut sparks: Sparks,
    mut was_near: Local<bool>,
) {
    let is_near = hero.translation.truncate().distance(CHEST) < 1.5;
    if !std::mem::replace(&mut *was_near, is_near) && is_near {
        let is_seen =
            units.iter().any(|(unit, state)| unit.name() == "sentry" && state.awareness() == Awareness::Fighting);
        let words = if is_seen { "the gold, the hard way" } else { "the gold, and the sentries none the wiser" };
        sparks.caption(CHEST, words, palette::GOLD, 16.0);
    }
    canvas.rect(Rect::from_center_size(CHEST, vec2(0.8, 1.2)), palette::INK);
    canvas.rect(Rect::from_center_size(CHEST, vec2(0.66, 1.06)), if is_near { palette::GOLD } else { palette::WOOD });
    canvas.disc(CHEST - Vec2::X * 0.3, 0.1, palette::GOLD);
}
