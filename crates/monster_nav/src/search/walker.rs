//! The walker whose way a search is looking for just now.

use glam::IVec2;

use super::goal::Goal;
use super::trail::{STRAIGHT, Stop, StopId};

/// A way from a walker's node: straight to a stop, and from there to the goal.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Way {
    pub(super) cost: u32,
    pub(super) through: StopId,
}

pub(super) struct Walker {
    pub(super) node: IVec2,
    pub(super) best: Option<Way>,
}

impl Walker {
    /// Takes the way through a stop, if that is in line and nothing is in between, and if it is the best so far.
    #[inline]
    pub(super) fn consider(&mut self, goal: &Goal, id: StopId, stop: Stop) {
        let gap = (stop.node.as_ivec2() - self.node).abs();
        if gap.x != 0 && gap.y != 0 {
            return;
        }
        let way = Way { cost: stop.cost + gap.element_sum() as u32 * STRAIGHT, through: id };
        if self.best.is_none_or(|best| way < best) && goal.allows_straight(self.node, stop.node.as_ivec2()) {
            self.best = Some(way);
        }
    }
}
