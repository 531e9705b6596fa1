use crate::scene::*;

fn zone(sections: &str) -> Scene {
    with_tables(&format!(r#"monsters: [(id: 1, name: "m")], {sections}"#))
}

#[test]
fn two_lethal_hits_in_one_frame_make_one_death_and_one_respawn() {
    let mut scene = zone(r#"spawn_points: [(monster: "m", at: (0, 0), respawn: 3)]"#);
    scene.step();
    let monster = scene.living("m")[0];
    scene.tell(Hit::new(monster, 500.0));
    scene.tell(Hit::new(monster, 500.0));
    scene.run_to(20.0);
    assert_eq!((scene.count::<Died>(), scene.living("m").len()), (1, 1));
    assert_eq!(scene.times(|spawned: &Spawned| spawned.respawned), [3.5]);
}

#[test]
fn a_game_can_change_a_spawn_points_monster_as_it_is_added() {
    let mut scene = zone(r#"spawn_points: [(monster: "m", at: (0, 0))]"#);
    scene.world().add_observer(|added: On<Add<Monster>>, mut commands: Commands| {
        commands.entity(added.entity).insert((Monster::new("m").level(5), Faction::HEROES));
    });
    scene.run_to(2.0);
    let [monster] = scene.living("m")[..] else { panic!("there is not one monster") };
    assert_eq!((scene.get::<Unit>(monster).level().get(), scene.get::<Faction>(monster)), (5, &Faction::HEROES));
    assert_eq!(scene.count::<Spawned>(), 1);
}

#[test]
fn a_spawn_point_fills_its_area_and_keeps_its_count_and_delays() {
    let mut scene = zone(
        r#"spawn_points: [(name: "den", monster: 1, level: 2, rank: Elite, count: 12, at: (10, 5), area: 3, respawn: (2, 6))]"#,
    );
    scene.step();
    let first = scene.living("m");
    assert!(first.iter().all(|&unit| scene.at(unit).distance(vec2(10.0, 5.0)) <= 3.0 && scene.hp(unit) == 600.0));
    assert!(first.windows(2).all(|pair| scene.at(pair[0]) != scene.at(pair[1])));
    assert_eq!(scene.events::<Spawned>()[0].origin.as_deref(), Some("den"));
    first[..6].iter().for_each(|&unit| scene.tell(Order::kill(unit)));
    first[6..].iter().for_each(|&unit| _ = scene.world().despawn(unit));
    scene.run_to(30.0);
    let times = scene.times(|spawned: &Spawned| spawned.respawned);
    assert_eq!((times.len(), scene.living("m").len()), (12, 12));
    assert!(times[0] >= 2.5 && times[11] <= 6.5 && times[11] - times[0] > 1.0, "{times:?}");
}

#[test]
fn a_respawned_monster_is_untouchable_for_its_grace_time() {
    let mut scene = zone(r#"spawn_points: [(monster: "m", at: (0, 0), respawn: 1, grace: 2)]"#);
    scene.step();
    let first = scene.living("m")[0];
    scene.tell(Order::kill(first));
    let hero = scene.spawn((Monster::new("m"), Faction::HEROES), 1.0, 0.0);
    scene.run_to(3.0);
    let reborn = scene.living("m")[1];
    scene.hit(reborn, hero, 10.0);
    assert_eq!((scene.state(reborn), scene.lost(reborn), scene.target(hero)), (LifeState::Reborn, 0.0, None));
    assert_eq!(scene.run_until(9.0, |scene| scene.lost(reborn) > 0.0), 3.5);
}

#[test]
fn reviving_a_corpse_never_takes_a_spawn_point_over_its_count() {
    let mut scene = zone(r#"spawn_points: [(monster: "m", at: (0, 0), respawn: 2)]"#);
    scene.step();
    let monster = scene.living("m")[0];
    for wait in [1, 6] {
        scene.tell(Order::kill(monster));
        scene.steps(wait);
        scene.tell(Order::revive(monster));
        scene.steps(20);
        assert_eq!((scene.living("m").len(), scene.living("m")[0] == monster), (1, wait == 1));
    }
    assert_eq!(scene.count::<Fault>(), 1);
}

#[test]
fn waves_come_on_time_or_when_the_game_starts_them() {
    let mut scene = zone(
        r#"waves: [(name: "timed", start: 2, times: 3, every: 4, monster: "m", level: 3, count: 2, at: (9, 0), march: -800),
        (name: "ambush", monster: "m", rank: Boss, at: (0, 30))]"#,
    );
    scene.run_to(4.0);
    scene.tell(StartWave::new("ambush"));
    scene.run_to(30.0);
    assert_eq!(scene.times(|spawned: &Spawned| spawned.unit.level().get() == 3), [2.0, 2.0, 6.0, 6.0, 10.0, 10.0]);
    assert_eq!(scene.times(|spawned: &Spawned| *spawned.unit.rank() == Rank::Boss), [4.5]);
    let first = scene.living("m")[0];
    assert_eq!(scene.at(first), vec2(9.0 - 3.0 * 28.0, 0.0));
}

#[test]
fn resetting_the_zone_starts_it_afresh() {
    let mut scene = zone(
        r#"spawn_points: [(monster: "m", count: 2, at: (50, 0), respawn: Never)], waves: [(start: 1, monster: "m", at: (90, 0))]"#,
    );
    let (placed, player) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
    scene.hit(placed, player, 30.0);
    scene.run_to(3.0);
    let before = scene.living("m");
    scene.tell(Order::kill(before[1]));
    scene.teleport(player, 20.0, 0.0);
    scene.tell(ResetZone::new());
    assert_eq!(before.iter().map(|&unit| scene.exists(unit)).collect::<Vec<_>>(), [true, false, false, false]);
    scene.assert_reset(placed, Vec2::ZERO);
    scene.step();
    assert_eq!(scene.living("m").len(), 3);
    scene.run_to(20.0);
    assert_eq!(
        (scene.living("m").len(), scene.times(|spawned: &Spawned| spawned.position.x == 90.0)),
        (4, vec![1.0, 4.5])
    );
}

#[test]
fn the_next_levels_tables_and_map_fill_its_spawn_points_and_start_its_waves() {
    let level = |x: i32| {
        format!(
            r#"monsters: [(id: 1, name: "m")], spawn_points: [(monster: "m", count: 2, at: ({x}, 0), respawn: Never)],
            waves: [(start: 1, monster: "m", at: ({x}, 5))]"#
        )
    };
    let mut scene = with_tables(&level(0)).on(field(|_, _| false));
    scene.run_to(2.0);
    scene.units().into_iter().for_each(|unit| _ = scene.world().despawn(unit));
    scene.app.insert_resource(tables(&level(3))).insert_resource(field(|x, _| x == 9));
    scene.step();
    assert_eq!(scene.living("m").len(), 2);
    scene.steps(3);
    assert_eq!(scene.living("m").len(), 3);
}
