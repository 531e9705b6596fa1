use std::time::Duration;

use bevy_app::App;
use bevy_ecs::schedule::{LogLevel, ScheduleBuildSettings};
use bevy_time::{Fixed, Time, TimeUpdateStrategy};

use crate::scene::*;

/// A fight with chance rolls, calls, walls, skills, deaths and respawns, and a hit from the game before step 6.
fn brawl(scale: f32, plane: Plane) -> Scene {
    let rows = ["................", "......#.........", "......#.........", "......#...##....", "................"];
    let mut rows = rows.to_vec();
    if plane == Plane::Xz {
        rows.reverse();
    }
    let mut scene = with_tables(
        r#"effects: [(name: "daze", duration: 1, statuses: Stun)],
        skills: [(name: "bash", range: 2, cooldown: 4, cast_time: 0.5, area: (radius: 1.5), effects: [Damage(ap: 1), Apply("daze")])],
        monsters: [
            (id: 1, name: "m", ai: [100, 110], attrs: {"hp_max": 60, "ap": 4, "critical": 0.3, "dodge": 0.2}),
            (id: 2, name: "archer", profession: Remote, rules: [(list: [(on: Aggro, do: KeepDistance(3))])]),
            (id: 3, name: "hero", faction: "heroes", skills: ["bash"], attack_type: "threat", attrs: {"hp_max": 900, "burn_chance": 0.3}),
        ],
        spawn_points: [
            (monster: "m", count: 5, at: (3, 2), area: 2, wander: 2, respawn: (2, 5)),
            (monster: "archer", count: 2, at: (14, 2), area: 1, respawn: 4),
            (monster: "hero", count: 2, at: (9, 3), area: 1),
        ]"#,
    )
    .on(Map::from_rows(rows, plane).unwrap().placed(Vec2::ZERO, scale).unwrap())
    .set(|settings| (settings.scale, settings.plane) = (scale, plane));

    let report_a_hit = |clock: Res<MonsterAiClock>, units: Query<(Entity, &Unit)>, mut commands: Commands| {
        let unit = |id| units.iter().find(|(_, unit)| unit.id().get() == id).map(|(entity, _)| entity);
        if let (6, Some(victim), Some(hero)) = (clock.step().get(), unit(1), unit(8)) {
            commands.trigger(Hit::new(victim, 9.0).by(hero));
        }
    };
    let record = |units: Query<(&Unit, &BattleMove, &MonAttrs, &CombatState)>,
                  settings: Res<MonsterAiSettings>,
                  mut story: ResMut<Story>| {
        let mut lines: Vec<_> = units.iter().collect();
        lines.sort_by_key(|(unit, ..)| unit.id());
        let line = |(unit, movement, attrs, combat): (&Unit, &BattleMove, &MonAttrs, &CombatState)| {
            let target = combat.target().and_then(|target| units.get(target).ok()).map(|(unit, ..)| unit.id());
            format!(
                "{} {} {} {} {target:?}\n",
                unit.id(),
                movement.position() / settings.scale,
                attrs.hp(),
                combat.state()
            )
        };
        story.0.push(lines.into_iter().map(line).collect());
    };
    let systems = (report_a_hit.before(MonsterAiSet::Sense), record.after(MonsterAiSet::Death));
    scene.app.init_resource::<Story>().add_systems(MonsterAiStep, systems);
    scene
}

/// Every unit after every step.
#[derive(Resource, Default)]
struct Story(Vec<String>);

const STEPS: usize = 80;

fn story(mut scene: Scene, mut advance: impl FnMut(&mut Scene)) -> Vec<String> {
    while scene.world().resource::<Story>().0.len() < STEPS {
        advance(&mut scene);
    }
    assert!(scene.count::<Died>() > 3 && scene.count::<Answered>() > 0 && scene.count::<SkillUsed>() > 0);
    scene.world().resource::<Story>().0[..STEPS].to_vec()
}

fn by_hand() -> Vec<String> {
    story(brawl(1.0, Plane::Xy), Scene::step)
}

#[test]
fn frames_of_any_length_pause_and_double_speed_give_the_fight_that_stepping_by_hand_does() {
    let expected = by_hand();
    for (lengths, speed) in
        [(&[70][..], 1.0), (&[500], 1.0), (&[1700], 1.0), (&[0, 3, 1200, 260, 499], 1.0), (&[130], 2.0)]
    {
        let mut scene = brawl(1.0, Plane::Xy);
        scene.start_frames();
        scene.time().set_relative_speed(speed);
        let mut frame = 0;
        let actual = story(scene, |scene| {
            frame += 1;
            if frame % 11 < 2 {
                scene.time().pause()
            } else {
                scene.time().unpause()
            }
            scene.frame(lengths[frame % lengths.len()]);
        });
        assert_eq!(actual, expected, "frames of {lengths:?} ms at speed {speed}");
    }
}

#[test]
fn the_fight_is_the_same_on_xz_and_at_32_world_units_to_a_cell() {
    assert_eq!(story(brawl(1.0, Plane::Xz), Scene::step), by_hand());
    assert_eq!(story(brawl(32.0, Plane::Xy), Scene::step), by_hand());
}

#[test]
fn an_unrelated_component_on_half_the_units_changes_nothing() {
    #[derive(Component)]
    struct Hat;
    let mut scene = brawl(1.0, Plane::Xy);
    scene.app.add_observer(|spawned: On<Spawned>, mut commands: Commands| {
        if spawned.unit.id().get() % 2 == 1 {
            commands.entity(spawned.entity).insert(Hat);
        }
    });
    assert_eq!(story(scene, Scene::step), by_hand());
}

#[test]
fn another_seed_gives_another_fight() {
    assert_ne!(story(brawl(1.0, Plane::Xy).set(|settings| settings.seed = 1), Scene::step), by_hand());
}

#[test]
fn steps_follow_the_games_speed_and_catch_up_is_capped() {
    let mut scene = with_monster("");
    scene.start_frames();
    let fixed = scene.world().resource::<Time<Fixed>>().timestep();
    (0..10).for_each(|_| scene.frame(100));
    assert_eq!(scene.now(), 1.5);
    scene.time().set_relative_speed(2.0);
    (0..10).for_each(|_| scene.frame(100));
    assert_eq!(scene.now(), 3.5);
    scene.frame(30_000);
    scene.frame(1);
    assert_eq!(scene.now(), 5.5);
    assert_eq!(
        (scene.world().resource::<Time<Fixed>>().timestep(), fixed),
        (Time::<Fixed>::default().timestep(), fixed)
    );
}

#[test]
fn a_hit_at_every_frame_offset_of_a_step_counts_exactly_once() {
    for offset in 0..10 {
        let mut scene = with_monster("aggressive: false, move_speed: 0, ai: [100]");
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
        scene.start_frames();
        for frame in 0..40 {
            if frame == 10 + offset {
                scene.hit(monster, player, 7.0);
            }
            scene.frame(50);
        }
        let ledger: Vec<_> = scene.get::<CombatState>(monster).ledger().map(LedgerEntry::total_damage).collect();
        assert_eq!((scene.hp(monster), ledger, scene.count::<Called>()), (93.0, vec![7.0], 1));
        assert_eq!(scene.times(|_: &TargetChanged| true), [1.0]);
    }
}

#[test]
fn a_long_pause_emits_nothing_and_runs_no_timer() {
    let mut scene = with_monster("");
    let (monster, _) = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
    scene.start_frames();
    scene.frame(200);
    scene.time().pause();
    let before = (scene.now(), scene.drawn(monster), scene.count::<CombatChanged>());
    (0..100).for_each(|_| scene.frame(1000));
    assert_eq!((scene.now(), scene.drawn(monster), scene.count::<CombatChanged>()), before);
    scene.time().unpause();
    scene.frame(300);
    assert_eq!((scene.now(), scene.count::<Attacked>()), (1.0, 0));
}

#[test]
fn frames_drive_a_bare_app_that_has_no_time_plugin() {
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables(r#"monsters: [(id: 1, name: "m")]"#)));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_millis(250)));
    app.world_mut().spawn(Monster::new("m"));
    let player = app.world_mut().spawn(Player::new()).id();
    (0..5).for_each(|_| app.update());
    assert_eq!(app.world().get::<MonAttrs>(player).unwrap().hp(), 80.0);
}

#[test]
fn frames_run_no_step_when_the_game_steps_by_hand() {
    let mut scene = with_monster("").set(|settings| settings.step_on_frames = false);
    scene.start_frames();
    scene.frame(2000);
    scene.step();
    scene.frame(2000);
    assert_eq!(scene.now(), 0.5);
}

#[test]
fn settings_and_units_that_the_game_inserted_first_stand() {
    let (mut app, mut settings) = (App::new(), MonsterAiSettings::default());
    settings.step = Duration::from_millis(100);
    let monster = app.insert_resource(settings).world_mut().spawn(Monster::new("m")).id();
    app.add_plugins(MonsterAiPlugin::new(tables(r#"monsters: [(id: 1, name: "m")]"#))).step_monster_ai();
    assert_eq!(app.world().resource::<MonsterAiClock>().time(), Duration::from_millis(100));
    assert!(app.world().get::<MonAttrs>(monster).is_some());
}

#[test]
fn the_order_of_systems_is_never_ambiguous() {
    let mut scene = with_monster("");
    let settings = ScheduleBuildSettings { ambiguity_detection: LogLevel::Error, ..Default::default() };
    scene.world().schedule_scope(MonsterAiStep, |world, schedule| {
        schedule.set_build_settings(settings).initialize(world).unwrap();
        assert!(schedule.systems_len() > 8 && schedule.graph().conflicting_systems().is_empty());
    });
}

#[test]
fn a_game_can_turn_a_stage_off_and_supply_its_own() {
    let mut scene = with_monster("");
    let (monster, _near, far) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0), scene.player(5.0, 0.0));
    let choose = move |mut commands: Commands| commands.trigger(Order::set_target(monster, far));
    scene.app.configure_sets(MonsterAiStep, MonsterAiSet::TargetSelect.run_if(|| false));
    scene.app.add_systems(MonsterAiStep, choose.after(MonsterAiSet::CallRespond).before(MonsterAiSet::Act));
    scene.run_to(2.0);
    assert_eq!(scene.victims(monster), [far]);
}

#[test]
fn a_game_that_steers_for_itself_brings_its_monsters_home() {
    let mut scene = with_monster("");
    scene.app.configure_sets(MonsterAiStep, MonsterAiSet::Steer.run_if(|| false));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
    scene.step();
    scene.teleport(monster, 4.0, 0.0);
    scene.run_until(2.0, |scene| scene.lost(player) > 0.0);
    scene.world().despawn(player);
    scene.run_until(9.0, |scene| scene.state(monster) == LifeState::Back);
    scene.teleport(monster, 0.1, 0.0);
    scene.step();
    assert_eq!(scene.state(monster), LifeState::Normal);
}

#[test]
fn components_are_not_marked_changed_when_nothing_changes() {
    #[derive(Resource, Default)]
    struct Touched(Vec<Entity>);
    type Any = Or<(
        Changed<Transform>,
        Changed<BattleMove>,
        Changed<MonAttrs>,
        Changed<CombatState>,
        Changed<AiSlots>,
        Changed<CallBuffer>,
    )>;
    let mut scene = with_monster("ai: [100, 110]");
    let (_idle, _fighter, player) = (scene.monster(50.0, 0.0), scene.monster(0.0, 0.0), scene.player(3.0, 0.0));
    let note = |changed: Query<Entity, Any>, mut touched: ResMut<Touched>| touched.0.extend(changed.iter());
    scene.app.init_resource::<Touched>().add_systems(MonsterAiStep, note.after(MonsterAiSet::Death));
    scene.start_frames();
    (0..40).for_each(|_| scene.frame(100));
    scene.world().resource_mut::<Touched>().0.clear();
    (0..40).for_each(|_| scene.frame(100));
    let mut touched = std::mem::take(&mut scene.world().resource_mut::<Touched>().0);
    touched.dedup();
    assert_eq!(touched, [player], "only the one who is being hit");
}

#[test]
fn a_server_loop_misses_no_change_however_long_it_runs() {
    let mut scene = with_monster(r#"attrs: {"hp_max": 1e6}"#);
    let monster = scene.monster(0.0, 0.0);
    let mut changed = scene.world().query_filtered::<Entity, Changed<MonAttrs>>();
    for step in 0..2100 {
        scene.tell(Hit::new(monster, 1.0));
        scene.step();
        assert_eq!(changed.iter(scene.app.world()).count(), 1, "in step {step}");
        scene.world().clear_trackers();
    }
}

#[test]
fn slow_frames_lose_no_time_up_to_max_catch_up_and_beyond_it_say_so_once() {
    let mut scene = with_monster("");
    scene.start_frames();
    (0..120).for_each(|_| scene.frame(500));
    (0..30).for_each(|_| scene.frame(2000));
    scene.frame(9000);
    scene.frame(0);
    assert_eq!((scene.now(), scene.count::<Fault>()), (122.5, 0));
    (0..10).for_each(|_| scene.frame(3000));
    assert!(matches!(&scene.events::<Fault>()[..], [only] if only.message.contains("max_catch_up")));
}

#[test]
fn a_system_ordered_against_the_plugins_frame_sees_transforms_before_or_after_it() {
    #[derive(Resource, Default)]
    struct Seen(Vec<f32>);
    let look = || |at: Single<&Transform, With<Monster>>, mut seen: ResMut<Seen>| seen.0.push(at.translation.x);
    let mut scene = with_monster("move_speed: 4");
    let _ = (scene.monster(0.0, 0.0), scene.player(7.0, 0.0));
    scene.start_frames();
    let systems = (look().after(MonsterAiFrame), look().before(MonsterAiFrame));
    scene.app.init_resource::<Seen>().add_systems(bevy_app::RunFixedMainLoop, systems);
    scene.frame(250);
    assert_eq!(scene.world().resource::<Seen>().0, [0.0, 1.0]);
}
