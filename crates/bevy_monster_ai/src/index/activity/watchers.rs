//! Monsters that look for enemies and see none. They need not look again until an enemy comes near.

use std::ops::ControlFlow;

use bevy_ecs::prelude::*;

use super::{Activities, Duty, Pass, Wake};
use crate::{
    index::{
        cells::{Cells, Key, SAMPLE, bits},
        roster::{FACTIONS, Roster, Seen},
    },
    unit::Who,
};

/// An entry stays when its unit moves or goes, and at worst wakes somebody needlessly.
#[derive(Resource)]
pub(crate) struct Watchers {
    /// Roster rows, by where each stood when it began to watch.
    cells: Cells,
    /// By roster row: its cell, and how far it sees.
    posts: Vec<Option<(Key, f32)>>,
    /// By faction, the furthest that a watcher has seen.
    longest: [f32; FACTIONS],
    /// A bit for each faction that has had a watcher.
    factions: u64,
}

impl Watchers {
    pub(crate) fn new(cell_size: f32) -> Self {
        Self { cells: Cells::new(cell_size), posts: Vec::new(), longest: [0.0; FACTIONS], factions: 0 }
    }

    /// Whether a unit that sees this far may stop looking: it stands still, and no enemy is near.
    pub(crate) fn may_watch(roster: &Roster, me: &Seen, range: f32) -> bool {
        let in_range = |other: &Seen| other.position().distance_squared(me.position()) <= range * range;
        let look = |_, rows: &[u32]| {
            let mut others = rows.iter().filter_map(|&row| roster.present_in_row(row as usize));
            stop_if(rows.len() > SAMPLE || others.any(in_range))
        };
        me.is_still()
            && roster.cells().around(me.site, roster.hostile_to(me.faction), me.position(), range, look).is_continue()
    }

    /// Has the unit woken for `Duty::Targets` when an enemy comes within `range`.
    pub(crate) fn watch(&mut self, me: &Seen, range: f32) {
        let (row, key) = (me.who.id.row(), self.cells.key(me.site, me.faction, me.position()));
        if self.posts.len() <= row {
            self.posts.resize(row + 1, None);
        }
        if self.posts[row] != Some((key, range)) {
            self.remove(row as u32);
            self.cells.insert(key, row as u32, |other| other < row as u32);
            self.posts[row] = Some((key, range));
        }
        let longest = &mut self.longest[usize::from(me.faction)];
        *longest = longest.max(range);
        self.factions |= 1 << me.faction;
    }

    fn remove(&mut self, row: u32) {
        if let Some((key, _)) = self.posts[row as usize].take() {
            self.cells.remove(key, |other| other < row);
        }
    }

    /// Visits the rows of the watchers that see `enemy`. A crowded cell is taken whole: it is then empty, which bounds
    /// the cost of many enemies beside one crowd.
    fn seeing(&self, roster: &Roster, enemy: &Seen, mut visit: impl FnMut(u32) -> ControlFlow<()>) -> ControlFlow<()> {
        let sees = |row: u32| match (roster.present_in_row(row as usize), self.posts[row as usize]) {
            (Some(me), Some((_, range))) => me.position().distance_squared(enemy.position()) <= range * range,
            _ => true,
        };
        bits(roster.hostile_to(enemy.faction) & self.factions).try_for_each(|faction| {
            self.cells.around(
                enemy.site,
                1 << faction,
                enemy.position(),
                self.longest[usize::from(faction)],
                |_, rows| rows.iter().copied().filter(|&row| rows.len() > SAMPLE || sees(row)).try_for_each(&mut visit),
            )
        })
    }
}

fn stop_if(found: bool) -> ControlFlow<()> {
    if found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}

/// Of the units that have moved or changed, those that some watcher sees.
pub(crate) fn find_seen_enemies(roster: Res<Roster>, watchers: Res<Watchers>, mut units: Pass<()>) -> Vec<(Who, ())> {
    units.run(Duty::BeSeen, |unit, (), seen: &mut Vec<_>| {
        let is_seen = |me| watchers.seeing(&roster, me, |_| ControlFlow::Break(())).is_break();
        if roster.present(unit.who.id).is_some_and(is_seen) {
            seen.push((unit.who, ()));
        }
        Wake::Never
    })
}

pub(crate) fn wake_watchers(
    In(enemies): In<Vec<(Who, ())>>,
    roster: Res<Roster>,
    mut watchers: ResMut<Watchers>,
    mut activities: Activities,
) {
    let mut rows = Vec::new();
    for enemy in enemies.iter().filter_map(|(who, ())| roster.present(who.id)) {
        let _ = watchers.seeing(&roster, enemy, |row| {
            rows.push(row);
            ControlFlow::Continue(())
        });
        // From the end, so that emptying a crowded cell shifts nothing.
        while let Some(row) = rows.pop() {
            watchers.remove(row);
            if let Some(seen) = roster.present_in_row(row as usize)
                && let Ok(mut activity) = activities.get_mut(seen.who.entity)
            {
                activity.wake_for(Duty::Targets);
            }
        }
    }
}
