//! Target-select: whom each monster fights.

use bevy_ecs::prelude::*;

use super::combat_state::is_a_danger;
use crate::{
    base::{Reason, UnitId, UnitRef},
    index::{Actor, Duty, Pass, RosterEntry, Scene, Senses, Wake},
    ops::Units,
    tables::{Status, TargetRule},
    unit::{
        AiSlots, Attacks, Barred, BattleMove, CombatState, CombatTimers, LedgerEntry, LifeState, MonAttrs, Pursuit,
        Summon,
    },
};

/// How much of the target's threat a rival needs to take over, from close by and from afar.
const MELEE_OVERTAKE: f64 = 1.1;
const RANGED_OVERTAKE: f64 = 1.3;
/// The widest gap between two bodies that is close by, in table units.
const MELEE_GAP: f32 = 1.5;

/// A new target, and why.
type NewTarget = (UnitRef, Reason);

pub(crate) fn select_targets(
    senses: Senses,
    mut units: Pass<(&CombatState, &CombatTimers, &BattleMove, &Attacks, &AiSlots, &MonAttrs, Option<&Summon>)>,
    masters: Query<&CombatState>,
    others: Query<&MonAttrs>,
) -> Vec<(UnitRef, NewTarget)> {
    units.run(
        &senses,
        Duty::Targets,
        #[inline(always)]
        |scene, unit, (combat, timers, movement, attacks, slots, attrs, summon), choices: &mut Vec<_>| {
            let (Some(def), LifeState::Normal) = (unit.def(), combat.state) else { return Wake::Never };
            let Some(me) = scene.actor(unit, movement).filter(|me| me.seen.driven) else { return Wake::Never };
            let answered = slots.fired.is_some() && !combat.damaged;
            if answered || attrs.has_status(Status::Stun) {
                return Wake::NextStep;
            }
            let chooser = Chooser {
                scene,
                me: me.looking(combat, movement),
                combat,
                timers,
                attrs,
                aggressive: attacks.is_aggressive(def),
                passes_over: None,
                masters_target: summon.and_then(|summon| masters.get(summon.master.entity).ok()?.target),
                last_victim: attacks.last_victim,
                shunned: attacks.tactics.as_ref().map_or(&[], |tactics| &tactics.grudges.shunned),
                // Whatever stops a march must be fought, or two armies would stand and stare.
                sight: match movement.lane() {
                    Some(lane) if lane.moving => me.kind.view.max(scene.furthest_reach(&me)),
                    _ => me.kind.view,
                },
            };
            let health = |seen: &RosterEntry| others.get(seen.who.entity).ok().map(|attrs| attrs.hp);
            let choose = |chooser: &Chooser| chooser.choose(def.attack.whom, movement.pursuit, health);
            let mut choice = choose(&chooser);
            // It passes over one that it cannot hurt or must not wake, while it has another.
            let is_off_limits =
                |seen: &RosterEntry| seen.is_invulnerable || scene.spares(&me, || others.get(seen.who.entity).ok());
            let chosen =
                choice.map(|(target, _)| target).or(combat.target).and_then(|target| scene.roster.get(target.id));
            let is_fair_game = !chosen.is_some_and(is_off_limits);
            if !is_fair_game && combat.target_fixed_until <= scene.clock.now {
                let choosy = Chooser { passes_over: Some(&is_off_limits), ..chooser };
                let has_another = combat.target.and_then(|target| choosy.enemy(target)).is_some();
                let other =
                    choose(&choosy).filter(|&(other, _)| choosy.enemy(other).is_some_and(|it| choosy.reaches(it)));
                choice = if has_another { other } else { other.or(choice) };
            }
            if let Some((target, reason)) = choice.filter(|&(target, _)| Some(target) != combat.target) {
                let reason = if combat.search.is_some() { Reason::Saw } else { reason };
                choices.push((unit.who, (target, reason)));
            }

            if is_fair_game && !def.pet { chooser.next_look(def.attack.whom, movement) } else { Wake::NextStep }
        },
    )
}

pub(crate) fn apply_choices(In(choices): In<Vec<(UnitRef, NewTarget)>>, mut units: Units) {
    for (who, (target, reason)) in choices {
        units.with(who, |unit| unit.set_target(Some(target), reason));
    }
}

#[derive(Clone, Copy)]
struct Chooser<'a> {
    scene: &'a Scene<'a>,
    me: Actor<'a>,
    combat: &'a CombatState,
    timers: &'a CombatTimers,
    attrs: &'a MonAttrs,
    aggressive: bool,
    passes_over: Option<&'a dyn Fn(&RosterEntry) -> bool>,
    masters_target: Option<UnitRef>,
    last_victim: Option<UnitId>,
    shunned: &'a [(UnitId, Barred)],
    sight: f32,
}

impl<'a> Chooser<'a> {
    /// When its choice could next come out otherwise, if nothing happens to it.
    #[inline]
    fn next_look(&self, whom: TargetRule, movement: &BattleMove) -> Wake {
        let Self { scene, me, combat, .. } = self;
        // A marcher's sight depends on the bodies round it, which can change with no enemy in view.
        let marches = movement.lane().is_some_and(|lane| lane.moving);
        if marches || combat.search.is_some() || self.masters_target.is_some_and(|its| Some(its) != combat.target) {
            return Wake::NextStep;
        }
        let sees_another_than = |id| scene.roster.may_have_any(scene.enemies_of(me), me.position, self.sight, id);
        // Which of a crowd it looks at, and whom it takes to be out of reach, change with time.
        let is_restless = || combat.ledger.any_barred || scene.roster.zone.has_crowds(scene.enemies_of(me));
        let stays_nearest = |target: UnitRef| {
            let is_free = self.aggressive && !combat.is_target_fixed(self.timers, scene.clock.now);
            is_free && scene.roster.get(target.id).is_some_and(RosterEntry::is_still) && !is_restless()
        };
        // One that has had several enemies mostly still sees another, so it seldom makes sure.
        let may_be_alone = || combat.ledger.entries.len() < 2 || scene.salt(me.seen).is_multiple_of(8);
        match combat.target {
            Some(target) if !scene.follows_surely(me, target, movement) => Wake::NextStep,
            Some(_) if whom == TargetRule::MostDamage => Wake::next_step_if(combat.damaged),
            Some(target) if whom == TargetRule::Nearest && stays_nearest(target) => Wake::ON_A_MOVE,
            Some(target) if whom != TargetRule::Threat && may_be_alone() && !sees_another_than(target.id) => {
                Wake::ON_A_MOVE
            }
            _ if combat.has_enemies() => Wake::NextStep,
            _ if !self.aggressive => Wake::Never,
            _ if (me.looks_along.is_some() || is_restless()) && sees_another_than(UnitId::STRANGER) => Wake::NextStep,
            _ => Wake::ON_A_MOVE,
        }
    }

    /// `None` keeps things as they are.
    fn choose(
        &self,
        whom: TargetRule,
        pursuit: Pursuit,
        health: impl Fn(&RosterEntry) -> Option<f64>,
    ) -> Option<(UnitRef, Reason)> {
        let combat = self.combat;
        let current = combat.target.and_then(|target| self.enemy(target)).filter(|seen| match pursuit {
            Pursuit::Reachable | Pursuit::Waiting | Pursuit::Cornered => true,
            Pursuit::Unreachable | Pursuit::None => self.reaches(seen),
        });
        if current.is_some() && combat.is_target_fixed(self.timers, self.scene.clock.now) {
            return None;
        }
        let has_own_threat = || {
            whom == TargetRule::Threat
                && combat.ledger.enemies().any(|line| line.threat > 0.0 && self.reaches_line(line))
        };
        if let Some(target) = self.masters_target
            && self.enemy(target).is_some_and(|seen| self.reaches(seen))
            && !has_own_threat()
        {
            return Some((target, Reason::Master));
        }

        let looks = combat.in_combat || self.aggressive;
        let chosen = match whom {
            TargetRule::MostDamage => self.most_damage(current).map(|who| (who, Reason::MostDamage)),
            TargetRule::Threat => self.most_threat(current).map(|who| (who, self.true_reason(who, Reason::Threat))),
            _ if !looks => None,
            TargetRule::InTurn => self.in_turn(current).map(|who| (who, Reason::InTurn)),
            TargetRule::Nearest => self.nearest(current).map(|who| (who, Reason::Nearest)),
            TargetRule::LowestHealth => self.lowest(current, health).map(|who| (who, Reason::LowestHealth)),
        };
        if chosen.is_some() || current.is_some() {
            return chosen;
        }

        let why = |reason| if combat.target.is_some() { Reason::Reachable } else { reason };
        let attacker = combat.ledger.top_attacker(|line| self.reaches_line(line));
        let seen = || self.aggressive.then(|| self.nearest(None)).flatten();
        // With nobody to reach it still faces an enemy, so that the leash can run its course.
        let is_known = |line: &LedgerEntry| self.enemy(line.who).is_some();
        let beyond_reach = || combat.target.is_none().then(|| combat.ledger.top_attacker(is_known)).flatten();
        (attacker.map(|who| (who, why(self.true_reason(who, Reason::MostDamage)))))
            .or_else(|| seen().map(|who| (who, why(Reason::Saw))))
            .or_else(|| beyond_reach().map(|who| (who, self.true_reason(who, Reason::MostDamage))))
    }

    #[inline(always)]
    fn enemy(&self, who: UnitRef) -> Option<&'a RosterEntry> {
        self.scene
            .roster
            .enemy(self.me.seen.faction, who.id)
            .filter(|seen| self.scene.knows_of(&self.me, seen) && self.considers(seen))
    }

    fn considers(&self, other: &RosterEntry) -> bool {
        self.passes_over.is_none_or(|passes_over| !passes_over(other))
    }

    /// Why it takes one of its enemies that has done nothing to deserve `reason`.
    fn true_reason(&self, chosen: UnitRef, reason: Reason) -> Reason {
        let deserves = |line: &LedgerEntry| if reason == Reason::Threat { line.threat > 0.0 } else { line.total > 0.0 };
        if self.combat.ledger.get(chosen.id).is_some_and(deserves) { reason } else { Reason::Enemy }
    }

    fn reaches(&self, other: &RosterEntry) -> bool {
        self.scene.can_reach(&self.me, other, self.combat.barred(other.who.id))
    }

    fn reaches_line(&self, line: &LedgerEntry) -> bool {
        self.enemy(line.who).is_some_and(|seen| self.scene.can_reach(&self.me, seen, line.barred.as_deref()))
    }

    /// A monster that cannot walk still turns on an enemy in view, and is ready when that one comes in range.
    fn may_take_by_sight(&self, other: &RosterEntry) -> bool {
        if !(self.aggressive || self.combat.has_enemy(other.who)) || !self.considers(other) {
            return false;
        }
        let waits = self.me.kind.speed == 0.0 && !self.me.marches && self.combat.target.is_none();
        let shuns = |(id, barred): &(UnitId, Barred)| *id == other.who.id && self.scene.still_bars(barred, other);
        if self.shunned.iter().any(shuns) {
            return self.scene.can_strike(&self.me, other) && is_a_danger(self.me.kind, self.attrs);
        }
        waits && self.me.leash_allows(other) || self.reaches(other)
    }

    fn most_damage(&self, current: Option<&RosterEntry>) -> Option<UnitRef> {
        if !self.combat.damaged {
            return None;
        }
        let (top, tied) =
            self.combat.ledger.top(|line| line.cycle, |line| line.cycle > 0.0 && self.reaches_line(line))?;
        (!tied || current.is_none()).then_some(top.who)
    }

    fn most_threat(&self, current: Option<&RosterEntry>) -> Option<UnitRef> {
        let to_beat = current.map(|seen| self.combat.ledger.get(seen.who.id).map_or(0.0, |line| line.threat));
        let overtakes = |line: &LedgerEntry| {
            let close = |seen: &RosterEntry| {
                seen.position().distance(self.me.position) <= self.me.touch(seen) + MELEE_GAP * self.scene.scale
            };
            let margin = if self.enemy(line.who).is_some_and(close) { MELEE_OVERTAKE } else { RANGED_OVERTAKE };
            to_beat.is_none_or(|threat| line.threat > threat * margin)
        };
        self.combat
            .ledger
            .top(|line| line.threat, |line| overtakes(line) && self.reaches_line(line))
            .map(|(top, _)| top.who)
    }

    fn in_turn(&self, current: Option<&RosterEntry>) -> Option<UnitRef> {
        // A target keeps its turn until it has been attacked.
        if current.is_some() && !self.timers.struck_target {
            return None;
        }
        // The last victim comes last, so it keeps its place as the target unless there is any other.
        let stays = self.last_victim.filter(|&last| current.is_some_and(|current| current.who.id == last));
        let order = |seen: &RosterEntry, _| (Some(seen.who.id) != stays).then(|| turn_order(self.last_victim, seen));
        let (scene, me) = (self.scene, &self.me);
        let next =
            scene.best_in_sight(me, scene.enemies_of(me), self.sight, order, |seen| self.may_take_by_sight(seen));
        next.map(|(_, seen)| seen.who)
    }

    /// The nearest enemy in sight, unless the current target is as near.
    fn nearest(&self, current: Option<&RosterEntry>) -> Option<UnitRef> {
        let (scene, me) = (self.scene, &self.me);
        let to_beat = current.map_or(f32::INFINITY, |current| current.position().distance_squared(me.position));
        let is_nearer = |seen: &RosterEntry| seen.position().distance_squared(me.position) < to_beat;
        let range = self.sight.min(1.001 * to_beat.sqrt());
        let nearest = scene.roster.nearest(scene.enemies_of(me), me.position, range, scene.salt(me.seen), |seen| {
            is_nearer(seen) && scene.has_in_sight(me, seen) && self.may_take_by_sight(seen)
        });
        nearest.map(|seen| seen.who)
    }

    /// The enemy in sight with the lowest score, unless the current target is in sight and scores as low.
    fn lowest<S: PartialOrd>(
        &self,
        current: Option<&RosterEntry>,
        score: impl Fn(&RosterEntry) -> Option<S>,
    ) -> Option<UnitRef> {
        let (scene, me) = (self.scene, &self.me);
        let is_in_view = |seen: &&RosterEntry| seen.position().distance_squared(me.position) <= self.sight * self.sight;
        let to_beat = current.filter(is_in_view).and_then(&score);
        let if_lower = |seen: &RosterEntry, _| score(seen).filter(|own| to_beat.as_ref().is_none_or(|best| own < best));
        let lowest =
            scene.best_in_sight(me, scene.enemies_of(me), self.sight, if_lower, |seen| self.may_take_by_sight(seen));
        lowest.map(|(_, seen)| seen.who)
    }
}

/// Sorts enemies by id, starting after the last victim and wrapping round.
pub(crate) fn turn_order(last_victim: Option<UnitId>, enemy: &RosterEntry) -> (bool, UnitId) {
    (Some(enemy.who.id) <= last_victim, enemy.who.id)
}

#[cfg(test)]
mod tests {
    use crate::{Hit, Player, game::trial::Trial};

    #[test]
    fn a_rival_takes_over_from_afar_only_with_a_third_more_threat() {
        let mut trial = Trial::plain("attack_type: \"threat\", move_speed: 0, attack_range: 9");
        let rival = trial.spawn(Player::new(), 0.0, 6.0);
        trial.hit(trial.monster, 10.0);
        trial.run(2);
        for (damage, target) in [(12.0, trial.player), (2.0, rival)] {
            trial.app.world_mut().trigger(Hit::new(trial.monster, damage).by(rival));
            trial.run(1);
            assert_eq!(trial.combat(trial.monster).target(), Some(target));
        }
    }
}
