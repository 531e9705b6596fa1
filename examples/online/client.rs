//! Draws what the server tells of, and sends it the keys. It has no tables and no AI.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};

use bevy::prelude::*;
use bevy_monster_ai::{
    Manual,
    net::{MonsterClient, MonsterClientPlugin, UnitView},
    prelude::*,
};
use bevy_monster_ai_replicon::OfUnit;
use bevy_replicon::prelude::*;
use bevy_replicon_renet::{
    RenetClient,
    netcode::{ClientAuthentication, NetcodeClientTransport},
};

use crate::{Keys, PROTOCOL, Place, TILE, server::RANGE, walking};

/// A child of a unit.
#[derive(Component)]
struct HealthBar;

/// A number that rises and is gone after this many seconds.
#[derive(Component)]
struct Rising(f32);

pub(crate) fn app(address: SocketAddr) -> Result<App> {
    let window = Window { title: format!("online: {address}"), resolution: (1100, 640).into(), ..default() };
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin { primary_window: Some(window), ..default() }))
        .add_plugins((crate::protocol, MonsterClientPlugin::default()))
        .insert_resource(ClearColor(Color::srgb(0.06, 0.06, 0.08)))
        .insert_resource(crate::level()?)
        .add_systems(Startup, draw_level)
        .add_systems(Update, (send_keys.run_if(in_state(ClientState::Connected)), place_players, show_health))
        .add_systems(Update, (raise_numbers, show_status, draw_range))
        .add_observer(draw_unit)
        .add_observer(draw_damage);

    let now = crate::now()?;
    let (client_id, protocol_id) = (now.as_micros() as u64, PROTOCOL);
    let authentication =
        ClientAuthentication::Unsecure { client_id, protocol_id, server_addr: address, user_data: None };
    let transport = NetcodeClientTransport::new(now, authentication, UdpSocket::bind((own_ip(address.ip()), 0))?)?;
    let client = RenetClient::new(crate::connection(&app));
    app.insert_resource(client).insert_resource(transport);
    Ok(app)
}

fn send_keys(keys: Res<ButtonInput<KeyCode>>, mut sent: Local<Keys>, mut commands: Commands) {
    let now =
        Keys { way: walking::way(&keys).unwrap_or_default().into(), strikes: walking::is_down(&keys, KeyCode::Space) };
    if std::mem::replace(&mut *sent, now) != now {
        commands.client_trigger(now);
    }
}

fn place_players(client: Res<MonsterClient>, places: Query<(&OfUnit, &Place)>, mut shown: Query<&mut Transform>) {
    for (unit, place) in &places {
        if let Some(mut at) = client.entity(unit.0).and_then(|entity| shown.get_mut(entity).ok()) {
            at.translation = Vec2::from(place.0).extend(1.0);
        }
    }
}

fn draw_level(map: Res<Map>, mut commands: Commands) {
    commands.spawn((Camera2d, Transform::from_translation((map.size().as_vec2() * TILE / 2.0).extend(0.0))));
    commands.spawn((Text::default(), TextFont::from_font_size(15.0), Node { margin: px(6).all(), ..default() }));
    for cell in (0..map.size().y as i32).flat_map(|y| (0..map.size().x as i32).map(move |x| ivec2(x, y))) {
        let color =
            if map.get(cell) == Cell::Wall { Color::srgb(0.42, 0.4, 0.45) } else { Color::srgb(0.17, 0.15, 0.14) };
        let at = Transform::from_translation(map.center(cell).extend(-1.0));
        commands.spawn((Sprite::from_color(color, Vec2::splat(TILE - 1.0)), at));
    }
}

fn draw_unit(spawned: On<Spawned>, client: Res<MonsterClient>, mut commands: Commands) {
    let (unit, mut entity) = (&spawned.unit, commands.entity(spawned.entity));
    let (color, name) = match unit.entry() {
        Some(entry) => (Color::hsl(entry as f32 * 67.0 % 360.0, 0.6, 0.55), unit.title()),
        None if client.own_unit() == Some(spawned.entity) => (Color::WHITE, "you"),
        None => (Color::srgb(0.4, 0.7, 1.0), "friend"),
    };
    if unit.entry().is_none() {
        // `place_players` moves it.
        entity.insert(Manual);
    }
    let above = |pixels| Transform::from_xyz(0.0, unit.radius() + pixels, 2.0);
    entity
        .insert(Sprite::from_color(color, Vec2::splat(1.7 * unit.radius())))
        .with_child((HealthBar, Sprite::from_color(Color::srgb(0.3, 0.9, 0.3), vec2(TILE, 3.0)), above(2.0)))
        .with_child((Text2d::new(name), TextFont::from_font_size(11.0), above(12.0)));
}

fn show_health(
    mut units: Query<(&UnitView, &mut Sprite)>,
    mut bars: Query<(&ChildOf, &mut Transform), With<HealthBar>>,
) -> Result {
    for (unit, mut bar) in &mut bars {
        let (view, mut body) = units.get_mut(unit.parent())?;
        bar.scale.x = view.hp / view.hp_max;
        body.color.set_alpha(if view.hp > 0.0 { 1.0 } else { 0.2 });
    }
    Ok(())
}

fn draw_damage(damaged: On<Damaged>, units: Query<&Transform>, mut commands: Commands) -> Result {
    let at = Transform::from_translation(units.get(damaged.entity)?.translation.with_z(5.0));
    let look = (TextFont::from_font_size(16.0), TextColor(Color::srgb(1.0, 0.8, 0.2)));
    commands.spawn((Text2d::new(format!("{:.0}", damaged.amount)), look, at, Rising(1.0)));
    Ok(())
}

fn raise_numbers(time: Res<Time>, mut numbers: Query<(Entity, &mut Rising, &mut Transform)>, mut commands: Commands) {
    for (number, mut left, mut at) in &mut numbers {
        left.0 -= time.delta_secs();
        at.translation.y += TILE * time.delta_secs();
        if left.0 < 0.0 {
            commands.entity(number).despawn();
        }
    }
}

fn show_status(state: Res<State<ClientState>>, units: Query<&UnitView>, mut text: Single<&mut Text>) {
    text.0 = match state.get() {
        ClientState::Connected => format!("WASD moves, Space strikes. The server tells of {} units.", units.count()),
        ClientState::Connecting => "Connecting. Is `cargo online server` running?".into(),
        ClientState::Disconnected => "Not connected.".into(),
    };
}

fn draw_range(client: Res<MonsterClient>, units: Query<&Transform>, mut gizmos: Gizmos) {
    if let Some(at) = client.own_unit().and_then(|own| units.get(own).ok()) {
        gizmos.circle_2d(at.translation.truncate(), RANGE, Color::srgba(1.0, 1.0, 1.0, 0.2)).resolution(96);
    }
}

/// Where to bind, to reach a server.
fn own_ip(server: IpAddr) -> IpAddr {
    match server {
        _ if server.is_loopback() => server,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    }
}

#[test]
fn it_binds_in_the_family_of_the_server() {
    for (server, own) in [("2001:db8::1", "::"), ("192.0.2.1", "0.0.0.0"), ("::1", "::1")] {
        assert_eq!(own_ip(server.parse().unwrap()).to_string(), own);
    }
}
