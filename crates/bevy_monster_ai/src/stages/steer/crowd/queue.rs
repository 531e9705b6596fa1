//! Who waits for whom, and who pushes past.

use bevy_platform::collections::HashMap;

use super::{Crowd, Intent, Turn, Wish, obstacles::Heed};
use crate::{
    base::{UnitId, UnitRef},
    index::{Disc, RosterEntry, discs},
    tables::{Attr, Status},
    unit::Jam,
};

/// How often a walker pushes past other attackers without coming a good way nearer.
const MOST_PUSHES: u8 = 16;

/// Whether a body is so much wider than another that it does not wait for it.
pub(super) fn is_far_larger(radius: f32, other: f32) -> bool {
    radius > 1.25 * other
}

/// What a walker does about the body in its way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Wait {
    /// That one is on the move, or queues behind one that is.
    InAQueue,
    /// That one fights the same target, or waits behind one that does and stands this far from it. It looks for a way round,
    /// and then waits for as long as it takes.
    ForAPlace(f32),
    /// That one is an enemy, which it cannot push past.
    AtAnEnemy,
    /// Waiting would never end, so it soon pushes past.
    ToPush,
    /// That one fights the same target and should let it by. It pushes past, unless that has got it nowhere too often.
    ToPushIn,
}

/// How hard a walker pushes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Force {
    /// It ends where there is room.
    Squeeze,
    /// It may end in a body that has yet to move, and leaves that to make room.
    Shove,
    /// It takes no notice of any body but an enemy's.
    Desperate,
}

/// By target and reach, how many bodies are within that reach.
pub(super) type Rivals = HashMap<(UnitId, u32), u16>;

impl Crowd<'_, '_, '_> {
    pub(super) fn wait_behind(&self, me: &RosterEntry, wish: &Wish, jam: Jam, blocker: UnitId) -> Wait {
        let Some(other) = self.scene.roster.get(blocker) else { return Wait::ToPush };
        let (its_wish, intent) = (self.walkers.wish(blocker), wish.intent);
        let wait = match self.walkers.turn(blocker) {
            _ if self.bars(me, intent, other) => return Wait::AtAnEnemy,
            _ if its_wish.is_some_and(|its| its.opposes(wish)) => return Wait::ToPush,
            Some(Turn::ToCome | Turn::Deciding | Turn::Decided(Wait::InAQueue | Wait::ToPush | Wait::ToPushIn)) => {
                return Wait::InAQueue;
            }
            Some(Turn::Decided(wait)) => Some(wait),
            None => None,
        };
        let Intent::Chase(target, reach) = intent else { return Wait::ToPush };
        let Some(at) = self.scene.roster.get(target).map(RosterEntry::position) else { return Wait::ToPush };
        let front = match wait {
            Some(Wait::ForAPlace(front)) => front,
            Some(_) => 0.0,
            None => other.position().distance(at),
        };
        let its_target = match its_wish.map(|its| its.intent) {
            Some(Intent::Chase(target, _)) => Some(target),
            _ => self.target_of(other.who),
        };
        // Waiting behind one that does no harm would let its target wear the walker down.
        let is_a_rival = its_target == Some(target) && (wait.is_some() || self.holds_a_place(other));
        // It passes one that fights from further off than it can, and one that is far smaller.
        let goes_first = front > reach + me.radius + other.radius || is_far_larger(me.radius, other.radius);
        match (is_a_rival, goes_first && jam.pushes < MOST_PUSHES) {
            (true, true) => Wait::ToPushIn,
            (true, false) => Wait::ForAPlace(front),
            (false, _) => Wait::ToPush,
        }
    }

    /// Whether a body waits for the walker whose turn it is, or for one that does, and would let it by.
    pub(super) fn waits_in_turn(&self, me: &RosterEntry, intent: Intent, other: UnitId) -> bool {
        matches!(self.walkers.turn(other), Some(Turn::Deciding))
            && self.scene.roster.get(other).is_some_and(|other| !self.bars(me, intent, other))
    }

    /// In a fight, an enemy's body is a wall.
    fn bars(&self, me: &RosterEntry, intent: Intent, other: &RosterEntry) -> bool {
        intent != Intent::Other && other.is_open() && self.scene.roster.zone.are_hostile(me.faction, other.faction)
    }

    /// Whether others should leave it its place in a fight: it can make room, and its attacks do something.
    pub(super) fn holds_a_place(&self, other: &RosterEntry) -> bool {
        let Some((unit, (_, _, attrs, ..))) = self.movers.get(other.who.entity) else { return false };
        let has_power = attrs.value(Attr::Ap).max(attrs.value(Attr::Map)) > 0.0;
        let harms = unit.def().is_some_and(|def| def.attack.is_made && (has_power || def.attack.actions.is_some()));
        harms && !attrs.has_status(Status::Disarm) && other.stops_at.is_finite()
    }

    fn target_of(&self, who: UnitRef) -> Option<UnitId> {
        self.movers.get(who.entity).and_then(|(_, (_, combat, ..))| Some(combat.target?.id))
    }

    /// How much notice a walker that pushes takes of a body. It passes `blocker`, the far smaller, those who wait for it and
    /// those who come the other way.
    pub(super) fn heed(&self, me: &RosterEntry, wish: &Wish, blocker: UnitId, force: Force, other: &Disc) -> Heed {
        let (its_wish, is_smaller) = (self.walkers.wish(other.id), is_far_larger(me.radius, other.radius));
        let is_deciding = matches!(self.walkers.turn(other.id), Some(Turn::Deciding));
        let gives_way = other.id == blocker
            || force == Force::Desperate
            || is_smaller
            || is_deciding
            || its_wish.is_some_and(|its| its.opposes(wish));
        if !gives_way || self.scene.roster.get(other.id).is_some_and(|other| self.bars(me, wish.intent, other)) {
            return Heed::Whole;
        }
        let will_make_room = match force {
            Force::Squeeze => is_smaller,
            Force::Shove => is_smaller || is_deciding || its_wish.is_none(),
            Force::Desperate => true,
        };
        if will_make_room { Heed::None } else { Heed::End }
    }

    pub(super) fn count_rivals(&mut self, target: &RosterEntry, reach: f32) -> u16 {
        *self.rivals.entry((target.who.id, reach.to_bits())).or_insert_with(|| {
            let (at, mut near) = (target.position(), Vec::new());
            self.bodies.near(target.site, (at, reach), [UnitId::STRANGER; 2], &mut near);
            discs::all(&near).filter(|(_, disc)| disc.at.distance(at) <= reach).count().min(u16::MAX.into()) as u16
        })
    }
}
