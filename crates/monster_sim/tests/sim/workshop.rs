//! A folder to write files in and run the command on.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use tempfile::TempDir;

/// A wolf and a player that it sees, before any more fields.
pub(crate) fn wolf_and_hunter(more: &str) -> String {
    format!(
        r#"Scenario(
    duration: 4,
    monsters: [(id: 1, name: "wolf", attrs: {{"critical": 0.5}})],
    spawns: [(label: "wolf", monster: "wolf", at: (0.1, 0))],
    players: [(label: "hunter", at: (1, 0))],
    {more}
)"#
    )
}

pub(crate) fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/v1").join(name)
}

pub(crate) fn json_lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub(crate) struct Workshop(TempDir);

impl Workshop {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With `text` as `s.ron`.
    pub(crate) fn with(text: &str) -> Self {
        let shop = Self::new();
        shop.write("s.ron", text);
        shop
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn listing(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// Arguments are split at spaces, and `~` stands for a space within one.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_monster-sim"));
        command.current_dir(self.0.path()).args(arguments.split(' ').map(|word| word.replace('~', " ")));
        command
    }

    /// Standard output and standard error of a command that exits with `status`.
    #[track_caller]
    pub(crate) fn exits(&self, status: i32, arguments: &str) -> (String, String) {
        let output = self.command(arguments).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{arguments}\n{out}\n{errors}");
        (out, errors)
    }

    #[track_caller]
    pub(crate) fn prints(&self, arguments: &str) -> String {
        self.exits(0, arguments).0
    }

    #[track_caller]
    pub(crate) fn refuses(&self, arguments: &str, phrases: &[&str]) {
        says(&self.exits(2, arguments).1, phrases);
    }
}

#[track_caller]
pub(crate) fn says(text: &str, phrases: &[&str]) {
    for phrase in phrases {
        assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
    }
}
