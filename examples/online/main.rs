//! A server with no window, and clients with one: `cargo online server`, then `cargo online client` for each player.
//!
//! `bevy_replicon` carries the monsters over UDP. The players are the game's own part: a client sends its keys, and the server
//! moves the player and reports its hits.

mod client;
mod server;
#[path = "../arena/walking.rs"]
mod walking;

use std::{
    net::SocketAddr,
    time::{Duration, SystemTime},
};

use bevy::prelude::*;
use bevy_monster_ai::prelude::*;
use bevy_monster_ai_replicon::MonsterRepliconPlugin;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::{RenetChannelsExt, RepliconRenetPlugins, renet::ConnectionConfig};
use clap::{Parser, ValueEnum};
use serde::{Deserialize, Serialize};

/// Pixels for each tile, and so for each unit of distance in the tables.
const TILE: f32 = 36.0;
const ASSETS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assets");
/// Tells this game's packets from those of others.
const PROTOCOL: u64 = 0x6d6f_6e73;

/// Play on a server with others.
#[derive(Parser)]
struct Args {
    end: End,
    /// Where the server listens. It lets anybody in, so open it only to a network that you trust
    #[arg(long, default_value = "127.0.0.1:5757")]
    address: SocketAddr,
}

#[derive(Clone, ValueEnum)]
enum End {
    Server,
    Client,
}

/// All that a client can say.
#[derive(Event, Component, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
struct Keys {
    way: [f32; 2],
    strikes: bool,
}

/// Where a player is. The plugin tells of that once a step, and a player wants to see it in every frame.
#[derive(Component, PartialEq, Serialize, Deserialize)]
struct Place([f32; 2]);

fn main() -> Result<AppExit> {
    let Args { end, address } = Args::parse();
    let mut app = match end {
        End::Server => server::app(address)?,
        End::Client => client::app(address)?,
    };
    Ok(app.run())
}

/// The same at both ends.
fn protocol(app: &mut App) {
    app.add_plugins((RepliconPlugins, RepliconRenetPlugins, MonsterRepliconPlugin::new()))
        .add_client_event::<Keys>(Channel::Ordered)
        .replicate::<Place>();
}

fn connection(app: &App) -> ConnectionConfig {
    let channels = app.world().resource::<RepliconChannels>();
    ConnectionConfig {
        server_channels_config: channels.server_configs(),
        client_channels_config: channels.client_configs(),
        ..default()
    }
}

/// Each end reads the level from its own disk.
fn level() -> Result<Map> {
    Ok(Map::load(format!("{ASSETS}/levels/manor.tmx"), Plane::Xy)?.placed(Vec2::ZERO, TILE)?)
}

fn now() -> Result<Duration> {
    Ok(SystemTime::UNIX_EPOCH.elapsed()?)
}
