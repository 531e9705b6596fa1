//! Showing a zone on clients, over any transport.
//!
//! The server has the [`MonsterServerPlugin`] beside the AI, and a [`Viewer`] for each client. A client has the
//! [`MonsterClientPlugin`] in place of the AI, and needs no tables. In every frame, take each viewer's [`ZoneUpdate`]s,
//! carry them over a reliable, ordered channel, and hand them to that client's [`MonsterClient`]. Each unit in view is
//! then an entity with a [`UnitView`] and a `Transform`, and the server's events fire on it.
//!
//! ```
//! # use bevy_app::prelude::*;
//! use bevy_monster_ai::{net::*, prelude::*};
//!
//! # let tables = Tables::parse(r#"(monsters: [(id: 1, name: "wolf")], spawn_points: [(monster: "wolf", at: (6, 0))])"#)?;
//! let [mut server, mut client] = [App::new(), App::new()];
//! server.add_plugins((MonsterAiPlugin::new(tables), MonsterServerPlugin::new()));
//! client.add_plugins((bevy_time::TimePlugin, MonsterClientPlugin::default()));
//!
//! let player = server.world_mut().spawn(Player::new()).id();
//! server.world_mut().entity_mut(player).insert(Viewer::new(player, 40.0));
//! server.step_monster_ai();
//!
//! for update in server.world_mut().get_mut::<Viewer>(player).unwrap().take_updates() {
//!     let bytes = update.to_bytes();
//!     client.world_mut().resource_mut::<MonsterClient>().receive(ZoneUpdate::from_bytes(&bytes)?)?;
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Nothing goes the other way: send your players' input yourself, check it on the server, and trigger the hit there.

// `view`, `unit_event` and `update` are what is sent; `server` and `viewer` choose it for each client; `client` and
// `playback` make entities and events of it, at an even pace.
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
