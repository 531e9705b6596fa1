//! Times one AI step of each contender on the same workload.

// big-brain's derives name the `bevy` crate.
extern crate bevy_015 as bevy;

mod behave;
mod brain;
mod by_hand;
mod nearest;
mod ours;
mod scene;
mod workload;

use std::alloc::System;
use std::ops::RangeInclusive;
use std::process::ExitCode;
use std::time::Instant;

use cap::Cap;

use workload::{Contender, MONSTERS, Workload};

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

type Measure = fn(Workload) -> Figures;

/// The first is the yardstick for times and attacks.
const CONTENDERS: &[(&str, Measure)] = &[
    ("hand-written bevy_ecs", measure::<by_hand::ByHand>),
    ("big-brain 0.22", measure::<brain::BigBrain>),
    ("bevy_behave 0.5", measure::<behave::BevyBehave>),
    ("bevy_monster_ai", measure::<ours::Ours>),
];

/// The contenders take turns, and each keeps its best round, so that a busy spell of the machine favours none.
const ROUNDS: usize = 5;
const WARM_UP_STEPS: usize = 20;
const TIMED_STEPS: usize = 60;
/// The least and most attacks, against the yardstick's. With walking players the toolkits lose a step on each change of
/// action, and our monsters gain by striking on the move.
const COMPARABLE: RangeInclusive<f64> = 0.7..=1.5;

/// Times and bytes are for one monster.
struct Figures {
    median_ns: f64,
    worst_ns: f64,
    bytes: usize,
    attacks: u64,
}

fn measure<C: Contender>(mut workload: Workload) -> Figures {
    let mut times = Vec::with_capacity(WARM_UP_STEPS + TIMED_STEPS);
    let heap_before = HEAP.allocated();
    let mut contender = C::new(&workload);
    let mut warm_up_attacks = 0;
    for step in 0..WARM_UP_STEPS + TIMED_STEPS {
        if step == WARM_UP_STEPS {
            warm_up_attacks = contender.attacks();
        }
        if workload.walking {
            workload.walk();
            contender.move_players(&workload.players);
        }
        let start = Instant::now();
        contender.step();
        times.push(start.elapsed().as_nanos() as f64 / MONSTERS as f64);
    }
    let times = &mut times[WARM_UP_STEPS..];
    times.sort_by(f64::total_cmp);
    Figures {
        median_ns: times[TIMED_STEPS / 2],
        worst_ns: times[TIMED_STEPS - 1],
        bytes: HEAP.allocated().saturating_sub(heap_before) / MONSTERS,
        attacks: contender.attacks() - warm_up_attacks,
    }
}

fn main() -> ExitCode {
    let mut status = ExitCode::SUCCESS;
    for (players, walking) in [(100, true), (2500, true), (100, false), (2500, false)] {
        println!("\n{MONSTERS} monsters, {players} players {}", if walking { "walking" } else { "standing still" });
        println!(
            "{:24}{:>12}{:>8}{:>10}{:>15}{:>10}",
            "", "ns/monster", "ratio", "worst ns", "bytes/monster", "attacks"
        );
        let round = || CONTENDERS.iter().map(|(name, run)| (name, run(Workload::new(players, walking))));
        let mut results: Vec<_> = round().collect();
        for _ in 1..ROUNDS {
            for (best, again) in results.iter_mut().zip(round()) {
                if again.1.median_ns < best.1.median_ns {
                    *best = again;
                }
            }
        }
        let yardstick = &results[0].1;
        for (name, Figures { median_ns, worst_ns, bytes, attacks }) in &results {
            let ratio = median_ns / yardstick.median_ns;
            println!("{name:24}{median_ns:12.1}{ratio:8.2}{worst_ns:10.0}{bytes:15}{attacks:10}");
            if !COMPARABLE.contains(&(*attacks as f64 / yardstick.attacks as f64)) {
                eprintln!("{name} did not make a comparable number of attacks");
                status = ExitCode::FAILURE;
            }
        }
    }
    status
}
