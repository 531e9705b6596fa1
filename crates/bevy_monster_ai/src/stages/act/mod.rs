//! Act: casts land, rules fire and attacks are made. None of it hurts anyone until the death stage.

mod attacks;
mod casts;
mod retreats;
mod rules;

pub(crate) use attacks::{make_attacks, queue_attacks};
pub(crate) use casts::{find_ended_casts, finish_casts};
pub(crate) use retreats::{end_retreats, find_ended_retreats};
pub(crate) use rules::{carry_out_rules, judge_rules};
