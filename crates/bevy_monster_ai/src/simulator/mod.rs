//! What `monster_sim` needs and a game does not. It is no part of the plugin's API, and may change in any release.

mod outlook;
mod read;
mod write;

pub use outlook::*;
pub use read::*;
pub use write::{write_monster, write_origin};
