//! Every unit that has appeared, and its label.

use std::{collections::BTreeMap, fmt, sync::Arc};

use bevy_ecs::prelude::*;
use bevy_monster_ai::{Faction, InSite, Site, Transformed, Unit, UnitId};
use bevy_platform::collections::HashMap;
use serde::{Deserialize, Serialize, Serializer};
use smol_str::SmolStr;

use crate::scenario::labels::Label;

/// A unit as it was when this was made. It displays and serialises as its label.
#[derive(Clone, Debug)]
pub(crate) struct Member(Arc<Role>);

#[derive(Clone, Debug)]
pub(crate) struct Role {
    /// Its place in [`Cast::members`].
    pub index: usize,
    pub label: Label,
    pub entity: Entity,
    pub id: UnitId,
    pub kind: Kind,
    pub faction: Faction,
    /// The name of the site that it was built in or last moved to, unless that is the main one. It is empty once that is unloaded.
    pub site: Option<Arc<str>>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Kind {
    /// Its entry's, or `"player"`.
    pub name: SmolStr,
    /// Its level and rank, if it is a monster.
    pub grade: Option<(u32, SmolStr)>,
}

impl Kind {
    fn of(unit: &Unit) -> Self {
        Self { name: unit.name().into(), grade: unit.entry().map(|_| (unit.level().get(), unit.rank().name().into())) }
    }
}

impl std::ops::Deref for Member {
    type Target = Role;

    fn deref(&self) -> &Role {
        &self.0
    }
}

impl fmt::Display for Member {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.label.fmt(f)
    }
}

impl Serialize for Member {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.label)
    }
}

/// It outlives the units, because events name those that have gone.
#[derive(Resource, Default)]
pub(crate) struct Cast {
    /// In id order.
    pub members: Vec<Member>,
    by_entity: HashMap<Entity, usize>,
    by_label: HashMap<Label, usize>,
    /// How many labels each stem has given.
    pub(super) numbered: HashMap<String, u32>,
}

impl Cast {
    pub(super) fn numbered_from(numbered: BTreeMap<String, u32>) -> Self {
        Self { numbered: numbered.into_iter().collect(), ..Self::default() }
    }

    /// Adds a member, or replaces the one with its index.
    pub(super) fn put(&mut self, role: Role) {
        let index = role.index;
        self.by_entity.insert(role.entity, index);
        self.by_label.insert(role.label.clone(), index);
        match self.members.get_mut(index) {
            Some(old) => *old = Member(Arc::new(role)),
            None => self.members.push(Member(Arc::new(role))),
        }
    }
    pub(crate) fn of(&self, entity: Entity) -> Option<&Member> {
        self.by_entity.get(&entity).map(|&index| &self.members[index])
    }

    pub(crate) fn named(&self, label: &str) -> Option<&Member> {
        self.by_label.get(label).map(|&index| &self.members[index])
    }

    pub(super) fn next_label(&mut self, stem: &str) -> Label {
        let number = self.numbered.entry_ref(stem).or_default();
        *number += 1;
        Label::from_iter([stem, "#", itoa::Buffer::new().format(*number)])
    }
}

pub(super) fn enrol(
    built: On<Insert<Unit>>,
    units: Query<(&Unit, &Faction, Option<&Name>, Option<&InSite>)>,
    sites: Query<&Site>,
    mut cast: ResMut<Cast>,
) {
    let entity = built.entity;
    let Ok((unit, faction, name, in_site)) = units.get(entity) else { return };
    // A unit that is built again, at another level say, keeps its place.
    let (index, label) = match (cast.of(entity), name) {
        (Some(member), _) => (member.index, member.label.clone()),
        (None, Some(name)) => (cast.members.len(), name.as_str().into()),
        (None, None) => (cast.members.len(), cast.next_label(unit.name())),
    };
    let site = in_site.map(|site| sites.get(site.0).map_or("", Site::name).into());
    cast.put(Role { index, label, entity, id: unit.id(), kind: Kind::of(unit), faction: faction.clone(), site });
}

/// Gives a unit its label as a `Name`, once it has been enrolled.
pub(super) fn show_label(built: On<Insert<Unit>>, mut commands: Commands) {
    let entity = built.entity;
    commands.queue(move |world: &mut World| {
        let name = world.resource::<Cast>().of(entity).map(|member| Name::new(member.label.to_string()));
        if let (Some(name), Ok(mut unit)) = (name, world.get_entity_mut(entity)) {
            unit.insert_if_new(name);
        }
    });
}

pub(super) fn follow_transformation(changed: On<Transformed>, mut cast: ResMut<Cast>) {
    if let Some(member) = cast.of(changed.entity).cloned() {
        cast.put(Role { kind: Kind::of(&changed.unit), ..Role::clone(&member) });
    }
}

/// A unit has gone over to this side.
#[derive(Event)]
pub(crate) struct Turned {
    pub entity: Entity,
    pub faction: Faction,
}

pub(super) fn follow_sides(
    changed: On<Insert<Faction>>,
    factions: Query<&Faction>,
    mut cast: ResMut<Cast>,
    mut commands: Commands,
) {
    let Some((member, faction)) = cast.of(changed.entity).cloned().zip(factions.get(changed.entity).ok()) else {
        return;
    };
    if member.faction != *faction {
        cast.put(Role { faction: faction.clone(), ..Role::clone(&member) });
        commands.trigger(Turned { entity: changed.entity, faction: faction.clone() });
    }
}

/// A unit has moved to another site.
#[derive(Event)]
pub(crate) struct Moved {
    pub entity: Entity,
}

pub(super) fn follow_unloading(unloaded: On<Remove<Site>>, units: Query<(Entity, &InSite)>, mut cast: ResMut<Cast>) {
    for (entity, _) in units.iter().filter(|(_, site)| site.0 == unloaded.entity) {
        if let Some(member) = cast.of(entity).cloned() {
            cast.put(Role { site: Some("".into()), ..Role::clone(&member) });
        }
    }
}

/// Runs once `InSite` has been inserted or removed.
pub(super) fn follow_site(entity: Entity) -> impl FnOnce(&mut World) {
    move |world: &mut World| {
        let site = world.get::<InSite>(entity).map(|site| world.get::<Site>(site.0).map_or("", Site::name).into());
        let member = world.resource::<Cast>().of(entity).filter(|_| world.get::<Unit>(entity).is_some());
        if let Some(member) = member.filter(|member| member.site != site).cloned() {
            world.resource_mut::<Cast>().put(Role { site, ..Role::clone(&member) });
            world.trigger(Moved { entity });
        }
    }
}
