//! Reading and checking a whole save, before anything in the zone is changed.

use bevy_ecs::{entity::EntityHashSet, prelude::*};
use bevy_platform::collections::HashMap;

use super::{
    SaveError, Snapshot,
    check::check_ids,
    convert::{Loaded, Loader, UnitParts, ZoneParts, load_unit, load_zone, require},
    format::{self, Damage},
    format_1,
    references::References,
    sites::find_sites,
};
use crate::{base::UnitId, index::Roster};

/// Few units are written in less. It bounds the room that is set aside on the word of the list of ids.
const FEWEST_BYTES: usize = 50;

/// A save, in terms of this app's entities.
pub(super) struct Contents {
    pub zone: ZoneParts,
    pub units: Vec<UnitParts>,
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

type SavedUnits<'a> = Box<dyn Iterator<Item = Result<format::Unit, Damage>> + 'a>;

impl Snapshot {
    /// Its facts, whichever format they were written in.
    pub(super) fn facts(&self) -> Loaded<(format::Zone, SavedUnits<'_>)> {
        if self.format == 1 {
            let (zone, units) = format_1::read(&self.zone).map_err(Damage::error)?;
            return Ok((zone, Box::new(units.into_iter().map(Ok))));
        }
        let mut bytes = &self.zone[..];
        let zone = format::read(&mut bytes).map_err(Damage::error)?;
        Ok((zone, Box::new(std::iter::from_fn(move || (!bytes.is_empty()).then(|| format::read(&mut bytes))))))
    }
}

pub(super) fn read(world: &mut World, snapshot: &Snapshot, given: &HashMap<UnitId, Entity>) -> Loaded<Contents> {
    let mut loader = Loader::new(world);
    let parts = read_parts(snapshot, &mut loader, given).and_then(|(roster, mut zone, units)| {
        find_sites(world, &mut zone.sites, &mut zone.fields).map(|()| (roster, zone, units))
    });
    let Loader { references, reserved, .. } = loader;
    let (roster, zone, units) = parts.inspect_err(|_| world.entity_allocator_mut().free_many(&reserved))?;
    Ok(Contents { zone, units, roster, references, reserved })
}

fn read_parts(
    snapshot: &Snapshot,
    loader: &mut Loader,
    given: &HashMap<UnitId, Entity>,
) -> Loaded<(Roster, ZoneParts, Vec<UnitParts>)> {
    let (mut zone, mut saved_units) = snapshot.facts()?;
    let ids = std::mem::take(&mut zone.unit_ids);
    check_ids(&ids)?;
    if let Some(&unknown) = given.keys().filter(|id| ids.binary_search(&id.get()).is_err()).min() {
        return Err(SaveError::UnknownUnit(unknown));
    }
    let mut roster = Roster::default();
    for &id in &ids {
        let entity = given.get(&UnitId::from_bits(id)).copied().unwrap_or_else(|| loader.reserve());
        loader.references.units.extend(roster.admit(id, entity));
    }

    let zone = load_zone(zone, loader)?;
    zone.check(&ids)?;
    let mut units = Vec::with_capacity(ids.len().min(snapshot.zone.len() / FEWEST_BYTES));
    for who in roster.units() {
        let saved = saved_units.next().unwrap_or(Err(Damage("it lacks a unit"))).map_err(Damage::error)?;
        units.push_mut(load_unit(who, saved, loader)?).check()?;
    }
    require(saved_units.next().is_none(), "it goes on after its last unit")?;
    Ok((roster, zone, units))
}

#[cfg(test)]
mod tests {
    use bevy_app::App;
    use bevy_transform::components::Transform;

    use super::*;
    use crate::{
        prelude::*,
        save::format::{Name, Place, Vitals, Writer},
    };

    /// A unit as a release with fewer fields would write it. It also has one that has been retired since.
    #[derive(bilrost::Message)]
    struct OlderUnit {
        #[bilrost(1)]
        kind: u32,
        #[bilrost(3)]
        faction: Name,
        #[bilrost(4)]
        monster: Option<format::Monster>,
        #[bilrost(11)]
        vitals: Vitals,
        #[bilrost(12)]
        place: Place,
        #[bilrost(999)]
        retired: u32,
    }

    #[test]
    fn a_field_that_a_save_lacks_has_its_default_and_a_retired_one_is_skipped() {
        let mut app = App::new();
        app.add_plugins(MonsterAiPlugin::new(Tables::parse(r#"(monsters: [(id: 1, name: "wolf")])"#).unwrap()));
        let world = app.world_mut();
        let wolf = world.spawn((Monster::new("wolf"), GameHits, Transform::from_xyz(3.0, 4.0, 0.0))).id();
        world.step_monster_ai();
        world.trigger(Hit::new(wolf, 40.0));
        let (id, snapshot) = (world.get::<Unit>(wolf).unwrap().id(), Snapshot::take(world).unwrap());

        let (zone, mut units) = snapshot.facts().unwrap();
        let format::Unit { kind, faction, monster, vitals, place, .. } = units.next().unwrap().ok().unwrap();
        let mut writer = Writer::default();
        writer.prepend(&OlderUnit { kind, faction, monster, vitals, place, retired: 7 });
        writer.prepend(&zone);
        let restored = Snapshot { zone: writer.finish(), ..snapshot.clone() }.restore(world, []).unwrap();

        let wolf = world.entity(restored.entity(id).unwrap());
        let (combat, movement) = (wolf.get::<CombatState>().unwrap(), wolf.get::<BattleMove>().unwrap());
        assert_eq!((wolf.get::<MonAttrs>().unwrap().hp(), movement.position().into()), (60.0, (3.0, 4.0)));
        assert_eq!(
            (combat.state(), combat.cycle_damage(), wolf.contains::<GameHits>()),
            (LifeState::Normal, 0.0, false)
        );
    }
}
