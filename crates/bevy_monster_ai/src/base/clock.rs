//! The plugin's own time, counted in whole steps and milliseconds.

use std::{
    fmt,
    ops::{Add, Sub},
    time::Duration,
};

use bevy_ecs::prelude::*;

use super::MonsterAiSettings;

/// A span of time. A point in time is a [`Moment`].
pub(crate) type Millis = u64;

/// Longer than any span, and still far enough below overflow for another to be added.
pub(crate) const FOR_EVER: Millis = 1 << 61;

/// A point on the plugin's clock. A site that is paused moves all of its own on: see `ops/pauses.rs`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub(crate) struct Moment(pub Millis);

impl Moment {
    /// The time of step 0.
    pub(crate) const START: Self = Self(0);
    pub(crate) const NEVER: Self = Self(FOR_EVER);

    /// 0 if that one is not earlier.
    pub(crate) fn since(self, earlier: Self) -> Millis {
        self.0.saturating_sub(earlier.0)
    }

    /// As a game sees it: the time since step 0.
    pub(crate) fn to_duration(self) -> Duration {
        Duration::from_millis(self.0)
    }
}

impl Add<Millis> for Moment {
    type Output = Self;

    fn add(self, span: Millis) -> Self {
        Self(self.0 + span)
    }
}

/// It goes no further back than the start.
impl Sub<Millis> for Moment {
    type Output = Self;

    fn sub(self, span: Millis) -> Self {
        Self(self.0.saturating_sub(span))
    }
}

/// Saturates far below overflow, so that spans can be added to times freely.
pub(crate) fn millis(duration: Duration) -> Millis {
    duration.as_millis().min(1 << 60) as Millis
}

/// The number of a step, from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct Step(pub(crate) u64);

impl Step {
    /// The step as a number.
    pub fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The plugin's clock. It starts once the tables have loaded.
#[derive(Resource, Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Resource))]
pub struct MonsterAiClock {
    pub(crate) step: Step,
    pub(crate) now: Moment,
    /// The time of the step before that.
    pub(crate) previous: Moment,
    /// The length of the step that is running or ran last.
    pub(crate) length: Millis,
    pub(crate) cycle_ends: bool,
    pub(crate) is_stepping: bool,
    /// The setting, for this step.
    pub(crate) combat_timeout: Millis,
    /// Frame time since the last step.
    pub(crate) waited: Duration,
    /// How much of the current legs has been drawn, from 0 to 1.
    pub(crate) drawn: f32,
}

impl MonsterAiClock {
    pub(crate) const LONGEST_STEP: Millis = 3_600_000;
    /// The step that is running or, between steps, the next one.
    pub fn step(&self) -> Step {
        self.step
    }

    /// The time of [`Self::step`] since step 0.
    pub fn time(&self) -> Duration {
        self.now.to_duration()
    }

    /// The time that the frame shows: that of the latest step, and as much again as has passed since.
    pub(crate) fn shown(&self) -> Moment {
        if self.is_stepping { self.now } else { self.time_of_orders() - self.length }
    }

    /// As [`Self::shown`] for an order, which between steps goes by the next one.
    pub(crate) fn time_of_orders(&self) -> Moment {
        self.now + if self.is_stepping { 0 } else { millis(self.waited).min(self.length) }
    }

    /// The time of the first step at or after `time`, if steps stay as long as they are.
    pub(crate) fn first_step_from(&self, time: Moment) -> Moment {
        self.now + time.since(self.now).next_multiple_of(self.length.max(1))
    }

    /// The length of the step that is running or ran last.
    pub(crate) fn seconds(&self) -> f32 {
        self.length as u32 as f32 / 1000.0
    }

    pub(crate) fn step_length(settings: &MonsterAiSettings) -> Millis {
        millis(settings.step).clamp(1, Self::LONGEST_STEP)
    }

    pub(crate) fn begin_step(&mut self, settings: &MonsterAiSettings) {
        (self.length, self.is_stepping) = (Self::step_length(settings), true);
        self.combat_timeout = millis(settings.combat_timeout);
        let cycle = (millis(settings.cycle) / self.length).max(1);
        self.cycle_ends = self.step.0 > 0 && self.step.0.is_multiple_of(cycle);
    }

    pub(crate) fn end_step(&mut self) {
        self.is_stepping = false;
        self.step.0 += 1;
        (self.previous, self.now) = (self.now, self.now + self.length);
    }

    /// Takes one use of something that is next ready at `ready_at`, if it is ready. While every chance is taken the
    /// remainder carries over, so the rate is right for any cooldown; after a missed chance only one use is held.
    pub(crate) fn take(&self, ready_at: &mut Moment, cooldown: Millis) -> bool {
        let due = if *ready_at + self.length > self.now { *ready_at } else { self.now };
        if due <= self.now {
            *ready_at = due + cooldown;
        }
        due <= self.now
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn uses_by_step(cooldown: Millis, trying: impl Fn(u64) -> bool) -> Vec<usize> {
        let (mut clock, mut ready_at) = (MonsterAiClock::default(), Moment::START);
        let mut step = |n| {
            clock.begin_step(&MonsterAiSettings::default());
            let uses = (0..9).take_while(|_| trying(n) && clock.take(&mut ready_at, cooldown)).count();
            clock.end_step();
            uses
        };
        (0..7).map(&mut step).collect()
    }

    #[test]
    fn remainders_carry_over() {
        assert_eq!(uses_by_step(300, |_| true), [1, 1, 2, 2, 1, 2, 2]);
        assert_eq!(uses_by_step(600, |_| true), [1, 0, 1, 1, 1, 1, 1]);
    }

    #[test]
    fn waiting_holds_one_use() {
        assert_eq!(uses_by_step(300, |step| step == 0 || step == 6), [1, 0, 0, 0, 0, 0, 1]);
    }
}
