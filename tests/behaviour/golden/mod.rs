//! Fights reduced to hashes, which no change may alter unnoticed.

mod war;

use bevy_monster_ai::MonsterAiSettings;
use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use self::war::{LARGE_FIGHT, LONG_FIGHT, SOLID_FIGHT};

fn war(size: u32, steps: usize, set: impl FnOnce(&mut MonsterAiSettings)) -> u64 {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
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
