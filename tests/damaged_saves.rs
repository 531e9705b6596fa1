//! Saves that have been edited, and given a checksum to match. This file has one test, since it caps the process's heap.

use std::{alloc::System, path::Path};

use bevy_app::App;
use bevy_monster_ai::{Faction, Map, MonsterAiPlugin, MonsterAiSettings, MonsterAiWorld, Snapshot};
use cap::Cap;
use fastrand::Rng;
use monster_sim::Scenario;

#[global_allocator]
static HEAP: Cap<System> = Cap::new(System, usize::MAX);

/// The magic word, the checksum, the length, the version and the length of the zone's part.
const HEADER: usize = 32;

fn edited(bytes: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.u8(1..4) {
        let (at, from) = (rng.usize(HEADER..bytes.len() - 10), rng.usize(HEADER..bytes.len() - 10));
        match rng.u8(..8) {
            0..3 => bytes[at] ^= 1 << rng.u8(..8),
            3..6 => bytes[at] = rng.u8(..),
            // A very large number.
            6 => bytes[at..at + rng.usize(1..9)].fill(0xff),
            _ => bytes.copy_within(from..from + 10, at),
        }
    }
    let checksum = crc32fast::hash(&bytes[12..]);
    bytes[8..12].copy_from_slice(&checksum.to_le_bytes());
    bytes
}

/// The plugin alone, since the simulator keeps a label for every unit that it has ever seen.
fn zone(scenario: &Path) -> App {
    let (scenario, mut staged, mut app) = (Scenario::load(scenario).unwrap(), App::new(), App::new());
    scenario.install(&mut staged);
    app.insert_resource(staged.world().resource::<Map>().clone())
        .insert_resource(staged.world().resource::<MonsterAiSettings>().clone())
        .add_plugins(MonsterAiPlugin::new(scenario.tables().clone()));
    app.step_monster_ai();
    app
}

#[test]
fn an_edited_save_of_either_format_is_refused_or_runs_and_never_takes_much_memory() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("crates/monster_sim/tests/formats/v1");
    let old = Snapshot::from_bytes(&std::fs::read(folder.join("siege.save")).unwrap()).unwrap();
    let mut app = zone(&folder.join("siege.ron"));
    old.restore(app.world_mut(), []).unwrap();
    for snapshot in [Snapshot::take(app.world_mut()).unwrap(), old.with_attachment(Vec::new())] {
        restore_edits_of(&snapshot.to_bytes(), &mut app);
    }
}

fn restore_edits_of(bytes: &[u8], app: &mut App) {
    let rounds = std::env::var("RANDOM_SEEDS").map_or(1000, |seeds| 100 * seeds.parse::<u64>().unwrap());
    let mut accepted = 0;
    for seed in 0..rounds {
        let snapshot = Snapshot::from_bytes(&edited(bytes, &mut Rng::with_seed(seed))).unwrap();
        let before = Snapshot::take(app.world_mut());
        // Passing the cap aborts the test.
        HEAP.set_limit(HEAP.allocated() + 200 * bytes.len()).unwrap();
        let restored = snapshot.restore(app.world_mut(), []);
        if restored.is_ok() {
            accepted += 1;
            (0..4).for_each(|_| app.step_monster_ai());
        }
        HEAP.set_limit(usize::MAX).unwrap();
        assert!(restored.is_ok() || Snapshot::take(app.world_mut()) == before, "seed {seed} changed the zone");
        // Players that the game does not name would pile up.
        let players: Vec<_> =
            app.world().iter_entities().filter(|unit| unit.contains::<Faction>()).map(|unit| unit.id()).collect();
        players.into_iter().filter(|_| seed % 8 == 0).for_each(|player| _ = app.world_mut().despawn(player));
    }
    assert!((rounds / 10..rounds * 9 / 10).contains(&accepted), "{accepted} of {rounds} were accepted");
}
