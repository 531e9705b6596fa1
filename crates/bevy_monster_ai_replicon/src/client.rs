//! Handing the updates that arrive to the client.

use bevy_app::{App, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_monster_ai::net::{MonsterClient, UpdateError, ZoneUpdate};
use bevy_replicon::prelude::*;
use bevy_state::state::OnExit;

use crate::{StartAfresh, UpdateMessage};

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, receive.after(ClientSystems::Receive))
        .add_systems(OnExit(ClientState::Connected), clear.run_if(resource_exists::<MonsterClient>));
}

fn receive(
    mut updates: ResMut<Messages<UpdateMessage>>,
    mut client: Option<ResMut<MonsterClient>>,
    mut requests: MessageWriter<StartAfresh>,
    mut has_asked: Local<bool>,
) {
    for UpdateMessage(bytes) in updates.drain() {
        let Some(client) = &mut client else {
            return log::error!("an update of the monsters is lost: this app has no MonsterClientPlugin");
        };
        match ZoneUpdate::from_bytes(&bytes).and_then(|update| client.receive(update)) {
            Ok(()) => *has_asked = false,
            // Those that were already on their way are of no use.
            Err(UpdateError::OutOfOrder) if *has_asked => {}
            Err(error) => {
                log::warn!("the monsters are sent afresh, because {error}");
                requests.write(StartAfresh);
                *has_asked = true;
            }
        }
    }
}

fn clear(mut client: ResMut<MonsterClient>) {
    client.clear();
}
