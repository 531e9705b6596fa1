use crate::scene::*;

const SNEAK: &str = r#"effects: [(name: "sneak", statuses: Hidden), (name: "venom", duration: 20, damage: 1)],
    skills: [(name: "nova", area: (radius: 4), effects: Damage(5)), (name: "bolt", range: 8, cast_time: 2, effects: Damage(5))]"#;

fn with_guard(fields: &str) -> Scene {
    with_tables(&format!(r#"{SNEAK}, monsters: [(id: 1, name: "m", attrs: {{"hp_max": 1000}}, {fields})]"#))
}

/// A wall along x = 0, from y = -20 up to y = 3.
fn wall() -> Map {
    field(|x, y| x == 0 && y < 3)
}

impl Scene {
    fn awareness(&self, unit: Entity) -> Awareness {
        self.get::<CombatState>(unit).awareness()
    }

    fn hide(&mut self, unit: Entity) {
        self.tell(Order::add_effect(unit, "sneak"));
    }

    fn changes_of_awareness(&self) -> Vec<(Awareness, Reason)> {
        self.events::<AwarenessChanged>().iter().map(|change| (change.awareness, change.reason)).collect()
    }
}

#[test]
fn at_peace_it_sees_only_inside_its_cone_and_whoever_touches_it() {
    let cases = [(0.0, 5.0, true), (4.0, 4.0, true), (4.0, 3.8, false), (0.0, -2.0, false), (0.0, -0.8, true)];
    for (x, y, is_seen) in cases {
        let mut scene = with_guard("view_angle: 90");
        let guard = scene.spawn(Monster::new("m").facing(90.0), 0.0, 0.0);
        scene.player(x, y);
        scene.steps(4);
        assert_eq!(scene.fights(guard), is_seen, "at {x}, {y}");
    }
}

#[test]
fn in_a_fight_it_sees_all_round_and_back_at_its_post_it_faces_as_before() {
    let mut scene = with_guard("view_angle: 60, attack_type: \"nearest\"");
    let guard = scene.spawn(Monster::new("m").facing(180.0), 0.0, 0.0);
    let (far, near) = (scene.player(-7.0, 0.0), scene.player(3.0, 0.0));
    scene.step();
    assert_eq!(scene.target(guard), Some(far));
    scene.step();
    assert_eq!(scene.target(guard), Some(near));
    scene.steps(4);
    [far, near].into_iter().for_each(|player| _ = scene.world().despawn(player));
    scene.run_to(20.0);
    scene.assert_reset(guard, Vec2::ZERO);
    assert!(scene.get::<BattleMove>(guard).heading().abs_diff_eq(Vec2::NEG_X, 1e-6));
}

#[test]
fn a_patroller_looks_where_it_walks() {
    let mut scene = with_guard("view_angle: 90");
    let guard = scene.spawn(Monster::new("m").patrol([vec2(6.0, 0.0), Vec2::ZERO]), 0.0, 0.0);
    scene.player(-1.5, 0.0);
    assert_eq!(scene.run_until(9.0, |scene| scene.fights(guard)), 2.5);
}

#[test]
fn rules_at_peace_look_through_the_cone_too() {
    let rule =
        r#"rules: [(during: Peace, list: [(when: EnemiesWithin(6, 1), target: NearestEnemy, do: Emit("halt"))])]"#;
    let mut scene = with_guard(&format!("aggressive: false, view_angle: 90, {rule}"));
    scene.monster(0.0, 0.0);
    let player = scene.player(-3.0, 0.0);
    scene.steps(4);
    assert_eq!(scene.count::<Emitted>(), 0);
    scene.teleport(player, 3.0, 0.0);
    scene.step();
    assert_eq!(scene.count::<Emitted>(), 1);
}

#[test]
fn a_hidden_player_is_seen_and_kept_only_within_the_detect_range() {
    let mut scene = with_guard("detect_range: 2, move_speed: 0");
    let (guard, player) = (scene.monster(0.0, 0.0), scene.player(2.1, 0.0));
    scene.hide(player);
    scene.steps(3);
    assert!(!scene.fights(guard));
    scene.teleport(player, 1.9, 0.0);
    scene.step();
    assert_eq!(scene.target(guard), Some(player));
    scene.teleport(player, 2.1, 0.0);
    scene.step();
    assert_eq!((scene.target(guard), scene.get::<CombatState>(guard).reason()), (None, Reason::LostSight));
    scene.tell(Order::set_target(guard, player));
    assert_eq!(scene.target(guard), None);
    scene.tell(Order::remove_effect(player, "sneak"));
    scene.step();
    assert_eq!(scene.target(guard), Some(player));
}

#[test]
fn hiding_breaks_off_a_cast_and_a_wind_up_but_is_no_shelter_from_an_area() {
    for (fields, gap) in [(r#"skills: "bolt", move_speed: 0"#, 3.0), ("wind_up: 2", 1.0)] {
        let mut scene = with_guard(fields);
        let (guard, player) = (scene.monster(0.0, 0.0), scene.player(gap, 0.0));
        scene.run_until(3.0, |scene| scene.count::<WindingUp>() == 1);
        scene.hide(player);
        scene.steps(6);
        assert_eq!((scene.count::<Interrupted>(), scene.lost(player)), (1, 0.0), "{fields}");
        scene.tell(Order::cast(guard, "nova", guard));
        assert!(scene.lost(player) > 0.0);
    }
}

#[test]
fn a_healer_finds_its_hidden_ally() {
    let mut scene = with_tables(
        r#"effects: [(name: "sneak", statuses: Hidden)], skills: [(name: "mend", range: 6, effects: Heal(50))],
        monsters: [(id: 1, name: "m", view_angle: 10, rules: [(during: Peace, list: [(when: AllyHealthBelow(0.9), do: Use("mend"))])])]"#,
    );
    let [_, ally] = [0.0, -3.0].map(|x| scene.monster(x, 0.0));
    scene.hide(ally);
    scene.tell(Hit::new(ally, 30.0));
    scene.steps(2);
    assert_eq!(scene.lost(ally), 0.0);
}

#[test]
fn nobody_is_worn_down_from_hiding() {
    for fields in ["", "search_time: 4", "search_time: 4, detect_range: 0.5"] {
        for monster in [Monster::new("m"), Monster::new("m").pack("p"), Monster::new("m").patrol([vec2(1.0, 0.0)])] {
            let mut scene = with_guard(fields);
            let (guard, player) = (scene.spawn(monster, 0.0, 0.0), scene.player(0.0, 6.0));
            scene.hide(player);
            for step in 0..400 {
                scene.teleport(player, if step % 8 < 4 { 6.0 } else { -6.0 }, 6.0);
                scene.hit(guard, player, 10.0);
                scene.step();
                assert!(scene.lost(guard) < 400.0 || scene.lost(player) > 0.0, "{fields}");
            }
        }
    }
}

#[test]
fn it_runs_to_where_it_last_saw_its_target_searches_there_and_gives_up() {
    let mut scene = with_guard("search_time: 7").on(wall());
    let (guard, player) = (scene.monster(-8.0, 0.0), scene.player(-2.0, 0.0));
    scene.step();
    scene.teleport(player, 3.0, -5.0);
    scene.step();
    assert_eq!((scene.target(guard), scene.get::<CombatState>(guard).last_sighting()), (None, Some(vec2(-2.0, 0.0))));
    let arrived = scene.run_until(3.0, |scene| scene.at(guard) == vec2(-2.0, 0.0));
    let gave_up = scene.run_until(20.0, |scene| {
        assert!(scene.at(guard).distance(vec2(-2.0, 0.0)) <= 2.0);
        !scene.fights(guard)
    });
    assert_eq!(gave_up - arrived, 7.0);
    scene.steps(8);
    scene.assert_reset(guard, vec2(-8.0, 0.0));
    use {Awareness::*, Reason::*};
    assert_eq!(scene.changes_of_awareness(), [(Fighting, Saw), (Searching, LostSight), (Unaware, FoundNothing)]);
}

#[test]
fn it_takes_up_the_chase_when_it_sees_its_enemy_again() {
    let mut scene = with_guard("search_time: 3, aggressive: false").on(wall());
    let (guard, player) = (scene.monster(-5.0, 4.0), scene.player(1.5, 4.0));
    scene.hit(guard, player, 1.0);
    scene.step();
    scene.teleport(player, 1.5, -2.0);
    scene.step();
    assert_eq!(scene.awareness(guard), Awareness::Searching);
    scene.run_until(8.0, |scene| scene.lost(player) > 0.0);
    assert_eq!(scene.awareness(guard), Awareness::Fighting);
}

#[test]
fn a_hit_from_out_of_sight_gives_away_where_it_came_from_and_a_poison_does_not() {
    let mut scene = with_guard("search_time: 3").on(wall());
    let (guard, player) = (scene.monster(-3.0, 0.0), scene.player(3.0, 0.0));
    scene.hit(guard, player, 1.0);
    scene.tell(Order::add_effect(guard, "venom").by(player));
    scene.teleport(player, 18.0, -18.0);
    scene.steps(6);
    assert_eq!(scene.get::<CombatState>(guard).last_sighting(), Some(vec2(3.0, 0.0)));
    assert_eq!(scene.changes_of_awareness(), [(Awareness::Searching, Reason::Attacked)]);
}

#[test]
fn a_pack_tells_each_other_where_the_enemy_is_and_gives_up_together() {
    let mut scene = with_guard("search_time: 6").on(wall());
    let [seer, blind] = [3.0, -3.0].map(|x| scene.spawn(Monster::new("m").pack("p"), x, -4.0));
    let player = scene.player(6.0, -4.0);
    scene.steps(2);
    assert_eq!((scene.target(seer), scene.awareness(blind)), (Some(player), Awareness::Searching));
    scene.hide(player);
    let left = scene.run_until(30.0, |scene| !scene.fights(seer));
    assert!(!scene.fights(blind) && left > 10.0, "{left}");
}

#[test]
fn it_walks_to_a_noise_looks_round_and_returns() {
    let mut scene = with_guard("search_time: 3, view_angle: 70");
    let guard = scene.spawn(Monster::new("m").facing(90.0), 0.0, 0.0);
    scene.tell(Noise::new(vec2(6.0, 0.0), 10.0));
    let arrived = scene.run_until(3.0, |scene| scene.at(guard) == vec2(6.0, 0.0));
    let mut headings = Vec::new();
    let left = scene.run_until(9.0, |scene| {
        headings.push(scene.get::<BattleMove>(guard).heading());
        assert!(!scene.fights(guard));
        scene.awareness(guard) == Awareness::Unaware
    });
    assert_eq!(left - arrived, 3.0);
    assert!([Vec2::Y, Vec2::NEG_Y, Vec2::NEG_X].iter().all(|way| headings.iter().any(|it| it.dot(*way) > 0.8)));
    scene.steps(6);
    scene.assert_reset(guard, Vec2::ZERO);
    assert!(scene.get::<BattleMove>(guard).heading().abs_diff_eq(Vec2::Y, 1e-6));
}

#[test]
fn noise_goes_round_walls_and_over_water() {
    // The way round the wall's end is about 9.
    let moat = || field_of(|x, _| if x == 0 { Cell::Water } else { Cell::Free });
    for (map, radius, hears) in
        [(wall(), 7.0, false), (wall(), 10.5, true), (field(|x, _| x == 0), 1e6, false), (moat(), 4.0, true)]
    {
        let mut scene = with_guard("search_time: 2").on(map);
        let guard = scene.monster(-1.5, -0.5);
        scene.tell(Noise::new(vec2(2.5, -0.5), radius));
        scene.step();
        assert_eq!(scene.awareness(guard) == Awareness::Searching, hears, "within {radius}");
        scene.run_to(15.0);
        scene.assert_reset(guard, vec2(-1.5, -0.5));
    }
}

#[test]
fn a_noise_is_nothing_to_a_fighter_a_friend_of_its_maker_or_one_with_no_search_time() {
    let mut scene = with_tables(r#"monsters: [(id: 1, name: "m", search_time: 2), (id: 2, name: "deaf")]"#);
    let (fighter, deaf) = (scene.monster(0.0, 0.0), scene.spawn(Monster::new("deaf"), 0.0, 12.0));
    scene.player(1.0, 0.0);
    scene.step();
    scene.tell(Noise::new(vec2(0.0, 6.0), 10.0));
    scene.step();
    let friend = scene.monster(1.0, 12.0);
    scene.tell(Noise::new(vec2(0.0, 14.0), 10.0).by(deaf));
    scene.step();
    assert_eq!(
        [fighter, deaf, friend].map(|it| scene.awareness(it)),
        [Awareness::Fighting, Awareness::Unaware, Awareness::Unaware]
    );
    scene.tell(Noise::new(Vec2::NAN, 1.0));
    scene.tell(Noise::new(Vec2::ZERO, -1.0));
    assert_eq!(scene.count::<Fault>(), 2);
}

#[test]
fn noises_do_not_lure_a_patroller_beyond_its_leash() {
    let mut scene = with_guard("search_time: 2, track_range: 6");
    let guard = scene.spawn(Monster::new("m").patrol([Vec2::ZERO, Vec2::Y]), 0.0, 0.0);
    for _ in 0..20 {
        let ahead = scene.at(guard) + Vec2::X * 3.0;
        scene.tell(Noise::new(ahead, 5.0));
        scene.step();
    }
    assert!((5.5..=6.0).contains(&scene.at(guard).x));
    // Nor do noises that come only once it has turned away.
    for _ in 0..60 {
        if scene.awareness(guard) == Awareness::Unaware {
            scene.step();
            let ahead = scene.at(guard) + Vec2::X * 3.0;
            scene.tell(Noise::new(ahead, 5.0));
        }
        scene.step();
        assert!(scene.at(guard).x <= 6.0);
    }
}

#[test]
fn a_hidden_player_who_keeps_walking_does_not_keep_it_searching() {
    let mut scene = with_guard("search_time: 3");
    let (guard, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
    scene.hide(player);
    scene.run_until(5.0, |scene| {
        let at = Vec2::from_angle(0.1 * scene.now()) * 5.0;
        scene.teleport(player, at.x, at.y);
        scene.hit(guard, player, 1.0);
        scene.state(guard) == LifeState::Back
    });
}

#[test]
fn it_goes_to_the_bank_for_a_noise_across_water() {
    let mut scene = with_guard("search_time: 2").on(field_of(|x, _| if x == 0 { Cell::Water } else { Cell::Free }));
    let guard = scene.monster(-6.0, 0.0);
    scene.tell(Noise::new(vec2(3.0, 0.0), 10.0));
    scene.run_until(3.0, |scene| scene.at(guard).x > -1.0);
}
