//! The end of a step's effects: auras renew theirs, and those that are over end.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::units::Units;
use crate::{
    index::{Duty, Pass, Senses},
    tables::{EffectDef, Stacking},
    unit::{ActiveEffect, MonAttrs, Span, Who},
};

/// That `owner`'s aura reaches a unit.
pub(crate) struct Reach {
    effect: Arc<EffectDef>,
    owner: Who,
}

/// Those whom an aura reaches, and those with an effect that is over unless an aura renews it.
type Found = (Vec<(Who, Reach)>, Vec<(Who, ())>);

pub(crate) fn find_auras(senses: Senses, mut units: Pass<&MonAttrs>) -> Found {
    let scene = senses.scene();
    units.among(Duty::Effects, |unit, attrs, (reached, expiring): &mut Found| {
        if attrs.active().iter().any(|effect| effect.span == Span::Over) {
            expiring.push((unit.who, ()));
        }
        let lasting = attrs.active().iter().filter(|effect| effect.span != Span::Over);
        for (area, effect) in lasting.filter_map(|effect| effect.def.aura.as_ref()) {
            let Some(owner) = scene.roster.present(unit.who.id) else { return };
            scene.in_area(owner.faction, owner.position(), *area, |who| {
                reached.push((who, Reach { effect: effect.clone(), owner: owner.who }));
            });
        }
    })
}

pub(crate) fn renew_auras(In((mut reached, expiring)): In<Found>, mut units: Units) {
    for on_one_unit in reached.chunk_by_mut(|one, other| one.0 == other.0) {
        on_one_unit
            .sort_by(|(_, one), (_, other)| (&one.effect.name, one.owner).cmp(&(&other.effect.name, other.owner)));
        for owners in on_one_unit.chunk_by(|(_, one), (_, other)| one.effect.name == other.effect.name) {
            let (who, Reach { effect, owner }) = &owners[0];
            let most = if let Stacking::Stack(most) = effect.stacking { most } else { 1 };
            let stacks = u16::try_from(owners.len()).unwrap_or(u16::MAX).min(most);
            units.hold_effect(*who, effect, *owner, stacks);
        }
    }
    for (who, ()) in expiring {
        let is_over = |effect: &ActiveEffect| effect.span == Span::Over;
        if units.get(who).is_some_and(|unit| unit.attrs.active().iter().any(is_over)) {
            units.with(who, |unit| unit.strip_effects(is_over));
        }
    }
}

impl Units<'_, '_> {
    /// Holds an aura's effect on a unit for another step, unless the unit has that effect for longer anyway.
    fn hold_effect(&mut self, who: Who, def: &Arc<EffectDef>, owner: Who, stacks: u16) {
        let Some(power) = self.get(owner).map(|owner| owner.attrs.power()) else { return };
        let Ok(mut attrs) = self.parts.get_mut(who.entity).map(|unit| unit.attrs) else { return };
        match attrs.active().iter().position(|old| old.def.name == def.name) {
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
