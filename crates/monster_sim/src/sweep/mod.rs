//! Playing one scenario many times over, at other levels, ranks, values and seeds.

pub(crate) mod bout;
pub(crate) mod grid;
pub(crate) mod stats;
