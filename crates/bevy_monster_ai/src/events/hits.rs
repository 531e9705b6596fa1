//! The events of hits, kept small until they fire. Area skills in a crowd make millions.

use std::sync::Arc;

use bevy_ecs::entity::Entity;

use super::Damaged;
use crate::{tables::DamageKind, unit::Outcome};

struct SmallHit {
    entity: Entity,
    by: Option<Entity>,
    amount: f64,
    absorbed: f64,
    outcome: Outcome,
    kind: DamageKind,
    /// The place of its cause and its element among the names, or past them if it has neither.
    names: u32,
}

/// In the order in which they fire.
#[derive(Default)]
pub(super) struct Hits {
    hits: Vec<SmallHit>,
    /// How many of those have fired.
    done: usize,
    names: Vec<(Option<Arc<str>>, Option<Arc<str>>)>,
}

impl Hits {
    #[inline(always)]
    pub(super) fn push(&mut self, Damaged { entity, by, amount, outcome, cause, kind, element, absorbed }: Damaged) {
        let (own, mut names) = ((cause, element), u32::MAX);
        if !matches!(own, (None, None)) {
            if self.names.last() != Some(&own) {
                self.names.push(own);
            }
            names = self.names.len() as u32 - 1;
        }
        self.hits.push(SmallHit { entity, by, amount, absorbed, outcome, kind, names });
    }

    #[inline(always)]
    fn event(&self, &SmallHit { entity, by, amount, absorbed, outcome, kind, names }: &SmallHit) -> Damaged {
        let (cause, element) = self.names.get(names as usize).cloned().unwrap_or_default();
        Damaged { entity, by, amount, outcome, cause, kind, element, absorbed }
    }

    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<Damaged> {
        let hit = self.event(self.hits.get(self.done)?);
        self.done += 1;
        Some(hit)
    }

    pub(super) fn waiting(&self) -> impl Iterator<Item = Damaged> {
        self.hits[self.done..].iter().map(|hit| self.event(hit))
    }

    pub(super) fn clear(&mut self) {
        self.hits.clear();
        self.names.clear();
        self.done = 0;
    }

    pub(super) fn shrink(&mut self) {
        self.hits.shrink_to_fit();
        self.names.shrink_to_fit();
    }
}
