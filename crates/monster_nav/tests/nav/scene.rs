//! Maps to test on, and slow but plain ways to get the right answers.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use fastrand::Rng;
use glam::{IVec2, Vec2, ivec2};
use monster_nav::{Cell, Grid, Route};

pub(crate) const HOSTILE: [f32; 10] =
    [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, f32::MIN_POSITIVE, 0.0, -1.0, 1.5, 1e9];

/// The first row is y = 0.
pub(crate) fn drawn(rows: &[&str]) -> Grid {
    let cell = |at: IVec2| match rows[at.y as usize].as_bytes()[at.x as usize] {
        b'#' => Cell::Wall,
        b'~' => Cell::Water,
        b'*' => Cell::Smoke,
        _ => Cell::Free,
    };
    Grid::from_fn(rows[0].len() as u32, rows.len() as u32, cell).unwrap()
}

pub(crate) fn walled(side: u32, mut wall: impl FnMut(IVec2) -> bool) -> Grid {
    Grid::from_fn(side, side, |at| if wall(at) { Cell::Wall } else { Cell::Free }).unwrap()
}

pub(crate) fn rubble(rng: &mut Rng, side: u32, density: f32) -> Grid {
    walled(side, |_| rng.f32() < density)
}

pub(crate) fn rooms(rng: &mut Rng, side: u32) -> Grid {
    walled(side, |at| (at.x % 6 == 5 || at.y % 6 == 5) && rng.f32() < 0.75)
}

/// Corridors `width` cells wide, with one way between any two places.
pub(crate) fn maze(rng: &mut Rng, corridors: i32, width: i32) -> Grid {
    let pitch = width + 1;
    let mut grid = walled((corridors * pitch - 1) as u32, |_| true);
    let mut trail = vec![IVec2::ZERO];
    while let Some(&at) = trail.last() {
        let mut ways = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].map(|step| at + step);
        rng.shuffle(&mut ways);
        let fresh =
            |to: &IVec2| to.min_element() >= 0 && to.max_element() < corridors && grid.get(to * pitch) == Cell::Wall;
        let Some(to) = ways.into_iter().find(fresh) else {
            trail.pop();
            continue;
        };
        for cell in cells(at.min(to) * pitch, at.max(to) * pitch + width) {
            grid.set(cell, Cell::Free);
        }
        trail.push(to);
    }
    grid
}

/// From `low` up to but not including `end`.
pub(crate) fn cells(low: IVec2, end: IVec2) -> impl Iterator<Item = IVec2> {
    (low.y..end.y).flat_map(move |y| (low.x..end.x).map(move |x| ivec2(x, y)))
}

pub(crate) fn anywhere(rng: &mut Rng, grid: &Grid) -> Vec2 {
    grid.origin() + Vec2::new(rng.f32(), rng.f32()) * grid.size().as_vec2() * grid.cell_size()
}

pub(crate) fn standing(rng: &mut Rng, grid: &Grid, radius: f32) -> Vec2 {
    grid.nearest_fit(anywhere(rng, grid), radius).unwrap()
}

pub(crate) fn is_open(grid: &Grid, low: IVec2, side: i32) -> bool {
    cells(low, low + side).all(|cell| !grid.get(cell).blocks_walking())
}

/// The distance in cells to everywhere that a square body can go, by its low cell.
pub(crate) fn dijkstra(grid: &Grid, start: IVec2, side: i32) -> BTreeMap<[i32; 2], f32> {
    let mut distances = BTreeMap::new();
    let mut heap = BinaryHeap::from([Reverse((0_u64, start.to_array()))]);
    while let Some(Reverse((cost, at))) = heap.pop() {
        if distances.contains_key(&at) {
            continue;
        }
        distances.insert(at, cost as f32 / 1e6);
        let at = IVec2::from(at);
        for step in cells(IVec2::NEG_ONE, IVec2::splat(2)) {
            if [step, step * IVec2::X, step * IVec2::Y].iter().all(|&part| is_open(grid, at + part, side)) {
                heap.push(Reverse((cost + (step.as_dvec2().length() * 1e6) as u64, (at + step).to_array())));
            }
        }
    }
    distances
}

/// The length of a route, every piece of which must be walkable.
pub(crate) fn length(grid: &Grid, route: &Route, mut at: Vec2, radius: f32) -> f32 {
    let mut total = 0.0;
    for point in route.points() {
        assert!(grid.can_walk(at, point, radius), "{at} to {point} is blocked");
        total += at.distance(point);
        at = point;
    }
    total
}

/// Follows a route to its end, and returns where that is and how far it was.
pub(crate) fn walk(grid: &Grid, route: &mut Route, mut at: Vec2, radius: f32, leg: f32) -> (Vec2, f32) {
    let mut total = 0.0;
    for _ in 0..10_000 {
        if route.is_finished() {
            return (at, total);
        }
        let mut walked = 0.0;
        let followed = route.follow(grid, at, radius, leg, |point| {
            assert!(grid.can_walk(at, point, radius), "{at} to {point} is blocked");
            walked += at.distance(point);
            at = point;
        });
        assert!(followed, "lost the route at {at}");
        assert!(walked <= leg * 1.001 && (route.is_finished() || walked >= leg * 0.999), "walked {walked} of {leg}");
        total += walked;
    }
    panic!("still walking at {at}");
}
