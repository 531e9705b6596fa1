//! A sweep as plain text.

use super::words::{self, Table};
use crate::{
    sweep::{grid::Grid, stats::Stats},
    text::table,
};

pub(crate) fn tables(grid: &Grid, all: &[Stats]) -> String {
    let plain = |Table { header, words, rows }| table(&Vec::from_iter(header.iter().map(String::as_str)), words, rows);
    let (results, damage) = (plain(words::results(grid, all)), plain(words::damage(all)));
    format!("{}\n\n{results}\nDamage, as the mean of all these fights:\n\n{damage}", words::overview(grid, all))
}
