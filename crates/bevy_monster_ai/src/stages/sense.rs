//! Sense: finishes each leg, or accepts where the game has put the unit, and tells the others.

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;

use crate::{
    clock::MonsterAiClock,
    events::Fault,
    map::Map,
    settings::MonsterAiSettings,
    unit::{BattleMove, DesiredVelocity, Pulse, Unit},
    zone::{Out, Pass, Routes, Scene, Senses, Zone, parent_space},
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
        if movement.parent() != space.as_ref() {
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

type Sensed<'a> = (&'a Pulse, &'a Unit, Mut<'a, BattleMove>, Mut<'a, Transform>, bool);

pub(crate) fn read_positions(
    senses: Senses,
    mut pass: ResMut<Pass>,
    mut units: Query<(&Pulse, &Unit, &mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
    mut map_version: Local<u32>,
) {
    let scene = senses.scene();
    let new_map = std::mem::replace(&mut *map_version, scene.routes.map_version) != scene.routes.map_version;
    pass.run(
        &scene,
        &mut units,
        |(pulse, _, movement, transform, _)| pulse.awake || new_map || transform.is_changed() || movement.is_changed(),
        |unit, out| sense(&scene, new_map, unit, out),
    );
}

fn sense(scene: &Scene, new_map: bool, (pulse, unit, mut movement, mut transform, physics): Sensed, out: &mut Out) {
    let Some(seen) = scene.roster.present(unit.who.id) else { return };
    let (plane, radius, before) = (scene.settings.plane, unit.kind.radius, seen.position());
    let touched = transform.is_changed() || movement.is_changed();

    let mut position = movement.position;
    // Whether it is known to fit where it stands.
    let mut fits = !new_map && position == before;
    if movement.was_moved(transform.translation, plane) {
        let moved_to = movement.locate(transform.translation, plane);
        if moved_to.is_finite() {
            (position, fits) = (moved_to, false);
            movement.drawn = transform.translation;
        } else if transform.is_changed() {
            let message = format!("a unit's position cannot be {moved_to}; it stays at {position}");
            out.report(unit.who, Fault { entity: Some(unit.who.entity), message });
        }
    } else if let Some(&end) = movement.leg.last().filter(|_| !physics) {
        let cut = new_map && scene.map.is_some_and(|map| !movement.leg_is_free(scene.clock.drawn, map, radius));
        (position, fits) = if cut { (movement.along_leg(scene.clock.drawn).0, false) } else { (end, true) };
    }

    if physics {
        let planned = movement.leg.last().map_or(0.0, |end| end.distance(before));
        movement.bypass_change_detection().held = position.distance(before) < 0.1 * planned;
    } else if pulse.driven {
        if let Some(map) = scene.map.filter(|_| !fits) {
            position = map.nearest_fit(position, radius).unwrap_or(position);
        }
        if position != before || movement.locate(transform.translation, plane) != position {
            movement.bypass_change_detection().draw(position, &mut transform, plane);
        }
    }
    if position != movement.position || !movement.leg.is_empty() {
        movement.position = position;
        movement.leg.clear();
    }

    seen.publish(position, position - before, movement.lane_in_queue());
    let noticed = position != before && (scene.roster.left_its_cell(seen) || scene.roster.watching(seen.faction) != 0);
    if noticed || !pulse.awake && (touched || position != before) {
        out.marked.push(unit.who);
    }
}

/// The old legs are over; whatever ends a new one in this step ends it at its start.
pub(crate) fn rewind_glide(mut clock: ResMut<MonsterAiClock>) {
    clock.drawn = 0.0;
}

pub(crate) fn update_index(mut pass: ResMut<Pass>, mut zone: Zone) {
    for who in pass.out.marked.drain(..) {
        if zone.roster.present(who.id).is_some_and(|seen| seen.is_asleep()) {
            zone.wake(who);
        }
        zone.announce_position(who);
    }
}
