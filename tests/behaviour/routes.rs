use std::{cmp::Reverse, collections::BinaryHeap};

use fastrand::Rng;
use glam::IVec2;

use crate::scene::*;

const CHASER: &str = "aggressive: false, move_speed: 4, track_range: 1000, attack_range: 0";

/// Rooms with one-cell doors or, with `room` 2, a maze with a few loops.
fn rooms(rng: &mut Rng, room: i32) -> Map {
    let mut map =
        Map::from_fn(41, 41, |at| if at.x % room == 0 || at.y % room == 0 { Cell::Wall } else { Cell::Free }).unwrap();
    for corner in (0..40 / room).flat_map(|x| (0..40 / room).map(move |y| IVec2::new(x, y) * room)) {
        let (west, south) = (corner + IVec2::Y * rng.i32(1..room), corner + IVec2::X * rng.i32(1..room));
        let doors = [(corner.x > 0).then_some(west), (corner.y > 0).then_some(south)];
        let mut doors: Vec<_> = doors.into_iter().flatten().collect();
        rng.shuffle(&mut doors);
        doors.into_iter().take(if rng.u8(..5) == 0 { 2 } else { 1 }).for_each(|door| _ = map.set(door, Cell::Free));
    }
    map
}

/// A plain Dijkstra with eight neighbours and no cut corners.
fn best_length(map: &Map, from: IVec2, to: IVec2) -> f32 {
    let free = |cell| map.get(cell) == Cell::Free;
    let (mut open, mut closed) = (BinaryHeap::from([Reverse((0, from.to_array()))]), std::collections::HashSet::new());
    while let Some(Reverse((cost, cell))) = open.pop() {
        let cell = IVec2::from(cell);
        if cell == to {
            return cost as f32 / 1000.0;
        }
        for step in (0..if closed.insert(cell) { 9 } else { 0 }).map(|index| IVec2::new(index % 3 - 1, index / 3 - 1)) {
            if free(cell + step) && free(cell + step * IVec2::X) && free(cell + step * IVec2::Y) {
                open.push(Reverse((cost + (step.as_vec2().length() * 1000.0) as u32, (cell + step).to_array())));
            }
        }
    }
    panic!("the generated map is connected")
}

#[test]
fn chases_through_rooms_and_mazes_arrive_by_a_short_way() {
    let mut rng = Rng::with_seed(3);
    for room in [2, 5, 8] {
        let (map, mut ratios) = (rooms(&mut rng, room), Vec::new());
        let mut scene = with_monster(CHASER).on(map.clone());
        while ratios.len() < 12 {
            let [from, to] = [(); 2].map(|()| IVec2::new(rng.i32(..41), rng.i32(0..41)).rem_euclid(IVec2::splat(41)));
            if from == to || [from, to].iter().any(|&cell| map.get(cell) != Cell::Free) {
                continue;
            }
            let (start, goal, best) = (map.center(from), map.center(to), best_length(&map, from, to));
            let (monster, player) = (scene.monster(start.x, start.y), scene.player(goal.x, goal.y));
            scene.hit(monster, player, 1.0);
            let mut walked = 0.0;
            scene.run_until(scene.now() + best / 2.0 + 3.0, |scene| {
                scene.assert_clear(monster);
                let corners = [&[scene.at(monster)], scene.get::<BattleMove>(monster).leg()].concat();
                let leg: f32 = corners.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
                assert!(leg <= 2.001);
                walked += leg;
                scene.lost(player) > 0.0
            });
            ratios.push((walked + scene.at(monster).distance(goal)) / best);
            [monster, player].into_iter().for_each(|unit| _ = scene.world().despawn(unit));
        }
        let mean = ratios.iter().sum::<f32>() / ratios.len() as f32;
        assert!(mean <= 1.05, "rooms of {room}: {ratios:?}");
    }
}

#[test]
fn with_a_tiny_budget_nobody_starves_or_gives_up() {
    let map = rooms(&mut Rng::with_seed(5), 8);
    let mut scene = with_monster(CHASER).on(map).set(|settings| settings.route_budget = 40);
    let pairs = [3.5, 11.5, 19.5, 27.5].map(|y| (scene.monster(3.5, y), scene.player(36.5, 40.0 - y)));
    pairs.into_iter().for_each(|(monster, player)| scene.hit(monster, player, 1.0));
    let arrived = scene.run_until(200.0, |scene| pairs.iter().all(|&(_, player)| scene.lost(player) > 0.0));
    assert!(arrived > 20.0, "the budget did make them wait");
    assert_eq!(scene.count::<StateChanged>(), 0);
}

#[test]
fn a_thousand_monsters_after_one_player_share_one_search() {
    // The budget covers the map once and the length of each route, but not a search for each monster.
    let map = field(|x, y| x == 0 && y < 15);
    let mut scene = with_monster(CHASER).on(map).set(|settings| settings.route_budget = 50_000);
    let player = scene.player(10.5, -10.5);
    let horde: Vec<_> =
        (0..1000).map(|index| scene.monster(-2.5 - (index % 16) as f32, -18.5 + (index / 16) as f32 / 4.0)).collect();
    horde.iter().for_each(|&monster| scene.tell(Order::set_target(monster, player)));
    scene.step();
    assert!(horde.iter().all(|&monster| scene.get::<BattleMove>(monster).route().count() > 0));
}

#[test]
fn doors_open_and_close_in_the_middle_of_a_chase() {
    let mut scene = with_monster(CHASER).on(field(|x, y| x == 4 && y != 1 && y != 12));
    let (monster, player) = (scene.monster(-4.5, 0.5), scene.player(9.5, -3.5));
    scene.hit(monster, player, 1.0);
    scene.steps(4);
    scene.set_cell(4.5, 1.5, Cell::Wall);
    scene.run_until(9.0, |scene| {
        scene.assert_clear(monster);
        assert!(scene.at(monster).x < 4.0);
        scene.at(monster).y > 5.0
    });
    scene.set_cell(4.5, 1.5, Cell::Free);
    scene.set_cell(4.5, 12.5, Cell::Wall);
    scene.run_until(12.0, |scene| scene.lost(player) > 0.0);
}

#[test]
fn a_door_that_closes_on_a_body_pushes_it_out() {
    let mut scene = with_monster("").on(field(|x, y| x == 0 && y != 0));
    let monster = scene.monster(0.6, 0.5);
    scene.steps(5);
    scene.set_cell(0.5, 0.5, Cell::Wall);
    scene.step();
    scene.assert_clear(monster);
    assert!(scene.drawn(monster).distance(vec2(1.5, 0.5)) < 0.11);
}

#[test]
fn a_wide_body_keeps_out_of_a_narrow_gap() {
    let mut scene =
        with_monster(&format!("{CHASER}, radius: 0.9")).on(field(|x, y| x == 3 && ![0, 9, 10].contains(&y)));
    let (monster, player) = (scene.monster(-1.5, 0.5), scene.player(8.5, 0.5));
    scene.hit(monster, player, 1.0);
    let mut furthest = 0f32;
    scene.run_until(15.0, |scene| {
        scene.assert_clear(monster);
        furthest = furthest.max(scene.at(monster).y);
        scene.lost(player) > 0.0
    });
    assert!(furthest > 8.5);
}

#[test]
fn a_very_fast_monster_goes_round_a_thin_wall() {
    let mut scene = with_monster("move_speed: 200, track_range: 99").on(field(|x, y| x == 0 && y < 18));
    let (monster, player) = (scene.monster(-1.5, 0.5), scene.player(2.5, 0.5));
    scene.hit(monster, player, 1.0);
    scene.step();
    scene.assert_clear(monster);
    assert!(scene.get::<BattleMove>(monster).leg().iter().any(|corner| corner.y > 18.0));
    scene.step();
    assert!(scene.lost(player) > 0.0);
}

#[test]
fn a_faster_monster_keeps_hitting_a_player_who_runs() {
    let mut scene = with_monster("move_speed: 4, track_range: 1000");
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(4.0, 0.0));
    for step in 0..40 {
        scene.teleport(player, 4.0 + 1.5 * step as f32, 0.0);
        scene.step();
    }
    assert!(scene.count::<Attacked>() >= 16, "{} attacks", scene.count::<Attacked>());
}

#[test]
fn a_steering_monster_turns_by_45_degrees_until_its_way_is_free() {
    let ring = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)];
    // A diagonal needs the cells on both its sides, so each case opens the whole way out for one turn.
    for (open, turns) in [(&[2][..], 2), (&[2, 3, 4], 2), (&[4], 4), (&[4, 5, 6], 4), (&[6], 6)] {
        let walls = |x, y| ring.iter().enumerate().any(|(index, &cell)| cell == (x, y) && !open.contains(&index));
        let mut scene = with_monster("steer_only: true, move_speed: 2").on(field(walls));
        let (monster, player) = (scene.monster(0.5, 0.5), scene.player(9.5, 0.5));
        scene.hit(monster, player, 1.0);
        scene.step();
        let movement = scene.get::<BattleMove>(monster);
        assert!(
            (movement.angle().to_degrees() - 45.0 * f64::from(turns)).abs() < 1e-3,
            "{open:?}: {}",
            movement.angle()
        );
        assert_eq!((movement.angle_e8(), movement.route().count()), ((movement.angle() * 1e8) as u32, 0));
    }
}

#[test]
fn a_steering_monster_reports_a_full_circle_and_gives_up() {
    let mut scene = with_monster("steer_only: true").on(field(|x, y| x.abs().max(y.abs()) == 1));
    let (monster, player) = (scene.monster(0.5, 0.5), scene.player(9.5, 0.5));
    scene.hit(monster, player, 1.0);
    scene.run_to(5.0);
    assert_eq!(scene.times(|halted: &Halted| halted.stop == Stop::Stuck), [0.0]);
    assert_eq!(scene.state(monster), LifeState::Back);
}

#[test]
fn a_steering_monster_passes_a_pillar_but_gives_up_in_a_pocket() {
    let pillar = |x: i32, y: i32| x == 3 && y.abs() < 2;
    let pocket = |x: i32, y: i32| x == 3 && y.abs() <= 4 || y.abs() == 4 && (-4..3).contains(&x);
    for (map, arrives) in [(field(pillar), true), (field(pocket), false)] {
        let mut scene = with_monster("steer_only: true, aggressive: false").on(map);
        let (monster, player) = (scene.monster(0.5, 0.5), scene.player(9.5, 0.5));
        for _ in 0..24 {
            scene.hit(monster, player, 0.1);
            scene.step();
            scene.assert_clear(monster);
        }
        assert_eq!((scene.lost(player) > 0.0, scene.count::<StateChanged>() == 0), (arrives, arrives));
    }
}

#[test]
fn a_monster_that_is_shot_gets_its_route_at_once_while_patrols_queue_and_they_all_get_theirs() {
    let mut rng = Rng::with_seed(5);
    let mut map = rooms(&mut rng, 2);
    (0..5).flat_map(|x| (0..5).map(move |y| IVec2::new(x, y) + 1)).for_each(|cell| {
        map.set(cell, if cell.x == 3 && cell.y < 5 { Cell::Wall } else { Cell::Free });
    });
    let mut scene = with_monster(CHASER).on(map).set(|settings| settings.route_budget = 700);
    let mut place = |from: i32| vec2((from + 2 * rng.i32(0..6)) as f32, (1 + 2 * rng.i32(0..20)) as f32) + 0.5;
    let mut patrols: Vec<_> = (0..150)
        .map(|_| (place(29), place(1)))
        .map(|(from, to)| scene.spawn(Monster::new("m").patrol([to]), from.x, from.y))
        .collect();
    let (monster, player) = (scene.monster(1.5, 1.5), scene.player(5.5, 1.5));
    let has_route = |scene: &Scene, unit| scene.get::<BattleMove>(unit).route().next().is_some();
    scene.step();
    scene.hit(monster, player, 1.0);
    scene.step();
    assert!(has_route(&scene, monster));
    assert!(patrols.iter().filter(|&&patrol| !has_route(&scene, patrol)).count() > 100);
    scene.run_until(30.0, |scene| {
        patrols.retain(|&patrol| !has_route(scene, patrol) && scene.motion(patrol) != Motion::Idle);
        patrols.is_empty()
    });
}
