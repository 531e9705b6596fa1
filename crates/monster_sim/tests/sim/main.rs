//! The simulator, as a designer and a game use it.

mod checking;
mod expectations;
mod formats;
mod levels;
mod mutations;
mod outputs;
mod probing;
mod replays;
mod resuming;
mod running;
mod staging;
mod sweeping;
mod workshop;
