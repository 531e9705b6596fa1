//! Fights reduced to hashes, which no change may alter unnoticed.

mod war;

use bevy_monster_ai::MonsterAiSettings;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use self::war::{LARGE_FIGHT, LONG_FIGHT, SOLID_FIGHT};
use crate::scene::with_monster;

fn have_threads() {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
}

fn war(size: u32, steps: usize, set: impl FnOnce(&mut MonsterAiSettings)) -> u64 {
    have_threads();
    war::war(size, steps, set)
}

#[test]
fn a_long_fight_has_one_hash_with_and_without_skipping() {
    assert_eq!([false, true].map(|skipping| war(48, 400, |settings| settings.skipping = skipping)), [LONG_FIGHT; 2]);
}

/// It is large enough for the passes to be shared out.
#[test]
fn a_large_fight_has_one_hash_on_one_thread_and_on_several() {
    assert_eq!([false, true].map(|parallel| war(6000, 8, |settings| settings.parallel = parallel)), [LARGE_FIGHT; 2]);
}

#[test]
fn a_fight_between_solid_bodies_has_one_hash_on_any_threads_and_without_skipping() {
    let hashes = [(false, true), (true, true), (true, false)].map(|(parallel, skipping)| {
        war(6000, 8, |settings| (settings.solid, settings.parallel, settings.skipping) = (true, parallel, skipping))
    });
    assert_eq!(hashes, [SOLID_FIGHT; 3]);
}

#[test]
fn threads_share_out_a_zone_whose_new_monsters_have_the_entities_of_old_ones() {
    let runs = [false, true].map(|parallel| {
        have_threads();
        let mut scene = with_monster("").set(|settings| (settings.parallel, settings.skipping) = (parallel, false));
        let mut monsters = Vec::new();
        for count in [4100, 4103, 4106, 4109] {
            monsters.drain(..).for_each(|old| _ = scene.world().despawn(old));
            monsters.extend((0..count).map(|place| scene.monster(place as f32, 0.0)));
            scene.step();
        }
        scene.describe()
    });
    assert!(runs[0] == runs[1]);
}
