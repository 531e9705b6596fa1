//! A changed file can give a spawn point or a wave another name. What has happened to it goes along.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::{HashMap, HashSet};

use crate::{
    index::Roster,
    tables::{TableSet, Written, WrittenSpawn},
    unit::{SpawnSlot, Unit},
    world::{PerSite, PointChanges, SiteId, SpawnPoints, Waves},
};

/// By each old name that now means something else, the new one. It is `None` for an entry that has gone.
#[derive(Default)]
pub(super) struct Renames(HashMap<Arc<str>, Option<Arc<str>>>);

impl Renames {
    /// An old entry that has gone is kept among the `new` while it `is_in_use` and its name is free, since it may return.
    fn between(
        old: &[WrittenSpawn],
        new: &mut Vec<WrittenSpawn>,
        tables: &TableSet,
        is_in_use: impl Fn(&Arc<str>) -> bool,
    ) -> Self {
        let (mut renames, mut gone) = (Self::default(), Vec::new());
        for (old, successor) in old.iter().zip(WrittenSpawn::trace(old, new, tables)) {
            match successor.map(|index| &new[index].name) {
                Some(name) if *name == old.name => {}
                Some(name) => _ = renames.0.insert(old.name.clone(), Some(name.clone())),
                None => gone.push(old),
            }
        }
        if !gone.is_empty() {
            let taken: HashSet<_> = new.iter().map(|new| new.name.clone()).collect();
            for old in gone {
                if taken.contains(&old.name) {
                    renames.0.insert(old.name.clone(), None);
                } else if is_in_use(&old.name) {
                    new.push(WrittenSpawn { is_gone: true, ..old.clone() });
                }
            }
        }
        renames
    }

    pub(super) fn apply(&self, name: &Arc<str>) -> Option<Arc<str>> {
        self.0.get(name).cloned().unwrap_or_else(|| Some(name.clone()))
    }
}

/// Moves what has happened in a site from its old names to its new ones. Returns the renames of its spawn points.
pub(super) fn follow_names(
    world: &mut World,
    site: SiteId,
    old: &Written,
    new: &mut Written,
    tables: &TableSet,
) -> Renames {
    let waves = &mut world.resource_mut::<PerSite<Waves>>()[site];
    rename_waves(&Renames::between(&old.waves, &mut new.waves, tables, |name| waves.timed.contains(name)), waves);

    let (points, changes) =
        (&world.resource::<PerSite<SpawnPoints>>()[site], &world.resource::<PerSite<PointChanges>>()[site]);
    let is_in_use = |name: &Arc<str>| {
        changes.0.contains_key(name) || points.all().get(name).is_some_and(|spawn_slots| !spawn_slots.live.is_empty())
    };
    let mut renames = Renames::between(&old.points, &mut new.points, tables, is_in_use);
    if !renames.0.is_empty() {
        rename_changes(&mut renames, &mut world.resource_mut::<PerSite<PointChanges>>()[site]);
        rename_spawn_slots(&renames, world, site);
    }
    renames
}

fn rename_waves(renames: &Renames, Waves { began: _, requested, timed, running, checked }: &mut Waves) {
    *checked = 0;
    *requested = requested.iter().map(|name| renames.apply(name).unwrap_or_else(|| name.clone())).collect();
    *timed = timed.iter().filter_map(|name| renames.apply(name)).collect();
    running.retain_mut(|wave| renames.apply(&wave.name).map(|name| wave.name = name).is_some());
}

/// A point that the game has removed or replaced stays away. A point of the game's own keeps its name, and its monsters.
fn rename_changes(renames: &mut Renames, PointChanges(changes): &mut PointChanges) {
    let hidden: Vec<_> = changes.keys().filter_map(|name| renames.0.get(name)?.clone()).collect();
    changes.retain(|name, text| text.is_some() || !renames.0.contains_key(name));
    let is_the_games = |name: &Arc<str>| changes.get(name).is_some_and(Option::is_some);
    renames.0.retain(|old, new| {
        new.take_if(|new| is_the_games(new));
        !is_the_games(old)
    });
    for name in hidden {
        changes.entry(name).or_default();
    }
}

/// The monsters of a point that has gone stay, and are not replaced.
fn rename_spawn_slots(renames: &Renames, world: &mut World, site: SiteId) {
    let points = world.resource_mut::<PerSite<SpawnPoints>>().into_inner()[site].all_mut();
    *points = points.drain(..).filter_map(|(name, spawn_slots)| Some((renames.apply(&name)?, spawn_slots))).collect();
    let mut units: Vec<_> = world.resource::<Roster>().units_in(site).into_iter().map(|who| who.entity).collect();
    // What a spawn point has made may still wait for tables that know its rank.
    let spawned =
        world.resource::<PerSite<SpawnPoints>>()[site].all().values().flat_map(|spawn_slots| &spawn_slots.live);
    units.extend(spawned.filter(|&&entity| world.get::<Unit>(entity).is_none()));
    for entity in units {
        if let Some(mut spawn_slot) = world.get_mut::<SpawnSlot>(entity).filter(|spawn_slot| spawn_slot.of_point) {
            match renames.apply(&spawn_slot.origin) {
                Some(name) => spawn_slot.origin = name,
                None => spawn_slot.of_point = false,
            }
        }
    }
}
