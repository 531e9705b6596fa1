//! What new tables mean for spawn points and waves: a reload, after which they go on, or the next level.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

use crate::{
    index::{KindCache, Roster},
    map::{Map, MapId},
    tables::Tables,
    unit::Seat,
    zone::{MonsterAiClock, SpawnPoints, Waves},
};

/// The tables and the map of the latest step.
#[derive(Resource, Default)]
pub(crate) struct CurrentLevel(Option<(Tables, Option<MapId>)>);

impl CurrentLevel {
    pub(crate) fn of(world: &World) -> Self {
        Self(Some((world.resource::<KindCache>().tables.clone(), world.get_resource::<Map>().map(Map::id))))
    }
}

/// If the game has put in both new tables and another map since the last step, every spawn point and wave starts afresh.
pub(crate) fn follow_level(world: &mut World) {
    let now = CurrentLevel::of(world);
    let Some(((old_tables, old_map), (tables, map))) = world.resource::<CurrentLevel>().0.as_ref().zip(now.0.as_ref())
    else {
        return;
    };
    if !Arc::ptr_eq(&old_tables.0, &tables.0) && old_map != map {
        release(world, |_| true);
        let (began, mut waves) = (world.resource::<MonsterAiClock>().now, world.resource_mut::<Waves>());
        *waves = Waves { began, requested: std::mem::take(&mut waves.requested), ..Waves::default() };
        world.insert_resource(now);
    }
}

/// A spawn point that keeps its name is still another one if it makes another monster, or lies beyond the leash of
/// those that it has made. One that has gone is forgotten once it has nobody alive.
pub(super) fn follow_spawn_points(world: &mut World, old: &Tables, new: &Tables) {
    let points: HashMap<_, _> = new.0.spawn_points.iter().map(|point| (&point.name, &point.spawn)).collect();
    let replaced = old.0.spawn_points.iter().filter(|point| {
        let monsters = points.get(&point.name).and_then(|spawn| {
            Some((spawn.at, old.0.monsters.get(&point.spawn.monster)?, new.0.monsters.get(&spawn.monster)?))
        });
        monsters.is_some_and(|(at, old, new)| {
            old.id != new.id && old.name != new.name || at.distance(point.spawn.at) > point.spawn.area + old.track_range
        })
    });
    let replaced: HashSet<_> = replaced.map(|point| &*point.name).collect();
    release(world, |name| replaced.contains(name));
    world.resource_mut::<SpawnPoints>().0.retain(|name, seats| seats.live > 0 || points.contains_key(name));
}

/// Empties the spawn points that are `chosen`. Their monsters stay, and are not replaced.
fn release(world: &mut World, chosen: impl Fn(&str) -> bool) {
    world.resource_mut::<SpawnPoints>().0.retain(|name, _| !chosen(name));
    for who in world.resource::<Roster>().units().collect::<Vec<_>>() {
        if let Some(mut seat) = world.get_mut::<Seat>(who.entity).filter(|seat| chosen(&seat.origin)) {
            seat.of_point = false;
        }
    }
}
