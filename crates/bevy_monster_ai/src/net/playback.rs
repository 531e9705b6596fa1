//! The client's clock, which runs a little behind the updates so that a late one does not show.

use std::collections::VecDeque;

use super::ZoneUpdate;

/// By how much the clock runs fast or slow to get back to its delay.
const CORRECTION: f64 = 0.1;
/// From this many milliseconds behind it runs twice as fast, and from the second figure it skips.
const FAR_BEHIND: f64 = 2000.0;
const HOPELESS: f64 = 10_000.0;

/// Times are the server's, in milliseconds.
#[derive(Debug, Default)]
pub(super) struct Playback {
    pub now: f64,
    /// In real time, as is how long the clock has yet to stand after a pause, to get that delay back.
    delay: f64,
    hold: f64,
    /// The server's, at the time that is shown.
    speed: f64,
    waiting: VecDeque<(f64, ZoneUpdate)>,
    /// The time of the latest update, and the end of its step, beyond which nothing is known.
    latest: f64,
    horizon: f64,
    /// How much the clock has yet to gain.
    behind: f64,
}

impl Playback {
    pub(super) fn new(delay: f64) -> Self {
        Self { delay, ..Self::default() }
    }

    pub(super) fn add(&mut self, update: ZoneUpdate) {
        let began = update.step_began as f64;
        let time = began + f64::from(update.into_step);
        let (speed, lag) = (speed_of(&update), self.delay * speed_of(&update));
        // Time runs backwards when the server loads a save.
        let is_a_break = update.number == 0 || began + f64::from(update.step_length) < self.horizon;
        if is_a_break || time - lag - self.now > HOPELESS * speed.max(1.0) {
            self.waiting.iter_mut().for_each(|(time, old)| (*time, old.pace) = (f64::NEG_INFINITY, update.pace));
            (self.now, self.latest, self.speed) = (time - lag, time, speed);
        }
        (self.latest, self.horizon) = (self.latest.max(time), began + f64::from(update.step_length));
        self.behind = self.latest - lag - self.now;
        if self.speed == 0.0 && speed > 0.0 {
            (self.speed, self.hold, self.behind) = (speed, self.delay, self.latest - self.now);
        }
        self.waiting.push_back((time, update));
    }

    /// Leaves only an empty first update, which is due at once.
    pub(super) fn clear(&mut self) {
        self.waiting = [(f64::NEG_INFINITY, ZoneUpdate::default())].into();
    }

    /// With no update for it, the clock waits at the end of the last step.
    pub(super) fn advance(&mut self, passed: f64) {
        let held = self.hold.min(passed);
        self.hold -= held;
        // A game that has paused its time may still step by hand.
        let speed = if self.speed == 0.0 && !self.waiting.is_empty() { 1.0 } else { self.speed };
        let passed = (passed - held) * speed;
        let most_gain = (self.behind / FAR_BEHIND).clamp(CORRECTION, 1.0) * passed;
        let gain = self.behind.clamp(-CORRECTION * passed, most_gain);
        (self.now, self.behind) = ((self.now + passed + gain).min(self.horizon), self.behind - gain);
    }

    pub(super) fn next_due(&mut self) -> Option<ZoneUpdate> {
        let (_, update) = self.waiting.pop_front_if(|(time, _)| *time <= self.now)?;
        self.speed = speed_of(&update);
        Some(update)
    }
}

fn speed_of(update: &ZoneUpdate) -> f64 {
    f64::from(update.pace) / 1000.0
}
