//! Steer: each monster plans its next leg, and those with nothing to do fall asleep.

mod chase;
mod idle;
mod lane;
mod places;
mod plan;
mod walker;

use bevy_ecs::{
    prelude::*,
    system::{SystemChangeTick, SystemParam},
};

pub(crate) use self::places::Places;
use self::{plan::Mover, walker::Planner};
use crate::{
    index::{Roster, Routes, Seen},
    map::Map,
    ops::Senses,
    scratch::{Ask, Pass, mask},
    settings::MonsterAiSettings,
    stages::sense::Planned,
    unit::{Activity, Attacks, BattleMove, CombatState, UnitId},
    zone::MonsterAiClock,
};

#[derive(SystemParam)]
pub(crate) struct Movers<'w, 's> {
    movers: Query<'w, 's, Mover>,
    fighters: Query<'w, 's, &'static CombatState>,
    places: ResMut<'w, Places>,
    pass: ResMut<'w, Pass>,
}

/// A settled attacker stays so, with no plan, while its target is where it was and no wall or body has changed.
pub(crate) fn check_settled(
    senses: Senses,
    mut pass: ResMut<Pass>,
    mut units: Query<(&mut Activity, &mut BattleMove, &CombatState, &Attacks)>,
    mut versions: Local<[u32; 2]>,
) {
    let scene = senses.scene();
    let (roster, now, latest) = (scene.roster, scene.clock.now, [scene.routes.map_version, scene.roster.body_version]);
    let holds = std::mem::replace(&mut *versions, latest) == latest && scene.settings.pursuit_holds_combat;
    pass.run(
        &scene,
        &mut units,
        |activity| activity.is(Activity::SETTLED),
        |(mut activity, mut movement, combat, attacks), _| {
            let target = combat.target.and_then(|target| roster.present(target.id));
            let unmoved =
                |target: &Seen| target.is_still() && target.position() - movement.position == movement.heading;
            if holds && attacks.tactics.is_none() && movement.lane().is_none() && target.is_some_and(unmoved) {
                movement.bypass_change_detection().pursued_at = now;
            } else {
                activity.bypass_change_detection().set(Activity::SETTLED, false);
            }
        },
    );
}

pub(crate) fn plan_legs(
    senses: Senses,
    ticks: SystemChangeTick,
    mut planned: ResMut<Planned>,
    Movers { mut movers, fighters, mut places, mut pass }: Movers,
) {
    let scene = senses.scene();
    planned.0 = ticks.this_run();
    let planner = Planner { scene, places: &places, fighters: &fighters, first: true };
    pass.scan(
        &scene,
        &mut movers,
        |(activities, ..), rows| {
            mask(&activities[rows], |activity| activity.is(Activity::AWAKE) & !activity.is(Activity::SETTLED))
        },
        |(_, units, _, combats, ..), row| scene.roster.prefetch(units[row].who.id, combats[row].target),
        #[inline(always)]
        |mover, out| planner.plan(mover, out),
    );

    // Places are given out one at a time, and those who asked then plan again.
    places.forget_the_gone(&scene);
    let mut asks = std::mem::take(&mut pass.out.asks);
    for (who, ask) in asks.extract_if(.., |(_, ask)| matches!(ask, Ask::Place(_))) {
        let Ask::Place(target) = ask else { continue };
        let claim = places.claim(&scene, who, target, |entity| {
            movers.get(entity).ok().map(|(_, unit, movement, combat, ..)| (unit, movement, combat))
        });
        if let Ok(mut mover) = movers.get_mut(who.entity) {
            mover.2.bypass_change_detection().claim = claim;
            Planner { scene, places: &places, fighters: &fighters, first: false }.plan(mover, &mut pass.out);
        }
    }
    asks.append(&mut pass.out.asks);
    pass.out.asks = asks;
}

/// Spends the step's budget on route searches, and hands out the answers.
pub(crate) fn search_routes(
    map: Option<Res<Map>>,
    settings: Res<MonsterAiSettings>,
    clock: Res<MonsterAiClock>,
    roster: Res<Roster>,
    mut routes: ResMut<Routes>,
    mut pass: ResMut<Pass>,
    mut movers: Query<&mut BattleMove>,
) {
    let Routes { router, map_version, answered, .. } = &mut *routes;
    for (who, ask) in pass.out.asks.drain(..) {
        match ask {
            Ask::Route(trip) => router.request(who.id.to_bits(), trip),
            Ask::NoRoute => router.cancel(who.id.to_bits()),
            Ask::Place(_) => {}
        }
    }
    answered.clear();
    let Some(map) = map else { return };
    router.run(&map, settings.route_budget.max(1), |id, route| {
        if let Some(seen) = roster.present(UnitId::from_bits(id))
            && let Ok(mut movement) = movers.get_mut(seen.who.entity)
            && let trail = movement.bypass_change_detection().trail_mut()
            && let Some(goal) = trail.asked.take()
        {
            trail.failed = route.is_none().then_some((goal, *map_version, clock.now));
            let old = std::mem::replace(&mut trail.route, route.map(|route| (route, goal)));
            if old.is_some() || trail.route.is_some() {
                movement.set_changed();
            }
            answered.push(seen.who);
        }
    });
}

/// Those whose search has just ended plan again, so that a route costs no step of waiting.
pub(crate) fn follow_new_routes(senses: Senses, Movers { mut movers, fighters, places, mut pass }: Movers) {
    let scene = senses.scene();
    for who in &scene.routes.answered {
        if let Ok(mover) = movers.get_mut(who.entity) {
            Planner { scene, places: &places, fighters: &fighters, first: false }.plan(mover, &mut pass.out);
        }
    }
}

pub(crate) fn fall_asleep(mut pass: ResMut<Pass>, mut roster: ResMut<Roster>, mut activities: Query<&mut Activity>) {
    for who in pass.out.marked.drain(..) {
        if let Ok(mut activity) = activities.get_mut(who.entity) {
            activity.set(Activity::AWAKE, false);
            roster.set_asleep(who.id, true);
        }
    }
}
