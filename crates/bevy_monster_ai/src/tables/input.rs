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

pub use monster_ron::{
    Diagnostic, Document, Fields, LoadError, MAX_BYTES, MAX_DISTANCE, MAX_SECONDS, Node, Severity, suggest,
};
