//! Judging a short line by the few cells near it that block, which is much quicker than following it.

use glam::{IVec2, Vec2, Vec4Swizzles};

use crate::blockers::{Blockers, STRIP};
use crate::grid::Frame;
use crate::lattice::ones;

/// With more blocking cells than this near a line, following the line is quicker.
const MOST_CELLS: u32 = 24;

impl Frame {
    /// Whether a line keeps `radius` away from every cell that blocks. It is `Some(false)` only if the line goes right through
    /// such a cell, and neither of its ends is in that one. It is `None` for a long line, and for a close call.
    #[inline(always)]
    pub(crate) fn glance(&self, blockers: &Blockers, from: Vec2, to: Vec2, radius: f32) -> Option<bool> {
        let (low, high) = self.box_round(from, to, radius)?;
        let (rows, columns) = blockers.window(low, high)?;
        if rows.iter().all(|row| row & columns == 0) {
            return Some(true);
        }
        self.misses_all(rows, columns, low, (from, to), radius)
    }

    /// The cells are the `columns` of some `rows`, from the cell `low` on.
    #[inline(always)]
    fn misses_all(
        &self,
        rows: &[u64],
        columns: u64,
        low: IVec2,
        (from, to): (Vec2, Vec2),
        radius: f32,
    ) -> Option<bool> {
        let ends = self.in_cells(from, to);
        let line = ends.zw() - ends.xy();
        // From the middle of the line to that of the cell which is the lowest bit of the first row.
        let mut row_start = IVec2::new(low.x & !(STRIP - 1), low.y).as_vec2() + 0.5 - ends.xy() - 0.5 * line;
        // These are distances times the length of the line. A cell reaches as far along the line as across it.
        let (cell, half_line, length) = (0.5 * line.abs().element_sum(), 0.5 * line.length_squared(), line.length());
        let (clear, slack) = (cell + self.margin(radius) * length, self.margin * length);
        let (mut is_sure, mut count) = (true, 0);
        for row in rows {
            for column in ones(row & columns) {
                let offset = row_start + Vec2::new(column as f32, 0.0);
                let (aside, beyond) = (line.perp_dot(offset).abs(), line.dot(offset).abs() - half_line);
                if aside <= clear && beyond <= clear {
                    if aside < cell - slack && beyond < -cell - slack {
                        return Some(false);
                    }
                    is_sure = false;
                }
                count += 1;
                if count > MOST_CELLS {
                    return None;
                }
            }
            row_start.y += 1.0;
        }
        is_sure.then_some(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Cell, Grid, Moves};

    /// A map with scattered walls, and short lines on it. Half of the ends lie on the edges or the middles of cells.
    fn scenes() -> impl Iterator<Item = (Grid, Vec<(Vec2, Vec2)>)> {
        (0..20).map(|seed| {
            let mut dice = fastrand::Rng::with_seed(seed);
            let grid = Grid::from_fn(70, 20, |_| if dice.u8(..12) == 0 { Cell::Wall } else { Cell::Free }).unwrap();
            let grid = grid.placed(Vec2::new(-30.0, 900.0), 0.7).unwrap();
            let line = |_| {
                let from = Vec2::new(dice.f32() * 70.0, dice.f32() * 20.0);
                let to = from + (Vec2::new(dice.f32(), dice.f32()) - 0.5) * 12.0;
                let [from, to] = [from, to].map(|end| if dice.bool() { (end * 2.0).round() / 2.0 } else { end });
                (grid.origin() + from * 0.7, grid.origin() + to * 0.7)
            };
            let lines = (0..2000).map(line).collect();
            (grid, lines)
        })
    }

    #[test]
    fn a_glance_agrees_with_the_traced_line_of_sight() {
        let mut verdicts = [0; 2];
        for (grid, lines) in scenes() {
            for (from, to) in lines {
                if let Some(is_clear) = grid.frame.glance(&grid.opaque, from, to, 0.0) {
                    assert_eq!(is_clear, grid.traces(from, to), "from {from} to {to}");
                    verdicts[usize::from(is_clear)] += 1;
                }
            }
        }
        assert!(verdicts.iter().all(|&count| count > 5000), "{verdicts:?}");
    }

    #[test]
    fn a_glance_agrees_with_the_swept_body() {
        for (grid, lines) in scenes() {
            for (radius, (from, to)) in [0.0, 0.35, 0.6].into_iter().cycle().zip(lines) {
                let body = grid.body(radius, Moves::Walk);
                let verdict = grid.frame.glance(body.blockers(), from, to, radius);
                assert!(verdict.is_none_or(|it| it == body.sweeps_clear(from, to)), "{radius} from {from} to {to}");
            }
        }
    }
}
