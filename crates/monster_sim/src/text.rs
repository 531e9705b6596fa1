//! Numbers and tables as people read them.

use unicode_width::UnicodeWidthStr;

/// With at most `decimals` decimals, and no zeros at the end of them.
pub(crate) fn round(value: impl Into<f64>, decimals: usize) -> String {
    let text = format!("{:.decimals$}", value.into());
    let text = if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { &text };
    if text == "-0" { "0" } else { text }.into()
}

pub(crate) fn point(point: glam::Vec2) -> String {
    format!("({}, {})", round(point.x, 2), round(point.y, 2))
}

/// "1 unit", "2 units".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Columns under a header. The first `words` columns align left, and the others right.
pub(crate) fn table(header: &[&str], words: usize, rows: impl IntoIterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> = [header.iter().map(|&title| title.into()).collect()].into_iter().chain(rows).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0);
    let widths: Vec<_> = (0..header.len()).map(widest).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, width))| {
            let gap = " ".repeat(width - cell.width());
            if column < words { format!("{cell}{gap}") } else { format!("{gap}{cell}") }
        });
        format!("{}\n", cells.collect::<Vec<_>>().join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}
