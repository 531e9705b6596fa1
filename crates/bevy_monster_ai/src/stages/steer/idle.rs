//! Moving outside a fight: errands, going home, following a master, wandering and patrolling.

use glam::Vec2;

use super::{
    Finding,
    walker::{Progress, Walker},
    walks::Foresight,
};
use crate::{
    base::{Purpose, Reason},
    events::Arrived,
    index::{RosterEntry, Wake},
    tables::Idle,
    unit::{Pursuit, Stop},
    world::GroundFields,
};

/// A wanderer's pace, against its full speed.
const STROLL: f32 = 0.5;
/// How long a wanderer rests between strolls, in milliseconds.
pub(super) const REST: (u32, u32) = (2000, 6000);
/// A summon sets off when its master is this far, and stops at half of it; table units between their bodies.
const FOLLOW_GAP: f32 = 2.0;

/// The golden angle. However often it is repeated, it spreads the results evenly round a circle.
pub(super) const GOLDEN_TURN: Vec2 = Vec2::new(-0.737_368_9, 0.675_490_3);

impl Walker<'_> {
    pub(super) fn fit(&self, point: Vec2) -> Vec2 {
        self.scene.fit(point, self.me.kind)
    }

    /// A move that the game ordered. Where it ends becomes its home.
    pub(super) fn run_errand(&mut self, errand: Vec2) -> Progress {
        if self.walks_on() {
            return Progress::new(Pursuit::Waiting, None);
        }
        let (who, place) = (self.me.seen.who, self.fit(errand));
        self.me.leash = None;
        let mut stop = None;
        if self.has_reached(place) {
            self.report(Arrived { entity: who.entity, position: self.me.position });
        } else {
            let progress = self.walk_to(place);
            stop = progress.stop;
            if !progress.is_hopeless() {
                return Progress::new(Pursuit::Waiting, stop);
            }
            stop = Some(Stop::Unreachable);
        }
        self.movement.home = self.me.position;
        self.movement.end_errand();
        Progress::new(Pursuit::Waiting, stop)
    }

    /// `may_end` is false in the step in which it turned back, so that the game can see that state.
    pub(super) fn go_home(&mut self, fields: &GroundFields, may_end: bool) -> Progress {
        if self.walks_on() {
            return Progress::ON_THE_WAY;
        }
        let home = self.fit(self.movement.home);
        if self.is_at(home) {
            return Progress::IDLE;
        }
        if self.is_crowded_out_of(home) || self.is_sheltered_from_home(fields) {
            self.out.findings.extend(may_end.then_some((self.me.seen.who, Finding::Home(Reason::ArrivedHome))));
            return Progress::IDLE;
        }
        // One that was thrown out of its leash may need a way round that leads further out first.
        let inside = |&(centre, track): &(Vec2, f32)| centre.distance(self.from).max(centre.distance(home)) <= track;
        self.me.leash = self.me.leash.filter(inside);
        let progress = self.walk_to(home);
        if may_end && progress.is_hopeless() {
            self.out.findings.push((self.me.seen.who, Finding::Home(Reason::NoWayHome)));
        }
        progress
    }

    /// Each summon has a side of its own, so that they do not walk in one heap.
    fn place_beside(&self, master: &RosterEntry) -> Vec2 {
        let side = (0..self.me.seen.who.id.get() % 13).fold(Vec2::X, |side, _| GOLDEN_TURN.rotate(side));
        master.position() + side * (self.me.touch(master) + FOLLOW_GAP * self.scene.scale / 2.0)
    }

    /// Whether it is further from its master than its entry allows.
    pub(super) fn has_fallen_behind(&self, master: &RosterEntry) -> bool {
        self.me.kind.catch_up.is_some_and(|limit| self.is_further_than(limit, master))
    }

    /// Whether it is further from its master than a limit, and than the place that it would be put at.
    fn is_further_than(&self, limit: f32, master: &RosterEntry) -> bool {
        let nearest = self.me.touch(master) + FOLLOW_GAP * self.scene.scale;
        let is_far = |place: Vec2| {
            let is_walled_off = limit == 0.0 && !self.scene.is_open(self.me.position, place, self.me.kind.moves);
            is_walled_off || self.me.position.distance(place) > nearest.max(limit + self.slack)
        };
        // A swimmer whose master is inland can be put no nearer than the shore.
        is_far(master.position()) && is_far(self.fit(master.position()))
    }

    /// Asks to be put beside its master, on the master's side of any wall.
    pub(super) fn catch_up(&mut self, master: &RosterEntry) -> Progress {
        let (from, wanted) = (self.fit(master.position()), self.place_beside(master));
        let place = self.scene.map.map_or(wanted, |map| self.me.kind.body(map).walk_until_blocked(from, wanted));
        self.out.findings.push((self.me.seen.who, Finding::CatchUp(place)));
        Progress::IDLE
    }

    pub(super) fn follow(&mut self, master: &RosterEntry) -> Progress {
        let (touch, gap, at) = (self.me.touch(master), FOLLOW_GAP * self.scene.scale, master.position());
        if self.scene.in_range(&self.me, master, touch + gap + self.leeway()) || self.is_crowded_out_of(at) {
            self.stay_in_the_crowd();
            return Progress::resting(if self.movement.jam.is_some() { Wake::NextStep } else { Wake::ON_A_MOVE });
        }
        self.me.leash = None;
        let place = self.place_beside(master);
        let stop = if self.length > 0.0 && self.is_free(self.from, place) && self.scene.sees(place, at) {
            self.go_straight(place);
            None
        } else {
            let progress = self.approach(master, touch + gap / 2.0);
            let is_cut_off = progress.is_hopeless() && self.length > 0.0;
            if is_cut_off && self.me.kind.catch_up.is_some() && self.is_further_than(0.0, master) {
                return self.catch_up(master);
            }
            progress.stop
        };
        Progress::new(Pursuit::None, stop)
    }

    /// Goes to its place in a formation.
    pub(super) fn keep_place(&mut self, place: Vec2) -> Progress {
        self.me.leash = None;
        if self.has_reached(place) { Progress::IDLE } else { Progress::new(Pursuit::None, self.go_to(place).stop) }
    }

    pub(super) fn pass_time(&mut self) -> Progress {
        if self.walks_on() {
            return Progress::IDLE;
        }
        match *self.movement.idle() {
            Idle::Wander(radius) => self.wander(radius),
            Idle::Patrol(_) => Progress::new(Pursuit::None, self.patrol()),
            Idle::Stand | Idle::March(_) => self.stay_home(),
        }
    }

    /// Walks to a home that the game has moved, or that physics has pushed it from.
    fn stay_home(&mut self) -> Progress {
        let home = self.fit(self.movement.home);
        if self.is_at(home) {
            let facing = self.movement.itinerary.as_ref().and_then(|itinerary| itinerary.habits.facing);
            self.movement.heading = facing.or(self.me.kind.cone_edge.map(|_| Vec2::X)).unwrap_or(self.movement.heading);
            return Progress::resting(Wake::Never);
        }
        if self.is_crowded_out_of(home) {
            return Progress::IDLE;
        }
        self.me.leash = None;
        let progress = self.walk_to(home);
        let mut wake = Wake::NextStep;
        if progress.stop == Some(Stop::Unreachable) && self.may_wait_for_a_way_to(home) {
            // A change of the map wakes it.
            wake = Wake::next_step_if(self.movement.itinerary_mut().path.failed.is_some());
        } else if progress.is_hopeless() {
            self.movement.home = self.me.position;
        }
        Progress { wake, ..Progress::new(Pursuit::None, progress.stop) }
    }

    /// From beyond its leash it could fight nobody, one that only steers cannot tell when a door opens, and a wanderer has no post.
    fn may_wait_for_a_way_to(&self, home: Vec2) -> bool {
        home.distance(self.me.position) < self.me.kind.track
            && !matches!(self.movement.idle(), Idle::Wander(_))
            && self.me.kind.def.as_ref().is_some_and(|def| !def.body.steer_only)
    }

    fn wander(&mut self, radius: f32) -> Progress {
        let (now, home) = (self.scene.clock.now, self.movement.home);
        if self.me.position.distance(home) > radius + self.slack {
            return self.stay_home();
        }
        let mut dice = self.scene.dice(self.me.seen.who.id, Purpose::Wander);
        let itinerary = self.movement.itinerary_mut();
        let (stroll, is_new) = match itinerary.habits.stroll.take() {
            Some(stroll) => (stroll, false),
            None if itinerary.habits.rests_until <= now => (home + dice.in_disc() * radius, true),
            None => return Progress::resting(Wake::At(itinerary.habits.rests_until)),
        };
        if self.is_at(stroll) || self.movement.is_stuck() {
            let rests_until = now + dice.between(REST);
            self.movement.itinerary_mut().habits.rests_until = rests_until;
            return Progress::resting(Wake::At(rests_until));
        } else if self.stroll_to(stroll, is_new) {
            self.movement.walk.iter_mut().for_each(|walk| walk.is_a_habit = true);
            return Progress::new(Pursuit::None, self.immobile().and_then(|immobile| immobile.stop));
        }
        Progress::IDLE
    }

    /// Ambles towards a point, and says whether the way is free: all of it for a new one, and after that the next leg.
    pub(super) fn stroll_to(&mut self, point: Vec2, is_new: bool) -> bool {
        let is_checked_whole = is_new || matches!(self.foresight, Foresight::WholeWay { .. });
        let checked = if is_checked_whole { point } else { self.from.move_towards(point, self.length * STROLL) };
        let is_free = self.leash_holds(point) && self.scene.can_walk(self.from, checked, self.me.kind);
        if is_free {
            self.length *= STROLL;
            self.set_out(point, false);
            let goes_on = !self.movement.was_blocked;
            self.movement.itinerary_mut().habits.stroll = goes_on.then_some(point);
        }
        is_free
    }

    fn patrol(&mut self) -> Option<Stop> {
        self.me.leash = None;
        let point = |walker: &mut Self, advance: usize| {
            let itinerary = walker.movement.itinerary_mut();
            let Idle::Patrol(points) = &itinerary.habits.idle else { return None };
            itinerary.habits.patrol_index = (itinerary.habits.patrol_index + advance).checked_rem(points.len())?;
            let point = points[itinerary.habits.patrol_index];
            if advance > 0 {
                walker.movement.forget_chase();
            }
            Some(walker.fit(point))
        };
        let mut next = point(self, 0)?;
        if self.has_reached(next) {
            next = point(self, 1).filter(|&next| !self.is_at(next))?;
        }
        let stop = self.walk_the_round(next).stop;
        self.movement.walk.iter_mut().for_each(|walk| walk.is_a_habit = true);
        if stop == Some(Stop::Unreachable) {
            point(self, 1);
        }
        stop
    }
}

#[cfg(test)]
mod tests {
    use crate::{BattleMove, Monster, game::trial::Trial};
    use glam::Vec2;

    #[test]
    fn a_wanderer_moves_and_stays_within_its_radius() {
        let mut trial = Trial::plain("aggressive: false");
        let stroller = trial.spawn(Monster::new("ally").wander(3.0), 50.0, 0.0);
        let distances = [1; 60].map(|steps| {
            trial.run(steps);
            trial.get::<BattleMove>(stroller).position().distance(Vec2::new(50.0, 0.0))
        });
        assert!((1.0..=3.0).contains(&distances.into_iter().fold(0.0, f32::max)));
    }
}
