//! Ground that holds an effect.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use bevy_ecs::prelude::*;

use super::SiteId;
use crate::{
    base::{Moment, UnitId, UnitRef},
    tables::{Faction, Footprint, Side},
};

/// The fields that `Field` actions have laid. [`FieldChanged`](crate::FieldChanged) tells when one comes or goes.
#[derive(Resource, Clone, Debug, Default)]
pub struct GroundFields {
    /// Each owner's are oldest first.
    pub(crate) by_owner: BTreeMap<UnitId, Vec<GroundField>>,
    pub(crate) last_id: u64,
}

impl GroundFields {
    /// Every field that there is, in the order of their owners' ids.
    pub fn iter(&self) -> impl Iterator<Item = &GroundField> {
        self.by_owner.values().flatten()
    }
}

/// A piece of ground that holds an effect on those who stand in it.
#[derive(Clone, Debug)]
pub struct GroundField {
    pub(crate) id: u64,
    pub(crate) owner: UnitRef,
    pub(crate) site: SiteId,
    /// That site's entity.
    pub(crate) in_site: Option<Entity>,
    pub(crate) effect: Arc<str>,
    pub(crate) footprint: Footprint,
    pub(crate) until: Moment,
    /// Its owner's side, `ap` and `map` when it was laid.
    pub(crate) faction: Faction,
    pub(crate) power: [f64; 2],
    pub(crate) on: Side,
    pub(crate) at_most: Option<u32>,
}

impl GroundField {
    /// A serial number that no other field of the zone has had.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Who laid it. That entity may have been despawned since.
    pub fn owner(&self) -> Entity {
        self.owner.entity
    }

    /// The [`Site`](crate::Site) that it lies in; `None` for the main one.
    pub fn site(&self) -> Option<Entity> {
        self.in_site
    }

    /// The name of the effect that it holds.
    pub fn effect(&self) -> &str {
        &self.effect
    }

    /// Its shape and its place.
    pub fn footprint(&self) -> Footprint {
        self.footprint
    }

    /// When its time is up, by [`MonsterAiClock::time`](crate::MonsterAiClock::time).
    pub fn ends_at(&self) -> Duration {
        self.until.to_duration()
    }
}
