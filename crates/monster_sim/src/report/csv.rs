//! A sweep as CSV. A row depends on its own setup alone, so the parts of a sweep concatenate.

use std::collections::BTreeMap;

use crate::{
    sweep::{
        bout::{Outcome, Side, Source},
        grid::Grid,
        stats::Stats,
    },
    text::round,
};

const FIGURES: [&str; 15] = [
    "fights",
    "wins",
    "losses",
    "timeouts",
    "win_rate",
    "win_rate_low",
    "win_rate_high",
    "time_to_kill_min",
    "time_to_kill",
    "time_to_kill_max",
    "time_to_lose",
    "hero_damage",
    "enemy_damage",
    "damage_by_unit",
    "damage_by_skill",
];

pub(crate) fn setups(grid: &Grid, all: &[Stats], header: bool) -> Result<Vec<u8>, String> {
    let row = |stats: &Stats| {
        let mut row = keys(stats);
        let [wins, losses, timeouts] = [Outcome::Win, Outcome::Loss, Outcome::TimeOut].map(|end| stats.count(end));
        row.extend([stats.fights(), wins, losses, timeouts].map(|count| count.to_string()));
        row.extend([stats.win_rate(), stats.interval().0, stats.interval().1].map(|rate| round(rate, 4)));
        let time = |outcome, at: usize| stats.times(outcome).map_or(String::new(), |times| round(times[at], 4));
        row.extend([time(Outcome::Win, 0), time(Outcome::Win, 1), time(Outcome::Win, 2), time(Outcome::Loss, 1)]);
        row.extend(Side::BOTH.map(|side| round(stats.dealt_by(side), 2)));
        row.extend([listed(stats, |source| &source.unit), listed(stats, |source| &source.skill)]);
        row
    };
    write(header.then(|| titles(grid, &FIGURES)).into_iter().chain(all.iter().map(row)))
}

pub(crate) fn damage(grid: &Grid, all: &[Stats], header: bool) -> Result<Vec<u8>, String> {
    let rows = all.iter().flat_map(|stats| {
        stats.damage.iter().map(|(Source { side, unit, skill }, &amount)| {
            [keys(stats), vec![side.name().into(), inert(unit), inert(skill), round(amount, 2)]].concat()
        })
    });
    write(header.then(|| titles(grid, &["side", "unit", "skill", "damage"])).into_iter().chain(rows))
}

fn titles(grid: &Grid, figures: &[&str]) -> Vec<String> {
    grid.axes().iter().map(String::as_str).chain(figures.iter().copied()).map(inert).collect()
}

fn keys(stats: &Stats) -> Vec<String> {
    let mut keys = stats.setup.keys();
    let rank = stats.setup.values.len();
    keys[rank] = inert(&keys[rank]);
    keys
}

/// `knight: 120; wolf: 35.5`.
fn listed(stats: &Stats, name: fn(&Source) -> &String) -> String {
    let mut sums = BTreeMap::<_, f64>::new();
    stats.damage.iter().for_each(|(source, amount)| *sums.entry(name(source)).or_default() += amount);
    inert(&Vec::from_iter(sums.into_iter().map(|(name, sum)| format!("{name}: {}", round(sum, 2)))).join("; "))
}

/// A leading apostrophe keeps a spreadsheet from running a name as a formula.
fn inert(name: &str) -> String {
    let runs = name.starts_with(['\t', '\r']) || name.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{name}", if runs { "'" } else { "" })
}

fn write(rows: impl Iterator<Item = Vec<String>>) -> Result<Vec<u8>, String> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).map_err(|error| error.to_string())?;
    }
    writer.into_inner().map_err(|error| error.to_string())
}
