//! What happens to a leg between steps.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    index::{Duty, Pass},
    map::Map,
    settings::MonsterAiSettings,
    unit::{BattleMove, DesiredVelocity},
    zone::{MonsterAiClock, Routes},
};

/// Moves each `Transform` along its leg, from `so_far` of it to where the clock has come. Nothing here feeds back,
/// except that a leg ends where the game has moved the unit or closed a door on it.
pub(crate) fn glide(
    In(so_far): In<f32>,
    clock: Res<MonsterAiClock>,
    settings: Res<MonsterAiSettings>,
    map: Option<Res<Map>>,
    mut routes: ResMut<Routes>,
    mut units: Pass<(&mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
) {
    let changed = routes.seen_by_frames.notices(map.as_ref());
    let (plane, new_map) = (settings.plane, map.filter(|_| changed));
    units.among(Duty::Steer, |unit, (mut movement, mut transform, physics), (): &mut ()| {
        if physics || !movement.has_leg() {
            return;
        }
        if movement.was_moved(transform.translation, plane) {
            // The sense stage reads the new position.
            let planned_from = movement.position;
            movement.end_leg(planned_from);
        } else if new_map.as_ref().is_some_and(|map| !movement.leg_is_free(so_far, map, unit.kind.radius)) {
            let (at, _) = movement.along_leg(so_far);
            movement.end_leg(at);
        } else {
            let (at, _) = movement.along_leg(clock.drawn);
            movement.bypass_change_detection().draw(at, &mut transform, plane);
        }
    })
}

/// Tells the game's physics of each leg, which for such a unit is one straight line.
pub(crate) fn publish_velocities(clock: Res<MonsterAiClock>, mut units: Query<(&BattleMove, &mut DesiredVelocity)>) {
    for (movement, mut velocity) in &mut units {
        let wanted = movement.leg().first().map_or(Vec2::ZERO, |&end| (end - movement.position) / clock.seconds);
        velocity.set_if_neq(DesiredVelocity(wanted));
    }
}
