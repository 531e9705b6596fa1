//! The game's data, checked and compiled: what every unit of a kind shares.

mod attribute;
mod load;
mod lookup;
mod monster;
mod names;
mod rule;
mod set;
mod skill;
mod spawning;

pub use attribute::scale_attribute;
pub(crate) use attribute::{Attr, AttrDef};
pub(crate) use load::{phase, shared_name};
pub use lookup::{Origin, Section};
pub(crate) use monster::{How, MonsterDef, OwnLeash, Whom};
pub use monster::{Profession, Slot};
pub use names::{Faction, Level, MonsterRef, Rank};
pub(crate) use rule::{Rule, RuleId, RuleList};
pub(crate) use set::TableSet;
pub use set::Tables;
pub(crate) use skill::{Amount, Area, EffectDef, Side, SkillDef, SkillEffect, Stacking, Statuses};
pub use skill::{DamageKind, Status};
pub(crate) use spawning::{Idle, Outfit, SpawnDef, SpawnPointDef};
