//! Fear, confusion, disarming, immunities, and attacks that are lists of actions.

use crate::scene::*;

fn zone(fields: &str) -> (Scene, Entity, Entity) {
    let mut scene = with_tables(&format!(
        r#"effects: [
            (name: "fear", duration: 2, statuses: Fear), (name: "daze", duration: 20, statuses: Confuse),
            (name: "disarm", duration: 2, statuses: Disarm), (name: "stun", duration: 2, statuses: Stun, tags: "magic"),
            (name: "frostbite", duration: 2, slow: 0.5, damage: 3), (name: "resolve", duration: 1, immune: [Stun, Push]),
            (name: "chill", slow: 0.5), (name: "winter", aura: (radius: 9, effect: "chill")), (name: "warm", immune: Slow),
        ],
        skills: [
            (name: "chant", cast_time: 1, cooldown: 100, effects: Damage(1)), (name: "shove", cooldown: 0, effects: Push(2)),
        ],
        monsters: [(id: 1, name: "m", {fields})]"#
    ));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    (scene, monster, player)
}

fn has(scene: &Scene, unit: Entity, status: Status) -> bool {
    scene.get::<MonAttrs>(unit).has_status(status)
}

#[test]
fn the_afraid_run_from_the_source_and_come_back() {
    let (mut scene, monster, player) = zone(r#"skills: "chant""#);
    let witch = scene.player(0.0, -30.0);
    scene.step();
    scene.tell(Order::add_effect(monster, "fear").by(witch));
    assert_eq!(scene.events::<Interrupted>()[0].reason, Reason::Afraid);
    scene.steps(5);
    assert_eq!((scene.at(monster), scene.lost(player)), (vec2(0.0, 6.0), 0.0));
    scene.run_until(8.0, |scene| scene.lost(player) > 0.0);
}

#[test]
fn the_confused_stagger_inside_their_leash_and_stay_in_the_fight() {
    let (mut scene, monster, player) = zone("track_range: 3");
    scene.tell(Order::add_effect(monster, "daze").by(player));
    let places = [(); 39].map(|()| {
        scene.step();
        scene.at(monster)
    });
    assert!(places.iter().all(|place| place.length() <= 3.001) && places.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!((scene.lost(player), scene.target(monster)), (0.0, Some(player)));
}

#[test]
fn the_disarmed_drop_a_wind_up_and_still_cast() {
    let (mut scene, monster, player) = zone("wind_up: 1");
    scene.step();
    scene.tell(Order::add_effect(monster, "disarm"));
    scene.tell(Order::cast(monster, "chant", player));
    scene.run_to(4.0);
    assert_eq!(scene.events::<Interrupted>()[0].reason, Reason::Disarmed);
    assert_eq!((scene.count::<SkillUsed>(), scene.times(|_: &Attacked| true)), (1, vec![3.5]));
}

#[test]
fn a_refused_stun_interrupts_nothing_by_status_name_or_tag() {
    for immune in ["Stun", r#""stun""#, r#""magic""#] {
        let (mut scene, monster, player) = zone(&format!(r#"skills: "chant", immune: {immune}"#));
        scene.step();
        scene.tell(Order::add_effect(monster, "stun").by(player));
        scene.steps(2);
        let counts = [
            scene.count::<Interrupted>(),
            scene.count::<EffectChanged>(),
            scene.count::<Refused>(),
            scene.count::<SkillUsed>(),
        ];
        assert_eq!(counts, [0, 0, 1, 1], "{immune}");
    }
}

#[test]
fn the_rest_of_an_effect_lands_without_the_status() {
    let (mut scene, monster, _) = zone("immune: Slow");
    scene.tell(Order::add_effect(monster, "frostbite"));
    scene.steps(2);
    assert_eq!(
        (has(&scene, monster, Status::Slow), scene.attr(monster, "speed"), scene.lost(monster)),
        (false, 0.0, 3.0)
    );
}

#[test]
fn an_effect_gives_immunity_while_it_lasts_and_ends_nothing() {
    let (mut scene, monster, player) = zone("aggressive: false, move_speed: 0");
    scene.tell(Order::add_effect(monster, "resolve"));
    scene.tell(Order::add_effect(monster, "stun"));
    scene.tell(Order::cast(player, "shove", monster));
    assert_eq!((has(&scene, monster, Status::Stun), scene.at(monster)), (false, Vec2::ZERO));
    scene.steps(2);
    scene.tell(Order::add_effect(monster, "stun"));
    scene.tell(Order::cast(player, "shove", monster));
    scene.tell(Order::add_effect(monster, "resolve"));
    assert_eq!((has(&scene, monster, Status::Stun), scene.at(monster)), (true, vec2(-2.0, 0.0)));
}

#[test]
fn an_aura_lets_go_of_one_that_becomes_immune() {
    let (mut scene, _, player) = zone(r#"talents: "winter""#);
    scene.step();
    assert!(has(&scene, player, Status::Slow));
    scene.tell(Order::add_effect(player, "warm"));
    scene.steps(2);
    assert_eq!((has(&scene, player, Status::Slow), scene.count::<Refused>()), (false, 0));
}

#[test]
fn an_attack_can_be_actions_or_nothing_and_a_dodge_spares_its_victim_all() {
    let (mut scene, _, player) = zone(r#"attack: [Damage(3), Apply("chill")]"#);
    scene.tell(Order::set_attribute(player, "dodge", 1.0));
    scene.steps(2);
    assert_eq!((scene.lost(player), has(&scene, player, Status::Slow)), (0.0, false));
    scene.tell(Order::set_attribute(player, "dodge", 0.0));
    scene.steps(2);
    assert_eq!((scene.lost(player), has(&scene, player, Status::Slow), scene.count::<Attacked>()), (3.0, true, 2));

    let (mut scene, ..) = zone(r#"attack: Never, skills: "chant""#);
    scene.steps(9);
    assert_eq!((scene.count::<Attacked>(), scene.count::<SkillUsed>()), (0, 1));
}

#[test]
fn the_game_can_land_the_actions_of_an_attack_that_it_carries() {
    let (mut scene, monster, player) = zone(r#"attack: [Damage(3), Apply("chill")]"#);
    scene.world().entity_mut(monster).insert(GameHits);
    scene.steps(2);
    assert_eq!((scene.count::<Attacked>(), scene.lost(player)), (1, 0.0));
    scene.tell(Order::land_attack(monster, player));
    assert_eq!((scene.lost(player), has(&scene, player, Status::Slow)), (3.0, true));
}

#[test]
fn a_monster_can_be_immune_to_taunts() {
    let (mut scene, monster, player) = zone("immune: Taunt");
    let taunter = scene.player(3.0, 0.0);
    scene.step();
    scene.tell(Order::taunt(monster, taunter, std::time::Duration::from_secs(9)));
    assert_eq!((scene.target(monster), scene.count::<Refused>()), (Some(player), 1));
}

#[test]
fn a_turret_with_no_attack_fights_at_the_range_of_its_skill() {
    let mut scene = with_tables(
        r#"skills: [(name: "bolt", range: 7, cooldown: 12, effects: Damage(1))],
        monsters: [(id: 1, name: "m", move_speed: 0, attack: Never, skills: "bolt")]"#,
    );
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(6.0, 0.0));
    scene.hit(monster, player, 10.0);
    scene.run_to(30.0);
    assert_eq!((scene.times(|_: &SkillUsed| true), scene.lost(monster)), (vec![0.0, 12.0, 24.0], 10.0));
}
