//! The end of a step's effects: auras and fields renew theirs, and those that are over end.

use std::{
    cmp::Ordering,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{effects::immunities, units::Units};
use crate::{
    index::{Duty, Pass, Scene, Senses, Thinned, Wake},
    tables::{EffectDef, Footprint, Immunities, Side, Stacking},
    unit::{ActiveEffect, BattleMove, Kind, MonAttrs, Span, UnitId, Who},
    zone::SiteId,
};

/// An aura or a field, as it is in this step.
pub(crate) struct Aura {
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
struct Hold {
    who: Who,
    /// The first of those.
    aura: u32,
    stacks: u16,
    /// Whether it changes nothing that anyone can see, and has been dealt with.
    is_done: AtomicBool,
    /// The unit's hold before this one.
    previous: Link,
}

/// The index of a hold plus one, or 0 for none.
type Link = u32;

/// What all auras bring.
#[derive(Default)]
pub(crate) struct Holds {
    /// With their owners, in the order of the effects' names.
    auras: Vec<(Who, Aura)>,
    all: Vec<Hold>,
    /// By roster row.
    last: Vec<Link>,
}

pub(crate) fn find_auras(senses: Senses, mut units: Pass<(&MonAttrs, &BattleMove)>) -> Vec<(Who, Aura)> {
    units.run(Duty::Auras, |unit, (attrs, movement), auras: &mut Vec<_>| {
        let (scene, before) = (senses.scene(unit.site), auras.len());
        let Some(owner) = scene.roster.present(unit.who.id) else { return Wake::Never };
        let lasting = attrs.active().iter().filter(|effect| effect.span != Span::Over);
        auras.extend(lasting.filter_map(|effect| effect.def.aura.as_ref()).map(|(area, effect)| {
            let direction = if area.shape.is_directed() { movement.heading() } else { Vec2::X };
            let aura = Aura {
                effect: effect.clone(),
                site: unit.site,
                footprint: Footprint { shape: area.shape.scaled(scene.scale), at: owner.position(), direction },
                faction: owner.faction,
                on: area.on,
                at_most: area.at_most,
                power: attrs.power(),
                is_orphaned: false,
                provokes: false,
            };
            (unit.who, aura)
        }));
        Wake::next_step_if(auras.len() > before)
    })
}

pub(crate) fn spread_auras(In(mut auras): In<Vec<(Who, Aura)>>, mut units: Units) -> Holds {
    auras.extend(units.fields_as_auras());
    auras.sort_by(|(_, one), (_, other)| by_name(&one.effect, &other.effect));
    let (mut holds, mut index) = (Holds::default(), 0);
    holds.last = vec![0; if auras.is_empty() { 0 } else { units.roster.row_count() }];
    for alike in auras.chunk_by(|(_, one), (_, other)| by_name(&one.effect, &other.effect).is_eq()) {
        let (first, mut crowds) = (holds.all.len() as Link, Thinned::default());
        for (_, aura) in alike {
            holds.add(&units.scene(aura.site), (index, aura), first, &mut crowds);
            index += 1;
        }
    }
    Holds { auras, ..holds }
}

impl Holds {
    /// The holds after the `first` are of this aura's effect. A unit that has all the stacks that it can take is not looked at
    /// again, so a pile of auras costs in proportion to its size.
    fn add(&mut self, scene: &Scene, (index, aura): (u32, &Aura), first: Link, crowds: &mut Thinned) {
        let most = if let Stacking::Stack(most) = aura.effect.stacking { most } else { 1 };
        let side = scene.on_side(aura.faction, aura.on);
        let mut reach = |who: Who, is_caught: &dyn Fn() -> bool| {
            let last = &mut self.last[who.id.row()];
            if *last <= first {
                if !is_caught() {
                    return false;
                }
                self.all.push(Hold { who, aura: index, stacks: 1, is_done: false.into(), previous: *last });
                *last = self.all.len() as Link;
                return most <= 1;
            }
            let stacks = &mut self.all[*last as usize - 1].stacks;
            *stacks += u16::from(*stacks < most && is_caught());
            *stacks >= most
        };
        let footprint = &aura.footprint;
        if aura.at_most.is_some() {
            for who in scene.caught(footprint, aura.at_most, &side) {
                reach(who, &|| true);
            }
        } else {
            scene.roster.thin_out(crowds, side.factions(), footprint.at, footprint.bound(), |seen| {
                reach(seen.who, &|| side.includes(seen) && scene.catches(footprint, seen.who, seen.position()))
            });
        }
    }

    fn of(&self, unit: UnitId) -> impl Iterator<Item = &Hold> {
        let follow = |link: Link| self.all.get((link as usize).wrapping_sub(1));
        std::iter::successors(self.last.get(unit.row()).copied().and_then(follow), move |hold| follow(hold.previous))
    }

    /// Holds an effect on a unit for another step if that changes nothing that anyone can see, as in most steps. Says whether it
    /// has, or need not: the unit may be immune, or have that effect for longer anyway.
    fn renew(&self, hold: &Hold, kind: &Kind, attrs: &mut MonAttrs) -> bool {
        let (owner, aura) = &self.auras[hold.aura as usize];
        let Some(refused) = Immunities::refuse(immunities(kind, attrs), &aura.effect) else { return true };
        let is_it = |old: &ActiveEffect| by_name(&old.def, &aura.effect).is_eq();
        let Some(index) = attrs.active().iter().position(is_it) else { return false };
        let old = &mut attrs.active_mut()[index];
        if old.span == Span::Over && (old.stacks, old.refused) == (hold.stacks, refused) {
            (old.span, old.source, old.is_orphaned, old.power) =
                (Span::Aura, Some(*owner), aura.is_orphaned, aura.power);
        }
        old.span != Span::Over
    }
}

/// With the units that have an effect which may still be over.
type Renewed = (Holds, Vec<(Who, ())>);

pub(crate) fn renew_holds(In(holds): In<Holds>, mut units: Pass<&mut MonAttrs>) -> Renewed {
    let expiring = units.among(Duty::Effects, |unit, mut attrs, expiring: &mut Vec<_>| {
        let attrs = attrs.bypass_change_detection();
        if attrs.active().iter().any(is_over) {
            holds.of(unit.who.id).for_each(|hold| hold.is_done.store(holds.renew(hold, &unit.kind, attrs), Relaxed));
            expiring.extend(attrs.active().iter().any(is_over).then_some((unit.who, ())));
        }
    });
    (holds, expiring)
}

/// Each unit gets its new effects in the order of their names.
pub(crate) fn change_held_effects(In((holds, expiring)): In<Renewed>, mut units: Units) {
    let mut changes = Vec::from_iter(holds.all.iter().filter(|hold| !hold.is_done.load(Relaxed)));
    changes.sort_by_key(|hold| hold.who.id);
    for hold in changes {
        let Ok(mut unit) = units.parts.get_mut(hold.who.entity) else { continue };
        if !holds.renew(hold, &unit.unit.kind, unit.attrs.bypass_change_detection()) {
            let &(owner, Aura { ref effect, power, is_orphaned, provokes, .. }) = &holds.auras[hold.aura as usize];
            let effect =
                ActiveEffect { source: Some(owner), is_orphaned, ..ActiveEffect::new(effect, Span::Aura, power) };
            units.with(hold.who, |unit| {
                if provokes {
                    unit.take_offence(owner);
                }
                unit.put_effect(effect, |_| Some(hold.stacks));
            });
        }
    }
    for (who, ()) in expiring {
        units.with(who, |unit| unit.strip_effects(is_over));
    }
}

fn is_over(effect: &ActiveEffect) -> bool {
    effect.span == Span::Over
}

/// Nearly all that meet are the same one, which shows without reading the names.
fn by_name(one: &Arc<EffectDef>, other: &Arc<EffectDef>) -> Ordering {
    if Arc::ptr_eq(one, other) { Ordering::Equal } else { one.name.cmp(&other.name) }
}
