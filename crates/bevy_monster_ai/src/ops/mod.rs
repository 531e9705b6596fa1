//! Every way to change a unit.

mod damage;
mod effects;
mod health;
mod skills;
mod targets;
mod units;

pub(crate) use damage::Victim;
pub(crate) use units::{Senses, UnitMutItem, Zone, parent_space};
