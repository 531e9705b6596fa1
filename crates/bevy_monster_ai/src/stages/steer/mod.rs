//! Steer: each monster plans its next leg.

mod chase;
mod crowd;
pub(crate) mod formation;
mod idle;
mod lane;
mod places;
mod plan;
mod range;
mod search;
mod shelter;
mod walker;
mod walks;

use bevy_ecs::{prelude::*, query::QueryItem, system::SystemChangeTick};
use glam::Vec2;
use monster_nav::Trip;

use self::{
    crowd::Wish,
    places::Rings,
    plan::Mover,
    walker::{Planner, Shared},
};
pub(crate) use self::{
    crowd::{keep_apart, place_bodies},
    formation::{follow_leaders, form_up},
    walks::keep_habit,
};
use super::{StepProgress, glide::OwnWrites};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings, Reason, UnitId, UnitRef},
    events::Report,
    index::{Actor, Agenda, Duty, Maps, Output, Pass, Roster, Wake},
    ops::Units,
    unit::{Barred, BattleMove, Pursuit, Unit},
    world::{PerSite, Routes, Sites},
};

/// What a plan needs of the state that all walkers share.
pub(crate) enum Ask {
    /// Within this range of this target.
    Place(UnitRef, f32),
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
    asks: Vec<(UnitRef, Ask)>,
    findings: Vec<(UnitRef, Finding)>,
    /// Of the legs that have yet to be fitted between solid bodies. `None` takes an earlier one back.
    wishes: Vec<(UnitRef, Option<Wish>)>,
    /// What the plans mean for other duties.
    news: Vec<(UnitId, News)>,
}

#[derive(Clone, Copy)]
enum News {
    /// It has a leg, or has left the queue of its lane.
    ToBeSensed,
    /// Its chase does not go well.
    OffTrack,
    /// It has a new home, and so a new leash.
    Rehomed,
    Unsettled,
}

impl Plans {
    fn wake_those_concerned(&mut self, agenda: &mut Agenda) {
        for (id, news) in self.news.drain(..) {
            match news {
                News::ToBeSensed => agenda.wake(id, [Duty::Sense]),
                News::OffTrack => agenda.wake(id, Duty::CHASE),
                News::Rehomed => agenda.wake_watcher(id.row(), [Duty::Timers, Duty::Targets]),
                News::Unsettled => agenda.wake_watcher(id.row(), [Duty::Timers]),
            }
        }
    }
}

impl Output for Plans {
    fn make_room(&mut self) {
        self.asks.make_room();
        self.news.reserve(1024);
    }

    fn append(&mut self, other: Self) {
        self.asks.extend(other.asks);
        self.findings.extend(other.findings);
        self.wishes.extend(other.wishes);
        self.news.extend(other.news);
    }

    fn sort(&mut self) {
        Output::sort(&mut self.asks);
        Output::sort(&mut self.findings);
        Output::sort(&mut self.wishes);
    }
}

pub(crate) fn plan_legs(
    mut shared: Shared,
    mut movers: Pass<Mover>,
    mut progress: ResMut<StepProgress>,
    mut own_writes: ResMut<OwnWrites>,
    ticks: SystemChangeTick,
) -> Plans {
    (progress.has_skipped_steering, own_writes.plans) = (false, ticks.this_run());

    let wishes = Vec::with_capacity(if shared.senses.settings.solid {
        movers.agenda.count([Duty::Steer, Duty::Sense])
    } else {
        0
    });
    let mut plans = movers.run_into(
        Plans { wishes, ..Plans::default() },
        &shared.senses,
        Duty::Steer,
        #[inline(always)]
        |scene, unit, mover, plans| Planner { scene, first: true, shared: &shared }.plan(unit, mover, plans),
    );

    // Places are given out one at a time, and those who asked then plan again.
    shared.places.forget_the_gone(&shared.senses);
    let mut rings = Rings::default();
    let claimants: Vec<_> = plans.asks.extract_if(.., |(_, ask)| matches!(ask, Ask::Place(..))).collect();
    if claimants.is_empty() {
        return plans;
    }
    movers.lend(|movers, _| {
        for (who, ask) in claimants {
            let (Ask::Place(target, range), scene) = (ask, shared.senses.scene_of(who)) else { continue };
            let leash_of = |unit: &Unit, (movement, ..): QueryItem<Mover>| {
                (unit.clone(), scene.actor(unit, &movement).and_then(|me| me.leash))
            };
            let Some((unit, leash)) = movers.with(who, leash_of) else { continue };
            let claim = scene.standing(&unit).zip(scene.roster.present(target.id)).map(|(me, target)| {
                let leg_end_of = |other| movers.with(other, |_, (movement, ..)| movement.leg_end()).flatten();
                shared.places.claim(&scene, &Actor { range, leash, ..me }, target, &mut rings, leg_end_of)
            });
            movers.with(who, |unit, mut mover| {
                mover.0.bypass_change_detection().claim = claim;
                shared.plan_again(unit, mover, &mut plans);
            });
        }
    });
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
) -> (Plans, Vec<UnitRef>) {
    hand_to_routers(&mut routes, &roster, plans.asks.drain(..));
    let mut answered = Vec::new();
    for (site, map) in sites.running().filter_map(|site| Some((site, maps.get(&sites, site)?))) {
        let Routes { router, map_version, .. } = &mut routes[site];
        router.run(map, settings.route_budget.max(1), |id, route| {
            if let Some(seen) = roster.find(UnitId::from_bits(id)).filter(|seen| seen.is_present() && seen.site == site)
                && let Ok(mut movement) = movers.get_mut(seen.who.entity)
                && let itinerary = movement.bypass_change_detection().itinerary_mut()
                && let Some(goal) = itinerary.path.asked.take()
            {
                itinerary.path.failed =
                    route.is_none().then_some(Barred { at: goal, time: clock.now, map_version: *map_version });
                let old = std::mem::replace(&mut itinerary.path.route, route.map(|route| (route, goal)));
                if old.is_some() || itinerary.path.route.is_some() {
                    movement.set_changed();
                }
                answered.push(seen.who);
            }
        });
    }
    (plans, answered)
}

fn hand_to_routers(routes: &mut PerSite<Routes>, roster: &Roster, asks: impl Iterator<Item = (UnitRef, Ask)>) {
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
    In((mut plans, answered)): In<(Plans, Vec<UnitRef>)>,
    shared: Shared,
    mut movers: Pass<Mover>,
) -> Plans {
    for who in answered {
        if let Some((unit, mover)) = movers.get_mut(who.entity) {
            shared.plan_again(unit, mover, &mut plans);
        }
    }
    plans
}

/// Those whom a new route did not satisfy join the queue for the next step's searches.
pub(crate) fn queue_routes(
    In(Plans { asks, findings, .. }): In<Plans>,
    roster: Res<Roster>,
    mut routes: ResMut<PerSite<Routes>>,
) -> Vec<(UnitRef, Finding)> {
    hand_to_routers(&mut routes, &roster, asks.into_iter());
    findings
}

pub(crate) fn apply_findings(In(findings): In<Vec<(UnitRef, Finding)>>, mut units: Units) {
    for (who, finding) in findings {
        match finding {
            Finding::Report(report) => units.outbox().push(report),
            Finding::Home(reason) => units.with(who, |unit| unit.recover(reason)),
            Finding::Trapped => units.with(who, |unit| unit.heal_at_home()),
            Finding::AtTheClue => units.with(who, |unit| unit.begin_to_look()),
            Finding::CatchUp(place) => units.with_legs(who, |legs| legs.catch_up(place)),
        }
    }
}

/// A fighter rests from its timers and from choosing a target only while its chase goes well.
fn wake_if_off_track(id: UnitId, moves: &BattleMove, agenda: &mut Agenda) {
    if moves.pursuit != Pursuit::Reachable {
        agenda.wake(id, Duty::CHASE);
    } else if moves.waits() {
        agenda.wake(id, [Duty::Timers]);
    }
}

/// For when the game has turned this stage off. Nobody is then to walk on, or to go on pursuing.
pub(crate) fn drop_plans(clock: Res<MonsterAiClock>, mut units: Pass<&mut BattleMove>) {
    units.agenda.wake_everyone();
    units.each(Duty::Steer, |_, mut movement, _| {
        movement.bypass_change_detection().unsettle(&clock);
        if movement.walk.is_some() {
            let here = movement.position;
            movement.end_leg(here);
        }
        Wake::NextStep
    });
}
