//! Maps that span several of the tiles and words in which a router keeps them.

use std::collections::BTreeMap;

use fastrand::Rng;
use glam::{IVec2, Vec2, ivec2};
use monster_nav::{Cell, Grid, Router, Trip};

use crate::scene::*;

fn generated(rng: &mut Rng) -> [Grid; 4] {
    [rooms(rng, 128), maze(rng, 27, 4), rubble(rng, 131, 0.3), rubble(rng, 140, 0.004)]
}

fn open_cell(rng: &mut Rng, grid: &Grid) -> IVec2 {
    let at = standing(rng, grid, 0.4);
    grid.cell_at(at)
}

/// The grid with a wall in each cell whose middle is outside a circle.
fn fenced(grid: &Grid, home: Vec2, range: f32) -> Grid {
    walled(grid.size().x, |cell| grid.get(cell).blocks_walking() || grid.center(cell).distance(home) > range)
}

#[test]
fn a_crowd_that_shares_a_search_gets_the_shortest_routes() {
    let (mut rng, mut found) = (Rng::with_seed(20), 0);
    for grid in generated(&mut rng) {
        let goal = open_cell(&mut rng, &grid);
        let (best, mut router) = (dijkstra(&grid, goal, 1), Router::default());
        for count in [1, 5, 60] {
            let mut waiting: BTreeMap<u64, IVec2> = (0..count).map(|who| (who, open_cell(&mut rng, &grid))).collect();
            while !waiting.is_empty() {
                // One of them is somewhere else at each call, often where the search has already been.
                let moved = rng.usize(..waiting.len());
                *waiting.values_mut().nth(moved).unwrap() = open_cell(&mut rng, &grid);
                for (&who, &cell) in &waiting {
                    router.request(who, Trip::new(grid.center(cell), grid.center(goal), 0.4));
                }
                router.run(&grid, 150, |who, route| {
                    let cell = waiting.remove(&who).unwrap();
                    let walked = route.map(|route| length(&grid, &route, grid.center(cell), 0.4));
                    let best = best.get(&cell.to_array());
                    assert_eq!(walked.is_some(), best.is_some());
                    assert!(walked <= best.map(|best| best + 0.01), "{cell} to {goal}: {walked:?}, not {best:?}");
                    found += u32::from(walked.is_some());
                });
            }
        }
    }
    assert!(found > 180, "{found}");
}

#[test]
fn a_leashed_route_is_as_short_as_any_within_the_circle() {
    let (mut rng, mut found) = (Rng::with_seed(21), 0);
    for grid in generated(&mut rng) {
        let mut router = Router::default();
        for range in [3.3, 12.3, 45.3] {
            let home = grid.center(open_cell(&mut rng, &grid));
            let inside = fenced(&grid, home, range);
            let start = open_cell(&mut rng, &inside);
            let (from, best) = (grid.center(start), dijkstra(&inside, start, 1));
            for (&goal, best) in rng.choose_multiple(&best, 40) {
                let trip = Trip::new(from, grid.center(goal.into()), 0.4).leashed(home, range);
                let route = router.route(&grid, &trip).unwrap();
                assert!(length(&grid, &route, from, 0.4) <= best + 0.01, "{trip:?}");
                assert!(route.points().all(|point| point.distance(home) <= range));
                found += 1;
            }
        }
    }
    assert!(found > 300, "{found}");
}

#[test]
fn a_router_that_follows_changes_answers_as_a_new_one_does() {
    let (mut rng, mut answers) = (Rng::with_seed(22), [0; 2]);
    let mut grid = walled(260, |at| at.x % 64 == 63 || at.y % 50 == 0);
    let mut router = Router::default();
    for _ in 0..40 {
        // Doors cut into the long walls, and some are bricked up again with their surroundings.
        for _ in 0..rng.u8(1..4) {
            let on_a_wall =
                [ivec2(rng.i32(0..4) * 64 + 63, rng.i32(0..260)), ivec2(rng.i32(0..260), rng.i32(1..6) * 50)];
            let (middle, reach) = (on_a_wall[rng.usize(..2)], rng.i32(1..24));
            let to = if rng.u8(..4) == 0 { Cell::Wall } else { Cell::Free };
            cells(middle - reach, middle + reach).for_each(|cell| _ = grid.set(cell, to));
        }
        router.map_changed();
        let mut new = Router::default();
        for radius in [0.4, 3.0, 33.5] {
            [&mut router, &mut new].into_iter().for_each(|router| router.prepare(&grid, radius));
            for _ in 0..15 {
                let trip = Trip::new(anywhere(&mut rng, &grid), anywhere(&mut rng, &grid), radius);
                assert_eq!(router.may_reach(&grid, &trip), new.may_reach(&grid, &trip));
                let [route, fresh] = [&mut router, &mut new]
                    .map(|router| router.route(&grid, &trip).map(|route| route.points().collect::<Vec<_>>()));
                assert_eq!(route, fresh);
                answers[usize::from(route.is_some())] += 1;
            }
        }
    }
    assert!(answers.iter().all(|&count| count > 100), "{answers:?}");
}

#[test]
fn a_door_seals_and_joins_the_two_halves_of_a_map() {
    let (mut grid, mut router) = (walled(300, |at| at.x == 128), Router::default());
    let trip = Trip::new(Vec2::splat(0.5), Vec2::new(299.5, 0.5), 0.4);
    for (y, to, open) in
        [(5, Cell::Free, true), (290, Cell::Free, true), (5, Cell::Wall, true), (290, Cell::Water, false)]
    {
        router.prepare(&grid, 0.4);
        grid.set(ivec2(128, y), to);
        router.map_changed();
        assert!(router.may_reach(&grid, &trip), "nothing is known until it is prepared again");
        router.prepare(&grid, 0.4);
        assert_eq!(router.may_reach(&grid, &trip), open);
    }
}

#[test]
fn a_body_wider_than_a_tile_needs_a_gap_of_its_own_width() {
    for (gap, passes) in [(129, false), (130, true)] {
        let grid = walled(400, |at| at.x == 200 && !(250..250 + gap).contains(&at.y));
        let trip = Trip::new(Vec2::splat(70.0), Vec2::new(330.0, 70.0), 65.0);
        assert_eq!(Router::default().route(&grid, &trip).is_some(), passes);
    }
}
