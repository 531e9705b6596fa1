//! Bad input, and how it is shown.

use std::io::Write;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use bevy_monster_ai::input::{Diagnostic, LoadError, Severity};

/// The exit status.
pub(super) const BAD_INPUT: u8 = 2;

/// Whatever ends a command with that status.
pub(super) enum Problem {
    Load(LoadError),
    Other(String),
}

impl From<LoadError> for Problem {
    fn from(error: LoadError) -> Self {
        Self::Load(error)
    }
}

impl From<String> for Problem {
    fn from(message: String) -> Self {
        Self::Other(message)
    }
}

impl Problem {
    pub(super) fn show(&self) {
        match self {
            Self::Load(error) => error.diagnostics().iter().for_each(show),
            Self::Other(message) => complain(&format!("error: {message}")),
        }
    }
}

/// A message with its advice, if there is any.
pub(super) fn advised(message: String, advice: Option<String>) -> Problem {
    Problem::Other(advice.into_iter().fold(message, |message, advice| format!("{message}; {advice}")))
}

/// Writes a line to standard error, without its colours if those are not wanted. If that is closed, there is nobody left to tell.
pub(super) fn complain(text: &str) {
    _ = writeln!(anstream::stderr(), "{text}");
}

pub(super) fn show(diagnostic: &Diagnostic) {
    let level = if diagnostic.severity() == Severity::Error { Level::ERROR } else { Level::WARNING };
    let file = diagnostic.file().display().to_string();
    let field = diagnostic.field().map(|field| format!("field `{field}`"));
    let context: Vec<_> = diagnostic.entry().into_iter().chain(field.as_deref()).collect();
    let mut group = Group::with_title(level.primary_title(diagnostic.message()));
    if let (Some((text, span)), Some(line), Some(column)) =
        (diagnostic.excerpt(), diagnostic.line(), diagnostic.column())
    {
        let mark = AnnotationKind::Primary.span(span.clone()).label((!context.is_empty()).then(|| context.join(", ")));
        let snippet = Snippet::source(text).line_start(line).annotation(mark);
        // The excerpt of a very long line starts part-way, so a column counted in it would be wrong.
        group = if text[..span.start].chars().count() + 1 == column {
            group.element(snippet.path(&file))
        } else {
            group.element(Origin::path(&file).line(line).char_column(column)).element(snippet)
        };
    } else {
        group = group.elements((!file.is_empty()).then(|| Origin::path(&file)));
        group =
            group.elements((!context.is_empty()).then(|| Level::NOTE.message(format!("in {}", context.join(", ")))));
    }
    group = group.elements(diagnostic.suggestion().map(|suggestion| Level::HELP.message(suggestion)));
    complain(&format!("{}\n", Renderer::styled().render(&[group])));
}
