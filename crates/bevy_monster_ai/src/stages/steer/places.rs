//! The places round a target, so that its attackers do not stand in each other.

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use glam::Vec2;
use smallvec::SmallVec;

use crate::{
    index::{Actor, Scene, Seen, Senses},
    tables::MonsterDef,
    unit::{Claim, UnitId, Who},
    zone::{Holder, Places},
};

/// How many bearings an attacker tries, and so the most places that one target has.
const BEARINGS: usize = 32;
/// The turn from one bearing to the next.
const TURN: Vec2 = Vec2::new(0.980_785_25, 0.195_090_32);
/// How many steps pass between clear-outs of the places round targets that have gone.
const CLEAR_OUT: u64 = 64;

/// How far from its target an attacker likes to stand: a little inside its range.
pub(super) fn stand_off(me: &Actor, target: &Seen, scale: f32) -> f32 {
    MonsterDef::stand_off(me.reach(target), scale).max(me.touch(target))
}

/// By target, the radius and stand-off of the last attacker in this step that found no place. The rest of a crowd is
/// then told at once.
pub(super) type FullRings = HashMap<UnitId, (f32, f32)>;

/// What a claim needs to know of another unit.
pub(super) struct Rival {
    pub target: Option<Who>,
    pub place: Option<Vec2>,
    pub leaves_for: Option<Vec2>,
}

impl Places {
    fn holders(&self, target: &Seen) -> &[Holder] {
        self.0.get(&target.who.id).map_or(&[], Vec::as_slice)
    }

    /// Whether it stands in its target or in another of the target's attackers.
    pub(super) fn is_crowded(&self, scene: &Scene, me: &Actor, target: &Seen) -> bool {
        let others = self.holders(target).iter().filter(|holder| holder.who != me.seen.who);
        let mut bodies = others.filter_map(|holder| scene.roster.present(holder.who.id)).chain([target]);
        bodies.any(|other| other.position().distance(me.position) < 0.99 * me.touch(other))
    }

    pub(super) fn has_vacancy(&self, scene: &Scene, target: &Seen, fights: impl Fn(Entity) -> Option<Who>) -> bool {
        let left = |holder: &Holder| {
            scene.roster.present(holder.who.id).is_none() || fights(holder.who.entity) != Some(target.who)
        };
        self.holders(target).iter().any(left)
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
        target: &Seen,
        full_rings: &mut FullRings,
        mut rival: impl FnMut(Who) -> Option<Rival>,
    ) -> Claim {
        let who = me.seen.who;
        let (at, radius, stand_off) = (target.position(), me.kind.radius, stand_off(me, target, scene.scale));
        let holders = self.0.entry(target.who.id).or_default();
        let mut claim = Claim { offset: None, looks: 0, jostled: false };
        if full_rings.get(&target.who.id) == Some(&(radius, stand_off)) {
            return claim;
        }
        holders.retain(|holder| {
            rival(holder.who)
                .is_some_and(|rival| (rival.target, rival.place) == (Some(target.who), Some(holder.offset)))
        });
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
        let mut bodies: SmallVec<[_; 32]> = holders.iter().map(|holder| (holder.offset, holder.radius)).collect();
        // Round a target that stands still, others may be at rest too: off their places, or fighting someone else.
        if target.is_still() {
            let range = ring_radius + radius + scene.roster.widest_near(at, ring_radius + radius);
            scene.roster.sample(scene.enemies_of(me) | me.seen.allies(), at, range, scene.salt(me.seen), |other, _| {
                if other.is_still() && other.who != who && other.who != target.who {
                    let leaves_for = rival(other.who).and_then(|rival| rival.leaves_for);
                    let body = leaves_for.unwrap_or(other.position());
                    claim.jostled |= body.distance(me.position) < 0.99 * me.touch(other);
                    bodies.push((body - at, other.radius));
                }
            });
        }
        // Most are nowhere near the rings.
        bodies
            .retain(|(body, size)| (nearest - radius - *size..=ring_radius + radius + *size).contains(&body.length()));
        let clear = |offset: &Vec2| {
            bodies.iter().all(|(body, size)| body.distance_squared(*offset) >= (radius + size) * (radius + size))
        };
        let rings = (nearest < ring_radius).then_some(nearest).into_iter().chain([ring_radius]);
        let mut free = rings.flat_map(|radius| round_the_ring(own * radius)).filter(clear).peekable();
        let full = free.peek().is_none();
        claim.offset = free.find(|&offset| is_open(at + offset));
        match claim.offset.filter(|_| holders.len() < BEARINGS) {
            Some(offset) => holders.push(Holder { who, offset, radius }),
            None if full && ring_radius == stand_off => _ = full_rings.insert(target.who.id, (radius, stand_off)),
            None => {}
        }
        claim
    }
}

/// Every place on a ring, as an offset from its centre: `first`, and then to the left and the right of it in turn.
fn round_the_ring(first: Vec2) -> impl Iterator<Item = Vec2> {
    let turns = |turn: Vec2| std::iter::successors(Some(first), move |&offset| Some(turn.rotate(offset)));
    turns(TURN * Vec2::new(1.0, -1.0)).zip(turns(TURN).skip(1)).flat_map(|(right, left)| [right, left]).take(BEARINGS)
}
