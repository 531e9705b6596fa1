use crate::scene::*;

#[track_caller]
fn assert_spread_and_still(scene: &mut Scene, pack: &[Entity], target: Entity) {
    let places: Vec<_> = pack.iter().map(|&monster| scene.at(monster)).collect();
    for (index, place) in places.iter().enumerate() {
        assert!(
            place.distance(scene.at(target)) <= scene.get::<Unit>(pack[index]).attack_range() * 1.001,
            "{places:?}"
        );
        assert!(places[..index].iter().all(|other| other.distance(*place) > 0.78), "{places:?}");
    }
    for _ in 0..20 {
        scene.step();
        assert!(pack.iter().zip(&places).all(|(&monster, &place)| scene.at(monster) == place));
    }
}

#[test]
fn six_chasers_in_a_line_take_six_places_when_the_player_stops() {
    for (range, pace) in [(1.5, 0.25), (1.5, 1.0), (1.5, 1.5), (6.0, 1.0)] {
        let mut scene = with_monster(&format!("view_range: 20, track_range: 99, attack_range: {range}"));
        let pack: Vec<_> = (0..6).map(|index| scene.monster(-(index as f32), 0.0)).collect();
        let player = scene.player(4.0, 0.0);
        for step in 0..20 {
            scene.teleport(player, 4.0 + pace * step as f32, 0.0);
            scene.step();
        }
        scene.steps(12);
        assert_spread_and_still(&mut scene, &pack, player);
    }
}

#[test]
fn chasers_still_spread_out_after_the_player_doubles_back() {
    let mut scene = with_monster("move_speed: 5, track_range: 99");
    let pack: Vec<_> = (0..4).map(|index| scene.monster(-(index as f32), 0.0)).collect();
    let player = scene.player(4.0, 0.0);
    for step in 0..40 {
        scene.teleport(player, 19.0 - (15.0 - step as f32).abs(), 0.0);
        scene.step();
    }
    scene.steps(8);
    assert_spread_and_still(&mut scene, &pack, player);
}

#[test]
fn monsters_that_spawn_in_one_heap_spread_out() {
    let mut scene = with_monster("");
    let pack: Vec<_> = (0..8).map(|_| scene.monster(0.0, 0.0)).collect();
    let player = scene.player(0.0, 0.0);
    scene.steps(6);
    assert_spread_and_still(&mut scene, &pack, player);
}

#[test]
fn a_pack_passes_a_one_cell_door_without_jamming_or_turning_back() {
    let mut scene = with_monster("aggressive: false, track_range: 99").on(field(|x, y| x == 0 && y != 0));
    let pack: Vec<_> = (0..8).map(|index| scene.monster(-3.5 - (index % 2) as f32, index as f32 - 3.5)).collect();
    let player = scene.player(6.5, 5.5);
    pack.iter().for_each(|&monster| scene.hit(monster, player, 1.0));
    for _ in 0..14 {
        scene.step();
        for &monster in &pack {
            scene.assert_clear(monster);
            let end = scene.get::<BattleMove>(monster).leg().last().copied();
            assert!(scene.at(monster).x > 1.0 || end.is_some_and(|end| end.x > scene.at(monster).x));
        }
    }
    assert_spread_and_still(&mut scene, &pack, player);
}

#[test]
fn more_attackers_than_places_all_attack_and_come_to_rest() {
    let mut scene = with_monster("");
    let horde: Vec<_> = (0..30).map(|index| scene.monster(5.0, index as f32 / 5.0 - 3.0)).collect();
    scene.player(0.0, 0.0);
    scene.steps(12);
    for _ in 0..20 {
        scene.step();
        assert!(horde.iter().all(|&monster| scene.motion(monster) == Motion::Stopped(Stop::Enemy)));
    }
    assert!(horde.iter().all(|&monster| !scene.victims(monster).is_empty()));
}

#[test]
fn a_brawl_between_two_ai_parties_comes_to_rest() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 1e9}"#);
    let mut units: Vec<_> = (0..5).map(|index| scene.monster(-3.0, index as f32 * 0.5)).collect();
    units.extend((0..4).map(|index| scene.spawn((Monster::new("m"), Faction::HEROES), 3.0, index as f32)));
    scene.run_to(20.0);
    for _ in 0..20 {
        scene.step();
        assert!(units.iter().all(|&unit| scene.motion(unit) == Motion::Stopped(Stop::Enemy)));
    }
}

#[test]
fn archers_with_different_targets_do_not_share_a_spot() {
    let mut scene = with_monster("profession: Remote");
    let pairs = [-3.0, 3.0].map(|y| (scene.monster(0.0, 0.0), scene.player(4.0, y)));
    pairs.into_iter().for_each(|(archer, player)| scene.tell(Order::set_target(archer, player)));
    scene.steps(4);
    assert!(scene.at(pairs[0].0).distance(scene.at(pairs[1].0)) > 0.79);
}

#[test]
fn two_who_charge_each_other_never_pass() {
    let mut scene = with_monster("move_speed: 12");
    let (left, right) = (scene.monster(0.0, 0.0), scene.spawn((Monster::new("m"), Faction::HEROES), 7.0, 0.0));
    for _ in 0..6 {
        scene.step();
        assert!(scene.at(right).x - scene.at(left).x >= 0.79);
    }
    assert_eq!(scene.lost(left), scene.lost(right));
}

#[test]
fn in_a_dense_pile_everyone_is_alerted_and_answers() {
    let mut scene = with_monster("aggressive: false, ai: [100, 110], move_speed: 0, attack_range: 9");
    let pile: Vec<_> =
        (0..400).map(|index| scene.monster((index % 20) as f32 * 0.1, (index / 20) as f32 * 0.1)).collect();
    let player = scene.player(4.0, 4.0);
    scene.steps(2);
    pile.iter().step_by(2).for_each(|&monster| scene.hit(monster, player, 1.0));
    scene.run_to(2.0);
    assert!(pile.iter().all(|&monster| scene.target(monster) == Some(player)));
}

/// A monster that has fought a standing player for long enough to have stopped planning.
fn settled(fields: &str, player: Player) -> (Scene, Entity, Entity) {
    let mut scene = with_monster(fields);
    let (monster, player) = (scene.monster(0.0, 0.0), scene.spawn(player.attr("hp_max", 1e6), 6.0, 0.0));
    scene.steps(20);
    assert_eq!(scene.motion(monster), Motion::Stopped(Stop::Enemy));
    (scene, monster, player)
}

#[test]
fn an_attacker_at_rest_sets_off_in_the_step_in_which_its_target_does() {
    let (mut scene, monster, player) = settled("", Player::new());
    scene.teleport(player, 10.0, 0.0);
    scene.step();
    assert_eq!(scene.motion(monster), Motion::Moving);
}

#[test]
fn an_attacker_at_rest_closes_in_on_a_target_that_shrinks() {
    let (mut scene, monster, player) = settled("", Player::new().radius(3.0));
    scene.world().entity_mut(player).insert(Player::new().attr("hp_max", 1e6));
    scene.steps(6);
    assert!(scene.at(monster).distance(scene.at(player)) <= 1.5);
}

#[test]
fn an_attacker_at_rest_closes_in_when_new_tables_shorten_its_range() {
    let (mut scene, monster, player) = settled("attack_range: 5", Player::new());
    let shorter = with_monster("attack_range: 2").world().resource::<Tables>().clone();
    scene.world().insert_resource(shorter);
    scene.steps(6);
    assert!(scene.at(monster).distance(scene.at(player)) <= 2.0);
}

#[test]
fn a_slow_attacker_at_rest_stays_in_combat_between_its_attacks() {
    let (mut scene, monster, player) = settled("attack_cooldown: 60", Player::new());
    scene.teleport(player, 6.1, 0.0);
    scene.steps(3);
    assert_eq!(scene.times(|change: &CombatChanged| change.entity == monster).len(), 1);
}

#[test]
fn chasers_that_have_once_had_a_lane_move_as_those_that_never_had() {
    // Those that never had one take a shorter way through the code.
    let [plain, other] = [false, true].map(|had_lane| {
        let mut scene = with_monster("track_range: 12");
        let pack: Vec<_> = (0..9).map(|index| scene.monster(index as f32 - 4.0, 0.0)).collect();
        let player = scene.spawn(Player::new().attr("hp_max", 1e6), 0.0, 3.0);
        for &monster in pack.iter().filter(|_| had_lane) {
            scene.world().get_mut::<BattleMove>(monster).unwrap().set_lane(None);
        }
        let mut track = Vec::new();
        for step in 0..120 {
            let at = Vec2::from_angle(step as f32 * 0.1) * (3.0 + step as f32 * 0.1);
            scene.teleport(player, at.x, at.y);
            scene.step();
            track.extend(pack.iter().map(|&monster| (scene.at(monster), scene.motion(monster), scene.fights(monster))));
        }
        (track, scene.lost(player))
    });
    assert!(plain.1 > 0.0 && plain == other);
}

#[test]
fn the_order_of_despawns_does_not_change_whom_a_crowd_picks() {
    let [forwards, backwards] = [false, true].map(|reversed| {
        let mut scene = with_monster("");
        let mut gone: Vec<_> = (0..100).map(|_| scene.player(1.0, 1.0)).collect();
        scene.step();
        if reversed {
            gone.reverse();
        }
        gone.into_iter().for_each(|player| _ = scene.world().despawn(player));
        (0..100).for_each(|index| _ = scene.player(1.0 + index as f32 * 0.01, 1.0));
        let pack: Vec<_> = (0..8).map(|_| scene.monster(6.0, 1.0)).collect();
        scene.step();
        pack.iter().map(|&monster| scene.get::<Unit>(scene.target(monster).unwrap()).id().get()).collect::<Vec<_>>()
    });
    assert_eq!(forwards, backwards);
}

#[test]
fn a_surrounded_monster_strikes_from_where_it_stands() {
    let mut scene = with_tables(
        r#"monsters: [(id: 1, name: "m", attrs: {"hp_max": 1e6}),
            (id: 2, name: "knight", faction: "heroes", attack_type: "in_turn", attack_range: 2, attrs: {"hp_max": 1e6})]"#,
    );
    let pack: Vec<_> = (0..8).map(|index| scene.monster(3.0, 0.1 * index as f32)).collect();
    let knight = scene.spawn(Monster::new("knight"), 0.0, 0.0);
    scene.run_to(5.0);
    assert_spread_and_still(&mut scene, &pack, knight);
    assert!(pack.iter().all(|monster| scene.victims(knight).contains(monster)));
}

#[test]
fn chasers_spread_out_after_a_player_who_has_zigzagged() {
    let mut scene = with_monster("track_range: 99");
    let pack: Vec<_> = (0..4).map(|index| scene.monster(-(index as f32), 0.0)).collect();
    let player = scene.player(2.0, 0.0);
    for step in 0..30 {
        scene.teleport(player, 2.0 + 0.9 * step as f32, if step / 2 % 2 == 0 { 0.0 } else { 1.0 });
        scene.step();
    }
    scene.steps(8);
    assert_spread_and_still(&mut scene, &pack, player);
}

#[test]
fn a_chaser_that_found_no_place_from_a_doorway_finds_one_inside() {
    let mut scene = with_monster("").on(field(|x, y| x == 0 && y != 0));
    let pack: Vec<_> = (0..3).map(|_| scene.monster(-5.5, 0.5)).collect();
    let player = scene.player(-1.5, 0.5);
    scene.run_to(4.0);
    for x in [-0.5, 0.5, 1.5, 2.5] {
        scene.teleport(player, x, 0.5);
        scene.step();
    }
    scene.steps(8);
    assert_spread_and_still(&mut scene, &pack, player);
}

#[test]
fn two_packs_that_make_room_round_each_other_come_to_rest() {
    for (ours, theirs) in [(2, 2), (3, 3), (2, 4), (4, 1), (5, 4)] {
        let mut scene = with_tables(
            r#"monsters: [(id: 1, name: "m", attrs: {"hp_max": 1e6}), (id: 2, name: "foe", like: "m", faction: "heroes")]"#,
        );
        (0..ours).for_each(|index| _ = scene.monster(1.5 - 1.7 * index as f32, 1.0 - 0.2 * index as f32));
        (0..theirs).for_each(|_| _ = scene.spawn(Monster::new("foe"), 7.0, 0.0));
        scene.run_to(15.0);
        for _ in 0..10 {
            scene.step();
            assert!(scene.units().iter().all(|&unit| scene.motion(unit) != Motion::Moving), "{ours} against {theirs}");
        }
    }
}
