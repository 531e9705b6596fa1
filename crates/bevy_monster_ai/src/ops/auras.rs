//! The end of a step's effects. Auras and fields find whom they catch, and act on those who have entered or left. Effects that
//! are over end.

use std::{cmp::Ordering, hash::BuildHasher, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_platform::hash::FixedHasher;
use glam::{Vec2, Vec4};

use super::{effects::immunities, units::Units};
use crate::{
    base::{UnitId, UnitRef},
    index::{Agenda, Duty, Pass, Roster, Scene, Senses, ShrinkingCrowds, Spot, Wake},
    tables::{AreaShape, EffectDef, Footprint, Immunities, Side, Stacking},
    unit::{ActiveEffect, BattleMove, Kind, MonAttrs, Span},
    world::SiteId,
};

/// The most auras that share a search.
const TOGETHER: usize = 8;

/// An aura or a field, as it is in this step.
pub(crate) struct Aura {
    pub(super) owner: UnitRef,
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
    pub(super) is_a_field: bool,
    /// A hash of all that it gives to a unit. See [`Self::stamped`].
    pub(super) stamp: u64,
}

/// One effect on one unit, from all the auras that bring it.
#[derive(Clone, Copy)]
pub(crate) struct Hold {
    unit: UnitId,
    /// The first of those.
    aura: u32,
    /// That one's.
    stamp: u64,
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
struct HoldTable {
    holds: Vec<Hold>,
    /// By roster row.
    last: Vec<Link>,
}

/// The spread of the step before only says who need not be visited.
#[derive(Resource, Default)]
pub(crate) struct Holds {
    /// In the order of the effects' names. Those of a unit are kept until it is due.
    auras: Vec<Aura>,
    now: HoldTable,
    before: HoldTable,
}

/// The input is the fields.
pub(crate) fn spread_auras(
    In(fields): In<Vec<Aura>>,
    senses: Senses,
    holds: ResMut<Holds>,
    mut units: Pass<(&MonAttrs, &BattleMove)>,
) {
    let (Holds { auras, now, before }, roster, scale) = (holds.into_inner(), &*senses.roster, senses.kinds.scale);
    std::mem::swap(now, before);
    now.holds.drain(..).for_each(|hold| now.last[hold.unit.row()] = 0);
    auras.retain_mut(|aura| {
        let is_kept = !aura.is_a_field && !units.agenda.is_due(aura.owner.id, Duty::Auras);
        roster.present(aura.owner.id).filter(|_| is_kept).map(|owner| aura.footprint.at = owner.position()).is_some()
    });
    let kept = auras.len();
    units.each(
        Duty::Auras,
        #[inline(always)]
        |unit, (attrs, movement), _| {
            let (Some(owner), mut may_change) = (roster.present(unit.who.id), false) else { return Wake::Never };
            // An effect that an aura brings spreads no aura of its own.
            let own = attrs.active().iter().filter(|effect| !matches!(effect.span, Span::Over | Span::Aura));
            for (span, (area, effect)) in own.filter_map(|effect| Some((effect.span, effect.def.aura.as_ref()?))) {
                may_change |= area.shape.is_directed() || matches!(span, Span::Timed(_));
                let direction = if area.shape.is_directed() { movement.heading() } else { Vec2::X };
                auras.push(
                    Aura {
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
                        is_a_field: false,
                        stamp: 0,
                    }
                    .stamped(),
                );
            }
            Wake::next_step_if(may_change)
        },
    );
    auras.extend(fields);
    if auras.len() > kept {
        let rank = |aura: &Aura| (aura.is_a_field, aura.owner.id);
        auras.sort_by(|one, other| by_name(&one.effect, &other.effect).then_with(|| rank(one).cmp(&rank(other))));
    }
    now.catch(auras, &senses);
    now.wake_the_changed(before, &mut units.agenda);
}

impl HoldTable {
    /// A unit that has all the stacks that it can take of an effect is not looked at again, so a pile of auras costs in
    /// proportion to its size.
    #[inline(never)]
    fn catch(&mut self, auras: &[Aura], senses: &Senses) {
        let Self { holds, last } = self;
        if !auras.is_empty() {
            last.resize(senses.roster.row_count(), 0);
        }
        let (mut scene, mut first, mut crowds) = (senses.scene(SiteId::MAIN), 0, ShrinkingCrowds::default());
        let mut next = 0;
        while let Some(aura) = auras.get(next) {
            if next > 0 && by_name(&auras[next - 1].effect, &aura.effect).is_ne() {
                // The holds after the `first` are of this effect.
                (first, crowds) = (holds.len() as Link, ShrinkingCrowds::default());
            }
            if scene.roster.site != aura.site {
                scene = senses.scene(aura.site);
            }
            let most = if let Stacking::Stack(most) = aura.effect.stacking { most } else { 1 };
            let (side, start) = (scene.on_side(aura.faction, aura.on), next);
            next += 1;
            if aura.at_most.is_some() {
                for who in scene.caught(&aura.footprint, aura.at_most, &side) {
                    add_stack(holds, &mut last[who.id.row()], (who.id, start, aura), first, most);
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
            let (together, is_a_disc) = (&auras[start..next], matches!(aura.footprint.shape, AreaShape::Disc { .. }));
            let limit = reach * reach * if is_a_disc { 1.0 } else { 1.001 };
            // Most of those near them are in one open room with them, and need no line of sight traced.
            let clearing = scene.map.map_or(Some((Vec2::MIN, Vec2::MAX)), |map| map.clearing(low, high, reach));
            let (low, high) = clearing
                .filter(|clearing| clearing.0.cmple(low).all() && clearing.1.cmpge(high).all())
                .unwrap_or((Vec2::MAX, Vec2::MIN));
            let (roster, bounds) = (scene.roster.zone, Vec4::from((low, -high)));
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
                    if side.side == Side::Enemies && !roster.at(spot).is_open() {
                        return false;
                    }
                    for (index, aura) in (start..).zip(together) {
                        if spot.at.distance_squared(aura.footprint.at) <= limit
                            && (is_a_disc || aura.footprint.contains(spot.at))
                            && (Vec4::from((spot.at, -spot.at)).cmpge(bounds).all() || aura.carries_to(&scene, spot))
                            && add_stack(holds, last, (spot.id, index, aura), first, most)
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

/// Has an aura hold one more stack on a unit whose latest hold is `last`, and says whether that is the `most`. The holds after
/// the `first` are of its effect.
#[inline]
fn add_stack(
    holds: &mut Vec<Hold>,
    last: &mut Link,
    (unit, index, aura): (UnitId, usize, &Aura),
    first: Link,
    most: u16,
) -> bool {
    if *last <= first {
        holds.push(Hold { unit, aura: index as u32, stamp: aura.stamp, stacks: 1, is_kept: false, previous: *last });
        *last = holds.len() as Link;
        return most <= 1;
    }
    let stacks = &mut holds[*last as usize - 1].stacks;
    *stacks += u16::from(*stacks < most);
    *stacks >= most
}

impl Aura {
    #[inline(never)]
    fn carries_to(&self, scene: &Scene, spot: &Spot) -> bool {
        scene.carries(self.footprint.at, self.footprint.bound(), scene.roster.zone.at(spot).who, spot.at)
    }

    /// Whether another differs only in its owner and its place, and that is within `distance`.
    fn is_beside(&self, other: &Self, distance: f32) -> bool {
        let search = |aura: &Self| (aura.site, aura.faction, aura.on, aura.at_most, aura.footprint.shape);
        Arc::ptr_eq(&self.effect, &other.effect)
            && self.footprint.at.distance_squared(other.footprint.at) <= distance * distance
            && search(self) == search(other)
    }

    /// Auras that bring the very same effect get the same stamp.
    pub(super) fn stamped(self) -> Self {
        let gift = (Arc::as_ptr(&self.effect), self.owner.id, self.power.map(f64::to_bits), self.is_orphaned);
        Self { stamp: FixedHasher.hash_one(gift), ..self }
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
type Changes = (Vec<(UnitRef, Hold)>, Vec<(UnitRef, bool)>);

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
            let aura = &holds.auras[hold.aura as usize];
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
        let &Aura { owner, ref effect, power, is_orphaned, provokes, .. } = &holds.auras[hold.aura as usize];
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

#[cfg(test)]
mod tests {
    use crate::{Order, Tables, game::trial::Trial};

    #[test]
    fn an_aura_holds_its_effect_only_while_a_unit_is_inside() {
        let mut trial = Trial::plain("");
        let tables = r#"(monsters: [(id: 1, name: "monster"), (id: 2, name: "ally", aggressive: false)],
            effects: [(name: "brave"), (name: "banner", aura: (effect: "brave", radius: 3, on: Allies))])"#;
        trial.app.insert_resource(Tables::parse(tables).unwrap());
        let [bearer, other] = [50.0, 52.0].map(|x| trial.ally(x, 0.0));
        trial.order(Order::add_lasting_effect(bearer, "banner"));
        trial.run(2);
        assert_eq!(trial.effects(other), ["brave"]);
        trial.put(other, 60.0, 0.0);
        trial.run(2);
        assert!(trial.effects(other).is_empty());
    }
}
