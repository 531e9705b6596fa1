//! Spawn: spawn points and waves make their monsters, and every new unit is placed.

mod packs;
mod points;
mod waves;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

pub(crate) use self::packs::time_pack_respawns;
use crate::{
    base::{Dice, Purpose},
    events::Outbox,
    index::{Layout, Scene, Senses},
    ops::{Units, spawn_in},
    tables::{SpawnDef, Tables},
    unit::{Monster, SpawnSlot, Unit},
    world::{PerSite, SpawnPoints, Waves},
};

pub(crate) fn place_units(mut units: Units) {
    units.place_new();
}

/// Makes the monsters of one site.
struct Spawner<'a, 'w, 's> {
    scene: Scene<'a>,
    /// The site's.
    entity: Option<Entity>,
    tables: &'a Tables,
    units: &'a Query<'a, 'a, &'static Unit>,
    /// How many more units the zone can hold.
    room: &'a mut usize,
    commands: &'a mut Commands<'w, 's>,
}

/// Returns the monsters that have no enemy near them or their spawn points.
pub(crate) fn run_spawners(
    senses: Senses,
    units: Query<&'static Unit>,
    layouts: Res<PerSite<Layout>>,
    mut waves: ResMut<PerSite<Waves>>,
    mut points: ResMut<PerSite<SpawnPoints>>,
    mut outbox: ResMut<Outbox>,
    mut commands: Commands,
) -> Vec<Entity> {
    let (mut room, mut unwanted) = (senses.roster.room(), Vec::new());
    for site in senses.sites.running() {
        let (scene, entity, layout) = (senses.scene(site), senses.sites.states[site].entity, &layouts[site]);
        let mut spawner = Spawner {
            scene,
            entity,
            tables: &senses.kinds.tables,
            units: &units,
            room: &mut room,
            commands: &mut commands,
        };
        spawner.run_points(layout, &mut points[site], &mut unwanted);
        spawner.run_waves(layout, &mut waves[site], &mut outbox);
    }
    unwanted
}

/// A monster that fights, or that the game has taken over, stays until that ends.
pub(crate) fn send_dormant(In(unwanted): In<Vec<Entity>>, mut units: Units) {
    let mut idle: Vec<_> = unwanted.into_iter().filter_map(|entity| units.who(entity)).collect();
    idle.retain(|&who| units.roster().is_driven(who.id) && units.get(who).is_some_and(|it| !it.combat.in_combat));
    idle.sort();
    for who in idle {
        units.with_life(who, |life| life.go_dormant());
    }
}

fn spawn_dice(scene: &Scene, name: &str) -> Dice {
    Dice::new(scene.settings.seed, scene.clock.step().get(), scene.roster.site.0.into(), Purpose::Spawn).fork_name(name)
}

impl Spawner<'_, '_, '_> {
    fn spawn_slot(&self, origin: &Arc<str>, of_point: bool, roll: u32) -> SpawnSlot {
        SpawnSlot { origin: origin.clone(), site: self.scene.roster.site, of_point, roll, vacated: false }
    }

    /// `None` if the zone is full.
    fn spawn(&mut self, def: &SpawnDef, spawn_slot: SpawnSlot, grace: Option<u32>, dice: &mut Dice) -> Option<Entity> {
        *self.room = self.room.checked_sub(1)?;
        let (scene, centre) = (self.scene, def.at * self.scene.scale);
        let mut monster = Monster::rolled(&def.monster, &def.outfit, scene.scale, spawn_slot.roll.into());
        if grace.is_some() {
            monster = monster.with(|extras| extras.grace = grace);
        }
        let moves = self.tables.0.monster(&monster.entry).map(|def| def.body.moves).unwrap_or_default();
        let mut roll = || centre + def.area.roll(dice) * scene.scale;
        let place = if let Some(map) = scene.map { map.body(0.0, moves).place_in_area(centre, roll) } else { roll() };
        let at = Transform::from_translation(scene.settings.plane.lift(place, 0.0));
        Some(spawn_in(self.commands, self.entity, (monster, at, spawn_slot)).id())
    }
}
