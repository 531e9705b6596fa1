//! Building a unit on an entity of the game's, and taking it off again.

use std::sync::Arc;

use bevy_ecs::{prelude::*, world::DeferredWorld};
use bevy_transform::components::Transform;

use super::{
    effects::given_at_birth,
    insert::{set, set_all},
    layouts::{CurrentLevel, follow_layouts},
    put_back_resources,
    refit::{add_talents, kind_of, refit, refit_all},
    sides::follow_side,
    sites::{prepare_systems, site_for},
};
use crate::{
    base::{MonsterAiClock, MonsterAiSettings, UnitId, UnitRef},
    events::Outbox,
    index::{KindCache, Roster, describe, describe_new},
    tables::{Faction, Tables},
    unit::{
        AiSlots, Attacks, BattleMove, CallBuffer, CombatState, CombatTimers, DesiredVelocity, Kind, MonAttrs, Monster,
        Player, RuleMemory, SpawnSlot, Summon, Unit,
    },
    world::{InSite, LastId, Pack, Pending, PerSite, Sites, SpawnPoints, Unplaced},
};

/// Entities that wait for tables: for the first, or for some that know their monster.
#[derive(Resource, Default)]
pub(crate) struct Lobby(Vec<Entity>);

/// Summons that were built before their masters, as a scene may have them.
#[derive(Resource, Default)]
struct Masterless(Vec<Entity>);

/// All that makes an entity a unit. With any part gone, the rest goes too.
type Core =
    (Unit, MonAttrs, CombatState, CombatTimers, BattleMove, Attacks, AiSlots, CallBuffer, Faction, Monster, Player);

/// The entity that is being given a whole unit, which must not be built afresh.
#[derive(Resource, Default)]
struct AlreadyBuilt(Option<Entity>);

/// Runs `insert`, which gives an entity every part of a unit.
pub(crate) fn without_building(world: &mut World, entity: Entity, insert: impl FnOnce(&mut World)) {
    world.resource_mut::<AlreadyBuilt>().0 = Some(entity);
    insert(world);
    world.resource_mut::<AlreadyBuilt>().0 = None;
}

pub(crate) fn install(app: &mut bevy_app::App) {
    app.init_resource::<AlreadyBuilt>()
        .init_resource::<Masterless>()
        .init_resource::<super::auras::Holds>()
        .init_resource::<CurrentLevel>()
        .add_observer(free_spawn_slot);
    app.add_observer(|inserted: On<Insert<(Monster, Player)>>, built: Res<AlreadyBuilt>, mut commands: Commands| {
        let entity = inserted.entity;
        if built.0 == Some(entity) {
            return;
        }
        commands.queue(move |world: &mut World| {
            take_tables(world);
            let stays_a_player = world.get::<Monster>(entity).is_none()
                && world.get::<Unit>(entity).is_some_and(|unit| unit.def().is_none());
            if stays_a_player {
                refit(world, entity);
                describe(world, entity);
            } else {
                build(world, entity);
            }
        });
    });
    let [unit, monster] =
        [app.world_mut().register_component::<Unit>(), app.world_mut().register_component::<Monster>()];
    app.add_observer(move |inserted: On<Insert<Faction>>, mut commands: Commands| {
        // One that comes with a whole unit, or with the `Monster` of a new one, is taken in with that.
        let (entity, trigger) = (inserted.entity, inserted.trigger());
        let was_a_unit = trigger.old_archetype.is_some_and(|old| old.contains(unit));
        if !(trigger.components.contains(&unit) || trigger.components.contains(&monster) && !was_a_unit) {
            commands.queue(move |world: &mut World| take_faction(world, entity));
        }
    });
    app.add_observer(take_apart);
    let world = app.world_mut();
    prepare_systems(world);
    let mut earlier = world.query_filtered::<Entity, Or<(With<Monster>, With<Player>, With<Faction>)>>();
    let mut earlier: Vec<_> = earlier.iter(world).collect();
    earlier.sort_by_key(|entity| entity.index_u32());
    world.insert_resource(Lobby(earlier));
}

/// When the game removes a part of a unit and keeps the entity, the other parts go too.
fn take_apart(removed: On<Remove<(Core, Transform)>>, mut world: DeferredWorld) {
    let entity = removed.entity;
    if removed.trigger().new_archetype.is_some() && world.get::<Unit>(entity).is_some() {
        let physics = world.get::<DesiredVelocity>(entity).is_some();
        let mut commands = world.commands();
        let mut unit = commands.entity(entity);
        unit.try_remove::<(Core, RuleMemory, Summon, Pack, SpawnSlot)>()
            .try_insert_if(DesiredVelocity::default(), || physics);
    }
}

/// Puts the game's newest tables and scale to use, if they are not in use yet.
pub(crate) fn take_tables(world: &mut World) {
    put_back_resources(world);
    let Some(tables) = world.get_resource::<Tables>() else { return };
    let (kinds, scale) = (world.resource::<KindCache>(), world.resource::<MonsterAiSettings>().valid_scale());
    if kinds.ready && Arc::ptr_eq(&kinds.tables.0, &tables.0) && kinds.scale == scale {
        return;
    }
    *world.resource_mut() = KindCache::new(tables.clone(), scale);
    world.resource_mut::<Outbox>().keep_all();
    refit_all(world);
    follow_layouts(world);
    for entity in std::mem::take(&mut world.resource_mut::<Lobby>().0) {
        if world.get::<Unit>(entity).is_none() {
            build(world, entity);
        }
    }
}

/// Gives each summon that came before its master the unit that the master has become.
pub(crate) fn find_masters(world: &mut World) {
    for entity in std::mem::take(&mut world.resource_mut::<Masterless>().0) {
        if let Some(summon) = world.get::<Summon>(entity).map(|summon| summon_of(world, summon.master.entity)) {
            set(world, entity, Some(summon));
        }
    }
}

fn summon_of(world: &World, master: Entity) -> Summon {
    Summon {
        master: world.get::<Unit>(master).map_or(UnitRef::stranger(master), |unit| unit.who),
        resets: world.get::<CombatState>(master).map_or(0, |combat| combat.resets),
    }
}

fn take_faction(world: &mut World, entity: Entity) {
    put_back_resources(world);
    let Ok(unit) = world.get_entity(entity) else { return };
    if let Some(who) = unit.get::<Unit>().map(|unit| unit.who) {
        follow_side(world, who);
    } else if !unit.contains::<Monster>() && !unit.contains::<Player>() {
        take_tables(world);
        build(world, entity);
    }
}

/// Makes a new unit of an entity, from its `Monster`, `Player` or `Faction`.
pub(crate) fn build(world: &mut World, entity: Entity) {
    let Ok(old) = world.get_entity(entity) else { return };
    let (monster, has_a_site) = (old.get::<Monster>(), old.get::<InSite>().copied());
    if monster.is_none() && !old.contains::<Player>() && !old.contains::<Faction>() {
        return;
    }
    let extras = monster.and_then(Monster::extras).cloned().unwrap_or_default();
    let Some(kind) = world.resource::<KindCache>().ready.then(|| kind_of(world, entity)).flatten() else {
        return wait_for_tables(world, entity);
    };
    let in_site = has_a_site.or_else(|| world.get::<InSite>(extras.summoner?).copied());
    let Some(site) = site_for(world, in_site.map(|InSite(site)| site)) else { return };
    let serial = world.resource::<LastId>().0 + 1;
    let Some(who) = world.resource_mut::<Roster>().admit(serial, entity) else {
        let message = format!("the zone already has {} units, which is the limit", Tables::MAX_UNITS);
        return world.resource_mut::<Outbox>().fault(entity, message);
    };
    world.resource_mut::<LastId>().0 = serial;

    let attrs = first_attrs(world, entity, &kind, &extras.effects);
    let mut slots = AiSlots::default();
    if let Some(def) = &kind.def {
        slots.fill(&def.slots);
    }
    let summon = extras.summoner.filter(|_| !extras.is_free).map(|master| summon_of(world, master));
    if summon.as_ref().is_some_and(|summon| summon.master.id == UnitId::STRANGER) {
        world.resource_mut::<Masterless>().0.push(entity);
    }
    let faction = first_faction(world, entity, &kind, extras.summoner);

    let unit = Unit { who, kind, site };
    describe_new(world, &unit, &attrs, &faction);
    let kind = &unit.kind;
    let has_rules = world.resource::<KindCache>().needs_rule_memory(kind);
    let combat = CombatState { since: world.resource::<MonsterAiClock>().step(), ..CombatState::default() };
    world.resource_mut::<Pending>().place_later(Unplaced { who, has_moved: false, reported: false });
    let fight = (combat, CombatTimers::default(), Attacks::default());
    let parts = (attrs, fight, BattleMove::default(), slots, CallBuffer::default());
    let optional = (has_rules.then(RuleMemory::default), (extras.pack.map(|name| Pack { site, name }), (summon, ())));
    set_all(world, entity, (unit, faction, parts), optional);
    if in_site.is_some() && world.get::<InSite>(entity).is_none() {
        set(world, entity, in_site);
    }
}

/// Keeps it to be built once the tables have loaded, or have its entry.
fn wait_for_tables(world: &mut World, entity: Entity) {
    // Those that have been despawned meanwhile are dropped whenever the list would have to grow.
    let mut waiting = std::mem::take(&mut world.resource_mut::<Lobby>().0);
    if waiting.len() == waiting.capacity() {
        waiting.retain(|&entity| world.get_entity(entity).is_ok());
        waiting.reserve(waiting.len() + 1);
    }
    waiting.push(entity);
    world.resource_mut::<Lobby>().0 = waiting;
}

/// Full health, with the talents of its kind and these effects.
fn first_attrs(world: &mut World, entity: Entity, kind: &Arc<Kind>, effects: &[Arc<str>]) -> MonAttrs {
    let mut attrs = MonAttrs::new(kind.base.clone());
    if kind.def.as_ref().is_some_and(|def| !def.talents.is_empty()) {
        attrs.change_effects(|effects| add_talents(effects, kind, |_| false));
    }
    for name in effects {
        match world.resource::<KindCache>().tables.0.effects.get(name) {
            Some(_) if attrs.has_effect(name) => {}
            Some(def) => attrs.change_effects(|effects| effects.extend(given_at_birth(def, kind))),
            None => world.resource_mut::<Outbox>().fault(entity, format!("the tables have no effect `{name}`")),
        }
    }
    attrs
}

/// The one that the game has chosen, or else its master's, or else its entry's.
fn first_faction(world: &World, entity: Entity, kind: &Kind, summoner: Option<Entity>) -> Faction {
    let master = summoner.and_then(|master| world.get_entity(master).ok());
    // When a unit is rebuilt as another monster, the faction that its old entry gave it is not the game's choice.
    let old_default = world.get::<Unit>(entity).and_then(Unit::def).map(|def| &def.faction);
    (world.get::<Faction>(entity).filter(|&own| Some(own) != old_default))
        .or(master.and_then(|master| master.get()))
        .or(kind.def.as_ref().map(|def| &def.faction))
        .map_or(Faction::HEROES, Faction::clone)
}

/// A spawn point replaces a unit that the game despawns, as it does one that dies.
fn free_spawn_slot(gone: On<Discard<SpawnSlot>>, mut world: DeferredWorld) {
    if let Some(SpawnSlot { origin, site, .. }) =
        world.get::<SpawnSlot>(gone.entity).filter(|spawn_slot| spawn_slot.point().is_some()).cloned()
    {
        let now = world.resource::<Sites>().states[site].still_since.unwrap_or(world.resource::<MonsterAiClock>().now);
        world.resource_mut::<PerSite<SpawnPoints>>()[site].vacate(&origin, gone.entity, now);
    }
}
