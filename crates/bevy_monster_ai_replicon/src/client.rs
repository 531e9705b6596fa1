//! Handing the updates that arrive to the client.

use bevy_app::{App, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_monster_ai::net::MonsterClient;
use bevy_replicon::prelude::*;
use bevy_state::state::OnExit;

use crate::UpdateMessage;

pub(crate) fn plugin(app: &mut App) {
    app.add_systems(PreUpdate, receive.after(ClientSystems::Receive))
        .add_systems(OnExit(ClientState::Connected), clear.run_if(resource_exists::<MonsterClient>));
}

fn receive(mut updates: ResMut<Messages<UpdateMessage>>, mut client: Option<ResMut<MonsterClient>>) {
    for UpdateMessage(update) in updates.drain() {
        match client.as_mut().map(|client| client.receive(update)) {
            Some(Ok(())) => {}
            Some(Err(error)) => log::error!("an update of the monsters is lost: {error}"),
            None => log::error!("an update of the monsters is lost: this app has no MonsterClientPlugin"),
        }
    }
}

fn clear(mut client: ResMut<MonsterClient>) {
    client.clear();
}
