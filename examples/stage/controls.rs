//! The keys and clicks that every scene has: time, debug layers and picking a unit.

use bevy::{input::common_conditions::input_just_pressed, prelude::*};
use bevy_monster_ai::{MonsterDebug, prelude::*};

use super::{canvas::Canvas, figures::Shown, hud::SIDEBAR_WIDTH, sparks};

pub(super) const KEYS: [(&str, &str); 5] =
    [("P", "pause"), ("N", "step"), ("- =", "speed"), ("Click", "inspect"), ("Wheel", "zoom")];

/// Each debug layer's key, name and switch. The keys count from 1, and 0 is for all.
pub(super) const LAYERS: [(KeyCode, &str, fn(&mut MonsterDebug) -> &mut bool); 8] = [
    (KeyCode::Digit1, "cells", |debug| &mut debug.cells),
    (KeyCode::Digit2, "view", |debug| &mut debug.view),
    (KeyCode::Digit3, "leash", |debug| &mut debug.leash),
    (KeyCode::Digit4, "routes", |debug| &mut debug.routes),
    (KeyCode::Digit5, "targets", |debug| &mut debug.targets),
    (KeyCode::Digit6, "calls", |debug| &mut debug.calls),
    (KeyCode::Digit7, "reasons", |debug| &mut debug.labels),
    (KeyCode::Digit8, "areas", |debug| &mut debug.areas),
];

/// The unit that was clicked, for as long as it exists.
#[derive(Resource, Default)]
pub(super) struct Selected(pub(super) Option<Entity>);

pub(super) fn plugin(app: &mut App) {
    let step = single_step.run_if(input_just_pressed(KeyCode::KeyN));
    app.init_resource::<Selected>().add_systems(Update, (set_time, step, switch_layers, select).chain());
}

fn set_time(keys: Res<ButtonInput<KeyCode>>, mut time: ResMut<Time<Virtual>>) {
    if keys.just_pressed(KeyCode::KeyP) {
        if time.is_paused() { time.unpause() } else { time.pause() }
    }
    for (key, factor) in [(KeyCode::Minus, 0.5), (KeyCode::Equal, 2.0)] {
        if keys.just_pressed(key) {
            let speed = (time.relative_speed() * factor).clamp(0.125, 8.0);
            time.set_relative_speed(speed);
        }
    }
}

/// Pauses, runs one step, and shows the moment just after it, when its blows are in the air.
pub(super) fn single_step(world: &mut World) {
    let length = world.resource::<MonsterAiSettings>().step.as_secs_f32();
    world.resource_mut::<Time<Virtual>>().pause();
    sparks::pass(world, 0.7 * length);
    world.step_monster_ai();
    sparks::pass(world, 0.3 * length);
}

fn switch_layers(keys: Res<ButtonInput<KeyCode>>, mut debug: ResMut<MonsterDebug>) {
    if keys.just_pressed(KeyCode::Digit0) {
        *debug = MonsterDebug::all(!LAYERS.iter().any(|(_, _, switch)| *switch(&mut debug)));
    }
    for (key, _, switch) in LAYERS {
        *switch(&mut debug) ^= keys.just_pressed(key);
    }
}

/// A click on the ground selects nobody. While a unit is selected, the debug layers are its alone.
fn select(
    mouse: Res<ButtonInput<MouseButton>>,
    window: Single<&Window>,
    canvas: Res<Canvas>,
    units: Query<Shown, Without<InSite>>,
    mut selected: ResMut<Selected>,
    mut debug: ResMut<MonsterDebug>,
) {
    let cursor = window.cursor_position().filter(|cursor| cursor.x < window.width() - SIDEBAR_WIDTH);
    if let Some(cursor) = cursor.filter(|_| mouse.just_pressed(MouseButton::Left)) {
        let point = vec2(canvas.view.min.x, canvas.view.max.y) + vec2(cursor.x, -cursor.y) * canvas.pixel;
        let gaps = units.iter().map(|unit| (unit.at().distance(point) - unit.radius(&canvas), unit.entity));
        let nearest = gaps.filter(|gap| gap.0 < 16.0 * canvas.pixel).min_by(|one, other| one.0.total_cmp(&other.0));
        selected.0 = nearest.map(|(_, entity)| entity);
    }
    selected.0 = selected.0.filter(|&entity| units.contains(entity));
    debug.only = selected.0;
}
