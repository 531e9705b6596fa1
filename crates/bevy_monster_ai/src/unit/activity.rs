//! Which passes a unit needs.

use bevy_ecs::prelude::*;

/// The one column that every pass reads for every unit. It is tiny so that passing over sleepers costs next to nothing.
#[derive(Component, Clone, Copy, Debug, Default)]
pub(crate) struct Activity(u8);

impl Activity {
    /// A unit sleeps only while a step could not change it.
    pub(crate) const AWAKE: u8 = 1;
    /// The AI decides for it.
    pub(crate) const DRIVEN: u8 = 2;
    /// It has a leg, or its last move is still on show as its drift.
    pub(crate) const WALKING: u8 = 4;
    /// It is after its only enemy, and nothing has touched it since its last leg was planned. Its timers and its choice
    /// of target then cannot change, unless there is news of others.
    pub(crate) const STEADY: u8 = 8;
    /// Blows of this step have yet to land on it.
    pub(crate) const STRUCK: u8 = 16;
    /// It is steady, and at rest with a place beside a target that stands still. Until either moves it needs no plan.
    pub(crate) const SETTLED: u8 = 32;

    pub(crate) fn is(self, flags: u8) -> bool {
        self.0 & flags == flags
    }

    pub(crate) fn set(&mut self, flag: u8, on: bool) {
        self.0 = if on { self.0 | flag } else { self.0 & !flag };
    }

    pub(crate) fn thinks(self) -> bool {
        self.is(Self::AWAKE | Self::DRIVEN)
    }

    pub(crate) fn wake(&mut self) {
        self.0 = self.0 & !(Self::STEADY | Self::SETTLED) | Self::AWAKE;
    }
}
