//! The tables that ship in `assets/` and in the reference.

use bevy_monster_ai::{Section, Tables};

#[test]
fn the_bestiary_loads_without_warnings() {
    let tables = Tables::load(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/tables/index.ron")).unwrap();
    assert_eq!(tables.warnings(), []);
    for (id, name) in [(5214, "necromancer"), (5215, "priest"), (5216, "aura ghost")] {
        assert_eq!(tables.identify(id), Some((id, name)));
    }
    assert_eq!(tables.names(Section::SpawnPoints).chain(tables.names(Section::Waves)).count(), 0, "zones add these");
}

#[test]
fn every_example_in_the_reference_loads_without_warnings() {
    let blocks: Vec<_> = include_str!("../docs/tables.md").split("```ron").skip(1).collect();
    assert!(!blocks.is_empty());
    for block in blocks {
        let text = block.split("```").next().unwrap();
        assert_eq!(Tables::parse(text).unwrap_or_else(|error| panic!("{text}\n{error}")).warnings(), []);
    }
}
