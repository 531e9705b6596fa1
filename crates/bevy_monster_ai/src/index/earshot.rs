//! How far a noise carries round walls.

use std::{
    cell::{LazyCell, OnceCell},
    cmp::Reverse,
    collections::BinaryHeap,
};

use bevy_platform::collections::HashMap;
use glam::{IVec2, Vec2};
use monster_nav::{Cell, Grid, Moves};

/// The furthest that a noise goes round walls, in cells. It bounds the cost of one noise.
const LONGEST_WAY_ROUND: f32 = 128.0;
/// From a cell to its corners, in turn. A corner has the coordinates of the cell that it is the lowest corner of.
const CORNERS: [IVec2; 4] = [IVec2::ZERO, IVec2::X, IVec2::ONE, IVec2::Y];

/// Says of a point whether a noise carries to it. It crosses water and smoke, as a flier does.
pub(crate) fn earshot(map: Option<&Grid>, source: Vec2, radius: f32) -> impl Fn(Vec2) -> bool {
    // A stone that hits a wall sounds from its face.
    let start = LazyCell::new(move || map.and_then(|map| map.body(0.0, Moves::Fly).nearest_fit(source)));
    let ways = OnceCell::new();
    move |point| {
        let is_near = point.distance(source) <= radius;
        let Some(map) = map.filter(|_| is_near) else { return is_near };
        let Some(start) = *start else { return false };
        let goes_round = || {
            let ways = ways.get_or_init(|| flood(map, start, radius.min(LONGEST_WAY_ROUND * map.cell_size())));
            corners_from(map, map.cell_at(point), point)
                .any(|(corner, rest)| ways.get(&corner).is_some_and(|way| way + rest <= radius))
        };
        map.body(0.0, Moves::Fly).can_walk(start, point) || goes_round()
    }
}

fn place_of(map: &Grid, corner: IVec2) -> Vec2 {
    map.origin() + corner.as_vec2() * map.cell_size()
}

/// The corners of a cell, each with its distance from a point.
fn corners_from(map: &Grid, cell: IVec2, point: Vec2) -> impl Iterator<Item = (IVec2, f32)> {
    CORNERS.into_iter().map(move |offset| (cell + offset, place_of(map, cell + offset).distance(point)))
}

/// The corners that lie within `radius`, each with the length of the shortest way there along and across open cells.
fn flood(map: &Grid, start: Vec2, radius: f32) -> HashMap<IVec2, f32> {
    // The bits of positive numbers order as the numbers do.
    let entry = |(corner, way): (IVec2, f32)| (Reverse(way.to_bits()), corner.to_array());
    let mut queue: BinaryHeap<_> = corners_from(map, map.cell_at(start), start).map(entry).collect();
    let mut ways = HashMap::default();
    while let Some((Reverse(way), corner)) = queue.pop() {
        let (way, corner) = (f32::from_bits(way), IVec2::from(corner));
        let is_open = CORNERS.map(|offset| map.get(corner - offset) != Cell::Wall);
        // Nothing passes between two walls that touch at a corner.
        let is_pinched = is_open[0] == is_open[2] && is_open[1] == is_open[3] && is_open[0] != is_open[1];
        if way > radius || is_pinched || ways.try_insert(corner, way).is_err() {
            continue;
        }
        for (offset, _) in CORNERS.into_iter().zip(is_open).filter(|&(_, is_open)| is_open) {
            let next = corners_from(map, corner - offset, place_of(map, corner));
            queue.extend(
                next.filter(|(next, _)| !ways.contains_key(next)).map(|(next, more)| entry((next, way + more))),
            );
        }
    }
    ways
}
