//! Following the components that a game puts on a unit and takes off again: `Manual`, physics, a site, a parent, and whatever
//! disables an entity.

use bevy_app::App;
use bevy_ecs::{entity_disabling::DefaultQueryFilters, prelude::*};

use crate::{
    base::MonsterAiSettings,
    events::run,
    index::{Roster, describe, rebuild},
    ops::{Units, follow_in_site, open_site, parent_space_in, put_back_resources},
    unit::{BattleMove, DesiredVelocity, Manual, Unit},
    world::{InSite, Site},
};

/// How many of Bevy's disabling components are observed. A game may register its own at any time.
#[derive(Resource, Default)]
struct ObservedDisablers(usize);

pub(crate) fn install(app: &mut App) {
    app.init_resource::<ObservedDisablers>()
        .add_observer(|added: On<Add<Manual>>, commands: Commands| later(commands, added.entity, follow_manual))
        .add_observer(|removed: On<Remove<Manual>>, commands: Commands| later(commands, removed.entity, follow_manual))
        .add_observer(|removed: On<Remove<DesiredVelocity>>, commands: Commands| {
            later(commands, removed.entity, follow_physics)
        })
        .add_observer(|added: On<Add<DesiredVelocity>>, commands: Commands| {
            later(commands, added.entity, follow_physics)
        })
        .add_observer(|given: On<Insert<InSite>>, commands: Commands| later(commands, given.entity, follow_in_site))
        .add_observer(|lost: On<Remove<InSite>>, commands: Commands| later(commands, lost.entity, follow_in_site))
        .add_observer(|given: On<Insert<Site>>, mut commands: Commands| {
            let entity = given.entity;
            commands.queue(move |world: &mut World| open_site(world, entity));
        })
        .add_observer(|given: On<Insert<ChildOf>>, commands: Commands| later(commands, given.entity, follow_parent))
        .add_observer(|lost: On<Remove<ChildOf>>, commands: Commands| later(commands, lost.entity, follow_parent));
    // A first run, while the plugin is built, makes queries that see disabled units: see `plugin::seeing_disabled`.
    run(app.world_mut(), set_driven, (Entity::PLACEHOLDER, false));
    run(app.world_mut(), show_or_hide, Entity::PLACEHOLDER);
    run(app.world_mut(), hand_over, Entity::PLACEHOLDER);
    let world = app.world_mut();
    let mut earlier: Vec<_> = world.query_filtered::<Entity, With<Site>>().iter(world).collect();
    earlier.sort_by_key(|entity| entity.index_u32());
    for site in earlier {
        open_site(world, site);
    }
}

/// Runs `follow` once the change is complete, if the entity is then a unit.
fn later(mut commands: Commands, entity: Entity, follow: fn(&mut World, Entity)) {
    commands.queue(move |world: &mut World| {
        if world.get::<Unit>(entity).is_some() {
            put_back_resources(world);
            follow(world, entity);
        }
    });
}

fn follow_manual(world: &mut World, entity: Entity) {
    run(world, set_driven, (entity, world.get::<Manual>(entity).is_none()));
}

fn set_driven(In((entity, driven)): In<(Entity, bool)>, mut units: Units) {
    if let Some(who) = units.who(entity) {
        units.with_life(who, |life| life.set_driven(driven));
    }
}

fn follow_physics(world: &mut World, entity: Entity) {
    run(world, hand_over, entity);
}

fn hand_over(In(entity): In<Entity>, mut units: Units) {
    if let Some(who) = units.who(entity) {
        units.with_legs(who, |legs| legs.change_mover());
    }
}

/// Starts to observe the disabling components that have been registered since the last call.
pub(crate) fn observe_disablers(world: &mut World) {
    let all = world.get_resource::<DefaultQueryFilters>().into_iter().flat_map(DefaultQueryFilters::disabling_ids);
    let new: Vec<_> = all.skip(world.resource::<ObservedDisablers>().0).collect();
    if new.is_empty() {
        return;
    }
    world.resource_mut::<ObservedDisablers>().0 += new.len();
    let added = |added: On<Add<()>>, commands: Commands| later(commands, added.entity, follow_disabling);
    let removed = |removed: On<Remove<()>>, commands: Commands| later(commands, removed.entity, follow_disabling);
    world.spawn(Observer::new(added).with_components(new.clone()));
    world.spawn(Observer::new(removed).with_components(new));
    if world.resource::<Roster>().units().next().is_some() {
        rebuild(world);
    }
}

/// A disabled unit is out of the fight until it is enabled again.
fn follow_disabling(world: &mut World, entity: Entity) {
    describe(world, entity);
    run(world, show_or_hide, entity);
}

fn show_or_hide(In(entity): In<Entity>, mut units: Units) {
    if let Some(who) = units.who(entity) {
        units.follow_disabling(who);
    }
}

fn follow_parent(world: &mut World, entity: Entity) {
    let (space, plane) = (parent_space_in(world, entity), world.resource::<MonsterAiSettings>().plane);
    if let Some(mut movement) = world.get_mut::<BattleMove>(entity) {
        movement.set_parent(space, plane);
    }
}
