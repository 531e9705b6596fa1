//! What is derived from the state.

pub(crate) mod cells;
mod kinds;
mod roster;
mod scene;

pub(crate) use kinds::KindCache;
pub use roster::Roster;
pub(crate) use roster::{Presence, Seen};
pub(crate) use scene::{Actor, Routes, Scene};
