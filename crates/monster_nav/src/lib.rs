#![doc = include_str!("../README.md")]

mod blockers;
mod body;
mod clearings;
mod glance;
mod grid;
mod heights;
mod lattice;
mod moves;
mod queue;
mod route;
mod router;
mod search;
mod sight;
mod steer;
mod trip;

pub use body::Body;
pub use clearings::Clearing;
pub use grid::{Cell, Grid, GridError};
pub use moves::Moves;
pub use route::Route;
pub use router::Router;
#[cfg(feature = "serde")]
pub use router::saving::SavedRouter;
pub use steer::{Side, Steered, steer};
pub use trip::Trip;
