//! The events of many hits on one victim, kept small until they fire. Area skills in a crowd make millions.

use bevy_ecs::entity::Entity;

use super::Damaged;
use crate::{tables::DamageKind, unit::Outcome};

/// What sets a hit apart from an earlier one with the same victim, element and cause.
#[derive(Clone, Copy)]
pub(super) struct LaterHit {
    by: Option<Entity>,
    amount: f64,
    absorbed: f64,
    outcome: Outcome,
    kind: DamageKind,
}

impl LaterHit {
    /// `None` if more sets them apart.
    #[inline]
    pub(super) fn after(first: &Damaged, hit: &Damaged) -> Option<Self> {
        let &Damaged { entity, by, amount, outcome, ref cause, kind, ref element, absorbed } = hit;
        let is_alike = entity == first.entity && *cause == first.cause && *element == first.element;
        is_alike.then_some(Self { by, amount, absorbed, outcome, kind })
    }

    #[inline]
    pub(super) fn write_over(self, hit: &mut Damaged) {
        Self { by: hit.by, amount: hit.amount, absorbed: hit.absorbed, outcome: hit.outcome, kind: hit.kind } = self;
    }
}
