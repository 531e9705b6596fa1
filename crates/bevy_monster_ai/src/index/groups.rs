//! Who belongs with whom: the members of each pack, and the summons of each master.

use bevy_app::App;
use bevy_ecs::{
    entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    world::DeferredWorld,
};
use bevy_platform::collections::{HashMap, HashSet};

use crate::unit::{Pack, Summon, UnitId, Who};

/// A game can make masters of each other's summons, so a walk up the chain has to end somewhere.
const MOST_MASTERS: usize = 16;

/// It follows the `Pack` and `Summon` components, so it holds corpses too.
#[derive(Resource, Default)]
pub(crate) struct GroupIndex {
    summons: HashMap<UnitId, EntityHashSet>,
    masters: EntityHashMap<Who>,
    members: HashMap<Pack, EntityHashSet>,
    packs: EntityHashMap<Pack>,
}

impl GroupIndex {
    /// In no stated order.
    pub(crate) fn summons_of(&self, master: UnitId) -> impl Iterator<Item = Entity> + use<'_> {
        self.summons.get(&master).into_iter().flatten().copied()
    }

    pub(crate) fn has_summons(&self, master: UnitId) -> bool {
        self.summons.contains_key(&master)
    }

    /// Its master, that one's master, and so on.
    pub(crate) fn masters_of(&self, summon: Who) -> impl Iterator<Item = Who> {
        std::iter::successors(Some(summon), |who| self.masters.get(&who.entity).copied()).skip(1).take(MOST_MASTERS)
    }

    /// In no stated order.
    pub(crate) fn members_of(&self, pack: &Pack) -> impl Iterator<Item = Entity> + use<'_> {
        self.members.get(pack).into_iter().flatten().copied()
    }

    pub(crate) fn is_in_a_group(&self, who: Who) -> bool {
        self.packs.contains_key(&who.entity) || self.masters.contains_key(&who.entity) || self.has_summons(who.id)
    }

    /// A unit and all that packs and masters tie to it, in id order. `unit` says which unit an entity is.
    pub(crate) fn group_of(&self, first: Who, unit: impl Fn(Entity) -> Option<Who>) -> Vec<Who> {
        let (mut group, mut found, mut packs) = (vec![first], EntityHashSet::from([first.entity]), HashSet::new());
        let mut next = 0;
        while let Some(&member) = group.get(next) {
            let master = self.masters.get(&member.entity).filter(|master| unit(master.entity) == Some(**master));
            let summons = self.summons.get(&member.id).into_iter().flatten().copied();
            let new_pack = self.packs.get(&member.entity).filter(|pack| packs.insert(*pack));
            let mates = new_pack.into_iter().flat_map(|pack| self.members_of(pack));
            let tied = summons.chain(mates).chain(master.map(|master| master.entity));
            group.extend(tied.filter(|&entity| found.insert(entity)).filter_map(&unit));
            next += 1;
        }
        group.sort();
        group
    }

    fn add_summon(&mut self, entity: Entity, summon: &Summon) {
        self.summons.entry(summon.master.id).or_default().insert(entity);
        self.masters.insert(entity, summon.master);
    }

    fn add_member(&mut self, entity: Entity, pack: Pack) {
        self.members.entry(pack.clone()).or_default().insert(entity);
        self.packs.insert(entity, pack);
    }
}

/// Takes an entity out of the set under `key`, and drops the set if that empties it.
fn remove<K: Eq + std::hash::Hash>(sets: &mut HashMap<K, EntityHashSet>, key: Option<K>, entity: Entity) {
    if let Some(key) = key
        && sets.get_mut(&key).is_some_and(|set| set.remove(&entity) && set.is_empty())
    {
        sets.remove(&key);
    }
}

pub(super) fn install(app: &mut App) {
    app.init_resource::<GroupIndex>();
    app.add_observer(|added: On<Insert<Summon>>, mut world: DeferredWorld| {
        if let Some(summon) = world.get::<Summon>(added.entity).cloned() {
            world.resource_mut::<GroupIndex>().add_summon(added.entity, &summon);
        }
    });
    app.add_observer(|added: On<Insert<Pack>>, mut world: DeferredWorld| {
        if let Some(pack) = world.get::<Pack>(added.entity).cloned() {
            world.resource_mut::<GroupIndex>().add_member(added.entity, pack);
        }
    });
    app.add_observer(|gone: On<Discard<Summon>>, mut groups: ResMut<GroupIndex>| {
        let master = groups.masters.remove(&gone.entity);
        remove(&mut groups.summons, master.map(|master| master.id), gone.entity);
    });
    app.add_observer(|gone: On<Discard<Pack>>, mut groups: ResMut<GroupIndex>| {
        let pack = groups.packs.remove(&gone.entity);
        remove(&mut groups.members, pack, gone.entity);
    });
}
