//! Ten times the job takes about ten times the memory, counting all that is freed again. Work that is redone for each part of
//! a job shows in that count, which no other load on the machine can change. This file has one test, since it reads the
//! process's heap.

use std::alloc::System;

use cap::Cap;
use monster_sim::Scenario;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

#[test]
fn costs_grow_no_faster_than_the_job() {
    let jobs = [empty_sites, signals_in_a_pack, summoning_again, timed_waves, spawn_points_that_come_and_go];
    for (number, job) in jobs.into_iter().enumerate() {
        let [small, large] = [100, 1000].map(|size| {
            let (text, before) = (job(size), HEAP.total_allocated());
            Scenario::parse(&text).unwrap().verify().unwrap();
            HEAP.total_allocated() - before
        });
        assert!(large < 15 * small, "job {number}: {small} bytes became {large}");
    }
}

fn list(count: usize, item: impl Fn(usize) -> String) -> String {
    format!("[{}]", Vec::from_iter((0..count).map(item)).join(", "))
}

fn place(number: usize) -> String {
    format!("({}, {})", number % 50 * 9, number / 50 * 9)
}

fn empty_sites(size: usize) -> String {
    let monsters = list(size, |n| format!("(id: {n}, name: m{n})"));
    let sites = list(size, |n| format!("(name: s{n})"));
    format!("(duration: 1, monsters: {monsters}, sites: {sites}, expect: [(time: 1, count: 0)])")
}

fn signals_in_a_pack(size: usize) -> String {
    format!(
        "(duration: 2, spawns: [(monster: m, count: {size}, at: (0, 0), area: {size}, pack: all)],
        monsters: [(id: 1, name: m, rules: (list: [(on: Spawn, do: Signal(x)), (on: Signal(x), cooldown: 9, do: Emit(y))]))],
        expect: [(sometime: All, event: Emitted, count: {size})])"
    )
}

fn summoning_again(size: usize) -> String {
    let first = list(size / 50, |_| format!("Summon(monster: imp, count: 50, cap: {size})"));
    let rules = format!("[(on: Spawn, do: {first}), (on: SummonDeath, do: Summon(monster: imp, cap: {size}))]");
    format!(
        "(duration: 3, effects: [(name: doom, damage: 1000)], spawns: [(monster: m, at: (0, 0))],
        monsters: [(id: 1, name: m, rules: (list: {rules})), (id: 2, name: imp, talents: doom)],
        expect: [(sometime: All, event: Spawned, monster: imp, count: Above({size}))])"
    )
}

fn timed_waves(size: usize) -> String {
    let waves = list(size, |n| format!("(start: {}, monster: m, at: {})", n % 4, place(n)));
    format!("(duration: 4, monsters: [(id: 1, name: m)], waves: {waves}, expect: [(time: 4, count: {size})])")
}

fn spawn_points_that_come_and_go(size: usize) -> String {
    let script = list(size, |n| {
        let point = format!("(name: p{n}, monster: m, at: {})", place(n));
        format!("(time: 0, action: AddSpawnPoint(point: {point})), (time: 1, action: RemoveSpawnPoint(name: p{n}))")
    });
    format!("(duration: 1, monsters: [(id: 1, name: m)], script: {script}, expect: [(time: 1, count: {size})])")
}
