//! Two fights reduced to hashes, which no change may alter unnoticed.

use bevy_tasks::{ComputeTaskPool, TaskPoolBuilder};

use crate::scene::*;

/// Reduces a war of `size` units a side to one number.
fn war(size: u32, steps: usize, set: impl FnOnce(&mut MonsterAiSettings)) -> u64 {
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(3).build());
    let area = (size as f32).sqrt() * 3.0;
    // The tables are written here, so that tuning the bestiary cannot change the hash.
    let mut scene = with_tables(&format!(
        r#"effects: [(name: "brave", bonuses: {{"ap": 2}}), (name: "banner", aura: (radius: 4, effect: "brave"))],
        skills: [(name: "raise", cooldown: 9, effects: Summon(monster: "wolf", cap: 2)), (name: "heal", range: 6, cooldown: 3, effects: Heal(20))],
        monsters: [
            (id: 1, name: "wolf", ai: [100, 110], view_range: 5, attrs: {{"critical": 0.2, "dodge": 0.1}}),
            (id: 2, name: "shaman", profession: Support, skills: ["raise", "heal"], talents: ["banner"]),
            (id: 3, name: "hero", faction: "heroes", attack_type: "threat", wind_up: 0.5, attrs: {{"hp_max": 400, "ap": 25, "burn_chance": 0.2}}),
        ],
        spawn_points: [
            (monster: "wolf", count: {size}, at: (0, 0), area: {area}, respawn: (3, 9)),
            (monster: "shaman", count: {few}, at: (0, 0), area: {area}, respawn: 9),
            (monster: "hero", count: {few}, at: (0, 0), area: {area}, wander: 9, respawn: 5),
        ]"#,
        few = size / 8
    ))
    .set(set);
    let side = 2 * area as u32 + 8;
    let map = Map::from_fn(side, side, |at| if at.x % 9 == 0 && at.y % 7 < 3 { Cell::Wall } else { Cell::Free });
    scene = scene.on(map.unwrap().placed(Vec2::splat(-(side as f32) / 2.0), 1.0).unwrap());

    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    for _ in 0..steps {
        scene.step();
        for unit in scene.units() {
            let target = scene.target(unit).map_or(0, |target| scene.get::<Unit>(target).id().get());
            let [x, y] = scene.at(unit).to_array().map(|value| u64::from(value.to_bits()));
            for word in [x, y, scene.hp(unit).to_bits(), target, scene.state(unit) as u64, scene.fights(unit).into()] {
                hash = (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(23);
            }
        }
    }
    assert!(scene.count::<Died>() > 0 && scene.count::<Answered>() > 0);
    hash
}

/// A change to these numbers is a change to what every recorded run gives. CI checks them in release too.
const LONG_FIGHT: u64 = 0x1907_b654_5613_4b82;
const LARGE_FIGHT: u64 = 0x0b2c_5e48_9bbd_3768;

#[test]
fn a_long_fight_has_one_hash_with_and_without_skipping() {
    assert_eq!([false, true].map(|skipping| war(48, 400, |settings| settings.skipping = skipping)), [LONG_FIGHT; 2]);
}

#[test]
fn a_large_fight_has_one_hash_on_one_thread_and_on_several() {
    assert_eq!([false, true].map(|parallel| war(3000, 12, |settings| settings.parallel = parallel)), [LARGE_FIGHT; 2]);
}

#[test]
fn a_fight_between_solid_bodies_has_one_hash_on_any_threads_and_without_skipping() {
    let hashes = [(false, true), (true, true), (true, false)].map(|(parallel, skipping)| {
        war(3000, 12, |settings| (settings.solid, settings.parallel, settings.skipping) = (true, parallel, skipping))
    });
    assert_eq!(hashes, [hashes[0]; 3]);
}
