//! Owns the examples and the tests that span crates, and has `cargo test` run the Rust samples of the manual. Those of the
//! README and the tutorial need the `bevy` facade, and `tests/first_use.rs` runs them.

#[cfg(doctest)]
#[doc = include_str!("../docs/orders.md")]
struct Orders;

#[cfg(doctest)]
#[doc = include_str!("../docs/game.md")]
struct Game;

#[cfg(doctest)]
#[doc = include_str!("../docs/saves.md")]
struct Saves;

#[cfg(doctest)]
#[doc = include_str!("../docs/senses.md")]
struct Senses;

#[cfg(doctest)]
#[doc = include_str!("../docs/crowds.md")]
struct Crowds;

#[cfg(doctest)]
#[doc = include_str!("../docs/sites.md")]
struct Sites;

#[cfg(doctest)]
#[doc = include_str!("../docs/levels.md")]
struct Levels;

#[cfg(doctest)]
#[doc = include_str!("../docs/network.md")]
struct Network;
