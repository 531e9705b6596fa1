//! What one client has been told, and what is new to it.

use std::{collections::BTreeMap, sync::Arc};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{FieldView, UnitEvent, UnitView, ZoneUpdate, update::Standpoint};
use crate::{
    index::{Roster, Seen},
    unit::{UnitId, Who},
    zone::{GroundFields, Millis, SiteId},
};

/// How much further than its range a viewer keeps a unit in view, so that one at the edge does not come and go.
const MARGIN: f32 = 1.1;
/// With more updates waiting than this, they are dropped and the client starts afresh.
const MOST_WAITING: usize = 4096;

/// One client's view of the zone, on the server. Put it on any entity, and send what [`take_updates`](Self::take_updates) gives.
///
/// It sees the units and fields that are in its unit's site and within its range, but no hidden unit of another faction. A unit
/// stays in view until it is a tenth further off. Walls make no difference.
#[derive(Component, Debug)]
pub struct Viewer {
    /// The unit from which it looks, mostly the client's player. While that is gone, it sees nothing.
    pub unit: Entity,
    /// In world units.
    pub range: f32,
    standpoint: Standpoint,
    /// In id order.
    known: Vec<InView>,
    /// By id, when each ends.
    fields: BTreeMap<u64, Millis>,
    next_number: u64,
    waiting: Vec<ZoneUpdate>,
}

#[derive(Clone, Debug)]
pub(super) struct InView {
    pub who: Who,
    pub view: Arc<UnitView>,
}

/// Where a viewer looks from.
#[derive(Clone, Copy)]
pub(super) struct Eye {
    unit: UnitId,
    pub site: SiteId,
    pub at: Vec2,
    faction: u8,
    range: f32,
}

impl Eye {
    pub(super) fn new(own: &Seen, at: Vec2, range: f32) -> Self {
        Self { unit: own.who.id, site: own.site, at, faction: own.faction, range: range.max(0.0) }
    }

    pub(super) fn furthest(&self) -> f32 {
        self.range * MARGIN
    }

    pub(super) fn sees(&self, unit: &Seen, at: Vec2, is_known: impl FnOnce() -> bool) -> bool {
        let is_within = |range: f32| self.at.distance_squared(at) <= range * range;
        is_within(self.furthest())
            && (!unit.hidden || unit.faction == self.faction)
            && (is_within(self.range) || is_known())
    }
}

/// What all the viewers' updates are made from.
pub(super) struct Round<'a> {
    /// It has only the times.
    pub blank: ZoneUpdate,
    pub is_after_a_step: bool,
    /// In the order of their units, each with its place in the order in which they happened.
    pub events: &'a [(usize, UnitEvent)],
    pub fields: &'a GroundFields,
    pub roster: &'a Roster,
}

impl Round<'_> {
    fn events_of(&self, unit: UnitId) -> impl Iterator<Item = &(usize, UnitEvent)> {
        let first = self.events.partition_point(|(_, event)| event.unit() < unit);
        self.events[first..].iter().take_while(move |(_, event)| event.unit() == unit)
    }
}

fn find(units: &[InView], id: UnitId) -> Option<&InView> {
    units.binary_search_by_key(&id, |unit| unit.who.id).ok().map(|index| &units[index])
}

impl Viewer {
    /// Its first update has all that is in view, so a client can join at any time.
    pub fn new(unit: Entity, range: f32) -> Self {
        let (standpoint, known, fields, waiting) = Default::default();
        Self { unit, range, standpoint, known, fields, next_number: 0, waiting }
    }

    /// The updates that have been made since the last call, in order. If 4,096 are left waiting, they are dropped for one that
    /// starts the client afresh.
    pub fn take_updates(&mut self) -> Vec<ZoneUpdate> {
        std::mem::take(&mut self.waiting)
    }

    /// The units that the client has been told of, in id order: those for which to send it data of your own.
    pub fn units(&self) -> impl Iterator<Item = Entity> {
        self.known.iter().map(|unit| unit.who.entity)
    }

    pub(super) fn is_new(&self) -> bool {
        self.next_number == 0
    }

    pub(super) fn knows(&self, id: UnitId) -> bool {
        find(&self.known, id).is_some()
    }

    /// Makes its update, unless that would say nothing. One for a step at least says the time.
    pub(super) fn tell(&mut self, round: &Round, eye: Option<Eye>, site: Option<&str>, mut in_view: Vec<InView>) {
        if self.waiting.len() == MOST_WAITING {
            *self = Self::new(self.unit, self.range);
        }
        in_view.sort_unstable_by_key(|unit| unit.who.id);
        let ids = Vec::from_iter(in_view.iter().map(|unit| unit.who.id));
        let is_in_view = |id| ids.binary_search(&id).is_ok();
        let mut update = ZoneUpdate { number: self.next_number, ..round.blank.clone() };
        let own_unit = eye.map(|eye| eye.unit);
        if (own_unit, site) != (self.standpoint.unit, self.standpoint.site.as_deref()) {
            self.standpoint = Standpoint { unit: own_unit, site: site.map(Into::into) };
            update.standpoint = Some(self.standpoint.clone());
        }
        for InView { who, view } in &mut in_view {
            *view = view.masked(is_in_view).map_or_else(|| view.clone(), Arc::new);
            // After a restore, an id may be another unit's.
            match find(&self.known, who.id).filter(|old| old.who.entity == who.entity) {
                None => update.entered.push(UnitView::clone(view)),
                Some(old) if Arc::ptr_eq(&old.view, view) => {}
                Some(old) => {
                    update.changed.extend(Some((who.id, old.view.changes_to(view))).filter(|it| !it.1.is_empty()))
                }
            }
        }
        update.left = self.known.iter().map(|unit| unit.who.id).filter(|&id| !is_in_view(id)).collect();
        update.events = self.events(round, &update, &ids);
        self.tell_of_fields(round, eye, &is_in_view, &mut update);
        self.known = in_view;
        if round.is_after_a_step || self.is_new() || update.has_news() {
            self.next_number += 1;
            self.waiting.push(update);
        }
    }

    /// Those of the units in view, and the last of those that are no more. One that has gone into hiding takes its own along.
    fn events(&self, round: &Round, update: &ZoneUpdate, in_view: &[UnitId]) -> Vec<UnitEvent> {
        let gone = Vec::from_iter(update.left.iter().copied().filter(|&id| round.roster.entity(id).is_none()));
        let knows = |id| in_view.binary_search(&id).or(gone.binary_search(&id)).is_ok();
        // What a new viewer's first update shows has happened before it came.
        let subjects = in_view.iter().chain(&gone).filter(|_| !self.is_new());
        let mut events = Vec::from_iter(subjects.flat_map(|&id| round.events_of(id)));
        events.sort_unstable_by_key(|&(number, _)| number);

        let is_spawned =
            |id| !self.is_new() && round.events_of(id).any(|(_, event)| matches!(event, UnitEvent::Spawned { .. }));
        let found = update.entered.iter().filter(|view| !is_spawned(view.id)).map(|view| UnitEvent::Spawned {
            unit: view.id,
            position: view.position.into(),
            summoner: None,
            origin: None,
            respawned: false,
            restored: true,
        });
        found.chain(events.into_iter().map(|(_, event)| event.masked(&knows))).collect()
    }

    fn tell_of_fields(
        &mut self,
        round: &Round,
        eye: Option<Eye>,
        knows: &dyn Fn(UnitId) -> bool,
        update: &mut ZoneUpdate,
    ) {
        let mut old = std::mem::take(&mut self.fields);
        for field in round.fields.iter() {
            let footprint = field.footprint;
            if eye.is_some_and(|eye| {
                eye.site == field.site && eye.at.distance(footprint.at) <= eye.range + footprint.bound()
            }) {
                if old.remove(&field.id) != Some(field.until) {
                    update.fields.push(FieldView::of(field, Some(field.owner.id).filter(|&id| knows(id))));
                }
                self.fields.insert(field.id, field.until);
            }
        }
        update.ended_fields.extend(old.into_keys());
    }
}
