use glam::{Vec2, vec2};
use monster_nav::{Side, steer};

use crate::scene::*;

const EAST: Vec2 = vec2(10.0, 0.0);

#[test]
fn a_goal_within_one_leg_is_landed_on_exactly() {
    let goal = vec2(0.3, 1.7);
    let leg = steer(vec2(0.1, 0.2), goal, 2.0, &mut Side::Left, |_, _| true).unwrap();
    assert_eq!((leg.to, leg.turns), (goal, 0));
}

#[test]
fn each_blocked_try_turns_45_degrees_further_to_the_same_side() {
    for (first, sign) in [(Side::Left, 1.0), (Side::Right, -1.0)] {
        for turns in 0..8 {
            let (mut side, mut tries) = (first, 0..);
            let leg = steer(Vec2::ZERO, EAST, 2.0, &mut side, |_, _| tries.next() == Some(turns)).unwrap();
            let heading = Vec2::from_angle((sign * 45.0 * f32::from(turns)).to_radians());
            assert!(leg.to.abs_diff_eq(heading * 2.0, 1e-5), "{turns} turns {first:?} gave {}", leg.to);
            assert_eq!(leg.turns, turns);
            assert_eq!(side == first, turns <= 4);
        }
    }
}

#[test]
fn a_full_circle_of_blocks_is_stuck() {
    let (mut side, mut tries) = (Side::Right, 0);
    let blocked = |_, _| {
        tries += 1;
        false
    };
    assert_eq!(steer(Vec2::ZERO, EAST, 2.0, &mut side, blocked), None);
    assert_eq!((tries, side), (8, Side::Right));
}

#[test]
fn a_walker_keeps_to_its_side_round_a_pillar() {
    let grid = walled(11, |at| at.x == 5 && (4..=6).contains(&at.y));
    for (mut side, sign) in [(Side::Left, 1.0), (Side::Right, -1.0)] {
        let (mut at, goal) = (vec2(1.5, 5.5), vec2(9.5, 5.5));
        for _ in 0..14 {
            at = steer(at, goal, 1.0, &mut side, |a, b| grid.can_walk(a, b, 0.4)).unwrap().to;
            assert!((at.y - 5.5) * sign >= 0.0);
        }
        assert_eq!(at, goal);
    }
}

#[test]
fn hostile_numbers_give_a_finite_leg_or_none() {
    for (from, goal, length) in
        HOSTILE.iter().flat_map(|&a| HOSTILE.iter().flat_map(move |&b| HOSTILE.map(|c| (a, b, c))))
    {
        let leg = steer(Vec2::splat(from), vec2(goal, 0.0), length, &mut Side::Left, |_, _| true);
        assert!(leg.is_none_or(|leg| leg.to.is_finite()));
    }
}
