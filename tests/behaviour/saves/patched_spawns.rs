//! A patch that inserts, removes or reorders spawn points and waves which have no names.

use crate::scene::*;

const BOSS: &str = r#"(monster: "ogre", at: (10, 0), respawn: Never)"#;
const GUARD: &str = r#"(monster: "ogre", at: (0, 10), respawn: 5)"#;
const NEW: &str = r#"(monster: "ogre", at: (-10, 0), respawn: Never)"#;

fn zone(section: &str, entries: &[&str]) -> String {
    format!(r#"monsters: [(id: 1, name: "ogre")], {section}: [{}]"#, entries.join(", "))
}

/// Plays under the old tables, and gives the scene under the new: once hot reloaded, and once restored from a save.
fn patched(section: &str, old: &[&str], new: &[&str], play: impl Fn(&mut Scene)) -> [Scene; 2] {
    let (mut reloaded, mut restored) = (with_tables(&zone(section, old)), with_tables(&zone(section, new)));
    reloaded.step();
    play(&mut reloaded);
    let bytes = Snapshot::take(reloaded.world()).unwrap().to_bytes();
    Snapshot::from_bytes(&bytes).unwrap().restore(restored.world(), []).unwrap();
    reloaded.app.insert_resource(tables(&zone(section, new)));
    [reloaded, restored]
}

fn kill_at(scene: &mut Scene, x: f32, y: f32) {
    let ogre = scene.living("ogre").into_iter().find(|&ogre| scene.at(ogre) == vec2(x, y));
    scene.tell(Order::kill(ogre.unwrap()));
    scene.steps(12);
}

/// After another minute, oldest first.
fn ogres(scene: &mut Scene) -> Vec<(f32, f32)> {
    scene.steps(120);
    scene.living("ogre").into_iter().map(|ogre| scene.at(ogre).into()).collect()
}

#[test]
fn a_dead_boss_stays_dead_and_an_inserted_one_comes() {
    let tuned_and_moved = r#"(monster: "ogre", at: (11, 1), respawn: Never, level: 9)"#;
    let named = r#"(name: "king", monster: "ogre", at: (10, 0), respawn: Never)"#;
    for boss in [BOSS, tuned_and_moved, named] {
        for mut scene in patched("spawn_points", &[BOSS], &[NEW, boss], |scene| kill_at(scene, 10.0, 0.0)) {
            assert_eq!(ogres(&mut scene), [(-10.0, 0.0)], "{boss}");
        }
    }
}

#[test]
fn reordered_points_keep_their_own_monsters() {
    for mut scene in patched("spawn_points", &[BOSS, GUARD], &[GUARD, BOSS], |scene| kill_at(scene, 10.0, 0.0)) {
        assert_eq!(ogres(&mut scene), [(0.0, 10.0)]);
        kill_at(&mut scene, 0.0, 10.0);
        assert_eq!(ogres(&mut scene), [(0.0, 10.0)], "the guard respawns, and not the boss");
    }
}

#[test]
fn the_monster_of_a_removed_point_stays_and_is_not_replaced() {
    for mut scene in patched("spawn_points", &[GUARD, BOSS], &[BOSS], |scene| kill_at(scene, 10.0, 0.0)) {
        assert_eq!(ogres(&mut scene), [(0.0, 10.0)]);
        kill_at(&mut scene, 0.0, 10.0);
        assert_eq!(ogres(&mut scene), []);
    }
}

#[test]
fn a_point_that_is_removed_and_put_back_has_one_monster() {
    for mut scene in patched("spawn_points", &[BOSS, GUARD], &[BOSS], |_| ()) {
        scene.step();
        scene.app.insert_resource(tables(&zone("spawn_points", &[GUARD, BOSS])));
        assert_eq!(ogres(&mut scene), [(10.0, 0.0), (0.0, 10.0)]);
    }
}

#[test]
fn a_point_that_the_game_has_removed_stays_removed() {
    let remove = |scene: &mut Scene| {
        scene.tell(SiteOrder::remove_spawn_point(None, "ogre 1"));
        kill_at(scene, 0.0, 10.0);
    };
    for mut scene in patched("spawn_points", &[GUARD], &[NEW, GUARD], remove) {
        assert_eq!(ogres(&mut scene), [(-10.0, 0.0)]);
    }
}

#[test]
fn a_finished_wave_does_not_come_again_and_a_running_one_goes_on() {
    let finished = r#"(monster: "ogre", at: (1, 0), start: 1)"#;
    let running = r#"(monster: "ogre", at: (2, 0), start: 2, times: 2, every: 10)"#;
    let inserted = r#"(monster: "ogre", at: (3, 0), start: 20)"#;
    for mut scene in patched("waves", &[finished, running], &[inserted, running, finished], |scene| scene.run_to(5.0)) {
        assert_eq!(ogres(&mut scene), [(1.0, 0.0), (2.0, 0.0), (2.0, 0.0), (3.0, 0.0)]);
        assert_eq!(scene.count::<Fault>(), 0);
    }
}

#[test]
fn the_same_holds_in_a_site() {
    let site =
        |points: &[&str]| Site::parse("cave", &format!("(spawn_points: [{}])", points.join(",")), Plane::Xy).unwrap();
    let [mut reloaded, mut restored] = [(); 2].map(|()| with_tables(&zone("waves", &[])));
    let cave = reloaded.world().spawn(site(&[BOSS])).id();
    reloaded.step();
    kill_at(&mut reloaded, 10.0, 0.0);
    restored.world().spawn(site(&[NEW, BOSS]));
    Snapshot::take(reloaded.world()).unwrap().restore(restored.world(), []).unwrap();
    reloaded.world().entity_mut(cave).insert(site(&[NEW, BOSS]));
    assert_eq!([ogres(&mut reloaded), ogres(&mut restored)], [[(-10.0, 0.0)]; 2]);
}

#[test]
fn a_dead_boss_stays_dead_however_far_its_point_is_moved() {
    let moved = r#"(monster: "ogre", at: (300, 0), respawn: Never)"#;
    for mut scene in patched("spawn_points", &[BOSS], &[moved], |scene| kill_at(scene, 10.0, 0.0)) {
        assert_eq!(ogres(&mut scene), []);
    }
}
