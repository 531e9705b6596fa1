//! Steer: each monster plans its next leg.

mod chase;
mod crowd;
mod formation;
mod idle;
mod lane;
mod places;
mod plan;
mod range;
mod search;
mod shelter;
mod walker;

use bevy_ecs::prelude::*;
use glam::Vec2;
use monster_nav::Trip;

use self::{crowd::Wish, places::FullRings, plan::Mover, walker::Planner};
pub(crate) use self::{
    crowd::{keep_apart, place_bodies},
    formation::{follow_leaders, form_up},
};
use crate::{
    index::{Duty, Maps, Output, Pass, Roster, Senses},
    ops::Units,
    reason::Reason,
    scratch::{Formations, Report},
    settings::MonsterAiSettings,
    unit::{BattleMove, CombatState, UnitId, Who},
    zone::{MonsterAiClock, PerSite, Places, Routes, Sites},
};

/// What a plan needs of the state that all walkers share.
pub(crate) enum Ask {
    /// Within this range of this target.
    Place(Who, f32),
    /// With whether it is urgent.
    Route(Trip, bool),
    NoRoute,
}

/// What a plan has found out.
pub(crate) enum Finding {
    Report(Report),
    /// Its walk home is over.
    Home(Reason),
    /// It has come as near as it can to where it is to search.
    AtTheClue,
    /// It cannot get out of a field that harms it.
    Trapped,
    /// A summon has fallen behind, and belongs at this place.
    CatchUp(Vec2),
}

#[derive(Default)]
pub(crate) struct Plans {
    asks: Vec<(Who, Ask)>,
    findings: Vec<(Who, Finding)>,
    /// Of the legs that have yet to be fitted between solid bodies. `None` takes an earlier one back.
    wishes: Vec<(Who, Option<Wish>)>,
}

impl Output for Plans {
    fn append(&mut self, other: Self) {
        self.asks.extend(other.asks);
        self.findings.extend(other.findings);
        self.wishes.extend(other.wishes);
    }

    fn sort(&mut self) {
        Output::sort(&mut self.asks);
        Output::sort(&mut self.findings);
        Output::sort(&mut self.wishes);
    }
}

pub(crate) fn plan_legs(
    senses: Senses,
    mut movers: Pass<Mover>,
    fighters: Query<&'static CombatState>,
    formations: Res<Formations>,
    mut places: ResMut<Places>,
) -> Plans {
    let mut plans: Plans = movers.run(Duty::Steer, |unit, mover, plans| {
        Planner { first: true, ..Planner::new(&senses, unit, &places, &fighters, &formations) }.plan(unit, mover, plans)
    });

    // Places are given out one at a time, and those who asked then plan again.
    places.forget_the_gone(&senses);
    let mut full = FullRings::default();
    let claimants: Vec<_> = plans.asks.extract_if(.., |(_, ask)| matches!(ask, Ask::Place(..))).collect();
    for (who, ask) in claimants {
        let Ask::Place(target, range) = ask else { continue };
        let scene = senses.scene_of(who);
        let claim = places.claim(&scene, who, target, range, &mut full, |entity| {
            movers.get(entity).map(|(unit, (movement, combat, ..))| (unit, movement, combat))
        });
        if let Some((unit, mut mover)) = movers.get_mut(who.entity) {
            mover.0.bypass_change_detection().claim = claim;
            Planner::new(&senses, unit, &places, &fighters, &formations).plan(unit, mover, &mut plans);
        }
    }
    plans
}

/// Spends each site's budget on route searches, and hands out the answers. Adds those who got one to the output.
pub(crate) fn search_routes(
    In(mut plans): In<Plans>,
    maps: Maps,
    sites: Res<Sites>,
    settings: Res<MonsterAiSettings>,
    clock: Res<MonsterAiClock>,
    roster: Res<Roster>,
    mut routes: ResMut<PerSite<Routes>>,
    mut movers: Query<&mut BattleMove>,
) -> (Plans, Vec<Who>) {
    hand_to_routers(&mut routes, &roster, plans.asks.drain(..));
    let mut answered = Vec::new();
    for (site, map) in sites.running().filter_map(|site| Some((site, maps.get(&sites, site)?))) {
        let Routes { router, map_version, .. } = &mut routes[site];
        router.run(map, settings.route_budget.max(1), |id, route| {
            if let Some(seen) = roster.find(UnitId::from_bits(id)).filter(|seen| seen.is_present() && seen.site == site)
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
    (plans, answered)
}

fn hand_to_routers(routes: &mut PerSite<Routes>, roster: &Roster, asks: impl Iterator<Item = (Who, Ask)>) {
    for (who, ask) in asks {
        let router = &mut routes[roster.site_of(who.id)].router;
        match ask {
            Ask::Route(trip, true) => router.request_urgently(who.id.to_bits(), trip),
            Ask::Route(trip, false) => router.request(who.id.to_bits(), trip),
            Ask::NoRoute => router.cancel(who.id.to_bits()),
            Ask::Place(..) => {}
        }
    }
}

/// Those whose search has just ended plan again, so that a route costs no step of waiting.
pub(crate) fn follow_new_routes(
    In((mut plans, answered)): In<(Plans, Vec<Who>)>,
    senses: Senses,
    mut movers: Pass<Mover>,
    fighters: Query<&'static CombatState>,
    formations: Res<Formations>,
    places: Res<Places>,
) -> Plans {
    for who in answered {
        if let Some((unit, mover)) = movers.get_mut(who.entity) {
            Planner::new(&senses, unit, &places, &fighters, &formations).plan(unit, mover, &mut plans);
        }
    }
    plans
}

/// Those whom a new route did not satisfy join the queue for the next step's searches.
pub(crate) fn queue_routes(
    In(Plans { asks, findings, .. }): In<Plans>,
    roster: Res<Roster>,
    mut routes: ResMut<PerSite<Routes>>,
) -> Vec<(Who, Finding)> {
    hand_to_routers(&mut routes, &roster, asks.into_iter());
    findings
}

pub(crate) fn apply_findings(In(findings): In<Vec<(Who, Finding)>>, mut units: Units) {
    for (who, finding) in findings {
        match finding {
            Finding::Report(report) => units.outbox().push(report),
            Finding::Home(reason) => units.with(who, |unit| unit.recover(reason)),
            Finding::Trapped => units.with(who, |unit| unit.heal_at_home()),
            Finding::AtTheClue => units.with(who, |unit| unit.begin_to_look()),
            Finding::CatchUp(place) => units.with(who, |unit| unit.catch_up(place)),
        }
    }
}
