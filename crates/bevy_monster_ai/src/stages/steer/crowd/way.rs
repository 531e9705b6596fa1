//! Ways round the bodies on a leg.

use glam::{Vec2, Vec4};
use smallvec::SmallVec;

use super::obstacles::Obstacles;
use crate::index::bits;

/// Turns of 22.5°, 45° and 67.5°, which still lead on.
pub(super) const VEERS: [Vec2; 3] = [
    Vec2::new(0.923_879_5, 0.382_683_43),
    Vec2::new(std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.382_683_43, 0.923_879_5),
];
/// The ways that a walker tries: straight on, and then each of those turns to one side and to the other. The last fills a lane.
const FAN_X: [f32; 8] = [1.0, VEERS[0].x, VEERS[0].x, VEERS[1].x, VEERS[1].x, VEERS[2].x, VEERS[2].x, 0.0];
const FAN_Y: [f32; 8] = [0.0, VEERS[0].y, -VEERS[0].y, VEERS[1].y, -VEERS[1].y, VEERS[2].y, -VEERS[2].y, 0.0];
/// How far it looks along each, in shares of its horizon. All ends then lie in the circle [`AHEAD`].
const FAN_LENGTHS: [f32; 8] = [1.0, 0.96, 0.96, 0.87, 0.87, 0.75, 0.75, 0.0];
/// How far ahead the centre of that circle is, and its radius. With a smaller one, half as many of a pack keep up with a runner.
pub(super) const AHEAD: (f32, f32) = (0.3, 0.7);
/// Turns of 67.5°, 90° and 112.5°, which lead round.
pub(super) const SIDESTEPS: [Vec2; 3] = [VEERS[2], Vec2::Y, Vec2::new(-0.382_683_43, 0.923_879_5)];

/// A turn to the right or to the left.
pub(super) fn to_side(turn: Vec2, is_left: bool) -> Vec2 {
    if is_left { turn } else { turn.with_y(-turn.y) }
}

/// The points of a leg.
pub(super) type Leg = SmallVec<[Vec2; 2]>;

#[inline]
pub(super) fn straight_to(end: Vec2) -> Leg {
    Leg::from_buf_and_len([end; 2], 1)
}

/// A straight way that leaves the planned leg.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    pub direction: Vec2,
    pub length: f32,
    /// How much nearer to the goal it ends.
    pub gain: f32,
}

impl Obstacles {
    /// The way of up to `horizon` that gains most on `goal`, if that is more than `to_beat`. `is_free` judges its end.
    /// The straight way is left out if it `was_tried`.
    pub(super) fn veer(
        &mut self,
        goal: Vec2,
        horizon: f32,
        mut to_beat: f32,
        (prefers_left, was_tried): (bool, bool),
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Detour> {
        let (from, (ahead, distance)) = (self.origin, (goal - self.origin).normalize_and_length());
        let mut best = None;
        let first_side = if prefers_left { 1.0 } else { -1.0 };
        let four_ways = |first: usize| {
            let (x, y) = (Vec4::from_slice(&FAN_X[first..]), Vec4::from_slice(&FAN_Y[first..]) * first_side);
            (x * ahead.x - y * ahead.y, y * ahead.x + x * ahead.y)
        };
        let open = !(self.shut([four_ways(0), four_ways(4)], to_beat) | u8::from(was_tried)) & 0x7f;
        for index in bits(open.into()).map(usize::from) {
            let turn = Vec2::new(FAN_X[index], FAN_Y[index] * first_side);
            let (direction, longest) = (turn.rotate(ahead), (FAN_LENGTHS[index] * horizon).min(distance * turn.x));
            if longest * turn.x <= to_beat {
                break;
            }
            let gain = |length: f32| distance - goal.distance(from + direction * length);
            // Near a wall a shorter way may be free.
            let mut length = self.length(direction, to_beat, longest);
            if length == 0.0 {
                continue;
            }
            if gain(length) > to_beat && !is_free(from + direction * length) {
                length = self.length(direction, to_beat, length / 2.0);
                if gain(length) <= to_beat || !is_free(from + direction * length) {
                    continue;
                }
            }
            if gain(length) > to_beat {
                to_beat = gain(length);
                best = Some(Detour { direction, length, gain: to_beat });
            }
        }
        best
    }

    /// A way of about `length` round whatever stands between it and `goal`.
    pub(super) fn sidestep(
        &mut self,
        goal: Vec2,
        length: f32,
        is_left: bool,
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Detour> {
        let ahead = (goal - self.origin).try_normalize()?;
        SIDESTEPS.into_iter().find_map(|turn| {
            let direction = to_side(turn, is_left).rotate(ahead);
            let free = self.length(direction, 0.6 * length, length);
            let goes = free > 0.0 && is_free(self.origin + direction * free);
            goes.then_some(Detour { direction, length: free, gain: 0.0 })
        })
    }
}

/// The first `length` of a leg.
pub(super) fn shortened(mut from: Vec2, leg: &[Vec2], mut length: f32) -> Leg {
    let mut points = Leg::new();
    for &to in leg {
        if length > 0.0 {
            points.push(from.move_towards(to, length));
        }
        (length, from) = (length - from.distance(to), to);
    }
    points
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_leg_keeps_its_corners() {
        let leg = shortened(Vec2::ZERO, &[Vec2::new(2.0, 0.0), Vec2::new(2.0, 4.0), Vec2::new(9.0, 4.0)], 3.0);
        assert_eq!(leg[..], [Vec2::new(2.0, 0.0), Vec2::new(2.0, 1.0)]);
    }
}
