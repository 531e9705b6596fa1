//! Loading a scenario's sites, and what its script does to them.

use bevy_ecs::prelude::*;
use bevy_monster_ai::{InSite, Map, Site, SiteMap, SiteOrder, StartWave};

use crate::scenario::{
    plan::Plan,
    script::SiteAction,
    sites::{MAIN, SiteIndex, name_of},
};

/// The entity of each of the scenario's sites, while it is loaded.
#[derive(Resource, Default)]
pub(super) struct LoadedSites(Vec<Option<Entity>>);

/// Loads the sites that are `wanted`.
pub(super) fn load_sites(world: &mut World, plan: &Plan, wanted: impl Fn(usize) -> bool) {
    let sites = plan.sites.iter().enumerate();
    let entities =
        sites.map(|(index, planned)| wanted(index).then(|| world.spawn(planned.site.clone()).id())).collect();
    world.insert_resource(LoadedSites(entities));
}

/// `None` for the main site, and an error for one that is not loaded.
pub(super) fn entity_of(world: &World, plan: &Plan, site: SiteIndex) -> Result<Option<Entity>, String> {
    let skipped = || {
        format!(
            "a line of the scenario is skipped, because the site {:?} is not loaded at this time",
            name_of(&plan.sites, site)
        )
    };
    site.map(|index| world.resource::<LoadedSites>().0[index].ok_or_else(skipped)).transpose()
}

pub(super) fn map_of(world: &World, site: Option<Entity>) -> Option<&Map> {
    site.map_or(world.get_resource(), |site| world.get::<SiteMap>(site).map(|map| &map.0))
}

pub(crate) fn maps(world: &World) -> impl Iterator<Item = (&str, &Map)> {
    loaded(world).filter_map(|(name, site)| Some((name, map_of(world, site)?)))
}

/// The name of each site that is loaded, and whether it runs.
pub(crate) fn states(world: &World) -> impl Iterator<Item = (&str, bool)> {
    loaded(world).map(|(name, site)| (name, Site::is_running(world, site)))
}

/// With their entities. The main one is first, and has none.
fn loaded(world: &World) -> impl Iterator<Item = (&str, Option<Entity>)> {
    let others = world.resource::<LoadedSites>().0.iter().flatten();
    [(MAIN, None)].into_iter().chain(others.filter_map(|&site| Some((world.get::<Site>(site)?.name(), Some(site)))))
}

/// That of a unit. One that has been unloaded has no name.
pub(crate) fn site_name(world: &World, unit: Entity) -> Option<&str> {
    world.get::<InSite>(unit).map_or(Some(MAIN), |&InSite(site)| world.get::<Site>(site).map(Site::name))
}

pub(super) fn act(world: &mut World, plan: &Plan, index: SiteIndex, action: &SiteAction) -> Result<(), String> {
    if let (SiteAction::Load, Some(index)) = (action, index) {
        if world.resource::<LoadedSites>().0[index].is_some() {
            return Err(format!("the site {:?} is loaded already", plan.sites[index].site.name()));
        }
        world.resource_mut::<LoadedSites>().0[index] = Some(world.spawn(plan.sites[index].site.clone()).id());
    }
    let site = entity_of(world, plan, index)?;
    match action {
        SiteAction::Load => {}
        SiteAction::Unload => {
            index.into_iter().for_each(|index| world.resource_mut::<LoadedSites>().0[index] = None);
            site.into_iter().for_each(|site| _ = world.despawn(site));
        }
        SiteAction::Reset => world.trigger(SiteOrder::reset(site)),
        SiteAction::Pause => world.trigger(SiteOrder::pause(site)),
        SiteAction::Resume => world.trigger(SiteOrder::resume(site)),
        SiteAction::StartWave(name) => world.trigger(site.into_iter().fold(StartWave::new(name), StartWave::in_site)),
        SiteAction::AddSpawnPoint(point, _) => world.trigger(SiteOrder::add_spawn_point(site, point.clone())),
        SiteAction::RemoveSpawnPoint(name) => world.trigger(SiteOrder::remove_spawn_point(site, name)),
        &SiteAction::SetCell(cell, to) => match site {
            Some(site) => _ = world.get_mut::<SiteMap>(site).map(|mut map| map.set(cell, to)),
            None => _ = world.get_resource_mut::<Map>().map(|mut map| map.set(cell, to)),
        },
    }
    Ok(())
}
