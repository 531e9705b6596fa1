use crate::scene::*;

/// It neither moves nor reaches far, so only the timers are at work.
const POST: &str = "aggressive: false, move_speed: 0";

#[test]
fn combat_ends_at_the_first_step_five_seconds_after_the_last_hit() {
    let mut scene = with_monster(POST);
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
    scene.run_to(0.5);
    scene.hit(monster, player, 10.0);
    assert_eq!(scene.run_until(20.0, |scene| !scene.fights(monster)), 6.0);
    assert_eq!((scene.state(monster), scene.target(monster)), (LifeState::Back, None));
    scene.step();
    scene.assert_reset(monster, Vec2::ZERO);
}

#[test]
fn an_alert_reaches_allies_in_range_gives_no_target_and_is_not_passed_on() {
    let mut scene = with_monster(POST);
    let [hit, near, far] = [0.0, 7.0, 14.0].map(|x| scene.monster(x, 0.0));
    let player = scene.player(-1.0, 0.0);
    scene.steps(2);
    scene.hit(hit, player, 1.0);
    scene.steps(3);
    assert_eq!((scene.fights(near), scene.target(near), scene.fights(far)), (true, None, false));
    assert_eq!(scene.get::<CombatState>(near).reason(), Reason::Alerted(hit));
    assert_eq!(scene.run_until(20.0, |scene| !scene.fights(near)), 6.0);
    assert_eq!(scene.times(|change: &StateChanged| change.entity == near), [], "unhurt at home, it does not go back");
}

#[test]
fn a_killing_blow_alerts_too() {
    let mut scene = with_monster(POST);
    let (hit, near, player) = (scene.monster(0.0, 0.0), scene.monster(3.0, 0.0), scene.player(-1.0, 0.0));
    scene.hit(hit, player, 1000.0);
    scene.step();
    assert!(scene.fights(near));
}

#[test]
fn a_merely_alerted_monster_stays_in_combat_while_its_ally_is_hit() {
    let mut scene = with_monster(POST);
    let (hit, near, player) = (scene.monster(0.0, 0.0), scene.monster(5.0, 0.0), scene.player(-1.0, 0.0));
    for _ in 0..40 {
        scene.hit(hit, player, 0.5);
        scene.step();
        assert!(scene.fights(near));
    }
}

#[test]
fn damage_with_no_attacker_starts_no_fight() {
    let mut scene = with_monster(POST);
    let (monster, ally) = (scene.monster(0.0, 0.0), scene.monster(1.0, 0.0));
    scene.tell(Hit::new(monster, 10.0));
    scene.hit(monster, ally, 5.0);
    scene.step();
    assert_eq!((scene.hp(monster), scene.fights(monster), scene.fights(ally)), (85.0, false, false));
}

#[test]
fn self_damage_does_not_hold_combat() {
    let mut scene = with_tables(&format!(
        r#"effects: [(name: "decay", damage: 1)], monsters: [(id: 1, name: "m", {POST}, ai: [100], talents: ["decay"])]"#
    ));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.tell(Order::add_effect(monster, "burn").by(monster));
    scene.hit(monster, player, 1.0);
    scene.world().despawn(player);
    assert_eq!(scene.run_until(20.0, |scene| !scene.fights(monster)), 5.0);
    assert!(scene.times(|hit: &Damaged| hit.cause.is_some()).len() > 5);
    assert_eq!(scene.times(|call: &Called| call.target == Some(monster)), []);
    assert_eq!(scene.times(|_: &Called| true), [2.0], "only the player's hit makes it call");
    assert_eq!(scene.times(|change: &TargetChanged| change.target == Some(monster)), []);
}

#[test]
fn a_long_pursuit_holds_combat_unless_the_setting_is_off() {
    for holds in [true, false] {
        let mut scene =
            with_monster("aggressive: false, move_speed: 1").set(|settings| settings.pursuit_holds_combat = holds);
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(14.0, 0.0));
        scene.hit(monster, player, 1.0);
        scene.run_to(8.0);
        assert_eq!(scene.fights(monster), holds);
    }
}

#[test]
fn a_stun_pauses_the_timer() {
    let mut scene = with_tables(&format!(
        r#"effects: [(name: "stun", duration: 3, statuses: Stun)], monsters: [(id: 1, name: "m", {POST})]"#
    ));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
    scene.hit(monster, player, 1.0);
    scene.run_to(0.5);
    scene.tell(Order::add_effect(monster, "stun"));
    assert_eq!(scene.run_until(20.0, |scene| !scene.fights(monster)), 8.0);
}

#[test]
fn an_aggressive_monster_takes_the_nearest_enemy_that_it_sees() {
    let mut scene = with_monster("").on(field(|x, y| x == 1 && y.abs() < 3));
    let monster = scene.monster(0.5, 0.5);
    let [_hidden, _far, near] = [(2.5, 0.5), (-6.0, 0.5), (-4.0, 0.5)].map(|(x, y)| scene.player(x, y));
    scene.step();
    assert_eq!((scene.target(monster), scene.get::<CombatState>(monster).reason()), (Some(near), Reason::Saw));
}

#[test]
fn smoke_hides_an_enemy_but_losing_sight_keeps_the_target() {
    let mut scene = with_monster("move_speed: 1").on(field_of(|x, _| if x == 3 { Cell::Smoke } else { Cell::Free }));
    let (monster, player) = (scene.monster(0.5, 0.5), scene.player(5.5, 0.5));
    scene.steps(3);
    assert_eq!(scene.target(monster), None);
    scene.teleport(player, 2.5, 4.5);
    scene.step();
    scene.teleport(player, 6.5, 0.5);
    scene.run_until(15.0, |scene| scene.lost(player) > 0.0);
}

#[test]
fn an_idle_monster_wakes_when_an_enemy_walks_into_view_or_it_is_moved() {
    let mut scene = with_monster("");
    let (waiting, moved, player) = (scene.monster(0.0, 0.0), scene.monster(100.0, 0.0), scene.player(8.1, 0.0));
    scene.steps(10);
    assert!(!scene.fights(waiting));
    scene.teleport(player, 7.9, 0.0);

    scene.steps(1);
    assert_eq!(scene.target(waiting), Some(player));
    scene.steps(5);
    scene.teleport(moved, 10.0, 0.0);
    scene.step();
    assert_eq!((scene.target(moved), scene.get::<BattleMove>(moved).home()), (Some(player), vec2(10.0, 0.0)));
}

#[test]
fn all_drop_a_dead_target_even_if_it_revives_before_the_next_step() {
    let mut scene = with_tables(
        r#"skills: [(name: "doom", range: 9, cast_time: 30, effects: Damage(1))],
        monsters: [(id: 1, name: "m"), (id: 2, name: "caster", skills: ["doom"])]"#,
    );
    let monsters = [("m", 0.0), ("m", 2.0), ("caster", 4.0)].map(|(name, y)| scene.spawn(Monster::new(name), 0.0, y));
    let player = scene.player(5.0, 2.0);
    scene.run_to(3.0);
    scene.tell(Order::kill(player));
    scene.teleport(player, 14.0, 2.0);
    scene.tell(Order::revive(player));
    scene.step();
    assert_eq!(monsters.map(|monster| scene.target(monster)), [None; 3]);
    assert_eq!(scene.events::<Interrupted>()[0].reason, Reason::TargetGone);
    scene.run_to(15.0);
    monsters.into_iter().zip([0.0, 2.0, 4.0]).for_each(|(monster, y)| scene.assert_reset(monster, vec2(0.0, y)));
}
