//! A server and its clients, joined by bytes alone.

use std::{collections::VecDeque, time::Duration};

use bevy_app::App;
use bevy_monster_ai::net::*;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

use crate::scene::*;

const FRAME: u64 = 20;

#[derive(Resource, Default)]
struct Heard(Vec<String>);

/// Has an app note these events in words that are the same on a server and a client.
fn listen(app: &mut App) {
    fn note<E: EntityEvent>(app: &mut App, words: fn(&E, &dyn Fn(Entity) -> Option<UnitId>) -> String) {
        app.add_observer(move |event: On<E>, units: Query<&Unit>, mut heard: ResMut<Heard>| {
            let id = |entity| units.get(entity).ok().map(Unit::id);
            heard.0.push(format!("{:?} {}", id(event.event_target()), words(event.event(), &id)));
        });
    }
    app.init_resource::<Heard>();
    note::<Spawned>(app, |it, _| format!("spawns as {} {}, found: {}", it.unit.name(), it.unit.level(), it.restored));
    note::<Died>(app, |it, id| format!("dies by {:?} of {}", it.killer.map(id), it.attackers.len()));
    note::<WindingUp>(app, |it, id| format!("casts {:?} at {:?} on {:?}", it.skill, id(it.target), it.footprint));
    note::<Damaged>(app, |it, id| format!("takes {} from {:?}", it.amount, it.by.map(id)));
    note::<TargetChanged>(app, |it, id| format!("targets {:?}: {}", it.target.map(id), it.reason));
    note::<Transformed>(app, |it, _| format!("becomes {}", it.unit.level()));
}

pub(crate) struct Client {
    pub app: App,
    pub viewer: Entity,
    /// With the frame in which each arrives.
    on_the_way: VecDeque<(u64, Vec<u8>)>,
    frame: u64,
    bytes: usize,
}

impl Client {
    pub(crate) fn join(server: &mut Scene, player: Entity, range: f32) -> Self {
        let mut app = App::new();
        app.add_plugins((TimePlugin, MonsterClientPlugin::default()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(FRAME)));
        listen(&mut app);
        let viewer = server.world().spawn(Viewer::new(player, range)).id();
        Self { app, viewer, on_the_way: VecDeque::new(), frame: 0, bytes: 0 }
    }

    /// One frame of its own. `arrival` gives the frame in which what is sent in a frame arrives.
    fn follow(&mut self, server: &mut Scene, arrival: impl Fn(u64) -> u64) {
        let updates = server.world().get_mut::<Viewer>(self.viewer).unwrap().take_updates();
        self.on_the_way.extend(updates.iter().map(|update| (arrival(self.frame), update.to_bytes())));
        while let Some((_, bytes)) = self.on_the_way.pop_front_if(|(frame, _)| *frame <= self.frame) {
            self.bytes += bytes.len();
            self.app
                .world_mut()
                .resource_mut::<MonsterClient>()
                .receive(ZoneUpdate::from_bytes(&bytes).unwrap())
                .unwrap();
        }
        self.frame += 1;
        self.app.update();
    }

    /// Shows all that the server has said so far.
    pub(crate) fn catch_up(&mut self, server: &mut Scene) {
        self.app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(20)));
        (0..2).for_each(|_| self.follow(server, |frame| frame));
    }

    fn play(&mut self, server: &mut Scene, frames: u32) {
        for _ in 0..frames {
            server.frame(FRAME);
            self.follow(server, |frame| frame);
        }
    }

    fn entity(&self, server: &Scene, unit: Entity) -> Option<Entity> {
        self.app.world().resource::<MonsterClient>().entity(server.get::<Unit>(unit).id())
    }

    fn view(&self, server: &Scene, unit: Entity) -> &UnitView {
        self.app.world().get(self.entity(server, unit).unwrap()).unwrap()
    }

    pub(crate) fn views(&self) -> Vec<UnitView> {
        let mut views = Vec::from_iter(self.app.world().iter_entities().filter_map(|it| it.get::<UnitView>().cloned()));
        views.sort_by_key(|view| view.id);
        views
    }

    fn drawn(&self, server: &Scene, unit: Entity) -> Option<Vec2> {
        Some(self.app.world().get::<Transform>(self.entity(server, unit)?)?.translation.truncate())
    }

    fn heard(&self) -> &[String] {
        &self.app.world().resource::<Heard>().0
    }
}

fn server(tables: &str) -> Scene {
    let mut scene = with_tables(tables);
    scene.app.add_plugins(MonsterServerPlugin::new());
    listen(&mut scene.app);
    scene.start_frames();
    scene
}

const WOLF: &str =
    r#"effects: [(name: "veil", statuses: Hidden)], monsters: [(id: 1, name: "m", move_speed: 4, view_range: 30)]"#;

#[test]
fn a_monster_follows_its_legs_round_a_wall_with_no_jump_however_the_updates_come() {
    let on_time = |frame| frame;
    let now_and_then_late = |frame| frame + if frame / 25 % 3 == 1 { 10 } else { 0 };
    let bunched = |frame: u64| frame.next_multiple_of(60);
    for arrival in [on_time, now_and_then_late, bunched] as [fn(u64) -> u64; 3] {
        let mut scene = server(WOLF).on(field(|x, y| x == 0 && (-6..6).contains(&y)));
        let (player, wolf) = (scene.player(4.5, 0.5), scene.monster(-4.5, 0.5));
        scene.tell(Order::set_target(wolf, player));
        let (mut client, mut shown, mut walked) = (Client::join(&mut scene, player, 50.0), Vec::new(), Vec::new());
        for _ in 0..450 {
            scene.frame(FRAME);
            client.follow(&mut scene, arrival);
            walked.push(scene.drawn(wolf));
            shown.extend(client.drawn(&scene, wolf));
        }
        let stride = 4.0 * FRAME as f32 / 1000.0;
        assert!(shown.windows(2).all(|pair| pair[0].distance(pair[1]) < 1.6 * stride));
        assert!(shown.iter().all(|at| walked.iter().any(|other| other.distance(*at) < stride)));
        assert!(shown.last() == walked.last() && scene.at(wolf).x > 1.0);
    }
}

#[test]
fn spawns_casts_hits_and_deaths_arrive_once_and_in_order() {
    let mut scene = server(
        r#"skills: [(name: "slam", range: 5, cast_time: 1, cooldown: 9, area: (radius: 2), aim: Ground, effects: Damage(7))],
        monsters: [(id: 1, name: "m", skills: "slam", attrs: {"hp_max": 30})]"#,
    );
    let player = scene.player(0.0, 0.0);
    let mut client = Client::join(&mut scene, player, 20.0);
    client.play(&mut scene, 5);
    let wolf = scene.monster(4.0, 0.0);
    client.play(&mut scene, 160);
    scene.tell(Order::set_level(wolf, 2));
    client.play(&mut scene, 10);
    scene.hit(wolf, player, 500.0);
    client.play(&mut scene, 20);

    let on_the_server = &scene.app.world().resource::<Heard>().0;
    assert_eq!(client.heard()[1..], on_the_server[..], "but for the player, whom it finds");
    for word in ["spawns as m", "casts Some", "takes 7", "becomes 2", "dies by Some"] {
        assert_eq!(on_the_server.iter().filter(|line| line.contains(word)).count(), 1, "{word}: {on_the_server:?}");
    }
}

#[test]
fn one_that_is_killed_in_mid_stride_stops_there() {
    let mut scene = server(WOLF);
    let (player, wolf) = (scene.player(0.0, 0.0), scene.monster(15.0, 0.0));
    let mut client = Client::join(&mut scene, player, 50.0);
    client.play(&mut scene, 55);
    scene.tell(Order::kill(wolf));
    for _ in 0..50 {
        client.play(&mut scene, 1);
        assert!(client.drawn(&scene, wolf).unwrap().x > scene.at(wolf).x - 0.1);
    }
    assert_eq!((client.drawn(&scene, wolf), client.view(&scene, wolf).state), (Some(scene.at(wolf)), LifeState::Dead));
}

#[test]
fn a_unit_that_the_game_throws_far_is_shown_nowhere_between() {
    let mut scene = server(WOLF);
    let (player, wolf) = (scene.player(0.0, 0.0), scene.monster(15.0, 0.0));
    let mut client = Client::join(&mut scene, player, f32::INFINITY);
    client.play(&mut scene, 60);
    let (mut last, thrown_from) = (client.drawn(&scene, wolf).unwrap().x, scene.drawn(wolf).x);
    for (unit, x) in [(player, -25.0), (wolf, -10.0)] {
        scene.world().get_mut::<Transform>(unit).unwrap().translation.x = x;
    }
    for _ in 0..60 {
        client.play(&mut scene, 1);
        let x = client.drawn(&scene, wolf).unwrap().x;
        assert!(x <= std::mem::replace(&mut last, x) && !(-9.9..thrown_from - 0.2).contains(&x), "{x}");
        assert!([0.0, -25.0].contains(&client.drawn(&scene, player).unwrap().x));
    }
    assert!(last <= -10.0 && client.drawn(&scene, player) == Some(Vec2::new(-25.0, 0.0)));
}

#[test]
fn a_standing_monster_that_the_game_throws_is_told_of_in_that_frame() {
    let mut scene = server(r#"monsters: [(id: 1, name: "m", aggressive: false)]"#);
    let (player, guard) = (scene.player(0.0, 0.0), scene.monster(5.0, 0.0));
    let mut client = Client::join(&mut scene, player, f32::INFINITY);
    client.play(&mut scene, 60);
    scene.world().get_mut::<Transform>(guard).unwrap().translation.x = 9.0;
    scene.frame(FRAME);
    client.catch_up(&mut scene);
    assert_eq!((scene.at(guard).x, client.view(&scene, guard).position.x), (5.0, 9.0));
}

#[test]
fn a_cast_lands_later_by_the_time_that_its_site_was_paused() {
    let mut scene = server(
        r#"skills: [(name: "doom", range: 9, cast_time: 30, effects: Damage(1))],
        monsters: [(id: 1, name: "m", skills: "doom")]"#,
    );
    let (player, witch) = (scene.player(0.0, 0.0), scene.monster(4.0, 0.0));
    let mut client = Client::join(&mut scene, player, 20.0);
    let mut lands_after_playing = |scene: &mut Scene| {
        client.play(scene, 100);
        client.view(scene, witch).cast.as_ref().unwrap().lands_at
    };
    let lands_at = lands_after_playing(&mut scene);
    scene.tell(SiteOrder::pause(None));
    lands_after_playing(&mut scene);
    scene.tell(SiteOrder::resume(None));
    assert_eq!(lands_after_playing(&mut scene), lands_at + Duration::from_secs(2));
}

#[test]
fn an_area_round_a_hidden_unit_does_not_give_it_away() {
    let mut scene = server(
        r#"effects: [(name: "veil", statuses: Hidden)],
        skills: [(name: "balm", range: 20, cast_time: 1, area: (radius: 2, on: Allies), effects: Heal(1))],
        monsters: [(id: 1, name: "m", aggressive: false)]"#,
    );
    let (player, medic, lurker) = (scene.player(0.0, 0.0), scene.monster(5.0, 0.0), scene.monster(17.25, 0.0));
    scene.tell(Order::add_effect(lurker, "veil"));
    let viewer = scene.world().spawn(Viewer::new(player, 50.0)).id();
    scene.step();
    scene.tell(Order::cast(medic, "balm", lurker));
    scene.steps(4);
    let sent = format!("{:?}", scene.world().get_mut::<Viewer>(viewer).unwrap().take_updates());
    assert!(["CastView", "WindingUp", "SkillUsed"].iter().all(|word| sent.contains(word)) && !sent.contains("17.25"));
}

#[test]
fn a_late_joiner_sees_the_wounds_the_corpses_the_casts_and_the_fields() {
    let mut scene = server(
        r#"effects: [(name: "mire", statuses: Root)],
        skills: [
            (name: "bog", range: 9, cooldown: 99, aim: Ground, effects: Field(effect: "mire", radius: 1, duration: 3)),
            (name: "doom", range: 9, cast_time: 30, effects: Damage(1)),
        ],
        monsters: [(id: 1, name: "m", title: "Witch", prefab: "witch.glb", skills: ["bog", "doom"])]"#,
    );
    let (player, witch, dead) = (scene.player(0.0, 0.0), scene.monster(4.0, 0.0), scene.monster(0.0, 4.0));
    scene.tell(Order::kill(dead));
    scene.hit(witch, player, 10.0);
    (0..100).for_each(|_| scene.frame(FRAME));
    let mut client = Client::join(&mut scene, player, 20.0);
    client.play(&mut scene, 25);

    let view = client.view(&scene, witch);
    assert_eq!((f64::from(view.hp), view.cast.as_ref().map(|cast| &*cast.skill)), (scene.hp(witch), Some("doom")));
    assert_eq!(client.view(&scene, dead).state, LifeState::Dead);
    assert_eq!(client.view(&scene, player).effects, [("mire".into(), 1)]);
    let unit = client.app.world().get::<Unit>(client.entity(&scene, witch).unwrap()).unwrap();
    assert_eq!((unit.title(), unit.prefab()), ("Witch", Some("witch.glb")));
    assert!(client.heard().len() == 3 && client.heard().iter().all(|line| line.contains("found: true")));

    let fields = |client: &Client| client.app.world().resource::<MonsterClient>().fields().count();
    assert_eq!(fields(&client), 1);
    client.play(&mut scene, 150);
    assert_eq!(fields(&client), 0);
}

#[test]
fn the_distant_the_hidden_and_those_of_another_site_are_not_sent_or_named() {
    let mut scene =
        server(r#"effects: [(name: "veil", statuses: Hidden)], monsters: [(id: 1, name: "m", move_speed: 0)]"#);
    let cellar = scene.world().spawn(Site::new("cellar")).id();
    let (player, friend) = (scene.player(0.0, 0.0), scene.player(1.0, 1.0));
    let [near, far, lurker, below] = [5.0, 30.0, 4.0, 3.0].map(|x| scene.monster(x, 0.0));
    scene.world().entity_mut(below).insert(InSite(cellar));
    [lurker, friend].into_iter().for_each(|unit| scene.tell(Order::add_effect(unit, "veil")));
    let mut client = Client::join(&mut scene, player, 20.0);
    let seen = |client: &Client, scene: &Scene| {
        [friend, near, far, lurker, below].map(|it| client.entity(scene, it).is_some())
    };
    client.play(&mut scene, 30);
    scene.hit(player, lurker, 3.0);
    client.play(&mut scene, 30);
    assert_eq!(seen(&client, &scene), [true, true, false, false, false]);
    assert!(client.heard().iter().any(|line| line.ends_with("takes 3 from None")), "{:?}", client.heard());

    scene.world().entity_mut(player).insert(InSite(cellar));
    client.play(&mut scene, 30);
    assert_eq!(seen(&client, &scene), [false, false, false, false, true]);
    assert_eq!(client.views().len(), 2);
    let shown = client.app.world().resource::<MonsterClient>();
    assert_eq!((shown.site(), shown.own_unit()), (Some("cellar"), client.entity(&scene, player)));
}

#[test]
fn a_walker_costs_under_forty_bytes_a_step_and_one_that_stands_nothing() {
    let bytes_of = |monsters: u8, fields: &str| {
        let mut scene = server(&format!(
            r#"monsters: [(id: 1, name: "m", aggressive: false)],
            spawn_points: [(monster: "m", count: {monsters}, at: (0, 0), area: 9, {fields})]"#
        ));
        let player = scene.player(0.0, 0.0);
        let mut client = Client::join(&mut scene, player, f32::INFINITY);
        client.play(&mut scene, 50);
        client.bytes = 0;
        client.play(&mut scene, 250);
        client.bytes / 10
    };
    assert_eq!(bytes_of(1, ""), bytes_of(100, ""));
    assert!((100 * 8..100 * 40).contains(&bytes_of(100, "patrol: [(90, 0), (0, 90)]")));
}

#[test]
fn a_lost_or_damaged_update_is_an_error_and_a_new_viewer_mends_it() {
    let mut scene = server(WOLF);
    let (player, wolf) = (scene.player(0.0, 0.0), scene.monster(9.0, 0.0));
    let mut client = Client::join(&mut scene, player, 20.0);
    scene.steps(4);
    let updates = scene.world().get_mut::<Viewer>(client.viewer).unwrap().take_updates();
    let mut receive = |update| client.app.world_mut().resource_mut::<MonsterClient>().receive(update);
    assert_eq!([0, 2].map(|index| receive(updates[index].clone())), [Ok(()), Err(UpdateError::OutOfOrder)]);

    let (bytes, mut rng) = (updates[0].to_bytes(), fastrand::Rng::with_seed(1));
    assert_eq!(ZoneUpdate::from_bytes(&bytes[..bytes.len() - 1]), Err(UpdateError::Unreadable));
    for _ in 0..500 {
        let (mut damaged, end) = (bytes.clone(), bytes.len() - 4);
        damaged[rng.usize(..end)] ^= rng.u8(1..);
        assert_eq!(ZoneUpdate::from_bytes(&damaged), Err(UpdateError::Unreadable));
        // Even with a checksum that fits, the client must not panic.
        let sum = crc32fast::hash(&damaged[..end]);
        damaged[end..].copy_from_slice(&sum.to_le_bytes());
        _ = ZoneUpdate::from_bytes(&damaged)
            .map(|it| client.app.world_mut().resource_mut::<MonsterClient>().receive(it));
        client.catch_up(&mut scene);
    }

    scene.world().entity_mut(client.viewer).insert(Viewer::new(player, 20.0));
    scene.step();
    client.catch_up(&mut scene);
    assert_eq!((client.views().len(), client.view(&scene, wolf).position), (2, scene.at(wolf)));
    client.app.world_mut().resource_mut::<MonsterClient>().clear();
    client.app.update();
    assert!(client.views().is_empty());
}

#[test]
fn a_client_knows_a_pets_master_while_that_is_in_view() {
    let mut server = server(r#"monsters: [(id: 1, name: "m", move_speed: 0)]"#);
    let (own, other) = (server.player(0.0, 0.0), server.player(5.0, 0.0));
    let pet = server.spawn(Monster::new("m").summoner(other), 4.0, 0.0);
    let mut client = Client::join(&mut server, own, 10.0);
    for (x, is_known) in [(5.0, true), (15.0, false), (5.0, true)] {
        server.teleport(other, x, 0.0);
        server.step();
        client.catch_up(&mut server);
        assert_eq!(client.view(&server, pet).master, is_known.then(|| server.get::<Unit>(other).id()));
    }
}

#[test]
fn a_player_who_is_revived_elsewhere_does_not_slide_there() {
    let mut server = server("");
    let player = server.player(0.0, 0.0);
    let mut client = Client::join(&mut server, player, 10.0);
    server.tell(Order::kill(player));
    client.play(&mut server, 60);
    server.teleport(player, 8.0, 0.0);
    server.tell(Order::revive(player));
    for _ in 0..100 {
        client.play(&mut server, 1);
        assert!(matches!(client.drawn(&server, player).unwrap().x, 0.0 | 8.0));
    }
    assert_eq!(client.drawn(&server, player), Some(Vec2::new(8.0, 0.0)));
}

#[test]
fn a_client_follows_the_speed_and_the_pauses_of_its_server() {
    let mut scene = server(WOLF);
    let (player, wolf) = (scene.player(0.0, 50.0), scene.spawn(Monster::new("m").march(999.0), 0.0, 0.0));
    let mut client = Client::join(&mut scene, player, 999.0);
    for speed in [0.5, 2.0, 0.0, 1.0] {
        scene.time().set_relative_speed(if speed == 0.0 { 1.0 } else { speed });
        if speed == 0.0 {
            scene.time().pause()
        } else {
            scene.time().unpause()
        }
        client.play(&mut scene, 250);
        for _ in 0..100 {
            let before = client.drawn(&scene, wolf).unwrap().x;
            client.play(&mut scene, 1);
            let shown = client.drawn(&scene, wolf).unwrap().x;
            let (stride, lag) = ((shown - before) / 0.08, (scene.drawn(wolf).x - shown) / 4.0);
            assert!(
                (stride - speed).abs() <= 0.11 * speed && (lag - 0.4 * speed).abs() < 0.1,
                "{speed}: {stride}, {lag}"
            );
        }
    }
}

#[test]
fn the_first_update_of_another_version_says_so() {
    let mut scene = server(WOLF);
    let player = scene.player(0.0, 0.0);
    let viewer = scene.world().spawn(Viewer::new(player, 9.0)).id();
    scene.frame(FRAME);
    let mut bytes = scene.world().get_mut::<Viewer>(viewer).unwrap().take_updates()[0].to_bytes();
    bytes.truncate(bytes.len() - 4);
    assert!(bytes[2..].starts_with(ZoneUpdate::VERSION.as_bytes()));
    bytes[2] = b'9';
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    assert_eq!(ZoneUpdate::from_bytes(&bytes), Err(UpdateError::OtherVersion));
}
