//! The seam with the game: orders in, events out, frames, assets, markers, reflection and the overlay.

#[cfg(feature = "asset")]
mod asset;
#[cfg(feature = "debug")]
pub(crate) mod debug;
mod delivery;
pub(crate) mod frames;
mod markers;
mod order_effects;
pub(crate) mod orders;
pub(crate) mod plugin;
#[cfg(feature = "reflect")]
mod reflection;
mod requests;
pub(crate) mod step;
#[cfg(test)]
pub(crate) mod trial;
