//! Reading each site's spawn points and waves, and what a change of them means for the monsters that they have made.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

use super::renames::{Renames, follow_names};
use crate::{
    events::LoadFailed,
    index::{KindCache, Layout, Maps, Roster},
    map::{Map, MapId},
    scratch::Outbox,
    site::Site,
    tables::{PointSource, SpawnPointDef, Spawns, Tables, Written},
    unit::Seat,
    zone::{MonsterAiClock, PerSite, PointChanges, SiteId, Sites, SpawnPoints, Waves},
};

/// The tables and the main site's map of the latest step.
#[derive(Resource, Default)]
pub(crate) struct CurrentLevel(Option<(Tables, Option<MapId>)>);

impl CurrentLevel {
    pub(crate) fn of(world: &World) -> Self {
        Self(Some((world.resource::<KindCache>().tables.clone(), world.get_resource::<Map>().map(Map::id))))
    }
}

/// If the game has put in both new tables and another map since the last step, every spawn point and wave of the main
/// site starts afresh.
pub(crate) fn follow_level(world: &mut World) {
    let now = CurrentLevel::of(world);
    let Some(((old_tables, old_map), (tables, map))) = world.resource::<CurrentLevel>().0.as_ref().zip(now.0.as_ref())
    else {
        return;
    };
    if !Arc::ptr_eq(&old_tables.0, &tables.0) && old_map != map {
        release(world, SiteId::MAIN, |_| true);
        let still_since = world.resource::<Sites>().states[SiteId::MAIN].still_since;
        let began = still_since.unwrap_or(world.resource::<MonsterAiClock>().now);
        let waves = &mut world.resource_mut::<PerSite<Waves>>()[SiteId::MAIN];
        *waves = Waves { began, requested: std::mem::take(&mut waves.requested), ..Waves::default() };
        world.insert_resource(now);
        world.resource_mut::<PerSite<PointChanges>>().renew(SiteId::MAIN);
        read_layout(world, SiteId::MAIN);
    }
}

/// Reads the layouts again whose tables or map have been replaced.
pub(crate) fn follow_layouts(world: &mut World) {
    fn outdated(maps: Maps, sites: Res<Sites>, kinds: Res<KindCache>, layouts: Res<PerSite<Layout>>) -> Vec<SiteId> {
        let is_current = |site| {
            let Layout { tables, map, .. } = &layouts[site];
            tables.as_ref().is_some_and(|tables| Arc::ptr_eq(&tables.0, &kinds.tables.0))
                && *map == maps.get(&sites, site).map(Map::id)
        };
        sites.all().filter(|&site| !is_current(site)).collect()
    }
    world.run_system_cached(outdated).into_iter().flatten().for_each(|site| read_layout(world, site));
}

/// Whatever is at fault is reported, and stays as it was.
pub(crate) fn read_layout(world: &mut World, site: SiteId) {
    let &KindCache { ref tables, scale, ready: true, .. } = world.resource() else { return };
    let (tables, entity) = (tables.clone(), world.resource::<Sites>().states[site].entity);
    let old = std::mem::take(&mut world.resource_mut::<PerSite<Layout>>()[site]);
    let old_points = |source| Vec::from_iter(old.spawns.points.iter().filter(|point| point.source == source).cloned());
    let (map, mut errors) = (Maps::in_world(world, entity).0, Vec::new());

    let in_files = match entity {
        Some(entity) => world.get::<Site>(entity).map_or(Ok(Default::default()), |site| site.spawns(&tables)),
        None => Ok((tables.0.spawns.clone(), Vec::new())),
    };
    let (mut spawns, warnings) = in_files.unwrap_or_else(|error| {
        errors.push(error);
        (Spawns { points: old_points(PointSource::File), ..old.spawns.clone() }, Vec::new())
    });
    let drawn = map.map_or(Ok(Default::default()), |map| map.spawn_points(&tables, scale));
    let (points, more_warnings) = drawn.unwrap_or_else(|error| {
        errors.push(error);
        (old_points(PointSource::Map), Vec::new())
    });
    spawns.add(points);
    warnings.iter().chain(&more_warnings).for_each(|warning| log::warn!("{warning}"));
    let map = map.map(Map::id);
    let mut written = Written::of(&spawns, &tables.0);
    let renames = follow_names(world, site, &old.written, &mut written, &tables.0);

    let changes = &world.resource::<PerSite<PointChanges>>()[site].0;
    let hidden =
        spawns.points.extract_if(.., |point| changes.contains_key(&point.name)).map(|point| point.name).collect();
    for text in changes.values().flatten() {
        SpawnPointDef::parse(text, &tables).map_or_else(|error| errors.push(error), |point| spawns.points.push(point));
    }

    let new = Layout { spawns, hidden, written, map, tables: Some(tables) };
    follow_spawn_points(world, site, &old, &new, &renames);
    world.resource_mut::<PerSite<Layout>>()[site] = new;
    for error in errors {
        LoadFailed::report(&mut world.commands(), error, entity);
    }
}

/// A spawn point that is found again is still another one if it makes another monster, or lies beyond the leash of
/// those that it has made. One that has gone is forgotten once it has nobody alive.
fn follow_spawn_points(world: &mut World, site: SiteId, old: &Layout, new: &Layout, renames: &Renames) {
    let Some((old_tables, new_tables)) = old.tables.as_ref().zip(new.tables.as_ref()) else { return };
    let points: HashMap<_, _> = new.spawns.points.iter().map(|point| (&point.name, point)).collect();
    let successors = old.spawns.points.iter().filter_map(|old| Some((old, *points.get(&renames.apply(&old.name)?)?)));
    let replaced = successors.filter(|&(old, new)| is_another((old, old_tables), (new, new_tables)));
    let replaced: HashSet<_> = replaced.map(|(_, new)| &*new.name).collect();
    if !replaced.is_empty() {
        release(world, site, |name| replaced.contains(name));
    }
    let seats = &mut world.resource_mut::<PerSite<SpawnPoints>>()[site].0;
    seats.retain(|name, seats| !seats.live.is_empty() || points.contains_key(name));
}

fn is_another((old, old_tables): (&SpawnPointDef, &Tables), (new, new_tables): (&SpawnPointDef, &Tables)) -> bool {
    let (old, new) = (&old.spawn, &new.spawn);
    let keeps = |was: &u32| {
        let Some(was) = old_tables.0.monsters.get(was) else { return true };
        let mut choices = new.monster.all().filter_map(|id| new_tables.0.monsters.get(id));
        choices.any(|is| was.id == is.id || was.name == is.name)
            && new.at.distance(old.at) <= old.area.radius() + was.track_range
    };
    !old.monster.all().any(keeps)
}

/// Empties the spawn points that are `chosen`. Their monsters stay, and are not replaced.
fn release(world: &mut World, site: SiteId, chosen: impl Fn(&str) -> bool) {
    world.resource_mut::<PerSite<SpawnPoints>>()[site].0.retain(|name, _| !chosen(name));
    for who in world.resource::<Roster>().units_in(site) {
        if let Some(mut seat) = world.get_mut::<Seat>(who.entity).filter(|seat| chosen(&seat.origin)) {
            seat.of_point = false;
        }
    }
}

/// Adds a spawn point to a running site, in place of any of its name. `text` is what a file would have.
pub(crate) fn add_spawn_point(world: &mut World, site: SiteId, text: &str) {
    let point = match SpawnPointDef::parse(text, &world.resource::<KindCache>().tables) {
        Ok(point) => point,
        Err(error) => return world.resource_mut::<Outbox>().fault(None, error.to_string()),
    };
    take_out(world, site, &point.name);
    world.resource_mut::<PerSite<PointChanges>>()[site].0.insert(point.name.clone(), Some(text.into()));
    // In the order in which `read_layout` puts them.
    let points = &mut world.resource_mut::<PerSite<Layout>>()[site].spawns.points;
    let place = points.partition_point(|other| other.source != PointSource::Game || other.name < point.name);
    points.insert(place, point);
}

pub(crate) fn remove_spawn_point(world: &mut World, site: SiteId, name: Arc<str>) {
    let entity = world.resource::<Sites>().states[site].entity;
    let is_loading = entity.and_then(|entity| world.get::<Site>(entity)).is_some_and(|site| !site.is_loaded());
    let Some(source) = take_out(world, site, &name).or(is_loading.then_some(PointSource::File)) else {
        return world.resource_mut::<Outbox>().fault(entity, format!("the site has no spawn point `{name}`"));
    };
    // A game may add and remove points for ever, so only a name that a file may also have is remembered.
    let is_hidden = source != PointSource::Game || world.resource::<PerSite<Layout>>()[site].hidden.contains(&name);
    let changes = &mut world.resource_mut::<PerSite<PointChanges>>()[site].0;
    _ = if is_hidden { changes.insert(name, None) } else { changes.remove(&name) };
}

/// Says where the spawn point came from, if there was one.
fn take_out(world: &mut World, site: SiteId, name: &str) -> Option<PointSource> {
    let Layout { spawns, hidden, .. } = &mut world.resource_mut::<PerSite<Layout>>()[site];
    let point = spawns.points.remove(spawns.points.iter().position(|point| *point.name == *name)?);
    hidden.extend((point.source != PointSource::Game).then_some(point.name));
    release(world, site, |other| other == name);
    Some(point.source)
}
