//! The components of a unit: those that a game writes, and those that the plugin keeps.

mod attrs;
mod combat;
mod id;
mod identity;
mod ledger;
mod movement;
mod pulse;
mod slots;
mod spec;
mod tactics;

pub use attrs::MonAttrs;
pub(crate) use attrs::{ActiveEffect, Guard, Sheet, Span};
pub use combat::{CombatState, LifeState};
pub use id::UnitId;
pub(crate) use id::Who;
pub(crate) use identity::{Kind, Pack, Seat};
pub use identity::{Summon, Unit};
pub(crate) use ledger::Barred;
pub use ledger::LedgerEntry;
pub use movement::{BattleMove, DesiredVelocity, Lane, LaneDirection, Motion, Stop};
pub(crate) use movement::{Claim, Pursuit};
pub(crate) use pulse::Pulse;
pub use slots::{AiSlots, CallBuffer};
pub use spec::{GameHealth, GameHits, KeepCorpse, Manual, Monster, Player};
pub(crate) use tactics::{Attacks, Cast, Flight, HasRules, WindUp};
