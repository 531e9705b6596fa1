//! Whom all auras and fields catch in one step.

use std::{hash::BuildHasher, sync::Arc};

use bevy_platform::hash::FixedHasher;
use glam::Vec2;
use monster_nav::Clearing;

use super::auras::{Aura, by_name};
use crate::{
    base::UnitId,
    index::{Agenda, Duty, Scene, Senses, ShrinkingCrowds},
    tables::{AreaShape, Side, Stacking},
    world::SiteId,
};

/// The most auras that share a search.
const TOGETHER: usize = 8;

/// An aura, with what need not be worked out again in each step.
pub(super) struct KeptAura {
    pub aura: Aura,
    /// A hash of all that it gives to a unit.
    stamp: u64,
}

/// One effect on one unit, from all the auras that bring it.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    unit: UnitId,
    /// The first of those.
    pub(super) aura: u32,
    /// That one's.
    stamp: u64,
    pub(super) stacks: u16,
    /// Whether the next step has found it just so.
    is_kept: bool,
    /// The unit's hold before this one.
    previous: Link,
}

/// The index of a hold plus one, or 0 for none.
type Link = u32;

/// What all auras bring in one step.
#[derive(Default)]
pub(super) struct HoldTable {
    holds: Vec<Hold>,
    /// By roster row.
    last: Vec<Link>,
    /// The holds after this one are of the effect that is being spread, which has so many stacks at the most.
    first: Link,
    most: u16,
}

impl KeptAura {
    pub(super) fn new(aura: Aura) -> Self {
        let gift = (Arc::as_ptr(&aura.effect), aura.owner.id, aura.power.map(f64::to_bits), aura.is_orphaned);
        Self { aura, stamp: FixedHasher.hash_one(gift) }
    }

    /// Whether another differs only in its owner and its place, and that is within `distance`.
    fn is_beside(&self, Self { aura: other, .. }: &Self, distance: f32) -> bool {
        let search = |aura: &Aura| (aura.site, aura.faction, aura.on, aura.at_most, aura.footprint.shape);
        Arc::ptr_eq(&self.aura.effect, &other.effect)
            && self.aura.footprint.at.distance_squared(other.footprint.at) <= distance * distance
            && search(&self.aura) == search(other)
    }
}

impl HoldTable {
    /// Takes the holds of these auras in place of its own. A unit that has all the stacks that it can take of an effect is not
    /// looked at again, so a pile of auras costs in proportion to its size.
    pub(super) fn catch(&mut self, auras: &[KeptAura], senses: &Senses) {
        self.holds.drain(..).for_each(|hold| self.last[hold.unit.row()] = 0);
        if !auras.is_empty() {
            self.last.resize(senses.roster.row_count(), 0);
        }
        let (mut scene, mut crowds) = (senses.scene(SiteId::MAIN), ShrinkingCrowds::default());
        let mut start = 0;
        while let Some(kept @ KeptAura { aura, stamp, .. }) = auras.get(start) {
            if start == 0 || by_name(&auras[start - 1].aura.effect, &aura.effect).is_ne() {
                (self.first, crowds) = (self.holds.len() as Link, ShrinkingCrowds::default());
            }
            if scene.roster.site != aura.site {
                scene = senses.scene(aura.site);
            }
            self.most = if let Stacking::Stack(most) = aura.effect.stacking { most } else { 1 };
            let mut count = 1;
            if aura.at_most.is_some() {
                for who in scene.caught(&aura.footprint, aura.at_most, &scene.on_side(aura.faction, aura.on)) {
                    self.add_stack(who.id, start, *stamp);
                }
            } else {
                // One search serves several that are alike and close together, as those of one spawn are.
                let (reach, rest) = (aura.footprint.bound(), auras[start + 1..].iter().take(TOGETHER - 1));
                count += rest.take_while(|other| kept.is_beside(other, reach)).count();
                self.catch_together(&auras[start..start + count], start, &scene, &mut crowds);
            }
            start += count;
        }
    }

    /// `start` is the place of the first among all auras.
    #[inline(never)]
    fn catch_together(&mut self, auras: &[KeptAura], start: usize, scene: &Scene, crowds: &mut ShrinkingCrowds) {
        let (mut places, mut low, mut high) = ([Vec2::ZERO; TOGETHER], Vec2::MAX, Vec2::MIN);
        for (place, kept) in places.iter_mut().zip(auras) {
            *place = kept.aura.footprint.at;
            (low, high) = (low.min(*place), high.max(*place));
        }
        let (places, centre, reach) = (&places[..auras.len()], low.midpoint(high), auras[0].aura.footprint.bound());
        let spread = places.iter().fold(0.0, |most, at| centre.distance_squared(*at).max(most)).sqrt();
        // Most of those near them are in one open room with them, and need no line of sight traced.
        let clearing = scene.map.map_or(Clearing::EVERYWHERE, |map| map.clearing(centre));
        let are_in_it = clearing.holds(low) && clearing.holds(high);

        let Aura { faction, on, footprint, .. } = auras[0].aura;
        let is_a_disc = matches!(footprint.shape, AreaShape::Disc { .. });
        let (limit, roster) = (reach * reach * if is_a_disc { 1.0 } else { 1.001 }, scene.roster.zone);
        scene.roster.thin_out(
            crowds,
            scene.on_side(faction, on).factions(),
            centre,
            spread + 1.001 * reach,
            #[inline(always)]
            move |spot| {
                if self.is_full(spot.id) {
                    return true;
                }
                if on == Side::Enemies && !roster.at(spot).is_open() {
                    return false;
                }
                for (index, &at) in places.iter().enumerate() {
                    if spot.at.distance_squared(at) <= limit
                        && (is_a_disc || auras[index].aura.footprint.contains(spot.at))
                        && (are_in_it && clearing.holds(spot.at) || carries(scene, at, reach, spot.id, spot.at))
                        && self.add_stack(spot.id, start + index, auras[index].stamp)
                    {
                        return true;
                    }
                }
                false
            },
        );
    }

    /// Whether a unit has all that it can take of the effect that is being spread.
    #[inline]
    fn is_full(&self, unit: UnitId) -> bool {
        let last = self.last[unit.row()];
        last > self.first && (self.most <= 1 || self.holds[last as usize - 1].stacks >= self.most)
    }

    /// Has an aura hold one more stack on a unit, and says whether that is then full.
    #[inline(always)]
    fn add_stack(&mut self, unit: UnitId, aura: usize, stamp: u64) -> bool {
        let last = &mut self.last[unit.row()];
        if *last <= self.first {
            self.holds.push(Hold { unit, aura: aura as u32, stamp, stacks: 1, is_kept: false, previous: *last });
            *last = self.holds.len() as Link;
            return self.most <= 1;
        }
        let stacks = &mut self.holds[*last as usize - 1].stacks;
        *stacks += u16::from(*stacks < self.most);
        *stacks >= self.most
    }

    /// A unit's holds, from the last effect's name to the first.
    #[inline]
    pub(super) fn of(&self, unit: UnitId) -> impl Iterator<Item = Hold> {
        let hold = |link: Link| self.holds.get((link as usize).checked_sub(1)?).copied();
        let last = self.last.get(unit.row()).copied().and_then(hold).filter(|last| last.unit == unit);
        std::iter::successors(last, move |later| hold(later.previous))
    }

    pub(super) fn wake_the_changed(&self, before: &mut Self, agenda: &mut Agenda) {
        for hold in &self.holds {
            let mut link = before.last.get(hold.unit.row()).copied().unwrap_or(0);
            loop {
                match before.holds.get_mut((link as usize).wrapping_sub(1)) {
                    Some(old) if (old.stamp, old.stacks) == (hold.stamp, hold.stacks) && old.unit.is(hold.unit) => {
                        break old.is_kept = true;
                    }
                    Some(old) => link = old.previous,
                    None => break agenda.wake(hold.unit, [Duty::Holds]),
                }
            }
        }
        before.holds.iter().filter(|old| !old.is_kept).for_each(|old| agenda.wake(old.unit, [Duty::Holds]));
    }
}

/// It is kept out of the search's loop, which mostly does without it.
#[inline(never)]
fn carries(scene: &Scene, centre: Vec2, reach: f32, unit: UnitId, at: Vec2) -> bool {
    scene.carries(centre, reach, unit, at)
}
