//! What the fights of one setup come to.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{
    bout::{self, Outcome, Side, Source},
    grid::Setup,
};
use crate::Scenario;

/// How many fights are held in memory before they are added up.
const BATCH: u64 = 1024;

pub(crate) struct Stats {
    pub setup: Setup,
    /// The outcome, length in seconds and seed of each fight, shortest first.
    fights: Vec<(Outcome, f64, u64)>,
    /// The mean over a fight.
    pub damage: BTreeMap<Source, f64>,
}

impl Stats {
    /// Plays `seeds` fights, from the scenario's own seed upwards, and calls `tick` after each.
    pub(crate) fn gather(
        scenario: &Scenario,
        setup: Setup,
        seeds: u64,
        tick: impl Fn() + Sync,
    ) -> Result<Self, String> {
        let play = |offset| {
            let seed = scenario.settings.seed.wrapping_add(offset);
            bout::play(&scenario.clone().with_seed(seed), |_| ()).inspect(|_| tick())
        };
        let mut stats = Self { setup, fights: Vec::new(), damage: BTreeMap::new() };
        for first in (0..seeds).step_by(BATCH as usize) {
            // Added up in seed order, so that the sums do not depend on the threads.
            for bout in (first..seeds.min(first + BATCH)).into_par_iter().map(play).collect::<Vec<_>>() {
                let bout = bout?;
                stats.fights.push((bout.outcome, bout.seconds, bout.seed));
                for (source, amount) in bout.damage {
                    *stats.damage.entry(source).or_default() += amount / seeds as f64;
                }
            }
        }
        stats.fights.sort_by(|one, other| one.1.total_cmp(&other.1));
        Ok(stats)
    }

    pub(crate) fn fights(&self) -> usize {
        self.fights.len()
    }

    fn ending_in(&self, outcome: Outcome) -> Vec<(f64, u64)> {
        self.fights.iter().filter(|fight| fight.0 == outcome).map(|&(_, seconds, seed)| (seconds, seed)).collect()
    }

    pub(crate) fn count(&self, outcome: Outcome) -> usize {
        self.ending_in(outcome).len()
    }

    pub(crate) fn win_rate(&self) -> f64 {
        self.count(Outcome::Win) as f64 / self.fights() as f64
    }

    pub(crate) fn interval(&self) -> (f64, f64) {
        wilson(self.win_rate(), self.fights() as f64)
    }

    /// The least, median and greatest length of the fights that ended so, in seconds.
    pub(crate) fn times(&self, outcome: Outcome) -> Option<[f64; 3]> {
        let times = self.ending_in(outcome);
        let (least, most) = (times.first()?.0, times.last()?.0);
        Some([least, (times[(times.len() - 1) / 2].0 + times[times.len() / 2].0) / 2.0, most])
    }

    /// The seed of the middle fight among those with the commonest outcome.
    pub(crate) fn typical_seed(&self) -> Option<u64> {
        let groups = [Outcome::TimeOut, Outcome::Loss, Outcome::Win].map(|outcome| self.ending_in(outcome));
        groups.iter().max_by_key(|group| group.len()).and_then(|group| group.get(group.len() / 2)).map(|fight| fight.1)
    }

    pub(crate) fn dealt_by(&self, side: Side) -> f64 {
        self.damage.iter().filter(|(source, _)| source.side == side).fold(0.0, |sum, (_, amount)| sum + amount)
    }
}

/// The mean damage of each source over a fight of any of these setups, by side and then greatest first.
pub(crate) fn mean_damage(all: &[Stats]) -> Vec<(&Source, f64)> {
    let mut means = BTreeMap::<_, f64>::new();
    for (source, amount) in all.iter().flat_map(|stats| &stats.damage) {
        *means.entry(source).or_default() += amount / all.len() as f64;
    }
    let mut means = Vec::from_iter(means);
    means.sort_by(|one, other| one.0.side.cmp(&other.0.side).then(other.1.total_cmp(&one.1)));
    means
}

/// The 95% Wilson score interval, which stays honest at rates of 0 and 1.
fn wilson(rate: f64, trials: f64) -> (f64, f64) {
    const Z: f64 = 1.959_963_984_540_054;
    let pull = Z * Z / trials;
    let centre = (rate + pull / 2.0) / (1.0 + pull);
    let reach = Z * (rate * (1.0 - rate) / trials + pull / (4.0 * trials)).sqrt() / (1.0 + pull);
    ((centre - reach).max(0.0), (centre + reach).min(1.0))
}

#[cfg(test)]
mod tests {
    use super::wilson;
    use crate::text::round;

    #[test]
    fn the_interval_solves_the_score_equation() {
        let shown = |(low, high)| [round(low, 4), round(high, 4)];
        assert_eq!(shown(wilson(0.5, 100.0)), ["0.4038", "0.5962"]);
        assert_eq!(shown(wilson(0.0, 20.0)), ["0", "0.1611"]);
        assert_eq!(shown(wilson(1.0, 10.0)), ["0.7225", "1"]);
    }
}
