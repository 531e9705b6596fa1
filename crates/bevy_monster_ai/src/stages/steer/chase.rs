//! Moving in a fight: closing in, spreading round the target, keeping distance and fleeing.

use glam::Vec2;
use monster_nav::Trip;

use super::{
    places::stand_off,
    walker::{Planner, Progress, Walker},
};
use crate::{
    unit::{Flight, Pursuit, Stop},
    zone::{Ask, Seen},
};

/// For how many steps an attacker that has come to rest still makes room. One's move can crowd the next.
const LOOKS: u8 = 3;
/// How many steps pass between the tries of an attacker that found no place.
const CROWDED_RETRY: u64 = 8;

impl Walker<'_> {
    #[inline(always)]
    pub(super) fn chase(&mut self, target: &Seen, keep_distance: f32, planner: &Planner) -> Progress {
        let (me, at, drift) = (self.me, target.position(), target.drift());
        let (reach, distance) = (me.reach(target), me.position.distance(at));
        let in_range = me.position.distance_squared(at) <= reach * reach && self.scene.sees(me.position, at);
        if in_range && self.length <= 0.0 {
            return Progress::IN_RANGE;
        }
        if !in_range && !me.leash_allows(target) {
            return Progress::UNREACHABLE;
        }
        if let Some(immobile) = self.immobile() {
            return immobile;
        }
        if keep_distance > 0.0 && in_range && distance < keep_distance.min(reach * 0.98) - self.slack {
            self.back_away(at, keep_distance.min(reach * 0.98) - distance, true);
            return Progress::IN_RANGE;
        }
        let moving = drift != Vec2::ZERO;
        if in_range && !moving && !self.seeks_room(target, planner) {
            let settled = self.movement.claim.is_some_and(|claim| claim.offset.is_some() && claim.looks >= LOOKS);
            return Progress { settled, ..Progress::IN_RANGE };
        }

        // Two that run at each other take half the gap each, so they never pass. Anyone else is met where it is heading:
        // a chaser that aimed at where its target was would always be one step short.
        let opposed =
            distance > target.stops_at && !in_range && planner.target_of(target.who.entity) == Some(me.seen.who);
        if opposed {
            self.length =
                self.length.min((distance - me.touch(target)).max(0.0) / 2.0).max(self.slack.min(self.length));
        }
        let leads = moving
            && !opposed
            && drift.length_squared() <= 4.0 * self.length * self.length
            && self.scene.sees(at, at + drift);
        let ahead = if leads { at + drift } else { at };
        let stays = in_range && me.position.distance_squared(ahead) <= reach * reach;
        if let Some(claim) = self.movement.claim.as_mut().filter(|_| moving || !stays) {
            claim.looks = 0;
        }
        if stays && moving {
            return Progress::IN_RANGE;
        }

        if let Some(offset) = self.movement.claim.and_then(|claim| claim.offset) {
            // Rather than run past a moving target for its place, it takes the opposite one until the target stops.
            let behind = moving & (offset.dot(me.position - ahead) < -0.5 * reach * distance);
            let place = ahead + offset * (1.0 - 2.0 * f32::from(u8::from(behind)));
            if self.can_fight_from(place, at) {
                self.go_straight(place);
                return if in_range { Progress::IN_RANGE } else { Progress::ON_THE_WAY };
            }
            self.movement.claim = None;
        }
        let near = planner.first && distance <= reach + self.length;
        self.close_in(target, ahead, near, in_range, stays)
    }

    #[inline(always)]
    fn can_fight_from(&self, place: Vec2, target: Vec2) -> bool {
        self.scene.sees(place, target) && self.is_free(self.from, place)
    }

    /// Whether an attacker in reach of a target that stands still should take a place, or move to the one that it has.
    #[inline(always)]
    fn seeks_room(&mut self, target: &Seen, planner: &Planner) -> bool {
        let Some(claim) = &mut self.movement.claim else { return true };
        let (scene, looks) = (self.scene, claim.looks);
        claim.looks = looks.saturating_add(1);
        let Some(offset) = claim.offset else {
            let retries = scene.salt(self.me.seen).is_multiple_of(CROWDED_RETRY)
                && planner.places.has_vacancy(scene, target, |entity| planner.target_of(entity));
            return self.movement.claim.take_if(|_| retries).is_some();
        };
        looks < LOOKS
            && !self.is_at(target.position() + offset)
            && (self.movement.claim.as_mut().is_some_and(|claim| std::mem::take(&mut claim.jostled))
                || planner.places.is_crowded(scene, &self.me, target))
    }

    /// Chases with no place to go to. It asks for one if it is `near`, and meanwhile keeps to its own side of where the
    /// target will be.
    #[inline(never)]
    fn close_in(&mut self, target: &Seen, ahead: Vec2, near: bool, in_range: bool, stays: bool) -> Progress {
        let (me, at) = (self.me, target.position());
        let own_side = ahead + (me.position - ahead).clamp_length_max(stand_off(&me, target, self.scene.scale));
        if self.movement.claim.is_none() && near && (stays || self.can_fight_from(own_side, at)) {
            self.out.asks.push((me.seen.who, Ask::Place(target.who)));
            return Progress { deferred: true, ..Progress::ON_THE_WAY };
        }
        if in_range {
            if !stays && self.can_fight_from(own_side, at) {
                self.go_straight(own_side);
            }
            return Progress::IN_RANGE;
        }
        let aim = match me.leash {
            Some((home, track)) if !self.leash_holds(own_side) => home + (at - home).clamp_length_max(track * 0.9999),
            _ => own_side,
        };
        self.travel(self.scene.sees(aim, at).then_some(aim), at, me.trip_to(self.from, target))
    }

    /// Steps up to `length` away from a point, unless it is cornered or must stay `in_sight` and could not.
    fn back_away(&mut self, from: Vec2, length: f32, in_sight: bool) {
        self.length = self.length.min(length);
        let away = (self.from - from).normalize_or(-self.movement.heading());
        let now = self.from.distance_squared(from);
        let scene = self.scene;
        let gains = |(end, _): (Vec2, u8)| end.distance_squared(from) > now && (!in_sight || scene.sees(end, from));
        if !self.steer(self.from + away * 2.0 * self.length).is_some_and(gains) {
            self.movement.clear_leg();
        }
    }

    pub(super) fn flee(&mut self, flight: Flight, target: Option<&Seen>) -> Progress {
        let refuge = flight.refuge.and_then(|ally| self.scene.roster.present(ally.id));
        let stop = match (self.immobile(), refuge, target) {
            (Some(immobile), ..) => immobile.stop,
            (_, Some(ally), _) => self.approach(ally, self.me.touch(ally) + 0.5 * self.scene.scale).stop,
            (_, _, Some(enemy)) => {
                self.back_away(enemy.position(), self.length, false);
                Some(Stop::Stuck)
            }
            _ => None,
        };
        Progress::new(Pursuit::Waiting, stop)
    }

    /// Goes to within `distance` of a unit.
    pub(super) fn approach(&mut self, other: &Seen, distance: f32) -> Progress {
        let at = other.position();
        let aim = at + (self.from - at).clamp_length_max(distance);
        let trip = self.me.leashed(Trip::new(self.from, at, self.me.kind.radius).within(distance));
        self.travel(self.scene.sees(aim, at).then_some(aim), at, trip)
    }
}
