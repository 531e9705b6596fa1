use std::time::Duration;

use crate::scene::*;

fn turret(attack_type: &str) -> Scene {
    with_monster(&format!(
        r#"attack_type: {attack_type}, move_speed: 0, attack_range: 8, attack_cooldown: 0.5,
        attrs: {{"hp_max": 1e6, "ap": 10, "map": 6}}"#
    ))
}

#[test]
fn the_four_attack_types_choose_whom_and_how() {
    use DamageKind::{Magic, Physical};
    let cases = [
        ("0", [(1, Physical); 4]),
        ("1", [(1, Magic); 4]),
        ("10", [(0, Physical), (1, Physical), (2, Physical), (0, Physical)]),
        ("11", [(0, Physical), (1, Magic), (2, Physical), (0, Physical)]),
    ];
    for (attack_type, expected) in cases {
        let mut scene = turret(attack_type);
        let monster = scene.monster(0.0, 0.0);
        let players = [("mdef", 3.0), ("def", 2.0), ("dodge", 1.0)]
            .map(|(defence, x)| scene.spawn(Player::new().attr(defence, 50.0), x, 0.0));
        scene.hit(monster, players[1], 5.0);
        scene.steps(4);
        let attacks: Vec<_> = scene.events::<Attacked>().iter().map(|attack| (attack.target, attack.kind)).collect();
        assert_eq!(attacks, expected.map(|(index, kind)| (players[index], kind)), "attack type {attack_type}");
    }
}

#[test]
fn in_turn_gives_each_enemy_one_attack_at_any_cooldown() {
    for cooldown in [0.2, 2.0] {
        let mut scene = with_monster(&format!("attack_type: 10, attack_range: 8, attack_cooldown: {cooldown}"));
        let monster = scene.monster(0.0, 0.0);
        let players = [3.0, 2.0, 1.0].map(|x| scene.player(x, 0.0));
        scene.run_until(30.0, |scene| scene.count::<Attacked>() >= 9);
        assert_eq!(scene.victims(monster)[..9], players.repeat(3));
    }
}

#[test]
fn on_a_tie_or_an_empty_ledger_the_target_stays() {
    let mut scene = turret("0");
    let monster = scene.monster(0.0, 0.0);
    let [p, q, first] = [3.0, 2.0, 1.0].map(|x| scene.player(x, 0.0));
    scene.step();
    scene.hit(monster, q, 5.0);
    scene.hit(monster, p, 5.0);
    scene.run_to(3.0);
    assert_eq!(scene.target(monster), Some(first));
    scene.hit(monster, q, 0.5);
    scene.step();
    assert_eq!(scene.target(monster), Some(q));
}

#[test]
fn with_no_target_a_tie_goes_to_the_lower_id() {
    let mut scene = with_monster("aggressive: false");
    let (monster, p, q) = (scene.monster(0.0, 0.0), scene.player(3.0, 0.0), scene.player(1.0, 0.0));
    scene.hit(monster, q, 5.0);
    scene.hit(monster, p, 5.0);
    scene.step();
    assert_eq!(scene.target(monster), Some(p));
}

#[test]
fn nearest_and_lowest_health_follow_what_it_sees() {
    for (attack_type, first) in [(r#""nearest""#, 0), (r#""lowest health""#, 1)] {
        let mut scene = turret(attack_type);
        let monster = scene.monster(0.0, 0.0);
        let players = [2.0, 4.0, 6.0].map(|x| scene.player(x, 0.0));
        scene.tell(Hit::new(players[1], 1000.0));
        scene.steps(2);
        assert_eq!(scene.target(monster), Some(players[first]));
        scene.teleport(players[2], 1.0, 0.0);
        scene.tell(Hit::new(players[2], 5000.0));
        scene.step();
        assert_eq!(scene.target(monster), Some(players[2]));
    }
}

#[test]
fn a_passive_monster_that_chooses_by_sight_waits_and_falls_back_on_its_attacker() {
    let mut scene = with_monster(r#"aggressive: false, attack_type: "nearest", view_range: 3"#);
    let (monster, near, archer) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(-12.0, 0.0));
    scene.steps(3);
    assert_eq!(scene.target(monster), None);
    scene.world().despawn(near);
    scene.hit(monster, archer, 1.0);
    scene.step();
    assert_eq!(scene.target(monster), Some(archer));
}

#[test]
fn threat_lasts_and_is_overtaken_above_110_percent_in_melee_and_130_at_range() {
    for (x, margin) in [(1.5, 10.0), (6.0, 30.0)] {
        let mut scene = turret(r#""threat""#);
        let (monster, tank, rival) = (scene.monster(0.0, 0.0), scene.player(0.0, 1.0), scene.player(x, 0.0));
        scene.hit(monster, tank, 100.0);
        scene.run_to(4.5);
        scene.hit(monster, rival, 100.0 + margin - 0.01);
        scene.steps(2);
        assert_eq!(scene.target(monster), Some(tank));
        scene.hit(monster, rival, 0.02);
        scene.step();
        assert_eq!((scene.target(monster), scene.get::<CombatState>(monster).reason()), (Some(rival), Reason::Threat));
    }
}

#[test]
fn healing_an_enemy_makes_threat() {
    let mut scene = turret(r#""threat""#);
    let (monster, tank, healer) = (scene.monster(0.0, 0.0), scene.player(0.0, 1.0), scene.player(6.0, 0.0));
    scene.hit(monster, tank, 10.0);
    scene.tell(Hit::new(tank, 500.0));
    scene.step();
    scene.tell(Order::heal(tank, 100.0).by(healer));
    scene.step();
    assert_eq!(scene.target(monster), Some(healer));
    assert_eq!(scene.get::<CombatState>(monster).ledger().map(LedgerEntry::threat).collect::<Vec<_>>(), [10.0, 50.0]);
}

#[test]
fn a_taunt_overrides_for_its_time() {
    let mut scene = turret("0");
    let (monster, rogue, tank) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(2.0, 0.0));
    scene.tell(Order::taunt(monster, tank, Duration::from_secs(3)));
    let back_on_the_rogue = scene.run_until(9.0, |scene| {
        scene.hit(monster, rogue, 50.0);
        scene.target(monster) == Some(rogue)
    });
    assert_eq!(back_on_the_rogue, 3.0);
}

#[test]
fn two_archers_cannot_shuttle_a_monster_to_death() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 1e9}"#);
    let (monster, archers) = (scene.monster(0.0, 0.0), [scene.player(-7.0, 0.0), scene.player(7.0, 0.0)]);
    let mut shot = 0;
    scene.run_until(6.0, |scene| {
        shot += 1;
        scene.hit(monster, archers[shot % 2], 2f64.powi(shot as i32));
        scene.count::<Attacked>() > 0
    });
}

#[test]
fn when_its_target_dies_it_turns_on_an_earlier_attacker() {
    let mut scene = with_monster("aggressive: false");
    let (monster, p, q) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(5.0, 0.0));
    scene.hit(monster, p, 9.0);
    scene.hit(monster, q, 1.0);
    scene.run_to(3.0);
    scene.tell(Order::kill(p));
    scene.step();
    assert_eq!(scene.target(monster), Some(q));
}

#[test]
fn it_fights_the_enemy_that_it_can_reach_and_does_not_alternate() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 1e6}"#).on(island());
    let (monster, sealed, open) = (scene.monster(0.0, 0.0), scene.player(5.5, 0.5), scene.player(-7.0, 0.0));
    for step in 0..40 {
        scene.teleport(sealed, 5.45 + 0.1 * (step % 2) as f32, 0.5);
        scene.hit(monster, sealed, 100.0);
        scene.hit(monster, open, 1.0);
        scene.step();
        assert_eq!(scene.target(monster), Some(open));
    }
    assert!(scene.lost(open) > 0.0);
}

#[test]
fn it_does_not_keep_going_back_to_an_enemy_whose_only_way_leaves_the_leash() {
    let map = field_of(|x, y| if (2..5).contains(&x) && y < 18 { Cell::Water } else { Cell::Free });
    let mut scene = with_monster(r#"attrs: {"hp_max": 1e6}"#).on(map);
    let (monster, across, open) = (scene.monster(0.0, 0.0), scene.player(7.5, 0.5), scene.player(-7.0, 0.0));
    for _ in 0..40 {
        scene.hit(monster, across, 100.0);
        scene.hit(monster, open, 1.0);
        scene.step();
    }
    let targets: Vec<_> = scene
        .events::<TargetChanged>()
        .iter()
        .filter(|change| change.entity == monster)
        .map(|change| change.target)
        .collect();
    assert_eq!(targets, [Some(across), Some(open)]);
}
