//! Planning a whole walk at once, for a unit that nothing is about to disturb.

use glam::Vec2;
use monster_nav::Grid;

use super::{
    idle::REST,
    walker::{Progress, Walker},
};
use crate::{
    base::{Dice, MonsterAiClock, MonsterAiSettings, Purpose},
    index::Wake,
    tables::Idle,
    unit::{BattleMove, KnownWays, LegShape, Motion, Unit, Walk},
};

/// How many places a stroller tries in one step.
const TRIES: u8 = 3;

/// How far ahead a unit may plan.
#[derive(Clone, Copy)]
pub(super) enum Foresight {
    OneLeg,
    /// A route is checked as a whole only when it is new. After that the unit has left it, or the map has changed, and either
    /// may happen in every step.
    WholeWay {
        has_a_new_route: bool,
    },
    /// It is on a walk that still holds, and has a leg of this shape from it.
    Continues(Walk, LegShape),
}

/// Has a unit that is at the end of its walk rest, or take up the next walk of its habit. Gives when it next needs this, or
/// `None` if its walk is over and it needs a plan.
#[inline]
pub(crate) fn keep_habit(
    unit: &Unit,
    moves: &mut BattleMove,
    map: Option<&Grid>,
    clock: &MonsterAiClock,
    settings: &MonsterAiSettings,
) -> Option<Wake> {
    // One with a cone of sight must look ahead before it turns.
    let walk = moves.walk.as_mut().filter(|walk| walk.is_a_habit && unit.kind.cone_edge.is_none())?;
    let itinerary = moves.itinerary.as_deref_mut()?;
    match itinerary.habits.idle {
        Idle::Wander(radius) if walk.goal.distance(moves.home) <= radius => {
            let mut dice = Dice::new(settings.seed, clock.step().get(), unit.who.id.get(), Purpose::Wander);
            if itinerary.habits.stroll.take().is_some() {
                (itinerary.habits.rests_until, moves.motion) = (clock.now + dice.between(REST), Motion::Idle);
            }
            if itinerary.habits.rests_until > clock.now {
                return Some(Wake::At(itinerary.habits.rests_until));
            }
            for _ in 0..TRIES {
                let goal = moves.home + dice.in_disc() * radius;
                let is_inside = !settings.leash || goal.distance(moves.home) <= unit.kind.track;
                if is_inside && map.is_none_or(|map| unit.kind.body(map).can_walk(moves.position, goal)) {
                    itinerary.habits.stroll = Some(goal);
                    break;
                }
            }
            let Some(goal) = itinerary.habits.stroll else { return Some(Wake::NextStep) };
            walk.goal = goal;
        }
        Idle::Patrol(ref points) => {
            let index = (itinerary.habits.patrol_index + 1).checked_rem(points.len())?;
            walk.goal = points[index];
            walk.is_routed = match map {
                Some(_) => itinerary.take_known_way(index, moves.position, walk.goal)?,
                None => false,
            };
            itinerary.habits.patrol_index = index;
        }
        _ => return None,
    }
    moves.set_out().then(|| {
        moves.motion = Motion::Moving;
        Wake::NextStep
    })
}

impl Walker<'_> {
    /// Keeps to the walk that it is on, if there is one.
    pub(super) fn walks_on(&mut self) -> bool {
        let Foresight::Continues(walk, shape) = self.foresight else { return false };
        (self.movement.walk, self.movement.shape, self.routed) = (Some(walk), shape, walk.is_routed);
        true
    }

    /// Sets out on a way that is known to be free. `is_routed` if that is its route.
    pub(super) fn set_out(&mut self, goal: Vec2, is_routed: bool) {
        if let Foresight::WholeWay { .. } = self.foresight {
            let walk = Walk {
                goal,
                corner: goal,
                stride: self.length,
                full_stride: self.length,
                is_routed,
                carries_home: false,
                is_a_habit: false,
            };
            self.routed = is_routed;
            self.movement.walk = Some(walk);
            self.movement.set_out();
        } else {
            self.go_straight(goal);
        }
    }

    /// As [`Self::go_to`], but it plans the whole way if it can.
    pub(super) fn walk_to(&mut self, point: Vec2) -> Progress {
        let Foresight::WholeWay { has_a_new_route } = self.foresight else { return self.go_to(point) };
        if has_a_new_route && self.straighten_route_to(point) {
            self.set_out(point, true);
        } else if self.is_free(self.from, point) {
            self.set_out(point, false);
        } else {
            return self.travel(None, point, |walker| walker.trip_to(point));
        }
        Progress::ON_THE_WAY
    }

    fn straighten_route_to(&mut self, point: Vec2) -> bool {
        let route = self.movement.itinerary_mut().path.route.as_mut().filter(|(_, goal)| *goal == point);
        let is_free = route
            .zip(self.scene.map)
            .is_some_and(|((route, _), map)| route.straighten(self.me.kind.body(map), self.from));
        is_free
            && self.movement.route().last() == Some(point)
            && self.movement.route().all(|corner| self.leash_holds(corner))
    }

    /// As [`Self::walk_to`] for the next point of its patrol, by the way that it went on the last round.
    pub(super) fn walk_the_round(&mut self, point: Vec2) -> Progress {
        let (from, map_version) = (self.from, self.scene.routes.map_version);
        let itinerary = self.movement.itinerary_mut();
        let index = itinerary.habits.patrol_index;
        itinerary.habits.known_ways.take_if(|known| known.map_version != map_version);
        if let Foresight::WholeWay { .. } = self.foresight
            && let Some(is_routed) = itinerary.take_known_way(index, from, point)
        {
            self.set_out(point, is_routed);
            return Progress::ON_THE_WAY;
        }
        // One that has been put off that way can mostly rejoin it.
        if let Some(&[start, ..]) = itinerary.known_way(index).filter(|_| itinerary.path.route.is_none()) {
            itinerary.take_known_way(index, start, point);
        }
        let progress = self.walk_to(point);
        if let (Some(walk), Some(_)) = (self.movement.walk, self.scene.map) {
            let itinerary = self.movement.itinerary_mut();
            let route = itinerary.path.route.as_ref().filter(|_| walk.is_routed);
            let corners = route.map_or(std::slice::from_ref(&point), |(route, _)| route.to_parts().0);
            let ways = &mut itinerary
                .habits
                .known_ways
                .get_or_insert_with(|| Box::new(KnownWays { map_version, ways: Vec::new() }))
                .ways;
            if ways.len() <= index {
                ways.resize(index + 1, Box::default());
            }
            ways[index] = [&[from], corners].concat().into();
        }
        progress
    }
}
