//! Who has done what to a unit in this fight.

use std::ops::{Deref, DerefMut};

use bevy_ecs::entity::Entity;
use glam::Vec2;

use crate::base::{Moment, UnitId, UnitRef};

/// One line of a unit's ledger: a unit that has hit it or has become its enemy in this fight.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "reflect", derive(bevy_reflect::Reflect))]
pub struct LedgerEntry {
    pub(crate) who: UnitRef,
    pub(crate) cycle: f64,
    pub(crate) total: f64,
    pub(crate) threat: f64,
    /// Its damage since [`Ledger::begin_batch`].
    pub(crate) latest: f64,
    /// False for a friend, and once the unit has died or gone: the line then stays only for the kill credit.
    pub(crate) enemy: bool,
    /// Whether it is no enemy only for as long as an effect holds one of the two on another side. It keeps its threat.
    pub(crate) is_set_aside: bool,
    #[cfg_attr(feature = "reflect", reflect(ignore))]
    pub(crate) barred: Option<Box<Barred>>,
}

/// Where a goal lay, and when, that no way was found to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Barred {
    pub at: Vec2,
    pub time: Moment,
    pub map_version: u32,
}

impl LedgerEntry {
    /// The other unit, which may have been despawned since.
    pub fn entity(&self) -> Entity {
        self.who.entity
    }

    /// That unit's id, which stays meaningful when it has gone.
    pub fn id(&self) -> UnitId {
        self.who.id
    }

    /// The damage that it dealt in this cycle.
    pub fn cycle_damage(&self) -> f64 {
        self.cycle
    }

    /// The damage that it dealt over the whole fight.
    pub fn total_damage(&self) -> f64 {
        self.total
    }

    /// Its lasting threat: its damage, plus half its healing of other enemies, raised by taunts.
    pub fn threat(&self) -> f64 {
        self.threat
    }
}

/// A ledger that takes no room until it is first written to, since most monsters are never hit.
#[derive(Clone, Debug, Default)]

pub(crate) struct LazyLedger(pub Option<Box<Ledger>>);

impl Deref for LazyLedger {
    type Target = Ledger;

    fn deref(&self) -> &Ledger {
        static EMPTY: Ledger = Ledger { entries: Vec::new(), cycle_damage: 0.0, any_barred: false, last: 0 };
        self.0.as_deref().unwrap_or(&EMPTY)
    }
}

impl DerefMut for LazyLedger {
    #[inline]
    fn deref_mut(&mut self) -> &mut Ledger {
        self.0.get_or_insert_default()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Ledger {
    /// In id order.
    pub entries: Vec<LedgerEntry>,
    /// From every source.
    pub cycle_damage: f64,
    /// Whether a chase has failed in this fight.
    pub any_barred: bool,
    /// The line that was written last.
    pub last: usize,
}

impl Ledger {
    /// A fight that never ends must not grow without end: past this length, lines of units that are gone are dropped.
    const LONG: usize = 256;
    /// So many lines are quicker to go through than to search.
    const NEAR: usize = 6;

    /// The place of a unit's line, or of the one that would follow it.
    #[inline(always)]
    fn place_of(&self, id: UnitId) -> usize {
        if self.entries.len() > Self::NEAR {
            return self.entries.partition_point(|entry| entry.who.id < id);
        }
        self.entries.iter().take_while(|entry| entry.who.id < id).count()
    }

    #[inline]
    pub(crate) fn get(&self, id: UnitId) -> Option<&LedgerEntry> {
        self.entries.get(self.place_of(id)).filter(|entry| entry.who.id == id)
    }

    fn index(&mut self, who: UnitRef) -> usize {
        let index = self.place_of(who.id);
        if self.entries.get(index).is_none_or(|entry| entry.who.id != who.id) {
            let entry = LedgerEntry {
                who,
                cycle: 0.0,
                total: 0.0,
                threat: 0.0,
                latest: 0.0,
                enemy: false,
                is_set_aside: false,
                barred: None,
            };
            if self.entries.len() == self.entries.capacity() {
                self.entries.reserve_exact(2 + self.entries.len() / 2);
            }
            self.entries.insert(index, entry);
        }
        index
    }

    pub(crate) fn entry(&mut self, who: UnitRef) -> &mut LedgerEntry {
        let index = self.index(who);
        &mut self.entries[index]
    }

    pub(crate) fn enemy(&mut self, who: UnitRef) -> &mut LedgerEntry {
        let entry = self.entry(who);
        entry.enemy = true;
        entry
    }

    #[inline(always)]
    pub(crate) fn is_hurt_by(&self, id: UnitId) -> bool {
        self.get(id).is_some_and(|entry| entry.total > 0.0)
    }

    #[inline]
    pub(crate) fn has_enemy(&self, id: UnitId) -> bool {
        self.get(id).is_some_and(|entry| entry.enemy)
    }

    /// Says whether it is an enemy's first hit.
    #[inline]
    pub(crate) fn record(&mut self, by: UnitRef, amount: f64, enemy: bool) -> bool {
        // A step's attackers come in the ledger's own order, and a lone one comes again.
        let from = if self.entries.get(self.last).is_some_and(|last| last.who.id <= by.id) { self.last } else { 0 };
        let ahead = self.entries[from..].iter().take(Self::NEAR).position(|entry| entry.who.id == by.id);
        let index = ahead.map_or_else(|| self.index(by), |ahead| from + ahead);
        self.last = index;
        let entry = &mut self.entries[index];
        let is_first = enemy && (!entry.enemy || entry.total == 0.0);
        entry.total += amount;
        entry.latest += amount;
        if enemy {
            entry.enemy = true;
            entry.cycle += amount;
            entry.threat += amount;
        }
        is_first
    }

    pub(crate) fn enemies(&self) -> impl Iterator<Item = &LedgerEntry> {
        self.entries.iter().filter(|entry| entry.enemy)
    }

    /// The accepted enemy with the highest score, the lowest id among equals, and whether it had an equal.
    pub(crate) fn top<S: PartialOrd>(
        &self,
        score: impl Fn(&LedgerEntry) -> S,
        mut accept: impl FnMut(&LedgerEntry) -> bool,
    ) -> Option<(&LedgerEntry, bool)> {
        let mut best: Option<(&LedgerEntry, bool)> = None;
        for entry in self.enemies() {
            match &mut best {
                Some((top, _)) if score(entry) < score(top) => {}
                Some((top, tied)) if score(entry) == score(top) => *tied = *tied || accept(entry),
                _ if accept(entry) => best = Some((entry, false)),
                _ => {}
            }
        }
        best
    }

    /// The accepted enemy that dealt most in this cycle or, failing that, in the fight.
    pub(crate) fn top_attacker(&self, accept: impl FnMut(&LedgerEntry) -> bool) -> Option<UnitRef> {
        self.top(|entry| (entry.cycle, entry.total), accept).map(|(entry, _)| entry.who)
    }

    /// Lets [`Self::latest_top`] tell of the hits that come next.
    pub(crate) fn begin_batch(&mut self) {
        self.entries.iter_mut().for_each(|entry| entry.latest = 0.0);
    }

    /// Whoever dealt most in the latest batch; the lowest id among equals.
    pub(crate) fn latest_top(&self) -> Option<UnitRef> {
        let dealt = self.entries.iter().rev().filter(|entry| entry.latest > 0.0);
        dealt.max_by(|one, other| one.latest.total_cmp(&other.latest)).map(|entry| entry.who)
    }

    pub(crate) fn end_cycle(&mut self) {
        self.cycle_damage = 0.0;

        self.entries.iter_mut().for_each(|entry| entry.cycle = 0.0);
        if self.entries.len() > Self::LONG {
            self.entries.retain(|entry| entry.enemy || entry.is_set_aside);
        }
    }
}
