//! Who belongs with whom: the members of each pack, and the summons of each master.

use std::sync::Arc;

use bevy_app::App;
use bevy_ecs::{
    entity::{EntityHashMap, EntityHashSet},
    prelude::*,
    world::DeferredWorld,
};
use bevy_platform::collections::HashMap;
use smallvec::SmallVec;

use super::{Agenda, Duty, Roster};
use crate::{
    base::{UnitId, UnitRef},
    unit::{Summon, Unit},
    world::Pack,
};

/// A game can make masters of each other's summons, so a walk up the chain has to end somewhere.
const MOST_MASTERS: usize = 16;

type Members = HashMap<Entity, UnitId>;

/// It follows the `Pack` and `Summon` components, so it holds corpses too.
#[derive(Resource, Default)]
pub(crate) struct GroupIndex {
    summons: HashMap<UnitId, Members>,
    /// By summon, its id and its master.
    masters: EntityHashMap<(UnitId, UnitRef)>,
    /// By roster row, how many masters and summons its units have. Most have none, and need no look-up.
    bonds: Vec<u32>,
    members: HashMap<Pack, Members>,
    packs: EntityHashMap<Pack>,
}

fn units(members: Option<&Members>) -> impl Iterator<Item = UnitRef> {
    members.into_iter().flatten().map(|(&entity, &id)| UnitRef { id, entity })
}

impl GroupIndex {
    /// In no stated order.
    #[inline]
    pub(crate) fn summons_of(&self, master: UnitId) -> impl Iterator<Item = UnitRef> + use<'_> {
        units(if self.has_bonds(master) { self.summons.get(&master) } else { None })
    }

    #[inline]
    pub(crate) fn has_summons(&self, master: UnitId) -> bool {
        self.has_bonds(master) && self.summons.contains_key(&master)
    }

    #[inline]
    fn has_bonds(&self, id: UnitId) -> bool {
        self.bonds.get(id.row()).is_some_and(|&bonds| bonds > 0)
    }

    /// Counts one more bond between a summon and its master or, with -1, one less.
    fn count_bond(&mut self, ends: [UnitId; 2], more: i32) {
        for row in ends.into_iter().filter(|&id| id != UnitId::STRANGER).map(UnitId::row) {
            self.bonds.resize(self.bonds.len().max(row + 1), 0);
            self.bonds[row] = self.bonds[row].saturating_add_signed(more);
        }
    }

    /// Whether a unit has a pack, a master or a summon.
    pub(crate) fn ties(&self, who: UnitRef) -> bool {
        self.pack_of(who).is_some() || self.master_of(who).is_some() || self.has_summons(who.id)
    }

    pub(crate) fn pack_of(&self, member: UnitRef) -> Option<&Pack> {
        self.packs.get(&member.entity)
    }

    #[inline]
    pub(crate) fn master_of(&self, summon: UnitRef) -> Option<UnitRef> {
        if self.has_bonds(summon.id) { Some(self.masters.get(&summon.entity)?.1) } else { None }
    }

    /// Its master, that one's master, and so on.
    #[inline]
    pub(crate) fn masters_of(&self, summon: UnitRef) -> impl Iterator<Item = UnitRef> {
        (0..MOST_MASTERS).scan(summon, |who, _| self.master_of(*who).inspect(|&master| *who = master))
    }

    /// In no stated order.
    pub(crate) fn members_of(&self, pack: &Pack) -> impl Iterator<Item = UnitRef> + use<'_> {
        units(self.members.get(pack))
    }
}

/// The groups that have been gathered and have not changed since. A group is a unit and all that packs and masters tie to it.
#[derive(Resource, Default)]
pub(crate) struct Groups(EntityHashMap<Arc<[UnitRef]>>);

impl Groups {
    /// The members of a unit's group, in id order.
    pub(crate) fn of(&mut self, index: &GroupIndex, roster: &Roster, first: UnitRef) -> Arc<[UnitRef]> {
        if let Some(known) = self.0.get(&first.entity) {
            return known.clone();
        }
        // Each with whether it was found through its pack, which need not be gone through again.
        let (mut found, mut known) =
            (SmallVec::<[_; 16]>::from_slice(&[(first, false)]), EntityHashSet::with_capacity(14));
        known.insert(first.entity);
        for next in 0.. {
            let Some(&(member, by_its_pack)) = found.get(next) else { break };
            let mut add = |who: UnitRef, by_its_pack| {
                if roster.get(who.id).is_some() && known.insert(who.entity) {
                    found.push((who, by_its_pack));
                }
            };
            if let Some(pack) = index.pack_of(member).filter(|_| !by_its_pack) {
                index.members_of(pack).for_each(|mate| add(mate, true));
            }
            index.summons_of(member.id).chain(index.master_of(member)).for_each(|other| add(other, false));
        }
        found.sort_unstable_by_key(|(who, _)| who.id);
        let group = Arc::<[UnitRef]>::from_iter(found.iter().map(|&(who, _)| who));
        self.0.extend(group.iter().map(|who| (who.entity, group.clone())));
        group
    }

    fn forget(&mut self, member: Entity) {
        for who in self.0.remove(&member).iter().flat_map(|group| group.iter()) {
            self.0.remove(&who.entity);
        }
    }
}

/// Takes an entity out of the set under `key`, and drops the set if that empties it.
fn remove<K: Eq + std::hash::Hash>(sets: &mut HashMap<K, Members>, key: K, entity: Entity) {
    if sets.get_mut(&key).is_some_and(|set| set.remove(&entity).is_some() && set.is_empty()) {
        sets.remove(&key);
    }
}

pub(super) fn install(app: &mut App) {
    fn with_id<C: Component + Clone>(world: &DeferredWorld, entity: Entity) -> Option<(UnitId, C)> {
        Some((world.get::<Unit>(entity)?.id(), world.get::<C>(entity)?.clone()))
    }
    app.init_resource::<GroupIndex>().init_resource::<Groups>();
    app.add_observer(|gone: On<Discard<(Unit, Pack, Summon)>>, mut groups: ResMut<Groups>| groups.forget(gone.entity));
    app.add_observer(|added: On<Insert<Summon>>, mut world: DeferredWorld| {
        if let Some((id, Summon { master, .. })) = with_id(&world, added.entity) {
            let mut groups = world.resource_mut::<GroupIndex>();
            groups.summons.entry(master.id).or_default().insert(added.entity, id);
            groups.masters.insert(added.entity, (id, master));
            groups.count_bond([id, master.id], 1);
            [added.entity, master.entity].into_iter().for_each(|member| world.resource_mut::<Groups>().forget(member));
            world.get_resource_mut::<Roster>().into_iter().for_each(|mut roster| roster.note_follower(master.id));
        }
    });
    app.add_observer(|added: On<Insert<Pack>>, mut world: DeferredWorld| {
        if let Some((id, pack)) = with_id::<Pack>(&world, added.entity) {
            let mut groups = world.resource_mut::<GroupIndex>();
            let mate = groups.members_of(&pack).next().map(|mate| mate.entity);
            groups.members.entry(pack.clone()).or_default().insert(added.entity, id);
            groups.packs.insert(added.entity, pack);
            mate.into_iter().chain([added.entity]).for_each(|member| world.resource_mut::<Groups>().forget(member));
        }
    });
    app.add_observer(|gone: On<Discard<Summon>>, mut groups: ResMut<GroupIndex>, mut agenda: ResMut<Agenda>| {
        if let Some((id, master)) = groups.masters.remove(&gone.entity) {
            agenda.wake(master.id, [Duty::Rules]);
            groups.count_bond([id, master.id], -1);
            remove(&mut groups.summons, master.id, gone.entity);
        }
    });
    app.add_observer(|gone: On<Discard<Pack>>, mut groups: ResMut<GroupIndex>| {
        if let Some(pack) = groups.packs.remove(&gone.entity) {
            remove(&mut groups.members, pack, gone.entity);
        }
    });
}
