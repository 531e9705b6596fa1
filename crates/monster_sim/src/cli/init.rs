//! `monster-sim init`.

use std::{fs, path::PathBuf, process::ExitCode};

use super::{
    output::{Output, Outputs},
    problem::Problem,
};

macro_rules! starter {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../embedded/starter/", $name)))),*] };
}

const FILES: [(&str, &str); 5] =
    starter!["scenario.ron", "cave.map", "tables/index.ron", "tables/monsters.ron", "tables/skills.ron"];

#[derive(clap::Args)]
pub(super) struct Init {
    /// The folder to write to; it is made if it is missing, and no file in it is replaced
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

impl Init {
    pub(super) fn execute(self) -> Result<ExitCode, Problem> {
        let files = FILES.map(|(name, text)| (self.folder.join(name), text));
        if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
            return Err(format!("{} already exists; choose another folder", path.display()).into());
        }
        let tables = self.folder.join("tables");
        fs::create_dir_all(&tables).map_err(|error| format!("cannot make {}: {error}", tables.display()))?;
        let (mut outputs, mut written) = (Outputs::new(&[]), Vec::new());
        for (path, text) in &files {
            let mut file = outputs.open(Some(path))?;
            file.iter_mut().try_for_each(|file| file.write(text))?;
            written.push(file);
        }
        Output::finish(written)?;

        let mut out = Output::stdout();
        files.iter().try_for_each(|(path, _)| out.write(format!("wrote {}\n", path.display())))?;
        out.write(
            "\nIn that folder, try:\n  monster-sim check .\n  monster-sim run scenario.ron\n  \
             monster-sim sweep scenario.ron --levels 1..8 --ranks normal,elite --html report.html\n",
        )?;
        Output::finish([Some(out)])?;
        Ok(ExitCode::SUCCESS)
    }
}
