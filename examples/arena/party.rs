//! The hero and two companions: how they tour the keep, rest and come back from the dead.

use bevy::prelude::*;
use bevy_monster_ai::{KeepCorpse, MonsterAiClock, MonsterAiSet, MonsterAiStep, prelude::*};

use crate::{guard_room, stage::Viewpoint};

const CAMP: Vec2 = vec2(5.0, 18.5);
/// The den, the hall, the crypt, the door and the throne room, and back.
const TOUR: [Vec2; 8] = [
    vec2(21.0, 18.5),
    vec2(37.5, 18.5),
    vec2(37.5, 31.0),
    vec2(25.0, 32.0),
    vec2(12.0, 32.0),
    vec2(22.0, 32.0),
    vec2(37.5, 31.0),
    vec2(37.5, 18.5),
];
const LEVEL: u32 = 5;
const STEPS_DEAD: u64 = 8;
/// The share of full health that a step out of combat restores.
const REST: f64 = 0.1;

#[derive(Component)]
pub(crate) struct Hero;

/// Where it walks, from the hero.
#[derive(Component)]
pub(crate) struct Companion(Vec2);

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Startup, set_out)
        .add_systems(MonsterAiStep, (follow, rest, revive).chain().before(MonsterAiSet::Sense));
}

fn set_out(mut commands: Commands, mut viewpoint: ResMut<Viewpoint>) {
    let member = |name| Monster::new(name).level(LEVEL);
    let place = |at: Vec2| (Transform::from_translation(at.extend(0.0)), KeepCorpse);
    viewpoint.follow =
        Some(commands.spawn((Hero, Name::new("you"), member("champion").patrol(TOUR), place(CAMP))).id());
    for (name, offset) in [("healer", vec2(-1.0, 1.2)), ("archer", vec2(1.0, -1.2))] {
        commands.spawn((Companion(offset), member(name), place(CAMP + offset)));
    }
}

fn follow(
    hero: Single<&Transform, With<Hero>>,
    companions: Query<(Entity, &Companion, &CombatState, &Transform)>,
    mut commands: Commands,
) {
    for (entity, companion, state, at) in &companions {
        let is_free = state.state() == LifeState::Normal && state.target().is_none();
        // They would give the hero away in the guard room.
        let is_wanted = !guard_room::holds(hero.translation.truncate());
        if is_free && is_wanted && at.translation.distance(hero.translation) > 3.0 {
            commands.trigger(Order::move_to(entity, hero.translation.truncate() + companion.0));
        } else if state.target().is_some() {
            commands.trigger(Order::cancel_move(entity));
        }
    }
}

fn rest(hero: Single<(Entity, &CombatState, &MonAttrs), With<Hero>>, mut commands: Commands) {
    let (hero, state, attrs) = *hero;
    if !state.is_in_combat() && attrs.hp() < attrs.hp_max() {
        commands.trigger(Order::heal(hero, REST * attrs.hp_max()));
    }
}

/// The hero comes back in the camp. A companion comes back beside the hero, once the fight is over.
fn revive(
    clock: Res<MonsterAiClock>,
    hero: Single<(Entity, &CombatState, &mut Transform), With<Hero>>,
    mut companions: Query<(Entity, &CombatState, &mut Transform), (With<Companion>, Without<Hero>)>,
    mut commands: Commands,
) {
    let is_due = |state: &CombatState| !state.is_alive() && clock.step().get() >= state.since().get() + STEPS_DEAD;
    let (hero, hero_state, mut hero_at) = hero.into_inner();
    if is_due(hero_state) {
        hero_at.translation = CAMP.extend(0.0);
        commands.trigger(Order::revive(hero));
    }
    for (entity, state, mut at) in &mut companions {
        if is_due(state) && hero_state.is_alive() && !hero_state.is_in_combat() {
            at.translation = hero_at.translation;
            commands.trigger(Order::revive(entity));
        }
    }
}
