//! The door of the throne room: two cells of the map that change while the game runs.

use bevy::prelude::*;
use bevy_monster_ai::{Cell, Manual, MonsterAiSet, MonsterAiStep, prelude::*};

use crate::{
    hero::USE,
    party::Hero,
    stage::{Canvas, Layer, Sparks, palette},
};

const CELLS: [IVec2; 2] = [ivec2(23, 31), ivec2(23, 32)];
const MIDDLE: Vec2 = vec2(23.5, 32.0);
const REACH: f32 = 3.0;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(Update, (use_by_key, draw.in_set(Layer::Ground)))
        .add_systems(MonsterAiStep, open_for_the_ai.before(MonsterAiSet::Sense));
}

fn is_shut(map: &Map) -> bool {
    map.get(CELLS[0]) == Cell::Wall
}

fn is_near(hero: &Transform) -> bool {
    hero.translation.truncate().distance(MIDDLE) <= REACH
}

/// Setting the cells is all it takes: routes and sight notice.
fn swing(map: &mut Map) {
    let to = if is_shut(map) { Cell::Free } else { Cell::Wall };
    for cell in CELLS {
        map.set(cell, to);
    }
}

fn use_by_key(
    keys: Res<ButtonInput<KeyCode>>,
    mut map: If<ResMut<Map>>,
    hero: Single<(&Unit, &mut Transform), With<Hero>>,
    mut sparks: Sparks,
) {
    let (unit, mut transform) = hero.into_inner();
    let at = transform.translation.truncate();
    if keys.just_pressed(USE) && is_near(&transform) {
        swing(&mut map);
        // The plugin moves monsters out of a closing door; a player's body is the game's to move.
        transform.translation = map.nearest_fit(at, unit.radius()).unwrap_or(at).extend(0.0);
    } else if keys.just_pressed(USE) {
        sparks.caption(at, "no door here", palette::MUTED, 13.0);
    }
}

fn open_for_the_ai(mut map: If<ResMut<Map>>, hero: Single<&Transform, (With<Hero>, Without<Manual>)>) {
    if is_shut(&map) && is_near(&hero) {
        swing(&mut map);
    }
}

fn draw(map: If<Res<Map>>, mut canvas: ResMut<Canvas>) {
    if is_shut(&map) {
        canvas.rect(Rect::from_center_size(MIDDLE, vec2(1.0, 2.0)), palette::FLOOR[0]);
    }
    for side in [-1.0, 1.0] {
        let hinge = MIDDLE + vec2(0.0, 0.9 * side);
        let end = hinge + if is_shut(&map) { vec2(0.0, -0.88 * side) } else { vec2(-0.88, 0.0) };
        canvas.line(hinge, end, 0.4, palette::INK);
        canvas.line(hinge, end, 0.28, palette::WOOD);
        canvas.disc(hinge.lerp(end, 0.8), 0.07, palette::GOLD);
        canvas.disc(hinge, 0.24, palette::WALL_EDGE);
    }
}
