//! The components of a unit: those that a game writes, and those that the plugin keeps.

mod attrs;
mod combat;
mod id;
mod identity;
mod ledger;
mod motion;
mod movement;
mod rule_memory;
mod slots;
mod spec;
mod stats;
mod tactics;
mod timers;

pub(crate) use attrs::Guard;
pub use attrs::MonAttrs;
pub use combat::{CombatState, LifeState};
pub use id::UnitId;
pub(crate) use id::Who;
pub(crate) use identity::{Kind, Pack, Seat};
pub use identity::{Summon, Unit};
pub(crate) use ledger::Barred;
pub use ledger::LedgerEntry;
pub use motion::{DesiredVelocity, Lane, LaneDirection, Motion, Stop};
pub use movement::BattleMove;
pub(crate) use movement::{Claim, Pursuit};
pub(crate) use rule_memory::{Occurrence, RuleMemory};
pub use slots::{AiSlots, CallBuffer};
pub use spec::{GameHealth, GameHits, KeepCorpse, Manual, Monster, Player};
pub(crate) use stats::{ActiveEffect, Span, Stats};
pub(crate) use tactics::{Attacks, Cast, Flight, Tactics, WindUp};
pub(crate) use timers::CombatTimers;
