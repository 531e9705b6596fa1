#![doc = include_str!("../README.md")]

mod bounded;
mod diagnostic;
mod document;
mod files;
mod node;
mod report;
mod scalar;
mod source;
mod split;
mod syntax;

pub use bounded::{MAX_ENTRIES, MAX_ITEMS};
pub use diagnostic::{Diagnostic, LoadError, Severity, near_miss, suggest};
pub use document::Document;
pub use files::Files;
pub use node::{Fields, Node};
pub use scalar::{same_name, same_word};
pub use source::{Source, Store};

/// The most bytes in one file, and in a file together with all that it includes.
pub const MAX_BYTES: usize = 32 << 20;
/// The longest time that a file can state, in seconds.
pub const MAX_SECONDS: f64 = 1e6;
/// The largest distance or coordinate that a file can state.
pub const MAX_DISTANCE: f64 = 1e6;
