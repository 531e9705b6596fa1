//! The further files that reading one leads to: a map, and its tilesets.

use std::{
    cell::{Cell, RefCell},
    path::{Path, PathBuf},
};

use super::{
    MAX_BYTES,
    diagnostic::{Diagnostic, LoadError},
    source::{Source, Store},
};

/// Opens the files that another one names, within a limit on their size together.
pub struct Files<'a> {
    /// Where they come from.
    pub store: &'a Store,
    opened: RefCell<Vec<PathBuf>>,
    /// Of all that [`Self::open`] has read.
    bytes: Cell<usize>,
}

impl<'a> Files<'a> {
    /// With none opened yet.
    pub fn new(store: &'a Store) -> Self {
        Self { store, opened: RefCell::default(), bytes: Cell::new(0) }
    }

    /// Counts these among the files that were tried.
    pub fn note(&self, paths: impl IntoIterator<Item = PathBuf>) {
        self.opened.borrow_mut().extend(paths);
    }

    /// Every path that was tried, whether or not it could be read.
    pub fn opened(&self) -> Vec<PathBuf> {
        self.opened.borrow().clone()
    }

    /// Starts the count towards the limit afresh, for another map.
    pub fn begin_a_map(&self) {
        self.bytes.set(0);
    }

    /// The path of a file that `from` names.
    pub fn locate(&self, from: &Path, relative: &str) -> PathBuf {
        self.store.locate(from, relative)
    }

    /// Reads a part of the map `from`. `what` says what kind of part it is.
    pub fn open(&self, from: &Path, what: &str, path: &Path) -> Result<Source, LoadError> {
        let fault = |message| LoadError::new(Diagnostic::error(from, message));
        self.note([path.into()]);
        let bytes = self.store.read(path).map_err(|why| fault(format!("cannot read the {what} {path:?}: {why}")))?;
        self.bytes.set(self.bytes.get() + bytes.len());
        if self.bytes.get() > MAX_BYTES {
            return Err(fault(format!("together the files that it names exceed the limit of {} MiB", MAX_BYTES >> 20)));
        }
        Source::decode(path, &bytes)
    }
}
