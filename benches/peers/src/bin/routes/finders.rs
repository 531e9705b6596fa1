//! The route finders, behind one interface.

use std::hint::black_box;

use bevy_northstar::prelude::{GridSettingsBuilder, Nav, OrdinalGrid, PathfindArgs, PathfindMode, filter};
use glam::{IVec2, Vec2, ivec2};
use monster_nav::{Grid, Router, Trip};

pub const RADIUS: f32 = 0.4;

/// Finds a route between two cells. It lists the route's points only when given somewhere to put them.
pub type Finder<'a> = Box<dyn FnMut(IVec2, IVec2, Option<&mut Vec<Vec2>>) -> bool + 'a>;

type Prepare = fn(&Grid) -> Finder<'_>;

/// The first is the yardstick.
pub const FINDERS: [(&str, Prepare); 4] = [
    ("monster_nav", ours),
    ("pathfinding", plain_astar),
    ("northstar HPA*", |grid| northstar(grid, PathfindMode::Refined)),
    ("northstar A*", |grid| northstar(grid, PathfindMode::AStar)),
];

fn ours(grid: &Grid) -> Finder<'_> {
    let mut router = Router::default();
    router.prepare(grid, RADIUS);
    Box::new(move |from, to, points| {
        let trip = Trip::new(grid.center(from), grid.center(to), RADIUS);
        let Some(route) = black_box(router.route(grid, &trip)) else { return false };
        if let Some(points) = points {
            points.extend(route.points());
        }
        true
    })
}

fn plain_astar(grid: &Grid) -> Finder<'_> {
    const STRAIGHT: u32 = 1000;
    const DIAGONAL: u32 = 1414;
    const STEPS: [(i32, i32); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];
    let free = |x, y| !grid.get(ivec2(x, y)).blocks_walking();
    Box::new(move |from, to, points| {
        let successors = |&IVec2 { x, y }: &IVec2| {
            STEPS.into_iter().filter_map(move |(dx, dy)| {
                let straight = dx == 0 || dy == 0;
                let open = free(x + dx, y + dy) && (straight || free(x + dx, y) && free(x, y + dy));
                open.then_some((ivec2(x + dx, y + dy), if straight { STRAIGHT } else { DIAGONAL }))
            })
        };
        let octile = |at: &IVec2| {
            let gap = (*at - to).abs().as_uvec2();
            gap.max_element() * STRAIGHT + gap.min_element() * (DIAGONAL - STRAIGHT)
        };
        let found = pathfinding::prelude::astar(&from, successors, octile, |at| *at == to);
        let Some((cells, _)) = black_box(found) else { return false };
        if let Some(points) = points {
            points.extend(cells.into_iter().map(|cell| grid.center(cell)));
        }
        true
    })
}

fn northstar(grid: &Grid, mode: PathfindMode) -> Finder<'_> {
    let size = grid.size();
    let settings = GridSettingsBuilder::new_2d(size.x, size.y).add_neighbor_filter(filter::NoCornerCutting).build();
    let mut theirs = OrdinalGrid::new(&settings);
    let position = |cell: IVec2| cell.as_uvec2().extend(0);
    let cells = (0..size.y as i32).flat_map(|y| (0..size.x as i32).map(move |x| ivec2(x, y)));
    for cell in cells.filter(|&cell| grid.get(cell).blocks_walking()) {
        theirs.set_nav(position(cell), Nav::Impassable);
    }
    theirs.build();
    Box::new(move |from, to, points| {
        let mut request = PathfindArgs::new(position(from), position(to)).mode(mode);
        let Some(path) = black_box(theirs.pathfind(&mut request)) else { return false };
        if let Some(points) = points {
            points.extend(path.path().iter().map(|cell| grid.center(cell.truncate().as_ivec2())));
        }
        true
    })
}
