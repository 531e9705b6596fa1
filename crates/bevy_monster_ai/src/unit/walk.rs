//! A walk that is planned once, and then needs only its next leg in each step.

use glam::Vec2;

use super::{BattleMove, Handling, Itinerary, LegShape, Pathing};

/// A way that has been checked against the walls as far as its goal. Whatever could make that untrue ends it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Walk {
    pub goal: Vec2,
    /// The end of the line that it is on: its goal, or the next corner of its route.
    pub corner: Vec2,
    /// The length of a leg.
    pub stride: f32,
    /// The longest leg that the unit could take when this was planned. With another speed it plans anew.
    pub full_stride: f32,
    /// Whether it goes by the unit's route, and not straight.
    pub is_routed: bool,
    /// Whether the unit's home goes along.
    pub carries_home: bool,
    /// Whether it is a stroll or a stretch of patrol, which another follows with no new plan. A stroller keeps it while it rests.
    pub is_a_habit: bool,
}

/// The ways between the points of a patrol, which need no search on the next round.
#[derive(Clone, Debug, Default)]
pub(crate) struct KnownWays {
    pub map_version: u32,
    /// By the point that it leads to: where it begins, and then its corners. It is empty while none is known.
    pub ways: Vec<Box<[Vec2]>>,
}

impl Itinerary {
    pub(crate) fn known_way(&self, index: usize) -> Option<&[Vec2]> {
        Some(self.habits.known_ways.as_ref()?.ways.get(index)?)
    }

    /// Takes up the way of the last round to a point of its patrol, if that began here. Says whether it has corners.
    pub(crate) fn take_known_way(&mut self, index: usize, from: Vec2, to: Vec2) -> Option<bool> {
        let (&start, corners) = self.habits.known_ways.as_ref()?.ways.get(index)?.split_first()?;
        if (start, corners.last()) != (from, Some(&to)) {
            return None;
        }
        if corners.len() > 1 {
            let (route, goal) = self.path.route.get_or_insert_default();
            route.replace(corners);
            *goal = to;
        } else {
            self.path.route = None;
        }
        Some(self.path.route.is_some())
    }
}

impl BattleMove {
    /// Gives a unit that has no leg the first one of its new walk, and says whether there was one.
    #[inline]
    pub(crate) fn set_out(&mut self) -> bool {
        self.aim_at_next_corner();
        if !self.walk_on(0.0) {
            self.walk = None;
        }
        self.has_leg()
    }

    #[inline]
    fn aim_at_next_corner(&mut self) {
        if let Some(walk) = &mut self.walk {
            let route =
                self.itinerary.as_ref().filter(|_| walk.is_routed).and_then(|itinerary| itinerary.path.route.as_ref());
            walk.corner = route.and_then(|(route, _)| route.points().next()).unwrap_or(walk.goal);
        }
    }

    /// Gives a unit that has no leg the next one of its walk, and says whether there was one. `slack` counts as there.
    #[inline(always)]
    pub(crate) fn walk_on(&mut self, slack: f32) -> bool {
        let Some(Walk { corner, stride, is_routed, carries_home, .. }) = self.walk else { return false };
        let (from, way) = (self.position, corner - self.position);
        let distance = way.length();
        if distance > stride && distance > slack {
            self.head_for(from + way * (stride / distance));
            self.heading = self.end - from;
        } else if !is_routed && distance > slack {
            self.head_for(corner);
            self.heading = way;
        } else if !(is_routed && self.advance_on_route(stride)) {
            return false;
        }
        if carries_home {
            self.home = from;
        }
        true
    }

    /// Says whether any of it was left.
    fn advance_on_route(&mut self, stride: f32) -> bool {
        let Some(Itinerary { path: Pathing { route: Some((route, _)), bends, .. }, .. }) =
            self.itinerary.as_deref_mut()
        else {
            return false;
        };
        let (corners, stop) = route.advance(self.position, stride);
        let Some((&first, end)) = corners.first().or(stop.as_ref()).zip(stop.or(corners.last().copied())) else {
            return false;
        };
        (self.shape, self.end) = (LegShape::Straight, end);
        if corners.len() + usize::from(stop.is_some()) > 1 {
            self.shape = LegShape::Bent;
            bends.clear();
            corners.iter().chain(&stop).for_each(|&point| bends.push(point));
        }
        self.face(first);
        self.aim_at_next_corner();
        true
    }

    /// Whether nothing has moved or lifted it, stopped it on its leg or carries it, and it has no place in a lane to show. Its `Transform` has this translation.
    #[inline]
    pub(crate) fn is_undisturbed(&self, translation: glam::Vec3) -> bool {
        let is_on_its_own = |it: &Handling| it.parent.is_none() && it.shift == Vec2::ZERO && it.lane.is_none();
        // Bits compare at once. Numbers that are equal with other bits only take the longer way through the sense stage.
        let differences = (0..3).map(|axis| translation[axis].to_bits() ^ self.drawn[axis].to_bits());
        differences.fold(0, |all, bits| all | bits) == 0
            && self.handling.as_deref().is_none_or(is_on_its_own)
            && if self.has_leg() { self.rise == 0.0 } else { self.position == self.sensed }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_lands_on_its_goal() {
        let walk = Walk {
            goal: Vec2::new(2.5, 0.0),
            corner: Vec2::new(2.5, 0.0),
            stride: 1.0,
            full_stride: 1.0,
            is_routed: false,
            carries_home: true,
            is_a_habit: false,
        };
        let (mut moves, mut stops) = (BattleMove { walk: Some(walk), ..BattleMove::default() }, Vec::new());
        while moves.walk_on(0.001) {
            stops.push((moves.home.x, moves.end.x));
            moves.position = moves.end;
            moves.clear_leg();
        }
        assert_eq!(stops, [(0.0, 1.0), (1.0, 2.0), (2.0, 2.5)]);
    }
}
