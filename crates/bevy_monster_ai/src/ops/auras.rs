//! The end of a step's effects: auras renew theirs, and those that are over end.

use std::{cmp::Ordering, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_platform::collections::HashMap;

use super::units::Units;
use crate::{
    index::{Duty, Pass, Senses},
    tables::{EffectDef, Stacking},
    unit::{ActiveEffect, MonAttrs, Span, Who},
};

/// What an aura holds on units, and which units it reaches in this step.
pub(crate) struct Aura {
    effect: Arc<EffectDef>,
    reached: Vec<Who>,
}

/// One effect on one unit, from all the auras that bring it.
struct Hold<'a> {
    who: Who,
    effect: &'a Arc<EffectDef>,
    /// The one with the lowest id.
    owner: Who,
    stacks: u16,
}

/// The auras by their owners, and the units with an effect that is over unless an aura renews it.
type Found = (Vec<(Who, Aura)>, Vec<(Who, ())>);

pub(crate) fn find_auras(senses: Senses, mut units: Pass<&MonAttrs>) -> Found {
    let scene = senses.scene();
    units.among(Duty::Effects, |unit, attrs, (auras, expiring): &mut Found| {
        if attrs.active().iter().any(|effect| effect.span == Span::Over) {
            expiring.push((unit.who, ()));
        }
        let lasting = attrs.active().iter().filter(|effect| effect.span != Span::Over);
        for (area, effect) in lasting.filter_map(|effect| effect.def.aura.as_ref()) {
            let Some(owner) = scene.roster.present(unit.who.id) else { return };
            let mut reached = Vec::with_capacity(16);
            scene.in_area(owner.faction, owner.position(), *area, |who| reached.push(who));
            auras.push((owner.who, Aura { effect: effect.clone(), reached }));
        }
    })
}

/// In the order of the units' ids, and for each unit in the order of the effects' names.
fn holds_of(auras: &mut [(Who, Aura)]) -> Vec<Hold<'_>> {
    auras.sort_by(|(_, one), (_, other)| by_name(&one.effect, &other.effect));
    let (mut holds, mut places) = (Vec::new(), HashMap::new());
    for alike in auras.chunk_by(|(_, one), (_, other)| by_name(&one.effect, &other.effect).is_eq()) {
        places.clear();
        for &(owner, Aura { ref effect, ref reached }) in alike {
            let most = if let Stacking::Stack(most) = effect.stacking { most } else { 1 };
            for &who in reached {
                let place = *places.entry(who.id).or_insert_with(|| {
                    holds.push(Hold { who, effect, owner, stacks: 0 });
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
    fn hold_effect(&mut self, Hold { who, effect: def, owner, stacks }: Hold) {
        let Some(power) = self.get(owner).map(|owner| owner.attrs.power()) else { return };
        let Ok(mut attrs) = self.parts.get_mut(who.entity).map(|unit| unit.attrs) else { return };
        match attrs.active().iter().position(|old| by_name(&old.def, def).is_eq()) {
            Some(index) if attrs.active()[index].span != Span::Over => {}
            // In most steps nothing changes that anyone can see.
            Some(index) if attrs.active()[index].stacks == stacks => {
                let old = &mut attrs.bypass_change_detection().active_mut()[index];
                (old.span, old.source, old.is_orphaned, old.power) = (Span::Aura, Some(owner), false, power);
            }
            _ => {
                let effect = self.new_effect(def, Some(owner), who, Span::Aura);
                self.with(who, |unit| unit.put_effect(effect, |_| Some(stacks)));
            }
        }
    }
}
