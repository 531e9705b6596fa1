//! Reading each site's spawn points and waves, and what a change of them means for the monsters that they have made.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::renames::{Renames, follow_names};
use crate::{
    base::MonsterAiClock,
    events::{LoadFailed, Outbox},
    index::{KindCache, Layout, Maps, Roster},
    tables::{PointSource, SpawnPointDef, Spawns, Tables, Written},
    unit::SpawnSlot,
    world::{Map, MapId, PerSite, PointChanges, Site, SiteId, Sites, SpawnPoints, Waves},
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
        world.resource_mut::<PerSite<SpawnPoints>>().renew(SiteId::MAIN);
        for who in world.resource::<Roster>().units_in(SiteId::MAIN) {
            world.get_mut::<SpawnSlot>(who.entity).into_iter().for_each(|mut spawn_slot| spawn_slot.of_point = false);
        }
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

    let mut new = Layout::new(spawns, written, Some(tables.clone()), map);
    for (name, text) in &world.resource::<PerSite<PointChanges>>()[site].0 {
        new.remove_point(name);
        if let Some(text) = text {
            SpawnPointDef::parse(text, &tables).map_or_else(|error| errors.push(error), |point| new.add_point(point));
        }
    }
    follow_spawn_points(world, site, &old, &new, &renames);
    world.resource_mut::<PerSite<Layout>>()[site] = new;
    world.resource_mut::<PerSite<SpawnPoints>>()[site].look_at_all();
    for error in errors {
        LoadFailed::report(&mut world.commands(), error, entity);
    }
}

/// A spawn point that now lies beyond the leash of its monsters leaves them there, and makes new ones. One that has gone is
/// forgotten once it has nobody alive.
fn follow_spawn_points(world: &mut World, site: SiteId, old: &Layout, new: &Layout, renames: &Renames) {
    let Some(old_tables) = &old.tables else { return };
    for (was, is) in old.points().filter_map(|was| Some((was, new.point(&renames.apply(&was.name)?)?))) {
        let leashes = was.spawn.monster.all().filter_map(|id| old_tables.0.monsters.get(id)).map(|def| def.track_range);
        if is.spawn.at.distance(was.spawn.at) > was.spawn.area.radius() + leashes.fold(0.0, f32::max) {
            release_living(world, site, &is.name);
        }
    }
    world.resource_mut::<PerSite<SpawnPoints>>()[site]
        .all_mut()
        .retain(|name, spawn_slots| !spawn_slots.live.is_empty() || new.point(name).is_some());
}

/// The living monsters of a spawn point stay, and are its own no more.
fn release_living(world: &mut World, site: SiteId, name: &str) {
    let spawn_slots = world.resource_mut::<PerSite<SpawnPoints>>().into_inner()[site].get_mut(name);
    for monster in spawn_slots.map(|spawn_slots| std::mem::take(&mut spawn_slots.live)).unwrap_or_default() {
        if let Some(mut spawn_slot) = world.get_mut::<SpawnSlot>(monster) {
            spawn_slot.of_point = false;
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
    world.resource_mut::<PerSite<Layout>>()[site].add_point(point);
    world.resource_mut::<PerSite<SpawnPoints>>()[site].look_at_all();
}

pub(crate) fn remove_spawn_point(world: &mut World, site: SiteId, name: Arc<str>) {
    let entity = world.resource::<Sites>().states[site].entity;
    let is_loading = entity.and_then(|entity| world.get::<Site>(entity)).is_some_and(|site| !site.is_loaded());
    let was_there = take_out(world, site, &name);
    if !was_there && !is_loading {
        return world.resource_mut::<Outbox>().fault(entity, format!("the site has no spawn point `{name}`"));
    }
    // A game may add and remove points for ever, so only a name that a file may also have is remembered.
    let is_written = !was_there || world.resource::<PerSite<Layout>>()[site].is_written(&name);
    let changes = &mut world.resource_mut::<PerSite<PointChanges>>()[site].0;
    _ = if is_written { changes.insert(name, None) } else { changes.remove(&name) };
}

/// Says whether there was such a spawn point.
fn take_out(world: &mut World, site: SiteId, name: &str) -> bool {
    let layout = &mut world.resource_mut::<PerSite<Layout>>()[site];
    let was_there = layout.point(name).is_some();
    if was_there {
        layout.remove_point(name);
        release_living(world, site, name);
        world.resource_mut::<PerSite<SpawnPoints>>()[site].all_mut().swap_remove(name);
    }
    was_there
}

#[cfg(test)]
mod tests {
    use crate::{SiteOrder, build::Value, game::trial::Trial};

    #[test]
    fn a_removed_spawn_point_leaves_its_monster_and_does_not_replace_it() {
        let mut trial = Trial::with_sections("");
        let den = Value::named("den").set("monster", "ally").set("at", (50, 0)).set("respawn", 1);
        trial.app.world_mut().trigger(SiteOrder::add_spawn_point(None, den));
        trial.run(1);
        trial.app.world_mut().trigger(SiteOrder::remove_spawn_point(None, "den"));
        trial.run(1);
        let [last] = trial.living("ally")[..] else { panic!("its monster must stay") };
        trial.hit(last, 100.0);
        trial.run(9);
        assert!(trial.living("ally").is_empty());
    }
}
