//! The chart of health over one fight.

use std::collections::BTreeMap;

use super::svg::{Line, line_chart};
use crate::{
    Scenario,
    sweep::bout::{self, Bout, Side, stem},
};

/// About as many as a chart is wide.
const MOST_POINTS: usize = 900;

#[derive(Default)]
struct Group {
    /// Summed over this step.
    hp: f64,
    /// By member, with the fallen, so that a death never makes the line rise.
    full: BTreeMap<usize, f64>,
    points: Vec<(f64, Option<f64>)>,
}

impl Group {
    fn plot(&mut self, seconds: f64) {
        let hp = std::mem::take(&mut self.hp);
        self.points.push((seconds, (!self.full.is_empty()).then(|| 100.0 * hp / self.full.values().sum::<f64>())));
        if hp == 0.0 {
            self.full.clear();
        }
    }
}

/// Plays the fight again. A line stands for all the numbered units of one name, and breaks while none of them lives.
pub(super) fn health_chart(scenario: &Scenario) -> Result<(Bout, String), String> {
    let mut lines = BTreeMap::<(Side, String), Group>::new();
    let bout = bout::play(scenario, |fight| {
        for unit in fight.units().filter(|unit| unit.combat.is_alive()) {
            if let Some(side) = Side::of(&scenario.tables, &unit.member.faction) {
                let group = lines.entry((side, stem(&unit.member.label).to_owned())).or_default();
                group.hp += unit.attrs.hp();
                group.full.insert(unit.member.index, unit.attrs.hp_max());
            }
        }
        lines.values_mut().for_each(|group| group.plot(fight.seconds()));
    })?;
    let lines = lines.into_iter().map(|((side, name), Group { points, .. })| {
        let stride = points.len().div_ceil(MOST_POINTS);
        let points = points.chunks(stride).filter_map(|chunk| chunk.last().copied()).collect();
        Line { name, dashed: side == Side::Enemies, points }
    });
    let mut lines: Vec<_> = lines.collect();
    lines.sort_by_key(|line| !line.dashed);
    Ok((bout, line_chart("seconds", 0.1, "health, %", &lines)))
}
