//! The sites' part of a save. It has what has happened in each; the game brings the sites themselves, as it does the tables.

use std::collections::VecDeque;

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::collections::HashMap;
use monster_nav::Router;

use super::{
    SaveError, Snapshot,
    codec::{Loaded, require},
    doors::SavedMap,
    format::{SavedRoutes, SavedSite},
};
use crate::{
    index::{Layout, Maps},
    map::Map,
    site::{Site, SiteMap},
    zone::{GroundFields, MapWatch, PerSite, PointChanges, Routes, SiteId, Sites, SpawnPoints, Waves},
};

/// By the site's number: its name, and whether it had loaded. The main site has none, nor has one that had gone.
pub(super) type Names = Vec<Option<(String, bool)>>;

impl Snapshot {
    /// The name of each [`Site`] that the zone had. Spawn them again, and let them load, before you restore it.
    pub fn sites(&self) -> Result<Vec<String>, SaveError> {
        Ok(read_names(&self.zone)?.0.into_iter().flatten().map(|(name, _)| name).collect())
    }
}

pub(super) fn names(world: &World) -> Names {
    let sites = world.resource::<Sites>().states.0.iter().map(|state| world.get::<Site>(state.entity?));
    sites.map(|site| site.map(|site| (site.name().into(), site.is_loaded()))).collect()
}

/// They begin the save. Also returns the rest of it.
pub(super) fn read_names(bytes: &[u8]) -> Loaded<(Names, &[u8])> {
    let damaged = |_| SaveError::Damaged("its sites cannot be read");
    let (count, _) = postcard::take_from_bytes::<usize>(bytes).map_err(damaged)?;
    require((1..=Site::MAX_IN_ZONE + 1).contains(&count), "it has more sites than a zone holds, or none")?;
    postcard::take_from_bytes(bytes).map_err(damaged)
}

pub(super) fn save_site(world: &World, site: SiteId) -> SavedSite {
    let state = world.resource::<Sites>().states[site].clone();
    let (map, now) = Maps::in_world(world, state.entity);
    let map = map.filter(|_| !world.resource::<Sites>().is_gone(site)).map(|map| &**map);
    let &Routes { ref router, map_version, sensed_version, seen_by_steps, seen_by_frames } =
        &world.resource::<PerSite<Routes>>()[site];
    let (new_to_steps, new_to_frames) = (seen_by_steps != now, seen_by_frames != now);
    SavedSite {
        state,
        map: map.map(SavedMap::of),
        routes: SavedRoutes { router: router.save(map), map_version, sensed_version, new_to_steps, new_to_frames },
        points: world.resource::<PerSite<SpawnPoints>>()[site].clone(),
        changes: world.resource::<PerSite<PointChanges>>()[site].clone(),
        waves: world.resource::<PerSite<Waves>>()[site].clone(),
    }
}

/// The entities that have a `Site` now, in the order of their numbers.
pub(super) fn open_sites(world: &World) -> Vec<Entity> {
    let entities = world.resource::<Sites>().states.0.iter().filter_map(|state| state.entity);
    entities.filter(|&entity| world.get::<Site>(entity).is_some()).collect()
}

/// Gives each saved site the entity that has its name. Sites that share a name are taken in order.
pub(super) fn find_sites(
    world: &World,
    names: Names,
    sites: &mut [SavedSite],
    fields: &mut GroundFields,
) -> Loaded<()> {
    let has_entities = sites.iter().enumerate().all(|(index, site)| site.state.entity.is_some() == (index > 0));
    require(names.len() == sites.len() && has_entities && names[0].is_none(), "its sites do not match their names")?;
    let mut by_name = HashMap::<&str, VecDeque<_>>::new();
    for (entity, site) in open_sites(world).into_iter().filter_map(|entity| Some((entity, world.get::<Site>(entity)?)))
    {
        by_name.entry(site.name()).or_default().push_back((entity, site.is_loaded()));
    }
    let mut taken = EntityHashSet::default();
    for (name, site) in names.into_iter().zip(&mut *sites) {
        if let Some((name, had_loaded)) = name {
            let found = by_name.get_mut(&*name).and_then(VecDeque::pop_front).filter(|&(_, has)| has || !had_loaded);
            site.state.entity = Some(found.ok_or(SaveError::NoSite(name))?.0);
        }
        if site.map.is_some() && Maps::in_world(world, site.state.entity).0.is_none() {
            return Err(SaveError::NoMap);
        }
        require(site.state.entity.is_none_or(|entity| taken.insert(entity)), "two of its sites are one")?;
    }
    for field in fields.by_owner.values_mut().flatten() {
        field.in_site = sites[usize::from(field.site.0)].state.entity;
    }
    Ok(())
}

/// Every site counts as gone until it is started again.
pub(super) fn put_sites(world: &mut World, sites: Vec<SavedSite>) {
    let (mut states, mut routes, mut points, mut changes, mut waves) = (vec![], vec![], vec![], vec![], vec![]);
    for site in sites {
        routes.push(restore_routes(world, site.state.entity, site.map, site.routes));
        states.push(site.state);
        points.push(site.points);
        changes.push(site.changes);
        waves.push(site.waves);
    }
    world.insert_resource(PerSite(Vec::from_iter(states.iter().map(|_| Layout::default()))));
    world.insert_resource(Sites::of(states));
    world.insert_resource(PerSite(routes));
    world.insert_resource(PerSite(points));
    world.insert_resource(PerSite(changes));
    world.insert_resource(PerSite(waves));
}

pub(super) fn map_mut(world: &mut World, site: Option<Entity>) -> Option<Mut<'_, Map>> {
    match site {
        Some(site) => world.get_mut::<SiteMap>(site).map(|map| map.map_unchanged(|map| &mut map.0)),
        None => world.get_resource_mut(),
    }
}

fn restore_routes(world: &mut World, site: Option<Entity>, saved_map: Option<SavedMap>, routes: SavedRoutes) -> Routes {
    let SavedRoutes { router, map_version, sensed_version, new_to_steps, new_to_frames } = routes;
    let same_map = match (saved_map, map_mut(world, site)) {
        (Some(saved), Some(mut map)) => saved.restore(&mut map),
        (saved, map) => saved.is_none() && map.is_none(),
    };
    // The game's next change to the map must not share a tick with this one, or it would go unnoticed.
    world.increment_change_tick();
    let (map, now) = Maps::in_world(world, site);
    let watch = |is_new| if is_new || !same_map { MapWatch::Outdated } else { now };
    Routes {
        router: Router::restore(router, map.filter(|_| same_map).map(|map| &**map)),
        map_version,
        sensed_version,
        seen_by_steps: watch(new_to_steps),
        seen_by_frames: watch(new_to_frames),
    }
}
