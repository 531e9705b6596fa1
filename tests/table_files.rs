//! The tables that ship in `assets/` and in the reference.

use bevy_app::App;
use bevy_monster_ai::{CombatState, MonAttrs, Monster, MonsterAiPlugin, MonsterAiWorld, Rank, Section, Tables};
use bevy_transform::components::Transform;

const PARTY: [&str; 5] = ["knight", "rogue", "ranger", "wizard", "cleric"];

fn bestiary() -> Tables {
    Tables::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron")).unwrap()
}

#[derive(Debug)]
struct Outcome {
    seconds: f64,
    /// The heroes' mean health fraction, counting the dead as 0.
    health_left: f64,
}

/// Plays until either side is dead.
fn fight(tables: &Tables, heroes: &[&str], monster: &str, level: u32, rank: Rank, seed: u64) -> Outcome {
    let mut app = App::new();
    app.add_plugins(MonsterAiPlugin::new(tables.clone()).configure(|settings| settings.seed = seed));
    let world = app.world_mut();
    let mut spawn = |unit: Monster, x| world.spawn((unit.level(level), Transform::from_xyz(x, 0.0, 0.0))).id();
    let monster = spawn(Monster::new(monster).rank(rank), 0.0);
    let heroes: Vec<_> = (heroes.iter().zip(4_u8..)).map(|(&name, x)| spawn(Monster::new(name), x.into())).collect();
    for step in 0..600 {
        world.step_monster_ai();
        let health = |&unit| world.get::<MonAttrs>(unit).map_or(0.0, MonAttrs::hp_fraction);
        let health_left = heroes.iter().map(health).sum::<f64>() / heroes.len() as f64;
        if health_left == 0.0 || !world.get::<CombatState>(monster).unwrap().is_alive() {
            return Outcome { seconds: f64::from(step) / 2.0, health_left };
        }
    }
    panic!("the fight never ended");
}

#[test]
fn one_hero_beats_each_common_monster_of_its_level_in_5_to_30_seconds() {
    let tables = bestiary();
    for monster in
        tables.names(Section::Monsters).filter(|&name| (5201..5220).contains(&tables.identify(name).unwrap().0))
    {
        // A knight fights what is nearest, which would be one skeleton after another.
        let hero = if monster == "necromancer" { "rogue" } else { "knight" };
        for level in [1, 5] {
            let outcome = fight(&tables, &[hero], monster, level, Rank::Normal, 0);
            assert!(
                outcome.health_left > 0.0 && (5.0..=30.0).contains(&outcome.seconds),
                "{monster} {level}: {outcome:?}"
            );
        }
    }
}

#[test]
fn a_party_beats_the_lich_king_of_its_level_narrowly_in_one_to_two_minutes() {
    let tables = bestiary();
    for level in [1, 5] {
        let mut outcomes = [0, 1, 2].map(|seed| fight(&tables, &PARTY, "lich king", level, Rank::Boss, seed));
        outcomes.sort_by(|a, b| a.health_left.total_cmp(&b.health_left));
        let [_, outcome, _] = outcomes;
        assert!(
            (0.01..0.7).contains(&outcome.health_left) && (60.0..=120.0).contains(&outcome.seconds),
            "{level}: {outcome:?}"
        );
    }
}

#[test]
fn the_bestiary_loads_without_warnings() {
    let tables = bestiary();
    assert_eq!(tables.warnings(), []);
    for (id, name) in [(5214, "necromancer"), (5215, "priest"), (5216, "aura ghost")] {
        assert_eq!(tables.identify(id), Some((id, name)));
    }
    assert_eq!(tables.names(Section::SpawnPoints).chain(tables.names(Section::Waves)).count(), 0, "zones add these");
}

#[test]
fn every_example_in_the_manual_loads_without_warnings() {
    let pages = [
        include_str!("../docs/tables.md"),
        include_str!("../docs/rules.md"),
        include_str!("../docs/cookbook.md"),
        include_str!("../README.md"),
    ];
    let blocks: Vec<_> = pages.iter().flat_map(|page| page.split("```ron").skip(1)).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let text = block.split("```").next().unwrap();
        assert_eq!(Tables::parse(text).unwrap_or_else(|error| panic!("{text}\n{error}")).warnings(), []);
    }
}
