//! The one reader for tables, maps and scenarios, and its diagnostics.
//!
//! A game that only loads tables needs nothing here but [`LoadError`]. A tool that keeps sections of its own beside
//! the tables opens a [`Document`] and hands it to [`Tables::read`](crate::Tables::read), which lends it those
//! sections as [`Node`]s. A node that cannot be read as asked records why and gives `None`, so read every field before
//! giving up, and all faults are reported together.
//!
//! ```
//! use bevy_monster_ai::{Tables, input::Document};
//!
//! let document = Document::parse(
//!     "zone.ron",
//!     r#"(monsters: [(id: 1, name: "wolf")], bounties: [(monster: "wlof", gold: 5)])"#,
//! )?;
//! let result = Tables::read(&document, &["bounties"], |tables, root| {
//!     let bounties = root.list("bounties").into_iter().filter_map(|node| {
//!         let fields = node.entry("bounty", &["monster", "gold"])?;
//!         let monster = fields.require("monster").and_then(|node| tables.read_monster(node));
//!         let gold = fields.get("gold").and_then(|node| node.integer(0..=1000)).unwrap_or(1);
//!         Some((monster?, gold))
//!     });
//!     Some(bounties.collect::<Vec<_>>())
//! });
//! let error = result.unwrap_err();
//! assert_eq!(error.diagnostics()[0].suggestion(), Some(r#"did you mean "wolf"?"#));
//! # Ok::<(), bevy_monster_ai::input::LoadError>(())
//! ```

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

pub(crate) use bounded::{MAX_ENTRIES, MAX_ITEMS};
pub(crate) use diagnostic::near_miss;
pub use diagnostic::{Diagnostic, LoadError, Severity, suggest};
pub use document::Document;
pub(crate) use files::Files;
pub use node::{Fields, Node};
pub(crate) use scalar::{same_name, same_word};
pub(crate) use source::{Source, Store};

/// The most bytes in one file, and in a file together with all that it includes.
pub const MAX_BYTES: usize = 32 << 20;
/// The longest time that a file can state, in seconds.
pub const MAX_SECONDS: f64 = 1e6;
/// The largest distance or coordinate that a file can state.
pub const MAX_DISTANCE: f64 = 1e6;
