//! Getting round obstacles by turning 45° at a time.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::{DVec2, Vec2};

/// Which way a walker turns when it is blocked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// From +x towards +y.
    #[default]
    Left,
    /// From +y towards +x.
    Right,
}

/// The leg that [`steer`] chose.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Steered {
    /// Where the leg ends.
    pub to: Vec2,
    /// How many turns of 45° it took, from 0 (straight) to 7.
    pub turns: u8,
}

/// Chooses a leg of at most `length` towards `goal`. `free(from, to)` says whether a leg can be walked.
///
/// The first try is straight, and lands exactly on a goal that is within `length`. If that is blocked, the heading
/// turns to `side` by 45° at a time, and the first free leg of the full length is taken. More than half a circle of
/// turns ends up on the other side, which then becomes `side`.
///
/// Returns `None` if all eight directions are blocked, a position is not finite or `length` is NaN.
pub fn steer(
    from: Vec2,
    goal: Vec2,
    length: f32,
    side: &mut Side,
    mut free: impl FnMut(Vec2, Vec2) -> bool,
) -> Option<Steered> {
    if !from.is_finite() || !goal.is_finite() || length.is_nan() {
        return None;
    }
    let (start, length) = (from.as_dvec2(), length.max(0.0));
    let line = goal.as_dvec2() - start;
    let lands = line.length() as f32 <= length;
    let (turn, other_side) = match side {
        Side::Left => (DVec2::new(FRAC_1_SQRT_2, FRAC_1_SQRT_2), Side::Right),
        Side::Right => (DVec2::new(FRAC_1_SQRT_2, -FRAC_1_SQRT_2), Side::Left),
    };
    let mut leg = line.normalize_or(DVec2::X) * f64::from(length);
    for turns in 0..8 {
        let to = if turns == 0 && lands { goal } else { (start + leg).as_vec2() };
        if to.is_finite() && free(from, to) {
            if turns > 4 {
                *side = other_side;
            }
            return Some(Steered { to, turns });
        }
        leg = turn.rotate(leg);
    }
    None
}
