//! The shapes of areas, fields and auras.

use std::f32::consts::TAU;

use glam::Vec2;

/// The way that lies so many degrees from +x towards +y. Platforms differ in the last bit of a sine or a cosine, which the
/// rounding to `f32` drops.
pub(crate) fn direction(degrees: f32) -> Vec2 {
    let (sine, cosine) = f64::from(degrees).to_radians().sin_cos();
    Vec2::new(cosine as f32, sine as f32)
}

/// A shape, and whom it catches. Distances are in table units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Area {
    pub shape: AreaShape,
    pub on: Side,
    /// It catches only the nearest so many.
    pub at_most: Option<u32>,
}

/// As seen by the caster, who counts among its own allies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Side {
    Allies,
    Enemies,
}

/// The shape of a skill's area, a field or an aura.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum AreaShape {
    /// All within a distance of a point.
    Disc {
        /// That distance.
        radius: f32,
    },
    /// A disc with a safe middle.
    Ring {
        /// Of the outer edge.
        radius: f32,
        /// Of the inner edge.
        inner: f32,
    },
    /// A slice of a disc, with its tip at the caster.
    Cone {
        /// How far it carries.
        radius: f32,
        /// From one edge to the other, in degrees.
        angle: f32,
    },
    /// A strip that begins at the caster.
    Line {
        /// How far it carries.
        length: f32,
        /// From one edge to the other.
        width: f32,
    },
    /// The target, and then each time the nearest unit that it has not touched.
    Chain {
        /// The longest jump.
        radius: f32,
        /// How many more it can touch after the first.
        jumps: u32,
    },
}

impl AreaShape {
    /// How far it reaches from its place; for a chain, in one jump.
    pub fn reach(self) -> f32 {
        match self {
            Self::Disc { radius }
            | Self::Ring { radius, .. }
            | Self::Cone { radius, .. }
            | Self::Chain { radius, .. } => radius,
            Self::Line { length, .. } => length,
        }
    }

    /// Whether it goes out from the caster in a direction, rather than lying round a point.
    pub fn is_directed(self) -> bool {
        matches!(self, Self::Cone { .. } | Self::Line { .. })
    }

    /// With every distance multiplied, as from table units to world units.
    pub fn scaled(self, by: f32) -> Self {
        match self {
            Self::Disc { radius } => Self::Disc { radius: radius * by },
            Self::Ring { radius, inner } => Self::Ring { radius: radius * by, inner: inner * by },
            Self::Cone { radius, angle } => Self::Cone { radius: radius * by, angle },
            Self::Line { length, width } => Self::Line { length: length * by, width: width * by },
            Self::Chain { radius, jumps } => Self::Chain { radius: radius * by, jumps },
        }
    }
}

/// A shape laid on the ground, in world units. It catches the units whose centres it contains, unless a wall or smoke
/// lies between them and [`Self::at`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Footprint {
    /// Its form and size.
    pub shape: AreaShape,
    /// The centre of a disc or a ring, the start of a cone or a line, or the first victim of a chain.
    #[serde(with = "crate::base::points::one")]
    pub at: Vec2,
    /// The way that a cone or a line points, of length 1.
    #[serde(with = "crate::base::points::one")]
    pub direction: Vec2,
}

impl Footprint {
    /// A shape at a place. `direction` can have any length.
    pub fn new(shape: AreaShape, at: Vec2, direction: Vec2) -> Self {
        Self { shape, at, direction: direction.normalize_or(Vec2::X) }
    }

    /// Whether a point lies in it. For a chain, that is within one jump of its first victim.
    #[inline]
    pub fn contains(&self, point: Vec2) -> bool {
        let offset = point - self.at;
        let (distance_squared, ahead) = (offset.length_squared(), offset.dot(self.direction));
        match self.shape {
            AreaShape::Disc { radius } | AreaShape::Chain { radius, .. } => distance_squared <= radius * radius,
            AreaShape::Ring { radius, inner } => {
                inner * inner <= distance_squared && distance_squared <= radius * radius
            }
            AreaShape::Cone { radius, angle } => {
                let edge = self::direction(angle / 2.0).x;
                distance_squared <= radius * radius && ahead >= (edge - 1e-6) * distance_squared.sqrt()
            }
            AreaShape::Line { length, width } => {
                (0.0..=length).contains(&ahead) && offset.perp_dot(self.direction).abs() <= width / 2.0
            }
        }
    }

    /// Its edges, for drawing: closed loops, each of which ends where it began. A ring has two, and any other shape one.
    pub fn outline(&self) -> Vec<Vec<Vec2>> {
        const PIECES: u8 = 48;
        let arc = |radius: f32, angle: f32| {
            let turn = move |piece| Vec2::from_angle(angle * (f32::from(piece) / f32::from(PIECES) - 0.5));
            (0..=PIECES).map(move |piece| self.at + turn(piece).rotate(self.direction) * radius)
        };
        match self.shape {
            AreaShape::Disc { radius } | AreaShape::Chain { radius, .. } => vec![arc(radius, TAU).collect()],
            AreaShape::Ring { radius, inner } => vec![arc(radius, TAU).collect(), arc(inner, TAU).collect()],
            AreaShape::Cone { radius, angle } => {
                vec![[self.at].into_iter().chain(arc(radius, angle.to_radians())).chain([self.at]).collect()]
            }
            AreaShape::Line { length, width } => {
                let (end, side) = (self.at + self.direction * length, self.direction.perp() * width / 2.0);
                vec![vec![self.at + side, end + side, end - side, self.at - side, self.at + side]]
            }
        }
    }

    /// The radius of a disc round [`Self::at`] that holds all of it.
    pub(crate) fn bound(&self) -> f32 {
        if let AreaShape::Line { length, width } = self.shape { length + width / 2.0 } else { self.shape.reach() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(shape: AreaShape, points: [(f32, f32); 4]) -> [bool; 4] {
        let footprint = Footprint { shape, at: Vec2::new(10.0, 10.0), direction: Vec2::Y };
        points.map(|point| footprint.contains(footprint.at + Vec2::from(point)))
    }

    #[test]
    fn each_shape_ends_at_its_edges() {
        let expected = [true, true, false, false];
        let ring = AreaShape::Ring { radius: 4.0, inner: 2.0 };
        assert_eq!(holds(ring, [(2.0, 0.0), (0.0, -4.0), (1.9, 0.0), (3.0, 3.0)]), expected);
        let cone = AreaShape::Cone { radius: 4.0, angle: 90.0 };
        assert_eq!(holds(cone, [(0.0, 0.0), (2.0, 2.0), (2.1, 2.0), (0.0, 4.1)]), expected);
        let wide = AreaShape::Cone { radius: 4.0, angle: 270.0 };
        assert_eq!(holds(wide, [(3.0, 0.0), (-2.0, -1.9), (1.0, -2.0), (4.1, 0.0)]), expected);
        let line = AreaShape::Line { length: 6.0, width: 2.0 };
        assert_eq!(holds(line, [(1.0, 6.0), (-1.0, 0.0), (1.1, 3.0), (0.0, -0.1)]), expected);
    }
}
