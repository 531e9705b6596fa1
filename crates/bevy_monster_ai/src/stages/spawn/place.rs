//! Putting a new unit into the zone. This waits for the next frame, step or order, so that the game can still give
//! the entity a `Transform` or a parent after its `Monster`.

use bevy_ecs::prelude::*;
use glam::Vec2;

use crate::{
    events::Spawned,
    ops::{Zone, parent_space},
    reason::Reason,
    tables::{Idle, Trigger},
    unit::{Lane, LaneDirection, LifeState, Who},
    zone::Millis,
};

pub(crate) fn place_units(mut zone: Zone) {
    place_new(&mut zone);
}

pub(crate) fn place_new(zone: &mut Zone) {
    for who in std::mem::take(&mut zone.pending.described) {
        zone.announce_position(who);
    }
    for (who, reported) in std::mem::take(&mut zone.pending.unplaced) {
        let Some(position) = locate(zone, who) else { continue };
        if position.is_finite() {
            place(zone, who, position);
            continue;
        }
        if !reported {
            zone.outbox.fault(who.entity, format!("a unit cannot spawn at {position}; it waits for a position"));
        }
        zone.pending.unplaced.push((who, true));
    }
}

fn locate(zone: &mut Zone, who: Who) -> Option<Vec2> {
    let transform_of = |entity| zone.transforms.get(entity).ok().copied();
    let space = parent_space(who.entity, |entity| zone.parents.get(entity).ok().map(ChildOf::parent), transform_of);
    let mut item = zone.units.get_mut(who.entity).ok().filter(|item| item.unit.who == who)?;
    if space.is_some() {
        item.movement.trail_mut().parent = space;
    }
    Some(item.movement.locate(transform_of(who.entity)?.translation, zone.settings.plane))
}

fn place(zone: &mut Zone, who: Who, position: Vec2) {
    zone.put(who, position);
    let (Ok(mut item), Ok(optional)) = (zone.units.get_mut(who.entity), zone.optional.get(who.entity)) else {
        return;
    };
    let position = item.movement.position;
    (item.movement.home, item.movement.heading) = (position, Vec2::X);
    item.combat.raise(Trigger::Spawn);
    if !item.attrs.active().is_empty() {
        zone.pending.ticking.insert(who);
    }

    let extras = optional.monster.and_then(|monster| monster.extras.as_deref());
    match extras.map_or(&Idle::Stand, |extras| &extras.idle) {
        Idle::Stand => {}
        &Idle::March(x) if x.is_finite() => {
            let direction = if x < position.x { LaneDirection::Left } else { LaneDirection::Right };
            item.movement.set_lane(Some(Lane::new(direction, x)));
            item.movement.heading = Vec2::X * f32::from(direction as i8);
        }
        idle @ Idle::Wander(radius) if (0.0..f32::INFINITY).contains(radius) => {
            item.movement.trail_mut().idle = idle.clone()
        }
        idle @ Idle::Patrol(points) if !points.is_empty() && points.iter().all(|point| point.is_finite()) => {
            item.movement.trail_mut().idle = idle.clone();
        }
        idle => zone.outbox.fault(who.entity, format!("a monster cannot follow {idle:?}; it stands instead")),
    }
    if item.movement.lane().is_some() || matches!(item.movement.idle(), Idle::Patrol(_)) {
        item.movement.trail_mut().start = Some(position);
    }
    if let Some(seen) = zone.roster.get(who.id) {
        seen.publish(position, Vec2::ZERO, item.movement.lane_in_queue());
    }

    let grace = extras.and_then(|extras| extras.grace);
    if optional.monster.is_some() {
        zone.outbox.push(Spawned {
            entity: who.entity,
            unit: item.unit.clone(),
            position,
            summoner: optional.summon.map(|summon| summon.master()),
            origin: optional.seat.map(|seat| seat.origin.clone()),
            respawned: grace.is_some(),
        });
    }
    match grace {
        Some(grace) => {
            item.combat.held_until = zone.clock.now + Millis::from(grace);
            zone.set_state(who, LifeState::Reborn, Reason::Respawned);
        }
        None => zone.show(who),
    }
}
