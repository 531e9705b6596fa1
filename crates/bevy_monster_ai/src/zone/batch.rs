//! What lands together: a step's blows, heals and skills, or those of one order.

use std::sync::Arc;

use super::roster::Roster;
use crate::{
    formula::Rolled,
    tables::SkillDef,
    unit::{UnitId, Who},
};

/// Damage, healing and the rest of skills, which land together.
#[derive(Default)]
pub(crate) struct Batch {
    pub blows: Vec<Blow>,
    pub mends: Vec<Mend>,
    pub deeds: Vec<Deed>,
    /// Room for the order of the blows by victim.
    pub order: Vec<u64>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.blows.clear();
        self.mends.clear();
        self.deeds.clear();
    }

    /// Orders the blows by victim, so that each victim is fetched once, and in the order in which they lie in memory.
    pub(crate) fn sort(&mut self) {
        self.order.clear();
        self.order.extend((0..).zip(&self.blows).map(|(index, blow)| (blow.victim.id.row() as u64) << 32 | index));
        self.order.sort_unstable();
    }

    /// Each victim that is present, with where its blows begin in that order.
    pub(crate) fn victims<'a>(&'a self, roster: &'a Roster) -> impl Iterator<Item = (Who, u32)> {
        let runs = self.order.chunk_by(|one, other| one >> 32 == other >> 32);
        let starts = runs.scan(0, |next, run| Some((run[0] >> 32, std::mem::replace(next, *next + run.len() as u32))));
        starts.filter_map(|(row, start)| Some((roster.present_in_row(row as usize)?.who, start)))
    }

    pub(crate) fn blows_on(&self, victim: UnitId, start: u32) -> impl Iterator<Item = &Blow> {
        let run = self.order.iter().skip(start as usize).take_while(move |&key| key >> 32 == victim.row() as u64);
        // The row's earlier holder may have been struck just before it was despawned.
        run.map(|&key| &self.blows[key as u32 as usize]).filter(move |blow| blow.victim.id == victim)
    }
}

pub(crate) struct Blow {
    pub source: Option<Who>,
    pub victim: Who,
    pub rolled: Rolled,
    pub cause: Option<Arc<str>>,
    /// Whether the source is known to be a living enemy, which saves looking it up.
    pub by_enemy: bool,
}

impl Blow {
    pub(crate) fn new(source: Option<Who>, victim: Who, rolled: Rolled, cause: Option<Arc<str>>) -> Self {
        Self { source, victim, rolled, cause, by_enemy: false }
    }
}

pub(crate) struct Mend {
    pub source: Option<Who>,
    pub patient: Who,
    pub amount: f64,
    pub cause: Option<Arc<str>>,
}

/// The effect of a skill at `index`, if it is neither damage nor healing.
pub(crate) struct Deed {
    pub caster: Who,
    pub target: Who,
    pub skill: Arc<SkillDef>,
    pub index: usize,
    /// Whether a death rule used the skill.
    pub posthumous: bool,
}
