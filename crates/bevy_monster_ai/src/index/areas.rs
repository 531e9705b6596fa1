//! Whom an area catches.

use std::collections::BinaryHeap;

use glam::Vec2;

use super::{RosterEntry, Scene};
use crate::{
    base::{UnitId, UnitRef},
    tables::{Area, AreaShape, Footprint, Side, SkillDef},
    unit::Aim,
};

/// The units that an area could catch.
pub(crate) trait Candidates {
    /// Visits those within a distance of a point, with where each is, in no stated order. Each visit gives a squared
    /// distance beyond which it may leave out the rest.
    fn around(&self, centre: Vec2, distance: f32, visit: impl FnMut(UnitRef, Vec2) -> f32);
}

/// The units on one side of a faction, where they were at the latest step.
#[derive(Clone, Copy)]
pub(crate) struct OnSide<'a> {
    pub scene: &'a Scene<'a>,
    pub faction: u8,
    pub side: Side,
}

impl OnSide<'_> {
    pub(crate) fn factions(&self) -> u64 {
        if self.side == Side::Allies { 1 << self.faction } else { self.scene.roster.zone.hostile_to(self.faction) }
    }

    pub(crate) fn includes(&self, other: &RosterEntry) -> bool {
        match self.side {
            Side::Allies => other.faction == self.faction,
            Side::Enemies => other.is_open() && self.scene.roster.zone.are_hostile(self.faction, other.faction),
        }
    }
}

impl Candidates for OnSide<'_> {
    fn around(&self, centre: Vec2, distance: f32, mut visit: impl FnMut(UnitRef, Vec2) -> f32) {
        self.scene.roster.closing_in(self.factions(), centre, distance, |seen, _| {
            if self.includes(seen) { visit(seen.who, seen.position()) } else { f32::INFINITY }
        });
    }
}

impl Aim {
    /// At a point, from a unit that stands there and faces that way. `shape` is in world units.
    pub(crate) fn new(from: Vec2, heading: Vec2, point: Vec2, shape: Option<AreaShape>) -> Self {
        let direction = (point - from).normalize_or(heading);
        let end = if let Some(AreaShape::Line { length, .. }) = shape { from + direction * length } else { point };
        Self { from, point, direction, end }
    }

    /// `shape` is in world units.
    pub(crate) fn footprint(&self, shape: AreaShape) -> Footprint {
        Footprint { shape, at: if shape.is_directed() { self.from } else { self.point }, direction: self.direction }
    }
}

impl Scene<'_> {
    pub(crate) fn on_side(&self, faction: u8, side: Side) -> OnSide<'_> {
        OnSide { scene: self, faction, side }
    }

    /// Whether an area at `centre` has a clear line to a unit that is `at` a place, and `reach` enough up or down.
    #[inline(always)]
    pub(crate) fn carries(&self, centre: Vec2, reach: f32, unit: UnitId, at: Vec2) -> bool {
        let Some(map) = self.map else { return true };
        if let Some(ground) = map.height_at(at) {
            let height = ground + self.roster.get(unit).map_or(0.0, RosterEntry::rise);
            if !map.is_level_with(centre, height, reach) {
                return false;
            }
        }
        map.sees(centre, at)
    }

    /// Whether a unit that is `at` a place is in a footprint, with a clear line to that one's place.
    #[inline(always)]
    pub(crate) fn catches(&self, footprint: &Footprint, who: UnitRef, at: Vec2) -> bool {
        footprint.contains(at) && self.carries(footprint.at, footprint.bound(), who.id, at)
    }

    /// Those whom a footprint catches, or the nearest of them, in no stated order.
    pub(crate) fn caught(&self, footprint: &Footprint, at_most: Option<u32>, units: &impl Candidates) -> Vec<UnitRef> {
        let (mut caught, mut nearest) = (Vec::new(), BinaryHeap::new());
        units.around(footprint.at, footprint.bound(), |who, at| {
            match at_most {
                _ if !self.catches(footprint, who, at) => {}
                None => caught.push(who),
                Some(most) => {
                    nearest.push(nearness(footprint.at, who, at));
                    if nearest.len() > most as usize {
                        return nearest
                            .pop()
                            .map_or(f32::INFINITY, |(distance_squared, _)| f32::from_bits(distance_squared));
                    }
                }
            }
            f32::INFINITY
        });
        caught.extend(nearest.into_iter().map(|(_, who)| who));
        caught
    }

    /// As [`Self::caught`], in id order, or for a chain in the order of its jumps. A chain begins with the `target` if
    /// that is a candidate, and jumps to no hidden enemy.
    pub(crate) fn struck(
        &self,
        footprint: &Footprint,
        area: Area,
        target: UnitRef,
        units: &impl Candidates,
    ) -> Vec<UnitRef> {
        let AreaShape::Chain { radius, jumps } = footprint.shape else {
            let mut caught = self.caught(footprint, area.at_most, units);
            caught.sort();
            return caught;
        };
        let (mut struck, mut from) = (Vec::new(), footprint.at);
        let is_hidden =
            |who: UnitRef| area.on == Side::Enemies && self.roster.get(who.id).is_some_and(|seen| seen.hidden);
        while struck.len() <= jumps as usize {
            let mut next: Option<(_, UnitRef, Vec2)> = None;
            units.around(from, radius, |who, at| {
                let turn = ((who, at) != (target, footprint.at), nearness(from, who, at));
                if next.is_none_or(|(best, ..)| turn < best)
                    && !struck.contains(&who)
                    && !(turn.0 && is_hidden(who))
                    && self.carries(from, radius, who.id, at)
                {
                    next = Some((turn, who, at));
                }
                next.map_or(f32::INFINITY, |(.., at)| at.distance_squared(from))
            });
            let Some((_, who, at)) = next else { break };
            struck.push(who);
            from = at;
        }
        struck
    }

    /// Those on whom a skill would land, as of the latest step. With no `aim`, it is aimed at where the target stands.
    pub(crate) fn touched_by(
        &self,
        caster: UnitRef,
        skill: &SkillDef,
        target: UnitRef,
        aim: Option<Aim>,
    ) -> Vec<UnitRef> {
        let Some(area) = skill.area else { return Vec::from_iter(aim.is_none().then_some(target)) };
        let Some(me) = self.roster.get(caster.id) else { return Vec::new() };
        let at_target = || Some(Aim::new(me.position(), Vec2::X, self.roster.get(target.id)?.position(), None));
        let Some(aim) = aim.or_else(at_target) else { return Vec::new() };
        let footprint = aim.footprint(area.shape.scaled(self.scale));
        self.struck(&footprint, area, target, &self.on_side(me.faction, area.on))
    }
}

/// Sorts units by their distance from a point, and then by id. Positive numbers order as their bits do.
fn nearness(to: Vec2, who: UnitRef, at: Vec2) -> (u32, UnitRef) {
    (at.distance_squared(to).to_bits(), who)
}
