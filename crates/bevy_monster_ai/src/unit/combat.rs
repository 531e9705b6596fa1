//! Whether a unit lives, whether it fights, and whom.

use std::fmt;

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    awareness::{Awareness, Search},
    ledger::{Barred, LazyLedger, LedgerEntry},
    timers::CombatTimers,
};
use crate::base::{Moment, Reason, Step, UnitId, UnitRef};

/// Where a unit is in its life.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
#[non_exhaustive]
pub enum LifeState {
    /// Alive, in or out of combat.
    #[default]
    Normal,
    /// Going home after a fight.
    Back,
    /// A corpse.
    Dead,
    /// Just respawned: it does nothing for a step, or for its spawn point's grace time.
    Reborn,
}

impl fmt::Display for LifeState {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(match self {
            Self::Normal => "normal",
            Self::Back => "back",
            Self::Dead => "dead",
            Self::Reborn => "reborn",
        })
    }
}

/// A unit's life state, combat flag, target and ledger. It is marked changed when one of those changes.
#[derive(Component, Clone, Debug, Default)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect), reflect(Component))]
#[component(clone_behavior = Ignore)]
pub struct CombatState {
    pub(crate) state: LifeState,
    pub(crate) since: Step,
    pub(crate) in_combat: bool,
    /// When it last entered combat.
    pub(crate) engaged_at: Moment,
    pub(crate) target: Option<UnitRef>,
    pub(crate) reason: Reason,
    /// What the game was last told.
    pub(crate) awareness: Awareness,
    /// Only while it has no target.
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) search: Option<Box<Search>>,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) ledger: LazyLedger,
    /// Whether an enemy has damaged it in this cycle.
    pub(crate) damaged: bool,
    /// Until then a taunt or an order fixes its target.
    pub(crate) target_fixed_until: Moment,
    /// While it is `reborn`, when its grace time ends, if it has one.
    pub(crate) grace_until: Option<Moment>,
    /// While it is dead, when its corpse goes.
    pub(crate) corpse_until: Moment,
    /// The phase less one.
    pub(crate) later_phase: u8,
    /// Whether it has had a target in this fight.
    pub(crate) aggroed: bool,

    /// Counts deaths and ends of combat, so that its summons notice.
    pub(crate) resets: u16,
}

impl CombatState {
    /// Where it is in its life.
    pub fn state(&self) -> LifeState {
        self.state
    }

    /// The step at which that state began.
    pub fn since(&self) -> Step {
        self.since
    }

    /// Whether it is in any state but `dead`.
    pub fn is_alive(&self) -> bool {
        self.state != LifeState::Dead
    }

    /// Whether it is in combat.
    pub fn is_in_combat(&self) -> bool {
        self.in_combat
    }

    /// Whether it is unaware, searching or fighting.
    pub fn awareness(&self) -> Awareness {
        self.awareness
    }

    /// While it is searching, where it last saw its enemy or heard a noise.
    pub fn last_sighting(&self) -> Option<Vec2> {
        self.search.as_ref().map(|search| search.place)
    }

    /// Whom it fights. A target that dies or is despawned between steps is dropped at the next one.
    pub fn target(&self) -> Option<Entity> {
        self.target.map(|target| target.entity)
    }

    /// The reason for its last change of state, combat or target.
    pub fn reason(&self) -> Reason {
        self.reason
    }

    /// The phase that its rules have set. Every fight starts in phase 1.
    pub fn phase(&self) -> u8 {
        self.later_phase.saturating_add(1)
    }

    /// The damage that it has taken in this cycle, from every source.
    pub fn cycle_damage(&self) -> f64 {
        self.ledger.cycle_damage
    }

    /// The units that have hit it or its group in this fight, its earlier targets, and their masters, in id order.
    pub fn ledger(&self) -> impl Iterator<Item = &LedgerEntry> {
        self.ledger.entries.iter()
    }

    /// When the fight began that it is in, or that it has died in.
    pub(crate) fn fight_began(&self) -> Option<Moment> {
        (self.in_combat || !self.is_alive()).then_some(self.engaged_at)
    }

    pub(crate) fn has_enemies(&self) -> bool {
        self.target.is_some() || self.ledger.enemies().next().is_some()
    }

    pub(crate) fn has_enemy(&self, other: UnitRef) -> bool {
        self.target == Some(other) || self.ledger.has_enemy(other.id)
    }

    /// Its enemies with their threat, its target first, for a summon that will not follow it.
    pub(crate) fn enemies_to_pass_on(&self) -> Vec<(UnitRef, f64)> {
        let first = self.target.or(self.ledger.top_attacker(|_| true));
        let lines = self.ledger.enemies().map(|line| (line.who, line.threat));
        first.map(|target| (target, 0.0)).into_iter().chain(lines).collect()
    }

    /// The last failed chase of an enemy.
    pub(crate) fn barred(&self, id: UnitId) -> Option<&Barred> {
        if self.ledger.any_barred { self.ledger.get(id)?.barred.as_deref() } else { None }
    }

    pub(crate) fn set_barred(&mut self, enemy: UnitRef, barred: Option<Barred>) {
        self.ledger.any_barred |= barred.is_some();
        self.ledger.enemy(enemy).barred = barred.map(Box::new);
    }

    pub(crate) fn end_cycle(&mut self) {
        self.damaged = false;
        self.ledger.end_cycle();
    }

    pub(crate) fn take_ledger(&mut self) -> LazyLedger {
        self.damaged = false;
        std::mem::take(&mut self.ledger)
    }

    /// Whether it keeps its target whatever else would decide: a taunt or an order fixes it, or it has switched twice
    /// with no attack between. Two archers could otherwise shuttle it between them for ever.
    pub(crate) fn is_target_fixed(&self, timers: &CombatTimers, now: Moment) -> bool {
        self.target.is_some() && (self.target_fixed_until > now || timers.switches >= 2)
    }
}
