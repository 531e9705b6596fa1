//! One walker's turn.

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    Crowd, Purpose, Turn, Wish,
    queue::{Force, Wait},
    way::{Among, Detour, Leg, Stretch, shortened},
};
use crate::{
    index::{Disc, Seen, is_within_leash},
    stages::steer::plan::show,
    unit::{Jam, Pursuit, Stop, UnitId},
};

/// How many walkers may be letting another go first. It bounds the stack; a longer column has a gap for a step.
const LONGEST_CHAIN: u32 = 64;
/// How long it gets nowhere, in milliseconds, before it pushes with each [`Force`].
const PATIENCE: u32 = 500;
const SHOVES_AFTER: u32 = 1000;
const DESPERATION: u32 = 4000;
/// In its own radii: how far ahead it looks at least, how long a sidestep is, and how far it goes round a crowd in all.
const HORIZON: f32 = 3.0;
const SIDESTEP: f32 = 2.5;
const WAY_ROUND: f32 = 18.0;
/// The share of its horizon that it must gain, or it would rather go round; and of its radius, or it would rather stand.
const GOOD_GAIN: f32 = 0.3;
const LEAST_GAIN: f32 = 0.25;

/// A walker whose leg is not free.
struct Blocked<'a> {
    me: &'a Seen,
    wish: Wish,
    leg: &'a [Vec2],
    jam: Jam,
}

/// What it does instead.
struct Outcome {
    leg: Leg,
    wait: Wait,
}

impl Crowd<'_, '_, '_> {
    /// `chain` is how many walkers wait for this one.
    pub(super) fn decide(&mut self, place: usize, chain: u32) {
        let walker = &mut self.buffers.walkers[place];
        let (who, wish, Turn::ToCome) = (walker.who, walker.wish, walker.turn) else { return };
        walker.turn = Turn::Decided(Wait::InAQueue);
        let Some((me, (_, (movement, ..)))) = self.scene.roster.present(who.id).zip(self.movers.get(who.entity)) else {
            return;
        };
        let (leg, jam) = (Leg::from_slice(movement.leg()), movement.jam());
        if leg.is_empty() {
            return self.look_for_overlaps(who.id);
        }

        self.buffers.walkers[place].turn = Turn::Deciding;
        let (stretch, cause, is_whole) = loop {
            let is_whole = self.gather_along(me, wish, &leg);
            let stretch = self.among(me).along(&leg);
            let cause = stretch.blocker.and_then(|blocker| self.cause_of_wait(me, &leg, blocker));
            match cause.and_then(|cause| self.buffers.place_of(cause)) {
                Some(first) if chain < LONGEST_CHAIN && matches!(self.buffers.walkers[first].turn, Turn::ToCome) => {
                    self.decide(first, chain + 1)
                }
                _ => break (stretch, cause, is_whole),
            }
        };
        let (mut outcome, mut new_jam) = (Outcome { leg: Leg::new(), wait: Wait::InAQueue }, None);
        if let Some(blocker) = stretch.blocker {
            let mut blocked = Blocked { me, wish, leg: &leg, jam: jam.unwrap_or_default() };
            let wait = cause.map_or(Wait::ToPush, |cause| self.wait_behind(me, wish, blocked.jam, cause));
            outcome = self.get_round(&mut blocked, stretch, cause.unwrap_or(blocker), wait);
            new_jam = Some(blocked.jam);
        }
        self.buffers.walkers[place].turn = Turn::Decided(outcome.wait);

        let Some((_, (mut movement, ..))) = self.movers.get_mut(who.entity) else { return };
        let moves = movement.bypass_change_detection();
        if new_jam.is_some() {
            moves.clear_leg();
            outcome.leg.iter().for_each(|&point| moves.extend_leg(point));
        }
        moves.set_jam(new_jam);
        if !moves.has_leg() && wish.stop != Some(Stop::Enemy) {
            match wish.purpose {
                Purpose::Flee => moves.pursuit = Pursuit::Cornered,
                Purpose::Chase(..) if outcome.wait == Wait::AtAnEnemy => moves.pursuit = Pursuit::Unreachable,
                Purpose::Chase(..) | Purpose::Other => {}
            }
        }
        let stop = if moves.has_leg() {
            wish.stop
        } else {
            wish.stop.filter(|&stop| stop == Stop::Enemy).or(Some(Stop::Crowd))
        };
        let (end, faced) = (moves.leg_end(), wish.faces.and_then(|target| self.scene.roster.get(target.id)));
        if show(who, moves, stop, faced, self.out) {
            movement.set_changed();
        }
        end.into_iter().for_each(|at| self.bodies.put(Disc { id: who.id, at, radius: me.radius }));
        // A leg that was free ends in nobody, unless in a heap, or in a body that it was leaving.
        let has_company = || !self.buffers.near.is_empty() && self.overlaps_any_near(who.id);
        if new_jam.is_some() || !is_whole || has_company() {
            self.look_for_overlaps(who.id);
        }
    }

    fn among(&self, me: &Seen) -> Among<'_> {
        Among {
            me: Disc { id: me.who.id, at: me.position(), radius: me.radius },
            others: &self.buffers.near,
            passed: &self.buffers.passed,
        }
    }

    /// Gathers the bodies that it could touch within `range` of a point, and says whether that is all of them.
    fn gather(&mut self, me: &Seen, wish: Wish, centre: Vec2, range: f32) -> bool {
        // A chaser aims at where a player is heading, which is for the chase to judge.
        let runs_ahead = match wish.purpose {
            Purpose::Chase(target, _) => self.scene.roster.get(target.id).filter(|it| !it.driven && !it.is_still()),
            Purpose::Flee | Purpose::Other => None,
        };
        self.buffers.passed.clear();
        let (ignored, near) = (runs_ahead.unwrap_or(me).who.id, &mut self.buffers.near);
        near.clear();
        self.bodies.near(centre, range + me.radius, |disc| {
            if disc.id != me.who.id && disc.id != ignored {
                near.push(*disc);
            }
        })
    }

    fn gather_along(&mut self, me: &Seen, wish: Wish, leg: &[Vec2]) -> bool {
        let middle = me.position().midpoint(leg[leg.len() - 1]);
        let range = leg.iter().fold(0.0, |range: f32, point| range.max(point.distance_squared(middle))).sqrt();
        self.gather(me, wish, middle, range)
    }

    /// The first body on its leg that is not itself waiting for this walker. With none it must push, or all would wait for ever.
    fn cause_of_wait(&mut self, me: &Seen, leg: &[Vec2], blocker: UnitId) -> Option<UnitId> {
        if !self.waits_in_turn(me, blocker) {
            return Some(blocker);
        }
        let mut near = std::mem::take(&mut self.buffers.near);
        near.retain(|other| !self.waits_in_turn(me, other.id));
        self.buffers.near = near;
        self.among(me).along(leg).blocker
    }

    fn get_round(&mut self, blocked: &mut Blocked, mut stretch: Stretch, blocker: UnitId, wait: Wait) -> Outcome {
        let Blocked { me, wish, leg, .. } = *blocked;
        let from = me.position();
        // A body with no width still needs lengths to go by.
        let size = me.radius.max(0.1 * self.scene.scale);
        let horizon = wish.stride.max(HORIZON * size);
        self.gather(me, wish, from, horizon);
        let pushes = matches!(wait, Wait::ToPush | Wait::ToPushIn) && blocked.jam.stuck_for >= PATIENCE;
        if pushes {
            blocked.jam.pushes += u8::from(wait == Wait::ToPushIn);
            let force = match blocked.jam.stuck_for {
                DESPERATION.. if wait == Wait::ToPush => Force::Desperate,
                SHOVES_AFTER.. => Force::Shove,
                _ => Force::Squeeze,
            };
            self.push_past(me, wish, Some(blocker), force);
            stretch = self.among(me).along(leg);
        }
        self.watch_for_a_place(blocked, wait);
        // On its way round one of its own size it does not stop for the small.
        if matches!(wait, Wait::ForAPlace(_)) && blocked.jam.way_round < WAY_ROUND && blocked.jam.stuck_for >= PATIENCE
        {
            self.push_past(me, wish, None, Force::Squeeze);
        }

        // Beside a corner the line to the goal is no guide, so it heads for the end of its leg, and keeps that in view.
        let goal = if leg.len() > 1 { leg[leg.len() - 1] } else { wish.heads_for };
        let can_walk = |from, to| self.scene.map.is_none_or(|map| me.body(map).can_walk(from, to));
        let is_free = |to| is_within_leash(wish.leash, from, to) && can_walk(from, to);
        let leads_on = |to| is_free(to) && (leg.len() == 1 || can_walk(to, goal));
        let (among, jam, distance) = (self.among(me), &mut blocked.jam, from.distance(goal));
        let (good, least) = (GOOD_GAIN * horizon.min(distance), (LEAST_GAIN * size).min(0.5 * distance));
        let walk = |way: Detour| Leg::from_slice(&[from + way.direction * way.length.min(wish.stride)]);

        let veer =
            stretch.blocker.and_then(|_| among.veer(goal, horizon, stretch.length.max(least), jam.goes_left, leads_on));
        let (gain, ahead) = match veer {
            Some(way) => (way.gain, walk(way)),
            None if stretch.blocker.is_none() => (good, Leg::from_slice(leg)),
            None if stretch.length >= least => (stretch.length, shortened(from, leg, stretch.length)),
            None => (0.0, Leg::new()),
        };
        if gain >= good {
            jam.stuck_for = if pushes { PATIENCE } else { 0 };
            return Outcome { leg: ahead, wait: Wait::InAQueue };
        }
        jam.stuck_for = jam.stuck_for.saturating_add(self.scene.clock.length as u32);
        if wait == Wait::InAQueue {
            jam.stuck_for = jam.stuck_for.min(PATIENCE);
        }
        let goes_round = wait != Wait::InAQueue && !(pushes && wait == Wait::ToPush) && wish.stop != Some(Stop::Enemy);
        for is_left in [jam.goes_left, !jam.goes_left].into_iter().filter(|_| goes_round) {
            if jam.way_round < WAY_ROUND
                && let Some(way) = among.sidestep(goal, SIDESTEP * size, is_left, is_free)
            {
                // Turning back costs dearly, or it would pace up and down a corridor.
                let turning = if is_left != jam.goes_left && jam.way_round > 0.0 { WAY_ROUND / 3.0 } else { 0.0 };
                (jam.way_round, jam.goes_left) =
                    (jam.way_round + way.length.min(wish.stride) / size + turning, is_left);
                return Outcome { leg: walk(way), wait };
            }
        }
        Outcome { leg: ahead, wait }
    }

    /// One that has given up going round tries again when its target moves, when it has come a good way nearer, or when a place near it comes free.
    fn watch_for_a_place(&mut self, Blocked { me, wish, jam, .. }: &mut Blocked, wait: Wait) {
        let (Purpose::Chase(target, reach), Wait::ForAPlace(_) | Wait::ToPushIn) = (wish.purpose, wait) else { return };
        let Some(target) = self.scene.roster.get(target.id) else { return };
        let distance = me.position().distance(target.position());
        let is_next_in_line = distance <= reach + 4.0 * me.radius;
        let rivals = if is_next_in_line { self.count_rivals(target, reach) } else { jam.rivals };
        let has_come_nearer = jam.nearest == 0.0 || distance < jam.nearest - 3.0 * me.radius;
        let has_a_vacancy = rivals < std::mem::replace(&mut jam.rivals, rivals);
        if has_come_nearer || has_a_vacancy || target.drift().length() > me.radius {
            // The free place may be on the far side, whichever way it goes.
            jam.way_round = if has_a_vacancy { -WAY_ROUND } else { jam.way_round.min(0.0) };
        }
        if has_come_nearer || target.drift().length() > me.radius {
            (jam.pushes, jam.nearest) = (0, distance);
        }
    }
}
