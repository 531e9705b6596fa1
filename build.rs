//! Copies the programs of the README and the tutorial out of their pages, for `tests/first_use.rs` to run.

use std::{env, error::Error, fs, path::Path};

fn main() -> Result<(), Box<dyn Error>> {
    for (page, name) in [("README.md", "readme.rs"), ("docs/tutorial.md", "tutorial.rs")] {
        println!("cargo::rerun-if-changed={page}");
        let text = fs::read_to_string(page)?;
        let program = text.split("```").find_map(|block| block.strip_prefix("rust,no_run"));
        fs::write(Path::new(&env::var("OUT_DIR")?).join(name), program.ok_or(format!("{page} has no program"))?)?;
    }
    Ok(())
}
