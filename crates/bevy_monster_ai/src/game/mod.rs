//! The seam with the game: orders in, events out, frames, assets, markers, reflection and the overlay.

mod apply_orders;
#[cfg(feature = "asset")]
mod asset;
#[cfg(feature = "debug")]
pub(crate) mod debug;
mod delivery;
pub(crate) mod frames;
mod markers;
pub(crate) mod orders;
pub(crate) mod plugin;
#[cfg(feature = "reflect")]
mod reflection;
pub(crate) mod step;
