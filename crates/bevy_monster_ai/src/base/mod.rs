//! What every other module may use: ids, time, rolls, reasons and the settings.

mod clock;
mod dice;
mod id;
pub(crate) mod points;
mod reason;
mod settings;

pub(crate) use clock::{FOR_EVER, Millis, Moment, millis};
pub use clock::{MonsterAiClock, Step};
pub(crate) use dice::{Dice, Purpose};
pub use id::UnitId;
pub(crate) use id::UnitRef;
pub use reason::Reason;
pub use settings::{MonsterAiSettings, Plane};

/// Keeps the extension traits from being implemented elsewhere, so that they can grow.
pub trait Sealed {}

impl Sealed for bevy_app::App {}
impl Sealed for bevy_ecs::world::World {}
