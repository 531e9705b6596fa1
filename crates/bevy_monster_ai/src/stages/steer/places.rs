//! The places round a target, so that its attackers do not stand in each other.

use bevy_platform::collections::HashMap;
use glam::Vec2;
use smallvec::SmallVec;

use super::chase::LOOKS;
use crate::{
    base::{UnitId, UnitRef},
    index::{Actor, RosterEntry, Scene, Senses},
    tables::MonsterDef,
    unit::Claim,
    world::{Holder, Places},
};

/// How many bearings an attacker tries, and so the most places that one target has.
const BEARINGS: usize = 32;
/// The turn from one bearing to the next.
const TURN: Vec2 = Vec2::new(0.980_785_25, 0.195_090_32);
/// How many steps pass between clear-outs of the places round targets that have gone.
const CLEAR_OUT: u64 = 64;

/// How far from its target an attacker likes to stand: a little inside its range.
pub(super) fn stand_off(me: &Actor, target: &RosterEntry, scale: f32) -> f32 {
    MonsterDef::stand_off(me.reach(target), scale).max(me.touch(target))
}

/// The targets whose holders have been checked in this step. Each has the radius and stand-off of the last attacker that found no
/// place, so that the rest of a crowd is told at once.
pub(super) type Rings = HashMap<UnitId, Option<(f32, f32)>>;

impl Holder {
    /// A place is held until its holder claims another, or no longer fights that target.
    fn stays_at(&self, target: &RosterEntry, scene: &Scene) -> bool {
        scene.roster.present(self.who.id).is_some_and(|it| scene.roster.zone.fights(it, target))
    }
}

impl Places {
    fn holders(&self, target: &RosterEntry) -> &[Holder] {
        self.0.get(&target.who.id).map_or(&[], Vec::as_slice)
    }

    /// Whether it stands in its target or in another of the target's attackers.
    pub(super) fn is_crowded(&self, scene: &Scene, me: &Actor, target: &RosterEntry) -> bool {
        let is_in = |other: &RosterEntry| me.overlaps(other, other.position().distance(me.position));
        let others = self.holders(target).iter().filter(|holder| !holder.who.id.is(me.seen.who.id));
        others.filter_map(|holder| scene.roster.present(holder.who.id)).any(is_in) || is_in(target)
    }

    /// Whether it has more attackers round it than its target has, or as many and the lower id. If it made room they would all have
    /// to follow, and a ring of units that each made room round the next would never rest.
    pub(super) fn outranks(&self, scene: &Scene, me: &RosterEntry, target: &RosterEntry) -> bool {
        let attackers = |of| self.holders(of).iter().filter(|holder| holder.stays_at(of, scene)).count();
        let own = attackers(me);
        own > 0 && (own, target.who.id) > (attackers(target), me.who.id)
    }

    pub(super) fn has_vacancy(&self, scene: &Scene, target: &RosterEntry) -> bool {
        !self.holders(target).iter().all(|holder| holder.stays_at(target, scene))
    }

    pub(super) fn forget_the_gone(&mut self, senses: &Senses) {
        if senses.clock.step().get().is_multiple_of(CLEAR_OUT) {
            self.0.retain(|&target, _| senses.roster.present(target).is_some());
        }
    }

    /// Takes the free place nearest to the attacker's own bearing that it can walk straight to.
    pub(super) fn claim(
        &mut self,
        scene: &Scene,
        me: &Actor,
        target: &RosterEntry,
        rings: &mut Rings,
        mut leg_end_of: impl FnMut(UnitRef) -> Option<Vec2>,
    ) -> Claim {
        let who = me.seen.who;
        let (at, radius, stand_off) = (target.position(), me.kind.radius, stand_off(me, target, scene.scale));
        let holders = self.0.entry(target.who.id).or_default();
        let mut claim = Claim { offset: None, looks: 0, wants_room: false };
        let too_wide = rings.entry(target.who.id).or_insert_with(|| {
            holders.retain(|holder| holder.stays_at(target, scene));
            None
        });
        if let Some(own) = holders.iter().position(|holder| holder.who.id.is(who.id)) {
            holders.remove(own);
            *too_wide = None;
        }
        if *too_wide == Some((radius, stand_off)) {
            return claim;
        }

        let is_open = |place: Vec2| {
            me.leash.is_none_or(|(home, track)| home.distance(place) <= track)
                && scene.can_walk(me.position, place, me.kind)
                && scene.has_a_line(me, place, target)
        };

        let (bearing, distance) = (me.position - at).normalize_and_length();
        let own = if distance > 0.0 { bearing } else { Vec2::X };
        // A short-ranged attacker needs the widest ring; one that shoots has room where it is.
        let ring_radius = distance.max(4.0 * radius).min(stand_off).max(me.touch(target));
        // One that shoots from nearer than that first looks for room no further off than it must be.
        let nearest =
            if stand_off > 4.0 * radius { distance.max(1.01 * me.touch(target)).min(ring_radius) } else { ring_radius };
        let mut bodies = SmallVec::<[_; 64]>::new();
        let mut keep_clear_of = |body: Vec2, size: f32| {
            let (gap, distance) = (radius + size, body.length());
            // Most are nowhere near the rings.
            if distance >= nearest - gap && distance <= ring_radius + gap {
                bodies.push((body, gap * gap));
            }
        };
        holders.iter().for_each(|holder| keep_clear_of(holder.offset, holder.radius));
        // Round a target that stands still, others may be at rest too: off their places, or fighting someone else.
        if target.is_still() {
            let range = ring_radius + radius + scene.roster.widest_near(at, ring_radius + radius);
            scene.roster.sample(
                scene.enemies_of(me) | me.seen.allies(),
                at,
                range,
                scene.salt(me.seen),
                #[inline(always)]
                |other, _| {
                    if other.is_still() && !other.who.id.is(who.id) && !other.who.id.is(target.who.id) {
                        let is_in_it = |body: Vec2| me.overlaps(other, body.distance(me.position));
                        let mut body = other.position();
                        if is_in_it(body) {
                            body = leg_end_of(other.who).unwrap_or(body);
                            claim.wants_room |= is_in_it(body);
                        }
                        keep_clear_of(body - at, other.radius);
                    }
                },
            );
        }
        // A body that covers one place mostly covers the next on that side too.
        let (bodies, mut last_in_the_way) = (&bodies[..], [0; 2]);
        let mut is_clear = |&(count, offset): &(usize, Vec2)| {
            let (covers, last) =
                (|&(body, least): &(Vec2, f32)| body.distance_squared(offset) < least, &mut last_in_the_way[count % 2]);
            !bodies.get(*last).is_some_and(covers)
                && bodies.iter().position(covers).map(|found| *last = found).is_none()
        };
        let radii = if nearest < ring_radius { &[nearest, ring_radius][..] } else { &[ring_radius] };
        let mut full = true;
        claim.offset = radii.iter().find_map(|&radius| {
            let clear = round_the_ring(own * radius).enumerate().filter(&mut is_clear).map(|(_, offset)| offset);
            clear.inspect(|_| full = false).find(|&offset| is_open(at + offset))
        });
        if let Some(offset) = claim.offset {
            holders.extend((holders.len() < BEARINGS).then_some(Holder { who, offset, radius }));
        } else {
            (claim.looks, claim.wants_room) = (LOOKS, !full);
            if full && ring_radius == stand_off {
                *too_wide = Some((radius, stand_off));
            }
        }
        claim
    }
}

/// Every place on a ring, as an offset from its centre: `first`, and then to the left and the right of it in turn.
fn round_the_ring(first: Vec2) -> impl Iterator<Item = Vec2> {
    let mut places = [first, TURN.rotate(first)];
    (0..BEARINGS).map(move |count| {
        let [place, other_side] = places;
        let turn = if count % 2 == 0 { TURN * Vec2::new(1.0, -1.0) } else { TURN };
        places = [other_side, turn.rotate(place)];
        place
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ring_is_tried_outwards_from_the_attackers_own_bearing() {
        let places = Vec::from_iter(round_the_ring(Vec2::X));
        assert!(places.is_sorted_by(|one, next| one.x >= next.x - 1e-4));
        assert!(places[1].y > 0.0 && places[2].y < 0.0);
        assert!(places[BEARINGS - 1].abs_diff_eq(Vec2::NEG_X, 1e-4));
    }
}
