use crate::scene::*;

/// One monster with these fields beside a player with these attributes.
fn duel(fields: &str, attrs: &[(&str, f64)]) -> (Scene, Entity, Entity) {
    let mut scene = with_monster(fields);
    let player =
        attrs.iter().fold(Player::new().attr("hp_max", 1e6), |player, &(name, value)| player.attr(name, value));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.spawn(player, 1.0, 0.0));
    (scene, monster, player)
}

#[test]
fn damage_per_second_is_right_for_any_cooldown() {
    for (cooldown, attacks) in [(0.3, 201), (0.6, 101), (1.0, 61), (2.5, 25)] {
        let (mut scene, _, player) = duel(&format!("attack_cooldown: {cooldown}"), &[]);
        scene.run_to(60.0);
        assert_eq!(scene.lost(player), 10.0 * f64::from(attacks), "cooldown {cooldown}");
    }
}

#[test]
fn a_waiting_monster_holds_one_ready_attack() {
    let (mut scene, _, player) = duel("attack_cooldown: 0.1, move_speed: 0", &[]);
    scene.step();
    scene.teleport(player, 5.0, 0.0);
    scene.steps(6);
    scene.teleport(player, 1.0, 0.0);
    scene.step();
    assert_eq!(scene.times(|_: &Attacked| true), [0.0, 3.5]);
}

#[test]
fn each_defence_meets_its_own_kind() {
    for (attrs, damage) in [(r#""ap": 30"#, 20.0), (r#""ap": 0, "map": 30"#, 10.0)] {
        let (mut scene, _, player) = duel(&format!("attrs: {{{attrs}}}"), &[("def", 50.0), ("mdef", 200.0)]);
        scene.step();
        assert_eq!(scene.lost(player), damage);
    }
}

#[test]
fn criticals_and_dodges_come_at_their_rates() {
    let (mut scene, ..) =
        duel(r#"attack_cooldown: 0.01, attrs: {"critical": 0.5, "critical_damage": 2}"#, &[("dodge", 0.2)]);
    scene.run_to(20.0);
    let hits = scene.events::<Damaged>();
    for (outcome, damage, share) in
        [(Outcome::Dodged, 0.0, 0.2), (Outcome::Critical, 30.0, 0.4), (Outcome::Normal, 10.0, 0.4)]
    {
        let count =
            hits.iter().filter(|hit| hit.outcome == outcome).inspect(|hit| assert_eq!(hit.amount, damage)).count();
        assert!((count as f64 / hits.len() as f64 - share).abs() < 0.04, "{count} of {} were {outcome:?}", hits.len());
    }
}

#[test]
fn lifesteal_heals_the_attacker() {
    let (mut scene, monster, _) = duel(r#"attrs: {"lifesteal": 0.5}"#, &[]);
    scene.tell(Hit::new(monster, 50.0));
    scene.step();
    assert_eq!(scene.hp(monster), 55.0);
}

#[test]
fn a_burn_ticks_after_the_hit() {
    let (mut scene, _, player) = duel(r#"attack_cooldown: 100, attrs: {"burn_chance": 1}"#, &[]);
    scene.run_to(10.0);
    assert_eq!(scene.times(|hit: &Damaged| hit.cause.as_deref() == Some("burn")), [1.0, 2.0, 3.0]);
    assert_eq!(scene.lost(player), 13.0);
}

#[test]
fn the_speed_attribute_adds_to_move_speed() {
    let (mut scene, monster, player) = duel(r#"move_speed: 2, attrs: {"speed": 0.5}"#, &[]);
    scene.teleport(player, 8.0, 0.0);
    scene.steps(2);
    assert_eq!(scene.at(monster), vec2(1.5, 0.0));
}

#[test]
fn one_point_of_damage_counts_against_any_health() {
    let (mut scene, _, player) = duel(r#"attrs: {"ap": 1}"#, &[("hp_max", 1e15)]);
    scene.step();
    assert_eq!(scene.lost(player), 1.0);
}

#[test]
fn touching_bodies_are_in_range_whatever_the_table_says() {
    let (mut scene, _, player) = duel("radius: 2, attack_range: 0", &[]);
    scene.teleport(player, 6.0, 0.0);
    scene.run_until(3.0, |scene| scene.lost(player) > 0.0);
}

#[test]
fn two_units_can_kill_each_other_in_one_step() {
    let mut scene = with_monster(r#"attrs: {"ap": 50}"#);
    let (monster, hero) = (scene.monster(0.0, 0.0), scene.spawn((Monster::new("m"), Faction::HEROES), 6.0, 0.0));
    scene.run_until(9.0, |scene| scene.count::<Died>() > 0);
    let deaths: Vec<_> = scene.events::<Died>().iter().map(|died| (died.entity, died.killer)).collect();
    assert_eq!(deaths, [(monster, Some(hero)), (hero, Some(monster))]);
}

#[test]
fn the_killer_is_whoever_dealt_most_in_the_fatal_step() {
    let mut scene = with_monster("");
    let attackers = [1, 3, 2].map(|level| scene.spawn(Monster::new("m").level(level), 0.0, 0.0));
    scene.spawn(Player::new().attr("hp_max", 5.0), 1.0, 0.0);
    scene.step();
    assert_eq!(scene.events::<Died>()[0].killer, Some(attackers[1]));
    assert_eq!(attackers.map(|attacker| scene.target(attacker)), [None; 3]);
}

#[test]
fn a_wind_up_announces_an_attack_that_can_be_stepped_away_from() {
    let (mut scene, monster, player) = duel("wind_up: 1, attack_cooldown: 2", &[]);
    scene.run_to(2.0);
    scene.teleport(player, 4.0, 0.0);
    scene.run_to(3.0);
    assert_eq!(scene.times(|_: &WindingUp| true), [0.0, 2.0]);
    assert_eq!(scene.times(|_: &Attacked| true), [1.0]);
    assert_eq!(scene.times(|miss: &Interrupted| miss.reason == Reason::OutOfReach), [3.0]);
    assert_eq!(scene.at(monster), Vec2::ZERO, "it stands while it winds up");
}

#[test]
fn the_game_can_replace_the_formula() {
    let (mut scene, monster, player) = duel("", &[("def", 4.0)]);
    scene.app.insert_resource(DamageFormula::new(|strike| strike.power() - strike.defence()));
    scene.step();
    scene.tell(Hit::with_power(player, DamageKind::Physical, 20.0).by(monster));
    scene.tell(Hit::new(player, 100.0));
    assert_eq!(scene.lost(player), 6.0 + 16.0 + 100.0);
    scene.tell(Hit::with_power(player, DamageKind::Physical, 1.0));
    assert_eq!((scene.lost(player), scene.count::<Fault>()), (122.0, 1));
}

#[test]
fn a_game_with_projectiles_lands_the_hits_itself() {
    let (mut scene, monster, player) = duel("", &[("def", 100.0)]);
    scene.world().entity_mut(monster).insert(GameHits);
    scene.step();
    let shot = scene.events::<Attacked>().remove(0);
    assert_eq!(scene.lost(player), 0.0);
    scene.tell(Hit::with_power(shot.target, shot.kind, shot.power).by(shot.entity));
    assert_eq!(scene.lost(player), 5.0);
}

#[test]
fn hits_only_feed_the_ledger_of_a_unit_whose_health_the_game_keeps() {
    let mut scene = with_monster("aggressive: false");
    let (monster, hero) =
        (scene.spawn((Monster::new("m"), GameHealth), 0.0, 0.0), scene.spawn(Faction::HEROES, 1.0, 0.0));
    scene.hit(monster, hero, 5000.0);
    scene.run_to(30.0);
    assert_eq!(
        (scene.target(monster), scene.lost(monster), scene.lost(hero), scene.count::<Died>()),
        (Some(hero), 0.0, 0.0, 0)
    );
    assert_eq!(scene.times(|hit: &Damaged| hit.entity == hero).len(), 31);
    scene.tell(Order::report_health(monster, 30.0, 600.0));
    assert_eq!(scene.get::<MonAttrs>(monster).hp_fraction(), 0.05);
    scene.tell(Order::report_health(monster, 0.0, 600.0).by(hero));
    assert_eq!(scene.events::<Died>()[0].attackers[0].total_damage(), 5000.0);
}

#[test]
fn an_archer_walks_to_a_clear_line_and_never_shoots_through_a_wall() {
    let mut scene = with_monster("attack_range: 6").on(field(|x, y| x == 3 && (-2..=2).contains(&y)));
    let (archer, player) = (scene.monster(0.5, 0.5), scene.player(2.5, 0.5));
    scene.step();
    scene.teleport(player, 4.5, 0.5);
    scene.run_until(8.0, |scene| scene.count::<Attacked>() > 1);
    assert!(scene.app.world().resource::<Map>().sees(scene.at(archer), scene.at(player)));
    assert!(scene.at(archer).distance(vec2(0.5, 0.5)) > 2.0);
}

#[test]
fn a_wind_up_keeps_damage_per_second_and_leaves_room_for_skills_and_moves() {
    let (mut scene, ..) = duel("wind_up: 0.1, attack_cooldown: 0.3", &[]);
    scene.run_to(60.5);
    assert_eq!(scene.count::<Attacked>(), 201);

    let mut scene = with_tables(
        r#"skills: [(name: "bolt", range: 9, cooldown: 3, effects: Damage(1))],
        monsters: [(id: 1, name: "m", wind_up: 0.6, skills: ["bolt"])]"#,
    );
    let (pair, _) = ([(); 2].map(|()| scene.monster(0.0, 0.0)), scene.player(1.0, 0.0));
    scene.run_to(60.0);
    assert!(scene.times(|used: &SkillUsed| used.entity == pair[0]).len() >= 20);
    assert!(scene.at(pair[0]).distance(scene.at(pair[1])) > 0.79);
}

#[test]
fn a_death_that_the_game_reports_is_credited_to_the_top_attacker_of_the_latest_step() {
    let mut scene = with_monster("");
    let attackers = [1, 3, 2].map(|level| scene.spawn(Monster::new("m").level(level), 0.0, 0.0));
    let hero = scene.spawn(Faction::HEROES, 1.0, 0.0);
    scene.hit(hero, attackers[0], 1000.0);
    scene.step();
    scene.tell(Order::report_health(hero, 0.0, 50.0));
    assert_eq!(scene.events::<Died>()[0].killer, Some(attackers[1]));
}
