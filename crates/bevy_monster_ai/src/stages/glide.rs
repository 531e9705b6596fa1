//! What happens to a leg between steps.

use bevy_ecs::{change_detection::Tick, prelude::*, system::SystemChangeTick};
use bevy_transform::components::Transform;
use glam::Vec2;
use monster_nav::Body;

use crate::{
    base::{MonsterAiClock, MonsterAiSettings, Plane},
    index::{Agenda, Columns, Duty, KindCache, Maps, Pass, Roster, Wake, bits},
    unit::{BattleMove, DesiredVelocity, LARGEST_SHIFT, Unit, slide},
    world::{PerSite, Routes, Sites},
};

/// Change ticks that are no news to [`notice_moves`].
#[derive(Resource, Default)]
pub(crate) struct OwnWrites {
    /// Of the latest pass that moved the units along their legs.
    pub moves: Tick,
    /// Of the latest of those that was the sense stage's. That one comes straight after noticing, so nothing older is news.
    pub sensed: Tick,
    /// Of the latest that planned legs.
    pub plans: Tick,
}

type Placed = (&'static Unit, &'static mut BattleMove, &'static mut Transform, Has<DesiredVelocity>);

/// Wakes the units that have a new leg, or that the game has moved. It is all that looks at every unit, and of most it reads
/// only two change ticks. Given the tick at which a step began, it takes no move since then for a shift.
pub(crate) fn notice_moves(
    In(step_began): In<Option<Tick>>,
    (settings, kinds, roster, sites): (Res<MonsterAiSettings>, Res<KindCache>, Res<Roster>, Res<Sites>),
    maps: Maps,
    ticks: SystemChangeTick,
    own_writes: Res<OwnWrites>,
    agenda: ResMut<Agenda>,
    mut units: Query<Placed>,
) {
    let (plane, largest, agenda) = (settings.plane, LARGEST_SHIFT * kinds.scale, agenda.into_inner());
    let news = |changed: &[Tick], first| news_among(&changed[first..], &ticks, &own_writes);
    // The query is made with no default filters, so Bevy always lends its tables whole.
    for table in units.contiguous_iter_mut().into_iter().flatten() {
        let mut table = Placed::table(table);
        let mut table = Placed::rows(&mut table);
        for first in (0..table.0.len()).step_by(TICKS_AT_ONCE) {
            let (replanned, written) = (news(table.1.changed, first), news(table.2.changed, first));
            for place in bits(replanned | written) {
                let (unit, mut movement, transform, physics) = Placed::row(&mut table, first + usize::from(place));
                let is_moved = transform.translation != movement.drawn;
                if is_moved || replanned >> place & 1 == 1 {
                    agenda.wake(unit.who.id, [Duty::Sense, Duty::Steer]);
                }
                // The game may have started a march, and a marcher sees otherwise.
                if movement.lane().is_some() {
                    agenda.wake(unit.who.id, Duty::CHASE);
                }
                let is_in_the_step = |began| transform.last_changed().is_newer_than(began, ticks.this_run());
                if !is_moved
                    || physics
                    || step_began.is_some_and(is_in_the_step)
                    || !movement.was_moved(transform.translation, plane)
                {
                    continue;
                }
                if movement.has_leg() && !sites.is_still(unit.site) {
                    shift_walker(&mut movement, &transform, plane, largest);
                }
                if let Some(map) = maps.get(&sites, unit.site)
                    && !movement.has_leg()
                    && roster.present(unit.who.id).is_some_and(|seen| seen.driven)
                {
                    stop_shove_at_walls(
                        movement.bypass_change_detection(),
                        transform,
                        unit.kind.body(map),
                        plane,
                        largest,
                    );
                }
            }
        }
    }
}

const TICKS_AT_ONCE: usize = 64;

/// A bit for each of the first ticks that is later than the system's last run, and is not the plugin's `own`.
#[inline]
fn news_among(ticks: &[Tick], system: &SystemChangeTick, own: &OwnWrites) -> u64 {
    let has_sensed = own.sensed.is_newer_than(system.last_run(), system.this_run());
    let first_new = if has_sensed { own.sensed } else { system.last_run() }.get().wrapping_add(1);
    let span = system.this_run().get().wrapping_sub(first_new);
    let is_recent = |tick: &Tick| tick.get().wrapping_sub(first_new) < span;
    let is_news = |tick: &Tick| is_recent(tick) & (*tick != own.moves) & (*tick != own.plans);
    let as_bits = |ticks: &[Tick]| ticks.iter().rev().fold(0, |bits, tick| bits << 1 | u64::from(is_news(tick)));
    // Without a branch for each, several are tested at once.
    match ticks.first_chunk::<TICKS_AT_ONCE>() {
        None => as_bits(ticks),
        Some(ticks) if !ticks.iter().fold(false, |any, tick| any | is_recent(tick)) => 0,
        Some(ticks) => (0..).zip(ticks.as_chunks::<16>().0).fold(0, |bits, (number, few)| {
            let has_news = few.iter().fold(false, |any, tick| any | is_news(tick));
            if has_news { bits | as_bits(few) << (16 * number) } else { bits }
        }),
    }
}

/// A walker that the game has moved a little, on a conveyor for instance, walks on from there. One that it has moved
/// further stops, and the sense stage reads its new position.
fn shift_walker(movement: &mut Mut<BattleMove>, transform: &Transform, plane: Plane, largest: f32) {
    let shift = movement.locate(transform.translation, plane) - movement.locate(movement.drawn, plane);
    if shift.length() <= largest {
        let movement = movement.bypass_change_detection();
        movement.handling_mut().shift += shift;
        movement.walk = None;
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
    let last = stood_at + movement.handling_mut().shift;
    let is_shove = last.distance(now) <= largest && body.fits(last);
    let at = if is_shove { slide(body, last, now) } else { now };
    (movement.handling_mut().shift, movement.walk) = (at - stood_at, None);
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
    ticks: SystemChangeTick,
    mut own_writes: ResMut<OwnWrites>,
    mut routes: ResMut<PerSite<Routes>>,
    mut units: Pass<(&mut BattleMove, &mut Transform, Has<DesiredVelocity>)>,
) {
    // By site, its map, and whether that has changed since the last frame.
    let ground_of = |site| {
        (maps.get(&sites, site).map(|map| &**map), routes[site].seen_by_frames.notices(maps.watch(&sites, site)))
    };
    let grounds = Vec::from_iter(sites.all().map(ground_of));
    let (plane, drawn) = (settings.plane, clock.drawn);
    own_writes.moves = ticks.this_run();
    units.each(
        Duty::Sense,
        #[inline(always)]
        |unit, (mut movement, mut transform, physics), agenda| {
            if physics || !movement.has_leg() {
                return Wake::NextStep;
            }
            let (map, is_new) = grounds[usize::from(unit.site.0)];
            let body = || map.map(|map| unit.kind.body(map));
            if is_new && body().is_some_and(|body| !movement.leg_is_free(so_far, body)) {
                let at = movement.shifted_along_leg(so_far, body);
                movement.end_leg(at);
                agenda.wake(unit.who.id, [Duty::Steer]);
            } else {
                let movement = movement.bypass_change_detection();
                let at = movement.shifted_along_leg(drawn, body);
                movement.draw(at, &mut transform, plane, map);
            }
            Wake::NextStep
        },
    )
}

/// Tells the game's physics of each leg, which for such a unit is one straight line.
pub(crate) fn publish_velocities(clock: Res<MonsterAiClock>, mut units: Query<(&BattleMove, &mut DesiredVelocity)>) {
    for (movement, mut velocity) in &mut units {
        let wanted = movement.leg().first().map_or(Vec2::ZERO, |&end| (end - movement.position) / clock.seconds());
        velocity.set_if_neq(DesiredVelocity(wanted));
    }
}
