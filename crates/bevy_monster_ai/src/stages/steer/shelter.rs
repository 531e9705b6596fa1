//! Stepping out of a harmful field, and waiting beside it.

use glam::Vec2;

use super::{
    Finding,
    walker::{Progress, Walker},
};
use crate::{
    index::RosterEntry,
    stages::combat_state::is_defenceless,
    tables::{Immunities, Side},
    unit::{MonAttrs, Motion, Pursuit, Shelter, Span, Stop},
    world::{GroundField, GroundFields},
};

/// It looks for safe ground in this many directions, on at most this many rings round it.
const BEARINGS: usize = 16;
const TURN: Vec2 = Vec2::new(0.923_879_5, 0.382_683_43);
const RINGS: u8 = 64;

/// Only such a monster looks for fields.
pub(super) fn is_harmed(attrs: &MonAttrs) -> bool {
    attrs.active().iter().any(|effect| effect.def.harms && effect.span != Span::Talent)
}

impl Walker<'_> {
    /// For a monster with nobody to fight, or no way to its target. `None` if no field harms it where it stands, or where
    /// it was when it stepped out.
    pub(super) fn take_shelter(
        &mut self,
        fields: &GroundFields,
        attrs: &MonAttrs,
        master: Option<&RosterEntry>,
    ) -> Option<Progress> {
        let old = self.movement.itinerary.as_mut().and_then(|itinerary| itinerary.habits.shelter.take());
        if old.is_none() && !is_harmed(attrs) || is_defenceless(self.me.kind, attrs) {
            return None;
        }
        let (scene, who) = (self.scene, self.me.seen.who);
        let harmful = Vec::from_iter(fields.iter().filter(|field| self.is_harmed_by(field)));
        let is_safe = |place: Vec2| !harmful.iter().any(|field| scene.catches(&field.footprint, who, place));

        // A summon waits only while its master stands in the field, or it would be left behind.
        if is_safe(self.me.position) && old.is_none_or(|old| is_safe(master.map_or(old.left, RosterEntry::position))) {
            return None;
        }
        let left = old.map_or(self.me.position, |old| old.left);
        let widest = harmful.iter().map(|field| field.footprint.bound()).fold(0.0, f32::max);
        // A summon that left on another side than its master would have to come through again.
        let safe_master = master.map(RosterEntry::position).filter(|&at| is_safe(at));
        let mut centres = safe_master.into_iter().chain([self.from]);
        let kept = old.map(|old| old.at).filter(|&at| is_safe(at));
        let place = kept.or_else(|| centres.find_map(|centre| self.find_safe_ground(centre, widest, is_safe)));
        let progress = place.map(|at| if self.has_reached(at) { Progress::IDLE } else { self.go_to(at) });
        let way_out = place.filter(|_| progress.is_some_and(|progress| !progress.is_hopeless()));
        self.movement.itinerary_mut().habits.shelter = way_out.map(|at| Shelter { at, left });
        // One that is in combat soon gives up, and heals then.
        let is_held =
            attrs.is_immobile() || !self.movement.has_leg() || self.movement.motion == Motion::Stopped(Stop::Crowd);
        if (way_out.is_none() || is_held) && !self.in_combat && !is_safe(self.me.position) {
            self.out.findings.push((who, Finding::Trapped));
        }
        Some(Progress::new(Pursuit::None, progress.and_then(|progress| progress.stop)))
    }

    /// For a monster that is going home. One that has stepped out of a field which lies on its home too is as near as it can be.
    pub(super) fn is_sheltered_from_home(&mut self, fields: &GroundFields) -> bool {
        let Some(shelter) = self.movement.itinerary.as_mut().and_then(|itinerary| itinerary.habits.shelter.take())
        else {
            return false;
        };
        let (who, home) = (self.me.seen.who, self.movement.home);
        let lies_on_home =
            |field: &GroundField| self.is_harmed_by(field) && self.scene.catches(&field.footprint, who, home);
        let is_sheltered = fields.iter().any(lies_on_home) && self.has_reached(shelter.at);
        if is_sheltered {
            self.movement.itinerary_mut().habits.shelter = Some(shelter);
        }
        is_sheltered
    }

    fn is_harmed_by(&self, field: &GroundField) -> bool {
        let (scene, me) = (self.scene, self.me.seen);
        let catches_its_side = scene.tables.faction(&field.faction).is_some_and(|faction| match field.on {
            Side::Enemies => scene.roster.zone.are_hostile(faction as u8, me.faction),
            Side::Allies => faction == usize::from(me.faction),
        });
        let effect = scene.tables.effects.get(&field.effect).filter(|_| field.site == me.site && catches_its_side);
        effect.is_some_and(|effect| {
            effect.harms && Immunities::refuse(self.me.kind.immunities().into_iter(), effect).is_some()
        })
    }

    /// The place nearest to `centre` that has room to spare: one that it can walk straight to or, failing that, by any way.
    fn find_safe_ground(&self, centre: Vec2, widest: f32, is_safe: impl Fn(Vec2) -> bool) -> Option<Vec2> {
        let (scene, me, from) = (self.scene, &self.me, self.from);
        let gap = (4.0 * widest / f32::from(RINGS)).max(0.25 * scene.scale);
        let ways = std::iter::successors(Some(self.movement.heading()), |&way| Some(TURN.rotate(way))).take(BEARINGS);
        let rings = (1..=RINGS).flat_map(|ring| ways.clone().map(move |way| (way, gap * f32::from(ring))));
        let places = rings.map(|(way, distance)| [distance, distance + me.kind.radius].map(|far| centre + way * far));
        let mut safe = places.filter(|&[edge, place]| is_safe(edge) && is_safe(place)).map(|[_, place]| place);
        let has_a_way = |place: Vec2| {
            let is_open =
                |map| me.kind.body(map).fits(place) && scene.routes.router.may_reach(map, &me.trip(from, place));
            self.leash_holds(place) && scene.map.is_none_or(is_open)
        };
        safe.clone().find(|&place| self.is_free(from, place)).or_else(|| safe.find(|&place| has_a_way(place)))
    }
}
