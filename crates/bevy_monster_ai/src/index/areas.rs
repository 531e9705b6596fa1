//! Whom an area catches.

use std::ops::ControlFlow;

use glam::Vec2;

use super::{Scene, Seen};
use crate::{
    tables::{Area, AreaShape, Footprint, Side, SkillDef},
    unit::{Aim, Who},
};

/// A unit that an area could catch, and where it is.
type Candidate = (Who, Vec2);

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
    /// Whether an area on one side of `faction` can touch a unit.
    pub(crate) fn is_on_side(&self, faction: u8, side: Side, other: &Seen) -> bool {
        match side {
            Side::Allies => other.faction == faction,
            Side::Enemies => other.is_open() && self.roster.are_hostile(faction, other.faction),
        }
    }

    /// The units on one side of `faction` within a distance, as of the latest step, in no stated order.
    pub(crate) fn around(&self, faction: u8, side: Side, centre: Vec2, distance: f32) -> Vec<Candidate> {
        let factions = if side == Side::Allies { 1 << faction } else { self.roster.hostile_to(faction) };
        let mut found = Vec::with_capacity(16);
        self.roster.within(factions, centre, distance, |seen, _| {
            if self.is_on_side(faction, side, seen) {
                found.push((seen.who, seen.position()));
            }
            ControlFlow::Continue(())
        });
        found
    }

    /// Those in a footprint that have a clear line to its place, in no stated order. `around` gives the candidates within a
    /// distance of a point.
    pub(crate) fn caught(
        &self,
        footprint: &Footprint,
        at_most: Option<u32>,
        around: impl Fn(Vec2, f32) -> Vec<Candidate>,
    ) -> Vec<Who> {
        let mut found = around(footprint.at, footprint.bound());
        found.retain(|&(_, at)| footprint.contains(at) && self.sees(footprint.at, at));
        if let Some(most) = at_most.map(|most| most as usize).filter(|&most| most < found.len()) {
            found.select_nth_unstable_by(most, |one, other| nearer(footprint.at, one, other));
            found.truncate(most);
        }
        found.into_iter().map(|(who, _)| who).collect()
    }

    /// As [`Self::caught`], in id order, or for a chain in the order of its jumps. A chain begins with the `target` if
    /// that is a candidate.
    pub(crate) fn struck(
        &self,
        footprint: &Footprint,
        area: Area,
        target: Who,
        around: impl Fn(Vec2, f32) -> Vec<Candidate>,
    ) -> Vec<Who> {
        let AreaShape::Chain { radius, jumps } = footprint.shape else {
            let mut caught = self.caught(footprint, area.at_most, around);
            caught.sort();
            return caught;
        };
        let (mut struck, mut from) = (Vec::new(), footprint.at);
        while struck.len() <= jumps as usize {
            let fresh =
                around(from, radius).into_iter().filter(|(who, at)| !struck.contains(who) && self.sees(from, *at));
            let is_passed_over = |&(who, at): &Candidate| (who, at) != (target, footprint.at);
            let by_turn =
                |one: &_, other: &_| is_passed_over(one).cmp(&is_passed_over(other)).then(nearer(from, one, other));
            let Some((next, at)) = fresh.min_by(by_turn) else { break };
            struck.push(next);
            from = at;
        }
        struck
    }

    /// Those on whom a skill would land, as of the latest step. With no `aim`, it is aimed at where the target stands.
    pub(crate) fn touched_by(&self, caster: Who, skill: &SkillDef, target: Who, aim: Option<Aim>) -> Vec<Who> {
        let Some(area) = skill.area else { return Vec::from_iter(aim.is_none().then_some(target)) };
        let Some(me) = self.roster.get(caster.id) else { return Vec::new() };
        let at_target = || Some(Aim::new(me.position(), Vec2::X, self.roster.get(target.id)?.position(), None));
        let Some(aim) = aim.or_else(at_target) else { return Vec::new() };
        let footprint = aim.footprint(area.shape.scaled(self.scale));
        self.struck(&footprint, area, target, |centre, distance| self.around(me.faction, area.on, centre, distance))
    }
}

fn nearer(to: Vec2, (one, at): &Candidate, (other, there): &Candidate) -> std::cmp::Ordering {
    at.distance_squared(to).total_cmp(&there.distance_squared(to)).then(one.cmp(other))
}
