//! Finding a way among bodies that stand still.

use glam::Vec2;
use smallvec::SmallVec;

use crate::{index::Disc, unit::UnitId};

/// Two bodies may brush past each other at this share of the distance at which they touch. Without that nobody could leave
/// the notch between two others.
pub(super) const BRUSH: f32 = 0.85;

/// The share that two keep who squeeze past each other.
const SQUEEZE: f32 = 0.65;

/// Turns of 22.5°, 45° and 67.5°, which still lead on.
const VEERS: [Vec2; 3] = [
    Vec2::new(0.923_879_5, 0.382_683_43),
    Vec2::new(std::f32::consts::FRAC_1_SQRT_2, std::f32::consts::FRAC_1_SQRT_2),
    Vec2::new(0.382_683_43, 0.923_879_5),
];
/// Turns of 67.5°, 90° and 112.5°, which lead round.
const SIDESTEPS: [Vec2; 3] = [VEERS[2], Vec2::Y, Vec2::new(-0.382_683_43, 0.923_879_5)];

/// A turn to the right or to the left.
fn to_side(turn: Vec2, is_left: bool) -> Vec2 {
    if is_left { turn } else { turn.with_y(-turn.y) }
}

/// The points of a leg.
pub(super) type Leg = SmallVec<[Vec2; 4]>;

/// A walker and the bodies that may be in its way. No result depends on their order.
pub(super) struct Among<'a> {
    pub me: Disc,
    pub others: &'a [Disc],
    /// Those that it squeezes past. It only must not end deep in one.
    pub passed: &'a [Disc],
}

/// How far a walker gets, and who keeps it from going further.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub length: f32,
    pub blocker: Option<UnitId>,
}

/// A straight way that leaves the planned leg.
#[derive(Clone, Copy)]
pub(super) struct Detour {
    pub direction: Vec2,
    pub length: f32,
    /// How much nearer to the goal it ends.
    pub gain: f32,
}

impl Among<'_> {
    /// The longest walk along a line that at most brushes others, and ends touching none.
    fn stretch(&self, from: Vec2, direction: Vec2, longest: f32) -> Stretch {
        let mut first: Option<(f32, UnitId)> = None;
        // Where the walk would begin and cease to touch each body that it only brushes.
        let mut brushed: SmallVec<[(f32, f32, UnitId); 8]> = SmallVec::new();
        for other in self.others {
            let (offset, touch) = (other.at - from, self.me.radius + other.radius);
            let (along, aside) = (offset.dot(direction), offset.perp_dot(direction).abs());
            if (along > 0.0) & (aside < touch) & (along - touch < longest) {
                let half = (touch * touch - aside * aside).sqrt();
                if aside >= BRUSH * touch {
                    brushed.push((along - half, along + half, other.id));
                } else if first.is_none_or(|first| (along - half, other.id) < first) {
                    first = Some((along - half, other.id));
                }
            }
        }
        for other in self.passed {
            let (offset, touch) = (other.at - from, SQUEEZE * (self.me.radius + other.radius));
            let (along, aside) = (offset.dot(direction), offset.perp_dot(direction).abs());
            if aside < touch {
                let half = (touch * touch - aside * aside).sqrt();
                brushed.push((along - half, along + half, other.id));
            }
        }
        let mut end = first.filter(|&(length, _)| length < longest);
        loop {
            let length = end.map_or(longest, |(length, _)| length.max(0.0));
            let touched = brushed.iter().filter(|&&(begins, ceases, _)| begins < length && length < ceases);
            let earliest = touched.map(|&(begins, _, id)| (begins, id)).reduce(|a, b| if b < a { b } else { a });
            if length == 0.0 || earliest.is_none() {
                return Stretch { length, blocker: end.map(|(_, id)| id) };
            }
            end = earliest;
        }
    }

    /// How far it gets along a leg.
    pub(super) fn along(&self, leg: &[Vec2]) -> Stretch {
        let (mut from, mut walked) = (self.me.at, 0.0);
        for &to in leg {
            let (direction, length) = (to - from).normalize_and_length();
            let stretch = self.stretch(from, direction, length);
            walked += stretch.length;
            if stretch.blocker.is_some() {
                return Stretch { length: walked, ..stretch };
            }
            from = to;
        }
        Stretch { length: walked, blocker: None }
    }

    /// The way of up to `horizon` that gains most on `goal`, if that is more than `to_beat`. `is_free` judges its end.
    pub(super) fn veer(
        &self,
        goal: Vec2,
        horizon: f32,
        mut to_beat: f32,
        prefers_left: bool,
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Detour> {
        let (from, (ahead, distance)) = (self.me.at, (goal - self.me.at).normalize_and_length());
        let turns = VEERS.into_iter().flat_map(|turn| [to_side(turn, prefers_left), to_side(turn, !prefers_left)]);
        let mut best = None;
        for turn in [Vec2::X].into_iter().chain(turns) {
            let (direction, longest) = (turn.rotate(ahead), horizon.min(distance * turn.x));
            if longest * turn.x <= to_beat {
                break;
            }
            let gain = |length: f32| distance - goal.distance(from + direction * length);
            // Near a wall a shorter way may be free.
            let mut length = self.stretch(from, direction, longest).length;
            if gain(length) > to_beat && !is_free(from + direction * length) {
                length = self.stretch(from, direction, length / 2.0).length;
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
        &self,
        goal: Vec2,
        length: f32,
        is_left: bool,
        is_free: impl Fn(Vec2) -> bool,
    ) -> Option<Detour> {
        let ahead = (goal - self.me.at).try_normalize()?;
        SIDESTEPS.into_iter().find_map(|turn| {
            let direction = to_side(turn, is_left).rotate(ahead);
            let free = self.stretch(self.me.at, direction, length).length;
            let goes = free >= 0.6 * length && is_free(self.me.at + direction * free);
            goes.then_some(Detour { direction, length: free, gain: 0.0 })
        })
    }

    /// How deep it would stand in others at a point, with the one that it is deepest in.
    fn depth(&self, at: Vec2) -> Option<(f32, &Disc)> {
        let depths = self.others.iter().map(|other| (self.me.radius + other.radius - other.at.distance(at), other));
        depths.max_by(|one, other| one.0.total_cmp(&other.0).then(one.1.id.cmp(&other.1.id)))
    }

    /// A place within `stride` where it stands less deep in others. Each such move lessens the worst overlap, so a heap comes
    /// to rest. `any_way` decides between bodies that have one centre.
    pub(super) fn room(&self, stride: f32, any_way: Vec2, is_free: impl Fn(Vec2) -> bool) -> Option<Vec2> {
        let (depth, deepest) = self.depth(self.me.at)?;
        let away = (self.me.at - deepest.at).normalize_or(any_way);
        let turns =
            [Vec2::X, VEERS[1], Vec2::Y, VEERS[1].perp()].into_iter().flat_map(|turn| [to_side(turn, false), turn]);
        let (mut best, mut to_beat) = (None, depth - 0.1 * stride.min(depth));
        for length in [depth, depth + self.me.radius + deepest.radius, stride].map(|length| length.min(stride)) {
            for place in turns.clone().skip(1).map(|turn| self.me.at + turn.rotate(away) * length) {
                let left = self.depth(place).map_or(0.0, |(depth, _)| depth);
                if left < to_beat && is_free(place) {
                    (best, to_beat) = (Some(place), left);
                    if left < 0.01 * depth {
                        return best;
                    }
                }
            }
        }
        best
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
