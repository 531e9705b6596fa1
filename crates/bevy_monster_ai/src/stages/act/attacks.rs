//! Plain attacks.

use std::time::Duration;

use bevy_ecs::prelude::*;

use crate::{
    base::{Millis, Moment, Purpose, Reason, UnitRef},
    events::{Attacked, EventKind, Interrupted, Outbox, Report, WindingUp},
    index::{Actor, Duty, Output, Pass, RosterEntry, Scene, Senses, Wake},
    ops::{Batch, PendingDamage, Skills, choose_kind},
    stages::target_select::turn_order,
    tables::{MonsterDef, Status, TargetRule},
    unit::{
        Attacks, BattleMove, CombatState, CombatTimers, DamageFormula, GameHits, MonAttrs, Motion, Pursuit, Stop,
        WindUp,
    },
};

/// As in the tables, whatever the `attack_speed`.
const SHORTEST_COOLDOWN: Millis = 10;

/// The step's damage so far, and the rest of what the attackers do.
type Strikes = (Vec<PendingDamage>, Vec<(UnitRef, Rest)>);

impl Output for Vec<PendingDamage> {
    fn append(&mut self, other: Self) {
        self.extend(other);
    }

    fn sort(&mut self) {
        self.sort_by_key(|hit| hit.source.map_or(0, |who| who.id.get()));
    }
}

pub(crate) enum Rest {
    Attacked(Attacked),
    Report(Box<Report>),
    /// The actions of its `attack` on this victim, for its attack of this number in the step.
    Actions(UnitRef, u64),
}

pub(crate) fn make_attacks(
    senses: Senses,
    formula: Res<DamageFormula>,
    outbox: Res<Outbox>,
    mut batch: ResMut<Batch>,
    mut units: Pass<(&CombatState, &MonAttrs, &BattleMove, &mut Attacks, &mut CombatTimers, Has<GameHits>)>,
    victims: Query<&'static MonAttrs>,
) -> Strikes {
    let announce = outbox.observed.has(EventKind::Attacked);
    units.run_into(
        (std::mem::take(&mut batch.damage), Vec::new()),
        &senses,
        Duty::Attacks,
        #[inline(always)]
        |scene, unit, (combat, attrs, movement, mut attacks, mut timers, game_hits), out| {
            let (true, Some(def)) = (combat.in_combat, unit.def().filter(|def| def.attack.is_made)) else {
                return Wake::Never;
            };
            let due_at = next_attack(combat, &attacks);
            if due_at > scene.clock.now {
                return Wake::At(due_at);
            }
            let battle = Battle { scene, formula: &formula, victims: &victims, announce };
            let Some(me) = battle.scene.standing(unit).filter(|me| me.seen.is_present() && me.seen.driven) else {
                return Wake::Never;
            };
            let attacks = attacks.bypass_change_detection();
            let mut attacker = Attacker { battle: &battle, me, def, combat, attrs, attacks, game_hits, out, count: 0 };
            attacker.act(movement);
            if attacker.count > 0 {
                timers.bypass_change_detection().note_strike();
            }
            let due_at = next_attack(combat, attacks);
            if due_at > scene.clock.now + scene.clock.length { Wake::At(due_at) } else { Wake::NextStep }
        },
    )
}

fn next_attack(combat: &CombatState, attacks: &Attacks) -> Moment {
    match attacks.tactics.as_ref().and_then(|tactics| tactics.stance.wind_up) {
        Some(wind_up) => wind_up.lands_at,
        None if combat.target.is_some() => attacks.ready_at,
        None => Moment::NEVER,
    }
}

pub(crate) fn queue_attacks(In((damage, rest)): In<Strikes>, mut batch: ResMut<Batch>, mut skills: Skills) {
    batch.damage = damage;
    for (who, rest) in rest {
        match rest {
            Rest::Attacked(attacked) => skills.units.outbox().push(attacked),
            Rest::Report(report) => skills.units.outbox().push(*report),
            Rest::Actions(victim, number) => skills.perform_attack(who, victim, number, &mut batch),
        }
    }
}

/// What all attackers share.
struct Battle<'a> {
    scene: &'a Scene<'a>,
    formula: &'a DamageFormula,
    victims: &'a Query<'a, 'a, &'static MonAttrs>,
    announce: bool,
}

struct Attacker<'a> {
    battle: &'a Battle<'a>,
    me: Actor<'a>,
    def: &'a MonsterDef,
    combat: &'a CombatState,
    attrs: &'a MonAttrs,
    attacks: &'a mut Attacks,
    game_hits: bool,
    out: &'a mut Strikes,
    /// Its attacks so far in this step.
    count: u64,
}

impl<'a> Attacker<'a> {
    #[inline(always)]
    fn act(&mut self, movement: &BattleMove) {
        let now = self.battle.scene.clock.now;
        let is_due = |wind_up: &mut WindUp| wind_up.lands_at <= now;
        if let Some(wind_up) = self.attacks.tactics.as_mut().and_then(|tactics| tactics.stance.wind_up.take_if(is_due))
        {
            self.land(wind_up);
            // One that has been waiting to move does so before it winds up again.
            if movement.motion == Motion::Stopped(Stop::Busy) {
                return;
            }
        }
        if self.attacks.is_busy(now) || self.attrs.is_helpless() || self.attrs.has_status(Status::Disarm) {
            return;
        }
        match self.choose_victim(movement) {
            Some(victim) if self.def.attack.wind_up == 0 => self.strike_while_ready(victim),
            Some(victim) => self.wind_up(victim),
            None => {}
        }
    }

    #[inline(always)]
    fn choose_victim(&self, movement: &BattleMove) -> Option<&'a RosterEntry> {
        let flees = self.attacks.running_retreat(self.attrs).is_some();
        if flees && movement.pursuit != Pursuit::Cornered && !movement.was_blocked {
            return None;
        }
        let target = self.combat.target?;
        match self.in_reach(target) {
            None if flees || self.attrs.is_immobile() || movement.motion == Motion::Stopped(Stop::Crowd) => {
                self.anyone_in_reach()
            }
            None if movement.feints.make_wary() => self.in_lunge(target, movement),
            in_reach => in_reach,
        }
    }

    /// For a monster that cannot go to its target: its worst enemy in reach or, if it is aggressive, whoever is nearest.
    #[cold]
    fn anyone_in_reach(&self) -> Option<&'a RosterEntry> {
        let (scene, me) = (self.battle.scene, &self.me);
        if let Some((line, _)) = self.combat.ledger.top(|line| line.threat, |line| self.in_reach(line.who).is_some()) {
            return self.in_reach(line.who);
        }
        if !self.attacks.is_aggressive(self.def) {
            return None;
        }
        let range = scene.furthest_reach(me);
        let in_reach = |seen: &RosterEntry| scene.can_strike(me, seen) && !self.spares(seen);
        scene.nearest_in_sight(me, scene.enemies_of(me), range, in_reach)
    }

    /// A leg is planned for a whole step, so a target that keeps turning can be out of reach at every step although it
    /// never outruns the monster. An attack that this has held up for a whole cooldown goes by where the target stood a
    /// step ago.
    fn in_lunge(&self, target: UnitRef, movement: &BattleMove) -> Option<&'a RosterEntry> {
        let (scene, me) = (self.battle.scene, &self.me);
        let is_overdue = self.attacks.ready_at + self.cooldown() < scene.clock.now + scene.clock.length;
        if !(movement.pursuit == Pursuit::Reachable && is_overdue) {
            return None;
        }
        let stride = me.kind.speed * self.attrs.pace() * scene.clock.seconds();
        scene.roster.enemy(me.seen.faction, target.id).filter(|seen| {
            let (was_at, reach) = (seen.position() - seen.drift(), me.reach(seen));
            seen.drift().length() < stride
                && me.position.distance_squared(was_at) <= reach * reach
                && scene.sees(me.position, was_at)
                && scene.is_level_with(me.position, seen, reach)
                && !self.spares(seen)
        })
    }

    #[inline(always)]
    fn in_reach(&self, enemy: UnitRef) -> Option<&'a RosterEntry> {
        let scene = self.battle.scene;
        let seen = scene.roster.enemy(self.me.seen.faction, enemy.id)?;
        (self.me.detects(seen) && scene.can_strike(&self.me, seen) && !self.spares(seen)).then_some(seen)
    }

    #[inline(always)]
    fn spares(&self, enemy: &RosterEntry) -> bool {
        self.battle.scene.spares(&self.me, || self.battle.victims.get(enemy.who.entity).ok())
    }

    fn cooldown(&self) -> Millis {
        self.attrs.attack_time(self.def.attack.cooldown).max(SHORTEST_COOLDOWN)
    }

    #[inline(always)]
    fn take_turns(&mut self) -> u32 {
        let (clock, cooldown) = (self.battle.scene.clock, self.cooldown());
        (0..).take_while(|_| clock.take(&mut self.attacks.ready_at, cooldown)).count() as u32
    }

    fn report(&mut self, report: impl Into<Report>) {
        self.out.1.push((self.me.seen.who, Rest::Report(Box::new(report.into()))));
    }

    /// More than once, if its cooldown is shorter than a step.
    #[inline(always)]
    fn strike_while_ready(&mut self, mut victim: &'a RosterEntry) {
        for _ in 0..self.take_turns() {
            if self.count > 0 && self.def.attack.whom == TargetRule::InTurn {
                victim = self.next_in_turn().unwrap_or(victim);
            }
            self.strike(victim);
        }
    }

    /// A monster that strikes again within a step must not wait for target-select to pass the turn on.
    #[cold]
    fn next_in_turn(&self) -> Option<&'a RosterEntry> {
        let (scene, me) = (self.battle.scene, &self.me);
        if self.combat.target_fixed_until > scene.clock.now {
            return None;
        }
        let order = |seen: &RosterEntry, _| Some(turn_order(self.attacks.last_victim, seen));
        let may_choose = |seen: &RosterEntry| self.attacks.is_aggressive(self.def) || self.combat.has_enemy(seen.who);
        let in_reach = |seen: &RosterEntry| {
            may_choose(seen) && !seen.is_invulnerable && scene.can_strike(me, seen) && !self.spares(seen)
        };
        scene.best_in_sight(me, scene.enemies_of(me), me.kind.view, order, in_reach).map(|(_, seen)| seen)
    }

    fn wind_up(&mut self, victim: &RosterEntry) {
        let attacks = self.take_turns();
        if attacks > 0 {
            let (clock, time) = (self.battle.scene.clock, self.attrs.attack_time(self.def.attack.wind_up));
            let lands_at = clock.now + time;
            self.attacks.tactics_mut().stance.wind_up = Some(WindUp { victim: victim.who, lands_at, attacks });
            self.report(WindingUp {
                entity: self.me.seen.who.entity,
                target: victim.who.entity,
                skill: None,
                duration: Duration::from_millis(time),
                lands_at: clock.first_step_from(lands_at).to_duration(),
                footprint: None,
                follows_target: false,
            });
        }
    }

    #[cold]
    fn land(&mut self, wind_up: WindUp) {
        match self.in_reach(wind_up.victim) {
            Some(victim) => (0..wind_up.attacks).for_each(|_| self.strike(victim)),
            None => {
                self.report(Interrupted { entity: self.me.seen.who.entity, skill: None, reason: Reason::OutOfReach })
            }
        }
    }

    #[inline(always)]
    fn strike(&mut self, victim: &RosterEntry) {
        let Battle { scene, formula, victims, announce } = self.battle;
        let (who, guard) = (self.me.seen.who, scene.roster.zone.guard(victim));
        let (kind, power) = choose_kind(self.def.attack.how, self.attrs, guard);
        (self.attacks.struck_at, self.attacks.last_victim) = (scene.clock.now, Some(victim.who.id));
        self.count += 1;
        if *announce {
            self.out
                .1
                .push((who, Rest::Attacked(Attacked { entity: who.entity, target: victim.who.entity, kind, power })));
        }
        if self.game_hits {
            return;
        }
        if self.def.attack.actions.is_some() {
            self.out.1.push((who, Rest::Actions(victim.who, self.count)));
        } else {
            let dice = || scene.dice(who.id, Purpose::Attack).fork(self.count);
            let defender = (guard, || victims.get(victim.who.entity).ok());
            let rolled = formula.roll(Some(self.attrs), defender, kind, power, dice);
            let mut hit = PendingDamage::new(Some(who), victim.who.id, kind, rolled);
            (hit.by_enemy, hit.is_heeded) = (true, self.me.kind.heeds.strikes || self.attrs.heeds().strikes);
            self.out.0.push(hit);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::{Attacked, Interrupted, Reason, game::trial::Trial};

    #[test]
    fn a_cooldown_shorter_than_a_step_gives_several_attacks() {
        let mut trial = Trial::plain("attack_range: 9, attack_cooldown: 0.25");
        trial.run(1);
        assert_eq!(trial.events::<Attacked>(3).len(), 6);
    }

    #[test]
    fn a_wind_up_misses_a_victim_that_has_left() {
        let mut trial = Trial::plain("attack_range: 6, wind_up: 1, move_speed: 0");
        trial.run(1);
        trial.put(trial.player, 8.0, 0.0);
        assert_eq!(Vec::from_iter(trial.events::<Interrupted>(2).iter().map(|it| it.reason)), [Reason::OutOfReach]);
    }
}
