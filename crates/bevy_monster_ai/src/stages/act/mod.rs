//! Act: casts land, rules fire and attacks are made. None of it hurts anyone until the death stage.

mod attacks;
mod conditions;
mod custom;
mod rules;

pub(crate) use attacks::make_attacks;
pub use custom::{MonsterAiApp, RuleInput};
pub(crate) use custom::{Registry, ask_custom_conditions};
pub(crate) use rules::{finish_casts, run_rules};
