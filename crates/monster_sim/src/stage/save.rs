//! Saving a staged fight, and staging it again. The file is the plugin's own save, with the stage's part attached.

use std::{collections::BTreeMap, time::Duration};

use bevy_ecs::prelude::*;
use bevy_monster_ai::{Faction, MonsterAiClock, Snapshot, Unit, UnitId};
use serde::{Deserialize, Serialize};

use super::{
    cast::{Cast, Kind, Role},
    director::{Director, Walk},
    sites::load_sites,
};
use crate::Scenario;

/// A later format gets a variant of its own.
#[derive(Serialize, Deserialize)]
enum Attachment {
    First(SavedStage),
}

#[derive(Serialize, Deserialize)]
struct SavedStage {
    /// In id order.
    members: Vec<SavedMember>,
    numbered: BTreeMap<String, u32>,
    scatter: u64,
}

#[derive(Serialize, Deserialize)]
struct SavedMember {
    id: UnitId,
    label: String,
    fate: Fate,
}

#[derive(Serialize, Deserialize)]
enum Fate {
    Here(Option<Walk>),
    /// With its faction. The plugin's save no longer has it, but the summary lists it.
    Gone(Kind, String),
}

pub(crate) fn save(world: &mut World) -> Result<Vec<u8>, String> {
    let snapshot = Snapshot::take(world).map_err(|error| error.to_string())?;
    let cast = world.resource::<Cast>();
    let members = cast.members.iter().map(|member| {
        let fate = match world.get::<Unit>(member.entity) {
            Some(_) => Fate::Here(world.get(member.entity).cloned()),
            None => Fate::Gone(member.kind.clone(), member.faction.name().into()),
        };
        SavedMember { id: member.id, label: member.label.to_string(), fate }
    });
    let scatter = world.resource::<Director>().scatter();
    let stage =
        SavedStage { members: members.collect(), numbered: cast.numbered.clone().into_iter().collect(), scatter };
    let attachment = postcard::to_allocvec(&Attachment::First(stage)).map_err(|error| error.to_string())?;
    Ok(snapshot.with_attachment(attachment).to_bytes())
}

/// Puts a save on a stage that has the scenario's tables and map, and no units. Returns the time of its last step.
pub(crate) fn resume(scenario: &Scenario, world: &mut World, bytes: &[u8]) -> Result<Duration, String> {
    let snapshot = Snapshot::from_bytes(bytes).map_err(|error| error.to_string())?;
    let Ok(Attachment::First(SavedStage { members, numbered, scatter })) = postcard::from_bytes(snapshot.attachment())
    else {
        return Err("it was saved by a game or by a newer monster-sim, so the labels of its units are unknown".into());
    };
    let (plan, names) = (&scenario.plan, snapshot.sites().map_err(|error| error.to_string())?);
    load_sites(world, plan, |index| names.iter().any(|name| name == plan.sites[index].site.name()));
    let mut entities = BTreeMap::new();
    for SavedMember { id, label, fate } in &members {
        if let Fate::Here(walk) = fate {
            let mut entity = world.spawn(Name::new(label.clone()));
            walk.iter().for_each(|walk| _ = entity.insert(walk.clone()));
            entities.insert(*id, entity.id());
        }
    }
    let restored = snapshot.restore(world, entities).map_err(|error| error.to_string())?;

    // Restoring has enrolled those that are here. The gone take their places between them.
    let here = std::mem::replace(&mut *world.resource_mut::<Cast>(), Cast::numbered_from(numbered));
    let mut cast = world.resource_mut::<Cast>();
    for SavedMember { id, label, fate } in members {
        let (entity, index) = (restored.entity(id).unwrap_or(Entity::PLACEHOLDER), cast.members.len());
        let (kind, faction, site) = match fate {
            Fate::Gone(kind, faction) => (kind, Faction::named(&faction), None),
            Fate::Here(_) => match here.of(entity) {
                Some(member) => (member.kind.clone(), member.faction.clone(), member.site.clone()),
                None => continue,
            },
        };
        cast.put(Role { index, id, label: label.into(), entity, kind, faction, site });
    }

    let (clock, step) = (world.resource::<MonsterAiClock>(), scenario.settings.step);
    let steps = u32::try_from(clock.step().get()).unwrap_or(u32::MAX);
    if steps == 0 || step.checked_mul(steps) != Some(clock.time()) {
        return Err("it was saved with another length of step than the scenario has".into());
    }
    let time = clock.time() - step;
    if time > scenario.plan.end {
        return Err(format!("it was saved at {} s, after the scenario's end", time.as_secs_f64()));
    }
    world.insert_resource(Director::after(scenario, time, scatter));
    Ok(time)
}
