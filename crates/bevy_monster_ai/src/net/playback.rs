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
    delay: f64,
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
        // Time runs backwards when the server loads a save.
        let is_a_break = update.number == 0 || began + f64::from(update.step_length) < self.horizon;
        if is_a_break || time - self.delay - self.now > HOPELESS {
            self.waiting.iter_mut().for_each(|(time, _)| *time = f64::NEG_INFINITY);
            (self.now, self.latest) = (time - self.delay, time);
        }
        (self.latest, self.horizon) = (self.latest.max(time), began + f64::from(update.step_length));
        self.behind = self.latest - self.delay - self.now;
        self.waiting.push_back((time, update));
    }

    /// Leaves only an empty first update, which is due at once.
    pub(super) fn clear(&mut self) {
        self.waiting = [(f64::NEG_INFINITY, ZoneUpdate::default())].into();
    }

    /// With no update for it, the clock waits at the end of the last step.
    pub(super) fn advance(&mut self, passed: f64) {
        let most_gain = (self.behind / FAR_BEHIND).clamp(CORRECTION, 1.0) * passed;
        let gain = self.behind.clamp(-CORRECTION * passed, most_gain);
        (self.now, self.behind) = ((self.now + passed + gain).min(self.horizon), self.behind - gain);
    }

    pub(super) fn next_due(&mut self) -> Option<ZoneUpdate> {
        self.waiting.pop_front_if(|(time, _)| *time <= self.now).map(|(_, update)| update)
    }
}
