use crate::scene::*;

fn marcher(scene: &mut Scene, faction: Faction, x: f32, to: f32) -> Entity {
    scene.spawn((Monster::new("m").march(to), faction), x, 0.0)
}

#[test]
fn a_column_marches_stops_queues_fights_resumes_and_arrives() {
    let mut scene = with_monster("");
    let column = [0.0, 1.0, 2.0].map(|x| marcher(&mut scene, Faction::MONSTERS, x, -800.0));
    let guard = scene.spawn(Player::new().attr("hp_max", 150.0), -10.0, 0.0);
    scene.run_to(7.0);
    let stops = [Stop::Enemy, Stop::Ally, Stop::Ally].map(Motion::Stopped);
    assert_eq!(column.map(|unit| scene.motion(unit)), stops);
    assert!(column.windows(2).all(|pair| (scene.at(pair[1]).x - scene.at(pair[0]).x - 0.8).abs() < 0.01));
    scene.tell(Hit::new(column[0], 30.0));
    scene.run_until(60.0, |scene| !scene.fights(column[0]));
    assert_eq!(scene.hp(column[0]), 70.0, "it neither heals nor goes home");
    scene.run_until(300.0, |scene| scene.count::<Arrived>() == 3);
    assert_eq!(scene.state(guard), LifeState::Dead);
    assert_eq!(column.map(|unit| (scene.at(unit), scene.motion(unit))), [(vec2(-800.0, 0.0), Motion::Idle); 3]);
    scene.steps(10);
    assert_eq!((scene.count::<Arrived>(), scene.count::<StateChanged>()), (3, 1), "only the guard's state changes");
}

#[test]
fn a_mirror_match_is_a_draw_whichever_side_spawns_first() {
    for (centre, fields) in
        [(0.0, ""), (-333.3, "attack_range: 4, attack_cooldown: 0.7"), (7.0, "attack_range: 0, move_speed: 9")]
    {
        for first in [1.0, -1.0] {
            let mut scene = with_monster(fields);
            for side in [first, -first] {
                let faction = if side > 0.0 { Faction::MONSTERS } else { Faction::HEROES };
                for place in 0..5 {
                    marcher(
                        &mut scene,
                        faction.clone(),
                        centre + side * (20.0 + 1.5 * place as f32),
                        centre - side * 50.0,
                    );
                }
            }
            scene.run_to(120.0);
            let deaths = scene.times(|_: &Died| true);
            assert_eq!(deaths.len(), 10, "{fields}");
            assert!(deaths.chunks(2).all(|pair| pair[0] == pair[1]), "{fields}: {deaths:?}");
        }
    }
}

#[test]
fn fast_opponents_never_pass_through_each_other() {
    let mut scene = with_monster("move_speed: 100, aggressive: false");
    let (left, right) =
        (marcher(&mut scene, Faction::HEROES, -70.0, 99.0), marcher(&mut scene, Faction::MONSTERS, 70.0, -99.0));
    for _ in 0..10 {
        scene.step();
        assert!(scene.at(right).x - scene.at(left).x >= 0.799);
    }
    assert_eq!([left, right].map(|unit| scene.motion(unit)), [Motion::Stopped(Stop::Enemy); 2]);
}

#[test]
fn an_ally_in_another_lane_is_no_obstacle() {
    let mut scene = with_monster("");
    let halted = scene.spawn(Monster::new("m").march(-20.0), -3.0, 0.0);
    let [behind, beside] = [0.0, 2.0].map(|y| scene.spawn(Monster::new("m").march(-20.0), 0.0, y));
    scene.step();
    scene.world().get_mut::<BattleMove>(halted).unwrap().lane_mut().unwrap().moving = false;
    scene.run_to(10.0);
    assert_eq!((scene.motion(behind), scene.at(beside)), (Motion::Stopped(Stop::Ally), vec2(-20.0, 2.0)));
}

#[test]
fn a_marcher_waits_at_a_block_until_it_clears() {
    let mut scene = with_monster("").on(field(|x, _| x == -5));
    let unit = scene.spawn(Monster::new("m").march(-15.0), 0.5, 0.5);
    scene.run_to(5.0);
    assert_eq!(scene.motion(unit), Motion::Stopped(Stop::Block));
    scene.assert_clear(unit);
    scene.set_cell(-4.5, 0.5, Cell::Free);
    scene.run_until(10.0, |scene| scene.count::<Arrived>() == 1);
}

#[test]
fn the_game_can_turn_a_marcher_round_and_it_stays_in_bounds() {
    let mut scene = with_monster("");
    let unit = scene.monster(0.0, 0.0);
    scene.steps(4);
    let mut lane = Lane::new(LaneDirection::Right, -800.0);
    lane.bounds = Some((-5.0, 4.0));
    scene.world().get_mut::<BattleMove>(unit).unwrap().set_lane(Some(lane));
    scene.steps(8);
    assert_eq!((scene.at(unit).x, scene.motion(unit)), (4.0, Motion::Stopped(Stop::Block)));
    scene.world().get_mut::<BattleMove>(unit).unwrap().lane_mut().unwrap().direction = LaneDirection::Left;
    scene.steps(12);
    assert_eq!(
        (scene.at(unit).x, scene.get::<BattleMove>(unit).heading(), scene.count::<Arrived>()),
        (-5.0, Vec2::NEG_X, 0)
    );
}

#[test]
fn marchers_fight_whatever_stops_them_even_beyond_their_view() {
    let mut scene = with_monster("attack_range: 10");
    marcher(&mut scene, Faction::HEROES, -20.0, 99.0);
    marcher(&mut scene, Faction::MONSTERS, 20.0, -99.0);
    scene.run_until(30.0, |scene| scene.count::<Died>() == 2);
}

#[test]
fn a_marcher_keeps_its_cooldowns_from_fight_to_fight() {
    let mut scene = with_tables(
        r#"skills: [(name: "nuke", cooldown: 120, effects: Damage(1))], monsters: [(id: 1, name: "m", skills: ["nuke"])]"#,
    );
    marcher(&mut scene, Faction::MONSTERS, 0.0, -99.0);
    [-10.0, -50.0].into_iter().for_each(|x| _ = scene.spawn(Player::new().attr("hp_max", 15.0), x, 0.0));
    scene.run_to(40.0);
    assert_eq!((scene.count::<Died>(), scene.count::<SkillUsed>()), (2, 1));
}

#[test]
fn one_that_overtakes_passes_an_ally_that_has_stopped_but_not_one_that_walks() {
    for overtakes in [false, true] {
        let mut scene = with_tables(&format!(
            r#"monsters: [(id: 1, name: "archer", profession: Remote, move_speed: 2), (id: 2, name: "m", move_speed: 4, overtakes: {overtakes})]"#
        ));
        let archer = scene.spawn(Monster::new("archer").march(50.0), 3.0, 0.0);
        let soldier = scene.spawn(Monster::new("m").march(50.0), 0.0, 0.0);
        scene.player(20.0, 0.0);
        scene.run_to(4.5);
        assert!(scene.at(soldier).x < scene.at(archer).x);
        scene.run_to(12.0);
        assert_eq!(scene.victims(soldier).is_empty(), !overtakes);
    }
}
