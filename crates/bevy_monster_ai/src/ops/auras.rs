//! The end of a step's effects. Auras and fields find whom they catch, and act on those who have entered or left. Effects that
//! are over end.

use std::{cmp::Ordering, sync::Arc};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{effects::immunities, units::Units};
use crate::{
    index::{Agenda, Duty, OnSide, Pass, Roster, Senses, Spot, Thinned, Wake},
    tables::{EffectDef, Footprint, Immunities, Side, Stacking},
    unit::{ActiveEffect, BattleMove, Kind, MonAttrs, Span, UnitId, Who},
    zone::SiteId,
};

/// The most auras that share a search.
const TOGETHER: usize = 8;

/// An aura or a field, as it is in this step.
pub(crate) struct Aura {
    pub(super) owner: Who,
    pub(super) effect: Arc<EffectDef>,
    pub(super) site: SiteId,
    pub(super) footprint: Footprint,
    pub(super) faction: u8,
    pub(super) on: Side,
    pub(super) at_most: Option<u32>,
    /// A field keeps the power that its owner had. An aura has what its owner has before this step's auras change that.
    pub(super) power: [f64; 2],
    pub(super) is_orphaned: bool,
    /// Whether to be caught by it is to be attacked, as by a harmful field whose owner is there.
    pub(super) provokes: bool,
}

/// One effect on one unit, from all the auras that bring it.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    unit: UnitId,
    /// The first of those.
    aura: u32,
    stacks: u16,
    /// Whether the next step has found it just so.
    is_kept: bool,
    /// The unit's hold before this one.
    previous: Link,
}

/// The index of a hold plus one, or 0 for none.
type Link = u32;

/// What all auras bring in one step.
#[derive(Default)]
struct Spread {
    /// In the order of the effects' names.
    auras: Vec<Aura>,
    holds: Vec<Hold>,
    /// By roster row.
    last: Vec<Link>,
}

/// The spread of the step before only says who need not be visited.
#[derive(Resource, Default)]
pub(crate) struct Holds {
    now: Spread,
    before: Spread,
}

/// The input is the fields.
pub(crate) fn spread_auras(
    In(fields): In<Vec<Aura>>,
    senses: Senses,
    holds: ResMut<Holds>,
    mut units: Pass<(&MonAttrs, &BattleMove)>,
) {
    let (Holds { now, before }, roster, scale) = (holds.into_inner(), &*senses.roster, senses.kinds.scale);
    std::mem::swap(now, before);
    now.holds.drain(..).for_each(|hold| now.last[hold.unit.row()] = 0);
    now.auras.clear();
    units.each(
        Duty::Auras,
        #[inline(always)]
        |unit, (attrs, movement), _| {
            let (Some(owner), count) = (roster.present(unit.who.id), now.auras.len()) else { return Wake::Never };
            // An effect that an aura brings spreads no aura of its own.
            let own = attrs.active().iter().filter(|effect| !matches!(effect.span, Span::Over | Span::Aura));
            for (area, effect) in own.filter_map(|effect| effect.def.aura.as_ref()) {
                let direction = if area.shape.is_directed() { movement.heading() } else { Vec2::X };
                now.auras.push(Aura {
                    owner: unit.who,
                    effect: effect.clone(),
                    site: unit.site,
                    footprint: Footprint { shape: area.shape.scaled(scale), at: owner.position(), direction },
                    faction: owner.faction,
                    on: area.on,
                    at_most: area.at_most,
                    power: attrs.power(),
                    is_orphaned: false,
                    provokes: false,
                });
            }
            Wake::next_step_if(now.auras.len() > count)
        },
    );
    now.auras.extend(fields);
    now.catch(&senses);
    now.wake_the_changed(before, &mut units.agenda);
}

impl Spread {
    /// A unit that has all the stacks that it can take of an effect is not looked at again, so a pile of auras costs in
    /// proportion to its size.
    fn catch(&mut self, senses: &Senses) {
        let Self { auras, holds, last } = self;
        auras.sort_by(|one, other| by_name(&one.effect, &other.effect));
        if !auras.is_empty() {
            last.resize(senses.roster.row_count(), 0);
        }
        let (mut scene, mut first, mut crowds) = (senses.scene(SiteId::MAIN), 0, Thinned::default());
        let mut next = 0;
        while let Some(aura) = auras.get(next) {
            if next > 0 && by_name(&auras[next - 1].effect, &aura.effect).is_ne() {
                // The holds after the `first` are of this effect.
                (first, crowds) = (holds.len() as Link, Thinned::default());
            }
            if scene.roster.site != aura.site {
                scene = senses.scene(aura.site);
            }
            let most = if let Stacking::Stack(most) = aura.effect.stacking { most } else { 1 };
            let (side, start) = (scene.on_side(aura.faction, aura.on), next);
            next += 1;
            if aura.at_most.is_some() {
                for who in scene.caught(&aura.footprint, aura.at_most, &side) {
                    add_stack(holds, &mut last[who.id.row()], (who.id, start), first, most);
                }
                continue;
            }
            // One search serves several that are alike and close together, as those of one spawn are.
            let (reach, mut low, mut high) = (aura.footprint.bound(), aura.footprint.at, aura.footprint.at);
            while let Some(other) =
                auras.get(next).filter(|other| next < start + TOGETHER && aura.is_beside(other, reach))
            {
                (next, low, high) = (next + 1, low.min(other.footprint.at), high.max(other.footprint.at));
            }
            let centre = low.midpoint(high);
            let range = auras[start..next].iter().fold(0.0, |most, it| centre.distance(it.footprint.at).max(most))
                + 1.001 * reach;
            let (together, limit) = (&auras[start..next], 1.001 * reach * reach);
            scene.roster.thin_out(
                &mut crowds,
                side.factions(),
                centre,
                range,
                #[inline(always)]
                |spot| {
                    let last = &mut last[spot.id.row()];
                    let is_full = *last > first && (most <= 1 || holds[*last as usize - 1].stacks >= most);
                    if is_full {
                        return true;
                    }
                    for (index, aura) in (start..).zip(together) {
                        if spot.at.distance_squared(aura.footprint.at) <= limit
                            && aura.catches(&side, spot)
                            && add_stack(holds, last, (spot.id, index), first, most)
                        {
                            return true;
                        }
                    }
                    false
                },
            );
        }
    }

    /// The places of a unit's holds, from the last effect's name to the first.
    #[inline]
    fn of(&self, unit: UnitId) -> impl Iterator<Item = usize> {
        let place = |link: Link| (link as usize).checked_sub(1);
        let last = self.last.get(unit.row()).copied().and_then(place).filter(|&last| self.holds[last].unit == unit);
        std::iter::successors(last, move |&hold| place(self.holds[hold].previous))
    }

    fn wake_the_changed(&self, before: &mut Self, agenda: &mut Agenda) {
        for hold in &self.holds {
            let aura = &self.auras[hold.aura as usize];
            let is_alike = |&old: &usize| {
                before.holds[old].stacks == hold.stacks && aura.is_like(&before.auras[before.holds[old].aura as usize])
            };
            let alike = before.of(hold.unit).find(is_alike);
            match alike {
                Some(old) => before.holds[old].is_kept = true,
                None => agenda.wake(hold.unit, [Duty::Holds]),
            }
        }
        before.holds.iter().filter(|old| !old.is_kept).for_each(|old| agenda.wake(old.unit, [Duty::Holds]));
    }
}

/// Has an aura hold one more stack on a unit whose latest hold is `last`, and says whether that is the `most`. The holds after
/// the `first` are of its effect.
#[inline]
fn add_stack(holds: &mut Vec<Hold>, last: &mut Link, (unit, aura): (UnitId, usize), first: Link, most: u16) -> bool {
    if *last <= first {
        holds.push(Hold { unit, aura: aura as u32, stacks: 1, is_kept: false, previous: *last });
        *last = holds.len() as Link;
        return most <= 1;
    }
    let stacks = &mut holds[*last as usize - 1].stacks;
    *stacks += u16::from(*stacks < most);
    *stacks >= most
}

impl Aura {
    #[inline(always)]
    fn catches(&self, side: &OnSide, spot: &Spot) -> bool {
        let seen = side.scene.roster.zone.at(spot);
        (side.side == Side::Allies || seen.is_open()) && side.scene.catches(&self.footprint, seen.who, spot.at)
    }

    /// Whether another differs only in its owner and its place, and that is within `distance`.
    fn is_beside(&self, other: &Self, distance: f32) -> bool {
        let search = |aura: &Self| (aura.site, aura.faction, aura.on, aura.at_most, aura.footprint.shape);
        Arc::ptr_eq(&self.effect, &other.effect)
            && self.footprint.at.distance_squared(other.footprint.at) <= distance * distance
            && search(self) == search(other)
    }

    /// Whether both bring the very same effect.
    fn is_like(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.effect, &other.effect)
            && (self.owner.id, self.power, self.is_orphaned) == (other.owner.id, other.power, other.is_orphaned)
    }

    /// Goes on holding its effect on a unit if that changes nothing that anyone can see. Says whether it has, or need not: the
    /// unit may be immune, or have that effect for longer anyway.
    fn renew(&self, stacks: u16, kind: &Kind, attrs: &mut MonAttrs) -> bool {
        let Some(refused) = Immunities::refuse(immunities(kind, attrs), &self.effect) else { return true };
        let Some(old) = attrs.active_mut().iter_mut().find(|old| by_name(&old.def, &self.effect).is_eq()) else {
            return false;
        };
        if old.span == Span::Over && (old.stacks, old.refused) == (stacks, refused) {
            (old.span, old.source, old.is_orphaned, old.power) =
                (Span::Aura, Some(self.owner), self.is_orphaned, self.power);
        }
        old.span != Span::Over
    }
}

/// The holds that change something, and the units that have effects which are over, with whether those sway decisions.
type Changes = (Vec<(Who, Hold)>, Vec<(Who, bool)>);

pub(crate) fn renew_holds(holds: Res<Holds>, mut roster: ResMut<Roster>, mut units: Pass<&mut MonAttrs>) -> Changes {
    let (now, (mut new, mut expiring)) = (&holds.now, Changes::default());
    units.each(Duty::Holds, |unit, mut attrs, _| {
        let (attrs, count) = (attrs.bypass_change_detection(), new.len());
        attrs
            .active_mut()
            .iter_mut()
            .filter(|effect| effect.span == Span::Aura)
            .for_each(|effect| effect.span = Span::Over);
        for hold in now.of(unit.who.id).map(|place| now.holds[place]) {
            let aura = &now.auras[hold.aura as usize];
            if !aura.renew(hold.stacks, &unit.kind, attrs) {
                new.push((unit.who, hold));
            } else if aura.effect.ticks() && !aura.is_orphaned {
                roster.depend(unit.who.id, aura.owner.id);
            }
        }
        new[count..].reverse();
        let over = attrs.active().iter().filter(|effect| is_over(effect));
        expiring.extend(over.map(|effect| effect.def.sways_decisions()).max().map(|sways| (unit.who, sways)));
        Wake::Never
    });
    (new, expiring)
}

/// Each unit gets its new effects in the order of their names.
pub(crate) fn change_held_effects(In((new, expiring)): In<Changes>, holds: Res<Holds>, mut units: Units) {
    for (who, hold) in new {
        let &Aura { owner, ref effect, power, is_orphaned, provokes, .. } = &holds.now.auras[hold.aura as usize];
        if let Some(unit) = &mut units.edit_for(who, provokes || effect.sways_decisions()) {
            // An effect that it has just got may have made it immune.
            if Immunities::refuse(immunities(&unit.unit.kind, &unit.attrs), effect).is_some() {
                if provokes {
                    unit.take_offence(owner);
                }
                let effect =
                    ActiveEffect { source: Some(owner), is_orphaned, ..ActiveEffect::new(effect, Span::Aura, power) };
                unit.put_effect(effect, |_| Some(hold.stacks));
            }
        }
    }
    for (who, sways_decisions) in expiring {
        units.edit_for(who, sways_decisions).iter_mut().for_each(|unit| unit.strip_effects(is_over));
    }
}

fn is_over(effect: &ActiveEffect) -> bool {
    effect.span == Span::Over
}

/// Nearly all that meet are the same one, which shows without reading the names.
#[inline]
fn by_name(one: &Arc<EffectDef>, other: &Arc<EffectDef>) -> Ordering {
    if Arc::ptr_eq(one, other) { Ordering::Equal } else { one.name.cmp(&other.name) }
}
