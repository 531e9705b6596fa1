//! `monster-sim check`.

use std::{
    collections::BTreeSet,
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    process::ExitCode,
};

use bevy_monster_ai::{
    Map, Plane, Section,
    input::{Diagnostic, Document, LoadError, Severity},
};
use walkdir::WalkDir;

use super::{
    output::Output,
    problem::{BAD_INPUT, Problem, complain, show},
};
use crate::{Scenario, text::counted};

#[derive(clap::Args)]
pub(super) struct Check {
    /// Table, map and scenario files, or folders to search for `.ron` and `.map` files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

impl Check {
    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let mut files = Vec::new();
        for path in &self.paths {
            if path.is_dir() {
                files.extend(search(path)?);
            } else {
                files.push(index_of(path).unwrap_or_else(|| path.clone()));
            }
        }
        let mut out = Output::stdout();
        let (mut shown, mut errors) = (BTreeSet::new(), 0);
        for file in outermost(files) {
            let diagnostics = match check(&file) {
                Ok((contents, warnings)) => {
                    out.write(format!("ok  {}: {contents}\n", file.display()))?;
                    warnings
                }
                Err(error) => error.diagnostics().into(),
            };
            // Tables that several scenarios include are at fault only once.
            let key =
                |fault: &Diagnostic| (identity(fault.file()), fault.line(), fault.column(), fault.message().to_owned());
            for diagnostic in diagnostics.iter().filter(|diagnostic| shown.insert(key(diagnostic))) {
                errors += usize::from(diagnostic.severity() == Severity::Error);
                show(diagnostic);
            }
        }
        Output::finish([Some(out)])?;
        if !shown.is_empty() {
            complain(&format!("{}, {}", counted(errors, "error"), counted(shown.len() - errors, "warning")));
        }
        Ok(if errors > 0 { BAD_INPUT.into() } else { ExitCode::SUCCESS })
    }
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The `.ron` and `.map` files in and below a folder. Hidden files and folders are left out.
fn search(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry.map_err(|error| error.to_string())?.into_path();
        if (has_extension(&path, "ron") || has_extension(&path, "map")) && !path.is_dir() {
            files.push(index_of(&path).unwrap_or(path));
        }
    }
    if files.is_empty() { Err(format!("{} holds no .ron or .map file", folder.display())) } else { Ok(files) }
}

/// The `index.ron` beside a file, or in a folder above it, that includes it.
fn index_of(file: &Path) -> Option<PathBuf> {
    let indexes = file.ancestors().skip(1).map(|folder| folder.join("index.ron"));
    indexes
        .filter(|index| index.is_file())
        .find(|index| index == file || Document::files(index).contains(&identity(file)))
}

/// Each file once, and none that another of them includes: a part of a set may refer to the other parts.
fn outermost(mut files: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut seen = BTreeSet::new();
    files.retain(|file| seen.insert(identity(file)));
    if files.len() == 1 {
        return files;
    }
    let mut sets: Vec<_> = files.iter().map(|file| (file, Document::files(file))).collect();
    // A set is larger than any set within it, and of files that include each other one is kept.
    sets.sort_by_key(|(_, parts)| std::cmp::Reverse(parts.len()));
    let (mut covered, mut kept) = (BTreeSet::new(), BTreeSet::new());
    for (file, parts) in sets {
        if !covered.contains(&identity(file)) {
            kept.insert(file.clone());
            covered.extend(parts);
        }
    }
    files.retain(|file| kept.contains(file));
    files
}

/// By its extension or, failing that, by the brackets that every RON file has and no map does.
fn is_map(path: &Path) -> bool {
    let sniff = || {
        let mut start = Vec::new();
        let read = File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start));
        read.is_ok() && !start.iter().any(|byte| b"({/".contains(byte))
    };
    has_extension(path, "map") || !has_extension(path, "ron") && path.is_file() && sniff()
}

/// What the file holds, and the warnings about it.
fn check(path: &Path) -> Result<(String, Vec<Diagnostic>), LoadError> {
    if is_map(path) {
        let size = Map::load(path, Plane::Xy)?.size();
        return Ok((format!("map, {} x {} cells", size.x, size.y), Vec::new()));
    }
    let Scenario { tables, is_only_tables, .. } = Scenario::load_any(path)?;
    let kind = if is_only_tables { "tables" } else { "scenario" };
    let (monsters, files) = (tables.names(Section::Monsters).count(), tables.files().len());
    Ok((format!("{kind}, {} in {}", counted(monsters, "monster"), counted(files, "file")), tables.warnings().into()))
}
