//! Maps and sites, and the state that belongs to the zone as a whole and not to one unit.

mod drawn_spawns;
mod fields;
mod map;
mod pending;
mod places;
mod routes;
mod site;
mod site_states;
mod spawner;
mod terrain;

use bevy_app::App;
use bevy_ecs::prelude::*;

pub use fields::{GroundField, GroundFields};
pub use map::Map;
pub(crate) use map::MapId;
pub(crate) use pending::{HealThreat, Pending, PendingAlert, PendingNoise, Unplaced, Victims};
pub(crate) use places::{Holder, Places};
pub(crate) use routes::{MapWatch, Routes};
#[cfg(any(feature = "asset", feature = "simulator"))]
pub(crate) use site::SiteFile;
pub use site::{InSite, Site, SiteMap};
pub(crate) use site_states::{PerSite, SiteId, SiteState, Sites};
pub(crate) use spawner::{Pack, PointChanges, RunningWave, SpawnPoints, SpawnSlots, Waves};
pub use terrain::Terrain;

use crate::base::MonsterAiClock;

/// The serial number of the newest unit.
#[derive(Resource, Clone, Default)]
pub(crate) struct LastId(pub u64);

pub(crate) fn install(app: &mut App) {
    app.init_resource::<MonsterAiClock>()
        .init_resource::<LastId>()
        .init_resource::<GroundFields>()
        .init_resource::<Pending>()
        .init_resource::<Places>()
        .init_resource::<Sites>()
        .init_resource::<PerSite<Routes>>()
        .init_resource::<PerSite<SpawnPoints>>()
        .init_resource::<PerSite<PointChanges>>()
        .init_resource::<PerSite<Waves>>();
}
