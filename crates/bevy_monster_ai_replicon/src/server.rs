//! Sending each client its updates.

use std::time::Duration;

use bevy_app::{App, PostUpdate};
use bevy_ecs::prelude::*;
use bevy_monster_ai::net::{MonsterServerFrame, Viewer};
use bevy_replicon::prelude::*;

use bevy_time::{Real, Time};

use crate::{StartAfresh, UpdateMessage};

/// So that a client cannot keep the server busy with asking.
const BETWEEN_STARTS: Duration = Duration::from_secs(1);

pub(crate) fn plugin(app: &mut App) {
    app.configure_sets(PostUpdate, MonsterServerFrame.before(ServerSystems::Send))
        .register_required_components::<AuthorizedClient, FreshStart>()
        .add_systems(PostUpdate, start_afresh.before(MonsterServerFrame))
        .add_systems(PostUpdate, send.after(MonsterServerFrame).before(ServerSystems::Send));
}

#[derive(Component, Default)]
struct FreshStart {
    is_wanted: bool,
    not_before: Duration,
}

fn start_afresh(
    mut requests: MessageReader<FromClient<StartAfresh>>,
    mut clients: Query<(&mut Viewer, &mut FreshStart)>,
    time: Res<Time<Real>>,
) {
    for client in requests.read().filter_map(|request| request.client_id.entity()) {
        clients.get_mut(client).into_iter().for_each(|(_, mut start)| start.is_wanted = true);
    }
    for (mut viewer, mut start) in &mut clients {
        if start.is_wanted && start.not_before <= time.elapsed() {
            *start = FreshStart { is_wanted: false, not_before: time.elapsed() + BETWEEN_STARTS };
            viewer.start_afresh();
        }
    }
}

/// Updates wait in the viewer until its client is authorised.
fn send(
    mut clients: Query<(Entity, &mut Viewer), With<AuthorizedClient>>,
    mut out: MessageWriter<ToClients<UpdateMessage>>,
) {
    for (client, mut viewer) in &mut clients {
        // A changed viewer is to mean one that may see other units.
        for update in viewer.bypass_change_detection().take_updates() {
            out.write(ToClients {
                targets: SendTargets::Single(client.into()),
                message: UpdateMessage(update.to_bytes()),
            });
        }
    }
}
