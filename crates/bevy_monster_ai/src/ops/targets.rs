//! Entering and leaving combat, and changing target.

use bevy_ecs::prelude::*;

use super::units::{Edit, Units};
use crate::{
    events::{Answered, Called, CombatChanged, TargetChanged},
    index::{Duty, Pass, Roster, Wake},
    reason::Reason,
    scratch::Report,
    tables::Idle,
    unit::{Attacks, Barred, CombatState, LifeState, Span, Who},
    zone::{Alarm, Millis, MonsterAiClock, millis},
};

impl Edit<'_> {
    /// Enters combat, or restarts its timer.
    pub(crate) fn engage(&mut self, reason: Reason) {
        self.timers.active_at = self.clock.now;
        if !self.combat.in_combat {
            (self.combat.in_combat, self.combat.reason) = (true, reason);
            self.outbox.push(CombatChanged { entity: self.who.entity, in_combat: true, reason });
        }
    }

    /// Takes note of an enemy's attack, and has its allies alerted.
    pub(super) fn provoke(&mut self) {
        self.engage(Reason::Attacked);
        let range = self.unit.kind.alert;
        if range > 0.0
            && !std::mem::replace(&mut self.timers.alarmed, true)
            && let Some(seen) = self.roster.get(self.who.id)
            && let Some(faction) = self.kinds.tables.0.factions.get(usize::from(seen.faction))
        {
            let (faction, position) = (faction.faction.clone(), self.movement.sensed);
            self.pending.alarms.push(Alarm { who: self.who, faction, position, range });
        }
    }

    pub(super) fn may_fight(&self, enemy: Who) -> bool {
        may_fight(self.roster, self.who, &self.combat, enemy)
    }

    pub(crate) fn set_target(&mut self, target: Option<Who>, reason: Reason) {
        let (entity, old) = (self.who.entity, self.combat.target);
        if old == target || target.is_some_and(|target| !self.may_fight(target)) {
            return;
        }
        if let Some(target) = target {
            self.engage(reason);
            if !std::mem::replace(&mut self.combat.aggroed, true) {
                self.outbox.push(Report::FirstTarget(entity, target.entity));
            }
            // A plain fight against one enemy needs no ledger line, and so no allocation.
            if let Some(old) = old {
                self.combat.ledger.enemy(old);
                self.combat.ledger.enemy(target);
                self.timers.switches = self.timers.switches.saturating_add(1);
            }
        }
        (self.combat.target, self.combat.reason, self.combat.target_fixed_until) = (target, reason, 0);
        self.timers.struck_target = false;
        self.forget_chase();
        self.outbox.push(TargetChanged { entity, target: target.map(|target| target.entity), reason });
    }

    /// Fixes the target for a time, against every other way of choosing.
    pub(crate) fn fix_target(&mut self, target: Who, until: Millis, reason: Reason) {
        self.set_target(Some(target), reason);
        if self.combat.target == Some(target) {
            (self.combat.target_fixed_until, self.timers.active_at) = (until, self.clock.now);
        }
    }

    /// Fixes the target on the taunter, and gives it as much threat as anyone has, so that it stays afterwards.
    pub(crate) fn taunt(&mut self, by: Who, until: Millis) {
        if self.may_fight(by) {
            self.fix_target(by, until, Reason::Taunted);
            let top = self.combat.ledger.enemies().fold(0.0, |top, line| line.threat.max(top));
            self.combat.ledger.enemy(by).threat = top;
        }
    }

    pub(crate) fn add_threat(&mut self, enemy: Who, threat: f64) {
        self.combat.ledger.enemy(enemy).threat += threat;
    }

    /// Remembers that a chase of an enemy has failed or, with `None`, that it can be reached again.
    pub(crate) fn set_barred(&mut self, enemy: Who, barred: Option<Barred>) {
        if self.combat.ledger.get(enemy.id).is_none() {
            self.combat.set_changed();
        }
        self.combat.bypass_change_detection().set_barred(enemy, barred);
    }

    /// Takes its pack's target if it has none, and the timers of the pack's fight.
    pub(crate) fn join_pack(&mut self, target: Who, active_at: Millis, cut_off: u32) {
        if self.is_driven() && self.combat.target.is_none() {
            self.set_target(Some(target), Reason::Pack);
        }
        if self.combat.in_combat {
            (self.timers.active_at, self.timers.cut_off) = (self.timers.active_at.max(active_at), cut_off);
        }
    }

    pub(crate) fn set_phase(&mut self, phase: u8) {
        self.combat.later_phase = phase.saturating_sub(1);
    }

    /// Forgets the target, the ledger and all else that lasts for one fight.
    pub(super) fn end_fight(&mut self, reason: Reason) {
        self.set_target(None, reason);
        let (ledger, alive) = (self.combat.take_ledger(), self.combat.is_alive());
        // A player's cooldowns are not the AI's to reset, nor is a cast that the game has ordered.
        if self.is_driven() || !alive {
            self.interrupt(reason);
        }
        if self.unit.def().is_some() || !alive {
            // The end of a mere alert is no reset.
            self.combat.resets = self.combat.resets.wrapping_add((self.combat.aggroed || !alive).into());
            let never_struck = ledger.enemies().filter(|line| Some(line.who.id) != self.attacks.last_victim);
            let shunned = never_struck.filter_map(|line| Some((line.who.id, **line.barred.as_ref()?))).collect();
            self.attacks.end_fight(shunned, |id| self.roster.present(id).is_some());
            self.memory.iter_mut().for_each(|memory| memory.end_fight());
        }
        (self.timers.cut_off, self.timers.switches, self.combat.aggroed) = (0, 0, false);
        // Death rules still need the phase.
        if alive {
            self.combat.later_phase = 0;
        }
        if std::mem::take(&mut self.combat.in_combat) {
            self.combat.reason = reason;
            self.outbox.push(CombatChanged { entity: self.who.entity, in_combat: false, reason });
        }
    }

    /// Ends its fight, and sends it home unless it carries on from where it stands.
    pub(crate) fn leave_combat(&mut self, reason: Reason) {
        if !self.combat.in_combat {
            return;
        }
        if let Some(pack) = self.pack.filter(|_| reason != Reason::Pack && self.combat.aggroed) {
            self.pending.broken_packs.push(pack.0.clone());
        }
        // A patroller that walked on unhealed could be shot dead from where it cannot follow.
        let helpless =
            self.settings.give_up_after.is_some_and(|after| Millis::from(self.timers.cut_off) >= millis(after));
        let patrols = matches!(self.movement.idle(), Idle::Patrol(_)) && !helpless;
        let resumes = !self.is_driven() || patrols || self.movement.lane().is_some() || self.summon.is_some();
        let at_home = self.movement.position.distance(self.movement.home) <= self.kinds.hair();
        let unhurt = self.attrs.hp >= self.attrs.hp_max;

        self.end_fight(reason);
        if resumes {
            return;
        }
        self.strip_effects(|effect| !matches!(effect.span, Span::Talent | Span::Aura));
        if !(at_home && unhurt) {
            self.set_state(LifeState::Back, reason);
        } else if self.settings.heal_at_home {
            self.restore();
        }
    }

    /// Strikes dead and vanished units off its enemies, and ends its fight with, or its cast at, such a unit.
    fn drop_lost_enemies(&mut self, faction: u8) {
        let is_lost = |who: Who| self.roster.enemy(faction, who.id).is_none();
        if self.combat.ledger.enemies().any(|line| is_lost(line.who)) {
            for line in self.combat.ledger.entries.iter_mut().filter(|line| line.enemy && is_lost(line.who)) {
                (line.enemy, line.cycle, line.threat, line.barred) = (false, 0.0, 0.0, None);
            }
        }
        if self.combat.target.is_some_and(is_lost) {
            self.set_target(None, Reason::TargetGone);
        }
        if has_lost_aim(self.roster, &self.attacks) {
            self.interrupt_cast(Reason::TargetGone);
        }
    }
}

/// Whether `who` is in a state to fight, and may attack `enemy`.
fn may_fight(roster: &Roster, who: Who, combat: &CombatState, enemy: Who) -> bool {
    combat.state == LifeState::Normal
        && roster.present(who.id).is_some_and(|me| roster.enemy(me.faction, enemy.id).is_some())
}

fn has_lost_aim(roster: &Roster, attacks: &Attacks) -> bool {
    attacks.cast().is_some_and(|cast| roster.present(cast.target.id).is_none())
}

impl Units<'_, '_> {
    /// Allies in sight within `range` that have no target take the caller's.
    pub(crate) fn call_for_help(&mut self, who: Who, enemy: Who, range: f32) {
        self.outbox().push(Called { entity: who.entity, target: Some(enemy.entity), class: 0, slot: None });
        let (scene, mut helpers) = (self.scene(), Vec::new());
        let (Some(me), Some(foe)) = (scene.roster.get(who.id), scene.roster.get(enemy.id)) else { return };
        scene.roster.sample(1 << me.faction, me.position(), range, scene.salt(me), |ally, _| {
            if ally.driven
                && let Some(item) = self.get(ally.who)
                && item.combat.target.is_none()
                && may_fight(scene.roster, ally.who, item.combat, enemy)
                && scene.actor(item.unit, item.movement).is_some_and(|helper| helper.leash_allows(foe))
                && scene.sees(me.position(), ally.position())
            {
                helpers.push(ally.who);
            }
        });
        helpers.sort();
        for helper in helpers {
            self.outbox().push(Answered {
                entity: helper.entity,
                caller: who.entity,
                target: enemy.entity,
                slot: None,
            });
            self.with(helper, |helper| helper.set_target(Some(enemy), Reason::Helped(who.entity)));
        }
    }

    /// Has everyone forget the units that have died, gone, become shielded or changed sides.
    pub(crate) fn drop_lost_enemies(&mut self) {
        if !std::mem::take(&mut self.roster.losses) && self.settings.skipping {
            return;
        }
        let (roster, skipping, mut bereft) = (&*self.roster, self.settings.skipping, Vec::new());
        self.parts.iter_mut().for_each(|mut item| {
            let activity = item.activity.bypass_change_detection();
            activity.visit(Duty::LostEnemies, skipping, || {
                let Some(me) = roster.present(item.unit.who.id) else { return false };
                let mut enemies = item.combat.ledger.enemies().map(|line| line.who).chain(item.combat.target);
                if enemies.any(|who| roster.enemy(me.faction, who.id).is_none()) || has_lost_aim(roster, &item.attacks)
                {
                    bereft.push((me.who, me.faction));
                }
                item.combat.in_combat || item.attacks.is_casting()
            });
        });
        bereft.sort();
        for (who, faction) in bereft {
            self.with(who, |unit| unit.drop_lost_enemies(faction));
        }
    }
}

pub(crate) fn drop_lost_enemies(mut units: Units) {
    units.drop_lost_enemies();
}

/// Ledgers clear before this step's damage lands, so that it counts towards the next cycle rather than none.
pub(crate) fn end_cycle(clock: Res<MonsterAiClock>, mut units: Pass<&mut CombatState>) {
    if clock.cycle_ends {
        units.run(Duty::Ledger, |_, mut combat, (): &mut ()| {
            if combat.ledger.cycle_damage > 0.0 {
                combat.end_cycle();
            }
            Wake::Never
        })
    }
}
