//! The monsters of a good online RPG, as a Bevy plugin. They spawn from RON tables, scale by level and rank, choose
//! targets, call for help, use skills, walk round walls, give up, die and return.
//!
//! # A whole fight
//!
//! ```
//! # use {bevy_app::prelude::*, bevy_ecs::prelude::*, bevy_transform::prelude::*};
//! use bevy_monster_ai::prelude::*;
//!
//! let tables = Tables::parse(
//!     r#"(monsters: [(id: 1, name: "wolf", aggressive: false, attrs: {"hp_max": 40, "ap": 4}, ai: ["call any", "answer any"])])"#,
//! )?;
//! let mut app = App::new();
//! app.add_plugins(MonsterAiPlugin::new(tables));
//!
//! let world = app.world_mut();
//! let player = world.spawn(Player::new().attr("hp_max", 500.0)).id();
//! let leader = world.spawn((Monster::new("wolf").level(3).rank(Rank::Elite), Transform::from_xyz(6.0, 0.0, 0.0))).id();
//! let cub = world.spawn((Monster::new("wolf"), Transform::from_xyz(7.0, 2.0, 0.0))).id();
//!
//! // The player strikes the leader, which runs over to bite and calls the cub.
//! world.trigger(Hit::new(leader, 25.0).by(player));
//! for _ in 0..10 {
//!     world.step_monster_ai();
//! }
//! assert_eq!(world.get::<MonAttrs>(leader).unwrap().hp(), 40.0 * 3.0 * 3.0 - 25.0);
//! assert_eq!(world.get::<CombatState>(cub).unwrap().target(), Some(player));
//! assert!(world.get::<MonAttrs>(player).unwrap().hp() < 500.0);
//! # Ok::<(), bevy_monster_ai::input::LoadError>(())
//! ```
//!
//! In a game, frames run the steps, and `MonsterAiPlugin::from_assets` loads the tables and reloads them.
//!
//! # Concepts
//!
//! - **[`Tables`]** hold the monsters, attributes, ranks, factions, skills, effects, spawn points and waves. They
//!   come from RON files, or from Rust by [`build`].
//! - A **unit** is an entity with a [`Monster`], a [`Player`] or just a [`Faction`]. Its state is in [`Unit`],
//!   [`MonAttrs`], [`CombatState`], [`BattleMove`], [`AiSlots`] and [`CallBuffer`].
//! - Monsters decide once a **step**, 500 ms on the plugin's own clock, in the stages of [`MonsterAiSet`]. Between steps
//!   each `Transform` glides along its **leg**.
//! - Once a **cycle**, 2 s, a monster that has been hurt calls and one that has not answers, as its **slots** say. Its
//!   **ledger** records who hurt it.
//! - A [`Snapshot`] saves the whole zone in any frame, and restores it exactly.
//! - A [`Site`] is one more level, floor or copy of a dungeon, with a map and spawn points of its own.
//! - [`net`] shows a server's zone on its clients, over any transport.
//! - A [`Map`] is optional, and comes from text, Tiled, LDtk or a 3D level. [`MonsterAiSettings`] has the plane, the scale, the seed and every part of the leash.
//!
//! # Giving orders and reacting
//!
//! Trigger a [`Hit`] or an [`Order`] in any frame. All that happens comes back as observer events, such as [`Spawned`],
//! [`Attacked`], [`Damaged`] and [`Died`], and every change of state or target carries its [`Reason`].
//!
//! ```
//! # use {bevy_app::prelude::*, bevy_ecs::prelude::*};
//! # use bevy_monster_ai::prelude::*;
//! # let mut app = App::new();
//! # app.add_plugins(MonsterAiPlugin::new(Tables::parse(r#"(monsters: [(id: 1, name: "wolf")])"#).unwrap()));
//! #[derive(Component)]
//! struct Gold(u32);
//!
//! app.add_observer(|died: On<Died>, mut purses: Query<&mut Gold>| {
//!     if let Some(mut gold) = died.killer.and_then(|killer| purses.get_mut(killer).ok()) {
//!         gold.0 += 10 * died.unit.level().get();
//!     }
//! });
//!
//! let world = app.world_mut();
//! let (player, wolf) = (world.spawn((Faction::HEROES, Gold(0))).id(), world.spawn(Monster::new("wolf").level(2)).id());
//! world.commands().trigger(Order::kill(wolf).by(player));
//! world.flush();
//! assert_eq!(world.get::<Gold>(player).unwrap().0, 20);
//! ```
//!
//! # Keeping parts for your game
//!
//! | To keep your own | Use |
//! |---|---|
//! | health | [`GameHealth`] |
//! | projectiles | [`GameHits`] |
//! | physics | [`DesiredVelocity`] |
//! | damage formula | [`DamageFormula`] |
//! | conditions and actions in rules | [`MonsterAiApp`] |
//! | loop | [`MonsterAiWorld::step_monster_ai`] |
//!
//! # Features
//!
//! | Feature | Adds |
//! |---|---|
//! | `asset` (default) | tables and maps through the asset server, with hot reload |
//! | `reflect` | components and settings for inspectors |
//! | `parallel` | large zones on Bevy's compute task pool |
//! | `debug` | `MonsterDebugPlugin`, which draws ranges, routes, targets and reasons |
//!
//! # When something is wrong
//!
//! Nothing that a game or a file can do panics. What the plugin has to ignore is logged and fires a [`Fault`].
//! [`BattleMove::motion`] says why a monster stands still, and [`CombatState::reason`] why it last changed its mind. If
//! monsters crawl or see nothing in a 2D game, set [`MonsterAiSettings::scale`] to your pixels for each table unit.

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
