//! Bodies that stand in each other make room.

use std::ops::ControlFlow;

use bevy_platform::collections::HashSet;
use glam::{Vec2, Vec4};

use super::{
    Crowd,
    obstacles::BRUSH,
    queue::is_far_larger,
    way::{VEERS, to_side},
};
use crate::{
    base::{Purpose, UnitId},
    index::{Bodies, Disc, Duty, FourDiscs, discs, is_within_leash},
    unit::{AXES, LifeState, Motion, Stop},
};

/// The units that may stand in another. A unit that has not changed is among them only because of one that has.
#[derive(Default)]
pub(super) struct Suspects {
    ids: Vec<UnitId>,
    /// One body of each heap whose bodies have all been added.
    heaps: HashSet<UnitId>,
}

/// Whether two bodies do more than brush.
fn overlap(one: &Disc, other: &Disc) -> bool {
    let least = 0.98 * BRUSH * (one.radius + other.radius);
    one.at.distance_squared(other.at) < least * least && one.id != other.id
}

impl Crowd<'_, '_, '_> {
    pub(super) fn look_for_overlaps(&mut self, id: UnitId) {
        let (Some(me), Suspects { ids, heaps }) = (self.bodies.get(id), &mut self.suspects) else { return };
        let (before, mut is_by_a_heap) = (ids.len(), false);
        self.bodies.cells(self.scene.roster.zone.site_of(id), me.at, me.radius, |cell| {
            if Bodies::is_a_heap(cell) {
                is_by_a_heap = true;
                if heaps.insert(cell[0].ids[0]) {
                    ids.extend(discs::all(cell).map(|(_, other)| other.id));
                }
                return ControlFlow::Continue(());
            }
            discs::near(cell, me.at, me.radius, |other| {
                ids.extend(overlap(&me, &other).then_some(other.id));
                ControlFlow::Continue(())
            })
        });
        if is_by_a_heap || ids.len() > before {
            ids.push(id);
        }
    }

    /// Those who stand in another. The small give way first.
    pub(super) fn crowded_bodies(&mut self) -> Vec<Disc> {
        let mut ids = std::mem::take(&mut self.suspects.ids);
        ids.sort_unstable();
        ids.dedup();
        let mut crowded: Vec<Disc> = ids.into_iter().filter_map(|id| self.bodies.get(id)).collect();
        crowded.retain(|me| self.stands_in(me, |_| true));
        crowded.sort_by(|one, other| one.radius.total_cmp(&other.radius));
        crowded
    }

    fn stands_in(&self, me: &Disc, counts: impl Fn(&Disc) -> bool) -> bool {
        self.bodies.cells(self.scene.roster.zone.site_of(me.id), me.at, me.radius, |cell| {
            discs::near(cell, me.at, me.radius, |other| {
                if overlap(me, &other) && counts(&other) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            })
        })
    }

    pub(super) fn step_aside(&mut self, me: Disc) -> Option<()> {
        let (scene, who) = (self.scene, self.scene.roster.get(me.id)?.who);
        // It is looked at again for as long as it stands in another, and if it moves it must be drawn.
        self.movers.agenda.wake(who.id, [Duty::Room, Duty::Sense, Duty::Timers, Duty::Targets, Duty::Steer]);
        let (unit, (movement, combat, attrs, attacks, _, _, physics)) = self.movers.get(who.entity)?;
        let actor = scene.actor(unit, movement)?;
        let must_stay = attrs.is_immobile() || attacks.is_busy(scene.clock.now) || combat.state == LifeState::Reborn;
        let stride = actor.kind.speed * attrs.pace() * scene.clock.seconds();
        if !actor.seen.driven || actor.marches || physics || must_stay || stride <= 0.0 || movement.has_leg() {
            return None;
        }
        // It leaves a far smaller monster to get out from under it, and gives up a place in a fight to no idle ally.
        let strikes = movement.motion == Motion::Stopped(Stop::Enemy) && self.holds_a_place(actor.seen);
        let is_minded = |other: &Disc| {
            let Some(other) = scene.roster.get(other.id).filter(|other| other.driven) else { return true };
            let wishes = self.walkers.wish(me.id).zip(self.walkers.wish(other.who.id));
            if wishes.is_some_and(|(mine, its)| mine.opposes(its)) {
                // They are squeezing past each other.
                return false;
            }
            let is_idle = || other.faction == actor.seen.faction && !self.holds_a_place(other);
            !(is_far_larger(me.radius, other.radius) && other.stops_at.is_finite() || strikes && is_idle())
        };
        if !self.stands_in(&me, is_minded) {
            return None;
        }
        let any_way = scene.dice(me.id, Purpose::Stagger).in_disc().normalize_or(Vec2::X);
        let is_free = |to| is_within_leash(actor.leash, me.at, to) && scene.can_walk(me.at, to, actor.kind);
        let at = if self.bodies.lies_in_a_heap(me.id) {
            Some(me.at + any_way * stride).filter(|&to| is_free(to))?
        } else {
            let (near, stride) =
                (&mut self.walkers.obstacles.discs, stride.min(4.0 * scene.roster.widest_near(me.at, me.radius)));
            self.bodies.near(scene.roster.site, (me.at, me.radius + stride), [me.id; 2], near);
            find_room(me, near, stride, any_way, is_free)?
        };

        // Two with one home would take turns at it for ever.
        let home = Disc { at: scene.fit(movement.home, actor.kind), ..me };
        let shares_its_home = self.stands_in(&me, |other| {
            let mover = scene.roster.get(other.id).and_then(|seen| self.movers.get(seen.who.entity));
            let its_home = mover.map(|(unit, (movement, ..))| scene.fit(movement.home, &unit.kind));
            its_home.is_some_and(|at| overlap(&home, &Disc { at, ..*other }))
        });
        self.bodies.put(scene.roster.site, Disc { at, ..me });
        let (_, (mut movement, ..)) = self.movers.get_mut(who.entity)?;
        movement.walk = None;
        movement.head_for(at);
        movement.motion = Motion::Moving;
        // It does not go back to a place that another has taken.
        movement.jam.get_or_insert_default().was_crowded_out |= shares_its_home;
        Some(())
    }
}

/// A place within `stride` where a body stands less deep in others. Each such move lessens the worst overlap, so a crowd comes
/// to rest. `any_way` decides between bodies that have one centre.
fn find_room(
    me: Disc,
    others: &[FourDiscs],
    stride: f32,
    any_way: Vec2,
    is_free: impl Fn(Vec2) -> bool,
) -> Option<Vec2> {
    let depth_in = |other: &Disc, at: Vec2| me.radius + other.radius - other.at.distance(at);
    let deepest = discs::all(others)
        .map(|(_, other)| other)
        .max_by(|a, b| depth_in(a, me.at).total_cmp(&depth_in(b, me.at)).then(a.id.cmp(&b.id)))?;
    let (depth, away) = (depth_in(&deepest, me.at), (me.at - deepest.at).normalize_or(any_way));
    let turns = [VEERS[1], Vec2::Y, VEERS[1].perp()].into_iter().flat_map(|turn| [to_side(turn, false), turn]);
    let (mut best, mut to_beat) = (None, depth - 0.1 * stride.min(depth));
    for length in [depth, depth + me.radius + deepest.radius, stride].map(|length| length.min(stride)) {
        // In a narrow corridor only the ways along it are free.
        let ways = [Vec2::X].into_iter().chain(turns.clone()).map(|turn| turn.rotate(away)).chain(AXES);
        for place in ways.map(|way| me.at + way * length) {
            let depths = others.iter().map(|four| {
                let (x, y) = (Vec4::from(four.x) - place.x, Vec4::from(four.y) - place.y);
                me.radius + Vec4::from(four.radius) - (x * x + y * y).sqrt()
            });
            let left = depths.fold(Vec4::ZERO, Vec4::max).max_element();
            if left < to_beat && is_free(place) {
                (best, to_beat) = (Some(place), left);
                if left < 0.01 * depth {
                    return best;
                }
            }
        }
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_steps_out_of_another_only_to_a_free_place() {
        let disc = |serial, x| Disc { id: UnitId::new(serial, 0), at: Vec2::new(x, 0.0), radius: 0.5 };
        let mut others = Vec::new();
        discs::push(&mut others, disc(2, 0.5));
        let room = |is_free: bool| find_room(disc(1, 0.0), &others, 2.0, Vec2::Y, |_| is_free);
        assert_eq!([room(true), room(false)], [Some(Vec2::new(-0.5, 0.0)), None]);
    }
}
