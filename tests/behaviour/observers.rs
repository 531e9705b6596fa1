//! What a game does from inside its observers, its custom actions and its systems of the step.

use std::panic::{AssertUnwindSafe, catch_unwind};

use bevy_ecs::error::{FallbackErrorHandler, ignore};

use crate::scene::*;

#[track_caller]
fn assert_chain_was_cut(scene: &Scene) {
    assert!(matches!(&scene.events::<Fault>()[..], [only] if only.message.contains("chain is cut")));
}

#[test]
fn thorns_against_thorns_end_with_a_fault_and_the_fight_goes_on() {
    let mut scene = with_monster("");
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    let thorns = scene.world().add_observer(|hit: On<Damaged>, mut commands: Commands| {
        commands.trigger(Hit::new(hit.by.unwrap(), 0.3 * hit.amount).by(hit.entity));
    });
    let thorns = thorns.id();
    scene.step();
    assert_chain_was_cut(&scene);
    assert!((scene.lost(monster) - 3.0 / 0.91).abs() < 1e-9);
    scene.world().despawn(thorns);
    scene.run_to(1.0);
    assert_eq!(scene.victims(monster), [player; 2]);
}

#[test]
fn reviving_the_dead_and_killing_the_healed_ends_with_a_fault() {
    let mut scene = with_monster("");
    let monster = scene.monster(0.0, 0.0);
    scene.app.add_observer(|died: On<Died>, mut commands: Commands| commands.trigger(Order::revive(died.entity)));
    scene.app.add_observer(|healed: On<Healed>, mut commands: Commands| commands.trigger(Order::kill(healed.entity)));
    scene.tell(Order::kill(monster));
    scene.step();
    assert_chain_was_cut(&scene);
}

#[test]
fn a_chain_of_twenty_thousand_deaths_runs_to_its_end() {
    let mut scene = with_monster("");
    let mut chain: Vec<_> = (0..20_000).map(|index| scene.monster(index as f32, 0.0)).collect();
    let first = chain.remove(0);
    scene.app.add_observer(move |_: On<Died>, mut commands: Commands| {
        chain.pop().into_iter().for_each(|next| commands.trigger(Hit::new(next, 500.0)));
    });
    scene.tell(Order::kill(first));
    assert_eq!((scene.count::<Died>(), scene.count::<Fault>()), (20_000, 0));
}

#[test]
fn the_monsters_go_on_after_an_observer_panics() {
    fn panics_once<E: Event>() {
        let mut scene = with_monster("");
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
        scene.app.insert_resource(FallbackErrorHandler(ignore));
        scene.app.add_observer(|_: On<E>, mut has_panicked: Local<bool>| {
            assert!(std::mem::replace(&mut *has_panicked, true), "a bug in the game");
        });
        _ = catch_unwind(AssertUnwindSafe(|| scene.start_frames()));
        (0..8).for_each(|_| scene.frame(500));
        assert!(scene.now() >= 4.0 && scene.victims(monster).len() >= 4 && scene.lost(player) >= 40.0);
    }
    panics_once::<Spawned>();
    panics_once::<Attacked>();
}

#[test]
fn what_is_added_on_spawned_holds_before_the_monster_acts() {
    #[derive(Resource, Default)]
    struct Shots(usize);
    let mut scene = with_tables(
        r#"skills: [(name: "call", cooldown: 99, effects: Summon(monster: "m"))],
        monsters: [(id: 1, name: "m", attack_range: 5), (id: 2, name: "master", attack_range: 5, skills: "call")],
        spawn_points: [(monster: "master", at: (0, 1))], waves: [(start: 1, monster: "m", at: (0, 2))]"#,
    );
    scene.app.init_resource::<Shots>().add_observer(|spawned: On<Spawned>, mut commands: Commands| {
        let count = |_: On<Attacked>, mut shots: ResMut<Shots>| shots.0 += 1;
        commands.entity(spawned.entity).insert(GameHits).observe(count);
    });
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    scene.run_to(3.0);
    assert!(scene.units().iter().all(|&unit| unit == player || !scene.victims(unit).is_empty()));
    assert_eq!((scene.units().len(), scene.lost(player)), (5, 0.0));
    assert_eq!(scene.count::<Attacked>(), scene.world().resource::<Shots>().0);
}

#[test]
fn an_order_from_inside_the_step_fires_no_event_until_the_step_is_whole() {
    #[derive(Resource, Default)]
    struct Story(Vec<&'static str>);
    let mut scene = with_monster(r#"rules: [(list: [(do: Custom("zap"))])]"#);
    let (_, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
    let zap = move |_: In<RuleInput>, mut commands: Commands| commands.trigger(Hit::new(player, 1.0));
    let sting = move |mut commands: Commands| commands.trigger(Hit::new(player, 2.0));
    let last_stage = |mut story: ResMut<Story>| story.0.push("last stage");
    scene.app.init_resource::<Story>().add_monster_action("zap", zap);
    scene.app.add_systems(MonsterAiStep, sting.after(MonsterAiSet::Act).before(MonsterAiSet::Steer));
    scene.app.add_systems(MonsterAiStep, last_stage.after(MonsterAiSet::Death));
    scene.app.add_observer(|_: On<Damaged>, mut story: ResMut<Story>| story.0.push("damaged"));
    scene.app.add_observer(|_: On<Attacked>, mut story: ResMut<Story>| story.0.push("attacked"));
    scene.step();
    assert_eq!(scene.world().resource::<Story>().0, ["last stage", "damaged", "attacked", "damaged", "damaged"]);
    assert_eq!(scene.lost(player), 13.0);
}

#[test]
fn an_observer_that_is_put_on_a_new_summon_hears_its_first_events() {
    #[derive(Resource, Default)]
    struct Targets(usize);
    let mut app = bevy_app::App::new();
    let tables = tables(
        r#"monsters: [(id: 1, name: "m"), (id: 2, name: "slime", rules: [(list: [(on: Death, do: Summon(monster: "m"))])])]"#,
    );
    app.add_plugins(MonsterAiPlugin::new(tables)).init_resource::<Targets>();
    let [slime, player] =
        [app.world_mut().spawn(Monster::new("slime")).id(), app.world_mut().spawn(Player::default()).id()];
    app.step_monster_ai();
    app.add_observer(|spawned: On<Spawned>, mut commands: Commands| {
        commands.entity(spawned.entity).observe(|_: On<TargetChanged>, mut targets: ResMut<Targets>| targets.0 += 1);
    });
    app.world_mut().trigger(Hit::new(slime, 500.0).by(player));
    (0..3).for_each(|_| app.step_monster_ai());
    assert_eq!(app.world().resource::<Targets>().0, 1);
}
