//! Who is still in a fight, and who is yet to come.

use std::time::Duration;

use bevy_ecs::prelude::*;

use crate::{
    base::{Millis, UnitRef},
    index::{KindCache, Layout},
    tables::{Faction, SpawnDef},
    unit::{Attacks, MonAttrs, RuleMemory, SideChange, Span},
    world::{PerSite, SiteId, Sites, SpawnPoints, Waves},
};

/// The faction that a unit will have once the charms that wear off have done so.
pub fn lasting_faction(world: &World, unit: Entity) -> Option<&Faction> {
    let wears_off = |(bearer, effect): &(UnitRef, _)| {
        let mut effects = world.get::<MonAttrs>(bearer.entity).into_iter().flat_map(MonAttrs::active);
        effects.any(|it| it.def.name == *effect && matches!(it.span, Span::Timed(_) | Span::Aura | Span::Over))
    };
    let lasts = |change: &&SideChange| !change.held_by.as_ref().is_some_and(wears_off);
    let allegiance = world.get::<Attacks>(unit)?.tactics.as_ref().map(|tactics| &tactics.allegiance);
    let lasting =
        allegiance.and_then(|it| it.side_changes.iter().rfind(lasts).map(|it| &it.faction).or(it.own_faction.as_ref()));
    lasting.or_else(|| world.get(unit))
}

/// Whether a unit has changed sides for the rest of its fight, with nothing in hand that could change that.
pub fn has_surrendered(world: &World, unit: Entity) -> bool {
    let is_for_the_fight = |attacks: &Attacks| attacks.side_changes().last().is_some_and(|it| it.held_by.is_none());
    world.get(unit).is_some_and(is_for_the_fight) && !has_last_words(world, unit)
}

/// Whether a unit has yet to finish a cast or an `After`, or to do what its death has set off.
pub fn has_last_words(world: &World, unit: Entity) -> bool {
    let is_busy = |attacks: &Attacks| attacks.is_casting() || !attacks.delayed().is_empty();
    let waits = |memory: &RuleMemory| {
        let books = memory.effects.iter().map(|effect| &effect.book_memory).chain([&memory.own]);
        books.flat_map(|book| &book.waiting).any(|occurrence| occurrence.trigger.is_last())
    };
    world.get(unit).is_some_and(is_busy) || world.get(unit).is_some_and(waits)
}

/// Whether a spawn point that respawns or lies dormant, or a wave that comes by `end`, can make a monster of a wanted faction.
pub fn will_spawn(world: &World, end: Duration, is_wanted: impl Fn(&Faction) -> bool) -> bool {
    let (sites, tables) = (world.resource::<Sites>(), &world.resource::<KindCache>().tables);
    let mut spawns = sites.all().filter(|&site| !sites.is_gone(site)).flat_map(|site| spawns_to_come(world, site, end));
    spawns.any(|spawn| spawn.monster.all().filter_map(|&monster| tables.faction(monster)).any(&is_wanted))
}

fn spawns_to_come(world: &World, site: SiteId, end: Duration) -> impl Iterator<Item = &SpawnDef> {
    let layout = &world.resource::<PerSite<Layout>>()[site];
    let spawn_slots = world.resource::<PerSite<SpawnPoints>>()[site].all();
    let points = layout.points().filter(|point| {
        let have_come = spawn_slots.get(&point.name).map_or(0, |it| it.live.len() + it.vacated.len() + it.due.len());
        point.respawn.is_some() || have_come < point.spawn.count as usize
    });

    let Waves { began, running, checked, .. } = &world.resource::<PerSite<Waves>>()[site];
    let timed = layout.timed_waves.iter().skip(*checked);
    let timed = timed.map(|&(start, place)| (&layout.spawns.waves[place], *began + Millis::from(start)));
    let running = running.iter().filter_map(|wave| Some((layout.wave(&wave.name)?, wave.next_at)));
    let waves = timed.chain(running).filter(move |(_, time)| time.to_duration() <= end);
    points.map(|point| &point.spawn).chain(waves.flat_map(|(wave, _)| &wave.spawns))
}
