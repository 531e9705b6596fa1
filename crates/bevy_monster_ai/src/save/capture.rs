//! Taking a snapshot.

use bevy_ecs::{entity_disabling::Disabled, prelude::*};
use bevy_transform::components::Transform;

use super::{
    SaveError, Snapshot,
    codec::{Save, Writer},
    format::{Markers, SavedUnit, SavedZone},
    sites::{names, save_site},
};
use crate::{
    delivery::tell_triggers,
    index::Roster,
    ops::parent_space_in,
    rules::Registry,
    scratch::{Outbox, StepPart, StepProgress},
    settings::MonsterAiSettings,
    step::take_in_changes,
    unit::{BattleMove, DesiredVelocity, GameHealth, GameHits, KeepCorpse, Manual, MonAttrs},
    zone::{GroundFields, LastId, MonsterAiClock, Pending, Places, Sites},
};

impl Snapshot {
    /// Saves the zone as it is, in any frame. The run goes on as if this had not been called.
    ///
    /// From a system or an observer, queue a command that calls it. That fails only before the tables have loaded, and
    /// in a system that runs among the stages of [`MonsterAiStep`](crate::MonsterAiStep).
    pub fn take(world: &mut World) -> Result<Self, SaveError> {
        let part = make_whole(world)?;
        tell_triggers(world);
        let world = &*world;
        let zone = SavedZone {
            seed: world.resource::<MonsterAiSettings>().seed.to_le_bytes(),
            clock: world.resource::<MonsterAiClock>().clone(),
            step_is_unfinished: part == StepPart::Events,
            last_id: world.resource::<LastId>().clone(),
            sites: world.resource::<Sites>().all().map(|site| save_site(world, site)).collect(),
            pending: world.resource::<Pending>().clone(),
            fields: world.resource::<GroundFields>().clone(),
            places: world.resource::<Places>().clone(),
            reported: world.resource::<Registry>().reported.clone(),
            events: world.resource::<Outbox>().waiting(),
        };
        let mut writer = Writer::new(world);
        zone.save(&mut writer);
        let (mut ids, mut head) = (Vec::new(), Writer::new(world));
        for saved in world.resource::<Roster>().units().filter_map(|who| save_unit(world, who.entity)) {
            ids.push(saved.unit.id());
            saved.save(&mut writer);
        }
        head.plain(&names(world));
        ids.save(&mut head);
        Ok(Self { zone: [head.finish()?, writer.finish()?].concat(), attachment: Vec::new() })
    }
}

/// Applies the commands and the tables that wait, and says which part of a step is running.
pub(super) fn make_whole(world: &mut World) -> Result<StepPart, SaveError> {
    match world.get_resource::<StepProgress>().ok_or(SaveError::NoTables)?.part {
        StepPart::Opening | StepPart::Deciding => Err(SaveError::InsideStep),
        part @ (StepPart::None | StepPart::Events) => {
            if take_in_changes(world) {
                Ok(part)
            } else {
                Err(SaveError::NoTables)
            }
        }
    }
}

fn save_unit(world: &World, entity: Entity) -> Option<SavedUnit> {
    let unit = world.get_entity(entity).ok()?;
    let mut movement = unit.get::<BattleMove>()?.clone();
    if unit.contains::<ChildOf>() {
        // The game saves the parent where it is now, which may be further on than the last frame saw it.
        movement.set_parent(parent_space_in(world, entity), world.resource::<MonsterAiSettings>().plane);
    }
    Some(SavedUnit {
        unit: unit.get().cloned()?,
        monster: unit.get().cloned(),
        player: unit.get().cloned(),
        faction: unit.get().cloned()?,
        translation: unit.get::<Transform>()?.translation,
        attrs: unit.get::<MonAttrs>()?.vitals(),
        combat: unit.get().cloned()?,
        timers: unit.get().cloned()?,
        movement,
        attacks: unit.get().cloned()?,
        slots: unit.get().cloned()?,
        call: unit.get().cloned()?,
        memory: unit.get().cloned(),
        summon: unit.get().cloned(),
        pack: unit.get().cloned(),
        seat: unit.get().cloned(),
        markers: Markers {
            manual: unit.contains::<Manual>(),
            game_health: unit.contains::<GameHealth>(),
            game_hits: unit.contains::<GameHits>(),
            keep_corpse: unit.contains::<KeepCorpse>(),
            physics: unit.contains::<DesiredVelocity>(),
            disabled: unit.contains::<Disabled>(),
        },
    })
}
