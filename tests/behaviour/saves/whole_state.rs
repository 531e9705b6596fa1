//! A new field does not compile until it is saved. These tests do the same for a whole new component or resource.

use std::collections::BTreeSet;

use bevy_ecs::component::ComponentInfo;

use super::keep;
use crate::scene::*;

/// What a save need not hold, by the start of its path.
const NO_STATE: &[&str] = &[
    // It is derived from the state, or gone when a step ends.
    "index::",
    "events::outbox::",
    "ops::batch::",
    "stages::steer::formation::Formations",
    "ops::build::",
    "ops::auras::Holds",
    "stages::glide::OwnWrites",
    "game::markers::",
    "game::step::StepsSinceFrame",
    "game::frames::KeepsTime",
    "game::asset::",
    // The game brings it.
    "game::requests::Requests",
    "unit::formula::DamageFormula",
    "tables::set::Tables",
    "world::site::Site",
];

/// Its path within the plugin, if it is of the plugin's state.
fn as_state(info: &ComponentInfo) -> Option<String> {
    let name = info.name().to_string();
    let path = name.strip_prefix("bevy_monster_ai::")?;
    (!NO_STATE.iter().any(|start| path.starts_with(start))).then(|| path.into())
}

/// The components and resources that have been written since the trackers were last cleared.
fn written(world: &World) -> BTreeSet<String> {
    let mut paths = BTreeSet::new();
    for entity in world.iter_entities() {
        for &id in entity.archetype().components() {
            let ticks = entity.get_change_ticks_by_id(id).unwrap();
            if ticks.is_changed(world.last_change_tick(), world.read_change_tick()) {
                paths.extend(as_state(world.components().get_info(id).unwrap()));
            }
        }
    }
    paths
}

#[test]
fn a_restore_writes_every_component_and_resource_of_the_state() {
    let mut scene = keep::in_mid_fight();
    scene.spawn((Monster::new("rat"), Manual, GameHealth, GameHits, DesiredVelocity::default()), 5.0, 5.0);
    scene.start_frames();
    let known: BTreeSet<_> =
        scene.app.world().components().iter_registered().filter_map(|(_, info)| as_state(info)).collect();
    assert!(known.len() > 30, "{known:?}");

    let mut fresh = keep::empty();
    Snapshot::take(fresh.world()).unwrap();
    fresh.world().clear_trackers();
    Snapshot::take(scene.world()).unwrap().restore(fresh.world(), []).unwrap();
    let missing = Vec::from_iter(known.difference(&written(fresh.app.world())).cloned());
    assert!(missing.is_empty(), "save {missing:?} and have them in this fight, or list them in `NO_STATE`");
}

#[test]
fn a_restored_zone_saves_to_the_same_bytes() {
    let (snapshot, mut fresh) = (Snapshot::take(keep::in_mid_fight().world()).unwrap(), keep::empty());
    snapshot.restore(fresh.world(), []).unwrap();
    assert_eq!(Snapshot::take(fresh.world()).unwrap().to_bytes(), snapshot.to_bytes());
}
