//! How far a walker can go in a straight line among bodies that stand still.

use glam::{BVec4A, Vec2, Vec4};

use crate::{
    base::UnitId,
    index::{Disc, FourDiscs, bits, discs},
};

/// Two bodies may brush past each other at this share of the distance at which they touch. Without that nobody could leave
/// the notch between two others.
pub(super) const BRUSH: f32 = 0.85;
/// The share that two keep who squeeze past each other.
const SQUEEZE: f32 = 0.65;

/// How much notice a walker takes of a body.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Heed {
    /// It at most brushes that one, and ends without touching it.
    Whole,
    /// It may pass through, but does not end deep in it.
    End,
    None,
}

/// Four bodies, one in each lane, since a crowded walker tries a dozen lines against two dozen bodies.
#[derive(Clone, Copy, Default)]
struct Four {
    /// From the walker.
    x: Vec4,
    y: Vec4,
    /// The squares of how near the walker may end, and how near it may pass. They are 0 for a body that it does not heed.
    ends: Vec4,
    passes: Vec4,
    /// Along the line that was last tried, where the walker would begin and cease to be too near to end.
    begins: Vec4,
    ceases: Vec4,
}

/// The bodies round a walker. No result depends on their order.
#[derive(Default)]
pub(super) struct Obstacles {
    pub discs: Vec<FourDiscs>,
    fours: Vec<Four>,
    /// Where the walker stands.
    pub origin: Vec2,
    radius: f32,
}

/// How far a walker gets, and who keeps it from going further.
#[derive(Clone, Copy)]
pub(super) struct Stretch {
    pub length: f32,
    pub blocker: Option<UnitId>,
}

impl Obstacles {
    /// Readies the `discs` for a walker, which heeds them all.
    #[inline]
    pub(super) fn arrange(&mut self, origin: Vec2, radius: f32) {
        (self.origin, self.radius) = (origin, radius);
        self.fours.clear();
        for discs in &self.discs {
            let touch = Vec4::from(discs.radius) + radius;
            let (x, y) = (Vec4::from(discs.x) - origin.x, Vec4::from(discs.y) - origin.y);
            self.fours.push(Four {
                x,
                y,
                ends: touch * touch,
                passes: touch * touch * (BRUSH * BRUSH),
                ..Four::default()
            });
        }
    }

    /// Has the walker take less notice of some bodies.
    pub(super) fn relax(&mut self, heed: impl Fn(&Disc) -> Heed) {
        for (index, disc) in discs::all(&self.discs) {
            let (four, lane) = (&mut self.fours[index / 4], index % 4);
            let ends = match heed(&disc) {
                Heed::Whole => continue,
                Heed::End => SQUEEZE * (self.radius + disc.radius),
                Heed::None => 0.0,
            };
            (four.ends[lane], four.passes[lane]) = (four.ends[lane].min(ends * ends), 0.0);
        }
    }

    /// The longest walk from the walker's place in a direction, up to `longest`; 0 if it is shorter than `least`.
    pub(super) fn length(&mut self, direction: Vec2, least: f32, longest: f32) -> f32 {
        let stop = first_stop(&mut self.fours, Vec2::ZERO, direction, longest);
        if stop < least {
            return 0.0;
        }
        let end = self.back_off(stop);
        if end < least { 0.0 } else { end }
    }

    /// A bit for each of eight directions, given as their x and their y, in which the walker is stopped within `least`. It may
    /// miss some, but in a crowd it rules out most lines for the cost of trying two.
    #[inline]
    pub(super) fn shut(&self, ways: [(Vec4, Vec4); 2], least: f32) -> u8 {
        let mut shut = [BVec4A::FALSE; 2];
        for four in &self.fours {
            // How far along a line a body must lie to be too near to pass, and to be touched after `least`.
            let squared = four.x * four.x + four.y * four.y;
            let to_bar = (squared - four.passes).max(Vec4::ZERO).sqrt();
            let to_touch = (squared + least * least - four.ends) * (0.5 / least);
            let needed = Vec4::select(four.passes.cmpgt(Vec4::ZERO), to_bar.max(to_touch), Vec4::INFINITY);
            for lane in 0..4 {
                for (shut, (x, y)) in shut.iter_mut().zip(ways) {
                    *shut |= (x * four.x[lane] + y * four.y[lane]).cmpgt(Vec4::splat(needed[lane]));
                }
            }
        }
        (shut[0].bitmask() | shut[1].bitmask() << 4) as u8
    }

    /// The last point up to `end`, on the line that was last tried, at which it may stand.
    fn back_off(&self, mut end: f32) -> f32 {
        while end > 0.0 {
            let (here, mut earliest) = (Vec4::splat(end), Vec4::splat(end));
            for four in &self.fours {
                earliest = earliest.min(Vec4::select(four.ceases.cmpgt(here), four.begins, here));
            }
            let earlier = earliest.min_element();
            if earlier == end {
                break;
            }
            end = earlier;
        }
        end
    }

    /// How far the walker gets along a leg.
    pub(super) fn along(&mut self, leg: &[Vec2]) -> Stretch {
        let (mut from, mut walked) = (self.origin, 0.0);
        for &to in leg {
            let (direction, length) = (to - from).normalize_and_length();
            let stop = first_stop(&mut self.fours, from - self.origin, direction, length);
            let end = self.back_off(stop);
            walked += end.max(0.0);
            if end < length {
                return Stretch { length: walked, blocker: self.beginning_at(end) };
            }
            from = to;
        }
        Stretch { length: walked, blocker: None }
    }

    fn beginning_at(&self, end: f32) -> Option<UnitId> {
        let mut lowest = None;
        for (four, discs) in self.fours.iter().zip(&self.discs) {
            for lane in bits(four.begins.cmpeq(Vec4::splat(end)).bitmask().into()) {
                let id = discs.ids[usize::from(lane)];
                lowest = Some(lowest.map_or(id, |lowest| id.min(lowest)));
            }
        }
        lowest
    }

    /// Whether the walker would do more than brush a body that it heeds, at a point.
    pub(super) fn crowd(&self, at: Vec2) -> bool {
        let at = at - self.origin;
        self.fours.iter().any(|four| {
            let (x, y) = (four.x - at.x, four.y - at.y);
            (x * x + y * y).cmplt(four.passes).any()
        })
    }
}

/// Tries a line from this offset, and gives the point at which the walker touches the first body that it cannot pass. That may
/// lie behind its start.
#[inline]
fn first_stop(fours: &mut [Four], from: Vec2, direction: Vec2, longest: f32) -> f32 {
    let mut stops = Vec4::splat(longest);
    for four in fours {
        let (x, y) = (four.x - from.x, four.y - from.y);
        let (along, aside) = (x * direction.x + y * direction.y, x * direction.y - y * direction.x);
        let (aside, is_ahead) = (aside * aside, along.cmpgt(Vec4::ZERO));
        let half = (four.ends - aside).max(Vec4::ZERO).sqrt();
        four.begins = Vec4::select(is_ahead & aside.cmplt(four.ends), along - half, Vec4::INFINITY);
        four.ceases = along + half;
        stops = stops.min(Vec4::select(aside.cmplt(four.passes), four.begins, Vec4::INFINITY));
    }
    stops.min_element()
}
