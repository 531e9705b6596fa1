use fastrand::Rng;
use glam::{Vec2, vec2};
use monster_nav::Grid;

use crate::scene::*;

/// The distance to the nearest block, or at least 2.
fn clearance(grid: &Grid, at: Vec2) -> f32 {
    let near = cells(grid.cell_at(at) - 2, grid.cell_at(at) + 3).filter(|&cell| grid.get(cell).blocks_walking());
    near.map(|cell| at.distance(at.clamp(cell.as_vec2(), cell.as_vec2() + 1.0))).fold(2.0, f32::min)
}

#[test]
fn a_sweep_agrees_with_standing_at_every_point_of_the_line() {
    let mut rng = Rng::with_seed(2);
    let mut accepted = 0;
    for _ in 0..600 {
        let grid = rubble(&mut rng, 12, 0.06);
        let radius = 0.05 + rng.f32() * rng.f32() * 1.2;
        let a = anywhere(&mut rng, &grid);
        let b = a + (anywhere(&mut rng, &grid) - a).clamp_length_max(6.0);
        let least = (0..=150).map(|i| clearance(&grid, a.lerp(b, i as f32 / 150.0))).fold(2.0, f32::min);
        assert_eq!(grid.fits(a, radius), clearance(&grid, a) >= radius);
        let walks = grid.can_walk(a, b, radius);
        assert!(if walks { least > radius - 1e-4 } else { least < radius + 0.021 }, "{a} to {b}, radius {radius}");
        accepted += u32::from(walks);
    }
    assert!((150..450).contains(&accepted), "{accepted}");
}

#[test]
fn a_point_cuts_no_corner() {
    assert!(!drawn(&[".#", ".."]).can_walk(vec2(0.5, 0.5), vec2(1.5, 1.5), 0.0));
}

#[test]
fn half_a_cell_of_radius_fits_a_one_cell_gap_at_any_scale() {
    for (origin, size) in [(0.0, 1.0), (-3000.7, 32.0), (12.3, 0.1), (900.1, 0.3)] {
        let grid = drawn(&["...", "#.#", "..."]).placed(Vec2::splat(origin), size).unwrap();
        let (a, b) = (grid.center([1, 0].into()), grid.center([1, 2].into()));
        assert!(grid.can_walk(a, b, size * 0.5));
        assert!(!grid.can_walk(a, b, size * 0.51));
    }
}

#[test]
fn a_walker_can_stop_anywhere_on_an_accepted_line_and_go_on() {
    let mut rng = Rng::with_seed(3);
    for (origin, size) in [(0.0, 1.0), (7000.3, 32.0), (-4000.1, 1.0), (50.0, 0.1)] {
        let grid = rubble(&mut rng, 16, 0.15).placed(Vec2::splat(origin), size).unwrap();
        for radius in [0.0, 0.4 * size, 0.5 * size] {
            let mut at = standing(&mut rng, &grid, radius);
            // Running into walls over and over keeps the walker at the very limit of what is accepted.
            for _ in 0..300 {
                let end = grid.walk_until_blocked(at, anywhere(&mut rng, &grid), radius);
                assert!(grid.can_walk(at, end, radius));
                at = if rng.bool() { end } else { at + (end - at) * rng.f32() };
                assert!(grid.fits(at, radius));
                assert!(grid.can_walk(at, grid.center(grid.cell_at(at)), radius), "{at}, radius {radius}");
            }
        }
    }
}

#[test]
fn wherever_a_body_fits_it_can_arrive_and_leave() {
    let (grid, open) = (drawn(&["..#"]), vec2(0.5, 0.5));
    let ever_closer = (0..100).map(|i| vec2(1.6 + i as f32 * 1e-6, 0.5));
    let mut fitting = 0;
    for at in ever_closer {
        let fits = grid.fits(at, 0.4);
        assert_eq!((grid.can_walk(open, at, 0.4), grid.can_walk(at, open, 0.4)), (fits, fits), "{at}");
        fitting += u32::from(fits);
    }
    assert!((1..100).contains(&fitting));
}

#[test]
fn a_fast_walker_stops_at_the_wall_and_can_slide_along_it() {
    let grid = drawn(&["...#..", "...#..", "...#.."]);
    for far in [5.5, 1e30] {
        let stop = grid.walk_until_blocked(vec2(0.5, 0.5), vec2(far, 0.5), 0.4);
        assert!(stop.abs_diff_eq(vec2(2.6, 0.5), 1e-4), "{stop}");
        assert!(grid.can_walk(stop, stop.with_y(2.5), 0.4));
    }
}

#[test]
fn a_misplaced_body_moves_no_further_than_it_must() {
    let grid = drawn(&["...###", "...###", "...##."]);
    let fit = |x, y, radius| grid.nearest_fit(vec2(x, y), radius);
    assert_eq!(fit(1.2, 1.3, 0.4), Some(vec2(1.2, 1.3)));
    assert!(fit(2.9, 0.1, 0.4).unwrap().abs_diff_eq(vec2(2.6, 0.4), 1e-4));
    assert_eq!(fit(3.2, 1.4, 0.4), Some(vec2(2.5, 1.5)));
    assert_eq!(fit(1e20, 1e20, 0.4), Some(vec2(5.5, 2.5)));
    assert_eq!(fit(5.5, 2.5, 0.9), Some(vec2(2.0, 2.0)));
    assert_eq!(fit(1.5, 1.5, 1.6), None);
    assert_eq!(drawn(&["##"]).nearest_fit(vec2(0.5, 0.5), 0.0), None);
}

#[test]
fn hostile_numbers_never_put_a_body_in_a_wall() {
    let grid = drawn(&["...#", "....", "#..."]);
    let start = vec2(1.5, 1.5);
    for (x, y, radius) in HOSTILE.iter().flat_map(|&x| HOSTILE.iter().flat_map(move |&y| HOSTILE.map(|r| (x, y, r)))) {
        let at = vec2(x, y);
        assert_eq!(grid.sees(start, at), grid.sees(at, start));
        assert_eq!(grid.can_walk(at, start, radius), grid.can_walk(start, at, radius));
        assert!(grid.nearest_fit(at, radius).is_none_or(|place| grid.fits(place, radius)));
        let stop = grid.walk_until_blocked(start, at, radius);
        assert!(stop == start || grid.fits(stop, radius));
    }
}

#[test]
fn a_body_that_slides_never_enters_a_wall_and_keeps_what_it_can_of_its_stride() {
    let grid = Grid::from_fn(8, 8, |cell| if cell.x == 4 { monster_nav::Cell::Wall } else { monster_nav::Cell::Free })
        .unwrap();
    assert_eq!(grid.cells().filter(|(_, cell)| cell.blocks_walking()).count(), 8);
    let (body, mut at) = (grid.body(0.4, monster_nav::Moves::Walk), vec2(2.0, 1.0));
    for _ in 0..50 {
        at = body.slide(at, vec2(0.1, 0.1));
        assert!(body.fits(at));
    }
    assert!(at.distance(vec2(3.6, 6.0)) < 0.01, "{at}");
    assert_eq!(body.slide(at, Vec2::NAN), at);
}
