//! Plain attacks.

use std::time::Duration;

use bevy_ecs::prelude::*;

use crate::{
    dice::Purpose,
    events::{Attacked, Interrupted, Outbox, WindingUp},
    formula::DamageFormula,
    index::{Actor, Scene, Seen},
    ops::Senses,
    reason::Reason,
    scratch::{Out, Pass, PendingDamage, mask},
    stages::target_select::turn_order,
    tables::{DamageKind, How, MonsterDef, Status, Whom},
    unit::{Activity, Attacks, BattleMove, CombatState, GameHits, Guard, MonAttrs, Motion, Stop, Unit, Who, WindUp},
    zone::{Millis, Pending},
};

type Fighter =
    (&'static Activity, &'static Unit, &'static CombatState, &'static MonAttrs, &'static mut Attacks, Has<GameHits>);

pub(crate) fn make_attacks(
    senses: Senses,
    formula: Res<DamageFormula>,
    outbox: Res<Outbox>,
    mut pass: ResMut<Pass>,
    mut pending: ResMut<Pending>,
    mut units: Query<Fighter>,
    victims: Query<&'static MonAttrs>,
    movements: Query<&BattleMove>,
) {
    let scene = senses.scene();
    let field = Field { scene, formula: &formula, victims: &victims, announce: !outbox.skip_attacked };
    // The pass writes straight after the blows that skills have dealt.
    std::mem::swap(&mut pass.out.blows, &mut pending.batch.blows);
    pass.scan(
        &scene,
        &mut units,
        |(activities, ..), rows| mask(&activities[rows], Activity::thinks),
        |(_, units, combats, ..), row| scene.roster.prefetch(units[row].who.id, combats[row].target),
        #[inline(always)]
        |(_, unit, combat, attrs, mut attacks, game_hits), out| {
            let (true, Some(def)) = (combat.in_combat, unit.def()) else { return };
            let Some(me) = field.scene.standing(unit).filter(|me| me.seen.is_present()) else { return };
            let attacks = attacks.bypass_change_detection();
            let attacker = || Attacker { field: &field, me, def, combat, attrs, game_hits, count: 0 };
            if def.wind_up == 0 && attacks.tactics.is_none() {
                attacker().attack(attacks, out);
            } else {
                let motion = || movements.get(unit.who.entity).map_or(Motion::Idle, BattleMove::motion);
                attacker().attack_when_free(attacks, motion, out);
            }
        },
    );
    std::mem::swap(&mut pass.out.blows, &mut pending.batch.blows);
}

/// What all attackers share.
struct Field<'a> {
    scene: Scene<'a>,
    formula: &'a DamageFormula,
    victims: &'a Query<'a, 'a, &'static MonAttrs>,
    announce: bool,
}

struct Attacker<'a> {
    field: &'a Field<'a>,
    me: Actor<'a>,
    def: &'a MonsterDef,
    combat: &'a CombatState,
    attrs: &'a MonAttrs,
    game_hits: bool,
    /// Its attacks so far in this step.
    count: u64,
}

impl<'a> Attacker<'a> {
    #[inline(always)]
    fn in_reach(&self, enemy: Who) -> Option<&'a Seen> {
        let scene = &self.field.scene;
        scene.roster.enemy(self.me.seen.faction, enemy.id).filter(|seen| scene.can_strike(&self.me, seen))
    }

    #[inline(always)]
    fn victim(&self) -> Option<&'a Seen> {
        self.in_reach(self.combat.target.filter(|_| !self.attrs.has_status(Status::Stun))?)
    }

    /// Strikes its target as often as its cooldown allows.
    #[inline(always)]
    fn attack(mut self, attacks: &mut Attacks, out: &mut Out) {
        let clock = self.field.scene.clock;
        if let Some(victim) = self.victim()
            && clock.take(&mut attacks.ready_at, self.def.attack_cooldown.into())
        {
            self.strike(victim, attacks, out);
            if attacks.ready_at <= clock.now {
                // A copy made only here lets the usual path keep its fields in registers.
                Self { ..self }.strike_again(victim, attacks, out);
            }
        }
    }

    /// For one whose cooldown is shorter than a step.
    #[inline(never)]
    fn strike_again(mut self, mut victim: &'a Seen, attacks: &mut Attacks, out: &mut Out) {
        let (scene, def, me) = (&self.field.scene, self.def, self.me);
        while scene.clock.take(&mut attacks.ready_at, def.attack_cooldown.into()) {
            // It must not wait for target-select to pass the turn on.
            if def.whom == Whom::InTurn && self.combat.held_until <= scene.clock.now {
                let order = |seen: &Seen, _| Some(turn_order(attacks.last_victim, seen));
                let next = scene
                    .best_in_sight(&me, scene.enemies_of(&me), me.kind.view, order, |seen| scene.can_strike(&me, seen));
                victim = next.map_or(victim, |(_, seen)| seen);
            }
            self.strike(victim, attacks, out);
        }
    }

    /// For one that winds up, or may be casting or fleeing.
    #[inline(never)]
    fn attack_when_free(mut self, attacks: &mut Attacks, motion: impl FnOnce() -> Motion, out: &mut Out) {
        let (clock, def, who) = (self.field.scene.clock, self.def, self.me.seen.who);
        let due = |wind_up: &mut WindUp| wind_up.lands_at <= clock.now;
        if let Some(wind_up) = attacks.tactics.as_mut().and_then(|tactics| tactics.wind_up.take_if(due)) {
            match self.in_reach(wind_up.victim) {
                Some(victim) => (0..wind_up.attacks).for_each(|_| self.strike(victim, attacks, out)),
                None => out.report(who, Interrupted { entity: who.entity, skill: None, reason: Reason::OutOfReach }),
            }
            // One that has been waiting to move does so before it winds up again.
            if motion() == Motion::Stopped(Stop::Busy) {
                return;
            }
        }
        if attacks.is_busy(clock.now) || attacks.flight().is_some() {
            return;
        }
        if def.wind_up == 0 {
            return self.attack(attacks, out);
        }
        let Some(victim) = self.victim() else { return };
        let ready = (0..).take_while(|_| clock.take(&mut attacks.ready_at, def.attack_cooldown.into())).count();
        if ready > 0 {
            let (target, lands_at) = (victim.who.entity, clock.now + Millis::from(def.wind_up));
            attacks.tactics_mut().wind_up = Some(WindUp { victim: victim.who, lands_at, attacks: ready });
            let duration = Duration::from_millis(def.wind_up.into());
            out.report(who, WindingUp { entity: who.entity, target, skill: None, duration, area: None });
        }
    }

    #[inline(always)]
    fn strike(&mut self, victim: &Seen, attacks: &mut Attacks, out: &mut Out) {
        let Field { scene, formula, victims, announce } = self.field;
        let (who, guard) = (self.me.seen.who, scene.roster.guard(victim));
        let (kind, power) = choose_kind(self.def.how, self.attrs, guard);
        (attacks.struck_at, attacks.last_victim) = (scene.clock.now, Some(victim.who.id));
        if *announce {
            out.report(who, Attacked { entity: who.entity, target: victim.who.entity, kind, power });
        }
        if !self.game_hits {
            self.count += 1;
            let dice = || scene.dice(who.id, Purpose::Attack).fork(self.count);
            let defender = (guard, || victims.get(victim.who.entity).ok());
            let rolled = formula.roll(Some(self.attrs), defender, kind, power, dice);
            out.blows.push(PendingDamage::attack(who, victim.who.id, rolled));
        }
    }
}

/// The kind of attack that `attacker` uses on `victim`, and its power. Physical wins every tie.
fn choose_kind(how: How, attacker: &MonAttrs, victim: &Guard) -> (DamageKind, f64) {
    let [ap, map] = attacker.power();
    let magic = match how {
        How::WeakestDefence if ap > 0.0 && map > 0.0 && victim.mdef != victim.def => victim.mdef < victim.def,
        _ => map > ap,
    };
    if magic { (DamageKind::Magic, map) } else { (DamageKind::Physical, ap) }
}
