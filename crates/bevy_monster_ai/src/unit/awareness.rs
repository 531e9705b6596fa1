//! What a monster knows of its enemies.

use std::fmt;

use glam::Vec2;

use super::identity::Kind;
use crate::base::{Millis, Moment};

/// How much a unit knows of its enemies. `Display` gives one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum Awareness {
    /// It is at peace, going home or dead.
    #[default]
    Unaware,
    /// It has lost sight of an enemy or heard a noise, and goes to look. Only a monster with a `search_time` does.
    Searching,
    /// It is in combat, and not searching.
    Fighting,
}

impl fmt::Display for Awareness {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Unaware => "unaware",
            Self::Searching => "searching",
            Self::Fighting => "fighting",
        })
    }
}

/// A look for an enemy that it cannot see, or for what made a noise.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search {
    pub place: Vec2,
    pub set_out: Moment,
    /// When its time began to run: when it got there or as near as it could, or was drawn off elsewhere in a fight.
    pub began: Option<Moment>,
    /// Whether it is on its way to the place. A new clue sends it on, and gives it no more time.
    pub is_on_the_way: bool,
}

impl Search {
    /// Its time begins to run this long after it set out, however far it has come.
    const LONGEST_WAY: Millis = 30_000;

    pub(crate) fn is_over(&self, kind: &Kind, now: Moment) -> bool {
        let began = self.began.unwrap_or(Moment::NEVER).min(self.set_out + Self::LONGEST_WAY);
        kind.search_time == 0 || now.since(began) >= kind.search_time.into()
    }
}
