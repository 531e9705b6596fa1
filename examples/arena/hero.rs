//! Playing the hero. A key takes it from the AI, and the AI takes it back when the keys are left alone.

use bevy::{ecs::system::SystemParam, prelude::*};
use bevy_monster_ai::{DamageKind, Displaced, Manual, Status, prelude::*};

use crate::{
    guard_room,
    party::Hero,
    stage::{Figure, Notice, Sparks, palette},
    walking::{is_down, slide, way},
};

const SPEED: f32 = 5.0;
const STRIKE_COOLDOWN: f32 = 0.4;
/// Seconds of game time without a key, after which the AI plays.
const PATIENCE: f32 = 6.0;
const STRIKE: KeyCode = KeyCode::Space;
const WHIRLWIND: KeyCode = KeyCode::KeyQ;
const SHOCKWAVE: KeyCode = KeyCode::KeyF;
pub(crate) const USE: KeyCode = KeyCode::KeyE;
pub(crate) const THROW: KeyCode = KeyCode::KeyT;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (hand_over, (walk, strike, whirl, aim).run_if(can_act)).chain()).add_observer(be_thrown);
}

fn hand_over(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    hero: Single<(Entity, &CombatState, &Transform, Has<Manual>), With<Hero>>,
    mut notice: ResMut<Notice>,
    mut last_key: Local<f32>,
    mut commands: Commands,
) {
    let (hero, state, at, manual) = *hero;
    let sneaks = guard_room::holds(at.translation.truncate());
    if way(&keys).is_some() || [STRIKE, WHIRLWIND, SHOCKWAVE, USE, THROW].into_iter().any(|key| is_down(&keys, key)) {
        *last_key = time.elapsed_secs();
        commands.entity(hero).insert_if_new(Manual);
    } else if manual && !sneaks && time.elapsed_secs() > *last_key + PATIENCE {
        commands.entity(hero).remove::<Manual>();
    }
    notice.0 = match (state.is_alive(), manual) {
        (false, _) => "You have fallen, and will wake in the camp.",
        (true, true) if sneaks => "Reach the vault unseen. T throws a stone at the mouse.",
        (true, true) => "You are playing. The guard room is south of the camp.",
        (true, false) => "The hero plays itself. Move to take over.",
    }
    .into();
}

pub(crate) fn can_act(time: Res<Time<Virtual>>, hero: Query<(&CombatState, &MonAttrs), With<Hero>>) -> bool {
    let is_helpless =
        |attrs: &MonAttrs| [Status::Stun, Status::Fear, Status::Confuse].iter().any(|&it| attrs.has_status(it));
    !time.is_paused() && hero.iter().any(|(state, attrs)| state.is_alive() && !is_helpless(attrs))
}

fn walk(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    map: If<Res<Map>>,
    hero: Single<(&Unit, &MonAttrs, &mut Transform), (With<Hero>, With<Manual>)>,
) {
    let (unit, attrs, mut transform) = hero.into_inner();
    let Some(way) = way(&keys).filter(|_| !attrs.has_status(Status::Root)) else { return };
    let length = SPEED * (1.0 + attrs.get("speed").unwrap_or(0.0) as f32) * time.delta_secs();
    transform.translation = slide(&map, transform.translation.truncate(), way, length, unit.radius()).extend(0.0);
}

/// Swings at the nearest monster in reach, or else straight ahead.
fn strike(
    keys: Res<ButtonInput<KeyCode>>,
    time: Res<Time>,
    map: If<Res<Map>>,
    tables: If<Res<Tables>>,
    hero: Single<(Entity, &Unit, &MonAttrs, &Faction, &Transform, &mut Figure), With<Hero>>,
    others: Query<(Entity, &Unit, &CombatState, &Faction, &Transform)>,
    mut sparks: Sparks,
    mut ready_at: Local<f32>,
    mut commands: Commands,
) {
    if !is_down(&keys, STRIKE) || time.elapsed_secs() < *ready_at {
        return;
    }
    *ready_at = time.elapsed_secs() + STRIKE_COOLDOWN;
    let (hero, unit, attrs, side, transform, mut figure) = hero.into_inner();
    let (from, reach) = (transform.translation.truncate(), unit.attack_range());
    let victim = (others.iter())
        .filter(|(_, _, state, faction, _)| state.is_alive() && tables.are_hostile(side, faction))
        .map(|(entity, other, _, _, at)| (entity, at.translation.truncate(), other.radius()))
        .filter(|&(_, at, radius)| from.distance(at) <= reach + radius && map.sees(from, at))
        .min_by(|one, other| from.distance(one.1).total_cmp(&from.distance(other.1)));
    if let Some((victim, at, _)) = victim {
        figure.face(at - from);
        commands.trigger(Hit::with_power(victim, DamageKind::Physical, attrs.get("ap").unwrap_or(0.0)).by(hero));
    }
    sparks.swipe(from, figure.facing() * reach, palette::HERO);
}

/// The plugin keeps the cooldown, and refuses a cast that comes too soon.
fn whirl(keys: Res<ButtonInput<KeyCode>>, hero: Single<Entity, With<Hero>>, mut commands: Commands) {
    if keys.just_pressed(WHIRLWIND) {
        commands.trigger(Order::cast(*hero, "whirlwind", *hero));
    }
}

#[derive(SystemParam)]
pub(crate) struct Mouse<'w, 's> {
    window: Single<'w, 's, &'static Window>,
    camera: Single<'w, 's, (&'static Camera, &'static GlobalTransform)>,
}

impl Mouse<'_, '_> {
    /// Where on the ground it points, if it is in the window.
    pub(crate) fn point(&self) -> Option<Vec2> {
        let (camera, eye) = *self.camera;
        camera.viewport_to_world_2d(eye, self.window.cursor_position()?).ok()
    }
}

/// Sends a shockwave towards the mouse, or straight ahead if that is not in the window.
fn aim(
    keys: Res<ButtonInput<KeyCode>>,
    mouse: Mouse,
    hero: Single<(Entity, &Figure), With<Hero>>,
    mut commands: Commands,
) {
    if keys.just_pressed(SHOCKWAVE) {
        let (hero, figure) = *hero;
        commands.trigger(match mouse.point() {
            Some(point) => Order::cast_at(hero, "shockwave", point),
            None => Order::cast_toward(hero, "shockwave", figure.facing()),
        });
    }
}

/// While a person plays the hero, the plugin only says where a push should take it.
fn be_thrown(thrown: On<Displaced>, mut hero: Query<&mut Transform, With<Hero>>) {
    if let Some(mut transform) = hero.get_mut(thrown.entity).ok().filter(|_| thrown.is_for_the_game) {
        transform.translation = thrown.to.extend(0.0);
    }
}
