//! The counts and clocks that end a fight or keep a target.

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{Attacks, BattleMove};
use crate::base::{Moment, MonsterAiClock};

/// Apart from `CombatState`, since these run in every step of a fight and a game sees none of them.
#[derive(Component, Clone, Debug, Default)]
#[component(clone_behavior = Ignore)]
pub(crate) struct CombatTimers {
    /// The last thing, other than a strike or a pursuit, that keeps it in combat or, at peace, the last harm that it came to.
    pub active_at: Moment,
    /// How long it has had no reachable enemy, or no way home.
    pub cut_off: u32,
    /// How long it has been going home, or has waited for a place, a route or an enemy that has been turned.
    pub waited: u32,
    /// Whether it has been attacked since it last struck, or stood in reach of its target.
    pub is_unanswered: bool,
    /// The shortest that the way to its target has been since it was last in reach, and how long it has run since
    /// without bettering that. It is kept only for a target that has hurt it, and through a search.
    pub closest: Option<(f32, u32)>,
    /// Changes of target since its last attack.
    pub switches: u8,
    /// Whether it has attacked since it took its target.
    pub struck_target: bool,
    /// Of a monster that searches, where it last saw its target.
    pub last_seen: Vec2,
    /// Whether it has enemies or an attack to answer, and neither knows where any enemy is nor is still searching.
    pub is_blind: bool,
    /// Whether its allies are about to hear of an attack on it.
    pub has_alerted: bool,
    /// Whether its group may have yet to hear of its target.
    pub has_a_new_target: bool,
}

impl CombatTimers {
    /// The last thing of any kind that keeps it in combat.
    pub(crate) fn last_active(&self, attacks: &Attacks, movement: &BattleMove, clock: &MonsterAiClock) -> Moment {
        self.active_at
            .max(movement.last_pursued(clock))
            .max(attacks.last_victim.map_or(Moment::START, |_| attacks.struck_at))
    }

    pub(crate) fn note_strike(&mut self) {
        (self.switches, self.struck_target) = (0, true);
    }
}
