//! The monsters of an online RPG, as a Bevy plugin.

#[cfg(feature = "asset")]
mod asset;
mod clock;
#[cfg(feature = "debug")]
mod debug;
mod dice;
mod events;
mod formula;
mod glide;
pub mod input;
mod map;
mod obey;
mod orders;
mod plugin;
mod reason;
mod settings;
mod stages;
mod step;
mod tables;
mod unit;
mod zone;

#[cfg(feature = "asset")]
pub use asset::LoadFailed;
pub use clock::{MonsterAiClock, Step};
#[cfg(feature = "debug")]
pub use debug::{MonsterDebug, MonsterDebugPlugin};
pub use events::{
    Answered, Arrived, Attacked, Called, CombatChanged, Damaged, Died, EffectChanged, Emitted, Fault, Halted, Healed,
    Interrupted, Outcome, RuleFired, SkillUsed, Spawned, StateChanged, TargetChanged, WindingUp,
};
pub use formula::{DamageFormula, Strike};
pub use map::Map;
pub use monster_nav::{Cell, Grid, GridError};
pub use orders::{Hit, Order, ResetZone, StartWave};
pub use plugin::MonsterAiPlugin;
pub use reason::Reason;
pub use settings::{MonsterAiSettings, Plane};
pub use stages::act::{MonsterAiApp, RuleInput};
pub use step::{MonsterAiSet, MonsterAiStep, MonsterAiWorld};
pub use tables::{
    DamageKind, Faction, Level, MonsterRef, Origin, Profession, Rank, Section, Slot, Status, Tables, scale_attribute,
};
pub use unit::{
    AiSlots, BattleMove, CallBuffer, CombatState, DesiredVelocity, GameHealth, GameHits, KeepCorpse, Lane,
    LaneDirection, LedgerEntry, LifeState, Manual, MonAttrs, Monster, Motion, Player, Stop, Summon, Unit, UnitId,
};

/// What most games need: `use bevy_monster_ai::prelude::*;`.
pub mod prelude {
    pub use crate::{
        AiSlots, Attacked, BattleMove, CallBuffer, CombatState, Damaged, Died, Faction, Hit, LifeState, Map, MonAttrs,
        Monster, MonsterAiApp, MonsterAiPlugin, MonsterAiSettings, MonsterAiWorld, Order, Plane, Player, Rank, Spawned,
        Tables, Unit,
    };
}
