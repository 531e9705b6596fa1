//! Who leads and who follows in this step's formations.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::unit::Who;

/// It lasts for the steer stage.
#[derive(Resource, Default)]
pub(crate) struct Formations(pub BTreeMap<Who, Post>);

#[derive(Clone, Copy)]
pub(crate) enum Post {
    /// At no more than this speed.
    Leads(f32),
    /// It waits for its leader's plan.
    Follows { leader: Who, offset: Vec2 },
    /// Its leader has planned, and this is where it should be at the next step.
    HeadsFor(Vec2),
}
