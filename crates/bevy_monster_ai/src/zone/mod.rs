//! The state that belongs to the zone as a whole, rather than to one unit.

mod clock;
mod pending;

pub(crate) use clock::{Millis, millis};
pub use clock::{MonsterAiClock, Step};
pub(crate) use pending::Pending;
