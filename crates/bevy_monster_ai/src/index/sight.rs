//! What a unit can notice: cones of sight, hidden units, and what a searcher has before its eyes.

use glam::Vec2;

use super::{Actor, RosterEntry, Scene};
use crate::{
    base::UnitRef,
    unit::{BattleMove, CombatState, Pursuit},
};

impl Actor<'_> {
    /// Narrows its sight to its cone, if it has one and is at peace.
    #[inline]
    pub(crate) fn looking(self, combat: &CombatState, movement: &BattleMove) -> Self {
        let has_a_cone = self.kind.cone_edge.is_some() && !combat.in_combat;
        Self { looks_along: has_a_cone.then(|| movement.heading()), ..self }
    }

    /// False only of a hidden unit of another faction, beyond its `detect_range`.
    #[inline]
    pub(crate) fn detects(&self, other: &RosterEntry) -> bool {
        other.is_detected_by(self.seen, self.kind)
    }

    /// Whether it would see a unit that is near enough and has a clear line to it.
    #[inline]
    pub(crate) fn notices(&self, other: &RosterEntry) -> bool {
        let is_beside_it = || other.position().distance(self.position) <= self.stretch(0.0, other);
        self.detects(other) && (other.faction == self.seen.faction || self.faces(other.position()) || is_beside_it())
    }

    /// Whether a place is within its view and its cone. It always is, unless it looks along one.
    pub(crate) fn has_in_its_cone(&self, place: Vec2) -> bool {
        self.looks_along.is_none() || self.faces(place) && place.distance(self.position) <= self.kind.view
    }

    #[inline]
    fn faces(&self, place: Vec2) -> bool {
        // The slack keeps a place on the very edge inside, whatever the rounding.
        let is_inside = |(heading, edge): (Vec2, f32)| {
            (place - self.position).dot(heading) >= (edge - 1e-5) * place.distance(self.position)
        };
        self.looks_along.zip(self.kind.cone_edge).is_none_or(is_inside)
    }
}

impl Scene<'_> {
    /// Whether a monster can reach a target that no mere move can make it lose. The steer stage wakes one that no longer can.
    #[inline(always)]
    pub(crate) fn follows_surely(&self, me: &Actor, target: UnitRef, movement: &BattleMove) -> bool {
        let is_plain_to_see = me.kind.search_time == 0 && self.roster.get(target.id).is_some_and(|seen| !seen.hidden);
        movement.pursuit == Pursuit::Reachable && is_plain_to_see
    }

    /// Whether a unit knows where an enemy is. Most always do; one with a `search_time` has to see it.
    #[inline(always)]
    pub(crate) fn knows_of(&self, me: &Actor, enemy: &RosterEntry) -> bool {
        me.detects(enemy) && (!me.seen.searches(me.kind) || self.has_in_view(me, enemy))
    }

    #[cold]
    fn has_in_view(&self, me: &Actor, enemy: &RosterEntry) -> bool {
        self.in_range(me, enemy, me.kind.view.max(me.range))
    }
}
