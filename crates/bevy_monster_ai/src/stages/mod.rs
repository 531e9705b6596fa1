//! The stages of a step, one module each. `game/step.rs` has their order.
//!
//! Most of a stage is a pass, in which every unit decides from the same state and writes only its own components, and
//! then a system that carries out the decisions through `ops`, one at a time in id order.

pub(crate) mod act;
pub(crate) mod call_respond;
pub(crate) mod combat_state;
pub(crate) mod death;
pub(crate) mod glide;
mod progress;
pub(crate) mod sense;
pub(crate) mod spawn;
pub(crate) mod steer;
pub(crate) mod target_select;

pub(crate) use progress::{StepPart, StepProgress};
