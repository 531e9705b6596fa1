//! Where results go. A file appears whole or not at all, and never in place of an input or another output.

use std::{
    fs::{self, OpenOptions},
    io::{self, BufWriter, ErrorKind, Write},
    path::{Path, PathBuf},
};

use same_file::{Handle, is_same_file};
use tempfile::TempPath;

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

/// The files that a command reads, and the outputs that it has opened.
pub(super) struct Outputs<'a> {
    inputs: &'a [PathBuf],
    files: Vec<PathBuf>,
    stdout_taken: bool,
}

pub(super) struct Output {
    name: String,
    /// `None` once the reader has closed the pipe.
    writer: Option<BufWriter<Box<dyn Write>>>,
    /// The draft beside a file, which is deleted unless the output is finished, and the file.
    draft: Option<(TempPath, PathBuf)>,
}

impl<'a> Outputs<'a> {
    pub(super) fn new(inputs: &'a [PathBuf]) -> Self {
        Self { inputs, files: Vec::new(), stdout_taken: false }
    }

    /// Standard output, unless an output has it.
    pub(super) fn stdout(&mut self) -> Option<Output> {
        (!std::mem::replace(&mut self.stdout_taken, true)).then(Output::stdout)
    }

    pub(super) fn open(&mut self, path: Option<&Path>) -> Result<Option<Output>, String> {
        path.map(|path| self.claim(path).map_err(|error| format!("cannot write {}: {error}", path.display())))
            .transpose()
    }

    fn claim(&mut self, path: &Path) -> io::Result<Output> {
        let is_any_of = |names: &[&str]| names.iter().any(|name| path == Path::new(name));
        if path.is_file() && self.inputs.iter().any(|input| is_same_file(input, path).unwrap_or(false)) {
            return Err(io::Error::other("it is one of the input files"));
        }
        // Only a regular file is opened to be compared, because opening a pipe can wait for ever.
        let redirected = || Handle::from_path(path).is_ok_and(|file| Handle::stdout().is_ok_and(|out| out == file));
        if is_any_of(&["-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"]) || path.is_file() && redirected() {
            return self.stdout().ok_or_else(|| io::Error::other("another output already goes to standard output"));
        }
        if path.is_dir() || path.as_os_str().to_string_lossy().ends_with(std::path::is_separator) {
            return Err(io::Error::other("it is a folder"));
        }
        let name = path.display().to_string();
        if is_any_of(&["/dev/stderr", "/dev/fd/2"]) {
            return Ok(Output::new(name, io::stderr(), None));
        }
        if path.exists() && !path.is_file() {
            return Ok(Output::new(name, OpenOptions::new().write(true).open(path)?, None));
        }

        let (folder, file) = resolve(path)?;
        if self.files.contains(&file) {
            return Err(io::Error::other("another output already goes there"));
        }
        let permissions = fs::metadata(&file).map(|old| old.permissions()).ok();
        if permissions.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(io::Error::other("it is read-only"));
        }
        // Made by hand, because a temporary file is private and an output should get the usual permissions.
        let create = |draft: &Path| fs::File::create_new(draft);
        let (draft, draft_path) =
            tempfile::Builder::new().prefix(".monster-sim-").make_in(folder, create)?.into_parts();
        permissions.map(|permissions| draft.set_permissions(permissions)).transpose()?;
        self.files.push(file.clone());
        Ok(Output::new(name, draft, Some((draft_path, file))))
    }
}

/// The folder and the file that a path leads to through any links, whether or not the file exists.
fn resolve(path: &Path) -> io::Result<(PathBuf, PathBuf)> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else { break };
        let folder = folder.canonicalize()?;
        let file = folder.join(name);
        match file.read_link() {
            Ok(next) => path = folder.join(next),
            Err(_) => return Ok((folder, file)),
        }
    }
    Err(io::Error::other("it leads to no file"))
}

impl Output {
    fn new(name: String, writer: impl Write + 'static, draft: Option<(TempPath, PathBuf)>) -> Self {
        Self { name, writer: Some(BufWriter::with_capacity(1 << 16, Box::new(writer))), draft }
    }

    pub(super) fn stdout() -> Self {
        Self::new("standard output".into(), io::stdout(), None)
    }

    /// Whether anything that is written can still be read.
    pub(super) fn is_open(&self) -> bool {
        self.writer.is_some()
    }

    fn attempt(&mut self, write: impl FnOnce(&mut BufWriter<Box<dyn Write>>) -> io::Result<()>) -> Result<(), String> {
        match self.writer.as_mut().map_or(Ok(()), write) {
            Err(error) if error.kind() == ErrorKind::BrokenPipe => self.writer = None,
            result => result.map_err(|error| format!("cannot write {}: {error}", self.name))?,
        }
        Ok(())
    }

    pub(super) fn write(&mut self, text: impl AsRef<[u8]>) -> Result<(), String> {
        self.attempt(|writer| writer.write_all(text.as_ref()))
    }

    pub(super) fn json_line(&mut self, value: &impl serde::Serialize) -> Result<(), String> {
        self.attempt(|writer| serde_json::to_writer(&mut *writer, value).map_err(io::Error::from))?;
        self.write("\n")
    }

    /// Puts the outputs in place, once all of them are known to be whole.
    pub(super) fn finish(outputs: impl IntoIterator<Item = Option<Self>>) -> Result<(), String> {
        let mut outputs: Vec<_> = outputs.into_iter().flatten().collect();
        outputs.iter_mut().try_for_each(|output| output.attempt(Write::flush))?;
        for Self { name, writer, draft } in outputs {
            drop(writer);
            if let Some((draft, file)) = draft {
                draft.persist(file).map_err(|error| format!("cannot write {name}: {}", error.error))?;
            }
        }
        Ok(())
    }
}
