//! What happens to a leg between steps.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec2;

use crate::{
    index::{Duty, KindCache, Pass, Roster},
    map::Map,
    settings::{MonsterAiSettings, Plane},
    unit::{BattleMove, DesiredVelocity, LARGEST_SHIFT, Unit, slide},
    zone::{MonsterAiClock, Routes},
};

/// The first test spares most units a look at their parent.
fn is_shifted(movement: &BattleMove, transform: &Transform, plane: Plane) -> bool {
    transform.translation != movement.drawn && movement.was_moved(transform.translation, plane)
}

/// A walker that the game has moved a little, on a conveyor for instance, walks on from there. One that it has moved
/// further stops, and the sense stage reads its new position.
pub(crate) fn follow_shifts(
    settings: Res<MonsterAiSettings>,
    kinds: Res<KindCache>,
    mut units: Pass<(&mut BattleMove, &Transform, Has<DesiredVelocity>)>,
) {
    let (plane, largest) = (settings.plane, LARGEST_SHIFT * kinds.scale);
    units.among(Duty::Steer, |_, (mut movement, transform, physics), (): &mut ()| {
        if physics || !movement.has_leg() || !is_shifted(&movement, transform, plane) {
            return;
        }
        let shift = movement.locate(transform.translation, plane) - movement.locate(movement.drawn, plane);
        if shift.length() <= largest {
            let movement = movement.bypass_change_detection();
            movement.trail_mut().shift += shift;
            movement.drawn = transform.translation;
        } else {
            let planned_from = movement.position;
            movement.end_leg(planned_from);
        }
    })
}

/// Stops at a wall each standing monster that the game moves a little at a time. By the next step such moves could add up
/// to one that ends beyond the wall, and would pass for a teleport.
pub(crate) fn stop_shoves_at_walls(
    settings: Res<MonsterAiSettings>,
    kinds: Res<KindCache>,
    roster: Res<Roster>,
    map: Option<Res<Map>>,
    mut units: Query<(&Unit, &mut BattleMove, &mut Transform), (Changed<Transform>, Without<DesiredVelocity>)>,
) {
    let (Some(map), plane) = (map, settings.plane) else { return };
    for (unit, mut movement, mut transform) in &mut units {
        let is_driven = || roster.present(unit.who.id).is_some_and(|seen| seen.driven);
        if movement.has_leg() || !is_shifted(&movement, &transform, plane) || !is_driven() {
            continue;
        }
        let (movement, body) = (movement.bypass_change_detection(), unit.kind.body(&map));
        let (drawn, now) = (movement.drawn, movement.drawn_at(&transform, plane));
        let stood_at = movement.locate(drawn, plane);
        let last = stood_at + movement.trail_mut().shift;
        let is_shove = last.distance(now) <= LARGEST_SHIFT * kinds.scale && body.fits(last);
        let at = if is_shove { slide(body, last, now) } else { now };
        movement.trail_mut().shift = at - stood_at;
        if at != now {
            // The sense stage must still find that it was moved.
            movement.draw(at, &mut transform, plane);
            movement.drawn = drawn;
        }
    }
}

/// Moves each `Transform` along its leg, from `so_far` of it to where the clock has come. Nothing here feeds back,
/// except that a leg ends where the game has closed a door on it.
pub(crate) fn glide(
    In(so_far): In<f32>,
    clock: Res<MonsterAiClock>,
    settings: Res<MonsterAiSettings>,
    map: Option<Res<Map>>,
    mut routes: ResMut<Routes>,
    mut units: Pass<(&mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
) {
    let changed = routes.seen_by_frames.notices(map.as_ref());
    let (plane, map) = (settings.plane, map.as_deref().map(|map| &**map));
    units.among(Duty::Steer, |unit, (mut movement, mut transform, physics), (): &mut ()| {
        if physics || !movement.has_leg() {
            return;
        }
        let body = map.map(|map| unit.kind.body(map));
        if body.is_some_and(|body| changed && !movement.leg_is_free(so_far, body)) {
            let at = movement.shifted_along_leg(so_far, body);
            movement.end_leg(at);
        } else {
            let movement = movement.bypass_change_detection();
            let at = movement.shifted_along_leg(clock.drawn, body);
            movement.draw(at, &mut transform, plane);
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
