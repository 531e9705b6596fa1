use crate::scene::*;

/// A scene of monsters that stand still, named by their place in the list, with these classes and slots.
fn posts(entries: &[(u8, &str)]) -> Scene {
    let entry = |(id, (class, ai)): (usize, &(u8, &str))| {
        format!(
            r#"(id: {id}, name: "{id}", class: {class}, ai: [{ai}], aggressive: false, attrs: {{"hp_max": 1000}},
            move_speed: 0, view_range: 10, attack_range: 20, track_range: 30),"#
        )
    };
    with_tables(&format!("monsters: [{}]", entries.iter().enumerate().map(entry).collect::<String>()))
}

#[test]
fn the_guards_and_the_sentry_give_the_same_table_in_any_order() {
    let orders = [[0, 1, 2, 3, 4], [4, 3, 2, 1, 0], [2, 0, 4, 1, 3], [1, 3, 0, 2, 4], [3, 2, 1, 4, 0]];
    for (order, reversed) in orders.into_iter().flat_map(|order| [(order, false), (order, true)]) {
        let shared =
            r#"attrs: {"hp_max": 1000, "ap": 1}, move_speed: 0, view_range: 10, attack_range: 10, track_range: 30"#;
        let mut scene = with_tables(&format!(
            r#"monsters: [(id: 1, name: "guard", class: 1, aggressive: false, ai: [100, 111, 110], {shared}),
            (id: 2, name: "sentry", class: 2, ai: [100, 112], {shared})]"#
        ));
        let mut units = [Entity::PLACEHOLDER; 5];
        for index in order {
            units[index] = match index {
                0 | 1 => scene.spawn(Monster::new("guard"), 2.0 * index as f32, 0.0),
                2 => scene.spawn(Monster::new("sentry"), 4.0, 0.0),
                _ => scene.player(4.0, if index == 3 { 2.0 } else { -3.0 }),
            };
        }
        let [a, b, c, p1, p2] = units;
        let (peace, alert) = ((false, None, None), (true, None, None));
        let (on, by) = (|target| (true, Some(target), None), |target, slot| (true, Some(target), Some(slot)));
        let table = [
            (vec![], [peace, peace, on(p1)]),
            (vec![(c, p1, 10.0)], [alert, alert, on(p1)]),
            (vec![(c, p1, 10.0), (c, p2, 50.0)], [by(p1, 2), by(p1, 2), by(p2, 0)]),
            (vec![(c, p1, 10.0), (b, p2, 50.0)], [on(p1), on(p2), on(p1)]),
            (vec![], [by(p2, 1), by(p2, 0), by(p1, 0)]),
            (vec![(a, p1, 10.0), (b, p2, 50.0)], [on(p1), on(p2), on(p1)]),
            (vec![], [by(p1, 0), by(p2, 0), on(p1)]),
        ];
        for (second, (mut hits, expected)) in table.into_iter().enumerate() {
            scene.run_to(second as f32 - 0.5);
            if reversed {
                hits.reverse();
            }
            hits.into_iter().for_each(|(victim, by, damage)| scene.hit(victim, by, damage));
            scene.step();
            let actual = [a, b, c].map(|unit| (scene.fights(unit), scene.target(unit), scene.slot(unit)));
            assert_eq!(actual, expected, "at {second} s, spawned in order {order:?}");
        }
    }
}

#[test]
fn a_call_reaches_only_the_class_that_it_names() {
    for (code, expected) in [("101", [true, false]), ("102", [false, true]), ("100", [true, true])] {
        let mut scene = posts(&[(3, code), (1, "110"), (2, "110")]);
        let [caller, one, two] = [0, 1, 2].map(|id| scene.spawn(Monster::new(id), id as f32, 0.0));
        let player = scene.player(0.0, 3.0);
        scene.hit(caller, player, 1.0);
        scene.run_to(2.0);
        assert_eq!([one, two].map(|ally| scene.target(ally) == Some(player)), expected, "slot {code}");
    }
}

#[test]
fn an_answer_slot_heeds_only_callers_of_its_class() {
    let mut scene = posts(&[(0, "112"), (1, "100"), (2, "100")]);
    let [listener, near, far] = [0, 1, 2].map(|id| scene.spawn(Monster::new(id), 2.0 * id as f32, 0.0));
    let (p, q) = (scene.player(0.0, 3.0), scene.player(0.0, -3.0));
    scene.hit(near, p, 1.0);
    scene.run_to(2.0);
    assert_eq!((scene.fights(listener), scene.target(listener)), (true, None));
    scene.hit(near, p, 1.0);
    scene.hit(far, q, 1.0);
    scene.run_to(4.0);
    assert_eq!(scene.target(listener), Some(q));
    assert_eq!(scene.get::<CombatState>(listener).reason(), Reason::Answered(far, 0));
}

#[test]
fn the_nearest_caller_wins_and_the_lower_id_breaks_a_tie() {
    for (second_x, winner) in [(-2.0, 1), (-3.0, 0), (-4.0, 0)] {
        let mut scene = posts(&[(0, "110"), (0, "100")]);
        let listener = scene.spawn(Monster::new(0), 0.0, 0.0);
        let callers = [3.0, second_x].map(|x| scene.spawn(Monster::new(1), x, 0.0));
        let players = [scene.player(0.0, 3.0), scene.player(0.0, -3.0)];
        callers.into_iter().zip(players).for_each(|(caller, player)| scene.hit(caller, player, 1.0));
        scene.run_to(2.0);
        assert_eq!(scene.target(listener), Some(players[winner]));
    }
}

#[test]
fn the_fourth_slot_fires_when_the_first_three_do_not_apply() {
    let mut scene = posts(&[(0, r#""call any", "answer 1", "answer 2", "answer 3""#), (3, "100")]);
    let (listener, caller) = (scene.spawn(Monster::new(0), 0.0, 0.0), scene.spawn(Monster::new(1), 2.0, 0.0));
    let player = scene.player(0.0, 3.0);
    scene.hit(caller, player, 1.0);
    scene.run_to(2.0);
    assert_eq!((scene.target(listener), scene.slot(listener)), (Some(player), Some(3)));
}

#[test]
fn a_first_hit_on_the_last_step_of_a_cycle_calls_with_the_attacker() {
    let mut scene = posts(&[(0, "100, 110")]);
    let (caller, ally, player) =
        (scene.spawn(Monster::new(0), 0.0, 0.0), scene.spawn(Monster::new(0), 2.0, 0.0), scene.player(0.0, 3.0));
    scene.run_to(1.5);
    scene.hit(caller, player, 7.0);
    assert_eq!(scene.get::<CombatState>(caller).cycle_damage(), 7.0);
    scene.step();
    assert_eq!((scene.target(caller), scene.target(ally)), (Some(player), Some(player)));
    assert_eq!(
        (scene.get::<CallBuffer>(caller).target(), scene.get::<CombatState>(caller).cycle_damage()),
        (Some(player), 0.0)
    );
    scene.step();
    assert_eq!((scene.get::<CallBuffer>(caller).is_calling(), scene.slot(caller)), (false, None));
}

#[test]
fn a_blow_that_the_ai_deals_on_the_last_step_of_a_cycle_counts_in_the_next() {
    let mut scene = with_monster("ai: [100], attack_cooldown: 100");
    let monster = scene.monster(0.0, 0.0);
    scene.run_to(1.5);
    scene.spawn((Monster::new("m"), Faction::HEROES), 1.0, 0.0);
    scene.run_to(6.0);
    assert_eq!(scene.times(|call: &Called| call.entity == monster), [4.0]);
}

#[test]
fn a_wall_stops_alerts_and_calls() {
    for wall in [true, false] {
        let mut scene = with_monster("aggressive: false, ai: [100, 110]").on(field(|x, _| wall && x == 2));
        let (m, n, player) = (scene.monster(0.0, 0.0), scene.monster(5.0, 0.0), scene.player(6.0, 0.0));
        scene.hit(n, player, 1.0);
        scene.run_to(2.0);
        assert_eq!((scene.fights(m), scene.target(m)), (!wall, (!wall).then_some(player)));
    }
}

#[test]
fn the_game_can_give_one_monster_other_slots() {
    let mut scene = posts(&[(0, "")]);
    let (monster, player) = (scene.spawn(Monster::new(0), 0.0, 0.0), scene.player(1.0, 0.0));
    let mut slots = scene.world().get_mut::<AiSlots>(monster).unwrap();
    assert!(!slots.set(&[Slot::Answer(1); 5]));
    assert!(slots.set(&[Slot::Answer(1), Slot::Call(2)]));
    scene.hit(monster, player, 1.0);
    scene.run_to(2.0);
    assert_eq!((scene.slot(monster), scene.get::<CallBuffer>(monster).class()), (Some(1), Some(2)));
}
