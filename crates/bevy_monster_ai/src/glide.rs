//! What happens to a leg between steps.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    map::Map,
    ops::Senses,
    scratch::Pass,
    unit::{Activity, BattleMove, DesiredVelocity, Unit},
    zone::{MonsterAiClock, Step},
};

/// Moves each `Transform` along its leg. Nothing here feeds back, except that a leg ends where the game has moved the
/// unit or closed a door on it.
pub(crate) fn glide(
    senses: Senses,
    map: Option<Res<Map>>,
    mut pass: ResMut<Pass>,
    mut units: Query<(&Activity, &Unit, &mut BattleMove, &mut Transform), Without<DesiredVelocity>>,
    mut drawn: Local<(Step, f32)>,
) {
    let scene = senses.scene();
    let (clock, plane, new_map) = (scene.clock, scene.settings.plane, map.filter(|map| map.is_changed()));
    let (step, fraction) = std::mem::replace(&mut *drawn, (clock.step(), clock.drawn));
    let so_far = if step == clock.step() { fraction } else { 0.0 };
    pass.run(
        &scene,
        &mut units,
        |activity| activity.is(Activity::WALKING),
        |(_, unit, mut movement, mut transform), _| {
            if !movement.has_leg() {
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
        },
    );
}

/// Tells the game's physics of each leg, which for such a unit is one straight line.
pub(crate) fn publish_velocities(clock: Res<MonsterAiClock>, mut units: Query<(&BattleMove, &mut DesiredVelocity)>) {
    for (movement, mut velocity) in &mut units {
        let wanted = movement.leg().first().map_or(Vec2::ZERO, |&end| (end - movement.position) / clock.seconds);
        velocity.set_if_neq(DesiredVelocity(wanted));
    }
}
