//! A random world has one run, with skipping on or off, and however often it is saved and restored.

use fastrand::Rng;

use super::world::{Belongings, RandomWorld, seeds};
use crate::scene::*;

const FRAMES: usize = 250;

#[track_caller]
fn assert_alike(one: &mut RandomWorld, other: &mut RandomWorld, frame: usize) {
    let (one, other) = (one.scene.describe(), other.scene.describe());
    for (one, other) in one.iter().zip(&other) {
        assert_eq!(one, other, "in frame {frame}");
    }
    assert_eq!(one.len(), other.len(), "in frame {frame}");
}

#[test]
fn switching_skipping_off_changes_nothing() {
    for seed in seeds(2) {
        let (mut skipping, mut thorough) = (RandomWorld::new(seed), RandomWorld::new(seed));
        thorough.scene = thorough.scene.set(|settings| settings.skipping = false);
        for frame in 0..FRAMES {
            skipping.play_frame();
            thorough.play_frame();
            assert_alike(&mut skipping, &mut thorough, frame);
        }
    }
}

/// Moves the world into a fresh app, through bytes. The game brings its own entities for the players, and for the
/// units that have belongings.
fn move_house(world: &mut RandomWorld) {
    let bytes = Snapshot::take(world.scene.world()).unwrap().to_bytes();
    let mut fresh = world.fresh_app();
    fresh.take_news();
    let mut own = Vec::new();
    for unit in world.scene.units() {
        let (id, belongings) = (world.scene.get::<Unit>(unit).id(), Belongings::of(&world.scene, unit));
        if world.scene.app.world().get::<Player>(unit).is_some() {
            let player = fresh.player(0.0, 0.0);
            own.push((id, belongings.give(&mut fresh, player)));
        } else if belongings != Belongings::default() {
            let entity = fresh.world().spawn_empty().id();
            own.push((id, belongings.give(&mut fresh, entity)));
        }
    }
    Snapshot::from_bytes(&bytes).unwrap().restore(fresh.world(), own).unwrap();
    world.scene = fresh;
}

#[test]
fn a_world_goes_on_in_a_fresh_app_as_if_it_had_never_been_saved() {
    for seed in seeds(2) {
        let (mut unbroken, mut moved, mut rng) = (RandomWorld::new(seed), RandomWorld::new(seed), Rng::with_seed(seed));
        for frame in 0..FRAMES {
            // A save may come after a frame's steps, or after what the game does before the next.
            for part in [RandomWorld::meddle_a_little, RandomWorld::finish_frame] {
                part(&mut unbroken);
                part(&mut moved);
                assert_alike(&mut unbroken, &mut moved, frame);
                if rng.u8(..16) == 0 {
                    move_house(&mut moved);
                    // Events that were waiting for the next frame have fired as well, and stay to be compared.
                    moved.scene.forget_news("Spawned");
                }
            }
        }
    }
}

#[test]
fn loading_an_earlier_save_into_the_same_app_leaves_nothing_of_the_time_since() {
    for seed in seeds(2) {
        let (mut unbroken, mut reloaded) = (RandomWorld::new(seed), RandomWorld::new(seed));
        for frame in 0..FRAMES {
            unbroken.play_frame();
            reloaded.play_frame();
            assert_alike(&mut unbroken, &mut reloaded, frame);
            if frame % 40 == 20 {
                let scene = &mut reloaded.scene;
                let snapshot = Snapshot::take(scene.world()).unwrap();
                let saved = |unit| (scene.get::<Unit>(unit).id(), unit, Belongings::of(scene, unit));
                let units: Vec<_> = scene.units().into_iter().map(saved).collect();
                scene.set_cell(0.0, 0.0, Cell::Water);
                (0..20).for_each(|_| scene.frame(500));
                let mut kept = Vec::new();
                for (id, unit, belongings) in units {
                    if scene.exists(unit) {
                        kept.push((id, unit));
                    } else if belongings != Belongings::default() {
                        let entity = scene.world().spawn_empty().id();
                        kept.push((id, belongings.give(scene, entity)));
                    }
                }
                snapshot.restore(scene.world(), kept).unwrap();
                scene.take_news();
            }
        }
    }
}
