//! The events of many hits on one victim, kept small until they fire. Area skills in a crowd make millions.

use std::collections::VecDeque;

use bevy_ecs::entity::Entity;

use super::Damaged;
use crate::unit::Outcome;

/// Hits of one kind, element and cause, in order.
#[derive(Clone)]
pub(crate) struct Hits {
    first: Damaged,
    rest: VecDeque<LaterHit>,
}

/// What sets one apart from the first.
#[derive(Clone, Copy)]
struct LaterHit {
    by: Option<Entity>,
    amount: f64,
    absorbed: f64,
    outcome: Outcome,
}

impl Hits {
    pub(crate) fn new(first: Damaged) -> Self {
        Self { first, rest: VecDeque::new() }
    }

    pub(super) fn len(&self) -> usize {
        1 + self.rest.len()
    }

    /// Adds a hit if it is like the others, and says whether it was.
    #[inline]
    pub(crate) fn add(&mut self, hit: &Damaged) -> bool {
        let (first, &Damaged { entity, by, amount, outcome, ref cause, kind, ref element, absorbed }) =
            (&self.first, hit);
        let is_alike = (entity, kind, cause, element) == (first.entity, first.kind, &first.cause, &first.element);
        if is_alike {
            // Doubling would waste a third of what a great battle takes.
            if self.rest.len() == self.rest.capacity() {
                self.rest.reserve_exact(12 + self.rest.len() / 4);
            }
            self.rest.push_back(LaterHit { by, amount, absorbed, outcome });
        }
        is_alike
    }

    fn event(&self, LaterHit { by, amount, absorbed, outcome }: LaterHit) -> Damaged {
        Damaged { by, amount, absorbed, outcome, ..self.first.clone() }
    }

    /// Takes the first, unless that is the last.
    #[inline]
    pub(super) fn take_first(&mut self) -> Option<Damaged> {
        let LaterHit { by, amount, absorbed, outcome } = self.rest.pop_front()?;
        let first = self.first.clone();
        (self.first.by, self.first.amount, self.first.absorbed, self.first.outcome) = (by, amount, absorbed, outcome);
        Some(first)
    }

    pub(super) fn into_first(self) -> Damaged {
        self.first
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Damaged> {
        std::iter::once(self.first.clone()).chain(self.rest.iter().map(|&hit| self.event(hit)))
    }
}
