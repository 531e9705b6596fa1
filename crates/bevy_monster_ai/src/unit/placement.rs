//! Between a unit's place on the plane and its `Transform`, under any parent.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Affine3A, Mat2, Vec2, Vec3};
use monster_nav::Grid;

use super::BattleMove;
use crate::base::Plane;

impl BattleMove {
    pub(crate) fn parent(&self) -> Option<&Affine3A> {
        self.handling.as_ref()?.parent.as_deref().map(|(_, space)| space)
    }

    pub(crate) fn has_parent(&self, parent: Option<(Entity, Affine3A)>) -> bool {
        self.handling.as_ref().and_then(|handling| handling.parent.as_deref()) == parent.as_ref()
    }

    /// A parent that moves carries the unit's home along, and the unit too if it stands. Another parent, or none, is a
    /// move by the game to wherever the unit's `Transform` then shows it.
    pub(crate) fn set_parent(&mut self, parent: Option<(Entity, Affine3A)>, plane: Plane) {
        if self.has_parent(parent) {
            return;
        }
        self.walk = None;
        let was_drawn = self.world(self.drawn);
        let old = std::mem::replace(&mut self.handling_mut().parent, parent.map(Box::new)).map(|old| *old);
        let Some(((_, old), (_, new))) = old.zip(parent).filter(|(old, new)| old.0 == new.0) else {
            let point = plane.project(was_drawn);
            self.drawn = parent.map_or(was_drawn, |(_, new)| under(&new, point, self.drawn, plane));
            return;
        };
        let carried_to = self.locate(self.drawn, plane);
        let home = if self.position == self.home && !self.has_leg() {
            carried_to
        } else {
            plane.project(new.transform_point3(under(&old, self.home, self.drawn, plane)))
        };
        if home.is_finite() {
            self.home = home;
        }
        if !self.has_leg() && carried_to.is_finite() {
            self.position = carried_to;
        }
    }

    pub(crate) fn world(&self, translation: Vec3) -> Vec3 {
        self.parent().map_or(translation, |parent| parent.transform_point3(translation))
    }

    /// Where a translation of this unit lies on the plane.
    pub(crate) fn locate(&self, translation: Vec3, plane: Plane) -> Vec2 {
        plane.project(self.world(translation))
    }

    /// Where its `Transform` shows it, if that is anywhere.
    pub(crate) fn drawn_at(&self, transform: &Transform, plane: Plane) -> Vec2 {
        let at = self.locate(transform.translation, plane);
        if at.is_finite() { at } else { self.position }
    }

    /// Whether the game has moved the unit along the plane since the plugin last drew it.
    #[inline]
    pub(crate) fn was_moved(&self, translation: Vec3, plane: Plane) -> bool {
        (translation != self.drawn || self.parent().is_some()) && self.strays(translation, plane)
    }

    fn strays(&self, translation: Vec3, plane: Plane) -> bool {
        let (now, drawn) = (self.locate(translation, plane), self.locate(self.drawn, plane));
        // Under a tilted parent a change of height leaks into the plane by rounding.
        let slack = if self.parent().is_some() { drawn.abs().max_element().max(1.0) * 1e-6 } else { 0.0 };
        !now.abs_diff_eq(drawn, slack)
    }

    /// Puts the `Transform` at `point`, on the ground if the map has heights, and otherwise as high as it was.
    #[inline(always)]
    pub(crate) fn draw(&mut self, point: Vec2, transform: &mut Mut<Transform>, plane: Plane, map: Option<&Grid>) {
        let (old, ground) = (transform.translation, map.and_then(|map| map.height_at(point)));
        let Vec3 { x, y, z } = match self.parent() {
            None => plane.lift(point, ground.unwrap_or(plane.height(old))),
            Some(parent) => {
                let grounded = ground.map(|height| parent.inverse().transform_point3(plane.lift(point, height)));
                under(parent, point, grounded.filter(|it| it.is_finite()).unwrap_or(old), plane)
            }
        };
        // One coordinate at a time, or the copy waits for the stores before it.
        (self.drawn.x, self.drawn.y, self.drawn.z) = (x, y, z);
        if Vec3::new(x, y, z) != old {
            transform.translation = Vec3::new(x, y, z);
        }
    }
}

/// The translation under `parent` that shows a unit at `point`, at the height of its `old` one; that one if none does.
pub(crate) fn under(parent: &Affine3A, point: Vec2, old: Vec3, plane: Plane) -> Vec3 {
    let old_in_world = parent.transform_point3(old);
    let local = parent.inverse().transform_point3(plane.lift(point, plane.height(old_in_world)));
    if local.is_finite() {
        return local;
    }
    // A 2D parent with no depth has no inverse, but its two axes on the plane may still have one.
    let [x, y] = [Vec2::X, Vec2::Y].map(|axis| plane.project(parent.transform_vector3(plane.lift(axis, 0.0))));
    let local = old + plane.lift(Mat2::from_cols(x, y).inverse() * (point - plane.project(old_in_world)), 0.0);
    if local.is_finite() { local } else { old }
}
