use std::time::Duration;

use bevy_ecs::entity_disabling::Disabled;

use crate::scene::*;

#[test]
fn level_and_rank_scale_health_power_and_defence_only() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 40, "ap": 4, "def": 2, "map": 7}"#);
    let elite = scene.spawn(Monster::new(1).level(3).rank(Rank::Elite), 0.0, 0.0);
    assert_eq!(["hp_max", "ap", "def", "map"].map(|name| scene.attr(elite, name)), [360.0, 18.0, 9.0, 7.0]);
    assert_eq!(scene.hp(elite), 360.0);
}

#[test]
fn a_spawn_is_announced_with_what_its_visuals_need() {
    let mut scene =
        with_monster(r#"prefab: "wolf.glb", scale: 1.5, collision_group: 4, radius: 0.7, profession: Mage"#);
    let monster = scene.spawn(Monster::new("m").level(2), 3.0, 4.0);
    scene.steps(2);
    let [spawned] = &scene.events::<Spawned>()[..] else { panic!("it is announced once") };
    let unit = &spawned.unit;
    assert_eq!((spawned.entity, spawned.position, unit.level().get()), (monster, vec2(3.0, 4.0), 2));
    assert_eq!(
        (unit.prefab(), unit.prefab_scale(), unit.collision_group(), unit.radius()),
        (Some("wolf.glb"), 1.5, 4, 0.7)
    );
    assert_eq!((unit.profession(), unit.attack_range()), (Profession::Mage, 6.0));
}

#[test]
fn a_spawn_that_cannot_be_built_is_reported() {
    let mut scene = with_monster("");
    let wrong = [Monster::new("ghost"), Monster::new("m").level(0), Monster::new("m").rank(Rank::named("King"))];
    let wrong = wrong.map(|monster| scene.spawn(monster, 0.0, 0.0));
    scene.steps(3);
    let faults = scene.events::<Fault>();
    assert_eq!(faults.iter().map(|fault| fault.entity).collect::<Vec<_>>(), wrong.map(Some));
    for (fault, cause) in faults.iter().zip(["`ghost`", "level 0", "`King`"]) {
        assert!(fault.message.contains(cause), "{}", fault.message);
    }
}

#[test]
fn a_spawn_inside_a_wall_moves_to_the_nearest_free_cell() {
    let mut scene = with_monster("").on(field(|x, _| x <= 0));
    let monster = scene.monster(0.5, 0.5);
    scene.step();
    assert!(scene.at(monster).distance(vec2(1.5, 0.5)) < 0.11);
    assert_eq!((scene.drawn(monster), scene.get::<BattleMove>(monster).home()), (scene.at(monster), scene.at(monster)));
}

#[test]
fn spawns_and_hits_wait_for_the_tables() {
    let mut scene = with_plugin(MonsterAiPlugin::default());
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.hit(monster, player, 30.0);
    scene.steps(3);
    assert_eq!((scene.now(), scene.count::<Spawned>()), (0.0, 0));
    scene.app.insert_resource(tables(r#"monsters: [(id: 1, name: "m", aggressive: false)]"#));
    scene.step();
    assert_eq!((scene.hp(monster), scene.target(monster)), (70.0, Some(player)));
}

#[test]
fn a_transform_inserted_after_the_monster_is_its_home() {
    let mut scene = with_monster("");
    let monster = scene.world().spawn(Monster::new("m")).insert(Transform::from_xyz(7.0, 1.0, 0.0)).id();
    scene.step();
    assert_eq!(scene.get::<BattleMove>(monster).home(), vec2(7.0, 1.0));
}

#[test]
fn death_fires_at_once_and_names_every_attacker() {
    let mut scene = with_monster("aggressive: false");
    let (monster, p, q) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(0.0, 1.0));
    scene.hit(monster, p, 70.0);
    scene.steps(6);
    scene.hit(monster, q, 40.0);
    let [died] = &scene.events::<Died>()[..] else { panic!("it dies once") };
    let damage: Vec<_> = died.attackers.iter().map(|line| (line.entity(), line.total_damage())).collect();
    assert_eq!((died.killer, damage), (Some(q), vec![(p, 70.0), (q, 40.0)]));
    assert_eq!((died.unit.name(), died.position), ("m", scene.at(monster)));
    assert_eq!((scene.state(monster), scene.hp(monster)), (LifeState::Dead, 0.0));
    assert_eq!(scene.get::<CombatState>(monster).since().get(), 6);
}

#[test]
fn a_corpse_goes_after_its_time_unless_the_game_keeps_it() {
    let mut scene = with_monster("").set(|settings| settings.corpse_time = Duration::from_secs(2));
    let (plain, kept) = (scene.monster(0.0, 0.0), scene.spawn((Monster::new("m"), KeepCorpse), 2.0, 0.0));
    scene.tell(Order::kill(plain));
    scene.tell(Order::kill(kept));
    assert_eq!(scene.run_until(9.0, |scene| !scene.exists(plain)), 2.0);
    scene.steps(20);
    assert_eq!(scene.state(kept), LifeState::Dead);
}

#[test]
fn taking_the_ai_off_a_corpse_leaves_the_entity_alone() {
    let mut scene = with_monster("");
    let monster = scene.monster(0.0, 0.0);
    scene.tell(Order::kill(monster));
    scene.world().entity_mut(monster).remove::<Monster>();
    scene.steps(20);
    assert!(scene.exists(monster));
    assert!(!scene.world().entity(monster).contains::<MonAttrs>());
    assert_eq!(scene.count::<Fault>(), 0);
}

#[test]
fn a_unit_that_loses_any_part_or_is_disabled_leaves_the_fight() {
    let removals: [fn(&mut EntityWorldMut); 4] = [
        |player| _ = player.remove::<Faction>(),
        |player| _ = player.remove::<CombatState>(),
        |player| _ = player.remove::<Transform>(),
        |player| _ = player.insert(Disabled),
    ];
    for remove in removals {
        let mut scene = with_monster("");
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
        scene.step();
        remove(&mut scene.world().entity_mut(player));
        scene.steps(4);
        assert_eq!((scene.target(monster), scene.count::<Attacked>()), (None, 1));
    }
}

#[test]
fn a_unit_that_is_enabled_again_is_fought_again() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.spawn((Player::new(), Disabled), 1.0, 0.0));
    scene.steps(3);
    assert_eq!(scene.target(monster), None);
    scene.world().entity_mut(player).remove::<Disabled>();
    scene.step();
    assert_eq!(scene.target(monster), Some(player));
}

#[test]
fn despawning_any_unit_between_any_two_sets_is_harmless() {
    use MonsterAiSet::*;
    let sets = [Sense, Spawn, CombatState, CallRespond, TargetSelect, Act, Steer, Death];
    for (index, victim, step) in
        (0..8).flat_map(|set| (0..4).flat_map(move |unit| [2, 4].map(|step| (set, unit, step))))
    {
        let mut scene = with_tables(
            r#"skills: [(name: "call", cast_time: 1, effects: Summon(monster: "imp", cap: 2))],
            monsters: [(id: 1, name: "m", ai: [100, 110], skills: ["call"]), (id: 2, name: "imp")]"#,
        )
        .on(field(|x, y| x == 2 && y.abs() < 2));
        let units = [scene.monster(0.0, 0.0), scene.monster(0.0, 3.0), scene.player(5.0, 0.0), scene.player(1.0, 5.0)];
        let despawn = move |clock: Res<MonsterAiClock>, mut commands: Commands| {
            if clock.step().get() == step {
                commands.entity(units[victim]).despawn();
            }
        };
        let despawn = despawn.after(sets[index]);
        scene.app.add_systems(
            MonsterAiStep,
            match sets.get(index + 1) {
                Some(&next) => despawn.before(next),
                None => despawn,
            },
        );
        scene.hit(units[0], units[2], 5.0);
        scene.steps(8);
        assert!(!scene.exists(units[victim]));
        assert_eq!(scene.count::<Fault>(), 0);
        let mut fighters = scene.world().query::<&bevy_monster_ai::CombatState>();
        assert!(fighters.iter(scene.app.world()).all(|combat| combat.target() != Some(units[victim])));
    }
}

#[test]
fn factions_decide_who_fights_and_a_unit_can_change_sides() {
    let mut scene = with_tables(r#"factions: {"deer": []}, monsters: [(id: 1, name: "m", move_speed: 0)]"#);
    let (monster, deer) = (scene.monster(0.0, 0.0), scene.spawn(Faction::named("deer"), 1.0, 0.0));
    scene.steps(4);
    assert_eq!(scene.target(monster), None);
    scene.world().entity_mut(deer).insert(Faction::HEROES);
    scene.step();
    assert_eq!(scene.target(monster), Some(deer));
    scene.world().entity_mut(monster).insert(Faction::HEROES);
    scene.step();
    assert_eq!(scene.target(monster), None);
}

#[test]
fn new_tables_reach_live_monsters_who_keep_their_health_fraction() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 100}, view_range: 2"#);
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(6.0, 0.0));
    scene.tell(Hit::new(monster, 25.0));
    scene.steps(8);
    scene.app.insert_resource(tables(r#"monsters: [(id: 1, name: "m", attrs: {"hp_max": 400}, ai: [100])]"#));
    scene.step();
    assert_eq!((scene.hp(monster), scene.target(monster)), (300.0, Some(player)));
    assert_eq!(scene.get::<AiSlots>(monster).iter().collect::<Vec<_>>(), [Slot::Call(0)]);
}

#[test]
fn a_nan_position_or_damage_is_reported_and_ignored() {
    let mut scene = with_monster("");
    let (monster, lost) = (scene.monster(1.0, 2.0), scene.monster(f32::NAN, 0.0));
    scene.step();
    scene.teleport(monster, f32::NAN, 0.0);
    scene.tell(Hit::new(monster, f64::NAN));
    scene.tell(Order::heal(monster, -1.0));
    scene.tell(Order::move_to(monster, Vec2::INFINITY));
    scene.steps(3);
    assert_eq!((scene.count::<Fault>(), scene.hp(monster), scene.drawn(monster)), (5, 100.0, vec2(1.0, 2.0)));
    scene.teleport(lost, 5.0, 5.0);
    scene.step();
    assert_eq!(scene.events::<Spawned>()[1].position, vec2(5.0, 5.0));
}

#[test]
fn every_public_component_and_the_settings_are_reflected() {
    use std::any::TypeId;
    let mut scene = with_monster("");
    let monster = scene.spawn(
        (Monster::new("m"), Manual, GameHealth, GameHits, KeepCorpse, DesiredVelocity::default()),
        0.0,
        0.0,
    );
    let summon = scene.spawn(Monster::new("m").summoner(monster), 0.0, 0.0);
    let player = scene.player(0.0, 0.0);
    let world = scene.app.world();
    let registry = world.resource::<AppTypeRegistry>().read();
    let shown =
        |id, entity| registry.get_type_data::<ReflectComponent>(id).and_then(|data| data.reflect(world.entity(entity)));
    macro_rules! assert_shown {
        ($entity:ident: $($component:ty),*) => { $(assert!(shown(TypeId::of::<$component>(), $entity).is_some());)* };
    }
    assert_shown!(monster: BattleMove, MonAttrs, CombatState, AiSlots, CallBuffer, Unit, Monster, Faction);
    assert_shown!(monster: Manual, GameHealth, GameHits, KeepCorpse, DesiredVelocity);
    assert_shown!(summon: Summon);
    assert_shown!(player: Player);
    for resource in [TypeId::of::<MonsterAiSettings>(), TypeId::of::<MonsterAiClock>()] {
        assert!(registry.get_type_data::<ReflectResource>(resource).is_some());
    }
}

#[test]
fn a_pooled_unit_comes_back_where_the_game_has_moved_it() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(100.0, 0.0));
    scene.steps(2);
    scene.world().entity_mut(monster).insert(Disabled);
    scene.teleport(monster, 99.0, 0.0);
    scene.steps(4);
    scene.world().entity_mut(monster).remove::<Disabled>();
    scene.step();
    assert_eq!(scene.victims(monster), [player]);
}

#[test]
fn the_ai_comes_off_a_disabled_or_moving_entity_whole() {
    let mut scene = with_monster("");
    let monster = scene.spawn((Monster::new("m"), DesiredVelocity::default()), 0.0, 0.0);
    scene.player(5.0, 0.0);
    scene.step();
    scene.world().entity_mut(monster).insert(Disabled).remove::<Monster>().remove::<Disabled>();
    assert!(!scene.world().entity(monster).contains::<Unit>());
    assert_eq!(scene.get::<DesiredVelocity>(monster).get(), Vec2::ZERO);
}

#[test]
fn a_player_who_changes_gear_keeps_their_health_fraction_and_enemies() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.spawn(Player::new(), 1.0, 0.0));
    scene.step();
    scene.world().entity_mut(player).insert(Player::new().attr("hp_max", 200.0).attr("def", 100.0));
    scene.steps(2);
    assert_eq!((scene.hp(player), scene.times(|change: &TargetChanged| change.entity == monster)), (175.0, vec![0.0]));
}

#[test]
fn a_player_revived_this_frame_is_fought_for_what_they_do_next() {
    let mut scene = with_monster("aggressive: false");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.tell(Order::kill(player));
    scene.tell(Order::revive(player));
    scene.hit(monster, player, 1.0);
    scene.step();
    assert_eq!(scene.target(monster), Some(player));
}

#[test]
fn an_id_from_the_network_finds_its_unit_and_never_a_later_one() {
    let mut scene = with_monster("");
    let first = scene.monster(0.0, 0.0);
    let bits = scene.get::<Unit>(first).id().to_bits();
    let find = |scene: &Scene, bits| scene.app.world().resource::<Roster>().entity(UnitId::from_bits(bits));
    assert_eq!(find(&scene, bits), Some(first));
    scene.world().despawn(first);
    assert_eq!([bits, 0, 1, u64::MAX].map(|bits| find(&scene, bits)), [None; 4]);
    scene.monster(0.0, 0.0);
    assert_eq!(find(&scene, bits), None);
}

#[test]
fn a_revival_offers_full_health_once_to_a_game_that_keeps_it() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 40}"#);
    let monster = scene.spawn((Monster::new(1), GameHealth), 0.0, 0.0);
    scene.tell(Order::kill(monster));
    scene.tell(Order::revive(monster));
    scene.tell(Order::kill(monster));
    scene.tell(ResetZone::new());
    let heals: Vec<_> = scene.events::<Healed>().into_iter().map(|heal| (heal.amount, heal.cause)).collect();
    assert_eq!(heals, [(40.0, Some("revive".into())), (40.0, Some("reset".into()))]);
}

#[test]
fn new_tables_change_the_side_of_a_monster_that_is_on_its_entrys_and_announce_lost_effects() {
    let mut scene = with_tables(r#"effects: [(name: "old")], monsters: [(id: 1, name: "wolf", faction: "heroes")]"#);
    let plain = scene.spawn(Monster::new(1).effect("old"), 0.0, 0.0);
    let chosen = scene.spawn((Monster::new(1), Faction::named("owls")), 30.0, 0.0);
    let player = scene.player(3.0, 0.0);
    scene.step();
    scene.world().insert_resource(tables(r#"monsters: [(id: 1, name: "wolf")]"#));
    scene.step();
    assert_eq!([plain, chosen].map(|unit| scene.get::<Faction>(unit).name()), ["monsters", "owls"]);
    assert_eq!(scene.target(plain), Some(player));
    assert_eq!(scene.times(|lost: &EffectChanged| &*lost.effect == "old" && lost.stacks == 0).len(), 1);
}
