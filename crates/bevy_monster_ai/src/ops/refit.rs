//! Fitting a unit to the tables, when it is built and whenever they change.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::insert::set;
use crate::{
    base::Reason,
    events::{EffectChanged, Interrupted, Outbox, Report},
    index::{KindCache, Roster, rebuild},
    tables::{Footprint, Tables},
    unit::{
        ActiveEffect, AiSlots, Attacks, Cast, EffectMemory, Kind, MonAttrs, Monster, Player, RuleMemory, Span, Summon,
        Unit,
    },
    world::{MapWatch, PerSite, Routes},
};

/// What the tables make of an entity's `Monster`, `Player` or bare faction. Faults are reported.
pub(super) fn kind_of(world: &mut World, entity: Entity) -> Option<Arc<Kind>> {
    let monster = world.get::<Monster>(entity).map(|it| (it.wanted(), it.fixed_attrs().to_vec()));
    let player = if monster.is_none() { world.get::<Player>(entity).cloned() } else { None };
    let (mut kinds, mut faults) = (world.resource_mut::<KindCache>(), Vec::new());
    let kind = match monster {
        Some(((entry, level, rank), attrs)) => {
            let kind = kinds.monster(&entry, level, &rank).map_err(|fault| faults.push(fault));
            kind.ok().map(|kind| kinds.with_attrs(kind, &attrs))
        }
        None => Some(kinds.player(player.as_ref(), &mut faults)),
    };
    for fault in faults {
        world.resource_mut::<Outbox>().fault(entity, fault);
    }
    kind
}

/// Makes lasting effects of the talents of a kind. One that the unit `had` before keeps its place, its stacks and its timer, or
/// stays away if it was removed.
pub(super) fn add_talents(effects: &mut Vec<ActiveEffect>, kind: &Kind, had: impl Fn(&str) -> bool) {
    for talent in kind.talents() {
        let inborn = ActiveEffect::inborn(talent, Span::Talent, &kind.base);
        match effects.iter_mut().find(|effect| effect.def.name == talent.name) {
            Some(old) if old.span == Span::Talent => {
                *old = ActiveEffect {
                    stacks: old.stacks,
                    refused: old.refused,
                    since_tick: old.since_tick,
                    absorbed: old.absorbed,
                    ..inborn
                }
            }
            Some(old) if !had(&talent.name) => {
                *old = ActiveEffect { since_tick: old.since_tick, absorbed: old.absorbed, ..inborn }
            }
            None if !had(&talent.name) => effects.push(inborn),
            _ => {}
        }
    }
}

/// Gives every unit the values of the tables in use, and rebuilds the index.
pub(super) fn refit_all(world: &mut World) {
    let units: Vec<_> = world.resource::<Roster>().units().collect();
    for who in units {
        refit_on_map(world, who.entity);
    }
    rebuild(world);
}

/// As [`refit`], while there is no index to move a unit by. To a monster whose body has changed, the map is as good as new.
pub(crate) fn refit_on_map(world: &mut World, entity: Entity) {
    let body = |world: &World| {
        let monster = world.get::<Unit>(entity).filter(|unit| unit.def().is_some());
        monster.map(|unit| (unit.radius(), unit.moves()))
    };
    let before = body(world);
    refit(world, entity);
    if body(world) != before {
        let site = world.get::<Unit>(entity).map(|unit| unit.site).unwrap_or_default();
        let routes = &mut world.resource_mut::<PerSite<Routes>>()[site];
        (routes.seen_by_steps, routes.seen_by_frames) = (MapWatch::Outdated, MapWatch::Outdated);
    }
}

/// Gives a unit the values that the tables now make of it, and keeps all that has happened to it. One whose entry has
/// gone keeps its old values. With the tables that it was built from, nothing changes.
pub(crate) fn refit(world: &mut World, entity: Entity) {
    let Some(old) = world.get::<Unit>(entity).map(|unit| unit.kind.clone()) else { return };
    let (tables, scale) = (world.resource::<KindCache>().tables.clone(), world.resource::<KindCache>().scale);
    let kind = kind_of(world, entity).unwrap_or_else(|| world.resource_mut::<KindCache>().orphan(&old));
    let needs_memory = world.resource::<KindCache>().needs_rule_memory(&kind);
    if needs_memory && world.get::<RuleMemory>(entity).is_none() {
        set(world, entity, Some(RuleMemory::default()));
    }
    let Ok(mut parts) = world.get_entity_mut(entity) else { return };
    type Refitted<'a> = (&'a mut Unit, &'a mut MonAttrs, &'a mut AiSlots, &'a mut Attacks, Option<&'a mut RuleMemory>);
    let Ok((mut unit, mut attrs, mut slots, mut attacks, memory)) = parts.get_components_mut::<Refitted>() else {
        return;
    };
    unit.kind = kind.clone();
    if let Some(mut memory) = memory {
        refit_memory(&mut memory, &attrs, (&old, &kind), &tables);
    }
    let mut reports = refit_effects(entity, &mut attrs, &old, &kind, &tables);
    if let Some(tactics) = &mut attacks.tactics {
        tactics.lost_talents.retain(|name| !old.has_talent(name) || kind.has_talent(name));
    }
    reports.extend(refit_casts(entity, &mut attacks, &tables, scale));

    if let Some((old, new)) = old.def.as_ref().zip(kind.def.as_ref()) {
        if !slots.custom {
            slots.fill(&new.slots);
        }
        // One on its entry's side changes sides with it. A summon is on its master's.
        if old.faction != new.faction
            && !parts.is_despawned()
            && parts.get() == Some(&old.faction)
            && !parts.contains::<Summon>()
        {
            parts.insert(new.faction.clone());
        }
    }
    for report in reports {
        world.resource_mut::<Outbox>().push(report);
    }
}

/// Each rule's memory follows it. An effect that has got rules starts them with no `Begin`.
fn refit_memory(memory: &mut RuleMemory, attrs: &MonAttrs, (old, new): (&Kind, &Kind), tables: &Tables) {
    let books = &tables.0.effect_rules;
    if let Some(memory) = &mut memory.0 {
        if let Some((old, new)) = old.def.as_ref().zip(new.def.as_ref()) {
            memory.own.follow(&old.rules.ids, &new.rules.ids);
        }
        memory.effects.retain_mut(|effect| {
            let Some(book) = books.get(effect.name()) else { return false };
            effect.book_memory.follow(&effect.book.ids, &book.ids);
            effect.book = book.clone();
            true
        });
    }
    for (name, book) in attrs.active().iter().filter_map(|it| books.get_key_value(&it.def.name)) {
        if !memory.effects.iter().any(|effect| effect.is_of(name)) {
            memory.effects.push(EffectMemory::new(book));
        }
    }
}

/// Effects take their new values. Those that the tables have lost end, as do talents that the entry has lost.
fn refit_effects(entity: Entity, attrs: &mut MonAttrs, old: &Kind, new: &Kind, tables: &Tables) -> Vec<Report> {
    let mut reports = Vec::new();
    let mut report = |effect: &ActiveEffect, stacks| {
        reports.push(EffectChanged { entity, effect: effect.def.name.clone(), stacks, by: None }.into());
    };
    attrs.rebase(new.base.clone(), |effects| {
        effects.retain_mut(|effect| {
            let name = &effect.def.name;
            let def = tables.0.effects.get(name).filter(|_| !old.has_talent(name) || new.has_talent(name));
            match def {
                Some(def) => effect.def = def.clone(),
                None => report(effect, 0),
            }
            def.is_some()
        });
        let kept = effects.len();
        add_talents(effects, new, |name| old.has_talent(name));
        effects[kept..].iter().for_each(|effect| report(effect, 1));
    });
    reports
}

/// A cast goes on with its skill's new values, or ends if the tables have lost the skill.
fn refit_casts(entity: Entity, attacks: &mut Attacks, tables: &Tables, scale: f32) -> Vec<Report> {
    let mut reports = Vec::new();
    let Some(tactics) = &mut attacks.tactics else { return reports };
    tactics.casting.casts.retain_mut(|Cast { skill, aim, footprint, .. }| {
        let new = tables.0.skills.get(&skill.name);
        match new {
            Some(new) => {
                let lay =
                    |shape| aim.map(|aim| aim.footprint(shape)).or(footprint.map(|old| Footprint { shape, ..old }));
                (*footprint, *skill) = (new.area.and_then(|area| lay(area.shape.scaled(scale))), new.clone());
            }
            None => {
                reports.push(Interrupted { entity, skill: Some(skill.name.clone()), reason: Reason::SkillGone }.into())
            }
        }
        new.is_some()
    });
    reports
}

#[cfg(test)]
mod tests {
    use crate::{Order, Tables, game::trial::Trial};

    #[test]
    fn new_tables_keep_the_share_of_health_and_end_the_effects_that_they_lack() {
        let mut trial = Trial::plain("");
        trial.hit(trial.monster, 50.0);
        trial.order(Order::add_effect(trial.monster, "rage"));
        trial.app.insert_resource(
            Tables::parse(r#"(monsters: [(id: 1, name: "monster", attrs: {"hp_max": 40})])"#).unwrap(),
        );
        trial.run(1);
        assert_eq!((trial.hp(trial.monster), trial.effects(trial.monster).len()), (20.0, 0));
    }
}
