//! A unit as others see it.

use glam::Vec2;
use monster_nav::{Body, Grid, Moves};

use super::Roster;
use crate::{
    base::{MonsterAiSettings, UnitRef},
    index::cells::CellId,
    unit::{CombatState, Kind, LifeState},
    world::SiteId,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    /// Not in the spatial index: dead, disabled, leaving or not placed yet.
    Absent,
    /// It cannot be targeted or hurt.
    Shielded,
    Open,
}

impl Presence {
    /// Of a unit that has been placed and is not leaving.
    pub(crate) fn of(kind: &Kind, combat: &CombatState, disabled: bool, settings: &MonsterAiSettings) -> Self {
        match combat.state {
            _ if disabled => Self::Absent,
            LifeState::Dead => Self::Absent,
            LifeState::Back if kind.own_leash().immune.unwrap_or(settings.immune_going_back) => Self::Shielded,
            LifeState::Reborn if combat.grace_until.is_some() => Self::Shielded,
            LifeState::Normal | LifeState::Back | LifeState::Reborn => Self::Open,
        }
    }
}

/// One cache line, with copies of all that others need of the unit.
#[derive(Debug)]
#[repr(align(64))]
pub(crate) struct RosterEntry {
    pub who: UnitRef,
    pub(super) position: Vec2,
    pub(super) drift: Vec2,
    pub(super) rise: f32,
    /// Its direction while it holds a place in a lane's queue, or 0.
    pub(super) lane: i8,
    /// Its cell, while it is present.
    pub(super) cell: CellId,
    /// How far it sees enemies.
    pub view: f32,
    pub radius: f32,
    pub moves: Moves,
    /// Its attack range, or infinity if it cannot close in on anyone.
    pub stops_at: f32,
    pub site: SiteId,
    pub faction: u8,
    pub presence: Presence,
    /// Whether the AI decides for it: it is a monster, and not `Manual`.
    pub driven: bool,
    /// Whether its entity has `Disabled`, or another component that the game has registered as disabling.
    pub disabled: bool,
    /// Whether any of its rules waits for what happens to its allies.
    pub heeds_allies: bool,
    pub hidden: bool,
    pub is_invulnerable: bool,
    /// Whether an effect holds it on another side.
    pub is_turned: bool,
}

impl RosterEntry {
    /// Its own faction, as a set to search in.
    pub(crate) fn allies(&self) -> u64 {
        1 << self.faction
    }

    pub(super) fn absent(who: UnitRef) -> Self {
        Self {
            who,
            position: Vec2::ZERO,
            drift: Vec2::ZERO,
            rise: 0.0,
            lane: 0,
            cell: CellId::default(),
            view: 0.0,
            radius: 0.0,
            moves: Moves::Walk,
            stops_at: f32::INFINITY,
            site: SiteId::MAIN,
            faction: Roster::NEUTRAL,
            presence: Presence::Absent,
            driven: false,
            disabled: false,
            heeds_allies: false,
            hidden: false,
            is_invulnerable: false,
            is_turned: false,
        }
    }

    #[inline]
    pub(crate) fn body<'a>(&self, map: &'a Grid) -> Body<'a> {
        map.body(self.radius, self.moves)
    }

    /// Where it stood at the latest step, or has been put since.
    #[inline]
    pub(crate) fn position(&self) -> Vec2 {
        self.position
    }

    /// How far it moved between the last two steps.
    #[inline]
    pub(crate) fn drift(&self) -> Vec2 {
        self.drift
    }

    /// How far it is above the ground, if it does not stand on it.
    pub(crate) fn rise(&self) -> f32 {
        self.rise
    }

    pub(crate) fn is_still(&self) -> bool {
        // Either zero, in one test.
        (self.drift.x.to_bits() | self.drift.y.to_bits()) << 1 == 0
    }

    pub(crate) fn lane(&self) -> i8 {
        self.lane
    }

    /// False only if it is hidden, of another faction than `watcher`, and beyond the `detect_range` of that one's `kind`.
    #[inline]
    pub(crate) fn is_detected_by(&self, watcher: &Self, kind: &Kind) -> bool {
        !self.hidden
            || self.faction == watcher.faction
            || kind.detect > 0.0 && self.position().distance(watcher.position()) <= kind.detect
    }

    /// Whether it knows only what it sees, given its kind.
    #[inline]
    pub(crate) fn searches(&self, kind: &Kind) -> bool {
        kind.search_time > 0 && self.driven
    }

    pub(crate) fn is_present(&self) -> bool {
        self.presence != Presence::Absent
    }

    pub(crate) fn is_open(&self) -> bool {
        self.presence == Presence::Open
    }
}

const _: () = assert!(size_of::<RosterEntry>() == 64);
