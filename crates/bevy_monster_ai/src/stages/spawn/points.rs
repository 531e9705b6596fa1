//! Spawn points.

use std::cmp::Reverse;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{Spawner, spawn_dice};
use crate::{
    base::{Dice, Moment},
    index::{Layout, RosterEntry},
    tables::SpawnPointDef,
    world::{SpawnPoints, SpawnSlots},
};

impl Spawner<'_, '_, '_> {
    /// Fills the spawn slots that are due. The monsters of a point that has no enemy near are added to `unwanted`.
    pub(super) fn run_points(&mut self, layout: &Layout, points: &mut SpawnPoints, unwanted: &mut Vec<Entity>) {
        for place in points.take_due(self.scene.clock.now, layout.names()) {
            let Some((def, spawn_slots)) =
                points.in_place(place).and_then(|(name, spawn_slots)| Some((layout.point(name)?, spawn_slots)))
            else {
                continue;
            };
            if self.is_far_from_enemies(def, def.spawn.at * self.scene.scale) {
                roll_delays(spawn_slots, def, &mut spawn_dice(&self.scene, &def.name));
                unwanted.extend(spawn_slots.live.iter().filter(|&&monster| self.is_alone(def, monster)));
            } else {
                self.fill(def, spawn_slots);
            }
            // A full zone may have left it short, and a pack's fight moves the times of its empty spawn slots.
            let is_short = spawn_slots.taken() + spawn_slots.due.len() < def.spawn.count as usize;
            let waits_for_its_pack = !spawn_slots.due.is_empty() && layout.pack_that_respawns(def).is_some();
            let is_polled = def.active_within.is_some() || is_short || waits_for_its_pack;
            if let Some(time) = if is_polled {
                Some(Moment::START)
            } else {
                spawn_slots.due.peek().map(|due| due.0).filter(|&due| due != Moment::NEVER)
            } {
                points.look_at(place, time);
            }
        }
    }

    /// Whether a place has no enemy within a spawn point's `active_within`.
    fn is_far_from_enemies(&self, def: &SpawnPointDef, place: Vec2) -> bool {
        let has_an_enemy =
            |range: f32| self.scene.roster.any_within(def.enemies.into(), place, range * self.scene.scale, |_, _| true);
        def.active_within.is_some_and(|range: f32| !has_an_enemy(range))
    }

    fn is_alone(&self, def: &SpawnPointDef, monster: Entity) -> bool {
        let seen = self.units.get(monster).ok().and_then(|unit| self.scene.roster.present(unit.id()));
        seen.is_none_or(|seen| {
            // A charmed player is still watching.
            let range = def.active_within.unwrap_or(0.0) * self.scene.scale;
            let is_charmed = |other: &RosterEntry, _| other.is_turned && other.who != seen.who;
            let is_watched = self.scene.roster.any_within(seen.allies(), seen.position(), range, is_charmed);
            !is_watched && self.is_far_from_enemies(def, seen.position())
        })
    }

    fn fill(&mut self, def: &SpawnPointDef, spawn_slots: &mut SpawnSlots) {
        let (now, count) = (self.scene.clock.now, def.spawn.count as usize);
        let known = spawn_slots.taken() + spawn_slots.vacated.len() + spawn_slots.due.len();
        let is_due = |spawn_slots: &SpawnSlots| spawn_slots.due.peek().is_some_and(|due| due.0 <= now);
        if spawn_slots.vacated.is_empty() && spawn_slots.dormant.is_empty() && known >= count && !is_due(spawn_slots) {
            return;
        }
        let mut dice = spawn_dice(&self.scene, &def.name);
        roll_delays(spawn_slots, def, &mut dice);
        let mut spawn = |spawn_slots: &mut SpawnSlots, roll: Option<u32>, grace| {
            if spawn_slots.live.len() < count {
                let spawn_slot = self.spawn_slot(&def.name, true, roll.unwrap_or_else(|| def.spawn.roll(&mut dice)));
                spawn_slots.live.extend(self.spawn(&def.spawn, spawn_slot, grace, &mut dice));
            }
        };
        for roll in std::mem::take(&mut spawn_slots.dormant) {
            spawn(spawn_slots, Some(roll), None);
        }
        (known..count).for_each(|_| spawn(spawn_slots, None, None));
        while is_due(spawn_slots) {
            spawn_slots.due.pop();
            spawn(spawn_slots, None, Some(def.grace));
        }
    }
}

/// Decides when the spawn slots that have just been left are filled.
pub(super) fn roll_delays(spawn_slots: &mut SpawnSlots, def: &SpawnPointDef, dice: &mut Dice) {
    for left_at in spawn_slots.vacated.drain(..) {
        spawn_slots.due.push(Reverse(def.respawn.map_or(Moment::NEVER, |delay| left_at + dice.between(delay))));
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn a_dead_monster_is_replaced_after_the_respawn_time() {
        let mut trial = Trial::with_sections(r#"spawn_points: [(monster: "ally", at: (50, 0), count: 2, respawn: 2)]"#);
        trial.run(1);
        let first = trial.living("ally")[0];
        trial.hit(first, 100.0);
        let living = [4, 1].map(|steps| {
            trial.run(steps);
            trial.living("ally").len()
        });
        assert_eq!(living, [1, 2]);
    }
}
