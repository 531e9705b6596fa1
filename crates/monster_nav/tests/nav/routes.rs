use fastrand::Rng;
use glam::{IVec2, Vec2, ivec2, vec2};
use monster_nav::{Cell, Grid, Moves, Route, Router, Trip};

use crate::scene::*;

fn generated(rng: &mut Rng) -> [Grid; 5] {
    [rooms(rng, 30), maze(rng, 12, 1), maze(rng, 7, 3), rubble(rng, 28, 0.3), rubble(rng, 28, 0.08)]
}

#[test]
fn routes_exist_exactly_where_dijkstra_finds_one_and_are_no_longer() {
    let (mut rng, mut router, mut found, mut sealed) = (Rng::with_seed(4), Router::default(), 0, 0);
    for (side, radius) in [(1, 0.4), (1, 0.5), (2, 1.0), (3, 1.5)] {
        for grid in generated(&mut rng) {
            router.map_changed();
            router.prepare(&grid, radius);
            let open: Vec<_> =
                cells(IVec2::ZERO, grid.size().as_ivec2()).filter(|&c| is_open(&grid, c, side)).collect();
            let Some(&start) = rng.choice(&open) else { continue };
            let best = dijkstra(&grid, start, side);
            for _ in 0..40 {
                let goal = *rng.choice(&open).unwrap();
                let [from, to] = [start, goal].map(|cell| cell.as_vec2() + side as f32 / 2.0);
                let trip = Trip::new(from, to, radius);
                let route = router.route(&grid, &trip);
                assert_eq!(router.may_reach(&grid, &trip), route.is_some());
                if let Some(best) = best.get(&goal.to_array()) {
                    let route = route.unwrap();
                    assert!(length(&grid, &route, from, radius) <= best + 1e-3, "{from} to {to}");
                    assert_eq!(route.points().last().unwrap_or(from), to);
                    found += 1;
                } else if let Some(route) = route {
                    // A wide round body can slip between two corners that stop a square one.
                    assert!(side > 1 && length(&grid, &route, from, radius) > 0.0);
                } else {
                    sealed += 1;
                }
            }
        }
    }
    assert!(found > 300 && sealed > 30, "{found} found, {sealed} sealed");
}

#[test]
fn an_attack_position_is_as_near_as_any_cell_that_would_do() {
    let mut rng = Rng::with_seed(5);
    for grid in generated(&mut rng) {
        let mut router = Router::default();
        let start = grid.cell_at(standing(&mut rng, &grid, 0.4));
        let (from, best) = (grid.center(start), dijkstra(&grid, start, 1));
        for _ in 0..30 {
            let (to, range) = (anywhere(&mut rng, &grid), 0.5 + rng.f32() * 6.0);
            let will_do = |at: Vec2| at.distance(to) <= range && grid.sees(at, to);
            let places = best.iter().filter(|(cell, _)| will_do(grid.center((**cell).into())));
            let nearest = places.map(|(_, &distance)| distance).reduce(f32::min);
            let Some(route) = router.route(&grid, &Trip::new(from, to, 0.4).within(range)) else {
                assert_eq!(nearest, None);
                continue;
            };
            assert!(will_do(route.points().last().unwrap_or(from)));
            assert!(nearest.is_none_or(|nearest| length(&grid, &route, from, 0.4) <= nearest + 1.0));
        }
    }
}

#[test]
fn an_archer_shoots_over_water_that_stops_a_wolf() {
    let grid = drawn(&[".#...~~~~~", ".#...~~.~~", ".....~~~~~"]);
    let (mut router, trip) = (Router::default(), Trip::new(vec2(0.5, 0.5), vec2(7.5, 1.5), 0.4));
    assert!(router.may_reach(&grid, &trip), "nothing is known before `prepare`");
    router.prepare(&grid, 0.4);
    for (range, reaches) in [(0.0, false), (1.5, false), (4.0, true)] {
        assert_eq!(router.may_reach(&grid, &trip.within(range)), reaches);
        assert_eq!(router.route(&grid, &trip.within(range)).is_some(), reaches);
    }
}

#[test]
fn a_short_reach_works_on_big_cells() {
    let grid = drawn(&[".#..~", "....~"]).placed(Vec2::ZERO, 32.0).unwrap();
    // In the open, tight in a corner, and just off the shore.
    for (to, range) in [(vec2(96.0, 32.0), 5.0), (vec2(65.0, 1.0), 5.0), (vec2(131.0, 30.0), 7.1)] {
        let from = vec2(16.0, 16.0);
        let mut route = Router::default().route(&grid, &Trip::new(from, to, 4.0).within(range)).unwrap();
        assert!(walk(&grid, &mut route, from, 4.0, 20.0).0.distance(to) <= range);
    }
}

#[test]
fn a_wide_body_takes_the_wide_gap() {
    let mut grid = walled(12, |at| at.x == 6 && ![1, 9, 10].contains(&at.y));
    let (mut router, from, to) = (Router::default(), vec2(2.5, 1.5), vec2(9.5, 1.5));
    assert_eq!(length(&grid, &router.route(&grid, &Trip::new(from, to, 0.4)).unwrap(), from, 0.4), 7.0);
    assert!(length(&grid, &router.route(&grid, &Trip::new(from, to, 0.9)).unwrap(), from, 0.9) > 17.0);

    grid.set(ivec2(6, 9), Cell::Wall);
    router.map_changed();
    assert!(router.route(&grid, &Trip::new(from, to, 0.9)).is_none());
    let in_the_gap = Trip::new(from, vec2(6.5, 10.5), 0.9);
    assert!(router.route(&grid, &in_the_gap).is_none());
    assert!(router.route(&grid, &in_the_gap.within(2.0)).is_some());
}

#[test]
fn a_leash_rules_out_a_detour_that_leaves_it() {
    let grid = walled(20, |at| at.x == 10 && at.y < 12);
    let (mut router, home) = (Router::default(), vec2(8.5, 2.5));
    let trip = Trip::new(home, vec2(12.5, 2.5), 0.4);
    assert!(router.route(&grid, &trip.leashed(home, 9.0)).is_none());
    assert!(router.route(&grid, &trip.leashed(home, 11.0)).unwrap().points().all(|p| p.distance(home) <= 11.0));
}

#[test]
fn a_walker_outside_its_leash_walks_back_in_and_stays_in() {
    let grid = walled(20, |at| at.x == 10 && at.y < 5);
    let (home, from) = (vec2(5.5, 2.5), vec2(12.5, 0.5));
    let route = Router::default().route(&grid, &Trip::new(from, home, 0.4).leashed(home, 4.0)).unwrap();
    let inside: Vec<_> = route.points().map(|point| point.distance(home) <= 4.0).collect();
    assert!(inside.is_sorted() && inside.contains(&false) && inside.contains(&true));
}

#[test]
fn a_grid_of_another_size_can_take_the_place_of_the_first() {
    let (mut rng, mut router) = (Rng::with_seed(6), Router::default());
    for corridors in [8, 3, 10] {
        let grid = maze(&mut rng, corridors, 1);
        router.map_changed();
        let (from, to) = (Vec2::splat(0.5), grid.size().as_vec2() - 0.5);
        assert_eq!(walk(&grid, &mut router.route(&grid, &Trip::new(from, to, 0.4)).unwrap(), from, 0.4, 2.0).0, to);
    }
}

#[test]
fn hostile_trips_are_all_answered_with_finite_points() {
    let grid = drawn(&["..#..", "..#..", "....."]);
    let (mut rng, mut router) = (Rng::with_seed(7), Router::default());
    for _ in 0..3000 {
        let mut or = |sane| if rng.u8(..4) == 0 { rng.choice(HOSTILE).unwrap() } else { sane };
        let (from, to, radius) = (vec2(or(0.5), or(0.5)), vec2(or(4.5), or(0.5)), or(0.4));
        let trip = Trip::new(from, to, radius).within(or(1.0)).leashed(vec2(or(2.0), 1.0), or(9.0));
        let direct = router.route(&grid, &trip);
        assert!(direct.is_none() || router.may_reach(&grid, &trip));
        let mut answers = Vec::new();
        router.request(0, trip);
        router.run(&grid, u32::MAX, |_, route| answers.push(route.is_some()));
        assert_eq!(answers, [direct.is_some()]);
        direct
            .unwrap_or_default()
            .follow(&grid, vec2(or(0.5), 0.5), or(0.4), or(2.0), |at| assert!(grid.fits(at, 0.0)));
    }
}

#[test]
fn a_flier_and_a_swimmer_go_as_a_walker_would_on_a_map_of_their_own() {
    let (mut rng, mut found) = (Rng::with_seed(8), 0);
    let any_cell = |rng: &mut Rng| *[Cell::Wall, Cell::Free, Cell::Smoke].get(rng.usize(..10)).unwrap_or(&Cell::Water);
    let (mut grid, mut router) = (Grid::from_fn(20, 20, |_| any_cell(&mut rng)).unwrap(), Router::default());
    for _ in 0..100 {
        grid.set(ivec2(rng.i32(0..20), rng.i32(0..20)), any_cell(&mut rng));
        router.map_changed();
        for (moves, blocks) in [(Moves::Fly, &[Cell::Wall][..]), (Moves::Swim, &[Cell::Wall, Cell::Free, Cell::Smoke])]
        {
            let own = walled(20, |cell| blocks.contains(&grid.get(cell)));
            let [from, to] = [(); 2].map(|()| own.center(own.cell_at(standing(&mut rng, &own, 0.4))));
            let (trip, points) = (Trip::new(from, to, 0.4), |route: Route| route.points().collect::<Vec<_>>());
            let route = router.route(&grid, &trip.moving(moves)).map(points);
            assert_eq!(route, Router::default().route(&own, &trip).map(points));
            let place = anywhere(&mut rng, &grid);
            assert_eq!(grid.body(0.4, moves).nearest_fit(place), own.nearest_fit(place, 0.4));
            found += u32::from(route.is_some());
        }
    }
    assert!(found > 120, "{found}");
}
