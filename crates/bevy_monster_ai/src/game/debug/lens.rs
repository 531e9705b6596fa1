//! Where things on the plane are on the screen.

use bevy_camera::Camera;
use bevy_color::Color;
use bevy_gizmos::gizmos::Gizmos;
use bevy_math::Isometry3d;
use bevy_transform::components::GlobalTransform;
use glam::{Quat, Vec2, Vec3};

use crate::base::Plane;

/// A camera, looking at the plane.
pub(super) struct Lens<'a> {
    pub camera: &'a Camera,
    pub transform: &'a GlobalTransform,
    pub plane: Plane,
}

impl Lens<'_> {
    /// The way out of the plane.
    fn normal(&self) -> Vec3 {
        self.plane.lift(Vec2::ZERO, 1.0)
    }

    /// The point of the plane in the middle of the screen or, if the camera looks past the plane, below the camera.
    pub(super) fn focus(&self) -> Vec2 {
        let (from, forward) = (self.transform.translation(), *self.transform.forward());
        let far = -from.dot(self.normal()) / forward.dot(self.normal());
        self.plane.project(if far.is_finite() && far > 0.0 { from + forward * far } else { from })
    }

    /// How far from the middle of the screen a point is, if it is on the screen or just off it.
    pub(super) fn off_centre(&self, point: Vec3) -> Option<f32> {
        let ndc = self.camera.world_to_ndc(self.transform, point)?;
        (ndc.truncate().abs().max_element() <= 1.2 && (0.0..=1.0).contains(&ndc.z)).then(|| ndc.truncate().length())
    }

    /// Where a point is on the screen, and how many world units a pixel covers there.
    pub(super) fn locate(&self, point: Vec3) -> Option<(Vec2, f32)> {
        let on_screen = |point| self.camera.world_to_viewport(self.transform, point).ok();
        let (pixel, beside) = (on_screen(point)?, on_screen(point + *self.transform.right())?);
        Some((pixel, pixel.distance(beside).recip())).filter(|(_, size)| size.is_finite())
    }

    pub(super) fn circle(&self, gizmos: &mut Gizmos, centre: Vec3, radius: f32, color: Color) {
        let flat = Isometry3d::new(centre, Quat::from_rotation_arc(Vec3::Z, self.normal()));
        gizmos.circle(flat, radius, color).resolution(48);
    }
}
