//! The summons of each master.

use bevy_ecs::{prelude::*, world::DeferredWorld};
use bevy_platform::collections::HashMap;

use crate::unit::{CombatState, Summon, UnitId};

/// It follows the `Summon` components, so it holds corpses too.
#[derive(Resource, Default)]
pub(crate) struct SummonIndex(HashMap<UnitId, Vec<Entity>>);

impl SummonIndex {
    /// How many living summons a master has. `combat` fetches a unit's state.
    pub(crate) fn count<'a>(&self, master: UnitId, combat: impl Fn(Entity) -> Option<&'a CombatState>) -> u32 {
        let summons = self.0.get(&master).into_iter().flatten();
        summons.filter(|&&summon| combat(summon).is_some_and(CombatState::is_alive)).count() as u32
    }

    pub(super) fn add(&mut self, summon: &Summon, entity: Entity) {
        self.0.entry(summon.master.id).or_default().push(entity);
    }
}

pub(super) fn note_summon(added: On<Insert<Summon>>, mut world: DeferredWorld) {
    if let Some(summon) = world.get::<Summon>(added.entity).cloned() {
        world.resource_mut::<SummonIndex>().add(&summon, added.entity);
    }
}

pub(super) fn forget_summon(gone: On<Discard<Summon>>, mut world: DeferredWorld) {
    let Some(master) = world.get::<Summon>(gone.entity).map(|summon| summon.master.id) else { return };
    let by_master = &mut world.resource_mut::<SummonIndex>().into_inner().0;
    if let Some(summons) = by_master.get_mut(&master) {
        summons.retain(|&summon| summon != gone.entity);
        if summons.is_empty() {
            by_master.remove(&master);
        }
    }
}
