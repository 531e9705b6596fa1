//! What is derived from the state. [`rebuild`] makes all of it afresh, and no result depends on how it was built.

pub(crate) mod activity;
mod areas;
mod bodies;
mod cells;
mod earshot;
mod groups;
mod kinds;
mod layout;
mod maps;
mod rebuild;
mod roster;
mod scene;
mod sight;
mod tiles;

pub(crate) use activity::{Activities, Activity, Duty, Output, Pass, Wake, Watchers};
pub(crate) use areas::{Candidates, OnSide};
pub(crate) use bodies::{Bodies, Disc, Found};
pub(crate) use cells::{Cells, bits, sample};
pub(crate) use earshot::earshot;
pub(crate) use groups::GroupIndex;
pub(crate) use kinds::KindCache;
pub(crate) use layout::Layout;
pub(crate) use maps::Maps;
pub(crate) use rebuild::{describe, follow_settings, install, rebuild};
pub use roster::Roster;
pub(crate) use roster::{Presence, Seen, SiteRoster, Thinned};
pub(crate) use scene::{Actor, Scene, Senses, is_within_leash, stop_inside};
