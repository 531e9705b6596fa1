//! Spawn points.

use std::{cmp::Reverse, ops::ControlFlow};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{Spawner, spawn_dice};
use crate::{
    base::{Dice, NEVER},
    index::Layout,
    tables::SpawnPointDef,
    world::{Seats, SpawnPoints},
};

impl Spawner<'_, '_, '_> {
    /// Fills the seats that are due. The monsters of a point that has no enemy near are added to `unwanted`.
    pub(super) fn run_points(&mut self, layout: &Layout, points: &mut SpawnPoints, unwanted: &mut Vec<Entity>) {
        for place in points.take_due(self.scene.clock.now, layout.names()) {
            let Some((def, seats)) =
                points.in_place(place).and_then(|(name, seats)| Some((layout.point(name)?, seats)))
            else {
                continue;
            };
            if self.is_far_from_enemies(def, def.spawn.at * self.scene.scale) {
                roll_delays(seats, def, &mut spawn_dice(&self.scene, &def.name));
                unwanted.extend(seats.live.iter().filter(|&&monster| self.is_alone(def, monster)));
            } else {
                self.fill(def, seats);
            }
            // A full zone may have left it short, and a pack's fight moves the times of its empty seats.
            let is_short = seats.taken() + seats.due.len() < def.spawn.count as usize;
            let waits_for_its_pack = !seats.due.is_empty() && layout.pack_that_respawns(def).is_some();
            let is_polled = def.active_within.is_some() || is_short || waits_for_its_pack;
            if let Some(time) =
                if is_polled { Some(0) } else { seats.due.peek().map(|due| due.0).filter(|&due| due != NEVER) }
            {
                points.look_at(place, time);
            }
        }
    }

    /// Whether a place has no enemy within a spawn point's `active_within`.
    fn is_far_from_enemies(&self, def: &SpawnPointDef, place: Vec2) -> bool {
        let Some(range) = def.active_within else { return false };
        let mut is_far = true;
        self.scene.roster.within(def.enemies.into(), place, range * self.scene.scale, |_, _| {
            is_far = false;
            ControlFlow::Break(())
        });
        is_far
    }

    fn is_alone(&self, def: &SpawnPointDef, monster: Entity) -> bool {
        let seen = self.units.get(monster).ok().and_then(|unit| self.scene.roster.present(unit.id()));
        seen.is_none_or(|seen| {
            // A charmed player is still watching.
            let (range, mut is_watched) = (def.active_within.unwrap_or(0.0) * self.scene.scale, false);
            self.scene.roster.within(seen.allies(), seen.position(), range, |other, _| {
                is_watched = other.is_turned && other.who != seen.who;
                if is_watched { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            !is_watched && self.is_far_from_enemies(def, seen.position())
        })
    }

    fn fill(&mut self, def: &SpawnPointDef, seats: &mut Seats) {
        let (now, count) = (self.scene.clock.now, def.spawn.count as usize);
        let known = seats.taken() + seats.vacated.len() + seats.due.len();
        let is_due = |seats: &Seats| seats.due.peek().is_some_and(|due| due.0 <= now);
        if seats.vacated.is_empty() && seats.dormant.is_empty() && known >= count && !is_due(seats) {
            return;
        }
        let mut dice = spawn_dice(&self.scene, &def.name);
        roll_delays(seats, def, &mut dice);
        let mut spawn = |seats: &mut Seats, roll: Option<u32>, grace| {
            if seats.live.len() < count {
                let seat = self.seat(&def.name, true, roll.unwrap_or_else(|| def.spawn.roll(&mut dice)));
                seats.live.extend(self.spawn(&def.spawn, seat, grace, &mut dice));
            }
        };
        for roll in std::mem::take(&mut seats.dormant) {
            spawn(seats, Some(roll), None);
        }
        (known..count).for_each(|_| spawn(seats, None, None));
        while is_due(seats) {
            seats.due.pop();
            spawn(seats, None, Some(def.grace));
        }
    }
}

/// Decides when the seats that have just been left are filled.
pub(super) fn roll_delays(seats: &mut Seats, def: &SpawnPointDef, dice: &mut Dice) {
    for left_at in seats.vacated.drain(..) {
        seats.due.push(Reverse(def.respawn.map_or(NEVER, |delay| left_at + dice.between(delay))));
    }
}
