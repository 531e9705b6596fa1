//! The outlines of a map's blocked cells.

use bevy_color::Color;
use glam::{IVec2, Vec2};
use monster_nav::{Cell, Grid};

const WALL: Color = Color::srgb(0.85, 0.85, 0.9);
const WATER: Color = Color::srgb(0.25, 0.6, 1.0);
const SMOKE: Color = Color::srgb(0.6, 0.5, 0.7);

/// How many cells are drawn on each side of the middle of the screen.
const CELL_REACH: i32 = 48;

/// Gives `line` each side that a blocked cell near `focus` shares with a cell of another kind.
pub(super) fn outline(grid: &Grid, focus: Vec2, mut line: impl FnMut(Vec2, Vec2, Color)) {
    let (middle, reach) = (grid.cell_at(focus), IVec2::splat(CELL_REACH));
    // The ring outside the map is blocked too.
    let least = middle.saturating_sub(reach).max(IVec2::NEG_ONE);
    let most = middle.saturating_add(reach).min(grid.size().as_ivec2());
    for cell in (least.y..=most.y).flat_map(|y| (least.x..=most.x).map(move |x| IVec2::new(x, y))) {
        let kind = grid.get(cell);
        let color = match kind {
            Cell::Free => continue,
            Cell::Water | Cell::Pit => WATER,
            Cell::Smoke => SMOKE,
            _ => WALL,
        };
        for side in [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y] {
            if grid.get(cell + side) != kind {
                let (centre, out) = (grid.center(cell), side.as_vec2() * grid.cell_size() / 2.0);
                line(centre + out - out.perp(), centre + out + out.perp(), color);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Map, Plane};

    fn sides(grid: &Grid, focus: Vec2, of: Color) -> Vec<(Vec2, Vec2)> {
        let mut found = Vec::new();
        outline(grid, focus, |from, to, color| found.extend((color == of).then_some((from, to))));
        found
    }

    #[test]
    fn a_pool_is_outlined_at_the_scale_of_its_map_and_not_ruled_inside() {
        let map = Map::from_rows(["....", ".~~.", "...."], Plane::Xy).unwrap().placed(Vec2::ZERO, 32.0).unwrap();
        let shore = sides(&map, Vec2::ZERO, WATER);
        assert_eq!(shore.len(), 6);
        assert!(shore.contains(&(Vec2::new(96.0, 32.0), Vec2::new(96.0, 64.0))));
        assert_eq!(sides(&map, Vec2::ZERO, WALL).len(), 14);
    }

    #[test]
    fn cells_far_from_the_middle_of_the_screen_are_not_drawn() {
        let pool = |cell: IVec2| if cell == IVec2::splat(200) { Cell::Water } else { Cell::Free };
        let grid = Grid::from_fn(300, 300, pool).unwrap();
        assert_eq!(sides(&grid, Vec2::splat(190.0), WATER).len(), 4);
        for focus in [Vec2::ZERO, Vec2::INFINITY, Vec2::NEG_INFINITY, Vec2::NAN] {
            assert!(sides(&grid, focus, WATER).is_empty());
        }
    }
}
