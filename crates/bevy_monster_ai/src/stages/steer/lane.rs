//! Marching along a lane.

use glam::Vec2;

use super::{
    News,
    walker::{Progress, Walker},
};
use crate::{
    events::{Arrived, Fault},
    index::{RosterEntry, Wake},
    unit::{Lane, Pursuit, Stop},
};

impl Walker<'_> {
    pub(super) fn march(&mut self, target: Option<&RosterEntry>) -> Progress {
        let fights = target.is_some_and(|target| self.scene.can_strike(&self.me, target));
        let pursuit = if fights { Pursuit::Reachable } else { Pursuit::None };
        let Some(lane) = self.movement.lane().copied().filter(|lane| lane.moving) else {
            return Progress { wake: Wake::next_step_if(target.is_some()), ..Progress::new(pursuit, None) };
        };
        let (who, position) = (self.me.seen.who, self.me.position);

        let Some(room) = room_to_limit(&lane, position.x, self.slack) else {
            self.movement.handling_mut().lane = Some(Lane { moving: false, ..lane });
            self.out.news.push((who.id, News::ToBeSensed));
            if lane.target_x.is_nan() {
                let message = "a lane's `target_x` cannot be NaN; the unit stands".into();
                self.report(Fault { entity: Some(who.entity), message });
            } else {
                self.report(Arrived { entity: who.entity, position });
            }
            return Progress::new(pursuit, None);
        };
        let stop = if fights {
            Some(Stop::Enemy)
        } else {
            self.immobile().map_or_else(|| self.advance(&lane, room), |immobile| immobile.stop)
        };
        Progress::new(pursuit, stop)
    }

    /// Goes as far as the lane's limit, the map and the other units allow.
    fn advance(&mut self, lane: &Lane, room: f32) -> Option<Stop> {
        let (scene, me, sign, slack) = (self.scene, self.me, lane.sign(), self.scene.tolerance);
        let mut room = room.min(self.length);
        if let Some(map) = scene.map {
            let free = me.kind.body(map).walk_until_blocked(self.from, self.from + Vec2::X * sign * room);
            room = room.min((free.x - self.from.x) * sign);
        }

        // The gap along the lane to a unit whose body is in it.
        let gap = |other: &RosterEntry| {
            let offset = other.position() - me.position;
            let ahead = offset.x * sign > 0.0 || offset.x == 0.0 && other.who < me.seen.who;
            (ahead && offset.y.abs() < me.touch(other)).then(|| offset.x * sign - me.touch(other))
        };
        let bodies = me.kind.radius + scene.roster.widest_near(me.position, self.length + me.kind.radius);
        let overtakes = me.kind.def.as_ref().is_some_and(|def| def.body.overtakes);
        // It leaves an enemy half the gap.
        let room_to_enemy = |enemy: &RosterEntry| {
            let in_range = enemy.is_open() && scene.can_strike(&me, enemy);
            if in_range { Some(0.0) } else { gap(enemy).map(|gap| gap / 2.0) }
        };
        let room_to_ally = |ally: &RosterEntry| {
            gap(ally).filter(|_| ally.lane() == lane.direction as i8 && !(overtakes && ally.is_still()))
        };
        // In a crowd one that it touches holds it up, and then those further off need not be looked at.
        let stop = if room > slack { Stop::Ally } else { Stop::Block };
        for (enemies, allies) in [(1.5 * bodies, bodies), (2.0 * (self.length + bodies), self.length + 2.0 * bodies)] {
            let enemy_room = self.least_room(scene.enemies_of(&me), enemies.max(me.kind.range * 1.001), room_to_enemy);
            if enemy_room <= slack {
                return Some(Stop::Enemy);
            }
            let is_near = |ally: &&RosterEntry| ally.position().distance_squared(me.position) <= allies * allies;
            if scene
                .roster
                .zone
                .last_blocker(me.seen)
                .filter(is_near)
                .and_then(room_to_ally)
                .is_some_and(|room| room <= slack)
            {
                return Some(stop);
            }
            room = room.min(enemy_room).min(self.least_room(me.seen.allies(), allies, room_to_ally));
            if room <= slack {
                return Some(stop);
            }
        }
        let lands = room == (lane.target_x - self.from.x) * sign;
        self.movement.head_for(Vec2::new(if lands { lane.target_x } else { self.from.x + sign * room }, self.from.y));
        None
    }

    /// The least room that the units within `range` leave it, or as soon as that shows, too little to move.
    fn least_room(&self, factions: u64, range: f32, room_to: impl Fn(&RosterEntry) -> Option<f32>) -> f32 {
        let mut least = f32::INFINITY;
        self.scene.roster.any_within(factions, self.me.position, range, |other, _| {
            least = least.min(room_to(other).unwrap_or(least));
            let is_blocked = least <= self.scene.tolerance;
            if is_blocked {
                self.scene.roster.zone.note_blocker(self.me.seen, other);
            }
            is_blocked
        });
        least
    }
}

/// How far it may march from `x`, or `None` if it has arrived.
fn room_to_limit(lane: &Lane, x: f32, slack: f32) -> Option<f32> {
    let to_target = (lane.target_x - x) * lane.sign();
    let to_bound = lane.bounds.map(|(least, most)| if lane.sign() < 0.0 { x - least } else { most - x });
    if to_target > slack {
        Some(to_bound.map_or(to_target, |to_bound| to_target.min(to_bound)))
    } else {
        to_bound.filter(|_| to_target < -slack)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::LaneDirection;

    #[test]
    fn a_march_ends_at_its_target_or_at_a_nearer_bound() {
        let lane = Lane::new(LaneDirection::Right, 10.0);
        assert_eq!([4.0, 10.0, 12.0].map(|x| room_to_limit(&lane, x, 0.01)), [Some(6.0), None, None]);
        assert_eq!(room_to_limit(&Lane { bounds: Some((0.0, 7.0)), ..lane }, 4.0, 0.01), Some(3.0));
    }
}
