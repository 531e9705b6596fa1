//! Whom all auras and fields catch in one step.

use std::{hash::BuildHasher, sync::Arc};

use bevy_platform::hash::FixedHasher;
use glam::{Vec2, Vec4};
use monster_nav::Clearing;

use super::auras::{Aura, by_name};
use crate::{
    base::{UnitId, UnitRef},
    index::{Agenda, Candidates, Duty, OnSide, Scene, Senses, ShrinkingCrowds, Spot, bits},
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
    /// A hash of all but its place that says whom it catches.
    search: u64,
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
}

/// The effect that is being spread.
#[derive(Clone, Copy, Default)]
struct Spreading {
    /// The holds after this one are of it.
    after: Link,
    most_stacks: u16,
}

impl Spreading {
    /// Whether a unit whose latest hold is `last` has all that it can take.
    #[inline(always)]
    fn has_filled(self, last: Link, holds: &[Hold]) -> bool {
        last > self.after && holds[last as usize - 1].stacks >= self.most_stacks
    }

    /// Has an aura hold one more stack on such a unit, and says whether that fills it. The first aura is the source of all.
    #[inline(always)]
    fn add_stack(self, last: &mut Link, holds: &mut Vec<Hold>, unit: UnitId, aura: usize, stamp: u64) -> bool {
        if *last <= self.after {
            holds.push(Hold { unit, aura: aura as u32, stamp, stacks: 1, is_kept: false, previous: *last });
            *last = holds.len() as Link;
            return self.most_stacks <= 1;
        }
        let stacks = &mut holds[*last as usize - 1].stacks;
        *stacks += u16::from(*stacks < self.most_stacks);
        *stacks >= self.most_stacks
    }
}

/// Whom an aura of a charm could catch: also those who have been turned, or it would let go of each as it turned that one.
struct Charmable<'a> {
    side: OnSide<'a>,
    aura: &'a Aura,
}

impl Candidates for Charmable<'_> {
    fn around(&self, centre: Vec2, distance: f32, mut visit: impl FnMut(UnitRef, Vec2) -> f32) {
        let roster = self.side.scene.roster;
        roster.closing_in(roster.zone.factions(), centre, distance, |seen, _| {
            // An aura changes sides with its owner, and a field does not.
            let bears_it = seen.who == self.aura.owner && !self.aura.is_a_field;
            let is_charmable = self.side.includes(seen) || seen.is_turned && !bears_it;
            if is_charmable { visit(seen.who, seen.position()) } else { f32::INFINITY }
        });
    }
}

impl KeptAura {
    pub(super) fn new(aura: Aura) -> Self {
        let gift = (Arc::as_ptr(&aura.effect), aura.owner.id, aura.power.map(f64::to_bits), aura.is_orphaned);
        let (shape, reach) = (std::mem::discriminant(&aura.footprint.shape), aura.footprint.bound().to_bits());
        let search =
            (Arc::as_ptr(&aura.effect), aura.site, aura.faction, aura.on == Side::Allies, aura.at_most, shape, reach);
        Self { aura, stamp: FixedHasher.hash_one(gift), search: FixedHasher.hash_one(search) }
    }

    /// For a unit that is near enough. The search mostly does without it.
    #[inline(always)]
    fn catches(&self, scene: &Scene, spot: &Spot) -> bool {
        let footprint = &self.aura.footprint;
        (matches!(footprint.shape, AreaShape::Disc { .. }) || footprint.contains(spot.at))
            && scene.carries(footprint.at, footprint.bound(), spot.id, spot.at)
    }

    /// Whether another differs only in its owner and its place, and that is within `distance`.
    fn is_beside(&self, other: &Self, distance: f32) -> bool {
        self.search == other.search
            && self.aura.footprint.at.distance_squared(other.aura.footprint.at) <= distance * distance
    }
}

impl HoldTable {
    /// Fills an empty table with the holds of these auras. A unit that has all the stacks that it can take of an effect is not
    /// looked at again, so a pile of auras costs in proportion to its size.
    pub(super) fn catch(&mut self, auras: &[KeptAura], senses: &Senses) {
        if !auras.is_empty() {
            self.last.resize(senses.roster.row_count(), 0);
        }
        let (mut scene, mut crowds) = (senses.scene(SiteId::MAIN), ShrinkingCrowds::default());
        let (mut start, mut effect, mut is_a_charm) = (0, Spreading::default(), false);
        while let Some(kept @ KeptAura { aura, stamp, .. }) = auras.get(start) {
            if start == 0 || by_name(&auras[start - 1].aura.effect, &aura.effect).is_ne() {
                (effect.after, crowds) = (self.holds.len() as Link, ShrinkingCrowds::default());
                is_a_charm = scene.tables.charms.contains(&aura.effect.name);
            }
            if scene.roster.site != aura.site {
                scene = senses.scene(aura.site);
            }
            effect.most_stacks = if let Stacking::Stack(most) = aura.effect.stacking { most } else { 1 };
            let mut count = 1;
            if is_a_charm || aura.at_most.is_some() {
                let side = scene.on_side(aura.faction, aura.on);
                let caught = if is_a_charm {
                    scene.caught(&aura.footprint, aura.at_most, &Charmable { side, aura })
                } else {
                    scene.caught(&aura.footprint, aura.at_most, &side)
                };
                for who in caught {
                    effect.add_stack(&mut self.last[who.id.row()], &mut self.holds, who.id, start, *stamp);
                }
            } else {
                // One search serves several that are alike and close together, as those of one spawn are.
                let (reach, rest) = (aura.footprint.bound(), auras[start + 1..].iter().take(TOGETHER - 1));
                count += rest.take_while(|other| kept.is_beside(other, reach)).count();
                self.catch_together(&auras[start..start + count], start, effect, &scene, &mut crowds);
            }
            start += count;
        }
    }

    /// `start` is the place of the first among all auras.
    #[inline(never)]
    fn catch_together(
        &mut self,
        auras: &[KeptAura],
        start: usize,
        effect: Spreading,
        scene: &Scene,
        crowds: &mut ShrinkingCrowds,
    ) {
        let (mut xs, mut ys, mut low, mut high) = ([f32::MAX; TOGETHER], [f32::MAX; TOGETHER], Vec2::MAX, Vec2::MIN);
        for ((x, y), at) in xs.iter_mut().zip(&mut ys).zip(auras.iter().map(|kept| kept.aura.footprint.at)) {
            (*x, *y, low, high) = (at.x, at.y, low.min(at), high.max(at));
        }
        let Aura { faction, on, footprint, .. } = auras[0].aura;
        let (centre, reach, is_a_disc) =
            (low.midpoint(high), footprint.bound(), matches!(footprint.shape, AreaShape::Disc { .. }));
        let limit = Vec4::splat(reach * reach * if is_a_disc { 1.0 } else { 1.001 });
        // A bit for each aura that is near enough.
        let near = move |at: Vec2| {
            let four = |first: usize| {
                let (x, y) = (Vec4::from_slice(&xs[first..]) - at.x, Vec4::from_slice(&ys[first..]) - at.y);
                u64::from((x * x + y * y).cmple(limit).bitmask()) << first
            };
            four(0) | four(4)
        };
        // Most of those near them are in one open room with them, and need no line of sight traced.
        let clearing = scene.map.map_or(Clearing::EVERYWHERE, |map| map.clearing(centre));
        let clearing =
            if is_a_disc && clearing.holds(low) && clearing.holds(high) { clearing } else { Clearing::NOWHERE };
        let (holds, last) = (&mut self.holds, &mut self.last[..]);
        scene.roster.thin_out(
            crowds,
            scene.on_side(faction, on).factions(),
            centre,
            centre.distance(high) + 1.001 * reach,
            #[inline(always)]
            move |spot| {
                let last = &mut last[spot.id.row()];
                if effect.has_filled(*last, holds) {
                    return true;
                }
                if on == Side::Enemies && !scene.roster.zone.at(spot).is_open() {
                    return false;
                }
                for index in bits(near(spot.at)).map(usize::from) {
                    let kept = &auras[index];
                    if (clearing.holds(spot.at) || kept.catches(scene, spot))
                        && effect.add_stack(last, holds, spot.id, start + index, kept.stamp)
                    {
                        return true;
                    }
                }
                false
            },
        );
    }

    /// A unit's holds, from the last effect's name to the first.
    #[inline]
    pub(super) fn of(&self, unit: UnitId) -> impl Iterator<Item = Hold> {
        let hold = |link: Link| self.holds.get((link as usize).checked_sub(1)?).copied();
        let last = self.last.get(unit.row()).copied().and_then(hold).filter(|last| last.unit == unit);
        std::iter::successors(last, move |later| hold(later.previous))
    }

    /// Wakes those whose holds differ from the table `before`, and empties that.
    pub(super) fn wake_the_changed(&self, before: &mut Self, agenda: &mut Agenda) {
        let (last, olds) = (&mut before.last[..], &mut before.holds[..]);
        for hold in &self.holds {
            let mut link = last.get(hold.unit.row()).copied().unwrap_or(0);
            loop {
                match olds.get_mut((link as usize).wrapping_sub(1)) {
                    Some(old) if old.stamp == hold.stamp && old.stacks == hold.stacks && old.unit.is(hold.unit) => {
                        break old.is_kept = true;
                    }
                    Some(old) => link = old.previous,
                    None => break agenda.wake(hold.unit, [Duty::Holds]),
                }
            }
        }
        for old in olds {
            last[old.unit.row()] = 0;
            if !old.is_kept {
                agenda.wake(old.unit, [Duty::Holds]);
            }
        }
        before.holds.clear();
    }
}
