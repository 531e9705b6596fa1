//! What has happened and has yet to be followed up, in this step or the next.

use std::collections::{BTreeMap, BTreeSet};

use bevy_ecs::prelude::*;
use bevy_platform::hash::FixedHasher;
use glam::Vec2;
use indexmap::{IndexMap, IndexSet};

use super::{Pack, SiteId};
use crate::{
    base::{Moment, UnitId, UnitRef},
    tables::Faction,
};

#[derive(Resource, Clone, Default)]
pub(crate) struct Pending {
    pub unplaced: IndexMap<UnitId, Unplaced, FixedHasher>,
    /// For the next combat-state stage.
    pub alerts: Vec<PendingAlert>,
    pub noises: Vec<PendingNoise>,
    pub heal_threat: Vec<HealThreat>,
    /// The new attackers of each group. The member that was hit may have gone by the next step.
    pub assaults: BTreeMap<Victims, BTreeSet<UnitRef>>,
    /// For the next spawn stage: the packs that respawn together and have reset.
    pub reset_packs: BTreeSet<Pack>,
    /// What death rules have just summoned, and new free summons, with the enemies that each takes over once it is placed.
    pub heirs: Vec<(Entity, Vec<(UnitRef, f64)>)>,
    /// The summons that have a lifetime, each with when that is over.
    pub short_lived: Vec<(Entity, Moment)>,
    /// Units to despawn at the end of the step.
    pub leaving: IndexSet<UnitRef, FixedHasher>,
    /// Counts the game's hits and orders since the last step, so that each hit rolls afresh.
    pub orders: u64,
    /// The work of telling crowds of triggers since the last step.
    pub crowd_work: u32,
    /// The monsters that have reset, and whose endless effects on their enemies have yet to be ended.
    pub have_reset: Vec<UnitId>,
}

impl Pending {
    pub(crate) fn place_later(&mut self, unit: Unplaced) {
        self.unplaced.insert(unit.who.id, unit);
    }

    /// Drops what waits for the combat-state stage.
    pub(crate) fn forget_news(&mut self) {
        (self.alerts, self.noises, self.heal_threat, self.assaults) = Default::default();
    }

    /// As [`Self::forget_news`], for one site. `site_of` gives a unit's.
    pub(crate) fn forget_news_of(&mut self, site: SiteId, site_of: impl Fn(UnitId) -> SiteId) {
        self.alerts.retain(|alert| alert.site != site);
        self.noises.retain(|noise| noise.site != site);
        self.heal_threat.retain(|heal| site_of(heal.healed) != site);
        self.assaults.retain(|victims, _| victims.site(&site_of) != site);
    }
}

/// A group that has been attacked.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Victims {
    Pack(Pack),
    /// With that master itself.
    SummonsOf(UnitRef),
}

impl Victims {
    /// `site_of` gives a unit's.
    pub(crate) fn site(&self, site_of: impl Fn(UnitId) -> SiteId) -> SiteId {
        match self {
            Self::Pack(pack) => pack.site,
            Self::SummonsOf(master) => site_of(master.id),
        }
    }
}

/// A unit that is built, but not yet in its site.
#[derive(Clone, Copy)]
pub(crate) struct Unplaced {
    pub who: UnitRef,
    /// Whether it comes from another site, and so is not new.
    pub has_moved: bool,
    /// Whether a fault in its position has been reported.
    pub reported: bool,
}

/// An attack on a unit, which its allies within range will hear of.
#[derive(Clone)]
pub(crate) struct PendingAlert {
    pub who: UnitRef,
    pub site: SiteId,
    pub faction: Faction,
    pub position: Vec2,
    pub range: f32,
}

/// A noise that the game has reported.
#[derive(Clone, Copy)]
pub(crate) struct PendingNoise {
    pub site: SiteId,
    pub at: Vec2,
    pub radius: f32,
    pub by: Option<UnitRef>,
}

/// The threat that a heal makes among the enemies of the healed.
#[derive(Clone, Copy)]
pub(crate) struct HealThreat {
    pub healed: UnitId,
    pub healer: UnitRef,
    pub threat: f64,
}
