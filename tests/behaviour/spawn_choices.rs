use crate::scene::*;

fn with_point(fields: &str) -> Scene {
    with_tables(&format!(
        r#"effects: [(name: "quick"), (name: "tough")],
        monsters: [(id: 1, name: "wolf", aggressive: false), (id: 2, name: "bear", like: "wolf"), (id: 3, name: "m")],
        spawn_points: [(at: (0, 0), {fields})]"#
    ))
}

fn roll_call(scene: &Scene) -> Vec<(String, u32)> {
    let units = scene.units().into_iter().map(|unit| scene.get::<Unit>(unit)).filter(|unit| unit.entry().is_some());
    let mut all = Vec::from_iter(units.map(|unit| (unit.name().into(), unit.level().get())));
    all.sort();
    all
}

#[test]
fn each_choice_comes_up_as_often_as_its_weight_says() {
    let mut scene = with_point(
        r#"count: 2000, area: (40, 2), monster: OneOf({"wolf": 3, "bear": 1, "m": 0}), level: (3, 5),
        rank: OneOf({"normal": 9, "elite": 1}), effects: [OneOf({"quick": 1, "tough": 1, None: 2})]"#,
    );
    scene.step();
    let share =
        |has: &dyn Fn(Entity) -> bool| scene.units().into_iter().filter(|&unit| has(unit)).count() as f32 / 2000.0;
    let unit = |unit| scene.get::<Unit>(unit);
    let shares = [
        (share(&|it| unit(it).name() == "wolf"), 0.75),
        (share(&|it| unit(it).name() == "bear" && unit(it).level().get() == 5), 0.25 / 3.0),
        (share(&|it| unit(it).level().get() == 3), 1.0 / 3.0),
        (share(&|it| *unit(it).rank() == Rank::Elite), 0.1),
        (share(&|it| scene.get::<MonAttrs>(it).has_effect("tough")), 0.25),
        (share(&|it| scene.at(it).x > 10.0), 0.25),
    ];
    shares.into_iter().for_each(|(share, wanted)| assert!((share - wanted).abs() < 0.03, "{share} for {wanted}"));
    assert_eq!(share(&|it| unit(it).name() == "m" || unit(it).level().get() > 5 || scene.at(it).y.abs() > 1.0), 0.0);
}

#[test]
fn a_point_has_monsters_only_while_an_enemy_is_near_and_leaving_rolls_nothing_afresh() {
    let mut scene = with_point(r#"count: 6, monster: OneOf(["wolf", "bear"]), level: (1, 99), active_within: 30"#);
    let player = scene.player(31.0, 0.0);
    scene.steps(3);
    assert_eq!(roll_call(&scene), []);
    scene.teleport(player, 29.0, 0.0);
    scene.step();
    let first = roll_call(&scene);
    assert_eq!(first.len(), 6);

    scene.teleport(player, 31.0, 0.0);
    scene.step();
    assert_eq!((roll_call(&scene), scene.count::<Died>()), (vec![], 0));
    scene.teleport(player, 29.0, 0.0);
    scene.step();
    assert_eq!(roll_call(&scene), first);
}

#[test]
fn leaving_is_no_way_to_skip_a_respawn_time() {
    for (respawn, back_at) in [("20", Some(20.5)), ("Never", None)] {
        let mut scene = with_point(&format!(r#"monster: "wolf", active_within: 30, respawn: {respawn}"#));
        let player = scene.player(5.0, 0.0);
        scene.step();
        let wolf = scene.living("wolf")[0];
        scene.tell(Order::kill(wolf));
        for step in 0..60 {
            scene.teleport(player, if step % 4 == 1 { 99.0 } else { 5.0 }, 0.0);
            scene.step();
        }
        assert_eq!(scene.times(|_: &Spawned| true).get(1).copied(), back_at);
    }
}

#[test]
fn a_monster_that_fights_stays_until_its_fight_is_over() {
    let mut scene = with_point(r#"monster: "m", active_within: 3"#);
    let player = scene.player(2.0, 0.0);
    scene.steps(2);
    let monster = scene.living("m")[0];
    scene.teleport(player, 7.0, 0.0);
    scene.steps(20);
    assert_eq!(scene.target(monster), Some(player));
    scene.teleport(player, 99.0, 0.0);
    scene.run_until(30.0, |scene| !scene.exists(monster));
}

#[test]
fn mistakes_in_choices_are_named() {
    for (fields, fault) in [
        (r#"monster: OneOf({"wolf": 1, "baer": 1})"#, "unknown monster \"baer\""),
        (r#"monster: OneOf({"wolf": 0})"#, "nothing to choose from"),
        (r#"monster: OneOf({})"#, "nothing to choose from"),
        (r#"monster: OneOf({"wolf": -1})"#, "negative"),
        (r#"monster: "wolf", level: (5, 3)"#, "write (3, 5)"),
        (r#"monster: "wolf", level: (0, 3)"#, "level 0"),
    ] {
        let text = format!(r#"(monsters: [(id: 1, name: "wolf")], spawn_points: [(at: (0, 0), {fields})])"#);
        let error = Tables::parse(&text).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}
