//! The stages of a step, one module each. `step.rs` has their order.

pub(crate) mod act;
pub(crate) mod call_respond;
pub(crate) mod combat_state;
pub(crate) mod death;
pub(crate) mod sense;
pub(crate) mod spawn;
pub(crate) mod steer;
pub(crate) mod target_select;

use bevy_ecs::prelude::*;

use crate::{ops::Zone, scratch::Pass};

/// Carries out what the last pass decided, in id order.
pub(crate) fn apply_changes(mut pass: ResMut<Pass>, mut zone: Zone) {
    for (who, change) in pass.out.changes.drain(..) {
        zone.apply(who, change);
    }
}
