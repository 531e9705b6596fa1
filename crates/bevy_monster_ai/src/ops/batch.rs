//! What lands together: a step's hits, heals and skills, or those of one order.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use crate::{
    base::{UnitId, UnitRef},
    index::Roster,
    rules::{Action, Activation, SummonCount},
    tables::{DamageKind, TableSet},
    unit::{HitFacts, Luck},
};

/// Damage, healing and the rest of skills, which land together. The resource is the step's.
#[derive(Resource, Default)]
pub(crate) struct Batch {
    pub damage: Vec<PendingDamage>,
    pub heals: Vec<PendingHeal>,
    pub effects: Vec<PendingEffect>,
    /// The summons of each master that has summoned in this batch, with the new ones, which are no units yet.
    pub summoned: HashMap<UnitId, SummonCount>,
    /// The skills, effects and rules that dealt hits.
    causes: Vec<Arc<str>>,
    chains: Chains,
}

/// The hits on each victim, as a linked list. A link is a hit's index plus one, or 0 at the end.
#[derive(Default)]
struct Chains {
    /// By roster row.
    first: Vec<u32>,
    /// By hit.
    next: Vec<u32>,
    /// The rows that have a list.
    rows: Vec<u32>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.damage.clear();
        self.heals.clear();
        self.effects.clear();
        self.summoned.clear();
        self.causes.clear();
    }

    /// Adds a hit, with the name of the skill, the effect or the rule that dealt it.
    pub(crate) fn deal(&mut self, hit: PendingDamage, cause: Option<&Arc<str>>) {
        if cause.is_some() && self.causes.last() != cause {
            self.causes.extend(cause.cloned());
        }
        self.damage.push(PendingDamage { cause: cause.map_or(u32::MAX, |_| self.causes.len() as u32 - 1), ..hit });
    }

    /// A hit that has come to `amount`, with the names of its element and its cause.
    pub(crate) fn hit_facts(&self, hit: &PendingDamage, amount: f64, tables: &TableSet) -> HitFacts {
        let element = hit.element.and_then(|element| tables.elements.get(usize::from(element))).cloned();
        HitFacts { amount, kind: hit.kind, element, cause: self.causes.get(hit.cause as usize).cloned() }
    }

    /// Groups the hits by victim, so that each is fetched once. Gives those that are present, in id order.
    pub(crate) fn group(&mut self, roster: &Roster) -> Vec<UnitRef> {
        let Chains { first, next, rows } = &mut self.chains;
        rows.drain(..).for_each(|row| first[row as usize] = 0);
        next.resize(self.damage.len(), 0);
        for (index, (hit, next)) in self.damage.iter().zip(next).enumerate().rev() {
            let row = hit.victim.row();
            if row >= first.len() {
                first.resize(row + 1, 0);
            }
            *next = std::mem::replace(&mut first[row], index as u32 + 1);
            if *next == 0 {
                rows.push(row as u32);
            }
        }
        let mut victims = Vec::with_capacity(rows.len());
        victims.extend(rows.iter().filter_map(|&row| Some(roster.present_in_row(row as usize)?.who)));
        victims.sort_unstable_by_key(|who| who.id.order());
        victims
    }

    fn chain(&self, victim: UnitId) -> impl Iterator<Item = usize> {
        let mut link = self.chains.first.get(victim.row()).copied().unwrap_or(0);
        std::iter::from_fn(move || {
            let index = (link as usize).wrapping_sub(1);
            link = *self.chains.next.get(index)?;
            Some(index)
        })
    }

    /// In the order in which they were dealt.
    pub(crate) fn damage_to(&self, victim: UnitId) -> impl Iterator<Item = &PendingDamage> {
        // The row's earlier holder may have been struck just before it was despawned.
        self.chain(victim).filter_map(|index| self.damage.get(index)).filter(move |hit| hit.victim.is(victim))
    }
}

/// Small, since a step can have one for every unit.
#[derive(Clone, Copy)]
pub(crate) struct PendingDamage {
    pub source: Option<UnitRef>,
    pub victim: UnitId,
    pub amount: f64,
    pub luck: Luck,
    pub kind: DamageKind,
    /// Its place among the elements.
    pub element: Option<u8>,
    /// Whether it is an attack that its source has a rule for.
    pub is_heeded: bool,
    /// Whether it comes of a `Hurt` rule, and so triggers none.
    pub is_an_answer: bool,
    /// Whether the source is known to be a living enemy, which saves looking it up.
    pub by_enemy: bool,
    /// Whether it comes from an effect that has outlived its source, who then gets the credit but not the blame.
    pub is_orphaned: bool,
    /// Whether an effect dealt it, which tells nothing of where its source is.
    pub is_a_tick: bool,
    /// An index into the batch's causes, or past them.
    cause: u32,
}

impl PendingDamage {
    pub(crate) fn new(source: Option<UnitRef>, victim: UnitId, kind: DamageKind, (amount, luck): (f64, Luck)) -> Self {
        let (element, is_heeded, is_an_answer, by_enemy, is_orphaned, is_a_tick) = Default::default();
        Self {
            source,
            victim,
            amount,
            luck,
            kind,
            element,
            is_heeded,
            is_an_answer,
            by_enemy,
            is_a_tick,
            is_orphaned,
            cause: u32::MAX,
        }
    }
}

pub(crate) struct PendingHeal {
    pub source: Option<UnitRef>,
    pub patient: UnitRef,
    pub amount: f64,
    pub cause: Option<Arc<str>>,
    /// As for damage: it then makes no threat.
    pub is_orphaned: bool,
}

impl PendingHeal {
    pub(crate) fn new(source: Option<UnitRef>, patient: UnitRef, amount: f64, cause: Option<Arc<str>>) -> Self {
        Self { source, patient, amount, cause, is_orphaned: false }
    }
}

/// An action that lands once the damage has.
pub(crate) struct PendingEffect {
    pub action: Arc<dyn Action>,
    pub activation: Arc<Activation>,
    pub target: UnitRef,
    pub salt: u64,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_victim_gets_its_own_hits_in_the_order_in_which_they_were_dealt() {
        let (mut batch, [wolf, bear]) = (Batch::default(), [UnitId::new(1, 0), UnitId::new(2, 1)]);
        for (victim, amount) in [(wolf, 1.0), (bear, 2.0), (wolf, 3.0)] {
            batch.deal(PendingDamage::new(None, victim, DamageKind::Pure, (amount, Luck::NONE)), None);
        }
        batch.group(&Roster::default());
        assert_eq!(Vec::from_iter(batch.damage_to(wolf).map(|hit| hit.amount)), [1.0, 3.0]);
        let in_the_wolfs_row = UnitId::new(3, 0);
        assert_eq!(batch.damage_to(in_the_wolfs_row).count(), 0);
    }
}
