//! Sending each client its updates.

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_monster_ai::net::{MonsterServerFrame, Viewer};
use bevy_replicon::prelude::*;

use crate::UpdateMessage;

pub(crate) fn plugin(app: &mut App) {
    app.configure_sets(PostUpdate, MonsterServerFrame.before(ServerSystems::Send))
        .add_systems(PostUpdate, send.after(MonsterServerFrame).before(ServerSystems::Send));
}

/// Updates wait in the viewer until its client is authorised.
fn send(
    mut clients: Query<(Entity, &mut Viewer), With<AuthorizedClient>>,
    mut out: MessageWriter<ToClients<UpdateMessage>>,
) {
    for (client, mut viewer) in &mut clients {
        // A changed viewer is to mean one that may see other units.
        for update in viewer.bypass_change_detection().take_updates() {
            out.write(ToClients { targets: SendTargets::Single(client.into()), message: UpdateMessage(update) });
        }
    }
}
