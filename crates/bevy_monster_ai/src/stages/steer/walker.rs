//! Getting somewhere: straight, by steering or by a route.

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::Vec2;
use monster_nav::{Grid, Trip, steer};

use super::{Ask, Finding, Plans, formation::Formations, walks::Foresight};
use crate::{
    base::Millis,
    events::Report,
    index::{Actor, RosterEntry, Scene, Senses, Wake, is_within_leash},
    unit::{Barred, BattleMove, Pursuit, Stop},
    world::Places,
};

/// How long a failed search is believed while the goal and the map stay as they are.
const RETRY_AFTER: Millis = 2000;
/// How long steering may gain nothing before the goal counts as out of reach.
const FRUITLESS: Millis = 5000;
/// The longest way round by one turn, against the straight line, that is not worth a search.
const SHORT_DETOUR: f32 = 1.1;
/// The widest crowd round a goal that counts as the goal, in the walker's radii, and the share of its ground that bodies fill.
const WIDEST_CROWD: f32 = 40.0;
const FULL: f64 = 0.3;
/// How far one that has stopped in a crowd may be pushed back and still stay, in its radii.
const ROOM_MADE: f32 = 4.0;

/// How a plan went.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub pursuit: Pursuit,
    /// Why it stands, if it has no leg.
    pub stop: Option<Stop>,
    /// Whether it has asked for a place, and plans again in this step.
    pub deferred: bool,
    /// When it next needs a plan.
    pub wake: Wake,
}

impl Progress {
    pub(super) const IDLE: Self = Self::new(Pursuit::None, None);
    pub(super) const ON_THE_WAY: Self = Self::new(Pursuit::Reachable, None);
    pub(super) const IN_RANGE: Self = Self::new(Pursuit::Reachable, Some(Stop::Enemy));
    pub(super) const UNREACHABLE: Self = Self::new(Pursuit::Unreachable, Some(Stop::Unreachable));

    pub(super) const fn new(pursuit: Pursuit, stop: Option<Stop>) -> Self {
        Self { pursuit, stop, deferred: false, wake: Wake::NextStep }
    }

    /// It stands with nothing to do, and every plan until `wake` would end as this one.
    pub(super) const fn resting(wake: Wake) -> Self {
        Self { wake, ..Self::IDLE }
    }

    /// Unlike a leg of steering that gains nothing, this will not get better by walking on.
    pub(super) fn is_hopeless(self) -> bool {
        self.pursuit == Pursuit::Unreachable && self.stop.is_some()
    }
}

/// What all plans of a step share.
#[derive(SystemParam)]
pub(crate) struct Shared<'w, 's> {
    pub(super) senses: Senses<'w, 's>,
    pub(super) places: ResMut<'w, Places>,
    pub(super) formations: ResMut<'w, Formations>,
}

pub(super) struct Planner<'a> {
    pub scene: &'a Scene<'a>,
    pub shared: &'a Shared<'a, 'a>,
    /// Whether these are the first plans of the step. Only those may ask for a place.
    pub first: bool,
}

/// One unit planning one leg.
pub(super) struct Walker<'a> {
    pub scene: &'a Scene<'a>,
    pub me: Actor<'a>,
    pub movement: &'a mut BattleMove,
    pub out: &'a mut Plans,
    /// Its position, moved clear of the walls if physics has pressed it against one.
    pub from: Vec2,
    /// The longest that the leg may be.
    pub length: f32,
    /// How near counts as there.
    pub slack: f32,
    /// Whether its route is searched for before those of units at peace.
    pub in_combat: bool,
    /// The end of its leg's line.
    pub heads_for: Vec2,
    /// Whether it stands because bodies have taken its goal.
    is_crowded_out: bool,
    physics: bool,
    /// Whether this plan keeps its route.
    pub routed: bool,
    pub foresight: Foresight,
}

impl<'a> Walker<'a> {
    #[inline(always)]
    pub(super) fn new(
        scene: &'a Scene<'a>,
        me: Actor<'a>,
        movement: &'a mut BattleMove,
        length: f32,
        physics: bool,
        out: &'a mut Plans,
    ) -> Self {
        let from = if physics { scene.fit(me.position, me.kind) } else { me.position };
        // Physics never lands a body exactly.
        let slack = if physics { me.kind.radius.max(scene.tolerance) } else { scene.tolerance };
        Self {
            scene,
            me,
            movement,
            out,
            from,
            length,
            slack,
            in_combat: false,
            heads_for: from,
            is_crowded_out: false,
            physics,
            routed: false,
            foresight: Foresight::OneLeg,
        }
    }

    pub(super) fn report(&mut self, report: impl Into<Report>) {
        self.out.findings.push((self.me.seen.who, Finding::Report(report.into())));
    }

    pub(super) fn is_at(&self, point: Vec2) -> bool {
        self.me.position.distance_squared(point) <= self.slack * self.slack
    }

    /// Whether it is at a place, or as near as the bodies that stand there let it come.
    pub(super) fn has_reached(&mut self, place: Vec2) -> bool {
        self.is_at(place) || self.is_crowded_out_of(place)
    }

    /// Whether it has met solid bodies, and those fill the ground between it and a place.
    pub(super) fn is_crowded_out_of(&mut self, place: Vec2) -> bool {
        let (me, roster) = (self.me, self.scene.roster);
        let gap = (me.position.distance(place) - me.kind.radius).max(0.0);
        if !self.scene.settings.solid || self.movement.jam.is_none() || gap > WIDEST_CROWD * me.kind.radius {
            return false;
        }
        let (has_stopped, mut filled) = (self.leeway() > 0.0, 0.0);
        // It does not stop for one that is only passing over the place.
        let is_on_it = |other: &RosterEntry, distance_squared: f32| {
            me.overlaps(other, distance_squared.sqrt()) && (has_stopped || other.is_still())
        };
        let (everyone, touch) = (roster.zone.factions(), me.kind.radius + roster.widest_near(place, me.kind.radius));
        if !roster
            .any_within(everyone, place, touch, |other, squared| other.who != me.seen.who && is_on_it(other, squared))
        {
            return false;
        }
        roster.within(everyone, place, gap.max(touch), |other, distance_squared| {
            if other.who != me.seen.who && (distance_squared <= gap * gap || is_on_it(other, distance_squared)) {
                // Sums of whole numbers do not depend on their order.
                filled += f64::from(other.radius / self.scene.tolerance).powi(2).round();
            }
        });
        let gap = (gap - self.leeway()).max(0.0);
        let is_full = filled >= FULL * f64::from(gap / self.scene.tolerance).powi(2);
        if is_full {
            self.stay_in_the_crowd();
        }
        is_full
    }

    /// Has one that has met solid bodies remember that it stopped among them.
    pub(super) fn stay_in_the_crowd(&mut self) {
        if let Some(jam) = &mut self.movement.jam {
            (jam.was_crowded_out, self.is_crowded_out) = (true, true);
        }
    }

    /// How much further from its goal it is content. One that had to make room where it stopped would come back for ever.
    pub(super) fn leeway(&self) -> f32 {
        if self.movement.jam.as_ref().is_some_and(|jam| jam.was_crowded_out) {
            ROOM_MADE * self.me.kind.radius
        } else {
            0.0
        }
    }

    pub(super) fn leash_holds(&self, point: Vec2) -> bool {
        is_within_leash(self.me.leash, self.from, point)
    }

    #[inline(always)]
    pub(super) fn is_free(&self, from: Vec2, to: Vec2) -> bool {
        self.leash_holds(to) && self.scene.can_walk(from, to, self.me.kind)
    }

    /// Walks towards a point that it has a free line to.
    #[inline(always)]
    pub(super) fn go_straight(&mut self, to: Vec2) {
        let distance = self.from.distance(to);
        self.heads_for = to;
        if distance > 0.0 && self.length > 0.0 {
            let part = self.from + (to - self.from) * (self.length / distance);
            self.movement.head_for(if distance <= self.length { to } else { part });
        }
    }

    /// How any plan goes for a monster that has no speed.
    pub(super) fn immobile(&self) -> Option<Progress> {
        (self.length <= 0.0).then_some(Progress::new(Pursuit::Unreachable, Some(Stop::Immobile)))
    }

    pub(super) fn go_to(&mut self, point: Vec2) -> Progress {
        self.travel(Some(point), point, |walker| walker.trip_to(point))
    }

    pub(super) fn trip_to(&self, point: Vec2) -> Trip {
        self.me.trip(self.from, point)
    }

    /// Goes straight to `aim` if it can, and otherwise makes `trip`, which is to or near `goal`.
    #[inline(always)]
    pub(super) fn travel(&mut self, aim: Option<Vec2>, goal: Vec2, trip: impl FnOnce(&Self) -> Trip) -> Progress {
        if let Some(immobile) = self.immobile() {
            return immobile;
        }
        if let Some(aim) = aim.filter(|&aim| self.is_free(self.from, aim)) {
            self.go_straight(aim);
            return Progress::ON_THE_WAY;
        }
        self.go_round(aim, goal, trip(self))
    }

    /// As [`Self::travel`], when there is no going straight.
    #[inline(never)]
    fn go_round(&mut self, aim: Option<Vec2>, goal: Vec2, trip: Trip) -> Progress {
        let Some(map) = self.scene.map else { return Progress::UNREACHABLE };
        self.routed = true;
        let toward = aim.unwrap_or(goal);
        if self.me.kind.def.as_ref().is_some_and(|def| def.body.steer_only) {
            return self.steer_alone(toward, goal);
        }

        let (now, version) = (self.scene.clock.now, self.scene.routes.map_version);
        let failed = self.movement.itinerary_mut().path.failed.is_some_and(|Barred { at, time, map_version }| {
            map_version == version && now < time + RETRY_AFTER && at.distance(goal) < map.cell_size()
        });
        if failed || !self.scene.routes.router.may_reach(map, &trip) {
            return Progress::UNREACHABLE;
        }
        if let Some(asked_for) = self.follow_route(map) {
            // A far goal may drift a good way before the first part of the route stops being the right one.
            if asked_for.distance(goal) > map.cell_size().max(self.from.distance(goal) / 4.0) {
                self.ask(goal, trip);
            }
            return Progress::ON_THE_WAY;
        }
        let turned = self.steer(toward);
        if let (Some(aim), Some((corner, 1))) = (aim, turned)
            && self.from.distance(corner) + corner.distance(aim) <= SHORT_DETOUR * self.from.distance(aim)
            && self.is_free(corner, aim)
        {
            return Progress::ON_THE_WAY;
        }
        self.ask(goal, trip);
        Progress::new(Pursuit::Waiting, None)
    }

    fn ask(&mut self, goal: Vec2, trip: Trip) {
        self.movement.itinerary_mut().path.asked = Some(goal);
        self.out.asks.push((self.me.seen.who, Ask::Route(trip, self.in_combat)));
    }

    /// Walks a leg of its route, and returns the goal that the route was asked for.
    fn follow_route(&mut self, map: &Grid) -> Option<Vec2> {
        let (mut route, goal) = self.movement.itinerary_mut().path.route.take()?;
        let movement = &mut *self.movement;
        let follows =
            route.follow_as(self.me.kind.body(map), self.from, self.length, |point| movement.extend_leg(point));
        // Home may have moved since the search. The slack allows for rounding on the very edge of the leash.
        let inside = |point: &Vec2| self.leash_holds(point.move_towards(self.movement.home, self.scene.tolerance));
        if !follows
            || self.movement.leg_end().is_none_or(|end| end == self.from)
            || !self.movement.leg().iter().all(inside)
        {
            self.movement.clear_leg();
            return None;
        }
        self.heads_for = route.points().next().unwrap_or(self.movement.end);
        self.movement.itinerary_mut().path.route = Some((route, goal));
        Some(goal)
    }

    /// Takes one leg by the 45° rule, and returns its end and how many turns it took.
    pub(super) fn steer(&mut self, toward: Vec2) -> Option<(Vec2, u8)> {
        self.steer_to_a_place(toward, |_| true)
    }

    /// As [`Self::steer`], but it turns on until the leg's end `will_do`.
    pub(super) fn steer_to_a_place(&mut self, toward: Vec2, will_do: impl Fn(Vec2) -> bool) -> Option<(Vec2, u8)> {
        let mut side = self.movement.itinerary_mut().path.side;
        let steered =
            steer(self.from, toward, self.length, &mut side, |from, to| will_do(to) && self.is_free(from, to))?;
        self.movement.itinerary_mut().path.side = side;
        self.movement.head_for(steered.to);
        self.heads_for = steered.to;
        Some((steered.to, steered.turns))
    }

    /// With no route to go by, only a clear line shows that the goal can be reached. Until then a leg that ends nearer
    /// than ever before gives it more time, and any other counts against it.
    fn steer_alone(&mut self, toward: Vec2, goal: Vec2) -> Progress {
        let Some((end, _)) = self.steer(toward) else { return Progress::new(Pursuit::Unreachable, Some(Stop::Stuck)) };
        let (nearest, distance) = (&mut self.movement.itinerary_mut().path.nearest, end.distance(goal));
        match *nearest {
            Some((best, since)) if distance > best - 0.01 * self.length => {
                if self.scene.clock.now < since + FRUITLESS {
                    return Progress::new(Pursuit::Unreachable, None);
                }
                *nearest = None;
                self.movement.clear_leg();
                Progress::UNREACHABLE
            }
            _ => {
                *nearest = Some((distance, self.scene.clock.now));
                Progress::new(Pursuit::Waiting, None)
            }
        }
    }

    /// Applies what holds whatever the plan was. A unit that a root or a cast will `hold` still plans, so that its
    /// leash runs as anyone's.
    #[inline(always)]
    pub(super) fn finish(
        &mut self,
        mut progress: Progress,
        target: Option<&RosterEntry>,
        hold: Option<Stop>,
    ) -> Progress {
        if let Some(itinerary) = self.movement.itinerary.as_mut().filter(|_| !self.routed && !progress.deferred) {
            itinerary.path.route = None;
            itinerary.path.nearest = None;
        }
        if !self.movement.has_leg() {
            self.movement.was_blocked = false;
            // One that has asked for a route is still in the same jam when it plans again.
            let has_asked = self.movement.itinerary.as_ref().is_some_and(|itinerary| itinerary.path.asked.is_some());
            if !self.is_crowded_out && !has_asked {
                self.movement.jam = None;
            }
            return progress;
        }
        if hold.is_some() {
            self.movement.clear_leg();
            progress.stop = hold;
        } else if self.physics {
            // One velocity has to last the whole step, so the leg ends where it would first have to turn.
            let leg = self.movement.leg();
            let end = leg.iter().rev().copied().find(|&point| self.is_free(self.from, point)).unwrap_or(leg[0]);
            self.movement.head_for(end);
            if self.movement.was_blocked {
                progress.stop = Some(Stop::Held);
                if !target.is_some_and(|target| self.scene.can_strike(&self.me, target)) {
                    progress.pursuit = if self.queues(end) { Pursuit::Waiting } else { Pursuit::Unreachable };
                }
            }
        }
        progress
    }

    /// Whether an ally's body is in its way.
    fn queues(&self, toward: Vec2) -> bool {
        let me = &self.me;
        let range = 1.2 * (me.kind.radius + self.scene.roster.widest_near(me.position, me.kind.radius));
        self.scene.roster.any_within(me.seen.allies(), me.position, range, |ally, distance_squared| {
            let ahead = (ally.position() - me.position).dot(toward - me.position) > 0.0;
            ahead && distance_squared.sqrt() <= 1.2 * me.touch(ally)
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Map, Order, Plane, game::trial::Trial};
    use glam::Vec2;

    #[test]
    fn a_walker_goes_round_a_wall() {
        let mut trial = Trial::plain("aggressive: false");
        trial.lay(Map::from_rows(["........", "...#....", "...#...."], Plane::Xy).unwrap());
        trial.order(Order::move_to(trial.monster, Vec2::new(7.5, 0.5)));
        trial.run(12);
        assert_eq!(trial.position(), Vec2::new(7.5, 0.5));
    }
}
