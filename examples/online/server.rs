//! Runs the zone, and gives each client a player.

use std::{
    net::{SocketAddr, UdpSocket},
    time::Duration,
};

use bevy::{app::ScheduleRunnerPlugin, log::LogPlugin, prelude::*, state::app::StatesPlugin};
use bevy_monster_ai::{
    net::{MonsterServerPlugin, Viewer},
    prelude::*,
};
use bevy_replicon::prelude::*;
use bevy_replicon_renet::{
    RenetServer,
    netcode::{NetcodeServerTransport, ServerAuthentication, ServerConfig},
};

use crate::{ASSETS, Keys, PROTOCOL, Place, TILE, walking};

/// How far a client is told of units.
pub(crate) const RANGE: f32 = 9.0 * TILE;
const BETWEEN_STRIKES: Duration = Duration::from_millis(400);

#[derive(Component, Default)]
struct NextStrike(Duration);

pub(crate) fn app(address: SocketAddr) -> Result<App> {
    let ai = MonsterAiPlugin::new(Tables::load(format!("{ASSETS}/tables/index.ron"))?)
        .configure(|settings| (settings.scale, settings.solid) = (TILE, true));
    let frames = ScheduleRunnerPlugin::run_loop(Duration::from_secs(1) / 60);
    let mut app = App::new();
    app.add_plugins((MinimalPlugins.set(frames), LogPlugin::default(), StatesPlugin, crate::protocol))
        .add_plugins((ai, MonsterServerPlugin::new()))
        .insert_resource(crate::level()?)
        .add_observer(join)
        .add_observer(leave)
        .add_observer(take_keys)
        .add_systems(Update, (walk, strike).chain());

    let config = ServerConfig {
        current_time: crate::now()?,
        max_clients: 16,
        protocol_id: PROTOCOL,
        public_addresses: vec![address],
        authentication: ServerAuthentication::Unsecure,
    };
    let socket = UdpSocket::bind(address).map_err(|error| format!("cannot listen on {address}: {error}"))?;
    let server = RenetServer::new(crate::connection(&app));
    app.insert_resource(server).insert_resource(NetcodeServerTransport::new(config, socket)?);
    info!("listening on {address}");
    Ok(app)
}

fn join(client: On<Add<AuthorizedClient>>, map: Res<Map>, mut commands: Commands) -> Result {
    let start = map.objects().find(|object| object.kind == "start").ok_or("the level has no start")?.at;
    let player = Player::new().attr("hp_max", 600.0).attr("hp_regen", 10.0);
    let own_part = (Replicated, Place(start.into()), Keys::default(), NextStrike::default());
    let player = commands.spawn((player, Transform::from_translation(start.extend(0.0)), own_part)).id();
    commands.entity(client.entity).insert(Viewer::new(player, RANGE));
    info!("client {} has joined", client.entity);
    Ok(())
}

fn leave(client: On<Remove<Viewer>>, viewers: Query<&Viewer>, mut commands: Commands) -> Result {
    commands.entity(viewers.get(client.entity)?.unit).despawn();
    info!("client {} has left", client.entity);
    Ok(())
}

fn take_keys(keys: On<FromClient<Keys>>, viewers: Query<&Viewer>, mut commands: Commands) {
    if let Some(viewer) = keys.client_id.entity().and_then(|client| viewers.get(client).ok()) {
        commands.entity(viewer.unit).try_insert(keys.message);
    }
}

/// A client chooses only the direction, so it cannot run faster by lying.
fn walk(time: Res<Time>, map: Res<Map>, mut players: Query<(&Keys, &Unit, &mut Transform, &mut Place)>) {
    for (keys, unit, mut at, mut place) in &mut players {
        if let Some(way) = Vec2::from(keys.way).try_normalize() {
            let length = 5.0 * TILE * time.delta_secs();
            let end = walking::slide(&map, at.translation.truncate(), way, length, unit.radius());
            (at.translation, place.0) = (end.extend(0.0), end.into());
        }
    }
}

fn strike(
    time: Res<Time>,
    mut players: Query<(Entity, &Keys, &CombatState, &Transform, &mut NextStrike)>,
    monsters: Query<(Entity, &Transform), With<Monster>>,
    mut commands: Commands,
) {
    for (player, keys, state, at, mut next) in &mut players {
        if !state.is_alive() {
            commands.trigger(Order::revive(player));
        } else if keys.strikes && next.0 <= time.elapsed() {
            next.0 = time.elapsed() + BETWEEN_STRIKES;
            let near = monsters.iter().filter(|(_, other)| other.translation.distance(at.translation) < 2.0 * TILE);
            near.for_each(|(monster, _)| commands.trigger(Hit::new(monster, 20.0).by(player)));
        }
    }
}
