//! What a game does to entities: it clones them, loads them from scenes, disables them and gives them parents.

use bevy_reflect::PartialReflect;
use glam::Vec3;

use crate::scene::*;

fn id(scene: &Scene, unit: Entity) -> UnitId {
    scene.get::<Unit>(unit).id()
}

#[test]
fn a_clone_is_a_new_unit_with_wounds_of_its_own() {
    let mut scene = with_monster("");
    let (player, bare) = (scene.player(30.0, 0.0), scene.spawn(Faction::HEROES, 60.0, 0.0));
    let monster = scene.monster(90.0, 0.0);
    scene.step();
    scene.tell(Hit::new(monster, 30.0));
    let copies = [player, bare, monster].map(|unit| scene.world().entity_mut(unit).clone_and_spawn());
    scene.teleport(copies[0], 1.0, 0.0);
    scene.teleport(copies[1], 1.0, 20.0);
    let biters = [scene.monster(0.0, 0.0), scene.monster(0.0, 20.0)];
    scene.step();

    assert_eq!(scene.units().len(), 8);
    assert!([player, bare, monster].iter().zip(copies).all(|(&unit, copy)| id(&scene, unit) != id(&scene, copy)));
    assert_eq!(biters.map(|biter| scene.victims(biter)), [[copies[0]], [copies[1]]]);
    assert_eq!([player, copies[0], monster, copies[2]].map(|unit| scene.lost(unit)), [0.0, 10.0, 30.0, 0.0]);
    assert_eq!(scene.count::<Fault>(), 0);
}

#[test]
fn units_that_a_scene_loads_are_built_afresh_from_what_they_asked_for() {
    let tables = r#"ranks: {Champion: {"hp_max": 7}}, monsters: [(id: 1, name: "m", view_range: 3)]"#;
    let mut editor = with_tables(tables);
    let champion = Monster::new("m").rank(Rank::named("Champion")).pack("gate");
    let originals = [
        editor.player(1.0, 0.0),
        editor.spawn(champion, 0.0, 0.0),
        editor.spawn(Monster::new("m").pack("gate"), 0.0, 9.0),
        editor.spawn(Monster::new("m").wander(4.0), 50.0, 0.0),
        editor.spawn(Monster::new("m").patrol([vec2(-50.0, 0.0), vec2(-50.0, 30.0)]), -50.0, 0.0),
    ];
    editor.step();

    let mut game = with_tables(tables);
    let resident = game.monster(0.0, 80.0);
    game.step();
    let [player, champion, mate, wanderer, patroller] = originals.map(|unit| game.load(editor.reflect(unit)));
    game.run_to(9.0);
    assert_ne!(id(&game, player), id(&game, resident));
    assert_eq!((game.target(champion), game.target(mate)), (Some(player), Some(player)));
    assert_eq!((game.attr(champion, "hp_max"), game.attr(player, "hp_max")), (700.0, 1e6));
    assert!(game.at(wanderer) != game.get::<BattleMove>(wanderer).home() && game.at(patroller).y > 10.0);
    assert_eq!(game.count::<Fault>(), 0);
}

#[test]
fn an_inspector_reads_the_components_that_a_scene_cannot_set() {
    let mut scene = with_monster("");
    let monster = scene.monster(0.0, 0.0);
    scene.step();
    let name = |part: &dyn PartialReflect| part.get_represented_type_info().unwrap().type_path_table().short_path();
    let names: Vec<_> = scene.reflect(monster).parts.iter().map(|part| name(&**part)).collect();
    assert!(["Monster", "Unit", "MonAttrs", "CombatState"].iter().all(|wanted| names.contains(wanted)), "{names:?}");
}

#[test]
fn a_games_own_disabling_component_works_as_disabled_does() {
    for registered_late in [false, true] {
        let mut scene = with_monster("");
        let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
        scene.steps(registered_late.into());
        scene.world().register_disabling_component::<Offstage>();
        scene.run_to(1.0);
        assert_eq!(scene.lost(player), 20.0);

        scene.world().entity_mut(player).insert(Offstage);
        scene.run_to(3.0);
        assert_eq!((scene.lost(player), scene.target(monster)), (20.0, None));
        scene.world().entity_mut(player).remove::<Offstage>();
        scene.run_until(5.0, |scene| scene.lost(player) > 20.0);

        let id = id(&scene, player);
        scene.world().entity_mut(player).insert(Offstage);
        scene.world().despawn(player);
        scene.run_to(12.0);
        assert_eq!(scene.world().resource::<Roster>().entity(id), None);
        scene.assert_reset(monster, Vec2::ZERO);
        assert_eq!(scene.count::<Fault>(), 0);
    }
}

#[test]
fn a_unit_that_loses_or_changes_its_parent_while_disabled_is_where_its_transform_says() {
    let mut scene = with_monster("");
    let (raft, other_raft) = (scene.spawn((), 100.0, 0.0), scene.spawn((), 0.0, 50.0));
    let riders = [1.0, 2.0].map(|x| scene.spawn((Monster::new("m"), ChildOf(raft)), x, 0.0));
    scene.step();
    assert_eq!(scene.at(riders[0]), vec2(101.0, 0.0));
    scene.world().entity_mut(riders[0]).insert(Disabled).remove::<ChildOf>();
    scene.world().entity_mut(riders[1]).insert(Disabled).insert(ChildOf(other_raft));
    scene.step();
    riders.into_iter().for_each(|rider| _ = scene.world().entity_mut(rider).remove::<Disabled>());
    scene.steps(4);
    assert_eq!(riders.map(|rider| scene.at(rider)), [vec2(1.0, 0.0), vec2(2.0, 50.0)]);
    assert_eq!(riders.map(|rider| scene.drawn(rider)), [vec2(1.0, 0.0), vec2(2.0, 0.0)]);
}

#[test]
fn a_parent_may_be_flat() {
    for (plane, scale) in [(Plane::Xy, Vec3::new(2.0, 2.0, 0.0)), (Plane::Xz, Vec3::new(2.0, 0.0, 2.0))] {
        let mut scene = with_monster("").set(|settings| settings.plane = plane);
        let layer = scene.world().spawn(Transform::from_scale(scale)).id();
        let (monster, player) = (scene.spawn((Monster::new("m"), ChildOf(layer)), 0.0, 0.0), scene.player(6.0, 0.0));
        scene.run_to(4.0);
        assert!(scene.lost(player) > 0.0 && scene.at(monster).x > 4.0);
        assert!((2.0 * scene.drawn(monster)).abs_diff_eq(scene.at(monster), 1e-4));
    }
}

#[test]
fn a_resource_that_the_game_removes_comes_back_with_a_fault() {
    fn without<R: Resource>(name: &str) {
        for by_frames in [false, true] {
            let mut scene = with_monster("");
            let (monster, player) = (scene.monster(0.0, 0.0), scene.player(1.0, 0.0));
            scene.start_frames();
            scene.world().remove_resource::<R>();
            scene.hit(monster, player, 5.0);
            let late = scene.world().spawn((Monster::new("m"), Transform::from_xyz(2.0, 0.0, 0.0))).id();
            (0..4).for_each(|_| if by_frames { scene.frame(500) } else { scene.step() });
            assert_eq!((scene.now(), scene.lost(monster), scene.lost(player)), (2.5, 5.0, 50.0), "{name}");
            assert_eq!(scene.target(late), Some(player));
            assert!(matches!(&scene.events::<Fault>()[..], [only] if only.message.contains(name)), "{name}");
        }
    }
    without::<MonsterAiSettings>("MonsterAiSettings");
    without::<DamageFormula>("DamageFormula");
    without::<MonsterAiClock>("MonsterAiClock");
    without::<Roster>("Roster");
}

#[test]
fn a_monster_that_is_handed_to_physics_in_mid_stride_stands_where_it_is_drawn() {
    let mut scene = with_monster("");
    let monster = scene.monster(0.0, 0.0);
    scene.player(7.0, 0.0);
    scene.start_frames();
    scene.frame(250);
    scene.world().entity_mut(monster).insert(DesiredVelocity::default());
    scene.frame(250);
    assert_eq!([scene.at(monster), scene.drawn(monster)], [vec2(0.75, 0.0); 2]);
}
