//! Playing a scenario with no window, and what can be seen of it.

pub(crate) mod event;
pub(crate) mod judge;
mod play;
mod record;
pub(crate) mod repeats;
mod sentence;
pub(crate) mod tally;
mod told;
pub(crate) mod view;

pub use judge::Failure;
pub(crate) use play::Fight;
pub(crate) use told::EVENTS;
