//! The rules of effects, first delays, and what waits through a reload.

use crate::scene::*;

fn sections(effect: &str, monster: &str) -> String {
    format!(
        r#"effects: [(name: "e", {effect}), (name: "stun", statuses: Stun)],
        skills: [(name: "boom", range: 0, cast_time: 1, area: (radius: 3, on: Allies), effects: Damage(10))],
        monsters: [(id: 1, name: "m", attack: Never, {monster})]"#
    )
}

fn emitted(scene: &Scene, name: &str) -> Vec<f32> {
    scene.times(|event: &Emitted| *event.name == *name)
}

#[test]
fn a_bomb_goes_off_on_a_stunned_player() {
    let mut scene = with_tables(&sections(r#"duration: 2, rules: (list: (on: End, do: Use("boom")))"#, ""));
    let [bearer, near, far] = [0.0, 2.0, 4.0].map(|x| scene.player(x, 0.0));
    ["stun", "e"].into_iter().for_each(|effect| scene.tell(Order::add_effect(bearer, effect)));
    scene.run_to(5.0);
    assert_eq!([bearer, near, far].map(|unit| scene.lost(unit)), [10.0, 10.0, 0.0]);
    assert_eq!(scene.events::<RuleFired>()[0].effect.as_deref(), Some("e"));
}

#[test]
fn the_strike_that_brings_a_sleep_does_not_end_it() {
    let sleep = r#"statuses: Stun, rules: (list: (on: Hurt, do: To(Self, Remove("e"))))"#;
    let text = sections(sleep, "attack_cooldown: 9").replace("attack: Never", r#"attack: [Damage(1), Apply("e")]"#);
    let mut scene = with_tables(&text);
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.steps(6);
    assert!(scene.get::<MonAttrs>(player).has_effect("e"));
    scene.tell(Hit::new(player, 1.0));
    scene.step();
    assert!(!scene.get::<MonAttrs>(player).has_effect("e"));
}

#[test]
fn an_effect_that_a_death_ends_hears_of_the_death_and_no_effect_can_despawn_a_player() {
    let rules = r#"duration: 9, rules: (list: [(on: Begin, do: [Despawn, Flee(3)]), (on: Death, when: HitBy(Pure), do: Damage(hit: 1))])"#;
    let mut scene = with_tables(&sections(rules, "aggressive: false"));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.spawn(Player::new().attr("hp_max", 30.0), 1.0, 0.0));
    scene.tell(Order::add_effect(player, "e"));
    scene.step();
    scene.hit(player, monster, 40.0);
    scene.step();
    assert_eq!((scene.exists(player), scene.lost(monster)), (true, 40.0));
}

#[test]
fn a_first_delay_is_rolled_for_each_monster_and_each_fight() {
    let mut scene = with_tables(&sections("", r#"rules: (list: (after: (5, 8), once: true, do: Emit("x")))"#));
    (0..40).for_each(|_| _ = scene.monster(0.0, 0.0));
    scene.player(1.0, 0.0);
    let order = |scene: &Scene, from| Vec::from_iter(scene.events::<Emitted>()[from..].iter().map(|it| it.entity));
    scene.run_to(19.5);
    let first = order(&scene, 0);
    scene.tell(ResetZone::new());
    scene.run_to(40.0);
    let times = emitted(&scene, "x");
    assert_eq!([times[0], times[39], times[40], times[79]], [5.5, 8.0, 25.5, 28.0]);
    assert_ne!(order(&scene, 40), first);
}

#[test]
fn what_waits_survives_a_reload_that_tunes_it_and_a_save() {
    let text = |extra: &str, damage| {
        let rules = format!(r#"rules: (list: [{extra} (once: true, do: After(3, [Damage({damage}), Emit("late")]))])"#);
        sections(
            &format!(r#"rules: (list: [{extra} (cooldown: 5, do: Emit("again"))])"#),
            &format!(r#"talents: "e", {rules}"#),
        )
    };
    let mut scene = with_tables(&text("", 5));
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.steps(2);
    let (saved, id) = (Snapshot::take(scene.world()).unwrap(), scene.get::<Unit>(player).id());
    scene.world().insert_resource(tables(&text(r#"(on: Kill, do: After(1, Emit("new"))),"#, 7)));
    scene.run_to(6.0);
    assert_eq!(
        (emitted(&scene, "late"), emitted(&scene, "again"), scene.lost(player)),
        (vec![3.0], vec![0.0, 5.0], 7.0)
    );

    saved.restore(scene.world(), [(id, player)]).unwrap();
    scene.run_to(6.0);
    assert_eq!(
        (emitted(&scene, "late"), emitted(&scene, "again"), scene.lost(player)),
        (vec![3.0; 2], vec![0.0, 5.0, 5.0], 7.0)
    );
}

#[test]
fn an_effect_that_gets_rules_in_a_reload_runs_them_on_those_who_have_it() {
    let mut scene = with_tables(&sections("", ""));
    let player = scene.player(0.0, 0.0);
    scene.tell(Order::add_effect(player, "e"));
    scene.step();
    let rules = r#"rules: (during: Always, list: [(on: Begin, do: Emit("begin")), (once: true, do: Emit("x"))])"#;
    scene.world().insert_resource(tables(&sections(rules, "")));
    scene.steps(3);
    assert_eq!((emitted(&scene, "begin"), emitted(&scene, "x")), (vec![], vec![0.5]));
}

#[test]
fn a_crowd_that_signals_and_avenges_itself_does_bounded_work() {
    let rules = r#"rules: [(list: [(on: Aggro, do: Signal("x")), (on: Signal("x"), do: [Signal("x"), To(Self, Damage(0.001))]),
        (on: AllyHurt, do: To(Self, Damage(0.001)))])]"#;
    let mut scene = with_tables(&sections("", rules));
    (0..60).for_each(|_| _ = scene.monster(0.0, 0.0));
    scene.player(1.0, 0.0);
    scene.steps(4);
    assert!((60 * 3..=4 * 40_000).contains(&scene.count::<RuleFired>()), "{}", scene.count::<RuleFired>());
    assert!(scene.events::<Fault>().iter().any(|fault| fault.message.contains("hears of only some")));
}

#[test]
fn a_custom_word_gets_its_names_beside_its_numbers() {
    let mut scene = with_tables(&sections(
        r#"rules: (list: (on: Begin, when: Custom("is", lit), do: Custom("open", 3, "gate")))"#,
        "",
    ));
    scene.app.add_monster_condition("is", |In(rule): In<RuleInput>| *rule.names[0] == *"lit");
    scene.app.add_monster_action("open", |In(rule): In<RuleInput>, mut commands: Commands| {
        commands.trigger(Hit::new(rule.entity, rule.args[0] * rule.names[0].len() as f64));
    });
    let player = scene.player(0.0, 0.0);
    scene.tell(Order::add_effect(player, "e"));
    scene.step();
    assert_eq!(scene.lost(player), 12.0);
}

#[test]
fn a_charmed_player_is_back_when_the_charm_ends_or_the_zone_is_reset() {
    for resets in [false, true] {
        let charm =
            r#"duration: 20, rules: (list: [(on: Begin, do: SetFaction("monsters")), (cooldown: 9, do: Emit("x"))])"#;
        let mut scene = with_tables(&sections(charm, ""));
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
        scene.hit(player, monster, 1.0);
        scene.tell(Order::add_effect(player, "e"));
        scene.run_to(19.0);
        assert_eq!((scene.get::<Faction>(player), emitted(&scene, "x").len()), (&Faction::MONSTERS, 3));
        if resets {
            scene.tell(ResetZone::new())
        } else {
            scene.step()
        }
        assert_eq!(scene.get::<Faction>(player), &Faction::HEROES);
    }
}
