//! What happens to a leg between steps.

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec2;
use monster_nav::Body;

use crate::{
    index::{Activity, Duty, KindCache, Maps, Pass, Roster},
    settings::{MonsterAiSettings, Plane},
    unit::{BattleMove, DesiredVelocity, LARGEST_SHIFT, Unit, slide},
    zone::{MonsterAiClock, PerSite, Routes, Sites},
};

/// Follows the game's moves of the units that the plugin draws.
pub(crate) fn follow_shifts(
    settings: Res<MonsterAiSettings>,
    kinds: Res<KindCache>,
    roster: Res<Roster>,
    maps: Maps,
    sites: Res<Sites>,
    mut units: Query<(&Activity, &Unit, &mut BattleMove, &mut Transform), Without<DesiredVelocity>>,
) {
    let (plane, largest) = (settings.plane, LARGEST_SHIFT * kinds.scale);
    units.iter_mut().for_each(|(activity, unit, mut movement, transform)| {
        // A walker may have been moved long ago, while its site stood still.
        let may_walk = activity.is_due(Duty::Steer);
        // The comparison spares most units a look at their parent.
        let is_shifted = || transform.translation != movement.drawn && movement.was_moved(transform.translation, plane);
        if !(may_walk || transform.is_changed()) || !is_shifted() {
            return;
        }
        if may_walk && movement.has_leg() {
            shift_walker(&mut movement, &transform, plane, largest);
        }
        if let Some(map) = maps.get(&sites, unit.site)
            && !movement.has_leg()
            && transform.is_changed()
            && roster.present(unit.who.id).is_some_and(|seen| seen.driven)
        {
            stop_shove_at_walls(movement.bypass_change_detection(), transform, unit.kind.body(map), plane, largest);
        }
    });
}

/// A walker that the game has moved a little, on a conveyor for instance, walks on from there. One that it has moved
/// further stops, and the sense stage reads its new position.
fn shift_walker(movement: &mut Mut<BattleMove>, transform: &Transform, plane: Plane, largest: f32) {
    let shift = movement.locate(transform.translation, plane) - movement.locate(movement.drawn, plane);
    if shift.length() <= largest {
        let movement = movement.bypass_change_detection();
        movement.trail_mut().shift += shift;
        movement.drawn = transform.translation;
    } else {
        let planned_from = movement.position;
        movement.end_leg(planned_from);
    }
}

/// For a standing monster that the game moves a little at a time. By the next step such moves could add up to one that ends
/// beyond a wall, and would pass for a teleport.
fn stop_shove_at_walls(
    movement: &mut BattleMove,
    mut transform: Mut<Transform>,
    body: Body,
    plane: Plane,
    largest: f32,
) {
    let (drawn, now) = (movement.drawn, movement.drawn_at(&transform, plane));
    let stood_at = movement.locate(drawn, plane);
    let last = stood_at + movement.trail_mut().shift;
    let is_shove = last.distance(now) <= largest && body.fits(last);
    let at = if is_shove { slide(body, last, now) } else { now };
    movement.trail_mut().shift = at - stood_at;
    if at != now {
        // The sense stage must still find that it was moved.
        movement.draw(at, &mut transform, plane, Some(body.grid()));
        movement.drawn = drawn;
    }
}

/// Moves each `Transform` along its leg, from `so_far` of it to where the clock has come. Nothing here feeds back,
/// except that a leg ends where the game has closed a door on it.
pub(crate) fn glide(
    In(so_far): In<f32>,
    clock: Res<MonsterAiClock>,
    settings: Res<MonsterAiSettings>,
    maps: Maps,
    sites: Res<Sites>,
    mut routes: ResMut<PerSite<Routes>>,
    mut units: Pass<(&mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
) {
    let changed =
        PerSite(sites.all().map(|site| routes[site].seen_by_frames.notices(maps.watch(&sites, site))).collect());
    let plane = settings.plane;
    units.among(Duty::Steer, |unit, (mut movement, mut transform, physics), (): &mut ()| {
        if physics || !movement.has_leg() {
            return;
        }
        let body = maps.get(&sites, unit.site).map(|map| unit.kind.body(map));
        if body.is_some_and(|body| changed[unit.site] && !movement.leg_is_free(so_far, body)) {
            let at = movement.shifted_along_leg(so_far, body);
            movement.end_leg(at);
        } else {
            let movement = movement.bypass_change_detection();
            let at = movement.shifted_along_leg(clock.drawn, body);
            movement.draw(at, &mut transform, plane, body.map(Body::grid));
        }
    })
}

/// Tells the game's physics of each leg, which for such a unit is one straight line.
pub(crate) fn publish_velocities(clock: Res<MonsterAiClock>, mut units: Query<(&BattleMove, &mut DesiredVelocity)>) {
    for (movement, mut velocity) in &mut units {
        let wanted = movement.leg().first().map_or(Vec2::ZERO, |&end| (end - movement.position) / clock.seconds());
        velocity.set_if_neq(DesiredVelocity(wanted));
    }
}
