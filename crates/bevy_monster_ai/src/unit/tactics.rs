//! What a unit is in the middle of: attacks, casts, flight, and the memory of its rules.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::identity::{UnitId, Who};
use crate::{clock::Millis, tables::SkillDef};

#[derive(Component, Debug, Default)]
pub(crate) struct Attacks {
    pub ready_at: Option<Millis>,
    /// Whom it attacked last in this fight.
    pub last_victim: Option<UnitId>,
    /// When it last attacked, if there is a last victim.
    pub struck_at: Millis,
    pub tactics: Option<Box<Tactics>>,
}

/// Boxed, since a plain fighter needs none of it.
#[derive(Debug, Default)]
pub(crate) struct Tactics {
    /// The victim of an announced attack, and when it lands.
    pub wind_up: Option<(Who, Millis)>,
    pub cast: Option<Cast>,
    pub skills_ready_at: Vec<(Arc<str>, Millis)>,
    pub flight: Option<Flight>,
    /// In world units.
    pub keep_distance: f32,
    /// By rule list.
    pub lists_ready_at: Vec<Option<Millis>>,
    /// By rule, counted through all lists.
    pub rules_ready_at: Vec<Millis>,
    /// The current target of its death rules.
    pub killer: Option<Who>,
}

#[derive(Clone, Debug)]
pub(crate) struct Cast {
    pub skill: Arc<SkillDef>,
    pub target: Who,
    pub lands_at: Millis,
    /// The game judges the range of a cast that it orders.
    pub ordered: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Flight {
    pub until: Millis,
    /// The ally that it runs to.
    pub refuge: Option<Who>,
}

impl Attacks {
    pub(crate) fn tactics_mut(&mut self) -> &mut Tactics {
        self.tactics.get_or_insert_default()
    }

    pub(crate) fn flight(&self) -> Option<Flight> {
        self.tactics.as_ref()?.flight
    }

    pub(crate) fn is_casting(&self) -> bool {
        self.tactics.as_ref().is_some_and(|tactics| tactics.cast.is_some())
    }

    pub(crate) fn is_busy(&self) -> bool {
        self.tactics.as_ref().is_some_and(|tactics| tactics.cast.is_some() || tactics.wind_up.is_some())
    }
}

/// Keeps monsters that have no rules out of the rule pass.
#[derive(Component, Debug)]
pub(crate) struct HasRules;
