//! What lands together: a step's hits, heals and skills, or those of one order.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use crate::{
    formula::Luck,
    index::{Roster, Seen},
    tables::SkillDef,
    unit::{UnitId, Who},
};

/// Damage, healing and the rest of skills, which land together. The resource is the step's.
#[derive(Resource, Default)]
pub(crate) struct Batch {
    pub damage: Vec<PendingDamage>,
    pub heals: Vec<PendingHeal>,
    pub effects: Vec<PendingEffect>,
    /// The skills and effects that dealt hits.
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
        self.causes.clear();
    }

    /// Adds the hit of a skill or an effect.
    pub(crate) fn deal(&mut self, hit: PendingDamage, cause: &Arc<str>) {
        self.damage.push(PendingDamage { cause: self.causes.len() as u32, ..hit });
        self.causes.push(cause.clone());
    }

    pub(crate) fn cause(&self, hit: &PendingDamage) -> Option<Arc<str>> {
        self.causes.get(hit.cause as usize).cloned()
    }

    /// Groups the hits by victim, so that each victim is fetched once.
    pub(crate) fn group(&mut self) {
        let Chains { first, next, rows } = &mut self.chains;
        rows.drain(..).for_each(|row| first[row as usize] = 0);
        next.resize(self.damage.len(), 0);
        // With many hits the victims are listed afterwards, in the order in which they lie in memory.
        let few = self.damage.len() * 4 <= first.len();
        for (index, (hit, next)) in self.damage.iter().zip(next).enumerate().rev() {
            let row = hit.victim.row();
            if row >= first.len() {
                first.resize(row + 1, 0);
            }
            *next = std::mem::replace(&mut first[row], index as u32 + 1);
            if few && *next == 0 {
                rows.push(row as u32);
            }
        }
        if !few {
            rows.extend((0..).zip(&*first).filter(|&(_, &link)| link != 0).map(|(row, _)| row));
        }
    }

    /// Each victim that is present, once the hits are grouped.
    pub(crate) fn victims<'a>(&self, roster: &'a Roster) -> impl Iterator<Item = &'a Seen> {
        self.chains.rows.iter().filter_map(|&row| roster.present_in_row(row as usize))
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
        self.chain(victim).filter_map(|index| self.damage.get(index)).filter(move |hit| hit.victim == victim)
    }
}

/// Small, since a step can have one for every unit.
#[derive(Clone, Copy)]
pub(crate) struct PendingDamage {
    pub source: Option<Who>,
    pub victim: UnitId,
    pub amount: f64,
    pub luck: Luck,
    /// Whether the source is known to be a living enemy, which saves looking it up.
    pub by_enemy: bool,
    /// Whether it comes from an effect that has outlived its source, who then gets the credit but not the blame.
    pub is_orphaned: bool,
    /// An index into the batch's causes, or past them.
    cause: u32,
}

impl PendingDamage {
    pub(crate) fn new(source: Option<Who>, victim: UnitId, (amount, luck): (f64, Luck)) -> Self {
        Self { source, victim, amount, luck, by_enemy: false, is_orphaned: false, cause: u32::MAX }
    }

    /// A plain attack on an enemy.
    pub(crate) fn attack(source: Who, victim: UnitId, rolled: (f64, Luck)) -> Self {
        Self { by_enemy: true, ..Self::new(Some(source), victim, rolled) }
    }
}

pub(crate) struct PendingHeal {
    pub source: Option<Who>,
    pub patient: Who,
    pub amount: f64,
    pub cause: Option<Arc<str>>,
    /// As for damage: it then makes no threat.
    pub is_orphaned: bool,
}

impl PendingHeal {
    pub(crate) fn new(source: Option<Who>, patient: Who, amount: f64, cause: Option<Arc<str>>) -> Self {
        Self { source, patient, amount, cause, is_orphaned: false }
    }
}

/// The effect of a skill at `index`, if it is neither damage nor healing.
pub(crate) struct PendingEffect {
    pub caster: Who,
    pub target: Who,
    pub skill: Arc<SkillDef>,
    pub index: usize,
    /// Whether a death rule used the skill.
    pub posthumous: bool,
}
