//! Saves: a snapshot of all of the zone's state, and putting one back.
//!
//! | File | Job |
//! |---|---|
//! | `snapshot` | The public value, and its byte form with a version and a checksum. |
//! | `codec`, `format` | How any value is written, and what is written of each type of the state. |
//! | `references` | How entities are written, and found again. |
//! | `capture`, `read`, `restore` | From a world; checked whole; and into a world. |
//! | `sites` | Each site's part, and finding its entity again. |
//! | `check`, `doors`, `placement` | What a save must satisfy; the map's part; each unit's `Transform`. |

mod capture;
mod check;
mod codec;
mod doors;
mod error;
mod events;
mod format;
mod placement;
mod read;
mod references;
mod restore;
mod sites;
mod snapshot;

pub use error::SaveError;
pub use restore::Restored;
pub use snapshot::Snapshot;
