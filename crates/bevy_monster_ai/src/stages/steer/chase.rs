//! Moving in a fight: closing in, spreading round the target, keeping distance and fleeing.

use bevy_ecs::entity::Entity;
use glam::Vec2;
use monster_nav::Trip;

use super::{
    places::{Places, stand_off},
    walker::{Progress, Walker},
};
use crate::{
    unit::{Claim, Flight, Pursuit, Stop, Who},
    zone::{Ask, Seen},
};

/// For how many steps an attacker that has come to rest still makes room. One's move can crowd the next.
const LOOKS: u8 = 3;
/// How many steps pass between the tries of an attacker that found no place.
const CROWDED_RETRY: u64 = 8;

impl Walker<'_> {
    /// `fights` says whom an entity fights.
    #[inline]
    pub(super) fn chase(
        &mut self,
        target: &Seen,
        keep_distance: f32,
        places: &Places,
        may_claim: bool,
        fights: impl Fn(Entity) -> Option<Who>,
    ) -> Progress {
        let (me, at, drift) = (self.me, target.position(), target.drift());
        let (reach, distance) = (me.reach(target), || me.position.distance(at));
        let in_range = self.scene.can_strike(&me, target);
        if in_range && self.length <= 0.0 {
            return Progress::IN_RANGE;
        }
        if !in_range && !me.leash_allows(target) {
            return Progress::UNREACHABLE;
        }
        if let Some(immobile) = self.immobile() {
            return immobile;
        }
        let keep_distance = keep_distance.min(reach * 0.98);
        if keep_distance > 0.0 && in_range && distance() < keep_distance - self.slack {
            self.back_away(at, keep_distance - distance(), true);
            return Progress::IN_RANGE;
        }

        // Two that run at each other take half the gap each, so they never pass. Anyone else is met where it is heading:
        // a chaser that aimed at where its target was would always be one step short.
        let opposed = !in_range && distance() > target.stops_at && fights(target.who.entity) == Some(me.seen.who);
        if opposed {
            self.length =
                self.length.min((distance() - me.touch(target)).max(0.0) / 2.0).max(self.slack.min(self.length));
        }
        let moving = drift != Vec2::ZERO;
        let leads = moving
            && !opposed
            && drift.length_squared() <= 4.0 * self.length * self.length
            && self.scene.sees(at, at + drift);
        let ahead = if leads { at + drift } else { at };

        let mut claim = self.movement.claim.filter(|claim| claim.target == target.who.id);
        let stays = in_range && me.position.distance_squared(ahead) <= reach * reach;

        if stays && moving {
            self.movement.claim = claim.map(|claim| Claim { looks: 0, ..claim });
            return Progress::IN_RANGE;
        }
        let usable = |walker: &Self, place: Vec2| walker.scene.sees(place, at) && walker.is_free(walker.from, place);
        let own_side = ahead + (me.position - ahead).clamp_length_max(stand_off(&me, target, self.scene.scale));
        // Rather than run past a moving target for its place, it takes the opposite one until the target stops.
        let behind = |offset: Vec2| moving && offset.dot(me.position - ahead) < -0.5 * reach * distance();
        let offset = claim.and_then(|claim| claim.offset).map(|offset| if behind(offset) { -offset } else { offset });
        let mut place = offset.map(|offset| ahead + offset);

        if stays && let Some(held) = &mut claim {
            let retries = held.offset.is_none() && self.scene.salt(me.seen).is_multiple_of(CROWDED_RETRY);
            if retries && places.has_vacancy(self.scene, target, fights) {
                claim = None;
            } else {
                let looks = held.looks < LOOKS && place.is_some_and(|place| !self.is_at(place));
                held.looks = held.looks.saturating_add(1);
                if !looks || !(std::mem::take(&mut held.jostled) || places.is_crowded(self.scene, &me, target)) {
                    self.movement.claim = claim;
                    return Progress::IN_RANGE;
                }
            }
        }
        if place.is_some_and(|place| !usable(self, place)) {
            (claim, place) = (None, None);
        }
        if claim.is_none() && may_claim && distance() <= reach + self.length && (stays || usable(self, own_side)) {
            self.movement.claim = None;
            self.out.asks.push((me.seen.who, Ask::Place(target.who)));
            return Progress { deferred: true, ..Progress::ON_THE_WAY };
        }
        self.movement.claim = if stays { claim } else { claim.map(|claim| Claim { looks: 0, ..claim }) };

        if let Some(place) = place {
            self.go_straight(place);
            return if in_range { Progress::IN_RANGE } else { Progress::ON_THE_WAY };
        }
        if in_range {
            if !stays && usable(self, own_side) {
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
            self.movement.leg.clear();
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
