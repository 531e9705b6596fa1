//! Keeping a game's own replicated components of a unit from the clients that do not see it.

use bevy_app::{App, PostUpdate};
use bevy_ecs::{entity::EntityHashSet, entity_disabling::Disabled, prelude::*};
use bevy_monster_ai::{
    Monster, Player, Unit,
    net::{MonsterServerFrame, Viewer},
};
use bevy_replicon::{
    prelude::*,
    server::visibility::{client_visibility::ClientVisibility, filters_mask::FilterBit, registry::FilterRegistry},
    shared::replication::registry::ReplicationRegistry,
};

use crate::OfUnit;

pub(crate) fn plugin(app: &mut App) {
    // An app that is only a client may have left out `ServerPlugin`.
    let bit = app.world_mut().try_resource_scope(|world, mut filters: Mut<FilterRegistry>| {
        world.resource_scope(|world, mut registry: Mut<ReplicationRegistry>| {
            filters.register_scope::<Entity>(world, &mut registry, ScopeLifetime::WhileVisible)
        })
    });
    if let Some(bit) = bit {
        let systems = (name_units, hide_the_unseen).after(MonsterServerFrame).before(ServerSystems::Send);
        app.insert_resource(InViewBit(bit))
            .register_required_components::<ClientVisibility, Seen>()
            .add_systems(PostUpdate, systems);
    }
}

#[derive(Resource)]
struct InViewBit(FilterBit);

/// The replicated units that are not hidden from a client.
#[derive(Component, Default)]
struct Seen(EntityHashSet);

/// It need not have its `Unit` yet.
type IsReplicatedUnit = (With<Replicated>, Or<(With<Monster>, With<Player>)>, Allow<Disabled>);
type IsNew = Or<(Added<Replicated>, Added<Monster>, Added<Player>)>;

/// A restore can give an entity another id.
fn name_units(
    units: Query<(Entity, &Unit, Option<&OfUnit>), (IsReplicatedUnit, Or<(Changed<Unit>, IsNew)>)>,
    mut commands: Commands,
) {
    for (entity, unit, old) in &units {
        if old != Some(&OfUnit(unit.id())) {
            commands.entity(entity).try_insert(OfUnit(unit.id()));
        }
    }
}

/// `bevy_replicon` shows an entity to every client until it is told not to.
fn hide_the_unseen(
    bit: Res<InViewBit>,
    all: Query<Entity, IsReplicatedUnit>,
    new: Query<Entity, (IsReplicatedUnit, IsNew)>,
    mut clients: Query<(Option<Ref<Viewer>>, &mut Seen, &mut ClientVisibility)>,
) {
    let new = Vec::from_iter(&new);
    for (viewer, mut seen, mut visibility) in &mut clients {
        if new.is_empty() && !seen.is_added() && viewer.as_ref().is_some_and(|viewer| !viewer.is_changed()) {
            continue;
        }
        let in_view =
            EntityHashSet::from_iter(all.iter_many(viewer.iter().flat_map(|viewer| viewer.units())).flatten());
        let everyone = seen.is_added().then(|| all.iter()).into_iter().flatten();
        let old = std::mem::take(&mut seen.0).into_iter().filter(|&unit| all.contains(unit));
        for unit in everyone.chain(old).chain(new.iter().copied()).chain(in_view.iter().copied()) {
            visibility.set(unit, bit.0, in_view.contains(&unit));
        }
        seen.0 = in_view;
    }
}
