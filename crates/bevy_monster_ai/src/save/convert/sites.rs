//! What has happened in a site.

use std::{cmp::Reverse, sync::Arc};

use monster_nav::{Cell, SavedRouter};

use super::{Convert, Loaded, Loader, Saver, fields, words};
use crate::{
    base::Moment,
    index::{Layout, Maps},
    save::{
        SaveError,
        doors::{Door, Doors},
        format,
    },
    tables::{Written, WrittenSpawn},
    world::{Site, *},
};

/// A site that has been loaded: its part of [`Sites`], and of each [`PerSite`] resource.
pub(in crate::save) struct SiteParts {
    /// With whether it had loaded. The main site has none, nor has one that had gone.
    pub name: Option<(Arc<str>, bool)>,
    pub state: SiteState,
    pub doors: Option<Doors>,
    pub searches: SavedRouter,
    pub routes: format::Routes,
    pub points: SpawnPoints,
    pub changes: PointChanges,
    pub waves: Waves,
    pub written: Written,
}

pub(in crate::save) fn save_site(site: SiteId, to: &mut Saver) -> Result<format::Site, SaveError> {
    let (world, sites) = (to.world, to.world.resource::<Sites>());
    let SiteState { entity, is_paused, still_since } = &sites.states[site];
    let own = entity.and_then(|entity| world.get::<Site>(entity));
    let (map, map_now) = Maps::in_world(world, *entity);
    let map = map.filter(|_| !sites.is_gone(site)).map(|map| &**map);
    let Routes { router, map_version, sensed_version, seen_by_steps, seen_by_frames } =
        &world.resource::<PerSite<Routes>>()[site];
    let routes = format::Routes {
        searches: postcard::to_allocvec(&router.save(map))
            .map_err(|_| SaveError::Damaged("its searches cannot be written"))?
            .into(),
        searches_layout: SavedRouter::LAYOUT,
        map_version: *map_version,
        sensed_version: *sensed_version,
        is_new_to_steps: *seen_by_steps != map_now,
        is_new_to_frames: *seen_by_frames != map_now,
    };
    // Their order in memory depends on the zone's past.
    let mut points: Vec<_> = world.resource::<PerSite<SpawnPoints>>()[site].all().iter().collect();
    points.sort_unstable_by_key(|&(name, _)| name);
    let Written { points: written_points, waves: written_waves } = &world.resource::<PerSite<Layout>>()[site].written;
    Ok(format::Site {
        name: own.map(|own| to.name(own.name())),
        has_loaded: own.is_some_and(Site::is_loaded),
        entity: entity.save(to),
        is_paused: *is_paused,
        still_since: still_since.save(to),
        map: map.map(|map| Doors::of(map).save(to)),
        routes,
        spawn_points: points.into_iter().map(|(name, spawn_slots)| save_point(name, spawn_slots, to)).collect(),
        changed_points: world.resource::<PerSite<PointChanges>>()[site].0.save(to),
        waves: world.resource::<PerSite<Waves>>()[site].save(to),
        written_points: written_points.save(to),
        written_waves: written_waves.save(to),
    })
}

impl SiteParts {
    pub(super) fn load(saved: format::Site, from: &mut Loader) -> Loaded<Self> {
        let name: Option<Arc<str>> = from.load(saved.name)?;
        let (entity, still_since) = (from.load(saved.entity)?, from.load(saved.still_since)?);
        let searches = if saved.routes.searches_layout == SavedRouter::LAYOUT {
            postcard::from_bytes(&saved.routes.searches)
                .map_err(|_| SaveError::Damaged("its searches cannot be read"))?
        } else {
            SavedRouter::default()
        };
        let points = saved.spawn_points.into_iter().map(|point| load_point(point, from));
        Ok(Self {
            points: SpawnPoints::of(points.collect::<Loaded<_>>()?),
            name: name.map(|name| (name, saved.has_loaded)),
            state: SiteState { entity, is_paused: saved.is_paused, still_since },
            doors: from.load(saved.map)?,
            searches,
            routes: saved.routes,
            changes: PointChanges(from.load(saved.changed_points)?),
            waves: from.load(saved.waves)?,
            written: Written { points: from.load(saved.written_points)?, waves: from.load(saved.written_waves)? },
        })
    }
}

/// Its living monsters are found again by their origins.
fn save_point(
    name: &str,
    SpawnSlots { live: _, dormant, vacated, due }: &SpawnSlots,
    to: &mut Saver,
) -> format::SpawnPoint {
    let mut respawns_at: Vec<_> = due.iter().map(|Reverse(time)| time.save(to)).collect();
    respawns_at.sort();
    format::SpawnPoint { name: to.name(name), dormant: dormant.clone(), went_at: vacated.save(to), respawns_at }
}

fn load_point(saved: format::SpawnPoint, from: &mut Loader) -> Loaded<(Arc<str>, SpawnSlots)> {
    let due = from.load::<Vec<Moment>, _>(saved.respawns_at)?.into_iter().map(Reverse).collect();
    let spawn_slots =
        SpawnSlots { live: Default::default(), dormant: saved.dormant, vacated: from.load(saved.went_at)?, due };
    Ok((from.load(saved.name)?, spawn_slots))
}

fields! {
    Waves => Waves { began as began_at, requested, timed as started, running; checked = 0 }
    RunningWave => RunningWave { name, next_at, done as times_done }
    WrittenSpawn => WrittenSpawn { name, is_named, is_gone, monsters, at, start, checksum }
    Doors => Map { checksum, doors }
    Door => Door { x, y, was, is }
}

words! {
    Cell { Free "free", Wall "wall", Water "water", Smoke "smoke", Pit "pit"; _ }
}
