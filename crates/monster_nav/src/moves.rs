//! How a body gets about, and so which cells it must keep out of.

use crate::grid::Cell;

/// How a body gets about. Walls stop them all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Moves {
    /// On land.
    #[default]
    Walk,
    /// Over land and water.
    Fly,
    /// In water only.
    Swim,
}

impl Moves {
    /// In the order of their numbers.
    pub(crate) const ALL: [Moves; 3] = [Moves::Walk, Moves::Fly, Moves::Swim];

    /// Whether a body that moves this way must keep out of a cell.
    #[inline]
    pub const fn is_blocked_by(self, cell: Cell) -> bool {
        match self {
            Moves::Walk => cell.blocks_walking(),
            Moves::Fly => matches!(cell, Cell::Wall),
            Moves::Swim => !matches!(cell, Cell::Water),
        }
    }
}
