//! Finding the map of a site.

use bevy_ecs::{entity_disabling::Disabled, prelude::*, system::SystemParam};

use crate::world::{Map, MapWatch, SiteId, SiteMap, Sites};

#[derive(SystemParam)]
pub(crate) struct Maps<'w, 's> {
    main: Option<Res<'w, Map>>,
    others: Query<'w, 's, Ref<'static, SiteMap>, Allow<Disabled>>,
}

impl Maps<'_, '_> {
    #[inline]
    pub(crate) fn get(&self, sites: &Sites, site: SiteId) -> Option<&Map> {
        match sites.states[site].entity {
            None => self.main.as_deref(),
            Some(entity) => self.others.get(entity).ok().map(|map| &map.into_inner().0),
        }
    }

    /// When it last changed.
    pub(crate) fn watch(&self, sites: &Sites, site: SiteId) -> MapWatch {
        match sites.states[site].entity {
            None => MapWatch::of(self.main.as_ref()),
            Some(entity) => MapWatch::of(self.others.get(entity).ok().as_ref()),
        }
    }

    /// As [`Self::get`] and [`Self::watch`], from outside a system. `entity` is the site's.
    pub(crate) fn in_world(world: &World, entity: Option<Entity>) -> (Option<&Map>, MapWatch) {
        let Some(entity) = entity else {
            return (world.get_resource(), MapWatch::of(world.get_resource_ref::<Map>().as_ref()));
        };
        let map = world.get_entity(entity).ok().and_then(|site| site.get_ref::<SiteMap>());
        (world.get::<SiteMap>(entity).map(|map| &map.0), MapWatch::of(map.as_ref()))
    }
}
