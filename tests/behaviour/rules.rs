use crate::scene::*;

fn ruled(lists: &str) -> Scene {
    with_tables(&format!(
        r#"effects: [(name: "mark", duration: 3, bonuses: {{"def": -1}})],
        skills: [
            (name: "mark", range: 9, cooldown: 0, effects: Apply("mark")),
            (name: "slow", range: 9, cooldown: 0, cast_time: 1, effects: Damage(1)),
            (name: "split", effects: Summon(monster: "ally", count: 2)),
            (name: "burst", range: 0, area: (radius: 3), effects: Damage(500)),
        ],
        monsters: [(id: 1, name: "m", rules: [{lists}]), (id: 2, name: "ally", aggressive: false, alert_range: 0)]"#
    ))
}

/// A monster with these rule lists, at once in a fight that lasts.
fn fighting(lists: &str) -> (Scene, Entity, Entity) {
    let mut scene = ruled(lists);
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    (scene, monster, player)
}

fn emitted(scene: &Scene, name: &str) -> Vec<f32> {
    scene.times(|event: &Emitted| &*event.name == name)
}

#[test]
fn chance_zero_never_fires_and_chance_one_always_does() {
    let (mut scene, ..) = fighting(
        r#"(list: [(chance: 0, do: Emit("never"))]), (list: [(chance: 1, do: Emit("always"))]), (list: [(chance: 0.3, do: Emit("some"))])"#,
    );
    scene.steps(1000);
    assert_eq!((emitted(&scene, "never").len(), emitted(&scene, "always").len()), (0, 1000));
    assert!((250..350).contains(&emitted(&scene, "some").len()));
}

#[test]
fn lists_run_side_by_side_each_at_its_period_and_only_the_first_rule_fires() {
    let (mut scene, monster, player) = fighting(
        r#"(every: 2, list: [(cooldown: 4, do: Emit("first")), (do: Emit("second"))]), (every: 3, list: [(do: Emit("other"))])"#,
    );
    scene.world().get_mut::<AiSlots>(monster).unwrap().set(&[Slot::Call(0)]);
    scene.hit(monster, player, 1.0);
    scene.run_to(6.0);
    assert_eq!([emitted(&scene, "first"), emitted(&scene, "second")], [[0.0, 4.0], [2.0, 6.0]]);
    assert_eq!((emitted(&scene, "other"), scene.times(|_: &Called| true)), (vec![0.0, 3.0, 6.0], vec![2.0]));
}

#[test]
fn two_lists_with_one_period_both_get_their_casts() {
    let (mut scene, ..) = fighting(r#"(every: 5, list: [(do: Use("slow"))]), (every: 5, list: [(do: Use("mark"))])"#);
    scene.run_to(9.0);
    assert_eq!(scene.times(|used: &SkillUsed| &*used.skill == "mark"), [1.0, 6.0]);
}

#[test]
fn a_cooldown_range_spaces_a_rule_at_random_within_it() {
    let (mut scene, ..) = fighting(r#"(list: [(cooldown: (2, 5), do: Emit("x"))])"#);
    scene.run_to(200.0);
    let gaps: Vec<_> = emitted(&scene, "x").windows(2).map(|pair| pair[1] - pair[0]).collect();
    assert!(gaps.iter().all(|gap| (2.0..=5.0).contains(gap)) && gaps.iter().any(|gap| *gap != gaps[0]), "{gaps:?}");
}

#[test]
fn phases_and_once_flags_last_for_one_fight() {
    let (mut scene, monster, player) = fighting(
        r#"(list: [(phase: 1, when: HealthBelow(0.5), do: SetPhase(2)), (phase: 2, once: true, do: Emit("roar"))])"#,
    );
    for fight in 1..=2 {
        scene.teleport(player, 1.0, 0.0);
        scene.hit(monster, player, 50.0);
        scene.steps(4);
        assert_eq!(scene.get::<CombatState>(monster).phase(), 1);
        scene.hit(monster, player, 1.0);
        scene.steps(6);
        assert_eq!((scene.get::<CombatState>(monster).phase(), emitted(&scene, "roar").len()), (2, fight));
        scene.teleport(player, 99.0, 0.0);
        scene.steps(16);
    }
}

#[test]
fn each_trigger_fires_at_its_moment() {
    let mut scene = ruled(
        r#"(every: 60, list: [(on: Spawn, do: Emit("spawn")), (on: Aggro, do: Emit("aggro")),
        (on: GiveUp, do: Emit("give up")), (on: Death, do: Emit("death"))])"#,
    );
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(99.0, 0.0));
    scene.run_to(1.5);
    scene.hit(monster, player, 1.0);
    scene.run_to(9.5);
    scene.tell(Order::kill(monster));
    scene.run_to(20.0);
    assert_eq!(["spawn", "aggro", "give up", "death"].map(|name| emitted(&scene, name)), [[0.0], [2.0], [7.0], [10.0]]);
}

#[test]
fn a_death_rule_can_burst_and_leave_monsters_behind() {
    let (scene, monster, player) =
        fighting(r#"(list: [(on: Death, do: Use("burst"))]), (list: [(on: Death, do: Use("split"))])"#);
    let mut scene = scene.set(|settings| settings.corpse_time = Default::default());
    scene.hit(monster, player, 100.0);
    scene.steps(6);
    let burst = scene.events::<Damaged>().into_iter().filter(|hit| hit.by == Some(monster)).map(|hit| hit.amount);
    assert_eq!((burst.sum::<f64>(), scene.living("ally").len(), scene.exists(monster)), (500.0, 2, false));
}

#[test]
fn conditions_hold_only_when_they_should() {
    let mut scene = ruled(
        r#"(list: [(when: TargetInRange(3), do: Emit("near"))]), (list: [(when: CannotRetaliate, do: Emit("helpless"))]),
        (list: [(when: Damaged, target: Found, do: Emit("ouch"))]), (list: [(when: Not(SummonsAtMost(0)), do: Emit("company"))])"#,
    );
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(6.0, 0.0));
    scene.hit(monster, player, 1.0);
    scene.run_to(2.5);
    scene.spawn(Monster::new("ally").summoner(monster), 0.0, 0.0);
    scene.run_to(3.5);
    assert_eq!(emitted(&scene, "near"), [1.0, 1.5, 2.0, 2.5, 3.0, 3.5]);
    assert_eq!(
        (emitted(&scene, "helpless"), emitted(&scene, "ouch")),
        (vec![0.0, 0.5, 1.0], vec![0.0, 0.5, 1.0, 1.5, 2.0])
    );
    assert_eq!(scene.times(|event: &Emitted| event.target == player).len(), 5);
    assert_eq!(emitted(&scene, "company"), [3.0, 3.5]);
}

#[test]
fn a_missing_effect_is_renewed_on_the_rules_target() {
    let (mut scene, ..) = fighting(r#"(list: [(when: EffectMissing("mark"), do: Use("mark"))])"#);
    scene.run_to(8.0);
    assert_eq!(scene.times(|_: &SkillUsed| true), [0.0, 3.5, 7.0]);
}

#[test]
fn rules_can_aim_at_the_nearest_or_a_random_enemy() {
    let (mut scene, monster, near) = fighting(
        r#"(list: [(target: NearestEnemy, do: Emit("near"))]), (list: [(target: RandomEnemy, do: Emit("any"))])"#,
    );
    let others = [1.2, 1.4].map(|y| scene.player(0.0, y));
    scene.tell(Order::set_target(monster, others[1]));
    scene.steps(60);
    let aimed =
        |name: &str, target| scene.times(|event: &Emitted| &*event.name == name && event.target == target).len();
    assert_eq!(aimed("near", near), 60);
    assert!([near, others[0], others[1]].iter().all(|&player| aimed("any", player) > 8));
}

#[test]
fn a_fleeing_monster_runs_without_attacking_and_then_returns() {
    let (mut scene, monster, _) = fighting(r#"(list: [(on: Aggro, do: Flee(3))])"#);
    scene.run_to(3.0);
    assert_eq!((scene.at(monster), scene.count::<Attacked>()), (vec2(-9.0, 0.0), 0));
    scene.run_until(8.0, |scene| scene.count::<Attacked>() > 0);
}

#[test]
fn it_flees_for_help_to_the_idle_ally_not_a_corpse_or_a_fighter() {
    let (mut scene, monster, player) =
        fighting(r#"(list: [(when: HealthBelow(0.5), once: true, do: FleeForHelp(9))])"#);
    let [corpse, fighter, idle] =
        [(-2.0, 0.0), (2.0, 0.0), (0.0, 12.0)].map(|(x, y)| scene.spawn(Monster::new("ally"), x, y));
    scene.tell(Order::kill(corpse));
    scene.hit(fighter, player, 1.0);
    scene.hit(monster, player, 60.0);
    scene.run_until(5.0, |scene| scene.target(idle) == Some(player));
    assert!(scene.at(monster).distance(vec2(0.0, 12.0)) < 2.0);
    assert_eq!(scene.get::<CombatState>(idle).reason(), Reason::Helped(monster));
}

#[test]
fn a_call_for_help_brings_the_allies_in_its_range() {
    let (mut scene, _, player) = fighting(r#"(list: [(on: Aggro, do: CallForHelp(4))])"#);
    let allies = [3.0, 5.0].map(|y| scene.spawn(Monster::new("ally"), 0.0, y));
    scene.steps(2);
    assert_eq!(allies.map(|ally| scene.target(ally)), [Some(player), None]);
}

#[test]
fn an_archer_keeps_its_distance_and_keeps_shooting() {
    let mut scene = with_monster(r#"profession: Remote, rules: [(list: [(on: Aggro, do: KeepDistance(4))])]"#);
    let (archer, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.run_to(3.0);
    scene.teleport(player, -1.0, 0.0);
    scene.run_to(6.0);
    assert!((scene.at(archer).x + 5.0).abs() < 0.01);
    assert_eq!((scene.count::<Attacked>(), scene.motion(archer)), (7, Motion::Stopped(Stop::Enemy)));
}

#[test]
fn a_rule_can_run_at_peace_and_despawn_its_monster() {
    let mut scene = ruled(r#"(during: Peace, list: [(when: HealthBelow(1), do: Despawn)])"#);
    let monster = scene.monster(0.0, 0.0);
    scene.steps(9);
    scene.tell(Hit::new(monster, 1.0));
    scene.step();
    assert_eq!((scene.exists(monster), scene.count::<Died>()), (false, 0));
}

#[test]
fn a_games_own_condition_and_action_work_from_a_table() {
    #[derive(Resource, Default)]
    struct Moon(f64, Vec<(Entity, Option<Entity>, f64)>);
    let (mut scene, monster, player) =
        fighting(r#"(list: [(when: Custom("moon", 0.9), target: Current, once: true, do: Custom("howl", 3))])"#);
    scene
        .app
        .init_resource::<Moon>()
        .add_monster_condition("moon", |In(rule): In<RuleInput>, moon: Res<Moon>| moon.0 > rule.args[0])
        .add_monster_action("howl", |In(rule): In<RuleInput>, mut moon: ResMut<Moon>| {
            moon.1.push((rule.entity, rule.target, rule.args[0]))
        });
    scene.steps(4);
    assert_eq!(scene.count::<RuleFired>(), 0);
    scene.world().resource_mut::<Moon>().0 = 1.0;
    scene.steps(4);
    assert_eq!(scene.world().resource::<Moon>().1, [(monster, Some(player), 3.0)]);
}

#[test]
fn a_custom_name_that_nobody_registered_is_reported_once() {
    let (mut scene, ..) = fighting(r#"(list: [(when: Custom("moon"), do: Emit("x"))])"#);
    scene.steps(9);
    assert_eq!((scene.count::<Fault>(), scene.count::<Emitted>()), (1, 0));
}

#[test]
fn a_coward_with_nobody_to_flee_from_leaves_combat() {
    let (mut scene, monster, player) = fighting("(list: [(when: HealthBelow(0.3), do: Flee(3))])");
    scene.hit(monster, player, 80.0);
    scene.steps(2);
    scene.teleport(player, 900.0, 0.0);
    scene.run_to(20.0);
    scene.assert_reset(monster, Vec2::ZERO);
}

#[test]
fn keeping_distance_never_takes_an_archer_out_of_sight() {
    let scene = with_monster("profession: Remote, rules: [(list: [(on: Aggro, do: KeepDistance(5))])]");
    let mut scene = scene.on(field(|x, y| !(y == 0 && x >= 0 || x == 0 && y >= 0)));
    let (archer, _) = (scene.monster(1.5, 0.5), scene.player(3.5, 0.5));
    scene.run_to(20.0);
    assert_eq!((scene.count::<Attacked>(), scene.motion(archer)), (21, Motion::Stopped(Stop::Enemy)));
}

#[test]
fn guards_summoned_at_spawn_outlast_an_alert_and_return_with_the_zone() {
    let mut scene = ruled(r#"(list: [(on: Spawn, do: Use("split"))]), (list: [(on: Death, do: Use("split"))])"#);
    let (boss, bystander, player) = (scene.monster(0.0, 0.0), scene.monster(-7.0, 0.0), scene.player(99.0, 0.0));
    scene.steps(3);
    scene.hit(bystander, player, 500.0);
    scene.step();
    assert!(scene.fights(boss));
    scene.steps(14);
    assert_eq!((scene.fights(boss), scene.living("ally").len()), (false, 4), "two guards, and two that the dead left");
    scene.tell(ResetZone::new());
    scene.steps(2);
    assert_eq!(scene.living("ally").len(), 2);
}

#[test]
fn two_healers_share_out_their_heals_in_one_step() {
    let mut scene = with_tables(
        r#"skills: [(name: "mend", range: 9, cooldown: 9, effects: Heal(50))],
        monsters: [(id: 1, name: "m", skills: ["mend"], attrs: {"ap": 0}), (id: 2, name: "ally", attrs: {"ap": 0})]"#,
    );
    let (first, second, player) = (scene.monster(0.0, 0.0), scene.monster(0.0, 1.0), scene.player(5.0, 0.0));
    let [worst, hurt] = [2.0, 3.0].map(|y| scene.spawn(Monster::new("ally"), 0.0, y));
    scene.hit(worst, player, 60.0);
    scene.hit(hurt, player, 50.0);
    scene.step();
    let heals: Vec<_> = scene.events::<Healed>().iter().map(|healed| (healed.by, healed.entity)).collect();
    assert_eq!(heals, [(Some(first), worst), (Some(second), hurt)]);
}

#[test]
fn a_monster_sees_others_as_they_were_and_its_own_lists_as_they_go() {
    let mut scene = with_tables(
        r#"monsters: [
            (id: 1, name: "m", rules: [(list: [(phase: 1, do: [SetPhase(2), CallForHelp])]), (list: [(phase: 2, do: Emit("own"))])]),
            (id: 2, name: "ally", aggressive: false, rules: [(list: [(do: Emit("other"))])]),
        ]"#,
    );
    scene.monster(0.0, 0.0);
    scene.spawn(Monster::new("ally"), 0.0, 1.0);
    scene.player(5.0, 0.0);
    scene.steps(2);
    assert_eq!((emitted(&scene, "own"), emitted(&scene, "other")), (vec![0.0, 0.5], vec![0.5]));
}

#[test]
fn a_spent_rule_stays_spent_when_a_reload_moves_it_and_a_new_one_fires() {
    let with = |list: &str| tables(&format!(r#"monsters: [(id: 1, name: "m", rules: [(list: [{list}])])]"#));
    let (old, new) = (r#"(once: true, do: Emit("old"))"#, r#"(once: true, do: Emit("new"))"#);
    let mut scene = with_plugin(MonsterAiPlugin::new(with(old)));
    scene.monster(0.0, 0.0);
    scene.player(1.0, 0.0);
    scene.steps(2);
    scene.world().insert_resource(with(&format!("{new}, {old}")));
    scene.steps(4);
    assert_eq!((emitted(&scene, "old"), emitted(&scene, "new")), (vec![0.0], vec![1.0]));
}

#[test]
fn a_rule_that_a_reload_adds_does_not_fire_for_a_fight_long_past() {
    let with = |rules: &str| tables(&format!(r#"monsters: [(id: 1, name: "m", track_range: 1, rules: [{rules}])]"#));
    let mut scene = with_plugin(MonsterAiPlugin::new(with("")));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(9.0, 0.0));
    scene.hit(monster, player, 1.0);
    scene.run_to(20.0);
    scene.world().insert_resource(with("(list: [(on: GiveUp, do: Despawn)])"));
    scene.steps(4);
    assert!(scene.exists(monster));
}

#[test]
fn a_triggered_rule_and_an_untriggered_one_of_a_list_fire_in_the_same_step() {
    let (mut scene, ..) = fighting(r#"(list: [(on: Aggro, do: Emit("a")), (once: true, do: Emit("b"))])"#);
    scene.steps(3);
    assert_eq!([emitted(&scene, "a"), emitted(&scene, "b")], [[0.0]; 2]);
}
