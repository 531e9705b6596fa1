//! The state that belongs to the zone as a whole, rather than to one unit. A save holds all of it.

mod clock;
mod fields;
mod pending;
mod places;
mod routes;
mod sites;
mod spawner;

use bevy_app::App;
use bevy_ecs::prelude::*;

pub(crate) use clock::{Millis, NEVER, millis};
pub use clock::{MonsterAiClock, Step};
pub use fields::{GroundField, GroundFields};
pub(crate) use pending::{HealThreat, Pending, PendingAlert, PendingNoise, Unplaced, Victims};
pub(crate) use places::{Holder, Places};
pub(crate) use routes::{MapWatch, Routes};
pub(crate) use sites::{PerSite, SiteId, SiteState, Sites};
pub(crate) use spawner::{PointChanges, RunningWave, Seats, SpawnPoints, Waves};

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
