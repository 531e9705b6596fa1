//! Maps that are rows of text.

use glam::IVec2;
use monster_nav::{Cell, Grid};
use monster_ron::{Diagnostic, LoadError, Node, Source};

use crate::YAxis;

/// What is wrong with a map, at a slice of one of its rows.
struct BadRow<'a> {
    row: usize,
    part: &'a str,
    message: String,
    advice: Option<String>,
}

/// Plain rows, or the Moving AI benchmark format.
pub(crate) fn read_text(source: &Source, y_axis: YAxis) -> Result<Grid, LoadError> {
    let lines: Vec<_> = source.text.trim().lines().map(str::trim).take(Grid::MAX_SIDE as usize + 5).collect();
    let rows = if lines.first().is_some_and(|line| line.starts_with("type ")) {
        moving_ai_rows(source, &lines).map_err(LoadError::new)?
    } else {
        &lines
    };
    let placed = |fault: BadRow| {
        let part = if rows.is_empty() { &source.text[..0] } else { fault.part };
        LoadError::new(source.error(part, fault.message).suggesting(fault.advice))
    };
    build(rows, y_axis).map_err(placed)
}

/// The rows of `Rows([...])`.
pub(crate) fn read_list(list: Node, y_axis: YAxis) -> Option<Grid> {
    let nodes = list.items();
    let texts = nodes.iter().map(|row| row.text()).collect::<Option<Vec<_>>>()?;
    let rows: Vec<&str> = texts.iter().map(AsRef::as_ref).collect();
    let report =
        |fault: BadRow| nodes.get(fault.row).unwrap_or(&list).error_in(fault.part, fault.message, fault.advice);
    build(&rows, y_axis).map_err(report).ok()
}

/// The rows of a grid, top row first, each ending in a line feed.
pub fn write_rows(grid: &Grid, y_axis: YAxis) -> String {
    let size = grid.size().as_ivec2();
    let rows = (0..size.y).map(|row| if y_axis == YAxis::Up { size.y - 1 - row } else { row });
    rows.flat_map(|y| (0..size.x).map(move |x| letter(grid.get(IVec2::new(x, y)))).chain(['\n'])).collect()
}

/// The character that [`write_rows`] writes for a cell.
pub fn letter(cell: Cell) -> char {
    match cell {
        Cell::Free => '.',
        Cell::Water => '~',
        Cell::Smoke => '%',
        Cell::Pit => '_',
        _ => '#',
    }
}

fn build<'a>(rows: &[&'a str], y_axis: YAxis) -> Result<Grid, BadRow<'a>> {
    let fault = |row, part, message| BadRow { row, part, message, advice: None };
    let (first, limit) = (rows.first().copied().unwrap_or_default(), Grid::MAX_SIDE as usize);
    for (index, &row) in rows.iter().enumerate() {
        if let Some(part) = row.matches(|c| cell(c).is_none()).next() {
            let advice = Some("write `.` for free, `#` for wall, `~` for water or `%` for smoke".into());
            return Err(BadRow { advice, ..fault(index, part, format!("unknown map character {part:?}")) });
        }
        if index == limit || row.len() > limit {
            return Err(fault(index, row, format!("the map is larger than the limit of {limit} cells a side")));
        }
        if row.len() != first.len() {
            let (number, cells, width) = (index + 1, row.len(), first.len());
            let message = format!("the map is ragged: row {number} has {cells} cells, and row 1 has {width}");
            return Err(fault(index, row, message));
        }
    }
    let at = |at: IVec2| {
        let row = if y_axis == YAxis::Up { rows.len() - 1 - at.y as usize } else { at.y as usize };
        cell(rows[row].as_bytes()[at.x as usize].into()).unwrap_or(Cell::Wall)
    };
    Grid::from_fn(first.len() as u32, rows.len() as u32, at).map_err(|_| fault(0, first, "the map is empty".into()))
}

fn cell(c: char) -> Option<Cell> {
    match c {
        '.' | 'G' | 'S' => Some(Cell::Free),
        '#' | '@' | 'O' | 'T' => Some(Cell::Wall),
        'W' | '~' => Some(Cell::Water),
        '%' => Some(Cell::Smoke),
        '_' => Some(Cell::Pit),
        _ => None,
    }
}

/// The rows after the lines `type octile`, `height H`, `width W` and `map`, which they must agree with.
fn moving_ai_rows<'a>(source: &Source, lines: &'a [&'a str]) -> Result<&'a [&'a str], Diagnostic> {
    let [_, first, second, "map", rows @ ..] = lines else {
        return Err(source.error(lines[0], "expected the lines `type`, `height`, `width` and `map`, then the rows"));
    };
    for (side, found) in [("height", rows.len()), ("width", rows.first().map_or(0, |row| row.chars().count()))] {
        let stated = [first, second].into_iter().find_map(|line| Some((line, line.strip_prefix(side)?.trim())));
        let Some((line, stated)) = stated else {
            return Err(source.error(first, format!("the header has no `{side}`")));
        };
        let message = match stated.parse::<u64>() {
            Ok(stated) if stated > Grid::MAX_SIDE.into() => {
                format!("the map is larger than the limit of {} cells a side", Grid::MAX_SIDE)
            }
            Ok(stated) if stated == found as u64 => continue,
            Ok(stated) => format!("the header gives a {side} of {stated}, but the rows have a {side} of {found}"),
            Err(_) => format!("expected a whole number after `{side}`"),
        };
        return Err(source.error(line, message));
    }
    Ok(rows)
}
