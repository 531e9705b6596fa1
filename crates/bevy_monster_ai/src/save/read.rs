//! Reading and checking a whole save, before anything in the zone is changed.

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::collections::HashMap;

use super::{
    SaveError,
    check::check_ids,
    codec::{Loaded, Reader, Save, require},
    format::{SavedUnit, SavedZone},
    references::References,
    sites::{find_sites, read_names},
};
use crate::{index::Roster, unit::UnitId};

/// No unit is written in fewer, which bounds the room that is set aside on the word of the list of ids.
const FEWEST_BYTES: usize = 50;

/// A save, in terms of this app's entities.
pub(super) struct Contents {
    pub zone: SavedZone,
    pub units: Vec<SavedUnit>,
    /// With a row for each unit.
    pub roster: Roster,
    pub references: References,
    /// Entities that have yet to be spawned: first one for each unit that the game gave none, and then those that stand
    /// for what had gone before the save.
    pub reserved: Vec<Entity>,
}

/// Checks the entities that the game gives for saved units.
pub(super) fn check_entities(
    world: &World,
    entities: impl IntoIterator<Item = (UnitId, Entity)>,
) -> Loaded<HashMap<UnitId, Entity>> {
    let (mut given, mut used) = (HashMap::default(), EntityHashSet::default());
    for (id, entity) in entities {
        if given.insert(id, entity).is_some() {
            return Err(SaveError::UnknownUnit(id));
        }
        if world.get_entity(entity).is_err() || !used.insert(entity) {
            return Err(SaveError::BadEntity(entity));
        }
    }
    Ok(given)
}

pub(super) fn read(world: &mut World, bytes: &[u8], given: &HashMap<UnitId, Entity>) -> Loaded<Contents> {
    let (names, bytes) = read_names(bytes)?;
    let mut reader = Reader::new(bytes, world);
    reader.sites = names.len();
    let parts = read_parts(&mut reader, given).and_then(|(roster, mut zone, units)| {
        find_sites(world, names, &mut zone.sites, &mut zone.fields).map(|()| (roster, zone, units))
    });
    let Reader { references, reserved, .. } = reader;
    let (roster, zone, units) = parts.inspect_err(|_| world.entity_allocator_mut().free_many(&reserved))?;
    Ok(Contents { zone, units, roster, references, reserved })
}

fn read_parts(reader: &mut Reader, given: &HashMap<UnitId, Entity>) -> Loaded<(Roster, SavedZone, Vec<SavedUnit>)> {
    let ids: Vec<UnitId> = Save::load(reader)?;
    check_ids(&ids)?;
    if let Some(&unknown) = given.keys().filter(|id| ids.binary_search(id).is_err()).min() {
        return Err(SaveError::UnknownUnit(unknown));
    }
    let mut roster = Roster::default();
    for id in &ids {
        let entity = given.get(id).copied().unwrap_or_else(|| reader.reserve());
        reader.references.units.extend(roster.admit(id.get(), entity));
    }

    let zone = SavedZone::load(reader)?;
    zone.check(&ids)?;
    let mut units = Vec::with_capacity(ids.len().min(reader.bytes_left() / FEWEST_BYTES));
    for id in ids {
        let saved = units.push_mut(SavedUnit::load(reader)?);
        require(saved.unit.id() == id, "its ids are out of order")?;
        saved.check()?;
    }
    require(reader.bytes_left() == 0, "it goes on after its last unit")?;
    Ok((roster, zone, units))
}
