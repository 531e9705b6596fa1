//! Putting back the public resources that the plugin cannot do without, if the game has removed them.

use bevy_ecs::prelude::*;

use crate::{
    base::{MonsterAiClock, MonsterAiSettings},
    events::Outbox,
    index::{Roster, rebuild},
    unit::{DamageFormula, Unit},
    world::GroundFields,
};

/// The clock as the last step left it. Every timer counts on it, so it cannot start again from 0.
#[derive(Resource, Default)]
pub(crate) struct SpareClock(pub MonsterAiClock);

pub(crate) fn put_back_resources(world: &mut World) {
    put_back(world, "`MonsterAiSettings` was removed; the defaults are in use", |_| MonsterAiSettings::default());
    put_back(world, "`DamageFormula` was removed; the default is in use", |_| DamageFormula::default());
    put_back(world, "`MonsterAiClock` was removed, and is back", |world| world.resource::<SpareClock>().0.clone());
    put_back(world, "`GroundFields` was removed, and its fields with it", |_| GroundFields::default());
    let roster = |world: &World| Roster::of(world.iter_entities().filter_map(|unit| Some(unit.get::<Unit>()?.who)));
    if put_back(world, "`Roster` was removed, and is back", roster) {
        rebuild(world);
    }
}

/// Says whether it was missing.
fn put_back<R: Resource>(world: &mut World, fault: &str, make: impl FnOnce(&World) -> R) -> bool {
    let is_missing = !world.contains_resource::<R>();
    if is_missing {
        world.insert_resource(make(world));
        world.resource_mut::<Outbox>().fault(None, fault);
    }
    is_missing
}
