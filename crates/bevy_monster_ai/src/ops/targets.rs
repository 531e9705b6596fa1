//! Entering and leaving combat, and changing target.

use bevy_ecs::prelude::*;

use crate::{
    events::{Answered, Called, CombatChanged, Outbox, StateChanged, TargetChanged},
    index::Roster,
    ops::{UnitMutItem, Zone},
    reason::Reason,
    scratch::{Change, Shout},
    tables::{Idle, Trigger},
    unit::{Activity, LifeState, Span, Who},
    zone::{Millis, millis},
};

impl UnitMutItem<'_, '_> {
    /// Of all that this forgets, a game sees only the route.
    fn forget_chase(&mut self) {
        if self.movement.route().next().is_some() {
            self.movement.set_changed();
        }
        self.movement.bypass_change_detection().forget_chase();
    }

    /// Enters combat, or restarts its timer.
    fn engage(&mut self, reason: Reason, now: Millis, roster: &mut Roster, outbox: &mut Outbox) {
        self.wake(roster);
        self.combat.active_at = now;
        if !self.combat.in_combat {
            (self.combat.in_combat, self.combat.reason) = (true, reason);
            outbox.push(CombatChanged { entity: self.unit.who.entity, in_combat: true, reason });
        }
    }
}

impl Zone<'_, '_> {
    pub(crate) fn apply(&mut self, who: Who, change: Change) {
        match change {
            Change::Target(target, reason) => self.set_target(who, target, reason),
            Change::Answer { caller, slot, target } => {
                self.outbox.push(Answered { entity: who.entity, caller, target: target.entity, slot: Some(slot) });
                self.set_target(who, Some(target), Reason::Answered(caller, slot));
            }
            Change::Alert(by) => {
                if let Ok(mut item) = self.units.get_mut(who.entity) {
                    item.engage(Reason::Alerted(by), self.clock.now, &mut self.roster, &mut self.outbox);
                }
            }
            Change::Provoked => self.provoke(who),
            Change::Threat(healer, amount) => {
                if let Ok(mut item) = self.units.get_mut(who.entity) {
                    item.wake(&mut self.roster);
                    item.combat.ledger.enemy(healer).threat += amount;
                }
            }
            Change::Leave(reason) => self.leave_combat(who, reason),
            Change::Recover(reason) => self.recover(who, reason),
            Change::Report(report) => self.outbox.push(report),
        }
    }

    /// Takes note of an enemy's attack, and has its allies alerted.
    pub(super) fn provoke(&mut self, who: Who) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        item.engage(Reason::Attacked, self.clock.now, &mut self.roster, &mut self.outbox);
        let range = item.unit.kind.alert;
        if range > 0.0
            && !std::mem::replace(&mut item.combat.alarmed, true)
            && let Some(seen) = self.roster.get(who.id)
        {
            self.pending.alarms.push(Shout { who, faction: seen.faction, position: seen.position(), range });
        }
    }

    /// Whether `who` is in a state to fight, and may attack `enemy`.
    pub(crate) fn may_fight(&self, who: Who, enemy: Who) -> bool {
        self.units.get(who.entity).is_ok_and(|item| item.combat.state == LifeState::Normal)
            && self.roster.present(who.id).is_some_and(|me| self.roster.enemy(me.faction, enemy.id).is_some())
    }

    pub(crate) fn set_target(&mut self, who: Who, target: Option<Who>, reason: Reason) {
        if target.is_some_and(|target| !self.may_fight(who, target)) {
            return;
        }
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        let old = item.combat.target;
        if old == target {
            return;
        }
        if let Some(target) = target {
            item.engage(reason, self.clock.now, &mut self.roster, &mut self.outbox);
            if !std::mem::replace(&mut item.combat.aggroed, true) {
                item.combat.raise(Trigger::Aggro);
            }
            // A plain fight against one enemy needs no ledger line, and so no allocation.
            if let Some(old) = old {
                item.combat.ledger.enemy(old);
                item.combat.ledger.enemy(target);
                item.combat.switches = item.combat.switches.saturating_add(1);
            }
        }
        (item.combat.target, item.combat.reason, item.combat.held_until) = (target, reason, 0);
        item.combat.struck_target = false;
        item.wake(&mut self.roster);
        item.forget_chase();
        self.outbox.push(TargetChanged { entity: who.entity, target: target.map(|target| target.entity), reason });
    }

    /// Fixes the target for a time, against every other way of choosing.
    pub(crate) fn hold_target(&mut self, who: Who, target: Who, until: Millis, reason: Reason) {
        self.set_target(who, Some(target), reason);
        if let Ok(mut item) = self.units.get_mut(who.entity)
            && item.combat.target == Some(target)
        {
            item.wake(&mut self.roster);
            (item.combat.held_until, item.combat.active_at) = (until, self.clock.now);
        }
    }

    /// Holds the target on the taunter, and gives it as much threat as anyone has, so that it stays afterwards.
    pub(crate) fn taunt(&mut self, who: Who, by: Who, until: Millis) {
        if !self.may_fight(who, by) {
            return;
        }
        self.hold_target(who, by, until, Reason::Taunted);
        if let Ok(mut item) = self.units.get_mut(who.entity) {
            let top = item.combat.ledger.enemies().fold(0.0, |top, line| line.threat.max(top));
            item.combat.ledger.enemy(by).threat = top;
        }
    }

    /// Allies in sight within `range` that have no target take the caller's.
    pub(crate) fn call_for_help(&mut self, who: Who, enemy: Who, range: f32) {
        self.outbox.push(Called { entity: who.entity, target: Some(enemy.entity), class: 0, slot: None });
        let (scene, mut helpers) = (self.scene(), Vec::new());
        let (Some(me), Some(foe)) = (scene.roster.get(who.id), scene.roster.get(enemy.id)) else { return };
        scene.roster.sample(1 << me.faction, me.position(), range, scene.salt(me), |ally, _| {
            if let Ok(item) = self.units.get(ally.who.entity)
                && item.activity.is(Activity::DRIVEN)
                && item.combat.target.is_none()
                && self.may_fight(ally.who, enemy)
                && scene.actor(item.unit, item.movement).is_some_and(|helper| helper.leash_allows(foe))
                && scene.sees(me.position(), ally.position())
            {
                helpers.push(ally.who);
            }
        });
        helpers.sort();
        for helper in helpers {
            self.outbox.push(Answered { entity: helper.entity, caller: who.entity, target: enemy.entity, slot: None });
            self.set_target(helper, Some(enemy), Reason::Helped(who.entity));
        }
    }

    /// Has everyone drop the dead and the gone now rather than at the next step, as one of them is about to come back.
    pub(crate) fn drop_lost_targets(&mut self) {
        if !self.roster.losses {
            return;
        }
        let mut bereft = Vec::new();
        self.units.iter_mut().for_each(|mut item| {
            if item.activity.is(Activity::AWAKE)
                && let Some(me) = self.roster.present(item.unit.who.id)
            {
                let target = self.roster.drop_lost_enemies(me, &mut item.combat);
                let cast = item.attacks.tactics.as_ref().and_then(|tactics| tactics.cast.as_ref());
                let aim = cast.is_some_and(|cast| self.roster.present(cast.target.id).is_none());
                bereft.extend((target || aim).then_some((me.who, target, aim)));
            }
        });
        bereft.sort();
        for (who, target, aim) in bereft {
            if target {
                self.set_target(who, None, Reason::TargetGone);
            }
            if aim {
                self.interrupt_cast(who, Reason::TargetGone);
            }
        }
    }

    pub(crate) fn set_state(&mut self, who: Who, state: LifeState, reason: Reason) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        item.wake(&mut self.roster);
        if item.combat.state != state {
            (item.combat.state, item.combat.since, item.combat.reason) = (state, self.clock.step(), reason);
            item.combat.cut_off = 0;
            self.outbox.push(StateChanged { entity: who.entity, state, reason });
            self.show(who);
        }
    }

    /// Forgets the target, the ledger and all else that lasts for one fight.
    pub(crate) fn end_fight(&mut self, who: Who, reason: Reason) {
        self.set_target(who, None, reason);
        // A player's casts and cooldowns are not the AI's to reset.
        let resets =
            self.units.get(who.entity).is_ok_and(|item| item.activity.is(Activity::DRIVEN) || !item.combat.is_alive());
        if resets {
            self.interrupt(who, reason);
        }
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        let combat = &mut *item.combat;
        let ledger = combat.take_ledger();
        if resets {
            // The end of a mere alert is no reset.
            combat.resets = combat.resets.wrapping_add((combat.aggroed || !combat.is_alive()).into());
            let never_struck = ledger.enemies().filter(|line| Some(line.who.id) != item.attacks.last_victim);
            let shunned = never_struck.filter_map(|line| Some((line.who.id, **line.barred.as_ref()?))).collect();
            item.attacks.end_fight(shunned, |id| self.roster.present(id).is_some());
        }
        (combat.cut_off, combat.switches, combat.aggroed) = (0, 0, false);
        // Death rules still need the phase.
        if combat.is_alive() {
            combat.later_phase = 0;
        }
        if std::mem::take(&mut combat.in_combat) {
            combat.reason = reason;
            self.outbox.push(CombatChanged { entity: who.entity, in_combat: false, reason });
        }
    }

    pub(crate) fn leave_combat(&mut self, who: Who, reason: Reason) {
        let hair = self.scene().hair();
        let (Ok(mut item), Ok(optional)) = (self.units.get_mut(who.entity), self.optional.get(who.entity)) else {
            return;
        };
        if !item.combat.in_combat {
            return;
        }
        if reason == Reason::Leashed {
            item.combat.raise(Trigger::GiveUp);
        }
        if let Some(pack) = optional.pack.filter(|_| reason != Reason::Pack && item.combat.aggroed) {
            self.pending.broken_packs.push(pack.0.clone());
        }
        // A patroller that walked on unhealed could be shot dead from where it cannot follow.
        let helpless =
            self.settings.give_up_after.is_some_and(|after| Millis::from(item.combat.cut_off) >= millis(after));
        let patrols = matches!(item.movement.idle(), Idle::Patrol(_)) && !helpless;
        let resumes = !item.activity.is(Activity::DRIVEN)
            || patrols
            || item.movement.lane().is_some()
            || optional.summon.is_some();
        let at_home = item.movement.position.distance(item.movement.home) <= hair;
        let unhurt_at_home = at_home && item.attrs.hp >= item.attrs.hp_max;

        self.end_fight(who, reason);
        if resumes {
            return;
        }
        self.strip_effects(who, |effect| !matches!(effect.span, Span::Talent | Span::Held));
        match unhurt_at_home {
            true if self.settings.heal_at_home => self.restore(who),
            true => {}
            false => self.set_state(who, LifeState::Back, reason),
        }
    }

    fn recover(&mut self, who: Who, reason: Reason) {
        let Ok(mut item) = self.units.get_mut(who.entity) else { return };
        item.combat.held_until = 0;
        item.forget_chase();
        if reason == Reason::NoWayHome {
            if self.settings.put_home {
                let home = item.movement.home;
                self.put(who, home);
            } else {
                item.movement.home = item.movement.position;
            }
        }
        if reason != Reason::GraceEnded && self.settings.heal_at_home {
            self.restore(who);
        }
        self.set_state(who, LifeState::Normal, reason);
    }
}
