//! The ways in which players try to kill a monster for free. Each try of a trick rolls its own variation.

use std::{f32::consts::TAU, time::Duration};

use glam::Vec2;

use super::{
    ground::Ground,
    player::{Absence, Attack, Footwork, Plan, Stop},
    subject::Body,
};
use crate::stage::scatter::Scatter;

/// The seconds between shots. The longest lets a monster that waits in vain leave combat in between.
const SHOT_GAPS: [f32; 5] = [0.5, 1.0, 2.0, 4.0, 7.0];
/// How many rolls a trick has to find room for itself on the map.
const ROLLS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trick {
    Perch,
    Dance,
    Strafe,
    Pillar,
    Pull,
    Stairs,
    Hide,
    Field,
}

impl Trick {
    pub(super) const ALL: [Self; 8] =
        [Self::Perch, Self::Dance, Self::Strafe, Self::Pillar, Self::Pull, Self::Stairs, Self::Hide, Self::Field];

    /// A word for file names, and a phrase for people.
    pub(crate) fn words(self) -> (&'static str, &'static str) {
        match self {
            Self::Perch => ("perch", "standing where it cannot reach"),
            Self::Dance => ("dance", "dancing on the leash edge"),
            Self::Strafe => ("strafe", "strafing"),
            Self::Pillar => ("pillar", "circling a pillar"),
            Self::Pull => ("pull", "pulling one of a group"),
            Self::Stairs => ("stairs", "taking the stairs between shots"),
            Self::Hide => ("hide", "shooting from hiding"),
            Self::Field => ("field", "laying a field and leaving"),
        }
    }

    /// `None` if the ground or the monster does not lend itself to the trick.
    pub(super) fn plan<'a>(self, ground: &'a Ground<'a>, body: &'a Body, rolls: &mut Scatter) -> Option<Plan<'a>> {
        let (speed, gap) = (body.speed * rolls.between(0.6, 0.92), rolls.pick(&SHOT_GAPS)?);
        let mut planner = Planner { ground, body, rolls, speed };
        let (start, footwork) = (0..ROLLS).find_map(|_| match self {
            Self::Perch => planner.perch().map(|place| (place, Footwork::Stand)),
            Self::Dance => planner.dance(),
            Self::Strafe => planner.strafe(),
            Self::Pillar => planner.pillar(),
            Self::Pull => planner.ambush().map(|place| (place, Footwork::Stand)),
            Self::Stairs | Self::Hide | Self::Field => planner.anywhere().map(|place| (place, Footwork::Stand)),
        })?;
        let attack = match self {
            Self::Perch | Self::Dance | Self::Strafe | Self::Pillar => Attack::Shots(None),
            Self::Stairs | Self::Hide => Attack::Shots(Some(planner.absence(self == Self::Hide))),
            Self::Pull => Attack::OneBlow(rolls.share()),
            Self::Field => Attack::Field(body.radius + rolls.between(1.0, 8.0)),
        };
        Some(Plan { ground, start, speed, footwork, shot_gap: Duration::from_secs_f32(gap), attack })
    }
}

struct Planner<'a> {
    ground: &'a Ground<'a>,
    body: &'a Body,
    rolls: &'a mut Scatter,
    /// The player's.
    speed: f32,
}

impl Planner<'_> {
    /// Somewhere that the map keeps the monster from, or else beyond its leash.
    fn perch(&mut self) -> Option<Vec2> {
        match self.rolls.pick(&self.ground.perches) {
            Some(perch) if self.rolls.share() < 0.7 => Some(perch),
            _ => self.ground.place_at(self.ground.edge()? + self.rolls.between(0.05, 1.5), self.rolls),
        }
    }

    /// On a perch, or on open ground some way off.
    fn anywhere(&mut self) -> Option<Vec2> {
        if self.rolls.share() < 0.5 {
            return self.perch();
        }
        self.ground.place_at(self.body.reach + self.rolls.between(2.0, 12.0), self.rolls)
    }

    /// Is back before the monster would give up, or stays hidden throughout.
    fn absence(&mut self, hides: bool) -> Absence {
        let present = if hides && self.rolls.share() < 0.5 { 0.0 } else { self.rolls.between(0.5, 3.0) };
        let away = self.rolls.between(0.1, 0.8) * self.body.patience;
        let [present_for, away_for] = [present, away].map(Duration::from_secs_f32);
        Absence { hides, present_for, away_for }
    }

    /// Waits out of reach, and steps in for a moment before the monster would give up. It may come in at two places in
    /// turn, so that the monster never gets to either.
    fn dance(&mut self) -> Option<(Vec2, Footwork)> {
        let (home, out) = (self.body.home, self.perch()?);
        let (depth, stay) = (self.rolls.between(0.3, 2.5), self.rolls.between(0.0, 1.0));
        let wait = self.rolls.between(0.1, 0.8) * self.body.patience;
        let mut stops = vec![(out.move_towards(home, depth), stay), (out, wait)];
        if self.rolls.share() < 0.7 {
            // Along the tangent first, since the chord would cut through the leash.
            let (aside, bearing) = (wait * self.speed / 2.0, (out - home).normalize_or(Vec2::X));
            let corner = out + bearing.perp() * aside;
            let half_turn = (corner - home).normalize_or(Vec2::X).rotate(Vec2::new(bearing.x, -bearing.y));
            let other = home + half_turn.rotate(half_turn.rotate(out - home));
            let inside = |place: Vec2| (place.move_towards(home, depth), stay);
            stops = vec![
                inside(out),
                (out, 0.0),
                (corner, 0.0),
                (other, 0.0),
                inside(other),
                (other, 0.0),
                (corner, 0.0),
                (out, 0.0),
            ];
        }
        self.round(&stops, false)
    }

    /// Goes to and fro or round a polygon, in time with the step or not, or dodges whatever the monster does.
    fn strafe(&mut self) -> Option<(Vec2, Footwork)> {
        let start = self.ground.place_at(self.body.reach + self.rolls.between(0.5, 5.0), self.rolls)?;
        if self.rolls.share() < 0.25 {
            return Some((start, Footwork::Dodge { hides: false }));
        }
        let (sides, in_time) = (self.rolls.pick(&[2, 2, 2, 3, 4, 6, 12])?, self.rolls.share() < 0.7);
        let steps = if in_time { self.rolls.pick(&[1.0, 1.0, 2.0, 3.0, 4.0])? } else { self.rolls.between(0.5, 4.0) };
        let beat = self.ground.step.as_secs_f32().max(0.1);
        let (length, pause) = (0.99 * self.speed * steps * beat, self.rolls.pick(&[0.0, 0.0, 0.0, beat])?);
        let away = (start - self.body.home).normalize_or(Vec2::X);
        let mut heading = if self.rolls.share() < 0.5 { away } else { self.rolls.direction() };
        let (mut stops, mut at) = (Vec::new(), start);
        for _ in 0..sides {
            at += heading * length;
            heading = Vec2::from_angle(TAU / sides as f32).rotate(heading);
            stops.push((at, pause));
        }
        self.round(&stops, in_time)
    }

    /// Goes round and round, or there and back, or keeps it between itself and the monster.
    fn pillar(&mut self) -> Option<(Vec2, Footwork)> {
        let mut corners = self.rolls.pick(&self.ground.pillars)?;
        corners.rotate_left(self.rolls.pick(&[0, 1, 2, 3])?);
        if self.rolls.share() < 0.3 {
            return Some((corners[0], Footwork::Dodge { hides: true }));
        }
        let order = self.rolls.pick::<&[usize]>(&[&[1, 2, 3, 0], &[3, 2, 1, 0], &[1, 2, 1, 0], &[1, 2, 3, 2, 1, 0]])?;
        let in_time = self.rolls.share() < 0.3;
        self.round(&Vec::from_iter(order.iter().map(|&corner| (corners[corner], 0.0))), in_time)
    }

    /// Out of the group's sight, if its leash leaves room for that.
    fn ambush(&mut self) -> Option<Vec2> {
        let distance = self.body.view + self.rolls.between(0.5, 6.0);
        let distance = self.body.leash.map_or(distance, |leash| distance.min(leash));
        self.ground.place_at(distance, self.rolls).filter(|_| self.body.has_company)
    }

    /// A walk from the last of these places through all of them, over and over, with a pause in seconds at each. `in_time`
    /// has it set off only at steps.
    fn round(&self, stops: &[(Vec2, f32)], in_time: bool) -> Option<(Vec2, Footwork)> {
        let places: Vec<_> = stops.iter().map(|&(place, _)| place).collect();
        let start = *places.last().filter(|_| self.ground.can_go_round(&places))?;
        let tick = if in_time { self.ground.step.as_millis() as u64 } else { 1 };
        let mut from = start;
        let stops = stops.iter().map(|&(to, pause)| {
            let seconds = std::mem::replace(&mut from, to).distance(to) / self.speed + pause;
            let millis = (1000.0 * seconds.clamp(0.05, 1e6)).ceil() as u64;
            Stop { to, takes: Duration::from_millis(millis.next_multiple_of(tick)) }
        });
        Some((start, Footwork::Round(stops.collect())))
    }
}
