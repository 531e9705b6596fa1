//! Reading other units, while rules are judged or while actions run.

use bevy_ecs::{prelude::*, system::SystemParam};
use smallvec::SmallVec;

use crate::{
    base::UnitRef,
    index::Scene,
    unit::{Attacks, BattleMove, CombatState, Extras, MonAttrs, Monster, Unit},
};

pub(crate) trait Others {
    fn vitals(&self, entity: Entity) -> Option<(&MonAttrs, &CombatState)>;

    fn details(&self, entity: Entity) -> Option<Details<'_>>;

    /// What a monster was spawned with, beyond its entry and level.
    fn extras(&self, entity: Entity) -> Option<&Extras>;
}

/// The parts of a unit that few words ask about.
pub(crate) struct Details<'a> {
    pub unit: &'a Unit,
    pub attacks: &'a Attacks,
    pub movement: &'a BattleMove,
}

impl<'a> dyn Others + 'a {
    /// A master's living summons, the free ones too, in no stated order. Those of a dead master are about to go, and do
    /// not count.
    fn living_summons<'s>(&'s self, scene: &Scene<'s>, master: UnitRef) -> impl Iterator<Item = Entity> {
        let is_there = scene.roster.present(master.id).is_some();
        let free = self.details(master.entity).and_then(|master| master.attacks.tactics.as_ref());
        let all = scene
            .groups
            .summons_of(master.id)
            .map(|summon| summon.entity)
            .chain(free.into_iter().flat_map(|it| &it.free_summons).copied());
        all.filter(move |&summon| is_there && self.vitals(summon).is_some_and(|(_, combat)| combat.is_alive()))
    }
}

/// How many living summons a master has, by the ids of their entries.
#[derive(Default)]
pub(crate) struct SummonCount(SmallVec<[(u32, u32); 4]>);

impl SummonCount {
    pub(crate) fn take(scene: &Scene, others: &dyn Others, master: UnitRef) -> Self {
        let mut count = Self::default();
        let entries = others.living_summons(scene, master).filter_map(|summon| others.details(summon)?.unit.entry());
        entries.for_each(|entry| count.add(entry));
        count
    }

    pub(crate) fn add(&mut self, entry: u32) {
        match self.0.iter_mut().find(|(known, _)| *known == entry) {
            Some((_, count)) => *count += 1,
            None => self.0.push((entry, 1)),
        }
    }

    pub(crate) fn all(&self) -> u32 {
        self.0.iter().map(|(_, count)| count).sum()
    }

    pub(crate) fn of(&self, entry: u32) -> u32 {
        self.0.iter().find(|(known, _)| *known == entry).map_or(0, |&(_, count)| count)
    }
}

/// The other units, for a pass that changes none of what it reads.
#[derive(SystemParam)]
pub(crate) struct Onlookers<'w, 's> {
    vitals: Query<'w, 's, (&'static MonAttrs, &'static CombatState)>,
    details: Query<'w, 's, (&'static Unit, &'static Attacks, &'static BattleMove)>,
    monsters: Query<'w, 's, &'static Monster>,
}

impl Others for Onlookers<'_, '_> {
    fn vitals(&self, entity: Entity) -> Option<(&MonAttrs, &CombatState)> {
        self.vitals.get(entity).ok()
    }

    fn details(&self, entity: Entity) -> Option<Details<'_>> {
        self.details.get(entity).ok().map(|(unit, attacks, movement)| Details { unit, attacks, movement })
    }

    fn extras(&self, entity: Entity) -> Option<&Extras> {
        self.monsters.get(entity).ok()?.extras()
    }
}
