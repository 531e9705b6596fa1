//! Spawn: spawn points and waves make their monsters, and every new unit is placed.

mod packs;
mod points;
mod waves;

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;
use glam::Vec2;
use monster_nav::{Grid, Moves};

pub(crate) use self::packs::time_pack_respawns;
use crate::{
    dice::{Dice, Purpose},
    index::{Layout, Scene, Senses},
    ops::{Units, spawn_in},
    scratch::Outbox,
    tables::{SpawnDef, Tables},
    unit::{Monster, Seat, Unit},
    zone::{PerSite, SpawnPoints, Waves},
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
        units.with(who, |unit| unit.go_dormant());
    }
}

fn spawn_dice(scene: &Scene, name: &str) -> Dice {
    Dice::new(scene.settings.seed, scene.clock.step().get(), scene.roster.site.0.into(), Purpose::Spawn).fork_name(name)
}

impl Spawner<'_, '_, '_> {
    fn seat(&self, origin: &Arc<str>, of_point: bool, roll: u32) -> Seat {
        Seat { origin: origin.clone(), site: self.scene.roster.site, of_point, roll, vacated: false }
    }

    /// `None` if the zone is full.
    fn spawn(&mut self, def: &SpawnDef, seat: Seat, grace: Option<u32>, dice: &mut Dice) -> Option<Entity> {
        *self.room = self.room.checked_sub(1)?;
        let (scene, centre) = (self.scene, def.at * self.scene.scale);
        let mut monster = Monster::rolled(&def.monster, &def.outfit, scene.scale, seat.roll.into());
        if grace.is_some() {
            monster = monster.with(|extras| extras.grace = grace);
        }
        let moves = self.tables.moves(monster.entry.clone()).unwrap_or_default();
        let place = spread(scene.map, moves, centre, || centre + def.area.roll(dice) * scene.scale);
        let at = Transform::from_translation(scene.settings.plane.lift(place, 0.0));
        Some(spawn_in(self.commands, self.entity, (monster, at, seat)).id())
    }
}

/// A place in an area for a monster that `moves` so: one in a straight line from its centre if the centre's own ground has room
/// enough, or else any free ground. `roll` gives a random point of the area.
#[doc(hidden)]
pub fn spread(map: Option<&Grid>, moves: Moves, centre: Vec2, mut roll: impl FnMut() -> Vec2) -> Vec2 {
    let Some(body) = map.map(|map| map.body(0.0, moves)) else { return roll() };
    let near_tries = if body.fits(centre) { 32 } else { 0 };
    let in_line = (0..near_tries).map(|_| roll()).find(|&place| body.can_walk(centre, place));
    in_line.or_else(|| (0..256).map(|_| roll()).find(|&place| body.fits(place))).unwrap_or(centre)
}
