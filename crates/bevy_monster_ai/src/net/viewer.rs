//! What one client has been told, and what is new to it.

use std::collections::BTreeMap;

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use glam::Vec2;
use smallvec::SmallVec;

use super::{CastView, FieldView, UnitEvent, UnitView, ZoneUpdate, update::Standpoint, view::ViewChange};
use crate::{
    base::{Moment, UnitId, UnitRef},
    index::{Roster, RosterEntry},
    world::{GroundFields, SiteId},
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
    fields: BTreeMap<u64, Moment>,
    next_number: u64,
    /// The number of the last round that it had a part in.
    last_round: u64,
    waiting: Vec<ZoneUpdate>,
}

#[derive(Clone, Debug)]
pub(super) struct InView {
    pub who: UnitRef,
    /// As [`UnitView::named`]. Once it is known, it lacks those that are not.
    pub named: [Option<UnitId>; 3],
    /// Where its changes begin and end among those of the round; `None` if nobody saw it in the last.
    pub changes: Option<[u32; 2]>,
    /// Whether it is out of range, and so in view only if it was before.
    pub is_in_the_margin: bool,
}

/// A unit as the viewers were told of it in a round.
pub(super) struct Told {
    pub who: UnitRef,
    pub round: u64,
    pub view: UnitView,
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
    pub(super) fn new(own: &RosterEntry, at: Vec2, range: f32) -> Self {
        Self { unit: own.who.id, site: own.site, at, faction: own.faction, range: range.max(0.0) }
    }

    pub(super) fn furthest(&self) -> f32 {
        self.range * MARGIN
    }

    pub(super) fn may_see(&self, unit: &RosterEntry, at: Vec2) -> bool {
        self.at.distance_squared(at) <= self.furthest() * self.furthest()
            && (!unit.hidden || unit.faction == self.faction)
    }

    pub(super) fn has_in_range(&self, at: Vec2) -> bool {
        self.at.distance_squared(at) <= self.range * self.range
    }
}

/// What all the viewers' updates are made from.
pub(super) struct Round<'a> {
    pub number: u64,
    /// It has only the times.
    pub blank: ZoneUpdate,
    /// Whether the clients must hear of the time, even with no other news: after a step, or a change of pace.
    pub tells_the_time: bool,
    /// By roster row.
    pub views: &'a [Option<Told>],
    pub changes: &'a [ViewChange],
    /// In the order in which they happened.
    pub events: &'a [UnitEvent],
    pub events_by_unit: HashMap<UnitId, SmallVec<[usize; 2]>>,
    pub fields: &'a GroundFields,
    pub roster: &'a Roster,
}

impl Round<'_> {
    fn events_of(&self, unit: UnitId) -> impl Iterator<Item = usize> {
        self.events_by_unit.get(&unit).into_iter().flatten().copied()
    }

    fn view(&self, unit: &InView) -> Option<&UnitView> {
        Some(&self.views.get(unit.who.id.row())?.as_ref()?.view)
    }

    fn cast(&self, unit: &InView) -> Option<CastView> {
        let cast = self.view(unit)?.cast.clone()?;
        Some(if unit.named[1].is_some() { cast } else { cast.without_target() })
    }

    /// Adds to an update what is new of a unit, given what the client knew of it.
    fn tell_of(&self, unit: &InView, known: Option<&InView>, update: &mut ZoneUpdate) {
        let (id, [target, aimed_at, master]) = (unit.who.id, unit.named);
        let Some((known, [first, end])) = known.zip(unit.changes) else {
            let whole = self.view(unit).map(|view| UnitView { target, master, cast: self.cast(unit), ..view.clone() });
            return update.entered.extend(whole);
        };
        let mut has_a_new_cast = aimed_at != known.named[1];
        for change in &self.changes[first as usize..end as usize] {
            match change {
                ViewChange::Target(_) | ViewChange::Master(_) => {}
                ViewChange::Cast(_) => has_a_new_cast = true,
                change => update.changed.push((id, change.clone())),
            }
        }
        if target != known.named[0] {
            update.changed.push((id, ViewChange::Target(target)));
        }
        if master != known.named[2] {
            update.changed.push((id, ViewChange::Master(master)));
        }
        if has_a_new_cast {
            update.changed.push((id, ViewChange::Cast(self.cast(unit).map(Box::new))));
        }
    }
}

impl Viewer {
    /// It looks `range` world units round `unit`. Its first update has all that is in view, so a client can join at any time.
    pub fn new(unit: Entity, range: f32) -> Self {
        let (standpoint, known, fields, waiting) = Default::default();
        Self { unit, range, standpoint, known, fields, next_number: 0, last_round: 0, waiting }
    }

    /// Drops the updates that wait. The next has all that is in view, for a client that has lost one.
    pub fn start_afresh(&mut self) {
        *self = Self::new(self.unit, self.range);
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

    /// Makes its update, unless that would say nothing. One for a step at least says the time.
    pub(super) fn tell(&mut self, round: &Round, eye: Option<Eye>, site: Option<&str>, mut in_view: Vec<InView>) {
        if self.waiting.len() == MOST_WAITING || self.last_round + 1 != round.number {
            self.start_afresh();
        }
        self.last_round = round.number;
        in_view.sort_by_key(|unit| unit.who.id);
        let mut known = self.known.iter().map(|unit| unit.who.id).peekable();
        in_view.retain(|unit| {
            while known.next_if(|&id| id < unit.who.id).is_some() {}
            !unit.is_in_the_margin || known.peek() == Some(&unit.who.id)
        });
        let ids = Vec::from_iter(in_view.iter().map(|unit| unit.who.id));
        let is_in_view = |id| ids.binary_search(&id).is_ok();
        let mut update = ZoneUpdate { number: self.next_number, ..round.blank.clone() };
        let own_unit = eye.map(|eye| eye.unit);
        if (own_unit, site) != (self.standpoint.unit, self.standpoint.site.as_deref()) {
            self.standpoint = Standpoint { unit: own_unit, site: site.map(Into::into) };
            update.standpoint = Some(self.standpoint.clone());
        }
        let mut known = self.known.iter().peekable();
        update
            .changed
            .reserve(in_view.iter().filter_map(|unit| unit.changes.map(|[first, end]| (end - first) as usize)).sum());
        for unit in &mut in_view {
            unit.named = unit.named.map(|other| other.filter(|&id| is_in_view(id)));
            while let Some(gone) = known.next_if(|old| old.who.id < unit.who.id) {
                update.left.push(gone.who.id);
            }
            round.tell_of(unit, known.next_if(|old| old.who.id == unit.who.id), &mut update);
        }
        update.left.extend(known.map(|gone| gone.who.id));
        update.events = self.events(round, &update, &ids);
        self.tell_of_fields(round, eye, &is_in_view, &mut update);
        self.known = in_view;
        if round.tells_the_time || self.is_new() || update.has_news() {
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
        events.sort_unstable();

        let is_a_spawn = |index: usize| matches!(round.events[index], UnitEvent::Spawned { .. });
        let is_spawned = |id| !self.is_new() && round.events_of(id).any(is_a_spawn);
        let found = update.entered.iter().filter(|view| !is_spawned(view.id)).map(|view| UnitEvent::Spawned {
            unit: view.id,
            position: view.position.into(),
            summoner: view.master,
            origin: None,
            respawned: false,
            restored: true,
        });
        found.chain(events.into_iter().map(|index| round.events[index].masked(&knows))).collect()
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
