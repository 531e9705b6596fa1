//! Combat-state: alerts, groups, and the timers that end a fight.

mod groups;
mod harm;
mod timers;

use std::{ops::ControlFlow, sync::Arc};

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use glam::Vec2;
pub(crate) use groups::{lead_groups, sum_up_groups};
pub(super) use harm::{is_a_danger, is_defenceless};

use super::StepProgress;
use crate::{
    base::{Moment, Reason, UnitRef},
    index::{Actor, Agenda, CallIndex, Duty, Pass, Scene, Senses, Shout, Wake},
    ops::Units,
    tables::TargetRule,
    unit::{Attacks, Barred, BattleMove, CombatState, CombatTimers, LifeState, MonAttrs, Pursuit, SideChange, Summon},
    world::{HealThreat, Pack, Pending, PendingAlert},
};

/// What has happened to others since the last step that a unit may react to.
pub(crate) struct News {
    /// The monsters at peace that have heard of an attack on an ally.
    alerted: Vec<(UnitRef, Change)>,
    /// In the order of the healed.
    heal_threat: Vec<HealThreat>,
}

pub(crate) enum Change {
    /// It has heard of an attack on this ally, who stood there.
    Alerted(Entity, Vec2),
    /// The effect that held this change of side has ended.
    TurnBack(SideChange),
    /// It has been left in peace for long enough to be whole.
    Recuperate,
    Threat(UnitRef, f64),
    /// Its chase of this enemy has failed or, with `None`, can go on.
    Barred(UnitRef, Option<Barred>),
    LoseSight,
    /// It has looked round at a noise for long enough.
    StopLooking,
    Leave(Reason),
    Recover(Reason),
}

/// An alert starts the fight of a monster at peace, and keeps one in combat that no pursuit keeps there.
pub(crate) fn hear_alerts(
    senses: Senses,
    mut pending: ResMut<Pending>,
    mut progress: ResMut<StepProgress>,
    mut alerts: ResMut<CallIndex>,
    mut units: Pass<(&CombatState, &mut CombatTimers, &BattleMove)>,
) -> News {
    let (roster, sites) = (&*senses.roster, &*senses.sites);
    progress.news_was_read = true;
    let due = pending.alerts.extract_if(.., |alert| !sites.is_still(alert.site));
    let shouts = due.filter_map(|PendingAlert { who, site, faction, position, range }| {
        Some(Shout { who, site, faction: senses.kinds.tables.0.faction(&faction)? as u8, position, range })
    });
    // A fighter whose timers rest is kept in combat by its chase.
    let listens = |ally, agenda: &Agenda| !roster.has_a_target(ally) || agenda.is_due(ally, Duty::Timers);
    alerts.fill(shouts.collect(), roster, &mut units.agenda, listens);
    let (alerted, heartened) = units.run(
        &senses,
        Duty::Listen,
        #[inline(always)]
        |scene, unit, (combat, mut timers, movement), (alerted, heartened): &mut (Vec<_>, Vec<_>)| {
            let clock = scene.clock;
            if combat.in_combat
                && (timers.active_at >= clock.now || movement.last_pursued(clock) >= clock.previous.max(Moment(1)))
            {
                return Wake::Never;
            }
            let Some(me) = scene.standing(unit).filter(|me| me.seen.is_present() && me.seen.driven) else {
                return Wake::Never;
            };
            if !combat.in_combat {
                let heard = alerted_by(&alerts, scene, &me.looking(combat, movement), true);
                alerted.extend(heard.map(|(ally, place)| (unit.who, Change::Alerted(ally, place))));
            } else if alerted_by(&alerts, scene, &me, false).is_some() {
                timers.bypass_change_detection().active_at = scene.clock.now;
                heartened.push((unit.who, ()));
            }
            Wake::Never
        },
    );

    // Its group must hear of that.
    let in_groups = heartened.into_iter().filter(|&(who, ())| senses.groups.ties(who));
    in_groups.for_each(|(who, ())| units.agenda.wake(who.id, [Duty::Timers]));
    let mut heal_threat =
        Vec::from_iter(pending.heal_threat.extract_if(.., |heal| !sites.is_still(roster.site_of(heal.healed))));
    heal_threat.sort_by_key(|heal| (heal.healed, heal.healer));
    News { alerted, heal_threat }
}

type Fighters<'w, 's> = Query<'w, 's, (&'static MonAttrs, &'static CombatState, &'static Attacks), Allow<Disabled>>;

/// The changes to make, and the members of groups that have been visited.
type Findings = (Vec<(UnitRef, Change)>, Vec<(UnitRef, ())>);

pub(crate) fn run_timers(
    In(news): In<News>,
    senses: Senses,
    mut units: Pass<(&CombatState, &mut CombatTimers, &Attacks, &BattleMove, &MonAttrs, Has<Pack>, Has<Summon>)>,
    others: Fighters,
) -> Findings {
    let (mut changes, mut grouped) = units.run(
        &senses,
        Duty::Timers,
        #[inline(always)]
        |scene,
         unit,
         (combat, mut timers, attacks, movement, attrs, in_a_pack, is_a_summon),
         (changes, grouped): &mut Findings| {
            let (timers, mut change) = (timers.bypass_change_detection(), |change| changes.push((unit.who, change)));
            timers.has_alerted = false;
            let Some(me) = scene.actor(unit, movement) else { return Wake::Never };
            let recovery = match combat.state {
                LifeState::Dead => return Wake::Never,
                LifeState::Normal => None,
                LifeState::Back => timers::going_home(scene, &me, movement, timers),
                LifeState::Reborn => (combat.since < scene.clock.step() && combat.grace_until <= Some(scene.clock.now))
                    .then_some(Reason::GraceEnded),
            };
            if combat.state != LifeState::Normal && recovery.is_none() {
                return Wake::NextStep;
            }
            // One at peace may have come to be able to join a group whose fighters are all at rest.
            let is_grouped =
                unit.def().is_some() && (in_a_pack || is_a_summon || scene.groups.has_summons(unit.who.id));
            let mut stir_its_group = || grouped.extend(is_grouped.then_some((unit.who, ())));
            if !combat.in_combat || recovery.is_some() {
                stir_its_group();
            }
            if let Some(reason) = recovery {
                change(Change::Recover(reason));
                return Wake::NextStep;
            }
            let has_searched = combat.search.as_ref().is_some_and(|search| search.is_over(me.kind, scene.clock.now));
            let is_over = |change: &SideChange| {
                let holds = |(bearer, effect): &(UnitRef, Arc<str>)| {
                    others.get(bearer.entity).is_ok_and(|(attrs, ..)| attrs.has_effect(effect))
                };
                !change.held_by.as_ref().is_none_or(holds)
            };
            for ended in attacks.side_changes() {
                if is_over(ended) {
                    change(Change::TurnBack(ended.clone()));
                }
            }
            if !combat.in_combat {
                if has_searched {
                    change(Change::StopLooking);
                }
                let whole_at = timers::recuperates_at(scene, &me, attrs, timers);
                if whole_at.is_some_and(|time| time <= scene.clock.now) {
                    change(Change::Recuperate);
                }
                let is_busy = combat.search.is_some() || attacks.is_turned();
                return Wake::next_step_if(is_busy).or(whole_at.map_or(Wake::Never, Wake::At));
            }

            follow_the_fight(scene, &me, (combat, timers, movement), &news, &mut change);
            let timers_run = timers::fighting(scene, &me, (combat, timers, movement), attacks, attrs, &others);

            // A group decides for all the members that the AI drives.
            if timers_run && !(is_grouped && me.seen.driven) {
                let patience = unit.kind.give_up_after(scene.settings);
                let (active_at, cut_off, has_enemies) =
                    (timers.last_active(attacks, movement, scene.clock), timers.cut_off, combat.has_enemies());
                let leaving =
                    timers::FightClock { active_at, cut_off, has_enemies }.reason_to_leave(scene.clock, patience);
                if let Some(reason) = leaving.or(has_searched.then_some(Reason::FoundNothing)) {
                    change(Change::Leave(reason));
                }
            }
            let is_restless = !timers_run
                || attacks.is_turned()
                || unit.def().is_some_and(|def| def.attack.whom == TargetRule::Threat);
            let wake = if is_restless {
                Wake::NextStep
            } else {
                timers::next_change(scene, &me, (combat, timers, movement), attrs)
            };
            let has_a_new_target = std::mem::take(&mut timers.has_a_new_target);
            if has_a_new_target
                || !timers_run
                || attacks.is_turned()
                || !timers::goes_well(scene, &me, (combat, timers, movement))
            {
                stir_its_group();
            }
            wake
        },
    );
    grouped.extend(news.alerted.iter().filter(|&&(who, _)| senses.groups.ties(who)).map(|&(who, _)| (who, ())));
    changes.extend(news.alerted);
    (changes, grouped)
}

/// What a unit in combat learns in a step: of its enemies' healers, and of how its chase goes.
#[inline(always)]
fn follow_the_fight(
    scene: &Scene,
    me: &Actor,
    (combat, timers, movement): (&CombatState, &mut CombatTimers, &BattleMove),
    news: &News,
    change: &mut impl FnMut(Change),
) {
    if me.kind.def.as_ref().is_some_and(|def| def.attack.whom == TargetRule::Threat) {
        news.healers_of_enemies(scene, me, combat, |heal| change(Change::Threat(heal.healer, heal.threat)));
    }
    if let Some(barred) = note_chase(scene, me, combat, movement.pursuit) {
        change(barred);
    }
    if !timers::keeps_track(scene, me, combat, timers) {
        change(Change::LoseSight);
    }
}

pub(crate) fn apply_changes(In((changes, grouped)): In<Findings>, mut units: Units) -> Vec<(UnitRef, ())> {
    for (who, change) in changes {
        match change {
            Change::Alerted(ally, place) => units.with(who, |unit| unit.take_alert(ally, place)),
            Change::TurnBack(ended) => units.with(who, |unit| unit.undo_side_changes(|change| *change == ended)),
            Change::Recuperate => units.with(who, |unit| unit.recuperate()),
            Change::Threat(healer, threat) => units.quietly(who, |unit| unit.add_threat(healer, threat)),
            Change::Barred(enemy, barred) => units.quietly(who, |unit| unit.set_barred(enemy, barred)),
            Change::LoseSight => units.with(who, |unit| unit.lose_sight()),
            Change::StopLooking => units.with(who, |unit| unit.call_off_search(Reason::FoundNothing)),
            Change::Leave(reason) => units.with(who, |unit| unit.leave_combat(reason)),
            Change::Recover(reason) => units.with(who, |unit| unit.recover(reason)),
        }
    }
    grouped
}

/// An ally whose alert a monster hears, and its place: the nearest, or any if that does not matter. One that looks along a
/// cone has to see the attack.
fn alerted_by(alerts: &CallIndex, scene: &Scene, me: &Actor, nearest: bool) -> Option<(Entity, Vec2)> {
    let mut best: Option<(f32, UnitRef, Vec2)> = None;
    let _ = alerts.heard(me.seen, scene.salt(me.seen), |alert, distance_squared| {
        if alert.who != me.seen.who
            && best.is_none_or(|(nearest, ally, _)| (distance_squared, alert.who) < (nearest, ally))
            && me.has_in_its_cone(alert.position)
            && scene.sees(me.position, alert.position)
        {
            best = Some((distance_squared, alert.who, alert.position));
        }
        if best.is_some() && !nearest { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    best.map(|(_, ally, place)| (ally.entity, place))
}

impl News {
    /// Visits each heal that one enemy of the unit has given to another that it fights.
    fn healers_of_enemies(&self, scene: &Scene, me: &Actor, combat: &CombatState, mut visit: impl FnMut(&HealThreat)) {
        if self.heal_threat.is_empty() {
            return;
        }
        let target = combat.target.filter(|target| combat.ledger.get(target.id).is_none());
        for enemy in combat.ledger.enemies().map(|line| line.who).chain(target) {
            let from = self.heal_threat.partition_point(|heal| heal.healed < enemy.id);
            let heals = self.heal_threat[from..].iter().take_while(|heal| heal.healed == enemy.id);
            heals.filter(|heal| scene.roster.enemy(me.seen.faction, heal.healer.id).is_some()).for_each(&mut visit);
        }
    }
}

/// Remembers a failed chase, so that target-select does not send the monster back there.
#[inline(always)]
fn note_chase(scene: &Scene, me: &Actor, combat: &CombatState, pursuit: Pursuit) -> Option<Change> {
    let target = combat.target?;
    match pursuit {
        Pursuit::Unreachable => {
            let enemy = scene.roster.enemy(me.seen.faction, target.id)?;
            Some(Change::Barred(target, Some(scene.barred_now(enemy))))
        }
        Pursuit::Reachable => combat.barred(target.id).map(|_| Change::Barred(target, None)),
        Pursuit::Waiting | Pursuit::Cornered | Pursuit::None => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::game::trial::Trial;

    #[test]
    fn an_alert_starts_the_fight_of_a_near_ally_and_of_no_far_one() {
        let mut trial = Trial::plain("aggressive: false");
        let [struck, far] = [1.0, 90.0].map(|y| trial.ally(0.0, y));
        trial.hit(struck, 1.0);
        trial.run(1);
        assert_eq!([trial.monster, far].map(|unit| trial.combat(unit).is_in_combat()), [true, false]);
    }
}
