use fastrand::Rng;
use glam::{Vec2, ivec2, vec2};
use monster_nav::{Cell, Grid, Route, Router, Trip};

use crate::scene::*;

const FROM: Vec2 = vec2(1.5, 1.5);
const TO: Vec2 = vec2(10.5, 1.5);

/// A wall between `FROM` and `TO`, with a door at (6, 8).
fn through_the_door() -> (Grid, Route) {
    let grid = walled(12, |at| at.x == 6 && at.y != 8);
    let route = Router::default().route(&grid, &Trip::new(FROM, TO, 0.4)).unwrap();
    (grid, route)
}

#[test]
fn walkers_arrive_from_anywhere_at_any_scale_and_cut_the_route_short() {
    let (mut rng, mut planned, mut walked) = (Rng::with_seed(8), 0.0, 0.0);
    for (origin, size) in [(0.0, 1.0), (5000.3, 32.0), (-20.7, 0.3)] {
        for (width, radius) in [(1, 0.0), (1, 0.5), (3, 0.4), (2, 0.9), (3, 0.6)] {
            let grid = maze(&mut rng, 6, width).placed(Vec2::splat(origin), size).unwrap();
            let (mut router, radius) = (Router::default(), radius * size);
            for _ in 0..12 {
                let (from, to) = (standing(&mut rng, &grid, radius), standing(&mut rng, &grid, radius));
                let mut route = router.route(&grid, &Trip::new(from, to, radius)).unwrap();
                planned += length(&grid, &route, from, radius) / size;
                let (end, distance) = walk(&grid, &mut route, from, radius, (0.3 + rng.f32() * 5.0) * size);
                assert_eq!(end, to);
                walked += distance / size;
            }
        }
    }
    assert!(walked < planned * 0.99, "{walked} of {planned}");
}

#[test]
fn a_door_that_closes_ends_the_route_on_this_side_of_it() {
    let ((mut grid, mut route), mut at) = (through_the_door(), FROM);
    grid.set(ivec2(6, 8), Cell::Wall);
    assert!((0..20).any(|_| !route.follow(&grid, at, 0.4, 1.0, |point| at = point)));
    assert!(at.x < 6.0);
}

#[test]
fn a_walker_whose_legs_are_cut_short_still_arrives() {
    let ((grid, mut route), mut at) = (through_the_door(), FROM);
    for _ in 0..60 {
        let mut leg = Vec::new();
        assert!(route.follow(&grid, at, 0.4, 8.0, |point| leg.push(point)));
        at = leg.first().map_or(at, |&first| at.move_towards(first, 0.7));
    }
    assert_eq!(at, TO);
}

#[test]
fn a_walker_knocked_back_through_the_door_rejoins_the_route() {
    let (grid, mut route) = through_the_door();
    assert!(route.follow(&grid, FROM, 0.4, 13.0, |_| {}));
    assert_eq!(walk(&grid, &mut route, vec2(4.2, 10.3), 0.4, 1.0).0, TO);
}

#[test]
fn the_default_route_is_finished() {
    let mut route = Route::default();
    assert!(route.is_finished());
    assert!(route.follow(&drawn(&["."]), Vec2::splat(0.5), 0.4, 1.0, |_| panic!("there is nowhere to go")));
}
