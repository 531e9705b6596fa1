#![doc = include_str!("../GUIDE.md")]

mod base;
mod events;
mod game;
mod index;
pub mod net;
mod ops;
mod rules;
mod save;
#[cfg(feature = "simulator")]
#[doc(hidden)]
pub mod simulator;
mod stages;
mod tables;
mod unit;
mod world;

pub use base::{MonsterAiClock, MonsterAiSettings, Plane, Reason, Step, UnitId};
pub use events::list::*;
#[cfg(feature = "debug")]
pub use game::debug::{MonsterDebug, MonsterDebugPlugin};
pub use game::{
    frames::MonsterAiFrame,
    orders::{Hit, Noise, Order, ResetZone, SiteOrder, StartWave},
    plugin::MonsterAiPlugin,
    step::{MonsterAiSet, MonsterAiStep, MonsterAiWorld},
};
pub use index::Roster;
pub use monster_levels::MapObject;
pub use monster_nav::{Body, Cell, Grid, GridError, Moves};
pub use rules::{MonsterAiApp, RuleInput};
pub use save::{Restored, SaveError, Snapshot};
pub use tables::{
    AreaShape, DamageKind, Faction, Footprint, Level, MonsterRef, Origin, Profession, Rank, Section, SkillFacts, Slot,
    Status, Tables, build, input, scale_attribute,
};
pub use unit::{
    AiSlots, Attacks, Awareness, BattleMove, CallBuffer, CastProgress, CombatState, DamageFormula, DesiredVelocity,
    EffectOnUnit, GameHealth, GameHits, KeepCorpse, Lane, LaneDirection, LedgerEntry, LifeState, Manual, MonAttrs,
    Monster, Motion, Outcome, Player, Stop, Strike, Summon, Unit,
};
pub use world::{GroundField, GroundFields, InSite, Map, Site, SiteMap, Terrain};

/// What most games need: `use bevy_monster_ai::prelude::*;`.
pub mod prelude {
    pub use crate::{
        AiSlots, Answered, Arrived, Attacked, Awareness, AwarenessChanged, BattleMove, CallBuffer, Called, Cell,
        CombatChanged, CombatState, DamageKind, Damaged, DesiredVelocity, Died, EffectChanged, Emitted, Faction, Fault,
        GameHealth, GameHits, Halted, Healed, Hit, InSite, Interrupted, LifeState, Map, MonAttrs, Monster,
        MonsterAiApp, MonsterAiPlugin, MonsterAiSettings, MonsterAiWorld, Noise, Order, Plane, Player, Rank, ResetZone,
        RuleFired, Site, SiteMap, SiteOrder, SkillUsed, Spawned, StartWave, StateChanged, Tables, TargetChanged, Unit,
        UnitId, WindingUp,
    };
}
