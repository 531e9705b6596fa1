//! The charts that compare setups.

use super::{
    svg::{Line, escape, line_chart},
    words::{interval, percent, series},
};
use crate::sweep::{
    bout::Outcome,
    grid::{Grid, Setup},
    stats::Stats,
};

/// The setups in rows, along the level or, if that does not vary, along the last knob.
pub(super) struct Layout<'a> {
    pub axis: String,
    /// Each with its name, and its setups by column.
    rows: Vec<(String, Vec<(f64, &'a Stats)>)>,
}

impl<'a> Layout<'a> {
    pub(super) fn new(grid: &Grid, all: &'a [Stats]) -> Self {
        let knob = grid.knobs.last().filter(|_| grid.levels.is_empty());
        let mut rows = Vec::<(String, Vec<_>)>::new();
        for stats in all {
            let mut setup: Setup = stats.setup.clone();
            let level = setup.level.map(|level| f64::from(level.get()));
            let column = level.or_else(|| setup.values.pop()).unwrap_or(0.0);
            let name = Some(series(grid, &setup)).filter(|name| !name.is_empty()).unwrap_or("win rate".into());
            // A row's setups are at most one round of the ranks apart.
            match rows.iter_mut().rev().take(grid.ranks.len().max(1)).find(|row| row.0 == name) {
                Some(row) => row.1.push((column, stats)),
                None => rows.push((name, vec![(column, stats)])),
            }
        }
        rows.iter_mut().for_each(|row| row.1.sort_by(|one, other| one.0.total_cmp(&other.0)));
        let level = if grid.levels.is_empty() { "" } else { "level" };
        Self { axis: knob.map_or(level.into(), |knob| knob.title()), rows }
    }

    /// Each cell names its column, so that a row can wrap in a narrow window.
    pub(super) fn heat_map(&self) -> String {
        let cell = |&(column, stats): &(f64, &Stats)| {
            let (rate, late) = (stats.win_rate(), stats.count(Outcome::TimeOut));
            let tip = format!(
                "{} of {} won, {late} timed out; {}",
                stats.count(Outcome::Win),
                stats.fights(),
                interval(stats)
            );
            let class = if (rate - 0.5).abs() > 0.38 { "cell dark" } else { "cell" };
            let column = if self.axis.is_empty() { String::new() } else { format!("<small>{column}</small>") };
            let (tip, fill, star) = (escape(&tip), shade(rate), if late > 0 { "*" } else { "" });
            format!(
                "<li class=\"{class}\" title=\"{tip}\" style=\"background: {fill}\">{column}{}{star}</li>\n",
                percent(rate)
            )
        };
        let row = |(name, cells): &(String, Vec<_>)| {
            format!("<dt>{}</dt><dd><ul>\n{}</ul></dd>\n", escape(name), String::from_iter(cells.iter().map(cell)))
        };
        format!("<dl class=\"heat\">\n{}</dl>\n", String::from_iter(self.rows.iter().map(row)))
    }

    /// `None` if there is nothing to draw.
    pub(super) fn time_to_kill(&self) -> Option<String> {
        let lines = self.rows.iter().map(|(name, cells)| {
            let points = cells.iter().map(|&(at, stats)| (at, stats.times(Outcome::Win).map(|[_, median, _]| median)));
            let name = if self.rows.len() == 1 { "time to kill" } else { name };
            Line { name: name.into(), dashed: false, points: points.collect() }
        });
        let lines: Vec<_> = lines.filter(|line| line.points.iter().any(|point| point.1.is_some())).collect();
        let finest = if self.rows.iter().flat_map(|row| &row.1).all(|(at, _)| at.fract() == 0.0) { 1.0 } else { 1e-6 };
        (!lines.is_empty() && !self.axis.is_empty()).then(|| line_chart(&self.axis, finest, "seconds", &lines))
    }
}

/// From orange for no wins, through near white, to blue for all.
fn shade(rate: f64) -> String {
    let (middle, end) = ([244.0, 241.0, 234.0], if rate < 0.5 { [190.0, 74.0, 12.0] } else { [16.0, 100.0, 166.0] });
    let [red, green, blue] = [0, 1, 2].map(|at| (middle[at] + (end[at] - middle[at]) * (2.0 * rate - 1.0).abs()) as u8);
    format!("#{red:02x}{green:02x}{blue:02x}")
}
