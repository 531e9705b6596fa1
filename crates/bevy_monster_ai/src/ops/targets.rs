//! Entering and leaving combat, and changing target.

use bevy_ecs::prelude::*;

use super::{
    effects::immunities,
    units::{Edit, Units},
};
use crate::{
    base::{Moment, MonsterAiClock, Reason, UnitRef, millis},
    events::{Answered, Called, CombatChanged, Refused, Report, TargetChanged},
    index::{Duty, KindCache, Pass, Roster, RosterEntry, SiteRoster, Wake},
    tables::Idle,
    unit::{Barred, CombatState, LifeState, Monster, RuleMemory, Span},
    world::PendingAlert,
};

/// Far above any damage, and far below where sums would overflow.
const MOST_THREAT: f64 = 1e100;

impl Edit<'_> {
    /// Enters combat, or restarts its timer.
    pub(crate) fn engage(&mut self, reason: Reason) {
        self.timers.active_at = self.site.clock.now;
        if !self.combat.in_combat {
            // The next step would take a move that came before the fight for part of it.
            let is_dead = !self.combat.is_alive();
            self.legs().take_new_home(is_dead);
            // The time that it has spent on a noise must not cut the fight short.
            self.combat.search.iter_mut().for_each(|search| {
                (search.set_out, search.began, search.is_on_the_way) = (self.site.clock.now, None, true)
            });
            (self.combat.in_combat, self.combat.reason, self.combat.engaged_at) = (true, reason, self.site.clock.now);
            self.outbox.push(CombatChanged { entity: self.who.entity, in_combat: true, reason });
            self.show_awareness(reason);
        }
    }

    /// Takes note of an enemy's attack, and has its allies alerted.
    pub(super) fn provoke(&mut self) {
        self.engage(Reason::Attacked);
        self.timers.is_unanswered = true;
        if self.unit.kind.alert > 0.0 && !std::mem::replace(&mut self.timers.has_alerted, true) {
            self.pending.alerts.extend(alert_from(self.who, self.unit.kind.alert, self.roster, self.site.kinds));
        }
    }

    /// They follow its target, and go when it resets.
    fn wake_summons(&mut self) {
        self.site
            .groups
            .summons_of(self.who.id)
            .for_each(|summon| self.agenda.wake(summon.id, [Duty::Targets, Duty::Leaving]));
    }

    pub(super) fn may_fight(&self, enemy: UnitRef) -> bool {
        may_fight(self.neighbours(), self.who, &self.combat, enemy)
    }

    /// Whether a unit is hostile to it and open to attack, whatever state it is in itself.
    pub(super) fn may_attack(&self, other: UnitRef) -> bool {
        self.roster.present(self.who.id).is_some_and(|me| self.neighbours().enemy(me.faction, other.id).is_some())
    }

    pub(crate) fn set_target(&mut self, target: Option<UnitRef>, reason: Reason) {
        let (entity, old) = (self.who.entity, self.combat.target);
        if old == target || target.is_some_and(|target| !self.may_fight(target)) {
            return;
        }
        self.wake(Duty::DECISIONS);
        let is_the_same_chase = reason == Reason::LostSight || self.combat.search.is_some();
        if let Some(target) = target {
            if let Some(place) = self.place_of_unseen(target) {
                return self.hear_of(target, place, reason);
            }
            self.end_search();
            self.engage(reason);
            self.show_awareness(reason);
            self.timers.last_seen = self.roster.get(target.id).map(RosterEntry::position).unwrap_or_default();
            if !std::mem::replace(&mut self.combat.aggroed, true) && self.has_rules() {
                self.outbox.push(Report::FirstTarget(entity, target.entity));
            }
            self.depend_on(target);
            self.blame_masters_of(target);
            // A plain fight against one enemy needs no ledger line, and so no allocation.
            if let Some(old) = old {
                self.enemy_line(old);
                self.enemy_line(target);
                self.timers.switches = self.timers.switches.saturating_add(1);
            }
        }
        (self.combat.target, self.combat.reason, self.combat.target_fixed_until) = (target, reason, Moment::START);
        (self.timers.struck_target, self.timers.has_a_new_target) = (false, true);
        self.timers.closest.take_if(|_| !is_the_same_chase);
        self.roster.show_target(self.who.id, target);
        self.legs().forget_chase();
        self.wake_summons();
        self.outbox.push(TargetChanged { entity, target: target.map(|target| target.entity), reason });
    }

    /// Fixes the target for a time, against every other way of choosing.
    pub(crate) fn fix_target(&mut self, target: UnitRef, until: Moment, reason: Reason) {
        self.set_target(Some(target), reason);
        if self.combat.target == Some(target) {
            (self.combat.target_fixed_until, self.timers.active_at) = (until, self.site.clock.now);
            // The reason says whose hold it is, even on a target that the unit already had.
            if [reason, self.combat.reason].contains(&Reason::Retargeted) {
                self.combat.reason = reason;
            }
        }
    }

    /// Fixes the target on the taunter, and gives it as much threat as anyone has, so that it stays afterwards.
    pub(crate) fn taunt(&mut self, by: UnitRef, until: Moment) {
        if immunities(&self.unit.kind, &self.attrs).any(|immune| immune.taunt) {
            self.outbox.push(Refused { entity: self.who.entity, by: Some(by.entity), effect: None });
        } else if self.may_fight(by) {
            self.fix_target(by, until, Reason::Taunted);
            let top = self.combat.ledger.enemies().fold(0.0, |top, line| line.threat.max(top));
            self.enemy_line(by).threat = top;
        }
    }

    /// Fixes the target for a cycle from the next step on, unless a taunt or an order holds it.
    pub(crate) fn retarget(&mut self, target: UnitRef) {
        let is_fixed = self.combat.target_fixed_until > self.now() && self.combat.reason != Reason::Retargeted;
        if self.is_driven() && !is_fixed {
            self.fix_target(target, self.now() + 1 + millis(self.site.settings.cycle), Reason::Retargeted);
        }
    }

    pub(crate) fn multiply_threat(&mut self, enemy: UnitRef, by: f64) {
        if self.combat.ledger.has_enemy(enemy.id) {
            let threat = &mut self.combat.ledger.entry(enemy).threat;
            *threat = (*threat * by).min(MOST_THREAT);
        }
    }

    pub(crate) fn add_threat(&mut self, enemy: UnitRef, threat: f64) {
        self.enemy_line(enemy).threat += threat;
        self.wake([Duty::Timers, Duty::Targets]);
        self.blame_masters_of(enemy);
    }

    /// Remembers that a chase of an enemy has failed or, with `None`, that it can be reached again.
    pub(crate) fn set_barred(&mut self, enemy: UnitRef, barred: Option<Barred>) {
        let line = self.combat.ledger.get(enemy.id).map(|line| line.enemy);
        if line.is_none() {
            self.combat.set_changed();
        }
        if line != Some(true) {
            self.depend_on(enemy);
        }
        self.wake(Duty::CHASE);
        self.combat.bypass_change_detection().set_barred(enemy, barred);
    }

    /// Counts the chase of its target as failed.
    pub(crate) fn give_up_on_target(&mut self) {
        let scene = self.scene();
        if let Some(target) = self.combat.target.and_then(|target| scene.roster.get(target.id)) {
            self.set_barred(target.who, Some(scene.barred_now(target)));
        }
    }

    pub(crate) fn set_phase(&mut self, phase: u8) {
        self.combat.later_phase = phase.saturating_sub(1);
    }

    /// Forgets the target, the ledger and all else that lasts for one fight.
    pub(super) fn end_fight(&mut self, reason: Reason) {
        self.set_target(None, reason);
        self.timers.active_at = self.timers.last_active(&self.attacks, &self.movement, self.site.clock);
        let (ledger, alive) = (self.combat.take_ledger(), self.combat.is_alive());
        // A player's cooldowns are not the AI's to reset, nor is a cast that the game has ordered.
        if self.is_driven() || !alive {
            self.interrupt(reason);
        }
        if self.unit.def().is_some() || !alive {
            // The end of a mere alert is no reset.
            self.combat.resets = self.combat.resets.wrapping_add((self.combat.aggroed || !alive).into());
            self.wake_summons();
            let never_struck = ledger.enemies().filter(|line| Some(line.who.id) != self.attacks.last_victim);
            let shunned = never_struck.filter_map(|line| Some((line.who.id, **line.barred.as_ref()?))).collect();
            self.attacks.end_fight(shunned, |id| self.roster.present(id).is_some());
        }
        self.memory().into_iter().for_each(RuleMemory::end_fight);
        (self.timers.cut_off, self.timers.switches, self.combat.aggroed) = (0, 0, false);
        (self.timers.waited, self.timers.closest, self.timers.is_unanswered) = (0, None, false);
        // Death rules still need the phase.
        if alive {
            self.combat.later_phase = 0;
        }
        if std::mem::take(&mut self.combat.in_combat) {
            self.combat.reason = reason;
            self.outbox.push(CombatChanged { entity: self.who.entity, in_combat: false, reason });
        }
        self.call_off_search(reason);
    }

    /// Ends its fight, and sends it home unless it carries on from where it stands.
    pub(crate) fn leave_combat(&mut self, reason: Reason) {
        if !self.combat.in_combat {
            return;
        }
        if let Some(pack) = self.pack()
            && self.combat.aggroed
            && self.is_driven()
            && self.site.spawns().respawns_together(&pack.name)
        {
            self.pending.reset_packs.insert(pack.clone());
            if self.monster().is_some_and(Monster::stands_in) {
                self.leave();
            }
        }
        // A change of side heals nobody, so one that is turned does not reset.
        let scene = self.scene();
        if scene.roster.get(self.who.id).is_some_and(|me| scene.is_turned(me)) {
            return self.end_fight(reason);
        }
        if self.combat.aggroed && self.unit.def().is_some() {
            self.end_fields();
            self.end_leftovers();
        }
        if self.combat.aggroed || !self.is_driven() {
            self.undo_changes_of_a_fight();
        }
        // A patroller that stayed where it gave up could be drawn anywhere, a leash's length at a time.
        let was_foiled = self.timers.cut_off > 0 && self.combat.has_enemies() || reason == Reason::FoundNothing;
        let walks_on = matches!(self.movement.idle(), Idle::Patrol(_)) && !was_foiled;
        self.end_fight(reason);
        if self.is_driven() {
            self.reset(reason, walks_on, was_foiled);
        }
    }

    /// Loses its effects and heals: at home, or where it stands if it has no home to go back to.
    fn reset(&mut self, reason: Reason, walks_on: bool, was_foiled: bool) {
        let go_home = self.unit.kind.own_leash().go_home;
        // A monster's pet outlasts the fight, and could be worn down from out of reach, a fight at a time.
        let is_a_monster = |master: UnitRef| self.roster.get(master.id).is_some_and(|master| master.driven);
        let heals = was_foiled && self.unit.is_a_pet() && self.site.groups.masters_of(self.who).all(is_a_monster);
        let carries_on = self.movement.lane().is_some() || self.master().is_some() && !heals;
        if carries_on && go_home != Some(true) {
            // It does not reset, and a poison with no duration would be the death of it.
            let who = self.who;
            return self.strip_effects(|it| {
                it.span == Span::UntilReset && it.def.harms && it.source.is_some_and(|by| by != who)
            });
        }
        let at_home = self.movement.position.distance(self.movement.home) <= self.site.kinds.tolerance();
        let unhurt = self.attrs.hp >= self.attrs.hp_max;
        let stays = !go_home.unwrap_or(!walks_on);
        self.shed_effects();
        if stays {
            self.movement.home = self.movement.position;
        }
        // A summon's home is its master, whom it follows anyway.
        if at_home && unhurt || stays || self.master().is_some() {
            self.heal_at_home();
        } else {
            self.set_state(LifeState::Back, reason);
        }
    }
}

pub(super) fn alert_from(who: UnitRef, range: f32, roster: &Roster, kinds: &KindCache) -> Option<PendingAlert> {
    let seen = roster.get(who.id)?;
    let faction = kinds.tables.0.factions.get(usize::from(seen.faction))?.faction.clone();
    Some(PendingAlert { who, site: seen.site, faction, position: seen.position(), range })
}

/// Whether `who` is in a state to fight, and may attack `enemy`.
fn may_fight(roster: SiteRoster, who: UnitRef, combat: &CombatState, enemy: UnitRef) -> bool {
    combat.state == LifeState::Normal
        && roster.present(who.id).is_some_and(|me| roster.enemy(me.faction, enemy.id).is_some())
}

impl Units<'_, '_> {
    /// Allies in sight within `range` that have no target take the caller's.
    pub(crate) fn call_for_help(&mut self, who: UnitRef, enemy: UnitRef, range: f32) {
        self.outbox().push(Called { entity: who.entity, target: Some(enemy.entity), class: 0, slot: None });
        let (scene, mut helpers) = (self.scene_of(who), Vec::new());
        let (Some(me), Some(foe)) = (scene.roster.get(who.id), scene.roster.get(enemy.id)) else { return };
        scene.roster.sample(me.allies(), me.position(), range, scene.salt(me), |ally, _| {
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
}

/// Ledgers clear before this step's damage lands, so that it counts towards the next cycle rather than none.
pub(crate) fn end_cycle(clock: Res<MonsterAiClock>, mut units: Pass<&mut CombatState>) {
    if clock.cycle_ends {
        units.each(Duty::Ledger, |_, mut combat, _| {
            if combat.ledger.cycle_damage > 0.0 {
                combat.end_cycle();
            }
            Wake::Never
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::{Order, Player, game::trial::Trial};
    use std::time::Duration;

    #[test]
    fn a_taunt_takes_the_target_and_matches_the_highest_threat() {
        let mut trial = Trial::plain("");
        let tank = trial.spawn(Player::new(), 0.0, 5.0);
        trial.hit(trial.monster, 30.0);
        trial.order(Order::taunt(trial.monster, tank, Duration::from_secs(3)));
        trial.run(4);
        let combat = trial.combat(trial.monster);
        assert_eq!(combat.target(), Some(tank));
        assert!(combat.ledger().all(|line| line.threat() == 30.0));
    }
}
