//! A server and its clients, joined by the test helpers of `bevy_replicon`.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_monster_ai::{net::*, prelude::*};
use bevy_monster_ai_replicon::{MonsterRepliconPlugin, OfUnit};
use bevy_replicon::{
    prelude::*,
    test_app::{ServerTestAppExt, TestClientEntity},
};
use bevy_state::app::StatesPlugin;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use glam::Vec2;
use serde::{Deserialize, Serialize};

const FRAME: Duration = Duration::from_millis(20);
const TABLES: &str = r#"(
    effects: [(name: "veil", statuses: Hidden)],
    skills: [(name: "slam", range: 5, cast_time: 1, cooldown: 9, effects: Damage(7))],
    monsters: [
        (id: 1, name: "wolf", move_speed: 4, view_range: 30),
        (id: 2, name: "ogre", skills: "slam"),
        (id: 3, name: "statue", aggressive: false),
    ],
)"#;

/// A component of the game's own.
#[derive(Component, Serialize, Deserialize)]
struct Secret;

#[derive(Resource, Default)]
struct Heard(Vec<String>);

fn app<M>(plugins: impl bevy_app::Plugins<M>) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))))
        .add_plugins((plugins, MonsterRepliconPlugin::new()))
        .replicate::<Secret>()
        .insert_resource(TimeUpdateStrategy::ManualDuration(FRAME))
        .init_resource::<Heard>()
        .add_observer(|it: On<Spawned>, mut heard: ResMut<Heard>| heard.0.push(format!("{} spawns", it.unit.name())))
        .add_observer(|it: On<WindingUp>, mut heard: ResMut<Heard>| heard.0.push(format!("casts {:?}", it.skill)))
        .add_observer(|it: On<Damaged>, mut heard: ResMut<Heard>| heard.0.push(format!("takes {}", it.amount)))
        .add_observer(|it: On<Died>, mut heard: ResMut<Heard>| heard.0.push(format!("{} dies", it.unit.name())))
        .finish();
    app
}

struct Game {
    server: App,
    clients: Vec<App>,
}

impl Game {
    fn new() -> Self {
        let server = app((MonsterAiPlugin::new(Tables::parse(TABLES).unwrap()), MonsterServerPlugin::new()));
        Self { server, clients: Vec::new() }
    }

    fn spawn(&mut self, unit: impl Bundle, x: f32, y: f32) -> Entity {
        self.server.world_mut().spawn((unit, Transform::from_xyz(x, y, 0.0))).id()
    }

    /// Connects a client, whose new player sees 20 units.
    fn join(&mut self, x: f32, y: f32) -> Entity {
        let (mut client, player) = (app(MonsterClientPlugin::default()), self.spawn(Player::new(), x, y));
        self.server.connect_client(&mut client);
        let connection = **client.world().resource::<TestClientEntity>();
        self.server.world_mut().entity_mut(connection).insert(Viewer::new(player, 20.0));
        self.clients.push(client);
        player
    }

    fn frame(&mut self, packets_arrive: bool) {
        self.server.update();
        for client in &mut self.clients {
            if packets_arrive {
                self.server.exchange_with_client(client);
            }
            client.update();
        }
    }

    fn play(&mut self, frames: u32) {
        (0..frames).for_each(|_| self.frame(true));
    }

    fn id(&self, unit: Entity) -> UnitId {
        self.server.world().get::<Unit>(unit).unwrap().id()
    }

    fn shown(&self, client: usize, unit: Entity) -> Option<EntityRef<'_>> {
        let world = self.clients[client].world();
        Some(world.entity(world.resource::<MonsterClient>().entity(self.id(unit))?))
    }

    /// The units of which a client has the game's own component.
    fn secrets(&mut self, client: usize) -> Vec<Option<UnitId>> {
        let world = self.clients[client].world_mut();
        world.query_filtered::<Option<&OfUnit>, With<Secret>>().iter(world).map(|unit| Some(unit?.0)).collect()
    }
}

fn place(unit: EntityRef) -> Vec2 {
    unit.get::<Transform>().unwrap().translation.truncate()
}

#[test]
fn a_monster_rounds_a_wall_as_on_the_server_with_no_jump_when_updates_are_late_or_bunched() {
    let on_time = |_| true;
    let up_to_200_ms_late = |frame| frame % 11 == 0;
    let bunched = |frame| frame % 60 == 0;
    for packets_arrive in [on_time, up_to_200_ms_late, bunched] as [fn(u32) -> bool; 3] {
        let mut game = Game::new();
        let map = Map::from_fn(20, 20, |cell| if cell.x == 10 && cell.y < 16 { Cell::Wall } else { Cell::Free });
        game.server.insert_resource(map.unwrap());
        let (player, wolf) = (game.join(14.5, 10.5), game.spawn(Monster::new("wolf"), 5.5, 10.5));
        game.server.world_mut().trigger(Order::set_target(wolf, player));
        let (mut walked, mut shown) = (Vec::new(), Vec::new());
        for frame in 0..450 {
            game.frame(packets_arrive(frame));
            walked.push(place(game.server.world().entity(wolf)));
            shown.extend(game.shown(0, wolf).map(place));
        }

        let (stride, map) = (4.0 * FRAME.as_secs_f32(), game.server.world().resource::<Map>());
        assert!(shown.windows(2).all(|pair| pair[0].distance(pair[1]) < 1.6 * stride && map.sees(pair[0], pair[1])));
        assert!(shown.iter().all(|at| walked.iter().any(|other| other.distance(*at) < stride)));
        assert!(shown.last() == walked.last() && walked[449].x > 11.0);
    }
}

#[test]
fn spawns_casts_hits_and_deaths_reach_each_client_once() {
    let mut game = Game::new();
    let (player, _) = (game.join(0.0, 0.0), game.join(-9.0, 0.0));
    game.play(30);
    game.clients.iter_mut().for_each(|client| _ = client.insert_resource(Heard::default()));
    let ogre = game.spawn(Monster::new("ogre"), 4.0, 0.0);
    game.play(100);
    game.server.world_mut().trigger(Hit::new(ogre, 500.0).by(player));
    game.play(30);

    let on_the_server = &game.server.world().resource::<Heard>().0;
    assert!(game.clients.iter().all(|client| client.world().resource::<Heard>().0 == *on_the_server));
    for line in ["ogre spawns", "casts Some(\"slam\")", "takes 7", "ogre dies"] {
        assert_eq!(on_the_server.iter().filter(|it| *it == line).count(), 1, "{line}: {on_the_server:?}");
    }
}

#[test]
fn a_late_joiner_sees_the_fight_as_it_stands_and_one_who_leaves_sees_nothing() {
    let mut game = Game::new();
    let (first, statue) = (game.join(0.0, 0.0), game.spawn(Monster::new("statue"), 1.0, 0.0));
    game.server.world_mut().trigger(Hit::new(statue, 30.0).by(first));
    game.play(100);
    game.join(0.0, 5.0);
    game.play(20);
    let view = game.shown(1, statue).unwrap().get::<UnitView>().unwrap().clone();
    assert_eq!((view.hp, view.target), (70.0, Some(game.id(first))));

    game.server.disconnect_client(&mut game.clients[1]);
    assert!(game.shown(1, statue).is_none() && game.shown(0, statue).is_some());
}

#[test]
fn nothing_is_sent_of_the_distant_the_hidden_or_those_of_another_site() {
    let mut game = Game::new();
    let cellar = game.server.world_mut().spawn(Site::new("cellar")).id();
    let statue = || (Monster::new("statue"), Replicated, Secret);
    let (near, far) = (game.spawn(statue(), 5.0, 0.0), game.spawn(statue(), 50.0, 0.0));
    let player = game.join(0.0, 0.0);
    let below = game.spawn((statue(), InSite(cellar)), 3.0, 0.0);
    let lurker = game.spawn((Monster::new("statue").effect("veil"), Replicated, Secret), 4.0, 0.0);
    let seen = |game: &Game| [near, far, lurker, below].map(|unit| game.shown(0, unit).is_some());
    for _ in 0..50 {
        game.frame(true);
        assert!(game.secrets(0).iter().all(|&unit| unit == Some(game.id(near))));
    }
    assert_eq!((seen(&game), game.secrets(0).len()), ([true, false, false, false], 1));

    game.server.world_mut().entity_mut(player).insert(InSite(cellar));
    game.play(50);
    assert_eq!((seen(&game), game.secrets(0)), ([false, false, false, true], vec![Some(game.id(below))]));
    assert_eq!(game.clients[0].world().resource::<MonsterClient>().site(), Some("cellar"));
}

#[test]
fn a_client_cannot_send_a_hit_or_an_order() {
    let mut game = Game::new();
    let (player, statue) = (game.join(0.0, 0.0), game.spawn(Monster::new("statue"), 1.0, 0.0));
    game.play(50);
    let (shown, own) = (game.shown(0, statue).unwrap().id(), game.shown(0, player).unwrap().id());
    game.clients[0].world_mut().trigger(Hit::new(shown, 30.0).by(own));
    game.clients[0].world_mut().trigger(Order::kill(shown));
    game.play(50);
    assert_eq!(game.server.world().get::<MonAttrs>(statue).unwrap().hp(), 100.0);

    let mut plain = App::new();
    plain.add_plugins((TimePlugin, StatesPlugin, RepliconPlugins));
    let channels = |app: &App| app.world().resource::<RepliconChannels>().client_channels().len();
    assert_eq!(channels(&game.server), channels(&plain) + 1, "all that a client can send is a request to start afresh");
}

#[test]
fn a_client_whose_update_is_damaged_or_lost_is_started_afresh() {
    for is_damaged in [true, false] {
        let mut game = Game::new();
        let (_, statue) = (game.join(0.0, 0.0), game.spawn(Monster::new("statue"), 5.0, 0.0));
        game.play(60);
        game.server.world_mut().trigger(Hit::new(statue, 30.0));
        game.server.update();
        let mut messages = game.server.world_mut().resource_mut::<ServerMessages>();
        let sent = Vec::from_iter(messages.drain_sent());
        for (client, channel, bytes) in sent.into_iter().filter(|_| is_damaged) {
            let mut bytes = bytes.to_vec();
            *bytes.last_mut().unwrap() ^= 1;
            messages.send(client, channel, bytes);
        }
        game.play(80);
        assert_eq!(game.shown(0, statue).unwrap().get::<UnitView>().unwrap().hp, 70.0);
    }
}

#[test]
fn a_packet_that_is_sent_again_after_300_ms_does_not_show() {
    let mut game = Game::new();
    let (_, wolf) = (game.join(0.0, 9.0), game.spawn(Monster::new("wolf").march(99.0), -15.0, 0.0));
    game.play(50);
    let shown = Vec::from_iter((20..220).map(|frame| {
        game.frame(!(0..17).contains(&(frame % 47)));
        place(game.shown(0, wolf).unwrap()).x
    }));
    assert!(shown.windows(2).all(|pair| (0.06..0.1).contains(&(pair[1] - pair[0]))), "{shown:?}");
}

#[test]
fn a_client_of_another_version_is_refused_and_told() {
    fn other_version(app: &mut App) {
        app.world_mut().resource_mut::<ProtocolHasher>().add_custom("0.0.1");
    }
    let (mut game, mut client) = (Game::new(), app((MonsterClientPlugin::default(), other_version)));
    client.add_observer(|_: On<ProtocolMismatch>, mut heard: ResMut<Heard>| heard.0.push("refused".into()));
    game.server.connect_client(&mut client);
    game.clients.push(client);
    game.play(3);
    assert_eq!(game.clients[0].world().resource::<Heard>().0, ["refused"]);
}
