//! The faults found in one pass over a document.

use std::{
    borrow::Cow,
    cell::{Cell, RefCell},
    collections::BTreeMap,
    path::PathBuf,
};

use unicode_normalization::UnicodeNormalization;

use super::{
    diagnostic::{Diagnostic, LoadError, Severity},
    files::Files,
    source::Store,
};

/// Of errors, and of warnings. Placing a diagnostic takes time in proportion to the file.
const MAX_LISTED: usize = 100;

pub(crate) struct Report<'a> {
    pub(super) files: Files<'a>,
    diagnostics: RefCell<Vec<Diagnostic>>,
    errors: Cell<usize>,
    warnings: Cell<usize>,
    /// How each name that is not ASCII was first written, by its composed form.
    spellings: RefCell<BTreeMap<String, String>>,
}

impl<'a> Report<'a> {
    pub(super) fn new(store: &'a Store) -> Self {
        let (diagnostics, errors, warnings, spellings) = Default::default();
        Self { files: Files::new(store), diagnostics, errors, warnings, spellings }
    }

    /// Unicode has two ways to write "é". A name keeps the one that it was first read in, which a game and its saves know.
    pub(super) fn spell<'n>(&self, name: Cow<'n, str>) -> Cow<'n, str> {
        if name.is_ascii() {
            return name;
        }
        self.spellings.borrow_mut().entry(name.nfc().collect()).or_insert_with(|| name.into()).clone().into()
    }

    pub(super) fn add(&self, severity: Severity, diagnostic: impl FnOnce() -> Diagnostic) {
        let count = if severity == Severity::Error { &self.errors } else { &self.warnings };
        if count.replace(count.get() + 1) < MAX_LISTED {
            let diagnostic = Diagnostic { severity, ..diagnostic() };
            self.diagnostics.borrow_mut().push(diagnostic);
        }
    }

    /// Whether it has as many errors as it lists.
    pub(super) fn is_full(&self) -> bool {
        self.errors.get() >= MAX_LISTED
    }

    pub(super) fn absorb(&self, error: LoadError) {
        for diagnostic in error.0 {
            self.add(diagnostic.severity, || diagnostic);
        }
    }

    pub(crate) fn opened(&self) -> Vec<PathBuf> {
        self.files.opened()
    }

    /// The warnings, if there was no error.
    pub(crate) fn finish(&self) -> Result<Vec<Diagnostic>, LoadError> {
        let mut all = self.diagnostics.take();
        all.sort_by(|a, b| (a.file(), a.line(), a.column()).cmp(&(b.file(), b.line(), b.column())));
        all.dedup();
        if self.errors.get() == 0 { Ok(all) } else { Err(LoadError(all)) }
    }
}
