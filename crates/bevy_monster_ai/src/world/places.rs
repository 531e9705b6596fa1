//! Which attackers hold which places round each target.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use glam::Vec2;

use crate::base::{UnitId, UnitRef};

#[derive(Clone)]
pub(crate) struct Holder {
    pub who: UnitRef,
    /// From the target.
    pub offset: Vec2,
    pub radius: f32,
}

/// By target. Some holders may have left; they are struck off when the next attacker asks.
#[derive(Resource, Clone, Default)]
pub(crate) struct Places(pub HashMap<UnitId, Vec<Holder>>);
