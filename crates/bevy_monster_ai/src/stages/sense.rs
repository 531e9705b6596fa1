//! Sense: finishes each leg, or accepts where the game has put the unit, and tells the others.

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;
use glam::Vec2;
use monster_nav::Body;

use crate::{
    index::{Activities, Duty, Maps, Pass, Roster, Scene, Seen, Senses, Wake, activity::wake_site},
    ops::parent_space,
    scratch::Outbox,
    settings::MonsterAiSettings,
    unit::{BattleMove, CombatState, DesiredVelocity, LifeState, Who},
    zone::{MonsterAiClock, PerSite, Routes, Sites},
};

/// Keeps each router's knowledge of its map current.
pub(crate) fn watch_maps(
    maps: Maps,
    sites: Res<Sites>,
    mut roster: ResMut<Roster>,
    mut routes: ResMut<PerSite<Routes>>,
    mut activities: Activities,
) {
    let mut unprepared = std::mem::take(&mut roster.bypass_change_detection().with_new_bodies);
    for site in sites.all() {
        let routes = &mut routes[site];
        if routes.seen_by_steps.notices(maps.watch(&sites, site)) {
            routes.map_version = routes.map_version.wrapping_add(1);
            routes.router.map_changed();
            wake_site(site, &roster, &mut activities);
            unprepared.insert(site);
        }
    }
    for (site, map) in unprepared.into_iter().filter_map(|site| Some((site, maps.get(&sites, site)?))) {
        let router = &mut routes[site].router;
        roster.moving_bodies(site).for_each(|(radius, moves)| router.prepare_for(map.body(radius, moves)));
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
        if !movement.has_parent(space) {
            movement.set_parent(space, settings.plane);
        }
    }
}

pub(crate) enum Finding {
    /// It is no longer where the spatial index has it.
    LeftItsCell,
    Fault(String),
}

type Sensed<'a> = (Mut<'a, BattleMove>, Mut<'a, Transform>, &'a CombatState, bool);

pub(crate) fn read_positions(
    senses: Senses,
    mut units: Pass<(&mut BattleMove, &mut Transform, &CombatState, Has<DesiredVelocity>)>,
) -> Vec<(Who, Finding)> {
    units.run(Duty::Sense, |unit, parts, findings: &mut Vec<_>| {
        let scene = senses.scene(unit.site);
        let Some(seen) = scene.roster.present(unit.who.id) else { return Wake::Never };
        if let Err(fault) = sense(&scene, seen, parts) {
            findings.push((unit.who, Finding::Fault(fault)));
        }
        if scene.roster.zone.is_outside_its_cell(seen) {
            findings.push((unit.who, Finding::LeftItsCell));
        }
        // Others have yet to see that it has stopped.
        Wake::next_step_if(!seen.is_still())
    })
}

/// Works out where a unit now stands, draws it there and publishes that.
fn sense(scene: &Scene, seen: &Seen, (mut movement, mut transform, combat, physics): Sensed) -> Result<(), String> {
    let (plane, body, before) = (scene.settings.plane, scene.map.map(|map| seen.body(map)), movement.sensed);
    let new_map = scene.routes.sensed_version != scene.routes.map_version;
    let moves = movement.bypass_change_detection();
    // The AI walks a monster that it drives, and any that the game has sent somewhere.
    let (walks, last_drawn) = (seen.driven || moves.errand().is_some(), moves.locate(moves.drawn, plane));
    let (mut changed, mut rehomed, mut outcome) = (moves.has_leg(), false, Ok(()));
    // With whether it is known to fit there.
    let (mut position, mut fits) = (moves.position, !new_map && moves.position == before);
    if moves.was_moved(transform.translation, plane) {
        let moved_to = moves.locate(transform.translation, plane);
        if moved_to.is_finite() {
            (position, fits, changed, moves.drawn) = (moved_to, false, true, transform.translation);
            if let Some(body) = body.filter(|_| walks && !physics) {
                // How far along a straight leg it was drawn depends on the frames, and makes no odds here.
                let turned_a_corner = body.fits(last_drawn) && !body.grid().sees(moves.position, last_drawn);
                position = out_of_walls(body, if turned_a_corner { last_drawn } else { moves.position }, moved_to);
            }
            // A monster that the game moves at peace has been posted elsewhere; one thrown about in a fight has not.
            let at_peace = !combat.in_combat && combat.state != LifeState::Back;
            rehomed = !physics && moves.is_posted_at(moved_to) && (!seen.driven || at_peace);
        } else if transform.is_changed() {
            outcome = Err(format!("a unit's position cannot be {moved_to}; it stays at {}", moves.position));
        }
    } else if moves.has_leg() && !physics {
        let cut = new_map && body.is_some_and(|body| !moves.leg_is_free(scene.clock.drawn, body));
        (position, fits) = (moves.shifted_along_leg(if cut { scene.clock.drawn } else { 1.0 }, body), !cut);
    }

    let ground = |point| scene.map.and_then(|map| map.height_at(point));
    if physics {
        let leg_length = moves.leg_end().map_or(0.0, |end| end.distance(before));
        moves.was_blocked = position.distance(before) < 0.1 * leg_length;
    } else if walks || changed && moves.has_leg() {
        if !fits {
            position = body.and_then(|body| body.nearest_fit(position)).unwrap_or(position);
        }
        if position != before || moves.locate(transform.translation, plane) != position || ground(position).is_some() {
            moves.draw(position, &mut transform, plane, scene.map);
        }
    }
    moves.rise = scene.rise_of(moves.world(transform.translation));
    if rehomed {
        moves.home = position;
    }
    if !walks && position != before {
        moves.heading = position - before;
    }
    changed |= position != moves.position;
    (moves.position, moves.sensed, moves.drift) = (position, position, position - before);
    moves.clear_leg();
    seen.publish(moves);
    if changed {
        movement.set_changed();
    }
    outcome
}

/// Where a body ends that the game has moved from one place to another. If that is in a wall, it comes out on the side
/// that it came from, which need not be the nearest.
fn out_of_walls(body: Body, from: Vec2, to: Vec2) -> Vec2 {
    if body.fits(to) {
        return to;
    }
    let map = body.grid();
    let (stride, across_the_map) = (map.cell_size() / 4.0, map.size().element_sum() as f32 * map.cell_size());
    let end = from + (to - from).clamp_length_max(across_the_map);
    let strides = (end.distance(from).min(across_the_map) / stride) as u32 + 1;
    let backwards = (1..=strides).map(|count| end.move_towards(from, count as f32 * stride));
    let Some(outside) = backwards.into_iter().find(|&point| body.fits(point)) else { return to };
    let nearest = body.nearest_fit(to).filter(|&nearest| body.can_walk(outside, nearest));
    nearest.unwrap_or_else(|| body.walk_until_blocked(outside, end))
}

pub(crate) fn update_index(
    In(findings): In<Vec<(Who, Finding)>>,
    mut roster: ResMut<Roster>,
    mut outbox: ResMut<Outbox>,
    mut clock: ResMut<MonsterAiClock>,
    sites: Res<Sites>,
    mut routes: ResMut<PerSite<Routes>>,
) {
    roster.forget_trees();
    for (who, finding) in findings {
        match finding {
            Finding::LeftItsCell => roster.reindex(who.id),
            Finding::Fault(message) => outbox.fault(who.entity, message),
        }
    }
    // The old legs are over; whatever ends a new one in this step ends it at its start.
    clock.drawn = 0.0;
    for site in sites.running() {
        routes[site].sensed_version = routes[site].map_version;
    }
}
