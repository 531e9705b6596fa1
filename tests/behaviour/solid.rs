use std::time::Duration;

use crate::scene::*;

/// Chasers of four builds, and some that only stand about.
fn solid() -> Scene {
    with_tables(
        r#"effects: [(name: "snared", statuses: Root)], monsters: [
            (id: 1, name: "m", view_range: 60, track_range: 99, attrs: {"hp_max": 1e6, "ap": 1}),
            (id: 2, name: "big", like: "m", radius: 0.9, move_speed: 2),
            (id: 3, name: "small", like: "m", radius: 0.25, move_speed: 4),
            (id: 4, name: "archer", like: "m", profession: Remote),
            (id: 5, name: "meek", like: "m", aggressive: false),
            (id: 6, name: "statue", like: "meek", move_speed: 0),
        ]"#,
    )
    .set(|settings| settings.solid = true)
}

/// A wall along x = 0 with a door of this many cells.
fn door(width: i32) -> Map {
    field(|x, y| x == 0 && !(0..width).contains(&y))
}

/// A corridor of this many cells, from x = -8 to x = 8.
fn corridor(width: i32) -> Map {
    field(|x, y| (-8..8).contains(&x) && !(0..width).contains(&y))
}

impl Scene {
    fn crowd(&mut self, name: &str, count: usize, x: f32, y: f32) -> Vec<Entity> {
        (0..count).map(|_| self.spawn(Monster::new(name), x, y)).collect()
    }

    fn set_on(&mut self, crowd: &[Entity], player: Entity) {
        crowd.iter().for_each(|&monster| self.hit(monster, player, 1.0));
    }

    /// How many of these units are nearer to another than this share of the distance at which they touch.
    fn overlapping(&self, units: &[Entity], share: f32) -> usize {
        let discs: Vec<_> = units.iter().map(|&unit| (unit, self.at(unit), self.get::<Unit>(unit).radius())).collect();
        let overlaps = |&&(unit, at, radius): &&(Entity, Vec2, f32)| {
            discs.iter().any(|other| other.0 != unit && at.distance(other.1) < share * (radius + other.2))
        };
        discs.iter().filter(overlaps).count()
    }

    #[track_caller]
    fn assert_at_rest(&mut self, units: &[Entity]) {
        for _ in 0..20 {
            self.step();
            assert!(units.iter().all(|&unit| self.get::<BattleMove>(unit).leg().is_empty()), "at {} s", self.now());
        }
    }

    fn in_reach(&self, crowd: &[Entity]) -> Vec<Entity> {
        crowd.iter().copied().filter(|&monster| self.motion(monster) == Motion::Stopped(Stop::Enemy)).collect()
    }
}

#[test]
fn sixty_chasers_pass_a_two_cell_door_without_standing_in_each_other() {
    for (seed, millis, y) in [(0, 500, 1.0), (1, 500, 9.0), (2, 500, -6.0), (3, 100, 1.0), (4, 1000, 1.0)] {
        let step = Duration::from_millis(millis);
        let mut scene = solid().on(door(2)).set(|settings| (settings.seed, settings.step) = (seed, step));
        let (crowd, player) = (scene.crowd("m", 60, -10.0, 0.0), scene.player(9.0, y));
        scene.set_on(&crowd, player);
        scene.run_until(30.0, |scene| {
            crowd.iter().for_each(|&monster| scene.assert_clear(monster));
            assert!(scene.overlapping(&crowd, 0.5) <= 3);
            crowd.iter().all(|&monster| scene.at(monster).x > 1.0)
        });
        assert_eq!(scene.count::<StateChanged>(), 0, "somebody gave up");
    }
}

#[test]
fn a_one_cell_door_does_not_jam() {
    for seed in 0..3 {
        let mut scene = solid().on(door(1)).set(|settings| settings.seed = seed);
        let (crowd, player) = (scene.crowd("m", 40, -6.0, 0.0), scene.player(12.0, 3.0));
        scene.set_on(&crowd, player);
        scene.run_until(40.0, |scene| crowd.iter().all(|&monster| scene.at(monster).x > 1.0));
        assert_eq!(scene.count::<StateChanged>(), 0, "somebody gave up");
    }
}

#[test]
fn opposing_crowds_pass_in_a_corridor_and_gather_round_their_goals() {
    for (width, east, west) in [(1, ("m", 6), ("m", 6)), (3, ("m", 25), ("m", 25)), (2, ("big", 3), ("small", 15))] {
        let mut scene = solid().on(corridor(width));
        let crowds =
            [(east, 14.0), (west, -14.0)].map(|((name, count), x)| (scene.crowd(name, count, -x, 1.0), vec2(x, 1.0)));
        let all = scene.units();
        for (crowd, goal) in &crowds {
            crowd.iter().for_each(|&monster| scene.tell(Order::move_to(monster, *goal)));
        }
        scene.run_until(40.0, |scene| {
            all.iter().for_each(|&monster| scene.assert_clear(monster));
            scene.count::<Arrived>() == all.len()
        });
        scene.steps(6);
        scene.assert_at_rest(&all);
        for (crowd, goal) in &crowds {
            let furthest = crowd.iter().map(|&monster| scene.at(monster).distance(*goal)).fold(0.0, f32::max);
            assert!(furthest < 6.0, "{furthest} from {goal}, by a corridor of {width}");
        }
        assert_eq!(scene.overlapping(&all, 0.8), 0);
    }
}

#[test]
fn attackers_surround_their_target_and_the_rest_wait_still_and_step_in() {
    let mut scene = solid();
    let (mut crowd, player) = (scene.crowd("m", 14, -10.0, 0.0), scene.player(0.0, 0.0));
    scene.run_to(20.0);
    scene.assert_at_rest(&crowd);
    assert_eq!(scene.overlapping(&[&crowd[..], &[player]].concat(), 0.8), 0);
    while crowd.len() > 6 {
        let front = scene.in_reach(&crowd);
        assert!(front.len() >= 7, "{} of {}", front.len(), crowd.len());
        assert!(crowd.iter().all(|&monster| scene.target(monster) == Some(player)));
        scene.tell(Order::kill(front[0]));
        crowd.retain(|&monster| monster != front[0]);
        scene.steps(24);
    }
}

#[test]
fn the_large_get_through_to_the_front_and_a_mixed_crowd_comes_to_rest() {
    for seed in 0..3 {
        let mut scene = solid().set(|settings| settings.seed = seed);
        let kinds = [("m", 12, -10.0), ("small", 12, -10.0), ("archer", 12, -8.0), ("big", 2, -19.0)];
        let crowds = kinds.map(|(name, count, x)| scene.crowd(name, count, x, 0.0));
        scene.player(0.0, 0.0);
        scene.run_to(60.0);
        scene.assert_at_rest(&crowds.concat());
        assert_eq!((scene.in_reach(&crowds[3]).len(), scene.overlapping(&crowds.concat(), 0.5)), (2, 0));
    }
}

#[test]
fn a_mixed_crowd_passes_a_door_and_rests_although_half_of_the_large_find_no_place() {
    for (seed, y) in [(0, 1.0), (1, 7.0), (2, -5.0)] {
        let mut scene = solid().on(door(2)).set(|settings| settings.seed = seed);
        let crowd = [("m", 30), ("big", 8), ("small", 22)].map(|(name, count)| scene.crowd(name, count, -10.0, 0.0));
        let (crowd, player) = (crowd.concat(), scene.player(10.0, y));
        scene.set_on(&crowd, player);
        scene.run_to(80.0);
        assert!(crowd.iter().all(|&monster| scene.at(monster).x > 0.0));
        scene.assert_at_rest(&crowd);
    }
}

#[test]
fn nothing_of_its_own_side_holds_a_chaser_up_in_a_corridor() {
    for name in ["meek", "statue", "archer"] {
        let mut scene = solid().on(corridor(1));
        let (other, chaser, player) =
            (scene.spawn(Monster::new(name), 0.0, 0.5), scene.monster(-6.0, 0.5), scene.player(6.5, 0.5));
        scene.run_until(10.0, |scene| !scene.victims(chaser).is_empty());
        scene.steps(8);
        assert_eq!(scene.overlapping(&[other, chaser, player], 0.8), 0, "{name}");
    }
}

#[test]
fn a_player_can_hold_a_door_and_is_struck_for_it() {
    let mut scene = solid().on(door(1));
    let crowd = scene.crowd("m", 5, -6.0, 0.5);
    let (tank, archer) = (scene.player(0.5, 0.5), scene.player(6.0, 0.5));
    for _ in 0..40 {
        scene.set_on(&crowd, archer);
        scene.step();
    }
    assert!(scene.lost(tank) > 0.0 && scene.lost(archer) == 0.0);
    assert!(crowd.iter().all(|&monster| scene.at(monster).x < 0.0));
}

#[test]
fn a_monster_that_will_not_strike_whoever_bars_its_way_resets() {
    let mut scene = solid().on(door(1));
    let (meek, archer) = (scene.spawn(Monster::new("meek"), -6.0, 0.5), scene.player(6.0, 0.5));
    scene.player(0.5, 0.5);
    scene.run_until(20.0, |scene| {
        scene.hit(meek, archer, 1.0);
        scene.state(meek) == LifeState::Back
    });
}

#[test]
fn a_guard_makes_room_for_a_player_and_goes_back_to_its_post() {
    let mut scene = solid();
    let (guard, player) = (scene.spawn(Monster::new("meek"), 0.0, 0.0), scene.player(5.0, 0.0));
    scene.steps(4);
    scene.teleport(player, 0.1, 0.0);
    scene.steps(2);
    scene.assert_at_rest(&[guard]);
    assert!((0.79..1.0).contains(&scene.at(guard).distance(scene.at(player))));
    scene.world().despawn(player);
    scene.steps(2);
    assert_eq!(scene.at(guard), Vec2::ZERO);
}

#[test]
fn one_that_is_rooted_stays_put_until_it_is_free() {
    let mut scene = solid();
    let guard = scene.spawn(Monster::new("meek"), 0.0, 0.0);
    scene.tell(Order::add_effect(guard, "snared"));
    scene.player(0.1, 0.0);
    scene.assert_at_rest(&[guard]);
    scene.tell(Order::remove_effect(guard, "snared"));
    scene.steps(2);
    assert!(scene.at(guard).x < -0.6);
}

#[test]
fn a_heap_that_turns_solid_spreads_out_and_rests() {
    let mut scene = solid().on(field(|x, _| x == 2)).set(|settings| settings.solid = false);
    let heap = scene.crowd("meek", 80, 0.0, 0.0);
    scene.steps(4);
    scene = scene.set(|settings| settings.solid = true);
    scene.steps(60);
    scene.assert_at_rest(&heap);
    assert_eq!(scene.overlapping(&heap, 0.5), 0);
    assert!(heap.iter().all(|&monster| scene.at(monster).x < 2.0));
}

#[test]
fn a_crowd_goes_home_whole_and_rests() {
    let mut scene = solid().on(door(2));
    let (crowd, player) = (scene.crowd("m", 40, -8.0, 0.0), scene.player(9.0, 0.0));
    scene.set_on(&crowd, player);
    scene.run_to(20.0);
    scene.world().despawn(player);
    scene.run_to(70.0);
    scene.assert_at_rest(&crowd);
    assert!(
        crowd.iter().all(|&it| scene.state(it) == LifeState::Normal && scene.lost(it) == 0.0 && scene.at(it).x < -2.0)
    );
    assert_eq!(scene.times(|change: &StateChanged| change.reason == Reason::NoWayHome), [0.0; 0]);
}

#[test]
fn a_faster_chaser_still_strikes_a_player_on_the_run() {
    let mut scene = solid();
    let (crowd, player) = (scene.crowd("m", 6, -4.0, 0.0), scene.player(0.0, 0.0));
    for step in 0..60 {
        scene.teleport(player, 1.25 * step as f32, 0.0);
        scene.step();
    }
    assert!(scene.count::<Attacked>() >= 55, "{}", scene.count::<Attacked>());
    assert_eq!(scene.overlapping(&crowd, 0.8), 0);
}

#[test]
fn crowds_that_swap_rooms_all_arrive_at_any_length_of_step() {
    for (seed, millis) in (0..9).zip([100, 250, 500].into_iter().cycle()) {
        let step = Duration::from_millis(millis);
        let mut scene = solid().on(corridor(1)).set(|settings| (settings.seed, settings.step) = (seed, step));
        for x in [-12.0, 12.0] {
            scene.crowd("m", 6, x, 0.5).into_iter().for_each(|it| scene.tell(Order::move_to(it, vec2(-x, 0.5))));
        }
        scene.run_until(60.0, |scene| scene.count::<Arrived>() == 12);
    }
}

#[test]
fn an_ally_that_does_no_harm_shields_nobody() {
    for fields in ["attack: Never", r#"attrs: {"ap": 0}"#, "move_speed: 0, attack_range: 7"] {
        let mut scene = with_tables(&format!(r#"monsters: [(id: 1, name: "m"), (id: 2, name: "plug", {fields})]"#))
            .on(corridor(1))
            .set(|settings| settings.solid = true);
        scene.spawn(Monster::new("plug"), 1.1, 0.5);
        let (fighter, _) = (scene.monster(6.0, 0.5), scene.player(0.0, 0.5));
        scene.run_to(20.0);
        assert!(scene.victims(fighter).len() >= 14, "{fields}");
    }
}

#[test]
fn guards_in_close_order_all_get_back_to_their_posts() {
    for noise in (0..48).map(|turns| Vec2::ONE + 8.0 * Vec2::from_angle(turns as f32 * 0.37)) {
        let mut scene = with_monster("search_time: 2").set(|settings| settings.solid = true);
        let posts: Vec<_> = (0..9).map(|index| vec2((index % 3) as f32, (index / 3) as f32)).collect();
        let guards: Vec<_> = posts.iter().map(|post| scene.monster(post.x, post.y)).collect();
        scene.tell(Noise::new(noise, 20.0));
        scene.run_to(40.0);
        let is_back = |(&guard, &post): (&Entity, &Vec2)| scene.at(guard).distance(post) < 0.01;
        assert!(guards.iter().zip(&posts).all(is_back), "after a noise at {noise}");
    }
}

#[test]
fn monsters_that_spawn_on_one_spot_of_a_corridor_line_up() {
    let mut scene = solid().on(corridor(1));
    let crowd = scene.crowd("meek", 6, 0.0, 0.5);
    scene.step();
    assert_eq!(scene.overlapping(&crowd, 0.99), 0);
}

#[test]
fn two_with_one_home_do_not_take_turns_at_it() {
    let mut scene = solid().on(corridor(2));
    let both = [-6.2, -6.0].map(|x| scene.monster(x, 0.5));
    scene.set_cell(0.5, 0.5, Cell::Wall);
    scene.set_cell(0.5, 1.5, Cell::Wall);
    scene.step();
    both.into_iter().zip([0.4, 0.6]).for_each(|(unit, y)| scene.tell(Order::set_home(unit, vec2(-0.1, y))));
    scene.run_to(30.0);
    scene.assert_at_rest(&both);
}
