//! Ways to cheat a monster that do not work. The scenarios in `tests/fair_fights/` have more.

use crate::scene::*;

/// Moves a player by each of `strides` in turn, one for each step, and gives the share of its full rate of attacks that
/// the monster lands, and the furthest that it strikes from.
fn chase(fields: &str, cooldown: f32, strides: &[Vec2]) -> (f32, f32) {
    let mut scene = with_monster(&format!("track_range: 1000, attack_cooldown: {cooldown}, {fields}"));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(2.0, 0.0));
    let mut furthest = 0.0_f32;
    for &stride in strides.iter().cycle().take(120) {
        let (to, before) = (scene.drawn(player) + stride, scene.count::<Attacked>());
        scene.teleport(player, to.x, to.y);
        scene.step();
        if scene.count::<Attacked>() > before {
            furthest = furthest.max(scene.at(monster).distance(to));
        }
    }
    (scene.count::<Attacked>() as f32 * cooldown / 60.0, furthest)
}

#[test]
fn no_rhythm_of_turning_shakes_off_a_faster_monster() {
    let mut rng = fastrand::Rng::with_seed(4);
    for _ in 0..40 {
        let (speed, cooldown) = (rng.choice([3.0, 4.5, 9.0]).unwrap(), rng.choice([0.5, 0.6, 1.0, 2.5]).unwrap());
        let (stride, steps) = (speed / 2.0 * (0.7 + 0.25 * rng.f32()), rng.usize(1..5));
        let turn = rng.choice([180.0_f32, 180.0, 120.0, 90.0, 45.0, 0.0]).unwrap();
        let mut heading = Vec2::X;
        let mut leg = |_| {
            // With no fixed turn it goes anywhere, and sometimes waits.
            let (angle, goes) = if turn > 0.0 { (turn, true) } else { (rng.f32() * 360.0, rng.u8(..4) > 0) };
            heading = Vec2::from_angle(angle.to_radians()).rotate(heading);
            vec![if goes { heading * stride } else { Vec2::ZERO }; steps]
        };
        let strides: Vec<_> = (0..24).flat_map(&mut leg).collect();
        let (share, furthest) = chase(&format!("move_speed: {speed}"), cooldown, &strides);
        let story = format!("speed {speed}, cooldown {cooldown}, {steps} strides of {stride} and a turn of {turn}");
        assert!(share >= 0.4 && furthest <= 1.501 + stride, "{share} from up to {furthest} with {story}");
    }
}

#[test]
fn a_monster_strikes_from_beyond_its_range_only_at_a_slower_target_that_keeps_turning() {
    let zigzag = [vec2(2.0, 0.0), vec2(0.0, 2.0), vec2(-2.0, 0.0), vec2(0.0, 2.0)];
    assert!(chase("move_speed: 4.5", 1.0, &[vec2(2.0, 0.0)]).1 <= 1.501);
    assert!(chase("move_speed: 3.9", 1.0, &zigzag).1 <= 1.501);
    assert!(chase("move_speed: 4.5, wind_up: 0.5", 1.0, &zigzag).1 <= 1.501);
}

#[test]
fn time_with_no_reachable_enemy_adds_up_until_a_strike() {
    for (comes_to, gives_up_at) in [(16.0, 6.0), (1.0, 9.0)] {
        let mut scene = with_monster("move_speed: 0.5");
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(18.0, 0.0));
        for step in 0..19 {
            scene.teleport(player, if (6..8).contains(&step) { comes_to } else { 18.0 }, 0.0);
            scene.hit(monster, player, 1.0);
            scene.step();
        }
        assert_eq!(scene.times(|change: &CombatChanged| change.reason == Reason::Leashed), [gives_up_at]);
    }
}

/// A monster with this leash that has been drawn out, hurt and left.
fn abandoned(leash: &str, monster: Monster) -> (Scene, Entity, Entity) {
    let mut scene = with_monster(&format!("leash: ({leash})"));
    let (monster, player) = (scene.spawn(monster, 0.0, 0.0), scene.player(9.0, 0.0));
    scene.hit(monster, player, 10.0);
    scene.run_to(4.5);
    scene.teleport(player, 50.0, 0.0);
    (scene, monster, player)
}

#[test]
fn a_monster_has_its_own_value_for_each_part_of_the_leash() {
    for (leash, gives_up_at) in
        [("give_up_after: 2", &[7.0][..]), ("give_up_after: 8", &[13.0]), ("give_up_after: Never", &[])]
    {
        let (mut scene, monster, player) = abandoned(leash, Monster::new("m"));
        while scene.now() < 14.0 && scene.fights(monster) {
            scene.hit(monster, player, 1.0);
            scene.step();
        }
        assert_eq!(scene.times(|change: &CombatChanged| change.reason == Reason::Leashed), gives_up_at, "{leash}");
    }
    for (leash, lost, x) in [
        ("", 0.0, 0.0),
        ("heal: false", 10.0, 0.0),
        ("heal: false, immune: false", 15.0, 0.0),
        ("go_home: false", 0.0, 7.5),
    ] {
        let (mut scene, monster, _) = abandoned(leash, Monster::new("m"));
        scene.run_until(12.0, |scene| !scene.fights(monster));
        if scene.state(monster) == LifeState::Back {
            scene.tell(Hit::new(monster, 5.0));
        }
        scene.steps(20);
        assert_eq!((scene.lost(monster), scene.at(monster).x), (lost, x), "{leash}");
    }
}

#[test]
fn a_patroller_heals_after_any_fight_and_walks_back_only_if_it_goes_home() {
    for (leash, walks_back) in [("", false), ("go_home: true", true)] {
        let (mut scene, monster, player) = abandoned(leash, Monster::new("m").patrol([vec2(0.0, 5.0), Vec2::ZERO]));
        scene.world().despawn(player);
        scene.steps(30);
        assert_eq!((scene.lost(monster), scene.count::<StateChanged>() > 0), (0.0, walks_back));
    }
}

#[test]
fn a_patient_patroller_cannot_be_worn_down_between_time_outs() {
    let (mut scene, monster, _) =
        abandoned("give_up_after: 60", Monster::new("m").patrol([vec2(0.0, 5.0), Vec2::ZERO]));
    scene.steps(30);
    assert_eq!(scene.lost(monster), 0.0);
}

#[test]
fn a_poison_does_not_lead_back_to_a_revived_player_but_still_earns_the_kill() {
    let mut scene = with_tables(
        r#"effects: [(name: "rot", duration: 60, damage: 25)],
        monsters: [(id: 1, name: "m", aggressive: false), (id: 2, name: "mate", aggressive: false)]"#,
    );
    let [monster, mate] = ["m", "mate"].map(|name| scene.spawn(Monster::new(name).pack("p"), 0.0, 0.0));
    let player = scene.player(5.0, 0.0);
    scene.tell(Order::add_effect(monster, "rot").by(player));
    scene.tell(Order::kill(player));
    scene.step();
    scene.tell(Order::revive(player));
    scene.run_to(12.0);
    assert_eq!((scene.count::<TargetChanged>(), scene.target(mate)), (0, None));
    assert_eq!(scene.events::<Died>().last().map(|died| (died.entity, died.killer)), Some((monster, Some(player))));
}

const ROOT: &str = r#"effects: [(name: "root", duration: 3, statuses: Root)]"#;

#[test]
fn a_rooted_monster_leaves_a_bystander_alone_unless_it_is_aggressive() {
    for (aggressive, strikes) in [(false, 0), (true, 3)] {
        let mut scene = with_tables(&format!(r#"{ROOT}, monsters: [(id: 1, name: "m", aggressive: {aggressive})]"#));
        let (monster, mage, bystander) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0), scene.player(-1.0, 0.0));
        scene.tell(Order::add_effect(monster, "root"));
        scene.hit(monster, mage, 10.0);
        scene.run_to(2.5);
        assert_eq!((scene.victims(monster), scene.target(monster)), (vec![bystander; strikes], Some(mage)));
    }
}

fn coward(rule: &str) -> (Scene, Entity) {
    let mut scene = with_tables(&format!(
        r#"{ROOT}, skills: [(name: "bolt", range: 30, cast_time: 1, effects: Damage(5))],
        monsters: [(id: 1, name: "m", rules: [(list: [{rule}])])]"#
    ));
    let monster = scene.monster(0.0, 0.0);
    scene.player(1.0, 0.0);
    (scene, monster)
}

#[test]
fn a_root_puts_a_flight_off_whenever_it_comes_and_the_monster_fights_meanwhile() {
    for (rule, rooted_after) in [("once: true", 0), ("on: Aggro", 0), ("once: true", 2)] {
        let (mut scene, monster) = coward(&format!("({rule}, do: Flee(2))"));
        scene.steps(rooted_after);
        scene.tell(Order::add_effect(monster, "root"));
        let mut furthest = 0.0_f32;
        for _ in 0..16 {
            scene.step();
            furthest = furthest.max(-scene.at(monster).x);
        }
        assert!(furthest >= 4.5, "{furthest} with {rule}");
        assert_eq!(scene.times(|_: &Attacked| true).iter().any(|&time| time < 3.0), rooted_after == 0);
    }
}

#[test]
fn a_flight_breaks_off_a_cast_unless_its_own_rule_began_it() {
    let (mut scene, monster) = coward(r#"(when: HealthBelow(1), once: true, do: Flee(2)), (do: Use("bolt"))"#);
    scene.step();
    scene.tell(Hit::new(monster, 1.0));
    scene.run_to(3.5);
    assert_eq!(scene.times(|stop: &Interrupted| stop.reason == Reason::Fleeing), [0.5]);
    assert_eq!(scene.times(|_: &SkillUsed| true), [3.5]);

    let (mut scene, monster) = coward(r#"(once: true, do: [Use("bolt"), Flee(2)])"#);
    scene.run_to(2.5);
    assert_eq!((scene.times(|_: &SkillUsed| true), scene.at(monster).x), (vec![1.0], -4.5));
}

/// How many heals two healers begin in 4 s on an ally that has lost this much.
fn heals_begun(skill: &str, wound: f64) -> usize {
    let mut scene = with_tables(&format!(
        r#"effects: [(name: "slow", duration: 12, period: 3, heal: 10), (name: "heap", duration: 12, period: 6, heal: 5, stacking: Stack(3))],
        skills: [(name: "heal", range: 8, {skill})],
        monsters: [(id: 1, name: "m"), (id: 2, name: "healer", rules: [(during: Always, list: [(when: AllyHealthBelow(0.7), do: Use("heal"))])])]"#
    ));
    let patient = scene.monster(0.0, 0.0);
    scene.tell(Hit::new(patient, wound));
    scene.spawn(Monster::new("healer"), 2.0, 0.0);
    scene.step();
    scene.spawn(Monster::new("healer"), -2.0, 0.0);
    scene.run_to(4.0);
    scene.count::<RuleFired>()
}

#[test]
fn a_healer_counts_what_is_being_cast_what_is_landing_and_what_is_running() {
    assert_eq!(heals_begun("cast_time: 2, effects: Heal(30)", 50.0), 1);
    assert_eq!(heals_begun("cast_time: 2, effects: Heal(30)", 80.0), 2);
    assert_eq!(heals_begun(r#"cast_time: 1, effects: Apply("slow")"#, 50.0), 1);
    assert_eq!(heals_begun(r#"effects: Apply("slow")"#, 95.0), 1);
    assert_eq!(heals_begun(r#"effects: Apply("heap")"#, 45.0), 2);
    assert_eq!(heals_begun(r#"effects: Apply("heap")"#, 95.0), 3);
}

#[test]
fn a_caster_keeps_its_distance_while_it_can_cast_and_then_closes_in() {
    let mut scene = with_tables(
        r#"skills: [(name: "bolt", range: 8, cooldown: 2, mana: 10, effects: Damage(5)), (name: "mend", range: 20, effects: Heal(1))],
        monsters: [(id: 1, name: "m", attrs: {"mp_max": 40}, skills: ["bolt", "mend"], rules: [(list: [(on: Aggro, do: KeepDistance(12))])])]"#,
    );
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(4.0, 0.0));
    scene.run_to(5.0);
    assert!((7.5..=8.0).contains(&scene.at(monster).distance(scene.at(player))));
    scene.run_until(12.0, |scene| scene.count::<Attacked>() > 0);
    assert_eq!(scene.count::<SkillUsed>(), 4);
}

const BOMB: &str = r#"effects: [(name: "daze", duration: 9, statuses: Stun)],
    skills: [(name: "boom", range: 0, cast_time: 2, area: (radius: 3), effects: Damage(50)), (name: "echo", range: 0, cast_time: 8, area: (radius: 3), effects: Damage(5))],
    monsters: [
        (id: 1, name: "m", attrs: {"ap": 0}, rules: [(list: [(do: [Despawn, Use("boom")])])]),
        (id: 2, name: "bloat", attrs: {"ap": 0}, rules: [(list: [(on: Death, do: Use("boom"))]), (list: [(on: Death, do: Use("echo"))])]),
    ]"#;

#[test]
fn a_despawn_waits_for_a_cast_that_is_written_after_it() {
    let mut scene = with_tables(BOMB);
    let (bomb, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.run_to(2.0);
    assert_eq!((scene.exists(bomb), scene.lost(player), scene.count::<WindingUp>()), (false, 50.0, 1));
}

#[test]
fn one_that_never_gets_round_to_striking_closes_in_or_resets() {
    let aloof = r#"(on: Aggro, do: KeepDistance(7)), (when: TargetInRange(1), do: Use("bolt"))"#;
    for (rules, resets) in [(aloof, false), (r#"(do: Use("preen"))"#, true)] {
        let mut scene = with_tables(&format!(
            r#"skills: [(name: "bolt", range: 8, effects: Damage(5)), (name: "preen", cast_time: 2, effects: Heal(0))],
            monsters: [(id: 1, name: "m", rules: [(list: [{rules}])])]"#
        ));
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(7.5, 0.0));
        scene.run_until(17.0, |scene| {
            let is_over = scene.lost(player) > 0.0 || scene.state(monster) == LifeState::Back;
            scene.hit(monster, player, 1.0);
            is_over
        });
        assert_eq!(scene.state(monster) == LifeState::Back, resets);
    }
}

#[test]
fn a_bomb_that_is_stunned_fizzles_out_and_one_that_is_killed_leaves_a_corpse() {
    for is_killed in [false, true] {
        let mut scene = with_tables(BOMB);
        let (bomb, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
        scene.steps(2);
        scene.tell(if is_killed { Order::kill(bomb) } else { Order::add_effect(bomb, "daze") });
        scene.run_to(4.0);
        assert_eq!((scene.exists(bomb), scene.lost(player)), (is_killed, 0.0));
    }
}

#[test]
fn a_corpse_stays_for_all_its_casts_unless_it_is_revived() {
    for (is_revived, times) in [(false, &[2.0, 8.0][..]), (true, &[])] {
        let mut scene = with_tables(BOMB);
        let (bloat, player) = (scene.spawn(Monster::new("bloat"), 0.0, 0.0), scene.player(1.0, 0.0));
        scene.hit(bloat, player, 500.0);
        scene.steps(2);
        if is_revived {
            scene.tell(Order::revive(bloat));
        }
        scene.run_to(9.0);
        assert_eq!((&scene.times(|_: &SkillUsed| true)[..], scene.exists(bloat)), (times, is_revived));
    }
}

#[test]
fn a_chase_that_gains_nothing_is_given_up_if_it_wears_the_monster_down() {
    for shoots_on in [true, false] {
        // The wide monster's way round the pond is longer than the player's.
        let pond = field_of(|x, y| if (0..4).contains(&x) && (0..4).contains(&y) { Cell::Water } else { Cell::Free });
        let mut scene = with_monster("radius: 0.9, move_speed: 2.3").on(pond);
        let (monster, player) = (scene.monster(-1.0, 3.0), scene.player(-0.5, -0.5));
        for step in 0..40 {
            let to = scene.drawn(player) + [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y][step / 5 % 4];
            scene.teleport(player, to.x, to.y);
            if shoots_on || step == 0 {
                scene.hit(monster, player, 1.0);
            }
            scene.step();
        }
        let gave_up = scene.times(|change: &CombatChanged| change.reason == Reason::Leashed);
        assert_eq!(gave_up.len(), usize::from(shoots_on));
        assert!(scene.times(|_: &Attacked| true).iter().all(|&time| time > 15.0));
    }
}
