//! Bodies that stand in each other make room.

use bevy_platform::collections::HashSet;

use super::{
    Crowd,
    queue::FAR_LARGER,
    way::{Among, BRUSH},
};
use crate::{
    dice::Purpose,
    index::{Disc, is_within_leash},
    unit::{LifeState, Motion, UnitId},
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
    /// Whether a body overlaps one of those that were last gathered.
    pub(super) fn overlaps_any_near(&self, id: UnitId) -> bool {
        self.bodies.get(id).is_some_and(|me| self.buffers.near.iter().any(|other| overlap(me, other)))
    }

    pub(super) fn look_for_overlaps(&mut self, id: UnitId) {
        let (Some(me), Suspects { ids, heaps }) = (self.bodies.get(id), &mut self.suspects) else { return };
        let before = ids.len();
        let is_whole = self.bodies.near(me.at, me.radius, |other| ids.extend(overlap(me, other).then_some(other.id)));
        if !is_whole {
            self.bodies.heaps(me.at, me.radius, |first| heaps.insert(first), |other| ids.push(other.id));
        }
        if !is_whole || ids.len() > before {
            ids.push(id);
        }
    }

    /// The small give way first.
    pub(super) fn make_room(&mut self) {
        let mut ids = std::mem::take(&mut self.suspects.ids);
        ids.sort_unstable();
        ids.dedup();
        let mut crowded: Vec<Disc> = ids.into_iter().filter_map(|id| self.bodies.get(id).copied()).collect();
        crowded.retain(|me| self.stands_in_another(me));
        crowded.sort_by(|one, other| one.radius.total_cmp(&other.radius));
        crowded.into_iter().for_each(|me| _ = self.step_aside(me));
    }

    fn stands_in_another(&self, me: &Disc) -> bool {
        self.bodies.any(me.at, me.radius, |other| overlap(me, other))
    }

    fn step_aside(&mut self, me: Disc) -> Option<()> {
        let (scene, who) = (self.scene, self.scene.roster.get(me.id)?.who);
        // It is looked at again for as long as it stands in another, and if it moves it must be drawn.
        self.movers.wake(who.entity);
        let (unit, (movement, combat, attrs, attacks, _, _, physics)) = self.movers.get(who.entity)?;
        let actor = scene.actor(unit, movement)?;
        let is_held = attrs.is_held_fast() || attacks.is_busy(scene.clock.now) || combat.state == LifeState::Reborn;
        let stride = actor.kind.speed * attrs.pace() * scene.clock.seconds;
        if !actor.seen.driven || actor.marches || physics || is_held || stride <= 0.0 || movement.has_leg() {
            return None;
        }
        // It leaves a far smaller monster to get out from under it.
        let is_minded = |other: &Disc| {
            me.radius <= FAR_LARGER * other.radius
                || scene.roster.get(other.id).is_some_and(|other| !other.driven || other.stops_at.is_infinite())
        };
        if !self.bodies.any(me.at, me.radius, |other| overlap(&me, other) && is_minded(other)) {
            return None;
        }
        let near = &mut self.buffers.near;
        near.clear();
        let range = me.radius + stride.min(4.0 * scene.roster.widest());
        self.bodies.near(me.at, range, |other| near.extend((other.id != me.id).then_some(*other)));
        let any_way = scene.dice(me.id, Purpose::Stagger).in_disc().normalize_or(glam::Vec2::X);
        let is_free = |to| is_within_leash(actor.leash, me.at, to) && scene.can_walk(me.at, to, actor.kind);
        let at = Among { me, others: near, passed: &[] }.room(range - me.radius, any_way, is_free)?;

        self.bodies.put(Disc { at, ..me });
        let (_, (mut movement, ..)) = self.movers.get_mut(who.entity)?;
        movement.head_for(at);
        movement.motion = Motion::Moving;
        // It does not go back to a place that another has taken.
        movement.trail_mut().jam.get_or_insert_default();
        Some(())
    }
}
