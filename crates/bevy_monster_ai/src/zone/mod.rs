//! What the stages and the game's orders share: the zone's resources, and every way to change a unit.
//!
//! A stage first decides for all units at once from a read-only [`Scene`], writing only its own components, and then
//! [`Zone`] applies the decisions one at a time in id order.

mod access;
mod agenda;
mod batch;
mod blows;
mod board;
mod cells;
mod combat;
mod effects;
mod health;
mod library;
mod pass;
mod roster;
mod rows;
mod scene;
mod skills;

pub(crate) use access::{Senses, Zone, parent_space};
pub(crate) use agenda::Agenda;
pub(crate) use batch::{Batch, Blow, Mend};
pub(crate) use blows::Victim;
pub(crate) use board::{Board, Shout};
pub(crate) use library::Library;
pub(crate) use pass::{Ask, Change, Out, Pass};
pub use roster::Roster;
pub(crate) use roster::{Presence, Seen};
pub(crate) use rows::{mask, prefetch};
pub(crate) use scene::{Actor, Routes, Scene};
