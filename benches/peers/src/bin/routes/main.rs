//! Times route finders on a folder of Moving AI maps.

mod finders;
mod maps;

use std::error::Error;
use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs};

use glam::ivec2;
use monster_nav::{Cell, Grid};

use finders::{FINDERS, Finder, RADIUS};
use maps::Task;

/// In cells.
const SHORT: f32 = 40.0;
const LONG_ROUTES: usize = 100;
const SEALED_GOALS: usize = 3;
const PASSES: usize = 10;
/// No further pass begins after this long.
const ENOUGH: Duration = Duration::from_secs(1);
/// A peer is comparable if it finds this share of the routes, and they average at most `LONGEST` times the best.
const FEWEST: f64 = 0.9;
const LONGEST: f64 = 1.5;

/// Sums over a set of tasks, for one finder.
#[derive(Clone, Copy, Default)]
struct Tally {
    tasks: usize,
    micros: f64,
    found: usize,
    /// Each route's length over its best length.
    stretch: f64,
}

type Row = [Tally; FINDERS.len()];

const ROWS: [&str; 5] = ["under 40 cells", "  wall in the line", "longer", "sealed off", "preparation"];
/// How many of `ROWS` hold tasks that have a route.
const OPEN_ROWS: usize = 3;

fn main() -> ExitCode {
    let Some(folder) = env::args_os().nth(1) else {
        eprintln!("usage: routes DIR, where DIR holds .map and .map.scen files");
        return ExitCode::from(2);
    };
    match run(folder.as_ref()) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("{}: {error}", folder.display());
            ExitCode::from(2)
        }
    }
}

fn run(folder: &Path) -> Result<bool, Box<dyn Error>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<std::io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "map"));
    paths.sort();
    if paths.is_empty() {
        return Err("no .map files".into());
    }
    println!("Each column: microseconds, time over {}'s, and length over the best.", FINDERS[0].0);
    let mut totals = [Row::default(); ROWS.len()];
    for path in paths {
        let name = path.file_name().unwrap_or_default().display().to_string();
        let (grid, tasks) = maps::read(&path).map_err(|error| format!("{name}: {error}"))?;
        let rows = measure_map(&grid, &tasks);
        print(&name, &rows);
        for (total, tally) in totals.as_flattened_mut().iter_mut().zip(rows.as_flattened()) {
            total.tasks += tally.tasks;
            total.micros += tally.micros;
            total.found += tally.found;
            total.stretch += tally.stretch;
        }
    }
    print("all maps", &totals);
    Ok(check(&totals))
}

fn measure_map(grid: &Grid, tasks: &[Task]) -> [Row; ROWS.len()] {
    let (short, long): (Vec<_>, Vec<_>) = tasks.iter().partition(|task| task.best < SHORT);
    let mut hidden = short.clone();
    hidden.retain(|task: &Task| !grid.can_walk(grid.center(task.from), grid.center(task.to), RADIUS));
    let (long, sealed) = (sample(&long, LONG_ROUTES), sample(&long, SEALED_GOALS));
    let (mut rows, sealed_grid) = ([Row::default(); ROWS.len()], wall_in(grid, &sealed));
    for (column, (_, prepare)) in FINDERS.iter().enumerate() {
        let start = Instant::now();
        let mut finder = prepare(grid);
        let preparation = Tally { tasks: 1, micros: micros_since(start), ..Tally::default() };
        let [short, hidden, long] = [&short, &hidden, &long].map(|tasks| measure(grid, &mut finder, tasks));
        let sealed = measure(&sealed_grid, &mut prepare(&sealed_grid), &sealed);
        for (row, tally) in rows.iter_mut().zip([short, hidden, long, sealed, preparation]) {
            row[column] = tally;
        }
    }
    rows
}

fn sample(tasks: &[Task], most: usize) -> Vec<Task> {
    let count = most.min(tasks.len());
    (0..count).map(|index| tasks[index * tasks.len() / count]).collect()
}

fn wall_in(grid: &Grid, tasks: &[Task]) -> Grid {
    let mut grid = grid.clone();
    for task in tasks {
        for offset in (-1..=1).flat_map(|y| (-1..=1).map(move |x| ivec2(x, y))) {
            grid.set(task.to + offset, if offset == ivec2(0, 0) { Cell::Free } else { Cell::Wall });
        }
    }
    grid
}

fn measure(grid: &Grid, finder: &mut Finder, tasks: &[Task]) -> Tally {
    let mut tally = Tally { tasks: tasks.len(), micros: f64::INFINITY, ..Tally::default() };
    let began = Instant::now();
    for _ in (0..PASSES).take_while(|_| began.elapsed() < ENOUGH) {
        let start = Instant::now();
        for task in tasks {
            finder(task.from, task.to, None);
        }
        tally.micros = tally.micros.min(micros_since(start));
    }
    for task in tasks {
        let mut points = vec![grid.center(task.from)];
        if finder(task.from, task.to, Some(&mut points)) {
            let length: f32 = points.windows(2).map(|pair| pair[0].distance(pair[1])).sum();
            tally.found += 1;
            tally.stretch += f64::from(length / task.best);
        }
    }
    tally
}

fn micros_since(start: Instant) -> f64 {
    start.elapsed().as_secs_f64() * 1e6
}

fn print(title: &str, rows: &[Row]) {
    println!("\n{title:20}{:>6}{}", "count", FINDERS.map(|(name, _)| format!("{name:>32}")).concat());
    for (name, row) in ROWS.iter().zip(rows).filter(|(_, row)| row[0].tasks > 0) {
        let columns = row.map(|Tally { tasks, micros, found, stretch }| {
            let length = if found > 0 { format!("{:.3}", stretch / found as f64) } else { String::new() };
            format!("{:14.2}{:11.1}x{length:>6}", micros / tasks as f64, micros / row[0].micros)
        });
        println!("{name:20}{:6}{}", row[0].tasks, columns.concat());
    }
}

/// Whether the finders did comparable work. Ours must also find every route, at the best length or better.
fn check(rows: &[Row]) -> bool {
    let mut comparable = true;
    for (index, (row_name, row)) in ROWS.iter().zip(rows).enumerate() {
        for (column, ((name, _), tally)) in FINDERS.iter().zip(row).enumerate() {
            let (fewest, longest) = if column == 0 { (1.0, 1.001) } else { (FEWEST, LONGEST) };
            let (expected, found) = (if index < OPEN_ROWS { tally.tasks } else { 0 }, tally.found);
            if found != expected {
                println!("{name}, {}: found {found} routes, not {expected}", row_name.trim());
            }
            if found > expected || (found as f64) < expected as f64 * fewest || tally.stretch > found as f64 * longest {
                eprintln!("{name}, {}: not comparable", row_name.trim());
                comparable = false;
            }
        }
    }
    comparable
}
