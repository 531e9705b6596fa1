//! The game's data, checked and compiled: what every unit of a kind shares.

mod amount;
mod area;
mod attribute;
mod effect;
mod load;
mod lookup;
mod monster;
mod names;
mod origin;
mod rule;
mod set;
mod skill;
mod spawning;
mod status;

pub(crate) use amount::Amount;
pub(crate) use area::{Area, Side, direction};
pub use area::{AreaShape, Footprint};
pub use attribute::scale_attribute;
pub(crate) use attribute::{Attr, AttrDef};
pub(crate) use effect::{EffectDef, Stacking};
pub(crate) use load::{AREA_FIELDS, area, phase, read_amount, shared_name, time_span};
pub use lookup::{Section, SkillFacts};
pub(crate) use monster::{How, MonsterDef, OwnLeash, Whom};
pub use monster::{Profession, Slot};
pub use names::{Faction, Level, MonsterRef, Rank};
pub use origin::Origin;
pub(crate) use rule::{Author, Rule, RuleBook, RuleId, RuleList};
pub(crate) use set::TableSet;
pub use set::Tables;
pub use skill::DamageKind;
pub(crate) use skill::SkillDef;
pub(crate) use spawning::{Choice, Idle, Outfit, PointSource, SpawnDef, SpawnPointDef, Spawns, WaveDef};
pub(crate) use spawning::{Spread, write_ways};
pub use status::Status;
pub(crate) use status::{Immunities, Statuses};
