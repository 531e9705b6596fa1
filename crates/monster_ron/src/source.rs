//! Files: finding them, reading them within limits, and decoding them.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    sync::Arc,
};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use path_clean::clean;

use super::{
    MAX_BYTES,
    diagnostic::{Diagnostic, LoadError, SourcePlace},
};

/// Where files come from.
#[derive(Clone, Debug)]
pub enum Store {
    /// The file system.
    Disk,
    /// The bytes of each file, or why it could not be read.
    Memory(BTreeMap<PathBuf, Result<Arc<[u8]>, String>>),
}

impl Store {
    /// The path of a file that `from` names. Either slash separates folders, so that files move between systems.
    pub(super) fn locate(&self, from: &Path, relative: &str) -> PathBuf {
        let joined = from.parent().unwrap_or(from).join(relative.replace('\\', "/"));
        let short = clean(&joined);
        // Beyond a symbolic link, `..` does not undo the folder before it.
        let differs = matches!(self, Self::Disk) && joined.canonicalize().ok() != short.canonicalize().ok();
        if differs && joined.exists() { joined } else { short }
    }

    /// Equal for two paths to one file.
    pub(super) fn identity(&self, path: &Path) -> PathBuf {
        match self {
            Self::Disk => path.canonicalize().unwrap_or_else(|_| path.into()),
            Self::Memory(_) => clean(path),
        }
    }

    pub(super) fn read(&self, path: &Path) -> Result<Arc<[u8]>, String> {
        match self {
            Self::Disk => read_disk(path).map(Arc::from),
            Self::Memory(files) => files.get(path).cloned().unwrap_or_else(|| Err("no such file was given".into())),
        }
    }

    /// Reads and decodes a file.
    pub fn open(&self, path: &Path) -> Result<Source, LoadError> {
        let unreadable = |why| LoadError::new(Diagnostic::error(path, format!("cannot read the file: {why}")));
        Source::decode(path, &self.read(path).map_err(unreadable)?)
    }
}

fn too_large() -> String {
    format!("it is larger than the limit of {} MiB", MAX_BYTES >> 20)
}

fn read_disk(path: &Path) -> Result<Vec<u8>, String> {
    // Asked before opening, because opening a pipe waits for a writer.
    let metadata = fs::metadata(path).map_err(|error| error.to_string())?;
    if !metadata.is_file() {
        return Err(if metadata.is_dir() { "it is a folder" } else { "it is not a regular file" }.into());
    }
    if metadata.len() > MAX_BYTES as u64 {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
    read.map(|_| bytes).map_err(|error| error.to_string())
}

/// A decoded file. Every line of it, the last included, ends in a bare line feed.
#[derive(Clone, Debug)]
pub struct Source {
    /// What diagnostics call it.
    pub path: PathBuf,
    /// Without any byte order mark.
    pub text: String,
}

impl Source {
    /// Decodes UTF-8 or UTF-16.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self, LoadError> {
        if bytes.len() > MAX_BYTES {
            return Err(LoadError::new(Diagnostic::error(path, format!("cannot read the file: {}", too_large()))));
        }
        // With no byte order mark, UTF-16 shows in the zero half of the ASCII character that every format begins with.
        let unmarked = match bytes {
            [1..=0x7F, 0, ..] => UTF_16LE,
            [0, 1..=0x7F, ..] => UTF_16BE,
            _ => UTF_8,
        };
        let (text, _, malformed) = unmarked.decode(bytes);
        let source = Self { path: path.into(), text: text.replace("\r\n", "\n").replace('\r', "\n") + "\n" };
        let marks: &[char] = if malformed { &['\0', char::REPLACEMENT_CHARACTER] } else { &['\0'] };
        let Some(at) = source.text.find(marks) else { return Ok(source) };
        let fault = source.error(&source.text[at..at], "the text is neither UTF-8 nor UTF-16");
        Err(LoadError::new(fault.suggesting(Some("save the file as UTF-8".into()))))
    }

    /// Whether it begins as a RON file does, and no map.
    pub fn is_ron(&self) -> bool {
        let start = self.text.trim_start();
        let after_a_name = start.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        ["//", "/*", "#!"].iter().any(|mark| start.starts_with(mark)) || after_a_name.trim_start().starts_with('(')
    }

    /// An error at `part`, which is a slice of this file's text.
    pub fn error(&self, part: &str, message: impl Into<String>) -> Diagnostic {
        /// Bytes of the line that are kept on each side of the fault.
        const CONTEXT: usize = 240;

        let text = self.text.as_str();
        let start = text.floor_char_boundary(part.as_ptr().addr().saturating_sub(text.as_ptr().addr()));
        let line_start = text[..start].rfind('\n').map_or(0, |at| at + 1);
        let from = text.floor_char_boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let to = text.floor_char_boundary(start + CONTEXT);
        let excerpt = text[from..to].split('\n').next().unwrap_or_default();
        let place = SourcePlace {
            line: text[..line_start].bytes().filter(|&byte| byte == b'\n').count() + 1,
            column: text[line_start..start].chars().count() + 1,
            span: start - from..(start - from + part.len()).min(excerpt.len()),
            excerpt: excerpt.into(),
        };
        Diagnostic { place: Some(Box::new(place)), ..Diagnostic::error(&self.path, message) }
    }
}
