//! The alerts and calls of one step.

use std::ops::ControlFlow;

use glam::Vec2;

use crate::index::cells::Cells;
use crate::unit::Who;

/// An alert or a call, which allies within its range may hear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shout {
    pub who: Who,
    pub faction: u8,
    pub position: Vec2,
    pub range: f32,
}

/// The shouts of one step, by place. Listeners come to it, so a shout costs the same in any crowd.
#[derive(Debug, Default)]
pub(crate) struct CallIndex {
    shouts: Vec<Shout>,
    cells: Cells,
    factions: u64,
    longest: f32,
}

impl CallIndex {
    pub(crate) fn post(&mut self, shouts: impl Iterator<Item = Shout>) {
        self.shouts.clear();
        self.shouts.extend(shouts);
        self.shouts.sort_by_key(|shout| shout.who.id);
        self.longest = self.shouts.iter().fold(0.0, |longest, shout| shout.range.max(longest));
        let mean = self.shouts.iter().map(|shout| shout.range).sum::<f32>() / self.shouts.len() as f32;
        // Cells as wide as a usual shout keep a listener to nine of them, and a rare long one to a bounded number.
        self.cells.reset(mean.max(self.longest / 4.0).max(1e-6));
        self.factions = 0;
        for (index, shout) in self.shouts.iter().enumerate() {
            self.factions |= 1 << shout.faction;
            let key = self.cells.key(shout.faction, shout.position);
            self.cells.map.entry(key).or_default().items.push(index as u32);
        }
    }

    pub(crate) fn shouts(&self) -> &[Shout] {
        &self.shouts
    }

    /// Visits a bounded number of the shouts of `faction` that carry to `position`, with their squared distances.
    pub(crate) fn heard<'a>(
        &'a self,
        faction: u8,
        position: Vec2,
        salt: u64,
        mut visit: impl FnMut(&'a Shout, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        if self.factions >> faction & 1 == 0 {
            return ControlFlow::Continue(());
        }
        self.cells.around(1 << faction, position, self.longest, |cell| {
            cell.sample(salt).try_for_each(|index| {
                let shout = &self.shouts[index as usize];
                let distance = shout.position.distance_squared(position);
                if distance <= shout.range * shout.range { visit(shout, distance) } else { ControlFlow::Continue(()) }
            })
        })
    }
}
