//! Where a unit is, and where it is going.

use std::mem::take;

use bevy_ecs::entity::Entity;
use glam::{Affine3A, Vec2, Vec3};
use monster_nav::{Route, Side};

use super::{Convert, Loaded, Loader, Part, Saver, fields, parts, words};
use crate::{
    base::{Moment, MonsterAiClock},
    save::format::{self, Name, Time},
    tables::Idle,
    unit::{
        BattleMove, Claim, Feints, Habits, Handling, Itinerary, Jam, KnownWays, Lane, LaneDirection, LegShape, Motion,
        Pathing, Pursuit, Shelter, Stop, Walk,
    },
};

fields! {
    Claim => Claim { offset, looks as steps_in_reach, wants_room as was_jostled }
    Feints => Feints { drift as last_move, count, doubled_back, is_steady }
    Shelter => Shelter { at, left }
    Walk => WalkPlan { goal, corner, stride, full_stride, is_routed, carries_home, is_a_habit }
    Jam => Jam { stuck_for, way_round, free_run, goes_left, was_crowded_out, tried_for, pushes, nearest, rivals }
    Lane => Lane { direction, target_x, moving as is_moving, bounds }
}

parts! {
    Handling { parent as way.parent, shift as way.shift, lane as habits.lane, errand as habits.errand }
    Itinerary boxed with habits, way { + path + habits }
    // The bends of a leg are saved with the walk.
    Pathing {
        asked as way.asked_for, route as way.route, failed as way.no_route, nearest as way.nearest, side as way.steers_right;
        bends = Vec::new()
    }
    Habits {
        idle as habits.idle, stroll as habits.strolls_to, rests_until as habits.rests_until, start as habits.start,
        patrol_index as habits.next_patrol_point, known_ways as way.known_ways, facing as habits.facing,
        has_strayed as habits.has_strayed, shelter as habits.shelter,
    }
}

words! {
    Pursuit { None "none", Reachable "reachable", Waiting "waiting", Unreachable "unreachable", Cornered "cornered" }
    LaneDirection { Left "left", Right "right" }
    Stop {
        Enemy "enemy", Ally "ally", Block "block", Stuck "stuck", Unreachable "unreachable", Held "held",
        Immobile "immobile", Busy "busy", Crowd "crowd",
    }
}

/// When the legs that were planned in the latest step begin and end.
pub(super) fn times_of_legs(clock: &MonsterAiClock) -> (Time, Time) {
    let Moment(begins_at) = if clock.is_stepping { clock.now } else { clock.now - clock.length };
    (Time(begins_at), Time(begins_at + clock.length))
}

pub(super) fn save_movement(movement: &BattleMove, translation: Vec3, saved: &mut format::Unit, to: &mut Saver) {
    #[rustfmt::skip]
    let BattleMove {
        position, home, sensed, drift, rise, heading, motion, drawn, pursuit, pursued_at, is_settled, was_blocked, claim, feints, jam,
        itinerary, handling, walk, end: _, shape: _,
    } = movement;
    let differ = |one: &[f32], other: &[f32]| one.iter().zip(other).any(|(a, b)| a.to_bits() != b.to_bits());
    saved.place = format::Place {
        at: position.save(to),
        home: home.save(to),
        heading: heading.save(to),
        height: *rise,
        seen_at: differ(sensed.as_ref(), position.as_ref()).then(|| sensed.save(to)),
        last_move: drift.save(to),
        motion: motion.save(to),
        translation: translation.save(to),
        last_translation: differ(drawn.as_ref(), translation.as_ref()).then(|| drawn.save(to)),
    };
    if movement.has_leg() || walk.is_some() {
        let (begins_at, ends_at) = times_of_legs(to.world.resource());
        let points = movement.leg().iter().map(|point| point.save(to)).collect();
        saved.walk = Some(format::Walk { points, begins_at, ends_at, plan: walk.save(to) });
    }
    saved.chase = format::Chase {
        outcome: pursuit.save(to),
        pursued_at: pursued_at.save(to),
        was_blocked: *was_blocked,
        is_settled: *is_settled,
        claim: claim.save(to),
        feints: feints.save(to),
        jam: jam.save(to),
    };
    itinerary.save_into(saved, to);
    handling.iter().for_each(|handling| handling.save_into(saved, to));
}

pub(super) fn load_movement(saved: &mut format::Unit, from: &mut Loader) -> Loaded<BattleMove> {
    let (place, walk, chase) = (take(&mut saved.place), saved.walk.take(), take(&mut saved.chase));
    let handling = Handling::load_from(saved, from)?;
    let mut movement = BattleMove {
        position: from.load(place.at)?,
        home: from.load(place.home)?,
        heading: from.load(place.heading)?,
        rise: place.height,
        sensed: from.load(place.seen_at.unwrap_or(place.at))?,
        drift: from.load(place.last_move)?,
        motion: from.load(place.motion)?,
        drawn: from.load(place.last_translation.unwrap_or(place.translation))?,
        pursuit: from.load(chase.outcome)?,
        pursued_at: from.load(chase.pursued_at)?,
        was_blocked: chase.was_blocked,
        is_settled: chase.is_settled,
        claim: from.load(chase.claim)?,
        feints: from.load(chase.feints)?,
        jam: from.load(chase.jam)?,
        itinerary: Part::load_from(saved, from)?,
        handling: (handling != Handling::default()).then(|| Box::new(handling)),
        end: Vec2::ZERO,
        shape: LegShape::None,
        walk: None,
    };
    // A leg lasts from one step to the next. A unit whose walk has other times stands, and plans again.
    if let Some(walk) = walk.filter(|walk| (walk.begins_at, walk.ends_at) == from.step) {
        for point in walk.points {
            movement.extend_leg(from.load(point)?);
        }
        movement.walk = from.load(walk.plan)?;
    }
    Ok(movement)
}

impl Convert<bool> for Side {
    fn save(&self, _: &mut Saver) -> bool {
        *self == Self::Right
    }

    fn load(is_right: bool, _: &mut Loader) -> Loaded<Self> {
        Ok(if is_right { Self::Right } else { Self::Left })
    }
}

impl Convert<Name> for Motion {
    fn save(&self, to: &mut Saver) -> Name {
        match self {
            Self::Idle => to.name("idle"),
            Self::Moving => to.name("moving"),
            Self::Stopped(stop) => stop.save(to),
        }
    }

    fn load(saved: Name, from: &mut Loader) -> Loaded<Self> {
        match &**from.text(saved)? {
            "" | "idle" => Ok(Self::Idle),
            "moving" => Ok(Self::Moving),
            _ => from.load(saved).map(Self::Stopped),
        }
    }
}

impl Convert<format::Idle> for Idle {
    fn save(&self, to: &mut Saver) -> format::Idle {
        match self {
            Self::Stand => format::Idle::Stand,
            Self::Wander(radius) => format::Idle::Wander(*radius),
            Self::Patrol(points) => format::Idle::Patrol(points.save(to)),
            Self::March(x) => format::Idle::March(*x),
        }
    }

    fn load(saved: format::Idle, from: &mut Loader) -> Loaded<Self> {
        Ok(match saved {
            format::Idle::Stand => Self::Stand,
            format::Idle::Wander(radius) => Self::Wander(radius),
            format::Idle::Patrol(points) => Self::Patrol(from.load(points)?),
            format::Idle::March(x) => Self::March(x),
        })
    }
}

impl Convert<format::Route> for Route {
    fn save(&self, to: &mut Saver) -> format::Route {
        let (points, passed, passed_before) = self.to_parts();
        let points = points.iter().map(|point| point.save(to)).collect();
        format::Route { points, passed: passed.save(to), passed_before: passed_before.save(to) }
    }

    fn load(saved: format::Route, from: &mut Loader) -> Loaded<Self> {
        Ok(Self::from_parts(from.load(saved.points)?, from.load(saved.passed)?, from.load(saved.passed_before)?))
    }
}

impl Convert<format::KnownWays> for KnownWays {
    fn save(&self, to: &mut Saver) -> format::KnownWays {
        let ways = self.ways.iter().map(|way| Route::from_parts(way.to_vec(), 0, 0).save(to)).collect();
        format::KnownWays { ways, map_version: self.map_version }
    }

    fn load(saved: format::KnownWays, from: &mut Loader) -> Loaded<Self> {
        let ways: Vec<Route> = from.load(saved.ways)?;
        Ok(Self { ways: ways.iter().map(|way| way.points().collect()).collect(), map_version: saved.map_version })
    }
}

impl Convert<format::Parent> for (Entity, Affine3A) {
    fn save(&self, to: &mut Saver) -> format::Parent {
        let [x, y, z, translation] = self.1.to_cols_array_2d().map(|column| Vec3::from(column).save(to));
        format::Parent { entity: self.0.save(to), axes: (x, y, z), translation }
    }

    fn load(
        format::Parent { entity, axes: (x, y, z), translation }: format::Parent,
        from: &mut Loader,
    ) -> Loaded<Self> {
        let columns = [x, y, z, translation].map(|format::Vector { x, y, z }| [x, y, z]);
        Ok((from.load(entity)?, Affine3A::from_cols_array_2d(&columns)))
    }
}
