use bevy_monster_ai::build::Value;

use crate::scene::*;

/// Nothing in them is left to chance, so that a fight does not depend on ids or on when it begins.
const TABLES: &str = r#"
    effects: [(name: "poison", duration: 20, damage: 2), (name: "blessed", duration: 30), (name: "mire", statuses: Root)],
    skills: [
        (name: "spit", range: 9, cast_time: 1.5, cooldown: 4, effects: [Damage(3), After(2, Damage(7))]),
        (name: "bog", range: 9, cooldown: 9, aim: Ground, effects: Field(effect: "mire", radius: 2, duration: 5)),
        (name: "quake", range: 0, area: (radius: 30), effects: Damage(5)),
        (name: "whistle", range: 0, effects: Summon(monster: "dog", lifetime: 6)),
    ],
    monsters: [
        (id: 1, name: "m", attack_cooldown: 1.3, wind_up: 0.5, attrs: {"hp_max": 50, "ap": 2}, ai: ["call any", "answer any"]),
        (id: 2, name: "hag", like: "m", skills: ["spit", "bog"], rules: [(list: [(when: HealthBelow(0.5), once: true, do: Flee(3))])]),
        (id: 3, name: "meek", like: "m", aggressive: false),
        (id: 4, name: "dog", like: "meek"),
    ]"#;

const CRYPT: &str = r#"(
    map: Rows(["............", "......#.....", "......#.....", "......#.....", "............"]),
    packs: [(name: "den", respawn: Together)],
    spawn_points: [
        (monster: "meek", at: (9, 1), pack: "den", respawn: 6, grace: 2), (monster: "meek", at: (10, 3), pack: "den", respawn: 6),
        (monster: "hag", at: (4, 4.5), respawn: 3),
    ],
    waves: [(name: "raid", start: 4, times: 2, every: 7, monster: "m", at: (7.5, 0.5)), (name: "boss", monster: "m", at: (1, 1))],
)"#;

impl Scene {
    fn crypt(&mut self, name: &str) -> Entity {
        self.world().spawn(Site::parse(name, CRYPT, Plane::Xy).unwrap()).id()
    }

    fn open_ground(&mut self, name: &str) -> Entity {
        self.world().spawn(Site::new(name)).id()
    }

    fn player_in(&mut self, site: Entity, x: f32, y: f32) -> Entity {
        self.spawn((Player::new().attr("hp_max", 1e6), InSite(site)), x, y)
    }

    fn units_in(&self, site: Entity) -> Vec<Entity> {
        self.units().into_iter().filter(|&unit| self.app.world().get(unit) == Some(&InSite(site))).collect()
    }

    /// All that shows of a site, but for ids.
    fn picture(&self, site: Entity) -> Vec<String> {
        let line = |unit| {
            let effects = Vec::from_iter(self.get::<MonAttrs>(unit).effects_in_full().map(|it| (it.name, it.stacks)));
            format!("{:?}", (self.at(unit), self.hp(unit), self.state(unit), self.target(unit).is_some(), effects))
        };
        self.units_in(site).into_iter().map(line).collect()
    }

    /// A player's part in a long fight: it strikes the site's oldest monster in every fourth step, from the second.
    fn raid(&mut self, site: Entity, player: Entity, step: usize) {
        let mut monsters = self.units_in(site).into_iter().filter(|&unit| unit != player && self.hp(unit) > 0.0);
        if let Some(victim) = monsters.next().filter(|_| step % 4 == 1) {
            self.hit(victim, player, 30.0);
        }
    }
}

fn raid_alone(solid: bool) -> Vec<Vec<String>> {
    let mut scene = with_tables(TABLES).set(|settings| settings.solid = solid);
    let site = scene.crypt("crypt");
    let player = scene.player_in(site, 2.0, 2.0);
    let mut play = |step| {
        scene.raid(site, player, step);
        scene.step();
        scene.picture(site)
    };
    let pictures = (0..80).map(&mut play).collect();
    assert!(scene.count::<Died>() > 5 && scene.count::<FieldChanged>() > 1 && scene.lost(player) > 20.0);
    pictures
}

#[test]
fn a_site_plays_as_it_would_alone_whatever_happens_at_the_same_place_in_others() {
    for solid in [false, true] {
        let mut scene = with_tables(TABLES).set(|settings| settings.solid = solid);
        let (other, site) = (scene.crypt("other"), scene.crypt("crypt"));
        let (stranger, player) = (scene.player_in(other, 8.0, 2.0), scene.player_in(site, 2.0, 2.0));
        scene.spawn(Monster::new("meek").pack("den"), 9.0, 1.0);
        let at_home = scene.player(3.0, 2.0);
        for (step, alone) in raid_alone(solid).into_iter().enumerate() {
            scene.raid(site, player, step);
            scene.raid(other, stranger, step + 1);
            match step {
                10 | 50 => [stranger, at_home].into_iter().for_each(|it| scene.tell(Order::cast(it, "quake", it))),
                20 => scene.tell(StartWave::new("boss").in_site(other)),
                30 => scene.tell(SiteOrder::reset(other)),
                35 => scene.tell(SiteOrder::reset(None)),
                40 => _ = scene.world().get_mut::<SiteMap>(other).unwrap().set([6, 0].into(), Cell::Wall),
                60 => scene.tell(SiteOrder::pause(other)),
                70 => _ = scene.world().despawn(other),
                _ => {}
            }
            scene.step();
            assert_eq!(scene.picture(site), alone, "in step {step}");
        }
        assert_eq!(scene.count::<Fault>(), 0);
    }
}

#[test]
fn a_site_that_is_paused_at_any_time_goes_on_as_if_it_never_had_been() {
    let alone = raid_alone(false);
    for pause_at in 1..40 {
        let mut scene = with_tables(TABLES);
        let site = scene.crypt("crypt");
        let player = scene.player_in(site, 2.0, 2.0);
        for (step, alone) in alone.iter().enumerate() {
            scene.raid(site, player, step);
            if step == pause_at {
                let before = scene.picture(site);
                scene.tell(SiteOrder::pause(site));
                // Whole cycles, which all sites share.
                scene.steps(40);
                assert_eq!(scene.picture(site), before);
                scene.tell(SiteOrder::resume(site));
            }
            scene.step();
            assert_eq!(&scene.picture(site), alone, "in step {step}, after a pause at {pause_at}");
        }
    }
}

#[test]
fn a_walker_stands_in_the_frames_of_a_pause_and_then_walks_on_with_no_jump() {
    let mut scene = with_tables(TABLES);
    let (monster, _) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
    scene.start_frames();
    scene.frame(200);
    scene.tell(SiteOrder::pause(None));
    let stood_at = scene.drawn(monster);
    (0..13).for_each(|_| scene.frame(100));
    assert_eq!(scene.drawn(monster), stood_at);
    scene.tell(SiteOrder::resume(None));
    for _ in 0..60 {
        let before = scene.drawn(monster);
        scene.frame(50);
        assert!(scene.drawn(monster).distance(before) < 0.2);
    }
    assert!(!scene.victims(monster).is_empty());
}

#[test]
fn a_pet_arrives_beside_a_master_that_is_taken_to_town_dead() {
    let mut scene = with_tables(r#"monsters: [(id: 1, name: "dog", pet: true, move_speed: 0)]"#);
    let (town, player) = (scene.open_ground("town"), scene.player(0.0, 0.0));
    let pet = scene.spawn(Monster::new("dog").summoner(player), 1.0, 0.0);
    scene.step();
    scene.tell(Order::kill(player));
    scene.world().entity_mut(player).insert(InSite(town));
    scene.teleport(player, 100.0, 0.0);
    scene.tell(Order::revive(player));
    scene.steps(2);
    assert_eq!(scene.site_of(pet), Some("town"));
    assert!(scene.at(pet).distance(vec2(100.0, 0.0)) < 3.0);
}

#[test]
fn a_player_moves_with_its_effects_and_its_pets_and_is_forgotten_where_it_was() {
    let mut scene = with_tables(TABLES);
    let (site, monster, player) =
        (scene.open_ground("attic"), scene.spawn(Monster::new("hag"), 5.0, 0.0), scene.player(0.0, 0.0));
    scene.tell(Order::cast(player, "whistle", player));
    let pet = scene.spawn(Monster::new("dog").summoner(player), 1.0, 0.0);
    scene.tell(Order::add_effect(player, "poison").by(monster));
    scene.steps(2);
    assert!(scene.fights(player) && scene.target(monster).is_some());

    scene.world().entity_mut(player).insert(InSite(site));
    scene.teleport(player, 100.0, 0.0);
    let (lost, spawned) = (scene.lost(player), scene.count::<Spawned>());
    scene.steps(4);
    assert_eq!((scene.target(monster), scene.fights(player), scene.count::<Spawned>()), (None, false, spawned));
    assert_eq!(scene.lost(player) - lost, 4.0, "the poison goes on, and no cast follows it");
    assert_eq!(scene.units_in(site).len(), 3);
    assert!(scene.at(pet).distance(vec2(100.0, 0.0)) < 3.0);

    scene.world().entity_mut(player).remove::<InSite>();
    scene.step();
    assert_eq!((scene.site_of(pet), scene.count::<Fault>()), (None, 0));
}

#[test]
fn a_hit_from_another_site_hurts_until_the_monster_resets_and_a_cast_is_refused() {
    let mut scene = with_tables(TABLES);
    let site = scene.open_ground("attic");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player_in(site, 1.0, 0.0));
    scene.hit(monster, player, 5.0);
    scene.tell(Order::set_target(monster, player));
    scene.tell(Order::cast(player, "spit", monster));
    scene.steps(8);
    assert_eq!((scene.lost(monster), scene.target(monster), scene.lost(player)), (5.0, None, 0.0));
    scene.steps(4);
    assert_eq!((scene.lost(monster), scene.fights(monster)), (0.0, false));
    assert_eq!(scene.events::<Interrupted>()[0].reason, Reason::TargetGone);
}

#[test]
fn unloading_takes_what_the_site_spawned_and_leaves_the_games_units_out_of_every_fight() {
    let mut scene = with_tables(TABLES);
    let (site, waiting) = (scene.crypt("crypt"), scene.monster(2.0, 2.0));
    let (player, guard) = (scene.player_in(site, 2.0, 2.0), scene.spawn((Monster::new("m"), InSite(site)), 3.0, 2.0));
    scene.steps(10);
    scene.tell(Order::cast(player, "whistle", player));
    scene.world().despawn(site);
    let lost = scene.lost(player);
    scene.steps(30);
    let dog = scene.living("dog")[0];
    assert_eq!((scene.units(), scene.lost(player)), (vec![waiting, player, guard, dog], lost));

    let next = scene.open_ground("next");
    scene.world().entity_mut(player).insert(InSite(next));
    scene.steps(4);
    assert_eq!((scene.units_in(next), scene.lost(player), scene.count::<Fault>()), (vec![player, dog], lost, 0));
}

#[test]
fn a_site_can_be_unloaded_by_an_observer_or_among_the_stages() {
    let mut scene = with_tables(TABLES);
    let (first, second) = (scene.crypt("first"), scene.crypt("second"));
    let player = scene.player_in(first, 4.0, 4.0);
    scene.app.add_observer(move |_: On<Damaged>, mut commands: Commands| commands.entity(first).try_despawn());
    let unload = move |mut commands: Commands| commands.entity(second).try_despawn();
    scene.app.add_systems(MonsterAiStep, unload.after(MonsterAiSet::Act).before(MonsterAiSet::Steer));
    scene.steps(20);
    assert_eq!((scene.units(), scene.count::<Fault>()), (vec![player], 0));
}

#[test]
fn spawn_points_come_and_go_while_a_site_runs() {
    let mut scene = with_tables(TABLES);
    let site = scene.crypt("crypt");
    scene.tell(SiteOrder::add_spawn_point(
        site,
        Value::named("kennel").set("monster", "dog").set("at", (1, 1)).set("count", 2),
    ));
    scene.tell(SiteOrder::remove_spawn_point(site, "hag 1"));
    scene.step();
    assert_eq!((scene.living("dog").len(), scene.living("hag").len()), (2, 0));

    scene.world().insert_resource(tables(TABLES));
    scene.tell(SiteOrder::reset(site));
    scene.step();
    assert_eq!((scene.living("dog").len(), scene.living("hag").len()), (2, 0));

    scene.tell(SiteOrder::remove_spawn_point(site, "kennel"));
    let dog = scene.living("dog")[0];
    scene.tell(Order::kill(dog));
    scene.steps(80);
    assert_eq!((scene.living("dog").len(), scene.count::<Fault>()), (1, 0));
}

#[test]
fn mistakes_with_sites_are_reported() {
    let mut scene = with_tables(TABLES);
    let (site, rock) = (scene.crypt("crypt"), scene.world().spawn_empty().id());
    scene.tell(SiteOrder::add_spawn_point(site, Value::named("a").set("monster", "dgo").set("at", (1, 1))));
    scene.tell(SiteOrder::add_spawn_point(site, Value::new().set("monster", "dog").set("at", (1, 1))));
    scene.tell(SiteOrder::remove_spawn_point(site, "nest"));
    scene.tell(SiteOrder::pause(rock));
    scene.tell(StartWave::new("boss"));
    scene.player_in(rock, 0.0, 0.0);
    scene.world().spawn(Site::new("bad").spawn_point(Value::new().set("monster", "hga").set("at", (0, 0))));
    scene.steps(3);
    let faults = Vec::from_iter(scene.events::<Fault>().into_iter().map(|fault| fault.message));
    let parts = [
        "did you mean \"dog\"",
        "missing field `name`",
        "no spawn point `nest`",
        "no `Site`",
        "`InSite`",
        "no wave `boss`",
    ];
    assert_eq!(faults.len(), parts.len(), "{faults:?}");
    parts.into_iter().zip(&faults).for_each(|(part, fault)| assert!(fault.contains(part), "{fault}"));
    assert!(scene.events::<LoadFailed>()[0].error.to_string().contains("did you mean \"hag\""));
}

#[test]
fn a_save_finds_its_sites_by_name_and_says_which_is_missing() {
    let mut scene = with_tables(TABLES);
    let (_, site) = (scene.crypt("first"), scene.crypt("second"));
    let player = scene.player_in(site, 2.0, 2.0);
    scene.world().get_mut::<SiteMap>(site).unwrap().set([6, 0].into(), Cell::Wall);
    scene.steps(12);
    let snapshot = Snapshot::take(scene.world()).unwrap();
    assert_eq!(snapshot.sites().unwrap(), ["first", "second"]);

    let mut fresh = with_tables(TABLES);
    let (extra, again) = (fresh.crypt("extra"), fresh.crypt("second"));
    assert_eq!(snapshot.restore(fresh.world(), []).unwrap_err(), SaveError::NoSite("first".into()));
    fresh.crypt("first");
    let restored = snapshot.restore(fresh.world(), []).unwrap();
    assert_eq!(fresh.site_of(restored.entity(scene.get::<Unit>(player).id()).unwrap()), Some("second"));
    assert_eq!(fresh.get::<SiteMap>(again).get([6, 0].into()), Cell::Wall);
    for _ in 0..30 {
        scene.step();
        fresh.step();
        assert_eq!(fresh.picture(again), scene.picture(site));
    }
    assert_eq!(fresh.units_in(extra).len(), 5, "a site that the save lacks starts afresh");
}

#[test]
fn a_walker_that_is_nudged_during_a_pause_walks_on_from_there() {
    let mut scene = with_monster("move_speed: 4");
    let (wolf, _) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
    scene.step();
    scene.tell(SiteOrder::pause(None));
    scene.teleport(wolf, 0.0, 0.25);
    scene.steps(2);
    scene.tell(SiteOrder::resume(None));
    scene.step();
    assert_eq!(scene.at(wolf), Vec2::new(2.0, 0.25));
}
