//! Showing a zone on clients, over any transport.
//!
//! | File | Job |
//! |---|---|
//! | `view`, `unit_event`, `update` | What is sent. |
//! | `server`, `viewer` | Choosing it for each client. |
//! | `client`, `playback` | Making entities and events of it, at an even pace. |

mod client;
mod playback;
mod server;
mod unit_event;
mod update;
mod view;
mod viewer;

pub use client::{MonsterClient, MonsterClientPlugin};
pub use server::{MonsterServerFrame, MonsterServerPlugin};
pub use unit_event::{SentReason, UnitEvent};
pub use update::{UpdateError, ZoneUpdate};
pub use view::{CastView, FieldView, Identity, UnitView};
pub use viewer::Viewer;
