//! One walker's turn.

use glam::Vec2;

use super::{
    Crowd, FittedLeg, Intent, Turn, Wish,
    obstacles::{Heed, Obstacles, Stretch},
    queue::{Force, Wait, is_far_larger},
    way::{AHEAD, Detour, Leg, SIDESTEPS, shortened, straight_to},
};
use crate::{
    base::{Millis, UnitId},
    index::{Disc, RosterEntry, discs, is_within_leash},
    unit::{Jam, Stop},
};

/// How many walkers may be letting another go first. It bounds the stack; a longer column has a gap for a step.
const LONGEST_CHAIN: u32 = 64;
/// How long it gets nowhere, in milliseconds, before it pushes with each [`Force`].
const PATIENCE: u16 = 500;
const SHOVES_AFTER: u16 = 1000;
const DESPERATION: u16 = 4000;
/// How long it tries for a place beside a target that stands still, before it just waits for one.
const LONGEST_TRY: u16 = 8000;
/// In its own radii: how far ahead it looks at least, how long a sidestep is, and how far it goes round a crowd in all.
const HORIZON: f32 = 3.5;
const SIDESTEP: f32 = 2.5;
const WAY_ROUND: f32 = 18.0;
/// How far one that could not move in the last step looks at first, in its own radii.
const GLANCE: f32 = 0.8;
/// What it counts as to turn back, so that it does not pace up and down for long.
const TURNING_BACK: f32 = WAY_ROUND / 3.0;
/// How far it walks freely before it forgets a jam, in its radii.
const FREE_RUN: f32 = 10.0;
/// The longest leg through a crowd of smaller bodies, in its radii, so that those have time to make room.
const WADE: f32 = 0.5;
/// The share of its horizon that it must gain, or it would rather go round; and of its radius, or it would rather stand.
const GOOD_GAIN: f32 = 0.3;
const LEAST_GAIN: f32 = 0.25;

/// A walker whose turn it is.
#[derive(Clone, Copy)]
struct SolidWalker<'a> {
    me: &'a RosterEntry,
    wish: &'a Wish,
    leg: &'a [Vec2],
    jam: Jam,
    /// Its radius, or a small length if it has no width.
    size: f32,
    /// How far it looks for a way.
    horizon: f32,
    /// Whether it only wants to know if it must go on standing.
    is_a_glance: bool,
}

/// A centre and a radius.
type Circle = (Vec2, f32);

impl SolidWalker<'_> {
    /// Where its leg and any veer from it lie.
    fn view_circle(&self) -> Circle {
        if self.leg.len() != 1 {
            return (self.wish.from, self.horizon);
        }
        (self.wish.from + self.wish.way * AHEAD.0 * self.horizon, AHEAD.1 * self.horizon)
    }

    fn view_holds_its_sidesteps(&self) -> bool {
        let (centre, radius) = self.view_circle();
        let hindmost = self.wish.from + SIDESTEPS[2].rotate(self.wish.way) * SIDESTEP * self.size;
        hindmost.distance_squared(centre) <= radius * radius
    }

    /// One free leg may only lead back to where it was, so it takes a few to forget a jam.
    fn jam_after_a_free_leg(&self) -> Option<Jam> {
        let free_run = self.wish.jam?.free_run + self.wish.from.distance(*self.leg.last()?) / self.size;
        // One that has paced to and fro must come to push harder, though it is set back each time.
        let has_paced = self.wish.intent == Intent::Other && self.jam.way_round >= WAY_ROUND;
        let stuck_for = if has_paced { self.jam.stuck_for } else { 0 };
        (free_run < FREE_RUN).then_some(Jam { free_run, stuck_for, ..self.jam })
    }
}

/// What a walker makes of the bodies round it.
struct WalkChoice {
    /// The leg that it takes if its own is not free, which may be empty.
    instead: Option<Leg>,
    wait: Wait,
    jam: Option<Jam>,
    /// Whether it has pushed, or has not seen every body.
    may_overlap: bool,
}

impl Crowd<'_, '_, '_> {
    /// `chain` is how many walkers wait for this one.
    pub(super) fn decide(&mut self, id: UnitId, chain: u32) {
        let (Some(Turn::ToCome), Some(me)) = (self.walkers.turn(id), self.scene.roster.present(id)) else { return };
        let Some(wish) = self.walkers.wish(id).copied() else { return };
        let leg = match wish.straight_to {
            Some(end) => straight_to(end),
            None => self.movers.get(me.who.entity).map(|(_, (movement, ..))| movement.leg().into()).unwrap_or_default(),
        };
        let size = me.radius.max(0.1 * self.scene.scale);
        let (jam, horizon) = (wish.jam.unwrap_or_default(), wish.stride.max(HORIZON * size));
        let walker = SolidWalker { me, wish: &wish, leg: &leg, jam, size, horizon, is_a_glance: false };
        self.walkers.set_turn(id, Turn::Deciding);

        // Much of a packed crowd goes on standing, which the bodies that all but touch each are enough to show.
        let at_a_glance = (jam.stuck_for > 0 && me.is_still())
            .then(|| self.choose(SolidWalker { is_a_glance: true, ..walker }, chain));
        let WalkChoice { instead, wait, jam, may_overlap } = match at_a_glance {
            Some(choice) if choice.instead.as_ref().is_some_and(Leg::is_empty) => choice,
            _ => self.choose(walker, chain),
        };

        self.walkers.set_turn(id, Turn::Decided(wait));
        let end = instead.as_ref().unwrap_or(&leg).last().copied();
        if let Some(at) = end {
            self.bodies.put(me.site, Disc { id, at, radius: me.radius });
        }
        if may_overlap || self.walkers.obstacles.crowd(end.unwrap_or(wish.from)) {
            self.look_for_overlaps(id);
        }
        if instead.is_some() || jam.is_some() {
            self.walkers.set_fitted_leg(id, FittedLeg { instead, jam });
        }
    }

    /// Its choice, once those in its way have gone first.
    fn choose(&mut self, mut walker: SolidWalker, chain: u32) -> WalkChoice {
        let SolidWalker { me, wish, leg, .. } = walker;
        let (stretch, cause, is_whole) = loop {
            let is_whole = self.look_at(&walker, walker.view_circle());
            let stretch = self.walkers.obstacles.along(leg);
            let cause = stretch.blocker.and_then(|blocker| self.cause_of_wait(&walker, blocker));
            match cause.filter(|&cause| chain < LONGEST_CHAIN && matches!(self.walkers.turn(cause), Some(Turn::ToCome)))
            {
                Some(first) => self.decide(first, chain + 1),
                None => break (stretch, cause, is_whole),
            }
        };
        let Some(blocker) = cause.or(stretch.blocker) else {
            let jam = walker.jam_after_a_free_leg();
            return WalkChoice { instead: None, wait: Wait::InAQueue, jam, may_overlap: !is_whole };
        };

        let mut wait = cause.map_or(Wait::ToPush, |cause| self.wait_behind(me, wish, walker.jam, cause));
        self.watch_for_a_place(&mut walker, wait);
        let (mut instead, mut pushes) = (Leg::new(), false);
        if matches!(wait, Wait::ForAPlace(_) | Wait::ToPushIn) && walker.jam.tried_for == LONGEST_TRY {
            wait = Wait::ForAPlace(0.0);
        } else {
            pushes = self.push(&mut walker, wait, blocker);
            let is_small = |other: Disc| is_far_larger(me.radius, other.radius);
            let wades = match wait {
                Wait::ToPushIn => pushes && self.bodies.get(blocker).is_some_and(is_small),
                _ => pushes && wait != Wait::ToPush,
            };
            instead = self.get_round(&mut walker, stretch, &mut wait, pushes);
            if wades {
                instead = shortened(wish.from, &instead, WADE * walker.size);
            }
        }
        let jam = Some(Jam { free_run: 0.0, ..walker.jam });
        WalkChoice { instead: Some(instead), wait, jam, may_overlap: pushes || !is_whole }
    }

    /// Takes the bodies that it could touch from inside a circle for its obstacles, and says whether that is all of them.
    fn look_at(&mut self, walker: &SolidWalker, circle: Circle) -> bool {
        let (centre, radius) = if walker.is_a_glance { (walker.wish.from, GLANCE * walker.size) } else { circle };
        let (&SolidWalker { me, wish, .. }, obstacles) = (walker, &mut self.walkers.obstacles);
        // A chaser aims at where a player is heading, which is for the chase to judge.
        let runs_ahead = match wish.intent {
            Intent::Chase(target, _) => self.scene.roster.get(target).filter(|it| !it.driven && !it.is_still()),
            Intent::Flee | Intent::Other => None,
        };
        let ignored = [me.who.id, runs_ahead.unwrap_or(me).who.id];
        let is_whole = self.bodies.near(me.site, (centre, radius + me.radius), ignored, &mut obstacles.discs);
        obstacles.arrange(wish.from, me.radius);
        is_whole
    }

    fn relax(&mut self, heed: impl Fn(&Self, &Disc) -> Heed) {
        let mut obstacles: Obstacles = std::mem::take(&mut self.walkers.obstacles);
        obstacles.relax(|disc| heed(self, disc));
        self.walkers.obstacles = obstacles;
    }

    /// The first body on its leg that is not itself waiting for this walker. With none it must push, or all would wait for ever.
    fn cause_of_wait(&mut self, walker: &SolidWalker, blocker: UnitId) -> Option<UnitId> {
        let waits = |crowd: &Self, other| crowd.waits_in_turn(walker.me, walker.wish.intent, other);
        if !waits(self, blocker) {
            return Some(blocker);
        }
        self.relax(|crowd, other| if waits(crowd, other.id) { Heed::None } else { Heed::Whole });
        let cause = self.walkers.obstacles.along(walker.leg).blocker;
        self.walkers.obstacles.arrange(walker.wish.from, walker.me.radius);
        cause
    }

    /// Has a walker that has waited long enough take less notice of some bodies, and says whether it does.
    fn push(&mut self, walker: &mut SolidWalker, wait: Wait, blocker: UnitId) -> bool {
        let SolidWalker { me, wish, jam, horizon, .. } = *walker;
        let force = match jam.stuck_for {
            ..PATIENCE => return false,
            DESPERATION.. if wait == Wait::ToPush => Force::Desperate,
            SHOVES_AFTER.. => Force::Shove,
            _ => Force::Squeeze,
        };
        if matches!(wait, Wait::ForAPlace(_)) && jam.way_round < WAY_ROUND {
            // On its way round one of its own size it does not stop for the small.
            let is_small = |other: &Disc| is_far_larger(me.radius, other.radius);
            let wades = discs::all(&self.walkers.obstacles.discs).any(|(_, other)| is_small(&other));
            if wades {
                self.look_at(walker, (wish.from, horizon));
                self.relax(
                    |crowd, other| {
                        if is_small(other) { crowd.heed(me, wish, other.id, force, other) } else { Heed::Whole }
                    },
                );
            }
            return wades;
        }
        if !matches!(wait, Wait::ToPush | Wait::ToPushIn) {
            return false;
        }
        walker.jam.pushes += u8::from(wait == Wait::ToPushIn);
        self.look_at(walker, (wish.from, horizon));
        self.relax(|crowd, other| crowd.heed(me, wish, blocker, force, other));
        true
    }

    /// The leg that it takes instead of its own.
    fn get_round(&mut self, walker: &mut SolidWalker, mut stretch: Stretch, wait: &mut Wait, pushes: bool) -> Leg {
        let SolidWalker { me, wish, leg, size, horizon, ref mut jam, .. } = *walker;
        let (from, obstacles) = (wish.from, &mut self.walkers.obstacles);
        if pushes {
            stretch = obstacles.along(leg);
        }
        // Beside a corner the line to the goal is no guide, so it heads for the end of its leg, and keeps that in view.
        let goal = if let [_, .., end] = *leg { end } else { wish.heads_for };
        let map = self.scene.map;
        let can_walk = |from, to| map.is_none_or(|map| me.body(map).can_walk(from, to));
        let is_free = |to| is_within_leash(wish.leash, from, to) && can_walk(from, to);
        let leads_on = |to| is_free(to) && (leg.len() == 1 || can_walk(to, goal));
        let distance = from.distance(goal);
        let (good, least) = (GOOD_GAIN * horizon.min(distance), (LEAST_GAIN * size).min(0.5 * distance));
        let walk = |way: Detour| straight_to(from + way.direction * way.length.min(wish.stride));

        // One that has paced to and fro keeps to its leg, and pushes if it must.
        let may_veer = stretch.blocker.is_some() && (*wait != Wait::ToPush || jam.way_round < WAY_ROUND);
        let was_tried = matches!(*leg, [end] if from.distance(end) >= 0.999 * horizon.min(distance));
        let to_beat = stretch.length.max(least);
        let (gain, ahead) = match may_veer
            .then(|| obstacles.veer(goal, horizon, to_beat, (jam.goes_left, was_tried), leads_on))
            .flatten()
        {
            Some(way) => (way.gain, walk(way)),
            None if stretch.blocker.is_none() => (good, Leg::from_slice(leg)),
            None if stretch.length >= least => (stretch.length, shortened(from, leg, stretch.length)),
            None => (0.0, Leg::new()),
        };
        let turns_back = |&to: &Vec2| (to - from).normalize_or_zero().dot(me.drift().normalize_or_zero()) < -0.7;
        if *wait == Wait::ToPush && ahead.first().is_some_and(turns_back) {
            jam.way_round += TURNING_BACK;
        }
        if gain >= good {
            // With short legs it takes several to get past, all with the same force.
            let goes_on_with = if wish.stride < horizon { DESPERATION - 1 } else { PATIENCE };
            (jam.stuck_for, *wait) = (if pushes { jam.stuck_for.min(goes_on_with) } else { 0 }, Wait::InAQueue);
            return ahead;
        }
        let longest = if *wait == Wait::InAQueue { PATIENCE } else { DESPERATION };
        jam.stuck_for = (Millis::from(jam.stuck_for) + self.scene.clock.length).min(longest.into()) as u16;

        let keeps_its_place =
            *wait == Wait::InAQueue || pushes && *wait == Wait::ToPush || wish.stop == Some(Stop::Enemy);
        if keeps_its_place || jam.way_round >= WAY_ROUND {
            return ahead;
        }
        // One that pushes has looked all round already.
        if !pushes && !walker.is_a_glance && !walker.view_holds_its_sidesteps() {
            self.look_at(walker, (from, SIDESTEP * size));
        }
        let jam = &mut walker.jam;
        for is_left in [jam.goes_left, !jam.goes_left] {
            if let Some(way) = self.walkers.obstacles.sidestep(goal, SIDESTEP * size, is_left, is_free) {
                let turning = if is_left != jam.goes_left && jam.way_round > 0.0 { TURNING_BACK } else { 0.0 };
                jam.way_round += way.length.min(wish.stride) / size + turning;
                jam.goes_left = is_left;
                return walk(way);
            }
        }
        ahead
    }

    /// One that has given up going round tries again when its target moves, when it has come a good way nearer, or when a place near it comes free.
    fn watch_for_a_place(&mut self, SolidWalker { me, wish, jam, .. }: &mut SolidWalker, wait: Wait) {
        let (Intent::Chase(target, reach), Wait::ForAPlace(_) | Wait::ToPushIn) = (wish.intent, wait) else { return };
        let Some(target) = self.scene.roster.get(target) else { return };
        let distance = me.position().distance(target.position());
        let is_next_in_line = distance <= reach + 4.0 * me.radius;
        let rivals = if is_next_in_line { self.count_rivals(target, reach) } else { jam.rivals };
        let has_come_nearer = jam.nearest == 0.0 || distance < jam.nearest - 3.0 * me.radius;
        let has_a_vacancy = rivals < std::mem::replace(&mut jam.rivals, rivals);
        // While it tries, it may itself have shoved a small one out of reach, which is no reason to try for longer.
        if has_a_vacancy && jam.tried_for == LONGEST_TRY {
            jam.tried_for = 0;
        }
        jam.tried_for = (Millis::from(jam.tried_for) + self.scene.clock.length).min(LONGEST_TRY.into()) as u16;
        if has_come_nearer || has_a_vacancy || target.drift().length() > me.radius {
            // The free place may be on the far side, whichever way it goes.
            jam.way_round = if has_a_vacancy { -WAY_ROUND } else { jam.way_round.min(0.0) };
        }
        if has_come_nearer || target.drift().length() > me.radius {
            (jam.pushes, jam.tried_for, jam.nearest) = (0, 0, distance);
        }
    }
}
