//! Fitting a unit to the tables, when it is built and whenever they change.

use std::sync::Arc;

use bevy_ecs::{entity_disabling::Disabled, prelude::*};

use crate::{
    events::{EffectChanged, Outbox},
    index::{KindCache, Roster, Routes},
    tables::Faction,
    unit::{ActiveEffect, Activity, AiSlots, HasRules, Kind, MonAttrs, Monster, Player, Span, Summon, Unit},
    zone::Pending,
};

/// What the tables make of an entity's `Monster`, `Player` or bare faction. Faults are reported.
pub(super) fn kind_of(world: &mut World, entity: Entity) -> Option<Arc<Kind>> {
    let (monster, player) = (world.get::<Monster>(entity).cloned(), world.get::<Player>(entity).cloned());
    consult(world, entity, |kinds, faults| match monster {
        Some(monster) => kinds.monster(&monster).map_err(|fault| faults.push(fault)).ok(),
        None => Some(kinds.player(player.as_ref(), faults)),
    })
}

/// Asks the library about an entity, and reports the faults that it finds.
fn consult<T>(world: &mut World, entity: Entity, ask: impl FnOnce(&mut KindCache, &mut Vec<String>) -> T) -> T {
    let mut faults = Vec::new();
    let answer = ask(&mut world.resource_mut(), &mut faults);
    faults.into_iter().for_each(|fault| world.resource_mut::<Outbox>().fault(entity, fault));
    answer
}

pub(super) fn add_talents(effects: &mut Vec<ActiveEffect>, kind: &Kind) {
    for talent in kind.def.iter().flat_map(|def| &def.talents) {
        effects.retain(|effect| effect.def.name != talent.name);
        effects.push(ActiveEffect::inborn(talent, Span::Talent, &kind.base));
    }
}

/// Tells the roster a unit's faction and size, and wakes it.
pub(super) fn describe(world: &mut World, entity: Entity) {
    let (Some(unit), Some(faction)) = (world.get::<Unit>(entity).cloned(), world.get::<Faction>(entity).cloned())
    else {
        return;
    };
    let faction = consult(world, entity, |kinds, faults| kinds.faction(&faction, faults));
    if let Some(mut activity) = world.get_mut::<Activity>(entity) {
        activity.wake();
    }
    let guard = world.get(entity).map(MonAttrs::guard).unwrap_or_default();
    let mut roster = world.resource_mut::<Roster>();
    roster.set_guard(unit.who.id, guard);
    roster.describe(unit.who.id, &unit.kind, faction);
    if roster.present(unit.who.id).is_some() {
        world.resource_mut::<Pending>().described.push(unit.who);
    }
    let radii = &mut world.resource_mut::<Routes>().into_inner().radii;
    if unit.kind.speed > 0.0 && !radii.contains(&unit.kind.radius) {
        radii.push(unit.kind.radius);
    }
}

/// Gives every unit the values of the kinds's new tables.
pub(super) fn refit_all(world: &mut World) {
    let KindCache { tables, scale, .. } = world.resource::<KindCache>();
    let (tables, scale) = (tables.clone(), *scale);
    world.resource_mut::<Roster>().configure(&tables, scale);
    world.resource_mut::<Routes>().radii.clear();

    let mut units: Vec<_> = world.query_filtered::<&Unit, Allow<Disabled>>().iter(world).map(|unit| unit.who).collect();
    units.sort();
    units.into_iter().for_each(|who| refit(world, who.entity));
}

/// Gives a unit the values that the tables now make of it, and keeps all that has happened to it. One whose entry has
/// gone keeps its old values.
pub(super) fn refit(world: &mut World, entity: Entity) {
    let tables = world.resource::<KindCache>().tables.clone();
    if let Some(kind) = kind_of(world, entity)
        && let Ok(mut parts) = world.get_entity_mut(entity)
        && let Ok((mut unit, mut attrs, mut slots)) =
            parts.get_components_mut::<(&mut Unit, &mut MonAttrs, &mut AiSlots)>()
    {
        let old = std::mem::replace(&mut unit.kind, kind.clone());
        let was_talent = |name: &Arc<str>| old.def.iter().flat_map(|def| &def.talents).any(|def| def.name == *name);
        let before = attrs.clone();
        attrs.rebase(kind.base.clone(), |effects| {
            effects.retain_mut(|effect| {
                let new = tables.0.effects.get(&effect.def.name).filter(|def| !was_talent(&def.name));
                new.map(|def| effect.def = def.clone()).is_some()
            });
            add_talents(effects, &kind);
        });
        if let Some(def) = kind.def.as_ref().filter(|_| !slots.custom) {
            slots.fill(&def.slots);
        }
        let only_in = |one: &MonAttrs, other: &MonAttrs| {
            let names = one.active().iter().map(|effect| effect.def.name.clone());
            names.filter(|name| !other.has_effect(name)).collect::<Vec<_>>()
        };
        let news = [(only_in(&before, &attrs), 0), (only_in(&attrs, &before), 1)];
        let ticks = (!attrs.active().is_empty() || attrs.mp < attrs.mp_max()).then_some(unit.who);
        if kind.has_rules() {
            parts.insert_if_new(HasRules);
        }
        // One on its entry's side changes sides with it. A summon is on its master's.
        if let Some((old, new)) =
            old.def.as_ref().zip(kind.def.as_ref()).filter(|(old, new)| old.faction != new.faction)
            && !parts.is_despawned()
            && parts.get() == Some(&old.faction)
            && !parts.contains::<Summon>()
        {
            parts.insert(new.faction.clone());
        }
        world.resource_mut::<Pending>().ticking.extend(ticks);
        for (names, stacks) in news {
            let mut outbox = world.resource_mut::<Outbox>();
            names.into_iter().for_each(|effect| outbox.push(EffectChanged { entity, effect, stacks, by: None }));
        }
    }
    describe(world, entity);
}
