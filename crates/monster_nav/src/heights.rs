//! Ground that is not flat.

use std::sync::Arc;

use glam::{DVec2, IVec2, Vec2};

use crate::grid::{Cell, Grid, block, cell_of};

/// In world units.
#[derive(Debug, PartialEq)]
pub(crate) struct Heights {
    /// Of the middle of each cell, row by row.
    values: Vec<f32>,
    step: f32,
    eye: f32,
}

impl Heights {
    /// Beyond the map, that of the nearest cell.
    #[inline]
    fn of(&self, size: IVec2, cell: IVec2) -> f32 {
        let cell = cell.clamp(IVec2::ZERO, size - 1);
        self.values[(cell.y * size.x + cell.x) as usize]
    }

    /// Slopes are smooth, and ledges sharp. `at` is in cells.
    fn at(&self, size: IVec2, at: DVec2) -> f32 {
        let at = at.clamp(DVec2::ZERO, size.as_dvec2());
        let (own, low) = (self.of(size, cell_of(at)), cell_of(at - 0.5));
        let share = (at - 0.5 - low.as_dvec2()).as_vec2();
        let corner = |x, y| {
            Some(self.of(size, low + IVec2::new(x, y))).filter(|it| (it - own).abs() <= 2.0 * self.step).unwrap_or(own)
        };
        let between = |from: f32, to: f32, share: f32| from + (to - from) * share;
        between(between(corner(0, 0), corner(1, 0), share.x), between(corner(0, 1), corner(1, 1), share.x), share.y)
    }

    /// Says of a cell whether its ground rises above the line between the eyes of two units. Places are in cells.
    pub(crate) fn hides(&self, size: IVec2, a: DVec2, b: DVec2) -> impl Fn(IVec2) -> bool {
        let (from, to, line) = (self.at(size, a), self.at(size, b), b - a);
        move |cell| {
            let share = ((cell.as_dvec2() + 0.5 - a).dot(line) / line.length_squared()).clamp(0.0, 1.0) as f32;
            self.of(size, cell) > from + (to - from) * share + self.eye
        }
    }
}

impl Grid {
    /// Gives each cell a height, in world units. One that is not finite counts as 0.
    ///
    /// A cell that lies more than `step` above a walkable neighbour is the edge of a ledge, and becomes a [`Cell::Pit`]. Ground
    /// blocks sight where it rises above the line between two eyes, each `eye` above its own ground.
    #[must_use]
    pub fn with_heights(self, step: f32, eye: f32, height: impl FnMut(IVec2) -> f32) -> Grid {
        let (size, all) = (self.frame.size, || block(IVec2::ZERO, self.frame.size - 1));
        let values = all().map(height).map(|height| if height.is_finite() { height } else { 0.0 }).collect();
        let heights = Heights { values, step: step.max(0.0), eye: eye.max(0.0) };
        let is_ground = |cell| !self.get(cell).blocks_walking();
        let drops_to =
            |cell, next| is_ground(next) && heights.of(size, cell) - heights.of(size, next) > 1.001 * heights.step;
        let is_an_edge = |cell| {
            is_ground(cell) && IVec2::AXES.iter().any(|&way| drops_to(cell, cell + way) || drops_to(cell, cell - way))
        };
        let cells = all().map(|cell| if is_an_edge(cell) { Cell::Pit } else { self.get(cell) }).collect();
        Grid::new(self.frame, cells, Some(Arc::new(heights)))
    }

    /// The height of the ground at a point; `None` on a flat map.
    #[inline]
    pub fn height_at(&self, point: Vec2) -> Option<f32> {
        self.heights.as_ref().map(|heights| heights.at(self.frame.size, self.frame.local(point)))
    }

    /// Whether the ground at a point is within `range` of a height, above or below. On a flat map it always is.
    #[inline]
    pub fn is_level_with(&self, point: Vec2, height: f32, range: f32) -> bool {
        self.height_at(point).is_none_or(|ground| (ground - height).abs() <= range)
    }
}
