//! Packs that patrol in formation. Each member keeps the offset from the leader that it spawned with.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{Plans, idle::GOLDEN_TURN, plan::Mover, walker::Shared};
use crate::{
    base::UnitRef,
    index::{Pass, Scene},
    ops::Units,
    tables::Idle,
    unit::{Awareness, Kind, LifeState, Motion, Stop},
    world::Pack,
};

/// Who leads and who follows in this step's formations. It lasts for the steer stage.
#[derive(Resource, Default)]
pub(crate) struct Formations(pub BTreeMap<UnitRef, FormationRole>);

#[derive(Clone, Copy)]
pub(crate) enum FormationRole {
    /// At no more than this speed.
    Leads(f32),
    /// It waits for its leader's plan.
    Follows { leader: UnitRef, offset: Vec2 },
    /// Its leader has planned, and this is where it should be at the next step.
    HeadsFor(Vec2),
}

/// How far from its place a member is a straggler, in table units.
const STRAGGLES: f32 = 1.0;
/// The share of a straggler's speed that the others keep to, so that it gains on them.
const WAITING_PACE: f32 = 0.5;

pub(crate) fn form_up(mut units: Units, mut formations: ResMut<Formations>) {
    formations.0.clear();
    let packs_of = |site| {
        let defs = units.spawns(site).packs.iter().filter(|(_, def)| def.keeps_formation);
        defs.map(move |(name, _)| Pack { site, name: name.clone() })
    };
    for pack in Vec::from_iter(units.sites().running().flat_map(packs_of)) {
        let mut members: Vec<_> = units.groups().members_of(&pack).collect();
        members.retain(|&who| can_keep_a_place(&units, who));
        members.sort();
        give_roles(&members, &mut units, &mut formations);
    }
}

fn can_keep_a_place(units: &Units, who: UnitRef) -> bool {
    let is_driven = units.roster().present(who.id).is_some_and(|seen| seen.driven);
    let walks = units.get(who).is_some_and(|member| member.unit.kind.speed > 0.0 && member.movement.lane().is_none());
    is_driven && walks && units.as_summon(who).is_none()
}

/// The first member that has a patrol leads those that have nothing else to do.
fn give_roles(members: &[UnitRef], units: &mut Units, formations: &mut Formations) -> Option<()> {
    let mut all = members.iter().filter_map(|&who| units.get(who));
    let first = all.find(|member| matches!(member.movement.idle(), Idle::Patrol(_)))?;
    let (leader, radius, at) = (first.unit.who, first.unit.kind.radius, first.movement.position);
    let (start, patrol_index) = first
        .movement
        .itinerary
        .as_ref()
        .and_then(|itinerary| Some((itinerary.habits.start?, itinerary.habits.patrol_index)))?;

    let (mut speed, mut side) = (f32::INFINITY, Vec2::X);
    for (rank, &who) in (1..).zip(members.iter().filter(|&&who| who != leader)) {
        side = GOLDEN_TURN.rotate(side);
        let is_free = units.get(who).is_some_and(|member| {
            member.combat.state == LifeState::Normal
                && member.combat.awareness == Awareness::Unaware
                && member.movement.errand().is_none()
        });
        if !is_free {
            continue;
        }
        let mut offset = units.edit(who)?.legs().fall_in(patrol_index) - start;
        let (member, scene) = (units.get(who)?, units.scene_of(who));
        let touch = radius + member.unit.kind.radius;
        // Those that spawned in one spot spread out as the seeds of a sunflower do.
        if offset.length() < touch {
            offset = side * 1.25 * touch * (rank as f32).sqrt();
        }
        formations.0.insert(who, FormationRole::Follows { leader, offset });

        // Nobody waits for one that cannot come at all.
        let own_speed = member.unit.kind.speed * member.attrs.pace();
        if own_speed > 0.0 && member.movement.motion != Motion::Stopped(Stop::Unreachable) {
            let behind = member.movement.position.distance(place(&scene, at, offset, &member.unit.kind));
            speed = speed.min(if behind > STRAGGLES * scene.scale { WAITING_PACE * own_speed } else { own_speed });
        }
    }
    // It may be on a walk, which takes no notice of its followers.
    units.with_legs(leader, |legs| legs.forget_walk());
    formations.0.insert(leader, FormationRole::Leads(speed));
    Some(())
}

/// As far along `offset` from the leader as the walls allow, so that a formation closes up in a corridor.
fn place(scene: &Scene, leader: Vec2, offset: Vec2, kind: &Kind) -> Vec2 {
    let from = scene.fit(leader, kind);
    scene.map.map_or(leader + offset, |map| kind.body(map).walk_until_blocked(from, leader + offset))
}

/// The followers plan, now that they know where their leaders will be.
pub(crate) fn follow_leaders(In(mut plans): In<Plans>, mut shared: Shared, mut movers: Pass<Mover>) -> Plans {
    let mut followers = Vec::new();
    for (&who, role) in &mut shared.formations.0 {
        if let FormationRole::Follows { leader, offset } = *role
            && let Some((_, (leaders, ..))) = movers.get(leader.entity)
            && let Some((follower, _)) = movers.get(who.entity)
        {
            let scene = shared.senses.scene(follower.site);
            *role = FormationRole::HeadsFor(place(
                &scene,
                leaders.leg_end().unwrap_or(leaders.position),
                offset,
                &follower.kind,
            ));
            followers.push(who);
        }
    }
    for who in followers {
        if let Some((unit, mover)) = movers.get_mut(who.entity) {
            shared.plan_again(unit, mover, &mut plans);
        }
    }
    shared.formations.0.clear();
    plans
}
