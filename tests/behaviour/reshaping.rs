//! Changing what a living unit is.

use std::time::Duration;

use bevy_app::App;

use crate::scene::*;

const TABLES: &str = r#"effects: [(name: "mark", duration: 2), (name: "shell", bonuses: {"def": 5})],
    monsters: [
        (id: 1, name: "m", attrs: {"hp_max": 100}),
        (id: 2, name: "tick", talents: "shell", rules: (list: (do: Become("tock")))),
        (id: 3, name: "tock", title: "Tock", extra: [1, 2], radius: 2, rules: (list: (do: Become("tick")))),
    ]"#;

#[test]
fn a_new_level_rank_or_attribute_keeps_the_unit_and_its_share_of_health_through_a_save_and_a_reload() {
    let mut scene = with_tables(TABLES);
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    let id = scene.get::<Unit>(monster).id();
    scene.hit(monster, player, 75.0);
    scene.step();
    scene.tell(Order::set_attribute(monster, "ap", 77.0));
    scene.tell(Order::set_level(monster, 2));
    scene.tell(Order::set_rank(monster, Rank::Elite));
    assert_eq!(
        (scene.get::<Unit>(monster).id(), scene.target(monster), scene.count::<Transformed>()),
        (id, Some(player), 2)
    );
    assert_eq!((scene.hp(monster), scene.attr(monster, "ap"), scene.count::<Spawned>()), (150.0, 77.0, 1));

    let saved = Snapshot::take(scene.world()).unwrap();
    scene.world().insert_resource(tables(&TABLES.replace("100", "200")));
    let monster = saved.restore(scene.world(), []).unwrap().entity(id).unwrap();
    assert_eq!((scene.hp(monster), scene.attr(monster, "ap")), (300.0, 77.0));
}

#[test]
fn a_lasting_effect_outlasts_its_duration_a_reset_and_a_death() {
    let mut scene = with_tables(TABLES);
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.tell(Order::add_lasting_effect(monster, "mark"));
    scene.tell(Order::add_effect(player, "mark").by(monster));
    scene.step();
    let read = |scene: &Scene, unit| {
        Vec::from_iter(scene.get::<MonAttrs>(unit).effects_in_full().map(|it| (it.time_left, it.source)))
    };
    assert_eq!(read(&scene, player), [(Some(Duration::from_millis(1500)), Some(monster))]);
    scene.run_to(5.0);
    scene.tell(Order::kill(monster));
    scene.tell(Order::add_lasting_effect(monster, "shell"));
    scene.tell(ResetZone::new());
    assert_eq!(read(&scene, monster), [(None, None); 2]);
}

#[test]
fn entries_that_become_each_other_take_one_turn_a_step_and_keep_out_of_walls() {
    let mut scene = with_tables(TABLES).on(field(|x, _| x == -2));
    let (monster, _) = (scene.spawn(Monster::new("tick"), 0.0, 0.0), scene.player(1.0, 0.0));
    scene.step();
    let unit = scene.get::<Unit>(monster);
    assert_eq!(
        (unit.title(), unit.extra::<Vec<u8>>().unwrap(), scene.attr(monster, "def")),
        ("Tock", Some(vec![1, 2]), 0.0)
    );
    assert!(unit.extra::<String>().unwrap_err().to_string().contains("the `extra` of monster \"tock\""));
    scene.assert_clear(monster);
    scene.steps(3);
    assert_eq!((scene.count::<Transformed>(), scene.attr(monster, "def")), (4, 5.0));
}

#[test]
fn an_order_that_makes_no_sense_is_a_fault_and_changes_nothing() {
    #[derive(Resource, Default)]
    struct Faults(usize);

    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables(TABLES))).init_resource::<Faults>();
    app.add_observer(|_: On<Fault>, mut faults: ResMut<Faults>| faults.0 += 1);
    let world = app.world_mut();
    let (monster, player) = (world.spawn(Monster::new("m")).id(), world.spawn(Player::new()).id());
    let orders = [
        Order::set_level(monster, 0),
        Order::set_level(player, 2),
        Order::set_rank(monster, Rank::named("king")),
        Order::set_attribute(monster, "luck", 1.0),
        Order::set_attribute(monster, "ap", f64::NAN),
        Order::cast_at(player, "any", Vec2::NAN),
        Order::cast_toward(player, "any", Vec2::ZERO),
    ];
    orders.into_iter().for_each(|order| world.trigger(order));
    world.trigger(Hit::new(monster, 1.0).element("void"));
    world.flush();
    assert_eq!((world.resource::<Faults>().0, world.get::<MonAttrs>(monster).unwrap().hp()), (8, 100.0));
}

#[test]
fn a_swimmer_that_is_dismissed_does_not_become_a_walker_in_the_water() {
    let mut scene = with_tables(
        r#"monsters: [
            (id: 1, name: "m", rules: (during: Always, list: (do: [As(Summons, Become("toad")), Dismiss]))),
            (id: 2, name: "tadpole", moves: Swim),
            (id: 3, name: "toad"),
        ]"#,
    )
    .on(field_of(|x, _| if x > 0 { Cell::Water } else { Cell::Free }));
    let master = scene.monster(-1.0, 0.0);
    let tadpole = scene.spawn(Monster::new("tadpole").summoner(master), 3.0, 0.0);
    scene.step();
    assert_eq!((scene.exists(tadpole), scene.count::<Transformed>()), (false, 0));
}
