//! Finding the sites of a save again. The game brings the sites themselves, as it does the tables.

use std::collections::VecDeque;

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::collections::HashMap;
use monster_nav::{Router, SavedRouter};

use super::{
    SaveError, Snapshot,
    convert::{Loaded, SiteParts, require},
    doors::Doors,
    format,
};
use crate::{
    index::{Layout, Maps},
    world::{GroundFields, Map, MapWatch, PerSite, Routes, Site, SiteMap, Sites},
};

impl Snapshot {
    /// The name of each [`Site`] that the zone had. Spawn them again, and let them load, before you restore it.
    pub fn sites(&self) -> Result<Vec<String>, SaveError> {
        let (zone, _) = self.facts()?;
        let names = zone.sites.iter().filter_map(|site| Some(zone.names.get(site.name?.0 as usize).cloned()));
        names.collect::<Option<_>>().ok_or(SaveError::Damaged("it uses a name that it does not have"))
    }
}

/// The entities that have a `Site` now, in the order of their numbers.
pub(super) fn open_sites(world: &World) -> Vec<Entity> {
    let entities = world.resource::<Sites>().states.0.iter().filter_map(|state| state.entity);
    entities.filter(|&entity| world.get::<Site>(entity).is_some()).collect()
}

/// Gives each saved site the entity that has its name. Sites that share a name are taken in order.
pub(super) fn find_sites(world: &World, sites: &mut [SiteParts], fields: &mut GroundFields) -> Loaded<()> {
    require((1..=Site::MAX_IN_ZONE + 1).contains(&sites.len()), "it has more sites than a zone holds, or none")?;
    let has_entities = sites.iter().enumerate().all(|(index, site)| site.state.entity.is_some() == (index > 0));
    require(has_entities && sites[0].name.is_none(), "its sites do not match their names")?;
    let mut by_name = HashMap::<&str, VecDeque<_>>::new();
    for (entity, site) in open_sites(world).into_iter().filter_map(|entity| Some((entity, world.get::<Site>(entity)?)))
    {
        by_name.entry(site.name()).or_default().push_back((entity, site.is_loaded()));
    }
    let mut taken = EntityHashSet::default();
    for site in &mut *sites {
        if let Some((name, had_loaded)) = site.name.take() {
            let found = by_name.get_mut(&*name).and_then(VecDeque::pop_front).filter(|&(_, has)| has || !had_loaded);
            site.state.entity = Some(found.ok_or_else(|| SaveError::NoSite(name.to_string()))?.0);
        }
        if site.doors.is_some() && Maps::in_world(world, site.state.entity).0.is_none() {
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
pub(super) fn put_sites(world: &mut World, sites: Vec<SiteParts>) {
    let (mut states, mut routes, mut points, mut changes, mut waves) = (vec![], vec![], vec![], vec![], vec![]);
    let mut layouts = Vec::new();
    for site in sites {
        routes.push(restore_routes(world, site.state.entity, site.doors, site.searches, &site.routes));
        layouts.push(Layout::new(Default::default(), site.written, None, None));
        states.push(site.state);
        points.push(site.points);
        changes.push(site.changes);
        waves.push(site.waves);
    }
    world.insert_resource(PerSite(layouts));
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

fn restore_routes(
    world: &mut World,
    site: Option<Entity>,
    doors: Option<Doors>,
    searches: SavedRouter,
    saved: &format::Routes,
) -> Routes {
    let same_map = match (doors, map_mut(world, site)) {
        (Some(doors), Some(mut map)) => doors.restore(&mut map),
        (doors, map) => doors.is_none() && map.is_none(),
    };
    // The game's next change to the map must not share a tick with this one, or it would go unnoticed.
    world.increment_change_tick();
    let (map, now) = Maps::in_world(world, site);
    let watch = |is_new| if is_new || !same_map { MapWatch::Outdated } else { now };
    Routes {
        router: Router::restore(searches, map.filter(|_| same_map).map(|map| &**map)),
        map_version: saved.map_version,
        sensed_version: saved.sensed_version,
        seen_by_steps: watch(saved.is_new_to_steps),
        seen_by_frames: watch(saved.is_new_to_frames),
    }
}
