//! The only code that changes a unit's health, life, target or effects, or puts it somewhere, for the AI and the game
//! alike.
//!
//! [`Units`] lends one unit at a time, and wakes it. An operation is a method of the narrowest loan that it can do with: [`Legs`]
//! to move the unit, an [`Edit`] to change its fight and its effects, or its [`Life`]. What concerns several units is a method of
//! [`Units`], and what also needs the damage formula is a method of [`Skills`].
//! The few passes that write every unit's own effects or ledger are systems here too.

mod attacks;
mod auras;
mod batch;
mod build;
mod damage;
mod delays;
pub(crate) mod effects;
mod fields;
mod groups;
mod health;
mod holds;
mod insert;
mod layouts;
mod legs;
mod life;
mod losses;
mod occurrences;
mod pauses;
mod postpone;
mod refit;
mod renames;
mod reshape;
mod safety_net;
mod searches;
mod sides;
mod sites;
mod skills;
mod states;
mod summons;
pub(crate) mod targets;
mod units;
mod wards;

pub(crate) use attacks::choose_kind;
pub(crate) use auras::{Holds, change_held_effects, renew_holds, spread_auras};
pub(crate) use batch::{Batch, PendingDamage, PendingEffect, PendingHeal};
pub(crate) use build::{build, find_masters, install, take_tables, without_building};
pub(crate) use fields::expire_fields;
pub(crate) use health::land_batch;
pub(crate) use insert::{set, set_all};
pub(crate) use layouts::{CurrentLevel, add_spawn_point, follow_layouts, follow_level, remove_spawn_point};
pub(crate) use legs::Legs;
pub(crate) use legs::{parent_space, parent_space_in};
pub(crate) use life::Life;
pub(crate) use losses::drop_lost_enemies;
pub(crate) use occurrences::tell_triggers;
pub(crate) use refit::refit_on_map;
pub(crate) use safety_net::{SpareClock, put_back_resources};
pub(crate) use searches::spread_noises;
pub(crate) use sites::{follow_in_site, follow_pause, open_site, renew, site_for, spawn_in};
pub(crate) use skills::Skills;
pub(crate) use units::{Edit, Units};
