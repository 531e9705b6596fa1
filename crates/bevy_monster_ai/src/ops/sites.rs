//! Opening, resetting and unloading a site, and moving a unit from one to another.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{build::take_tables, insert::set, layouts::read_layout, units::Units};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings, Purpose, Reason, UnitId, UnitRef},
    events::{LoadFailed, Outbox, run},
    index::{GroupIndex, Layout, Presence, Roster, describe},
    unit::{SpawnSlot, Unit},
    world::{InSite, Pack, PerSite, PointChanges, Routes, Site, SiteId, SiteMap, Sites, SpawnPoints, Waves},
};

/// Spawns a monster in the site that has this entity.
pub(crate) fn spawn_in<'a>(commands: &'a mut Commands, site: Option<Entity>, parts: impl Bundle) -> EntityCommands<'a> {
    match site {
        Some(site) => commands.spawn((parts, InSite(site))),
        None => commands.spawn(parts),
    }
}

/// The number of the site that has this entity, which gets one if it has none. With too many sites that is a fault.
pub(crate) fn site_for(world: &mut World, entity: Option<Entity>) -> Option<SiteId> {
    let Some(entity) = entity else { return Some(SiteId::MAIN) };
    if let Some(site) = world.resource::<Sites>().find(Some(entity)) {
        return Some(site);
    }
    let now = world.resource::<MonsterAiClock>().now;
    let added = world.resource_scope(|world, mut sites: Mut<Sites>| {
        sites.add(entity, now, |site| world.resource::<Roster>().is_empty(site))
    });
    match added {
        Some(site) => renew(world, site),
        None => {
            let message = format!("the zone already has {} sites, which is the limit", Site::MAX_IN_ZONE);
            world.resource_mut::<Outbox>().fault(entity, message);
        }
    }
    added
}

/// Drops all that a site which stands still has kept.
pub(crate) fn renew(world: &mut World, site: SiteId) {
    world.resource_mut::<PerSite<Routes>>().renew(site);
    world.resource_mut::<PerSite<SpawnPoints>>().renew(site);
    world.resource_mut::<PerSite<PointChanges>>().renew(site);
    world.resource_mut::<PerSite<Layout>>().renew(site);
    world.resource_mut::<PerSite<Waves>>().renew(site);
    let began = world.resource::<Sites>().states[site].still_since.unwrap_or_default();
    world.resource_mut::<PerSite<Waves>>()[site].began = began;
}

/// Takes in a `Site` that has been put on an entity, for the first time or in place of another.
pub(crate) fn open_site(world: &mut World, entity: Entity) {
    take_tables(world);
    let scale = world.resource::<MonsterAiSettings>().valid_scale();
    match world.get::<Site>(entity).and_then(|site| Some(site.map()?.clone().scaled(scale, site.name()))) {
        Some(Ok(map)) => set(world, entity, Some(SiteMap(map))),
        Some(Err(error)) => LoadFailed::report(&mut world.commands(), error, Some(entity)),
        None => {}
    }
    // One of the game's observers may have despawned it.
    let Some(site) = world.get::<Site>(entity).is_some().then(|| site_for(world, Some(entity))).flatten() else {
        return;
    };
    world.resource_mut::<Sites>().set_gone(site, false);
    read_layout(world, site);
    follow_pause(world, site);
}

/// Has a site stand still or run, as its entity and the game's orders say.
pub(crate) fn follow_pause(world: &mut World, site: SiteId) {
    let state = &world.resource::<Sites>().states[site];
    let is_loaded = state.entity.is_none_or(|entity| world.get::<Site>(entity).is_some_and(Site::is_loaded));
    let is_still = state.is_paused || !is_loaded;
    run(world, set_still, (site, is_still));
}

fn set_still(In((site, is_still)): In<(SiteId, bool)>, mut units: Units) {
    units.set_still(site, is_still);
}

/// Moves a unit to the site that its `InSite` names. It arrives at the next frame, step or order, so that the game can
/// give it its place there before or after.
pub(crate) fn follow_in_site(world: &mut World, entity: Entity) {
    let in_site = world.get::<InSite>(entity).copied();
    // During a restore, an entity may still have its old unit.
    let unit = world.get::<Unit>(entity).filter(|unit| unit.who.id != UnitId::STRANGER);
    let Some((who, old)) = unit.map(|unit| (unit.who, unit.site)) else { return };
    let Some(site) = site_for(world, in_site.map(|InSite(site)| site)).filter(|&site| site != old) else { return };
    run(world, depart, (who, site));
    if let Some(mut unit) = world.get_mut::<Unit>(entity) {
        unit.site = site;
    }
    if let Some(mut spawn_slot) = world.get_mut::<SpawnSlot>(entity) {
        (spawn_slot.site, spawn_slot.of_point) = (site, false);
    }
    describe(world, entity);
    set(world, entity, world.get::<Pack>(entity).map(|pack| Pack { site, ..pack.clone() }));

    let mut summons = Vec::from_iter(world.resource::<GroupIndex>().summons_of(who.id));
    summons.sort();
    for summon in summons {
        set(world, summon.entity, in_site);
    }
}

fn depart(In((who, to)): In<(UnitRef, SiteId)>, mut units: Units) {
    for site in [units.roster.site_of(who.id), to] {
        units.skip_missed_time(site);
    }
    units.with_life(who, |life| life.depart());
    units.keep_summons_of(who);
}

/// A first run, while the plugin is built, makes queries that see disabled units: see `plugin::seeing_disabled`.
pub(super) fn prepare_systems(world: &mut World) {
    run(world, set_still, (SiteId::MAIN, false));
    run(world, depart, (UnitRef::stranger(Entity::PLACEHOLDER), SiteId::MAIN));
}

impl Units<'_, '_> {
    /// Where a summon arrives that has followed its master, dead or alive, to another site.
    pub(super) fn place_to_follow_to(&self, who: UnitRef) -> Option<Vec2> {
        let (scene, master) = (self.scene_of(who), self.as_summon(who)?.master);
        if !scene.roster.get(master.id)?.is_present() && self.get(master)?.combat.is_alive() {
            return None;
        }
        self.place_beside(master, &mut scene.dice(who.id, Purpose::Spawn)).filter(|place| place.is_finite())
    }

    /// Keeps a master's summons from taking the end of its fight for a reset.
    fn keep_summons_of(&mut self, master: UnitRef) {
        let Some(resets) = self.get(master).map(|master| master.combat.resets) else { return };
        for summon in Vec::from_iter(self.groups().summons_of(master.id)) {
            self.optional
                .get_mut(summon.entity)
                .into_iter()
                .flat_map(|parts| parts.summon)
                .for_each(|mut it| it.resets = resets);
        }
    }

    /// Whether the plugin made a unit, rather than the game.
    fn is_ours(&self, who: UnitRef) -> bool {
        let extras = self.origins.get(who.entity).ok().and_then(|origin| origin.monster?.extras());
        self.optional.get(who.entity).is_ok_and(|parts| parts.spawn_slot.is_some())
            || extras.is_some_and(|it| it.by_skill)
    }

    /// Forgets a site's spawning, fields and news, and takes out the units that `go`. Returns those.
    fn clear(&mut self, site: SiteId, goes: impl Fn(&Self, UnitRef) -> bool) -> Vec<UnitRef> {
        self.skip_missed_time(site);
        self.points[site] = SpawnPoints::default();
        self.waves[site] = Waves { began: self.clock.now, ..Waves::default() };
        self.end_fields(|field, _| field.site == site);
        self.pending.forget_news_of(site, |id| self.roster.site_of(id));
        let mut leaving = self.roster.units_in(site);
        leaving.retain(|&who| goes(self, who));
        for &who in &leaving {
            self.with_life(who, |life| {
                life.spawn_slot().iter_mut().for_each(|spawn_slot| spawn_slot.vacated = true);
                life.edit.roster.set_presence(who.id, Presence::Absent);
            });
        }
        leaving
    }

    /// Starts a site's units afresh, and returns those that the plugin made, which are to be despawned.
    pub(crate) fn reset(&mut self, site: SiteId) -> Vec<UnitRef> {
        let (leaving, mut staying) = (self.clear(site, Self::is_ours), self.roster.units_in(site));
        leaving.iter().for_each(|&who| self.with(who, |unit| unit.end_leftovers()));
        staying.retain(|who| leaving.binary_search(who).is_err());
        for &who in &staying {
            let Some(mut unit) = self.edit(who) else { continue };
            unit.end_fight(Reason::ZoneReset);
            if unit.unit.def().is_some() {
                unit.end_leftovers();
            }
            unit.undo_changes_of_a_fight();
            unit.end_charms();
            if unit.is_driven() && self.revive(who, Reason::ZoneReset).is_ok() {
                self.with_life(who, |life| life.restart());
            }
        }
        // A pet that the game spawned outlasts its master's reset.
        for who in staying {
            self.keep_summons_of(who);
        }
        self.drop_lost_enemies();
        leaving
    }

    /// Stops a site for good, and returns what it has spawned, which is to be despawned. The game's own units, and their
    /// summons, wait there for another site.
    pub(crate) fn unload(&mut self, site: SiteId) -> Vec<UnitRef> {
        let leaving = self.clear(site, |units, who| {
            units.is_ours(who) && units.groups().masters_of(who).all(|master| units.is_ours(master))
        });
        self.pending.reset_packs.retain(|pack| pack.site != site);
        self.drop_lost_enemies();
        self.set_still(site, true);
        self.sites.set_gone(site, true);
        self.sites.states[site].is_paused = false;
        leaving
    }

    pub(crate) fn start_wave(&mut self, site: SiteId, name: Arc<str>) {
        self.waves[site].requested.push(name);
    }
}

#[cfg(test)]
mod tests {
    use crate::{InSite, Site, game::trial::Trial};

    #[test]
    fn a_unit_that_changes_site_leaves_its_fight_and_keeps_its_wounds() {
        let mut trial = Trial::plain("");
        trial.hit(trial.monster, 30.0);
        trial.run(1);
        let cellar = trial.app.world_mut().spawn(Site::new("cellar")).id();
        trial.app.world_mut().entity_mut(trial.monster).insert(InSite(cellar));
        trial.run(1);
        assert_eq!((trial.combat(trial.monster).is_in_combat(), trial.hp(trial.monster)), (false, 70.0));
    }
}
