//! Which sites there are, and which of them stand still.

use std::{
    collections::BTreeSet,
    ops::{Index, IndexMut},
};

use bevy_ecs::{entity::EntityHashMap, prelude::*};

use crate::base::Moment;

/// A site's number, which another may get once it has gone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SiteId(pub u16);

impl SiteId {
    /// The site that a zone has from the start. It has no entity.
    pub(crate) const MAIN: Self = Self(0);
}

/// Its layer of a spatial index.
impl From<SiteId> for u32 {
    fn from(site: SiteId) -> Self {
        site.0.into()
    }
}

/// One value for each site. All such resources are equally long.
#[derive(Resource, Clone)]
pub(crate) struct PerSite<T: Send + Sync + 'static>(pub Vec<T>);

impl<T: Default + Send + Sync> Default for PerSite<T> {
    fn default() -> Self {
        Self(vec![T::default()])
    }
}

impl<T: Default + Send + Sync> PerSite<T> {
    /// Gives a site a fresh value. It may be the one after the last.
    pub(crate) fn renew(&mut self, site: SiteId) {
        match self.0.get_mut(usize::from(site.0)) {
            Some(old) => *old = T::default(),
            None => self.0.push(T::default()),
        }
    }
}

impl<T: Send + Sync> Index<SiteId> for PerSite<T> {
    type Output = T;

    #[inline]
    fn index(&self, site: SiteId) -> &T {
        &self.0[usize::from(site.0)]
    }
}

impl<T: Send + Sync> IndexMut<SiteId> for PerSite<T> {
    fn index_mut(&mut self, site: SiteId) -> &mut T {
        &mut self.0[usize::from(site.0)]
    }
}

#[derive(Clone, Default)]
pub(crate) struct SiteState {
    /// `None` for the main site. The entity may have been despawned.
    pub entity: Option<Entity>,
    /// Whether the game has paused it.
    pub is_paused: bool,
    /// While it is paused, loading or gone: the time that its timers still count from.
    pub still_since: Option<Moment>,
}

#[derive(Resource, Clone, Default)]
pub(crate) struct Sites {
    pub states: PerSite<SiteState>,
    by_entity: EntityHashMap<SiteId>,
    /// Those whose entity has no `Site`. Each keeps its number for as long as a unit is in it.
    gone: BTreeSet<SiteId>,
}

impl Sites {
    /// Every site but the main one counts as gone, until it is [`opened`](Self::set_gone).
    pub(crate) fn of(states: Vec<SiteState>) -> Self {
        let by_entity: EntityHashMap<_> =
            states.iter().zip(0..=u16::MAX).filter_map(|(state, id)| Some((state.entity?, SiteId(id)))).collect();
        Self { gone: by_entity.values().copied().collect(), by_entity, states: PerSite(states) }
    }

    pub(crate) fn all(&self) -> impl Iterator<Item = SiteId> + use<> {
        (0..=u16::MAX).take(self.states.0.len()).map(SiteId)
    }

    pub(crate) fn running(&self) -> impl Iterator<Item = SiteId> {
        self.all().filter(|&site| !self.is_still(site))
    }

    #[inline]
    pub(crate) fn is_still(&self, site: SiteId) -> bool {
        self.states[site].still_since.is_some()
    }

    pub(crate) fn is_gone(&self, site: SiteId) -> bool {
        self.gone.contains(&site)
    }

    pub(crate) fn set_gone(&mut self, site: SiteId, is_gone: bool) {
        _ = if is_gone { self.gone.insert(site) } else { self.gone.remove(&site) };
    }

    /// The site of an entity or, with none, the main one.
    pub(crate) fn find(&self, entity: Option<Entity>) -> Option<SiteId> {
        entity.map_or(Some(SiteId::MAIN), |entity| self.by_entity.get(&entity).copied())
    }

    /// Gives an entity the lowest number that is free, as a site that has gone. `None` if there is none.
    pub(crate) fn add(&mut self, entity: Entity, now: Moment, is_empty: impl Fn(SiteId) -> bool) -> Option<SiteId> {
        let next = u16::try_from(self.states.0.len()).ok().map(SiteId);
        let site = self.gone.iter().copied().find(|&site| is_empty(site)).or(next)?;
        if let Some(old) = self.states.0.get(usize::from(site.0)).and_then(|old| old.entity) {
            self.by_entity.remove(&old);
        }
        self.states.renew(site);
        self.states[site] = SiteState { entity: Some(entity), is_paused: false, still_since: Some(now) };
        self.by_entity.insert(entity, site);
        self.gone.insert(site);
        Some(site)
    }
}
