//! Walking by the keys. `horde` does it too.

use bevy::prelude::*;
use bevy_monster_ai::Map;

const WAYS: [([KeyCode; 2], Vec2); 4] = [
    ([KeyCode::KeyW, KeyCode::ArrowUp], Vec2::Y),
    ([KeyCode::KeyA, KeyCode::ArrowLeft], Vec2::NEG_X),
    ([KeyCode::KeyS, KeyCode::ArrowDown], Vec2::NEG_Y),
    ([KeyCode::KeyD, KeyCode::ArrowRight], Vec2::X),
];

/// A tap can begin and end within one slow frame.
pub(crate) fn is_down(keys: &ButtonInput<KeyCode>, key: KeyCode) -> bool {
    keys.pressed(key) || keys.just_pressed(key)
}

/// The way that the keys point, if any do.
pub(crate) fn way(keys: &ButtonInput<KeyCode>) -> Option<Vec2> {
    let held = WAYS.iter().filter(|way| way.0.iter().any(|&key| is_down(keys, key)));
    held.map(|way| way.1).sum::<Vec2>().try_normalize()
}

/// Where a stride ends. It slides along a wall, and steps aside from a corner that the body only just clips.
pub(crate) fn slide(map: &Map, from: Vec2, way: Vec2, length: f32, radius: f32) -> Vec2 {
    let body = map.body(radius, bevy_monster_ai::Moves::Walk);
    let end = body.slide(from, way * length);
    let opens_the_way = |&side: &Vec2| map.can_walk(end + side, end + side + way * radius, radius);
    match [1.0, -1.0, 2.0, -2.0].map(|radii| way.perp() * radii * radius).into_iter().find(opens_the_way) {
        Some(side) if from.distance(end) < length / 2.0 => body.slide(end, side.clamp_length_max(length / 2.0)),
        _ => end,
    }
}
