//! Plain attacks.

use std::time::Duration;

use bevy_ecs::prelude::*;

use crate::{
    clock::Millis,
    dice::Purpose,
    events::{Attacked, Interrupted, Outbox, WindingUp},
    formula::DamageFormula,
    reason::Reason,
    stages::target_select::turn_order,
    tables::{DamageKind, How, Status, Whom},
    unit::{Attacks, BattleMove, CombatState, GameHits, Guard, MonAttrs, Motion, Pulse, Stop, Unit, WindUp},
    zone::{Agenda, Blow, Out, Pass, Seen, Senses, mask},
};

pub(crate) fn make_attacks(
    senses: Senses,
    formula: Res<DamageFormula>,
    outbox: Res<Outbox>,
    mut pass: ResMut<Pass>,
    mut agenda: ResMut<Agenda>,
    mut units: Query<(&Pulse, &Unit, &CombatState, &MonAttrs, &mut Attacks, &BattleMove, Has<GameHits>)>,
    victims: Query<&MonAttrs>,
) {
    let scene = senses.scene();
    let (clock, announce) = (scene.clock, !outbox.skip_attacked);
    // The pass writes straight after the blows that skills have dealt.
    std::mem::swap(&mut pass.out.blows, &mut agenda.batch.blows);
    pass.scan(
        &scene,
        &mut units,
        |(pulses, ..), rows| mask(&pulses[rows], Pulse::thinks),
        |(_, units, combats, attrs, attacks, ..), row| {
            (scene.roster.warm(units[row].who.id, &combats[row]), attrs[row].hp, attacks[row].struck_at)
        },
        |(_, unit, combat, attrs, mut attacks, movement, game_hits), out| {
            let (true, Some(def)) = (combat.in_combat, unit.def()) else { return };
            let Some(me) = scene.standing(unit).filter(|me| me.seen.is_present()) else { return };
            let (who, attacks) = (unit.who, attacks.bypass_change_detection());
            let in_reach = |id| scene.roster.enemy(me.seen.faction, id).filter(|seen| scene.can_strike(&me, seen));

            let mut count = 0;
            let mut strike = |victim: &Seen, attacks: &mut Attacks, out: &mut Out| {
                let guard = scene.roster.guard(victim);
                let (kind, power) = choose_kind(def.how, attrs, guard);
                (attacks.struck_at, attacks.last_victim) = (clock.now, Some(victim.who.id));
                if announce {
                    out.report(who, Attacked { entity: who.entity, target: victim.who.entity, kind, power });
                }
                if !game_hits {
                    count += 1;
                    let dice = scene.dice(who.id, Purpose::Attack).fork(count);
                    let rolled =
                        formula.roll(Some(attrs), (guard, || victims.get(victim.who.entity).ok()), kind, power, dice);
                    out.blows.push(Blow { by_enemy: true, ..Blow::new(Some(who), victim.who, rolled, None) });
                }
            };

            let due = |wind_up: &mut WindUp| wind_up.lands_at <= clock.now;
            if let Some(wind_up) = attacks.tactics.as_mut().and_then(|tactics| tactics.wind_up.take_if(due)) {
                match in_reach(wind_up.victim.id) {
                    Some(victim) => (0..wind_up.attacks).for_each(|_| strike(victim, attacks, out)),
                    None => {
                        out.report(who, Interrupted { entity: who.entity, skill: None, reason: Reason::OutOfReach })
                    }
                }
                // One that has been waiting to move does so before it winds up again.
                if movement.motion == Motion::Stopped(Stop::Busy) {
                    return;
                }
            }

            let unable = attacks.is_busy(clock.now) || attacks.flight().is_some() || attrs.has_status(Status::Stun);
            let Some(mut victim) = combat.target.filter(|_| !unable).and_then(|target| in_reach(target.id)) else {
                return;
            };
            if def.wind_up > 0 {
                let ready = (0..).take_while(|_| clock.take(&mut attacks.ready_at, def.attack_cooldown.into())).count();
                if ready > 0 {
                    let (target, lands_at) = (victim.who.entity, clock.now + Millis::from(def.wind_up));
                    attacks.tactics_mut().wind_up = Some(WindUp { victim: victim.who, lands_at, attacks: ready });
                    let duration = Duration::from_millis(def.wind_up.into());
                    out.report(who, WindingUp { entity: who.entity, target, skill: None, duration, area: None });
                }
                return;
            }
            let mut again = false;
            while clock.take(&mut attacks.ready_at, def.attack_cooldown.into()) {
                // A monster that strikes several times a step must not wait for target-select to pass the turn on.
                if std::mem::replace(&mut again, true) && def.whom == Whom::InTurn && combat.held_until <= clock.now {
                    let order = |seen: &Seen, _| Some(turn_order(attacks.last_victim, seen));
                    let next = scene.best_in_sight(&me, scene.enemies_of(&me), me.kind.view, order, |seen| {
                        scene.can_strike(&me, seen)
                    });
                    victim = next.map_or(victim, |(_, seen)| seen);
                }
                strike(victim, attacks, out);
            }
        },
    );
    std::mem::swap(&mut pass.out.blows, &mut agenda.batch.blows);
}

/// The kind of attack that `attacker` uses on `victim`, and its power. Physical wins every tie.
fn choose_kind(how: How, attacker: &MonAttrs, victim: Guard) -> (DamageKind, f64) {
    let [ap, map] = attacker.power();
    let magic = match how {
        How::WeakestDefence if ap > 0.0 && map > 0.0 && victim.mdef != victim.def => victim.mdef < victim.def,
        _ => map > ap,
    };
    if magic { (DamageKind::Magic, map) } else { (DamageKind::Physical, ap) }
}
