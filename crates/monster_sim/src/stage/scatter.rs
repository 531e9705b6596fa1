//! The rolls that scatter a scenario's spawns, and that vary the probe's tricks.

use glam::Vec2;

/// Marsaglia's xorshift with a multiplied output. It is written out here so that no dependency's update can change a
/// recorded run.
#[derive(Clone, Copy)]
pub(crate) struct Scatter(pub u64);

impl Scatter {
    pub(crate) fn new(seed: u64) -> Self {
        // The state must not be 0, and seeds that are close must not start close.
        Self(seed.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15).max(1))
    }

    /// A point of the square from (-1, -1) to (1, 1).
    pub(crate) fn in_square(&mut self) -> Vec2 {
        self.0 ^= self.0 >> 12;
        self.0 ^= self.0 << 25;
        self.0 ^= self.0 >> 27;
        let bits = self.0.wrapping_mul(0x2545_f491_4f6c_dd1d);
        Vec2::new((bits >> 40) as f32, (bits >> 16 & 0xff_ffff) as f32) / (1 << 23) as f32 - 1.0
    }

    /// From 0 to just under 1.
    pub(crate) fn share(&mut self) -> f32 {
        (self.in_square().x + 1.0) / 2.0
    }

    pub(crate) fn between(&mut self, least: f32, most: f32) -> f32 {
        least + (most - least) * self.share()
    }

    pub(crate) fn direction(&mut self) -> Vec2 {
        self.in_square().normalize_or(Vec2::X)
    }

    pub(crate) fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        choices.get((f64::from(self.share()) * choices.len() as f64) as usize).copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_gives_the_same_points_for_good_and_they_fill_the_square() {
        let mut scatter = Scatter::new(0);
        let points: Vec<_> = (0..4000).map(|_| scatter.in_square()).collect();
        assert_eq!(points[0], Vec2::new(-0.894_418_36, 0.770_328_64));
        for corner in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            let in_quarter = points.iter().filter(|point| point.signum() == corner).count();
            assert!((900..1100).contains(&in_quarter), "{in_quarter}");
        }
    }
}
