//! Sense: finishes each leg, or accepts where the game has put the unit, and tells the others. A unit on a planned walk gets
//! its next leg here, so no other stage need visit it.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, system::SystemChangeTick};
use bevy_transform::components::Transform;
use glam::Vec2;
use monster_nav::{Body, Grid};

use super::{glide::OwnWrites, steer::keep_habit};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings, Plane, UnitRef},
    events::Outbox,
    index::{Agenda, Duty, KindCache, Maps, Pass, Roster, RosterEntry, Wake, rise_of},
    ops::parent_space,
    unit::{BattleMove, CombatState, DesiredVelocity, LegShape, LifeState, Unit},
    world::{PerSite, Routes, SiteId, Sites},
};

/// Keeps each router's knowledge of its map current.
pub(crate) fn watch_maps(
    maps: Maps,
    sites: Res<Sites>,
    mut roster: ResMut<Roster>,
    mut routes: ResMut<PerSite<Routes>>,
    mut agenda: ResMut<Agenda>,
) {
    let mut unprepared = std::mem::take(&mut roster.bypass_change_detection().with_new_bodies);
    for site in sites.all() {
        let routes = &mut routes[site];
        if routes.seen_by_steps.notices(maps.watch(&sites, site)) {
            routes.map_version = routes.map_version.wrapping_add(1);
            routes.router.map_changed();
            for who in roster.units_in(site) {
                agenda.wake(who.id, [Duty::Sense, Duty::Timers, Duty::Targets, Duty::Steer]);
            }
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

/// What the units of one site stand on.
#[derive(Clone, Copy)]
struct Ground<'a> {
    site: SiteId,
    map: Option<&'a Grid>,
    /// Whether the map has changed since their legs were planned.
    is_new: bool,
    plane: Plane,
    scale: f32,
    /// How much of those legs has been drawn.
    drawn: f32,
}

pub(crate) fn read_positions(
    (settings, kinds, sites): (Res<MonsterAiSettings>, Res<KindCache>, Res<Sites>),
    maps: Maps,
    ticks: SystemChangeTick,
    mut own_writes: ResMut<OwnWrites>,
    mut clock: ResMut<MonsterAiClock>,
    mut routes: ResMut<PerSite<Routes>>,
    roster: ResMut<Roster>,
    mut outbox: ResMut<Outbox>,
    fighters: Query<&'static CombatState>,
    mut units: Pass<(&mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
) {
    let ground_of = |site| Ground {
        site,
        map: maps.get(&sites, site).map(|map| &**map),
        is_new: routes[site].sensed_version != routes[site].map_version,
        plane: settings.plane,
        scale: kinds.scale,
        drawn: clock.drawn,
    };
    let mut sensing = Sensing {
        ground: ground_of(SiteId::MAIN),
        tolerance: kinds.tolerance(),
        clock: &clock,
        settings: &settings,
        fighters: &fighters,
        roster: roster.into_inner(),
        outbox: &mut outbox,
    };
    units.each(
        Duty::Sense,
        #[inline(always)]
        |unit, (mut movement, mut transform, physics), agenda| {
            if sensing.ground.site != unit.site {
                sensing.ground = ground_of(unit.site);
            }
            if sensing.roster.present_in_row(unit.who.id.row()).is_none() {
                return Wake::Never;
            }
            let moves = movement.bypass_change_detection();
            let had_a_walk = moves.walk.is_some();
            let is_undisturbed = !physics && !sensing.ground.is_new && moves.is_undisturbed(transform.translation);
            let has_moved = if is_undisturbed && moves.has_leg() {
                sensing.finish_leg(unit.who, moves, transform);
                true
            } else {
                if sensing.settings.solid {
                    agenda.wake(unit.who.id, [Duty::Room]);
                }
                if is_undisturbed {
                    sensing.show_standing(unit.who, moves);
                }
                !is_undisturbed && sensing.locate(unit.who, moves, transform.reborrow(), physics, agenda)
            };
            let wake = if moves.walk_on(sensing.tolerance) {
                Wake::NextStep
            } else if had_a_walk && let Some(wake) = sensing.keep_habit(unit, moves) {
                wake
            } else {
                if has_moved || had_a_walk {
                    agenda.wake(unit.who.id, [Duty::Steer]);
                }
                // Others may have yet to see that it has stopped, and it may have yet to find that nothing blocks it.
                Wake::next_step_if(moves.drift != Vec2::ZERO || moves.was_blocked)
            };
            if has_moved || moves.has_leg() {
                movement.set_changed();
            }
            wake
        },
    );
    (own_writes.moves, own_writes.sensed) = (ticks.this_run(), ticks.this_run());
    // The old legs are over; whatever ends a new one in this step ends it at its start.
    clock.drawn = 0.0;
    for site in sites.running() {
        routes[site].sensed_version = routes[site].map_version;
    }
}

struct Sensing<'a> {
    ground: Ground<'a>,
    tolerance: f32,
    clock: &'a MonsterAiClock,
    settings: &'a MonsterAiSettings,
    fighters: &'a Query<'a, 'a, &'static CombatState>,
    roster: &'a mut Roster,
    outbox: &'a mut Outbox,
}

impl Sensing<'_> {
    /// For a unit that has simply walked its leg. Its solid body is already at the end of that.
    #[inline(always)]
    fn finish_leg(&mut self, who: UnitRef, moves: &mut BattleMove, mut transform: Mut<Transform>) {
        let (Ground { map, plane, .. }, end) = (self.ground, moves.end);
        let height = map.and_then(|map| map.height_at(end)).unwrap_or(plane.height(moves.drawn));
        let drawn = plane.lift(end, height);
        (moves.drawn, transform.translation) = (drawn, drawn);
        (moves.drift, moves.position, moves.sensed, moves.shape) = (end - moves.sensed, end, end, LegShape::None);
        self.roster.walk_to(who, end, moves.drift);
    }

    /// For a unit that something has disturbed. Says whether it has moved, or has a new home.
    #[inline(never)]
    fn locate(
        &mut self,
        who: UnitRef,
        moves: &mut BattleMove,
        mut transform: Mut<Transform>,
        physics: bool,
        agenda: &mut Agenda,
    ) -> bool {
        let Some((seen, combat)) = self.roster.get(who.id).zip(self.fighters.get(who.entity).ok()) else {
            return false;
        };
        let (before, leg_end) = ((moves.position, moves.home), moves.leg_end());
        let position = find(&self.ground, seen, moves, &mut transform, combat, physics, self.outbox);
        moves.walk.take_if(|_| self.ground.is_new || position != leg_end.unwrap_or(before.0));
        (moves.position, moves.drift, moves.sensed) = (position, position - moves.sensed, position);
        moves.clear_leg();
        self.roster.publish(who.id, moves);
        if moves.was_blocked {
            agenda.wake(who.id, [Duty::Timers]);
        }
        if moves.drift != Vec2::ZERO {
            agenda.wake_watcher(who.id.row(), Duty::CHASE);
        }
        leg_end.is_some() || (position, moves.home) != before
    }

    fn show_standing(&mut self, who: UnitRef, moves: &mut BattleMove) {
        moves.drift = Vec2::ZERO;
        self.roster.stop(who);
    }

    /// For a unit at the end of its walk. `None` if it needs a plan.
    #[inline(never)]
    fn keep_habit(&mut self, unit: &Unit, moves: &mut BattleMove) -> Option<Wake> {
        let next = keep_habit(unit, moves, self.ground.map, self.clock, self.settings);
        match next {
            // It need not be seen to stand for a step first.
            Some(Wake::At(_)) => self.show_standing(unit.who, moves),
            Some(_) => {}
            None => moves.walk = None,
        }
        next
    }
}

/// Works out where a unit stands that has not simply walked its leg, and draws it there.
fn find(
    ground: &Ground,
    seen: &RosterEntry,
    moves: &mut BattleMove,
    transform: &mut Mut<Transform>,
    combat: &CombatState,
    physics: bool,
    outbox: &mut Outbox,
) -> Vec2 {
    let (plane, body, before) = (ground.plane, ground.map.map(|map| seen.body(map)), moves.sensed);
    // The AI walks a monster that it drives, and any that the game has sent somewhere.
    let (walks, mut rehomed) = (seen.driven || moves.errand().is_some(), false);
    // With whether it is known to fit there.
    let (mut position, mut fits) = (moves.position, !ground.is_new && moves.position == before);

    if moves.was_moved(transform.translation, plane) {
        let (last_drawn, moved_to) = (moves.locate(moves.drawn, plane), moves.locate(transform.translation, plane));
        if moved_to.is_finite() {
            (position, fits, moves.drawn) = (moved_to, false, transform.translation);
            if let Some(body) = body.filter(|_| walks && !physics) {
                // How far along a straight leg it was drawn depends on the frames, and makes no odds here.
                let turned_a_corner = body.fits(last_drawn) && !body.grid().sees(moves.position, last_drawn);
                position = out_of_walls(body, if turned_a_corner { last_drawn } else { moves.position }, moved_to);
            }
            // A monster that the game moves at peace has been given a new home; one thrown about in a fight has not.
            let at_peace = !combat.in_combat && combat.state != LifeState::Back;
            rehomed = !physics && moves.is_rehomed_at(moved_to) && (!seen.driven || at_peace);
        } else if transform.is_changed() {
            outbox.fault(seen.who.entity, format!("a unit's position cannot be {moved_to}; it stays at {position}"));
        }
    } else if moves.has_leg() && !physics {
        let cut = ground.is_new && body.is_some_and(|body| !moves.leg_is_free(ground.drawn, body));
        (position, fits) = (moves.shifted_along_leg(if cut { ground.drawn } else { 1.0 }, || body), !cut);
    }

    if physics {
        let leg_length = moves.leg_end().map_or(0.0, |end| end.distance(before));
        moves.was_blocked = position.distance(before) < 0.1 * leg_length;
    } else if walks || moves.has_leg() {
        if !fits {
            position = body.and_then(|body| body.nearest_fit(position)).unwrap_or(position);
        }
        let has_a_height = || ground.map.and_then(|map| map.height_at(position)).is_some();
        if position != before || moves.locate(transform.translation, plane) != position || has_a_height() {
            moves.draw(position, transform, plane, ground.map);
        }
    }
    moves.rise = rise_of(ground.map, plane, ground.scale, moves.world(transform.translation));
    if rehomed {
        moves.home = position;
    }
    if !walks && position != before {
        moves.heading = position - before;
    }
    position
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

#[cfg(test)]
mod tests {
    use super::*;
    use monster_nav::Cell;
    use monster_nav::Moves;

    #[test]
    fn a_body_that_is_pushed_into_a_wall_comes_out_on_its_own_side() {
        let map = Grid::from_fn(9, 3, |at| if at.x == 4 { Cell::Wall } else { Cell::Free }).unwrap();
        let body = map.body(0.25, Moves::Walk);
        let end = out_of_walls(body, Vec2::new(2.0, 1.5), Vec2::new(4.9, 1.5));
        assert!(body.fits(end) && (3.5..4.0).contains(&end.x), "{end}");
    }
}
