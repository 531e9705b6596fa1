//! The alerts and calls of one step.

use std::ops::ControlFlow;

use glam::Vec2;

use crate::{
    index::{Cells, Seen, sample},
    unit::Who,
    zone::SiteId,
};

/// An alert or a call, which allies within its range may hear.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shout {
    pub who: Who,
    pub site: SiteId,
    pub faction: u8,
    pub position: Vec2,
    pub range: f32,
}

/// The shouts of one step, by place. Listeners come to it, so a shout costs the same in any crowd.
#[derive(Debug)]
pub(crate) struct CallIndex {
    shouts: Vec<Shout>,
    cells: Cells,
    factions: u64,
    longest: f32,
}

impl CallIndex {
    pub(crate) fn new(shouts: impl Iterator<Item = Shout>) -> Self {
        let mut shouts: Vec<_> = shouts.collect();
        shouts.sort_by_key(|shout| shout.who.id);
        let longest = shouts.iter().fold(0.0, |longest, shout| shout.range.max(longest));
        let mean = shouts.iter().map(|shout| shout.range).sum::<f32>() / shouts.len() as f32;
        // Cells as wide as a usual shout keep a listener to nine of them, and a rare long one to a bounded number.
        let (mut cells, mut factions) = (Cells::new(mean.max(longest / 4.0).max(1e-6)), 0);
        for (index, shout) in shouts.iter().enumerate() {
            factions |= 1 << shout.faction;
            cells.insert(cells.key(shout.site, shout.faction, shout.position), index as u32, |_| true);
        }
        Self { shouts, cells, factions, longest }
    }

    pub(crate) fn shouts(&self) -> &[Shout] {
        &self.shouts
    }

    /// Visits a bounded number of the shouts of its allies that carry to a unit, with their squared distances.
    pub(crate) fn heard<'a>(
        &'a self,
        listener: &Seen,
        salt: u64,
        mut visit: impl FnMut(&'a Shout, f32) -> ControlFlow<()>,
    ) -> ControlFlow<()> {
        let (faction, position) = (listener.faction, listener.position());
        if self.factions >> faction & 1 == 0 {
            return ControlFlow::Continue(());
        }
        self.cells.around(listener.site, 1 << faction, position, self.longest, |_, items| {
            sample(items, salt).try_for_each(|index| {
                let shout = &self.shouts[index as usize];
                let distance = shout.position.distance_squared(position);
                if distance <= shout.range * shout.range { visit(shout, distance) } else { ControlFlow::Continue(()) }
            })
        })
    }
}
