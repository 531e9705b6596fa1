use crate::scene::*;

const EFFECTS: &str = r#"effects: [
    (name: "stun", duration: 2, statuses: Stun), (name: "root", duration: 2, statuses: Root),
    (name: "hush", duration: 2, statuses: Silence), (name: "chill", duration: 2, slow: 0.5),
    (name: "might", duration: 2, bonuses: {"ap": (add: 1, share: 0.5), "hp_max": 100}),
    (name: "venom", duration: 3, damage: 2, stacking: Stack(3)),
    (name: "mend", duration: 3, heal: 2, stacking: Ignore),
    (name: "brave", bonuses: {"ap": (share: 0.5)}), (name: "banner", aura: (radius: 4, effect: "brave")),
]"#;

fn zone(skills: &str, fields: &str) -> Scene {
    with_tables(&format!(
        r#"{EFFECTS}, skills: [{skills}], monsters: [(id: 1, name: "m", {fields}), (id: 2, name: "imp", aggressive: false)]"#
    ))
}

#[test]
fn a_skill_keeps_to_its_range_cooldown_and_mana() {
    let mut scene = zone(
        r#"(name: "bolt", range: 5, cooldown: 2, mana: 10, effects: Damage(flat: 1, map: 2))"#,
        r#"move_speed: 0, skills: ["bolt"], attrs: {"map": 10, "mp_max": 20, "mp_regen": 2}"#,
    );
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(6.0, 0.0));
    scene.run_to(0.5);
    scene.teleport(player, 4.0, 0.0);
    scene.run_to(12.0);
    assert_eq!(scene.times(|_: &SkillUsed| true), [1.0, 3.0, 6.0, 11.0]);
    assert_eq!(scene.lost(player), 4.0 * 21.0);
}

#[test]
fn a_zero_cooldown_is_once_a_step() {
    let mut scene = zone(
        r#"(name: "jab", cooldown: 0, effects: Damage(1))"#,
        r#"rules: [(list: [(do: Use("jab"))]), (list: [(do: Use("jab"))])]"#,
    );
    scene.monster(0.0, 0.0);
    scene.player(1.0, 0.0);
    scene.steps(10);
    assert_eq!(scene.count::<SkillUsed>(), 10);
}

#[test]
fn a_cast_takes_its_time_and_a_stun_silence_or_death_interrupts_it() {
    type Interruption = fn(Entity) -> Order;
    let cases: [(Interruption, _); 4] = [
        (|monster| Order::add_effect(monster, "root"), None),
        (|monster| Order::add_effect(monster, "stun"), Some(Reason::Stunned)),
        (|monster| Order::add_effect(monster, "hush"), Some(Reason::Silenced)),
        (Order::kill, Some(Reason::Killed)),
    ];
    for (order, reason) in cases {
        let mut scene =
            zone(r#"(name: "doom", range: 9, cooldown: 30, cast_time: 2, effects: Damage(50))"#, r#"skills: ["doom"]"#);
        let (monster, _) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
        scene.run_to(1.0);
        assert_eq!((scene.at(monster), scene.motion(monster)), (Vec2::ZERO, Motion::Stopped(Stop::Busy)));
        scene.tell(order(monster));
        scene.run_to(5.0);
        assert_eq!(scene.events::<Interrupted>().first().map(|event| event.reason), reason);
        assert_eq!(scene.times(|_: &SkillUsed| true), if reason.is_none() { vec![2.0] } else { vec![] });
    }
}

#[test]
fn an_area_hits_the_enemies_round_the_target_but_not_through_walls() {
    let mut scene = zone(
        r#"(name: "blast", range: 9, cooldown: 30, area: (radius: 3), effects: Damage(20))"#,
        r#"skills: ["blast"]"#,
    )
    .on(field(|x, y| x == 5 && y == 1));
    let (_, ally) = (scene.monster(0.5, 0.5), scene.spawn(Monster::new("imp"), 6.5, 0.5));
    let players = [(5.5, 0.5), (7.5, 0.5), (9.5, 0.5), (5.5, 2.5)].map(|(x, y)| scene.player(x, y));
    scene.step();
    assert_eq!((players.map(|player| scene.lost(player)), scene.lost(ally)), ([20.0, 20.0, 0.0, 0.0], 0.0));
}

#[test]
fn a_bonus_is_kept_apart_from_the_base_and_ends_on_time() {
    let mut scene = zone("", "");
    let monster = scene.monster(0.0, 0.0);
    scene.tell(Hit::new(monster, 50.0));
    scene.tell(Order::add_effect(monster, "might"));
    let attrs = scene.get::<MonAttrs>(monster);
    assert_eq!(
        (attrs.base("ap"), attrs.bonus("ap"), attrs.get("ap"), attrs.hp()),
        (Some(10.0), Some(6.0), Some(16.0), 100.0)
    );
    scene.steps(3);
    scene.tell(Order::add_effect(monster, "might"));
    scene.steps(3);
    assert_eq!(scene.attr(monster, "ap"), 16.0, "applied again, it restarts and does not stack");
    scene.step();
    assert_eq!((scene.attr(monster, "ap"), scene.hp(monster)), (10.0, 50.0));
}

#[test]
fn effects_tick_by_their_stacking() {
    let mut scene = zone("", "");
    let monster = scene.monster(0.0, 0.0);
    (0..5).for_each(|_| scene.tell(Order::add_effect(monster, "venom")));
    scene.steps(10);
    assert_eq!(scene.lost(monster), 3.0 * 3.0 * 2.0);
    for _ in 0..3 {
        scene.tell(Order::add_effect(monster, "mend"));
        scene.step();
    }
    scene.steps(10);
    assert_eq!(scene.lost(monster), 18.0 - 3.0 * 2.0);
    scene.tell(Order::add_effect(monster, "venom"));
    scene.tell(Order::remove_effect(monster, "venom"));
    scene.steps(10);
    assert_eq!(scene.lost(monster), 12.0);
}

#[test]
fn each_status_stops_what_it_should() {
    for (effect, status, walked, attacks, spells) in [
        ("stun", Status::Stun, 0.0, 0, 0),
        ("root", Status::Root, 0.0, 2, 2),
        ("chill", Status::Slow, 2.25, 2, 2),
        ("hush", Status::Silence, 4.5, 2, 0),
    ] {
        let mut scene = zone(r#"(name: "bolt", effects: Damage(1))"#, r#"skills: ["bolt"]"#);
        let (fighter, runner) = (scene.monster(0.0, 0.0), scene.monster(100.0, 0.0));
        scene.player(1.0, 0.0);
        scene.player(108.0, 0.0);
        [fighter, runner].into_iter().for_each(|monster| scene.tell(Order::add_effect(monster, effect)));
        assert!(scene.get::<MonAttrs>(fighter).has_status(status));
        scene.steps(4);
        assert_eq!(
            (scene.at(runner).x - 100.0, scene.count::<Attacked>(), scene.count::<SkillUsed>()),
            (walked, attacks, spells),
            "{effect}"
        );
    }
}

#[test]
fn an_aura_holds_its_effect_on_allies_in_range_and_ends_with_its_owner() {
    let mut scene = zone("", r#"talents: ["banner"], aggressive: false"#);
    let (owner, ally, enemy) =
        (scene.monster(0.0, 0.0), scene.spawn(Monster::new("imp"), 3.0, 0.0), scene.player(1.0, 0.0));
    scene.steps(10);
    assert_eq!([owner, ally, enemy].map(|unit| scene.attr(unit, "ap")), [15.0, 15.0, 10.0]);
    assert_eq!(scene.count::<EffectChanged>(), 2, "holding it is not news");
    for (x, power) in [(5.0, 10.0), (3.0, 15.0)] {
        scene.teleport(ally, x, 0.0);
        scene.step();
        assert_eq!(scene.attr(ally, "ap"), power);
    }
    scene.tell(Order::kill(owner));
    scene.step();
    assert_eq!(scene.attr(ally, "ap"), 10.0);
}

#[test]
fn auras_that_boost_each_other_stay_bounded() {
    let mut scene = zone("", r#"talents: ["banner"]"#);
    let ghosts = [0.0, 1.0, 2.0].map(|x| scene.monster(x, 0.0));
    scene.steps(50);
    assert_eq!(ghosts.map(|ghost| scene.attr(ghost, "ap")), [15.0; 3]);
}

#[test]
fn a_healer_heals_only_the_hurt_ally() {
    let mut scene = zone(r#"(name: "heal", range: 7, cooldown: 30, effects: Heal(30))"#, r#"skills: ["heal"]"#);
    let healer = scene.monster(0.0, 0.0);
    let [_healthy, corpse, hurt] = [1.0, 2.0, 6.0].map(|x| scene.spawn(Monster::new("imp"), x, 0.0));
    let player = scene.player(20.0, 0.0);
    scene.tell(Order::kill(corpse));
    scene.hit(hurt, player, 80.0);
    scene.steps(4);
    let heals: Vec<_> = scene.events::<Healed>().iter().map(|heal| (heal.entity, heal.by, heal.amount)).collect();
    assert_eq!(heals, [(hurt, Some(healer), 30.0)]);
}

#[test]
fn a_taunt_skill_pulls_a_monster_off_a_damage_dealer() {
    let mut scene = zone(r#"(name: "taunt", range: 9, effects: Taunt(2))"#, r#"attack_type: "threat""#);
    let (monster, rogue, tank) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(0.0, 1.0));
    scene.hit(monster, rogue, 50.0);
    scene.step();
    scene.tell(Order::cast(tank, "taunt", monster));
    scene.run_to(6.0);
    assert_eq!(scene.target(monster), Some(tank), "with the top threat it keeps the monster afterwards");
}

fn summoner() -> (Scene, Entity, Entity) {
    let mut scene =
        zone(r#"(name: "raise", effects: Summon(monster: "imp", count: 2, cap: 3))"#, r#"skills: ["raise"]"#);
    let (master, player) = (scene.spawn(Monster::new("m").level(4), 0.0, 0.0), scene.player(5.0, 0.0));
    scene.run_to(4.0);
    (scene, master, player)
}

#[test]
fn summons_take_their_masters_level_and_target_and_are_replaced_up_to_the_cap() {
    let (mut scene, master, player) = summoner();
    let imps = scene.living("imp");
    assert_eq!(
        imps.iter().map(|&imp| (scene.target(imp), scene.hp(imp))).collect::<Vec<_>>(),
        [(Some(player), 400.0); 3]
    );
    assert_eq!(scene.get::<Summon>(imps[0]).master(), master);
    scene.tell(Order::kill(imps[0]));
    scene.run_to(8.0);
    assert_eq!((scene.living("imp").len(), scene.times(|spawned: &Spawned| spawned.summoner.is_some()).len()), (3, 4));
}

#[test]
fn no_summon_survives_a_reset_five_times_over() {
    let (mut scene, master, player) = summoner();
    for _ in 0..5 {
        scene.teleport(player, 5.0, 0.0);
        scene.run_until(scene.now() + 9.0, |scene| scene.living("imp").len() == 3);
        scene.teleport(player, 99.0, 0.0);
        scene.run_until(scene.now() + 9.0, |scene| {
            assert!(scene.living("imp").len() <= 3);
            !scene.fights(master)
        });
        assert_eq!(scene.living("imp"), []);
        scene.steps(6);
    }
}

#[test]
fn summons_are_gone_by_the_next_step_when_their_master_dies_or_is_despawned() {
    for despawn in [true, false] {
        let (mut scene, master, player) = summoner();
        let imps = scene.living("imp");
        scene.world().despawn(player);
        if despawn {
            _ = scene.world().despawn(master)
        } else {
            scene.tell(Order::kill(master))
        }
        scene.step();
        assert!(imps.len() == 3 && imps.iter().all(|&imp| !scene.exists(imp)));
    }
}

#[test]
fn a_summoner_killed_in_the_step_of_its_cast_leaves_nobody() {
    let mut scene = zone(r#"(name: "raise", effects: Summon(monster: "imp"))"#, r#"skills: ["raise"]"#);
    let (master, hero) =
        (scene.monster(0.0, 0.0), scene.spawn((Monster::new("imp").level(50), Faction::HEROES), 1.0, 0.0));
    scene.tell(Order::set_target(hero, master));
    scene.steps(2);
    assert_eq!((scene.count::<SkillUsed>(), scene.living("imp")), (1, vec![hero]));
}

#[test]
fn a_players_pet_follows_and_fights_for_them() {
    let mut scene = zone("", "aggressive: false");
    let player = scene.player(0.0, 0.0);
    let pet = scene.spawn(Monster::new("imp").summoner(player), 1.0, 0.0);
    for step in 0..40 {
        scene.teleport(player, step as f32, 0.0);
        scene.step();
    }
    assert!(scene.at(pet).distance(scene.at(player)) < 5.0);
    let monster = scene.monster(44.0, 0.0);
    scene.tell(Order::set_target(player, monster));
    scene.run_until(30.0, |scene| scene.lost(monster) > 0.0);
}

#[test]
fn skill_cooldowns_carry_their_remainders() {
    for (cooldown, casts) in [(0.6, 101), (1.1, 55)] {
        let mut scene =
            zone(&format!(r#"(name: "jab", cooldown: {cooldown}, effects: Damage(1))"#), r#"skills: ["jab"]"#);
        scene.monster(0.0, 0.0);
        scene.player(1.0, 0.0);
        scene.run_to(60.0);
        assert_eq!(scene.count::<SkillUsed>(), casts);
    }
}

#[test]
fn a_skill_with_no_effects_fires_for_the_game_to_carry_out() {
    let mut scene = with_tables(
        r#"skills: [(name: "grab", cooldown: 2, effects: []), (name: "roar", range: 0, cooldown: 9, effects: [])],
        monsters: [(id: 1, name: "m", skills: ["grab", "roar"])]"#,
    );
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.run_to(2.5);
    let used: Vec<_> = scene.events::<SkillUsed>().iter().map(|used| (used.skill.to_string(), used.target)).collect();
    assert_eq!(used, [("grab".into(), player), ("roar".into(), monster), ("grab".into(), player)]);
}

#[test]
fn the_default_caps_of_one_skill_add_up() {
    let mut scene = with_tables(
        r#"skills: [(name: "call", effects: [Summon(monster: "a", count: 2), Summon(monster: "b", count: 2)])],
        monsters: [(id: 1, name: "m", skills: "call"), (id: 2, name: "a"), (id: 3, name: "b")]"#,
    );
    let _ = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.run_to(5.0);
    assert_eq!((scene.living("a").len(), scene.living("b").len()), (2, 2));
}
