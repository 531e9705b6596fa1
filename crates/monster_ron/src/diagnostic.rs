//! What is wrong with a file, and where.

use std::{
    collections::BTreeSet,
    error::Error,
    fmt,
    ops::Range,
    path::{Path, PathBuf},
};

/// Whether a [`Diagnostic`] stops a file from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The file is refused.
    Error,
    /// The file loads, but part of it has no effect.
    Warning,
}

/// One fault in a file. It displays as one line: `file:line:column: error: entry, field: message; suggestion`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub(super) severity: Severity,
    pub(super) file: PathBuf,
    pub(super) place: Option<Box<SourcePlace>>,
    pub(super) entry: Option<Box<str>>,
    pub(super) field: Option<Box<str>>,
    pub(super) message: String,
    pub(super) suggestion: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct SourcePlace {
    pub line: usize,
    pub column: usize,
    pub excerpt: String,
    pub span: Range<usize>,
}

impl Diagnostic {
    /// An error that has no line. The path is empty if it has no file either.
    pub fn error(file: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        let (file, message) = (file.into(), message.into());
        Self { severity: Severity::Error, file, place: None, entry: None, field: None, message, suggestion: None }
    }

    /// A warning that has no line.
    pub fn warning(file: impl Into<PathBuf>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(file, message) }
    }

    /// The same fault, with what to write instead.
    pub fn suggesting(self, suggestion: Option<String>) -> Self {
        Self { suggestion, ..self }
    }

    /// For a file whose text nobody has written, so that its lines mean nothing.
    pub fn drop_line_in(&mut self, file: &Path) {
        self.place.take_if(|_| self.file == file);
    }

    /// Whether it stops the file from loading.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The file, as it was named to the loader or reached through includes. Empty for a fault in an argument.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// From 1. `None` for a fault of the whole file, such as a missing one.
    pub fn line(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.line)
    }

    /// In characters, from 1.
    pub fn column(&self) -> Option<usize> {
        self.place.as_ref().map(|place| place.column)
    }

    /// The source line with no line ending, and the bytes of it that are at fault. Of a very long line, only the part
    /// round the fault.
    pub fn excerpt(&self) -> Option<(&str, Range<usize>)> {
        self.place.as_ref().map(|place| (place.excerpt.as_str(), place.span.clone()))
    }

    /// The entry that holds the fault, such as `monster "wolf"`.
    pub fn entry(&self) -> Option<&str> {
        self.entry.as_deref()
    }

    /// The innermost field that holds the fault.
    pub fn field(&self) -> Option<&str> {
        self.field.as_deref()
    }

    /// What is wrong.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What to write instead.
    pub fn suggestion(&self) -> Option<&str> {
        self.suggestion.as_deref()
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some(place) => write!(f, "{}:{}:{}: ", self.file.display(), place.line, place.column)?,
            None if self.file.as_os_str().is_empty() => {}
            None => write!(f, "{}: ", self.file.display())?,
        }
        f.write_str(if self.severity == Severity::Error { "error: " } else { "warning: " })?;
        match (&self.entry, &self.field) {
            (Some(entry), Some(field)) => write!(f, "{entry}, field `{field}`: ")?,
            (Some(entry), None) => write!(f, "{entry}: ")?,
            (None, Some(field)) => write!(f, "field `{field}`: ")?,
            (None, None) => {}
        }
        f.write_str(&self.message)?;
        self.suggestion.iter().try_for_each(|suggestion| write!(f, "; {suggestion}"))
    }
}

/// Why tables, a map or a scenario did not load. Both `Display` and `Debug` give one line for each diagnostic, so it
/// reads well when returned from `main`.
#[derive(Clone, PartialEq, Eq)]
pub struct LoadError(pub(super) Vec<Diagnostic>);

impl LoadError {
    /// At least one error, and any warnings, by file and line. At most 100 of each are listed.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.0
    }

    /// The error that consists of one fault.
    pub fn new(diagnostic: Diagnostic) -> Self {
        Self(vec![diagnostic])
    }

    /// As [`Diagnostic::drop_line_in`], for each of its faults.
    pub fn without_lines_in(mut self, file: &Path) -> Self {
        self.0.iter_mut().for_each(|fault| fault.drop_line_in(file));
        self
    }

    /// Moves its faults to the place of a [`blank_error`](super::Node::blank_error).
    pub fn at(self, place: &Diagnostic) -> Self {
        let moved = |Diagnostic { severity, message, suggestion, .. }| Diagnostic {
            severity,
            message,
            suggestion,
            ..place.clone()
        };
        Self(self.0.into_iter().map(moved).collect())
    }

    /// For faults in arguments, which lie in no file.
    pub fn unplaced(self) -> Self {
        Self(
            self.0.into_iter().map(|fault| Diagnostic::error("", fault.message).suggesting(fault.suggestion)).collect(),
        )
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Error for LoadError {}

/// Advice on a word that is not among `known`: `did you mean "wolf"?` for a near miss, or else the choices if they are
/// few.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    const MOST_LISTED: usize = 30;

    let mut seen = BTreeSet::new();
    let known: Vec<_> = known.into_iter().take(MOST_COMPARED).filter(|&name| seen.insert(name)).collect();
    let begins_with_it = |name: &&str| name.strip_prefix(word).is_some_and(|rest| rest.starts_with('_'));
    match known.iter().copied().find(begins_with_it).or_else(|| near_miss(word, known.iter().copied())) {
        Some(name) => Some(format!("did you mean {name:?}?")),
        None => (1..=MOST_LISTED).contains(&known.len()).then(|| format!("expected one of: {}", known.join(", "))),
    }
}

/// Both keep a file full of long, wrong names from taking long to refuse.
const MOST_COMPARED: usize = 2000;
const LONGEST_COMPARED: usize = 40;

/// The one of the `known` that a word is most likely a slip for, if any is close.
pub fn near_miss<'a>(word: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let (word, length) = (word.to_lowercase(), word.chars().count());
    let tolerance = length.div_ceil(3);
    let nearest = known
        .take(MOST_COMPARED)
        .filter(|name| length <= LONGEST_COMPARED && name.chars().count().abs_diff(length) <= tolerance)
        .map(|name| (strsim::osa_distance(&word, &name.to_lowercase()), name))
        .min_by_key(|&(distance, _)| distance);
    nearest.filter(|&(distance, _)| distance <= tolerance).map(|(_, name)| name)
}
