use crate::scene::*;

#[test]
fn the_game_heals_kills_and_revives() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(20.0, 0.0));
    scene.tell(Hit::new(monster, 30.0));
    scene.tell(Order::heal(monster, 500.0));
    assert_eq!((scene.hp(monster), scene.events::<Healed>()[0].amount), (100.0, 30.0));
    scene.tell(Order::kill(monster).by(player));
    scene.tell(Order::heal(monster, 5.0));
    assert_eq!((scene.hp(monster), scene.events::<Died>()[0].killer), (0.0, Some(player)));
    scene.steps(3);
    scene.tell(Order::revive(monster));
    scene.steps(20);
    scene.assert_reset(monster, Vec2::ZERO);
}

#[test]
fn an_ordered_target_stays_until_it_is_cleared() {
    let mut scene = with_monster("");
    let (monster, near, far) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(12.0, 0.0));
    scene.tell(Order::set_target(monster, far));
    for _ in 0..12 {
        scene.hit(monster, near, 1.0);
        scene.step();
    }
    assert!(scene.lost(far) > 0.0 && scene.lost(near) == 0.0);
    scene.tell(Order::clear_target(monster));
    scene.step();
    assert_eq!(scene.target(monster), Some(near));
}

#[test]
fn a_move_order_goes_round_walls_and_past_the_leash_and_sets_a_new_home() {
    let mut scene = with_monster("track_range: 2").on(field(|x, y| x == 3 && y < 5));
    let monster = scene.monster(0.5, 0.5);
    scene.steps(3);
    scene.tell(Order::move_to(monster, vec2(9.5, 0.5)));
    scene.run_until(9.0, |scene| scene.count::<Arrived>() == 1);
    assert_eq!((scene.at(monster), scene.get::<BattleMove>(monster).home()), (vec2(9.5, 0.5), vec2(9.5, 0.5)));
}

#[test]
fn a_cancelled_move_ends_with_its_leg() {
    let mut scene = with_monster("");
    let monster = scene.monster(0.0, 0.0);
    scene.tell(Order::move_to(monster, vec2(30.0, 0.0)));
    scene.steps(2);
    scene.tell(Order::cancel_move(monster));
    scene.steps(4);
    assert_eq!((scene.at(monster), scene.get::<BattleMove>(monster).home()), (vec2(3.0, 0.0), vec2(3.0, 0.0)));
}

#[test]
fn a_move_order_that_cannot_be_carried_out_says_so() {
    let mut scene = with_monster("").on(island());
    let monster = scene.monster(0.5, 0.5);
    scene.tell(Order::move_to(monster, vec2(5.5, 0.5)));
    scene.steps(4);
    assert_eq!(
        (scene.times(|halted: &Halted| halted.stop == Stop::Unreachable), scene.motion(monster)),
        (vec![0.0], Motion::Idle)
    );
}

#[test]
fn an_idle_monster_walks_to_the_home_that_the_game_sets() {
    let mut scene = with_monster("");
    let monster = scene.monster(0.0, 0.0);
    scene.steps(4);
    scene.tell(Order::set_home(monster, vec2(0.0, 30.0)));
    scene.run_to(15.0);
    scene.assert_reset(monster, vec2(0.0, 30.0));
}

#[test]
fn a_monster_goes_back_to_the_home_that_the_game_sets() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.tell(Order::set_home(monster, vec2(0.0, 6.0)));
    scene.step();
    scene.world().despawn(player);
    scene.run_to(10.0);
    scene.assert_reset(monster, vec2(0.0, 6.0));
}

#[test]
fn a_player_casts_a_skill_at_once_and_is_told_why_not() {
    let mut scene = with_tables(
        r#"skills: [(name: "bolt", cooldown: 2, mana: 6, effects: Damage(15))], monsters: [(id: 1, name: "m")]"#,
    );
    let (monster, player) = (scene.monster(0.0, 0.0), scene.spawn(Player::new().attr("mp_max", 10.0), 20.0, 0.0));
    scene.tell(Order::cast(player, "bolt", monster));
    assert_eq!((scene.hp(monster), scene.get::<MonAttrs>(player).mp(), scene.fights(monster)), (85.0, 4.0, true));
    scene.tell(Order::cast(player, "bolt", monster));
    scene.run_to(2.0);
    scene.tell(Order::cast(player, "bolt", monster));
    let refusals: Vec<_> = scene.events::<Interrupted>().iter().map(|refusal| refusal.reason).collect();
    assert_eq!(refusals, [Reason::NotReady, Reason::NoMana]);
}

#[test]
fn unknown_names_are_reported() {
    let mut scene = with_monster("");
    let monster = scene.spawn(Monster::new("m").effect("a"), 0.0, 0.0);
    scene.tell(Order::cast(monster, "b", monster));
    scene.tell(Order::add_effect(monster, "c"));
    scene.tell(Order::remove_effect(monster, "d"));
    scene.spawn((Player::new().attr("e", 1.0), Faction::named("f")), 0.0, 0.0);
    scene.tell(StartWave::new("g"));
    scene.step();
    let faults = scene.events::<Fault>();
    assert_eq!(faults.len(), 7);
    assert!(faults.iter().zip('a'..).all(|(fault, name)| fault.message.contains(&format!("`{name}`"))), "{faults:?}");
}

#[test]
fn a_manual_monster_decides_nothing_until_it_is_handed_back() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.spawn((Monster::new("m"), Manual), 0.0, 0.0), scene.player(4.0, 0.0));
    scene.hit(monster, player, 10.0);
    scene.run_to(10.0);
    assert_eq!((scene.at(monster), scene.hp(monster), scene.count::<Attacked>()), (Vec2::ZERO, 90.0, 0));
    scene.world().entity_mut(monster).remove::<Manual>();
    scene.run_until(13.0, |scene| scene.lost(player) > 0.0);
}

#[test]
fn observers_may_give_orders_and_despawn_while_events_go_out() {
    let mut scene = with_monster("");
    let (monsters, player) = ([0.0, 2.0].map(|x| scene.monster(x, 0.0)), scene.player(1.0, 0.0));
    scene.app.add_observer(move |hit: On<Damaged>, mut commands: Commands| {
        if let Some(attacker) = hit.by.filter(|_| hit.entity == player) {
            commands.trigger(Hit::new(attacker, 500.0).by(player));
        }
    });
    scene.app.add_observer(|died: On<Died>, mut commands: Commands| commands.entity(died.entity).despawn());
    scene.run_to(10.0);
    assert_eq!(
        (monsters.map(|monster| scene.exists(monster)), scene.count::<Died>(), scene.lost(player)),
        ([false; 2], 2, 20.0)
    );
}

#[test]
fn events_keep_their_order_when_an_observer_gives_an_order() {
    let mut scene = with_tables(
        r#"skills: [(name: "sting", effects: [Damage(1), Apply("burn")])], monsters: [(id: 1, name: "m", skills: ["sting"])]"#,
    );
    scene.monster(0.0, 0.0);
    scene.spawn(Faction::HEROES, 1.0, 0.0);
    scene.app.add_observer(|hit: On<Damaged>, mut commands: Commands| commands.trigger(Order::kill(hit.entity)));
    scene.step();
    assert_eq!(scene.events::<EffectChanged>().iter().map(|change| change.stacks).collect::<Vec<_>>(), [1, 0]);
}

#[test]
fn every_impossible_move_order_ends_in_a_halt() {
    for fields in ["", "steer_only: true", "move_speed: 0"] {
        let mut scene = with_monster(fields).on(island());
        let monster = scene.monster(0.5, 0.5);
        for orders in 1..=3 {
            scene.tell(Order::move_to(monster, vec2(5.5, 0.5)));
            scene.run_until(scene.now() + 30.0, |scene| scene.count::<Halted>() == orders);
        }
    }
}

#[test]
fn a_zone_reset_ends_errands_and_marches() {
    let mut scene = with_monster("");
    let (sent, marcher) = (scene.monster(0.0, 0.0), scene.spawn(Monster::new("m").march(-9.0), 0.0, 5.0));
    scene.tell(Order::move_to(sent, vec2(50.0, 0.0)));
    scene.steps(9);
    scene.tell(ResetZone::new());
    scene.steps(2);
    assert_eq!((scene.at(sent), scene.at(marcher)), (Vec2::ZERO, vec2(-1.5, 5.0)));
}

#[test]
fn an_ordered_area_lands_where_units_are_drawn() {
    let mut scene = with_tables(
        r#"skills: [(name: "nova", range: 0, area: (radius: 2), effects: Damage(30))],
        monsters: [(id: 1, name: "m", aggressive: false)]"#,
    );
    let (ahead, behind) = (scene.monster(3.2, 0.0), scene.monster(-0.5, 0.0));
    let player = scene.player(0.0, 0.0);
    scene.start_frames();
    scene.teleport(player, 2.7, 0.0);
    scene.frame(450);
    scene.tell(Order::cast(player, "nova", player));
    assert_eq!((scene.lost(ahead), scene.lost(behind)), (30.0, 0.0));
}

#[test]
fn a_fight_goes_on_under_manual_and_a_reset_is_whole() {
    let mut scene = with_tables(
        r#"skills: [(name: "adds", effects: Summon(monster: "add"))],
        monsters: [(id: 2, name: "add"), (id: 1, name: "m", rules: [(list: [
            (when: HealthBelow(0.6), once: true, do: [SetPhase(2), Use("adds")]),
        ])])]"#,
    );
    let boss = scene.monster(0.0, 0.0);
    let phase_and_adds = |scene: &mut Scene| (scene.get::<CombatState>(boss).phase(), scene.living("add").len());
    for _ in 0..2 {
        let player = scene.player(1.0, 0.0);
        scene.hit(boss, player, 45.0);
        scene.steps(2);
        scene.world().entity_mut(boss).insert(Manual);
        scene.steps(16);
        assert_eq!(phase_and_adds(&mut scene), (2, 1));

        scene.world().despawn(player);
        scene.steps(16);
        assert_eq!((phase_and_adds(&mut scene), scene.fights(boss)), ((1, 0), false));
        scene.world().entity_mut(boss).remove::<Manual>();
        scene.tell(Order::heal(boss, 100.0));
    }
}

#[test]
fn a_manual_monster_walks_where_it_is_sent_and_then_stands() {
    let mut scene = with_monster("").on(field(|x, y| x == 3 && y.abs() < 6));
    let (monster, player) = (scene.spawn((Monster::new("m"), Manual), 0.0, 0.0), scene.player(7.0, 1.0));
    scene.tell(Order::move_to(monster, vec2(8.0, 0.0)));
    scene.run_until(9.0, |scene| {
        scene.assert_clear(monster);
        scene.count::<Arrived>() == 1
    });
    scene.steps(6);
    assert_eq!((scene.drawn(monster), scene.lost(player)), (vec2(8.0, 0.0), 0.0));
}

#[test]
fn a_zone_reset_keeps_the_pets_that_the_game_spawned() {
    let mut scene = with_monster("");
    let (player, monster) = (scene.player(0.0, 0.0), scene.monster(50.0, 0.0));
    let pets =
        [(player, 1.0), (monster, 51.0)].map(|(master, x)| scene.spawn(Monster::new("m").summoner(master), x, 0.0));
    scene.step();
    pets.into_iter().for_each(|pet| scene.tell(Hit::new(pet, 10.0)));
    scene.tell(ResetZone::new());
    scene.steps(4);
    assert_eq!(pets.map(|pet| (scene.get::<Summon>(pet).master(), scene.lost(pet))), [(player, 0.0), (monster, 0.0)]);
}
