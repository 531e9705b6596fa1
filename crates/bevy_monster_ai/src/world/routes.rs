//! The route searches in hand, and how far each part of the plugin has followed the map's changes.

use bevy_ecs::{change_detection::Tick, prelude::*};
use monster_nav::Router;

/// Of one site.
#[derive(Default)]
pub(crate) struct Routes {
    pub router: Router,
    /// Rises with every change of the map that a step notices.
    pub map_version: u32,
    /// The version on which units last finished their legs.
    pub sensed_version: u32,
    pub seen_by_steps: MapWatch,
    pub seen_by_frames: MapWatch,
}

/// When the map had last changed, at the last look.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum MapWatch {
    #[default]
    NoMap,
    ChangedAt(Tick),
    /// The next look finds a change, whatever it sees.
    Outdated,
}

impl MapWatch {
    pub(crate) fn of(map: Option<&impl DetectChanges>) -> Self {
        map.map_or(Self::NoMap, |map| Self::ChangedAt(map.last_changed()))
    }

    /// Takes in a new look, and says whether the map has changed, come or gone.
    pub(crate) fn notices(&mut self, now: Self) -> bool {
        std::mem::replace(self, now) != now
    }
}
