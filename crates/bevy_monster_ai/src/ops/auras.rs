//! The end of a step's effects: auras and fields renew theirs, and those that are over end.

use std::{cmp::Ordering, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;
use glam::Vec2;

use super::{effects::immunities, units::Units};
use crate::{
    index::{Duty, Pass, Senses},
    tables::{EffectDef, Footprint, Immunities, Stacking},
    unit::{ActiveEffect, BattleMove, MonAttrs, Span, Who},
};

/// What an aura or a field holds on units, and which units it reaches in this step.
pub(crate) struct Aura {
    pub(super) effect: Arc<EffectDef>,
    pub(super) reached: Vec<Who>,
    /// A field keeps the power that its owner had. An aura has what its owner has now.
    pub(super) power: Option<[f64; 2]>,
}

/// One effect on one unit, from all the auras that bring it.
struct Hold<'a> {
    who: Who,
    effect: &'a Arc<EffectDef>,
    /// The one with the lowest id.
    owner: Who,
    power: Option<[f64; 2]>,
    stacks: u16,
}

/// The auras by their owners, and the units with an effect that is over unless an aura renews it.
type Found = (Vec<(Who, Aura)>, Vec<(Who, ())>);

pub(crate) fn find_auras(senses: Senses, mut units: Pass<(&MonAttrs, &BattleMove)>) -> Found {
    units.among(Duty::Effects, |unit, (attrs, movement), (auras, expiring): &mut Found| {
        let scene = senses.scene(unit.site);
        if attrs.active().iter().any(|effect| effect.span == Span::Over) {
            expiring.push((unit.who, ()));
        }
        let lasting = attrs.active().iter().filter(|effect| effect.span != Span::Over);
        for (area, effect) in lasting.filter_map(|effect| effect.def.aura.as_ref()) {
            let Some(owner) = scene.roster.present(unit.who.id) else { return };
            let direction = if area.shape.is_directed() { movement.heading() } else { Vec2::X };
            let footprint = Footprint { shape: area.shape.scaled(scene.scale), at: owner.position(), direction };
            let reached = scene.caught(&footprint, area.at_most, &scene.on_side(owner.faction, area.on));
            auras.push((owner.who, Aura { effect: effect.clone(), reached, power: None }));
        }
    })
}

/// In the order of the units' ids, and for each unit in the order of the effects' names.
fn holds_of(auras: &mut [(Who, Aura)]) -> Vec<Hold<'_>> {
    auras.sort_by(|(_, one), (_, other)| by_name(&one.effect, &other.effect));
    let (mut holds, mut places) = (Vec::new(), HashMap::new());
    for alike in auras.chunk_by(|(_, one), (_, other)| by_name(&one.effect, &other.effect).is_eq()) {
        places.clear();
        for &(owner, Aura { ref effect, ref reached, power }) in alike {
            let most = if let Stacking::Stack(most) = effect.stacking { most } else { 1 };
            for &who in reached {
                let place = *places.entry(who.id).or_insert_with(|| {
                    holds.push(Hold { who, effect, owner, power, stacks: 0 });
                    holds.len() - 1
                });
                holds[place].stacks = holds[place].stacks.saturating_add(1).min(most);
            }
        }
    }
    holds.sort_by_key(|hold| hold.who.id);
    holds
}

pub(crate) fn renew_auras(In((mut auras, expiring)): In<Found>, mut units: Units) {
    auras.extend(units.fields_as_auras());
    holds_of(&mut auras).into_iter().for_each(|hold| units.hold_effect(hold));
    for (who, ()) in expiring {
        let is_over = |effect: &ActiveEffect| effect.span == Span::Over;
        if units.get(who).is_some_and(|unit| unit.attrs.active().iter().any(is_over)) {
            units.with(who, |unit| unit.strip_effects(is_over));
        }
    }
}

/// Nearly all that meet are the same one, which shows without reading the names.
fn by_name(one: &Arc<EffectDef>, other: &Arc<EffectDef>) -> Ordering {
    if Arc::ptr_eq(one, other) { Ordering::Equal } else { one.name.cmp(&other.name) }
}

impl Units<'_, '_> {
    /// Holds an aura's effect on a unit for another step, unless the unit has that effect for longer anyway.
    fn hold_effect(&mut self, Hold { who, effect: def, owner, power, stacks }: Hold) {
        let is_orphaned = power.is_some() && self.scene_of(who).roster.present(owner.id).is_none();
        let Some(power) = power.or_else(|| Some(self.get(owner)?.attrs.power())) else { return };
        let Ok((unit, mut attrs)) = self.parts.get_mut(who.entity).map(|item| (item.unit, item.attrs)) else { return };
        let refused = Immunities::refuse(immunities(&unit.kind, &attrs), def);
        match attrs.active().iter().position(|old| by_name(&old.def, def).is_eq()) {
            _ if refused.is_none() => {}
            Some(index) if attrs.active()[index].span != Span::Over => {}
            // In most steps nothing changes that anyone can see.
            Some(index) if attrs.active()[index].stacks == stacks && Some(attrs.active()[index].refused) == refused => {
                let old = &mut attrs.bypass_change_detection().active_mut()[index];
                (old.span, old.source, old.is_orphaned, old.power) = (Span::Aura, Some(owner), is_orphaned, power);
            }
            _ => {
                let effect =
                    ActiveEffect { source: Some(owner), is_orphaned, ..ActiveEffect::new(def, Span::Aura, power) };
                self.with(who, |unit| unit.put_effect(effect, |_| Some(stacks)));
            }
        }
    }
}
