//! Ways round the bodies on a leg.

use glam::Vec2;
use smallvec::SmallVec;

use super::obstacles::Obstacles;
use crate::index::bits;

/// Turns of 22.5°, 45° and 67.5°, which still lead on.
pub(super) const VEERS: [Vec2; 3] = [
    Vec2::new(0.923_879_5, 0.382_683_43),
    Vec2::new(std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.382_683_43, 0.923_879_5),
];
/// How far a walker looks along each of those, in shares of its horizon. All ends then lie in the circle [`AHEAD`].
const VEER_LENGTHS: [f32; 3] = [0.96, 0.87, 0.75];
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
        let veer = |index: usize, is_left| (to_side(VEERS[index], is_left), VEER_LENGTHS[index]);
        let (one, other) = (prefers_left, !prefers_left);
        let turns =
            [(Vec2::X, 1.0), veer(0, one), veer(0, other), veer(1, one), veer(1, other), veer(2, one), veer(2, other)];
        let directions = [0, 1, 2, 3, 4, 5, 6, 6].map(|index| turns[index].0.rotate(ahead));
        let open = !(self.shut(directions, to_beat) | u8::from(was_tried)) & 0x7f;
        for index in bits(open.into()).map(usize::from) {
            let (turn, share) = turns[index];
            let (direction, longest) = (directions[index], (share * horizon).min(distance * turn.x));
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
