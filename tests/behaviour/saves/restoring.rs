//! Who gets which entity, changed tables and maps, and saves that are refused.

use crate::scene::*;

const ZONE: &str = r#"
    effects: [(name: "rot", duration: 30, damage: 1), (name: "rage", bonuses: {"ap": 5})],
    skills: [(name: "bolt", range: 9, cast_time: 3, effects: Apply("rot")), (name: "call", effects: Summon(monster: "imp"))],
    monsters: [
        (id: 1, name: "m", skills: ["bolt"], talents: ["rage"], rules: [
            (list: [(on: Spawn, do: Emit("born"))]),
            (list: [(once: true, do: [Emit("roar"), Use("call")])]),
        ]),
        (id: 2, name: "imp", attrs: {"ap": 0}),
    ]"#;

struct Fight {
    scene: Scene,
    player: Entity,
    snapshot: Snapshot,
}

/// A monster at half health, in the middle of a cast, with a summon.
fn fight() -> Fight {
    let mut scene = with_tables(ZONE).on(field(|x, _| x == 15));
    let (monster, player) = (scene.monster(0.0, 0.0), scene.player(5.0, 0.0));
    scene.hit(monster, player, 50.0);
    scene.tell(Order::add_effect(player, "rot").by(monster));
    scene.set_cell(15.0, 0.0, Cell::Free);
    scene.steps(2);
    Fight { snapshot: Snapshot::take(scene.world()).unwrap(), scene, player }
}

fn restored_under(sections: &str) -> Scene {
    let mut scene = with_tables(sections).on(field(|x, _| x == 15));
    fight().snapshot.restore(scene.world(), []).unwrap();
    scene
}

#[test]
fn new_entities_are_announced_and_nothing_happens_twice() {
    let mut scene = restored_under(ZONE);
    let spawned: Vec<_> =
        scene.events::<Spawned>().iter().map(|new| (new.unit.name().to_owned(), new.restored)).collect();
    assert_eq!(spawned, ["m", "player", "imp"].map(|name| (name.to_owned(), true)));
    scene.steps(10);
    assert_eq!((scene.count::<Emitted>(), scene.living("imp").len(), scene.count::<SkillUsed>() > 0), (0, 1, true));
}

#[test]
fn the_games_own_entity_is_kept_and_a_player_that_is_not_in_the_save_joins_afresh() {
    let Fight { mut scene, player, snapshot } = fight();
    let (id, old_monster, newcomer) = (scene.get::<Unit>(player).id(), scene.living("m")[0], scene.player(-9.0, 0.0));
    let (hp, announced) = (scene.hp(player), scene.count::<Spawned>());
    scene.teleport(player, 1.0, 1.0);
    scene.steps(9);

    let restored = snapshot.restore(scene.world(), [(id, player)]).unwrap();
    assert_eq!((restored.entity(id), scene.hp(player), scene.drawn(player)), (Some(player), hp, vec2(5.0, 0.0)));
    let monster = scene.living("m")[0];
    assert_eq!((scene.exists(old_monster), scene.target(monster)), (false, Some(player)));
    assert_eq!((scene.count::<Spawned>() - announced, scene.get::<Unit>(newcomer).id().get()), (2, 4));
}

#[test]
fn a_unit_is_where_it_was_whatever_parent_its_entity_now_has() {
    let mut scene = with_monster("");
    let raft = scene.world().spawn(Transform::from_xyz(10.0, 0.0, 0.0)).id();
    let rider = scene.spawn((Monster::new("m"), ChildOf(raft)), 1.0, 0.0);
    scene.step();
    let (id, snapshot) = (scene.get::<Unit>(rider).id(), Snapshot::take(scene.world()).unwrap());

    let alone = snapshot.restore(scene.world(), []).unwrap().entity(id).unwrap();
    assert_eq!(scene.drawn(alone), vec2(11.0, 0.0));
    let cart = scene.world().spawn(Transform::from_xyz(0.0, 4.0, 0.0)).id();
    let seat = scene.spawn(ChildOf(cart), 0.0, 0.0);
    snapshot.restore(scene.world(), [(id, seat)]).unwrap();
    scene.step();
    assert_eq!((scene.drawn(seat), scene.at(seat)), (vec2(11.0, -4.0), vec2(11.0, 0.0)));
}

#[test]
fn an_observer_can_save_on_one_death_and_load_on_another() {
    #[derive(Resource)]
    struct Checkpoint(Snapshot);

    let mut scene = with_monster(r#"attrs: {"ap": 50}"#);
    let (monster, first) = (scene.monster(0.0, 0.0), scene.spawn(Player::new(), 1.0, 0.0));
    scene.spawn(Player::new(), -1.2, 0.0);
    let ids: Vec<_> = scene.units().into_iter().map(|unit| (scene.get::<Unit>(unit).id(), unit)).collect();
    scene.app.add_observer(move |died: On<Died>, mut commands: Commands| {
        let (saves, ids) = (died.entity == first, ids.clone());
        commands.queue(move |world: &mut World| -> Result {
            if saves {
                let snapshot = Snapshot::take(world)?;
                world.insert_resource(Checkpoint(snapshot));
            } else {
                world.resource::<Checkpoint>().0.clone().restore(world, ids)?;
            }
            Ok(())
        });
    });
    scene.steps(15);
    assert_eq!(scene.times(|_: &Died| true), [1.0, 3.0, 3.0, 3.0]);
    assert_eq!((scene.now(), scene.state(first), scene.fights(monster)), (1.5, LifeState::Dead, true));
}

#[test]
fn a_save_from_an_observer_keeps_the_events_that_were_still_to_come() {
    #[derive(Resource)]
    struct Checkpoint(Snapshot);

    let mut scene = with_monster("");
    (0..3).for_each(|place| _ = scene.monster(1.0, place as f32 * 0.1));
    scene.player(0.0, 0.0);
    scene.app.add_observer(|_: On<Damaged>, mut commands: Commands| {
        commands.queue(|world: &mut World| {
            if !world.contains_resource::<Checkpoint>() {
                let snapshot = Snapshot::take(world).unwrap();
                world.insert_resource(Checkpoint(snapshot));
            }
        });
    });
    scene.step();
    let mut loaded = with_monster("");
    scene.world().resource::<Checkpoint>().0.restore(loaded.world(), []).unwrap();
    assert_eq!((scene.count::<Damaged>(), loaded.count::<Damaged>(), loaded.now()), (3, 2, scene.now()));
    assert!(loaded.events::<Damaged>().iter().all(|hit| hit.entity == loaded.units()[3]));
}

#[test]
fn a_rider_outlives_the_mount_that_a_restore_despawns() {
    let mut scene = with_monster("");
    let mount = scene.monster(30.0, 0.0);
    let rider = scene.spawn((Player::new(), ChildOf(mount)), 0.0, 1.0);
    scene.step();
    let id = scene.get::<Unit>(rider).id();
    Snapshot::take(scene.world()).unwrap().restore(scene.world(), [(id, rider)]).unwrap();
    assert_eq!((scene.exists(mount), scene.get::<Unit>(rider).id(), scene.drawn(rider)), (false, id, vec2(30.0, 1.0)));
}

#[test]
fn a_patch_changes_a_save_as_a_hot_reload_would() {
    let patched = ZONE
        .replace(r#"id: 1, name: "m","#, r#"id: 7, name: "m", attrs: {"hp_max": 400},"#)
        .replace(r#"(once: true"#, r#"(once: true, do: Emit("new")), (once: true"#)
        .replace("damage: 1)", "damage: 3)");
    let mut scene = restored_under(&format!(r#"attributes: {{"luck": (default: 2)}}, {patched}"#));
    let (monster, player) = (scene.living("m")[0], scene.living("player")[0]);
    assert_eq!((scene.hp(monster), scene.attr(monster, "luck"), scene.attr(monster, "ap")), (200.0, 2.0, 15.0));
    scene.steps(2);
    assert_eq!(scene.events::<Emitted>().iter().map(|event| &*event.name).collect::<Vec<_>>(), ["new"]);
    assert!(scene.events::<Damaged>().iter().any(|hit| (hit.entity, hit.amount) == (player, 3.0)));
    assert_eq!(scene.count::<Fault>(), 0);
}

#[test]
fn what_a_patch_has_removed_ends_with_an_event_and_a_lost_monster_keeps_its_numbers() {
    let mut scene = restored_under(r#"monsters: [(id: 2, name: "imp")]"#);
    let monster = scene.living("m")[0];
    let ended: Vec<_> =
        scene.events::<EffectChanged>().iter().map(|event| (event.effect.to_string(), event.stacks)).collect();
    assert_eq!(ended, [("rage".into(), 0), ("rot".into(), 0)]);
    assert_eq!(scene.events::<Interrupted>()[0].reason, Reason::SkillGone);
    assert_eq!(scene.events::<Fault>()[0].message, "the tables have no monster `m`");
    scene.steps(6);
    assert_eq!((scene.hp(monster), scene.victims(monster).is_empty()), (50.0, false));
}

#[test]
fn doors_are_restored_and_a_patched_map_keeps_its_patches() {
    let cell = |scene: &Scene, x, y| {
        let map = scene.app.world().resource::<Map>();
        map.get(map.cell_at(vec2(x, y)))
    };
    let mut scene = with_tables(ZONE).on(field(|x, y| x == 15 || (x, y) == (0, 0)));
    scene.set_cell(15.0, 5.0, Cell::Free);
    fight().snapshot.restore(scene.world(), []).unwrap();
    assert_eq!(
        [(15.0, 0.0), (15.0, 5.0), (0.0, 0.0)].map(|(x, y)| cell(&scene, x, y)),
        [Cell::Free, Cell::Wall, Cell::Wall]
    );
    scene.step();
    let monster = scene.living("m")[0];
    scene.assert_clear(monster);
}

/// Gives edited bytes the checksum that they now need.
fn resealed(mut bytes: Vec<u8>) -> Vec<u8> {
    let checksum = crc32fast::hash(&bytes[12..]);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

#[test]
fn bad_bytes_of_either_format_are_refused_with_their_cause() {
    for bytes in [fight().snapshot.to_bytes(), include_bytes!("format_1/keep.save").to_vec()] {
        for length in 0..bytes.len() {
            assert_eq!(Snapshot::from_bytes(&bytes[..length]), Err(SaveError::Cut));
        }
        for index in 24..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[index] ^= 4;
            assert_eq!(Snapshot::from_bytes(&damaged), Err(SaveError::Damaged("its checksum does not match")));
        }
        assert_eq!(Snapshot::from_bytes(b"\x89PNG\r\n"), Err(SaveError::Foreign));
        let mut newer = bytes;
        newer[20] = 9;
        assert_eq!(Snapshot::from_bytes(&resealed(newer)), Err(SaveError::Newer(9)));
    }
}

#[test]
fn a_restore_that_cannot_be_done_changes_nothing() {
    let Fight { mut scene, player, snapshot } = fight();
    scene.steps(3);
    let (id, gone) = (scene.get::<Unit>(player).id(), scene.world().spawn_empty().id());
    scene.world().despawn(gone);
    let (stranger, other, spare) = (UnitId::from_bits(99), UnitId::from_bits(1), scene.world().spawn_empty().id());
    let before = Snapshot::take(scene.world());
    for (entities, error) in [
        ([(id, player), (stranger, spare)], SaveError::UnknownUnit(stranger)),
        ([(id, player), (other, gone)], SaveError::BadEntity(gone)),
        ([(id, player), (other, player)], SaveError::BadEntity(player)),
    ] {
        assert_eq!(snapshot.restore(scene.world(), entities).unwrap_err(), error);
        assert_eq!(Snapshot::take(scene.world()), before);
    }
    assert_eq!(snapshot.restore(with_tables(ZONE).world(), []).unwrap_err(), SaveError::NoMap);
    assert_eq!(snapshot.restore(with_plugin(MonsterAiPlugin::default()).world(), []).unwrap_err(), SaveError::NoTables);
    assert_eq!(Snapshot::take(&mut World::new()), Err(SaveError::NoTables));

    let inside = |world: &mut World| assert_eq!(Snapshot::take(world), Err(SaveError::InsideStep));
    scene.app.add_systems(MonsterAiStep, inside).step_monster_ai();
}

#[test]
fn a_player_that_an_observer_despawns_during_a_restore_has_left_the_zone() {
    let Fight { mut scene, player, snapshot } = fight();
    let id = scene.get::<Unit>(player).id();
    scene.app.add_observer(move |_: On<Remove<Monster>>, mut commands: Commands| commands.entity(player).try_despawn());
    snapshot.restore(scene.world(), [(id, player)]).unwrap();
    assert_eq!(scene.world().resource::<Roster>().entity(id), None);
    scene.steps(2);
    let world = scene.world();
    let targets: Vec<_> = world.query::<&CombatState>().iter(world).map(CombatState::target).collect();
    assert!(!targets.is_empty() && !targets.contains(&Some(player)));
}

#[test]
fn a_player_who_came_after_the_save_joins_the_restored_zone_even_from_a_monsters_back() {
    let mut scene = with_monster("");
    let mount = scene.monster(0.0, 0.0);
    let snapshot = Snapshot::take(scene.world()).unwrap();
    let player = scene.spawn((Player::new(), ChildOf(mount)), 1.0, 0.0);
    scene.world().flush();
    snapshot.restore(scene.world(), []).unwrap();
    scene.step();
    assert_eq!(scene.lost(player), 10.0);
}

#[test]
fn an_aura_catches_a_monster_that_comes_again_after_a_load() {
    let mut scene = with_tables(
        r#"effects: [(name: "brave", bonuses: {"ap": 1}), (name: "flag", aura: (radius: 5, on: Allies, effect: "brave"))],
        monsters: [(id: 1, name: "m")]"#,
    );
    let bearer = scene.monster(0.0, 0.0);
    scene.tell(Order::add_effect(bearer, "flag"));
    scene.step();
    let snapshot = Snapshot::take(scene.world()).unwrap();
    for _ in 0..2 {
        let newcomer = scene.monster(2.0, 0.0);
        scene.step();
        assert!(scene.get::<MonAttrs>(newcomer).has_effect("brave"));
        snapshot.restore(scene.world(), []).unwrap();
    }
}

#[test]
fn a_talent_keeps_the_stacks_that_the_game_has_added() {
    let zone = r#"
        effects: [(name: "rage", stacking: Stack(5), bonuses: {"ap": 10})],
        monsters: [(id: 1, name: "m", attrs: {"ap": 1}, talents: ["rage"])]"#;
    let mut scene = with_tables(zone);
    let monster = scene.monster(0.0, 0.0);
    scene.step();
    (0..2).for_each(|_| scene.tell(Order::add_lasting_effect(monster, "rage")));
    let snapshot = Snapshot::take(scene.world()).unwrap();

    scene.world().insert_resource(tables(zone));
    scene.step();
    assert_eq!(scene.attr(monster, "ap"), 31.0, "after a reload");

    let mut scene = with_tables(zone);
    snapshot.restore(scene.world(), []).unwrap();
    let monster = scene.living("m")[0];
    assert_eq!(scene.attr(monster, "ap"), 31.0, "after a restore");
}
