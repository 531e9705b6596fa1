//! The plugin's types in Bevy's type registry.

use std::{any::TypeId, sync::Arc};

use bevy_app::App;
use bevy_ecs::reflect::{AppTypeRegistry, ReflectComponent, ReflectComponentFns};
use bevy_reflect::{GetTypeRegistration, ReflectDeserialize, ReflectSerialize};

use crate::{
    base::{MonsterAiClock, MonsterAiSettings},
    tables::Faction,
    unit::{
        AiSlots, BattleMove, CallBuffer, CombatState, DesiredVelocity, GameHealth, GameHits, KeepCorpse, Manual,
        MonAttrs, Monster, Player, Summon, Unit,
    },
    world::InSite,
};

pub(crate) fn register_types(app: &mut App) {
    app.init_resource::<AppTypeRegistry>()
        .register_type::<MonsterAiSettings>()
        .register_type::<MonsterAiClock>()
        .register_type::<Faction>()
        .register_type::<Monster>()
        .register_type::<Player>()
        .register_type::<InSite>()
        .register_type::<Manual>()
        .register_type::<GameHealth>()
        .register_type::<GameHits>()
        .register_type::<KeepCorpse>()
        .register_type::<DesiredVelocity>()
        // So that a `Monster` can be written to a scene file.
        .register_type_data::<Arc<str>, ReflectSerialize>()
        .register_type_data::<Arc<str>, ReflectDeserialize>();
    register_for_reading::<Unit>(app);
    register_for_reading::<BattleMove>(app);
    register_for_reading::<MonAttrs>(app);
    register_for_reading::<CombatState>(app);
    register_for_reading::<AiSlots>(app);
    register_for_reading::<CallBuffer>(app);
    register_for_reading::<Summon>(app);
}

/// For a component that only the plugin makes. Inspectors see it, but a scene that holds one cannot put it on an entity:
/// it would be another unit's id and fight. The unit is built afresh from its `Monster` or `Player` instead.
fn register_for_reading<C: GetTypeRegistration>(app: &mut App) {
    app.register_type::<C>();
    let mut registry = app.world().resource::<AppTypeRegistry>().write();
    if let Some(component) = registry.get_type_data_mut::<ReflectComponent>(TypeId::of::<C>()) {
        *component = ReflectComponent::new(ReflectComponentFns {
            insert: |_, _, _| {},
            apply_or_insert_mapped: |_, _, _, _, _| {},
            copy: |_, _, _, _, _| {},
            ..component.fn_pointers().clone()
        });
    }
}
