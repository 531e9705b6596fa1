//! What a game can read and set of how a unit moves.

use std::fmt;

use bevy_ecs::prelude::*;
use glam::Vec2;

/// What a unit's legs are doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Motion {
    /// It has nowhere to go.
    #[default]
    Idle,
    /// It is walking a leg.
    Moving,
    /// It has somewhere to go, and stands still.
    Stopped(Stop),
}

/// Why a unit stands still. `Display` gives a short phrase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Stop {
    /// An enemy is in range.
    Enemy,
    /// An ally is ahead in its lane.
    Ally,
    /// A blocked cell or a bound is ahead in its lane.
    Block,
    /// Steering found no free direction.
    Stuck,
    /// There is no way to its goal inside its leash.
    Unreachable,
    /// The game, or its physics, did not let the body walk its last leg. It keeps trying.
    Held,
    /// It is stunned or rooted, or has no speed.
    Immobile,
    /// It is casting or winding up.
    Busy,
    /// Solid bodies are in its way.
    Crowd,
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Enemy => "enemy in range",
            Self::Ally => "ally ahead",
            Self::Block => "blocked",
            Self::Stuck => "stuck",
            Self::Unreachable => "no way there",
            Self::Held => "body did not move",
            Self::Immobile => "cannot move",
            Self::Busy => "busy",
            Self::Crowd => "bodies in the way",
        })
    }
}

/// A march along x. A marcher keeps its other coordinate, chases nobody and has no leash.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub struct Lane {
    /// The way that it marches.
    pub direction: LaneDirection,
    /// Where it stops and fires [`Arrived`](crate::Arrived). If this lies behind it, it marches to its bound, or has
    /// arrived if it has none.
    pub target_x: f32,
    /// Whether it marches. Arriving turns it off.
    pub moving: bool,
    /// The least and the greatest x that it marches to. By default there are none.
    pub bounds: Option<(f32, f32)>,
}

impl Lane {
    /// A march that is under way.
    pub fn new(direction: LaneDirection, target_x: f32) -> Self {
        Self { direction, target_x, moving: true, bounds: None }
    }

    pub(crate) fn sign(&self) -> f32 {
        f32::from(self.direction as i8)
    }
}

/// A way along the x axis. Cast it to a number for −1 or +1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub enum LaneDirection {
    /// Towards −x.
    Left = -1,
    /// Towards +x.
    Right = 1,
}

/// Put this on a monster that the game's physics moves. The plugin then leaves its `Transform` alone, publishes here
/// the velocity that it wants, and reads the position back at each step. Only spawning in a wall, being put home and a
/// zone reset still move it.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
pub struct DesiredVelocity(pub(crate) Vec2);

impl DesiredVelocity {
    /// In world units a second, on the plane.
    pub fn get(self) -> Vec2 {
        self.0
    }
}
