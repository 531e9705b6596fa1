//! Going to where an enemy was last seen or a noise was heard, and looking round there.

use glam::Vec2;

use super::{
    Finding,
    walker::{Progress, Walker},
};
use crate::{
    base::{Millis, Purpose},
    unit::{Pursuit, Search},
};

/// How far from the place it hunts for an enemy, in table units.
const HUNTS_WITHIN: f32 = 2.0;
/// At a noise it turns by 60° this often.
const TURN_EVERY: Millis = 500;
const TURN: Vec2 = Vec2::new(0.5, 0.866_025_4);

impl Walker<'_> {
    pub(super) fn search(&mut self, search: &Search) -> Progress {
        let inside_leash = self
            .me
            .leash
            .map_or(search.place, |(home, track)| home + (search.place - home).clamp_length_max(track * 0.999));
        let place = self.fit(inside_leash);
        if !search.is_on_the_way {
            self.look_round(place);
            return Progress::new(Pursuit::Waiting, None);
        }
        self.movement.itinerary_mut().habits.has_strayed |= !self.in_combat;
        let progress = if self.has_reached(place) { Progress::IDLE } else { self.go_to(place) };
        // One that only steers has already come as near as it can.
        if progress.is_hopeless() && !self.me.kind.def.as_ref().is_some_and(|def| def.body.steer_only) {
            // To the bank, or whatever else is in the way.
            let nearest = self.scene.rush(self.from, place, self.me.kind);
            if self.from.distance(nearest) > self.me.kind.radius.max(self.slack) && !self.movement.is_stuck() {
                self.go_straight(nearest);
            }
        }
        if progress.pursuit == Pursuit::None || progress.is_hopeless() && !self.movement.has_leg() {
            self.movement.face(search.place);
            self.out.findings.push((self.me.seen.who, Finding::AtTheClue));
        }
        progress
    }

    /// Goes back to where it heard a noise, before it takes up its round again. Otherwise one noise after another would lead a
    /// patroller any distance.
    pub(super) fn come_back(&mut self) -> Progress {
        let home = self.fit(self.movement.home);
        self.me.leash = None;
        let progress = if self.has_reached(home) { Progress::IDLE } else { self.go_to(home) };
        self.movement.itinerary_mut().habits.has_strayed = progress.pursuit != Pursuit::None && !progress.is_hopeless();
        Progress::new(Pursuit::None, progress.stop)
    }

    /// In a fight it sees all round, and hunts about. At peace it stands and turns.
    fn look_round(&mut self, place: Vec2) {
        let clock = self.scene.clock;
        if self.in_combat {
            let mut dice = self.scene.dice(self.me.seen.who.id, Purpose::Wander);
            let next = place + dice.in_disc() * HUNTS_WITHIN * self.scene.scale;
            let stroll = self.movement.itinerary_mut().habits.stroll.take().unwrap_or(next);
            if !self.is_at(stroll) && !self.movement.is_stuck() {
                self.stroll_to(stroll, stroll == next);
            }
        } else if clock.now.0 % TURN_EVERY < clock.length {
            self.movement.heading = TURN.rotate(self.movement.heading());
        }
    }
}
