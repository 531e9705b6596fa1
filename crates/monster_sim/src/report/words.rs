//! The wording and the tables that the terminal and the page share.

use crate::{
    sweep::{
        bout::Outcome,
        grid::{Grid, Setup},
        stats::{Stats, mean_damage},
    },
    text::{counted, round},
};

/// Rows under a header, of which the first `words` columns are text and the others numbers.
pub(super) struct Table {
    pub header: Vec<String>,
    pub words: usize,
    pub rows: Vec<Vec<String>>,
}

pub(super) fn percent(rate: f64) -> String {
    format!("{}%", round(rate * 100.0, 0))
}

pub(super) fn interval(stats: &Stats) -> String {
    let (low, high) = stats.interval();
    format!("{} to {}", percent(low), percent(high))
}

pub(super) fn overview(grid: &Grid, all: &[Stats]) -> String {
    let (setups, fights) = (counted(all.len(), "setup"), counted(all.iter().map(Stats::fights).sum(), "fight"));
    let varied = match (grid.levels.is_empty(), grid.ranks.is_empty()) {
        (true, true) => String::new(),
        (false, true) => format!(" The level applies to {}.", grid.subjects()),
        (true, false) => format!(" The rank applies to {}.", grid.subjects()),
        (false, false) => format!(" Level and rank apply to {}.", grid.subjects()),
    };
    format!("{setups}, {fights}.{varied} The heroes win when all their enemies are dead.")
}

/// Its rank and values, which are the same along a row of levels; empty if neither varies.
pub(super) fn series(grid: &Grid, setup: &Setup) -> String {
    let values = grid.knobs.iter().zip(&setup.values).map(|(knob, value)| format!("{} = {value}", knob.title()));
    values.chain(setup.rank.iter().map(ToString::to_string)).collect::<Vec<_>>().join(", ")
}

pub(super) fn results(grid: &Grid, all: &[Stats]) -> Table {
    let varies = grid.knobs.iter().map(|_| true).chain([!grid.ranks.is_empty(), !grid.levels.is_empty()]);
    let varied = |keys: Vec<String>| keys.into_iter().zip(varies.clone()).filter(|key| key.1).map(|key| key.0);
    let row = |stats: &Stats| {
        let median = |outcome| stats.times(outcome).map_or("-".into(), |[_, median, _]| format!("{median:.1} s"));
        let count = |outcome| stats.count(outcome).to_string();
        let figures = [
            percent(stats.win_rate()),
            interval(stats),
            count(Outcome::Win),
            count(Outcome::Loss),
            count(Outcome::TimeOut),
            median(Outcome::Win),
            median(Outcome::Loss),
        ];
        varied(stats.setup.keys()).chain(figures).collect()
    };
    let figures = ["win rate", "95% interval", "wins", "losses", "time-outs", "time to kill", "time to lose"];
    Table {
        header: varied(grid.axes()).chain(figures.map(Into::into)).collect(),
        words: varied(grid.axes()).count(),
        rows: all.iter().map(row).collect(),
    }
}

pub(super) fn damage(all: &[Stats]) -> Table {
    let means = mean_damage(all);
    let rows = means.iter().map(|&(source, amount)| {
        let whole: f64 = means.iter().filter(|other| other.0.side == source.side).map(|other| other.1).sum();
        let share = percent(if whole > 0.0 { amount / whole } else { 0.0 });
        vec![source.side.name().into(), source.unit.clone(), source.skill.clone(), round(amount, 0), share]
    });
    let header = ["side", "unit", "skill", "damage a fight", "share of side"].map(Into::into).into();
    Table { header, words: 3, rows: rows.collect() }
}
