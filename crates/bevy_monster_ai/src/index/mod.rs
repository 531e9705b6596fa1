//! What is derived from the state. [`rebuild`] makes all of it afresh, and no result depends on how it was built.

mod agenda;
mod areas;
mod bodies;
mod calls;
mod cells;
pub(crate) mod discs;
mod earshot;
mod groups;
mod kinds;
mod layout;
mod maps;
mod rebuild;
mod roster;
mod scene;
mod sight;
mod sightings;

pub(crate) use agenda::{Agenda, Columns, Duty, Output, Pass, Wake};
pub(crate) use areas::{Candidates, OnSide};
pub(crate) use bodies::Bodies;
pub(crate) use calls::{CallIndex, Shout};
pub(crate) use cells::{Cells, bits, sample};
pub(crate) use discs::{Disc, FourDiscs};
pub(crate) use earshot::earshot;
pub(crate) use groups::{GroupIndex, Groups};
pub(crate) use kinds::KindCache;
pub(crate) use layout::Layout;
pub(crate) use maps::Maps;
pub(crate) use rebuild::{describe, describe_new, follow_settings, install, rebuild};
pub use roster::Roster;
pub(crate) use roster::{Presence, RosterEntry, ShrinkingCrowds, SiteRoster, Spot, wake_followers};
pub(crate) use scene::{Actor, Scene, Senses, is_within_leash, rise_of, stop_inside};
pub(crate) use sightings::{Waker, wake_on_sight};
