//! The structs of the events. Each is an observer event, so none expires unread.

use super::{in_one_list, with_events};
use crate::{
    base::Reason,
    tables::{DamageKind, Footprint},
    unit::{Awareness, LedgerEntry, LifeState, Monster, Outcome, SpawnSlot, Stop, Unit},
    world::GroundField,
};
use bevy_ecs::prelude::*;
use glam::Vec2;
use monster_ron::LoadError;
use std::{sync::Arc, time::Duration};

macro_rules! declare_structs {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[$field_doc])* pub $field: $type,)*
        }
    )*};
}

with_events!(in_one_list, declare_structs);

impl Spawned {
    pub(crate) fn of(unit: &Unit, position: Vec2, monster: Option<&Monster>, spawn_slot: Option<&SpawnSlot>) -> Self {
        let (summoner, origin) = (
            monster.and_then(Monster::extras).and_then(|extras| extras.summoner),
            spawn_slot.map(|spawn_slot| spawn_slot.origin.clone()),
        );
        Self {
            entity: unit.who.entity,
            unit: unit.clone(),
            position,
            summoner,
            origin,
            respawned: false,
            restored: false,
        }
    }
}

/// Tables, a map or a site did not load while the game ran. Whatever loaded before stays in use, and saving the repaired
/// file loads it again. It is also logged as an error.
#[derive(Event, Clone, Debug)]
#[non_exhaustive]
pub struct LoadFailed {
    /// Names the file and line of each fault.
    pub error: LoadError,
    /// The [`Site`](crate::Site) that it concerns, unless that is the main one.
    pub site: Option<Entity>,
}

impl LoadFailed {
    pub(crate) fn report(commands: &mut Commands, error: LoadError, site: Option<Entity>) {
        log::error!("{error}");
        commands.trigger(Self { error, site });
    }
}
