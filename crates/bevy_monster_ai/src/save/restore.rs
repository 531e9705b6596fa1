//! Putting a snapshot back: the zone is built as it was, and then takes the tables in use as a hot reload does.

use std::iter::successors;

use bevy_ecs::{entity::EntityHashSet, entity_disabling::Disabled, prelude::*};
use bevy_platform::collections::HashMap;

use super::{
    SaveError, Snapshot,
    capture::make_whole,
    convert::{UnitParts, ZoneParts},
    format::{Markers, UnitNumber},
    placement::place,
    read::{Contents, check_entities, read},
    references::References,
    sites::{map_mut, open_sites, put_sites},
};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings, UnitId},
    events::{Outbox, Report, Spawned, run},
    game::step::deliver_and_finish,
    index::{GroupIndex, KindCache, Roster, rebuild},
    ops::{
        CurrentLevel, Holds, SpareClock, build, follow_layouts, follow_pause, refit_on_map, set, set_all, site_for,
        without_building,
    },
    rules::Registry,
    stages::{StepPart, StepProgress, glide::publish_velocities},
    tables::MonsterRef,
    unit::{
        BattleMove, DesiredVelocity, GameHealth, GameHits, KeepCorpse, Manual, MonAttrs, Monster, Player, SpawnSlot,
        Unit,
    },
    world::{InSite, Pending, PerSite, SiteId, Sites, SpawnPoints},
};

/// Which entity each unit of a restored [`Snapshot`] has.
#[derive(Clone, Debug)]
pub struct Restored(References);

impl Restored {
    /// The entity of a unit in the save. A unit that had gone but was still remembered, in a ledger for instance, has
    /// one that is despawned, as it had then.
    pub fn entity(&self, id: UnitId) -> Option<Entity> {
        self.0.get(UnitNumber(id.get() as i64)).map(|who| who.entity)
    }
}

impl Snapshot {
    /// Makes the zone what it was, in the same app or in a fresh one that has its tables and its map. With the same
    /// settings and input, the rest of the run is the same bit for bit. The seed is restored; other settings are yours.
    ///
    /// `entities` says which of your entities is which saved unit. Every other saved unit gets a new entity, announced
    /// by [`Spawned`](crate::Spawned) with `restored` set. Of the units that are in the zone now and that you do not
    /// name, monsters are despawned, and players join the restored zone afresh with new ids.
    ///
    /// Each of its [`sites`](Self::sites) must be there, and have loaded. Any other site starts afresh.
    ///
    /// After an error the zone is as it was.
    pub fn restore(
        &self,
        world: &mut World,
        entities: impl IntoIterator<Item = (UnitId, Entity)>,
    ) -> Result<Restored, SaveError> {
        make_whole(world)?;
        let given = check_entities(world, entities)?;
        let Contents { zone, units, roster, references, reserved } = read(world, self, &given)?;

        let sites = open_sites(world);
        let newcomers = clear_zone(world, &units, &given);
        *world.resource_mut::<Roster>() = roster;
        spawn_reserved(world, &units, &given, reserved);
        let unfinished = zone.is_among_events;
        let waiting = put_zone(world, zone);
        let unannounced = put_units(world, units, &given, &waiting);
        start_sites(world, sites);
        for entity in newcomers {
            build(world, entity);
        }
        rebuild(world);
        follow_layouts(world);
        world.resource::<Sites>().all().for_each(|site| follow_pause(world, site));

        *world.resource_mut() = CurrentLevel::of(world);
        world.resource_mut::<SpareClock>().0 = world.resource::<MonsterAiClock>().clone();
        world.resource_mut::<StepProgress>().part = if unfinished { StepPart::Events } else { StepPart::None };
        run(world, publish_velocities, ());
        let announcements: Vec<_> = unannounced.into_iter().filter_map(|entity| announcement(world, entity)).collect();
        // They come before any event of the refit.
        world.resource_mut::<Outbox>().push_first(announcements.into_iter().map(Report::from).chain(waiting));
        deliver_and_finish(world);
        Ok(Restored(references))
    }
}

/// Despawns the old zone's monsters, readies the entities that the game has given, and returns the other players.
fn clear_zone(world: &mut World, units: &[UnitParts], given: &HashMap<UnitId, Entity>) -> Vec<Entity> {
    let kept: EntityHashSet = given.values().copied().collect();
    let mut old: Vec<_> = world.resource::<Roster>().units().map(|who| who.entity).collect();
    // What a spawn point has made may still wait for tables that know its rank.
    old.extend(world.query_filtered::<Entity, (With<SpawnSlot>, Without<Unit>)>().iter(world));
    old.retain(|entity| !kept.contains(entity));
    let (monsters, players): (Vec<_>, _) = old.into_iter().partition(|&entity| world.get::<Monster>(entity).is_some());
    let staying: Vec<_> = kept.iter().chain(&players).copied().collect();
    free_riders(world, &staying, &monsters.iter().copied().collect());
    // These are about to be replaced. Emptying them first spares taking each monster out of them.
    world.insert_resource(Roster::default());
    world.insert_resource(GroupIndex::default());
    world.resource_mut::<PerSite<SpawnPoints>>().0.fill(SpawnPoints::default());
    // The newest first: taking the last row of one of Bevy's tables moves no other.
    for entity in monsters.into_iter().rev() {
        if let Ok(entity) = world.get_entity_mut(entity) {
            entity.despawn();
        }
    }

    for saved in units {
        let Some(&entity) = given.get(&saved.unit.id()) else { continue };
        // Removing either of these takes the rest of the unit along.
        if saved.monster.is_none() {
            set::<Monster>(world, entity, None);
        }
        if saved.player.is_none() {
            set::<Player>(world, entity, None);
        }
        set::<SpawnSlot>(world, entity, None);
        set_markers(world, entity, saved.markers);
    }
    // Or replacing an old `Unit` would take the new one, which may have the same id, out of the roster.
    for entity in staying {
        if let Some(mut unit) = world.get_mut::<Unit>(entity) {
            (unit.who.id, unit.site) = (UnitId::STRANGER, SiteId::MAIN);
        }
    }
    *world.resource_mut::<Outbox>() = Outbox::default();
    // Or a unit that gets an id of the old zone's would seem to be held by its auras already.
    *world.resource_mut::<Holds>() = Holds::default();
    players
}

/// An entity that stays must not be despawned along with a monster that it is a child of.
fn free_riders(world: &mut World, staying: &[Entity], doomed: &EntityHashSet) {
    for &entity in staying {
        let parent_of = |child: &Entity| world.get::<ChildOf>(*child).map(ChildOf::parent);
        // The bound is for parents that the game has put in a ring.
        if successors(parent_of(&entity), parent_of).take(256).any(|ancestor| doomed.contains(&ancestor))
            && let Ok(mut rider) = world.get_entity_mut(entity)
        {
            rider.remove::<ChildOf>();
        }
    }
}

fn set_markers(world: &mut World, entity: Entity, markers: Markers) {
    let Markers { manual, game_health, game_hits, keep_corpse, physics, disabled } = markers;
    set(world, entity, manual.then_some(Manual));
    set(world, entity, game_health.then_some(GameHealth));
    set(world, entity, game_hits.then_some(GameHits));
    set(world, entity, keep_corpse.then_some(KeepCorpse));
    set(world, entity, physics.then(DesiredVelocity::default));
    set(world, entity, disabled.then_some(Disabled));
}

/// Spawns the entities that were reserved, and despawns those that stand for something that had gone.
fn spawn_reserved(world: &mut World, units: &[UnitParts], given: &HashMap<UnitId, Entity>, reserved: Vec<Entity>) {
    reserved.iter().for_each(|&entity| _ = world.spawn_empty_at(entity));
    let new: Vec<_> = units.iter().filter(|saved| !given.contains_key(&saved.unit.id())).collect();
    // The units' come first.
    reserved[new.len()..].iter().for_each(|&gone| _ = world.despawn(gone));
    new.iter().for_each(|saved| set_markers(world, saved.unit.who.entity, saved.markers));
}

/// Returns the events that have yet to fire.
fn put_zone(world: &mut World, zone: ZoneParts) -> Vec<Report> {
    let ZoneParts { seed, clock, is_among_events: _, last_id, sites, pending, fields, places, failed_words, events } =
        zone;

    world.resource_mut::<MonsterAiSettings>().seed = seed;
    world.resource_mut::<Registry>().reported = failed_words;
    world.insert_resource(clock);
    world.insert_resource(last_id);
    world.insert_resource(pending);
    world.insert_resource(fields);
    world.insert_resource(places);
    put_sites(world, sites);
    events
}

/// Opens the sites that the zone has. Those that the save lacks start afresh, and may take the number of one that has gone.
fn start_sites(world: &mut World, mut entities: Vec<Entity>) {
    entities.sort_by_key(|&entity| world.resource::<Sites>().find(Some(entity)).is_none());
    for entity in entities {
        if world.resource::<Sites>().find(Some(entity)).is_none()
            && let Some(mut map) = map_mut(world, Some(entity))
        {
            map.undo_edits();
        }
        if let Some(site) = site_for(world, Some(entity)) {
            world.resource_mut::<Sites>().set_gone(site, false);
        }
    }
}

/// Returns the units whose entities are new. One that had yet to be announced is announced when its turn comes.
fn put_units(
    world: &mut World,
    units: Vec<UnitParts>,
    given: &HashMap<UnitId, Entity>,
    waiting: &[Report],
) -> Vec<Entity> {
    let mut later: EntityHashSet = world.resource::<Pending>().unplaced.values().map(|new| new.who.entity).collect();
    later.extend(waiting.iter().filter_map(|report| match report {
        Report::Spawned(spawned) => Some(spawned.entity),
        _ => None,
    }));
    let mut unannounced = Vec::with_capacity(units.len());
    for saved in units {
        let who = saved.unit.who;
        put_unit(world, saved);
        if !given.contains_key(&who.id) && !later.contains(&who.entity) {
            unannounced.push(who.entity);
        }
    }
    unannounced
}

fn announcement(world: &World, entity: Entity) -> Option<Spawned> {
    let unit = world.get_entity(entity).ok()?;
    let position = unit.get::<BattleMove>()?.position;
    Some(Spawned { restored: true, ..Spawned::of(unit.get()?, position, unit.get(), unit.get()) })
}

/// The unit is refitted at once, while its parts are still in the cache.
fn put_unit(world: &mut World, mut saved: UnitParts) {
    let transform = place(world, &mut saved);
    let UnitParts {
        unit,
        mut monster,
        player,
        faction,
        vitals,
        combat,
        timers,
        movement,
        attacks,
        slots,
        call,
        memory,
        summon,
        pack,
        spawn_slot,
        translation: _,
        markers: _,
    } = saved;
    // A patch may have given the entry another id.
    if let (Some(Monster { entry: MonsterRef::Id(id), .. }), Some(def)) = (&mut monster, unit.def()) {
        *id = world.resource::<KindCache>().tables.0.monster_ids.get(&def.name).copied().unwrap_or(*id);
    }
    world.resource_mut::<Roster>().set_site(unit.who.id, unit.site);
    let in_site = world.resource::<Sites>().states[unit.site].entity.map(InSite);
    let (who, attrs) = (unit.who, MonAttrs::with_vitals(unit.kind.base.clone(), vitals));
    let parts = (unit, faction, transform, attrs, combat, timers, movement, attacks, slots, call);
    let (entity, point) =
        (who.entity, spawn_slot.as_ref().and_then(|spawn_slot| Some((spawn_slot.site, spawn_slot.point()?))));
    if let Some((site, point)) = point {
        world.resource_mut::<PerSite<SpawnPoints>>()[site]
            .all_mut()
            .entry(point.clone())
            .or_default()
            .live
            .insert(entity);
    }
    // One of the game's observers may have despawned it since the save was checked.
    if world.get_entity(entity).is_err() {
        let now = world.resource::<MonsterAiClock>().now;
        point
            .into_iter()
            .for_each(|(site, point)| world.resource_mut::<PerSite<SpawnPoints>>()[site].vacate(point, entity, now));
        return world.resource_mut::<Roster>().release(who);
    }
    // Each insertion moves all that the entity has so far, so this rare part comes first.
    set(world, entity, in_site);
    without_building(world, entity, |world| {
        set_all(world, entity, parts, (monster, (pack, (spawn_slot, (memory, ())))));
        set(world, entity, player);
    });
    set(world, entity, summon);
    refit_on_map(world, entity);
}
