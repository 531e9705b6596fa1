//! Putting a restored unit's `Transform` where the unit was, whatever parent its entity now has.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::{Affine3A, Vec3};

use super::convert::UnitParts;
use crate::{base::MonsterAiSettings, ops::parent_space_in, unit::under};

/// Gives the saved unit the parent that its entity has, and returns the entity's transform with the unit's translation.
pub(super) fn place(world: &World, saved: &mut UnitParts) -> Transform {
    let (entity, movement) = (saved.unit.who.entity, &mut saved.movement);
    let parent = parent_space_in(world, entity);
    let (old_space, new_space) = (movement.parent().copied(), parent.map(|(_, space)| space));

    let plane = world.resource::<MonsterAiSettings>().plane;
    let convert = |local: Vec3| {
        if old_space == new_space {
            return local;
        }
        let in_world = old_space.unwrap_or(Affine3A::IDENTITY).transform_point3(local);
        new_space.map_or(in_world, |space| under(&space, plane.project(in_world), local, plane))
    };
    movement.drawn = convert(movement.drawn);
    if old_space.is_some() || parent.is_some() {
        movement.handling_mut().parent = parent.map(Box::new);
    }
    Transform { translation: convert(saved.translation), ..world.get(entity).copied().unwrap_or_default() }
}
