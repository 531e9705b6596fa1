use crate::scene::*;

#[test]
fn a_monster_pulled_past_its_leash_goes_home_and_a_hit_on_the_way_leaves_nothing() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
    scene.hit(monster, player, 40.0);
    let mut x = 5.0;
    scene.run_until(30.0, |scene| {
        x += 1.0;
        scene.teleport(player, x, 0.0);
        assert!(scene.at(monster).length() <= 15.0);
        scene.state(monster) == LifeState::Back
    });
    assert_eq!((scene.get::<CombatState>(monster).reason(), scene.hp(monster)), (Reason::Leashed, 60.0));
    scene.step();
    scene.hit(monster, player, 40.0);
    assert_eq!(scene.events::<Damaged>().last().unwrap().outcome, Outcome::Immune);
    scene.run_to(40.0);
    scene.assert_reset(monster, Vec2::ZERO);
}

#[test]
fn it_takes_no_target_on_the_way_home() {
    let mut scene = with_monster("move_speed: 1");
    let (monster, first) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
    scene.run_to(8.0);
    scene.world().despawn(first);
    scene.run_until(20.0, |scene| scene.state(monster) == LifeState::Back);
    let second = scene.player(3.0, 1.0);
    scene.run_until(30.0, |scene| scene.target(monster).is_some());
    assert_eq!((scene.at(monster), scene.target(monster)), (Vec2::ZERO, Some(second)));
}

#[test]
fn shooting_from_a_sealed_cell_kills_nothing() {
    for monster in [Monster::new("m"), Monster::new("m").patrol([vec2(0.0, 0.0), vec2(0.0, 3.0)])] {
        let mut scene = with_monster("").on(island());
        let (monster, player) = (scene.spawn(monster, 0.0, 0.0), scene.player(5.5, 0.5));
        while scene.now() < 20.0 {
            scene.hit(monster, player, 8.0);
            scene.step();
        }
        assert_eq!(scene.times(|change: &StateChanged| change.state == LifeState::Back), [5.0, 11.0, 17.0]);
        assert_eq!(scene.count::<Died>(), 0);
    }
}

#[test]
fn buffing_itself_does_not_put_off_giving_up() {
    let mut scene = with_tables(
        r#"effects: [(name: "ward", duration: 1, bonuses: {"def": 1})],
        skills: [(name: "ward", cooldown: 3, cast_time: 1, effects: Apply("ward"))],
        monsters: [(id: 1, name: "m"), (id: 2, name: "caster", skills: ["ward"])]"#,
    )
    .on(island());
    let (plain, caster, player) =
        (scene.monster(0.0, 0.0), scene.spawn(Monster::new("caster"), 0.0, 2.0), scene.player(5.5, 0.5));
    scene.hit(plain, player, 1.0);
    scene.hit(caster, player, 1.0);
    scene.run_to(8.0);
    assert_eq!(scene.count::<SkillUsed>(), 2);
    assert_eq!(scene.times(|change: &CombatChanged| change.reason == Reason::Leashed), [5.0, 5.0]);
}

#[test]
fn it_takes_no_enemy_by_sight_or_call_that_it_could_not_attack_from_inside_its_leash() {
    for (x, taken) in [(4.3, true), (5.0, false)] {
        let mut scene = with_tables(
            r#"monsters: [(id: 1, name: "m", track_range: 3), (id: 2, name: "caller", ai: [100]),
            (id: 3, name: "helper", track_range: 3, aggressive: false, ai: [110])]"#,
        );
        let [watcher, caller, helper] = [1, 2, 3].map(|id| scene.spawn(Monster::new(id), 0.0, 0.0));
        let player = scene.player(x, 0.0);
        scene.hit(caller, player, 1.0);
        scene.run_to(5.0);
        for monster in [watcher, helper] {
            assert_eq!(scene.victims(monster).contains(&player), taken);
            assert_eq!(scene.target(monster).is_some(), taken);
            assert!(scene.at(monster).length() <= 3.0);
        }
    }
}

#[test]
fn a_route_that_leaves_the_leash_is_no_route() {
    for (gap, arrives) in [(10, true), (17, false)] {
        let mut scene = with_monster("").on(field(|x, y| x == 2 && y != gap));
        let (monster, player) = (scene.monster(0.5, 0.5), scene.player(6.5, 0.5));
        scene.hit(monster, player, 1.0);
        for _ in 0..40 {
            scene.step();
            assert!(scene.at(monster).distance(vec2(0.5, 0.5)) <= 15.0);
        }
        assert_eq!((scene.lost(player) > 0.0, scene.fights(monster)), (arrives, arrives));
    }
}

#[test]
fn a_monster_that_cannot_walk_home_is_put_there() {
    for put_home in [true, false] {
        let mut scene =
            with_monster("").on(field(|x, y| x == 2 && y != 0)).set(|settings| settings.put_home = put_home);
        let (monster, player) = (scene.monster(0.5, 0.5), scene.player(7.5, 0.5));
        scene.run_to(4.0);
        let stood = scene.at(monster);
        scene.set_cell(2.5, 0.5, Cell::Wall);
        scene.world().despawn(player);
        scene.run_to(12.0);
        scene.assert_reset(monster, if put_home { vec2(0.5, 0.5) } else { stood });
        assert_eq!(
            (scene.get::<CombatState>(monster).reason(), scene.drawn(monster)),
            (Reason::NoWayHome, scene.at(monster))
        );
    }
}

#[test]
fn each_part_of_the_leash_is_a_setting() {
    let pulled = |change: fn(&mut MonsterAiSettings)| {
        let mut scene = with_monster(r#"attrs: {"hp_max": 1000}"#).set(change);
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(30.0, 0.0));
        while scene.now() < 15.0 {
            scene.hit(monster, player, 1.0);
            scene.step();
        }
        (
            scene.lost(player) > 0.0,
            scene.count::<StateChanged>() > 0,
            scene.lost(monster),
            scene.times(|hit: &Damaged| hit.amount == 0.0).len(),
        )
    };
    assert_eq!(pulled(|_| {}), (false, true, 6.0, 2));
    assert_eq!(pulled(|settings| settings.leash = false), (true, false, 30.0, 0));
    assert_eq!(pulled(|settings| settings.give_up_after = None), (false, false, 30.0, 0));
    assert_eq!(pulled(|settings| settings.heal_at_home = false), (false, true, 28.0, 2));
    assert_eq!(pulled(|settings| settings.immune_going_back = false), (false, true, 6.0, 0));
}

#[test]
fn a_wanderer_strolls_and_rests_near_home() {
    let mut scene = with_monster("").on(field(|x, _| x == 1));
    let monster = scene.spawn(Monster::new("m").wander(4.0), 0.5, 0.5);
    let mut moving = 0;
    for _ in 0..200 {
        scene.step();
        scene.assert_clear(monster);
        assert!(scene.at(monster).distance(vec2(0.5, 0.5)) <= 4.0);
        moving += usize::from(scene.motion(monster) == Motion::Moving);
    }
    assert!((30..150).contains(&moving), "it moved in {moving} steps of 200");
}

#[test]
fn a_patroller_walks_its_round_and_heals_and_resumes_where_a_fight_ends() {
    let mut scene = with_monster("aggressive: false").on(field(|x, y| x == 3 && y.abs() < 3));
    let points = [vec2(8.5, 0.5), vec2(0.5, 6.5), vec2(0.5, 0.5)];
    let monster = scene.spawn(Monster::new("m").patrol(points), 0.5, 0.5);
    for point in points.repeat(2) {
        scene.run_until(scene.now() + 6.0, |scene| scene.at(monster) == point);
    }
    let player = scene.player(-5.0, 0.5);
    scene.hit(monster, player, 30.0);
    scene.steps(6);
    scene.world().despawn(player);
    scene.run_until(scene.now() + 20.0, |scene| scene.at(monster) == points[0]);
    assert_eq!((scene.hp(monster), scene.fights(monster), scene.count::<StateChanged>()), (100.0, false, 0));
}

#[test]
fn a_pack_joins_a_fight_and_resets_together() {
    let mut scene = with_monster("aggressive: false, alert_range: 0, track_range: 30");
    let pack = [0.0, 12.0, 24.0].map(|y| scene.spawn(Monster::new("m").pack("crypt"), 0.0, y));
    let (loner, player) = (scene.monster(1.0, 1.0), scene.player(3.0, 0.0));
    scene.steps(3);
    scene.hit(pack[0], player, 10.0);
    scene.steps(2);
    assert_eq!((pack.map(|member| scene.target(member)), scene.fights(loner)), ([Some(player); 3], false));
    // Only the first can still reach the player, and that keeps them all in the fight.
    scene.teleport(player, 0.0, -25.0);
    scene.run_to(20.0);
    assert_eq!(pack.map(|member| scene.fights(member)), [true; 3]);
    scene.teleport(player, 0.0, -60.0);
    scene.run_to(40.0);
    let left = scene.times(|change: &CombatChanged| pack.contains(&change.entity) && !change.in_combat);
    assert_eq!(left, [left[0]; 3]);
    pack.into_iter().zip([0.0, 12.0, 24.0]).for_each(|(member, y)| scene.assert_reset(member, vec2(0.0, y)));
}

/// A river at x = 3 whose only ford lies outside the leash.
fn river() -> Map {
    field_of(|x, y| if x == 3 && y < 18 { Cell::Water } else { Cell::Free })
}

#[test]
fn keeping_it_rooted_from_out_of_reach_kills_nothing() {
    for map in [island(), river()] {
        let mut scene =
            with_tables(r#"effects: [(name: "root", duration: 3, statuses: Root)], monsters: [(id: 1, name: "m")]"#)
                .on(map);
        let (monster, player) = (scene.monster(0.5, 0.5), scene.player(5.5, 0.5));
        for _ in 0..60 {
            scene.tell(Order::add_effect(monster, "root").by(player));
            scene.hit(monster, player, 8.0);
            scene.step();
        }
        assert_eq!(scene.count::<Died>(), 0);
    }
}

#[test]
fn two_archers_who_take_turns_across_a_river_kill_nothing() {
    for fields in ["", "steer_only: true"] {
        let mut scene = with_monster(&format!(r#"attrs: {{"hp_max": 1000}}, {fields}"#)).on(river());
        let (monster, archers) = (scene.monster(0.5, 0.5), [scene.player(7.5, 3.5), scene.player(7.5, -3.5)]);
        for step in 0..240 {
            scene.teleport(archers[0], 7.5, 3.5 + 3.0 * (step as f32 * 0.4).sin());
            scene.teleport(archers[1], 7.5, -3.5 + 3.0 * (step as f32 * 0.3).sin());
            scene.hit(monster, archers[step / 4 % 2], 10.0);
            scene.step();
        }
        assert_eq!(scene.count::<Died>(), 0, "{fields}");
    }
}

#[test]
fn having_given_up_on_an_enemy_it_ignores_the_sight_of_them_until_they_move() {
    for fields in ["", "steer_only: true", "move_speed: 0"] {
        let mut scene = with_monster(fields).on(river());
        let (monster, player) = (scene.monster(0.5, 0.5), scene.player(7.5, 0.5));
        scene.run_to(60.0);
        assert_eq!(scene.times(|change: &CombatChanged| change.in_combat), [0.0], "{fields}");
        scene.teleport(player, 1.5, 0.5);
        scene.step();
        assert_eq!(scene.target(monster), Some(player));
    }
}

#[test]
fn a_wanderer_goes_to_a_new_home_behind_a_wall() {
    let mut scene = with_monster("").on(field(|x, y| x == 5 && y < 9));
    let monster = scene.spawn(Monster::new("m").wander(2.0), 0.5, 0.5);
    scene.tell(Order::set_home(monster, vec2(10.5, 0.5)));
    scene.run_until(20.0, |scene| scene.at(monster).distance(vec2(10.5, 0.5)) <= 2.0);
}
