//! The places round a monster that a player could make use of.

use std::time::Duration;

use bevy_monster_ai::{Cell, Grid};
use glam::{IVec2, Vec2};
use monster_nav::{Router, Trip};

use super::{player::RADIUS, subject::Body};
use crate::{Scenario, stage::scatter::Scatter};

/// How far from the monster's home the map is looked at, in cells.
const SURVEYED: f32 = 48.0;
/// For how many places a route is searched, to learn whether the way there leaves the leash.
const SEARCHES: usize = 200;
/// The longest side of what counts as a pillar, in cells.
const PILLAR: i32 = 8;

pub(super) struct Ground<'a> {
    map: Option<&'a Grid>,
    body: &'a Body,
    pub step: Duration,
    /// In sight of the monster's home, and with no way for it to get within reach.
    pub perches: Vec<Vec2>,
    /// The corners of a walk round each pillar or pond.
    pub pillars: Vec<[Vec2; 4]>,
}

impl<'a> Ground<'a> {
    pub(super) fn survey(base: &'a Scenario, body: &'a Body, rolls: &mut Scatter) -> Self {
        let map = base.plan.map.as_deref().map(|map| &**map);
        let mut ground = Self { map, body, step: base.settings.step, perches: Vec::new(), pillars: Vec::new() };
        let Some(map) = map else { return ground };
        let range = body.leash.map_or(SURVEYED, |leash| SURVEYED.min(leash + body.reach)) as i32;
        let centre = map.cell_at(body.home);
        let cells: Vec<_> =
            (-range..=range).flat_map(|y| (-range..=range).map(move |x| centre + IVec2::new(x, y))).collect();
        ground.perches = ground.find_perches(map, &cells, rolls);
        ground.pillars = cells.iter().filter_map(|&cell| ground.walk_round(map, cell)).collect();
        ground
    }

    fn find_perches(&self, map: &Grid, cells: &[IVec2], rolls: &mut Scatter) -> Vec<Vec2> {
        let (&Body { home, radius, moves, reach, leash, .. }, mut router) = (self.body, Router::default());
        let trip = |to| {
            let trip = Trip::new(home, to, radius).moving(moves).within(reach);
            leash.map_or(trip, |leash| trip.leashed(home, leash))
        };
        let body = map.body(radius, moves);
        router.prepare_for(body);
        let places = cells.iter().map(|&cell| map.center(cell));
        let apart = places.filter(|&place| self.can_shoot_from(place) && !body.can_walk(home, place));
        let (joined, mut perches): (Vec<_>, Vec<_>) = apart.partition(|&place| router.may_reach(map, &trip(place)));
        let tried = (0..SEARCHES.min(joined.len())).filter_map(|_| rolls.pick(&joined));
        perches.extend(tried.filter(|&place| router.route(map, &trip(place)).is_none()));
        perches
    }

    /// The shortest walk round an obstacle whose lowest corner is this cell, if that stays inside the leash.
    fn walk_round(&self, map: &Grid, cell: IVec2) -> Option<[Vec2; 4]> {
        let is_blocked = |cell| matches!(map.get(cell), Cell::Wall | Cell::Water);
        if !is_blocked(cell) || is_blocked(cell - IVec2::X) || is_blocked(cell - IVec2::Y) {
            return None;
        }
        // A round obstacle begins further left than its lowest row does.
        let boxes =
            (0..PILLAR).flat_map(|left| (1..=PILLAR).flat_map(move |y| (1..=PILLAR - left).map(move |x| (left, x, y))));
        let mut walks = boxes.map(|(left, x, y)| {
            let (low, high) = (map.center(cell - IVec2::new(left + 1, 1)), map.center(cell + IVec2::new(x, y)));
            [low, Vec2::new(high.x, low.y), high, Vec2::new(low.x, high.y)]
        });
        walks.find(|corners| self.can_go_round(corners) && corners.iter().all(|&corner| self.is_well_inside(corner)))
    }

    /// Where a player stands toe to toe with the monster.
    pub(super) fn beside(&self) -> Vec2 {
        let Body { home, radius, .. } = *self.body;
        let mut sides =
            [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().map(|side| home + side * (radius + RADIUS));
        sides.find(|&place| self.can_shoot_from(place)).unwrap_or(home)
    }

    /// A random place at a distance from the monster's home that has it in sight.
    pub(super) fn place_at(&self, distance: f32, rolls: &mut Scatter) -> Option<Vec2> {
        (0..32).map(|_| self.body.home + rolls.direction() * distance).find(|&place| self.can_shoot_from(place))
    }

    /// How far from its home the monster can strike.
    pub(super) fn edge(&self) -> Option<f32> {
        self.body.leash.map(|leash| leash + self.body.reach)
    }

    pub(super) fn is_well_inside(&self, place: Vec2) -> bool {
        self.body.leash.is_none_or(|leash| place.distance(self.body.home) <= leash)
    }

    fn can_shoot_from(&self, place: Vec2) -> bool {
        self.map.is_none_or(|map| map.fits(place, RADIUS) && map.sees(place, self.body.home))
    }

    pub(super) fn sees(&self, from: Vec2, to: Vec2) -> bool {
        self.map.is_none_or(|map| map.sees(from, to))
    }

    pub(super) fn can_walk(&self, from: Vec2, to: Vec2) -> bool {
        self.map.is_none_or(|map| map.can_walk(from, to, RADIUS))
    }

    /// Whether the player can walk from each point to the next, and from the last to the first.
    pub(super) fn can_go_round(&self, points: &[Vec2]) -> bool {
        points.iter().zip(points.iter().cycle().skip(1)).all(|(&from, &to)| self.can_walk(from, to))
    }
}
