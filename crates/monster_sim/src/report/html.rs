//! A sweep as one page that needs no other file, and no script.

use super::{
    charts::Layout,
    health::health_chart,
    svg::escape,
    words::{self, Table},
};
use crate::sweep::{bout::Outcome, grid::Grid, stats::Stats};

const STYLE: &str = include_str!("../../embedded/report.css");

pub(crate) fn page(name: &str, grid: &Grid, all: &[Stats]) -> Result<String, String> {
    let layout = Layout::new(grid, all);
    let mut body = format!("<h1>{}</h1>\n<p>{}</p>\n", escape(name), escape(&words::overview(grid, all)));
    let late = all.iter().any(|stats| stats.count(Outcome::TimeOut) > 0);
    let star = if late { " A star marks time-outs, which count as not won." } else { "" };
    let columns = if layout.axis.is_empty() { String::new() } else { format!(", by {}", layout.axis) };
    let note = format!("How often the heroes win{columns}. Point at a cell for its 95% interval.{star}");
    body += &section("Win rate", &note, &layout.heat_map());
    body += &match layout.time_to_kill() {
        Some(chart) => {
            let note = "The median length of the fights that the heroes win. A line ends where they win none.";
            section(&format!("Time to kill by {}", layout.axis), note, &chart)
        }
        None if layout.axis.is_empty() => section("Time to kill", "Give --levels or --vary to chart it.", ""),
        None => section("Time to kill", "The heroes win no fight.", ""),
    };
    // The most even setup; among those, the one that takes longest to win.
    let length = |stats: &Stats| stats.times(Outcome::Win).map_or(0.0, |[_, median, _]| median);
    let skew = |stats: &Stats| (stats.win_rate() - 0.5).abs();
    if let Some(stats) = all.iter().min_by(|a, b| skew(a).total_cmp(&skew(b)).then(length(b).total_cmp(&length(a)))) {
        body += &typical_fight(grid, stats)?;
        let damage = |of: &Stats| {
            let (open, name) = (if std::ptr::eq(of, stats) { " open" } else { "" }, escape(&setup_name(grid, of)));
            let table = table(words::damage(std::slice::from_ref(of)));
            format!("<details name=\"damage\"{open}><summary>{name}</summary>\n{table}</details>\n")
        };
        let note = "The mean over all the fights of a setup. Choose one to see its table.";
        body += &section("Damage by unit and skill", note, &String::from_iter(all.iter().map(damage)));
    }
    body += &section("Every setup", "Times are medians.", &table(words::results(grid, all)));
    Ok(format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <title>Sweep of {}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>\n{body}</body>\n</html>\n",
        escape(name)
    ))
}

fn setup_name(grid: &Grid, stats: &Stats) -> String {
    let series = Some(words::series(grid, &stats.setup)).filter(|name| !name.is_empty());
    let parts = Vec::from_iter(series.into_iter().chain(stats.setup.level.map(|level| format!("level {level}"))));
    if parts.is_empty() { "as in the file".into() } else { parts.join(", ") }
}

fn typical_fight(grid: &Grid, stats: &Stats) -> Result<String, String> {
    let scenario = grid.vary(&stats.setup).map_err(|error| error.to_string())?;
    let (bout, chart) = health_chart(&scenario.with_seed(stats.typical_seed().unwrap_or_default()))?;
    let setup = format!("{}, seed {}", setup_name(grid, stats), bout.seed);
    let ending = match bout.outcome {
        Outcome::Win => "the heroes win",
        Outcome::Loss => "the heroes lose",
        Outcome::TimeOut => "time runs out",
    };
    let note = format!("From the most even setup ({setup}): {ending} after {} s. Enemies are dashed.", bout.seconds);
    Ok(section("Health over a typical fight", &note, &chart))
}

fn section(title: &str, note: &str, content: &str) -> String {
    format!("<section>\n<h2>{}</h2>\n<p>{}</p>\n{content}</section>\n", escape(title), escape(note))
}

fn table(Table { header, words, rows }: Table) -> String {
    let row = |tag: &str, cells: &[String]| {
        let cells = cells.iter().enumerate().map(|(column, cell)| {
            format!("<{tag}{}>{}</{tag}>", if column < words { " class=\"word\"" } else { "" }, escape(cell))
        });
        format!("<tr>{}</tr>\n", cells.collect::<String>())
    };
    let rows: String = rows.iter().map(|cells| row("td", cells)).collect();
    format!("<div class=\"wide\"><table>\n{}{rows}</table></div>\n", row("th", &header))
}
