//! Packs, masters and summons.

use crate::scene::*;

fn member(scene: &mut Scene, name: &str, x: f32, y: f32) -> Entity {
    scene.spawn(Monster::new(name).pack("p"), x, y)
}

fn enemies(scene: &Scene, unit: Entity) -> Vec<(Entity, f64)> {
    scene.get::<CombatState>(unit).ledger().map(|line| (line.entity(), line.threat())).collect()
}

#[test]
fn a_pack_answers_an_attack_on_a_member_that_is_stunned_killed_or_despawned_at_once() {
    for fate in ["stunned", "killed", "despawned"] {
        let mut scene = with_tables(r#"effects: [(name: "sap", statuses: Stun)], monsters: [(id: 1, name: "m")]"#);
        let (victim, mate) = (member(&mut scene, "m", 0.0, 0.0), member(&mut scene, "m", 0.0, 30.0));
        let player = scene.player(10.0, 20.0);
        scene.step();
        scene.tell(Order::add_effect(victim, "sap"));
        match fate {
            "killed" => scene.tell(Order::kill(victim).by(player)),
            _ => scene.hit(victim, player, 10.0),
        }
        if fate == "despawned" {
            scene.world().despawn(victim);
        }
        scene.step();
        assert_eq!(
            (scene.target(mate), scene.get::<CombatState>(mate).reason()),
            (Some(player), Reason::Pack),
            "{fate}"
        );
    }
}

#[test]
fn every_attacker_of_a_member_is_an_enemy_of_the_rest() {
    let mut scene = with_monster("aggressive: false");
    let (victim, mate) = (member(&mut scene, "m", 0.0, 0.0), member(&mut scene, "m", 0.0, 2.0));
    let (first, second) = (scene.player(10.0, 0.0), scene.player(-10.0, 0.0));
    scene.hit(victim, first, 10.0);
    scene.steps(2);
    scene.hit(victim, second, 100.0);
    scene.step();
    scene.world().despawn(first);
    scene.step();
    assert_eq!(scene.target(mate), Some(second));
}

#[test]
fn an_attack_on_a_summon_reaches_its_masters_pack() {
    let mut scene = with_monster("aggressive: false, alert_range: 0");
    let (master, mate) = (member(&mut scene, "m", 0.0, 0.0), member(&mut scene, "m", 0.0, 5.0));
    let (pet, player) = (scene.spawn(Monster::new("m").summoner(master), 1.0, 0.0), scene.player(12.0, 0.0));
    scene.hit(pet, player, 500.0);
    scene.step();
    assert_eq!([master, mate].map(|unit| scene.target(unit)), [Some(player); 2]);
}

#[test]
fn a_pet_defends_its_player_and_its_player_is_blamed_with_no_threat() {
    let mut scene = with_monster("aggressive: false");
    let (boar, player) = (scene.monster(0.0, 0.0), scene.player(9.0, 0.0));
    let pet = scene.spawn(Monster::new("m").summoner(player), 10.0, 0.0);
    scene.hit(player, boar, 1.0);
    scene.run_until(5.0, |scene| scene.lost(boar) > 0.0);
    assert_eq!(enemies(&scene, boar), [(player, 0.0), (pet, 10.0)]);
}

#[test]
fn a_pet_waits_for_its_dead_master_and_goes_only_when_that_is_despawned() {
    let mut scene = with_tables(r#"monsters: [(id: 1, name: "hound", pet: true), (id: 2, name: "spirit")]"#);
    let player = scene.player(0.0, 0.0);
    let [hound, spirit] = ["hound", "spirit"].map(|name| scene.spawn(Monster::new(name).summoner(player), 1.0, 0.0));
    scene.step();
    let beside = scene.at(hound);
    scene.tell(Order::kill(player));
    scene.run_to(20.0);
    assert_eq!(scene.at(hound), beside);
    assert_eq!([hound, spirit].map(|unit| scene.exists(unit)), [true, false]);

    scene.teleport(player, 30.0, 0.0);
    scene.tell(Order::revive(player));
    scene.run_until(40.0, |scene| scene.at(hound).x > 26.0);

    scene.world().despawn(player);
    scene.step();
    assert!(!scene.exists(hound));
}

#[test]
fn a_group_holds_on_while_one_member_can_fight_and_gives_up_in_one_step() {
    let mut scene = with_tables(r#"monsters: [(id: 1, name: "short", track_range: 2), (id: 2, name: "long")]"#);
    let (short, long) = (member(&mut scene, "short", 0.0, 0.0), member(&mut scene, "long", 0.0, 2.0));
    let player = scene.player(10.0, 0.0);
    scene.hit(short, player, 10.0);
    scene.run_to(20.0);
    assert!(scene.fights(short));
    scene.teleport(player, 40.0, 0.0);
    scene.run_to(40.0);
    let left = |unit| scene.times(|change: &CombatChanged| change.entity == unit && change.reason == Reason::Leashed);
    assert_eq!([left(short), left(long)], [[25.0]; 2]);
}

#[test]
fn one_that_never_gives_up_holds_no_pack_back_but_its_summons_do_not_end_its_fight() {
    let sections = r#"monsters: [(id: 1, name: "m"), (id: 2, name: "boss", leash: (give_up_after: Never))]"#;
    for (is_summon, fights_on) in [(false, false), (true, true)] {
        let mut scene = with_tables(sections);
        let (boss, player) = (member(&mut scene, "boss", 0.0, 0.0), scene.player(30.0, 0.0));
        let other = Monster::new("m");
        scene.spawn(if is_summon { other.summoner(boss) } else { other.pack("p") }, 0.0, 2.0);
        for _ in 0..20 {
            scene.hit(boss, player, 1.0);
            scene.step();
        }
        assert_eq!(scene.lost(boss) == 20.0, fights_on);
    }
}

#[test]
fn what_a_death_rule_summons_takes_over_the_threat_and_the_pack() {
    let mut scene = with_tables(
        r#"skills: [(name: "split", cast_time: 1, effects: Summon(monster: "heir"))],
        monsters: [(id: 1, name: "m", rules: [(list: [(on: Death, do: Use("split"))])]), (id: 2, name: "heir", aggressive: false, attack_type: "threat")]"#,
    );
    let (monster, tank, mage) = (member(&mut scene, "m", 0.0, 0.0), scene.player(10.0, 0.0), scene.player(-10.0, 0.0));
    scene.hit(monster, tank, 70.0);
    scene.hit(monster, mage, 30.0);
    scene.run_to(1.5);
    let heir = scene.living("heir")[0];
    assert_eq!((scene.target(heir), enemies(&scene, heir)), (Some(tank), vec![(tank, 70.0), (mage, 30.0)]));
    assert_eq!(scene.get::<Monster>(heir).pack_name(), Some("p"));
}

fn camp(respawn: &str) -> (Scene, Vec<Entity>, Entity) {
    let mut scene = with_tables(&format!(
        r#"monsters: [(id: 1, name: "m", aggressive: false)],
        spawn_points: [(monster: "m", count: 2, at: (0, 0), pack: "p", respawn: {respawn}), (monster: "m", at: (0, 3), pack: "p", respawn: {respawn})],
        packs: [(name: "p", respawn: Together)]"#
    ));
    let player = scene.player(9.0, 0.0);
    scene.step();
    let members = scene.living("m");
    (scene, members, player)
}

#[test]
fn a_pack_that_respawns_together_gets_nobody_back_in_a_fight_and_everybody_at_a_reset() {
    for respawn in ["0", "600", "Never"] {
        let (mut scene, members, player) = camp(respawn);
        scene.hit(members[0], player, 500.0);
        scene.run_to(20.0);
        scene.teleport(player, 50.0, 0.0);
        scene.run_to(40.0);
        assert_eq!(scene.times(|spawned: &Spawned| spawned.respawned), [25.5], "{respawn}");
    }
}

#[test]
fn a_pack_that_is_wiped_out_returns_when_its_last_member_is_due() {
    for (respawn, times) in [("5", &[25.5; 3][..]), ("Never", &[])] {
        let (mut scene, members, player) = camp(respawn);
        scene.hit(members[0], player, 500.0);
        scene.run_to(20.0);
        members[1..].iter().for_each(|&member| scene.hit(member, player, 500.0));
        scene.run_to(40.0);
        assert_eq!(scene.times(|spawned: &Spawned| spawned.respawned), times);
    }
}

const ESCORT: &str = r#"monsters: [(id: 1, name: "captain", move_speed: 5), (id: 2, name: "mule", move_speed: 2)],
    packs: [(name: "p", formation: true)]"#;

/// A fast leader with a patrol, a slow member with none, and a fast one with the same patrol.
fn escort(scene: &mut Scene) -> [Entity; 3] {
    let captain = Monster::new("captain").pack("p").patrol([vec2(15.0, 0.5), vec2(-15.0, 0.5)]);
    [scene.spawn(captain.clone(), -10.0, 0.5), member(scene, "mule", -12.0, 2.5), scene.spawn(captain, -12.0, -1.5)]
}

#[track_caller]
fn assert_in_formation(scene: &Scene, [leader, left, right]: [Entity; 3]) {
    let offsets = [left, right].map(|member| scene.at(member) - scene.at(leader));
    assert!(offsets[0].distance(vec2(-2.0, 2.0)) <= 1.0 && offsets[1].distance(vec2(-2.0, -2.0)) <= 1.0, "{offsets:?}");
}

#[test]
fn a_formation_keeps_its_places_at_the_pace_of_its_slowest() {
    let mut scene = with_tables(ESCORT);
    let members = escort(&mut scene);
    for _ in 0..41 {
        scene.step();
        assert_in_formation(&scene, members);
    }
    assert!(scene.at(members[0]).distance(vec2(0.0, 0.5)) < 0.01, "{}", scene.at(members[0]));
}

#[test]
fn a_straggler_catches_up_and_the_next_patroller_takes_over_from_a_dead_leader() {
    let mut scene = with_tables(ESCORT);
    let members @ [leader, mule, second] = escort(&mut scene);
    scene.steps(2);
    scene.teleport(mule, -19.0, 2.5);
    scene.steps(20);
    assert_in_formation(&scene, members);

    scene.run_until(60.0, |scene| scene.at(leader).x == 15.0);
    scene.steps(4);
    scene.tell(Order::kill(leader));
    let from = scene.at(second);
    scene.steps(10);
    assert!(scene.at(second).x < from.x - 5.0 && (scene.at(mule) - scene.at(second)).distance(vec2(0.0, 4.0)) <= 1.0);
}

#[test]
fn a_formation_files_through_a_door_and_spreads_out_again() {
    let mut scene = with_tables(ESCORT).on(field(|x, y| x == 0 && y != 0));
    let members = escort(&mut scene);
    scene.run_until(30.0, |scene| {
        members.iter().for_each(|&member| scene.assert_clear(member));
        scene.at(members[0]).x == 15.0
    });
    assert_in_formation(&scene, members);
}

#[test]
fn members_that_spawn_in_one_spot_do_not_walk_in_one_heap() {
    let mut scene = with_tables(&format!(
        r#"{ESCORT}, spawn_points: [(monster: "mule", count: 5, at: (0, 0), pack: "p", patrol: [(40, 0), (0, 0)])]"#
    ));
    scene.steps(20);
    let places: Vec<_> = scene.living("mule").into_iter().map(|mule| scene.at(mule)).collect();
    for (index, place) in places.iter().enumerate() {
        assert!(place.x > 10.0 && places[..index].iter().all(|other| other.distance(*place) >= 0.8), "{places:?}");
    }
}

#[test]
fn what_stands_in_for_a_member_goes_when_its_pack_resets() {
    let mut scene = with_tables(
        r#"skills: [(name: "split", cast_time: 3, effects: Summon(monster: "blob", count: 2))],
        monsters: [(id: 1, name: "slime", rules: [(list: [(on: Death, do: Use("split"))])]), (id: 2, name: "blob")],
        spawn_points: [(monster: "slime", at: (0, 0), pack: "p", respawn: 0)], packs: [(name: "p", respawn: Together)]"#,
    );
    let player = scene.player(30.0, 0.0);
    scene.step();
    let slime = scene.living("slime")[0];
    scene.hit(slime, player, 500.0);
    scene.run_to(6.0);
    assert_eq!(["slime", "blob"].map(|name| scene.living(name).len()), [0, 2]);
    scene.run_to(12.0);
    assert_eq!(["slime", "blob"].map(|name| scene.living(name).len()), [1, 0]);
}

#[test]
fn a_misspelt_pack_is_warned_of() {
    let sections = |name| {
        format!(
            r#"monsters: [(id: 1, name: "m")], spawn_points: [(monster: 1, at: (0, 0), pack: "gate")], packs: [(name: "{name}")]"#
        )
    };
    assert_eq!(["gat", "gate", "the game's own"].map(|name| tables(&sections(name)).warnings().len()), [1, 0, 0]);
}

#[test]
fn a_summon_does_not_set_out_for_an_enemy_that_it_would_be_fetched_back_from() {
    let mut scene = with_tables(r#"monsters: [(id: 1, name: "m", track_range: 3), (id: 2, name: "imp", catch_up: 6)]"#);
    let (master, player) = (scene.monster(0.0, 0.0), scene.player(13.0, 0.0));
    scene.spawn(Monster::new("imp").summoner(master), 1.0, 0.0);
    scene.hit(master, player, 10.0);
    scene.run_to(7.0);
    assert_eq!((scene.lost(master), scene.count::<Displaced>()), (0.0, 0));
}

#[test]
fn a_summon_that_falls_behind_is_put_beside_its_master_on_its_side_of_the_wall() {
    let sections = r#"monsters: [(id: 1, name: "m", catch_up: 12), (id: 2, name: "plodder")]"#;
    let mut scene = with_tables(sections).on(field(|x, y| (x - 15).abs().max(y.abs()) == 1));
    let player = scene.player(-15.0, 0.0);
    let [pet, plodder] = ["m", "plodder"].map(|name| scene.spawn(Monster::new(name).summoner(player), -14.0, 0.0));
    scene.teleport(player, -3.0, 0.0);
    scene.step();
    assert_eq!(scene.at(pet), vec2(-14.0, 0.0));
    scene.teleport(player, 15.5, 0.5);
    scene.step();
    assert!(scene.drawn(pet).distance(vec2(15.5, 0.5)) < 0.2 && scene.at(plodder).x < 0.0);
    assert_eq!(scene.times(|put: &Displaced| put.entity == pet), [0.5]);
}
