//! The components of a unit: those that a game writes, and those that the plugin keeps.

mod attrs;
mod combat;
mod identity;
mod ledger;
mod movement;
mod slots;
mod spec;
mod tactics;

pub use attrs::MonAttrs;
pub(crate) use attrs::{ActiveEffect, Base, Guard, Span};
pub use combat::{CombatState, LifeState};
pub(crate) use identity::{Kind, Pack, Pulse, Seat, Who};
pub use identity::{Summon, Unit, UnitId};
pub(crate) use ledger::Barred;
pub use ledger::LedgerEntry;
pub use movement::{BattleMove, DesiredVelocity, Lane, LaneDirection, Motion, Stop};
pub(crate) use movement::{Claim, Pursuit};
pub use slots::{AiSlots, CallBuffer};
pub use spec::{GameHealth, GameHits, KeepCorpse, Manual, Monster, Player};
pub(crate) use tactics::{Attacks, Cast, Flight, HasRules, WindUp};
