//! A unit's life: entering the zone, going home, dying, coming back and leaving.

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    health::RESET,
    legs::parent_space,
    units::{Edit, Units},
};
use crate::{
    base::{Millis, Reason, UnitRef, millis},
    events::{Died, Healed, Report, Spawned, Wound},
    index::{Duty, Presence},
    tables::{Idle, direction},
    unit::{HitFacts, LifeState, Monster, Span, SpawnSlot},
    world::{PerSite, SpawnPoints, Unplaced},
};

/// One unit, lent so that it can come into the zone, die, come back or leave.
pub(crate) struct Life<'a> {
    pub(super) edit: Edit<'a>,
    pub(super) points: &'a mut PerSite<SpawnPoints>,
}

impl Life<'_> {
    /// Puts a new unit into the zone.
    fn place(&mut self, position: Vec2) {
        self.edit.legs().put(position);
        let monster = self.edit.monster();
        let extras = monster.and_then(Monster::extras);
        let marches = extras.is_some_and(|it| matches!(it.idle, Idle::March(_)));
        if self.edit.site.settings.solid && !marches {
            self.edit.legs().leave_other_bodies();
        }
        let (entity, position) = (self.edit.who.entity, self.edit.movement.position);
        (self.edit.movement.home, self.edit.movement.heading) =
            (extras.and_then(|extras| extras.home).unwrap_or(position), Vec2::X);
        match extras.and_then(|extras| extras.facing) {
            Some(degrees) if degrees.is_finite() => {
                self.edit.movement.heading = direction(degrees);
                self.edit.movement.itinerary_mut().habits.facing = Some(direction(degrees));
            }
            Some(degrees) => {
                self.edit.outbox.fault(entity, format!("a monster cannot face {degrees}; it faces 0 instead"))
            }
            None => {}
        }
        if let Some(idle) = extras.map(|extras| &extras.idle)
            && !self.edit.movement.take_up(idle)
        {
            self.edit.outbox.fault(entity, format!("a monster cannot follow {idle:?}; it stands instead"));
        }
        self.edit.roster.publish(self.edit.who.id, &self.edit.movement);

        let grace = extras.and_then(|extras| extras.grace);
        if monster.is_some() {
            // The game may answer by observing this monster.
            self.edit.outbox.keep_all();
            let spawned = Spawned::of(self.edit.unit, position, monster, self.spawn_slot().as_deref());
            self.edit.outbox.push(Spawned { respawned: grace.is_some(), ..spawned });
            if self.edit.has_rules() {
                self.edit.outbox.push(Report::LifeBegan(entity));
            }
        }
        match grace {
            Some(grace) => {
                self.edit.combat.grace_until = (grace > 0).then(|| self.edit.now() + Millis::from(grace));
                self.edit.set_state(LifeState::Reborn, Reason::Respawned);
            }
            None => self.edit.show(),
        }
    }

    /// A death that the game has decided on. If an enemy dealt it, that is an attack like any other.
    pub(crate) fn kill(&mut self, killer: Option<UnitRef>) {
        if let Some(enemy) = killer.filter(|&killer| self.edit.may_attack(killer)) {
            self.edit.note_attacker(enemy);
        }
        self.die(killer, None);
    }

    pub(super) fn die(&mut self, killer: Option<UnitRef>, hit_facts: Option<HitFacts>) {
        if !self.edit.combat.is_alive() {
            return;
        }
        self.edit.attrs.hp = 0.0;
        self.edit.movement.end_errand();
        let killer = killer.or_else(|| self.edit.combat.ledger.latest_top().filter(|_| self.edit.game_keeps_health));
        let mut attackers = self.edit.combat.ledger.entries.clone();
        attackers.retain(|line| line.total > 0.0);
        let died = Died {
            entity: self.edit.who.entity,
            unit: self.edit.unit.clone(),
            position: self.edit.legs().drawn_at(),
            killer: killer.map(|killer| killer.entity),
            attackers,
        };
        let last_enemies = (self.edit.has_rules()).then(|| self.edit.combat.enemies_to_pass_on());
        if !self.edit.combat.in_combat {
            self.edit.combat.engaged_at = self.edit.site.clock.now;
        }
        self.edit.legs().halt();
        self.edit.set_state(LifeState::Dead, Reason::Killed);
        self.edit.legs().show_at(died.position);
        self.edit.end_fight(Reason::Killed);
        self.stay();
        self.edit.outbox.push(Report::Fell(Wound { victim: died.entity, by: died.killer, hit_facts }));
        if let Some(enemies) = last_enemies {
            self.edit.tactics().grudges.last_enemies = enemies;
        }
        self.edit.strip_effects(|effect| effect.span != Span::Talent);
        self.edit.outbox.push(died);

        // At least until the next step, in which its death rules run.
        self.edit.combat.corpse_until = self.edit.site.clock.now + millis(self.edit.site.settings.corpse_time).max(1);
        if let Some(mut spawn_slot) = self.spawn_slot().filter(|spawn_slot| spawn_slot.of_point) {
            spawn_slot.vacated = true;
            let point = spawn_slot.origin.clone();
            self.points[self.edit.unit.site].vacate(&point, self.edit.who.entity, self.edit.site.clock.now);
        }
    }

    fn revive(&mut self, reason: Reason) -> Result<(), &'static str> {
        if let Some(point) =
            self.spawn_slot().filter(|spawn_slot| spawn_slot.of_point).map(|spawn_slot| spawn_slot.origin.clone())
        {
            if !self.points[self.edit.unit.site].reclaim(&point, self.edit.who.entity) {
                return Err("the unit cannot be revived: its spawn point has replaced it");
            }
            self.spawn_slot().iter_mut().for_each(|spawn_slot| spawn_slot.vacated = false);
        }
        self.edit.interrupt(reason);
        self.stay();
        let (entity, amount) = (self.edit.who.entity, self.edit.attrs.hp_max);
        (self.edit.attrs.hp, self.edit.attrs.mp, self.edit.combat.later_phase) = (amount, self.edit.attrs.mp_max(), 0);
        if reason == Reason::Revived {
            self.edit.legs().take_new_home(true);
        }
        let place = self.edit.legs().drawn_at();
        self.edit.legs().put(place);
        self.edit.set_state(LifeState::Normal, reason);
        let cause = if reason == Reason::ZoneReset { RESET.clone() } else { "revive".into() };
        self.edit.outbox.push(Healed { entity, by: None, amount, cause: Some(cause) });
        self.edit.undo_changes_of_a_fight();
        self.edit.regain_talents();
        self.edit.outbox.push(Report::LifeBegan(entity));
        Ok(())
    }

    /// Puts a living monster back as it was when it spawned.
    pub(super) fn restart(&mut self) {
        let home = self.edit.movement.restart();
        self.stay();
        self.edit.strip_effects(|effect| effect.span != Span::Talent);
        self.edit.legs().put(home);
        self.edit.set_state(LifeState::Normal, Reason::ZoneReset);
        self.edit.restore();
        self.edit.outbox.push(Report::LifeBegan(self.edit.who.entity));
    }

    /// Has it leave at the end of the step in which it has no more to cast.
    pub(crate) fn leave_after_cast(&mut self) {
        if self.edit.attacks.is_casting() {
            self.edit.tactics().casting.leaves_after_cast = true;
        } else {
            self.edit.leave();
        }
    }

    /// Calls off a leaving that waits for a cast, and all else that it has put off.
    fn stay(&mut self) {
        self.edit.call_off_delays();
        if let Some(tactics) = &mut self.edit.attacks.tactics {
            tactics.casting.leaves_after_cast = false;
        }
    }

    /// Takes it out of the fight now, and has it leave at the end of the step.
    pub(crate) fn send_away(&mut self, reason: Reason) {
        self.dismiss(reason);
        self.edit.leave();
    }

    /// Has a spawn point's monster leave, and keep its spawn slot for when it is wanted again.
    pub(crate) fn go_dormant(&mut self) {
        let spawn_slot = self.edit.optional.get_mut(self.edit.who.entity).ok().and_then(|parts| parts.spawn_slot);
        if let Some(mut spawn_slot) = spawn_slot.filter(|spawn_slot| spawn_slot.point().is_some())
            && let Some(spawn_slots) = self.points[self.edit.unit.site].get_mut(&spawn_slot.origin)
        {
            spawn_slots.live.remove(&self.edit.who.entity);
            spawn_slots.dormant.push(spawn_slot.roll);
            spawn_slot.vacated = true;
            self.send_away(Reason::Expired);
        }
    }

    /// Takes a unit that is leaving out of the fight.
    pub(crate) fn dismiss(&mut self, reason: Reason) {
        self.edit.end_fight(reason);
        self.edit.roster.set_presence(self.edit.who.id, Presence::Absent);
    }

    /// Hands a monster to the AI, or to the game.
    pub(crate) fn set_driven(&mut self, driven: bool) {
        if self.edit.unit.def().is_none() {
            return;
        }
        self.edit.roster.set_driven(self.edit.who.id, driven);
        self.edit.legs().forget_chase();
        self.edit.legs().leave_walls();
        if !driven {
            self.edit.legs().halt();
            self.edit.call_off_search(Reason::Ordered);
            self.edit.interrupt(Reason::Ordered);
            self.edit.tactics().stance.retreat = None;
            if self.edit.combat.state == LifeState::Back {
                self.edit.set_state(LifeState::Normal, Reason::Ordered);
            }
        }
    }

    /// Takes the game's word for a living unit's health.
    pub(crate) fn report_health(&mut self, hp: f64, hp_max: f64, source: Option<UnitRef>) {
        if !self.edit.combat.is_alive() {
            return;
        }
        let hp = hp.clamp(0.0, hp_max);
        self.edit.wake([Duty::Effects]);
        if !self.edit.combat.in_combat && hp / hp_max < self.edit.attrs.hp_fraction() {
            self.edit.timers.active_at = self.edit.site.clock.now;
        }
        if self.edit.game_keeps_health {
            self.edit.attrs.report_health(hp, hp_max);
        } else {
            self.edit.attrs.hp = hp / hp_max * self.edit.attrs.hp_max;
        }
        self.edit.roster.show_health(self.edit.who.id, &self.edit.attrs);
        if self.edit.attrs.hp <= 0.0 {
            self.kill(source);
        }
    }

    /// Takes it out of its site, with its effects and its cooldowns.
    pub(super) fn depart(&mut self) {
        self.edit.legs().halt();
        self.edit.interrupt(Reason::ChangedSite);
        self.edit.end_fight(Reason::ChangedSite);
        if self.edit.combat.state == LifeState::Back {
            self.edit.set_state(LifeState::Normal, Reason::ChangedSite);
        }
        self.edit.legs().forget_chase();
        self.edit.movement.end_errand();
        self.edit.movement.itinerary.iter_mut().for_each(|itinerary| itinerary.path.asked = None);
        self.edit
            .attacks
            .tactics
            .iter_mut()
            .for_each(|tactics| tactics.casting.delayed.retain(|delayed| delayed.activation.aim.is_none()));
        if let Some(point) = self.spawn_slot().and_then(|spawn_slot| spawn_slot.point().cloned()) {
            self.points[self.edit.unit.site].vacate(&point, self.edit.who.entity, self.edit.site.clock.now);
        }

        if self.edit.roster.present(self.edit.who.id).is_some()
            || !self.edit.pending.unplaced.contains_key(&self.edit.who.id)
                && !self.edit.pending.leaving.contains(&self.edit.who)
        {
            self.edit.pending.place_later(Unplaced { who: self.edit.who, has_moved: true, reported: false });
        }
        self.edit.roster.set_presence(self.edit.who.id, Presence::Absent);
    }

    pub(super) fn arrive(&mut self, position: Vec2) {
        self.edit.legs().put(position);
        self.edit.movement.home = self.edit.movement.position;
        let home = self.edit.movement.home;
        self.edit
            .movement
            .itinerary
            .iter_mut()
            .for_each(|itinerary| itinerary.habits.start = itinerary.habits.start.and(Some(home)));
        self.edit.movement.restart();
        self.edit.show();
        // The sources of its effects may have stayed behind.
        self.edit.agenda.wake_fully(self.edit.who.id);
        self.edit.catch_up_on_losses();
    }

    pub(super) fn spawn_slot(&mut self) -> Option<Mut<'_, SpawnSlot>> {
        self.edit.optional.get_mut(self.edit.who.entity).ok()?.spawn_slot
    }
}

impl Units<'_, '_> {
    /// Puts the new units, and those that change site, into their sites. That waits for the next frame, step or order, so that the game can still give
    /// an entity a `Transform` or a parent after its `Monster`.
    pub(crate) fn place_new(&mut self) {
        if self.pending.unplaced.values().any(|unit| unit.has_moved) {
            self.drop_lost_enemies();
        }
        let unplaced = Vec::from_iter(self.pending.unplaced.drain(..));
        // A mass spawn must not hold its room for ever.
        self.pending.unplaced.shrink_to(128);
        for (_, Unplaced { who, has_moved, reported }) in unplaced {
            let site = self.roster.site_of(who.id);
            self.skip_missed_time(site);
            let (is_nowhere, beside_master) =
                (self.sites.is_gone(site), has_moved.then(|| self.place_to_follow_to(who)).flatten());
            let parent_of = |entity| self.parents.get(entity).ok().map(ChildOf::parent);
            let space = parent_space(who.entity, parent_of, |entity| self.transform_of(entity));
            let Some(mut life) = self.life(who) else { continue };
            let unit = &mut life.edit;
            if space.is_some() {
                unit.movement.handling_mut().parent = space.map(Box::new);
            }
            if is_nowhere && !reported {
                unit.outbox
                    .fault(who.entity, "its `InSite` names an entity that has no `Site`; it stands still meanwhile");
            }
            let position =
                beside_master.unwrap_or(unit.movement.locate(unit.transform.translation, unit.site.settings.plane));
            if position.is_finite() {
                if has_moved {
                    life.arrive(position)
                } else {
                    life.place(position)
                }
                continue;
            }
            if !reported {
                unit.outbox.fault(who.entity, format!("a unit cannot spawn at {position}; it waits for a position"));
            }
            unit.pending.place_later(Unplaced { who, has_moved, reported: true });
        }
        for (heir, enemies) in std::mem::take(&mut self.pending.heirs) {
            if let Some(mut heir) = self.who(heir).and_then(|heir| self.edit(heir)) {
                heir.inherit(&enemies);
            }
        }
    }

    /// Brings a dead unit back where its `Transform` is, with full health. Its enemies forget it first.
    pub(crate) fn revive(&mut self, who: UnitRef, reason: Reason) -> Result<(), &'static str> {
        if self.get(who).is_none_or(|item| item.combat.is_alive()) {
            return Ok(());
        }
        self.drop_lost_enemies();
        self.life(who).map_or(Ok(()), |mut life| life.revive(reason))
    }

    /// Takes a unit out of the fight or back into it, once the game has disabled or enabled it.
    pub(crate) fn follow_disabling(&mut self, who: UnitRef) {
        if !self.pending.unplaced.contains_key(&who.id) {
            // Its enemies forget it before it can come back, and once back it forgets those that it has lost meanwhile.
            self.drop_lost_enemies();
            self.with(who, |unit| {
                unit.legs().halt();
                unit.show();
                unit.legs().leave_walls();
                unit.legs().read_position_again();
                unit.catch_up_on_losses();
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, game::trial::Trial};

    #[test]
    fn a_death_ends_the_fight_and_the_effects_but_not_a_talent() {
        let mut trial = Trial::plain("");
        trial.order(Order::add_effect(trial.monster, "rage"));
        trial.order(Order::add_lasting_effect(trial.monster, "ward"));
        trial.run(1);
        trial.order(Order::kill(trial.monster));
        assert_eq!((trial.combat(trial.monster).target(), trial.effects(trial.monster)), (None, vec!["ward"]));
        trial.order(Order::revive(trial.monster));
        assert_eq!(trial.hp(trial.monster), 100.0);
    }
}
