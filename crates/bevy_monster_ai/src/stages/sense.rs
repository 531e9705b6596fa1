//! Sense: finishes each leg, or accepts where the game has put the unit, and tells the others.

use bevy_ecs::{change_detection::Tick, entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;

use crate::{
    events::Fault,
    index::{Routes, Scene},
    map::Map,
    ops::{Senses, Zone, parent_space},
    scratch::{Out, Pass, mask},
    settings::MonsterAiSettings,
    tables::Idle,
    unit::{Activity, BattleMove, CombatState, DesiredVelocity, LifeState, Unit, Who},
    zone::MonsterAiClock,
};

/// Keeps the router's knowledge of the map current.
pub(crate) fn watch_map(map: Option<Res<Map>>, mut routes: ResMut<Routes>) {
    let Routes { router, map_version, map_tick, radii, .. } = &mut *routes;
    let tick = map.as_ref().map(|map| map.last_changed());
    if std::mem::replace(map_tick, tick) != tick {
        *map_version = map_version.wrapping_add(1);
        router.map_changed();
    }
    if let Some(map) = map {
        radii.iter().for_each(|&radius| router.prepare(&map, radius));
    }
}

/// Follows the parents of units. One that stands rides along with its parent; one that walks keeps to its leg.
pub(crate) fn track_parents(
    settings: Res<MonsterAiSettings>,
    mut units: Query<(Entity, &mut BattleMove), With<ChildOf>>,
    parents: Query<&ChildOf, Allow<Disabled>>,
    transforms: Query<&Transform, Allow<Disabled>>,
) {
    let mut last = None;
    for (entity, mut movement) in &mut units {
        let parent_of = |entity| parents.get(entity).ok().map(ChildOf::parent);
        // Siblings mostly come together.
        let space = match last {
            Some((parent, space)) if parent == parent_of(entity) => space,
            _ => parent_space(entity, parent_of, |entity| transforms.get(entity).ok().copied()),
        };
        last = Some((parent_of(entity), space));
        if movement.trail.as_ref().and_then(|trail| trail.parent) != space {
            movement.set_parent(space, settings.plane);
        }
    }
}

pub(crate) fn forget_parent(
    lost: On<Remove<ChildOf>>,
    settings: Res<MonsterAiSettings>,
    mut units: Query<&mut BattleMove>,
) {
    if let Ok(mut movement) = units.get_mut(lost.entity) {
        movement.set_parent(None, settings.plane);
    }
}

/// When legs were last planned, which tells the plugin's own changes to a `BattleMove` from the game's.
#[derive(Resource, Default)]
pub(crate) struct Planned(pub Tick);

type Sensed<'a> = (Mut<'a, Activity>, &'a Unit, Mut<'a, BattleMove>, Mut<'a, Transform>, bool);

pub(crate) fn read_positions(
    senses: Senses,
    planned: Res<Planned>,
    mut pass: ResMut<Pass>,
    mut units: Query<(&mut Activity, &Unit, &mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
    fighters: Query<&CombatState>,
    mut map_version: Local<u32>,
) {
    let (scene, planned) = (senses.scene(), planned.0);
    let new_map = std::mem::replace(&mut *map_version, scene.routes.map_version) != scene.routes.map_version;
    let large = scene.roster.is_large();
    pass.scan(
        &scene,
        &mut units,
        |(activities, _, movements, transforms, ..), rows| {
            mask(&activities[rows.clone()], |activity| activity.is(Activity::WALKING) | new_map)
                | transforms.changed(rows.clone(), |_| true)
                | movements.changed(rows, |tick| tick != planned)
        },
        |(_, units, ..), row| {
            if large {
                scene.roster.prefetch(units[row].who.id, None)
            }
        },
        #[inline(always)]
        |unit, out| sense(&scene, new_map, planned, &fighters, unit, out),
    );
}

#[inline(always)]
fn sense(scene: &Scene, new_map: bool, planned: Tick, fighters: &Query<&CombatState>, unit: Sensed, out: &mut Out) {
    let (mut activity, unit, mut movement, mut transform, physics) = unit;
    let activity = activity.bypass_change_detection();
    activity.set(Activity::WALKING | Activity::SETTLED, false);
    let Some(seen) = scene.roster.present(unit.who.id) else { return };
    let (plane, radius, before) = (scene.settings.plane, unit.kind.radius, seen.position());
    let (asleep, driven) = (!activity.is(Activity::AWAKE), activity.is(Activity::DRIVEN));
    let roused = asleep && (transform.is_changed() || movement.is_changed() && movement.last_changed() != planned);

    let moves = movement.bypass_change_detection();
    let mut changed = moves.has_leg();
    // With whether it is known to fit there.
    let (mut position, mut fits) = (moves.position, !new_map && moves.position == before);
    let mut rehomed = false;
    if moves.was_moved(transform.translation, plane) {
        let moved_to = moves.locate(transform.translation, plane);
        if moved_to.is_finite() {
            (position, fits, changed, moves.drawn) = (moved_to, false, true, transform.translation);
            // A monster that the game moves at peace has been posted elsewhere; one thrown about in a fight has not.
            let at_peace = |combat: &CombatState| !combat.in_combat && combat.state != LifeState::Back;
            rehomed = !physics
                && (before == moves.home || matches!(moves.idle(), Idle::Wander(_)))
                && (!driven || fighters.get(unit.who.entity).is_ok_and(at_peace));
        } else if transform.is_changed() {
            let message = format!("a unit's position cannot be {moved_to}; it stays at {}", moves.position);
            out.report(unit.who, Fault { entity: Some(unit.who.entity), message });
        }
    } else if let Some(end) = moves.leg_end().filter(|_| !physics) {
        let cut = new_map && scene.map.is_some_and(|map| !moves.leg_is_free(scene.clock.drawn, map, radius));
        (position, fits) = if cut { (moves.along_leg(scene.clock.drawn).0, false) } else { (end, true) };
    }

    if physics {
        let leg_length = moves.leg_end().map_or(0.0, |end| end.distance(before));
        moves.held = position.distance(before) < 0.1 * leg_length;
    } else if driven {
        if !fits {
            position = scene.fit(position, radius);
        }
        if position != before || moves.locate(transform.translation, plane) != position {
            moves.draw(position, &mut transform, plane);
        }
    }
    if rehomed {
        moves.home = position;
    }
    changed = changed || position != moves.position;
    moves.position = position;
    moves.clear_leg();
    seen.publish(position, position - before, moves.lane_in_queue());
    if changed {
        movement.set_changed();
    }

    let walked = position != before;
    activity.set(Activity::WALKING, walked);
    // Sleepers do not move, so they can be looked for while others do. Waking a crowd is left to one thread.
    let mut handled =
        || !scene.roster.is_outside_its_cell(seen, position) && scene.roster.watchers_of(seen, false, &mut out.marked);
    if roused || walked && (asleep || !handled()) {
        out.moved.push(unit.who);
    }
}

/// The old legs are over; whatever ends a new one in this step ends it at its start.
pub(crate) fn rewind_glide(mut clock: ResMut<MonsterAiClock>) {
    clock.drawn = 0.0;
}

pub(crate) fn update_index(mut pass: ResMut<Pass>, mut zone: Zone) {
    let Out { marked: watchers, moved, .. } = &mut pass.out;
    let wake = |zone: &mut Zone, who: Who| {
        if zone.roster.present(who.id).is_some_and(|seen| seen.is_asleep()) {
            zone.wake(who);
        }
    };
    watchers.drain(..).for_each(|who| wake(&mut zone, who));
    for some in moved.chunks(64) {
        if zone.roster.is_large() {
            some.iter().for_each(|who| zone.roster.prefetch(who.id, None));
            some.iter().for_each(|who| zone.roster.preview_reindex(who.id));
        }
        for &who in some {
            wake(&mut zone, who);
            zone.announce_position(who);
        }
    }
    moved.clear();
}
