//! Combat-state: alerts, groups, and the timers that end a fight.

mod groups;
mod timers;

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;
pub(crate) use groups::lead_groups;

use crate::{
    index::{Activities, Actor, Duty, KindCache, Pass, Roster, Scene, Senses, Wake, activity::wake_near},
    ops::Units,
    reason::Reason,
    scratch::{CallIndex, Shout, StepProgress},
    tables::Whom,
    unit::{Attacks, Barred, BattleMove, CombatState, CombatTimers, LifeState, MonAttrs, Pursuit, Who},
    zone::{HealThreat, Pending, PendingAlert, Sites},
};

/// What has happened to others since the last step that a unit may react to.
pub(crate) struct News {
    alerts: CallIndex,
    /// In the order of the healed.
    heal_threat: Vec<HealThreat>,
}

pub(crate) enum Change {
    /// It has heard of an attack on this ally.
    Alerted(Entity),
    Threat(Who, f64),
    /// Its chase of this enemy has failed or, with `None`, can go on.
    Barred(Who, Option<Barred>),
    LoseSight,
    /// It has looked round at a noise for long enough.
    StopLooking,
    Leave(Reason),
    Recover(Reason),
}

pub(crate) fn spread_news(
    roster: Res<Roster>,
    kinds: Res<KindCache>,
    sites: Res<Sites>,
    mut pending: ResMut<Pending>,
    mut activities: Activities,
    mut progress: ResMut<StepProgress>,
) -> News {
    progress.news_was_read = true;
    let due = pending.alerts.extract_if(.., |alert| !sites.is_still(alert.site));
    let alerts = CallIndex::new(due.filter_map(|PendingAlert { who, site, faction, position, range }| {
        Some(Shout { who, site, faction: kinds.tables.0.faction(&faction)? as u8, position, range })
    }));
    let circles = alerts.shouts().iter().map(|alert| (alert.site, alert.faction, alert.position, alert.range));
    wake_near(&roster, &mut activities, Duty::Timers, circles);
    let mut heal_threat =
        Vec::from_iter(pending.heal_threat.extract_if(.., |heal| !sites.is_still(roster.site_of(heal.healed))));
    heal_threat.sort_by_key(|heal| (heal.healed, heal.healer));
    News { alerts, heal_threat }
}

/// The changes to make, and the monsters that fight in a group.
type Findings = (Vec<(Who, Change)>, Vec<(Who, ())>);

pub(crate) fn run_timers(
    In(news): In<News>,
    senses: Senses,
    mut units: Pass<(&CombatState, &mut CombatTimers, &Attacks, &BattleMove, &MonAttrs)>,
) -> Findings {
    units.run(
        Duty::Timers,
        |unit, (combat, mut timers, attacks, movement, attrs), (changes, grouped): &mut Findings| {
            let scene = senses.scene(unit.site);
            let (timers, mut change) = (timers.bypass_change_detection(), |change| changes.push((unit.who, change)));
            timers.has_alerted = false;
            let Some(me) = scene.actor(unit, movement) else { return Wake::Never };
            match combat.state {
                LifeState::Dead => return Wake::Never,
                LifeState::Back => {
                    if let Some(reason) = timers::going_home(&scene, &me, movement, timers) {
                        change(Change::Recover(reason));
                    }
                    return Wake::NextStep;
                }
                LifeState::Reborn if combat.since < scene.clock.step() && combat.grace_until <= scene.clock.now => {
                    change(Change::Recover(Reason::GraceEnded));
                }
                LifeState::Reborn => return Wake::NextStep,
                LifeState::Normal => {}
            }
            let has_searched = combat.search.as_ref().is_some_and(|search| search.is_over(me.kind, scene.clock.now));
            if !combat.in_combat {
                if has_searched {
                    change(Change::StopLooking);
                }
                if let Some(ally) = news.alerted_by(&scene, &me, true) {
                    change(Change::Alerted(ally));
                }
                return Wake::next_step_if(combat.search.is_some());
            }

            follow_the_fight(&scene, &me, (combat, timers, movement), &news, &mut change);
            let timers_run = timers::fighting(&scene, &me, combat, timers, attacks, movement, attrs);
            let is_grouped = unit.def().is_some() && scene.groups.is_in_a_group(unit.who);
            if is_grouped {
                grouped.push((unit.who, ()));
            }
            // A group decides for all the members that the AI drives.
            if timers_run && !(is_grouped && me.seen.driven) {
                let patience = unit.kind.give_up_after(scene.settings);
                let leaving = timers::reason_to_leave(scene.clock, timers.active_at, timers.cut_off, patience);
                if let Some(reason) = leaving.or(has_searched.then_some(Reason::FoundNothing)) {
                    change(Change::Leave(reason));
                }
            }
            Wake::NextStep
        },
    )
}

/// What a unit in combat learns in a step: of attacks on its allies, of its enemies' healers, and of how its chase goes.
fn follow_the_fight(
    scene: &Scene,
    me: &Actor,
    (combat, timers, movement): (&CombatState, &mut CombatTimers, &BattleMove),
    news: &News,
    change: &mut impl FnMut(Change),
) {
    if timers.active_at < scene.clock.now && news.alerted_by(scene, me, false).is_some() {
        timers.active_at = scene.clock.now;
    }
    if me.kind.def.as_ref().is_some_and(|def| def.whom == Whom::Threat) {
        news.healers_of_enemies(scene, me, combat, |heal| change(Change::Threat(heal.healer, heal.threat)));
    }
    if let Some(barred) = note_chase(scene, me, combat, movement.pursuit) {
        change(barred);
    }
    if !timers::keeps_track(scene, me, combat, timers) {
        change(Change::LoseSight);
    }
}

pub(crate) fn apply_changes(In((changes, grouped)): In<Findings>, mut units: Units) -> Vec<(Who, ())> {
    for (who, change) in changes {
        units.with(who, |unit| match change {
            Change::Alerted(ally) => unit.engage(Reason::Alerted(ally)),
            Change::Threat(healer, threat) => unit.add_threat(healer, threat),
            Change::Barred(enemy, barred) => unit.set_barred(enemy, barred),
            Change::LoseSight => unit.lose_sight(),
            Change::StopLooking => unit.call_off_search(Reason::FoundNothing),
            Change::Leave(reason) => unit.leave_combat(reason),
            Change::Recover(reason) => unit.recover(reason),
        });
    }
    grouped
}

impl News {
    /// An ally whose alert a monster hears: the nearest, or any if that does not matter.
    fn alerted_by(&self, scene: &Scene, me: &Actor, nearest: bool) -> Option<Entity> {
        if !me.seen.driven {
            return None;
        }
        let mut best: Option<(f32, Who)> = None;
        let _ = self.alerts.heard(me.seen, scene.salt(me.seen), |alert, distance_squared| {
            if alert.who != me.seen.who
                && best.is_none_or(|best| (distance_squared, alert.who) < best)
                && scene.sees(me.position, alert.position)
            {
                best = Some((distance_squared, alert.who));
            }
            if best.is_some() && !nearest { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        best.map(|(_, ally)| ally.entity)
    }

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
fn note_chase(scene: &Scene, me: &Actor, combat: &CombatState, pursuit: Pursuit) -> Option<Change> {
    let target = combat.target?;
    match pursuit {
        Pursuit::Unreachable => {
            let at = scene.roster.enemy(me.seen.faction, target.id)?.position();
            Some(Change::Barred(
                target,
                Some(Barred { at, time: scene.clock.now, map_version: scene.routes.map_version }),
            ))
        }
        Pursuit::Reachable => combat.barred(target.id).map(|_| Change::Barred(target, None)),
        Pursuit::Waiting | Pursuit::Cornered | Pursuit::None => None,
    }
}
