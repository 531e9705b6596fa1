//! What changes the damage and the healing that a unit takes, and the attributes that change what it deals.

use crate::scene::*;

fn zone(fields: &str) -> (Scene, Entity, Entity) {
    let mut scene = with_tables(&format!(
        r#"elements: ["fire", "ice"],
        effects: [
            (name: "shield", absorb: 30), (name: "thin", absorb: (hp_max: 0.1), stacking: Stack(2)),
            (name: "floor", health_floor: 0.5), (name: "godly", duration: 1, statuses: Invulnerable),
            (name: "aflame", duration: 2, damage: (flat: 10, element: "fire")), (name: "fickle", duration: 50, damage: (1, 2)),
        ],
        skills: [(name: "chant", cast_time: 2, cooldown: 100, effects: [])],
        monsters: [(id: 1, name: "m", {fields})]"#
    ));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    (scene, monster, player)
}

#[test]
fn a_resistance_softens_sharpens_stops_or_heals() {
    for (resist, hp, outcome) in [
        (0.25, 35.0, Outcome::Normal),
        (-0.5, 20.0, Outcome::Normal),
        (1.0, 50.0, Outcome::Immune),
        (1.5, 60.0, Outcome::Immune),
    ] {
        let (mut scene, monster, player) = zone(&format!(r#"attrs: {{"fire_resist": {resist}}}"#));
        scene.tell(Hit::new(monster, 50.0).element("ice"));
        scene.tell(Hit::new(monster, 20.0).element("fire").by(player));
        assert_eq!((scene.hp(monster), scene.events::<Damaged>()[1].outcome), (hp, outcome));
        assert!(scene.fights(monster));

        let before = scene.hp(monster);
        scene.tell(Order::add_effect(monster, "aflame"));
        scene.steps(2);
        assert_eq!(before - scene.hp(monster), 10.0 * (1.0 - resist));
    }
}

#[test]
fn damage_taken_and_healing_taken_apply_to_every_source_but_a_reset() {
    let (mut scene, monster, player) = zone(r#"attrs: {"damage_taken": 0.5, "healing_taken": -0.75}"#);
    scene.hit(monster, player, 40.0);
    scene.tell(Order::heal(monster, 40.0));
    assert_eq!(scene.hp(monster), 50.0);
    scene.world().despawn(player);
    scene.run_to(10.0);
    assert_eq!(scene.hp(monster), 100.0);
}

#[test]
fn shields_are_spent_oldest_first_and_end_with_their_last_point() {
    let (mut scene, monster, player) = zone("");
    ["shield", "thin", "thin"].into_iter().for_each(|effect| scene.tell(Order::add_effect(monster, effect)));
    let shields = |scene: &Scene| Vec::from_iter(scene.get::<MonAttrs>(monster).effects_in_full().map(|it| it.shield));
    scene.hit(monster, player, 10.0);
    assert_eq!(shields(&scene), [20.0, 20.0]);
    scene.hit(monster, player, 20.0);
    assert_eq!((shields(&scene), scene.hp(monster)), (vec![20.0], 100.0));
    scene.hit(monster, player, 25.0);
    let last = scene.events::<Damaged>().pop().unwrap();
    assert_eq!((shields(&scene), scene.hp(monster), last.amount, last.absorbed), (vec![], 95.0, 5.0, 20.0));
    assert_eq!(scene.get::<CombatState>(monster).ledger().next().unwrap().threat(), 55.0);
}

#[test]
fn a_shield_that_is_a_talent_is_whole_again_after_a_reset() {
    for damage in [10.0, 50.0] {
        let (mut scene, monster, player) = zone(r#"talents: "shield""#);
        scene.hit(monster, player, damage);
        scene.step();
        scene.world().despawn(player);
        scene.run_to(10.0);
        assert_eq!(scene.get::<MonAttrs>(monster).effects_in_full().map(|it| it.shield).sum::<f64>(), 30.0);
    }
}

#[test]
fn a_talent_that_a_rule_ends_comes_back_at_a_reset_unless_the_game_has_removed_it() {
    for is_removed in [false, true] {
        let (mut scene, monster, player) =
            zone(r#"talents: "floor", rules: (list: (on: Aggro, do: To(Self, Remove("floor"))))"#);
        scene.step();
        assert!(!scene.get::<MonAttrs>(monster).has_effect("floor"));
        if is_removed {
            scene.tell(Order::remove_effect(monster, "floor"));
        }
        scene.world().despawn(player);
        scene.run_to(10.0);
        assert_eq!(scene.get::<MonAttrs>(monster).has_effect("floor"), !is_removed);
    }
}

#[test]
fn a_floor_holds_against_any_damage_but_not_against_a_kill_and_heals_nobody() {
    let (mut scene, monster, player) = zone(r#"talents: "floor""#);
    (0..3).for_each(|_| scene.hit(monster, player, 1e9));
    assert_eq!(scene.hp(monster), 50.0);
    scene.tell(Order::report_health(monster, 0.2, 1.0));
    scene.hit(monster, player, 5.0);
    assert_eq!(scene.hp(monster), 20.0);
    scene.tell(Order::kill(monster));
    assert_eq!(scene.state(monster), LifeState::Dead);
}

#[test]
fn the_game_that_keeps_health_is_told_only_what_gets_through() {
    let (mut scene, monster, _) = zone("");
    let hero = scene.spawn(Faction::HEROES, 5.0, 0.0);
    scene.tell(Order::add_effect(hero, "shield"));
    scene.hit(hero, monster, 50.0);
    assert_eq!(Vec::from_iter(scene.events::<Damaged>().iter().map(|hit| hit.amount)), [20.0]);
}

#[test]
fn a_floor_holds_against_hits_that_come_before_the_game_reports_its_health() {
    let (mut scene, monster, _) = zone("");
    let hero = scene.spawn(Faction::HEROES, 5.0, 0.0);
    scene.tell(Order::add_effect(hero, "floor"));
    (0..3).for_each(|_| scene.hit(hero, monster, 40.0));
    assert_eq!(Vec::from_iter(scene.events::<Damaged>().iter().map(|hit| hit.amount)), [40.0, 10.0, 0.0]);
}

#[test]
fn the_invulnerable_take_nothing_and_still_fight_back() {
    let (mut scene, monster, player) = zone("aggressive: false");
    scene.tell(Order::add_effect(monster, "godly"));
    scene.hit(monster, player, 50.0);
    scene.steps(2);
    assert_eq!((scene.hp(monster), scene.target(monster)), (100.0, Some(player)));
    scene.hit(monster, player, 50.0);
    assert_eq!(scene.hp(monster), 50.0);
}

#[test]
fn a_tick_that_is_a_range_rolls_each_time() {
    let (mut scene, monster, _) = zone("aggressive: false");
    scene.tell(Order::add_effect(monster, "fickle"));
    scene.run_to(30.0);
    let ticks = Vec::from_iter(scene.events::<Damaged>().iter().map(|hit| hit.amount));
    assert!(ticks.iter().all(|tick| (1.0..=2.0).contains(tick)) && ticks.windows(2).all(|pair| pair[0] != pair[1]));
    assert_eq!(ticks.len(), 30);
}

#[test]
fn regeneration_runs_until_health_is_full() {
    let (mut scene, monster, _) = zone(r#"aggressive: false, attrs: {"hp_regen": 4}"#);
    scene.steps(4);
    scene.tell(Hit::new(monster, 9.0));
    scene.steps(2);
    assert_eq!(scene.hp(monster), 95.0);
    scene.steps(20);
    assert_eq!((scene.hp(monster), scene.count::<Healed>()), (100.0, 5));
}

#[test]
fn speeds_shorten_attacks_and_casts() {
    let (mut scene, ..) = zone(r#"attack_cooldown: 2, wind_up: 1, attrs: {"attack_speed": 1}"#);
    scene.run_to(3.0);
    assert_eq!(scene.times(|_: &Attacked| true), [0.5, 1.5, 2.5]);
    for (speed, lands_at) in [(1.0, 1.0), (-0.5, 4.0)] {
        let (mut scene, ..) = zone(&format!(r#"skills: "chant", attrs: {{"cast_speed": {speed}}}"#));
        scene.run_to(5.0);
        assert_eq!(scene.times(|_: &SkillUsed| true), [lands_at]);
        assert_eq!(scene.events::<WindingUp>()[0].lands_at.as_secs_f32(), lands_at);
    }
}

#[test]
fn accuracy_is_taken_from_dodge() {
    for (accuracy, dodge, dodged) in [(0.5, 0.5, 0..=0), (0.25, 0.75, 80..=120), (-1.0, 0.0, 200..=200)] {
        let (mut scene, _, player) =
            zone(&format!(r#"attack_cooldown: 0.5, attrs: {{"ap": 0, "accuracy": {accuracy}}}"#));
        scene.tell(Order::set_attribute(player, "dodge", dodge));
        scene.steps(200);
        assert!(dodged.contains(&scene.times(|hit: &Damaged| hit.outcome == Outcome::Dodged).len()));
    }
}

#[test]
fn an_attribute_that_a_table_has_made_its_own_does_nothing() {
    for (row, lost) in [("max: 500", 10.0), ("built_in: true, max: 5", 30.0)] {
        let mut scene = with_tables(&format!(
            r#"attributes: {{"damage_taken": ({row})}}, monsters: [(id: 1, name: "m", attrs: {{"damage_taken": 2}})]"#
        ));
        let monster = scene.monster(0.0, 0.0);
        scene.tell(Hit::new(monster, 10.0));
        assert_eq!((scene.lost(monster), scene.attr(monster, "damage_taken")), (lost, 2.0));
    }
}
