//! Monsters that look for enemies and see none. They need not look again until they and an enemy come near each other.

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

/// An entry follows its unit. It stays when that fights or goes, and at worst wakes somebody needlessly.
#[derive(Resource)]
pub(crate) struct Watchers {
    /// Roster rows, by where each stands.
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

    /// Whether a unit that sees this far may stop looking: no enemy is near.
    pub(crate) fn may_watch(roster: &Roster, me: &Seen, range: f32) -> bool {
        let in_range = |other: &Seen| other.position().distance_squared(me.position()) <= range * range;
        let look = |_, rows: &[u32]| {
            let mut others = rows.iter().filter_map(|&row| roster.present_in_row(row as usize));
            stop_if(rows.len() > SAMPLE || others.any(in_range))
        };
        roster.cells().around(me.site, roster.hostile_to(me.faction), me.position(), range, look).is_continue()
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
        self.factions |= me.allies();
    }

    fn remove(&mut self, row: u32) {
        if let Some((key, _)) = self.posts.get_mut(row as usize).and_then(Option::take) {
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

/// What has come of a unit's move or change.
pub(crate) enum Sighting {
    /// Some watcher sees it.
    IsSeen,
    /// It has to look for itself again.
    MaySee,
    /// It watches on, this far, from another cell.
    HasMoved(f32),
}

pub(crate) fn find_sightings(
    roster: Res<Roster>,
    watchers: Res<Watchers>,
    mut units: Pass<()>,
) -> Vec<(Who, Sighting)> {
    units.run(Duty::BeSeen, |unit, (), sightings: &mut Vec<_>| {
        let Some(me) = roster.present(unit.who.id) else { return Wake::Never };
        let mut note = |sighting| sightings.push((unit.who, sighting));
        let post = watchers.posts.get(me.who.id.row()).copied().flatten();
        // For most, one look round shows that nobody sees anybody.
        let furthest = |(_, own): (Key, f32)| {
            bits(roster.hostile_to(me.faction))
                .fold(own, |most, faction| most.max(watchers.longest[usize::from(faction)]))
        };
        let is_alone = post.is_some_and(|post| Watchers::may_watch(&roster, me, furthest(post)));
        if !is_alone && watchers.seeing(&roster, me, |_| ControlFlow::Break(())).is_break() {
            note(Sighting::IsSeen);
        }
        match post {
            // A marcher sees otherwise, and the game can make one at any time.
            _ if me.lane() != 0 => note(Sighting::MaySee),
            Some((_, range)) if !is_alone && !Watchers::may_watch(&roster, me, range) => note(Sighting::MaySee),
            Some((key, range)) if key != me.key() => note(Sighting::HasMoved(range)),
            _ => {}
        }
        Wake::Never
    })
}

pub(crate) fn wake_watchers(
    In(sightings): In<Vec<(Who, Sighting)>>,
    roster: Res<Roster>,
    mut watchers: ResMut<Watchers>,
    mut activities: Activities,
) {
    let mut rows = Vec::new();
    for (who, sighting) in sightings {
        let Some(unit) = roster.present(who.id) else { continue };
        match sighting {
            Sighting::IsSeen => {
                let _ = watchers.seeing(&roster, unit, |row| {
                    rows.push(row);
                    ControlFlow::Continue(())
                });
            }
            Sighting::MaySee => rows.push(who.id.row() as u32),
            Sighting::HasMoved(range) => watchers.watch(unit, range),
        }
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
