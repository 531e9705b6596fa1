//! `monster-sim check`.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    process::ExitCode,
};

use bevy_monster_ai::{
    Section, Tables,
    input::{Diagnostic, Document, LoadError, Severity},
};
use walkdir::WalkDir;

use super::{
    contents::{Contents, MAP_EXTENSIONS, has_extension, is_map},
    output::Output,
    problem::{BAD_INPUT, Problem, complain, show},
};
use crate::{Scenario, text::counted};

#[derive(clap::Args)]
pub(super) struct Check {
    /// Table, map, site and scenario files, or folders to search for `.ron`, `.map`, `.tmx`, `.tmj` and `.ldtk` files
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The tables to check the spawns of maps and sites against
    #[arg(long, value_name = "FILE")]
    tables: Option<PathBuf>,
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
        let tables = self.tables.as_deref().map(Contents::tables).transpose()?;
        let mut out = Output::stdout();
        let (mut shown, mut errors) = (BTreeSet::new(), 0);
        for file in outermost(files) {
            let diagnostics = match check(&file, tables.as_ref()) {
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

/// The RON files and the maps in and below a folder. Hidden files and folders are left out.
fn search(folder: &Path) -> Result<Vec<PathBuf>, String> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".");
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(visible) {
        let path = entry.map_err(|error| error.to_string())?.into_path();
        if MAP_EXTENSIONS.iter().chain(&["ron"]).any(|it| has_extension(&path, it)) && !path.is_dir() {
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
    // A level may need the options that a scenario or a site gives it, so it is checked through that one.
    let parts = |file: &PathBuf| {
        let has_a_map = !is_map(file)
            && Document::load(file).is_ok_and(|it| it.field_names().iter().any(|it| it == "map" || it == "sites"));
        let used = has_a_map.then(|| Contents::of(file, None).ok()).flatten().map(|it| it.files()).unwrap_or_default();
        let levels = used.into_iter().filter(|it| !has_extension(it, "map")).map(|it| identity(&it));
        BTreeSet::from_iter(Document::files(file).into_iter().chain(levels))
    };
    let mut sets: Vec<_> = files.iter().map(|file| (file, parts(file))).collect();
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

/// What the file holds, and the warnings about it.
fn check(path: &Path, tables: Option<&Tables>) -> Result<(String, Vec<Diagnostic>), LoadError> {
    match Contents::of(path, tables)? {
        Contents::Scenario(Scenario { tables, is_only_tables, plan, .. }) => {
            let kind = if is_only_tables { "tables" } else { "scenario" };
            let (monsters, files) = (tables.names(Section::Monsters).count(), tables.files().len());
            let warnings = tables.warnings().iter().chain(plan.sites.iter().flat_map(|site| site.tables.warnings()));
            let warnings = warnings.filter(|warning| warning.file().is_file()).cloned().collect();
            Ok((format!("{kind}, {} in {}", counted(monsters, "monster"), counted(files, "file")), warnings))
        }
        Contents::Site(site, tables) => {
            let mut parts = vec![String::from(if is_map(path) { "map" } else { "site" })];
            parts.extend(site.map().map(|map| format!("{} x {} cells", map.size().x, map.size().y)));
            let may_spawn = !is_map(path) || site.map().is_some_and(|map| map.objects().next().is_some());
            parts.extend(may_spawn.then(|| match &tables {
                Some(tables) => counted(tables.names(Section::SpawnPoints).count(), "spawn point"),
                None => "spawns not checked without `--tables`".into(),
            }));
            Ok((parts.join(", "), tables.map(|tables| tables.warnings().into()).unwrap_or_default()))
        }
    }
}
