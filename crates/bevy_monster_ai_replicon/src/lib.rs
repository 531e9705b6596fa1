#![doc = include_str!("../README.md")]
#![cfg(any(feature = "server", feature = "client"))]

#[cfg(feature = "client")]
mod client;
#[cfg(feature = "server")]
mod server;
#[cfg(feature = "server")]
mod visibility;

use bevy_app::{App, Plugin};
use bevy_ecs::prelude::*;
use bevy_monster_ai::{UnitId, net::ZoneUpdate};
use bevy_replicon::prelude::*;
use serde::{Deserialize, Serialize};

/// Carries the updates of each client's [`Viewer`](bevy_monster_ai::net::Viewer) to that client. Add it after `RepliconPlugins`.
/// Like all that registers messages with `bevy_replicon`, it must have the same place among your plugins at both ends.
///
/// A client of another version fails the handshake, and gets `bevy_replicon`'s event `ProtocolMismatch`.
#[derive(Default)]
#[non_exhaustive]
pub struct MonsterRepliconPlugin;

impl MonsterRepliconPlugin {
    /// The plugin.
    pub fn new() -> Self {
        Self
    }
}

impl Plugin for MonsterRepliconPlugin {
    fn build(&self, app: &mut App) {
        app.world_mut().resource_mut::<ProtocolHasher>().add_custom(ZoneUpdate::VERSION);
        // An update names no entity, so it need not wait for replication.
        app.add_server_message::<UpdateMessage>(Channel::Ordered)
            .make_message_independent::<UpdateMessage>()
            .add_client_message::<StartAfresh>(Channel::Ordered)
            .replicate::<OfUnit>();
        #[cfg(feature = "server")]
        app.add_plugins((server::plugin, visibility::plugin));
        #[cfg(feature = "client")]
        app.add_plugins(client::plugin);
    }
}

/// Says which unit your own replicated components are about.
///
/// A unit needs no `Replicated`. If you give it one, to send components of your own, the server adds this, and replicates the entity
/// only to the clients that see the unit. There it is a second entity beside the one that is shown, which
/// [`MonsterClient::entity`](bevy_monster_ai::net::MonsterClient::entity) finds from this id once the client's delay has passed.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OfUnit(pub UnitId);

/// The bytes of an update. `bevy_replicon` would only log one that it could not decode.
#[derive(Message, Serialize, Deserialize)]
struct UpdateMessage(Vec<u8>);

/// A client has lost an update.
#[derive(Message, Serialize, Deserialize)]
struct StartAfresh;
