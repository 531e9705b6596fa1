//! The components of a unit: those that a game writes, and those that the plugin keeps.
//!
//! Those that the plugin keeps are left out when an entity is cloned, so the copy is built as a new unit.

mod attrs;
mod awareness;
mod combat;
mod formula;
mod identity;
mod ledger;
mod motion;
mod movement;
mod placement;
mod readings;
mod rule_memory;
mod slots;
mod spec;
mod stats;
mod tactics;
mod timers;
mod walk;

pub use attrs::MonAttrs;
pub(crate) use attrs::{Defences, Vitals};
pub use awareness::Awareness;
pub(crate) use awareness::Search;
pub use combat::{CombatState, LifeState};
pub(crate) use formula::Luck;
pub use formula::{DamageFormula, Outcome, Strike};
pub(crate) use identity::{Kind, SpawnSlot};
pub use identity::{Summon, Unit};
pub use ledger::LedgerEntry;
pub(crate) use ledger::{Barred, LazyLedger, Ledger};
pub use motion::{DesiredVelocity, Lane, LaneDirection, Motion, Stop};
pub use movement::BattleMove;
pub(crate) use movement::{
    AXES, Claim, Feints, Habits, Handling, Itinerary, Jam, LARGEST_SHIFT, LegShape, Pathing, Pursuit, Shelter,
    point_along, rush, slide,
};
pub(crate) use placement::under;
pub use readings::{CastProgress, EffectOnUnit};
pub(crate) use rule_memory::{BookMemory, EffectMemory, HitFacts, Memories, Occurrence, RuleMemory};
pub use slots::{AiSlots, CallBuffer};
pub(crate) use spec::Extras;
pub use spec::{GameHealth, GameHits, KeepCorpse, Manual, Monster, Player};
pub(crate) use stats::{ActiveEffect, Span, Stats};
pub use tactics::Attacks;
pub(crate) use tactics::{
    Aim, Allegiance, Cast, Casting, Delayed, Grudges, Retreat, SideChange, Stance, Tactics, WindUp,
};
pub(crate) use timers::CombatTimers;
pub(crate) use walk::{KnownWays, Walk};
