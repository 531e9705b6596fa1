//! How the probing player moves.

use std::{f32::consts::TAU, time::Duration};

use glam::Vec2;

use super::ground::Ground;

/// That of a scenario's players, unless it says otherwise.
pub(super) const RADIUS: f32 = 0.4;
/// How many directions a dodging player weighs.
const DIRECTIONS: u8 = 16;
/// It decides no more often than this, however short the step is.
const REACTION: Duration = Duration::from_millis(250);

/// One try of a trick.
pub(super) struct Plan<'a> {
    pub ground: &'a Ground<'a>,
    pub start: Vec2,
    pub speed: f32,
    pub footwork: Footwork,
    pub shot_gap: Duration,
    pub attack: Attack,
}

#[derive(Clone, Copy)]
pub(super) enum Attack {
    /// It wears the monster down, and may be out of the way for some of the time.
    Shots(Option<Absence>),
    /// It kills one of the group at a blow: the one that is this share of the way through them.
    OneBlow(f32),
    /// It lays a field of this radius, and takes the stairs for good.
    Field(f32),
}

/// A player's coming and going.
#[derive(Clone, Copy)]
pub(super) struct Absence {
    /// Whether it hides, and so can still shoot. Otherwise it takes the stairs.
    pub hides: bool,
    pub present_for: Duration,
    pub away_for: Duration,
}

impl Absence {
    pub(super) fn is_away_at(&self, time: Duration) -> bool {
        time.as_millis() % (self.present_for + self.away_for).as_millis().max(1) >= self.present_for.as_millis()
    }
}

pub(super) enum Footwork {
    Stand,
    Round(Vec<Stop>),
    /// Goes wherever the monster is least likely to be next. If it `hides`, it prefers a place with no straight way to it.
    Dodge {
        hides: bool,
    },
}

pub(super) struct Stop {
    pub to: Vec2,
    /// The walk there, and the pause after it.
    pub takes: Duration,
}

pub(super) struct Player<'a> {
    plan: &'a Plan<'a>,
    /// Its latest walk.
    from: Vec2,
    to: Vec2,
    since: Duration,
    /// When it sets off again.
    next_at: Duration,
    walks: usize,
}

impl<'a> Player<'a> {
    pub(super) fn new(plan: &'a Plan) -> Self {
        Self { plan, from: plan.start, to: plan.start, since: Duration::ZERO, next_at: Duration::ZERO, walks: 0 }
    }

    pub(super) fn position(&self, time: Duration) -> Vec2 {
        self.from.move_towards(self.to, self.plan.speed * time.saturating_sub(self.since).as_secs_f32())
    }

    /// The next walk that begins by `time`, with when that is. The monster will then be at `prey`, and walks at `pace`.
    pub(super) fn next_walk(&mut self, time: Duration, prey: Vec2, pace: f32) -> Option<(Duration, Vec2)> {
        if self.next_at > time {
            return None;
        }
        let (to, takes) = match &self.plan.footwork {
            Footwork::Stand => return None,
            Footwork::Round(stops) => {
                stops.get(self.walks.checked_rem(stops.len())?).map(|stop| (stop.to, stop.takes))?
            }
            &Footwork::Dodge { hides } => {
                let step = self.plan.ground.step;
                let takes = step * REACTION.as_millis().div_ceil(step.as_millis()) as u32;
                (
                    self.dodge(prey, pace * takes.as_secs_f32(), 0.99 * self.plan.speed * takes.as_secs_f32(), hides),
                    takes,
                )
            }
        };
        (self.from, self.to, self.since) = (self.to, to, self.next_at);
        (self.next_at, self.walks) = (self.next_at + takes, self.walks + 1);
        Some((self.since, to))
    }

    fn dodge(&self, prey: Vec2, its_stride: f32, stride: f32, hides: bool) -> Vec2 {
        let (ground, at) = (self.plan.ground, self.to);
        // A chaser heads for where its target would be if it went straight on.
        let expected = prey.move_towards(at + (at - self.from), its_stride);
        let safety = |place: &Vec2| {
            let cover = if hides && !ground.can_walk(expected, *place) { stride } else { 0.0 };
            place.distance(expected) + cover
        };
        let places =
            (0..DIRECTIONS).map(|turn| at + Vec2::from_angle(TAU * f32::from(turn) / f32::from(DIRECTIONS)) * stride);
        let open = places.filter(|&place| ground.can_walk(at, place) && ground.is_well_inside(place));
        open.max_by(|one, other| safety(one).total_cmp(&safety(other))).unwrap_or(at)
    }
}
