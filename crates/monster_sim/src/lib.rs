//! Scenarios for [`bevy_monster_ai`]: one RON file holds tables, a map, units, a script and expectations.
//!
//! [`Scenario::install`] stages one in any app, with or without a window, and [`Scenario::verify`] plays one against
//! its expectations. The `monster-sim` command runs, checks, sweeps and probes them.
//!
//! ```
//! use monster_sim::Scenario;
//!
//! let scenario = Scenario::parse(
//!     r#"Scenario(
//!         duration: 2,
//!         monsters: [(id: 1, name: "wolf")],
//!         spawns: [(label: "wolf", monster: "wolf", at: (0, 0))],
//!         players: [(label: "hunter", at: (3, 0))],
//!         expect: [(time: 1, unit: "wolf", target: "hunter")],
//!     )"#,
//! )?;
//! scenario.verify()?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[doc(hidden)]
pub mod cli;
mod fight;
mod probe;
mod replay;
mod report;
mod scenario;
mod stage;
mod sweep;
mod text;

pub use fight::Failure;
pub use scenario::Scenario;
