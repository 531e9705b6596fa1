//! What a game tunes for the whole zone.

use std::time::Duration;

use bevy_ecs::prelude::*;
use glam::{Vec2, Vec3};

/// The plugin's settings. Set them with [`MonsterAiPlugin::configure`](crate::MonsterAiPlugin::configure), insert
/// them before the plugin, or change the resource while running.
#[derive(Resource, Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource))]
#[non_exhaustive]
pub struct MonsterAiSettings {
    /// The length of a step, in whole milliseconds from 1 ms to 1 hour. Default 500 ms.
    pub step: Duration,
    /// How often slots run and ledgers clear, rounded down to whole steps. Default 2 s.
    pub cycle: Duration,
    /// Whether frames run steps. Turn it off to step only by hand. Default on.
    pub step_on_frames: bool,
    /// The most steps that one frame runs; time beyond that is dropped. It takes the place of `Time<Virtual>`'s own cap on
    /// a frame, so slow frames lose no time. Default 4.
    pub max_catch_up: u32,
    /// Seeds every random roll. Default 0.
    pub seed: u64,
    /// The plane that units move on. Set it before anything spawns. Default XY.
    pub plane: Plane,
    /// World units for each table unit. A value that is not positive and finite counts as 1, the default.
    pub scale: f32,
    /// How long after its last attack, hit or alert a unit leaves combat. Default 5 s.
    pub combat_timeout: Duration,
    /// Whether pursuing a reachable target counts as attacking it. Default on.
    pub pursuit_holds_combat: bool,
    /// Whether monsters stay within their `track_range` of home. Default on.
    pub leash: bool,
    /// How long a monster bears having no reachable enemy; `None` is for ever. Default 5 s.
    pub give_up_after: Option<Duration>,
    /// Whether a monster that is going home cannot be hurt or targeted. Default on.
    pub immune_going_back: bool,
    /// Whether it arrives with full health and mana. Default on.
    pub heal_at_home: bool,
    /// Whether it is put home when it cannot walk there; otherwise it stays where it is. Default on.
    pub put_home: bool,
    /// How long a dead monster stays before it is despawned, unless it has [`KeepCorpse`](crate::KeepCorpse).
    /// Default 5 s.
    pub corpse_time: Duration,
    /// Whether monsters keep their bodies out of each other's and out of players'. Default off.
    pub solid: bool,
    /// How many map cells route searches may stop at in a step, all together. They pass over the rest of a straight for
    /// nothing. Default 200,000.
    pub route_budget: u32,
    /// Whether large zones use Bevy's compute task pool, given the `parallel` feature and a pool. The results are the
    /// same either way. Default on.
    pub parallel: bool,
    /// Whether a step passes over the units that it could not change. The results are the same either way, so turn it
    /// off only to check that. Default on.
    pub skipping: bool,
}

impl Default for MonsterAiSettings {
    fn default() -> Self {
        Self {
            step: Duration::from_millis(500),
            cycle: Duration::from_secs(2),
            step_on_frames: true,
            max_catch_up: 4,
            seed: 0,
            plane: Plane::default(),
            scale: 1.0,
            combat_timeout: Duration::from_secs(5),
            pursuit_holds_combat: true,
            leash: true,
            give_up_after: Some(Duration::from_secs(5)),
            immune_going_back: true,
            heal_at_home: true,
            put_home: true,
            corpse_time: Duration::from_secs(5),
            solid: false,
            route_budget: 200_000,
            parallel: true,
            skipping: true,
        }
    }
}

impl MonsterAiSettings {
    pub(crate) fn valid_scale(&self) -> f32 {
        if self.scale.is_normal() && self.scale > 0.0 { self.scale } else { 1.0 }
    }
}

/// The two coordinates of a `Transform` that units move along. Every `Vec2` in this crate is a point or a direction on
/// this plane, in world units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Plane {
    /// For 2D games: z is left alone.
    #[default]
    Xy,
    /// For 3D games: y is left alone.
    Xz,
}

impl Plane {
    /// Where a translation lies on the plane.
    pub fn project(self, translation: Vec3) -> Vec2 {
        match self {
            Self::Xy => translation.truncate(),
            Self::Xz => Vec2::new(translation.x, translation.z),
        }
    }

    /// The translation at `point` whose third coordinate is `height`.
    pub fn lift(self, point: Vec2, height: f32) -> Vec3 {
        match self {
            Self::Xy => point.extend(height),
            Self::Xz => Vec3::new(point.x, height, point.y),
        }
    }

    pub(crate) fn height(self, translation: Vec3) -> f32 {
        match self {
            Self::Xy => translation.z,
            Self::Xz => translation.y,
        }
    }
}
