//! What a stage hands to the next.

mod batch;
mod call_index;
mod pass;
mod rows;

pub(crate) use batch::{Batch, PendingDamage, PendingEffect, PendingHeal};
pub(crate) use call_index::{CallIndex, Shout};
pub(crate) use pass::{Ask, Change, Out, Pass};
pub(crate) use rows::{mask, prefetch};
