//! A unit's life: entering the zone, going home, dying, coming back and leaving.

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    displacement::parent_space,
    units::{Edit, Units},
};
use crate::{
    base::{Millis, Reason, Who, millis},
    events::{Died, Healed, Report, Spawned, StateChanged, Wound},
    index::{Duty, Presence},
    tables::direction,
    unit::{HitFacts, LifeState, Monster, Span},
    world::Unplaced,
};

impl Edit<'_> {
    /// Makes what others see of it agree with its life state.
    pub(super) fn show(&mut self) {
        let disabled = self.roster.get(self.who.id).is_some_and(|seen| seen.disabled);
        self.roster.set_presence(self.who.id, Presence::of(&self.unit.kind, &self.combat, disabled, self.settings));
        self.wake([Duty::Room, Duty::Auras, Duty::Leaving, Duty::Flights, Duty::Effects]);
    }

    pub(super) fn set_state(&mut self, state: LifeState, reason: Reason) {
        if self.combat.state != state {
            (self.combat.state, self.combat.since, self.combat.reason) = (state, self.clock.step(), reason);
            (self.timers.cut_off, self.timers.waited) = (0, 0);
            self.forget_walk();
            self.outbox.push(StateChanged { entity: self.who.entity, state, reason });
            self.show();
        }
    }

    /// Puts a new unit into the zone.
    fn place(&mut self, position: Vec2) {
        self.put(position);
        if self.settings.solid {
            self.leave_other_bodies();
        }
        let (entity, position) = (self.who.entity, self.movement.position);
        let monster = self.monster();
        let extras = monster.and_then(Monster::extras);
        (self.movement.home, self.movement.heading) =
            (extras.and_then(|extras| extras.home).unwrap_or(position), Vec2::X);
        match extras.and_then(|extras| extras.facing) {
            Some(degrees) if degrees.is_finite() => {
                self.movement.heading = direction(degrees);
                self.movement.trail_mut().facing = Some(direction(degrees));
            }
            Some(degrees) => self.outbox.fault(entity, format!("a monster cannot face {degrees}; it faces 0 instead")),
            None => {}
        }
        if let Some(idle) = extras.map(|extras| &extras.idle)
            && !self.movement.take_up(idle)
        {
            self.outbox.fault(entity, format!("a monster cannot follow {idle:?}; it stands instead"));
        }
        self.roster.publish(self.who.id, &self.movement);

        let grace = extras.and_then(|extras| extras.grace);
        if monster.is_some() {
            let spawned = Spawned::of(self.unit, position, monster, self.seat().as_deref());
            self.outbox.push(Spawned { respawned: grace.is_some(), ..spawned });
            if self.has_rules() {
                self.outbox.push(Report::LifeBegan(entity));
            }
        }
        match grace {
            Some(grace) => {
                self.combat.grace_until = if grace > 0 { self.clock.now + Millis::from(grace) } else { 0 };
                self.set_state(LifeState::Reborn, Reason::Respawned);
            }
            None => self.show(),
        }
    }

    /// From `back` or `reborn` to `normal`.
    pub(crate) fn recover(&mut self, reason: Reason) {
        self.forget_chase();
        if reason == Reason::NoWayHome {
            if self.settings.put_home {
                self.put(self.movement.home);
            } else {
                self.movement.home = self.movement.position;
            }
        }
        if reason != Reason::GraceEnded {
            self.heal_at_home();
        }
        self.set_state(LifeState::Normal, reason);
    }

    /// A death that the game has decided on. If an enemy dealt it, that is an attack like any other.
    pub(crate) fn kill(&mut self, killer: Option<Who>) {
        if let Some(enemy) = killer.filter(|&killer| self.may_attack(killer)) {
            self.note_attacker(enemy);
        }
        self.die(killer, None);
    }

    pub(super) fn die(&mut self, killer: Option<Who>, hit_facts: Option<HitFacts>) {
        if !self.combat.is_alive() {
            return;
        }
        self.attrs.hp = 0.0;
        self.movement.trail.iter_mut().for_each(|trail| trail.errand = None);
        let killer = killer.or_else(|| self.combat.ledger.latest_top().filter(|_| self.game_keeps_health));
        let died = Died {
            entity: self.who.entity,
            unit: self.unit.clone(),
            position: self.drawn_at(),
            killer: killer.map(|killer| killer.entity),
            attackers: self.combat.ledger().filter(|line| line.total > 0.0).cloned().collect(),
        };
        let last_enemies = (self.has_rules()).then(|| self.combat.enemies_to_pass_on());
        if !self.combat.in_combat {
            self.combat.engaged_at = self.clock.now;
        }
        self.halt();
        self.set_state(LifeState::Dead, Reason::Killed);
        self.show_at(died.position);
        self.end_fight(Reason::Killed);
        self.stay();
        self.outbox.push(Report::Fell(Wound { victim: died.entity, by: died.killer, hit_facts }));
        if let Some(enemies) = last_enemies {
            self.tactics().last_enemies = enemies;
        }
        self.strip_effects(|effect| effect.span != Span::Talent);
        self.outbox.push(died);

        // At least until the next step, in which its death rules run.
        self.combat.corpse_until = self.clock.now + millis(self.settings.corpse_time).max(1);
        if let Some(mut seat) = self.seat().filter(|seat| seat.of_point) {
            seat.vacated = true;
            let point = seat.origin.clone();
            self.points.vacate(&point, self.who.entity, self.clock.now);
        }
    }

    fn revive(&mut self, reason: Reason) -> Result<(), &'static str> {
        if let Some(point) = self.seat().filter(|seat| seat.of_point).map(|seat| seat.origin.clone()) {
            if !self.points.reclaim(&point, self.who.entity) {
                return Err("the unit cannot be revived: its spawn point has replaced it");
            }
            self.seat().iter_mut().for_each(|seat| seat.vacated = false);
        }
        self.interrupt(reason);
        self.stay();
        let (entity, amount) = (self.who.entity, self.attrs.hp_max);
        (self.attrs.hp, self.attrs.mp, self.combat.later_phase) = (amount, self.attrs.mp_max(), 0);
        if reason == Reason::Revived {
            self.take_new_post();
        }
        self.put(self.drawn_at());
        self.set_state(LifeState::Normal, reason);
        let cause = if reason == Reason::ZoneReset { "reset" } else { "revive" };
        self.outbox.push(Healed { entity, by: None, amount, cause: Some(cause.into()) });
        self.undo_changes_of_a_fight();
        self.regain_talents();
        self.outbox.push(Report::LifeBegan(entity));
        Ok(())
    }

    /// Puts a living monster back as it was when it spawned.
    pub(super) fn restart(&mut self) {
        let home = self.movement.restart();
        self.stay();
        self.strip_effects(|effect| effect.span != Span::Talent);
        self.put(home);
        self.set_state(LifeState::Normal, Reason::ZoneReset);
        self.restore();
        self.outbox.push(Report::LifeBegan(self.who.entity));
    }

    /// Has it leave at the end of the step in which it has no more to cast.
    pub(crate) fn leave_after_cast(&mut self) {
        if self.attacks.is_casting() {
            self.tactics().leaves_after_cast = true;
        } else {
            self.leave();
        }
    }

    /// Whether it or any effect that it has has rules.
    pub(super) fn has_rules(&self) -> bool {
        self.unit.def().is_some_and(|def| !def.rules.lists.is_empty())
            || self.attrs.active().iter().any(|effect| self.kinds.tables.0.effect_rules.contains_key(&effect.def.name))
    }

    /// Calls off a leaving that waits for a cast, and all else that it has put off.
    fn stay(&mut self) {
        self.call_off_delays();
        if let Some(tactics) = &mut self.attacks.tactics {
            tactics.leaves_after_cast = false;
        }
    }

    /// Has it leave at the end of the step.
    pub(crate) fn leave(&mut self) {
        self.pending.leaving.push(self.who);
    }

    /// Takes it out of the fight now, and has it leave at the end of the step.
    pub(crate) fn send_away(&mut self, reason: Reason) {
        self.dismiss(reason);
        self.leave();
    }

    /// Has a spawn point's monster leave, and keep its seat for when it is wanted again.
    pub(crate) fn go_dormant(&mut self) {
        let seat = self.optional.get_mut(self.who.entity).ok().and_then(|parts| parts.seat);
        if let Some(mut seat) = seat.filter(|seat| seat.point().is_some())
            && let Some(seats) = self.points.get_mut(&seat.origin)
        {
            seats.live.remove(&self.who.entity);
            seats.dormant.push(seat.roll);
            seat.vacated = true;
            self.send_away(Reason::Expired);
        }
    }

    /// Takes a unit that is leaving out of the fight.
    pub(crate) fn dismiss(&mut self, reason: Reason) {
        self.end_fight(reason);
        self.roster.set_presence(self.who.id, Presence::Absent);
        self.wake([Duty::Room]);
    }

    /// Hands a monster to the AI, or to the game.
    pub(crate) fn set_driven(&mut self, driven: bool) {
        if self.unit.def().is_none() {
            return;
        }
        self.roster.set_driven(self.who.id, driven);
        self.forget_chase();
        self.leave_walls();
        if !driven {
            self.halt();
            self.call_off_search(Reason::Ordered);
            self.interrupt(Reason::Ordered);
            self.tactics().flight = None;
            if self.combat.state == LifeState::Back {
                self.set_state(LifeState::Normal, Reason::Ordered);
            }
        }
    }
}

impl Units<'_, '_> {
    /// Puts the new units, and those that change site, into their sites. That waits for the next frame, step or order, so that the game can still give
    /// an entity a `Transform` or a parent after its `Monster`.
    pub(crate) fn place_new(&mut self) {
        if self.pending.unplaced.iter().any(|unit| unit.has_moved) {
            self.drop_lost_enemies();
        }
        for Unplaced { who, has_moved, reported } in std::mem::take(&mut self.pending.unplaced) {
            let site = self.roster.site_of(who.id);
            self.skip_missed_time(site);
            let (is_nowhere, beside_master) =
                (self.sites.is_gone(site), self.place_to_follow_to(who).filter(|_| has_moved));
            let parent_of = |entity| self.parents.get(entity).ok().map(ChildOf::parent);
            let space = parent_space(who.entity, parent_of, |entity| self.transform_of(entity));
            let Some(mut unit) = self.edit(who) else { continue };
            if space.is_some() {
                unit.movement.trail_mut().parent = space.map(Box::new);
            }
            if is_nowhere && !reported {
                unit.outbox
                    .fault(who.entity, "its `InSite` names an entity that has no `Site`; it stands still meanwhile");
            }
            let position =
                beside_master.unwrap_or(unit.movement.locate(unit.transform.translation, unit.settings.plane));
            if position.is_finite() {
                if has_moved {
                    unit.arrive(position)
                } else {
                    unit.place(position)
                }
                continue;
            }
            if !reported {
                unit.outbox.fault(who.entity, format!("a unit cannot spawn at {position}; it waits for a position"));
            }
            unit.pending.unplaced.push(Unplaced { who, has_moved, reported: true });
        }
        for (heir, enemies) in std::mem::take(&mut self.pending.heirs) {
            if let Some(mut heir) = self.who(heir).and_then(|heir| self.edit(heir)) {
                heir.inherit(&enemies);
            }
        }
    }

    /// Brings a dead unit back where its `Transform` is, with full health. Its enemies forget it first.
    pub(crate) fn revive(&mut self, who: Who, reason: Reason) -> Result<(), &'static str> {
        if self.get(who).is_none_or(|item| item.combat.is_alive()) {
            return Ok(());
        }
        self.drop_lost_enemies();
        self.edit(who).map_or(Ok(()), |mut unit| unit.revive(reason))
    }

    /// Takes a unit out of the fight or back into it, once the game has disabled or enabled it.
    pub(crate) fn follow_disabling(&mut self, who: Who) {
        if self.pending.unplaced.iter().all(|new| new.who != who) {
            // Its enemies forget it before it can come back, and once back it forgets those that it has lost meanwhile.
            self.drop_lost_enemies();
            self.with(who, |unit| {
                unit.halt();
                unit.show();
                unit.leave_walls();
                unit.read_position_again();
                unit.catch_up_on_losses();
            });
        }
    }
}
