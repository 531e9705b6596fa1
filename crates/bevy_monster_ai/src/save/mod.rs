//! Saves: a snapshot of all of the zone's state, and putting one back.
//!
//! | Module | Job |
//! |---|---|
//! | `snapshot` | The public value, and its byte form with a version and a checksum. |
//! | `format` | The facts that a save holds: format 2. |
//! | `format_1` | Reads the saves of release 0.1.1 as those facts. |
//! | `convert` | Between the facts and the plugin's state. |
//! | `capture`, `read`, `restore` | From a world; checked whole; and into a world. |
//! | `references`, `sites` | Finding the entities of units and of sites again. |
//! | `check`, `doors`, `placement` | What a save must satisfy; the map's part; each unit's `Transform`. |

mod capture;
mod check;
mod convert;
mod doors;
mod error;
mod format;
mod format_1;
mod placement;
mod read;
mod references;
mod restore;
mod sites;
mod snapshot;

pub use error::SaveError;
pub use restore::Restored;
pub use snapshot::Snapshot;
