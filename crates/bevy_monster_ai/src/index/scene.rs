//! A site as a deciding unit sees it: sight, range and reach.

use std::ops::Range;

use bevy_ecs::{prelude::*, system::SystemParam};
use glam::{Vec2, Vec3};
use monster_nav::{Grid, Moves, Trip};

use super::{GroupIndex, KindCache, Maps, Roster, RosterEntry, SiteRoster};
use crate::{
    base::{Dice, Millis, MonsterAiClock, MonsterAiSettings, Plane, Purpose, UnitId, UnitRef},
    tables::TableSet,
    unit::{Barred, BattleMove, Kind, MonAttrs, Unit, rush},
    world::{GroundFields, Map, PerSite, Routes, SiteId, Sites},
};

/// How long a failed chase is remembered for an enemy that has moved since.
const BARRED_FOR: Millis = 5000;

/// How far above the ground, in table units, a `Transform` can be that stands on it. A body's origin is often its middle.
const ON_THE_GROUND: Range<f32> = -0.5..1.25;

/// Read access to the zone, for a pass in which units decide.
#[derive(SystemParam)]
pub(crate) struct Senses<'w, 's> {
    pub roster: Res<'w, Roster>,
    pub sites: Res<'w, Sites>,
    maps: Maps<'w, 's>,
    routes: Res<'w, PerSite<Routes>>,
    pub settings: Res<'w, MonsterAiSettings>,
    pub clock: Res<'w, MonsterAiClock>,
    pub kinds: Res<'w, KindCache>,
    pub fields: Res<'w, GroundFields>,
    pub groups: Res<'w, GroupIndex>,
}

impl Senses<'_, '_> {
    #[inline]
    pub(crate) fn scene(&self, site: SiteId) -> Scene<'_> {
        let Self { roster, sites, maps, routes, settings, clock, kinds, groups, fields: _ } = self;
        Scene::new(roster.in_site(site), groups, maps.get(sites, site), &routes[site], settings, clock, kinds)
    }

    #[inline]
    pub(crate) fn scene_of(&self, who: UnitRef) -> Scene<'_> {
        self.scene(self.roster.site_of(who.id))
    }
}

/// One site.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub roster: SiteRoster<'a>,
    pub groups: &'a GroupIndex,
    pub map: Option<&'a Grid>,
    pub routes: &'a Routes,
    pub settings: &'a MonsterAiSettings,
    pub clock: &'a MonsterAiClock,
    pub tables: &'a TableSet,
    /// World units for each table unit.
    pub scale: f32,
    /// A distance too small to matter.
    pub tolerance: f32,
}

/// The unit that is deciding.
#[derive(Clone, Copy)]
pub(crate) struct Actor<'a> {
    pub seen: &'a RosterEntry,
    pub kind: &'a Kind,
    pub position: Vec2,
    /// The range that it fights at: that of its attack, unless it keeps its distance with a skill.
    pub range: f32,
    /// Its centre and radius.
    pub leash: Option<(Vec2, f32)>,
    pub marches: bool,
    /// The middle of its cone of sight, while it sees only that. See [`Self::looking`].
    pub looks_along: Option<Vec2>,
}

/// Whether a leash, given as its centre and radius, lets a unit go from one point to another. One that the game has thrown
/// outside it may still walk back in.
#[inline]
pub(crate) fn is_within_leash(leash: Option<(Vec2, f32)>, from: Vec2, to: Vec2) -> bool {
    leash.is_none_or(|(home, track)| {
        let distance_squared = home.distance_squared(to);
        distance_squared <= track * track || distance_squared <= home.distance_squared(from)
    })
}

/// Where a straight move ends that may not leave a circle. One that begins outside it may only come nearer.
pub(crate) fn stop_inside((centre, radius): (Vec2, f32), from: Vec2, to: Vec2) -> Vec2 {
    if is_within_leash(Some((centre, radius)), from, to) {
        return to;
    }
    let (way, offset) = ((to - from).normalize_or_zero(), from - centre);
    let (ahead, radius) = (offset.dot(way), 0.9999 * radius.max(offset.length()));
    let room = (ahead * ahead - offset.length_squared() + radius * radius).max(0.0).sqrt() - ahead;
    from + way * room.max(0.0)
}

/// How far above the ground a unit is that is drawn at a point; 0 if it stands on it, or the map is flat.
pub(crate) fn rise_of(map: Option<&Grid>, plane: Plane, scale: f32, drawn: Vec3) -> f32 {
    let rise = map.and_then(|map| map.height_at(plane.project(drawn))).map(|ground| plane.height(drawn) - ground);
    rise.filter(|rise| rise.is_finite() && !ON_THE_GROUND.contains(&(rise / scale))).unwrap_or(0.0)
}

impl Actor<'_> {
    #[inline]
    pub(crate) fn touch(&self, other: &RosterEntry) -> f32 {
        self.kind.radius + other.radius
    }

    /// Whether their bodies are in each other, by more than rounding, at this distance.
    #[inline]
    pub(crate) fn overlaps(&self, other: &RosterEntry, distance: f32) -> bool {
        distance < 0.99 * self.touch(other)
    }

    /// How far `range` carries against `other`. Touching bodies are always in range, and the slack lets two that each
    /// close half the gap get there.
    #[inline]
    pub(crate) fn stretch(&self, range: f32, other: &RosterEntry) -> f32 {
        let (range, touch) = (range * 1.0001, self.touch(other) * 1.05);
        if range > touch { range } else { touch }
    }

    #[inline]
    pub(crate) fn reach(&self, other: &RosterEntry) -> f32 {
        self.stretch(self.range, other)
    }

    /// Whether some place inside the leash has `other` in range.
    #[inline]
    pub(crate) fn leash_allows(&self, other: &RosterEntry) -> bool {
        self.leash.is_none_or(|(home, track)| home.distance(other.position()) <= track + self.reach(other) * 0.99)
    }

    /// A trip that keeps inside its leash.
    pub(crate) fn trip(&self, from: Vec2, to: Vec2) -> Trip {
        let trip = Trip::new(from, to, self.kind.radius).moving(self.kind.moves);
        self.leash.map_or(trip, |(home, track)| trip.leashed(home, track))
    }
}

impl<'a> Scene<'a> {
    #[inline]
    pub(crate) fn new(
        roster: SiteRoster<'a>,
        groups: &'a GroupIndex,
        map: Option<&'a Map>,
        routes: &'a Routes,
        settings: &'a MonsterAiSettings,
        clock: &'a MonsterAiClock,
        kinds: &'a KindCache,
    ) -> Self {
        Self {
            roster,
            groups,
            map: map.map(|map| &**map),
            routes,
            settings,
            clock,
            tables: &kinds.tables.0,
            scale: kinds.scale,
            tolerance: kinds.tolerance(),
        }
    }

    /// `None` for a unit that is dead or not placed.
    #[inline(always)]
    pub(crate) fn actor(&self, unit: &'a Unit, movement: &BattleMove) -> Option<Actor<'a>> {
        self.standing(unit).filter(|me| me.seen.is_present()).map(|me| self.leashed(me, movement))
    }

    /// One that [stands](Self::standing), as it may walk.
    #[inline(always)]
    pub(crate) fn leashed(&self, me: Actor<'a>, movement: &BattleMove) -> Actor<'a> {
        let marches = movement.lane().is_some();
        let mut track = (self.settings.leash && !marches).then_some(me.kind.track);
        // A summon does not set out for a place that it would be fetched back from.
        if let Some(limit) = me.kind.catch_up.filter(|_| self.groups.master_of(me.seen.who).is_some()) {
            track = Some(track.map_or(limit, |track| track.min(limit)));
        }
        Actor { leash: track.map(|track| (movement.home, track)), marches, ..me }
    }

    /// A unit, dead or alive, for questions that involve no walking.
    #[inline]
    pub(crate) fn standing(&self, unit: &'a Unit) -> Option<Actor<'a>> {
        let seen = self.roster.get(unit.who.id)?;
        Some(Actor {
            seen,
            kind: &unit.kind,
            position: seen.position(),
            range: unit.kind.range,
            leash: None,
            marches: false,
            looks_along: None,
        })
    }

    pub(crate) fn dice(&self, id: UnitId, purpose: Purpose) -> Dice {
        Dice::new(self.settings.seed, self.clock.step().get(), id.get(), purpose)
    }

    /// Moves a unit's window on a crowd from step to step.
    #[inline]
    pub(crate) fn salt(&self, me: &RosterEntry) -> u64 {
        self.clock.step().get().wrapping_add(me.who.id.get())
    }

    /// The place nearest to `point` where a body fits.
    pub(crate) fn fit(&self, point: Vec2, kind: &Kind) -> Vec2 {
        self.map.and_then(|map| kind.body(map).nearest_fit(point)).unwrap_or(point)
    }

    #[inline(always)]
    pub(crate) fn sees(&self, from: Vec2, to: Vec2) -> bool {
        self.map.is_none_or(|map| map.sees(from, to))
    }

    #[inline]
    pub(crate) fn can_walk(&self, from: Vec2, to: Vec2, kind: &Kind) -> bool {
        self.map.is_none_or(|map| kind.body(map).can_walk(from, to))
    }

    /// Whether nothing that stops this way of moving lies between two points.
    pub(crate) fn is_open(&self, from: Vec2, to: Vec2, moves: Moves) -> bool {
        self.map.is_none_or(|map| map.body(0.0, moves).can_walk(from, to))
    }

    /// Where a body ends that goes straight for a place.
    pub(crate) fn rush(&self, from: Vec2, to: Vec2, kind: &Kind) -> Vec2 {
        rush(self.map, kind, from, to)
    }

    /// Whether `other` is within `range` of the actor, on the plane and in height, with a clear line.
    #[inline(always)]
    pub(crate) fn in_range(&self, me: &Actor, other: &RosterEntry, range: f32) -> bool {
        let reach = me.stretch(range, other);
        me.position.distance_squared(other.position()) <= reach * reach
            && self.sees(me.position, other.position())
            && self.height_of(me.seen).zip(self.height_of(other)).is_none_or(|(mine, its)| (mine - its).abs() <= reach)
    }

    /// `None` on a flat map.
    #[inline]
    pub(crate) fn height_of(&self, unit: &RosterEntry) -> Option<f32> {
        Some(self.map?.height_at(unit.position())? + unit.rise())
    }

    /// Whether a unit is no more than `range` above or below the ground at a place.
    #[inline]
    pub(crate) fn is_level_with(&self, place: Vec2, unit: &RosterEntry, range: f32) -> bool {
        self.map.zip(self.height_of(unit)).is_none_or(|(map, height)| map.is_level_with(place, height, range))
    }

    /// Whether the actor could attack `other` from a place, if that were near enough on the plane.
    #[inline(always)]
    pub(crate) fn has_a_line(&self, me: &Actor, place: Vec2, other: &RosterEntry) -> bool {
        self.sees(place, other.position()) && self.is_level_with(place, other, me.reach(other))
    }

    /// A trip to a place inside the leash from which the actor can attack `other`.
    pub(crate) fn trip_to_strike(&self, me: &Actor, from: Vec2, other: &RosterEntry) -> Trip {
        let trip = me.trip(from, other.position()).within(me.reach(other) * 0.9999);
        self.height_of(other).map_or(trip, |height| trip.at_height(height))
    }

    #[inline(always)]
    pub(crate) fn can_strike(&self, me: &Actor, other: &RosterEntry) -> bool {
        self.in_range(me, other, me.range)
    }

    /// Whether it can attack `other` now or, as far as is known without a search, walk to where it could.
    pub(crate) fn can_reach(&self, me: &Actor, other: &RosterEntry, barred: Option<&Barred>) -> bool {
        let open = |map| self.routes.router.may_reach(map, &self.trip_to_strike(me, me.position, other));
        let walks = !me.marches && me.kind.speed > 0.0;
        self.can_strike(me, other)
            || walks && me.leash_allows(other) && self.map.is_none_or(open) && !self.is_barred(me, other, barred)
    }

    /// What to remember of a chase that has just failed.
    pub(crate) fn barred_now(&self, enemy: &RosterEntry) -> Barred {
        Barred { at: enemy.position(), time: self.clock.now, map_version: self.routes.map_version }
    }

    /// Whether the enemy and the map are as they were when a chase failed.
    pub(crate) fn still_bars(&self, barred: &Barred, other: &RosterEntry) -> bool {
        barred.map_version == self.routes.map_version && barred.at.distance(other.position()) < 2.0 * self.scale
    }

    fn is_barred(&self, me: &Actor, other: &RosterEntry, barred: Option<&Barred>) -> bool {
        barred.is_some_and(|barred| {
            let recent = barred.map_version == self.routes.map_version && self.clock.now < barred.time + BARRED_FOR;
            (recent || self.still_bars(barred, other))
                && !(self.can_walk(me.position, other.position(), me.kind) && other.rise() == 0.0)
        })
    }

    /// Among the units of `factions` in sight within `range`, the accepted one with the lowest score, and the lowest
    /// id among equals. `score` gets the squared distance. The cost is bounded in any crowd.
    pub(crate) fn best_in_sight<S: PartialOrd>(
        &self,
        me: &Actor,
        factions: u64,
        range: f32,
        mut score: impl FnMut(&RosterEntry, f32) -> Option<S>,
        mut accept: impl FnMut(&'a RosterEntry) -> bool,
    ) -> Option<(S, &'a RosterEntry)> {
        let mut best: Option<(S, &RosterEntry)> = None;
        self.roster.sample(factions, me.position, range, self.salt(me.seen), |other, distance_squared| {
            if let Some(score) = score(other, distance_squared)
                && best.as_ref().is_none_or(|(top, seen)| (&score, other.who.id) < (top, seen.who.id))
                && self.has_in_sight(me, other)
                && accept(other)
            {
                best = Some((score, other));
            }
        });
        best
    }

    /// As [`Self::best_in_sight`] by distance, but exact in a crowd too.
    pub(crate) fn nearest_in_sight(
        &self,
        me: &Actor,
        factions: u64,
        range: f32,
        mut accept: impl FnMut(&'a RosterEntry) -> bool,
    ) -> Option<&'a RosterEntry> {
        self.roster.nearest(factions, me.position, range, self.salt(me.seen), |other| {
            self.has_in_sight(me, other) && accept(other)
        })
    }

    #[inline]
    pub(crate) fn has_in_sight(&self, me: &Actor, other: &RosterEntry) -> bool {
        other.is_open()
            && other.who.id != me.seen.who.id
            && me.notices(other)
            && self.sees(me.position, other.position())
    }

    /// Nobody whom the actor can strike is further off.
    pub(crate) fn furthest_reach(&self, me: &Actor) -> f32 {
        me.range.max(me.kind.radius + self.roster.widest_near(me.position, me.kind.radius)) * 1.06
    }

    /// Whether an effect holds a unit, or a master of it, on another side.
    pub(crate) fn is_turned(&self, unit: &RosterEntry) -> bool {
        let mut masters = self.groups.masters_of(unit.who).filter_map(|master| self.roster.get(master.id));
        unit.is_turned || masters.any(|master| master.is_turned)
    }

    /// Whether the actor is a pet, and must not wake an enemy from an effect of its own side's. `attrs` gives that one's.
    #[inline(always)]
    pub(crate) fn spares<'b>(&self, me: &Actor, attrs: impl FnOnce() -> Option<&'b MonAttrs>) -> bool {
        let may_spare = !self.tables.ended_by_damage.is_empty() && me.kind.def.as_ref().is_some_and(|def| def.pet);
        may_spare && attrs().is_some_and(|attrs| self.is_put_to_sleep_by(me.seen.faction, attrs))
    }

    /// Whether a faction has given a unit an effect that damage would end.
    fn is_put_to_sleep_by(&self, faction: u8, attrs: &MonAttrs) -> bool {
        let fragile = attrs.active().iter().filter(|effect| self.tables.ended_by_damage.contains(&effect.def.name));
        fragile.filter_map(|effect| self.roster.get(effect.source?.id)).any(|source| source.faction == faction)
    }

    /// False only of a unit whose health is full. It saves a search for the hurt a look at the components of the others.
    #[inline]
    pub(crate) fn may_be_hurt(&self, unit: &RosterEntry) -> bool {
        self.roster.zone.may_be_hurt(unit) || !self.settings.skipping
    }

    #[inline]
    pub(crate) fn enemies_of(&self, me: &Actor) -> u64 {
        self.roster.zone.hostile_to(me.seen.faction)
    }
}
