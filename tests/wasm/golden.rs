//! Plays the golden fights. Its status has a bit for each whose hash differs, since bare wasm can print nothing.

#[path = "../behaviour/golden/war.rs"]
mod war;

use std::process::ExitCode;

use war::{LARGE_FIGHT, LONG_FIGHT, SOLID_FIGHT, war};

fn main() -> ExitCode {
    let differs = [
        war(48, 400, |_| ()) != LONG_FIGHT,
        war(6000, 8, |_| ()) != LARGE_FIGHT,
        war(6000, 8, |settings| settings.solid = true) != SOLID_FIGHT,
    ];
    ExitCode::from(differs.into_iter().rfold(0, |bits, differs| bits << 1 | u8::from(differs)))
}
