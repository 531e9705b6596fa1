#![doc = include_str!("../GUIDE.md")]

mod apply_orders;
#[cfg(feature = "asset")]
mod asset;
pub mod build;
#[cfg(feature = "debug")]
mod debug;
mod delivery;
mod dice;
mod events;
mod formula;
mod frames;
mod glide;
mod index;
pub mod input;
mod levels;
mod map;
mod markers;
pub mod net;
mod ops;
mod orders;
mod plugin;
mod points;
mod reason;
#[cfg(feature = "reflect")]
mod reflection;
mod rules;
mod safety_net;
mod save;
mod scratch;
mod settings;
mod site;
mod stages;
mod step;
mod tables;
mod terrain;
mod unit;
mod zone;

#[cfg(feature = "debug")]
pub use debug::{MonsterDebug, MonsterDebugPlugin};
pub use events::{
    Answered, Arrived, Attacked, AwarenessChanged, Called, CombatChanged, Damaged, Died, Displaced, EffectChanged,
    Emitted, Fault, FieldChanged, Halted, Healed, Interrupted, LoadFailed, Outcome, Refused, RuleFired, SkillUsed,
    SkillWithheld, Spawned, StateChanged, TargetChanged, Transformed, WindingUp,
};
pub use formula::{DamageFormula, Strike};
pub use frames::MonsterAiFrame;
pub use index::Roster;
pub use levels::MapObject;
pub use map::Map;
pub use monster_nav::{Body, Cell, Grid, GridError, Moves};
pub use orders::{Hit, Noise, Order, ResetZone, SiteOrder, StartWave};
pub use plugin::MonsterAiPlugin;
pub use reason::Reason;
pub use rules::{MonsterAiApp, RuleInput};
pub use save::{Restored, SaveError, Snapshot};
pub use settings::{MonsterAiSettings, Plane};
pub use site::{InSite, Site, SiteMap};
#[doc(hidden)]
pub use stages::spawn::spread;
pub use step::{MonsterAiSet, MonsterAiStep, MonsterAiWorld};
pub use tables::{
    AreaShape, DamageKind, Faction, Footprint, Level, MonsterRef, Origin, Profession, Rank, Section, SkillFacts, Slot,
    Status, Tables, scale_attribute,
};
pub use terrain::Terrain;
pub use unit::{
    AiSlots, Attacks, Awareness, BattleMove, CallBuffer, CastProgress, CombatState, DesiredVelocity, EffectOnUnit,
    GameHealth, GameHits, KeepCorpse, Lane, LaneDirection, LedgerEntry, LifeState, Manual, MonAttrs, Monster,
    MonsterChoice, Motion, Player, Stop, Summon, Unit, UnitId,
};
pub use zone::{GroundField, GroundFields, MonsterAiClock, Step};

/// Keeps the extension traits from being implemented elsewhere, so that they can grow.
mod sealed {
    pub trait Sealed {}

    impl Sealed for bevy_app::App {}
    impl Sealed for bevy_ecs::world::World {}
}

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
