//! A file together with all that it includes.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use path_clean::clean;

use super::{
    MAX_BYTES,
    diagnostic::{Diagnostic, LoadError},
    node::Node,
    report::Report,
    source::{Source, Store},
    syntax,
};

/// The newest file format that this version reads.
const FORMAT: u32 = 1;
const MAX_FILES: usize = 256;

/// A RON file and the files that it `include`s, decoded and with their syntax checked.
///
/// A path in a file is relative to that file. A file that is included twice, or in a cycle, is read once.
#[derive(Clone, Debug)]
pub struct Document {
    store: Store,
    /// Each after the files that it includes, so the first to be named is last.
    sources: Vec<Source>,
}

impl Document {
    /// The fields that every file may have, which are read as it is opened.
    pub const HEADER: [&str; 2] = ["format", "include"];

    /// Reads a file from disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, LoadError> {
        Self::gather(Store::Disk, path.as_ref()).0
    }

    /// Every file that [`Self::load`] would try to read, as canonical paths, even if some are broken.
    pub fn files(path: impl AsRef<Path>) -> Vec<PathBuf> {
        Self::gather(Store::Disk, path.as_ref()).1
    }

    /// Reads text that names no other file. Diagnostics call it `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, LoadError> {
        Self::embedded(name, &[(name, text)])
    }

    /// Reads the file `root` from a set of paths and texts, with no file system. Includes and map files come from the
    /// same set.
    pub fn embedded(root: &str, files: &[(&str, &str)]) -> Result<Self, LoadError> {
        let files = files.iter().map(|(path, text)| (clean(path), Ok(text.as_bytes().into())));
        Self::gather(Store::Memory(files.collect()), &clean(root)).0
    }

    /// The names of the outermost fields of all its files, by which a tool can tell what it holds.
    pub fn field_names(&self) -> Vec<String> {
        let report = self.report();
        let fields = self.roots(&report).into_iter().flat_map(Node::pairs);
        fields.filter_map(|(name, _)| name.peek_word()).map(Into::into).collect()
    }

    /// Reads text whose paths lead to the disk, from the working folder.
    pub fn beside_disk(name: &str, text: &str) -> Result<Self, LoadError> {
        Ok(Self { store: Store::Disk, ..Self::parse(name, text)? })
    }

    /// Reads a file from a store. Also gives every path that it tried, whether or not that could be read.
    pub fn gather(store: Store, root: &Path) -> (Result<Self, LoadError>, Vec<PathBuf>) {
        let report = Report::new(&store);
        let mut walk = Walk { report: &report, seen: [store.identity(root)].into(), bytes: 0, sources: Vec::new() };
        match store.open(root) {
            Ok(source) => walk.visit(source),
            Err(error) => report.absorb(error),
        }
        let Walk { sources, seen, .. } = walk;
        (report.finish().map(|_| Self { store, sources }), seen.into_iter().collect())
    }

    /// As if it included the `others`.
    pub fn after(self, others: &[Self]) -> Self {
        let (mut sources, mut seen) = (Vec::new(), BTreeSet::new());
        for other in others {
            let is_new = |source: &&Source| seen.insert((other.store.identity(&source.path), source.text.clone()));
            sources.extend(other.sources.iter().filter(is_new).cloned());
        }
        sources.extend(self.sources);
        Self { sources, ..self }
    }

    /// What `read` makes of the value of each file, with the warnings. It gives `None` only after recording an error.
    pub fn read<T>(&self, read: impl FnOnce(Vec<Node>) -> Option<T>) -> Result<(T, Vec<Diagnostic>), LoadError> {
        self.read_with_files(read).0
    }

    /// As [`Self::read`]. Also gives every further file that `read` tried to open.
    pub fn read_with_files<T>(
        &self,
        read: impl FnOnce(Vec<Node>) -> Option<T>,
    ) -> (Result<(T, Vec<Diagnostic>), LoadError>, Vec<PathBuf>) {
        let report = self.report();
        let value = read(self.roots(&report));
        let unread =
            || LoadError::new(Diagnostic::error(self.paths().last().unwrap_or_default(), "the file could not be read"));
        (report.finish().and_then(|warnings| Ok((value.ok_or_else(unread)?, warnings))), report.opened())
    }

    fn report(&self) -> Report<'_> {
        Report::new(&self.store)
    }

    /// The path of each file, after those of the files that it includes.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.sources.iter().map(|source| source.path.clone())
    }

    /// The value of each file, in the order of [`Self::paths`].
    fn roots<'a>(&'a self, report: &'a Report<'a>) -> Vec<Node<'a>> {
        self.sources.iter().map(|source| Node::root(report, source, syntax::skip_comments(&source.text))).collect()
    }
}

struct Walk<'a> {
    report: &'a Report<'a>,
    seen: BTreeSet<PathBuf>,
    bytes: usize,
    sources: Vec<Source>,
}

impl Walk<'_> {
    fn visit(&mut self, source: Source) {
        self.bytes += source.text.len();
        match syntax::check(&source) {
            // Saves parsing a large file of plain entries once more.
            Ok(value) if !Document::HEADER.iter().any(|field| value.contains(field)) => {}
            Ok(value) => self.header(Node::root(self.report, &source, value), &source.path),
            Err(fault) => self.report.absorb(LoadError::new(fault)),
        }
        self.sources.push(source);
    }

    fn header(&mut self, root: Node, path: &Path) {
        let Some(header) = root.some_fields(&Document::HEADER) else { return };
        if let Some(node) = header.get("format")
            && let Some(format) = node.integer(1..=u32::MAX).filter(|&format| format > FORMAT)
        {
            let message = format!("the file is in format {format}, and this version reads formats up to {FORMAT}");
            return node.error_with(message, "update bevy_monster_ai");
        }
        for node in header.list_up_to("include", MAX_FILES) {
            let Some(relative) = node.text() else { continue };
            let store = self.report.files.store;
            let identity = store.identity(&store.locate(path, &relative));
            if self.seen.contains(&identity) {
                continue;
            }
            if self.seen.len() == MAX_FILES {
                return node.error(format_args!("more files are included than the limit of {MAX_FILES}"));
            }
            self.seen.insert(identity);
            let Some(source) = node.open(|source, _| Ok(source.clone())) else { continue };
            if self.bytes + source.text.len() > MAX_BYTES {
                return node.error(format_args!("together the files exceed the limit of {} MiB", MAX_BYTES >> 20));
            }
            self.visit(source);
        }
    }
}
