use fastrand::Rng;
use glam::{IVec2, Vec2, ivec2, uvec2, vec2};
use monster_nav::{Cell, Grid, GridError};

use crate::scene::*;

#[test]
fn a_placed_grid_maps_points_to_cells_and_back() {
    let mut grid = drawn(&[".#.", "..~"]).placed(vec2(-64.0, 32.0), 32.0).unwrap();
    assert_eq!((grid.size(), grid.origin(), grid.cell_size()), (uvec2(3, 2), vec2(-64.0, 32.0), 32.0));
    assert_eq!(grid.cell_at(vec2(-65.0, 64.0)), ivec2(-1, 1));
    assert_eq!(grid.center(ivec2(1, 0)), vec2(-16.0, 48.0));
    assert_eq!(grid.get(ivec2(2, 1)), Cell::Water);
    assert!(grid.set(ivec2(1, 0), Cell::Free));
    assert_eq!(grid.get(ivec2(1, 0)), Cell::Free);
}

#[test]
fn outside_is_wall_and_stays_so() {
    let mut grid = drawn(&[".."]);
    for cell in [ivec2(-1, 0), ivec2(2, 0), ivec2(0, 1), IVec2::MAX, grid.cell_at(Vec2::NAN)] {
        assert!(!grid.set(cell, Cell::Free));
        assert_eq!(grid.get(cell), Cell::Wall);
    }
}

#[test]
fn impossible_grids_are_refused() {
    for (width, height) in [(0, 4), (4, Grid::MAX_SIDE + 1), (u32::MAX, u32::MAX)] {
        assert_eq!(Grid::from_fn(width, height, |_| Cell::Free), Err(GridError::Size(uvec2(width, height))));
    }
    for size in [0.0, -1.0, f32::NAN, f32::INFINITY, f32::MAX] {
        assert!(matches!(drawn(&[".."]).placed(Vec2::ZERO, size), Err(GridError::CellSize(_))));
    }
    for x in [f32::NAN, f32::INFINITY, 1e9] {
        assert!(matches!(drawn(&[".."]).placed(vec2(x, 0.0), 1.0), Err(GridError::Origin(_))));
    }
}

#[test]
fn water_stops_feet_smoke_stops_eyes_and_walls_stop_both() {
    for (row, walks, sees) in [("...", true, true), (".~.", false, true), (".*.", true, false), (".#.", false, false)] {
        let (grid, a, b) = (drawn(&[row]), vec2(0.5, 0.5), vec2(2.5, 0.5));
        assert_eq!((grid.can_walk(a, b, 0.4), grid.sees(a, b)), (walks, sees), "{row}");
    }
}

#[test]
fn sight_grazes_one_corner_but_does_not_pass_between_two() {
    assert!(drawn(&[".#", ".."]).sees(vec2(0.5, 0.5), vec2(1.5, 1.5)));
    assert!(!drawn(&[".#", "#."]).sees(vec2(0.5, 0.5), vec2(1.5, 1.5)));
    assert!(!drawn(&["#.", ".#"]).sees(vec2(1.5, 0.5), vec2(0.5, 1.5)));
    assert!(!drawn(&["..", "#.", ".#", ".."]).sees(vec2(1.0, 0.5), vec2(1.0, 3.5)));
}

#[test]
fn a_unit_in_the_face_of_a_wall_is_seen_and_one_deep_in_it_is_not() {
    let grid = drawn(&["..##"]);
    assert!(grid.sees(vec2(0.5, 0.5), vec2(2.1, 0.5)));
    assert!(!grid.sees(vec2(0.5, 0.5), vec2(3.1, 0.5)));
}

#[test]
fn sight_is_mutual_and_agrees_with_sampling_the_line() {
    let mut rng = Rng::with_seed(1);
    let grid = rubble(&mut rng, 12, 0.15);
    for _ in 0..1000 {
        let (a, b) = (anywhere(&mut rng, &grid), anywhere(&mut rng, &grid));
        assert_eq!(grid.sees(a.round(), b.round()), grid.sees(b.round(), a.round()));
        let ends = [grid.cell_at(a), grid.cell_at(b)];
        let hidden = |samples: u32| {
            let mut crossed = (0..samples).map(|i| grid.cell_at(a.lerp(b, i as f32 / samples as f32)));
            crossed.any(|cell| !ends.contains(&cell) && grid.get(cell).blocks_sight())
        };
        assert!(if grid.sees(a, b) { !hidden(200) } else { hidden(200) || hidden(100_000) }, "{a} to {b}");
    }
}
