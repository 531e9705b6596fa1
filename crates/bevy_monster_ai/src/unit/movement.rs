//! Where a unit stands, and the leg that it walks.

use std::f64::consts::TAU;

use bevy_ecs::prelude::*;
use glam::{Affine3A, Vec2, Vec3};
use monster_nav::{Body, Grid, Route, Side};

use super::{
    Barred, Kind, KnownWays, Walk,
    motion::{Lane, LaneDirection, Motion, Stop},
};
use crate::{
    base::{Moment, MonsterAiClock},
    tables::Idle,
};

/// The most, in table units, that the game can move a monster at once for that to be a shove and not a teleport.
pub(crate) const LARGEST_SHIFT: f32 = 0.5;

pub(crate) const AXES: [Vec2; 4] = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y];

/// A unit's position, home, heading, leg and lane, in world units.
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct BattleMove {
    pub(crate) position: Vec2,
    pub(crate) home: Vec2,
    /// Where others see it: where it stood at the latest step or has been put since, even if its leg was cut short.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) sensed: Vec2,
    /// How far it moved between the last two steps.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) drift: Vec2,
    /// On a map with heights, how far the game holds it above the ground. It is 0 unless that is too far for it to stand there.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) rise: f32,
    /// Of any length but 0, since most are never asked for.
    pub(crate) heading: Vec2,
    /// Where its leg ends, if it has one.
    pub(crate) end: Vec2,
    pub(crate) shape: LegShape,
    pub(crate) motion: Motion,
    /// The translation that the plugin last wrote or read, by which it notices the game's moves.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) drawn: Vec3,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) pursuit: Pursuit,
    /// When its pursuit last counted as attacking, unless it is settled.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) pursued_at: Moment,
    /// Whether it stands in reach of a target that stands still, with nothing to plan. Its pursuit then counts in every step.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) is_settled: bool,
    /// Whether the game kept it from walking its last leg.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) was_blocked: bool,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) claim: Option<Claim>,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) feints: Feints,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) jam: Option<Box<Jam>>,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) itinerary: Option<Box<Itinerary>>,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) handling: Option<Box<Handling>>,
    /// Only while its leg, or its rest, is part of one.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) walk: Option<Walk>,
}

/// The shape of a leg.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) enum LegShape {
    #[default]
    None,
    Straight,
    /// Its points are in the itinerary.
    Bent,
}

/// How the last step's attempt to reach its target, or home, went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Pursuit {
    #[default]
    None,
    Reachable,
    /// For a route, in a queue, or to see where steering leads.
    Waiting,
    Unreachable,
    /// It flees, and has nowhere to run.
    Cornered,
}

/// What a chaser has seen of its target's turns.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Feints {
    /// How the target moved in the last step.
    pub drift: Vec2,
    /// Whether it moved much the same in the step before. Otherwise the move may have been a jump.
    pub is_steady: bool,
    /// How often a turn has taken the target out of reach.
    pub count: u8,
    /// Whether its last turn was a right angle or more.
    pub doubled_back: bool,
}

impl Feints {
    /// Whether the chaser has stopped trusting where its target seems to be heading.
    pub(crate) fn make_wary(&self) -> bool {
        self.count >= 2
    }
}

/// An attacker's place beside its target. It goes when the target changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Claim {
    /// From the target; `None` if every place was taken.
    pub offset: Option<Vec2>,
    /// How many steps it has spent in reach since it or the target last had to move.
    pub looks: u8,
    /// Whether it is to move on once it rests. It stood in another body when it made the claim, or only walls kept it from a place.
    pub wants_room: bool,
}

/// What a walker keeps in mind while solid bodies are in its way.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Jam {
    /// How long it has got nowhere, in milliseconds.
    pub stuck_for: u16,
    /// How far it has gone round them, in its own radii.
    pub way_round: f32,
    /// How far it has walked freely since, in its own radii.
    pub free_run: f32,
    pub goes_left: bool,
    /// Whether it has stopped short of a place that others fill.
    pub was_crowded_out: bool,
    /// How long it has tried for a place beside its target, in milliseconds.
    pub tried_for: u16,
    /// How often it has pushed past other attackers.
    pub pushes: u8,
    /// The nearest that it has been to its target.
    pub nearest: f32,
    /// How many bodies were in reach of its target when it last looked.
    pub rivals: u16,
}

/// What the game or a march does with it. Few units have any of this, so frames and plans seldom follow the pointer.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Handling {
    /// Its parent, and the transform from that one's space to the world.
    pub parent: Option<Box<(Entity, Affine3A)>>,
    /// How far the game has moved it off its leg, or from where it stood, since the last step.
    pub shift: Vec2,
    pub lane: Option<Lane>,
    pub errand: Option<Vec2>,
}

/// Boxed, since a monster that stands or chases in the open needs none of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Itinerary {
    pub path: Pathing,
    pub habits: Habits,
}

/// How it is getting round walls.
#[derive(Clone, Debug, Default)]
pub(crate) struct Pathing {
    /// The goal that it waits for a route to.
    pub asked: Option<Vec2>,
    /// With the goal that it was asked for.
    pub route: Option<(Route, Vec2)>,
    /// The last search that found no route.
    pub failed: Option<Barred>,
    /// The nearest that steering has brought it to its goal, and when.
    pub nearest: Option<(f32, Moment)>,
    /// The side that it steers to.
    pub side: Side,
    /// The points of a bent leg.
    pub bends: Vec<Vec2>,
}

/// How it passes its time at peace.
#[derive(Clone, Debug, Default)]
pub(crate) struct Habits {
    pub idle: Idle,
    pub stroll: Option<Vec2>,
    pub rests_until: Moment,
    pub patrol_index: usize,
    pub known_ways: Option<Box<KnownWays>>,
    /// Where a marcher or a patroller, whose home goes with it, began.
    pub start: Option<Vec2>,
    /// The way that it faces at home, if its spawn gives one.
    pub facing: Option<Vec2>,
    /// Whether it has gone to a noise, and is not back yet.
    pub has_strayed: bool,
    pub shelter: Option<Shelter>,
}

/// Where a monster waits for a harmful field to end.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shelter {
    pub at: Vec2,
    /// The place in the field that it has left.
    pub left: Vec2,
}

impl BattleMove {
    /// Where it stood at the latest step, or where its leg was cut short. Between steps its `Transform` is ahead.
    pub fn position(&self) -> Vec2 {
        self.position
    }

    /// The centre of its leash, where it goes back to.
    pub fn home(&self) -> Vec2 {
        self.home
    }

    /// The points that it walks through before the next step, ending where it will stand.
    pub fn leg(&self) -> &[Vec2] {
        match (self.shape, &self.itinerary) {
            (LegShape::None, _) => &[],
            (LegShape::Bent, Some(itinerary)) => &itinerary.path.bends,
            _ => std::slice::from_ref(&self.end),
        }
    }

    /// The corners of its route that lie beyond this leg.
    pub fn route(&self) -> impl Iterator<Item = Vec2> {
        self.itinerary.iter().flat_map(|itinerary| &itinerary.path.route).flat_map(|(route, _)| route.points())
    }

    /// Whether it moves and, if it should but does not, why.
    pub fn motion(&self) -> Motion {
        self.motion
    }

    /// The way that it faces, of length 1: along its leg or, standing, at its target or as it was spawned to. A unit that the game moves faces the way that
    /// it last went.
    pub fn heading(&self) -> Vec2 {
        self.heading.normalize_or(Vec2::X)
    }

    /// The heading in radians, in [0, 2π), from +x towards +y (towards +z on XZ).
    pub fn angle(&self) -> f64 {
        let angle = f64::from(self.heading.y).atan2(self.heading.x.into()).rem_euclid(TAU);
        if angle < TAU { angle.abs() } else { 0.0 }
    }

    /// [`Self::angle`] × 10⁸, rounded down, for network clients.
    pub fn angle_e8(&self) -> u32 {
        (self.angle() * 1e8) as u32
    }

    /// Its lane, if it is a marcher.
    pub fn lane(&self) -> Option<&Lane> {
        self.handling.as_ref()?.lane.as_ref()
    }

    /// Its lane, to change from the next step on.
    pub fn lane_mut(&mut self) -> Option<&mut Lane> {
        self.handling.as_mut()?.lane.as_mut()
    }

    /// Makes it a marcher from the next step on or, with `None`, a monster whose home is where it stands.
    pub fn set_lane(&mut self, lane: Option<Lane>) {
        (self.handling_mut().lane, self.walk) = (lane, None);
    }

    /// When its pursuit last counted as attacking, before the steer stage of the step that is running.
    pub(crate) fn last_pursued(&self, clock: &MonsterAiClock) -> Moment {
        if self.is_settled { clock.previous } else { self.pursued_at }
    }

    /// Says whether it was settled.
    pub(crate) fn unsettle(&mut self, clock: &MonsterAiClock) -> bool {
        self.pursued_at = self.last_pursued(clock);
        std::mem::take(&mut self.is_settled)
    }

    /// How far it has to go to a point, by its route if it has one.
    pub(crate) fn way_to(&self, goal: Vec2) -> f32 {
        let mut from = self.position;
        self.route().chain([goal]).map(|to| std::mem::replace(&mut from, to).distance(to)).sum()
    }

    pub(crate) fn has_leg(&self) -> bool {
        self.shape != LegShape::None
    }

    /// Takes up a way to pass the time, from where it stands. False if its numbers make no sense.
    pub(crate) fn take_up(&mut self, idle: &Idle) -> bool {
        match idle {
            Idle::Stand => return true,
            &Idle::March(x) if x.is_finite() => {
                let direction = if x < self.position.x { LaneDirection::Left } else { LaneDirection::Right };
                self.set_lane(Some(Lane::new(direction, x)));
                self.heading = Vec2::X * f32::from(direction as i8);
            }
            Idle::Wander(radius) if (0.0..f32::INFINITY).contains(radius) => {
                self.itinerary_mut().habits.idle = idle.clone();
                return true;
            }
            Idle::Patrol(points) if !points.is_empty() && points.iter().all(|point| point.is_finite()) => {
                self.itinerary_mut().habits.idle = idle.clone();
            }
            Idle::March(_) | Idle::Wander(_) | Idle::Patrol(_) => return false,
        }
        self.itinerary_mut().habits.start = Some(self.position);
        true
    }

    pub(crate) fn leg_end(&self) -> Option<Vec2> {
        self.has_leg().then_some(self.end)
    }

    pub(crate) fn clear_leg(&mut self) {
        self.shape = LegShape::None;
        if let Some(handling) = &mut self.handling {
            handling.shift = Vec2::ZERO;
        }
    }

    /// Makes the leg one straight line.
    pub(crate) fn head_for(&mut self, end: Vec2) {
        (self.shape, self.end) = (LegShape::Straight, end);
    }

    /// Turns towards a point, and says whether that is a new heading.
    #[inline]
    pub(crate) fn face(&mut self, point: Vec2) -> bool {
        let heading = point - self.position;
        heading != Vec2::ZERO && std::mem::replace(&mut self.heading, heading) != heading
    }

    pub(crate) fn extend_leg(&mut self, to: Vec2) {
        let (shape, corner) = (self.shape, self.end);
        self.head_for(to);
        if shape != LegShape::None {
            self.shape = LegShape::Bent;
            let bends = &mut self.itinerary_mut().path.bends;
            if shape == LegShape::Straight {
                bends.clear();
                bends.push(corner);
            }
            bends.push(to);
        }
    }

    pub(crate) fn itinerary_mut(&mut self) -> &mut Itinerary {
        self.itinerary.get_or_insert_default()
    }

    pub(crate) fn handling_mut(&mut self) -> &mut Handling {
        self.handling.get_or_insert_default()
    }

    pub(crate) fn idle(&self) -> &Idle {
        self.itinerary.as_ref().map_or(&Idle::Stand, |itinerary| &itinerary.habits.idle)
    }

    pub(crate) fn has_strayed(&self) -> bool {
        self.itinerary.as_ref().is_some_and(|itinerary| itinerary.habits.has_strayed)
    }

    pub(crate) fn errand(&self) -> Option<Vec2> {
        self.handling.as_ref()?.errand
    }

    pub(crate) fn end_errand(&mut self) {
        self.handling.iter_mut().for_each(|handling| handling.errand = None);
    }

    /// Whether solid bodies kept it from getting on in the last step.
    pub(crate) fn is_stuck(&self) -> bool {
        self.jam.as_ref().is_some_and(|jam| jam.stuck_for > 0)
    }

    /// Whether it waits for a route, or behind other bodies.
    pub(crate) fn waits(&self) -> bool {
        let has_asked = || self.itinerary.as_ref().is_some_and(|itinerary| itinerary.path.asked.is_some());
        let is_held_up = self.was_blocked || self.is_stuck() || self.motion == Motion::Stopped(Stop::Crowd);
        is_held_up || self.pursuit == Pursuit::Waiting && has_asked()
    }

    /// Where it belongs when the zone starts afresh; it forgets its errand and how far it has come.
    pub(crate) fn restart(&mut self) -> Vec2 {
        self.end_errand();
        self.lane_mut().into_iter().for_each(|lane| lane.moving = true);
        if let Some(Itinerary { habits, .. }) = self.itinerary.as_deref_mut() {
            (habits.stroll, habits.patrol_index, habits.has_strayed) = (None, 0, false);
            (habits.shelter, habits.known_ways) = (None, None);
            self.home = habits.start.unwrap_or(self.home);
        }
        self.home
    }

    /// Its direction while allies behind it must queue: until it has arrived. Otherwise 0.
    pub(crate) fn lane_in_queue(&self) -> i8 {
        let short_of_target = |lane: &&Lane| (lane.target_x - self.position.x) * lane.sign() > 0.0;
        self.lane().filter(|lane| lane.moving || short_of_target(lane)).map_or(0, |lane| lane.direction as i8)
    }

    /// Forgets what it has learnt about reaching its last goal.
    pub(crate) fn forget_chase(&mut self) {
        (self.pursuit, self.claim, self.feints, self.jam) = (Pursuit::None, None, Feints::default(), None);
        self.walk = None;
        if let Some(itinerary) = &mut self.itinerary {
            (itinerary.path.route, itinerary.path.failed, itinerary.path.nearest) = (None, None, None);
        }
    }

    #[inline(always)]
    pub(crate) fn along_leg(&self, fraction: f32) -> (Vec2, usize) {
        point_along(self.position, self.leg(), fraction)
    }

    /// Where it is at `fraction` of its leg, with as much of the game's shift as the walls allow. The rest is dropped.
    #[inline(always)]
    pub(crate) fn shifted_along_leg<'a>(&mut self, fraction: f32, body: impl FnOnce() -> Option<Body<'a>>) -> Vec2 {
        let (on_leg, _) = self.along_leg(fraction);
        let Some(handling) = self.handling.as_mut().filter(|handling| handling.shift != Vec2::ZERO) else {
            return on_leg;
        };
        let wanted = on_leg + handling.shift;
        let at = body().map_or(wanted, |body| slide(body, on_leg, wanted));
        handling.shift = at - on_leg;
        at
    }

    /// Whether the leg is still free from `fraction` on.
    pub(crate) fn leg_is_free(&self, fraction: f32, body: Body) -> bool {
        let (mut from, passed) = self.along_leg(fraction);
        self.leg()[passed..].iter().all(|&to| body.can_walk(std::mem::replace(&mut from, to), to))
    }

    pub(crate) fn end_leg(&mut self, at: Vec2) {
        (self.position, self.walk) = (at, None);
        self.clear_leg();
        if self.motion == Motion::Moving {
            self.motion = Motion::Idle;
        }
    }

    /// Whether the game, by moving it there at peace, has given it a new home. One that it only hurries to the end of its
    /// leg keeps the old one.
    pub(crate) fn is_rehomed_at(&self, place: Vec2) -> bool {
        (self.sensed == self.home || matches!(self.idle(), Idle::Wander(_))) && self.leg_end() != Some(place)
    }
}

/// The point at `fraction` of a leg's length, and how many of the leg's points lie before it.
#[inline(always)]
pub(crate) fn point_along(start: Vec2, leg: &[Vec2], fraction: f32) -> (Vec2, usize) {
    if let [end] = *leg {
        return (if fraction < 1.0 { start + (end - start) * fraction } else { end }, 0);
    }
    point_along_bends(start, leg, fraction)
}

fn point_along_bends(start: Vec2, leg: &[Vec2], fraction: f32) -> (Vec2, usize) {
    let segments = leg.iter().scan(start, |from, &to| Some((std::mem::replace(from, to), to)));
    let mut left = fraction * segments.clone().map(|(from, to)| from.distance(to)).sum::<f32>();
    for (index, (from, to)) in segments.enumerate() {
        let length = from.distance(to);
        if left < length && fraction < 1.0 {
            return (from + (to - from) * (left / length), index);
        }
        left -= length;
    }
    (leg.last().copied().unwrap_or(start), leg.len())
}

/// Where a body ends that is pushed from one place towards another. A wall stops only the part of the push that goes into
/// it, so the two axes are taken in turn.
pub(crate) fn slide(body: Body, from: Vec2, to: Vec2) -> Vec2 {
    if body.can_walk(from, to) {
        return to;
    }
    let halfway = body.walk_until_blocked(from, to.with_y(from.y));
    body.walk_until_blocked(halfway, to.with_x(halfway.x))
}

/// Where a body ends that goes straight for a place, until a cell that blocks it stops it.
pub(crate) fn rush(map: Option<&Grid>, kind: &Kind, from: Vec2, to: Vec2) -> Vec2 {
    let Some(map) = map else { return to };
    // The game may let a player stand nearer to a wall than its radius.
    let radius = if kind.body(map).fits(from) { kind.radius } else { 0.0 };
    map.body(radius, kind.moves).walk_until_blocked(from, to)
}
