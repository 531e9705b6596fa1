//! Lines of sight.

use glam::{DVec2, IVec2, Vec2};

use crate::grid::{Grid, cell_of};

impl Grid {
    /// Whether nothing that blocks sight lies between two points. The order of the points does not matter.
    ///
    /// The two cells that hold the points do not count, so a unit pushed into the face of a wall can still be seen.
    /// A line may graze one corner, but does not pass between two blockers that touch diagonally.
    #[inline(always)]
    pub fn sees(&self, a: Vec2, b: Vec2) -> bool {
        self.clearing(a).holds_line(a, b, 0.0) || self.sees_past_blockers(a, b)
    }

    #[inline(never)]
    fn sees_past_blockers(&self, a: Vec2, b: Vec2) -> bool {
        match self.frame.glance(&self.opaque, a, b, 0.0) {
            Some(is_clear) if !is_clear || self.heights.is_none() => is_clear,
            _ => self.traces(a, b),
        }
    }

    #[inline(never)]
    pub(crate) fn traces(&self, a: Vec2, b: Vec2) -> bool {
        // Tracing both directions from the same end makes them round alike.
        let (a, b) = if (a.x, a.y) <= (b.x, b.y) { (a, b) } else { (b, a) };
        let (a, b) = (self.frame.local(a), self.frame.local(b));
        let near_map = |p: DVec2| p.cmpge(DVec2::NEG_ONE).all() && p.cmplt(self.frame.size.as_dvec2() + 1.0).all();
        if !near_map(a) || !near_map(b) {
            return false;
        }
        let blocks = |cell| self.get(cell).blocks_sight();
        match &self.heights {
            None => self.is_clear(a, b, blocks),
            Some(heights) => {
                let rises = heights.hides(self.frame.size, a, b);
                self.is_clear(a, b, |cell| blocks(cell) || rises(cell))
            }
        }
    }

    /// Follows a line, given in cells and from its left end.
    #[inline]
    fn is_clear(&self, a: DVec2, b: DVec2, hides: impl Fn(IVec2) -> bool) -> bool {
        let (mut cell, end) = (cell_of(a), cell_of(b));
        let (along, up) = (IVec2::X, if b.y < a.y { IVec2::NEG_Y } else { IVec2::Y });
        let span = (b - a).abs();
        let to_corner = ((cell + along + up.max(IVec2::ZERO)).as_dvec2() - a).abs();
        // Negative while the line leaves the cell through its side rather than its top or bottom.
        let mut lead = to_corner.x * span.y - to_corner.y * span.x;
        let tie = self.frame.slack * span.max_element();
        while cell != end {
            if cell.y == end.y || (cell.x != end.x && lead < -tie) {
                cell += along;
                lead += span.y;
            } else if cell.x == end.x || lead > tie {
                cell += up;
                lead -= span.x;
            } else if hides(cell + along) && hides(cell + up) {
                return false;
            } else {
                cell += along + up;
                lead += span.y - span.x;
            }
            if cell != end && hides(cell) {
                return false;
            }
        }
        true
    }
}
