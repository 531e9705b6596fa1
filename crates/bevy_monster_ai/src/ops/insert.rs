//! Giving an entity components that it may or may not have.

use bevy_ecs::prelude::*;

/// Inserts a component, or with `None` removes it.
pub(crate) fn set<C: Component>(world: &mut World, entity: Entity, component: Option<C>) {
    match (world.get_entity_mut(entity), component) {
        (Ok(mut unit), Some(component)) => _ = unit.insert(component),
        (Ok(mut unit), None) if unit.contains::<C>() => _ = unit.remove::<C>(),
        _ => {}
    }
}

/// Inserts a bundle and [`set`]s each of the `optional` components. Every insertion moves all that the entity has, so
/// this makes only one.
#[inline(always)]
pub(crate) fn set_all<O: Optional>(world: &mut World, entity: Entity, bundle: impl Bundle, optional: O) {
    optional.insert(world, entity, (), bundle);
}

/// A list such as `(Option<A>, (Option<B>, ()))`.
pub(crate) trait Optional {
    fn insert(self, world: &mut World, entity: Entity, earlier: impl Bundle, bundle: impl Bundle);
}

impl Optional for () {
    #[inline(always)]
    fn insert(self, world: &mut World, entity: Entity, earlier: impl Bundle, bundle: impl Bundle) {
        // One of the game's observers may have despawned it.
        if let Ok(mut entity) = world.get_entity_mut(entity) {
            entity.insert((bundle, earlier));
        }
    }
}

impl<C: Component, Rest: Optional> Optional for (Option<C>, Rest) {
    #[inline(always)]
    fn insert(self, world: &mut World, entity: Entity, earlier: impl Bundle, bundle: impl Bundle) {
        match self {
            (Some(component), rest) => rest.insert(world, entity, (earlier, component), bundle),
            (None, rest) => {
                set::<C>(world, entity, None);
                rest.insert(world, entity, earlier, bundle);
            }
        }
    }
}
