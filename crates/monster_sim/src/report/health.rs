//! The chart of health over one fight.

use std::collections::{BTreeMap, BTreeSet};

use super::svg::{Line, line_chart};
use crate::{
    Scenario,
    sweep::bout::{self, Bout, Side, stem},
};

/// About as many as a chart is wide.
const MOST_POINTS: usize = 900;

/// Plays the fight again. A line stands for all the numbered units of one name, and breaks while none of them lives.
pub(super) fn health_chart(scenario: &Scenario) -> Result<(Bout, String), String> {
    let mut lines = BTreeMap::<(Side, String), Vec<(f64, Option<f64>)>>::new();
    let bout = bout::play(scenario, |fight| {
        let mut sums = BTreeMap::<_, (f64, f64)>::new();
        for unit in fight.units() {
            if let Some(side) = Side::of(&scenario.tables, &unit.member.faction) {
                let sum = sums.entry((side, stem(&unit.member.label).to_owned())).or_default();
                *sum = (sum.0 + unit.attrs.hp(), sum.1 + unit.attrs.hp_max());
            }
        }
        for key in BTreeSet::from_iter(lines.keys().chain(sums.keys()).cloned()) {
            let health = sums.get(&key).map(|(hp, hp_max)| 100.0 * hp / hp_max);
            let line = lines.entry(key).or_default();
            let lived = line.last().is_some_and(|last| last.1.is_some_and(|health| health > 0.0));
            line.push((fight.seconds(), health.filter(|&health| health > 0.0 || lived)));
        }
    })?;
    let lines = lines.into_iter().map(|((side, name), points)| {
        let stride = points.len().div_ceil(MOST_POINTS);
        let points = points.chunks(stride).filter_map(|chunk| chunk.last().copied()).collect();
        Line { name, dashed: side == Side::Enemies, points }
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_by_key(|line| !line.dashed);
    Ok((bout, line_chart("seconds", 0.1, "health, %", &lines)))
}
