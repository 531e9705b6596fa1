//! Spawn points.

use std::{cmp::Reverse, ops::ControlFlow};

use bevy_ecs::prelude::*;

use super::{Spawner, spawn_dice};
use crate::{
    dice::Dice,
    index::Layout,
    tables::SpawnPointDef,
    zone::{NEVER, Seats, SpawnPoints},
};

impl Spawner<'_, '_, '_> {
    /// Fills the seats that are due. The monsters of a point that has no enemy near are added to `unwanted`.
    pub(super) fn run_points(&mut self, layout: &Layout, points: &mut SpawnPoints, unwanted: &mut Vec<Entity>) {
        for (place, def) in layout.points().enumerate() {
            let seats = points.next_in_turn(place, &def.name);
            if def.active_within.is_some_and(|range| !self.has_an_enemy_within(def, range)) {
                roll_delays(seats, def, &mut spawn_dice(&self.scene, &def.name));
                unwanted.extend(&seats.live);
            } else {
                self.fill(def, seats);
            }
        }
    }

    fn has_an_enemy_within(&self, def: &SpawnPointDef, range: f32) -> bool {
        let (roster, scale, mut is_near) = (self.scene.roster, self.scene.scale, false);
        roster.within(def.enemies.into(), def.spawn.at * scale, range * scale, |_, _| {
            is_near = true;
            ControlFlow::Break(())
        });
        is_near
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
