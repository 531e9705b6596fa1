//! Losing sight of an enemy, hearing a noise, and going to look.

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::units::{Edit, Units};
use crate::{
    base::{Reason, UnitRef},
    events::AwarenessChanged,
    index::earshot,
    unit::{Awareness, LifeState, Search},
    world::PendingNoise,
};

impl Edit<'_> {
    /// Makes its awareness agree with its fight and its search.
    pub(super) fn show_awareness(&mut self, reason: Reason) {
        let awareness = match (&self.combat.search, self.combat.in_combat) {
            (Some(_), _) => Awareness::Searching,
            (None, true) => Awareness::Fighting,
            (None, false) => Awareness::Unaware,
        };
        if self.combat.awareness != awareness {
            self.combat.awareness = awareness;
            if self.unit.def().is_some() {
                self.outbox.push(AwarenessChanged { entity: self.who.entity, awareness, reason });
            }
        }
    }

    /// Where an enemy is, if the unit does not know that.
    pub(super) fn place_of_unseen(&self, enemy: UnitRef) -> Option<Vec2> {
        let enemy = self.neighbours().get(enemy.id).filter(|enemy| enemy.hidden || self.unit.kind.search_time > 0)?;
        let scene = self.scene();
        let me = scene.standing(self.unit)?;
        (!scene.knows_of(&me, enemy)).then(|| enemy.position())
    }

    /// Has it go and look at a place, if it is one to search and has nothing better to do.
    fn follow_clue(&mut self, place: Vec2) {
        // Enemies that strike from hiding, now here and now there, could otherwise keep it busy until it is dead.
        let is_drawn_off = self.combat.in_combat && self.combat.search.as_ref().is_some_and(|old| old.place != place);
        if is_drawn_off {
            self.begin_to_look();
        }
        self.search_at(place);
    }

    /// As [`Self::follow_clue`], but its time does not begin to run before it gets there.
    fn search_at(&mut self, place: Vec2) {
        let searches = self.roster.present(self.who.id).is_some_and(|me| me.searches(&self.unit.kind));
        let is_free = self.combat.target.is_none() && self.combat.state == LifeState::Normal;
        if searches && is_free && self.movement.lane().is_none() {
            let old = self.combat.search.as_ref().filter(|_| self.combat.in_combat);
            let (set_out, began) = old.map_or((self.site.clock.now, None), |old| (old.set_out, old.began));
            self.combat.search = Some(Box::new(Search { place, set_out, began, is_on_the_way: true }));
        }
    }

    /// Takes on an enemy that it has been told of and cannot see.
    pub(super) fn hear_of(&mut self, enemy: UnitRef, place: Vec2, reason: Reason) {
        // News of an enemy that it is already looking for must not give it more time, or that one could keep it searching.
        // One that has left the site meanwhile is no longer an enemy, but still has its line.
        if self.combat.target != Some(enemy) && self.combat.ledger.get(enemy.id).is_none() {
            self.end_search();
        }
        self.add_enemy(enemy);
        self.search_at(place);
        if self.combat.in_combat {
            self.show_awareness(reason);
        } else {
            self.engage(reason);
        }
    }

    /// Enters combat for an attack on an ally. One with a cone has seen that, and goes to look if it is one to search.
    pub(crate) fn take_alert(&mut self, ally: Entity, place: Vec2) {
        if self.combat.state != LifeState::Normal {
            return;
        }
        if self.unit.kind.cone_edge.is_some() {
            self.follow_clue(place);
        }
        self.engage(Reason::Alerted(ally));
    }

    /// A hit gives away where it came from.
    pub(super) fn feel_hit(&mut self, by: UnitRef) {
        if let Some(place) = self.place_of_unseen(by) {
            self.follow_clue(place);
            self.engage(Reason::Attacked);
            self.show_awareness(Reason::Attacked);
        }
    }

    /// Drops a target that it can no longer see, which stays its enemy.
    pub(crate) fn lose_sight(&mut self) {
        let Some(target) = self.combat.target else { return };
        self.enemy_line(target);
        self.set_target(None, Reason::LostSight);
        self.follow_clue(self.timers.last_seen);
        self.show_awareness(Reason::LostSight);
    }

    /// It has come as near to the place as it can.
    pub(crate) fn begin_to_look(&mut self) {
        if let Some(search) = &mut self.combat.search {
            (search.began, search.is_on_the_way) = (search.began.or(Some(self.site.clock.now)), false);
        }
    }

    /// Stops searching, without leaving any fight.
    pub(crate) fn call_off_search(&mut self, reason: Reason) {
        self.end_search();
        self.show_awareness(reason);
    }

    pub(super) fn end_search(&mut self) {
        if self.combat.search.is_some() {
            self.combat.search = None;
            self.movement
                .bypass_change_detection()
                .itinerary
                .iter_mut()
                .for_each(|itinerary| itinerary.habits.stroll = None);
        }
    }
}

impl Units<'_, '_> {
    /// Sends those who hear a noise to look.
    pub(crate) fn spread_noise(&mut self, PendingNoise { site, at, radius, by }: PendingNoise) {
        let (scene, mut listeners) = (self.scene(site), Vec::new());
        let friends = by.and_then(|by| scene.roster.get(by.id)).map_or(0, |maker| maker.allies());
        let carries_to = earshot(scene.map, at, radius);
        scene.roster.within(scene.roster.zone.factions() & !friends, at, radius, |seen, _| {
            let listens = self.get(seen.who).is_some_and(|unit| {
                seen.searches(&unit.unit.kind) && unit.combat.target.is_none() && unit.movement.errand().is_none()
            });
            if listens && carries_to(seen.position()) {
                listeners.push(seen.who);
            }
        });
        drop(carries_to);
        listeners.sort();
        for who in listeners {
            self.with(who, |unit| {
                unit.follow_clue(at);
                unit.show_awareness(Reason::Heard);
            });
        }
    }
}

pub(crate) fn spread_noises(mut units: Units) {
    for noise in std::mem::take(&mut units.pending.noises) {
        if !units.sites.is_still(noise.site) {
            units.spread_noise(noise);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Awareness, Noise, game::trial::Trial};
    use glam::Vec2;

    #[test]
    fn only_a_monster_with_a_search_time_goes_to_a_noise() {
        let mut trial = Trial::plain("aggressive: false, search_time: 3");
        let deaf = trial.ally(0.0, 1.0);
        trial.app.world_mut().trigger(Noise::new(Vec2::new(0.0, -6.0), 10.0));
        trial.run(1);
        assert_eq!(
            [trial.monster, deaf].map(|unit| trial.combat(unit).awareness()),
            [Awareness::Searching, Awareness::Unaware]
        );
    }
}
