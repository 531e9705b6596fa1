//! A map from the triangles of a 3D level.

use glam::Vec3;
use monster_levels::Triangles;
use monster_ron::{Diagnostic, LoadError};

use super::Map;
use crate::base::Plane;

/// Makes a [`Map`] with heights from a level's walkable triangles, such as those of a baked navmesh. On it monsters follow
/// the ground, a ledge is no step, ground hides what is behind it, and reach counts height. All lengths are in world units.
///
/// ```
/// use bevy_monster_ai::{Plane, Terrain};
/// use glam::{Vec2, vec3};
///
/// let ramp = [vec3(0.0, 0.0, 0.0), vec3(8.0, 4.0, 0.0), vec3(8.0, 4.0, 3.0), vec3(0.0, 0.0, 3.0)];
/// let triangles = [[ramp[0], ramp[1], ramp[2]], [ramp[0], ramp[2], ramp[3]]];
/// let map = Terrain::new(0.5).walkable(triangles).build(Plane::Xz)?;
/// assert_eq!(map.height_at(Vec2::new(4.0, 1.0)), Some(2.0));
/// # Ok::<(), bevy_monster_ai::input::LoadError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Terrain(Triangles);

impl Terrain {
    /// All sizes and heights are in world units. A cell is walkable if a triangle holds its middle, so make cells no wider than the thinnest wall.
    pub fn new(cell_size: f32) -> Self {
        let band = f32::NEG_INFINITY..=f32::INFINITY;
        Self(Triangles { cell_size, step: cell_size, eye_height: 1.5, band, walkable: Vec::new(), solids: Vec::new() })
    }

    /// Adds ground. Where triangles lie above each other, the highest counts.
    pub fn walkable(mut self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        self.0.walkable.extend(triangles);
        self
    }

    /// Adds the level's own meshes, without ceilings. A cell with no ground is then a wall only if one of these stands up in
    /// it, and otherwise a [pit](crate::Cell::Pit), which monsters see and shoot across. With none, every such cell is a wall.
    pub fn solids(mut self, triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Self {
        self.0.solids.extend(triangles);
        self
    }

    /// The most that the ground can rise from one cell to the next; more is a ledge. The default is the cell size, which is 45°.
    pub fn step(self, step: f32) -> Self {
        Self(Triangles { step, ..self.0 })
    }

    /// How far above the ground units see from. The default is 1.5.
    pub fn eye_height(self, eye_height: f32) -> Self {
        Self(Triangles { eye_height, ..self.0 })
    }

    /// Takes only what lies between two heights: one floor of a building, for a [`Site`](crate::Site) of its own.
    pub fn between(self, lowest: f32, highest: f32) -> Self {
        Self(Triangles { band: lowest..=highest, ..self.0 })
    }

    /// The map lies where the triangles do, and just holds the walkable ones.
    pub fn build(&self, plane: Plane) -> Result<Map, LoadError> {
        let mut upright = self.0.clone();
        for corner in
            upright.walkable.iter_mut().chain(&mut upright.solids).flatten().filter(|corner| corner.is_finite())
        {
            *corner = plane.project(*corner).extend(plane.height(*corner));
        }
        let fault = |why| LoadError::new(Diagnostic::error("", format!("the terrain makes no map: {why}")));
        upright.to_grid().map(Map::from).map_err(fault)
    }
}
