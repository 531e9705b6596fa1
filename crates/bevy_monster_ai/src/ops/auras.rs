//! The end of a step's effects. Auras and fields find whom they catch, and act on those who have entered or left. Effects that
//! are over end.

use std::{cmp::Ordering, sync::Arc};

use bevy_ecs::prelude::*;
use glam::Vec2;

use super::{
    Life,
    effects::immunities,
    holds::{Hold, HoldTable, KeptAura},
    units::Units,
};
use crate::{
    base::UnitRef,
    index::{Duty, Pass, Roster, Senses, Wake},
    tables::{EffectDef, Footprint, Immunities, Side},
    unit::{ActiveEffect, BattleMove, Kind, MonAttrs, Span},
    world::SiteId,
};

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
}

/// The spread of the step before only says who need not be visited.
#[derive(Resource, Default)]
pub(crate) struct Holds {
    /// In the order of the effects' names. Those of a unit are kept until it is due.
    auras: Vec<KeptAura>,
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

    let (agenda, may_be_due) = (&*units.agenda, units.agenda.may_have_any(Duty::Auras));
    auras.retain_mut(|KeptAura { aura, .. }| {
        let is_renewed = aura.is_a_field || may_be_due && agenda.is_due(aura.owner.id, Duty::Auras);
        let Some(owner) = roster.present(aura.owner.id).filter(|_| !is_renewed) else { return false };
        aura.footprint.at = owner.position();
        true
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
                auras.push(KeptAura::new(Aura {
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
                }));
            }
            Wake::next_step_if(may_change)
        },
    );
    auras.extend(fields.into_iter().map(KeptAura::new));
    sort_in(auras, kept);
    now.catch(auras, &senses);
    now.wake_the_changed(before, &mut units.agenda);
}

/// Puts auras in order, of which the first so many are in order already.
fn sort_in(auras: &mut [KeptAura], sorted: usize) {
    /// So many are quicker to move to their places one by one.
    const FEW: usize = 16;
    let order = |KeptAura { aura: one, .. }: &KeptAura, KeptAura { aura: other, .. }: &KeptAura| {
        let rank = |aura: &Aura| (aura.is_a_field, aura.owner.id);
        by_name(&one.effect, &other.effect).then_with(|| rank(one).cmp(&rank(other)))
    };
    if auras.len() > sorted + FEW {
        return auras.sort_by(order);
    }
    for new in sorted..auras.len() {
        let place = auras[..new].partition_point(|old| order(old, &auras[new]).is_le());
        auras[place..=new].rotate_right(1);
    }
}

impl Aura {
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
        for hold in now.of(unit.who.id) {
            let aura = &holds.auras[hold.aura as usize].aura;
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
        let &Aura { owner, ref effect, power, is_orphaned, provokes, .. } = &holds.auras[hold.aura as usize].aura;
        if let Some(Life { edit: unit, .. }) = &mut units.lend(who, provokes || effect.sways_decisions()) {
            // An effect that it has just got may have made it immune.
            if provokes && Immunities::refuse(immunities(&unit.unit.kind, &unit.attrs), effect).is_some() {
                unit.take_offence(owner);
            }
            let effect =
                ActiveEffect { source: Some(owner), is_orphaned, ..ActiveEffect::new(effect, Span::Aura, power) };
            unit.put_effect(effect, |_| Some(hold.stacks));
        }
    }
    for (who, sways_decisions) in expiring {
        units.lend(who, sways_decisions).iter_mut().for_each(|life| life.edit.strip_effects(is_over));
    }
}

fn is_over(effect: &ActiveEffect) -> bool {
    effect.span == Span::Over
}

/// Nearly all that meet are the same one, which shows without reading the names.
#[inline]
pub(super) fn by_name(one: &Arc<EffectDef>, other: &Arc<EffectDef>) -> Ordering {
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
