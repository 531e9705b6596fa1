//! Spawn: spawn points and waves ask for monsters, and every new unit is built and placed.

mod build;
mod place;
mod refit;
mod spawner;

pub(crate) use build::{enlist, forget_unit, free_seat, take_tables};
pub(crate) use place::{place_new, place_units};
pub(crate) use spawner::{Spawner, run_spawners};
