//! Moving in a fight: closing in, spreading round the target, keeping distance and fleeing.

use glam::Vec2;

use super::{
    Ask,
    places::stand_off,
    walker::{Planner, Progress, Walker},
};
use crate::{
    base::Purpose,
    index::{RosterEntry, Wake},
    tables::Status,
    unit::{ActiveEffect, Claim, Feints, MonAttrs, Pursuit, Retreat, Stop},
};

/// For how many steps an attacker that has come to rest still makes room. One's move can crowd the next.
pub(super) const LOOKS: u8 = 3;
/// How many steps pass between the tries of an attacker that found no place.
const CROWDED_RETRY: u64 = 8;

/// How a chaser stands to its target.
#[derive(Clone, Copy)]
struct Gap {
    at: Vec2,
    drift: Vec2,
    distance: f32,
    reach: f32,
    /// How far off it likes to stand.
    stand_off: f32,
    in_range: bool,
}

/// Where a chaser expects its target at the next step, and whether that will be in reach of where it stands.
#[derive(Clone, Copy)]
struct Lead {
    ahead: Vec2,
    stays: bool,
}

impl Walker<'_> {
    #[inline(always)]
    pub(super) fn chase(&mut self, target: &RosterEntry, keep_distance: f32, planner: &Planner) -> Progress {
        let (seen, gap @ Gap { distance, reach, in_range, .. }) = (self.me.seen, self.gap(target));
        if planner.first {
            self.watch_turns(gap);
        }
        if in_range && self.length <= 0.0 {
            return Progress::IN_RANGE;
        }
        if !in_range && !self.me.leash_allows(target) {
            return Progress::UNREACHABLE;
        }
        if let Some(immobile) = self.immobile() {
            return immobile;
        }
        // Solid bodies spread round a target by themselves, and need no places.
        let solid = self.scene.settings.solid;
        let keep_distance = keep_distance.min(reach * 0.98);
        if in_range && distance < keep_distance - self.slack {
            self.back_away(gap.at, keep_distance - distance, true);
            return Progress::IN_RANGE;
        }
        if in_range && gap.drift == Vec2::ZERO && (solid || !self.seeks_room(target, planner)) {
            // Once it has its place and has done making room, every plan is the same until one of the two moves.
            let claim = self.movement.claim.filter(|claim| claim.looks >= LOOKS);
            let wake = match claim.map(|claim| claim.offset) {
                _ if solid => Wake::ON_A_MOVE,
                Some(Some(_)) => Wake::ON_A_MOVE,
                Some(None) => {
                    let steps = CROWDED_RETRY - self.scene.salt(seen) % CROWDED_RETRY;
                    Wake::Watching(self.scene.clock.now + steps * self.scene.clock.length)
                }
                None => Wake::NextStep,
            };
            return Progress { wake, ..Progress::IN_RANGE };
        }
        // Two that run at each other take half the gap each, so they never pass.
        let opposed = distance > target.stops_at && !in_range && self.scene.roster.zone.fights(target, seen);
        if opposed {
            self.length =
                self.length.min((distance - self.me.touch(target)).max(0.0) / 2.0).max(self.slack.min(self.length));
        }
        let lead = self.lead(gap, opposed, in_range && self.scene.roster.zone.fights(target, seen));
        if let Some(claim) = self.movement.claim.as_mut().filter(|_| gap.drift != Vec2::ZERO || !lead.stays) {
            claim.looks = 0;
        }
        if self.movement.feints.make_wary() && gap.drift != Vec2::ZERO && !opposed {
            return self.shadow(target, gap, lead);
        }
        self.take_place(target, gap, lead).unwrap_or_else(|| self.close_in(target, gap, lead, planner.first && !solid))
    }

    #[inline(always)]
    fn gap(&self, target: &RosterEntry) -> Gap {
        let (from, at, reach) = (self.me.position, target.position(), self.me.reach(target));
        let (in_range, stand_off) =
            (self.scene.can_strike(&self.me, target), stand_off(&self.me, target, self.scene.scale));
        Gap { at, drift: target.drift(), distance: from.distance(at), reach, stand_off, in_range }
    }

    /// A chaser that aimed at where its target was would always be one step short.
    #[inline(always)]
    fn lead(&self, Gap { at, drift, reach, in_range, .. }: Gap, opposed: bool, is_engaged: bool) -> Lead {
        // A new move may be a teleport or a push. It is believed only if it could be a walk, and does not come this way.
        // One who is fighting this chaser has mostly just stepped to its place, and the two would lead each other a dance.
        let could_be_a_walk = !is_engaged
            && drift.length_squared() <= self.length * self.length
            && drift.dot(self.me.position - at) <= 0.0;
        let leads = drift != Vec2::ZERO
            && (self.movement.feints.is_steady || could_be_a_walk)
            && !opposed
            && drift.length_squared() <= 4.0 * self.length * self.length
            && self.scene.sees(at, at + drift);
        let ahead = if leads { at + drift } else { at };
        Lead { ahead, stays: in_range & (self.me.position.distance_squared(ahead) <= reach * reach) }
    }

    /// Counts the turns that have taken its target out of reach when it was all but there.
    #[inline(always)]
    fn watch_turns(&mut self, Gap { drift, distance, reach, stand_off, in_range, .. }: Gap) {
        let Feints { drift: expected, count, .. } = self.movement.feints;
        let slipped_away =
            !in_range && distance <= reach + 2.0 * self.length && drift.distance(expected) > reach - stand_off;
        let (doubled_back, is_steady) = (drift.dot(expected) <= 0.0, drift.distance(expected) < 0.8 * drift.length());
        self.movement.feints =
            Feints { drift, is_steady, count: count.saturating_add(slipped_away.into()), doubled_back };
    }

    /// Chases a target that keeps turning. It always ends within reach of where the target stands now, so that no turn
    /// leaves it further behind than one leg makes up.
    #[inline(always)]
    fn shadow(&mut self, target: &RosterEntry, gap: Gap, lead: Lead) -> Progress {
        let (me, Gap { at, stand_off, .. }) = (&self.me, gap);
        let (ahead, apart) = if self.movement.feints.doubled_back {
            (at, (gap.reach - gap.drift.length()).min(stand_off).max(me.touch(target)))
        } else {
            (lead.ahead, stand_off)
        };
        let own_side = ahead + (me.position - ahead).clamp_length_max(apart);
        let aim = at + (own_side - at).clamp_length_max(stand_off);
        if gap.in_range && self.is_at(aim) {
            return Progress::IN_RANGE;
        }
        if !self.can_fight_from(aim, target) {
            return self.close_in(target, gap, Lead { ahead: at, stays: gap.in_range }, false);
        }
        if !self.is_at(aim) {
            self.go_straight(aim);
        }
        if gap.in_range { Progress::IN_RANGE } else { Progress::ON_THE_WAY }
    }

    /// Goes to its place beside the target, if it needs to. `None` if it has none that it can walk to.
    #[inline(always)]
    fn take_place(&mut self, target: &RosterEntry, gap: Gap, Lead { ahead, stays }: Lead) -> Option<Progress> {
        let moving = gap.drift != Vec2::ZERO;
        if stays && moving {
            return Some(Progress::IN_RANGE);
        }
        let offset = self.movement.claim?.offset?;
        // Rather than run past a moving target for its place, it takes the opposite one until the target stops.
        let behind = moving & (offset.dot(self.me.position - ahead) < -0.5 * gap.reach * gap.distance);
        let place = ahead + if behind { -offset } else { offset };
        // New tables, or a new size of the target, may have left the place out of reach.
        if offset.length_squared() > gap.reach * gap.reach || !self.can_fight_from(place, target) {
            self.movement.claim = None;
            return None;
        }
        self.go_straight(place);
        Some(if gap.in_range { Progress::IN_RANGE } else { Progress::ON_THE_WAY })
    }

    #[inline(always)]
    fn can_fight_from(&self, place: Vec2, target: &RosterEntry) -> bool {
        self.scene.has_a_line(&self.me, place, target) && self.is_free(self.from, place)
    }

    /// Whether an attacker in reach of a target that stands still should take a place, or move to the one that it has.
    #[inline(always)]
    fn seeks_room(&mut self, target: &RosterEntry, planner: &Planner) -> bool {
        if self.holds_its_ground(target, planner) {
            let offset = Some(self.me.position - target.position());
            self.movement.claim = Some(Claim { offset, looks: LOOKS, wants_room: false });
        }
        let Some(claim) = &mut self.movement.claim else { return true };
        let (scene, looks) = (self.scene, claim.looks);
        claim.looks = LOOKS.min(looks.saturating_add(1));
        let Some(offset) = claim.offset else {
            claim.looks = LOOKS;
            let has_moved = looks == 0;
            let retries = claim.wants_room && has_moved
                || scene.salt(self.me.seen).is_multiple_of(CROWDED_RETRY)
                    && planner.shared.places.has_vacancy(scene, target);
            return self.movement.claim.take_if(|_| retries).is_some();
        };
        let is_at_its_place = target.position().distance_squared(self.me.position - offset) <= self.slack * self.slack;
        if is_at_its_place || looks >= LOOKS {
            claim.looks = LOOKS;
            return false;
        }
        if std::mem::take(&mut claim.wants_room) || planner.shared.places.is_crowded(scene, &self.me, target) {
            return true;
        }
        // Those who come later to a wide ring go round one that stands on it.
        if self.me.position.distance(target.position()) > 4.0 * self.me.touch(target) {
            claim.looks = LOOKS;
        }
        false
    }

    /// Whether one that has yet to settle takes the spot that it stands on for its place.
    #[inline(always)]
    fn holds_its_ground(&self, target: &RosterEntry, planner: &Planner) -> bool {
        let (me, claim) = (&self.me, self.movement.claim);
        if claim.is_some_and(|claim| claim.looks >= LOOKS) {
            return false;
        }
        // Going back to an old place would draw an enemy that has come up to it after it, again and again.
        let was_approached =
            claim.is_some_and(|claim| !claim.wants_room) && self.scene.roster.zone.fights(target, me.seen);
        (was_approached || planner.shared.places.outranks(self.scene, me.seen, target))
            && !me.overlaps(target, me.position.distance(target.position()))
    }

    /// Chases with no place to go to. Once near, it asks for one if it `may_claim`; until then it keeps to its own side.
    fn close_in(&mut self, target: &RosterEntry, gap: Gap, Lead { ahead, stays }: Lead, may_claim: bool) -> Progress {
        let (me, Gap { at, in_range, .. }) = (&self.me, gap);
        let near = may_claim && gap.distance <= gap.reach + self.length;
        let own_side = ahead + (me.position - ahead).clamp_length_max(gap.stand_off);
        if self.movement.claim.is_none() && near && (stays || self.can_fight_from(own_side, target)) {
            self.out.asks.push((me.seen.who, Ask::Place(target.who, me.range)));
            return Progress { deferred: true, ..Progress::ON_THE_WAY };
        }
        if in_range {
            if !stays && self.can_fight_from(own_side, target) {
                self.go_straight(own_side);
            }
            return Progress::IN_RANGE;
        }
        let aim = match me.leash {
            Some((home, track)) if !self.leash_holds(own_side) => home + (at - home).clamp_length_max(track * 0.9999),
            _ => own_side,
        };
        self.travel(self.scene.has_a_line(me, aim, target).then_some(aim), at, |walker| {
            walker.scene.trip_to_strike(&walker.me, walker.from, target)
        })
    }

    /// Steps up to `length` away from a point, unless it is cornered or must stay `in_sight` and could not.
    fn back_away(&mut self, from: Vec2, length: f32, in_sight: bool) {
        self.length = self.length.min(length);
        let away = (self.from - from).normalize_or(-self.movement.heading());
        let now = self.from.distance(from);
        let scene = self.scene;
        let gap = |end: Vec2| if in_sight && !scene.sees(end, from) { 0.0 } else { end.distance(from) };
        let (toward, well_away) = (self.from + away * 2.0 * self.length, now + 0.5 * self.length);
        // It turns further than 45° only to the side that it chose last, or it would run to and fro in a dead end.
        if self.steer_to_a_place(toward, |end| gap(end) > well_away).is_none()
            && !self.steer(toward).is_some_and(|(end, _)| gap(end) > now)
        {
            self.movement.clear_leg();
        }
    }

    pub(super) fn flee(&mut self, retreat: Retreat, target: Option<&RosterEntry>) -> Progress {
        let refuge = retreat.refuge.and_then(|ally| self.scene.roster.present(ally.id));
        if let Some(immobile) = self.immobile() {
            return Progress::new(Pursuit::Cornered, immobile.stop);
        }
        let to_refuge = refuge.map(|ally| self.approach(ally, self.me.touch(ally) + 0.5 * self.scene.scale));
        if let Some(progress) = to_refuge.filter(|progress| !progress.is_hopeless()) {
            return Progress::new(Pursuit::Waiting, progress.stop);
        }
        let Some(enemy) = target else { return Progress::new(Pursuit::Waiting, None) };
        self.back_away(enemy.position(), self.length, false);
        Progress::new(if self.movement.has_leg() { Pursuit::Waiting } else { Pursuit::Cornered }, Some(Stop::Stuck))
    }

    /// Runs from the source of its fear, or else staggers any way.
    pub(super) fn walk_in_fear(&mut self, attrs: &MonAttrs, target: Option<&RosterEntry>) -> Progress {
        let fear = attrs.active().iter().find(|effect| effect.statuses().has(Status::Fear));
        let source =
            |effect: &ActiveEffect| self.scene.roster.get(effect.source?.id).filter(|it| it.who != self.me.seen.who);
        match fear.and_then(|effect| source(effect).or(target)) {
            Some(threat) => self.back_away(threat.position(), self.length, false),
            None => {
                let way = self.scene.dice(self.me.seen.who.id, Purpose::Stagger).in_disc().normalize_or(Vec2::X);
                self.steer(self.from + way * 2.0 * self.length);
            }
        }
        Progress::new(Pursuit::Waiting, None)
    }

    /// Goes to within `distance` of a unit.
    pub(super) fn approach(&mut self, other: &RosterEntry, distance: f32) -> Progress {
        let at = other.position();
        let aim = at + (self.from - at).clamp_length_max(distance);
        self.travel(self.scene.sees(aim, at).then_some(aim), at, |walker| walker.trip_to(at).within(distance))
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn a_chaser_stops_inside_its_range_and_short_of_its_target() {
        let mut trial = Trial::plain("attack_range: 2");
        trial.run(9);
        assert!((3.0..4.2).contains(&trial.position().x), "{}", trial.position());
    }
}
