//! Random rolls that depend on the seed, the step and the unit, and on nothing else.

use glam::Vec2;

/// Keeps the rolls that one unit makes in one step apart.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Attack,
    Skill,
    Rule,
    Cooldown,
    Wander,
    Spawn,
    ReportedHit,
    FirstDelay,
    Tick,
    Stagger,
}

/// A SplitMix64 stream. It is written out here so that no dependency's update can change a recorded run.
#[derive(Clone, Debug)]
pub(crate) struct Dice(u64);

impl Dice {
    pub(crate) fn new(seed: u64, step: u64, who: u64, purpose: Purpose) -> Self {
        Self(0).fork(seed).fork(step).fork(who).fork(purpose as u64)
    }

    /// An unrelated stream for each `salt`. It is cheap, since most streams are never drawn from.
    pub(crate) fn fork(self, salt: u64) -> Self {
        Self((self.0 ^ salt).wrapping_add(1).wrapping_mul(0xd6e8_feb8_6659_fd93).rotate_left(29))
    }

    pub(crate) fn fork_name(self, name: &str) -> Self {
        name.bytes().fold(self, |dice, byte| dice.fork(byte.into()))
    }

    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// In [0, 1).
    pub(crate) fn fraction(&mut self) -> f64 {
        (self.next() >> 11) as f64 / (1u64 << 53) as f64
    }

    pub(crate) fn chance(&mut self, chance: f64) -> bool {
        chance > 0.0 && self.fraction() < chance
    }

    /// From `least` to `most`, both included.
    pub(crate) fn between(&mut self, (least, most): (u32, u32)) -> u64 {
        u64::from(least) + self.next() % (u64::from(most.saturating_sub(least)) + 1)
    }

    /// A point of the unit disc. Rejection avoids trigonometry, whose last bit differs between platforms.
    pub(crate) fn in_disc(&mut self) -> Vec2 {
        loop {
            let point = Vec2::new(self.fraction() as f32, self.fraction() as f32) * 2.0 - 1.0;
            if point.length_squared() <= 1.0 {
                return point;
            }
        }
    }
}
